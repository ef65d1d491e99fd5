package augment

import (
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// outputSize binds the size that a step leaves.
func outputSize(b *builder, size Arg[raster.Size]) param[raster.Size] {
	q := bind(b, "size", size, validSize)
	b.setSize(q.constant())
	return q
}

// crop keeps a part that must lie inside the image.
func crop(p *plan.Plan, top, left int, size raster.Size) error {
	if err := checkInside(top, left, size, p.Size); err != nil {
		return err
	}
	p.Window(top, left, size, nil)
	return nil
}

func checkInside(top, left int, size, outer raster.Size) error {
	if top < 0 || left < 0 || top > outer.H-size.H || left > outer.W-size.W {
		return fmt.Errorf("a crop of size %v at top %d, left %d leaves the image, whose size is %v", size, top, left, outer)
	}
	return nil
}

// checkFits refuses a crop that is larger than the image.
func checkFits(size, outer raster.Size) error {
	if size.H > outer.H || size.W > outer.W {
		return fmt.Errorf("a crop of size %v does not fit in the image, whose size is %v", size, outer)
	}
	return nil
}

// CropToBoundingBox keeps a part of the image. One that leaves the image is an error.
type CropToBoundingBox struct {
	Top, Left Arg[int] // 0 if unset
	Size      Arg[raster.Size]
}

func (CropToBoundingBox) name() string { return "crop_to_bounding_box" }

func (op CropToBoundingBox) build(b *builder) plan.Func {
	in := b.Shape
	top, left := bind(b, "top", op.Top.Or(0), validPosition), bind(b, "left", op.Left.Or(0), validPosition)
	size := outputSize(b, op.Size)
	if in.Sized() && b.Sized() {
		y, _ := top.constant()
		x, _ := left.constant()
		b.fail("", checkInside(y, x, b.Size, in.Size))
	}
	return func(p *plan.Plan) error { return crop(p, top.get(p), left.get(p), size.get(p)) }
}

// CropAt keeps the part of the image around a point, moved as needed to stay inside.
// Its corner is the pixel that holds the point, less half the size rounded down.
type CropAt struct {
	Center Arg[Point]
	Size   Arg[raster.Size]
}

func (CropAt) name() string { return "crop_at" }

func (op CropAt) build(b *builder) plan.Func {
	in := b.Shape
	center, sizes := bind(b, "center", op.Center, sample.CheckPoint), outputSize(b, op.Size)
	if in.Sized() {
		b.fail("size", checkFits(b.Size, in.Size))
	}
	corner := func(center float64, side, outer int) int {
		return int(min(max(math.Floor(center)-float64(side/2), 0), float64(outer-side)))
	}
	return func(p *plan.Plan) error {
		c, size := center.get(p), sizes.get(p)
		if err := checkFits(size, p.Size); err != nil {
			return err
		}
		return crop(p, corner(c.Y, size.H, p.Size.H), corner(c.X, size.W, p.Size.W), size)
	}
}

// A Rounding says where a central crop goes when the margin is odd, or how [ResizeToFit] comes to whole pixels.
type Rounding string

// The roundings. RoundingFloor is TensorFlow's, and the default; RoundingHalfEven is torchvision's.
const (
	RoundingFloor          Rounding = "floor"
	RoundingHalfEven       Rounding = "half_even"
	RoundingHalfUp         Rounding = "half_up"          // only for ResizeToFit
	RoundingFloorPadBefore Rounding = "floor_pad_before" // only for CenterCrop: floor, but an odd pixel of padding goes before the image
)

// offset returns where a central side starts in outer: before it, if side is longer.
func (r Rounding) offset(side, outer int) int {
	margin := outer - side
	if r == RoundingHalfEven && margin%4 == 3 {
		return margin/2 + 1
	}
	if r == RoundingFloorPadBefore {
		return margin >> 1
	}
	return margin / 2
}

// CenterCrop keeps the middle of the image, and pads where the image is smaller.
type CenterCrop struct {
	Size     Arg[raster.Size]
	Rounding Rounding
	Value    []float64 // of the padding: one number, or one for each channel; 0 if empty
}

func (CenterCrop) name() string { return "center_crop" }

func (op CenterCrop) build(b *builder) plan.Func {
	sizes, pixel := outputSize(b, op.Size), b.paint("value", op.Value)
	rounding := choose(b, "rounding", op.Rounding, RoundingFloor, RoundingHalfEven, RoundingFloorPadBefore)
	return func(p *plan.Plan) error {
		size := sizes.get(p)
		p.Window(rounding.offset(size.H, p.Size.H), rounding.offset(size.W, p.Size.W), size, pixel)
		return nil
	}
}

// RandomCrop keeps a part of the image, at a uniform position. In evaluation it keeps
// the middle.
type RandomCrop struct {
	Size        Arg[raster.Size]
	Padding     int       // added on every side first
	PadIfNeeded bool      // put a smaller image at a uniform position; it is an error otherwise
	Value       []float64 // of the padding
}

func (RandomCrop) name() string { return "random_crop" }

func (op RandomCrop) build(b *builder) plan.Func {
	in, random := b.Shape, b.training()
	sizes, pixel := outputSize(b, op.Size), b.paint("value", op.Value)
	b.fail("padding", validPosition(op.Padding))
	fits := func(size, image raster.Size) error {
		err := checkFits(size, raster.Size{H: image.H + 2*op.Padding, W: image.W + 2*op.Padding})
		if err == nil || op.PadIfNeeded {
			return nil
		}
		return fmt.Errorf("%w with its padding: resize it first, or set pad_if_needed", err)
	}
	if in.Sized() {
		b.fail("size", fits(b.Size, in.Size))
	}
	offset := func(p *plan.Plan, side, outer int) int {
		if !random {
			return RoundingFloor.offset(side, outer)
		}
		room := outer + 2*op.Padding - side
		return min(room, 0) + p.Random.IntN(max(room, -room)+1) - op.Padding
	}
	return func(p *plan.Plan) error {
		size := sizes.get(p)
		if err := fits(size, p.Size); err != nil {
			return err
		}
		top := offset(p, size.H, p.Size.H)
		left := offset(p, size.W, p.Size.W)
		p.NotePart(top, left, size)
		p.Window(top, left, size, pixel)
		return nil
	}
}
