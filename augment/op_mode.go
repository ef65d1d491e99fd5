package augment

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/plan"
)

// TrainingOnly holds steps that evaluation leaves out. In training they count as if they stood
// in its place, so wrapping a step moves no draw. It belongs in the outermost list of steps.
type TrainingOnly struct{ Steps []Op }

// EvalOnly is [TrainingOnly] for steps that training leaves out.
type EvalOnly struct{ Steps []Op }

// A modal op is replaced by its steps, or by none, before anything is built.
type modal interface {
	stepsIn(eval bool) (steps []Op, taken bool)
}

func (op TrainingOnly) stepsIn(eval bool) ([]Op, bool) { return op.Steps, !eval }
func (op EvalOnly) stepsIn(eval bool) ([]Op, bool)     { return op.Steps, eval }

func (TrainingOnly) name() string { return "training_only" }
func (EvalOnly) name() string     { return "eval_only" }

func (TrainingOnly) build(b *builder) plan.Func { return refuseNested(b) }
func (EvalOnly) build(b *builder) plan.Func     { return refuseNested(b) }

func refuseNested(b *builder) plan.Func {
	if b.byChance[b.path] {
		b.failf("probability", "this step cannot have one: give it to the steps inside")
	}
	b.failf("", "cannot be nested: put it in the outermost list of steps")
	return nil
}

// A listed is an op, and the path of its place in a list.
type listed struct {
	op   Op
	path string
}

func list(ops []Op, prefix string) []listed {
	all := make([]listed, len(ops))
	for i, op := range ops {
		all[i] = listed{op, fmt.Sprintf("%s[%d]", prefix, i)}
	}
	return all
}

// outermost returns the ops that the builder's mode takes of a list.
func (b *builder) outermost(ops []Op, path string) (taken []listed) {
	for _, l := range list(ops, path) {
		m, ok := l.op.(modal)
		if !ok || nameOf(l.op) == "" {
			taken = append(taken, l)
			continue
		}
		b.path = l.path + "." + nameOf(l.op) + ".steps"
		switch steps, take := m.stepsIn(b.config.Eval); {
		case len(steps) == 0:
			b.failf("", "is required")
		case take:
			taken = append(taken, list(steps, b.path)...)
		default:
			b.leftOut = append(b.leftOut, b.path)
		}
	}
	return taken
}
