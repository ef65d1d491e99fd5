package kernels

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

func TestMeansAreExactOnEveryTier(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(6, 6))
		arena := kerneltest.NewArena(t, 1<<22)
		for i := range 300 {
			src := randomImage(r, randomSize(r, 20, 200))
			if i%20 == 0 { // several full calls
				src = randomImage(r, raster.Size{H: 2, W: 60000})
			}
			src.Pix = arena.Place(src.Pix, i%2 == 0)
			got := make([]float64, src.Channels)
			require.NoError(t, Means(got, src))
			for c := range got {
				sum := 0.0
				for p := range src.H * src.W {
					sum += valueAt(src, p%src.W, p/src.W, c)
				}
				require.InDelta(t, sum/float64(src.H*src.W), got[c], 1e-9)
			}
		}
	})
}

func randomLinear(r *rand.Rand, channels int) (gain float64, offsets []float64) {
	gain = []float64{0, 1, 2 * r.Float64(), 2 * r.Float64(), -r.Float64(), 20 * r.Float64(), 1e9}[r.IntN(7)]
	for range channels {
		offsets = append(offsets, 255*r.Float64()*(1-gain))
	}
	return gain, offsets
}

// recolored returns a pass that mirrors, so that rows come from scratch, or copies.
func recolored(r *rand.Rand, src *raster.Image, colors []Color, about any) trial {
	o := raster.Orientation{FlipX: r.IntN(4) == 0}
	return trial{src, src.Size, randomFormat(r, src.Channels), func(w *Workspace, dst Target, src *raster.Image) error {
		return w.Orient(dst.Recolor(colors), src, o)
	}, about}
}

func TestLinearOnEveryTier(t *testing.T) {
	holdTiers(t, 800, func(r *rand.Rand) trial {
		src, colors := randomImage(r, randomSize(r, 8, 200)), make([]Color, 1+r.IntN(3))
		for i := range colors {
			gain, offsets := randomLinear(r, src.Channels)
			colors[i].SetLinear(src.DType, gain, offsets)
		}
		return recolored(r, src, colors, colors[0].amount)
	})
}

func TestLinearIsNearTheRealAnswer(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	var w Workspace
	colors := make([]Color, 1)
	for range 300 {
		src := randomImage(r, randomSize(r, 8, 100))
		gain, offsets := randomLinear(r, src.Channels)
		colors[0].SetLinear(src.DType, gain, offsets)
		dst := newImage(t, src.Size, src)
		require.NoError(t, w.Orient(Into(dst).Recolor(colors), src, raster.Orientation{}))
		tolerance := 0.7
		if gain < 1.9 {
			tolerance = 0.55
		}
		requireNear(t, dst, tolerance, 1e-4*(1+gain), gain, func(x, y, c int) float64 { return valueAt(src, x, y, c)*gain + offsets[c] })
	}
}

// randomColor sets c to any change that suits the image, and returns its real-valued answer and
// how far from that a uint8 may lie.
func randomColor(r *rand.Rand, c *Color, src *raster.Image) (answer func(pixel []float64, channel int) float64, tolerance float64) {
	dtype, channels, amount := src.DType, src.Channels, randomFactor(r)
	kinds := 5
	if isRGB(channels) {
		kinds = 15
	}
	switch r.IntN(kinds) {
	case 0:
		tables := make([][256]byte, []int{1, channels}[r.IntN(2)])
		for i := range 256 * len(tables) {
			tables[i/256][i%256] = byte(r.Uint32())
		}
		c.SetTables(dtype, channels, tables)
		return func(p []float64, i int) float64 { return float64(tables[i%len(tables)][int(math.Round(p[i]))]) }, 0
	case 1:
		threshold := []float64{0, 255, 256, 255 * r.Float64()}[r.IntN(4)]
		c.SetSolarize(dtype, channels, threshold)
		return func(p []float64, i int) float64 {
			if p[i] >= threshold {
				return 255 - p[i]
			}
			return p[i]
		}, 0
	case 2:
		bits := r.IntN(8)
		c.SetPosterize(dtype, channels, bits)
		return func(p []float64, i int) float64 { return float64(int(math.Round(p[i])) >> (8 - bits) << (8 - bits)) }, 0
	case 3:
		c.SetGamma(dtype, channels, math.Abs(amount))
		return func(p []float64, i int) float64 { return 255 * math.Pow(p[i]/255, math.Abs(amount)) }, 0.5
	case 4:
		lo, hi := slices.Repeat([]float64{40}, channels), slices.Repeat([]float64{200}, channels)
		hi[0] = float64(41 + r.IntN(215))
		c.SetStretch(dtype, lo, hi)
		return func(p []float64, i int) float64 { return (p[i] - lo[i]) * 255 / (hi[i] - lo[i]) }, 1
	case 5, 6:
		amount = min(math.Abs(amount), 1.9)
		c.SetSaturation(dtype, channels, amount, false)
		return onRGB(func(p []float64) [3]float64 {
			gray := (0.299*p[0] + 0.587*p[1] + 0.114*p[2]) * (1 - amount)
			return [3]float64{gray + p[0]*amount, gray + p[1]*amount, gray + p[2]*amount}
		}), 0.53 + 0.51*math.Abs(1-amount)
	case 7, 8:
		c.SetSaturation(dtype, channels, math.Abs(amount), true)
		return onRGB(func(p []float64) [3]float64 { return viaHSV(p, HSV{SaturationGain: math.Abs(amount), ValueGain: 1}) }), 0.501
	case 9:
		c.SetSwap(dtype, channels)
		return onRGB(func(p []float64) [3]float64 { return [3]float64{p[2], p[1], p[0]} }), 0
	case 10, 11, 12:
		delta := func() float64 { return float64(r.IntN(2) * (r.IntN(200) - 100)) }
		change := HSV{Turns: amount, SaturationGain: 2 * r.Float64(), SaturationDelta: delta(), ValueGain: 2 * r.Float64(), ValueDelta: delta()}
		c.SetHSV(dtype, channels, change)
		return onRGB(func(p []float64) [3]float64 { return viaHSV(p, change) }), 0.501
	}
	c.SetHue(dtype, channels, amount)
	return onRGB(func(p []float64) [3]float64 { return viaHSV(p, HSV{Turns: amount, SaturationGain: 1, ValueGain: 1}) }), 0.51
}

