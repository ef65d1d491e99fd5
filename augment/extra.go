package augment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// An Extra is a field of numbers or text that is carried along unchanged, as an array of fixed shape.
type Extra struct {
	Name string

	// DType is Bool, Uint8, Int8, Uint16, Int32, Int64, Float32 or Text. If unset it is Float32, and an
	// integer that this would round is an error.
	DType raster.DType

	Shape []int // of one sample's or box's; empty for one value

	MaxBytes int // the room for each text, in bytes of UTF-8

	// Pad, a constant, fills up a list that is shorter than Shape. For a list of texts it must be 0, the empty text.
	Pad Arg[float64]

	// Truncate cuts a list or a text that is too long. Otherwise that is an error.
	Truncate bool
}

// maxExtraValues bounds one sample's or box's share of an extra.
const maxExtraValues = 1 << 24

// addExtras adds an array for each extra. Those of boxes have an axis for the boxes before their own.
func (b *builder) addExtras(path string, extras []Extra, at place, boxAxis ...int) (built []render.Extra) {
	for i, e := range extras {
		b.path = fmt.Sprintf("%s[%d]", path, i)
		if boxAxis == nil || len(b.pipeline.program.Outputs) == 0 { // every output has the boxes' extras
			b.checkName("name", e.Name)
		}
		if boxAxis != nil && (e.Pad.IsSet() || e.Truncate && e.DType != raster.Text) {
			b.failf("", "takes no pad or truncate, since the boxes' lists lie one after another")
		}
		field, shape := e.build(b)
		if b.err != nil {
			return nil
		}
		field.Column = b.column(at, e.Name, field.DType, field.Pad, slices.Concat(boxAxis, shape)...)
		field.CutsLists = e.Truncate && boxAxis == nil && len(e.Shape) > 0
		built = append(built, field)
	}
	return built
}

// addPartnerExtras adds an array for the partners' values of each extra, unless the recipe has taken its name.
func (b *builder) addPartnerExtras(slots int) {
	for i := range b.pipeline.program.Extras {
		field := &b.pipeline.program.Extras[i]
		name := "partner_" + field.Name
		if _, taken := b.pipeline.schema.Find(name); !taken {
			_, shape := b.config.Targets.Extras[i].build(b)
			field.Partners = b.addArray(name, field.DType, field.Pad, slices.Concat([]int{slots}, shape)...)
		}
	}
}

// build returns the field, but for its column, and the shape of one sample's or box's share.
func (e *Extra) build(b *builder) (field render.Extra, shape []int) {
	field.Extra = sample.Extra{Name: e.Name, DType: cmp.Or(e.DType, raster.Float32), TextBytes: e.MaxBytes, CutsTexts: e.Truncate, Stride: 1}
	field.KeepsIntegers = e.DType == 0
	shape = e.Shape
	switch dtype := field.DType; {
	case dtype.Size() == 0 || dtype == raster.Float16 || dtype == raster.BFloat16:
		b.failf("dtype", "must be bool, uint8, int8, uint16, int32, int64, float32 or text, not %v", dtype)
	case dtype == raster.Text && e.MaxBytes == 0:
		b.failf("max_bytes", "is required with dtype text")
	case dtype == raster.Text:
		b.fail("max_bytes", between(1, maxExtraValues)(e.MaxBytes))
		shape = slices.Concat(shape, []int{e.MaxBytes})
	case e.MaxBytes != 0:
		b.failf("max_bytes", "is for dtype text, not %v", dtype)
	case e.Truncate && len(e.Shape) == 0:
		b.failf("truncate", "is for text or a list, which needs a shape")
	}
	values := int64(1)
	for _, n := range shape {
		values *= int64(min(n, maxExtraValues+1))
		if n < 1 || values > maxExtraValues {
			b.failf("shape", "must hold between 1 and %d values, not %v", maxExtraValues, shape)
			return field, nil
		}
	}
	field.Bytes = int(values) * field.DType.Size()
	for _, n := range e.Shape[min(1, len(e.Shape)):] {
		field.Stride *= n
	}
	if e.Pad.IsSet() && b.err == nil {
		field.Pad = e.buildPad(b, field.DType)
	}
	return field, shape
}

func (e *Extra) buildPad(b *builder, dtype raster.DType) []byte {
	pad := constantOf(b, "pad", e.Pad, anything)
	if len(e.Shape) == 0 {
		b.failf("pad", "is for a list, which needs a shape")
	}
	if dtype == raster.Text && pad != 0 {
		b.failf("pad", "must be 0 for text, not %v", pad)
	}
	element, err := sample.Element(dtype, pad)
	b.fail("pad", err)
	return element
}
