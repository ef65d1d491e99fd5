package augment

import (
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/raster"
)

// A FlipMode says which ways an image is mirrored.
type FlipMode string

// The flip modes. FlipHorizontal, which swaps left and right, is the default.
const (
	FlipHorizontal            FlipMode = "horizontal"
	FlipVertical              FlipMode = "vertical"
	FlipHorizontalAndVertical FlipMode = "horizontal_and_vertical"
)

func (m FlipMode) build(b *builder) raster.Orientation {
	m = choose(b, "mode", m, FlipHorizontal, FlipVertical, FlipHorizontalAndVertical)
	return raster.Orientation{FlipX: m != FlipVertical, FlipY: m != FlipHorizontal}
}

// Flip mirrors the image.
type Flip struct{ Mode FlipMode }

func (Flip) name() string { return "flip" }

func (op Flip) build(b *builder) plan.Func {
	flip := op.Mode.build(b)
	b.flips, b.movedBy = b.flips || flip.FlipX != flip.FlipY, b.path
	return func(p *plan.Plan) error {
		p.Orient(flip)
		return nil
	}
}

// RandomFlip mirrors the image along each of the mode's axes with a probability.
type RandomFlip struct {
	Mode        FlipMode
	Probability Arg[float64] // for each axis; 0.5 if unset
}

func (RandomFlip) name() string { return "random_flip" }

func (op RandomFlip) build(b *builder) plan.Func {
	may, probability := op.Mode.build(b), bind(b, "probability", op.Probability.Or(0.5), between(0.0, 1))
	b.flips, b.movedBy = b.training() || b.flips, b.path
	return b.inTraining(func(p *plan.Plan) error {
		toss := func() bool { return float64(^p.Random.Uint32()) < probability.get(p)*(1<<32) } // Bool, at 0.5
		x, y := toss() && may.FlipX, toss() && may.FlipY
		p.Note("horizontal, vertical", oneIf(x), oneIf(y))
		p.Orient(raster.Orientation{FlipX: x, FlipY: y})
		return nil
	})
}

// Transpose swaps rows and columns, which mirrors the image along the diagonal from its top left.
type Transpose struct{}

func (Transpose) name() string { return "transpose" }

func (Transpose) build(b *builder) plan.Func {
	transpose := raster.Orientation{Transpose: true}
	b.reshape()
	if b.flips = true; b.Sized() {
		b.setSize(transpose.Apply(b.Size), true)
	}
	return func(p *plan.Plan) error {
		p.Orient(transpose)
		return nil
	}
}

// Rot90 turns the image counter-clockwise.
type Rot90 struct {
	K Arg[int] // quarter turns; 1 if unset
}

func (Rot90) name() string { return "rot90" }

func (op Rot90) build(b *builder) plan.Func {
	turns := bind(b, "k", op.K.Or(1), anything)
	b.movedBy = b.path
	switch k, known := turns.constant(); {
	case known && k%2 == 0: // the shape stays
	case b.Sized():
		b.setSize(quarterTurns(k).Apply(b.Size), known || b.Size.H == b.Size.W)
	default:
		b.reshape()
	}
	return func(p *plan.Plan) error {
		p.Orient(quarterTurns(turns.get(p)))
		return nil
	}
}

// RandomRot90 turns the image by 0, 1, 2 or 3 quarter turns.
type RandomRot90 struct{}

func (RandomRot90) name() string { return "random_rot90" }

func (RandomRot90) build(b *builder) plan.Func {
	b.reshape()
	b.eitherShape(plan.Shape{Size: quarterTurns(1).Apply(b.Size), Channels: b.Channels, DType: b.DType})
	return b.inTraining(func(p *plan.Plan) error {
		p.Orient(quarterTurns(p.Whole("k", 0, 3)))
		return nil
	})
}

func quarterTurns(k int) raster.Orientation {
	return [4]raster.Orientation{
		1: {Transpose: true, FlipY: true},
		2: {FlipX: true, FlipY: true},
		3: {Transpose: true, FlipX: true},
	}[k&3]
}
