package recipe

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
)

// SetBudget gives a recipe whose output varies a static shape.
//
// If it makes patches, tiles or crops, the numbers are its [augment.Output.Budgets], and count any thumbnail. The last
// ResizeToFit of pixels or patches, or a Tile that chooses its grid, is then made to fit the largest.
// Otherwise they are the height and the width to pad to, or one number for both. A recipe of one size stays as it is.
func (r *Recipe) SetBudget(numbers ...int) error {
	if len(numbers) == 0 || slices.Min(numbers) < 1 || slices.Max(numbers) > raster.MaxSide {
		return fmt.Errorf("a budget is one or more numbers from 1 to %d", raster.MaxSide)
	}
	f, c := fitter{budget: slices.Max(numbers)}, r.Config
	for _, f.eval = range []bool{false, true} {
		f.fitConfig(&c)
	}
	switch {
	case f.dropsGrids && slices.ContainsFunc(c.Output.Arrays, func(a augment.OutputArray) bool { return a.From == augment.FromGridID }):
		return fmt.Errorf("a budget of %d tiles leaves out some grids, but the model knows them by their numbers, which would change: raise it", f.budget)
	case f.cuts:
		c.Output.Budgets = slices.Clone(numbers)
	case len(numbers) > 2:
		return errors.New("the recipe makes no patches or tiles, so its budget is a height and a width")
	case !c.Output.PadTo.IsSet() && builds(c): // its size is constant
	default:
		c.Output.PadTo = augment.HW(numbers[0], numbers[len(numbers)-1])
	}
	r.Config = c
	return nil
}

func builds(c augment.Config) bool {
	_, err := augment.New(c)
	return err == nil
}

// A fitter makes the steps of one mode keep to a budget. It goes from the last to the first, and changes only copies.
type fitter struct {
	budget int // patches or tiles
	eval   bool

	cuts       bool // a step makes patches or tiles
	dropsGrids bool // a Tile has lost some
}

// An areaLimit is what the steps so far ask of the size rule before them.
type areaLimit struct {
	area  float64 // in pixels; 0 for none
	drawn bool    // the rule is one of several sizes to train at, and may stay below the area
}

func (f *fitter) fitConfig(c *augment.Config) {
	var shared areaLimit
	c.Branches = slices.Clone(c.Branches)
	for i := range c.Branches {
		var own areaLimit
		if c.Branches[i].Steps, own = f.fitSteps(c.Branches[i].Steps, areaLimit{}); shared.area == 0 || 0 < own.area && own.area < shared.area {
			shared = own
		}
	}
	c.Steps, _ = f.fitSteps(c.Steps, shared)
}

// fitSteps returns the steps within a limit, and the limit on those before them.
func (f *fitter) fitSteps(steps []augment.Op, l areaLimit) ([]augment.Op, areaLimit) {
	steps = slices.Clone(steps)
	for i, op := range slices.Backward(steps) {
		steps[i], l = f.fitStep(op, l)
	}
	return steps, l
}

func (f *fitter) fitStep(step augment.Op, l areaLimit) (augment.Op, areaLimit) {
	value := reflect.Indirect(reflect.ValueOf(step)) // a step may be a pointer to an op
	if !value.IsValid() {
		return step, l
	}
	switch op := value.Interface().(type) {
	case augment.Patchify:
		side, _ := op.Size.Constant()
		f.cuts, l = true, areaLimit{area: float64(f.budget) * float64(side) * float64(side)}
	case augment.Tile:
		f.cuts, step = true, f.fitTiles(op)
	case augment.Crops, augment.SlidingWindow:
		f.cuts = true
	case augment.ResizeToFit:
		if l.area > 0 && (op.Pixels.IsSet() || op.Patches.IsSet()) {
			return fitSize(op, l), areaLimit{}
		}
	case augment.TrainingOnly:
		if !f.eval {
			op.Steps, l = f.fitSteps(op.Steps, l)
			step = op
		}
	case augment.EvalOnly:
		if f.eval {
			op.Steps, l = f.fitSteps(op.Steps, l)
			step = op
		}
	case augment.RandomApply:
		op.Steps, _ = f.fitSteps(op.Steps, areaLimit{l.area, true})
		step = op
	case augment.ForOutput:
		op.Steps, _ = f.fitSteps(op.Steps, areaLimit{l.area, true})
		step = op
	case augment.OneOf:
		return f.fitAlternatives(op, l)
	}
	return step, l
}

// fitAlternatives passes the limit on, unless each alternative keeps to it.
func (f *fitter) fitAlternatives(op augment.OneOf, l areaLimit) (_ augment.Op, before areaLimit) {
	op.Steps = slices.Clone(op.Steps)
	for i, step := range op.Steps {
		var left areaLimit
		if op.Steps[i], left = f.fitStep(step, areaLimit{l.area, true}); left.area > 0 {
			before = l
		}
	}
	return op, before
}

// fitSize makes a rule of pixels or patches keep to a limit.
func fitSize(op augment.ResizeToFit, l areaLimit) augment.ResizeToFit {
	if pixels, ok := op.Pixels.Constant(); ok {
		op.Pixels = augment.Const(augment.Range{Lo: min(pixels.Lo, l.area), Hi: min(pixels.Hi, l.area)})
		op.Patches, l.drawn = op.Patches.Or(1), l.drawn && op.Patches.IsSet() // since its rounding may exceed the area
	}
	side, _ := op.Multiple.Or(1).Constant()
	if own, ok := op.Patches.Constant(); ok && side > 0 {
		if fit := max(int(min(l.area/float64(side)/float64(side), raster.MaxSide)), 1); fit < own || !l.drawn {
			op.Patches = augment.Const(fit)
		}
	}
	return op
}

// fitTiles leaves a rule the grids that fit the budget, if there are any.
func (f *fitter) fitTiles(op augment.Tile) augment.Tile {
	budget := f.budget
	if op.Thumbnail != "" {
		budget = max(budget-1, 1)
	}
	least, _ := op.MinTiles.Constant()
	if most, ok := op.MaxTiles.Constant(); ok && op.Rule != "" && least <= budget && budget < most {
		op.MaxTiles, f.dropsGrids = augment.Const(budget), true
	}
	fit := slices.DeleteFunc(slices.Clone(op.Grids), func(g [2]int) bool { return g[0]*g[1] > budget })
	if 0 < len(fit) && len(fit) < len(op.Grids) {
		op.Grids, f.dropsGrids = fit, true
	}
	return op
}
