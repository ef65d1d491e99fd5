package render

import (
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A Mask brings a sample's ids to the declared type. Kernels move ids of any type as
// pixels of one, two or four bytes.
type Mask struct {
	DType raster.DType

	fill   int
	ids    *kernels.IDMap
	remaps bool
	legend *Legend // nil if the sample's values are ids

	// Bytes stay bytes up to the last store if the fill is one too, and nothing is remapped.
	widening   *converters
	narrowFill *plan.Paint
}

// NewMaskLayer returns the layer of a mask. Its ids, if there is a legend, are those that this gives.
func NewMaskLayer(dtype raster.DType, fill int, remap map[int]int, legend *Legend) (*Layer, error) {
	m := &Mask{DType: dtype, fill: fill, remaps: len(remap) > 0 || legend != nil, legend: legend}
	element, err := sample.Element(dtype, float64(fill))
	if err != nil {
		return nil, err
	}
	if m.ids, err = kernels.NewIDMap(dtype, remap); err != nil {
		return nil, err
	}
	if dtype != raster.Uint8 && !m.remaps && fill == int(byte(fill)) {
		m.widening, m.narrowFill = new(converters), &plan.Paint{Pixel: []byte{byte(fill)}}
		m.widening.fromUint8, err = kernels.NewStore(1, raster.Uint8, kernels.Format{DType: dtype})
	}
	return &Layer{Name: "mask", Path: "targets.mask", Shape: plan.Shape{Channels: len(element), DType: raster.Uint8}, Fill: &plan.Paint{Pixel: element}, Mask: m}, err
}

// openMask checks a sample's mask, and returns a view of its bytes.
func (w *Worker) openMask(m *Mask, s *sample.Sample) (input, error) {
	if n := s.Instances; n < 0 || n > 0 && w.program.Outputs[0].Boxes != nil && n != len(s.Boxes) {
		return input{}, fmt.Errorf("it has %d instances for %d boxes", n, len(s.Boxes))
	}
	w.instances.count = s.Instances
	mask, err := w.masks.Read(s.Mask, w.inputs[0].upright())
	if err == nil && mask == nil {
		err = errors.New("the sample has none")
	}
	if err != nil {
		return input{}, err
	}
	if err := mask.Validate(); err != nil {
		return input{}, err
	}
	switch painted := m.legend != nil && m.legend.colors != nil; {
	case painted && (mask.Channels != 3 || mask.DType != raster.Uint8):
		return input{}, fmt.Errorf("must be RGB of uint8 for targets.mask.colors, not %d channels of %v", mask.Channels, mask.DType)
	case !painted && (mask.Channels != 1 || mask.DType == raster.Float32):
		return input{}, fmt.Errorf("must be one channel of uint8, uint16 or int32 ids, not %d of %v", mask.Channels, mask.DType)
	}
	w.maskView = raster.Image{Pix: mask.Pix, Size: mask.Size, Channels: mask.PixelBytes(), DType: raster.Uint8, Stride: mask.Stride}
	in := rawInput(&w.maskView)
	in.asGiven = true
	return in, nil
}

// prepareMask sees to it that a sample's own ids end as the declared ones. It returns what is left to render.
func (w *Worker) prepareMask(m *Mask, dst *destination, src input, stages []plan.Stage) (input, []plan.Stage, error) {
	if err := w.instances.check(m); err != nil {
		return src, nil, err
	}
	keepsIDs := !m.remaps && w.instances.before == 0
	switch {
	case keepsIDs && src.info.Channels == m.DType.Size():
		return src, stages, nil
	case keepsIDs && m.widening != nil && src.info.Channels == 1 && dst.image == nil:
		dst.converters = m.widening
		for k := range stages {
			setPaint(&stages[k], m.narrowFill)
		}
		return src, stages, nil
	}
	return w.convertMask(m, src, stages)
}

// convertMask converts the ids as late as it can, when they are likely to be fewest: just
// before the first stage that may bring in the fill. It returns the stages from there on.
func (w *Worker) convertMask(m *Mask, src input, stages []plan.Stage) (input, []plan.Stage, error) {
	n := firstFill(src.info.Size, stages)
	from, to := &w.maskSteps[0], &w.maskSteps[1]
	if err := w.render(&destination{image: from}, &src, stages[:n]); err != nil {
		return src, nil, err
	}
	if m.legend != nil {
		if err := m.legend.read(to, from); err != nil {
			return src, nil, err
		}
		from, to = to, from
	}
	if err := to.Reshape(from.Size, m.DType.Size(), raster.Uint8); err != nil {
		return src, nil, err
	}
	if err := m.ids.Convert(to.Pix, from.Pix, idTypes[from.Channels]); err != nil {
		return src, nil, fmt.Errorf("%w: widen targets.mask.dtype, or remap it", err)
	}
	return rawInput(to), stages[n:], w.instances.follow(to.Pix, m)
}

// firstFill returns the position of the first stage that may bring the fill into an image, or the number of stages.
func firstFill(size raster.Size, stages []plan.Stage) int {
	for i := range stages {
		s := &stages[i]
		if s.Effect.Masks || s.Kind == plan.WindowStage && !s.Area.Rect.In(size.Bounds()) || s.Kind == plan.WarpStage && s.Sampling.Fill == kernels.Constant {
			return i
		}
		size = s.Size
	}
	return len(stages)
}

// idTypes holds the type of ids of each size.
var idTypes = [...]raster.DType{1: raster.Uint8, 2: raster.Uint16, 4: raster.Int32}
