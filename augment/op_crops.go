package augment

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/raster"
)

// Crops makes several outputs of one image, from one decoding. The steps after it are taken once for each, and
// each of their run-time arguments lists a value for every crop, or one for all. There may be no crops.
//
// The image, its transform and its targets gain an axis after the batch's, which is padded to Max. The array
// crop_valid says which are real.
type Crops struct {
	Max Arg[int] // a constant; without it the axis follows the sample, or a budget
}

func (Crops) name() string { return "crops" }

func (Crops) splits() bool { return true }

func (op Crops) build(b *builder) plan.Func {
	c := b.startCrops(op.Max)
	c.listed = true
	c.Count = func(p *plan.Plan) (raster.Size, error) {
		n, first := 1, listArg{}
		for _, l := range c.lists {
			switch count := l.count(p.Args); {
			case count == 1:
			case first.name == "":
				n, first = count, l
			case count != n:
				return raster.Size{}, fmt.Errorf("the run-time argument %q lists %d crops, but %q lists %d", first.name, n, l.name, count)
			}
		}
		return raster.Size{H: n, W: 1}, nil
	}
	return func(*plan.Plan) error { return nil }
}

// SlidingWindow is [Crops] of a grid of overlapping tiles, row by row. The last of each row and column is moved back
// to end at the image's edge. An image that is smaller than a tile is padded at its bottom and right.
type SlidingWindow struct {
	Size    Arg[raster.Size] // a constant
	Overlap Arg[raster.Size] // a constant, in pixels
	Max     Arg[int]         // a constant; without it the axis follows the sample, or a budget
	Value   []float64        // of the padding
}

func (SlidingWindow) name() string { return "sliding_window" }

func (SlidingWindow) splits() bool { return true }

func (op SlidingWindow) build(b *builder) plan.Func {
	c, size, paint := b.startCrops(op.Max), constantOf(b, "size", op.Size, validSize), b.paint("value", op.Value)
	overlap := constantOf(b, "overlap", op.Overlap.Or(raster.Size{}), func(o raster.Size) error {
		if min(o.H, o.W) < 0 || o.H >= size.H || o.W >= size.W {
			return fmt.Errorf("must be less than the size, %v, and not negative, but is %v", size, o)
		}
		return nil
	})
	step := raster.Size{H: size.H - overlap.H, W: size.W - overlap.W}
	grid := func(s raster.Size) raster.Size {
		return raster.Size{H: 1 + arith.CeilDiv(max(s.H-size.H, 0), step.H), W: 1 + arith.CeilDiv(max(s.W-size.W, 0), step.W)}
	}
	if b.Sized() && b.err == nil {
		g := grid(b.Size)
		b.fail("", c.Check(g))
		c.budget = g.H * g.W
	}
	b.setSize(size, true)
	c.Count = func(p *plan.Plan) (raster.Size, error) { return grid(p.Size), nil }
	return func(p *plan.Plan) error {
		columns := grid(p.Size).W
		top, left := min(p.Crop/columns*step.H, max(p.Size.H-size.H, 0)), min(p.Crop%columns*step.W, max(p.Size.W-size.W, 0))
		p.Window(top, left, size, paint)
		return nil
	}
}

// crops is what the builder knows of a step that makes several outputs.
type crops struct {
	render.Crops
	budget int       // the most that there are, or 0 if that is not known
	listed bool      // by the run-time arguments of later steps
	lists  []listArg // those arguments
}

func (b *builder) startCrops(most Arg[int]) *crops {
	b.requireOutermost("the output's shape must not depend on the draws")
	switch {
	case len(b.config.Branches) > 0:
		b.failf("", "does not go with branches, whose outputs are the same for every sample: make a recipe for each")
	case b.crops != nil:
		b.failf("", "cannot follow %s: a row has one axis of crops", b.crops.Path)
	}
	b.crops = &crops{Crops: render.Crops{Path: b.path, Most: constantOf(b, "max", most.Or(plan.MaxCrops), between(1, plan.MaxCrops))}}
	if most.IsSet() {
		b.crops.budget = b.crops.Most
	}
	return b.crops
}

// checkCrops refuses steps whose crops could not share an array, or would not be told apart.
func (b *builder) checkCrops() {
	switch b.path = b.crops.Path; {
	case b.cut != nil:
		b.failf("", "does not go with %s: a row has one axis that varies", b.cut.path)
	case !b.Sized():
		b.failf("", "needs a later step that gives every crop one size, such as crop_and_resize")
	case b.crops.listed && len(b.crops.lists) == 0:
		b.failf("", "needs a later step with a run-time argument that lists the crops, such as crop_and_resize: {box: {arg: box}, size: 224}")
	}
}
