package augment

import (
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/raster"
)

// RandomResizedCrop keeps a random part of the image and resizes it, with torchvision's
// sampler: it tries ten times to fit a part of uniform area and log-uniform aspect
// ratio, and then takes the largest central part whose ratio is allowed. In evaluation
// it always takes that one.
type RandomResizedCrop struct {
	Size  Arg[raster.Size]
	Scale Arg[Range] // the part's share of the area; 0.08 to 1 if unset
	Ratio Arg[Range] // its width over its height; 3/4 to 4/3 if unset

	Method       Method
	Antialias    Arg[bool] // a constant; true if unset
	AlignCorners bool
	Clip         bool
	Arithmetic   Arithmetic
}

func (RandomResizedCrop) name() string { return "random_resized_crop" }

func (op RandomResizedCrop) build(b *builder) plan.Func {
	how := newSampling(b, op.Method, op.Antialias, op.AlignCorners, op.Clip, op.Arithmetic)
	size, random := outputSize(b, op.Size), b.training()
	scale := bind(b, "scale", op.Scale.Or(Range{Lo: 0.08, Hi: 1}), rangeOf(nonNegative))
	ratio := bind(b, "ratio", op.Ratio.Or(Range{Lo: 3.0 / 4, Hi: 4.0 / 3}), rangeOf(validRatio))
	return func(p *plan.Plan) error {
		top, left, part, ok := 0, 0, raster.Size{}, false
		if random {
			top, left, part, ok = drawPart(p, scale.get(p), ratio.get(p), p.Size)
		}
		if !ok {
			part = centralPart(p.Size, ratio.get(p))
			top, left = (p.Size.H-part.H)/2, (p.Size.W-part.W)/2
		}
		p.NotePart(top, left, part)
		p.Window(top, left, part, nil)
		p.Resize(size.get(p), how)
		return nil
	}
}

// drawPart tries ten times to draw a part of the image that is no larger than most.
func drawPart(p *plan.Plan, scale, ratio Range, most raster.Size) (top, left int, part raster.Size, ok bool) {
	lo, hi := exact.Log(ratio.Lo), exact.Log(ratio.Hi)
	for range 10 {
		area := float64(p.Size.H) * float64(p.Size.W) * p.Random.Uniform(scale.Lo, scale.Hi)
		aspect := exact.Exp(p.Random.Uniform(lo, hi))
		h, w := math.RoundToEven(math.Sqrt(area/aspect)), math.RoundToEven(math.Sqrt(area*aspect))
		if h >= 1 && w >= 1 && h <= float64(most.H) && w <= float64(most.W) {
			part = raster.Size{H: int(h), W: int(w)}
			top = p.Random.IntN(p.Size.H - part.H + 1)
			return top, p.Random.IntN(p.Size.W - part.W + 1), part, true
		}
	}
	return 0, 0, part, false
}

// centralPart returns the largest size within s whose aspect ratio is allowed.
func centralPart(s raster.Size, ratio Range) raster.Size {
	h, w := float64(s.H), float64(s.W)
	switch {
	case w/h < ratio.Lo:
		s.H = max(int(math.RoundToEven(w/ratio.Lo)), 1)
	case w/h > ratio.Hi:
		s.W = max(int(math.RoundToEven(h*ratio.Hi)), 1)
	}
	return s
}
