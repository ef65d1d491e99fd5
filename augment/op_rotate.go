package augment

import (
	"cmp"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A Fill says what a warp finds outside the image. It acts on each tap.
type Fill string

// The fills, shown around a row abc. FillReflect is the default, or FillConstant where
// boxes are declared, since a reflected object has no box.
const (
	FillReflect  Fill = "reflect"  // cba|abc|cba
	FillNearest  Fill = "nearest"  // aaa|abc|ccc
	FillWrap     Fill = "wrap"     // abc|abc|abc
	FillConstant Fill = "constant" // the step's Value
)

var fills = map[Fill]kernels.Fill{
	FillReflect: kernels.Reflect, FillNearest: kernels.Extend, FillWrap: kernels.Wrap, FillConstant: kernels.Constant,
}

// newWarping checks the arguments that every warping step takes.
func newWarping(b *builder, method Method, fill Fill, value []float64) plan.Sampling {
	b.movedBy = b.path
	if fill == "" && b.config.Targets.Boxes != nil {
		fill = FillConstant
	}
	if fill == "" && len(value) > 0 {
		b.failf("value", "does nothing with the default fill, which reflects: set fill to constant")
	}
	return plan.Sampling{
		Filter: filters[choose(b, "method", method, MethodBilinear, MethodNearest)],
		Fill:   fills[choose(b, "fill", fill, FillReflect, FillNearest, FillWrap, FillConstant)],
		Paint:  b.paint("value", value),
	}
}

// Rotate turns the image counter-clockwise about its centre.
type Rotate struct {
	Degrees Arg[float64]
	Expand  bool // enlarge the canvas to hold all of the image, as Pillow does; the fill is then constant if unset
	Method  Method
	Fill    Fill
	Value   []float64 // of FillConstant: one number, or one for each channel; 0 if empty
}

func (Rotate) name() string { return "rotate" }

func (op Rotate) build(b *builder) plan.Func {
	angles, turn := bind(b, "degrees", op.Degrees, finite), newRotation(b, op.Expand, op.Method, op.Fill, op.Value)
	if degrees, known := angles.constant(); op.Expand && known {
		b.followSize(func(s raster.Size) (raster.Size, error) { return expanded(s, degrees) })
	} else if op.Expand {
		b.setSize(raster.Size{}, false)
	}
	return func(p *plan.Plan) error { return turn(p, angles.get(p)) }
}

// RandomRotation is [Rotate] by a uniform angle. Set Factor or Degrees.
type RandomRotation struct {
	Factor  Arg[float64] // the most full turns, either way
	Degrees Arg[Range]
	Expand  bool
	Method  Method
	Fill    Fill
	Value   []float64
}

func (RandomRotation) name() string { return "random_rotation" }

func (op RandomRotation) build(b *builder) plan.Func {
	b.exactlyOne("factor or degrees", op.Factor.IsSet(), op.Degrees.IsSet())
	factor := bind(b, "factor", op.Factor.Or(0), nonNegative)
	degrees := bind(b, "degrees", op.Degrees.Or(Range{}), rangeOf(finite))
	turn := newRotation(b, op.Expand, op.Method, op.Fill, op.Value)
	if op.Expand {
		b.setSize(raster.Size{}, false)
	}
	return b.inTraining(func(p *plan.Plan) error {
		angles := degrees.get(p)
		if op.Factor.IsSet() {
			angles = eitherWay(360 * factor.get(p))
		}
		return turn(p, p.Uniform("degrees", angles))
	})
}

func newRotation(b *builder, expand bool, method Method, fill Fill, value []float64) func(p *plan.Plan, degrees float64) error {
	if !expand {
		how := newWarping(b, method, fill, value)
		return func(p *plan.Plan, degrees float64) error {
			rotate(p, degrees, how)
			return nil
		}
	}
	how := newWarping(b, method, cmp.Or(fill, FillConstant), value)
	return func(p *plan.Plan, degrees float64) error {
		if turn, right := rightAngle(degrees); right {
			p.Orient(turn)
			return nil
		}
		size, err := expanded(p.Size, degrees)
		if err != nil {
			return err
		}
		back := rotation(-degrees).About(float64(p.Size.W)/2, float64(p.Size.H)/2)
		centred := plan.ScaleAndShift(1, 1, float64(p.Size.W-size.W)/2, float64(p.Size.H-size.H)/2)
		return p.WarpTo(size, back.Times(&centred), how)
	}
}

// expanded returns the size of the whole pixels that an image touches once it is turned.
func expanded(s raster.Size, degrees float64) (raster.Size, error) {
	if turn, right := rightAngle(degrees); right {
		return turn.Apply(s), nil
	}
	forward := rotation(degrees).About(float64(s.W)/2, float64(s.H)/2)
	r := forward.Bounds(sample.Whole(s))
	s = raster.Size{H: int(math.Ceil(r.Bottom) - math.Floor(r.Top)), W: int(math.Ceil(r.Right) - math.Floor(r.Left))}
	return s, s.Validate()
}

// rightAngle returns the turn by a multiple of 90 degrees.
func rightAngle(degrees float64) (raster.Orientation, bool) {
	quarters := degrees / 90
	return quarterTurns(int(math.Mod(quarters, 4))), quarters == math.Trunc(quarters)
}

func rotate(p *plan.Plan, degrees float64, how plan.Sampling) {
	// A turn that maps the image onto itself only moves pixels.
	if turn, right := rightAngle(degrees); right && turn.Apply(p.Size) == p.Size {
		p.Orient(turn)
		return
	}
	p.Warp(rotation(-degrees).About(float64(p.Size.W)/2, float64(p.Size.H)/2), how)
}

// rotation turns counter-clockwise, with y pointing down.
func rotation(degrees float64) plan.Matrix {
	sin, cos := exact.SinCos(degrees)
	return plan.Matrix{{cos, sin, 0}, {-sin, cos, 0}, {0, 0, 1}}
}
