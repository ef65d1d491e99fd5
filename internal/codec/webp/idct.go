package webp

// stripValues is the size of two blocks side by side: four rows of eight.
const stripValues = 4 * 8

// dequantise returns the coefficient of the level in some row and column of a block.
func (q quantiser) dequantise(level int16, y, x int) int16 {
	step, sign := q.ac, level>>15
	if y|x == 0 {
		step = q.dc
	}
	return (level&(signBit-1) ^ sign - sign) * step
}

// inverseWHT turns the levels of a Y2 block into the DC of each luma block, as a level
// whose step is 1. It reports whether any is not zero.
func inverseWHT(dst *[macroblockValues]int16, y2 *[stripValues]int16, q quantiser) bool {
	butterfly := func(v0, v1, v2, v3 int32) (_, _, _, _ int32) {
		a, b, c, d := v0+v3, v1+v2, v1-v2, v0-v3
		return a + b, d + c, a - b, d - c
	}
	var t [4][4]int32
	for x := range 4 {
		at := func(y int) int32 { return int32(q.dequantise(y2[8*y+x], y, x)) }
		t[0][x], t[1][x], t[2][x], t[3][x] = butterfly(at(0), at(1), at(2), at(3))
	}
	var union int16
	for y := range t {
		row := &t[y]
		row[0], row[1], row[2], row[3] = butterfly(row[0]+3, row[1], row[2], row[3])
		for x, v := range row {
			dc := int16(v >> 3)
			sign := dc >> 15
			dst[lumaBlocks[4*y+x].values] = dc ^ sign - sign | sign<<15
			union |= dc
		}
	}
	return union != 0
}

// inverseDCTGo turns strips of levels into residuals, and clears the levels. Sums wrap around
// at 16 bits, which no picture's coefficients reach. Its hook is inverseDCT.
func inverseDCTGo(residuals, levels []int16, q quantiser) {
	for i := range len(levels) / 16 {
		at := i/2*stripValues + i%2*4
		src, dst := levels[at:][:28], residuals[at:][:28]
		var t [4][4]int16
		for x := range 4 {
			t[0][x], t[1][x], t[2][x], t[3][x] = inverseDCT4(
				q.dequantise(src[x], 0, x), q.dequantise(src[8+x], 1, x), q.dequantise(src[16+x], 2, x), q.dequantise(src[24+x], 3, x))
		}
		for y := range t {
			a, b, c, d := inverseDCT4(t[y][0]+4, t[y][1], t[y][2], t[y][3])
			dst[8*y], dst[8*y+1], dst[8*y+2], dst[8*y+3] = a>>3, b>>3, c>>3, d>>3
		}
	}
	clear(levels)
}

func inverseDCT4(v0, v1, v2, v3 int16) (_, _, _, _ int16) {
	// These multiply by √2 cos(π/8) and √2 sin(π/8).
	cos := func(v int16) int16 { return v + int16(int32(v)*20091>>16) }
	sin := func(v int16) int16 { return int16(int32(v) * 35468 >> 16) }
	a, b, c, d := v0+v2, v0-v2, sin(v1)-cos(v3), cos(v1)+sin(v3)
	return a + d, b + c, b - c, a - d
}
