package kernels

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

// randomWarp is a rotation half of the time, and otherwise also zooms, shears and shifts.
func randomWarp(r *rand.Rand, src *raster.Image, out raster.Size) Warp {
	sin, cos := math.Sincos([]float64{r.Float64() * 7, r.Float64() * 7, math.Pi / 4, float64(r.IntN(4)) * math.Pi / 2}[r.IntN(4)])
	m := [3][3]float64{{cos, -sin, float64(src.W) / 2}, {sin, cos, float64(src.H) / 2}, {0, 0, 1}}
	zoom := []float64{1, 1, 1, 1.15, 1.3, 0.3, 2, 7, 20, 40}[r.IntN(10)]
	for i := range 2 {
		row := &m[i]
		if zoom != 1 {
			row[0], row[1], row[2] = row[0]*zoom, row[1]*zoom+r.Float64()/4, row[2]+r.NormFloat64()*30
		}
		row[2] -= (row[0]*float64(out.W) + row[1]*float64(out.H)) / 2
	}
	if r.IntN(3) == 0 { // in perspective, with the horizon sometimes in view
		tilt := []float64{0.001, 0.004, 0.05}[r.IntN(3)]
		m[2] = [3]float64{tilt * r.NormFloat64(), tilt * r.NormFloat64(), 1}
	}
	return Warp{
		Matrix: m, Window: out.Bounds().Add(image.Pt(r.IntN(3), r.IntN(3))), Orientation: randomOrientation(r),
		Nearest: r.IntN(3) == 0, Fill: Fill(r.IntN(4)), Pixel: src.Row(src.H / 2)[:src.PixelBytes()], Prefetch: src.Pix[:len(src.Pix)/2*(out.W%2)],
	}
}

func TestWarpOnEveryTier(t *testing.T) {
	holdTiers(t, 1000, func(r *rand.Rand) trial {
		src, out := randomImage(r, randomSize(r, 150, 150)), randomSize(r, 80, 100)
		warp := randomWarp(r, src, out)
		return trial{src, warp.Orientation.Apply(out), randomFormat(r, src.Channels), func(w *Workspace, dst Target, src *raster.Image) error {
			return w.Warp(dst, src, warp)
		}, warp}
	})
}

// warpByPixel is the warp without blocks, patches or shortcuts.
func warpByPixel(dst, src *raster.Image, warp Warp) {
	var z warper
	z.prepare(&warp, src)
	pixel := src.PixelBytes()
	for y := range dst.H {
		for x := range dst.W {
			c, out := z.coordAt(x, y), dst.Row(y)[x*pixel:][:pixel]
			tap := func(right, down int64) []byte { return z.tap(c.whole(right).x, c.whole(down).y)[:pixel] }
			upper, lower := slices.Concat(tap(0, 0), tap(1, 0)), slices.Concat(tap(0, 1), tap(1, 1))
			spot := spotRow{fractions: [blockSide]fraction{fractionOf(uint16(c.x), uint16(c.y))}}
			switch {
			case warp.Nearest:
				copy(out, upper)
			case src.DType == raster.Float32:
				spot.blendFloats(slice.Cast[float32](out), slice.Cast[float32](upper), slice.Cast[float32](lower), src.Channels)
			default:
				spot.blendBytes(out, upper, lower, pixel)
			}
		}
	}
}

// unevenFloats returns m, or half of the time a float32 image of its shape with some values that
// are not ordinary.
func unevenFloats(t *testing.T, r *rand.Rand, m *raster.Image) *raster.Image {
	t.Helper()
	if r.IntN(2) == 0 {
		return m
	}
	m = newImage(t, m.Size, &raster.Image{Channels: m.Channels, DType: raster.Float32})
	odd := []float64{math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0, 1e-42}
	for i, floats := 0, slice.Cast[float32](m.Pix); i < len(floats); i++ {
		floats[i] = float32(r.NormFloat64())
		if r.IntN(16) == 0 {
			floats[i] = float32(odd[r.IntN(len(odd))])
		}
	}
	return m
}

