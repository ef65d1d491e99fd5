package modelconfig

import (
	"cmp"
	"math"

	"github.com/fixpix/fixpix/internal/base/arith"
)

// This file has the families that leave an image whole.

// writePlain is transformers' own order of steps, each if it is asked for.
func writePlain(w *writer) {
	if w.resize {
		w.resizeTo(w.size)
	}
	writeResized(w)
}

// writeResized is what follows the resize in that order.
func writeResized(w *writer) {
	w.cropIfAsked()
	w.scale()
	w.padIfAsked()
	w.endImage()
}

// writeFloats resizes without rounding to levels. Its sums are in another order than torch's.
func writeFloats(w *writer) {
	if !w.rescale || !w.need("rescale_factor", w.factor != 0) {
		writePlain(w)
		return
	}
	w.comment("It resizes floats, and so matches to 1e-5 and not to the bit.")
	w.input = append(w.input, "dtype: float32")
	if w.resize {
		w.resizeTo(w.size)
	}
	w.cropIfAsked()
	if !w.normalize {
		w.step("rescale", "scale: %s", decimal(w.factor))
	} else if w.need("image_mean", w.mean != nil) && w.need("image_std", w.std != nil) {
		w.step("normalize", "mean: %v, std: %v%s", w.mean, w.std, maxValue(1/w.factor))
	}
	w.endImage()
}

func writeConvNeXt(w *writer) {
	const squashedFrom = 384
	switch side := w.size.shortest; {
	case !w.resize:
	case side == 0:
		w.refuseSize("shortest_edge")
	case side >= squashedFrom:
		w.resizeExactly(square(side))
	case w.need("crop_pct", w.cropShare != 0):
		w.resizeTo(size{shortest: w.enlarged(side, w.cropShare)})
		w.cropTo(square(side))
	}
	writeResized(w)
}

func writePoolFormer(w *writer) {
	switch s := w.size; {
	case !w.resize || w.cropShare == 0:
	case s.shortest > 0 || s.exact.isSet() && s.exact.h == s.exact.w:
		w.size = size{shortest: w.enlarged(cmp.Or(s.shortest, s.exact.h), w.cropShare)}
	case s.exact.isSet():
		w.size = size{exact: pair{w.enlarged(s.exact.h, w.cropShare), w.enlarged(s.exact.w, w.cropShare)}}
	default:
		w.refuseSize("height and width, or shortest_edge")
	}
	writePlain(w)
}

func writeLeViT(w *writer) {
	if side := w.size.shortest; side > 0 {
		w.size = size{shortest: int(256.0 / 224 * float64(side))}
	}
	writePlain(w)
}

func writeGemma3(w *writer) {
	writePlain(w)
	w.array("num_crops", "zero", "int64")
}

func writeLLaVA(w *writer) {
	if w.pad {
		w.failf("do_pad pads to a square before resizing, which no step does")
	}
	writePlain(w)
}

func writeSAM2(w *writer) {
	writePlain(w)
	w.array("original_sizes", "source_size", "int64")
}

func writeSAM(w *writer) {
	switch box := square(w.size.longest); {
	case w.crop:
		w.failf("do_center_crop would leave reshaped_input_sizes untrue")
	case !w.resize:
	case !box.isSet():
		w.refuseSize("longest_edge")
	default:
		w.resizeStep("resize_to_fit", pair{}, box, "within: %v, rounding: half_up", box)
	}
	writeResized(w)
	w.array("original_sizes", "source_size", "int64")
	w.array("reshaped_input_sizes", "size", "int64")
}

func writeDETR(w *writer) {
	writePlain(w)
	if w.pad {
		w.array("pixel_mask", "pixel_mask", "int64")
	}
}

func writeDPT(w *writer) {
	switch to := w.size.exact; {
	case !w.resize || !w.need("ensure_multiple_of", w.multiple != 0):
	case !to.isSet():
		w.refuseSize("height and width")
	case w.keepAspect:
		w.resizeStep("resize_to_fit", pair{}, pair{}, "near: %v, multiple: %d", to, w.multiple)
	default:
		w.resizeExactly(pair{w.nearestMultiple(to.h), w.nearestMultiple(to.w)})
	}
	if w.backend == Torchvision { // the other does not crop
		w.cropIfAsked()
	}
	w.scale()
	if w.pad && w.divisor > 1 {
		w.step("pad_to_multiple", "multiple: %d, anchor: center", w.divisor)
	}
	w.pad = false // it does not pad one image to another
	w.endImage()
}

func (w *writer) nearestMultiple(side int) int {
	if 2*(side%w.multiple) == w.multiple || 2*side < w.multiple {
		// At a tie, transformers' size hangs on each image's rounding errors.
		w.failf("ensure_multiple_of, %d, has no one multiple that is nearest to the size, %d", w.multiple, side)
	}
	return int(math.Round(float64(side)/float64(w.multiple))) * w.multiple
}

func writePixtral(w *writer) {
	switch box, side := cmp.Or(square(w.size.longest), w.size.exact), w.patchSide(); {
	case w.crop:
		w.failf("do_center_crop would leave image_sizes untrue")
	case !w.resize:
	case !box.isSet():
		w.refuseSize("longest_edge, or height and width")
	default:
		most := pair{arith.CeilDiv(box.h, side) * side, arith.CeilDiv(box.w, side) * side}
		w.resizeStep("resize_to_fit", pair{}, most, "within: %v, only_shrink: true, multiple: %d, snap: up", box, side)
	}
	w.pad, w.padSize = true, pair{}
	writeResized(w)
	w.array("image_sizes", "size", "int64")
}
