package kernels

import (
	"math/bits"

	"github.com/fixpix/fixpix/internal/base/slice"
)

// pieceTaps is the most taps that are summed in float32. A longer filter is cut into pieces,
// whose sums are added in float64.
const pieceTaps = 32

// floatTaps is [taps] with float32 weights.
type floatTaps struct {
	start   []int
	weights [][]float32
	step    int // mirrored taps are walked backwards and not reversed, because sums depend on their order
	pieces  int // of the longest filter
	piece   int // taps in each

	pool []float32
	real []float64
}

func (t *floatTaps) set(s *sampler) {
	most := s.maxTaps()
	t.start, t.weights = sized(t.start, s.Count), filled(t.weights, s.Count, nil)
	t.pool, t.real = sized(t.pool, s.Count*most), sized(t.real, most)
	t.step, t.pieces = 1, (most+pieceTaps-1)/pieceTaps
	t.piece = (most + t.pieces - 1) / t.pieces
	left, right := s.window()
	for i := range s.Count {
		slot := i
		if s.MirrorDst {
			slot = s.Count - 1 - i
		}
		lo, weights := t.weigh(t.pool[i*most:][:most], s, s.First+i)
		t.weights[slot], t.start[slot] = weights, lo-left
		if s.MirrorSrc {
			t.start[slot], t.step = right-1-lo, -1
		}
	}
}

// weigh returns output i's first pixel, and its weights, which it puts in room.
func (t *floatTaps) weigh(room []float32, s *sampler, i int) (first int, weights []float32) {
	if s.arithmetic == Torch {
		lo, hi := s.singleSupport(i)
		s.singleWeights(room[:hi-lo], i, lo)
		return lo, room[:hi-lo]
	}
	lo, hi := s.support(i)
	weights = room[:hi-lo]
	scale := 1 / s.weigh(t.real[:hi-lo], int64(lo)*onePixel-s.center(i))
	for k := range weights {
		weights[k] = float32(t.real[k] * scale)
	}
	return lo, weights
}

// A floatResizer holds the tables of the last resize in floating point.
type floatResizer struct {
	madeFor resizerKey
	x, y    floatTaps
	across  pixelTaps // x's first piece of every output, then the second, and so on
	down    [pieceTaps]rowShare

	size   int // of a source value
	values int // in a row of the source
	clip   bool
	sparse bool // float32 rows are read in place, and no two outputs share a column

	// The ring keeps the last few rows that were summed: filtered ones if the horizontal pass is
	// first, or else copies of a source's.
	acrossFirst bool
	held        []int // the row in each slot
	ring        []byte
	slotLen     int

	mid, out                 []float32
	acrossTotals, downTotals totals
}

func (z *floatResizer) prepare(x, y *sampler, channels int) {
	if key := (resizerKey{x: *x, y: *y, channels: channels}); z.madeFor != key {
		z.madeFor = key
		z.x.set(x)
		z.y.set(y)
		left, right := x.window()
		z.values = (right - left) * channels
		z.across.reset(x.Count*z.x.pieces, z.x.piece, z.x.step, right-left, channels)
		for i, weights := range z.x.weights {
			for piece, k := 0, 0; k < len(weights); piece, k = piece+1, k+z.x.piece {
				z.across.set(piece*x.Count+i, weights[k:min(k+z.x.piece, len(weights))], z.x.start[i]+k*z.x.step)
			}
		}
	}
}