func TestWarpDoesNotDependOnItsBlocks(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r, w := rand.New(rand.NewPCG(6, 6)), new(Workspace)
		for range 600 {
			src, out := unevenFloats(t, r, randomImage(r, randomSize(r, 90, 90))), randomSize(r, 50, 140)
			warp := randomWarp(r, src, out)
			if r.IntN(8) == 0 { // as far out as a warp may go
				warp.Matrix[r.IntN(2)][r.IntN(2)], warp.Window = 2e6*(r.Float64()-0.5), warp.Window.Add(image.Pt(1e6, 1e6))
			}
			want, got := newImage(t, warp.Orientation.Apply(out), src), newImage(t, warp.Orientation.Apply(out), src)
			warpByPixel(want, src, warp)
			require.NoError(t, w.Warp(Into(got), src, warp))
			require.True(t, bytes.Equal(want.Pix, got.Pix), "%v of %d %v channels: %+v", src.Size, src.Channels, src.DType, warp)
		}
	})
}

func TestFloatWarpsOnEveryTier(t *testing.T) {
	holdTiers(t, 300, func(r *rand.Rand) trial {
		src, out := unevenFloats(t, r, randomImage(r, randomSize(r, 100, 100))), randomSize(r, 40, 140)
		warp := randomWarp(r, src, out)
		return trial{src, warp.Orientation.Apply(out), nil, func(w *Workspace, dst Target, src *raster.Image) error {
			return w.Warp(dst, src, warp)
		}, warp}
	})
}

// textbookTap returns the value that a warp finds at a pixel, inside the source or not.
func textbookTap(src *raster.Image, fill Fill, x, y, c int) float64 {
	if fill == Constant && !image.Pt(x, y).In(src.Bounds()) {
		x, y = 0, src.H/2
	}
	fold := func(i, n int) int {
		for i < 0 || i >= n {
			switch {
			case fill == Extend:
				i = min(max(i, 0), n-1)
			case fill == Wrap:
				i = (i + 100000*n) % n
			case i < 0:
				i = -1 - i
			default:
				i = 2*n - 1 - i
			}
		}
		return i
	}
	return valueAt(src, fold(x, src.W), fold(y, src.H), c)
}

func requireTextbookWarp(t *testing.T, src *raster.Image, warp Warp) {
	t.Helper()
	requireWarpFrom(t, src, warp, func(x, y float64) (at [2]float64, known bool) {
		depth := warp.Matrix[2][0]*x + warp.Matrix[2][1]*y + 1
		for i, row := range warp.Matrix[:2] {
			at[i] = (row[0]*x + row[1]*y + row[2]) / depth
		}
		return at, depth >= 0.2 // what lies by the horizon is anyone's guess
	})
}

// requireWarpFrom holds each pixel of a warp to the source's value at the point that its centre comes from.
func requireWarpFrom(t *testing.T, src *raster.Image, warp Warp, from func(x, y float64) (at [2]float64, known bool)) {
	t.Helper()
	out := raster.Size{H: warp.Window.Dy(), W: warp.Window.Dx()}
	dst := newImage(t, warp.Orientation.Apply(out), src)
	require.NoError(t, new(Workspace).Warp(Into(dst), src, warp))
	requireNear(t, dst, 0.57, 0.01, warp, func(x, y, c int) float64 {
		p := warp.Orientation.Unmap(image.Rect(x, y, x+1, y+1), out).Min.Add(warp.Window.Min)
		at, known := from(float64(p.X)+0.5, float64(p.Y)+0.5)
		if !known {
			return valueAt(dst, x, y, c)
		}
		for i := range at {
			if warp.Nearest && math.Abs(at[i]-math.Round(at[i])) < 1e-4 {
				return valueAt(dst, x, y, c) // on an edge, either pixel is right
			}
		}
		if warp.Nearest {
			return textbookTap(src, warp.Fill, int(math.Floor(at[0])), int(math.Floor(at[1])), c)
		}
		left, top := math.Floor(at[0]-0.5), math.Floor(at[1]-0.5)
		fx, fy := at[0]-0.5-left, at[1]-0.5-top
		tap := func(dx, dy int) float64 { return textbookTap(src, warp.Fill, int(left)+dx, int(top)+dy, c) }
		return (tap(0, 0)*(1-fx)+tap(1, 0)*fx)*(1-fy) + (tap(0, 1)*(1-fx)+tap(1, 1)*fx)*fy
	})
}

