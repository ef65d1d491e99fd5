package kernels

import (
	"image"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

// byBands writes its parts at once, in bands of any height. Each is a copy with nothing to spare.
type byBands struct {
	*raster.Image
	parts int
	seed  uint64
}

func (m byBands) Self() raster.Source { return m }

func (m byBands) ReadBands(dst raster.BandSink, region image.Rectangle, _, _ int) error {
	var writes []func()
	for i := range m.parts {
		to, top, bottom := dst.Part(i, region.Dy()*i/m.parts, region.Dy()*(i+1)/m.parts)
		writes = append(writes, func() {
			for r := rand.New(rand.NewPCG(m.seed, uint64(i))); top < bottom; {
				band, _ := raster.New(raster.Size{H: min(1+r.IntN(20), bottom-top), W: region.Dx()}, m.Channels, m.DType)
				_ = m.Read(band, region.Min.Add(image.Pt(0, top)))
				to.WriteBand(band)
				top += band.H
				clear(band.Pix)
			}
		})
	}
	var all sync.WaitGroup
	for _, write := range writes {
		all.Go(write)
	}
	all.Wait()
	return nil
}

func TestResizingBandsGivesWhatResizingPixelsDoes(t *testing.T) {
	defer func(n int) { windowBytes = n }(windowBytes)
	kerneltest.EachTier(t, func(t *testing.T) {
		r, w := rand.New(rand.NewPCG(1, 2)), new(Workspace)
		axis := func(src int) Axis {
			a := Axis{Src: src, Dst: randomSide(r, 90), MirrorSrc: r.IntN(3) == 0, MirrorDst: r.IntN(3) == 0}
			a.First = r.IntN(a.Dst) * r.IntN(2)
			a.Count = 1 + r.IntN(a.Dst-a.First)
			if r.IntN(4) == 0 {
				a.From, a.To = r.Float64()*float64(src)/2, (1+r.Float64())*float64(src)/2
			}
			return a
		}
		for done := 0; done < 1500; {
			src := randomImage(r, randomSize(r, 150+done%8/7*1000, 150))
			if src.DType != raster.Uint8 {
				continue
			}
			done, windowBytes = done+1, 1<<r.IntN(17)
			turn := raster.Orientation{Transpose: r.IntN(2) == 0}
			upright := newImage(t, turn.Apply(src.Size), src)
			require.NoError(t, w.Orient(Into(upright), src, turn))
			resize := Resize{X: axis(upright.W), Y: axis(upright.H), Filter: Filter(r.IntN(5)), Antialias: r.IntN(2) == 0, Clip: r.IntN(4) == 0}
			size, part := raster.Size{H: resize.Y.Count, W: resize.X.Count}, upright.Crop(resize.Reads())
			want, got, colors := newImage(t, size, src), newImage(t, size, src), make([]Color, r.IntN(2))
			for i := range colors {
				colors[i].SetLinear(src.DType, 1.5, make([]float64, src.Channels))
			}
			require.NoError(t, w.Resize(Into(want).Recolor(colors), &part, resize))
			bands, at := byBands{src, 1 + r.IntN(2)*r.IntN(8), r.Uint64()}, turn.Unmap(resize.Reads(), src.Size).Min
			require.NoError(t, w.ResizeBands(Into(got).Recolor(colors), bands, at, 1, turn.Transpose, resize))
			require.Equal(t, want.Pix, got.Pix, "%+v %+v in %d parts", resize, turn, bands.parts)
		}
	})
}

func TestResizingBandsIsChecked(t *testing.T) {
	var w Workspace
	half, src := Axis{Src: 4, Dst: 2, Count: 2}, &raster.Image{Channels: 3, DType: raster.Uint8}
	dst, resize := Into(newImage(t, raster.Size{H: 2, W: 2}, src)), Resize{X: half, Y: half}
	require.ErrorContains(t, w.ResizeBands(dst, nil, image.Point{}, 1, false, resize), "the source is nil")
	require.ErrorContains(t, w.ResizeBands(dst, byBands{}, image.Point{}, 1, false, Resize{}), "cannot resize")
	require.ErrorContains(t, w.ResizeBands(Into(nil), byBands{}, image.Point{}, 1, false, resize), "target: ")
}
