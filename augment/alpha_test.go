package augment_test

import (
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func withAlpha(m *raster.Image) *raster.Image {
	same := *m
	same.Alpha = true
	return &same
}

// translucent returns noise with many opaque, transparent and faint pixels, or with only opaque ones in
// its first rows.
func translucent(r *rand.Rand, size raster.Size, channels, opaqueRows int) *raster.Image {
	m := withAlpha(noise(r.Uint64(), size, channels))
	for i := channels - 1; i < len(m.Pix); i += channels {
		if m.Pix[i] = pick(r, 0, 1, 255, m.Pix[i]); i < opaqueRows*m.Stride {
			m.Pix[i] = 255
		}
	}
	return m
}

// mapped returns a float32 image with each pixel changed.
func mapped(m *raster.Image, change func(p []float32)) *raster.Image {
	out := must(raster.New(m.Size, m.Channels, raster.Float32))
	values := slice.Cast[float32](out.Pix)
	if out.Alpha = m.Alpha; m.DType == raster.Float32 {
		copy(out.Pix, m.Pix)
	} else {
		for i, v := range m.Pix {
			values[i] = float32(v)
		}
	}
	for p := range slices.Chunk(values, m.Channels) {
		change(p)
	}
	return out
}

func asFloats(m *raster.Image) *raster.Image { return mapped(m, func([]float32) {}) }

func redBesideGreen() *image.NRGBA {
	return &image.NRGBA{Pix: []byte{255, 0, 0, 255, 0, 255, 0, 0}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
}

func TestOnlyAlphaWeighs(t *testing.T) {
	picture := redBesideGreen()
	array := must(raster.Wrap(picture.Pix, hw(1, 2), 4))
	weighed, apart := []byte{255, 0, 0, 128}, []byte{128, 128, 0, 128}
	for _, c := range []struct {
		source raster.Source
		alpha  Arg[bool]
		want   []byte
	}{
		{raster.FromImage(picture), Arg[bool]{}, weighed}, {raster.FromImage(picture), Const(false), apart},
		{array, Arg[bool]{}, apart}, {array, Const(true), weighed}, {withAlpha(array), Arg[bool]{}, weighed},
	} {
		batch := run(t, Config{
			Input:   Input{Channels: Const(4), Alpha: c.alpha},
			Targets: Targets{Images: []ImageTarget{{Name: "own", Alpha: c.alpha}, {Name: "twin", Color: true}}},
			Steps:   []Op{Resize{Size: HW(1, 1)}},
		}, Sample{Image: c.source, Images: map[string]raster.Source{"own": c.source, "twin": c.source}}, rng.Key{})
		for _, name := range []string{"image", "own", "twin"} {
			assert.Equal(t, c.want, values[byte](batch, name), name)
		}
	}
	require.ErrorContains(t, tryRun(Config{Input: Input{Alpha: Const(true)}}, Sample{}), "input.alpha")
}

func TestWeighingFollowsAScaling(t *testing.T) {
	out := apply(t, raster.FromImage(redBesideGreen()), Rescale{Scale: Const(2.0 / 255), Offset: -1},
		Resize{Size: HW(1, 1)}, PadToBoundingBox{Size: HW(1, 2), Value: []float64{0.5}})
	assert.InDeltaSlice(t, []float32{1, -1, -1, 0, 0.5, 0.5, 0.5, 1}, slice.Cast[float32](out.Pix), 1e-6)
}

// The answer is that of the same step on premultiplied channels that know nothing of alpha.
func TestSamplersWeighByAlpha(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 14))
	for range 200 {
		src, size := translucent(r, hw(2+r.IntN(40), 2+r.IntN(40)), pick(r, 2, 4), 0), hw(1+r.IntN(50), 1+r.IntN(50))
		last := src.Channels - 1
		step := pick[Op](r,
			Resize{Size: Const(size), Method: pick(r, MethodBilinear, MethodBicubic, MethodArea), Antialias: Const(r.IntN(2) == 0)},
			Rotate{Degrees: Const(360 * r.Float64()), Fill: pick(r, FillReflect, FillConstant), Value: make([]float64, src.Channels)},
			GaussianBlur{Sigma: Const(0.3 + 2*r.Float64())}, MotionBlur{Kernel: Const(5), Degrees: Const(180 * r.Float64())})
		turn := Rot90{K: Const(r.IntN(4))}
		premultiplied := mapped(src, func(p []float32) {
			for c := range last {
				p[c] *= p[last]
			}
		})
		premultiplied.Alpha = false
		sums, got := slice.Cast[float32](apply(t, premultiplied, turn, step).Pix), apply(t, src, turn, step)
		for i, v := range got.Pix {
			want := sums[i]
			if alpha := sums[i-i%src.Channels+last]; i%src.Channels != last {
				if want /= alpha; alpha < 0.5 {
					continue
				}
			}
			require.InDelta(t, min(max(want, 0), 255), v, 0.52, "%+v", step)
		}
	}
}

func TestHiddenColoursNeverShow(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 14))
	for range 100 {
		src := translucent(r, hw(5+r.IntN(30), 5+r.IntN(30)), 4, 0)
		for p := range slices.Chunk(src.Pix, 4) {
			if copy(p, []byte{200, 10, 90}); p[3] == 0 {
				p[1] = 255
			}
		}
		step := pick[Op](r, Sharpness{Factor: Const(3 * r.Float64())}, Resize{Size: HW(17, 23), Method: MethodLanczos3}, RandomMedianBlur{})
		for p := range slices.Chunk(slice.Cast[float32](asFloats(apply(t, pick(r, src, asFloats(src)), step)).Pix), 4) {
			if p[3] >= 1 {
				require.InDeltaSlice(t, []float32{200, 10, 90}, p[:3], 0.1, "%+v", step)
			}
		}
	}
}

