package camera_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/camera"
	"github.com/fixpix/fixpix/raster"
)

var formats = []camera.Format{camera.NV12, camera.NV21, camera.I420, camera.YUYV, camera.BGRA, camera.UYVY, camera.BGR}

func hw(h, w int) raster.Size { return raster.Size{H: h, W: w} }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// planeSizes returns each plane's rows, and the bytes in one.
func planeSizes(format camera.Format, s raster.Size) []raster.Size {
	half := hw((s.H+1)/2, (s.W+1)/2)
	switch format {
	case camera.I420:
		return []raster.Size{s, half, half}
	case camera.BGR:
		return []raster.Size{hw(s.H, 3*s.W)}
	case camera.YUYV, camera.UYVY:
		return []raster.Size{hw(s.H, 4*half.W)}
	case camera.BGRA:
		return []raster.Size{hw(s.H, 4*s.W)}
	}
	return []raster.Size{s, hw(half.H, 2*half.W)}
}

// randomFrame is noise, in planes at odd strides that end with their last sample.
func randomFrame(r *rand.Rand, format camera.Format, size raster.Size) *camera.Frame {
	f := &camera.Frame{Format: format, Size: size, Matrix: pick(r, camera.BT601, camera.BT709), FullRange: pick(r, false, true)}
	for i, s := range planeSizes(format, size) {
		p := &f.Planes[i]
		p.Stride = s.W + r.IntN(2)*r.IntN(70)
		p.Pix = make([]byte, (s.H-1)*p.Stride+s.W)
		for j := range p.Pix {
			p.Pix[j] = byte(r.Uint32())
		}
	}
	return f
}

func randomRegion(r *rand.Rand, s raster.Size) (size raster.Size, at image.Point) {
	size = hw(1+r.IntN(s.H), 1+r.IntN(s.W))
	return size, image.Pt(r.IntN(s.W-size.W+1), r.IntN(s.H-size.H+1))
}

func newImage(t *testing.T, size raster.Size, channels int) *raster.Image {
	t.Helper()
	m, err := raster.New(size, channels, raster.Uint8)
	require.NoError(t, err)
	return m
}

func whole(t *testing.T, f *camera.Frame, channels int) *raster.Image {
	t.Helper()
	m := newImage(t, f.Size, channels)
	require.NoError(t, f.Read(m, image.Point{}))
	return m
}
