package kernels

import (
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A warp goes a square block at a time, so that the source stays in the cache at any angle.
// It locates the block's pixels, and then samples them. Neither step knows of fills, so the
// source under a block is one of:
//
//   - the image itself, if the block stays inside it;
//   - a patch in which all that is under the block is laid out, with the fill applied;
//   - if that would be large, a patch of just each pixel's taps: the block is scattered.
const (
	blockSide = 32

	// spareRows is how far below a block's taps a kernel may read; to their right
	// it has slack.
	spareRows = 6

	// spareSpots is how many rows of spots a kernel may look ahead.
	spareSpots = 1

	// cachedBytes is the largest source that a second-level cache is trusted to hold.
	cachedBytes = 256 << 10
)

// A block is a part of the target, with the first and the last source pixel under it.
type block struct {
	image.Rectangle
	first, last coord
}

// blocks holds the position and the scratch of the walk over a warp's blocks.
type blocks struct {
	next        block // to be warped
	tiles       bool  // one kernel both locates and samples
	spots       []spotRow
	patch       []byte
	flat        []byte // a row of one pixel
	prefetchDst []byte // what is left of [Warp.Prefetch]
}

// moveTo makes the block at (x, y) the next.
func (z *warper) moveTo(x, y int) {
	z.next.Min, z.next.Max = image.Pt(x, y), image.Pt(min(x+blockSide, z.size.W), min(y+blockSide, z.size.H))
	if z.perspective {
		z.projector.measure(&z.next)
	} else {
		z.affine.measure(&z.next)
	}
}

// warpBlocks does the row of blocks that starts at y, between two columns. It overruns.
// Blocks must be done in order.
func (z *warper) warpBlocks(dst rows, from, to, y int) {
	for x := from; x < to; x += blockSide {
		b := z.next
		if b.Max.X < z.size.W {
			z.moveTo(b.Max.X, y)
		} else if b.Max.Y < z.size.H {
			z.moveTo(0, b.Max.Y)
		}
		z.warpBlock(&dst, &b)
	}
}

func (z *warper) warpBlock(band *rows, b *block) {
	var s sampling // set by field, which spares a copy
	s.dst, s.w, s.h = *band, b.Dx(), b.Dy()
	s.dst.start += b.Min.X * z.pixelBytes
	if z.displaced {
		z.measureDisplaced(b)
	}
	z.aimPrefetch(&s)
	switch {
	case z.isInside(b):
		s.src = z.near(b.first)
	case z.isFlat(b):
		z.flood(s.dst, z.tap(b.first.x, b.first.y)[:z.pixelBytes], s.w*z.pixelBytes, s.h)
		return
	case z.tiles || z.patchIsCheap(b):
		s.src = z.patchFor(b)
	default:
		z.scatter(&s, b)
		return
	}

	z.spots = sized(z.spots, blockSide+spareSpots)
	s.spots = z.spots[:s.h]
	var t terms
	switch {
	case z.tiles:
		t = z.termsOf(b)
		z.warpTiles(&s, &t)
		return
	case z.displaced:
		t = z.termsOf(b)
		t.cols = z.coords
	case !z.perspective:
		t = z.termsOf(b)
	case z.projectAndSampleSIMD(&s, b):
		return
	default:
		z.projectBlock(b)
		t = terms{cols: z.coords, rows: &z.noTerms}
	}
	t.locate(s.spots, z.pixelBytes, s.src.stride)
	z.sample(&s)
}

// aimPrefetch points a kernel's prefetches at the next block's source, or else at the next part of prefetchDst.
func (z *warper) aimPrefetch(s *sampling) {
	const mostRows = 2 * blockSide
	rowBytes := roundUp(46*z.pixelBytes+32, 64) // that a kernel asks for: a block's diagonal
	if n := min(len(z.prefetchDst)/rowBytes, mostRows); n > 0 {
		s.next, s.nextRows, z.prefetchDst = rows{pix: z.prefetchDst, stride: rowBytes}, n, z.prefetchDst[n*rowBytes:]
		return
	}
	s.next, s.nextRows = z.near(z.next.first), int(min(z.next.last.y-z.next.first.y+1, mostRows))
}

// isInside reports whether a block can be sampled where it lies: with the room that a
// kernel needs past it, and with coordinates and offsets that fit 32 bits.
func (z *warper) isInside(b *block) bool {
	src, stride, pixel := &z.src, int64(z.src.Stride), int64(z.pixelBytes)
	w, h := b.last.x-b.first.x+1, b.last.y-b.first.y+1
	return b.first.x >= 0 && b.first.y >= 0 && b.last.x < int64(src.W) && b.last.y < int64(src.H) &&
		(b.last.y+spareRows)*stride+b.last.x*pixel+slack <= int64(len(src.Pix)) &&
		max(w, h) <= math.MaxInt16 && h*stride <= math.MaxInt32
}

// isFlat reports whether a block is all one pixel of the source, or the constant.
func (z *warper) isFlat(b *block) bool {
	beside, beyond := b.last.x < 0 || b.first.x >= int64(z.src.W), b.last.y < 0 || b.first.y >= int64(z.src.H)
	flat := z.fill == Constant && (beside || beyond) || z.fill == Extend && beside && beyond
	if flat && !z.nearest && z.src.DType == raster.Float32 { // an infinity does not mix to itself
		for _, v := range slice.Cast[float32](z.tap(b.first.x, b.first.y)[:z.pixelBytes]) {
			flat = flat && mixFloats(v, v, 1) == v
		}
	}
	return flat || b.first == b.last
}

// near returns the source from the pixel nearest to p on.
func (z *warper) near(p coord) rows {
	x, y := min(max(p.x, 0), int64(z.src.W-1)), min(max(p.y, 0), int64(z.src.H-1))
	return rows{pix: z.src.Pix, start: int(y)*z.src.Stride + int(x)*z.pixelBytes, stride: z.src.Stride}
}
