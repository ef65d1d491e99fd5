package spec

import "log"

// Zigzag returns the place in a block of the coefficient at a row and column.
func Zigzag(row, column int) int {
	diagonal := row + column
	if diagonal > 7 {
		return 63 - Zigzag(7-row, 7-column)
	}
	if diagonal%2 == 1 {
		return diagonal*(diagonal+1)/2 + row
	}
	return diagonal*(diagonal+1)/2 + column
}

// weights are libjpeg's butterflies multiplied out, by size, for the first half
// of the outputs.
var weights = map[int][][8]int{
	8: {
		{8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
		{8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
		{8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
		{8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363},
	},
	4: {
		{16384, 20995, 15137, 7373, 0, -4926, -6270, -4176},
		{16384, 8697, -15137, -17799, 0, 11893, 6270, -1730},
	},
	2: {{32768, 29692, 0, -10426, 0, 6967, 0, -5906}},
}

// Weight returns what frequency u adds to output n of an inverse DCT with size
// outputs. The second half mirrors the first, with odd frequencies negated.
func Weight(size, n, u int) int {
	if n < size/2 {
		return weights[size][n][u]
	}
	return weights[size][size-1-n][u] * (1 - u%2*2)
}

// Shift returns the bits that pass 0 (columns) or 1 (rows) rounds away.
func Shift(size, pass int) int { return 11 + 7*pass + map[int]int{4: 1, 2: 2}[size] }

// Green is y - cr + (GreenFromCb*cb + GreenFromCr*cr + 1<<15) >> 16.
const (
	GreenFromCb = -22554
	GreenFromCr = 1<<16 - 46802
)

// It is also y - round((LessGreenCb*cb + LessGreenCr*cr) / 2^15), since no sum lies halfway.
const (
	LessGreenCb = 22554 / 2
	LessGreenCr = 46802 / 2
)

// Red is y + cr + round(RedFromCr*cr / 2^15), or y + round(RedFromTwiceCr*2*cr / 2^15). Blue is likewise.
var (
	RedFromCr       = exactFraction(91881, 1, 1)
	RedFromTwiceCr  = exactFraction(91881, 0, 2)
	BlueFromCb      = exactFraction(116130, 1, 1)
	BlueFromTwiceCb = exactFraction(116130, 0, 2)
)

// exactFraction returns a 15-bit fraction, so that whole + times*fraction rounds as the
// 16-bit factor does for every chroma value.
func exactFraction(factor, whole, times int) int {
search:
	for fraction := range 1 << 15 {
		for c := -128; c < 128; c++ {
			if whole*c+(times*c*fraction+1<<14)>>15 != (c*factor+1<<15)>>16 {
				continue search
			}
		}
		return fraction
	}
	log.Fatalf("no fraction stands for %d", factor)
	return 0
}
