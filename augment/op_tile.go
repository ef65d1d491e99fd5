package augment

import (
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A TileRule says which grid an image takes, and how it is brought to that.
type TileRule string

// The rules. Without one the image keeps its scale, and is padded at its bottom and right to whole tiles.
const (
	// TileByResolution takes the grid that keeps the most pixels, and then wastes the fewest. The image
	// is fitted to it, and centred.
	TileByResolution TileRule = "resolution"

	// TileByAspect takes the grid of the nearest aspect ratio, and of those the largest that the image
	// half fills. The image is stretched to it.
	TileByAspect TileRule = "aspect"

	// TileByScale takes the grid that would enlarge the image the least, or else shrink it the least.
	// The image is enlarged to at most one tile, and lies at the top left.
	TileByScale TileRule = "scale"
)

// A Thumbnail says where a tile of the whole image goes.
type Thumbnail string

// The places. There is no thumbnail by default.
const (
	ThumbnailFirst Thumbnail = "first"
	ThumbnailLast  Thumbnail = "last"
)

// Tile stores the image as a grid of tiles, row by row, along an axis of their own. Zeros pad them to the most
// that it allows. The arrays tile_valid, tile_grid and tile_positions say which are real, and where.
// Boxes and the transform belong to the whole grid.
//
// Set Grids or MaxTiles. Only Rescale and Normalize may follow. Its arguments are constants.
type Tile struct {
	Size     Arg[raster.Size]
	Rule     TileRule
	Grids    [][2]int // rows and columns, for a Rule to choose from
	MinTiles Arg[int] // with MaxTiles: every grid in that range; 1 if unset
	MaxTiles Arg[int] // without the thumbnail

	Thumbnail       Thumbnail // the image that reaches this step, resized to one tile
	AlwaysThumbnail bool      // even beside a single tile
	Value           []float64 // of the padding inside tiles

	Method     Method
	Antialias  Arg[bool] // a constant; true if unset
	Arithmetic Arithmetic
}

func (Tile) name() string { return "tile" }

func (op Tile) splits() bool { return op.Thumbnail != "" }

const maxTiles = 1024

func (op Tile) build(b *builder) plan.Func {
	how := newSampling(b, op.Method, op.Antialias, false, false, op.Arithmetic)
	t := tiling{size: constantOf(b, "size", op.Size, validSize), rule: choose(b, "rule", op.Rule, "", TileByResolution, TileByAspect, TileByScale)}
	thumbnail, paint := choose(b, "thumbnail", op.Thumbnail, "", ThumbnailFirst, ThumbnailLast), b.paint("value", op.Value)
	op.listGrids(b, &t)
	if thumbnail != "" && len(b.config.Branches) > 0 {
		b.failf("thumbnail", "does not go with branches: make it a branch of its own")
	}
	if op.AlwaysThumbnail && thumbnail == "" {
		b.failf("always_thumbnail", "needs thumbnail")
	}
	thumbnails := func(tiles int) int {
		if thumbnail == "" || tiles == 1 && !op.AlwaysThumbnail {
			return 0
		}
		return 1
	}
	least := t.most
	for _, grid := range t.grids {
		least = min(least, grid.H*grid.W)
	}
	b.setSize(raster.Size{}, false)
	b.setCut(&cut{
		Cut:    render.Cut{Cells: kernels.Cells{Size: t.size, Merge: 1, Frames: 1}, Noun: "tiles", PerToken: 1},
		prefix: "tile", least: int64(least + thumbnails(least)), budget: int64(t.most + thumbnails(t.most)), thumbnail: thumbnail != "",
	})
	return func(p *plan.Plan) error {
		grid, id, err := t.choose(p.Size)
		if err != nil {
			return err
		}
		tiles := grid.H * grid.W
		p.Cells = plan.Cells{Grid: grid, GridID: id, Total: tiles + thumbnails(tiles)}
		if p.Thumbnail {
			p.Cells.Grid = raster.Size{H: thumbnails(tiles), W: 1}
			if thumbnail == ThumbnailLast {
				p.Cells.First = tiles
			}
			p.Resize(t.size, how)
			return nil
		}
		if thumbnail == ThumbnailFirst {
			p.Cells.First = thumbnails(tiles)
		}
		canvas, anchor := t.canvas(grid), AnchorTopLeft
		p.Resize(t.content(p.Size, canvas), how)
		if t.rule == TileByResolution {
			anchor = AnchorCenter
		}
		anchor.place(p, canvas, paint)
		return nil
	}
}

// listGrids checks the grids, or lists those of a range: by rows, and then by columns.
func (op *Tile) listGrids(b *builder, t *tiling) {
	b.exactlyOne("grids or max_tiles", len(op.Grids) > 0, op.MaxTiles.IsSet())
	switch {
	case len(op.Grids) > 0 && (t.rule == "" || op.MinTiles.IsSet()):
		b.failf("grids", "needs a rule, and does not go with min_tiles")
	case len(op.Grids) > maxTiles:
		b.failf("grids", "has %d, over the limit of %d", len(op.Grids), maxTiles)
	case op.MinTiles.IsSet() && t.rule == "":
		b.failf("min_tiles", "needs a rule")
	}
	for _, g := range op.Grids {
		if min(g[0], g[1]) < 1 || max(g[0], g[1]) > maxTiles || g[0]*g[1] > maxTiles {
			b.failf("grids", "must be rows and columns of 1 to %d tiles, not %v", maxTiles, g)
		}
		t.grids, t.most = append(t.grids, raster.Size{H: g[0], W: g[1]}), max(t.most, g[0]*g[1])
	}
	if op.MaxTiles.IsSet() {
		t.most = constantOf(b, "max_tiles", op.MaxTiles, between(1, maxTiles))
		least := constantOf(b, "min_tiles", op.MinTiles.Or(1), between(1, t.most))
		for rows := 1; rows <= t.most && b.err == nil; rows++ {
			for columns := arith.CeilDiv(least, rows); rows*columns <= t.most; columns++ {
				t.grids = append(t.grids, raster.Size{H: rows, W: columns})
			}
		}
	}
	if b.err == nil && int64(t.most)*int64(max(t.size.H, t.size.W)) > raster.MaxSide {
		b.failf("size", "%d such tiles in a row are over the limit of %d pixels", t.most, raster.MaxSide)
	}
	t.tried = slices.Clone(t.grids)
	if op.MaxTiles.IsSet() && t.rule == TileByAspect {
		slices.SortFunc(t.tried, func(a, b raster.Size) int { return (a.H*a.W-b.H*b.W)*maxTiles + a.W - b.W })
	}
}

// A tiling chooses grids.
type tiling struct {
	size  raster.Size
	rule  TileRule
	most  int
	grids []raster.Size // in the order that numbers them
	tried []raster.Size // in the order that settles ties
}

func (t *tiling) canvas(grid raster.Size) raster.Size {
	return raster.Size{H: grid.H * t.size.H, W: grid.W * t.size.W}
}

// choose returns an image's grid, and its number from 1.
func (t *tiling) choose(s raster.Size) (grid raster.Size, id int, err error) {
	if t.rule == "" {
		grid = raster.Size{H: arith.CeilDiv(s.H, t.size.H), W: arith.CeilDiv(s.W, t.size.W)}
		if tiles := int64(grid.H) * int64(grid.W); tiles > int64(t.most) {
			err = fmt.Errorf("an image of size %v takes %d tiles, but max_tiles is %d", s, tiles, t.most)
		}
		return grid, slices.Index(t.grids, grid) + 1, err
	}
	grid = t.tried[0]
	for _, other := range t.tried[1:] {
		if t.prefers(other, grid, float64(s.H), float64(s.W)) {
			grid = other
		}
	}
	return grid, slices.Index(t.grids, grid) + 1, nil
}

// prefers reports whether a grid suits an image better than the best so far.
func (t *tiling) prefers(grid, best raster.Size, h, w float64) bool {
	area := func(g raster.Size) float64 { return float64(t.canvas(g).H) * float64(t.canvas(g).W) }
	scale := func(g raster.Size) float64 { return min(float64(t.canvas(g).H)/h, float64(t.canvas(g).W)/w) }
	switch t.rule {
	case TileByResolution:
		kept := func(g raster.Size) float64 { return min(math.Floor(h*scale(g))*math.Floor(w*scale(g)), h*w) }
		return kept(grid) > kept(best) || kept(grid) == kept(best) && area(grid) < area(best)
	case TileByAspect:
		off := func(g raster.Size) float64 { return math.Abs(w/h - float64(g.W)/float64(g.H)) }
		return off(grid) < off(best) || off(grid) == off(best) && h*w > area(grid)/2
	default:
		if scale(grid) == scale(best) {
			return area(grid) < area(best)
		}
		return scale(best) < 1 && scale(grid) > scale(best) || 1 <= scale(grid) && scale(grid) < scale(best)
	}
}

// content returns the size that an image has on its canvas.
func (t *tiling) content(s, canvas raster.Size) raster.Size {
	box, round := canvas, math.Ceil
	switch t.rule {
	case TileByAspect:
		return canvas
	case TileByScale:
		box, round = raster.Size{H: min(max(s.H, t.size.H), canvas.H), W: min(max(s.W, t.size.W), canvas.W)}, math.Floor
	case TileByResolution:
	default:
		return s
	}
	down, across := float64(box.H)/float64(s.H), float64(box.W)/float64(s.W)
	if across < down {
		return raster.Size{H: min(max(int(round(float64(s.H)*across)), 1), box.H), W: box.W}
	}
	return raster.Size{H: box.H, W: min(max(int(round(float64(s.W)*down)), 1), box.W)}
}
