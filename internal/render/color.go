package render

import (
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A Color is an op's change to each pixel on its own. It defines dst, just before its pass runs.
type Color func(dst *kernels.Color, c *Colorist, amount float64) error

// AddColor adds a change of colour to a plan, and returns its stage for further arguments.
func AddColor(p *plan.Plan, set Color, amount float64) *plan.Stage {
	return p.Affect(plan.ColorStage, set, amount)
}

// AddMeasuredColor is AddColor for a change that depends on all the pixels which reach it.
func AddMeasuredColor(p *plan.Plan, set Color, amount float64) {
	p.Affect(plan.ColorStage, set, amount).Effect.Measures = true
}

// A Colorist turns a pass's colour stages into kernels' terms. Its exported fields are for a [Color] to use.
type Colorist struct {
	Channels int
	DType    raster.DType
	Pixels   *raster.Image // those that reach a stage which measures them
	Effect   *plan.Effect  // of the stage that is being set

	// Scratch. Values has an element for each channel.
	Values, More []float64
	Counts       [][256]int64
	Tables       [][256]byte

	alpha  Alpha
	colors []kernels.Color // the first is kept for keepOpaque
}

func (c *Colorist) prepare(stages []*plan.Stage, channels int, dtype raster.DType, a Alpha, pixels *raster.Image) ([]kernels.Color, error) {
	if len(stages) == 0 && !a.Present() {
		return nil, nil
	}
	c.Channels, c.DType, c.alpha, c.Pixels = channels, dtype, a, pixels
	c.Values = slice.Resize(c.Values, channels)
	c.colors = slice.Resize(c.colors, 1+len(stages))
	for i, s := range stages {
		change := &c.colors[1+i]
		c.Effect = &s.Effect
		if err := s.Effect.Run.(Color)(change, c, s.Effect.Amount); err != nil {
			return nil, sample.InField(s.Path, err)
		}
		if a.Present() {
			change.KeepAlpha()
		}
	}
	return c.colors[1:], nil
}

// keepOpaque returns a target, which has the prepared colours, for filtering an opaque image. In
// float32 a filter's weights do not add up to exactly 1.
func (c *Colorist) keepOpaque(dst kernels.Target) kernels.Target {
	if c.DType != raster.Float32 {
		return dst
	}
	c.colors[0].SetOpaque(c.Channels, c.alpha.Alpha)
	return dst.Recolor(c.colors)
}
