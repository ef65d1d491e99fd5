package augment

import (
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
)

// ToBGR swaps red and blue, so that later steps list their numbers blue first, as Caffe and Detectron2 do.
// Straight before [Rescale] or [Normalize] it costs nothing. It goes to the same further images as those do.
type ToBGR struct{}

func (ToBGR) name() string { return "to_bgr" }

func (ToBGR) build(b *builder) plan.Func {
	if b.Channels != 3 && b.Channels != 4 {
		b.failf("", "needs 3 or 4 channels, not %d", b.Channels)
	}
	b.lastSwap = b.step
	return func(p *plan.Plan) error {
		render.AddColor(p, setSwap, 0).Effect.Scales = true
		return nil
	}
}

func setSwap(dst *kernels.Color, c *render.Colorist, _ float64) error {
	dst.SetSwap(c.DType, c.Channels)
	return nil
}

// takeOverSwap reports whether the step before is a [ToBGR], which then leaves its work to the caller.
func (b *builder) takeOverSwap() bool {
	if b.previous == nil || b.previous != b.lastSwap {
		return false
	}
	b.previous.Plan = func(*plan.Plan) error { return nil }
	return true
}
