package camera_test

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/camera"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

// tolerance is how far a value may lie from the real one, which rounding alone puts at 0.5.
const tolerance = 0.54

// realRGB solves the standards' equations for red, green and blue, and does not clip them.
func realRGB(f *camera.Frame, y, cb, cr byte) [3]float64 {
	kr, kb := 0.299, 0.114
	if f.Matrix == camera.BT709 {
		kr, kb = 0.2126, 0.0722
	}
	luma, u, v := (float64(y)-16)/219, (float64(cb)-128)/224, (float64(cr)-128)/224
	if f.FullRange {
		luma, u, v = float64(y)/255, (float64(cb)-128)/255, (float64(cr)-128)/255
	}
	r, b := luma+2*(1-kr)*v, luma+2*(1-kb)*u
	return [3]float64{255 * r, 255 * (luma - kr*r - kb*b) / (1 - kr - kb), 255 * b}
}

// realPixel finds a pixel's samples, and returns its RGBA.
func realPixel(f *camera.Frame, x, y int) [4]float64 {
	at := func(plane, y, x int) byte { return f.Planes[plane].Pix[y*f.Planes[plane].Stride+x] }
	var rgb [3]float64
	switch f.Format {
	case camera.NV12:
		rgb = realRGB(f, at(0, y, x), at(1, y/2, x/2*2), at(1, y/2, x/2*2+1))
	case camera.NV21:
		rgb = realRGB(f, at(0, y, x), at(1, y/2, x/2*2+1), at(1, y/2, x/2*2))
	case camera.I420:
		rgb = realRGB(f, at(0, y, x), at(1, y/2, x/2), at(2, y/2, x/2))
	case camera.YUYV:
		rgb = realRGB(f, at(0, y, 2*x), at(0, y, x/2*4+1), at(0, y, x/2*4+3))
	case camera.UYVY:
		rgb = realRGB(f, at(0, y, 2*x+1), at(0, y, x/2*4), at(0, y, x/2*4+2))
	case camera.BGR:
		rgb = [3]float64{float64(at(0, y, 3*x+2)), float64(at(0, y, 3*x+1)), float64(at(0, y, 3*x))}
	case camera.BGRA:
		return [4]float64{float64(at(0, y, 4*x+2)), float64(at(0, y, 4*x+1)), float64(at(0, y, 4*x)), float64(at(0, y, 4*x+3))}
	}
	return [4]float64{clip(rgb[0]), clip(rgb[1]), clip(rgb[2]), 255}
}

func clip(v float64) float64 { return min(max(v, 0), 255) }

func TestEveryColorIsNearTheStandardWithoutBias(t *testing.T) {
	step := 1
	if testing.Short() {
		step = 15
	}
	for n := range 4 {
		// Y runs across, and Cr down.
		f := &camera.Frame{Format: camera.YUYV, Size: hw(256, 256), Matrix: camera.Matrix(n / 2), FullRange: n%2 == 1}
		t.Run(fmt.Sprintf("matrix %d full %v", f.Matrix, f.FullRange), func(t *testing.T) {
			t.Parallel()
			pix := make([]byte, 2<<16)
			f.Planes[0] = camera.Plane{Pix: pix, Stride: 512}
			var worst float64
			var sum, unclipped [3]float64
			for cb := 0; cb < 256; cb += step {
				for i := 0; i < 1<<16; i += 2 {
					*(*[4]byte)(pix[2*i:]) = [4]byte{byte(i), byte(cb), byte(i + 1), byte(i >> 8)}
				}
				got := whole(t, f, 3).Pix
				for i := range 1 << 16 {
					for c, want := range realRGB(f, byte(i), byte(cb), byte(i>>8)) {
						miss := float64(got[3*i+c]) - clip(want)
						worst = max(worst, math.Abs(miss))
						if want > 0 && want < 255 {
							sum[c], unclipped[c] = sum[c]+miss, unclipped[c]+1
						}
					}
				}
			}
			t.Logf("worst %.4f, bias %.4f %.4f %.4f", worst, sum[0]/unclipped[0], sum[1]/unclipped[1], sum[2]/unclipped[2])
			require.Less(t, worst, tolerance)
			for c := range sum {
				if step == 1 { // a few values of Cb need not balance
					require.InDelta(t, 0, sum[c]/unclipped[c], 0.02, "channel %d", c)
				}
			}
		})
	}
}

