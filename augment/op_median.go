package augment

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// MedianBlur takes each channel's median in a square around the pixel, as OpenCV does. Past its
// edge a row abc goes on as aa|abc|cc.
type MedianBlur struct {
	Kernel Arg[int] // the square's side: odd, and up to 255, or 7 for float32
}

func (MedianBlur) name() string { return "median_blur" }

func (op MedianBlur) build(b *builder) plan.Func {
	kernel := bind(b, "kernel", op.Kernel, validMedian(b.DType))
	return func(p *plan.Plan) error {
		median(p, kernel.get(p))
		return nil
	}
}

// RandomMedianBlur is [MedianBlur] with any odd kernel in a range.
type RandomMedianBlur struct {
	Kernel Arg[Range] // 3 to 7 if unset
}

func (RandomMedianBlur) name() string { return "random_median_blur" }

func (op RandomMedianBlur) build(b *builder) plan.Func {
	kernel := randomKernel(b, op.Kernel, validMedian(b.DType))
	return b.inTraining(func(p *plan.Plan) error {
		median(p, kernel(p))
		return nil
	})
}

func validMedian(dtype raster.DType) func(int) error {
	const mostForFloats = 2*kernels.MaxFloatMedianRadius + 1
	return func(size int) error {
		if dtype == raster.Float32 && size > mostForFloats {
			return fmt.Errorf("must be at most %d for float32, not %d: take a larger median while the image is uint8", mostForFloats, size)
		}
		return validKernel(size)
	}
}

func median(p *plan.Plan, size int) {
	if size > 1 {
		render.AddFilter(p, runMedian, 0).Effect.Radius = size / 2
	}
}

func runMedian(r *render.Renderer, dst kernels.Target, src *raster.Image, s *plan.Stage) error {
	return r.Kernels.Median(dst, src, s.Effect.Radius)
}
