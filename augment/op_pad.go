package augment

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/raster"
)

// PadToBoundingBox puts the image on a canvas. One that does not fit is an error.
type PadToBoundingBox struct {
	Top, Left Arg[int] // 0 if unset
	Size      Arg[raster.Size]
	Value     []float64 // of the canvas: one number, or one for each channel; 0 if empty
}

func (PadToBoundingBox) name() string { return "pad_to_bounding_box" }

func (op PadToBoundingBox) build(b *builder) plan.Func {
	in := b.Shape
	tops, lefts := bind(b, "top", op.Top.Or(0), validPosition), bind(b, "left", op.Left.Or(0), validPosition)
	sizes, pixel := outputSize(b, op.Size), b.paint("value", op.Value)
	if in.Sized() && b.Sized() {
		top, _ := tops.constant()
		left, _ := lefts.constant()
		b.fail("", checkOnCanvas(top, left, in.Size, b.Size))
	}
	return func(p *plan.Plan) error {
		top, left, size := tops.get(p), lefts.get(p), sizes.get(p)
		if err := checkOnCanvas(top, left, p.Size, size); err != nil {
			return err
		}
		p.Window(-top, -left, size, pixel)
		return nil
	}
}

func checkOnCanvas(top, left int, size, canvas raster.Size) error {
	if top+size.H > canvas.H || left+size.W > canvas.W {
		return fmt.Errorf("an image of size %v at top %d, left %d does not fit a canvas of size %v", size, top, left, canvas)
	}
	return nil
}

// An Anchor says where an image lies on a larger canvas.
type Anchor string

// The anchors. AnchorCenter is the default.
const (
	AnchorCenter  Anchor = "center"
	AnchorTopLeft Anchor = "top_left"
)

// PadToMultiple pads the image until its sides are multiples.
type PadToMultiple struct {
	Multiple Arg[int] // a constant
	Anchor   Anchor
	Value    []float64
}

func (PadToMultiple) name() string { return "pad_to_multiple" }

func (op PadToMultiple) build(b *builder) plan.Func {
	m, pixel := constantOf(b, "multiple", op.Multiple, validSide), b.paint("value", op.Value)
	anchor := choose(b, "anchor", op.Anchor, AnchorCenter, AnchorTopLeft)
	padded := func(s raster.Size) (raster.Size, error) {
		s = raster.Size{H: arith.CeilDiv(s.H, m) * m, W: arith.CeilDiv(s.W, m) * m}
		return s, s.Validate()
	}
	b.followSize(padded)
	return func(p *plan.Plan) error {
		size, err := padded(p.Size)
		if err == nil {
			anchor.place(p, size, pixel)
		}
		return err
	}
}

// place puts the image on a canvas. The padding before a centred one is rounded down.
func (a Anchor) place(p *plan.Plan, canvas raster.Size, paint *plan.Paint) {
	top, left := 0, 0
	if a == AnchorCenter {
		top, left = RoundingFloor.offset(canvas.H, p.Size.H), RoundingFloor.offset(canvas.W, p.Size.W)
	}
	p.Window(top, left, canvas, paint)
}

// Letterbox resizes the image to fit a canvas, keeping its aspect ratio, and pads the rest. The
// content's size is rounded, and the padding before it rounded down.
type Letterbox struct {
	Size   Arg[raster.Size]
	Value  []float64
	Anchor Anchor

	Method       Method
	Antialias    Arg[bool] // a constant; true if unset
	AlignCorners bool
	Clip         bool
	Arithmetic   Arithmetic
}

func (Letterbox) name() string { return "letterbox" }

func (op Letterbox) build(b *builder) plan.Func {
	how := newSampling(b, op.Method, op.Antialias, op.AlignCorners, op.Clip, op.Arithmetic)
	sizes, pixel := outputSize(b, op.Size), b.paint("value", op.Value)
	anchor := choose(b, "anchor", op.Anchor, AnchorCenter, AnchorTopLeft)
	return func(p *plan.Plan) error {
		size := sizes.get(p)
		p.Resize(fitInside(p.Size, size), how)
		anchor.place(p, size, pixel)
		return nil
	}
}

// fitInside returns the largest size of s's aspect ratio within outer.
func fitInside(s, outer raster.Size) raster.Size {
	if int64(s.H)*int64(outer.W) > int64(s.W)*int64(outer.H) {
		return raster.Size{H: outer.H, W: scaleSide(s.W, outer.H, s.H)}
	}
	return raster.Size{H: scaleSide(s.H, outer.W, s.W), W: outer.W}
}

// ScaleJitter is large-scale jitter, for detection. It resizes the image to a uniform multiple of
// the size that fits the canvas, crops what overhangs at a uniform position, and pads at the bottom
// and right. In evaluation the multiple is 1.
type ScaleJitter struct {
	Size  Arg[raster.Size]
	Scale Arg[Range] // 0.1 to 2 if unset
	Value []float64

	Method    Method
	Antialias Arg[bool] // a constant; true if unset
}

func (ScaleJitter) name() string { return "scale_jitter" }

func (op ScaleJitter) build(b *builder) plan.Func {
	how := newSampling(b, op.Method, op.Antialias, false, false, "")
	sizes, pixel, random := outputSize(b, op.Size), b.paint("value", op.Value), b.training()
	scales := bind(b, "scale", op.Scale.Or(Range{Lo: 0.1, Hi: 2}), rangeOf(between(0.001, 1000)))
	return func(p *plan.Plan) error {
		size := sizes.get(p)
		scaled := fitInside(p.Size, size)
		if random {
			scale := p.Uniform("scale", scales.get(p))
			scaled = raster.Size{H: max(int(scale*float64(scaled.H)), 1), W: max(int(scale*float64(scaled.W)), 1)}
		}
		if err := scaled.Validate(); err != nil {
			return err
		}
		p.Resize(scaled, how)
		top := p.Whole("top", 0, max(scaled.H-size.H, 0))
		p.Window(top, p.Whole("left", 0, max(scaled.W-size.W, 0)), size, pixel)
		return nil
	}
}