// The bars' codes are those of the standards' equations for white, black, red, green and blue.
func TestColorBars(t *testing.T) {
	want := []byte{255, 255, 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255}
	for matrix, bars := range map[camera.Matrix][][3]byte{
		camera.BT601: {{235, 128, 128}, {16, 128, 128}, {81, 90, 240}, {145, 54, 34}, {41, 240, 110}},
		camera.BT709: {{235, 128, 128}, {16, 128, 128}, {63, 102, 240}, {173, 42, 26}, {32, 240, 118}},
	} {
		var got []byte
		for _, bar := range bars {
			f, err := camera.Wrap(bar[:], camera.I420, hw(1, 1))
			require.NoError(t, err)
			f.Matrix = matrix
			got = append(got, whole(t, &f, 3).Pix...)
		}
		require.Equal(t, want[:6], got[:6])
		require.InDeltaSlice(t, want, got, 1)
	}
}

// OpenCV 5.0's cvtColor gave these, with COLOR_YUV2RGB_UYVY and COLOR_BGR2RGB. Each row is repeated to reach the assembly.
func TestPackedFormatsAgreeWithOpenCV(t *testing.T) {
	const times = 17
	for format, c := range map[camera.Format]struct {
		row, want []byte
		delta     float64
	}{
		camera.UYVY: {
			[]byte{90, 81, 240, 100, 54, 145, 34, 200, 240, 41, 110, 16, 128, 235, 128, 126},
			[]byte{254, 0, 0, 255, 22, 21, 0, 255, 1, 64, 255, 65, 0, 0, 255, 0, 0, 226, 255, 255, 255, 128, 128, 128}, 1,
		},
		camera.BGR: {[]byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, []byte{3, 2, 1, 6, 5, 4, 9, 8, 7, 12, 11, 10}, 0},
	} {
		f, err := camera.Wrap(bytes.Repeat(c.row, times), format, hw(1, len(c.want)/3*times))
		require.NoError(t, err)
		require.InDeltaSlice(t, bytes.Repeat(c.want, times), whole(t, &f, 3).Pix, c.delta, format)
	}
}

func TestAnyRegionIsReadInsideItsPlanes(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		arenas := []*kerneltest.Arena{kerneltest.NewArena(t, 1<<15), kerneltest.NewArena(t, 1<<15), kerneltest.NewArena(t, 1<<15)}
		for range 500 {
			f, edge := randomFrame(r, pick(r, formats...), hw(1+r.IntN(7), 1+r.IntN(pick(r, 5, 150, 700)))), pick(r, kerneltest.Start, kerneltest.End)
			for i := range f.Planes {
				f.Planes[i].Pix = arenas[i].Place(f.Planes[i].Pix, edge)
			}
			rgba := whole(t, f, 4)
			for i, got := range rgba.Pix {
				if want := realPixel(f, i/4%f.Size.W, i/4/f.Size.W)[i%4]; math.Abs(float64(got)-want) > tolerance {
					require.InDelta(t, want, got, tolerance, "byte %d of %v %v", i, f.Format, f.Size)
				}
			}

			// The region lands in a canvas, whose other pixels must stay black.
			size, at := randomRegion(r, f.Size)
			channels, region := pick(r, 1, 3, 4), size.Bounds().Add(at)
			want, got := newImage(t, f.Size, channels), newImage(t, f.Size, channels)
			from, wantPart, gotPart := rgba.Crop(region), want.Crop(region), got.Crop(region)
			for y := range size.H {
				pixel.Convert(wantPart.Row(y), channels, from.Row(y), 4)
			}
			require.NoError(t, f.Read(&gotPart, at))
			require.Equal(t, want.Pix, got.Pix, "%v of %v %v as %d channels", region, f.Format, f.Size, channels)
		}
	})
}

