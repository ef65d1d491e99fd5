package augment_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

func standardized(t *testing.T, src *raster.Image, dtype raster.DType, steps ...Op) []float32 {
	t.Helper()
	c := sized(src, steps...)
	c.Input.DType = dtype
	return values[float32](run(t, c, Sample{Image: src}, rng.Key{}), "image")
}

// The answers are TensorFlow 2.19's. The second image's deviation is below the floor.
func TestStandardizeAgreesWithTensorFlow(t *testing.T) {
	const low = -0.28868
	for pixels, want := range map[[12]byte][]float64{
		{200, 30, 60, 10, 220, 90, 40, 90, 250, 128, 128, 128}: {
			1.16057, -1.14699, -0.73978, -1.41847, 1.43204, -0.33256, -1.01125, -0.33256, 1.83926, 0.18325, 0.18325, 0.18325,
		},
		{7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 8}: {low, low, low, low, low, low, low, low, low, low, low, 3.17543},
		{9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9}: make([]float64, 12),
	} {
		for _, dtype := range []raster.DType{raster.Uint8, raster.Float32} {
			require.InDeltaSlice(t, want, standardized(t, must(raster.Wrap(pixels[:], hw(2, 2), 3)), dtype, Standardize{}), 1e-5)
		}
	}
}

func TestStandardizeByChannelAndWithAlpha(t *testing.T) {
	src := must(raster.Wrap([]byte{0, 10, 4, 30}, hw(1, 2), 2))
	require.Equal(t, []float32{-1, -1, 1, 1}, standardized(t, src, raster.Uint8, Standardize{PerChannel: true}))
	src.Alpha = true
	require.Equal(t, []float32{-1, 10, 1, 30}, standardized(t, src, raster.Uint8, Standardize{}))
}

func TestStandardizeMeasuresWhatReachesIt(t *testing.T) {
	pad, half := PadToBoundingBox{Size: HW(1, 2)}, CropToBoundingBox{Size: HW(1, 1)}
	require.Equal(t, []float32{1, -1}, standardized(t, line[uint8](8), raster.Uint8, pad, Standardize{}))
	require.Equal(t, []float32{-3, 0}, standardized(t, line[uint8](2, 8), raster.Uint8, Standardize{}, half, Rescale{Scale: Const(3.0)}, pad))

	c := sized(line[uint8](2, 8), Standardize{})
	c.Targets.Images = []ImageTarget{{Name: "scaled", Scale: true}, {Name: "plain"}}
	other := line[uint8](90, 10)
	batch := run(t, c, Sample{Image: line[uint8](2, 8), Images: map[string]raster.Source{"scaled": other, "plain": other}}, rng.Key{})
	require.Equal(t, []float32{1, -1}, values[float32](batch, "scaled"))
	require.Equal(t, other.Pix, values[uint8](batch, "plain"))
}

func TestWhatNeedsLevelsCannotFollowStandardize(t *testing.T) {
	src := noise(1, hw(2, 2), 3)
	require.ErrorContains(t, tryRun(sized(src, Standardize{}, Invert{}), Sample{}), "steps[1].invert: needs values from 0 to 255")
	require.ErrorContains(t, tryRun(sized(src, Standardize{}, Rescale{Scale: Const(1.0 / 255)}), Sample{}), "nearly constant")
	c := sized(src, Standardize{})
	c.Output.DType = raster.Uint8
	require.ErrorContains(t, tryRun(c, Sample{}), "would clip")
}
