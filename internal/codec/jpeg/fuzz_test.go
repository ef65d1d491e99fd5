package jpeg

import (
	"hash/crc32"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/raster"
)

// An outcome is all that a caller sees of a decode.
type outcome struct {
	err       error
	truncated bool
	pixels    uint32
}

// A trial decodes one region of one file in several ways.
type trial struct {
	Decoder
	file   []byte
	opts   Options
	factor int
	dst    raster.Image
	stale  byte
}

func (x *trial) run(tb testing.TB, r image.Rectangle, channels int, prepare func()) outcome {
	tb.Helper()
	require.NoError(tb, x.Reset(x.file, x.opts))
	require.NoError(tb, x.dst.Reshape(raster.Size{H: r.Dy(), W: r.Dx()}, channels, raster.Uint8))
	x.stale++
	fill(x.dst.Pix, x.stale)
	prepare()
	if err := x.Decode(&x.dst, r.Min, x.factor, 1); err != nil {
		require.NotZero(tb, kindOf(tb, err))
		return outcome{err: err}
	}
	return outcome{nil, x.Truncated(), checksum(x.dst)}
}

func checksum(m raster.Image) (sum uint32) {
	for y := range m.H {
		sum = crc32.Update(sum, crc32.IEEETable, m.Row(y))
	}
	return sum
}

// check holds every tier, with and without an index, to the Go reference, and a
// region to the whole. Whatever else varies is drawn from the seed.
func (x *trial) check(tb testing.TB, file []byte, seed uint64) {
	tb.Helper()
	rng := rand.New(rand.NewPCG(seed, 0))
	x.file, x.factor, x.opts = file, 1<<max(rng.IntN(6)-2, 0), Options{MaxScans: 30, AllowTruncated: rng.IntN(2) == 0}
	if err := x.Reset(file, x.opts); err != nil {
		require.NotZero(tb, kindOf(tb, err))
		return
	}
	if int64(x.W)*int64(x.H) > 1<<18 {
		return
	}
	bounds, channels := x.bounds(x.factor), 1+rng.IntN(4)
	r := randomRegion(rng, bounds)

	restore := cpu.Use(cpu.Generic)
	defer restore()
	part := x.run(tb, r, channels, func() {})
	whole := x.run(tb, bounds, channels, x.BuildIndex)
	index := x.Index()
	if whole.err == nil && !whole.truncated {
		require.Equal(tb, outcome{pixels: checksum(x.dst.Crop(r))}, part)
	} else {
		require.Nil(tb, index)
	}

	for _, tier := range cpu.Available() {
		cpu.Use(tier)
		if tier != cpu.Generic {
			require.Equal(tb, whole, x.run(tb, bounds, channels, func() {}), tier)
			require.Equal(tb, part, x.run(tb, r, channels, func() {}), tier)
		}
		require.Equal(tb, part, x.run(tb, r, channels, x.BuildIndex), tier)
		require.Equal(tb, index, x.Index(), tier)
		if index != nil {
			require.Equal(tb, part, x.run(tb, r, channels, func() { x.UseIndex(index) }), tier)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for i, fixture := range fixtures(f) {
		f.Add(fixture.data, uint64(i))
	}
	var x trial // shared, so that one file's leftovers would show in the next
	f.Fuzz(func(t *testing.T, file []byte, seed uint64) { x.check(t, file, seed) })
}
