package augment

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/raster"
)

// RandomApply takes its steps, all or none, with a probability. In evaluation it takes none.
type RandomApply struct {
	Probability Arg[float64] // 0.5 if unset
	Steps       []Op

	inline bool // paths name its one step in its place
}

// WithProbability returns the [RandomApply] of one step. It is what a recipe's "probability" on
// that step stands for, so errors and draws go by the step's own path.
func WithProbability(probability Arg[float64], step Op) RandomApply {
	return RandomApply{Probability: probability, Steps: []Op{step}, inline: true}
}

func (RandomApply) name() string { return "random_apply" }

func (op RandomApply) build(b *builder) plan.Func {
	in, mostPixels := b.Shape, b.mostPixels
	var steps []*plan.Step
	if op.inline && len(op.Steps) == 1 && nameOf(op.Steps[0]) != "" {
		steps = b.inPlace(op.Steps[0])
	} else {
		steps = b.nested(op.Steps)
	}
	b.eitherShape(in)
	b.mostPixels = looserBound(b.mostPixels, mostPixels)
	return sometimes(b, op.Probability.Or(0.5), func(p *plan.Plan) error { return p.Run(steps) })
}

// OneOf takes one of its steps. In evaluation it takes none, or the first if they change the shape.
type OneOf struct {
	Steps   []Op
	Weights []float64 // one for each step; equal if empty
}

func (OneOf) name() string { return "one_of" }

func (op OneOf) build(b *builder) plan.Func {
	if len(op.Weights) != 0 && len(op.Weights) != len(op.Steps) {
		b.failf("weights", "there are %d for %d steps", len(op.Weights), len(op.Steps))
		return nil
	}
	// Each alternative starts from the same image.
	in, samples, mostSamples, random := b.Shape, b.samples, b.samples, b.training()
	resizings, pixelsIn, mostPixels := b.resizings, b.mostPixels, int64(1)
	movedBefore, movedBy := b.movedBy, ""
	var shapes []plan.Shape
	steps := b.alternatives(op.Steps, func() {
		shapes, mostSamples = append(shapes, b.Shape), max(mostSamples, b.samples)
		mostPixels = looserBound(mostPixels, b.mostPixels)
		b.Shape, b.samples, b.mostPixels = in, samples, pixelsIn
		movedBy, b.movedBy = cmp.Or(movedBy, b.movedBy), movedBefore
	})
	if b.err != nil {
		return nil
	}
	b.Shape, b.samples, b.mostPixels, b.movedBy = shapes[0], mostSamples, mostPixels, movedBy
	ends, total := make([]float64, len(steps)), 0.0
	for i := range steps {
		b.eitherShape(shapes[i])
		weight := 1.0
		if len(op.Weights) > 0 {
			weight = op.Weights[i]
		}
		b.fail("weights", nonNegative(weight))
		total += weight
		ends[i] = total
	}
	if !(total > 0) {
		b.failf("weights", "must not all be zero")
	}
	keepsShape := b.Shape == in && (in.Sized() || b.resizings == resizings)
	return func(p *plan.Plan) error {
		chosen := 0
		if !random && keepsShape {
			return nil
		}
		if random {
			for at := exact.Lerp(0, total, p.Random.Float64()); chosen < len(ends)-1 && at >= ends[chosen]; {
				chosen++
			}
			p.Note("chosen", float64(chosen))
		}
		return p.Run(steps[chosen : chosen+1])
	}
}

// nested builds the steps that an op holds.
func (b *builder) nested(ops []Op) []*plan.Step { return b.alternatives(ops, nil) }

// alternatives is nested for steps that do not follow each other, and calls after behind each.
func (b *builder) alternatives(ops []Op, after func()) []*plan.Step {
	b.step.Nests = true
	if len(ops) == 0 {
		b.failf("steps", "is required")
	}
	return b.steps(list(ops, b.path+".steps"), b.step.Stream, after)
}

// inPlace is nested for one step, whose path becomes that of the op which holds it too.
func (b *builder) inPlace(op Op) []*plan.Step {
	place := b.path[:strings.LastIndex(b.path, ".")]
	b.path = place + "." + nameOf(op)
	b.step.Path, b.step.Nests, b.byChance[b.path] = b.path, true, true
	return b.steps([]listed{{op, place}}, b.step.Stream, nil)
}

// requireOutermost refuses a step that another holds, and says why.
func (b *builder) requireOutermost(reason string) {
	if b.byChance[b.path] {
		b.failf("probability", "this step cannot have one, since %s", reason)
	} else if b.depth > 1 {
		b.failf("", "cannot be nested, since %s", reason)
	}
}

// eitherShape records that the image may have another shape than the builder's.
func (b *builder) eitherShape(other plan.Shape) {
	if other.Channels != b.Channels {
		b.fail("", fmt.Errorf("leaves %d or %d channels, but they must not depend on the draws", other.Channels, b.Channels))
	}
	if other.Size != b.Size {
		b.setSize(raster.Size{}, false)
	}
}

// looserBound returns the greater of two upper bounds, where 0 stands for none.
func looserBound(a, b int64) int64 {
	if a == 0 || b == 0 {
		return 0
	}
	return max(a, b)
}
