package bench

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/camera"
	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/raster"
)

var fullHD = raster.Size{H: 1080, W: 1920}

// framesOf returns 8 frames of noise, and the bytes in each.
func framesOf(tb testing.TB, format camera.Format) (frames []camera.Frame, bytes int) {
	bitsPerPixel := map[camera.Format]int{camera.NV12: 12, camera.I420: 12, camera.YUYV: 16, camera.UYVY: 16, camera.BGR: 24, camera.BGRA: 32}
	bytes, random := fullHD.H*fullHD.W*bitsPerPixel[format]/8, rand.NewChaCha8([32]byte{})
	for range 8 {
		pix := make([]byte, bytes)
		_, _ = random.Read(pix)
		frame, err := camera.Wrap(pix, format, fullHD)
		require.NoError(tb, err)
		frames = append(frames, frame)
	}
	return frames, bytes
}

// frameToInt8 takes frames to the input of a quantised classifier.
func frameToInt8(format camera.Format, o raster.Orientation, resize augment.Resize) setup {
	return func(tb testing.TB) (int, func(int) error) {
		frames, bytes := framesOf(tb, format)
		sample, apply := new(augment.Sample), applier(tb, augment.Config{
			Steps:  []augment.Op{resize, augment.Rescale{Scale: augment.Const(1.0 / 255)}},
			Output: augment.Output{DType: raster.Int8, Quantize: &augment.Quantize{Scale: 1.0 / 255, ZeroPoint: -128}},
		}, 1)
		return bytes, func(i int) error {
			frame := &frames[i%len(frames)]
			frame.Orientation, sample.Image = o, frame
			return apply(i, sample)
		}
	}
}

func wholeFrame(format camera.Format) setup {
	return func(tb testing.TB) (int, func(int) error) {
		frames, bytes := framesOf(tb, format)
		dst, err := raster.New(fullHD, 3, raster.Uint8)
		require.NoError(tb, err)
		return bytes, func(i int) error { return frames[i%len(frames)].Read(dst, image.Point{}) }
	}
}

func BenchmarkCamera(b *testing.B) {
	side := augment.HW(224, 224)
	upright, bilinear := raster.Orientation{}, augment.Resize{Size: side, Antialias: augment.Const(false)}
	for _, w := range []namedWorkload{
		{"nv12_to_int8", frameToInt8(camera.NV12, upright, bilinear)},
		{"i420_to_int8", frameToInt8(camera.I420, upright, bilinear)},
		{"yuyv_to_int8", frameToInt8(camera.YUYV, upright, bilinear)},
		{"bgr_to_int8", frameToInt8(camera.BGR, upright, bilinear)},
		{"bgra_to_int8", frameToInt8(camera.BGRA, upright, bilinear)},
		{"nv12_antialias", frameToInt8(camera.NV12, upright, augment.Resize{Size: side, Antialias: augment.Const(true)})},
		{"nv12_turned", frameToInt8(camera.NV12, raster.Orientation{Transpose: true, FlipX: true}, bilinear)},
		{"nv12_to_rgb", wholeFrame(camera.NV12)},
		{"uyvy_to_rgb", wholeFrame(camera.UYVY)},
		{"bgr_to_rgb", wholeFrame(camera.BGR)},
	} {
		for _, tier := range cpu.Available() {
			b.Run(w.name+"/"+tier.String(), func(b *testing.B) {
				defer cpu.Use(tier)()
				bytes, do := w.setup(b)
				b.SetBytes(int64(bytes))
				b.ReportAllocs()
				err := do(0) // scratch and the batch's pages
				for i := 1; err == nil && b.Loop(); i++ {
					err = do(i)
				}
				require.NoError(b, err)
			})
		}
	}
}