func onRGB(change func([]float64) [3]float64) func([]float64, int) float64 {
	return func(p []float64, i int) float64 {
		if i == 3 {
			return p[i]
		}
		return change(p)[i]
	}
}

// viaHSV converts to HSV and back by the usual table of sextants.
func viaHSV(rgb []float64, change HSV) [3]float64 {
	r, g, b := rgb[0], rgb[1], rgb[2]
	v, span := max(r, g, b), max(r, g, b)-min(r, g, b)
	value := min(max(v*change.ValueGain+change.ValueDelta, 0), 255)
	if span == 0 {
		return [3]float64{value, value, value}
	}
	h := map[float64]float64{b: 4 + (r-g)/span, g: 2 + (b-r)/span, r: (g - b) / span}[v]
	h, s := math.Mod(h+6*change.Turns+600, 6), min(max(span/v*change.SaturationGain+change.SaturationDelta/255, 0), 1)
	v = value
	f := h - math.Floor(h)
	p, q, t := v*(1-s), v*(1-s*f), v*(1-s*(1-f))
	return [6][3]float64{{v, t, p}, {q, v, p}, {p, v, t}, {p, q, v}, {t, p, v}, {v, p, q}}[int(h)]
}

func TestColorsOnEveryTier(t *testing.T) {
	holdTiers(t, 1600, func(r *rand.Rand) trial {
		src, colors := randomImage(r, randomSize(r, 8, 200)), make([]Color, 1+r.IntN(2))
		for i := range colors {
			randomColor(r, &colors[i], src)
		}
		return recolored(r, src, colors, [2]colorKind{colors[0].kind, colors[len(colors)-1].kind})
	})
}

func TestColorsAreNearTheRealAnswer(t *testing.T) {
	r := rand.New(rand.NewPCG(10, 10))
	var w Workspace
	colors := make([]Color, 1)
	for range 600 {
		src := randomImage(r, randomSize(r, 4, 60))
		answer, tolerance := randomColor(r, &colors[0], src)
		dst, pixel := newImage(t, src.Size, src), make([]float64, src.Channels)
		require.NoError(t, w.Orient(Into(dst).Recolor(colors), src, raster.Orientation{}))
		requireNear(t, dst, tolerance, 1e-3, colors[0].kind, func(x, y, c int) float64 {
			for i := range pixel {
				pixel[i] = valueAt(src, x, y, i)
			}
			return answer(pixel, c)
		})
	}
}

func TestGrayExtremesAndHistogramsOnEveryTier(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(11, 11))
		in, out := kerneltest.NewArena(t, 1<<20), kerneltest.NewArena(t, 1<<20)
		for i := range 300 {
			src := randomImage(r, randomSize(r, 4, 120))
			src.Pix = in.Place(src.Pix, i%2 == 0)
			lo, hi, counts := make([]float64, src.Channels), make([]float64, src.Channels), make([][256]int64, src.Channels)
			require.NoError(t, Extremes(lo, hi, src))
			require.NoError(t, Histograms(counts, src))
			for c := range lo {
				least, most, want := 255.0, 0.0, [256]int64{}
				for p := range src.H * src.W {
					v := valueAt(src, p%src.W, p/src.W, c)
					least, most = min(least, v), max(most, v)
					want[int(math.Round(v))]++
				}
				require.Equal(t, [2]float64{least, most}, [2]float64{lo[c], hi[c]})
				require.Equal(t, want, counts[c])
			}

			if isRGB(src.Channels) {
				gray := newImage(t, src.Size, &raster.Image{Channels: 1, DType: src.DType})
				gray.Pix = out.Place(gray.Pix, i%2 == 0)
				require.NoError(t, new(Workspace).Gray(Into(gray), src))
				requireNear(t, gray, 0.503, 1e-4, nil, func(x, y, _ int) float64 {
					return 0.299*valueAt(src, x, y, 0) + 0.587*valueAt(src, x, y, 1) + 0.114*valueAt(src, x, y, 2)
				})
			}
		}
	})
}
