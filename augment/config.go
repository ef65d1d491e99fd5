package augment

import (
	"cmp"

	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A Config describes a pipeline. Its fields are a recipe's keys.
type Config struct {
	Input    Input
	Targets  Targets
	Steps    []Op
	Branches []Branch // several outputs, in place of the one image
	Output   Output

	// Views is how many times in a row a loader takes each sample, each time with the next
	// View in its key: 2 for SimCLR, 3 for repeated augmentation. It is a constant, 1 if
	// unset and at most 16.
	Views Arg[int]

	// Eval turns random steps off, or makes them central, as Keras's layers do at
	// inference, and takes [EvalOnly] steps in place of [TrainingOnly] ones. Only those
	// two can give the outputs other shapes.
	Eval bool
}

// Input describes the images that a pipeline takes.
type Input struct {
	Size     Arg[raster.Size] // if set, a constant that every sample must have
	Channels Arg[int]         // a constant; 3 if unset
	DType    raster.DType     // Uint8 (the default) or Float32, which takes any image and keeps every level
	Values   ValueScale       // of images with more than 8 bits

	// Alpha, a constant, says whether the last of 2 or 4 channels is alpha. If it is unset each source
	// says: that of a file or a Go image is, and that of a raw array is not.
	Alpha Arg[bool]

	// Reduce lets a source that can, such as a JPEG, shrink itself by 2, 4 or 8 ahead of
	// a first step that shrinks it further. That is much faster for large photos, but it
	// changes the pixels.
	Reduce bool
}

// A ValueScale says what becomes of the values of a 16-bit image.
type ValueScale string

// The scales.
const (
	ValuesLevels ValueScale = "levels" // white becomes 255, without rounding; the default
	ValuesStored ValueScale = "stored" // they are kept, as millimetres must be; needs Float32
)

// Output describes a batch.
type Output struct {
	// DType is Uint8, Int8, Float32, Float16 or BFloat16. By default it is the type that
	// the steps leave: the input's, or Float32 after Rescale or Normalize.
	DType    raster.DType
	Layout   Layout
	BGR      bool // swap red and blue, after every step
	Quantize *Quantize

	// PadTo, a constant, pads an image of varying size with zeros, at its bottom and right.
	PadTo Arg[raster.Size]

	// Budgets is the number of patches or tiles that a row is padded to, where the steps do not say. With several
	// a loader takes the largest, and a batcher or a processor the smallest that holds its images.
	Budgets []int

	// Arrays lists a model's inputs by its own names. Join and Nested say how a processor shapes them:
	// Nested puts an axis of length 1 first, for models that take a list of images for each text.
	Arrays []OutputArray
	Join   Join
	Nested bool

	// Epoch adds the array epoch. A loader sets it if its batches may span epochs.
	Epoch bool

	// Names adds the array name: each sample's, as text of up to 1,024 bytes.
	Names bool
}

// A Layout is the order of a batch's axes.
type Layout string

// The layouts. NHWC is the default.
const (
	NHWC Layout = "nhwc"
	NCHW Layout = "nchw"
)

// Quantize makes integers of real values as TensorFlow Lite does: x/Scale is rounded
// half away from zero, added to ZeroPoint, and clamped.
type Quantize struct {
	Scale     float64
	ZeroPoint int
}

func (in Input) build(b *builder) {
	b.Channels = constantOf(b, "channels", in.Channels.Or(3), between(1, raster.MaxChannels))
	if b.DType = cmp.Or(in.DType, raster.Uint8); b.DType != raster.Uint8 && b.DType != raster.Float32 {
		b.failf("dtype", "must be uint8 or float32, not %v", b.DType)
	}
	b.Reading = render.Reading{Stored: choose(b, "values", in.Values, ValuesLevels, ValuesStored) == ValuesStored}
	if b.Stored && b.DType != raster.Float32 {
		b.failf("values", "stored needs dtype float32")
	}
	if in.Alpha.IsSet() {
		b.IsAlpha = Const(constantOf(b, "alpha", in.Alpha, anything))
		if !render.MayHaveAlpha(b.Channels) {
			b.failf("alpha", "is about the last of 2 or 4 channels, but channels is %d", b.Channels)
		}
	}
	if in.Size.IsSet() {
		b.Size = constantOf(b, "size", in.Size, validSize)
	}
}

// build returns the format of an image that has been through b's steps.
func (out Output) build(b *builder) kernels.Format {
	b.path = "output"
	f := kernels.Format{
		DType:  cmp.Or(out.DType, b.DType),
		Planar: choose(b, "layout", out.Layout, NHWC, NCHW) == NCHW,
		BGR:    out.BGR,
	}
	integer := f.DType == raster.Uint8 || f.DType == raster.Int8
	switch {
	case f.DType > raster.BFloat16:
		b.failf("dtype", "must be uint8, int8, float32, float16 or bfloat16, not %v", f.DType)
	case f.BGR && b.Channels != 3 && b.Channels != 4:
		b.failf("bgr", "needs 3 or 4 channels, not %d", b.Channels)
	case out.Quantize != nil && !integer:
		b.failf("quantize", "needs dtype int8 or uint8, not %v", f.DType)
	case out.Quantize != nil:
		lowest := map[raster.DType]int{raster.Int8: -128}[f.DType]
		b.fail("quantize.scale", cmp.Or(positive(out.Quantize.Scale), between(1/sample.MaxAmount, sample.MaxAmount)(out.Quantize.Scale)))
		b.fail("quantize.zero_point", between(lowest, lowest+255)(out.Quantize.ZeroPoint))
		f.Quantum, f.ZeroPoint = float32(out.Quantize.Scale), out.Quantize.ZeroPoint
	case f.DType == raster.Int8 || integer && (len(b.scalings) > 0 || b.Stored):
		b.failf("dtype", "%v would clip the values that the steps leave: give quantize a scale and a zero_point, or use float32", f.DType)
	}
	return f
}
