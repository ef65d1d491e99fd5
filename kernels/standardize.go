package kernels

import (
	"cmp"
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// Moments sets means and variances to those of each of src's channels.
func (w *Workspace) Moments(means, variances []float64, src *raster.Image) error {
	if err := cmp.Or(checkResults(src, len(variances)), Means(means, src)); err != nil {
		return err
	}
	clear(variances)
	from := func(int) float64 { return 0 } // what the squares are measured from
	if src.DType == raster.Uint8 {
		sumSquaredBytes(variances, src)
	} else { // floats may lie so far from 0 that their own squares would lose the variance
		from = func(c int) float64 { return float64(float32(means[c])) }
		w.cycle.set(src.Channels, func(c int) (_, _ float32) { return 1, -float32(means[c]) })
		sumSquaredFloats(variances, src, w.cycle)
	}
	for c, sum := range variances {
		off := means[c] - from(c)
		variances[c] = max(sum/(float64(src.H)*float64(src.W))-float64(off*off), 0)
	}
	return nil
}

// sumSquaredBytes is exact.
func sumSquaredBytes(sums []float64, src *raster.Image) {
	const mostRuns = math.MaxUint32 / (255 * 255)
	var byPosition [mostRun]uint32
	squares, runs := byPosition[:runLength(src)], 0
	with := operands{other: slice.Cast[float32](squares)}
	drain := func() {
		addChannels(sums, squares)
		clear(squares)
	}
	eachRun(src, func(run []byte) {
		for i := addSquaresFormula.run(slice.Cast[byte](squares), run, len(run), &with); i < len(run); i++ {
			squares[i] += uint32(run[i]) * uint32(run[i])
		}
		if runs++; runs%mostRuns == 0 {
			drain()
		}
	})
	drain()
}

// sumSquaredFloats adds a cycle's offsets first.
func sumSquaredFloats(sums []float64, src *raster.Image, offsets cycle) {
	var (
		byPosition [mostRun]float64
		squares    [mostRun]float32
	)
	eachRun(src, func(run []float32) {
		eachCycled(squares[:], run, squareFormula, offsets, func(x, _, offset float32) float32 { return (x + offset) * (x + offset) })
		addRow(byPosition[:], squares[:len(run)])
	})
	addChannels(sums, byPosition[:runLength(src)])
}

// Standardize hands dst, which takes float32, each of src's values less its channel's mean, and times its gain.
func (w *Workspace) Standardize(dst Target, src *raster.Image, means, gains []float64) error {
	if err := cmp.Or(checkResults(src, len(means)), checkResults(src, len(gains))); err != nil {
		return err
	}
	if err := dst.takes(src.Size, src.Channels, raster.Float32); err != nil {
		return err
	}
	w.cycle.set(src.Channels, func(c int) (_, _ float32) { return narrowed(gains[c]), -float32(means[c]) })
	out, n := w.collect(&dst), src.W*src.Channels
	for y := range src.H {
		row, in := slice.Cast[float32](out.row())[:n], src.Row(y)
		if src.DType == raster.Float32 {
			eachCycled(row, slice.Cast[float32](in), stretchFormula, w.cycle, func(x, gain, offset float32) float32 { return (x + offset) * gain })
		} else {
			for i := stretchBytesFormula.run(slice.Cast[byte](row), in, n, w.cycle.operands()); i < n; i++ {
				gain, offset := w.cycle.at(i % src.Channels)
				row[i] = (float32(in[i]) + offset) * gain
			}
		}
		out.done()
	}
	return nil
}
