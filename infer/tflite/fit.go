package tflite

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/serving/shapes"
	"github.com/fixpix/fixpix/raster"
)

// scaleTolerance lets a recipe write a scale with five significant digits, which moves
// no value by more than a fiftieth of a level.
const scaleTolerance = 5e-5

// imageInput returns the input that takes pictures: the only one of four dimensions.
func (m *Model) imageInput() (Tensor, error) {
	images := slices.DeleteFunc(slices.Clone(m.Inputs), func(t Tensor) bool { return len(t.Shape) != 4 })
	if len(images) != 1 {
		return Tensor{}, fmt.Errorf("the model has %d inputs of four dimensions, where one image is needed", len(images))
	}
	return images[0], nil
}

// Fit fills in the type, the layout and the quantisation that c's output leaves unset, from
// the model's image input, and checks the rest and the size. On an error c is unchanged.
//
// A file does not say what real values the model was trained on, so the steps must scale
// to them. Steps that leave 8-bit pixels unscaled feed a uint8 model as they are.
func (m *Model) Fit(c *augment.Config) error {
	in, err := m.imageInput()
	if err != nil {
		return err
	}
	if len(c.Branches) > 1 || len(c.Branches) == 1 && c.Branches[0].Count.IsSet() {
		return fmt.Errorf("the model's input %q takes one image, but the recipe's branches make several: keep one branch, without a count", in.Name)
	}
	bare := *c
	bare.Output = augment.Output{}
	left, err := imageOf(bare)
	if err != nil {
		return err
	}
	fitted := *c
	if err := cmp.Or(fitLayout(&fitted.Output, in, left.Shape), fitType(&fitted.Output, in, left.DType)); err != nil {
		return fmt.Errorf("the recipe does not fit the model's input %q: %w", in.Name, err)
	}
	if _, err := imageOf(fitted); err != nil {
		return err
	}
	*c = fitted
	return nil
}

func imageOf(c augment.Config) (augment.Spec, error) {
	p, err := augment.New(c)
	if err != nil {
		return augment.Spec{}, err
	}
	if p.Buckets() != nil {
		return augment.Spec{}, errors.New("a model's input has one size, and the recipe's bucket step has several: give it one")
	}
	return p.Specs(-1)[0], nil
}

// fitType settles the output's type and quantisation, for steps that leave some type.
func fitType(out *augment.Output, in Tensor, left raster.DType) error {
	if in.DType == 0 {
		return errors.New("type: the model's is not one that a recipe can give")
	}
	if out.DType != 0 && out.DType != in.DType {
		return fmt.Errorf("type: the model takes %v, but output.dtype is %v", in.DType, out.DType)
	}
	out.DType = in.DType
	want, got, raw := in.Quantize, out.Quantize, left == raster.Uint8
	switch {
	case want == nil && got != nil:
		return errors.New("quantisation: the model's input has none, but output.quantize is set")
	case want == nil || in.DType != raster.Uint8 && in.DType != raster.Int8:
		return nil
	case got == nil && raw && in.DType == raster.Uint8:
		return nil
	case got != nil && (got.ZeroPoint != want.ZeroPoint || !(math.Abs(got.Scale/want.Scale-1) <= scaleTolerance)):
		return fmt.Errorf("quantisation: the model has scale %v and zero point %d, but output.quantize has %v and %d",
			float32(want.Scale), want.ZeroPoint, got.Scale, got.ZeroPoint)
	}
	lowest := map[raster.DType]int{raster.Int8: -128}[in.DType] - want.ZeroPoint
	if lo, hi := float64(lowest)*want.Scale, float64(lowest+255)*want.Scale; raw && hi < 128 {
		return fmt.Errorf("quantisation: the model takes values from %.4g to %.4g, but the steps leave 0 to 255: add rescale or normalize", lo, hi)
	}
	if got == nil {
		out.Quantize = &augment.Quantize{Scale: want.Scale, ZeroPoint: want.ZeroPoint}
	}
	return nil
}

// fitLayout settles the output's layout, for steps that leave some shape in NHWC.
func fitLayout(out *augment.Output, in Tensor, nhwc []int) error {
	var fitting []augment.Layout
	if shapes.Fit(in.Shape, nhwc) {
		fitting = append(fitting, augment.NHWC)
	}
	if shapes.Fit(in.Shape, []int{nhwc[0], nhwc[3], nhwc[1], nhwc[2]}) {
		fitting = append(fitting, augment.NCHW)
	}
	switch {
	case len(fitting) == 0:
		return fmt.Errorf("shape: the model takes %v, but the steps leave the size %v with %d channels", in.Shape, nhwc[1:3], nhwc[3])
	case out.Layout == "":
		out.Layout = fitting[0]
	case !slices.Contains(fitting, out.Layout):
		return fmt.Errorf("layout: the model takes %v, which is %s, but output.layout is %s", in.Shape, fitting[0], out.Layout)
	}
	return nil
}
