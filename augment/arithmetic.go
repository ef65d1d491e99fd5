package augment

import (
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
)

// An Arithmetic asks a step for another library's very bits. Without one it takes fixpix's own, which
// is within a level of each, and rounds less often.
type Arithmetic string

// The arithmetics.
const (
	ArithmeticPIL         Arithmetic = "pil"         // Image.resize; in a scaling, transformers' Pillow back end
	ArithmeticTorchvision Arithmetic = "torchvision" // torchvision's on a CPU with AVX2
	ArithmeticOpenCV      Arithmetic = "opencv"      // INTER_LINEAR, which does not antialias
)

var arithmetics = map[Arithmetic]kernels.Arithmetic{
	ArithmeticPIL: kernels.Pillow, ArithmeticTorchvision: kernels.Torch, ArithmeticOpenCV: kernels.OpenCV,
}

// applyTo gives a resize the arithmetic, if that has such a resize.
func (a Arithmetic) applyTo(b *builder, how *plan.Sampling) {
	how.Arithmetic = arithmetics[choose(b, "arithmetic", a, "", ArithmeticPIL, ArithmeticTorchvision, ArithmeticOpenCV)]
	if b.fail("", how.Check(b.DType)); how.Arithmetic == kernels.Native {
		return
	}
	if isAlpha, declared := b.IsAlpha.Constant(); render.MayHaveAlpha(b.Channels) && (isAlpha || !declared) {
		b.failf("arithmetic", "does not weigh colours by alpha: drop that channel, or set input.alpha to false")
	}
}

// A formula gives what a scaling makes of a channel's value, to the bit.
type formula func(channel int, x float32) float32

// formula returns the library's, or nil for none.
func (a Arithmetic) formula(b *builder, pillow, torch formula) formula {
	return map[Arithmetic]formula{ArithmeticPIL: pillow, ArithmeticTorchvision: torch}[choose(b, "arithmetic", a, "", ArithmeticPIL, ArithmeticTorchvision)]
}
