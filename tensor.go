package fixpix

import (
	"fmt"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A Tensor is one array for a model. [Processor.Process] fills it, and reuses its memory the next
// time. T must be the recipe's output type; uint16 holds the bits of float16 and bfloat16.
type Tensor[T augment.Element] struct {
	// Name chooses among a recipe's arrays: a branch, say. If it is empty, this is the only image.
	Name string

	// Data is the elements, in row-major order. If it is nil, Process allocates it. Otherwise it
	// must have exactly the array's length, unless that depends on the image: then it is resized.
	Data []T

	// Shape starts with a batch size of 1, unless the recipe concatenates patches, tiles or crops.
	Shape []int

	Origin
}

// An Origin is the way from a tensor back to its input.
type Origin struct {
	// SourceSize is the size of the upright input.
	SourceSize raster.Size

	// InputSize is that of the tensor's image, with any padding. It is zero for patches or tiles that follow the image's size.
	InputSize raster.Size

	// Transform takes points and rectangles in the tensor's image to the upright input.
	Transform augment.Transform

	// Transforms has one for each real crop, or for each image of a branch with a count. Transform is then zero.
	Transforms []augment.Transform
}

// Placement returns the way back for a mask or a heat map that a model has made of the tensor.
func (o *Origin) Placement() augment.Placement {
	return augment.Placement{Transform: o.Transform, InputSize: o.InputSize, SourceSize: o.SourceSize}
}

// CropPlacement is Placement for the image of Transforms[i]. Its transform is zero if there is none.
func (o *Origin) CropPlacement(i int) augment.Placement {
	p := augment.Placement{InputSize: o.InputSize, SourceSize: o.SourceSize}
	if i >= 0 && i < len(o.Transforms) {
		p.Transform = o.Transforms[i]
	}
	return p
}

// An AnyTensor is a pointer to a [Tensor] of any type.
type AnyTensor interface {
	name() string
	bytes() []byte
	origin() *Origin

	// reserve checks the tensor against its array, and allocates what it lacks.
	reserve(a augment.Spec, varies bool) error
}

func (t *Tensor[T]) name() string    { return t.Name }
func (t *Tensor[T]) bytes() []byte   { return slice.Cast[byte](t.Data) }
func (t *Tensor[T]) origin() *Origin { return &t.Origin }

func (t *Tensor[T]) reserve(a augment.Spec, varies bool) error {
	if _, err := augment.Elements[T](augment.Array{Spec: a}); err != nil {
		return err
	}
	if length := lengthOf(a.Shape); t.Data == nil || varies {
		t.Data = slice.Resize(t.Data, length)
	} else if len(t.Data) != length {
		return fmt.Errorf("the array %q of shape %v has %d elements, but the tensor's Data has %d", a.Name, a.Shape, length, len(t.Data))
	}
	t.Shape = append(t.Shape[:0], a.Shape...)
	return nil
}