func TestWrapFindsThePlanes(t *testing.T) {
	for _, format := range formats {
		for _, size := range []raster.Size{hw(1, 1), hw(4, 6), hw(3, 5)} {
			want, pix := camera.Frame{Format: format, Size: size}, []byte(nil)
			for i, s := range planeSizes(format, size) {
				want.Planes[i] = camera.Plane{Pix: bytes.Repeat([]byte{byte(i)}, s.H*s.W), Stride: s.W}
				pix = append(pix, want.Planes[i].Pix...)
			}
			got, err := camera.Wrap(pix, format, size)
			require.NoError(t, err)
			require.Equal(t, want, got)
			for _, wrong := range [][]byte{nil, pix[1:], append(pix, 0)} {
				_, err = camera.Wrap(wrong, format, size)
				require.EqualError(t, err, fmt.Sprintf("a packed %v frame of size %v has %d bytes, not %d", format, size, len(pix), len(wrong)))
			}
		}
	}
	_, err := camera.Wrap(nil, 0, hw(2, 2))
	require.ErrorContains(t, err, "not Format(0)")
}

func TestBrokenFramesAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(f *camera.Frame){
		"format must be NV12, NV21, I420, YUYV, UYVY, BGR or BGRA, not Format(0)": func(f *camera.Frame) { f.Format = 0 },
		"format must be NV12, NV21, I420, YUYV, UYVY, BGR or BGRA, not Format(8)": func(f *camera.Frame) { f.Format = 8 },
		"matrix must be BT601 or BT709, not 2":                                    func(f *camera.Frame) { f.Matrix = 2 },
		"height and width must be between 1 and 1048576, not [-5, 3]":             func(f *camera.Frame) { f.Size.H = -5 },
		"I420 plane 0 (Y): stride 0 is less than a row's 3 bytes":                 func(f *camera.Frame) { f.Planes[0].Stride = 0 },
		"I420 plane 1 (Cb): stride -2 is less than a row's 2 bytes":               func(f *camera.Frame) { f.Planes[1].Stride = -2 },
		"I420 plane 2 (Cr): 5 bytes cannot hold 3 rows of 2 bytes at stride 2":    func(f *camera.Frame) { f.Planes[2].Pix = f.Planes[2].Pix[1:] },
		"I420 plane 1 (Cb): 0 bytes cannot hold":                                  func(f *camera.Frame) { f.Planes[1].Pix = nil },
		"I420 plane 0 (Y): 15 bytes cannot hold":                                  func(f *camera.Frame) { f.Planes[0].Stride = math.MaxInt/2 + 1 },
		"NV21 plane 1 (CrCb): stride 2 is less than a row's 4 bytes":              func(f *camera.Frame) { f.Format = camera.NV21 },
		"NV12 has no plane 2, but the frame has 6 bytes there":                    func(f *camera.Frame) { f.Format, f.Size.W = camera.NV12, 2 },
		"YUYV plane 0 (YCbYCr): stride 3 is less than a row's 8 bytes":            func(f *camera.Frame) { f.Format = camera.YUYV },
	} {
		f, err := camera.Wrap(make([]byte, 27), camera.I420, hw(5, 3))
		require.NoError(t, err)
		spoil(&f)
		_, err = f.Info()
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, f.Read(newImage(t, hw(1, 1), 3), image.Point{}), want)
		require.ErrorContains(t, f.ReadRow(make([]byte, 3), 3, image.Point{}, 0), want)
	}
	_, err := (*camera.Frame)(nil).Info()
	require.EqualError(t, err, "the frame is nil")
}

func TestBadReadsAreRefused(t *testing.T) {
	f := randomFrame(rand.New(rand.NewPCG(1, 2)), camera.NV12, hw(4, 80))
	for _, at := range []image.Point{{X: -1}, {Y: -1}, {X: 1}, {Y: 4}, {X: math.MaxInt}} {
		require.ErrorContains(t, f.Read(newImage(t, hw(1, 80), 3), at), "leaves the image")
		require.ErrorContains(t, f.ReadRow(make([]byte, 240), 3, at, 0), "leaves the frame")
	}
	require.ErrorContains(t, f.Read(nil, image.Point{}), "the image is nil")
	require.ErrorContains(t, f.Read(newImage(t, hw(1, 1), 2), image.Point{}), "channels, not 2")
	require.ErrorContains(t, f.ReadRow(make([]byte, 3), 0, image.Point{}, 0), "channels, not 0")
	require.NoError(t, f.ReadRow(make([]byte, 240), 3, image.Point{}, math.MinInt), "a hint cannot be wrong")
}
