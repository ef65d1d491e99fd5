package augment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render/unwarp"
	"github.com/fixpix/fixpix/raster"
)

// A Placement says where a model's input lies on its upright source.
type Placement struct {
	Transform  Transform   // from the input to the source
	InputSize  raster.Size // with any padding
	SourceSize raster.Size
}

// Placement returns that of the row's image, or of its first branch's or crop's. Patches or tiles that
// follow the image's size have no InputSize: take it from their grid.
func (r Row) Placement() Placement { return Placement{r.Transform(), r.inputSize(0), r.SourceSize()} }

// CropPlacement is Placement for crop i. It is zero if there is no such crop.
func (r Row) CropPlacement(i int) Placement {
	if i < 0 || i >= r.Crops() {
		return Placement{}
	}
	return Placement{r.transform(0, i), r.inputSize(0), r.SourceSize()}
}

// BranchPlacement is Placement for output i of a branch. It is zero if there is no such output.
func (r Row) BranchPlacement(name string, i int) Placement {
	output := r.branchOutput(name, i)
	if output < 0 {
		return Placement{}
	}
	return Placement{r.transform(output, 0), r.inputSize(output), r.SourceSize()}
}

func (r Row) inputSize(output int) raster.Size {
	if r.batch == nil || r.batch.pipeline == nil {
		return raster.Size{}
	}
	out := r.batch.pipeline.program.Outputs[output]
	return cmp.Or(out.Capacity.Size, out.Size)
}

// ToSource makes dst the prediction as it lies on the source: an array of the same type and axes, with
// the source's height and width. It reuses the memory of dst, and allocates nothing if that has room.
//
// Scales, shifts, flips and quarter turns are undone by a resize, which is antialiased where it
// shrinks, and other transforms by a warp. What the model predicted for padding is left out.
func (p Placement) ToSource(dst *Array, from Prediction) error {
	if dst == nil {
		return errors.New("the destination is nil")
	}
	axes, size, err := p.check(&from)
	if err != nil {
		return err
	}
	job := unwarp.Job{Input: p.InputSize, Transform: plan.Matrix(p.Transform), Planes: axes.planes}
	if job.Fill, err = from.fill(); err != nil {
		return err
	}
	data := dst.Data
	if cap(data) < size || slice.Address(data)%uintptr(from.DType.Size()) != 0 {
		data = slice.Aligned(size)
	}
	if data = data[:size]; slice.Overlap(data, from.Data) {
		return errors.New("the destination shares memory with the prediction")
	}
	if slice.Overlap(dst.Shape[:cap(dst.Shape)], from.Shape) {
		dst.Shape = nil
	}
	dst.Name, dst.DType, dst.Data, dst.Shape = from.Name, from.DType, data, append(dst.Shape[:0], from.Shape...)
	dst.Shape[axes.height], dst.Shape[axes.height+1] = p.SourceSize.H, p.SourceSize.W
	job.Dst, job.Src = axes.image(data, p.SourceSize, from.DType), axes.image(from.Data, axes.size, from.DType)
	return job.Do()
}

// SourceBytes returns the length of the Data that [Placement.ToSource] makes of a prediction.
func (p Placement) SourceBytes(from Prediction) (int, error) {
	_, size, err := p.check(&from)
	return size, err
}

// check returns a prediction's axes, and its bytes at the source's size.
func (p *Placement) check(from *Prediction) (predictionAxes, int, error) {
	axes, err := from.axes()
	if err = cmp.Or(p.validate(), err); err != nil {
		return axes, 0, err
	}
	pixels, each := int64(p.SourceSize.H)*int64(p.SourceSize.W), int64(len(from.Data)/axes.size.H/axes.size.W)
	if pixels > raster.MaxBytes/each {
		return axes, 0, fmt.Errorf("at size %v the prediction would be over the limit of %d bytes", p.SourceSize, int64(raster.MaxBytes))
	}
	return axes, int(pixels * each), nil
}

func (p *Placement) validate() error {
	switch t := p.Transform; {
	case t == Transform{}:
		return errors.New("the transform is zero, as that of a row that is not valid")
	case !t.finite():
		return fmt.Errorf("the transform %v is not finite", t)
	case !t.Inverse().finite():
		return fmt.Errorf("the transform %v has no inverse", t)
	}
	if err := p.InputSize.Validate(); err != nil {
		return fmt.Errorf("the size of the model's input: %w", err)
	}
	if err := p.SourceSize.Validate(); err != nil {
		return fmt.Errorf("the source's size: %w", err)
	}
	return nil
}

func (t Transform) finite() bool {
	return !slices.ContainsFunc(slice.Cast[float64](t[:]), func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) })
}
