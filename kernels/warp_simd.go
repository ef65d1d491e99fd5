//go:build !purego && (amd64 || arm64)

package kernels

import (
	"math"

	"github.com/fixpix/fixpix/raster"
)

// A sampleKernel does a sampling. Nothing that it is given lives on a stack, so calling it
// through a value makes nothing escape that did not. Only those that gather read outside.
type sampleKernel func(dst *byte, dstStride int, src *byte, srcStride int, spots *int32, w, h int, next *byte, nextStride, nextRows int, outside *byte)

// sampleKernels are indexed by the bytes in a pixel, and are nil for other sizes.
type sampleKernels struct{ nearest, bytes, floats, gather [17]sampleKernel }

// kernelIn returns the one of kernels that suits the source, if any does.
func (z *warper) kernelIn(kernels *[17]sampleKernel) sampleKernel {
	if !anySIMD() || z.pixelBytes >= len(kernels) {
		return nil
	}
	return kernels[z.pixelBytes]
}

func (z *warper) sampleSIMD(s *sampling) bool {
	kernels := &samplers.bytes
	if z.nearest {
		kernels = &samplers.nearest
	} else if z.src.DType == raster.Float32 {
		kernels = &samplers.floats
	}
	kernel := z.kernelIn(kernels)
	if kernel != nil {
		kernel(s.dst.first(), s.dst.stride, s.src.first(), s.src.stride, &s.spots[0].offsets[0], s.w, s.h, s.next.first(), s.next.stride, s.nextRows, nil)
	}
	return kernel != nil
}

// colsStride returns the bytes from one row's column terms to the next's.
func (t *terms) colsStride() int { return min(len(t.cols)-1, 1) * 2 * 4 * blockSide }

func displaceSIMD(coords []blockTerms, cols *blockTerms, lines []float32, halfLine int, taps []lineTap, e *extent) bool {
	if !anySIMD() {
		return false
	}
	displaceRows(&coords[0].x[0], &cols.x[0], &lines[0], 4*halfLine, &taps[0].first, len(taps), &e.least[0])
	return true
}

// foldScratch holds what assembly needs to fetch the taps of a scattered block.
type foldScratch struct {
	taps  [][2 * blockSide]int32 // source offsets by row of the patch, negative for the constant
	rays  [2]blockRays           // an affine block's columns and rows
	folds [2]folding             // for x and y
}

// A folding is [Fill.fold] for one axis, without branches. Assembly reads it.
//
// The nearest multiple of the period is taken from a coordinate. Its pixel i then twice becomes
// the lesser, unsigned, of i and i^flip + shift. What is still outside is clamped, or is the constant.
type folding struct {
	period, perPeriod float64 // in Q16; zero if the fill has none
	flip              int32
	shifts            [2]int32
	last              int32
	bytes             int32 // from one pixel to the next
	constant          int32 // all ones, or none
}

func (f Fill) folding(n, bytes int) folding {
	fold := folding{last: int32(n - 1), bytes: int32(bytes)}
	switch f {
	case Reflect:
		fold.flip, fold.shifts = -1, [2]int32{0, int32(2 * n)}
	case Wrap:
		fold.shifts = [2]int32{int32(n), int32(-n)}
	case Constant:
		fold.constant = -1
		return fold
	case Extend:
		return fold
	}
	fold.period = float64(2 * n << coordBits)
	fold.perPeriod = 1 / fold.period
	return fold
}

// nearer returns a coordinate that folds as c does, and whose block is within farthest.
func (f *folding) nearer(c int64) int64 {
	if f.period != 0 {
		return c % int64(f.period)
	}
	return min(max(c>>coordBits, -farthest/2>>coordBits), farthest/2>>coordBits)<<coordBits | c&(1<<coordBits-1)
}

// setTerms makes rays of an affine block's terms, which start at origin. float64 holds them exactly.
func (r *blockRays) setTerms(terms []coord, origin coord, w float64) {
	for i := range blockSide {
		term := terms[min(i, len(terms)-1)]
		r[0][i], r[1][i], r[2][i] = float64(term.x-terms[0].x+origin.x), float64(term.y-terms[0].y+origin.y), w
	}
}

func (z *warper) fetchTapsSIMD(dst rows, b *block, side int) bool {
	gather := z.kernelIn(&samplers.gather)
	if gather == nil || z.displaced || len(z.src.Pix) > math.MaxInt32 {
		return false
	}
	z.folds = [2]folding{z.fill.folding(z.src.W, z.pixelBytes), z.fill.folding(z.src.H, z.src.Stride)}
	cols, rows := &z.rays[0], &z.rays[1]
	if z.perspective {
		cols, rows = z.raysOf(b)
	} else {
		origin := z.coordAt(b.Min.X, b.Min.Y)
		cols.setTerms(z.cols[b.Min.X:], coord{}, 0)
		rows.setTerms(z.rows[b.Min.Y:], coord{z.folds[0].nearer(origin.x), z.folds[1].nearer(origin.y)}, 1)
	}

	z.taps = sized(z.taps, 2*blockSide+spareSpots)
	if side == 1 {
		foldNearest(&z.taps[0][0], nil, &cols[0][0], &rows[0][0], &z.folds[0].period, b.Dy())
	} else {
		foldBilinear(&z.taps[0][0], &z.inPatch[0].offsets[0], &cols[0][0], &rows[0][0], &z.folds[0].period, b.Dy())
	}
	src, outside := &z.src.Pix[0], (*byte)(nil)
	if z.fill == Constant {
		outside = &z.pixel[0]
	}
	gather(dst.first(), dst.stride, src, 0, &z.taps[0][0], side*b.Dx(), side*b.Dy(), src, 0, 0, outside)
	return true
}
