package pixel

import (
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
)

func randomBytes(r *rand.Rand, arena *kerneltest.Arena, n int, edge kerneltest.Edge) []byte {
	row := arena.Slice(n, edge)
	for i := range row {
		row[i] = byte(r.Uint32())
	}
	return row
}

func TestRowsConvertAsTheirPixelsDoOnEveryTier(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r, in, out := rand.New(rand.NewPCG(1, 1)), kerneltest.NewArena(t, 1<<12), kerneltest.NewArena(t, 1<<12)
		for i := range 16 * 70 {
			to, from, n, edge := 1+i%4, 1+i/4%4, 1+i/16, kerneltest.Edge(r.IntN(4) > 0)
			src, got, want := randomBytes(r, in, n*from, edge), out.Slice(n*to, edge), make([]byte, n*to)
			for x := range n {
				Convert(want[x*to:][:to], to, src[x*from:], from)
			}
			Convert(got, to, src, from)
			require.Equal(t, want, got, "%d channels from %d", to, from)
		}
	})
}

func TestPickTakesEachPixelsBytesOnEveryTier(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r, in, out := rand.New(rand.NewPCG(3, 3)), kerneltest.NewArena(t, 1<<12), kerneltest.NewArena(t, 1<<12)
		for i := range 16 * 70 {
			to, from, n, edge := 1+i%4, 1+i/4%4, 1+i/16, kerneltest.Edge(r.IntN(4) > 0)
			src, got, want, order := randomBytes(r, in, n*from, edge), out.Slice(n*to, edge), make([]byte, n*to), make([]uint8, to)
			for c := range order {
				order[c] = uint8(r.IntN(from))
			}
			for j := range want {
				want[j] = src[j/to*from+int(order[j%to])]
			}
			Pick(got, order, src, from)
			require.Equal(t, want, got, "%v of %d", order, from)
		}
	})
}

func TestPaletteExpandsEachIndexWithinItsRow(t *testing.T) {
	r, in, out := rand.New(rand.NewPCG(4, 4)), kerneltest.NewArena(t, 1<<12), kerneltest.NewArena(t, 1<<12)
	var palette Palette
	for i := range palette {
		le.PutUint32(palette[i][:], r.Uint32())
	}
	for i := range 4 * 40 {
		channels, n, edge := 1+i%4, 1+i/4, kerneltest.Edge(r.IntN(4) > 0)
		indices, got := randomBytes(r, in, n, edge), out.Slice(n*channels, edge)
		var want []byte
		for _, index := range indices {
			want = append(want, palette[index][:channels]...)
		}
		palette.Expand(got, channels, indices)
		require.Equal(t, want, got)
	}
}

func TestYCbCrIsTheStandardLibrarysOnEveryTier(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(2, 2))
		var arenas [4]*kerneltest.Arena
		for i := range arenas {
			arenas[i] = kerneltest.NewArena(t, 1<<12)
		}
		for i := range 1200 {
			n, shift, edge := 1+i/3, uint8(i%3), kerneltest.Edge(r.IntN(4) > 0)
			y, cb, cr := randomBytes(r, arenas[0], n, edge), randomBytes(r, arenas[1], (n-1)>>shift+1, edge), randomBytes(r, arenas[2], (n-1)>>shift+1, edge)
			got, want := arenas[3].Slice(3*n, edge), make([]byte, 3*n)
			for x := range n {
				want[3*x], want[3*x+1], want[3*x+2] = color.YCbCrToRGB(y[x], cb[x>>shift], cr[x>>shift])
			}
			FromYCbCr(got, y, cb, cr, shift)
			require.Equal(t, want, got)
		}
	})
}
