package kernels

import (
	"fmt"
	"image"

	"github.com/fixpix/fixpix/raster"
)

// A Target is memory that receives a pass's rows. A faulty one makes the pass
// return an error.
type Target struct {
	pix    []byte // ends with the last pixel
	size   raster.Size
	stride int
	plane  int  // bytes from one channel to the next, if they are stored apart
	packed bool // each row starts where the last ends

	// overrunRows is how many rows an overrunning kernel may write in place, because its extra
	// bytes land on rows that are yet to be written.
	overrunRows int

	channels int // of the incoming rows, as are the next two
	dtype    raster.DType
	rowBytes int
	colors   []Color
	store    *Store // nil if rows are kept as they come
	cut      cut
	err      error
}

// Into returns the target that fills m.
func Into(m *raster.Image) Target {
	if err := m.Validate(); err != nil {
		return Target{err: err}
	}
	t := Target{pix: m.Pix, stride: m.Stride, channels: m.Channels, dtype: m.DType, size: m.Size}
	return t.Crop(m.Bounds())
}

// Crop returns the part of t inside r.
func (t Target) Crop(r image.Rectangle) Target {
	if t.err != nil {
		return t
	}
	if r.Empty() || !r.In(t.size.Bounds()) {
		return Target{err: fmt.Errorf("%v is not a part of an image of size %v", r, t.size)}
	}
	if t.cut.Cells != nil {
		return t.cropCells(r)
	}
	step := t.pixelBytes()
	end := (t.channels-1)*t.plane + (r.Max.Y-1)*t.stride + r.Max.X*step
	t.pix = t.pix[r.Min.Y*t.stride+r.Min.X*step : end : end]
	t.size = raster.Size{H: r.Dy(), W: r.Dx()}
	t.rowBytes, t.overrunRows = t.size.W*t.channels*t.dtype.Size(), 0
	t.packed = t.stride == t.size.W*step
	if t.packed && t.store == nil {
		t.overrunRows = t.size.H - (slack+t.stride-1)/t.stride
	}
	return t
}

// pixelBytes returns the step from one stored pixel to the next.
func (t *Target) pixelBytes() int {
	if t.store != nil {
		return t.store.pixelBytes()
	}
	return t.channels * t.dtype.Size()
}

// Recolor returns t with colors applied, in order, to every row that it receives.
func (t Target) Recolor(colors []Color) Target {
	t.colors = colors
	return t
}

func validateSource(src *raster.Image) error {
	if err := src.Validate(); err != nil {
		return fmt.Errorf("source: %w", err)
	}
	if src.DType != raster.Uint8 && src.DType != raster.Float32 {
		return fmt.Errorf("source: must be uint8 or float32, not %v", src.DType)
	}
	return nil
}

// acceptsWhole is accepts for a pass that keeps the size.
func (t *Target) acceptsWhole(src *raster.Image) error {
	if err := validateSource(src); err != nil {
		return err
	}
	return t.accepts(src, src.Size)
}

// accepts reports whether t can receive src's pixels at the given size.
func (t *Target) accepts(src *raster.Image, size raster.Size) error {
	if t.err != nil { // first, since a source may have its channels from the target
		return fmt.Errorf("target: %w", t.err)
	}
	if err := validateSource(src); err != nil {
		return err
	}
	return t.takes(size, src.Channels, src.DType)
}

// takes reports whether t can receive such an image.
func (t *Target) takes(size raster.Size, channels int, dtype raster.DType) error {
	if t.err != nil {
		return fmt.Errorf("target: %w", t.err)
	}
	if t.size != size || t.channels != channels || t.dtype != dtype {
		return fmt.Errorf("the target takes size %v with %d %v channels, not %v with %d %v", t.size, t.channels, t.dtype, size, channels, dtype)
	}
	for i := range t.colors {
		if !t.colors[i].fits(channels, dtype) {
			return fmt.Errorf("colour step %d was not set for %d %v channels", i, channels, dtype)
		}
	}
	return nil
}

func (t *Target) rows() rows { return rows{pix: t.pix, stride: t.stride} }

// plain reports whether t takes rows as they are, with no colour step, no store and no cells.
func (t *Target) plain() bool { return t.store == nil && len(t.colors) == 0 && t.cut.Cells == nil }
