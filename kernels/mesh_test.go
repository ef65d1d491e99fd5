package kernels

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

// randomMeshWarp displaces by about so many pixels. Its mesh may end before its window does.
func randomMeshWarp(r *rand.Rand, src *raster.Image, out raster.Size, pixels float64) Warp {
	axis := func(side int) MeshAxis {
		step := []float64{1, 2.7, 5, 31.4, 200}[r.IntN(5)]
		return MeshAxis{Start: -r.Float64(), Step: step, Cells: int(float64(side)/step) + 1}
	}
	m := &Mesh{Across: axis(out.W), Down: axis(out.H), Smooth: r.IntN(2) == 0}
	m.Nodes = make([]float32, m.Len())
	shift := pixels * r.NormFloat64()
	for i := range m.Nodes {
		m.Nodes[i] = float32(shift + pixels*r.NormFloat64())
	}
	warp := randomWarp(r, src, out)
	warp.Mesh, warp.Orientation.Transpose = m, false
	return warp
}

func anyDisplacement(r *rand.Rand) float64 {
	return []float64{0, 0.3, 2, 2, 20, 400, 9000, 1e6}[r.IntN(8)]
}

func TestMeshWarpOnEveryTier(t *testing.T) {
	holdTiers(t, 300, func(r *rand.Rand) trial {
		src, out := randomImage(r, randomSize(r, 150, 150)), randomSize(r, 80, 100)
		warp := randomMeshWarp(r, src, out, anyDisplacement(r))
		return trial{src, out, randomFormat(r, src.Channels), func(w *Workspace, dst Target, src *raster.Image) error {
			return w.Warp(dst, src, warp)
		}, warp}
	})
}

// A part of the output, flipped, has the bytes that it has in the whole, made pixel by pixel.
func TestMeshWarpDependsOnNeitherBlocksNorWindow(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r, w := rand.New(rand.NewPCG(9, 9)), new(Workspace)
		for range 200 {
			src, out := unevenFloats(t, r, randomImage(r, randomSize(r, 120, 140))), randomSize(r, 70, 100)
			warp := randomMeshWarp(r, src, out, anyDisplacement(r))
			whole := warp
			whole.Window, whole.Orientation = image.Rectangle{Max: warp.Window.Max}, raster.Orientation{}
			all := newImage(t, raster.Size{H: whole.Window.Dy(), W: whole.Window.Dx()}, src)
			warpByPixel(all, src, whole)
			want, got, part := newImage(t, out, src), newImage(t, out, src), all.Crop(warp.Window)
			require.NoError(t, w.Orient(Into(want), &part, warp.Orientation))
			require.NoError(t, w.Warp(Into(got), src, warp))
			require.True(t, bytes.Equal(want.Pix, got.Pix), "%v of %d %v channels: %+v", src.Size, src.Channels, src.DType, warp)
		}
	})
}

func TestMeshWarpIsNearTheRealAnswer(t *testing.T) {
	r := rand.New(rand.NewPCG(10, 10))
	for range 200 {
		src, out := randomImage(r, randomSize(r, 50, 50)), randomSize(r, 36, 36)
		warp := randomMeshWarp(r, src, out, 10*r.Float64())
		requireWarpFrom(t, src, warp, func(x, y float64) ([2]float64, bool) {
			dx, dy := warp.Mesh.At(x, y)
			return [2]float64{x + dx.Value, y + dy.Value}, true
		})
	}
}

func TestAMeshsDerivatives(t *testing.T) {
	const h = 1e-7
	r := rand.New(rand.NewPCG(11, 11))
	for range 50 {
		m := randomMeshWarp(r, randomImage(r, raster.Size{H: 1, W: 1}), raster.Size{H: 40, W: 50}, 3).Mesh
		x, y := 48*r.Float64(), 38*r.Float64()
		dx, dy := m.At(x, y)
		rightX, rightY := m.At(x+h, y)
		belowX, belowY := m.At(x, y+h)
		require.InDeltaSlice(t, []float64{
			(rightX.Value - dx.Value) / h, (belowX.Value - dx.Value) / h, (rightY.Value - dy.Value) / h, (belowY.Value - dy.Value) / h,
		}, []float64{dx.ByX, dx.ByY, dy.ByX, dy.ByY}, 1e-4)
	}
}

