package kernels

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// MaxFloatMedianRadius is the most pixels that [Workspace.Median] looks to each side in float32.
// In uint8 that is [MaxBlurRadius].
const MaxFloatMedianRadius = networkRadius

// networkRadius is the greatest that has assembly.
const networkRadius = 3

// A ranker holds the scratch of a median.
type ranker struct {
	padded []byte // a source row between its margins
	ring   []byte // of the rows that windows reach
	second []byte // of a pair of output rows
	spills []byte
	starts []int // of the window's rows
}

// Median hands dst each channel's median in a square of 2·radius+1 pixels. Past the edge a row abc
// goes on as aa|abc|cc. Floats are in IEEE 754's total order, which has NaNs at the ends.
func (w *Workspace) Median(dst Target, src *raster.Image, radius int) error {
	if err := dst.acceptsWhole(src); err != nil {
		return err
	}
	if radius < 1 || radius > MaxBlurRadius || src.DType == raster.Float32 && radius > MaxFloatMedianRadius {
		return fmt.Errorf("cannot take medians of %v with radius %d", src.DType, radius)
	}
	z, out := &w.ranker, w.collect(&dst)
	if radius <= networkRadius && medianSIMD(w, &out, src, radius) {
		return nil
	}
	for y := range src.H {
		z.starts = z.starts[:0]
		for k := -radius; k <= radius; k++ {
			z.starts = append(z.starts, nearestInside(y+k, src.H)*src.Stride)
		}
		for c := range src.Channels {
			if src.DType == raster.Uint8 {
				medianBytes(out.row(), src, z.starts, c)
			} else {
				medianFloats(slice.Cast[int32](out.row()), src, z.starts, c)
			}
		}
		out.done()
	}
	return nil
}

// nearestInside returns the pixel at position i of a row of n that goes on as aa|abc|cc.
func nearestInside(i, n int) int { return min(max(i, 0), n-1) }

// medianBytes does one channel of a row by Huang's method: a histogram slides along with the window,
// and the median moves on from where it was.
func medianBytes(dst []byte, src *raster.Image, starts []int, channel int) {
	radius, rank := len(starts)/2, len(starts)*len(starts)/2
	column := func(x int) []byte { return src.Pix[nearestInside(x, src.W)*src.Channels+channel:] }
	var counts [256]int
	for x := -radius; x <= radius; x++ {
		for _, start := range starts {
			counts[column(x)[start]]++
		}
	}
	median, below := byte(0), 0 // how many values are less than the median
	for x := range src.W {
		for below > rank {
			median--
			below -= counts[median]
		}
		for below+counts[median] <= rank {
			below += counts[median]
			median++
		}
		dst[x*src.Channels+channel] = median
		below += slide(&counts, column(x-radius), column(x+radius+1), starts, median)
	}
}

// slide exchanges one column of a histogram for another, and returns how many more values are below the median.
func slide(counts *[256]int, leaving, entering []byte, starts []int, median byte) (more int) {
	for _, start := range starts {
		out, in := leaving[start], entering[start]
		counts[out]--
		counts[in]++
		more += (int(out)-int(median))>>8 - (int(in)-int(median))>>8
	}
	return more
}

// medianFloats does one channel of a row, on the floats' bits.
func medianFloats(dst []int32, src *raster.Image, starts []int, channel int) {
	var room [(2*MaxFloatMedianRadius + 1) * (2*MaxFloatMedianRadius + 1)]int32
	radius, values := len(starts)/2, slice.Cast[int32](src.Pix)
	for x := range src.W {
		window := room[:0]
		for k := -radius; k <= radius; k++ {
			column := values[nearestInside(x+k, src.W)*src.Channels+channel:]
			for _, start := range starts {
				window = append(window, orderedBits(column[start/4]))
			}
		}
		slices.Sort(window)
		dst[x*src.Channels+channel] = orderedBits(window[len(window)/2])
	}
}

// orderedBits takes a float32's bits to an integer of the same order, or back.
func orderedBits(bits int32) int32 { return bits ^ int32(uint32(bits>>31)>>1) }

// The hook, which median_*.go define for each architecture.
//
// medianSIMD makes every row, for a radius up to networkRadius. AVX2 serves the AVX-512 tier too.
var _ func(w *Workspace, out *collector, src *raster.Image, radius int) bool = medianSIMD
