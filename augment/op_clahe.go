package augment

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// CLAHE is contrast-limited adaptive histogram equalisation, as OpenCV does it. Like Albumentations,
// it changes RGB by the L of Lab.
type CLAHE struct {
	ClipLimit Arg[float64]     // the most that a level counts in a tile, over the mean; 0 for no limit
	Grid      Arg[raster.Size] // rows and columns of tiles, up to 256; 8 by 8 if unset
}

func (CLAHE) name() string { return "clahe" }

func (op CLAHE) build(b *builder) plan.Func {
	return withAmount(b, "clip_limit", op.ClipLimit, nonNegative, newCLAHE(b, op.Grid))
}

// RandomCLAHE is [CLAHE] with a uniform clip limit.
type RandomCLAHE struct {
	ClipLimit Arg[Range] // 1 to 4 if unset
	Grid      Arg[raster.Size]
}

func (RandomCLAHE) name() string { return "random_clahe" }

func (op RandomCLAHE) build(b *builder) plan.Func {
	return withRange(b, "clip_limit", op.ClipLimit.Or(Range{Lo: 1, Hi: 4}), nonNegative, newCLAHE(b, op.Grid))
}

func newCLAHE(b *builder, a Arg[raster.Size]) func(p *plan.Plan, clipLimit float64) {
	b.requireWhite()
	b.requireColor()
	grid := bind(b, "grid", a.Or(raster.Size{H: 8, W: 8}), func(s raster.Size) error {
		if min(s.H, s.W) < 1 || max(s.H, s.W) > kernels.MaxTiles {
			return fmt.Errorf("must have from 1 to %d rows and columns of tiles, not %v", kernels.MaxTiles, s)
		}
		return nil
	})
	return func(p *plan.Plan, clipLimit float64) {
		tiles := grid.get(p)
		render.AddFilter(p, runCLAHE, clipLimit).Effect.More = [4]float64{float64(tiles.H), float64(tiles.W)}
	}
}

func runCLAHE(r *render.Renderer, dst kernels.Target, src *raster.Image, s *plan.Stage) error {
	e := &s.Effect
	return r.Kernels.CLAHE(dst, src, e.Amount, raster.Size{H: int(e.More[0]), W: int(e.More[1])})
}
