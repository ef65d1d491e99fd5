package render

import (
	"image"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// heldLayers is scratch for each of a sample's layers.
type heldLayers struct {
	images       []raster.Image
	destinations []destination
}

func (h *heldLayers) prepare(layers int) []destination {
	h.images, h.destinations = slice.Resize(h.images, layers), slice.Resize(h.destinations, layers)
	for i := range h.destinations {
		h.destinations[i] = destination{image: &h.images[i]}
	}
	return h.destinations
}

// goOnFrom makes what was last rendered the inputs.
func (w *Worker) goOnFrom(h *heldLayers) {
	for i := range w.inputs {
		w.inputs[i] = scratchInput(&h.images[i], w.alphas[i])
	}
}

// renderLayers takes every layer and object through stages that do not mix.
func (w *Worker) renderLayers(dst []destination, stages []plan.Stage) error {
	for i := range dst {
		if err := w.renderLayer(i, dst[i], stages); err != nil {
			return w.inLayer(i, err)
		}
	}
	if w.output.Boxes != nil {
		return w.moveObjects(stages)
	}
	return nil
}

// inLayer names the layer that failed, unless it is the main image.
func (w *Worker) inLayer(i int, err error) error {
	if i == 0 {
		return err
	}
	return sample.InField(w.program.Layers[i].Name, err)
}

// renderLayer takes a layer through those of the stages that are meant for it.
func (w *Worker) renderLayer(i int, dst destination, stages []plan.Stage) (err error) {
	src, stages := w.inputs[i], w.stagesFor(i, stages)
	if m := w.program.Layers[i].Mask; m != nil && src.asGiven {
		if src, stages, err = w.prepareMask(m, &dst, src, stages); err != nil {
			return err
		}
	}
	if !dst.wanted.Empty() {
		size := src.upright()
		if len(stages) > 0 {
			size = stages[len(stages)-1].Size
		}
		part := dst.wanted.Sub(dst.at).Intersect(size.Bounds())
		if part.Empty() {
			w.alphas[i] = Alpha{}
			return nil
		}
		w.layerStages = append(append(w.layerStages[:0], stages...), plan.Stage{Kind: plan.WindowStage, Size: plan.SizeOf(part), Area: plan.Area{Rect: part}})
		stages, dst.at = w.layerStages, dst.at.Add(part.Min)
	}
	err = w.render(&dst, &src, stages)
	w.alphas[i] = src.alpha
	return err
}

// stagesFor returns a layer's version of the stages. It lasts until the next call.
func (w *Worker) stagesFor(i int, stages []plan.Stage) []plan.Stage {
	in, widen := &w.inputs[i], w.output.Stores[i].widen
	if in.info.DType != raster.Uint8 {
		widen = nil
	}
	if i == 0 && widen == nil {
		return stages
	}
	l, size, out := w.program.Layers[i], in.upright(), w.layerStages[:0]
	if in.shift != (image.Point{}) {
		out = append(out, plan.Stage{Kind: plan.WindowStage, Size: size, Area: plan.Area{Rect: size.Bounds().Add(in.shift)}})
	}
	if widen != nil {
		out = append(out, plan.Stage{Kind: plan.ScaleStage, Path: l.Path, Size: size, Scaling: widen})
	}
	for k := range stages {
		if l.takes(&stages[k], size) {
			out = append(out, stages[k])
			l.adapt(&out[len(out)-1])
		}
		size = stages[k].Size
	}
	w.layerStages = out
	return out
}

// takes reports whether a stage, which gets an image of the given size, is meant for the layer.
func (l *Layer) takes(s *plan.Stage, size raster.Size) bool {
	switch s.Kind {
	case plan.ScaleStage:
		return l.Scale
	case plan.ColorStage:
		return l.takesEffect(&s.Effect)
	case plan.FilterStage:
		return l.takesEffect(&s.Effect) || s.Size != size
	}
	return true
}

func (l *Layer) takesEffect(e *plan.Effect) bool {
	return l.Color || e.Scales && l.Scale || e.Masks && l.Mask != nil
}

// adapt turns a copy of one of the main image's stages into the layer's.
func (l *Layer) adapt(s *plan.Stage) {
	if s.Kind == plan.FilterStage && !l.takesEffect(&s.Effect) { // a function that changes the size
		s.Kind = plan.ResizeStage
	}
	if !l.Scale {
		setPaint(s, l.Fill)
	}
	if l.Mask != nil {
		s.Sampling.Filter = kernels.Nearest
	}
	if s.Sampling.Arithmetic != kernels.Native && !l.Scale && (s.Sampling.Check(l.DType) != nil || l.Mask == nil && MayHaveAlpha(l.Channels)) {
		s.Sampling.Arithmetic = kernels.Native // the library has no such resize
	}
}

func setPaint(s *plan.Stage, paint *plan.Paint) { s.Area.Paint, s.Sampling.Paint = paint, paint }
