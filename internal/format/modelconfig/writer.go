package modelconfig

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/fixpix/fixpix/internal/base/arith"
)

// A writer gathers a recipe from an image processor's settings. It keeps the first error.
type writer struct {
	settings
	backend Backend
	err     error

	comments, input, steps, output, arrays []string

	scaled bool // the steps leave floats
	fixed  bool // they leave one size
	least  pair // of the sizes that they may leave
	most   pair // likewise; not set if there is no bound
}

func (w *writer) failf(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
}

// need refuses a key that has no value. It reports whether all is well so far.
func (w *writer) need(key string, isSet bool) bool {
	if !isSet {
		w.failf("%s needs a value", key)
	}
	return w.err == nil
}

// refuseSize refuses a spelling of size that the class has no rule for.
func (w *writer) refuseSize(valid string) { w.failf("size must have %s", valid) }

// limit refuses an image whose pixels are the product of some factors, if those are too many.
func (w *writer) limit(keys string, factors ...int) {
	pixels := 1.0
	for _, f := range factors {
		pixels *= float64(f)
	}
	if pixels > maxPixels {
		w.failf("%s would make %.0f pixels of one image, over the limit of %d", keys, pixels, maxPixels)
	}
}

func (w *writer) comment(format string, args ...any) {
	w.comments = append(w.comments, fmt.Sprintf(format, args...))
}

func (w *writer) step(op, format string, args ...any) {
	w.steps = append(w.steps, op+": {"+fmt.Sprintf(format, args...)+"}")
}

func (w *writer) setOutput(key string, value any) {
	w.output = append(w.output, fmt.Sprintf("%s: %v", key, value))
}

// array adds one of the model's inputs, beside pixel_values.
func (w *writer) array(name, from, dtype string) {
	w.arrays = append(w.arrays, fmt.Sprintf("{name: %s, from: %s, dtype: %s}", name, from, dtype))
}

func (w *writer) text() []byte {
	var b bytes.Buffer
	section := func(title, indent string, lines []string) {
		if len(lines) > 0 {
			b.WriteString(title + indent + strings.Join(lines, "\n"+indent) + "\n")
		}
	}
	section("", "# ", w.comments)
	b.WriteString("version: 2\n")
	section("input:\n", "  ", w.input)
	section("steps:\n", "  - ", w.steps)
	section("output:\n", "  ", w.output)
	section("  arrays:\n", "    - ", append([]string{"{name: pixel_values, from: image}"}, w.arrays...))
	return b.Bytes()
}

// sampling returns the arguments that every resizing step ends with.
func (w *writer) sampling() string {
	w.need("resample", w.filter != "")
	switch {
	case w.backend == Pillow:
	case w.filter == lanczos:
		w.filter = bicubic
		w.comment("The config asks for Lanczos, which that back end replaces with bicubic. The pil back end has it.")
	case w.filter == box || w.filter == hamming:
		w.failf("resample: only the pil back end has the %s filter", w.filter)
	}
	return fmt.Sprintf("method: %s, arithmetic: %s", w.filter, string(w.backend))
}

// resizeStep adds a step that resizes by a rule. It leaves a size from least to most.
func (w *writer) resizeStep(op string, least, most pair, rule string, args ...any) {
	w.step(op, "%s, %s", fmt.Sprintf(rule, args...), w.sampling())
	w.least, w.most, w.fixed = least, most, most.isSet() && least == most
}

func (w *writer) resizeExactly(to pair) { w.resizeStep("resize", to, to, "size: %v", to) }

// resizeTo follows the meanings that a size has in most classes.
func (w *writer) resizeTo(s size) {
	switch {
	case s.shortest > 0 && s.longest > 0:
		// The rule leaves an image alone whose shorter side is right, so a strip may be longer by half of its aspect ratio.
		const slack, multiple = 8, 32
		most := arith.CeilDiv(s.longest+slack, multiple) * multiple
		w.resizeStep("resize", pair{}, square(most), "shorter: %d, max_longer: %d", s.shortest, s.longest)
	case s.shortest > 0:
		w.resizeStep("resize", square(s.shortest), pair{}, "shorter: %d", s.shortest)
	case s.within.isSet():
		w.resizeStep("resize_to_fit", pair{}, s.within, "within: %v", s.within)
	case s.exact.isSet():
		w.resizeExactly(s.exact)
	default:
		w.refuseSize("height and width, max_height and max_width, or shortest_edge")
	}
}

