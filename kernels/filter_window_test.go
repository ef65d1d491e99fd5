package kernels

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

func randomOffsets(r *rand.Rand) []image.Point {
	offsets, reach := make([]image.Point, []int{1 + r.IntN(9), 1 + r.IntN(30), MaxTaps}[r.IntN(21)/10]), 1+r.IntN(20)
	for i := range offsets {
		offsets[i] = image.Pt(r.IntN(2*reach+1)-reach, r.IntN(2*reach+1)-reach)
	}
	return offsets
}

// withOddFloats sprinkles a float32 image with values that compare in unusual ways.
func withOddFloats(r *rand.Rand, m *raster.Image) *raster.Image {
	if m.DType == raster.Float32 {
		odd := []uint32{0, 1 << 31, 1, 0x7fc00000, 0xffc00001, 0x7f800000, 0xff800000, 0xbf800000, 0xc0000000}
		for i, bits := 0, slice.Cast[uint32](m.Pix); i < len(bits); i += 1 + r.IntN(2) {
			bits[i] = odd[r.IntN(len(odd))]
		}
	}
	return m
}

func TestWindowFiltersOnEveryTier(t *testing.T) {
	t.Run("median", func(t *testing.T) {
		holdTiers(t, 400, func(r *rand.Rand) trial {
			src, radius := withOddFloats(r, randomImage(r, randomSize(r, 14, 70))), 1+r.IntN(networkRadius)
			run := func(w *Workspace, dst Target, src *raster.Image) error { return w.Median(dst, src, radius) }
			return trial{src, src.Size, randomFormat(r, src.Channels), run, radius}
		})
	})
	t.Run("average", func(t *testing.T) {
		holdFilter(t, func(r *rand.Rand) func(*Workspace, Target, *raster.Image) error {
			offsets := randomOffsets(r)
			return func(w *Workspace, dst Target, src *raster.Image) error { return w.Average(dst, src, offsets) }
		})
	})
	t.Run("CLAHE", func(t *testing.T) {
		holdTiers(t, 200, func(r *rand.Rand) trial {
			src, limit, grid := withOddFloats(r, randomImage(r, randomSize(r, 20, 100))), float64(r.IntN(40))/4, randomSize(r, 4, 9)
			src.Channels = min(src.Channels, 4)
			run := func(w *Workspace, dst Target, src *raster.Image) error { return w.CLAHE(dst, src, limit, grid) }
			return trial{src, src.Size, nil, run, grid}
		})
	})
}

func TestWindowFiltersFollowTheirDefinitions(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	var w Workspace
	for range 100 {
		src := randomImage(r, randomSize(r, 12, 16))
		for i, floats := 0, slice.Cast[float32](src.Pix); src.DType == raster.Float32 && i < len(floats); i++ {
			floats[i] -= 128
		}
		dst, offsets, radius := newImage(t, src.Size, src), randomOffsets(r), 1+r.IntN(3)
		if src.DType == raster.Uint8 {
			radius += 3 * r.IntN(2)
		}

		require.NoError(t, w.Median(Into(dst), src, radius))
		requireNear(t, dst, 0, 0, radius, func(x, y, c int) float64 {
			var window []float64
			for dy := -radius; dy <= radius; dy++ {
				for dx := -radius; dx <= radius; dx++ {
					window = append(window, valueAt(src, min(max(x+dx, 0), src.W-1), min(max(y+dy, 0), src.H-1), c))
				}
			}
			slices.Sort(window)
			return window[len(window)/2]
		})

		require.NoError(t, w.Average(Into(dst), src, offsets))
		requireNear(t, dst, 0.5, 1e-3, offsets, func(x, y, c int) (sum float64) {
			for _, at := range offsets {
				sum += valueAt(src, mirrorInside(x+at.X, src.W), mirrorInside(y+at.Y, src.H), c)
			}
			return sum / float64(len(offsets))
		})
	}
}

func TestWindowFiltersRefuseWhatTheyCannotDo(t *testing.T) {
	var w Workspace
	one := raster.Size{H: 1, W: 1}
	shape := &raster.Image{Channels: 1, DType: raster.Float32}
	src, dst := newImage(t, one, shape), Into(newImage(t, one, shape))
	require.Error(t, w.Median(dst, src, MaxFloatMedianRadius+1))
	require.Error(t, w.Average(dst, src, nil))
	require.Error(t, w.Average(dst, src, []image.Point{{X: MaxBlurRadius + 1}}))
	require.Error(t, w.CLAHE(dst, src, math.NaN(), one))
	require.Error(t, w.CLAHE(dst, src, 2, raster.Size{}))
}
