package kernels

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

// randomExactResize draws a source, and one library's resize of it.
func randomExactResize(r *rand.Rand) (*raster.Image, Resize) {
	from, to := randomSize(r, 40, 330), randomSize(r, 30, 130)
	switch r.IntN(12) {
	case 0:
		from = raster.Size{H: 2 * to.H, W: 2 * to.W}
	case 1:
		from = raster.Size{H: 200 + r.IntN(1500), W: 1 + r.IntN(6)}
	case 2:
		from.W, to.W = 1000+r.IntN(1000), 1+r.IntN(5)
	case 3:
		from.W = to.W + r.IntN(3)
	case 4:
		from.H = to.H + r.IntN(3)
	}
	src, resize := randomImage(r, from), randomResize(r, from, to)
	resize.Arithmetic = []Arithmetic{Pillow, Pillow, Torch, Torch, OpenCV}[r.IntN(5)]
	if src.DType == raster.Float32 {
		resize.Arithmetic = Torch
	}
	filters := arithmetics[resize.Arithmetic].filters
	resize.Filter, resize.Antialias, resize.AlignCorners = filters[r.IntN(len(filters))], resize.Arithmetic != OpenCV, false
	return src, resize
}

func TestExactResizeOnEveryTier(t *testing.T) {
	holdTiers(t, 2400, func(r *rand.Rand) trial {
		whole, resize := randomExactResize(r)
		src := whole.Crop(resize.Reads())
		return trial{&src, resize.outSize(), nil, func(w *Workspace, dst Target, src *raster.Image) error {
			return w.Resize(dst, src, resize)
		}, resize}
	})
}

// resizeInSteps flips, resizes, crops and flips, each in a pass of its own.
func resizeInSteps(t *testing.T, w *Workspace, src *raster.Image, r Resize) *raster.Image {
	t.Helper()
	flipped, plain := newImage(t, src.Size, src), r
	require.NoError(t, w.Orient(Into(flipped), src, raster.Orientation{FlipX: r.X.MirrorSrc, FlipY: r.Y.MirrorSrc}))
	for _, a := range []*Axis{&plain.X, &plain.Y} {
		*a = Axis{Src: a.Src, From: a.From, To: a.To, Dst: a.Dst, Count: a.Dst}
	}
	resized, part := newImage(t, plain.outSize(), src), flipped.Crop(plain.Reads())
	require.NoError(t, w.Resize(Into(resized), &part, plain))
	result, kept := newImage(t, r.outSize(), src), resized.Crop(r.outSize().Bounds().Add(image.Pt(r.X.First, r.Y.First)))
	require.NoError(t, w.Orient(Into(result), &kept, raster.Orientation{FlipX: r.X.MirrorDst, FlipY: r.Y.MirrorDst}))
	return result
}

func TestFusingChangesNoExactResize(t *testing.T) {
	defer func(n int) { windowBytes = n }(windowBytes)
	kerneltest.EachTier(t, func(t *testing.T) {
		r, w, turn := rand.New(rand.NewPCG(5, 5)), new(Workspace), raster.Orientation{Transpose: true}
		for range 1000 {
			src, resize := randomExactResize(r)
			want, turned := resizeInSteps(t, new(Workspace), src, resize), newImage(t, turn.Apply(src.Size), src)
			require.NoError(t, w.Orient(Into(turned), src, turn))
			same := func(way string, run func(dst Target) error) {
				got := newImage(t, want.Size, src)
				require.NoError(t, run(Into(got)))
				require.Equal(t, want.Pix, got.Pix, "%s of %d %v channels: %+v", way, src.Channels, src.DType, resize)
			}
			part, at := src.Crop(resize.Reads()), resize.Reads().Min
			same("pixels", func(dst Target) error { return w.Resize(dst, &part, resize) })
			same("rows", func(dst Target) error { return w.ResizeRows(dst, byRows{src}, at, resize) })
			same("columns", func(dst Target) error { return w.ResizeColumns(dst, byRows{turned}, image.Pt(at.Y, at.X), resize) })
			if src.DType != raster.Uint8 {
				continue
			}
			parts, seed := 1+r.IntN(2)*r.IntN(8), r.Uint64()
			windowBytes = 1 << r.IntN(17)
			same("bands", func(dst Target) error { return w.ResizeBands(dst, byBands{src, parts, seed}, at, 1, false, resize) })
			same("turned bands", func(dst Target) error {
				return w.ResizeBands(dst, byBands{turned, parts, seed}, image.Pt(at.Y, at.X), 1, true, resize)
			})
		}
	})
}

