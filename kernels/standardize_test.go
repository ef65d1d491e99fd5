package kernels

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

func TestMomentsAndStandardizeOnEveryTier(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(12, 12))
		in, out := kerneltest.NewArena(t, 1<<22), kerneltest.NewArena(t, 1<<23)
		var w Workspace
		for i := range 200 {
			src := randomImage(r, randomSize(r, 6, 700))
			if i == 0 { // more rows of white than a 32-bit sum of squares holds
				src = newImage(t, raster.Size{H: 67000, W: 1}, &raster.Image{Channels: 1, DType: raster.Uint8})
				repeat(src.Pix[1:], []byte{255})
			}
			src.Pix = in.Place(src.Pix, i%2 == 0)
			means, variances, reference := make([]float64, src.Channels), make([]float64, src.Channels), make([]float64, src.Channels)
			restore := cpu.Use(cpu.Generic)
			require.NoError(t, w.Moments(means, reference, src))
			restore()
			require.NoError(t, w.Moments(means, variances, src))
			require.Equal(t, reference, variances)
			for c, mean := range means {
				sum := 0.0
				for p := range src.H * src.W {
					d := valueAt(src, p%src.W, p/src.W, c) - mean
					sum += d * d
				}
				want := sum / float64(src.H*src.W)
				require.InDelta(t, want, variances[c], 1e-6*want+1e-9)
			}

			dst := newImage(t, src.Size, &raster.Image{Channels: src.Channels, DType: raster.Float32})
			dst.Pix = out.Place(dst.Pix, i%2 == 0)
			require.NoError(t, w.Standardize(Into(dst), src, means, variances))
			requireNear(t, dst, 0, 0, nil, func(x, y, c int) float64 {
				return float64((float32(valueAt(src, x, y, c)) - float32(means[c])) * float32(variances[c]))
			})
		}
	})
}

func TestMomentsOfFloatsFarFromZero(t *testing.T) {
	src, err := raster.Wrap([]float32{1e7, 1e7 + 1, 1e7, 1e7 + 1}, raster.Size{H: 2, W: 2}, 1)
	require.NoError(t, err)
	var means, variances [1]float64
	require.NoError(t, new(Workspace).Moments(means[:], variances[:], src))
	require.Equal(t, [2]float64{1e7 + 0.5, 0.25}, [2]float64{means[0], variances[0]})
}