func TestMixUpWeighsByAlpha(t *testing.T) {
	samples := set{{Image: withAlpha(flat(hw(2, 9), 255, 0, 0, 255))}, {Image: withAlpha(flat(hw(2, 9), 0, 255, 0, 0))}}
	c := Config{Input: Input{Size: HW(2, 9), Channels: Const(4)}, Steps: []Op{MixUp{Alpha: Const(1000.0)}, Invert{}}}
	batch := run(t, c, samples.sample(0), rng.Key{})
	got := values[byte](batch, "image")[:4]
	assert.Equal(t, []byte{0, 255, 255}, got[:3])
	assert.InDelta(t, 255*(1-values[float32](batch, "partner_weight")[0]), got[3], 0.51)
}

func TestColourStepsLeaveAlphaAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 14))
	for range 300 {
		src := translucent(r, hw(1+r.IntN(20), 1+r.IntN(70)), pick(r, 2, 4), 0)
		src = pick(r, src, asFloats(src))
		step := pick[Op](r, randomColor(r), randomColor(r), randomColor(r), GaussianNoise{Sigma: Const(9.0)})
		switch step.(type) {
		case GaussianBlur, Erase:
			continue
		}
		turn, independent := Rot90{K: Const(r.IntN(4))}, *src
		independent.Alpha = false
		floats := func(m *raster.Image) []float32 { return slice.Cast[float32](asFloats(m).Pix) }
		before, want, got := floats(apply(t, src, turn)), floats(apply(t, &independent, turn, step)), floats(apply(t, src, turn, step))
		if _, weighs := step.(Sharpness); weighs {
			want = slices.Clone(got)
		}
		for i := src.Channels - 1; i < len(want); i += src.Channels {
			want[i] = before[i]
		}
		require.Equal(t, want, got, "%+v", step)
	}
}

func TestAnOpaqueSourceKeepsItsColoursAndStaysOpaque(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 14))
	for range 300 {
		size := hw(1+r.IntN(40), 1+r.IntN(40))
		src := translucent(r, size, pick(r, 2, 4), size.H)
		src = pick(r, src, asFloats(src))
		steps := []Op{randomGeometry(r, size, "", ""), randomColor(r), pick[Op](r, Rotate{Degrees: Const(20.0), Fill: FillConstant}, Resize{Size: HW(9, 31)})}
		independent := *src
		independent.Alpha = false
		want := mapped(apply(t, &independent, steps...), func(p []float32) { p[len(p)-1] = 255 })
		require.Equal(t, want.Pix, asFloats(apply(t, src, steps...)).Pix, "%+v", steps)
	}
}

func TestFusingChangesNoValueWithAlpha(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 14))
	for range 400 {
		size := hw(1+r.IntN(50), 1+r.IntN(50))
		src := translucent(r, size, pick(r, 2, 4), pick(r, 0, size.H/2, size.H-1))
		var steps []Op
		stepped := src
		for range 4 {
			step := pick(r, randomGeometry(r, stepped.Size, "", ""), randomGeometry(r, stepped.Size, "", ""), randomColor(r))
			steps, stepped = append(steps, step), apply(t, stepped, step)
		}
		require.Equal(t, stepped.Pix, apply(t, src, steps...).Pix, "%+v", steps)
	}
}

func TestFillsAreOpaqueUnlessTheyGiveAlpha(t *testing.T) {
	picture := image.NewRGBA(image.Rect(0, 0, 1, 1))
	picture.Set(0, 0, color.White)
	for want, value := range map[[4]byte][]float64{
		{0, 0, 0, 255}: nil, {114, 114, 114, 255}: {114}, {1, 2, 3, 255}: {1, 2, 3}, {1, 2, 3, 4}: {1, 2, 3, 4},
	} {
		for _, step := range []Op{
			PadToBoundingBox{Left: Const(1), Size: HW(1, 2), Value: value}, PadToBoundingBox{Left: Const(1), Size: HW(1, 99), Value: value},
			Affine{Shift: Const(Point{X: 5}), Fill: FillConstant, Value: value}, Erase{Size: HW(1, 1), Value: value},
		} {
			assert.Equal(t, want[:], apply(t, raster.FromImage(picture), step).Pix[:4], "%+v", step)
		}
	}
	array, pad := flat(hw(1, 1), 9, 9, 9, 9), PadToBoundingBox{Left: Const(1), Size: HW(1, 2), Value: []float64{114}}
	assert.Equal(t, []byte{114, 114, 114, 114}, apply(t, array, pad).Pix[:4])
	pad.Value = []float64{1, 2, 3}
	require.ErrorContains(t, tryRun(sized(array, pad), Sample{Image: array}), "input.alpha")

	// Alpha that reading adds is alpha too, and a transparent fill does not darken the edge.
	gray := raster.FromImage(&image.Gray{Pix: []byte{200}, Stride: 1, Rect: picture.Rect})
	shift := Affine{Shift: Const(Point{X: 0.5}), Fill: FillConstant, Value: []float64{0, 0}}
	batch := run(t, Config{Input: Input{Size: HW(1, 1), Channels: Const(2)}, Steps: []Op{Invert{}, shift}}, Sample{Image: gray}, rng.Key{})
	assert.Equal(t, []byte{55, 128}, values[byte](batch, "image"))
}
