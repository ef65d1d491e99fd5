package augment_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func hw(h, w int) raster.Size { return raster.Size{H: h, W: w} }

// must is for setting up: what fails here is the test's fault.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noise(seed uint64, size raster.Size, channels int) *raster.Image {
	m, r := must(raster.New(size, channels, raster.Uint8)), rand.New(rand.NewPCG(seed, 1))
	for i := range m.Pix {
		m.Pix[i] = byte(r.Uint32())
	}
	return m
}

func flat(size raster.Size, pixel ...byte) *raster.Image {
	m := must(raster.New(size, len(pixel), raster.Uint8))
	for i := range m.Pix {
		m.Pix[i] = pixel[i%len(pixel)]
	}
	return m
}

func line[T uint8 | uint16 | int32 | float32](values ...T) *raster.Image {
	return must(raster.Wrap(values, hw(1, len(values)), 1))
}

func apply(t *testing.T, src raster.Source, steps ...Op) *raster.Image {
	t.Helper()
	out, err := Apply(src, rng.Key{}, steps...)
	require.NoError(t, err)
	return out
}

// run takes one sample through a new pipeline.
func run(t *testing.T, c Config, sample Sample, key rng.Key) *Batch {
	t.Helper()
	pipe, err := New(c)
	require.NoError(t, err)
	batch := must(pipe.NewBatch(1))
	require.NoError(t, pipe.Apply(batch.Row(0), sample, key))
	return batch
}

// tryRun returns the error of building a pipeline, or else of taking a sample through it.
func tryRun(c Config, sample Sample) error {
	pipe, err := New(c)
	if err != nil {
		return err
	}
	return pipe.Apply(must(pipe.NewBatch(1)).Row(0), sample, rng.Key{Index: 7})
}

// sized returns a config whose input is like m.
func sized(m *raster.Image, steps ...Op) Config {
	return Config{Input: Input{Size: Const(m.Size), Channels: Const(m.Channels), DType: m.DType}, Steps: steps}
}

func values[T Element](b *Batch, name string) []T { return must(Values[T](b, name)) }

// A set is a data set in memory.
type set []Sample

func (s set) Len() int                          { return len(s) }
func (s set) Partner(index int) (Sample, error) { return s[index], nil }

func (s set) sample(index int) Sample {
	sample := s[index]
	sample.Partners = s
	return sample
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// randomGeometry returns a step that moves pixels, and suits an image of the given size.
func randomGeometry(r *rand.Rand, s raster.Size, method Method, fill Fill) Op {
	part, other := hw(1+r.IntN(s.H), 1+r.IntN(s.W)), hw(1+r.IntN(70), 1+r.IntN(70))
	top, left, value := r.IntN(s.H-part.H+1), r.IntN(s.W-part.W+1), []float64{float64(r.IntN(2) * 9)}
	warp := method
	if method == "" {
		method, warp = pick(r, MethodBilinear, MethodBilinear, MethodNearest, MethodBicubic, MethodArea), pick(r, MethodBilinear, MethodNearest)
	}
	if fill == "" {
		fill = pick(r, FillReflect, FillNearest, FillWrap, FillConstant)
	}
	inward := func(y, x float64) Arg[Point] {
		return Const(Point{Y: y * r.Float64() * float64(s.H) / 5, X: x * r.Float64() * float64(s.W) / 5})
	}
	return pick[Op](r,
		Flip{Mode: pick(r, FlipHorizontal, FlipVertical, FlipHorizontalAndVertical)}, Flip{},
		Rot90{K: Const(r.IntN(7) - 3)}, Transpose{},
		Rotate{Degrees: Const(pick(r, 90, 180, 360*r.Float64(), 360*r.Float64())), Method: warp, Fill: fill, Value: value},
		Resize{Size: Const(other), Method: method, Antialias: Const(r.IntN(2) == 0)},
		Resize{Longer: Const(1 + r.IntN(70)), Method: method},
		CropToBoundingBox{Top: Const(top), Left: Const(left), Size: Const(part)},
		CropAt{Center: Const(Point{Y: 40 * r.Float64(), X: 40 * r.Float64()}), Size: Const(part)},
		CenterCrop{Size: Const(other), Value: value},
		PadToBoundingBox{Top: Const(top), Left: Const(left), Size: HW(s.H+top+r.IntN(9), s.W+left+r.IntN(9)), Value: value},
		Letterbox{Size: Const(other), Method: method, Value: value},
		CropAndResize{Box: Const(Rect{Top: float64(top) + 0.25, Left: float64(left), Bottom: float64(top + part.H), Right: float64(left+part.W) - 0.5}), Size: Const(other), Method: method},
		CropAndResize{
			Box: Const(Rect{Top: float64(top), Left: float64(left), Bottom: float64(top + part.H), Right: float64(left + part.W)}), Size: Const(other),
			Margin: Const(r.Float64()), Method: method, Fill: fill, Value: value,
			KeepAspect: r.IntN(2) == 0 && max(other.H, other.W) <= 4*min(other.H, other.W), // or the box would pass its limit
		},
		Warp{
			Quad: Const(tilted(float64(top+part.H/2), float64(left+part.W/2), float64(part.H), float64(part.W), 360*r.Float64())), Size: Const(other),
			Method: warp, Fill: fill, Value: value,
		},
		Warp{Landmarks: Const(xy(0, 0, float64(s.W), float64(top))), Template: xy(3, 5, float64(s.W), 4), Size: Const(s), Method: warp, Fill: fill, Value: value},
		Rotate{Degrees: Const(pick(r, 90, 360*r.Float64())), Expand: true, Method: warp, Fill: fill, Value: value},
		Affine{Zoom: Const(0.7 + r.Float64()), Shear: Const(Point{X: 20 * r.Float64()}), Shift: inward(1, -1), Method: warp, Fill: fill, Value: value},
		Perspective{TopLeft: inward(1, 1), BottomLeft: inward(-1, 1), Method: warp, Fill: fill, Value: value},
	)
}

// randomColor returns a step that changes values.
func randomColor(r *rand.Rand) Op {
	factor := Const(2 * r.Float64())
	return pick[Op](r,
		Contrast{Factor: factor, Pivot: pick(r, PivotChannel, PivotGray)}, Contrast{Factor: factor},
		Brightness{Factor: factor}, Brightness{Delta: Const(-30.0)}, Gamma{Gamma: factor},
		Saturation{Factor: factor, Space: pick(r, SpaceHSV, SpaceGray)}, Hue{Delta: factor}, HSV{Hue: Const(0.3), Value: factor}, Grayscale{},
		Invert{}, Solarize{}, Posterize{Bits: Const(r.IntN(9))}, Equalize{}, Autocontrast{},
		GaussianBlur{Sigma: factor}, Sharpness{Factor: factor}, Erase{Top: Const(3), Size: HW(5, 9)},
	)
}