// The answers are those of OpenCV 5.0's remap, for the map that SciPy's map_coordinates makes of the same nodes.
func TestMeshWarpIsOpenCVsRemap(t *testing.T) {
	src, err := raster.New(raster.Size{H: 4, W: 5}, 1, raster.Uint8)
	require.NoError(t, err)
	for i := range src.Pix {
		src.Pix[i] = byte(20 + (i*i*7+i*31)%211)
	}
	m := Mesh{Across: MeshAxis{Step: 2.5, Cells: 2}, Down: MeshAxis{Step: 4, Cells: 1}}
	for i := range m.Len() {
		m.Nodes = append(m.Nodes, float32(i*i%17-8)*0.43)
	}
	for _, c := range []struct {
		smooth, nearest bool
		fill            Fill
		want            []byte
	}{
		{true, false, Reflect, []byte{172, 104, 84, 45, 147, 175, 160, 103, 35, 165, 169, 175, 129, 33, 148, 176, 168, 92, 126, 85}},
		{true, false, Constant, []byte{9, 104, 84, 14, 9, 9, 160, 103, 14, 9, 9, 175, 129, 19, 9, 9, 168, 92, 115, 9}},
		{false, false, Extend, []byte{185, 135, 156, 36, 45, 175, 162, 145, 30, 45, 164, 174, 129, 24, 45, 161, 173, 132, 38, 36}},
		{false, false, Wrap, []byte{133, 135, 169, 58, 143, 130, 162, 145, 87, 119, 118, 174, 129, 112, 93, 124, 173, 132, 96, 105}},
		{true, true, Reflect, []byte{186, 153, 83, 45, 176, 186, 153, 83, 45, 176, 161, 198, 129, 22, 176, 161, 161, 134, 138, 83}},
		{false, true, Constant, []byte{9, 134, 9, 9, 9, 9, 153, 138, 9, 9, 9, 153, 129, 9, 9, 9, 161, 134, 9, 9}},
	} {
		m.Smooth = c.smooth
		got := newImage(t, src.Size, src)
		require.NoError(t, new(Workspace).Warp(Into(got), src, Warp{Mesh: &m, Window: src.Bounds(), Nearest: c.nearest, Fill: c.fill, Pixel: []byte{9}}))
		require.Equal(t, c.want, got.Pix, "%+v", c)
	}
}

func TestRandomMeshesOnEveryTier(t *testing.T) {
	var first [][]float32
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(12, 12))
		for i := range 40 {
			m := Mesh{Across: MeshAxis{Cells: NoiseMargin + randomSide(r, 90)}, Down: MeshAxis{Cells: NoiseMargin + randomSide(r, 30)}}
			m.Nodes = filled(nil, int(m.Len()), float32(math.NaN()))
			m.Randomize(3, r.Float64(), r.Uint64())
			if len(first) == i {
				first = append(first, m.Nodes)
			}
			require.Equal(t, slice.Cast[byte](first[i]), slice.Cast[byte](m.Nodes))
			require.NotContains(t, m.Nodes, float32(0))
		}
	})
}

func TestBadMeshesAreRefused(t *testing.T) {
	src := randomImage(rand.New(rand.NewPCG(1, 1)), raster.Size{H: 4, W: 4})
	axis, nodes := MeshAxis{Step: 4, Cells: 1}, make([]float32, 33)
	for want, warp := range map[string]Warp{
		"cannot be transposed":  {Mesh: &Mesh{Across: axis, Down: axis, Nodes: nodes}, Orientation: raster.Orientation{Transpose: true}},
		"has 32 values, not 33": {Mesh: &Mesh{Across: axis, Down: axis, Nodes: nodes[1:]}},
		"cells of some size":    {Mesh: &Mesh{Across: axis, Down: MeshAxis{Cells: 1}, Nodes: nodes}},
	} {
		warp.Window = src.Bounds()
		require.ErrorContains(t, new(Workspace).Warp(Into(newImage(t, src.Size, src)), src, warp), want)
	}
}