func TestWarpIsNearTheRealAnswer(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		src := randomImage(r, randomSize(r, 50, 50))
		requireTextbookWarp(t, src, randomWarp(r, src, randomSize(r, 36, 36)))
	}
}

func TestWarpPastSixteenBitCoordinates(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, size := range []raster.Size{{H: 9, W: 70000}, {H: 70000, W: 9}} {
		src := randomImage(r, size)
		window := image.Rect(max(size.W-99, 0), max(size.H-99, 0), size.W, size.H)
		requireTextbookWarp(t, src, Warp{Matrix: [3][3]float64{{0.999, 1e-5, 0.3}, {-1e-5, 0.999, 0.4}, {0, 0, 1}}, Window: window})
	}
}

// A block that spans over 2^15 pixels does not fit 32 bits, though it lies inside the source.
func TestWarpShrinksByThousands(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	for _, shrink := range []float64{1000.3, 1100.3, 2200.3} {
		wide, tall := randomImage(r, raster.Size{H: 12, W: 71000}), randomImage(r, raster.Size{H: 90000, W: 12})
		requireTextbookWarp(t, wide, Warp{Matrix: [3][3]float64{{shrink, 0, 0}, {0, 1, 0.3}, {0, 0, 1}}, Window: image.Rect(0, 0, 32, 2)})
		requireTextbookWarp(t, tall, Warp{Matrix: [3][3]float64{{1, 0, 0.3}, {0, shrink, 0}, {0, 0, 1}}, Window: image.Rect(0, 0, 2, 32)})
	}
}

// A patch of all that is under this block would take 2.5 GB, which a 32-bit int does not hold.
func TestAWarpOfFewRowsTakesScratchForFew(t *testing.T) {
	src, err := raster.New(raster.Size{H: 1, W: 4096}, 3, raster.Uint8)
	require.NoError(t, err)
	var w Workspace
	require.NoError(t, w.Warp(Into(newImage(t, src.Size, src)), src, Warp{Matrix: [3][3]float64{{1, 0, 0.5}, {0, 1, 0}, {0, 0, 1}}, Window: src.Bounds(), Fill: Wrap}))
	require.Less(t, len(w.band), 9*len(src.Pix))
}

func TestWarpShrinksTheLargestPixels(t *testing.T) {
	src, err := raster.New(raster.Size{H: 2, W: 2}, raster.MaxChannels, raster.Float32)
	require.NoError(t, err)
	dst, err := raster.New(raster.Size{H: blockSide, W: blockSide}, src.Channels, src.DType)
	require.NoError(t, err)
	repeat(slice.Cast[float32](src.Pix), []float32{7})
	warp := Warp{Matrix: [3][3]float64{{25, 0, 0}, {0, 25, 0}, {0, 0, 1}}, Window: dst.Bounds(), Fill: Wrap}
	require.NoError(t, new(Workspace).Warp(Into(dst), src, warp))
	require.Equal(t, len(dst.Pix)/4, bytes.Count(dst.Pix, src.Pix[:4]), "a flat image stays flat")
}

func TestAStripThatOutgrows32BitsIsRefused(t *testing.T) {
	if math.MaxInt > math.MaxInt32 {
		t.Skip("an int has 64 bits")
	}
	src, err := raster.New(raster.Size{H: 1, W: 1}, 260, raster.Uint8)
	require.NoError(t, err)
	dst := newImage(t, raster.Size{H: 1, W: raster.MaxSide}, src)
	warp := Warp{Matrix: [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, Window: dst.Bounds()}
	require.ErrorContains(t, new(Workspace).Warp(Into(dst), src, warp), "too much for a 32-bit program")
}
