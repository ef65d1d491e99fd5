package augment

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// Patchify stores the image as square patches, row by row, in an array of [patches, values]. A patch
// is (frame, y, x, channel), or with [NCHW] (channel, frame, y, x). Zeros pad the patches to a
// budget: see [Output]. The arrays patch_valid, patch_grid and patch_positions say which are real, and where.
//
// The image's sides must be multiples of Size·Merge. Only Rescale and Normalize may follow. Its arguments are constants.
type Patchify struct {
	Size   Arg[int]
	Merge  Arg[int] // each square of so many patches a side is stored together, and is one token; 1 if unset
	Pool   Arg[int] // the same for counting tokens, but the order stays; 1 if unset
	Frames Arg[int] // copies of each patch, for a model that takes video; 1 if unset
}

func (Patchify) name() string { return "patchify" }

func (op Patchify) build(b *builder) plan.Func {
	const most = 64
	side := constantOf(b, "size", op.Size, between(1, 1<<12))
	merge, pool := constantOf(b, "merge", op.Merge.Or(1), between(1, most)), constantOf(b, "pool", op.Pool.Or(1), between(1, most))
	cells := kernels.Cells{Size: raster.Size{H: side, W: side}, Merge: merge, Frames: constantOf(b, "frames", op.Frames.Or(1), between(1, most))}
	if b.err != nil {
		return nil
	}
	grid := func(s raster.Size) (raster.Size, error) {
		if multiple := side * merge; s.H%multiple != 0 || s.W%multiple != 0 {
			return s, fmt.Errorf("the image's size, %v, is not a multiple of %d: put resize_to_fit or pad_to_multiple before", s, multiple)
		}
		return raster.Size{H: s.H / side, W: s.W / side}, nil
	}
	least, budget := int64(merge*merge), b.mostPixels/int64(side*side)
	if b.Sized() {
		g, err := grid(b.Size)
		b.fail("", err)
		budget = int64(g.H) * int64(g.W)
		least = budget
	}
	b.setCut(&cut{
		Cut:    render.Cut{Cells: cells, Noun: "patches", PerToken: merge * merge * pool * pool},
		prefix: "patch", flat: true, least: least, budget: budget,
	})
	return func(p *plan.Plan) (err error) {
		p.Cells.Grid, err = grid(p.Size)
		p.Cells.Total = p.Cells.Grid.H * p.Cells.Grid.W
		return err
	}
}
