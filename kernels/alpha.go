package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// An Alpha holds the values of straight alpha, the last of 2 or 4 channels, in a transparent and in
// an opaque pixel. They are 0 and 255 until the image is scaled.
//
// To weigh by alpha, premultiply an image, resample or filter the float32 result, and unpremultiply that.
type Alpha struct{ Clear, Opaque float32 }

// gain takes alpha, less Clear, to 0-255.
func (a Alpha) gain() float32 { return 255 / (a.Opaque - a.Clear) }

func checkAlpha(src *raster.Image) error {
	if err := validateSource(src); err != nil {
		return err
	}
	if src.Channels != 2 && src.Channels != 4 {
		return fmt.Errorf("alpha is the last of 2 or 4 channels, not of %d", src.Channels)
	}
	return nil
}

// A pattern is a 16-byte bit mask. It covers whole pixels with alpha, so it repeats along a row.
type pattern [4]float32

func (p *pattern) bytes() []byte { return slice.Cast[byte](p[:]) }

// alphaMasks selects alpha. It is indexed by the bytes in a value, and then by the channels:
//
//	[1][2]  . A . A . A . A . A . A . A . A
//	[1][4]  . . . A . . . A . . . A . . . A
//	[4][2]  . . . . A A A A . . . . A A A A
//	[4][4]  . . . . . . . . . . . . A A A A
var alphaMasks = func() (masks [5][5]pattern) {
	for _, size := range []int{1, 4} {
		for _, channels := range []int{2, 4} {
			for i, bits := 0, masks[size][channels].bytes(); i < len(bits); i++ {
				if i/size%channels == channels-1 {
					bits[i] = 0xff
				}
			}
		}
	}
	return masks
}()

// IsOpaque reports whether src has 2 or 4 channels, and every pixel is opaque.
func (a Alpha) IsOpaque(src *raster.Image) bool {
	if checkAlpha(src) != nil {
		return false
	}
	var lo, hi [4]float64
	last := src.Channels - 1
	return Extremes(lo[:src.Channels], hi[:src.Channels], src) == nil && lo[last] == float64(a.Opaque) && hi[last] == lo[last]
}

// Premultiply fills dst, which is float32, with src's colours times their share of alpha, and with
// alpha from 0 to 255.
func (a Alpha) Premultiply(dst, src *raster.Image) error {
	if err := cmp.Or(checkAlpha(src), dst.Validate()); err != nil {
		return err
	}
	if dst.Size != src.Size || dst.Channels != src.Channels || dst.DType != raster.Float32 {
		return fmt.Errorf("premultiplied pixels need size %v with %d float32 channels", src.Size, src.Channels)
	}
	channels, gain := src.Channels, a.gain()
	with := operands{args: arguments{a.Clear, gain}}
	for y := range src.H {
		out := slice.Cast[float32](dst.Row(y))
		in := out
		if src.DType == raster.Uint8 {
			floatRow(out, src.Row(y))
		} else {
			in = slice.Cast[float32](src.Row(y))
		}
		for x := premultiplyFormula.withAlpha(channels).onFloats(out, in, src.W, &with); x < src.W; x++ {
			premultiply(out[x*channels:][:channels], in[x*channels:], a.Clear, gain)
		}
	}
	return nil
}

// premultiply makes zeros of a transparent pixel, even if its colour is NaN.
func premultiply(dst, src []float32, transparent, gain float32) {
	last := len(dst) - 1
	alpha := greater(float32((src[last]-transparent)*gain), 0)
	for c := range last {
		v := src[c] * (alpha / 255)
		if !(0 < alpha) {
			v = 0
		}
		dst[c] = v
	}
	dst[last] = alpha
}

// Unpremultiply hands dst the straight pixels of what [Alpha.Premultiply] gave, in dst's type. Colours are
// kept between lo and hi, since a filter that overshoots may leave next to no alpha to divide by.
// A transparent pixel's are 0.
func (w *Workspace) Unpremultiply(dst Target, src *raster.Image, a Alpha, lo, hi float32) error {
	if err := cmp.Or(checkAlpha(src), dst.err); err != nil {
		return err
	}
	if src.DType != raster.Float32 {
		return errors.New("premultiplied pixels are float32")
	}
	result := *src
	result.DType = dst.dtype
	if err := dst.acceptsWhole(&result); err != nil {
		return err
	}
	channels, out := src.Channels, w.collect(&dst)
	with := operands{args: arguments{a.Clear, a.gain(), lo, hi}}
	w.straight = sized(w.straight, src.W*channels)
	for y := range src.H {
		in, row := slice.Cast[float32](src.Row(y)), w.straight
		if dst.dtype == raster.Float32 {
			row = slice.Cast[float32](out.row())[:len(in)]
		}
		for x := unpremultiplyFormula.withAlpha(channels).onFloats(row, in, src.W, &with); x < src.W; x++ {
			unpremultiply(row[x*channels:][:channels], in[x*channels:], &with.args)
		}
		if dst.dtype == raster.Uint8 {
			roundRow(out.row(), row)
		}
		out.done()
	}
	return nil
}

func unpremultiply(dst, src []float32, args *arguments) {
	transparent, gain, lo, hi, last := args[0], args[1], args[2], args[3], len(dst)-1
	alpha := src[last]
	for c := range last {
		dst[c] = 0
		if 0 < alpha {
			dst[c] = lesser(hi, greater(lo, src[c]/(alpha/255)))
		}
	}
	dst[last] = alpha/gain + transparent
}

// CopyAlpha hands dst the colours of one image with the alpha of another.
func (w *Workspace) CopyAlpha(dst Target, colors, alpha *raster.Image) error {
	if err := cmp.Or(checkAlpha(colors), dst.acceptsWhole(colors), dst.acceptsWhole(alpha)); err != nil {
		return err
	}
	out := w.collect(&dst)
	for y := range colors.H {
		copyAlphaRow(out.row(), colors.Row(y), alpha.Row(y), colors.Channels, colors.DType)
		out.done()
	}
	return nil
}

// copyAlphaRow does not overrun, and dst may be colors.
func copyAlphaRow(dst, colors, alpha []byte, channels int, dtype raster.DType) {
	mask := &alphaMasks[dtype.Size()][channels]
	done := 0
	if words := len(colors) / 4; words > 0 {
		done = 4 * mergeFormula.run(dst, colors, words, &operands{other: slice.Cast[float32](alpha), args: arguments{mask[0], mask[1], mask[2], mask[3]}})
	}
	for i, bits := done, mask.bytes(); i < len(colors); i++ {
		dst[i] = colors[i]&^bits[i%16] | alpha[i]&bits[i%16]
	}
}

// KeepAlpha makes c, which has been set, leave the last of 2 or 4 channels alone.
func (c *Color) KeepAlpha() {
	c.keepsAlpha = c.kind < grayColor && (c.channels == 2 || c.channels == 4) // the others always do
}

// SetOpaque makes c give float32 pixels exactly an opaque alpha, where a filter's weights have left
// them nearly that.
func (c *Color) SetOpaque(channels int, a Alpha) {
	c.set(linearColor, raster.Float32, channels, 0)
	c.cycle.set(channels, func(channel int) (gain, offset float32) {
		if channel == channels-1 {
			return 0, a.Opaque
		}
		return 1, float32(math.Copysign(0, -1)) // which keeps the sign of a zero
	})
}
