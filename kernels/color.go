package kernels

import (
	"math"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A Color is a change to each pixel on its own, which a [Target] makes to the rows
// that it receives. A Set method defines it, and reuses its memory. uint8 results
// are rounded and clipped; float32 ones are not.
type Color struct {
	kind     colorKind
	dtype    raster.DType
	channels int
	amount   float64

	keepsAlpha bool

	linear  linear
	tables  tables
	ramps   ramps
	isRamp  bool // ramps gives what the tables do
	bitwise bitwise
	blender blender
	hsv     operands
	cycle   cycle // for float32: each channel's gain and offset
}

type colorKind uint8

const (
	linearColor colorKind = iota + 1
	tableColor
	bitwiseColor
	gammaColor
	stretchColor
	grayColor
	saturationColor
	hueColor
	hsvColor
	swapColor
)

func (c *Color) set(kind colorKind, dtype raster.DType, channels int, amount float64) {
	c.kind, c.dtype, c.channels, c.amount, c.isRamp, c.keepsAlpha = kind, dtype, channels, amount, false, false
}

func (c *Color) fits(channels int, dtype raster.DType) bool {
	return c.dtype == dtype && c.channels == channels && (c.kind < grayColor || isRGB(c.channels))
}

func isRGB(channels int) bool { return channels == 3 || channels == 4 }

// SetLinear makes c multiply by gain and add each channel's offset.
func (c *Color) SetLinear(dtype raster.DType, gain float64, offsets []float64) {
	c.set(linearColor, dtype, len(offsets), gain)
	switch {
	case dtype == raster.Float32:
		c.cycle.set(len(offsets), func(i int) (_, _ float32) { return narrowed(gain), narrowed(offsets[i]) })
	case !c.linear.set(gain, offsets):
		c.tabulate(len(offsets), func(i int, x float64) byte { return roundByte(exact.MulAdd(x, gain, offsets[i])) })
	case !anySIMD() || period%len(offsets) != 0:
		c.tabulate(len(offsets), func(i int, x float64) byte { return c.linear.at(byte(x), i) })
	}
}

// tabulate makes c look values up in n tables of what change gives.
func (c *Color) tabulate(n int, change func(table int, x float64) byte) {
	c.kind, c.tables = tableColor, sized(c.tables, n)
	for i := range c.tables {
		for x := range 256 {
			c.tables[i][x] = change(i, float64(x))
		}
	}
}

// SetTables makes c look each value up: in its channel's table, or in the only one. A float32
// value is rounded first.
func (c *Color) SetTables(dtype raster.DType, channels int, tables [][256]byte) {
	c.set(tableColor, dtype, channels, 0)
	if len(tables) != 1 && len(tables) != channels {
		c.channels = 0 // which fits nothing
	}
	c.tables = append(c.tables[:0], tables...)
}

// SetSolarize makes c invert the values from threshold up.
func (c *Color) SetSolarize(dtype raster.DType, channels int, threshold float64) {
	c.set(bitwiseColor, dtype, channels, threshold)
	c.bitwise = bitwise{from: byte(min(max(math.Ceil(threshold), 0), 255)), flip: 0xff, keep: 0xff}
	if !(threshold <= 255) {
		c.bitwise.flip = 0
	}
}

// SetPosterize makes c keep each value's highest bits. A float32 value is rounded first.
func (c *Color) SetPosterize(dtype raster.DType, channels, bits int) {
	c.set(bitwiseColor, dtype, channels, math.Inf(1))
	c.bitwise = bitwise{keep: ^byte(0xff >> min(max(bits, 0), 8))}
}

// SetGamma makes c give 255·(x/255)^gamma. A negative value counts as 0.
func (c *Color) SetGamma(dtype raster.DType, channels int, gamma float64) {
	c.set(gammaColor, dtype, channels, gamma)
	if dtype == raster.Uint8 {
		c.tabulate(1, func(_ int, x float64) byte { return roundByte(applyGamma(x, gamma)) })
	}
}

func applyGamma(x, gamma float64) float64 {
	switch {
	case gamma == 0:
		return 255
	case x > 0:
		return 255 * exact.Exp(gamma*exact.Log(x/255))
	}
	return 0
}

// SetStretch makes c take each channel from its lo and hi to 0 and 255, unless those are equal.
// uint8 results are truncated, as Pillow's autocontrast does.
func (c *Color) SetStretch(dtype raster.DType, lo, hi []float64) {
	c.set(stretchColor, dtype, min(len(lo), len(hi)), 0)
	line := func(i int) (gain, from float64) {
		if hi[i] > lo[i] {
			return 255 / (hi[i] - lo[i]), lo[i]
		}
		return 1, 0
	}
	if dtype == raster.Float32 {
		c.cycle.set(c.channels, func(i int) (_, _ float32) {
			gain, from := line(i)
			return narrowed(gain), narrowed(-from)
		})
		return
	}
	c.kind, c.tables = tableColor, sized(c.tables, c.channels)
	for i := range c.tables {
		gain, from := line(i)
		for x := range 256 {
			c.tables[i][x] = arith.ClampByte(int32(exact.MulAdd(float64(x), gain, -from*gain)))
		}
	}
	c.isRamp = c.ramps.fit(c.tables)
}

// SetSaturation makes c multiply the saturation of RGB pixels by a factor that is not negative:
// HSV's, or else their distance from gray. A fourth channel is kept.
func (c *Color) SetSaturation(dtype raster.DType, channels int, factor float64, hsv bool) {
	c.set(grayColor, dtype, channels, min(max(factor, 0), 1e30))
	if hsv {
		c.kind = saturationColor
	}
	c.blender = newBlender(c.amount)
}

// SetHue makes c turn the hue of RGB pixels by so many full turns. A fourth channel is kept.
func (c *Color) SetHue(dtype raster.DType, channels int, turns float64) {
	turns -= math.Floor(turns)
	if !(turns < 1) {
		turns = 0
	}
	c.set(hueColor, dtype, channels, turns)
}

// apply changes w pixels. It overruns.
func (c *Color) apply(dst, src []byte, w int) {
	switch n := w * c.channels; {
	case c.kind == hsvColor:
		c.changeHSV(dst, src, w)
	case c.kind == swapColor:
		c.swap(dst, src, w)
	case c.dtype == raster.Float32:
		c.applyToFloats(slice.Cast[float32](dst)[:n], slice.Cast[float32](src)[:n])
	case c.kind == linearColor:
		c.linear.apply(dst, src, n)
	case c.kind == grayColor:
		if c.amount != 0 && c.blender.bits >= minLinearBits && fromGraySIMD(dst, src, w, c.channels, c.blender) {
			return
		}
		grayRow(dst, src, w, c.channels, c.channels)
		if c.amount != 0 {
			c.blender.blend(dst, dst, src, n, c.dtype)
		}
	case c.kind == tableColor:
		if !c.isRamp || !c.ramps.apply(dst, src, n) {
			c.tables.apply(dst, src, n)
		}
	case c.kind == bitwiseColor:
		c.bitwise.apply(dst, src, n)
	case c.kind == saturationColor:
		saturateRow(dst, src, w, c.channels, float32(c.amount))
	default:
		hueRow(dst, src, w, c.channels, int32(c.amount*6*sextant))
	}
}
