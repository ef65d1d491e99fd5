package modelconfig

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fixpix/fixpix/internal/base/arith"
)

// This file has the families that make tiles.

// tileStep cuts up to most tiles by a rule, and scales them. keys are those that set how many there are.
func (w *writer) tileStep(tile pair, keys string, most int, rule string, args ...any) {
	w.limit(keys, most, tile.h, tile.w)
	w.step("tile", "size: %v, %s, %s", tile, fmt.Sprintf(rule, args...), w.sampling())
	w.scale()
	w.setOutput("layout", "nchw")
}

func writeLLaVANeXT(w *writer) {
	tile := cmp.Or(w.size.exact, square(w.size.shortest))
	if !w.need("image_grid_pinpoints", w.canvases != nil) {
		return
	}
	if !tile.isSet() || tile.h != tile.w || w.size.longest > 0 || cmp.Or(w.cropSize, tile) != tile {
		w.failf("size and crop_size must be one square, since no step resizes or crops tiles")
		return
	}
	grids, most := make([]string, len(w.canvases)), 0
	for i, canvas := range w.canvases {
		if canvas.h%tile.h != 0 || canvas.w%tile.w != 0 {
			w.failf("image_grid_pinpoints has %v, which is not made of whole tiles of %v", canvas, tile)
		}
		grid := pair{canvas.h / tile.h, canvas.w / tile.w}
		grids[i], most = grid.String(), max(most, grid.h*grid.w)
	}
	w.tileStep(tile, "image_grid_pinpoints", most, "rule: resolution, grids: [%s], thumbnail: first, always_thumbnail: true", strings.Join(grids, ", "))
	w.setOutput("join", "largest")
	w.array("image_sizes", "source_size", "int64")
}

func writeInternVL(w *writer) {
	switch {
	case !w.tiled:
		writePlain(w)
	case !w.size.exact.isSet():
		w.refuseSize("height and width")
	case !w.need("min_patches", w.minTiles != 0) || !w.need("max_patches", w.maxTiles != 0):
	case w.minTiles > w.maxTiles:
		w.failf("min_patches, %d, is over max_patches, %d", w.minTiles, w.maxTiles)
	case w.maxTiles == 1 && !w.resize && w.backend == Pillow:
		writePlain(w)
	default:
		w.tileStep(w.size.exact, "max_patches and size", w.maxTiles, "rule: aspect, min_tiles: %d, max_tiles: %d, thumbnail: last", w.minTiles, w.maxTiles)
		w.setOutput("join", "concatenate")
	}
	w.array("num_patches", "count", "int64")
}

func writeIdefics(w *writer) {
	const longestFollowed = 4096 // transformers shrinks a longer image again, by a rule of its own
	tile := square(w.tileSize.longest)
	if !w.need("max_image_size's longest_edge", tile.isSet()) {
		return
	}
	longer := maxSide
	switch s := w.size; {
	case !w.resize:
	case s.longest+s.longest%2 > longestFollowed:
		w.failf("size: longest_edge may be %d at most", longestFollowed)
	case s.longest > 0:
		longer = s.longest + s.longest%2
		w.resizeStep("resize_to_fit", pair{}, pair{}, "longer: %d, multiple: 2, snap: up", s.longest)
	case s.exact.isSet():
		longer = max(s.exact.h, s.exact.w)
		w.resizeExactly(s.exact)
	default:
		w.refuseSize("longest_edge, or height and width")
	}
	across := 1
	if w.tiled {
		across = arith.CeilDiv(longer, tile.h)
		w.resizeStep("resize_to_fit", pair{}, pair{}, "multiple: %d, snap: up", tile.h)
	} else {
		w.resizeExactly(tile)
	}
	most := min(across*across, maxTiles)
	if w.resize && across*across > most {
		w.failf("size and max_image_size would make %d tiles, over the limit of %d", across*across, maxTiles)
	}
	w.tileStep(tile, "size and max_image_size", most, "max_tiles: %d, thumbnail: last", most)
	w.setOutput("join", "concatenate")
	w.setOutput("nested", true)
	switch {
	case !w.pad:
	case w.backend == Pillow:
		w.array("pixel_attention_mask", "pixel_mask", "int64")
	default:
		w.asFloats()
		w.array("pixel_attention_mask", "pixel_mask", "float32")
	}
}

func writeMllama(w *writer) {
	tile := w.size.exact
	switch {
	case !w.resize || !w.pad:
		w.failf("do_resize and do_pad must be true")
	case !tile.isSet() || tile.h != tile.w:
		w.refuseSize("an equal height and width")
	}
	if w.convertRGB {
		w.input = append(w.input, "background: 255")
	}
	w.need("max_image_tiles", w.maxTiles != 0)
	w.tileStep(tile, "max_image_tiles and size", w.maxTiles, "rule: scale, max_tiles: %d", w.maxTiles)
	w.asFloats()
	w.setOutput("nested", true)
	w.array("aspect_ratio_ids", "grid_id", "int64")
	w.array("aspect_ratio_mask", "valid", "int64")
	w.array("num_tiles", "count", "int64")
}
