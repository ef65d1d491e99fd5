package webp

import "github.com/fixpix/fixpix/internal/base/arith"

// predictColumnsGo sets the eight columns from c[at] to a prediction plus rows of residuals. The
// prediction is top's bytes, low first. If sloped, it changes from row to row as the column at
// c[left] does from the pixel above that. Its hook is predictColumns.
func predictColumnsGo(c *canvas, at, left int, residuals []int16, top uint64, sloped bool) {
	for y := range len(residuals) / 8 {
		var slope int32
		if sloped {
			slope = int32(c[left+y*canvasStride]) - int32(c[left-canvasStride])
		}
		for x, r := range residuals[8*y:][:8] {
			prediction := arith.ClampByte(int32(uint8(top>>(8*x))) + slope)
			c[at+y*canvasStride+x] = arith.ClampByte(int32(prediction) + int32(r))
		}
	}
}

// A stencil says how a mode predicts each pixel of a subblock from three of those around it,
// which are numbered:
//
//	4  5 6 7 8  9 10 11 12
//	3  . . . .
//	2  . . . .
//	1  . . . .
//	0  . . . .
//
// TrueMotion is a-b+c. DC is the mean of the first eight a's. The rest are (a+2b+c+2)/4.
// The assembly knows its layout.
type stencil struct {
	a, b, c            [16]uint8
	isTrueMotion, isDC [16]uint8 // masks
	_                  [48]uint8
}

var stencils = func() (all [subblockModes]stencil) {
	for mode := range all {
		s := &all[mode]
		for i := range 16 {
			a, b, c := taps(mode, i%4, i/4)
			s.a[i], s.b[i], s.c[i] = uint8(min(max(a, 0), 12)), uint8(min(max(b, 0), 12)), uint8(min(max(c, 0), 12))
			all[modeTrueMotion].isTrueMotion[i], all[modeDC].isDC[i] = 0xff, 0xff
		}
	}
	return all
}()

// taps returns a stencil's three pixels for x, y (RFC 6386, section 12.3), or numbers past the ends.
func taps(mode, x, y int) (a, b, c int) {
	around := func(i int) (a, b, c int) { return i - 1, i, i + 1 }
	between := func(i int) (a, b, c int) { return i, i + 1, i }
	switch mode {
	case modeDC:
		return x + y%2*5, 0, 0
	case modeTrueMotion:
		return 5 + x, 4, 3 - y
	case modeVertical:
		return around(5 + x)
	case modeHorizontal:
		return around(3 - y)
	case modeRightDown:
		return around(4 + x - y)
	case modeLeftDown:
		return around(6 + x + y)
	case modeVerticalRight:
		switch {
		case x == 0 && y > 1:
			return around(5 - y)
		case y%2 == 0:
			return between(4 + x - y/2)
		}
		return around(4 + x - y/2)
	case modeHorizontalDown:
		a, b, c = taps(modeVerticalRight, y, x)
		return 8 - a, 8 - b, 8 - c
	case modeVerticalLeft:
		switch {
		case x == 3 && y > 1:
			return around(8 + y)
		case y%2 == 0:
			return between(5 + x + y/2)
		}
		return around(6 + x + y/2)
	}
	if x%2 == 0 { // modeHorizontalUp
		return between(2 - y - x/2)
	}
	return around(2 - y - x/2)
}

// predictSubblocksGo sets the luma to its subblocks' predictions plus residuals. Its hook is predictSubblocks.
func predictSubblocksGo(c *canvas, residuals *[macroblockValues]int16, modes *[16]int16) {
	for i, mode := range modes {
		at, s := lumaAt+i/4*4*canvasStride+i%4*4, &stencils[mode]
		var around [16]int32
		for k := range 4 {
			around[3-k] = int32(c[at-1+k*canvasStride])
		}
		for k, v := range c[at-canvasStride-1:][:9] {
			around[4+k] = int32(v)
		}
		sum := int32(4)
		for _, k := range s.a[:8] {
			sum += around[k]
		}
		for k := range 16 {
			prediction := sum >> 3
			if mode == modeTrueMotion {
				prediction = int32(arith.ClampByte(around[s.a[k]] - around[s.b[k]] + around[s.c[k]]))
			} else if mode != modeDC {
				prediction = (around[s.a[k]] + 2*around[s.b[k]] + around[s.c[k]] + 2) >> 2
			}
			c[at+k/4*canvasStride+k%4] = arith.ClampByte(prediction + int32(residuals[int(lumaBlocks[i].values)+k/4*8+k%4]))
		}
	}
}
