package augment

import (
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// MixUp blends the image with a partner's, whose weight is drawn from Beta(Alpha, Alpha).
// Both samples' boxes are kept.
//
// Partners are drawn by the key from [Sample.Partners], and go through the earlier steps
// with draws of their own. The batch tells their indexes, labels, weights and extras.
type MixUp struct {
	Alpha Arg[float64] // 1 if unset
}

func (MixUp) name() string { return "mix_up" }

func (op MixUp) build(b *builder) plan.Func {
	alpha, m := startPairMix(b, op.Alpha)
	m.Blend = true
	if b.config.Targets.Mask != nil {
		b.failf("", "cannot blend a mask's ids: use cut_mix or mosaic")
	}
	return b.inTraining(func(p *plan.Plan) error {
		weight := drawBeta(p, alpha.get(p))
		p.Note("weight", weight)
		return p.Mix(m, p.Size, plan.MixPart{Rect: p.Size.Bounds(), Weight: weight})
	})
}

// CutMix replaces a rectangle with the same one of a partner, as [MixUp] finds it. The
// rectangle's share of the area is drawn from Beta(Alpha, Alpha), its centre is uniform, and
// the partner's weight is what remains of it inside the image.
type CutMix struct {
	Alpha Arg[float64] // 1 if unset
}

func (CutMix) name() string { return "cut_mix" }

func (op CutMix) build(b *builder) plan.Func {
	alpha, m := startPairMix(b, op.Alpha)
	if b.config.Targets.Boxes != nil {
		b.failf("", "would cover objects that keep their boxes: use mix_up or mosaic")
	}
	return b.inTraining(func(p *plan.Plan) error {
		side := math.Sqrt(drawBeta(p, alpha.get(p))) / 2
		half := image.Pt(int(side*float64(p.Size.W)), int(side*float64(p.Size.H)))
		y := p.Random.IntN(p.Size.H)
		center := image.Pt(p.Random.IntN(p.Size.W), y)
		rect := image.Rectangle{Min: center.Sub(half), Max: center.Add(half)}.Intersect(p.Size.Bounds())
		p.NotePart(rect.Min.Y, rect.Min.X, plan.SizeOf(rect))
		return p.Mix(m, p.Size, plan.MixPart{Rect: rect, Weight: shareOf(rect, p.Size)})
	})
}

func startPairMix(b *builder, alpha Arg[float64]) (param[float64], *plan.Mixing) {
	if !b.Sized() && b.bucketedBy == "" {
		b.failf("", "needs images of one size: put a step that fixes it first")
	}
	return bind(b, "alpha", alpha.Or(1), between(0.001, 1e6)), b.mixWith(1, nil)
}

// mixWith starts a step that takes in so many partners.
func (b *builder) mixWith(partners int, paint *plan.Paint) *plan.Mixing {
	if b.at.Name != "" {
		b.failf("", "cannot be in a branch, since a row has one set of partners: put it in the shared steps")
	}
	if b.crops != nil {
		b.failf("", "cannot follow %s, since a row has one set of partners: put it before", b.crops.Path)
	}
	if b.midList {
		b.failf("", "must come first in a nested list, since partners go through only the steps before that list")
	}
	m := &plan.Mixing{Steps: b.earlier, Samples: b.samples, Paint: paint, Floats: b.DType == raster.Float32}
	b.samples *= partners + 1
	if b.samples > plan.MaxSamples {
		b.failf("", "the steps would mix %d samples into one, over the limit of %d", b.samples, plan.MaxSamples)
	}
	return m
}

func shareOf(part image.Rectangle, whole raster.Size) float64 {
	return sample.Whole(plan.SizeOf(part)).Area() / sample.Whole(whole).Area()
}

// Mosaic puts the image and three partners, as [MixUp] finds them, around a random point of a
// canvas, each with a corner on it. What overhangs is cut off. A partner's weight is its
// quadrant's share of the canvas. In evaluation the image is alone, in the middle.
type Mosaic struct {
	Size   Arg[raster.Size] // of the canvas
	Center Arg[Range]       // the point's share of the height and the width; 0.25 to 0.75 if unset
	Value  []float64        // of what no image covers
}

func (Mosaic) name() string { return "mosaic" }

func (op Mosaic) build(b *builder) plan.Func {
	m, random := b.mixWith(3, b.paint("value", op.Value)), b.training()
	sizes, centers := outputSize(b, op.Size), bind(b, "center", op.Center.Or(Range{Lo: 0.25, Hi: 0.75}), rangeOf(between(0.0, 1)))
	return func(p *plan.Plan) error {
		size := sizes.get(p)
		if !random {
			p.Window(RoundingFloor.offset(size.H, p.Size.H), RoundingFloor.offset(size.W, p.Size.W), size, m.Paint)
			return nil
		}
		y := max(int(p.Uniform("center y", centers.get(p))*float64(size.H)), 1)
		c := image.Pt(max(int(p.Uniform("center x", centers.get(p))*float64(size.W)), 1), y)
		quadrant := func(rect image.Rectangle, atEnd image.Point) plan.MixPart {
			return plan.MixPart{Rect: rect, Weight: shareOf(rect, size), Anchor: c, AtEnd: atEnd}
		}
		p.Window(p.Size.H-c.Y, p.Size.W-c.X, raster.Size{H: c.Y, W: c.X}, m.Paint)
		return p.Mix(m, size,
			quadrant(image.Rect(c.X, 0, size.W, c.Y), image.Pt(0, 1)),
			quadrant(image.Rect(0, c.Y, c.X, size.H), image.Pt(1, 0)),
			quadrant(image.Rect(c.X, c.Y, size.W, size.H), image.Pt(0, 0)))
	}
}

// drawBeta draws from Beta(alpha, alpha), as the share of one of two gamma variates. They are
// kept as logarithms, since for a small alpha they underflow.
func drawBeta(p *plan.Plan, alpha float64) float64 {
	first := drawLogGamma(p, alpha)
	return 1 / (1 + exact.Exp(drawLogGamma(p, alpha)-first))
}

// drawLogGamma draws the logarithm of a gamma variate by Marsaglia and Tsang's method: one of
// shape alpha+1, times a uniform value to the power 1/alpha.
func drawLogGamma(p *plan.Plan, alpha float64) float64 {
	logUniform := func() float64 { return exact.Log(1 - p.Random.Float64()) }
	d := alpha + 2.0/3
	for {
		x := p.Random.Normal()
		root := 1 + x/math.Sqrt(9*d)
		if v := float64(root * root * root); root > 0 && logUniform() < exact.MulAdd(x, x/2, d*(1-v+exact.Log(v))) {
			return exact.Log(d*v) + logUniform()/alpha
		}
	}
}
