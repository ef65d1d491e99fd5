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
	cores  int
	banded bool
}

// An imageSink puts bands together. Its parts ask for some rows of their neighbours', as a resize's do.
type imageSink struct {
	dst   *raster.Image
	reach int
}

type imagePart struct {
	dst            *raster.Image
	next, from, to int
}

func (s imageSink) Part(_, from, to int) (_ raster.BandWriter, top, bottom int) {
	top, bottom = max(from-s.reach, 0), min(to+s.reach, s.dst.H)
	return &imagePart{s.dst, top, from, to}, top, bottom
}

func (p *imagePart) WriteBand(band *raster.Image) {
	for y := range band.H {
		if p.from <= p.next && p.next < p.to {
			copy(p.dst.Row(p.next), band.Row(y))
		}
		p.next++
	}
}

func (x *trial) decode(r image.Rectangle) error {
	cores := 1
	if x.splits() {
		cores = x.cores
	}
	if x.banded {
		return x.DecodeBands(imageSink{&x.dst, int(x.stale % 20)}, r, x.dst.Channels, x.factor, cores)
	}
	return x.Decode(&x.dst, r.Min, x.factor, cores)
}

func (x *trial) run(tb testing.TB, r image.Rectangle, channels int, prepare func()) outcome {
	tb.Helper()
	require.NoError(tb, x.Reset(x.file, x.opts))
	require.NoError(tb, x.dst.Reshape(raster.Size{H: r.Dy(), W: r.Dx()}, channels, raster.Uint8))
	x.stale++
	fill(x.dst.Pix, x.stale)
	prepare()
	if err := x.decode(r); err != nil {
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

// check holds every tier, from the file, an index or packed blocks, in bands or not, and on any
// number of cores, to the Go reference, and a region to the whole. Whatever else varies is drawn from the seed.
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
	x.cores, x.banded = 1, false
	part := x.run(tb, r, channels, func() {})
	whole := x.run(tb, bounds, channels, x.BuildIndex)
	index := x.Index()
	if whole.err == nil && !whole.truncated {
		require.Equal(tb, outcome{pixels: checksum(x.dst.Crop(r))}, part)
	} else {
		require.Nil(tb, index)
	}

	packed := x.pack(tb)
	if whole.err != nil || whole.truncated {
		require.Nil(tb, packed)
	}

	for _, tier := range cpu.Available() {
		cpu.Use(tier)
		for _, x.cores = range []int{1, 2 + rng.IntN(maxParts-1)} {
			x.banded = rng.IntN(2) == 0
			require.Equal(tb, whole, x.run(tb, bounds, channels, func() {}), "%v, %d cores", tier, x.cores)
			require.Equal(tb, part, x.run(tb, r, channels, func() {}), "%v, %d cores", tier, x.cores)
		}
		x.cores = 1 + rng.IntN(3)
		require.Equal(tb, packed, x.pack(tb), tier)
		require.Equal(tb, part, x.run(tb, r, channels, func() { x.Pack(new(Packed)) }), tier)
		if packed != nil {
			require.Equal(tb, part, x.run(tb, r, channels, func() { x.ResetPacked(packed, x.opts) }), tier)
		}
		require.Equal(tb, part, x.run(tb, r, channels, x.BuildIndex), tier)
		require.Equal(tb, index, x.Index(), tier)
		if index != nil {
			require.Equal(tb, part, x.run(tb, r, channels, func() { x.UseIndex(index) }), tier)
		}
	}
}

func (x *trial) pack(tb testing.TB) *Packed {
	tb.Helper()
	require.NoError(tb, x.Reset(x.file, x.opts))
	if p := new(Packed); x.Pack(p) {
		return p
	}
	return nil
}

func FuzzDecode(f *testing.F) {
	for i, fixture := range fixtures(f) {
		f.Add(fixture.data, uint64(i))
	}
	var x trial // shared, so that one file's leftovers would show in the next
	f.Fuzz(func(t *testing.T, file []byte, seed uint64) { x.check(t, file, seed) })
}
