package modelconfig

import (
	"cmp"
	"fmt"
)

// This file has the families that make patches.

func writeNaFlex(w *writer) {
	w.fitPatches("max_num_patches", 1, "up")
	w.step("patchify", "size: %d", w.patchSide())
	w.scale()
	w.array("pixel_attention_mask", "valid", "int32")
	w.array("spatial_shapes", "grid", "int64")
}

func writeGemma4(w *writer) {
	if w.resize && w.backend == Torchvision && (w.filter == nearest || w.filter == lanczos) {
		w.failf("resample: only the pil back end has this class's %s filter", w.filter)
	}
	w.need("pooling_kernel_size", w.merge != 0)
	w.fitPatches("max_soft_tokens", w.merge, "down")
	w.step("patchify", "size: %d, pool: %d", w.patchSide(), w.merge)
	w.scale()
	w.array("image_position_ids", "positions_xy", "int64")
	w.array("num_soft_tokens_per_image", "tokens", "int64")
}

// fitPatches resizes to the budget that a key gives, in squares of group patches a side.
func (w *writer) fitPatches(key string, group int, snap string) {
	side := w.patchSide() * group
	w.need(key, w.patches != 0)
	w.limit(key+" and patch_size", w.patches, side, side)
	w.setOutput("layout", "nhwc")
	if w.resize {
		w.resizeStep("resize_to_fit", pair{}, pair{}, "patches: %d, multiple: %d, snap: %s", w.patches, side, snap)
	} else {
		w.setOutput("budgets", fmt.Sprintf("[%d]", w.patches*group*group))
	}
}

func writeQwen(w *writer) {
	w.need("merge_size", w.merge != 0)
	w.need("temporal_patch_size", w.frames != 0)
	side := w.patchSide() * w.merge
	switch least, most := cmp.Or(w.minPixels, w.size.shortest), cmp.Or(w.maxPixels, w.size.longest); {
	case !w.resize:
	case least == 0 || most == 0:
		w.refuseSize("shortest_edge and longest_edge")
	case least > most:
		w.failf("min_pixels, %d, is over max_pixels, %d", least, most)
	default:
		w.limit("max_pixels and temporal_patch_size", most, w.frames)
		w.limit("patch_size and merge_size", side, side, w.frames)
		w.resizeStep("resize_to_fit", pair{}, pair{}, "pixels: [%d, %d], multiple: %d", least, most, side)
	}
	w.step("patchify", "size: %d, merge: %d, frames: %d", w.patchSide(), w.merge, w.frames)
	w.scale()
	if w.backend == Pillow {
		w.asFloats()
	}
	w.setOutput("layout", "nchw")
	w.setOutput("join", "concatenate")
	w.array("image_grid_thw", "grid_thw", "int64")
}
