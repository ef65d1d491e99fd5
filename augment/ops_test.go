package augment_test

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// These are the faults that users report of other pipelines, with their right answers.

func TestResizeAnswers(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		to := func(w int) Arg[raster.Size] { return HW(1, w) }
		require.Equal(t, []float32{1, 1.25, 1.75, 1.5, 0.5, 0}, floatsOf(t, apply(t, line[float32](1, 2, 0), Resize{Size: to(6)})))
		require.InDeltaSlice(t, []float32{1, 1.4, 1.8, 1.6, 0.8, 0}, floatsOf(t, apply(t, line[float32](1, 2, 0), Resize{Size: to(6), AlignCorners: true})), 1e-6)
		require.Equal(t, []byte{0, 2, 4}, apply(t, line[byte](0, 1, 2, 3, 4), Resize{Size: to(3), Method: MethodNearest}).Pix)

		halve := Resize{Size: to(2), Method: MethodNearest}
		require.Equal(t, []byte{2, 0}, apply(t, line[byte](0, 1, 2, 3), Flip{}, halve).Pix)
		require.Equal(t, []byte{3, 1}, apply(t, line[byte](0, 1, 2, 3), halve, Flip{}).Pix)

		ramp := make([]byte, 128)
		for i := range ramp {
			ramp[i] = byte(i)
		}
		require.EqualValues(t, 102, apply(t, line(ramp...), Resize{Size: to(160), Method: MethodNearest}).Pix[127])

		smooth := Resize{Size: to(2), Antialias: Const(true)}
		require.Equal(t, []byte{46, 27}, apply(t, line[byte](0, 0, 0, 255, 0, 0, 0, 0), smooth).Pix)
		require.InDeltaSlice(t, []float32{45.5, 27.3}, floatsOf(t, apply(t, line[float32](0, 0, 0, 255, 0, 0, 0, 0), smooth)), 0.05)
	})
}

func TestSizesThatKeepTheAspectRatio(t *testing.T) {
	src := flat(hw(375, 500), 1)
	require.Equal(t, hw(256, 341), apply(t, src, Resize{Shorter: Const(256)}).Size)
	require.Equal(t, hw(341, 256), apply(t, src, Rot90{}, Resize{Shorter: Const(256)}).Size)
	require.Equal(t, hw(77, 103), apply(t, src, Resize{Longer: Const(103)}).Size)
	require.Equal(t, hw(1, 8), apply(t, flat(hw(1, 900), 1), Resize{Longer: Const(8)}).Size)
}

func TestCenterCropAlwaysGivesItsSize(t *testing.T) {
	for side, first := range map[int]int{3: 2, 4: 2, 10: 0, 11: 0} {
		got := apply(t, flat(hw(side, side), 7), CenterCrop{Size: HW(8, 8)})
		require.Equal(t, hw(8, 8), got.Size)
		require.Equal(t, first*8+first, slices.Index(got.Pix, 7))
	}
	// Margins of 1, 3 and 5 are 0.5, 1.5 and 2.5 on each side.
	for width, want := range map[int][2]byte{6: {0, 0}, 4: {1, 2}, 2: {2, 2}} {
		for i, rounding := range []Rounding{RoundingFloor, RoundingHalfEven} {
			require.Equal(t, want[i], apply(t, line[byte](0, 1, 2, 3, 4, 5, 6), CenterCrop{Size: HW(1, width), Rounding: rounding}).Pix[0])
		}
	}
}

func TestCropAtStaysInside(t *testing.T) {
	for center, want := range map[float64][]byte{-50: {0, 1, 2}, 2.9: {1, 2, 3}, 3: {2, 3, 4}, 1e9: {3, 4, 5}} {
		require.Equal(t, want, apply(t, line[byte](0, 1, 2, 3, 4, 5), CropAt{Center: Const(Point{X: center}), Size: HW(1, 3)}).Pix)
	}
}

func TestTurnsAreCounterClockwise(t *testing.T) {
	square := must(raster.Wrap([]byte{1, 2, 3, 4}, hw(2, 2), 1))
	for _, op := range []Op{Rot90{}, Rotate{Degrees: Const(90.0)}, Rotate{Degrees: Const(-270.001)}, Affine{Degrees: Const(90.0)}} {
		require.Equal(t, []byte{2, 4, 1, 3}, apply(t, square, op).Pix, "%#v", op)
	}
}

