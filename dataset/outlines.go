package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/format/coco"
	"github.com/fixpix/fixpix/raster"
)

// outlines are a mask that is drawn when it is read. The background is 0, and later
// objects cover earlier ones.
type outlines struct {
	size     raster.Size
	shapes   []coco.Shape // one for each box, in pixels; or else
	polygons [][]float64  // from 0 to 1 across the image

	instances bool    // an object's id is its place, from 1
	labels    []int32 // otherwise it is its label, from 1, before any offset
	offset    int

	// The box of an object with no outline takes the fill's id, so that it never passes for background.
	boxes [][4]float32
	fill  int
}

// draw makes some outlines a record's mask and its boxes' masks, if those are wanted.
func (r *request) draw(rec *Record, m outlines) {
	if r.wantsBoxMasks() {
		rec.BoxMasks = m.boxMasks()
	}
	if r.needsMask() {
		m.fill = fillOf(r.targets.Mask)
	}
	m.labels, m.boxes = rec.BoxLabels, rec.Boxes
	if r.needsMask() || r.wantsMask() && m.firstBare() < 0 {
		if rec.Mask = m; m.instances {
			rec.Instances = len(m.boxes)
		}
	}
}

func (m outlines) isBare(object int) bool {
	return m.polygons != nil && m.polygons[object] == nil || m.polygons == nil && len(m.shapes[object]) == 0
}

// firstBare returns the first object that has no outline, or -1.
func (m outlines) firstBare() int {
	for i := range m.boxes {
		if m.isBare(i) {
			return i
		}
	}
	return -1
}

// ForSize returns the mask of an image of the size that a pipeline finds, if the outlines can follow it.
func (m outlines) ForSize(size raster.Size) raster.Source {
	if m.polygons != nil || m.size == (raster.Size{}) {
		m.size = size
	}
	return m
}

var headerReaders = sync.Pool{New: func() any { return new(decode.Decoder) }}

// uprightSize returns the size in a file's header, or zero.
func uprightSize(file []byte) raster.Size {
	d := headerReaders.Get().(*decode.Decoder)
	defer headerReaders.Put(d)
	_ = d.Reset(file) // decoding will say why
	info, _ := d.Info()
	return info.Orientation.Apply(info.Size)
}

// shape returns an object's outline in pixels, or else its box.
func (m outlines) shape(object int) (shape coco.Shape, err error) {
	if m.polygons == nil && !m.isBare(object) {
		return m.shapes[object], nil
	}
	b := m.boxes[object]
	x, y, w, h := float64(b[0]), float64(b[1]), float64(b[2]), float64(b[3])
	if m.polygons == nil {
		err = shape.AddPolygon([]float64{x, y, x + w, y, x + w, y + h, x, y + h})
		return shape, err
	}
	xy := slices.Clone(m.polygons[object])
	if w, h = w/2, h/2; xy == nil {
		xy = []float64{x - w, y - h, x + w, y - h, x + w, y + h, x - w, y + h}
	}
	for i := 0; i < len(xy); i += 2 {
		xy[i], xy[i+1] = xy[i]*float64(m.size.W), xy[i+1]*float64(m.size.H)
	}
	err = shape.AddPolygon(xy)
	return shape, err
}

// relabelled keeps the ids in step with the labels of the boxes.
func (m outlines) relabelled(labels []int32, offset int) outlines {
	m.labels, m.offset = labels, m.offset+offset
	return m
}

func (m outlines) id(object int) int {
	switch {
	case m.isBare(object):
		return m.fill
	case m.instances:
		return object + 1
	}
	return int(m.labels[object]) - m.offset + 1
}

// Info gives the narrowest type that holds the ids.
func (m outlines) Info() (raster.Info, error) {
	if m.size == (raster.Size{}) {
		return raster.Info{}, fault.Bad(errors.New("the annotations do not give the image's width and height"))
	}
	if int64(m.size.H)*int64(m.size.W) > decode.DefaultMaxPixels {
		return raster.Info{}, fault.Bad(fmt.Errorf("its size of %v is more than %d pixels", m.size, decode.DefaultMaxPixels))
	}
	if bare := m.firstBare(); bare >= 0 && m.fill == 0 {
		return raster.Info{}, fault.Bad(fmt.Errorf("object %d has a box but no outline, and targets.mask.fill is the background's id", bare))
	}
	info := raster.Info{Size: m.size, Channels: 1, DType: raster.Uint8}
	for i := range m.boxes {
		if id := m.id(i); id > math.MaxUint16 || id < 0 {
			info.DType = raster.Int32
		} else if id > math.MaxUint8 && info.DType == raster.Uint8 {
			info.DType = raster.Uint16
		}
	}
	return info, nil
}

func (m outlines) Read(dst *raster.Image, at image.Point) error {
	info, err := m.Info()
	if err = cmp.Or(err, dst.Validate()); err != nil {
		return err
	}
	if at != (image.Point{}) || dst.Size != m.size || dst.Channels != 1 || dst.DType != info.DType || dst.Stride != dst.RowBytes() {
		whole, err := raster.New(m.size, 1, info.DType)
		if err == nil {
			err = m.Read(whole, image.Point{})
		}
		if err != nil {
			return err
		}
		return whole.Read(dst, at)
	}
	switch info.DType {
	case raster.Uint8:
		return paint[uint8](m, dst)
	case raster.Uint16:
		return paint[uint16](m, dst)
	}
	return paint[int32](m, dst)
}

func paint[T uint8 | uint16 | int32](m outlines, dst *raster.Image) error {
	ids := slice.Cast[T](dst.Pix)[:m.size.H*m.size.W]
	clear(ids)
	for _, bare := range []bool{true, false} {
		for i := range m.boxes {
			if m.isBare(i) != bare {
				continue
			}
			shape, err := m.shape(i)
			if err == nil {
				err = coco.Paint(ids, m.size, shape, T(m.id(i)))
			}
			if err != nil {
				return fault.Bad(fmt.Errorf("object %d: %w", i, err))
			}
		}
	}
	return nil
}
