package augment

import (
	"fmt"
	"image"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/raster"
)

// A Half is one side of an image.
type Half string

// The halves. HalfLeft is the default.
const (
	HalfLeft  Half = "left"
	HalfRight Half = "right"
)

// SplitPair cuts a side-by-side picture in two. One half goes on as the image, and the other
// as one of [Targets.Images]. An odd width loses its middle column. It must be the first step.
type SplitPair struct {
	Image  Half   // which half is the image
	Target string // the name of the other
}

func (SplitPair) name() string { return "split_pair" }

func (op SplitPair) build(b *builder) plan.Func {
	if b.at.Name != "" {
		b.failf("", "cannot be in a branch: put it first in the shared steps")
	}
	b.requireOutermost("every sample has both halves")
	if b.previous != nil {
		b.failf("", "must be the first step")
	}
	target := imageLayer(b.pipeline.program.Layers, op.Target)
	if target == nil {
		b.failf("target", "must name one of targets.images, not %q", op.Target)
		return nil
	}
	half := choose(b, "image", op.Image, HalfLeft, HalfRight)
	b.reshape()
	if b.Sized() {
		b.fail("", checkPair(b.Size))
		b.Size.W /= 2
	}
	// The target sees the picture so shifted that the image's window shows the other half.
	target.Shift = func(pair raster.Size) image.Point {
		own, other := half.starts(pair.W)
		return image.Pt(other-own, 0)
	}
	return func(p *plan.Plan) error {
		if err := checkPair(p.Size); err != nil {
			return err
		}
		// No reduced pixel may straddle a cut, which would leak the target into the image.
		width := p.Size.W / 2
		cuts := width | (p.Size.W - width)
		p.MaxReduction = min(p.MaxReduction, cuts&-cuts)

		own, _ := half.starts(p.Size.W)
		p.Window(0, own, raster.Size{H: p.Size.H, W: width}, nil)
		return nil
	}
}

// starts returns the first column of a half, and of the other.
func (h Half) starts(width int) (own, other int) {
	if h == HalfRight {
		return width - width/2, 0
	}
	return 0, width - width/2
}

func checkPair(size raster.Size) error {
	if size.W < 2 {
		return fmt.Errorf("an image of size %v has no two halves", size)
	}
	return nil
}
