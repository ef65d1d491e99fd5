package kernels

import (
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// An HSV is a change of hue, saturation and value. The last two are multiplied by their gain, get
// their delta added, and are clipped. Both run from 0 to 255. Gray has no hue, and so stays gray.
type HSV struct {
	Turns                           float64
	SaturationGain, SaturationDelta float64
	ValueGain, ValueDelta           float64
}

// SetHSV makes c change RGB pixels, with one rounding. A fourth channel is kept.
func (c *Color) SetHSV(dtype raster.DType, channels int, change HSV) {
	c.set(hsvColor, dtype, channels, 0)
	sextants := 6 * (change.Turns - math.Floor(change.Turns))
	if !(sextants <= 6) {
		sextants = 0
	}
	c.hsv.args = arguments{
		float32(sextants), narrowed(change.SaturationGain), narrowed(change.SaturationDelta / 255), narrowed(change.ValueGain), narrowed(change.ValueDelta),
	}
}

// changeHSV does not overrun, and dst is not src.
func (c *Color) changeHSV(dst, src []byte, w int) {
	n := w * c.channels
	if c.dtype == raster.Float32 {
		done := hsvFormula.of(c.channels).run(dst, src, w, &c.hsv) * c.channels
		changeHSVs(slice.Cast[float32](dst)[done:n], slice.Cast[float32](src)[done:n], c.channels, &c.hsv.args)
		return
	}
	done := hsvBytesFormula.of(c.channels).run(dst, src, w, &c.hsv) * c.channels
	changeHSVs(dst[done:n], src[done:n], c.channels, &c.hsv.args)
}

// changeHSVs is the reference. A gray pixel's hue is NaN, which clip makes 0, so no channel falls below the value.
func changeHSVs[T byte | float32](dst, src []T, channels int, args *arguments) {
	clip := func(v, most float32) float32 { return lesser(greater(v, 0), most) }
	abs := func(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
	_, rounds := any(T(0)).(byte)
	copy(dst, src)
	for i := 0; i < len(src); i += channels {
		r, g, b := float32(src[i]), float32(src[i+1]), float32(src[i+2])
		most, span := mostAndSpan(r, g, b)
		hue := r - g - (span + span)
		switch most {
		case r:
			hue = g - b
		case g:
			hue = b - r + (span + span)
		}
		hue = hue/span + args[0] // in sextants from red, and then from -3 to 3
		if hue > 3 {
			hue -= 6
		}
		saturation := clip(float32(span/most*args[1])+args[2], 1)
		value := clip(float32(most*args[3])+args[4], 255)
		span = value * saturation
		if rounds {
			value += 0.5
		}
		for c, below := range [3]float32{abs(hue) - 1, 2 - abs(hue+1), 2 - abs(hue-1)} {
			dst[i+c] = T(value - float32(clip(below, 1)*span))
		}
	}
}
