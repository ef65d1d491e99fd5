package kernels

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
)

// A normalisation is a library's value for a byte.
type normalisation struct {
	name string
	at   func(x, mean, std float32) float32
}

func rescaled(x float32) float32 { return float32(float64(x) * (1.0 / 255)) }

func inLevels(x, mean, std float32) float32 { return (x - float32(255*mean)) / float32(255*std) }

var normalisations = []normalisation{
	{"scaled", func(x, _, _ float32) float32 { return x * (1.0 / 255) }},
	{"rescaled", func(x, _, _ float32) float32 { return rescaled(x) }},
	{"in levels", inLevels},
	{"in levels, twice", func(x, mean, std float32) float32 { return inLevels(x, mean, std) / std }},
	{"after scaling", func(x, mean, std float32) float32 { return (float32(x*(1.0/255)) - mean) / std }},
	{"after rescaling", func(x, mean, std float32) float32 { return (rescaled(x) - mean) / std }},
	{"after rescaling, twice", func(x, mean, std float32) float32 { return (rescaled(x) - mean) / std / std }},
}

var irregular = normalisation{"irregular", func(x, mean, std float32) float32 { return float32(math.Sin(float64(x*mean))) / std }}

func (n normalisation) tabulate(mean, std float32) (values [256]float32) {
	for x := range values {
		values[x] = n.at(float32(x), mean, std)
	}
	return values
}

func (n normalisation) table(r *rand.Rand, channels int) [][256]float32 {
	table := make([][256]float32, channels)
	for c := range table {
		mean := []float32{0, 0.5, 0.485, 0.48145466, r.Float32(), r.Float32()}[r.IntN(6)]
		std := []float32{1, 0.5, 0.229, 0.26862954, 0.47853944, 0.05 + r.Float32(), 0.05 + r.Float32()}[r.IntN(7)]
		table[c] = n.tabulate(mean, std)
	}
	return table
}

func randomTableFormat(r *rand.Rand, channels int) *Format {
	f := randomFormat(r, channels)
	if f == nil {
		f = &Format{DType: raster.Float32, Planar: r.IntN(2) == 0, BGR: channels == 3 && r.IntN(2) == 0}
	}
	f.Scale, f.Offset, f.Table = nil, nil, normalisations[r.IntN(len(normalisations))].table(r, channels)
	if r.IntN(4) == 0 { // one channel of another kind
		f.Table[r.IntN(channels)] = append(normalisations[:3:3], irregular)[r.IntN(4)].table(r, 1)[0]
	}
	if r.IntN(8) == 0 { // one value that no formula has
		v := &f.Table[r.IntN(channels)][r.IntN(256)]
		*v = math.Nextafter32(*v, 9)
	}
	return f
}

func TestTablesAreStoredOnEveryTier(t *testing.T) {
	holdTiers(t, 1200, func(r *rand.Rand) trial {
		src := randomImage(r, randomSize(r, 4, 150))
		src.DType = raster.Uint8
		return trial{src, src.Size, randomTableFormat(r, src.Channels), func(w *Workspace, dst Target, src *raster.Image) error {
			return w.Orient(dst, src, raster.Orientation{})
		}, nil}
	})
}

// The values go through a store of floats too, which fits no formula.
func TestEveryByteGetsItsTablesValue(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r, w := rand.New(rand.NewPCG(5, 5)), new(Workspace)
		stored := func(src *raster.Image, f Format) []byte {
			store, err := NewStore(src.Channels, src.DType, f)
			require.NoError(t, err)
			pix := slice.Cast[byte](make([]int32, 64*src.Channels*f.DType.Size()))
			require.NoError(t, w.Orient(store.Into(pix, src.Size), src, raster.Orientation{}))
			return pix
		}
		for range 600 {
			size, channels := raster.Size{H: 1, W: 256}, 1+r.IntN(4)
			ramp := newImage(t, size, &raster.Image{Channels: channels, DType: raster.Uint8})
			values := newImage(t, size, &raster.Image{Channels: channels, DType: raster.Float32})
			f := *randomTableFormat(r, channels)
			for i := range 256 * channels {
				ramp.Pix[i], slice.Cast[float32](values.Pix)[i] = byte(i/channels), f.Table[i%channels][i/channels]
			}
			got := stored(ramp, f)
			f.Table = nil
			require.Equal(t, stored(values, f), got, "%+v", f)
		}
	})
}

// A table that fits none is slower, and no less right.
func TestLibrariesTablesFitAFormula(t *testing.T) {
	requireFit := func(n normalisation, dtype raster.DType, table [][256]float32) {
		store, err := NewStore(len(table), raster.Uint8, Format{DType: dtype, Table: table})
		require.NoError(t, err)
		require.True(t, !store.irregular || store.chains != nil, "%s, as %v, from %v to %v", n.name, dtype, table[0][0], table[0][255])
	}
	r := rand.New(rand.NewPCG(6, 6))
	for _, n := range normalisations {
		for range 300 {
			requireFit(n, raster.Float32, n.table(r, 1))
		}
		// ImageNet's, CLIP's and Inception's.
		means := []float32{0.485, 0.456, 0.406, 0.48145466, 0.4578275, 0.40821073, 0.5}
		for c, std := range []float32{0.229, 0.224, 0.225, 0.26862954, 0.26130258, 0.27577711, 0.5} {
			for _, dtype := range []raster.DType{raster.Float32, raster.Float16, raster.BFloat16} {
				requireFit(n, dtype, [][256]float32{n.tabulate(means[c], std)})
			}
		}
	}
}

func TestTablesAreChecked(t *testing.T) {
	one := make([][256]float32, 1)
	refuses := func(want string, channels int, in raster.DType, f Format) {
		_, err := NewStore(channels, in, f)
		require.ErrorContains(t, err, want)
	}
	refuses("1 tables do not fit 3 channels", 3, raster.Uint8, Format{DType: raster.Float32, Table: one})
	refuses("a table is for uint8", 1, raster.Float32, Format{DType: raster.Float32, Table: one})
	refuses("in place of scales", 1, raster.Uint8, Format{DType: raster.Float32, Table: one, Scale: []float32{1}, Offset: []float32{0}})
	refuses("cannot convert pixels to int32", 1, raster.Uint8, Format{DType: raster.Int32, Table: one})
	one[0][7] = float32(math.Inf(1))
	refuses("channel 0's table has +Inf for 7", 1, raster.Uint8, Format{DType: raster.Float32, Table: one})
}

// BenchmarkTable stores 224x224 RGB as float32 planes. "scaled" takes the kernel of scales and offsets.
func BenchmarkTable(b *testing.B) {
	src, err := raster.New(raster.Size{H: 224, W: 224}, 3, raster.Uint8)
	require.NoError(b, err)
	fillAsSweep(src, 1)
	pix := slice.Cast[byte](sized([]float32(nil), src.H*src.W*3))
	for _, n := range append([]normalisation{irregular}, normalisations...) {
		store, err := NewStore(3, raster.Uint8, Format{DType: raster.Float32, Planar: true, Table: n.table(rand.New(rand.NewPCG(1, 1)), 3)})
		require.NoError(b, err)
		b.Run(n.name, func(b *testing.B) {
			var w Workspace
			for b.Loop() {
				require.NoError(b, w.Orient(store.Into(pix, src.Size), src, raster.Orientation{}))
			}
		})
	}
}
