package render

import (
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
)

// Several outputs come from one sample in one of two ways. If the shared stages only crop and turn, they are
// fused into each output's own, which read the source's regions. Otherwise they are rendered
// once, as the trunk, and each output starts from that.

// stagesOf returns the shared stages, and then an output's own. They last until the next call.
func (w *Worker) stagesOf(output int) []plan.Stage {
	all := w.plan.Stages
	if output == 0 {
		return all[:w.planned[0].end]
	}
	w.joinedStages = append(append(w.joinedStages[:0], all[:w.shared]...), all[w.planned[output-1].end:w.planned[output].end]...)
	return w.joinedStages
}

// hasTrunk reports whether the shared stages are rendered by themselves.
func (w *Worker) hasTrunk() bool {
	if len(w.planned) < 2 {
		return false
	}
	for i := range w.shared {
		if kind := w.plan.Stages[i].Kind; kind != plan.WindowStage && kind != plan.OrientStage {
			return true
		}
	}
	return false
}

// renderTrunk does the work that several outputs have in common, and returns how many stages that was.
func (w *Worker) renderTrunk(partners sample.Partners) (done int, err error) {
	several, trunk := len(w.planned) > 1, w.hasTrunk()
	if several && !trunk && !w.regions.loaded {
		w.noteRegions()
		w.loadRegions()
	}
	w.regions.attach(w.inputs)
	if trunk {
		done = w.shared
		if err := w.complete(w.trunk.prepare(len(w.inputs)), w.plan.Stages[:done], partners); err != nil {
			return 0, err
		}
		w.goOnFrom(&w.trunk)
	}
	if several {
		w.sharedObjects.copyFrom(&w.objects)
	}
	return done, nil
}

// sourcePasses yields each pass that reads a layer's source. A pass lasts until the next.
func (w *Worker) sourcePasses(layer int, yield func(*plan.Pass)) {
	first := func(stages []plan.Stage) {
		stages = w.stagesFor(layer, stages[:plan.FirstMix(stages)])
		if p := &w.fuser.Fuse(&w.inputs[layer].info, stages)[0]; !p.Content.Empty() {
			yield(p)
		}
	}
	if w.hasTrunk() {
		first(w.plan.Stages[:w.shared])
		return
	}
	for output := range w.planned {
		first(w.stagesOf(output))
	}
}

// limitReductions settles how far each source may shrink itself: as far as the steps allow, and
// by one factor for all outputs, so that it is decoded once.
func (w *Worker) limitReductions() {
	for i, l := range w.program.Layers {
		most := &w.inputs[i].info.MaxReduction
		if i == 0 || l.Shift != nil {
			*most = min(*most, w.plan.MaxReduction)
		}
		if *most > 1 && len(w.planned) > 1 {
			w.sourcePasses(i, func(p *plan.Pass) { *most = p.Reduction(*most) })
		}
	}
}
