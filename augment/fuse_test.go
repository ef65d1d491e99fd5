package augment_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A stored is a source that is not raw pixels, and remembers what was read of it.
type stored struct {
	pixels      *raster.Image
	orientation raster.Orientation
	reductions  int
	read        image.Rectangle
	factor      int
}

func (s *stored) Info() (raster.Info, error) {
	info, err := s.pixels.Info()
	info.Orientation, info.MaxReduction = s.orientation, s.reductions
	return info, err
}

func (s *stored) Read(dst *raster.Image, at image.Point) error { return s.ReadReduced(dst, at, 1) }

func (s *stored) ReadReduced(dst *raster.Image, at image.Point, factor int) error {
	s.read, s.factor = dst.Bounds().Add(at), factor
	small := Resize{Size: Const(must(s.Info()).Reduced(factor).Size), Method: MethodArea}
	return must(Apply(s.pixels, rng.Key{}, small)).Read(dst, at)
}

// upright returns the steps that do what an orientation does.
func upright(o raster.Orientation) (steps []Op) {
	if o.Transpose {
		steps = append(steps, Flip{}, Rot90{})
	}
	if o.FlipX {
		steps = append(steps, Flip{})
	}
	if o.FlipY {
		steps = append(steps, Flip{Mode: FlipVertical})
	}
	return steps
}

func orientationNumber(n int) raster.Orientation {
	return raster.Orientation{Transpose: n&1 != 0, FlipX: n&2 != 0, FlipY: n&4 != 0}
}

func TestFusingChangesNoValue(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for i := range property.Trials(500) {
			src := &stored{pixels: noise(uint64(i), hw(1+r.IntN(70), 1+r.IntN(70)), pick(r, 1, 3, 3, 4)), orientation: orientationNumber(r.IntN(2) * r.IntN(8))}
			want := apply(t, src.pixels, upright(src.orientation)...)
			var steps []Op
			for range 1 + r.IntN(6) {
				step := randomGeometry(r, want.Size, "", "")
				if r.IntN(3) == 0 {
					step = randomColor(r)
				}
				steps, want = append(steps, step), apply(t, want, step)
			}
			require.Equal(t, want, apply(t, src, steps...), "chain %d from %v: %#v", i, src.pixels.Size, steps)
		}
	})
}

func TestStepsAfterAScalingSeeRealValues(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for i := range 150 {
		src := noise(uint64(i), hw(1+r.IntN(30), 1+r.IntN(30)), 3)
		steps, want := []Op(nil), src
		for range 2 + r.IntN(4) {
			step := pick[Op](r, randomGeometry(r, want.Size, "", ""), Rescale{Scale: Const(0.5), Offset: -3}, Contrast{Factor: Const(1.5)})
			steps, want = append(steps, step), apply(t, want, step)
		}
		got := apply(t, src, steps...)
		require.Equal(t, want.Size, got.Size)
		require.InDeltaSlice(t, floatsOf(t, want), floatsOf(t, got), 1e-3, "%#v", steps)
	}
}

func floatsOf(t *testing.T, m *raster.Image) []float32 {
	t.Helper()
	c := sized(m)
	c.Output.DType = raster.Float32
	return values[float32](run(t, c, Sample{Image: m}, rng.Key{}), "image")
}

func TestTheUsualRecipesAreFewPasses(t *testing.T) {
	normalize := Normalize{Mean: []float64{0.5}, Std: []float64{0.2}}
	for want, steps := range map[string][]Op{
		"read [200, 300] at top 5, left 0, resize to [64, 64], flip, scale, store as float32": {
			CropToBoundingBox{Top: Const(5), Size: HW(200, 300)}, Resize{Size: HW(64, 64)}, Flip{}, normalize,
		},
		"read [375, 500] at top 0, left 0, resize to [48, 64], gamma, invert, posterize, pad to [64, 64], store as uint8": {
			Resize{Longer: Const(64)}, Gamma{Gamma: Const(2.0)}, Invert{}, Posterize{Bits: Const(3)}, CenterCrop{Size: HW(64, 64)},
		},
	} {
		e, err := must(New(Config{Steps: steps})).Explain(Sample{Image: noise(1, hw(375, 500), 3)}, rng.Key{})
		require.NoError(t, err)
		require.Equal(t, []string{want}, e.Passes)
	}
}

func TestOnlyWhatIsNeededIsRead(t *testing.T) {
	src := &stored{pixels: noise(1, hw(400, 600), 3)}
	apply(t, src, Resize{Size: HW(200, 300), Antialias: Const(false)}, CropToBoundingBox{Top: Const(10), Left: Const(20), Size: HW(30, 40)})
	require.Equal(t, image.Rect(40, 20, 120, 80), src.read)

	src.orientation = raster.Orientation{Transpose: true, FlipX: true}
	apply(t, src, CropToBoundingBox{Size: HW(30, 40)}, Contrast{Factor: Const(2.0)})
	require.Equal(t, image.Rect(0, 360, 30, 400), src.read)
}

func TestReducingKeepsTheGeometry(t *testing.T) {
	ramp := must(raster.New(hw(240, 240), 3, raster.Uint8))
	for i := range 240 * 240 {
		ramp.Pix[3*i], ramp.Pix[3*i+1] = byte(i%240), byte(i/240)
	}
	for n := range 8 {
		src := &stored{pixels: ramp, orientation: orientationNumber(n), reductions: 8}
		c := Config{Steps: []Op{CropToBoundingBox{Top: Const(13), Left: Const(7), Size: HW(170, 211)}, Flip{}, Resize{Size: HW(30, 30), Antialias: Const(true)}}}
		want := values[uint8](run(t, c, Sample{Image: src}, rng.Key{}), "image")
		require.Equal(t, 1, src.factor, "it was not asked for")
		c.Input.Reduce = true
		got := values[uint8](run(t, c, Sample{Image: src}, rng.Key{}), "image")
		require.Equal(t, 4, src.factor)
		// A reduced pixel on the crop's edge holds some from beyond it, so the border may differ more.
		for y := 1; y < 29; y++ {
			require.InDeltaSlice(t, want[3*(30*y+1):][:3*28], got[3*(30*y+1):][:3*28], 1, "orientation %+v", src.orientation)
		}
		require.InDeltaSlice(t, want, got, float64(src.factor)/2)
	}
}
