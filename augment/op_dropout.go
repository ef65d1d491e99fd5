package augment

import (
	"cmp"
	"errors"
	"image"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

const maxHoles = 4096

// CoarseDropout paints over several rectangles, each of a uniform height, width and place. A range of sides
// that ends below 1 is in shares of the image's, and any other in pixels. Boxes and keypoints are left as they are.
type CoarseDropout struct {
	Holes         Arg[Range] // how many; 1 to 2 if unset
	Height, Width Arg[Range] // 0.1 to 0.2 if unset
	Overhang      bool       // a hole's centre lies anywhere, as in Cutout, and not the whole hole inside
	Value         []float64  // one number, or one for each channel; 0 if empty
	FillMask      bool       // paint the mask too, with its fill
}

func (CoarseDropout) name() string { return "coarse_dropout" }

func (op CoarseDropout) build(b *builder) plan.Func {
	counts := bind(b, "holes", op.Holes.Or(Range{Lo: 1, Hi: 2}), rangeOf(func(v float64) error { return cmp.Or(wholeNumber(v), between(0.0, maxHoles)(v)) }))
	tenthToFifth := Range{Lo: 0.1, Hi: 0.2}
	heights, widths := bind(b, "height", op.Height.Or(tenthToFifth), validHoleSides), bind(b, "width", op.Width.Or(tenthToFifth), validHoleSides)
	if op.FillMask && b.config.Targets.Mask == nil {
		b.failf("fill_mask", "there is no mask: declare targets.mask")
	}
	paint, run := b.paint("value", op.Value), render.Filter(op.run)
	return b.inTraining(func(p *plan.Plan) error {
		count, height, width := counts.get(p), heights.get(p), widths.get(p)
		n := p.Whole("holes", int(count.Lo), int(count.Hi))
		if n == 0 {
			return nil
		}
		s := render.AddFilter(p, run, float64(n))
		s.Area.Paint, s.Effect.Masks, s.Effect.More = paint, op.FillMask, [...]float64{height.Lo, height.Hi, width.Lo, width.Hi}
		for i := 0; i < n && p.Draws != nil; i++ {
			hole := op.drawHole(&p.Random, s)
			p.NotePart(hole.Min.Y, hole.Min.X, plan.SizeOf(hole))
		}
		return nil
	})
}

func validHoleSides(r Range) error {
	if err := rangeOf(between(0.0, raster.MaxSide))(r); err != nil || r.Hi < 1 {
		return err
	}
	if cmp.Or(wholeNumber(r.Lo), wholeNumber(r.Hi)) != nil {
		return errors.New("must be shares of the image that are below 1, or whole pixels")
	}
	return nil
}

// run draws the holes from the stage's own copy of the stream, so that each layer gets the same.
func (op CoarseDropout) run(r *render.Renderer, dst kernels.Target, src *raster.Image, s *plan.Stage) error {
	random, err := s.Effect.Random, r.Kernels.Orient(dst, src, raster.Orientation{})
	for i := 0; i < int(s.Effect.Amount) && err == nil; i++ {
		if hole := op.drawHole(&random, s); !hole.Empty() {
			err = r.Kernels.Fill(dst.Crop(hole), r.PixelOf(s.Area.Paint))
		}
	}
	return err
}

func (op CoarseDropout) drawHole(random *rng.Stream, s *plan.Stage) image.Rectangle {
	sides := &s.Effect.More
	top, bottom := op.drawSpan(random, sides[0], sides[1], s.Size.H)
	left, right := op.drawSpan(random, sides[2], sides[3], s.Size.W)
	return image.Rect(left, top, right, bottom)
}

// drawSpan draws where a hole starts and ends along an axis of n pixels.
func (op CoarseDropout) drawSpan(random *rng.Stream, lo, hi float64, n int) (from, to int) {
	var side int
	if hi < 1 {
		side = int(random.Uniform(lo, hi) * float64(n))
	} else {
		least, most := min(int(lo), n), min(int(hi), n)
		side = least + random.IntN(most-least+1)
	}
	if op.Overhang {
		from = random.IntN(n) - side/2
	} else {
		from = random.IntN(n - side + 1)
	}
	return max(from, 0), min(from+side, n)
}
