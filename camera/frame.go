// Package camera makes the frames of cameras and video decoders a pipeline's input, as
// they lie in memory: NV12, NV21, I420, YUYV, UYVY, BGR, BGRA and Android's YUV_420_888.
//
// A [Frame] borrows its planes, and converts only the pixels that are asked of it. When a
// pipeline begins with a resize, that is only the rows that the resize draws on, and no RGB
// copy of the frame is ever written.
package camera

import (
	"errors"
	"fmt"
	"image"
	"math/bits"

	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// A Matrix is a standard's definition of luma and chroma.
type Matrix uint8

// The matrices.
const (
	BT601 Matrix = iota // standard definition, most webcams, and JPEG
	BT709               // high definition
)

// A Plane is rows of bytes. The last row needs no padding.
type Plane struct {
	Pix    []byte // starts at the top left sample
	Stride int    // bytes from one row's start to the next
}

// A Frame is a view of one picture. A *Frame is a [raster.Source] that reads as gray, RGB
// or RGBA, by any number of goroutines. Its planes must not change while it is read.
//
// A pixel takes the chroma sample that covers it, and each value is within one level of
// the standard's real-valued formula.
type Frame struct {
	Format Format
	Size   raster.Size // as stored; odd sides round the chroma's up
	Planes [3]Plane    // as many as the format has

	// A frame's bytes do not say which of these are right, and wrong ones shift its
	// colours. BGR and BGRA need neither.
	Matrix    Matrix
	FullRange bool // values span 0-255, not 16-235 for luma and 16-240 for chroma

	// Orientation turns the frame upright. {Transpose: true, FlipX: true} is a quarter
	// turn clockwise.
	Orientation raster.Orientation

	// PixelStride is the bytes from one sample to the next in I420's chroma planes, 1 or 2, as
	// Android's YUV_420_888 gives it. If zero, it is 2 for planes that start one byte apart or
	// are both exactly as long as that stride needs, and otherwise 1.
	PixelStride int
}

var _ raster.RowSource = (*Frame)(nil)

// Wrap returns a view of a buffer that holds a format's planes one after another, with no
// padding. Any other length is an error, because it shows that the rows lie elsewhere: for
// those, fill in a [Frame] with its strides.
func Wrap(pix []byte, format Format, size raster.Size) (Frame, error) {
	f := Frame{Format: format, Size: size}
	if err := f.validateShape(); err != nil {
		return Frame{}, err
	}
	layout, total := &layouts[format], int64(0)
	for i := range layout.planes {
		n, h := layout.shape(i, size)
		total += int64(n) * int64(h)
	}
	if int64(len(pix)) != total {
		return Frame{}, fmt.Errorf("a packed %v frame of size %v has %d bytes, not %d", format, size, total, len(pix))
	}
	for i := range layout.planes {
		n, h := layout.shape(i, size)
		f.Planes[i], pix = Plane{Pix: pix[: n*h : n*h], Stride: n}, pix[n*h:]
	}
	return f, nil
}

// Info implements [raster.Source]. A frame has 3 channels unless it is asked for others.
// The error says which field or plane is at fault.
func (f *Frame) Info() (raster.Info, error) {
	if err := f.validate(); err != nil {
		return raster.Info{}, err
	}
	return raster.Info{Size: f.Size, Channels: 3, DType: raster.Uint8, Orientation: f.Orientation, Alpha: f.Format == BGRA}, nil
}

// Read implements [raster.Source], for 1, 3 or 4 channels. Gray is made of the RGB values.
// Alpha is BGRA's own, and opaque in the other formats.
func (f *Frame) Read(dst *raster.Image, at image.Point) error {
	info, err := f.Info()
	if err == nil {
		err = info.CheckRead(dst, at)
	}
	const ahead = 4
	for y := 0; err == nil && y < dst.H; y++ {
		err = f.convert(dst.Row(y), dst.Channels, at.X, at.Y+y, at.Y+min(y+ahead, dst.H-1))
	}
	return err
}

// ReadRow implements [raster.RowSource].
func (f *Frame) ReadRow(dst []byte, channels int, at image.Point, upcoming int) error {
	if err := f.validate(); err != nil {
		return err
	}
	if w := len(dst) / max(channels, 1); !at.In(f.Size.Bounds()) || w > f.Size.W-at.X {
		return fmt.Errorf("a row of %d pixels at top %d, left %d leaves the frame of size %v", w, at.Y, at.X, f.Size)
	}
	return f.convert(dst, channels, at.X, at.Y, upcoming)
}

func (f *Frame) convert(dst []byte, channels, x, y, upcoming int) error {
	layout := &layouts[f.Format]
	row := pixel.FrameRow{Packing: layout.packing, BT709: f.Matrix == BT709, FullRange: f.FullRange}
	for i := range layout.planes {
		p := &f.Planes[i]
		row.Planes[i], row.Ahead[i] = p.Pix[y*p.Stride:], (upcoming-y)*p.Stride
		if i == 0 {
			y, upcoming = y/2, upcoming/2
		}
	}
	if f.interleaved() {
		return convertInterleaved(&row, dst, channels, x)
	}
	return row.Convert(dst, channels, x)
}

func (f *Frame) validateShape() error {
	switch {
	case f == nil:
		return errors.New("the frame is nil")
	case !f.Format.known():
		return fmt.Errorf("a frame's format must be NV12, NV21, I420, YUYV, UYVY, BGR or BGRA, not %v", f.Format)
	case f.Matrix > BT709:
		return fmt.Errorf("a frame's matrix must be BT601 or BT709, not %d", f.Matrix)
	case f.PixelStride < 0 || f.PixelStride > 2:
		return fmt.Errorf("a frame's PixelStride must be 1 or 2, not %d", f.PixelStride)
	}
	if err := f.Size.Validate(); err != nil {
		return fmt.Errorf("a frame's %w", err)
	}
	return nil
}

// validate reports whether every sample lies in its plane.
func (f *Frame) validate() error {
	if err := f.validateShape(); err != nil {
		return err
	}
	layout := &layouts[f.Format]
	for i := range f.Planes {
		if i < len(layout.planes) {
			if err := f.validatePlane(i); err != nil {
				return fmt.Errorf("%v plane %d (%s): %w", f.Format, i, layout.planes[i], err)
			}
		} else if len(f.Planes[i].Pix) > 0 {
			return fmt.Errorf("%v has no plane %d, but the frame has %d bytes there", f.Format, i, len(f.Planes[i].Pix))
		}
	}
	return nil
}

func (f *Frame) validatePlane(i int) error {
	p := &f.Planes[i]
	n, h := layouts[f.Format].shape(i, f.Size)
	switch {
	case i == 0:
	case f.interleaved():
		n = 2*n - 1
	case f.Format != I420 && p.isOneByteShort(n, h):
		return fmt.Errorf("%w: if it is of Android's YUV_420_888, give all three planes as I420", p.validate(n, h))
	}
	return p.validate(n, h)
}

// validate reports whether p holds h rows of n bytes.
func (p *Plane) validate(n, h int) error {
	if p.Stride < n {
		return fmt.Errorf("stride %d is less than a row's %d bytes", p.Stride, n)
	}
	if overflow, lastRow := bits.Mul(uint(h-1), uint(p.Stride)); overflow != 0 || len(p.Pix) < n || lastRow > uint(len(p.Pix)-n) {
		return fmt.Errorf("%d bytes cannot hold %d rows of %d bytes at stride %d", len(p.Pix), h, n, p.Stride)
	}
	return nil
}
