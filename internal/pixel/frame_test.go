package pixel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
)

func TestFrameRowsOnEveryTier(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		var arenas [4]*kerneltest.Arena
		for i := range arenas {
			arenas[i] = kerneltest.NewArena(t, 1<<13)
		}
		for i := range 6000 {
			row := FrameRow{Packing: Packing(r.IntN(int(BGR) + 1)), BT709: r.IntN(2) == 0, FullRange: r.IntN(2) == 0, Ahead: [3]int{r.Int(), -r.Int(), 64}}
			x, w, channels, edge := r.IntN(2)*r.IntN(9), i%200, []int{1, 3, 4}[r.IntN(3)], kerneltest.Edge(r.IntN(2) == 0)
			if r.IntN(20) == 0 {
				w = r.IntN(1500)
			}
			first, second, third := row.Packing.RowBytes(x + w)
			extreme := r.IntN(4) == 0
			for p, n := range []int{first, second, third} {
				row.Planes[p] = arenas[p].Slice(n, edge)
				for j := range n {
					row.Planes[p][j] = byte(r.Uint32())
					if extreme {
						row.Planes[p][j] = row.Planes[p][j] & 1 * 255
					}
				}
			}
			want, got := make([]byte, w*channels), arenas[3].Slice(w*channels, edge)
			restore := cpu.Use(cpu.Generic)
			require.NoError(t, row.Convert(want, channels, x))
			restore()
			require.NoError(t, row.Convert(got, channels, x))
			require.Equal(t, want, got, "packing %d: %d pixels of %d channels from %d on", row.Packing, w, channels, x)
		}
	})
}

func TestFrameRowsAreChecked(t *testing.T) {
	row, dst := FrameRow{Packing: I420, Planes: [3][]byte{make([]byte, 99), make([]byte, 50), make([]byte, 49)}}, make([]byte, 98*3)
	require.NoError(t, row.Convert(dst, 3, 0))
	require.EqualError(t, row.Convert(dst, 3, 1), "plane 2 has 49 bytes, but 99 pixels take 50")
	require.ErrorContains(t, row.Convert(dst, 3, -1), "not a part of a row")
	require.ErrorContains(t, row.Convert(dst, 3, math.MaxInt), "not a part of a row")
	require.ErrorContains(t, row.Convert(dst[1:], 3, 0), "not a part of a row")
	require.ErrorContains(t, row.Convert(dst, 0, 0), "channels, not 0")
	row.Packing = BGR + 1
	require.EqualError(t, row.Convert(dst, 3, 0), "unknown packing 7")
}
