package jpeg

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
)

func TestPackedBlockByHand(t *testing.T) {
	block := []int16{-300, 1, -2, 0, 0, 0, 0, -1, 8: -1, 63: 1023}
	heads, bodies := make([]byte, headBytes), make([]byte, maxBodyBytes+bodyOverrun)
	kerneltest.EachTier(t, func(t *testing.T) {
		written, exact := packBlocks(heads, bodies, block)
		assert.True(t, exact)
		assert.Equal(t, []byte{0x12, 0, 0, 0xc0, 0xd4, 0xfe}, heads)
		assert.Equal(t, []byte{0b00_10_01_00, 0b11_00_00_00, 1, 13: 0xf0, 0x3f}, bodies[:written])
	})
}

func TestPackedBlocksComeBack(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		a, b, c := kerneltest.NewArena(t, 4096), kerneltest.NewArena(t, 4096), kerneltest.NewArena(t, 4096)
		for i := range 3000 {
			n, edge, widest := 1+rng.IntN(20), edges[i%2], min(i/2%20, 16)
			coefs, fits := slice.Cast[int16](a.Slice(128*n, edge)), true
			for group := range slices.Chunk(coefs, 8) {
				width := rng.IntN(widest + 1)
				for k := range group {
					group[k] = int16(rng.Uint32()) >> (16 - width) * int16(min(width, 1))
				}
			}
			for k, v := range coefs {
				if k%64 == 0 {
					coefs[k] = int16(rng.Uint32())
				} else if v < -2048 || v > 2047 {
					fits = false
				}
			}
			room := n*maxBodyBytes + bodyOverrun
			wantHeads, wantBodies, heads, bodies := make([]byte, n*headBytes), make([]byte, room), b.Slice(n*headBytes, edge), c.Slice(room, edge)
			length, wantExact := packBlocksGo(wantHeads, wantBodies, coefs)
			written, exact := packBlocks(heads, bodies, coefs)
			require.Equal(t, [2]bool{fits, fits}, [2]bool{wantExact, exact})
			require.Equal(t, wantHeads, heads)
			require.Equal(t, wantBodies[:length], bodies[:written])
			if !fits {
				continue
			}
			want := slices.Clone(coefs)
			fill(coefs, 99)
			require.Equal(t, length, unpackBlocks(coefs, heads, c.Place(wantBodies[:length+bodyOverrun], edge), lookahead{1 << 20, -1 << 20}))
			require.Equal(t, want, coefs)
		}
	})
}

func TestEveryFixturePacks(t *testing.T) {
	var d Decoder
	var p Packed
	for _, f := range fixtures(t) {
		want := decodeWhole(t, &d, f.data, 3, 1)
		require.True(t, d.Pack(&p), f.name)
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			d.ResetPacked(&p, usual)
			require.NoError(t, d.Decode(want, image.Point{}, 1, 1))
		}), f.name)
		assert.Equal(t, want, decodeWhole(t, &d, f.data, 3, 1), f.name)
	}
}

func TestPackedFileKeepsItsScanLimit(t *testing.T) {
	var d Decoder
	var p Packed
	require.NoError(t, d.Reset(readFixture(t, "progressive-420.jpg"), usual))
	require.True(t, d.Pack(&p))
	d.ResetPacked(&p, Options{MaxScans: 3})
	_, err := d.region(image.Rect(0, 0, 1, 1), 3, 1)
	assert.Equal(t, OverLimit, kindOf(t, err))
}
