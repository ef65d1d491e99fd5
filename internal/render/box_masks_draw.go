package render

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// maskTools are the scratch for objects' masks. In their bitmaps an object is 255, and the rest 0.
type maskTools struct {
	baked []byte // bitmaps, end to end
	runs  []int64

	drawn, matches, canvas, convertedIDs raster.Image
	bitmap, part                         raster.Image // views
	lookUp, binary                       [1]kernels.Color
}

var (
	solid = bytes.Repeat([]byte{255}, 1024)

	halfOrMore, notZero, onlyFull = stepTable(128, 1), stepTable(1, 255), stepTable(255, 255)
)

// stepTable gives one value to the bytes from some byte up, and 0 to the rest.
func stepTable(from int, value byte) [][256]byte {
	var table [256]byte
	for i := from; i < len(table); i++ {
		table[i] = value
	}
	return [][256]byte{table}
}

// sampleMask fills dst with an object's mask. view takes dst's coordinates to those at the trail's end.
func (w *Worker) sampleMask(dst *raster.Image, object int, view plan.Matrix, colors []kernels.Color) error {
	masks := &w.objects.masks
	m, back := &masks.all[object], view
	for i := len(masks.trail) - 1; i >= 0; i-- {
		back = masks.trail[i].back.Times(&back)
	}
	region := m.frame
	if seen := back.Bounds(sample.Whole(dst.Size)); seen != (sample.Rect{}) { // or else it reaches the horizon
		region = around(seen, m.frame)
	}
	if region.Empty() {
		clear(dst.Pix)
		return nil
	}
	src, transposed, err := w.drawMask(m, region)
	if err != nil {
		return fmt.Errorf("box_masks[%d]: %w", object, err)
	}
	shift := plan.ScaleAndShift(1, 1, -float64(region.Min.X), -float64(region.Min.Y))
	warp := kernels.Warp{Matrix: shift.Times(&back), Window: dst.Bounds(), Fill: kernels.Extend}
	if transposed {
		warp.Matrix[0], warp.Matrix[1] = warp.Matrix[1], warp.Matrix[0]
	}
	if err := w.Kernels.Warp(kernels.Into(dst).Recolor(colors), src, warp); err != nil {
		return err
	}
	for i := len(masks.trail) - 1; i >= 0; i-- {
		clearOutside(dst, &view, masks.trail[i].size.Bounds())
		view = masks.trail[i].back.Times(&view)
	}
	clearOutside(dst, &view, m.frame)
	return nil
}

// clearOutside clears the pixels whose centres m takes out of a frame.
func clearOutside(dst *raster.Image, m *plan.Matrix, frame image.Rectangle) {
	edge := func(axis, at int, sign float64) (line [3]float64) {
		for i := range line {
			line[i] = sign * exact.MulAdd(-float64(at), m[2][i], m[axis][i])
		}
		return line
	}
	clearBehind(dst, edge(0, frame.Min.X, 1))
	clearBehind(dst, edge(0, frame.Max.X, -1))
	clearBehind(dst, edge(1, frame.Min.Y, 1))
	clearBehind(dst, edge(1, frame.Max.Y, -1))
}

// clearBehind clears the pixels at whose centres ax + by + c is negative.
func clearBehind(dst *raster.Image, line [3]float64) {
	a, b, c := line[0], line[1], line[2]
	width, height := float64(dst.W), float64(dst.H)
	if least := min(float64(a*0.5), float64(a*(width-0.5))) + min(float64(b*0.5), float64(b*(height-0.5))) + c; least >= 0 {
		return
	}
	for y := range dst.H {
		row, rest := dst.Row(y), exact.MulAdd(b, float64(y)+0.5, c)
		switch crossing := min(max(math.Ceil(-rest/a-0.5), 0), width); {
		case a > 0 && crossing > 0:
			clear(row[:int(crossing)])
		case a < 0 && crossing < width:
			clear(row[int(crossing):])
		case a == 0 && rest < 0:
			clear(row)
		}
	}
}

