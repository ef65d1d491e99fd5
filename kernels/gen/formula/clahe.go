package formula

// labKernels convert between RGBA and Lab with alpha, a pixel to a doubleword. kernels/lab.go has the
// layout of their table, and says where the numbers come from.
func labKernels() []Kernel {
	x := leaf(OpSource, 0)
	return []Kernel{
		{"toLab", "makes Lab of RGB.", floats, floats, []*Value{toLab(x)}},
		{"fromLab", "makes RGB of Lab.", floats, floats, []*Value{fromLab(x)}},
	}
}

// Where each part of the table starts.
const (
	linearAt    = 0
	cubeRootAt  = linearAt + 256
	lightnessAt = cubeRootAt + 2048
	encodedAt   = lightnessAt + 256
)

func toLab(pixel *Value) *Value {
	var rgb, f [3]*Value
	for c := range rgb {
		rgb[c] = leaf(OpSourceByte, c).lookUp(linearAt)
	}
	for i, row := range [3][3]int{{1777, 1541, 778}, {871, 2929, 296}, {73, 448, 3575}} {
		f[i] = dot(rgb, row, 12).lookUp(cubeRootAt)
	}
	const half, middle = 1 << 14, 128 << 15
	return withBytes(pixel,
		f[1].scaled(296, half-1336934, 15),
		f[0].minusInt(f[1]).scaled(500, half+middle, 15),
		f[1].minusInt(f[2]).scaled(200, half+middle, 15))
}

func fromLab(pixel *Value) *Value {
	both := leaf(OpSourceByte, 0).lookUp(lightnessAt)
	fy := both.shift(OpShiftRight, 16)
	xyz := [3]*Value{
		cubed(fy.plusInt(pixel.byteAt(1).scaled(268435, 1<<7-4194<<13, 13))),
		both.and(whole(0xffff)),
		cubed(fy.minusInt(pixel.byteAt(2).scaled(41943, 1<<4-10484<<9, 9))),
	}
	var rgb [3]*Value
	for c, row := range [3][3]int{{12615, -6296, -2223}, {-3773, 7684, 185}, {217, -836, 4715}} {
		rgb[c] = apply(OpMinInt, apply(OpMaxInt, dot(xyz, row, 14), whole(0)), whole(4095)).lookUp(encodedAt)
	}
	return withBytes(pixel, rgb[0], rgb[1], rgb[2])
}

// cubed multiplies by a little over 108/841, which truncates as the integers' division does.
func cubed(f *Value) *Value {
	cube := f.timesInt(f).shift(OpShiftRight, 14).timesInt(f).shift(OpShiftRight, 14)
	float := f.toFloat()
	return choose(number(3390).below(float), cube, float.times(number(0.1284186)).truncated().minusInt(whole(290)))
}

// dot returns a sum of products, rounded to so many fewer bits.
func dot(v [3]*Value, weights [3]int, shift int) *Value {
	sum := whole(1 << (shift - 1))
	for i, weight := range weights {
		sum = v[i].timesInt(whole(weight)).plusInt(sum)
	}
	return sum.shift(OpShiftSigned, shift)
}

// withBytes returns a pixel with three new bytes, and its own fourth.
func withBytes(pixel, a, b, c *Value) *Value {
	return a.or(b.shift(OpShiftLeft, 8)).or(c.shift(OpShiftLeft, 16)).or(pixel.and(bits(0xff << 24)))
}

// blendTilesKernels take the first byte of each pixel through four tiles' tables. other has each
// column's position among the tiles, and args the shares of the upper and the lower two.
func blendTilesKernels() []Kernel {
	const doc = "maps each pixel's first byte by the four tiles around it."
	x := leaf(OpSource, 0)
	first := x.minusInt(x.byteAt(0)).or(blendTiles(x.byteAt(0)))
	return []Kernel{
		{"blendTiles1", doc, bytes, bytes, []*Value{blendTiles(x)}},
		{"blendTiles2", doc, words, words, []*Value{first}},
		{"blendTiles4", doc, floats, floats, []*Value{first}},
	}
}

func blendTiles(level *Value) *Value {
	position := leaf(OpOther, 0)
	tile := position.truncated()
	tile = tile.plusInt(position.below(tile.toFloat())) // the floor, which is -1 at the left edge
	right := position.minus(tile.toFloat())
	left := number(1).minus(right)
	corners := tile.shift(OpShiftLeft, 8).plusInt(level).plusInt(whole(256)).lookUp(0)
	across := func(i int) *Value {
		return corners.byteAt(i).toFloat().times(left).plus(corners.byteAt(i + 1).toFloat().times(right))
	}
	return across(0).times(argument(0)).plus(across(2).times(argument(1))).plus(number(1 << 23)).byteAt(0)
}
