package kernels

import (
	"slices"

	"github.com/fixpix/fixpix/internal/base/cpu"
)

// A transposer holds the transpose of just those source pixels that a resize draws on, packed together.
// Resizing first and transposing after would be cheaper still, but would round in another order.
type transposer struct {
	picker // whose x lists the source's columns, and y its rows
	pix    []byte
}

// resizeTransposed does a valid resize of src's transpose.
func (w *Workspace) resizeTransposed(dst *Target, src *feed, r Resize) {
	t, x, y := &w.transposer, r.sampler(r.X), r.sampler(r.Y)
	x.packed = !r.needsFloats(dst.dtype, &x, &y) && !downFirst(&x, &y)
	y.packed = x.packed
	pixel := dst.channels * dst.dtype.Size()
	if key := (resizerKey{x, y, pixel, cpu.Active()}); t.madeFor != key {
		t.madeFor, t.x, t.y = key, listDrawnOn(t.x, &y), listDrawnOn(t.y, &x)
		t.layOut(pixel)
	}
	transposed := w.transposeListed(src)
	if r.Filter == Nearest {
		w.emit(dst, 0, len(t.x), transposed)
	} else {
		w.resize(dst, &feed{rows: transposed}, len(t.x), r, x.packed)
	}
}

// listDrawnOn lists the pixels that a resize is given, from the window's edge. For the nearest
// they are its output.
func listDrawnOn(list []int32, s *sampler) []int32 {
	if s.filter == Nearest {
		return listNearest(list, s)
	}
	left, right := s.window()
	list = list[:0]
	for i, next := 0, left; i < s.Count; i++ {
		lo, hi := left, right
		if s.packed {
			lo, hi = s.support(s.First + i)
		}
		for next = max(next, lo); next < hi; next++ {
			list = append(list, int32(next-left))
		}
	}
	if s.MirrorSrc {
		slices.Reverse(list)
		for i := range list {
			list[i] = int32(right-left-1) - list[i]
		}
	}
	return list
}

// transposeListed returns the listed pixels of src, transposed.
func (w *Workspace) transposeListed(src *feed) rows {
	const bandRows = 16 // a tile of the widest transposition
	t := &w.transposer
	stride := roundUp(len(t.y)*t.pixel, 64) | 64 // an odd number of cache lines spreads over all sets
	t.pix = sized(t.pix, len(t.x)*stride+2*slack)
	transposed, band := rows{pix: t.pix, stride: stride}, w.bandOf(len(t.x)*t.pixel, 2*bandRows)
	whole := t.x[0] == 0 && int(t.x[len(t.x)-1]) == len(t.x)-1 && t.madeFor.y.filter != Nearest
	for y, h := 0, 0; y < len(t.y); y += h {
		h = len(t.y) - y
		if h >= 2*bandRows {
			h = bandRows
		}
		for i := range h {
			upcoming := t.y[min(y+i+src.lead(), len(t.y)-1)]
			row := w.rowReader.read(src, int(t.y[y+i]), int(upcoming), t.reach)
			if whole {
				copy(band.at(i), row[:len(t.x)*t.pixel])
			} else {
				t.pick(band.at(i), row, 0)
			}
		}
		transposeRows(transposed.skip(0, y*t.pixel), band, h, len(t.x), t.pixel)
	}
	return transposed
}

// pack renumbers the taps for a source without the pixels that they skip.
func (t *taps) pack() {
	descending := t.start[0] > t.start[len(t.start)-1]
	var next, skipped int32
	for i := range t.start {
		if descending {
			i = len(t.start) - 1 - i
		}
		skipped += max(t.start[i]-next, 0)
		next = max(next, t.start[i]+t.count[i])
		t.start[i] -= skipped
	}
}
