package kernels

import (
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// float32 images are measured by position in a run of whole pixels, and the positions are then
// gathered by channel. So kernels need not know the channels.

// mostRun is the values in the longest run.
const mostRun = raster.MaxChannels

// runLength returns the values in a run: whole blocks if they fit, and no more than a row has.
func runLength(src *raster.Image) int {
	pixels := mostRun / src.Channels
	if pixels > valueBlock {
		pixels &^= valueBlock - 1
	}
	return min(pixels, src.W) * src.Channels
}

// eachRun cuts every row into runs, of which the last may be short.
func eachRun[T byte | float32](src *raster.Image, f func(run []T)) {
	n := runLength(src)
	for y := range src.H {
		for row := slice.Cast[T](src.Row(y)); len(row) > 0; row = row[min(n, len(row)):] {
			f(row[:min(n, len(row))])
		}
	}
}

func sumFloats(sums []float64, src *raster.Image) {
	var byPosition [mostRun]float64
	eachRun(src, func(run []float32) { addRow(byPosition[:], run) })
	addChannels(sums, byPosition[:runLength(src)])
}

// floatExtremes passes over NaN.
func floatExtremes(lo, hi []float64, src *raster.Image) {
	var leastAt, mostAt [mostRun]float32
	least, most := leastAt[:runLength(src)], mostAt[:runLength(src)]
	repeat(least, []float32{float32(math.Inf(1))})
	repeat(most, []float32{float32(math.Inf(-1))})
	eachRun(src, func(run []float32) {
		leastFormula.onFloats(least, run, len(run), &operands{other: least})
		for i := mostFormula.onFloats(most, run, len(run), &operands{other: most}); i < len(run); i++ {
			least[i], most[i] = lesser(run[i], least[i]), greater(run[i], most[i])
		}
	})
	for i := range least {
		c := i % len(lo)
		lo[c], hi[c] = min(lo[c], float64(least[i])), max(hi[c], float64(most[i]))
	}
}
