package fixpix

import (
	"fmt"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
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

	// Placement is the way back to the upright input: Transform for points and boxes, and ToSource for masks and heat maps.
	augment.Placement

	// Crops has the way back for each real crop, or for each image of a branch with a count. Transform is then zero.
	Crops []augment.Placement
}

// An AnyTensor is a pointer to a [Tensor] of any type.
type AnyTensor interface {
	name() string
	bytes() []byte
	place(row augment.Row, branch augment.BranchInfo, crops bool)

	// reserve checks the tensor against its array, and allocates what it lacks.
	reserve(a augment.Spec, varies bool) error
}

func (t *Tensor[T]) name() string  { return t.Name }
func (t *Tensor[T]) bytes() []byte { return slice.Cast[byte](t.Data) }

func (t *Tensor[T]) place(row augment.Row, branch augment.BranchInfo, crops bool) {
	t.Placement, t.Crops = row.Placement(), t.Crops[:0]
	if branch.Name != "" {
		t.Placement = row.BranchPlacement(branch.Name, 0)
	}
	for i := range row.Crops() {
		t.Crops = append(t.Crops, row.CropPlacement(i))
	}
	for i := range branch.Count {
		t.Crops = append(t.Crops, row.BranchPlacement(branch.Name, i))
	}
	if crops || branch.Count > 0 {
		t.Transform = augment.Transform{}
	}
}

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
