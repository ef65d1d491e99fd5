package augment

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/raster"
)

// Bucket takes the size whose aspect ratio is nearest to the upright image's, by its logarithm, or the first
// of two that are as near. It resizes the image to cover that size, and crops at a uniform position.
// In evaluation it keeps the middle.
//
// A loader makes each batch of one size. No other step may change the size, and the partners
// of a mix take that of the sample.
type Bucket struct {
	Sizes []raster.Size

	Method    Method
	Antialias Arg[bool] // a constant; true if unset
}

func (Bucket) name() string { return "bucket" }

func (op Bucket) build(b *builder) plan.Func {
	how, sizes, random := newSampling(b, op.Method, op.Antialias, false, false, ""), slices.Clone(op.Sizes), b.training()
	b.setBuckets(sizes)
	return func(p *plan.Plan) error {
		if p.Bucket == (raster.Size{}) {
			p.Bucket = sizes[nearestAspect(sizes, p.Size)]
		}
		size := p.Bucket
		h, w := cover(p.Size, size)
		top, left := cropOffset(p, h-float64(size.H), random), cropOffset(p, w-float64(size.W), random)
		p.Note("height, width", float64(size.H), float64(size.W))
		p.Note("top, left", top, left)
		if h == float64(p.Size.H) && w == float64(p.Size.W) {
			p.Window(int(top), int(left), size, nil)
			return nil
		}
		// Only the crop is resized, since the whole of a thin image could be over the limits.
		spanning, down, across := how, float64(p.Size.H), float64(p.Size.W)
		spanning.Span = Rect{
			Top: top * down / h, Bottom: (top + float64(size.H)) * down / h,
			Left: left * across / w, Right: (left + float64(size.W)) * across / w,
		}
		p.Resize(size, spanning)
		return nil
	}
}

// nearestAspect returns the first of the sizes whose aspect ratio is nearest to that of s. The distance
// between two logarithms grows with the greater ratio over the lesser, so whole numbers decide it exactly.
func nearestAspect(sizes []raster.Size, s raster.Size) (nearest int) {
	var bestNum, bestDen uint64 = 1, 0
	for i, size := range sizes {
		a, b := uint64(s.W)*uint64(size.H), uint64(s.H)*uint64(size.W)
		num, den := max(a, b), min(a, b)
		hi, lo := bits.Mul64(num, bestDen)
		bestHi, bestLo := bits.Mul64(bestNum, den)
		if cmp.Or(cmp.Compare(hi, bestHi), cmp.Compare(lo, bestLo)) < 0 {
			nearest, bestNum, bestDen = i, num, den
		}
	}
	return nearest
}

// cover returns the least size of s's aspect ratio that covers inner, in whole pixels.
func cover(s, inner raster.Size) (h, w float64) {
	scaled := func(side, num, den int) float64 { return math.RoundToEven(float64(side) * float64(num) / float64(den)) }
	return max(scaled(s.H, inner.W, s.W), float64(inner.H)), max(scaled(s.W, inner.H, s.H), float64(inner.W))
}

// cropOffset returns a whole number from 0 to margin: a uniform one, or else the half.
func cropOffset(p *plan.Plan, margin float64, random bool) float64 {
	if !random {
		return math.Floor(margin / 2)
	}
	return min(math.Floor(p.Random.Float64()*(margin+1)), margin)
}