// drawMask returns the bitmap of a part of a mask, or else its transpose.
func (w *Worker) drawMask(m *boxMask, region image.Rectangle) (_ *raster.Image, transposed bool, err error) {
	switch {
	case m.isBaked():
		w.part = w.bitmapOf(m)
		w.part = w.part.Crop(region.Sub(m.frame.Min))
		return &w.part, false, nil
	case m.Pixels == nil:
		return &w.drawn, true, w.drawOutline(m.Outline, plan.SizeOf(m.frame), region)
	}
	w.part = m.Pixels.Crop(region)
	if m.id == 0 {
		return &w.drawn, false, w.lookUpPart(&w.drawn, notZero)
	}
	return &w.drawn, false, w.drawID(m.id)
}

// lookUpPart makes dst what tables give for the part's bytes.
func (w *Worker) lookUpPart(dst *raster.Image, tables [][256]byte) error {
	if err := dst.Reshape(w.part.Size, w.part.Channels, raster.Uint8); err != nil {
		return err
	}
	w.lookUp[0].SetTables(raster.Uint8, w.part.Channels, tables)
	return w.Kernels.Orient(kernels.Into(dst).Recolor(w.lookUp[:]), &w.part, raster.Orientation{})
}

// drawID draws the pixels of the part that hold an id.
func (w *Worker) drawID(id int) error {
	var stored [4]byte
	var tables [4][256]byte
	n := w.part.Channels
	switch n {
	case 1:
		stored[0] = byte(id)
	case 2:
		binary.NativeEndian.PutUint16(stored[:], uint16(id))
	default:
		binary.NativeEndian.PutUint32(stored[:], uint32(id))
	}
	if id>>(8*n) == 0 { // or else no pixel can hold it
		for i, b := range stored {
			tables[i][b] = 255
		}
	}
	if n == 1 {
		return w.lookUpPart(&w.drawn, tables[:1])
	}
	// A wider id is there if each of its bytes is, which is where their mean is 255.
	size := w.part.Size
	if err := cmp.Or(w.lookUpPart(&w.matches, tables[:n]), w.drawn.Reshape(size, 1, raster.Uint8)); err != nil {
		return err
	}
	w.part = bitmapIn(w.matches.Pix, raster.Size{H: size.H, W: n * size.W})
	w.lookUp[0].SetTables(raster.Uint8, 1, onlyFull)
	return w.Kernels.Resize(kernels.Into(&w.drawn).Recolor(w.lookUp[:]), &w.part, kernels.Resize{
		X: kernels.Axis{Src: n * size.W, Dst: size.W, Count: size.W}, Y: kernels.Axis{Src: size.H, Dst: size.H, Count: size.H}, Filter: kernels.Area,
	})
}

// drawOutline draws a region of an outline transposed, so that its runs lie along rows.
func (t *maskTools) drawOutline(outline sample.Outline, size raster.Size, region image.Rectangle) error {
	if err := cmp.Or(t.listRuns(outline, size), t.drawn.Reshape(raster.Size{H: region.Dx(), W: region.Dy()}, 1, raster.Uint8)); err != nil {
		return err
	}
	clear(t.drawn.Pix)
	height := int64(size.H)
	for i := 0; i+1 < len(t.runs); i += 2 {
		from, to := t.runs[i], t.runs[i+1]
		for x := max(from/height, int64(region.Min.X)); x < int64(region.Max.X) && x*height < to; x++ {
			top, row := x*height+int64(region.Min.Y), t.drawn.Row(int(x)-region.Min.X)
			for at, end := max(from, top)-top, min(to-top, int64(len(row))); at < end; {
				at += int64(copy(row[at:end], solid))
			}
		}
	}
	return nil
}

func (t *maskTools) listRuns(outline sample.Outline, size raster.Size) (err error) {
	defer fault.Foreign(&err)
	defer fault.Catch(&err)
	t.runs, err = outline.AppendRuns(t.runs[:0], size)
	return err
}
