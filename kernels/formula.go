package kernels

import "github.com/fixpix/fixpix/internal/base/slice"

// A formula names a kernel that treats every value, or every pixel, alike. gen/formula defines
// each once for all instruction sets. It takes whole blocks, and leaves the rest of a row to its
// reference, so it does not overrun.
type formula uint8

const (
	scaleFormula formula = iota
	float16Formula
	bfloat16Formula
	quantizeFormula
	stretchFormula
	stretchBytesFormula
	squareFormula
	addSquaresFormula
	blendFormula
	solarizeFormula
	gammaFormula
	leastFormula
	mostFormula
	clipFormula
	roundFormula
	floatFormula
	widenFormula
	mergeFormula
	ids2To1Formula
	ids4To1Formula
	ids4To2Formula
	ids2To4Formula

	// These take pixels. Each is named for three channels, and the next takes four.
	split2Formula
	splitFormula
	split4Formula
	grayFormula
	gray4Formula
	swapFormula
	swap4Formula
	fromGrayFormula
	fromGray4Formula
	saturateFormula
	saturate4Formula
	hueFormula
	hue4Formula
	hsvFormula
	hsv4Formula
	hsvBytesFormula
	hsvBytes4Formula

	// These take pixels with alpha. Each is named for two channels, and the next takes four.
	premultiplyFormula
	premultiply4Formula
	unpremultiplyFormula
	unpremultiply4Formula
)

// The values, or the pixels, that a formula takes at a time.
const valueBlock, pixelBlock = 16, 8

// of returns a formula of pixels for so many channels.
func (f formula) of(channels int) formula { return f + formula(channels) - 3 }

// withAlpha is of for a formula of 2 or 4 channels.
func (f formula) withAlpha(channels int) formula { return f + formula(channels/4) }

// operands are what a formula takes besides its rows.
type operands struct {
	other []float32 // a second row, or a cycle
	span  int       // bytes in the cycle, or from plane to plane
	args  arguments
}

// arguments are a formula's numbers. A pattern is the first four.
type arguments [5]float32

func withAmount(amount float32) *operands { return &operands{args: arguments{amount}} }

// run returns how many of n values or pixels assembly has done.
func (f formula) run(dst, src []byte, n int, with *operands) (done int) {
	done = n &^ (valueBlock - 1)
	if f >= split2Formula {
		done = n &^ (pixelBlock - 1)
	}
	if done == 0 || !anySIMD() {
		return 0
	}
	formulaSIMD(f, &dst[0], &src[0], done, with)
	return done
}

// onFloats is run for rows of float32.
func (f formula) onFloats(dst, src []float32, n int, with *operands) (done int) {
	return f.run(slice.Cast[byte](dst), slice.Cast[byte](src), n, with)
}

// A cycle holds each channel's scale and offset, repeated by position in a row. Blocks of 16 scales
// alternate with their 16 offsets, and there are as many of each as channels. For RGB:
//
//	scales   R G B R ... R                G B R G ... G                B R G B ... B
//	offsets                r g b r ... r                g b r g ... g                b r g b ... b
type cycle []float32

func (c *cycle) set(channels int, of func(channel int) (scale, offset float32)) {
	*c = sized(*c, 2*valueBlock*channels)
	for channel := range channels {
		scale, offset := of(channel)
		for i := channel; i < valueBlock*channels; i += channels {
			at := i + i&^(valueBlock-1)
			(*c)[at], (*c)[at+valueBlock] = scale, offset
		}
	}
}

// at returns the coefficients of a channel.
func (c cycle) at(channel int) (scale, offset float32) {
	at := channel + channel&^(valueBlock-1)
	return c[at], c[at+valueBlock]
}

func (c cycle) channels() int { return len(c) / (2 * valueBlock) }

// operands gives a kernel just the first block if all are alike.
func (c cycle) operands() *operands {
	if valueBlock%c.channels() == 0 {
		return &operands{other: c, span: 4 * 2 * valueBlock}
	}
	return &operands{other: c, span: 4 * len(c)}
}

// lesser and greater give b if either is NaN, or if both are zeros, as x86 does.
func lesser(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

func greater(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

// roundRow rounds values half up and clips them. NaN gives 0.
func roundRow(dst []byte, src []float32) {
	for i := roundFormula.run(dst, slice.Cast[byte](src), len(src), &operands{}); i < len(src); i++ {
		dst[i] = roundByte(float64(src[i]))
	}
}

// floatRow fills dst with the values of src's bytes.
func floatRow(dst []float32, src []byte) {
	for i := floatFormula.run(slice.Cast[byte](dst), src, len(dst), &operands{}); i < len(dst); i++ {
		dst[i] = float32(src[i])
	}
}

// roundByte gives NaN 0.
func roundByte(v float64) byte {
	if !(v > 0) {
		return 0
	}
	return byte(min(v, 255) + 0.49999999999999994) // since adding a half would round up the float below it
}

// The hook, which formula_*.go define for each architecture.
//
// formulaSIMD runs f on n values or pixels: one or more whole blocks. It is called only if [anySIMD].
// AVX2 serves the AVX-512 tier too.
var _ func(f formula, dst, src *byte, n int, with *operands) = formulaSIMD
