package augment

import (
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// MotionBlur averages the pixels on a line through each, as Albumentations does. Past its edge a
// row abc goes on as cb|abc|ba.
type MotionBlur struct {
	Kernel    Arg[int]     // the line's length: odd, and up to 255
	Degrees   Arg[float64] // counter-clockwise from the right
	Direction Arg[float64] // 1 keeps only the half of the line that points that way, and -1 the other
}

func (MotionBlur) name() string { return "motion_blur" }

func (op MotionBlur) build(b *builder) plan.Func {
	kernel := bind(b, "kernel", op.Kernel, validKernel)
	degrees := bind(b, "degrees", op.Degrees.Or(0), finite)
	direction := bind(b, "direction", op.Direction.Or(0), validDirection)
	return func(p *plan.Plan) error {
		blurAlong(p, kernel.get(p), degrees.get(p), direction.get(p), Point{})
		return nil
	}
}

// RandomMotionBlur is [MotionBlur] with any odd kernel in a range, a uniform angle and direction,
// and a line that may pass beside the pixel.
type RandomMotionBlur struct {
	Kernel    Arg[Range]   // 3 to 7 if unset
	Degrees   Arg[Range]   // 0 to 360 if unset
	Direction Arg[Range]   // -1 to 1 if unset
	Shift     Arg[float64] // the most that the line moves each way, as a share of the kernel's radius; 0.5 if unset
}

func (RandomMotionBlur) name() string { return "random_motion_blur" }

func (op RandomMotionBlur) build(b *builder) plan.Func {
	kernel := randomKernel(b, op.Kernel, validKernel)
	degrees := bind(b, "degrees", op.Degrees.Or(Range{Hi: 360}), rangeOf(finite))
	direction := bind(b, "direction", op.Direction.Or(eitherWay(1)), rangeOf(validDirection))
	shift := bind(b, "shift", op.Shift.Or(0.5), between(0.0, 1))
	return b.inTraining(func(p *plan.Plan) error {
		size := kernel(p)
		shifts := eitherWay(shift.get(p) * float64(size/2))
		blurAlong(p, size, p.Uniform("degrees", degrees.get(p)), p.Uniform("direction", direction.get(p)),
			Point{Y: p.Uniform("shift_y", shifts), X: p.Uniform("shift_x", shifts)})
		return nil
	})
}

var validDirection = between(-1.0, 1)

func blurAlong(p *plan.Plan, size int, degrees, direction float64, shift Point) {
	if size > 1 {
		effect := &render.AddFilter(p, runMotionBlur, degrees).Effect
		effect.Radius, effect.More, effect.Linear = size/2, [4]float64{direction, shift.Y, shift.X}, true
	}
}

// runMotionBlur rounds evenly spaced points of the line to pixels of the kernel's square, and takes each of those once.
func runMotionBlur(r *render.Renderer, dst kernels.Target, src *raster.Image, s *plan.Stage) error {
	e := &s.Effect
	radius, direction, shift := float64(e.Radius), e.More[0], Point{Y: e.More[1], X: e.More[2]}
	sin, cos := exact.SinCos(e.Amount)
	first, step := -radius*(1-max(direction, 0)), exact.MulAdd(math.Abs(direction), -0.5, 1)
	nearest := func(offset float64) int {
		return int(min(max(math.RoundToEven(radius+offset)-radius, -radius), radius))
	}

	line := make([]image.Point, 0, kernels.MaxTaps)
	for i := range 2*e.Radius + 1 {
		t := exact.MulAdd(float64(i), step, first)
		at := image.Pt(nearest(exact.MulAdd(t, cos, shift.X)), nearest(exact.MulAdd(t, -sin, shift.Y)))
		if i == 0 || at != line[len(line)-1] {
			line = append(line, at)
		}
	}
	return r.Kernels.Average(dst, src, line)
}