// resizeFloat sums rows first, which is the cheaper pass, if that leaves fewer of them. But it
// must not with a clip, and need not where the horizontal pass skips most pixels.
func (w *Workspace) resizeFloat(dst *Target, src *feed, x, y *sampler, clip bool) {
	z, n := &w.floatResizer, dst.size.W*dst.channels
	z.prepare(x, y, dst.channels)
	z.size, z.clip = dst.dtype.Size(), clip
	z.acrossFirst = clip || y.step <= onePixel || x.step > 4*x.radius
	z.sparse = z.size == 4 && src.source == nil && x.step >= 2*x.radius
	z.mid, z.out = sized(z.mid, z.across.reach()), sized(z.out, z.across.room())
	z.held, z.slotLen = filled(z.held, 1<<bits.Len(uint(z.y.piece-1)), -1), 0
	if z.acrossFirst {
		z.slotLen = roundUp(4*z.across.room(), 64)
	} else if src.source != nil {
		z.slotLen = roundUp(z.size*z.values, 64)
	}
	z.ring = sized(z.ring, len(z.held)*z.slotLen)

	made, inPlace := w.collect(dst), z.size == 4 && (z.acrossFirst || 4*(z.across.room()-n) <= slack)
	for i := range dst.size.H {
		row, out := made.row(), z.out
		if inPlace {
			out = slice.Cast[float32](row)
		}
		if z.acrossFirst {
			w.sumRows(out[:n], src, i)
		} else if !w.weighSquaresSIMD(out, src, i) {
			w.sumRows(z.mid[:z.values], src, i)
			z.filter(out, slice.Cast[byte](z.mid), 0)
		}
		if z.size == 1 {
			roundRow(row, out[:n])
		} else if !inPlace {
			copy(row, slice.Cast[byte](out[:n]))
		}
		made.done()
	}
}

// sumRows is the vertical pass for one output row.
func (w *Workspace) sumRows(dst []float32, src *feed, output int) {
	z := &w.floatResizer
	pix, size, lead := z.ring, z.size, 0
	if z.acrossFirst {
		size = 4
	} else if src.source == nil {
		pix, lead = src.pix, 1024
	}
	weights, row := z.y.weights[output], z.y.start[output]
	ahead := max(abs(z.y.start[min(output+1, len(z.y.start)-1)]-row), 1) * src.stride // to the next output's rows
	for k := 0; k < len(weights); k += z.y.piece {
		taps := z.down[:0]
		for _, weight := range weights[k:min(k+z.y.piece, len(weights))] {
			taps, row = withTap(taps, w.bringRow(src, row, ahead), weight), row+z.y.step
		}
		weighRows(dst, pix, size, taps, lead)
		if z.y.pieces > 1 {
			z.downTotals.add(dst, k == 0)
		}
	}
	if z.y.pieces > 1 {
		z.downTotals.into(dst)
	}
}

// bringRow returns the offset of a row for the vertical pass: in the ring, if that is in use.
func (w *Workspace) bringRow(src *feed, row, ahead int) int {
	z := &w.floatResizer
	if z.slotLen == 0 {
		return src.start + row*src.stride
	}
	slot := row & (len(z.held) - 1)
	if z.held[slot] == row {
		return slot * z.slotLen
	}
	z.held[slot] = row
	to, pixels := z.ring[slot*z.slotLen:][:z.slotLen], w.rowOf(src, row)
	switch {
	case !z.acrossFirst:
		copy(to, pixels[:z.size*z.values])
	case z.size == 1:
		floatRow(z.mid[:z.values], pixels)
		z.filter(slice.Cast[float32](to), slice.Cast[byte](z.mid), 0)
	default:
		z.filter(slice.Cast[float32](to), w.readable(pixels, 4*z.across.reach(), 0), ahead)
	}
	return slot * z.slotLen
}

// filter is the horizontal pass.
func (z *floatResizer) filter(dst []float32, src []byte, ahead int) {
	z.across.weigh(dst, src, ahead)
	n := len(z.x.start) * z.across.channels
	if z.x.pieces > 1 {
		for piece := range z.x.pieces {
			z.acrossTotals.add(dst[piece*n:][:n], piece == 0)
		}
		z.acrossTotals.into(dst[:n])
	}
	if z.clip {
		for i := clipFormula.onFloats(dst, dst, n, &operands{}); i < n; i++ {
			dst[i] = lesser(255, greater(0, dst[i]))
		}
	}
}

// totals adds up the pieces of a row.
type totals []float64

func (t *totals) add(piece []float32, first bool) {
	if first {
		*t = sized(*t, len(piece))
		clear(*t)
	}
	addRow(*t, piece)
}

func (t totals) into(dst []float32) {
	for i, total := range t {
		dst[i] = float32(total)
	}
}

// The hook, which resize_float_*.go define for each architecture.
//
// weighSquaresSIMD does both passes of a shrinking float32 resize for one output row, if that has
// two taps each way. Only amd64 has it.
var _ func(w *Workspace, dst []float32, src *feed, output int) bool = (*Workspace).weighSquaresSIMD
