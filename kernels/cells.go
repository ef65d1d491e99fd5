package kernels

import (
	"fmt"
	"image"

	"github.com/fixpix/fixpix/raster"
)

// Cells says how an image is cut into patches or tiles, which are stored one after another, row by
// row. With a Merge of 2, a grid of 2x4 is stored in this order:
//
//	0 1 4 5
//	2 3 6 7
//
// A cell is (frame, y, x, channel), or in a planar format (channel, frame, y, x).
type Cells struct {
	Size   raster.Size
	Merge  int // cells on the side of a square that is stored together; at least 1
	Frames int // copies of each cell, for a model that takes video; at least 1
}

// Index returns where a cell is stored, in a grid of so many columns.
func (c *Cells) Index(row, column, columns int) int {
	m := c.Merge
	return (row/m*(columns/m)+column/m)*m*m + row%m*m + column%m
}

// A cut places a target's pixels among cells.
type cut struct {
	*Cells  // nil if the image is stored whole
	columns int
	origin  image.Point // of the target, in the whole image
}

// IntoCells is [Store.Into] for an image that is stored as cells, which must cover it exactly. c must
// not change while the target is in use.
func (s *Store) IntoCells(pix []byte, size raster.Size, c *Cells) Target {
	if c.Size.Validate() != nil || c.Merge < 1 || c.Frames < 1 || size.H%(c.Size.H*c.Merge) != 0 || size.W%(c.Size.W*c.Merge) != 0 || len(pix)%c.Frames != 0 {
		return Target{err: fmt.Errorf("cells of size %v, merged by %d, do not cover an image of size %v", c.Size, c.Merge, size)}
	}
	t := s.Into(pix[:len(pix)/c.Frames], size)
	if t.err != nil {
		return t
	}
	t.pix, t.cut = pix, cut{Cells: c, columns: size.W / c.Size.W}
	return t.Crop(size.Bounds())
}

// cropCells is Crop for such a target. Its stride and plane are those within a cell.
func (t Target) cropCells(r image.Rectangle) Target {
	t.size, t.cut.origin = raster.Size{H: r.Dy(), W: r.Dx()}, t.cut.origin.Add(r.Min)
	t.rowBytes, t.stride = t.size.W*t.channels*t.dtype.Size(), t.cut.Size.W*t.pixelBytes()
	t.packed, t.overrunRows = false, 0
	if t.plane != 0 {
		t.plane = t.cut.Frames * t.cut.Size.H * t.stride
	}
	return t
}

// narrowCell is the width below which a cell's rows are too short to be stored one at a time.
const narrowCell = 64

// emitCells stores row y. Narrow cells are gathered first, in the type that they come in, and stored whole
// with their last row. So a target's rows must come in order.
func (w *Workspace) emitCells(t *Target, y int, src []byte) {
	c, pixel := &t.cut, t.channels*t.dtype.Size()
	at := c.origin.Add(image.Pt(0, y))
	for len(src) > 0 {
		n := min(c.Size.W-at.X%c.Size.W, len(src)/pixel)
		if n == c.Size.W && n < narrowCell {
			n = len(src) / pixel / n * n
			w.gatherCells(t, at, src[:n*pixel])
		} else {
			w.storeInCell(t, at, src[:n*pixel], n)
		}
		at.X, src = at.X+n, src[n*pixel:]
	}
}

// gatherCells takes a row of some whole cells, which starts at a point of the image.
func (w *Workspace) gatherCells(t *Target, at image.Point, src []byte) {
	c := &t.cut
	line, top := c.Size.W*t.channels*t.dtype.Size(), max(at.Y-at.Y%c.Size.H, c.origin.Y)
	count, held := len(src)/line, at.Y-top+1
	w.gathered = sized(w.gathered, count*c.Size.H*line)
	cells := rows{pix: w.gathered, stride: c.Size.H * line}
	copyRows(cells.skip(0, (held-1)*line), rows{pix: src, stride: line}, line, count)
	if (at.Y+1)%c.Size.H != 0 && at.Y+1 != c.origin.Y+t.size.H {
		return
	}
	for i := range count {
		w.storeInCell(t, image.Pt(at.X+i*c.Size.W, top), cells.at(i)[:held*line], held*c.Size.W)
	}
}

// storeInCell stores pixels that lie together in one cell, from a point of the image on, in each frame.
func (w *Workspace) storeInCell(t *Target, at image.Point, src []byte, pixels int) {
	c, frame := &t.cut, t.cut.Size.H*t.stride
	cell := max(t.channels*t.plane, c.Frames*frame)
	dst := t.pix[c.Index(at.Y/c.Size.H, at.X/c.Size.W, c.columns)*cell+at.Y%c.Size.H*t.stride+at.X%c.Size.W*t.pixelBytes():]
	for i := range c.Frames {
		if t.store == nil {
			copy(dst[i*frame:], src)
		} else {
			w.store(t, dst[i*frame:], src, pixels)
		}
	}
}