func TestFillsActOnEachTap(t *testing.T) {
	for fill, want := range map[Fill][]byte{FillReflect: {15, 10, 15}, FillNearest: {10, 10, 15}, FillWrap: {25, 20, 15}, FillConstant: {100, 55, 15}} {
		require.Equal(t, want, apply(t, line[byte](10, 20, 30), Affine{Shift: Const(Point{X: 1.5}), Fill: fill, Value: []float64{100}}).Pix, fill)
	}
}

func TestContrastUsesEachChannelsMean(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		checkerboard := func(size raster.Size, colors ...byte) *raster.Image {
			m := must(raster.New(size, 3, raster.Uint8))
			for i := range size.H * size.W {
				copy(m.Pix[3*i:][:3], colors[(i/size.W+i%size.W)%2*3:])
			}
			return m
		}
		for _, size := range []raster.Size{hw(2, 2), hw(6, 34), hw(480, 640)} {
			require.Equal(t, checkerboard(size, 250, 6, 6, 6, 250, 250), apply(t, checkerboard(size, 192, 64, 64, 64, 192, 192), Contrast{Factor: Const(1.9)}))
		}
	})
}

func TestQuantizeAsTensorFlowLite(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		src := line(slices.Repeat([]byte{0, 1, 127, 128, 200, 255}, 8)...)
		c := sized(src, Rescale{Scale: Const(1 / 127.5), Offset: -1})
		c.Output = Output{DType: raster.Int8, Quantize: &Quantize{Scale: 1.0 / 128}}
		require.Equal(t, slices.Repeat([]int8{-128, -127, -1, 1, 73, 127}, 8), values[int8](run(t, c, Sample{Image: src}, rng.Key{}), "image"))
	})
}

func TestGoImages(t *testing.T) {
	whole := image.NewYCbCr(image.Rect(-3, 2, 28, 23), image.YCbCrSubsampleRatio420)
	for i, plane := range [][]byte{whole.Y, whole.Cb, whole.Cr} {
		copy(plane, noise(uint64(i), hw(31, 31), 1).Pix)
	}
	part := whole.SubImage(image.Rect(1, 5, 20, 22))
	got := apply(t, raster.FromImage(part), Flip{})
	for i := range got.H * got.W {
		want := part.At(19-i%got.W, 5+i/got.W).(color.YCbCr)
		r, g, b := color.YCbCrToRGB(want.Y, want.Cb, want.Cr)
		require.Equal(t, []byte{r, g, b}, got.Pix[3*i:][:3])
	}

	short := image.NewYCbCr(image.Rect(0, 0, 288, 147), image.YCbCrSubsampleRatio420)
	short.Cb, short.Cr = short.Cb[:73*144], short.Cr[:73*144]
	require.ErrorContains(t, tryRun(Config{Steps: []Op{Resize{Size: HW(8, 8)}}}, Sample{Image: raster.FromImage(short), Name: "frame"}), "sample 7 (frame)")
}

func TestFloatInputTakesBytesToo(t *testing.T) {
	c := Config{Input: Input{Channels: Const(1), DType: raster.Float32}, Steps: []Op{Resize{Size: HW(1, 6)}}}
	require.Equal(t, []float32{1, 1.25, 1.75, 1.5, 0.5, 0}, values[float32](run(t, c, Sample{Image: line[byte](1, 2, 0)}, rng.Key{}), "image"))
}

func TestRunTimeArguments(t *testing.T) {
	src := noise(1, hw(40, 50), 3)
	c := Config{Steps: []Op{
		Resize{Size: Var[raster.Size]("size")}, Rotate{Degrees: Var[float64]("angle")}, Rot90{K: Var[int]("k")},
		CropAt{Center: Var[Point]("center"), Size: HW(16, 16)},
	}}
	require.Equal(t, []string{"angle", "center", "k", "size"}, must(New(c)).ArgNames())
	batch := run(t, c, Sample{Image: src, Args: Args{"size": {30, 44}, "angle": {12}, "k": {3}, "center": {20, 9}}}, rng.Key{})
	want := apply(t, src, Resize{Size: HW(30, 44)}, Rotate{Degrees: Const(12.0)}, Rot90{K: Const(3)}, CropAt{Center: Const(Point{Y: 20, X: 9}), Size: HW(16, 16)})
	require.Equal(t, want.Pix, values[uint8](batch, "image"))
}

func TestTransposeSwapsRowsAndColumns(t *testing.T) {
	got := apply(t, must(raster.Wrap([]byte{1, 2, 3, 4, 5, 6}, hw(2, 3), 1)), Transpose{})
	require.Equal(t, must(raster.Wrap([]byte{1, 4, 2, 5, 3, 6}, hw(3, 2), 1)), got)
}
