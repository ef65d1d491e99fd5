package augment

import (
	"cmp"
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// GaussianBlur blurs the image. Past its edge a row abc goes on as cb|abc|ba, as in torchvision.
type GaussianBlur struct {
	Sigma  Arg[float64]
	Kernel Arg[int] // the odd number of taps each way, a constant up to 255; enough for 3 Sigma if unset
}

func (GaussianBlur) name() string { return "gaussian_blur" }

func (op GaussianBlur) build(b *builder) plan.Func {
	check, blur := newBlur(b, op.Kernel)
	return withAmount(b, "sigma", op.Sigma, check, blur)
}

// RandomGaussianBlur is [GaussianBlur] with a uniform sigma.
type RandomGaussianBlur struct {
	Sigma  Arg[Range] // 0.1 to 2 if unset
	Kernel Arg[int]
}

func (RandomGaussianBlur) name() string { return "random_gaussian_blur" }

func (op RandomGaussianBlur) build(b *builder) plan.Func {
	check, blur := newBlur(b, op.Kernel)
	return withRange(b, "sigma", op.Sigma.Or(Range{Lo: 0.1, Hi: 2}), check, blur)
}

const maxKernel = 2*kernels.MaxBlurRadius + 1

// validKernel checks the side of any blur's square.
func validKernel(size int) error {
	err := between(1, maxKernel)(size)
	if err == nil && size%2 == 0 {
		return fmt.Errorf("must be odd, not %d", size)
	}
	return err
}

// randomKernel returns what draws an odd size from a range, which is 3 to 7 if unset.
func randomKernel(b *builder, a Arg[Range], check func(int) error) func(*plan.Plan) int {
	sizes := bind(b, "kernel", a.Or(Range{Lo: 3, Hi: 7}), rangeOf(func(end float64) error {
		return cmp.Or(between(1.0, maxKernel)(end), wholeNumber(end), check(int(end)))
	}))
	return func(p *plan.Plan) int {
		lo, hi := int(sizes.get(p).Lo), int(sizes.get(p).Hi)
		size := lo + 2*p.Random.IntN((hi-lo)/2+1)
		p.Note("kernel", float64(size))
		return size
	}
}

func newBlur(b *builder, kernel Arg[int]) (checkSigma func(float64) error, blur func(*plan.Plan, float64)) {
	taps := constantOf(b, "kernel", kernel.Or(1), validKernel)
	checkSigma = nonNegative
	if !kernel.IsSet() {
		checkSigma = between(0.0, kernels.MaxBlurRadius/3)
	}
	return checkSigma, func(p *plan.Plan, sigma float64) {
		radius := taps / 2
		if !kernel.IsSet() {
			radius = int(math.Ceil(3 * sigma))
		}
		if sigma > 0 && radius > 0 {
			effect := &render.AddFilter(p, runBlur, sigma).Effect
			effect.Radius, effect.Linear = radius, true
		}
	}
}

func runBlur(r *render.Renderer, dst kernels.Target, src *raster.Image, s *plan.Stage) error {
	return r.Kernels.Blur(dst, src, s.Effect.Amount, s.Effect.Radius)
}

// Sharpness blends the image with a smoothed copy, as Pillow does: a Factor of 0 gives that copy,
// 1 the image, and more sharpens it.
type Sharpness struct{ Factor Arg[float64] }

func (Sharpness) name() string { return "sharpness" }

func (op Sharpness) build(b *builder) plan.Func {
	return withAmount(b, "factor", op.Factor, nonNegative, sharpen)
}

// RandomSharpness is [Sharpness] with a uniform factor.
type RandomSharpness struct{ Factor Spread }

func (RandomSharpness) name() string { return "random_sharpness" }

func (op RandomSharpness) build(b *builder) plan.Func {
	return withSpread(b, "factor", op.Factor, factors, sharpen)
}

func sharpen(p *plan.Plan, factor float64) {
	if factor != 1 {
		render.AddFilter(p, runSharpen, factor)
	}
}

func runSharpen(r *render.Renderer, dst kernels.Target, src *raster.Image, s *plan.Stage) error {
	return r.Sharpen(dst, src, s.Effect.Amount)
}
