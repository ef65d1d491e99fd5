package kernels

import (
	"errors"
	"fmt"
	"image"

	"github.com/fixpix/fixpix/raster"
)

// A Resize is a separable resampling, with the flips and the crop around it.
type Resize struct {
	X, Y         Axis
	Filter       Filter
	Antialias    bool // widen the filter by the scale when shrinking
	AlignCorners bool // match the centres of the end pixels, not their outer edges
	Clip         bool // clip to 0-255 between the two passes, as Pillow does. A library's arithmetic rounds uint8 its own way
	Arithmetic   Arithmetic
}

func (r *Resize) validate(dtype raster.DType) error {
	if (r.X.Overhang || r.Y.Overhang) && (r.Filter > Nearest || r.Arithmetic != Native) {
		return errors.New("only a native bilinear or nearest resize may overhang its source")
	}
	return errors.Join(r.Arithmetic.Check(r.Filter, r.Antialias, r.AlignCorners, dtype), r.X.validate(), r.Y.validate())
}

// Reads returns the part of the source that r draws on, or nothing if r is invalid.
func (r *Resize) Reads() image.Rectangle {
	if r.validate(raster.Uint8) != nil {
		return image.Rectangle{}
	}
	x, y := r.sampler(r.X), r.sampler(r.Y)
	left, right := x.window()
	top, bottom := y.window()
	mirror := raster.Orientation{FlipX: r.X.MirrorSrc, FlipY: r.Y.MirrorSrc}
	return mirror.Unmap(image.Rect(left, top, right, bottom), raster.Size{H: r.Y.Src, W: r.X.Src})
}

// Resize hands dst a resized image. src is just the part that r.Reads returns.
//
// Natively, uint8 rows are filtered horizontally first, with Q14 weights, into Q6 values
// that fit an int16 even where a filter overshoots; then vertically, with one
// more rounding. Sums stay under 2^30. Filters of over 512 taps, resizes that
// lose far more rows than columns, and float32 images are computed in floating point.
func (w *Workspace) Resize(dst Target, src *raster.Image, r Resize) error {
	if err := errors.Join(r.validate(dst.dtype), dst.accepts(src, raster.Size{H: r.Y.Count, W: r.X.Count})); err != nil {
		return err
	}
	if reads := r.Reads(); reads.Dx() != src.W || reads.Dy() != src.H {
		return fmt.Errorf("the resize reads size [%d, %d], not %v", reads.Dy(), reads.Dx(), src.Size)
	}
	w.resize(&dst, &feed{rows: rowsOf(src)}, src.H, r, false)
	return nil
}

// ResizeRows is Resize for pixels that are yet to be produced. The part that r.Reads
// returns has its top left pixel at at in src, and is read as dst's channels. Rows that
// r skips are not read.
func (w *Workspace) ResizeRows(dst Target, src raster.RowSource, at image.Point, r Resize) error {
	return w.resizeSource(&dst, src, at, r, false)
}

// ResizeColumns is ResizeRows for src transposed, so that r's X runs down src. at is still a
// point of src.
func (w *Workspace) ResizeColumns(dst Target, src raster.RowSource, at image.Point, r Resize) error {
	return w.resizeSource(&dst, src, at, r, true)
}

func (w *Workspace) resizeSource(dst *Target, src raster.RowSource, at image.Point, r Resize, transposed bool) error {
	if src == nil {
		return errors.New("the source is nil")
	}
	info, err := src.Info()
	if err = errors.Join(err, r.validate(dst.dtype)); err != nil {
		return err
	}
	reads := r.Reads()
	if transposed {
		reads = image.Rect(0, 0, reads.Dy(), reads.Dx())
	}
	if at.X < 0 || at.Y < 0 || at.X > info.W-reads.Dx() || at.Y > info.H-reads.Dy() {
		return fmt.Errorf("the resize reads size [%d, %d] at top %d, left %d, which leaves the source of size %v", reads.Dy(), reads.Dx(), at.Y, at.X, info.Size)
	}
	row := w.rowReader.reset(&info, dst.channels, at, reads.Dx())
	if err := dst.accepts(&row, raster.Size{H: r.Y.Count, W: r.X.Count}); err != nil {
		return err
	}
	from := feed{rows: rows{stride: 1}, source: src}
	if transposed {
		w.resizeTransposed(dst, &from, r)
	} else {
		w.resize(dst, &from, reads.Dy(), r, false)
	}
	return w.rowReader.err
}

// resize does a valid resize of h rows. Only a fixed-point one takes a packed source.
func (w *Workspace) resize(dst *Target, src *feed, h int, r Resize, packed bool) {
	// Rows are produced top first. Walking the source upwards, and mirroring the
	// taps to match, keeps them ascending.
	if r.Y.MirrorSrc != r.Y.MirrorDst {
		src.rows, r.Y.MirrorSrc = src.reversed(h), r.Y.MirrorDst
	}
	x, y := r.sampler(r.X), r.sampler(r.Y)
	x.packed, y.packed = packed, packed
	switch {
	case r.Filter == Nearest:
		w.resizeNearest(dst, src, &x, &y)
	case r.needsFloats(dst.dtype, &x, &y):
		w.resizeFloat(dst, src, &x, &y, r.Clip)
	case downFirst(&x, &y):
		w.resizeDownFirst(dst, src, &x, &y, r)
	default:
		w.resizer.prepare(&x, &y, dst.channels)
		w.resizeFixed(dst, src, r.Clip)
	}
}

func (r *Resize) needsFloats(dtype raster.DType, x, y *sampler) bool {
	return dtype == raster.Float32 || r.Arithmetic == Native && (max(x.maxTaps(), y.maxTaps()) > maxFixedTaps || squashes(x, y) && !r.Clip)
}

// squashes reports whether a resize loses so many more rows than columns that it pays to sum
// rows first, which only the floating-point passes can.
func squashes(x, y *sampler) bool { return y.maxTaps() >= 24 && y.step/8 > x.step }

// The hooks, which resize_*.go define for each architecture.
var (
	// set lays out the taps of a fixed-point resize, and reports whether assembly can do
	// them. If so, it returns the int16 values in a slot of the ring and the bytes that are read of a
	// source row, and the next two may be called.
	_ func(z *simdResizer, x, y *taps, channels int) (slotLen, reach int, ok bool) = (*simdResizer).set

	// horizontal filters the source rows a and b into a slot. It prefetches ahead bytes further on.
	_ func(z *simdResizer, slot []int16, a, b []byte, ahead int) = (*simdResizer).horizontal

	// vertical sums slots of the ring into an output row. It overruns.
	_ func(z *simdResizer, dst []byte, ring []int16, pairs []ringTap) = (*simdResizer).vertical

	// clipMidSIMD keeps a slot's values within 0 to 255.
	_ func(slot []int16) (done int) = clipMidSIMD
)
