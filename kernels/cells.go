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

// cropCells is Crop for such a target. Its stride and plane are those of one row, on its way to the cells.
func (t Target) cropCells(r image.Rectangle) Target {
	t.size, t.cut.origin = raster.Size{H: r.Dy(), W: r.Dx()}, t.cut.origin.Add(r.Min)
	t.rowBytes, t.stride = t.size.W*t.channels*t.dtype.Size(), t.size.W*t.pixelBytes()
	t.packed, t.overrunRows = false, 0
	if t.plane != 0 {
		t.plane = t.stride
	}
	return t
}

// emitCells converts row y while it is in L1, and deals it out to its cells.
func (w *Workspace) emitCells(t *Target, y int, src []byte) {
	c, planes, pixel := &t.cut, 1, t.pixelBytes()
	if t.plane != 0 {
		planes = t.channels
	}
	if t.store != nil {
		w.uncut = sized(w.uncut, planes*t.stride)
		w.store(t, w.uncut, src, t.size.W)
		src = w.uncut
	}
	y += c.origin.Y
	line := c.Size.W * pixel
	frame := c.Size.H * line
	cell := planes * c.Frames * frame

	// copyRun copies n pixels into each of count cells, which lie a merged square apart.
	copyRun := func(x, n, count int) {
		at := c.Index(y/c.Size.H, x/c.Size.W, c.columns)*cell + y%c.Size.H*line + x%c.Size.W*pixel
		to, from := rows{t.pix, at, c.Merge * c.Merge * cell}, rows{src, (x - c.origin.X) * pixel, c.Merge * line}
		for range planes {
			for range c.Frames {
				copyRows(to, from, n*pixel, count)
				to.start += frame
			}
			from.start += t.plane
		}
	}
	x, end := c.origin.X, c.origin.X+t.size.W
	if inside := x % c.Size.W; inside != 0 {
		n := min(c.Size.W-inside, end-x)
		copyRun(x, n, 1)
		x += n
	}
	whole := (end - x) / c.Size.W
	for i := range min(c.Merge, whole) {
		copyRun(x+i*c.Size.W, c.Size.W, (whole-i+c.Merge-1)/c.Merge)
	}
	if x += whole * c.Size.W; x < end {
		copyRun(x, end-x, 1)
	}
}
