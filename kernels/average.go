package kernels

import (
	"fmt"
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// MaxTaps is the most pixels that [Workspace.Average] takes. Their bytes sum within a uint16.
const MaxTaps = 2*MaxBlurRadius + 1

// An averager holds a ring of source rows, each between two margins.
type averager struct {
	ring []byte
	taps []rowShare
	sums []uint16
}

// Average hands dst, for each pixel, the mean of those at some offsets from it: a sparse kernel of
// equal weights. Past the edge a row abc goes on as cb|abc|ba.
func (w *Workspace) Average(dst Target, src *raster.Image, offsets []image.Point) error {
	if err := dst.acceptsWhole(src); err != nil {
		return err
	}
	var reach image.Point
	for _, at := range offsets {
		reach = image.Pt(max(reach.X, abs(at.X)), max(reach.Y, abs(at.Y)))
	}
	if len(offsets) == 0 || len(offsets) > MaxTaps || max(reach.X, reach.Y) > MaxBlurRadius {
		return fmt.Errorf("cannot average %d pixels that reach %v", len(offsets), reach)
	}
	z, n, pixel := &w.averager, src.RowBytes(), src.PixelBytes()
	slots, margin := min(2*reach.Y+1, src.H), roundUp(reach.X*pixel, 64)
	slotLen := roundUp(n, 64) + 2*margin
	z.ring, z.taps = sized(z.ring, slots*slotLen), filled(z.taps, len(offsets), rowShare{weight: 1 / float32(len(offsets))})
	slot := func(y int) int { return y%slots*slotLen + margin }

	out, copied := w.collect(&dst), 0
	for y := range src.H {
		for ; copied <= min(y+reach.Y, src.H-1); copied++ {
			z.hold(slot(copied), src, copied, reach.X)
		}
		for i, at := range offsets {
			z.taps[i].offset = slot(mirrorInside(y+at.Y, src.H)) + at.X*pixel
		}
		if src.DType == raster.Float32 {
			weighRows(slice.Cast[float32](out.row())[:n/4], z.ring, 4, z.taps, 0)
		} else {
			z.averageBytes(out.row(), n)
		}
		out.done()
	}
	return nil
}

// hold copies row y to an offset in the ring, and continues it by radius pixels to each side.
func (z *averager) hold(at int, src *raster.Image, y, radius int) {
	copy(z.ring[at:], src.Row(y))
	if src.DType == raster.Float32 {
		padRow(slice.Cast[float32](z.ring), at/4, src.W, src.Channels, radius)
	} else {
		padRow(z.ring, at, src.W, src.Channels, radius)
	}
}

// averageBytes sums the taps, and then weighs the sums once. It overruns.
func (z *averager) averageBytes(dst []byte, n int) {
	if averageSIMD(dst[:n], z.ring, z.taps) {
		return
	}
	z.sums = filled(z.sums, n, 0)
	sums, weight := z.sums, z.taps[0].weight
	for _, tap := range z.taps {
		for i, v := range z.ring[tap.offset:][:len(sums)] {
			sums[i] += uint16(v)
		}
	}
	for i, sum := range sums {
		dst[i] = evenByte(float32(sum) * weight)
	}
}

// evenByte rounds a value from 0 to 255 to the nearest, and a tie to the even one, as OpenCV does.
func evenByte(v float32) byte { return byte(math.Float32bits(float32(v) + 1<<23)) }

// The hook, which average_*.go define for each architecture.
//
// averageSIMD is [averager.averageBytes], with the first tap's weight. AVX2 serves the AVX-512 tier too.
var _ func(dst, src []byte, taps []rowShare) bool = averageSIMD
