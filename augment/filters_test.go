package augment_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// drawKernel returns the square of a blur's taps, row by row, as the blur of one bright pixel shows them.
func drawKernel(size int, key rng.Key, blur Op) string {
	dot := flat(hw(size+2, size+2), 0)
	dot.Pix[len(dot.Pix)/2] = 255
	blurred := must(Apply(dot, key, blur, Rot90{K: Const(2)}, CenterCrop{Size: HW(size, size)}))
	var rows []string
	for row := range slices.Chunk(blurred.Pix, size) {
		for i, v := range row {
			row[i] = ".#"[min(v, 1)]
		}
		rows = append(rows, string(row))
	}
	return strings.Join(rows, " ")
}

// The kernels follow Albumentations' rule, whose angles go the other way.
func TestMotionBlursKernels(t *testing.T) {
	for _, c := range []struct {
		size               int
		degrees, direction float64
		want               string
	}{
		{1, 30, 0, "#"},
		{3, 0, 0, "... ### ..."},
		{5, 90, 1, "..#.. ..#.. ..#.. ..... ....."},
		{5, 45, 0, "..... ...#. ..#.. .#... ....."},
		{5, 110, 0.4, ".#... ..#.. ..#.. ..#.. ....."},
		{7, 25, 0, "....... ....... .....## ..###.. ##..... ....... ......."},
		{7, 200, -0.5, "....... ....... ....### ..###.. ..#.... ....... ......."},
	} {
		blur := MotionBlur{Kernel: Const(c.size), Degrees: Const(c.degrees), Direction: Const(c.direction)}
		require.Equal(t, c.want, drawKernel(c.size, rng.Key{}, blur), "%+v", c)
	}
	require.Equal(t, []byte{20, 40, 40, 60}, apply(t, line[uint8](0, 30, 90, 0), MotionBlur{Kernel: Const(3), Degrees: Const(180.0)}).Pix)
}

func TestRandomMotionBlurShiftsItsLineWithinTheKernel(t *testing.T) {
	level := RandomMotionBlur{Kernel: Between(5, 5), Degrees: Between(0, 0), Direction: Between(0, 0)}
	centred := level
	centred.Shift = Const(0.0)
	seen := map[string]bool{}
	for epoch := range 150 {
		seen[drawKernel(5, rng.Key{Epoch: epoch}, level)] = true
		require.Equal(t, "..... ..... ##### ..... .....", drawKernel(5, rng.Key{Epoch: epoch}, centred))
	}
	require.Len(t, seen, 9) // by a pixel at most, each way
	require.Contains(t, seen, "..... .#### ..... ..... .....")
}

func TestRandomKernelsAreEveryOddSize(t *testing.T) {
	src := noise(1, hw(9, 9), 3)
	pipe, counts := must(New(sized(src, RandomMedianBlur{}))), map[float64]int{}
	for epoch := range 300 {
		key := rng.Key{Epoch: epoch}
		_, size := firstDraw(pipe, src, key)
		if counts[size]++; counts[size] == 1 {
			require.Equal(t, apply(t, src, MedianBlur{Kernel: Const(int(size))}), must(Apply(src, key, RandomMedianBlur{})))
		}
	}
	require.InDeltaMapValues(t, map[float64]int{3: 100, 5: 100, 7: 100}, counts, 30)
}

// The answers are OpenCV 5.0's. Package kernels has a sweep of them.
func TestMedianAndCLAHEAreOpenCVs(t *testing.T) {
	src := referenceImage(hw(4, 4))
	require.Equal(t, []byte{134, 106, 110, 103, 112, 83, 103, 112, 139, 103, 112, 162}, apply(t, src, MedianBlur{Kernel: Const(3)}).Row(1))
	want := []byte{
		0, 32, 80, 126, 0, 94, 52, 171, 95, 100, 242, 206, 123, 117, 126, 234, 255, 112, 126, 204, 84, 132, 44, 177,
		106, 64, 31, 25, 18, 25, 5, 61, 106, 218, 84, 177, 87, 207, 129, 88, 243, 208, 156, 149, 156, 236, 255, 107,
	}
	require.Equal(t, want, apply(t, src, CLAHE{ClipLimit: Const(3.0), Grid: HW(2, 1)}).Pix)
	require.Equal(t, want, apply(t, src, RandomCLAHE{ClipLimit: Between(3, 3), Grid: HW(2, 1)}).Pix)
}

func TestCLAHERoundsFloatsAndKeepsTheirAlpha(t *testing.T) {
	for channels := 1; channels <= 4; channels++ {
		src, step := noise(1, hw(21, 37), channels), CLAHE{ClipLimit: Const(2.0), Grid: HW(2, 3)}
		raise := func(from int) func([]float32) {
			return func(p []float32) {
				for c := from; c < len(p); c++ {
					p[c] += 0.25
				}
			}
		}
		want := mapped(apply(t, src, step), raise(channels-1+channels%2))
		require.Equal(t, slice.Cast[float32](want.Pix), slice.Cast[float32](apply(t, mapped(src, raise(0)), step).Pix), channels)
	}
}

func TestTheLargestBlursKeepAFlatImage(t *testing.T) {
	for _, size := range []raster.Size{hw(1, 1), hw(2, 70), hw(70, 1)} {
		src := flat(size, 0, 77, 255)
		require.Equal(t, src.Pix, apply(t, src, MedianBlur{Kernel: Const(255)}, MotionBlur{Kernel: Const(255)}, MotionBlur{Kernel: Const(255), Degrees: Const(70.0)}).Pix)
	}
}

func TestFiltersNameWhatTheyRefuse(t *testing.T) {
	halve := Rescale{Scale: Const(0.5)}
	for want, ops := range map[string][]Op{
		"median_blur.kernel: is required":                         {MedianBlur{}},
		"median_blur.kernel: must be odd, not 4":                  {MedianBlur{Kernel: Const(4)}},
		"median_blur.kernel: must be at most 7 for float32":       {halve, MedianBlur{Kernel: Const(9)}},
		"random_median_blur.kernel: must be odd, not 8":           {RandomMedianBlur{Kernel: Between(3, 8)}},
		"random_motion_blur.kernel: must be a whole number":       {RandomMotionBlur{Kernel: Between(3.5, 7)}},
		"motion_blur.kernel: must be between 1 and 255":           {MotionBlur{Kernel: Const(257)}},
		"motion_blur.direction: must be between -1 and 1":         {MotionBlur{Kernel: Const(3), Direction: Const(2.0)}},
		"clahe.clip_limit: must not be negative":                  {CLAHE{ClipLimit: Const(-1.0)}},
		"random_clahe.grid: must have from 1 to 256 rows and col": {RandomCLAHE{Grid: HW(8, 257)}},
		"random_clahe: needs values from 0 to 255":                {halve, RandomCLAHE{}},
	} {
		_, err := New(sized(flat(hw(4, 4), 0), ops...))
		require.ErrorContains(t, err, want)
	}
}