func TestWarmExactResizesAllocateNothing(t *testing.T) {
	r, w := rand.New(rand.NewPCG(6, 6)), new(Workspace)
	for range 100 {
		src, resize := randomExactResize(r)
		dst, part := Into(newImage(t, resize.outSize(), src)), src.Crop(resize.Reads())
		require.Zero(t, testing.AllocsPerRun(1, func() { _ = w.Resize(dst, &part, resize) }), "%+v", resize)
	}
}

func TestCheckNamesWhatAnArithmeticLacks(t *testing.T) {
	for want, err := range map[string]error{
		"unknown arithmetic 9": Arithmetic(9).Check(Bilinear, true, false, raster.Uint8),
		"torch's arithmetic has no lanczos3 filter, only [bilinear nearest bicubic]": Torch.Check(Lanczos3, true, false, raster.Uint8),
		"fixpix's arithmetic has no hamming filter":                                  Native.Check(Hamming, true, false, raster.Uint8),
		"has no bicubic filter without antialiasing":                                 Pillow.Check(Bicubic, false, false, raster.Uint8),
		"OpenCV's arithmetic does not antialias":                                     OpenCV.Check(Bilinear, true, false, raster.Uint8),
		"does not align corners":                                                     Torch.Check(Nearest, false, true, raster.Uint8),
		"resizes uint8 pixels, not float32":                                          Pillow.Check(Bilinear, true, false, raster.Float32),
	} {
		require.ErrorContains(t, err, want)
	}
	src, one := &raster.Image{Channels: 1, DType: raster.Float32}, Axis{Src: 1, Dst: 1, Count: 1}
	src = newImage(t, raster.Size{H: 1, W: 1}, src)
	require.ErrorContains(t, new(Workspace).Resize(Into(src), src, Resize{X: one, Y: one, Arithmetic: OpenCV}), "not float32")
}

// BenchmarkArithmetic has the resizes of some published models. Each works out its weights anew, as for a photo of another size.
func BenchmarkArithmetic(b *testing.B) {
	for _, c := range []struct {
		name     string
		from, to raster.Size
		filter   Filter
	}{
		{"clip", raster.Size{H: 375, W: 500}, raster.Size{H: 224, W: 298}, Bicubic},
		{"clip-12mp", raster.Size{H: 3000, W: 4000}, raster.Size{H: 224, W: 298}, Bicubic},
		{"qwen", raster.Size{H: 375, W: 500}, raster.Size{H: 364, W: 504}, Bicubic},
		{"qwen-12mp", raster.Size{H: 3000, W: 4000}, raster.Size{H: 2996, W: 4004}, Bicubic},
		{"gemma", raster.Size{H: 375, W: 500}, raster.Size{H: 896, W: 896}, Bilinear},
		{"llava", raster.Size{H: 375, W: 500}, raster.Size{H: 504, W: 672}, Bicubic},
		{"lanczos", raster.Size{H: 375, W: 500}, raster.Size{H: 384, W: 512}, Lanczos3},
	} {
		src, err := raster.New(c.from, 3, raster.Uint8)
		require.NoError(b, err)
		fillAsSweep(src, 1)
		dst, err := raster.New(c.to, 3, raster.Uint8)
		require.NoError(b, err)
		for a := range Arithmetic(len(arithmetics)) {
			r := Resize{
				X: Axis{Src: c.from.W, Dst: c.to.W, Count: c.to.W}, Y: Axis{Src: c.from.H, Dst: c.to.H, Count: c.to.H},
				Filter: c.filter, Antialias: a != OpenCV, Arithmetic: a,
			}
			if r.validate(raster.Uint8) != nil {
				continue
			}
			b.Run(fmt.Sprint(c.name, "/", a), func(b *testing.B) {
				var w Workspace
				for b.Loop() {
					w.resizer.madeFor = resizerKey{}
					require.NoError(b, w.Resize(Into(dst), src, r))
				}
			})
		}
	}
}