// enlarged returns the side that leaves another when a share of it is cropped.
func (w *writer) enlarged(side int, share float64) int {
	larger := float64(side) / share
	if larger < 1 || larger > maxSide {
		w.failf("crop_pct would make a side of %.0f pixels, and the limits are 1 and %d", larger, maxSide)
		return side
	}
	return int(larger)
}

// cropStep adds a central crop, with any further arguments.
func (w *writer) cropStep(to pair, more string) {
	if !w.fixed || w.most != to {
		w.step("center_crop", "size: %v%s", to, more)
	}
	w.least, w.most, w.fixed = to, to, true
}

func (w *writer) cropTo(to pair) {
	var more string
	if w.backend == Pillow && !w.least.holds(to) { // the back ends pad an odd margin on opposite sides
		more = ", rounding: floor_pad_before"
	}
	w.cropStep(to, more)
}

func (w *writer) cropIfAsked() {
	if w.crop && w.need("crop_size", w.cropSize.isSet()) {
		w.cropTo(w.cropSize)
	}
}

// scale rescales and normalises. One step does both where that gives the back end's bits.
func (w *writer) scale() {
	full := 1.0
	if w.rescale && w.need("rescale_factor", w.factor != 0) {
		full = 1 / w.factor
		if apart := w.offset || w.backend == Pillow && 1/full != w.factor; apart || !w.normalize {
			w.rescaleStep()
			full = 1
		}
	}
	if w.normalize && w.need("image_mean", w.mean != nil) {
		w.normalizeStep(w.mean, full)
	}
	if w.includeTop { // EfficientNet divides by its deviation again
		w.normalizeStep(channels{0}, 1)
	}
}

func (w *writer) rescaleStep() {
	scale, offset := decimal(w.factor), ""
	if w.factor == 1.0/255 {
		scale = "1/255"
	}
	if w.offset {
		offset = ", offset: -1"
	}
	w.step("rescale", "scale: %s%s, arithmetic: %s", scale, offset, string(w.backend))
	w.scaled = true
}

// normalizeStep takes full as the value that stands for 1.
func (w *writer) normalizeStep(mean channels, full float64) {
	w.need("image_std", w.std != nil)
	w.step("normalize", "mean: %v, std: %v%s, arithmetic: %s", mean, w.std, maxValue(full), string(w.backend))
	w.scaled = true
}

func maxValue(full float64) string {
	if full == 255 {
		return ""
	}
	return ", max_value: " + decimal(full)
}

// asFloats is for a class whose pixels are floats even if it does not scale them.
func (w *writer) asFloats() {
	if !w.scaled {
		w.setOutput("dtype", "float32")
	}
}

// padIfAsked pads to pad_size, at the bottom and the right.
func (w *writer) padIfAsked() {
	if !w.pad || !w.padSize.isSet() {
		return
	}
	if !w.padSize.holds(w.least) {
		w.failf("pad_size, %v, is smaller than the resized image", w.padSize)
	}
	if !w.fixed || w.most != w.padSize {
		w.step("pad_to_bounding_box", "size: %v", w.padSize)
	}
	w.fixed = true
}

// endImage ends a recipe of whole images. If their sizes vary and the class pads, a processor pads them
// to its call's largest, and a loader to their bound.
func (w *writer) endImage() {
	w.setOutput("layout", "nchw")
	if w.bgr {
		w.setOutput("bgr", true)
	}
	switch {
	case w.fixed || !w.pad:
		return
	case w.most.isSet():
		w.setOutput("pad_to", w.most)
	}
	w.setOutput("join", "largest")
}

// patchSide returns patch_size.
func (w *writer) patchSide() int {
	if w.need("patch_size", w.patch.isSet()) && w.patch.h != w.patch.w {
		w.failf("patch_size must be a square, not %v", w.patch)
	}
	return cmp.Or(w.patch.h, 1)
}
