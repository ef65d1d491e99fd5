package render

import (
	"fmt"
	"strings"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// Explain plans a sample as Fill does, and reads no pixels. It returns the draws, the first output's
// transform, and the main image's passes in words.
func (w *Worker) Explain(schema *batch.Schema, s *sample.Sample, key rng.Key) (draws []plan.Draw, back plan.Matrix, passes []string, err error) {
	w.plan.Draws = &draws
	if err := w.beginRow(s, key); err != nil {
		return nil, back, nil, err
	}
	done := 0
	if w.hasTrunk() {
		done = w.shared
		passes = w.describe(w.plan.Stages[:done])
		w.inputs[0] = input{info: raster.Info{Size: w.plan.Stages[done-1].Size}}
	}
	for i := range w.planned {
		out, own := w.planned[i].out, w.describe(w.stagesOf(i)[done:])
		own[len(own)-1] += ", store as " + schema.DType(out.Stores[0].Column).String()
		if out.Cut != nil {
			own[len(own)-1] += " " + out.Cut.Noun
		}
		for _, words := range own {
			switch {
			case out.Thumbnail:
				words = "thumbnail: " + words
			case out.Crops != nil:
				words = fmt.Sprintf("crop %d: %s", i, words)
			case out.Name != "":
				words = out.Name + ": " + words
			}
			passes = append(passes, words)
		}
	}
	if len(w.planned) > 0 {
		back = plan.Back(w.stagesOf(0))
	}
	return draws, back, passes, nil
}

// describe is complete in words, for the main image.
func (w *Worker) describe(stages []plan.Stage) (passes []string) {
	info, stages := w.inputs[0].info, w.stagesFor(0, stages)
	for {
		i := plan.FirstMix(stages)
		for _, pass := range w.fuser.Fuse(&info, stages[:i]) {
			passes = append(passes, pass.String())
		}
		if i == len(stages) {
			return passes
		}
		passes = append(passes, fmt.Sprintf("%s with %d of the partners", stages[i].Name(), len(stages[i].Mix.Parts())))
		if endsWithMix(stages, i) {
			passes[len(passes)-1] += strings.Repeat(", scale", len(stages)-i-1)
			return passes
		}
		info, stages = raster.Info{Size: stages[i].Size}, stages[i+1:]
	}
}
