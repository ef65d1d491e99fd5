package augment

import (
	"cmp"
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A Method is a way to interpolate.
type Method string

// The methods. MethodBilinear is the default. Steps that warp take only the first two.
const (
	MethodBilinear Method = "bilinear"
	MethodNearest  Method = "nearest"
	MethodBicubic  Method = "bicubic" // Keys's, with a = -0.5
	MethodLanczos3 Method = "lanczos3"
	MethodArea     Method = "area"
	MethodBox      Method = "box" // only with Pillow's arithmetic, as is the next
	MethodHamming  Method = "hamming"
)

var filters = map[Method]kernels.Filter{
	MethodBilinear: kernels.Bilinear, MethodNearest: kernels.Nearest, MethodBicubic: kernels.Bicubic, MethodLanczos3: kernels.Lanczos3, MethodArea: kernels.Area,
	MethodBox: kernels.Box, MethodHamming: kernels.Hamming,
}

// newSampling checks the arguments that every resizing step takes.
func newSampling(b *builder, method Method, antialias Arg[bool], alignCorners, clip bool, arithmetic Arithmetic) plan.Sampling {
	method = choose(b, "method", method, MethodBilinear, MethodNearest, MethodBicubic, MethodLanczos3, MethodArea, MethodBox, MethodHamming)
	if alignCorners && method == MethodArea {
		b.failf("align_corners", "does not go with the method area, which has no centres to align")
	}
	if in := b.values(false); clip && in.known && (in.Lo < 0 || in.Hi > 256) {
		b.failf("clip", "would cut %v to 0-255: put the step before rescale and normalize", in)
	}
	how := plan.Sampling{Filter: filters[method], AlignCorners: alignCorners, Clip: clip}
	how.Antialias = constantOf(b, "antialias", antialias.Or(arithmetic != ArithmeticOpenCV), anything)
	arithmetic.applyTo(b, &how)
	return how
}

// resizeBy returns the function of a step whose size a rule gives.
func resizeBy(rule func(raster.Size) (raster.Size, error), how plan.Sampling) plan.Func {
	return func(p *plan.Plan) error {
		size, err := rule(p.Size)
		if err == nil {
			p.Resize(size, how)
		}
		return err
	}
}

// Resize scales the image as tf.image.resize does with antialias=True. Output i is centred
// on (i+0.5)·src/dst; taps outside the image are dropped and the rest renormalised.
//
// Set one of Size, Shorter and Longer.
type Resize struct {
	Size    Arg[raster.Size]
	Shorter Arg[int] // keeps the aspect ratio, and truncates the other side
	Longer  Arg[int] // keeps the aspect ratio, and rounds the other side

	// MaxLonger, a constant beside Shorter, shrinks an image that would be longer, and rounds as DETR does.
	MaxLonger Arg[int]

	Method       Method
	Antialias    Arg[bool] // widen the filter by the scale when shrinking; a constant, true if unset
	AlignCorners bool      // match the centres of the corner pixels, not their outer edges
	Clip         bool      // clip to 0-255 between the horizontal and the vertical pass, as Pillow does
	Arithmetic   Arithmetic
}

func (Resize) name() string { return "resize" }

func (op Resize) build(b *builder) plan.Func {
	how := newSampling(b, op.Method, op.Antialias, op.AlignCorners, op.Clip, op.Arithmetic)
	b.exactlyOne("size, shorter or longer", op.Size.IsSet(), op.Shorter.IsSet(), op.Longer.IsSet())
	if op.MaxLonger.IsSet() && !op.Shorter.IsSet() {
		b.failf("max_longer", "goes with shorter")
	}
	if op.Size.IsSet() {
		size := outputSize(b, op.Size)
		return func(p *plan.Plan) error {
			p.Resize(size.get(p), how)
			return nil
		}
	}
	field, arg, fit := "shorter", op.Shorter, withShorterSide
	if op.Longer.IsSet() {
		field, arg, fit = "longer", op.Longer, withLongerSide
	} else if op.MaxLonger.IsSet() {
		fit = withCappedSides(constantOf(b, "max_longer", op.MaxLonger, validSide))
	}
	sides := bind(b, field, arg, validSide)
	if side, known := sides.constant(); known && b.Sized() && b.err == nil {
		size, err := fit(b.Size, side)
		b.fail(field, err)
		b.setSize(size, true)
	} else {
		b.setSize(raster.Size{}, false)
	}
	return func(p *plan.Plan) error {
		size, err := fit(p.Size, sides.get(p))
		if err == nil {
			p.Resize(size, how)
		}
		return err
	}
}

// RandomResize keeps the aspect ratio and draws the shorter side, as torchvision's RandomResize
// and RandomShortestSize do. In evaluation it takes the longest that it could draw.
type RandomResize struct {
	Shorter   Arg[Range] // whole numbers
	Step      Arg[int]   // from one shorter side to the next, counting from the lowest; 1 if unset
	MaxLonger Arg[int]   // if set, an image that would be longer gets this longer side instead

	Method       Method
	Antialias    Arg[bool] // a constant; true if unset
	AlignCorners bool
	Clip         bool
	Arithmetic   Arithmetic
}

func (RandomResize) name() string { return "random_resize" }

func (op RandomResize) build(b *builder) plan.Func {
	how, random := newSampling(b, op.Method, op.Antialias, op.AlignCorners, op.Clip, op.Arithmetic), b.training()
	ranges := bind(b, "shorter", op.Shorter, rangeOf(func(v float64) error { return cmp.Or(between(1.0, raster.MaxSide)(v), wholeNumber(v)) }))
	steps, limits := bind(b, "step", op.Step.Or(1), validSide), bind(b, "max_longer", op.MaxLonger.Or(raster.MaxSide), validSide)
	b.setSize(raster.Size{}, false)
	return func(p *plan.Plan) error {
		sides, step := ranges.get(p), steps.get(p)
		n := int(sides.Hi-sides.Lo) / step
		if random {
			n = p.Random.IntN(n + 1)
		}
		side := int(sides.Lo) + n*step
		p.Note("shorter", float64(side))
		size, err := withShorterSide(p.Size, side)
		if limit := limits.get(p); op.MaxLonger.IsSet() && (err != nil || max(size.H, size.W) > limit) {
			size, err = withLongerSide(p.Size, limit)
		}
		if err == nil {
			p.Resize(size, how)
		}
		return err
	}
}

func withShorterSide(s raster.Size, side int) (raster.Size, error) {
	longer := int64(side) * int64(max(s.H, s.W)) / int64(min(s.H, s.W))
	if longer > raster.MaxSide {
		return s, fmt.Errorf("an image of size %v would become %d pixels long, over the limit of %d", s, longer, raster.MaxSide)
	}
	return raster.Orientation{Transpose: s.H > s.W}.Apply(raster.Size{H: side, W: int(longer)}), nil
}

// withCappedSides is withShorterSide with a limit on the longer. As in DETR, an image whose shorter side is right stays as it is.
func withCappedSides(most int) func(raster.Size, int) (raster.Size, error) {
	return func(s raster.Size, side int) (raster.Size, error) {
		short, long, wanted := float64(min(s.H, s.W)), float64(max(s.H, s.W)), float64(side)
		if long/short*wanted > float64(most) {
			wanted = float64(most) * short / long
		}
		if side = max(int(math.RoundToEven(wanted)), 1); side == int(short) && wanted >= 0.5 {
			return s, nil
		}
		return raster.Orientation{Transpose: s.H > s.W}.Apply(raster.Size{H: side, W: max(int(wanted*long/short), 1)}), nil
	}
}

func withLongerSide(s raster.Size, side int) (raster.Size, error) {
	shorter := scaleSide(min(s.H, s.W), side, max(s.H, s.W))
	return raster.Orientation{Transpose: s.H > s.W}.Apply(raster.Size{H: shorter, W: side}), nil
}

// scaleSide returns side·num/den, rounded half to even as Python does, and at least 1.
func scaleSide(side, num, den int) int {
	product, d := int64(side)*int64(num), int64(den)
	quotient, twice := product/d, 2*(product%d)
	if twice > d || twice == d && quotient%2 == 1 {
		quotient++
	}
	return int(max(quotient, 1))
}
