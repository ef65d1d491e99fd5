package recipe

import (
	"errors"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
)

// SetBudget gives a recipe whose output varies a static shape.
//
// If it makes patches or tiles, the numbers are its [augment.Output.Budgets], and count any thumbnail. The last
// ResizeToFit of pixels or patches, or a Tile that chooses its grid, is then made to fit the largest.
// Otherwise they are the height and the width to pad to, or one number for both.
func (r *Recipe) SetBudget(numbers ...int) error {
	if len(numbers) == 0 || slices.Min(numbers) < 1 || slices.Max(numbers) > raster.MaxSide {
		return errors.New("a budget is one or more numbers from 1 to 1048576")
	}
	r.Steps = slices.Clone(r.Steps)
	for i, op := range slices.Backward(r.Steps) {
		switch op := op.(type) {
		case augment.Patchify:
			side, _ := op.Size.Constant()
			fitPixels(r.Steps[:i], float64(slices.Max(numbers))*float64(side)*float64(side))
		case augment.Tile:
			r.Steps[i] = fitTiles(op, slices.Max(numbers))
		default:
			continue
		}
		r.Output.Budgets = slices.Clone(numbers)
		return nil
	}
	if len(numbers) > 2 {
		return errors.New("the recipe makes no patches or tiles, so its budget is a height and a width")
	}
	r.Output.PadTo = augment.HW(numbers[0], numbers[len(numbers)-1])
	return nil
}

// fitPixels makes the last of the steps that has a budget of its own keep to an area.
func fitPixels(steps []augment.Op, area float64) {
	for i, step := range slices.Backward(steps) {
		op, _ := step.(augment.ResizeToFit)
		if pixels, ok := op.Pixels.Constant(); ok {
			op.Pixels = augment.Const(augment.Range{Lo: min(pixels.Lo, area), Hi: min(pixels.Hi, area)})
		} else if side, _ := op.Multiple.Or(1).Constant(); op.Patches.IsSet() && side > 0 {
			op.Patches = augment.Const(max(int(min(area/float64(side)/float64(side), raster.MaxSide)), 1))
		} else {
			continue
		}
		steps[i] = op
		return
	}
}

// fitTiles leaves a rule the grids that fit a budget, if there are any.
func fitTiles(op augment.Tile, budget int) augment.Tile {
	if op.Thumbnail != "" {
		budget = max(budget-1, 1)
	}
	if most, ok := op.MaxTiles.Constant(); ok && op.Rule != "" && budget < most {
		op.MaxTiles = augment.Const(budget)
	}
	if fit := slices.DeleteFunc(slices.Clone(op.Grids), func(g [2]int) bool { return g[0]*g[1] > budget }); len(fit) > 0 {
		op.Grids = fit
	}
	return op
}
