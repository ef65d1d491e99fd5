package kernels

import (
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// runBytes is how much of a packed image goes through the colours and the store at a time:
// enough to hide the calls, and a small part of L1.
const runBytes = 10 << 10

// emitRun takes the first h rows of src through the target's colours and store, to its rows from y on.
// If h > 1, the rows of both must be packed.
func (w *Workspace) emitRun(t *Target, y, h int, src []byte) {
	n, pixels := h*t.rowBytes, h*t.size.W
	for i := range t.colors {
		var dst []byte
		if y+h > t.overrunRows || i < len(t.colors)-1 {
			w.colored[i&1] = sized(w.colored[i&1], n+slack)
			dst = w.colored[i&1]
		} else {
			dst = t.pix[y*t.stride:]
		}
		t.colors[i].apply(dst, w.readable(src, n+slack, 0), pixels)
		if t.colors[i].keepsAlpha {
			copyAlphaRow(dst, dst[:n], src, t.channels, t.dtype)
		}
		src = dst
	}
	if t.cut.Cells != nil {
		w.emitCells(t, y, src[:n])
		return
	}
	switch dst := t.pix[y*t.stride:]; {
	case t.store != nil:
		w.store(t, dst, src[:n], pixels)
	case &dst[0] != &src[0]:
		copy(dst[:n], src)
	}
}

// store converts pixels by the target's store.
func (w *Workspace) store(t *Target, dst, src []byte, pixels int) {
	if t.dtype == raster.Float32 {
		w.storeFloats(t, dst, slice.Cast[float32](src))
	} else {
		t.store.convert(dst, src, pixels, t.plane, t.stride)
	}
}

// emit hands h rows to the target, from row y on.
func (w *Workspace) emit(t *Target, y, h int, src rows) {
	if t.plain() {
		copyRows(t.rows().skip(y, 0), src, t.rowBytes, h)
		return
	}
	const shortRow = 256 // bytes that are quicker to pack than to emit alone
	run, packed := 1, src.stride == t.rowBytes
	if t.packed && (packed || t.rowBytes <= shortRow) {
		run = max(runBytes/t.rowBytes, 1)
	}
	for i := 0; i < h; i += run {
		from, n := src.at(i), min(run, h-i)
		if n > 1 && !packed {
			w.packed = sized(w.packed, n*t.rowBytes+slack)
			copyRows(rows{pix: w.packed, stride: t.rowBytes}, src.skip(i, 0), t.rowBytes, n)
			from = w.packed
		}
		w.emitRun(t, y+i, n, from)
	}
}

// A collector gives an overrunning kernel somewhere to write each row: the target itself where
// that is safe, or else a band of scratch rows, which it emits when that is full.
type collector struct {
	w          *Workspace
	t          *Target
	band       []byte
	y, held, h int // the next row; those before it in band; and the most that it holds
	inPlace    int // rows that need no emitting
}

func (w *Workspace) collect(t *Target) collector {
	h, inPlace := 1, 0
	if t.plain() {
		inPlace = t.overrunRows
	} else if t.packed {
		h = max(runBytes/4/t.rowBytes, 1) // more would bunch the stores, which wait for memory
	}
	return collector{w: w, t: t, band: w.bandOf(h*t.rowBytes, 1).pix, h: h, inPlace: inPlace}
}

// row returns where to produce the next row: in place if it may.
func (c *collector) row() []byte {
	if c.y < c.inPlace {
		return c.t.pix[c.y*c.t.stride:]
	}
	return c.band[c.held*c.t.rowBytes:]
}

// rowAfter returns where the row after the next will go, if that is known already.
func (c *collector) rowAfter() (row []byte, known bool) {
	switch {
	case c.y+1 < c.inPlace:
		return c.t.pix[(c.y+1)*c.t.stride:], true
	case c.y >= c.inPlace && c.held+1 < c.h:
		return c.band[(c.held+1)*c.t.rowBytes:], true
	}
	return nil, false
}

// done takes the row that has been produced.
func (c *collector) done() {
	c.y++
	if c.y > c.inPlace {
		c.hold()
	}
}

func (c *collector) hold() {
	c.held++
	if c.held == c.h || c.y == c.t.size.H {
		c.w.emitRun(c.t, c.y-c.held, c.held, c.band)
		c.held = 0
	}
}
