package webp

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
)

// A trial is one comparison of a hook with its reference, on inputs that touch guard pages.
type trial struct {
	*testing.T
	*rand.Rand
	edge   kerneltest.Edge
	arenas []*kerneltest.Arena
	used   int
}

func eachTrial(t *testing.T, n int, f func(t *trial)) {
	kerneltest.EachTier(t, func(t *testing.T) {
		tr := &trial{T: t, Rand: rand.New(rand.NewPCG(1, 2))}
		for i := range n {
			tr.edge, tr.used = i%2 == 0, 0
			f(tr)
		}
	})
}

// random returns guarded values, of which half of the bytes are extreme.
func random[T any](t *trial, n int) []T {
	if t.used == len(t.arenas) {
		t.arenas = append(t.arenas, kerneltest.NewArena(t, 1<<12))
	}
	b := t.arenas[t.used].Slice(n*int(unsafe.Sizeof(*new(T))), t.edge)
	t.used++
	for i := range b {
		b[i] = byte(t.Uint32())
		if t.IntN(2) == 0 {
			b[i] = []byte{0, 127, 128, 255}[t.IntN(4)]
		}
	}
	return slice.Cast[T](b)[:n:n]
}

// randomResiduals are of any magnitude that the inverse DCT gives.
func randomResiduals(t *trial, n int) []int16 {
	residuals, shift := random[int16](t, n), 3+t.IntN(12)
	for i := range residuals {
		residuals[i] >>= shift
	}
	return residuals
}

func TestWalk(t *testing.T) {
	var tokens tokenGraph
	eachTrial(t, 200, func(t *trial) {
		tokens.build(&random[tokenProbs](t, 1)[0])
		var want boolDecoder
		want.reset(random[byte](t, t.IntN(600)))
		got := want
		got.data = random[byte](t, len(want.data))
		copy(got.data, want.data)
		levels := random[int16](t, macroblockValues)
		var wantModes, gotModes, wantTokens, gotTokens [2]border
		for i := range 12 {
			nodes, start, blocks, wantBorders, gotBorders := tokens.nodes[:], &tokens.start[i%planes], lumaBlocks, &wantTokens, &gotTokens
			if i%3 == 0 {
				g := subblockModeGraph()
				nodes, start, blocks, wantBorders, gotBorders = g.nodes, &g.start, modeBlocks, &wantModes, &gotModes
			} else if i%planes == planeChroma {
				blocks = chromaBlocks
			}
			wantLevels := slices.Clone(levels)
			union := walkGo(&want, nodes, start, blocks, &wantBorders[0], &wantBorders[1], wantLevels)
			require.Equal(t, union, walk(&got, nodes, start, blocks, &gotBorders[0], &gotBorders[1], levels))
			require.Equal(t, wantLevels, levels)
			require.Equal(t, wantBorders, gotBorders)
			require.Equal(t, want, got)
		}
	})
}

func TestInverseDCT(t *testing.T) {
	eachTrial(t, 1000, func(t *trial) {
		n := stripValues * (1 + t.IntN(8))
		levels, got, want := random[int16](t, n), random[int16](t, n), make([]int16, n)
		q, mask := quantiser{int16(1 + t.IntN(157)), int16(1 + t.IntN(284))}, int16(1<<t.IntN(16)-1)|-signBit
		for i := range levels {
			levels[i] &= mask
		}
		inverseDCTGo(want, slices.Clone(levels), q)
		inverseDCT(got, levels, q)
		require.Equal(t, want, got)
		require.Equal(t, make([]int16, n), levels)
	})
}

func TestPredictColumns(t *testing.T) {
	eachTrial(t, 1000, func(t *trial) {
		got := &random[canvas](t, 1)[0]
		want, place := *got, [][3]int{{lumaAt, 0, 16}, {lumaAt, 8, 16}, {cbAt, 0, 8}, {crAt, 0, 8}}[t.IntN(4)]
		at, left, residuals, top, sloped := place[0]+place[1], place[0]-1, randomResiduals(t, 8*place[2]), t.Uint64(), t.IntN(2) == 0
		predictColumnsGo(&want, at, left, residuals, top, sloped)
		predictColumns(got, at, left, residuals, top, sloped)
		require.Equal(t, want, *got)
	})
}

func TestPredictSubblocks(t *testing.T) {
	eachTrial(t, 1000, func(t *trial) {
		got, modes := &random[canvas](t, 1)[0], &random[[16]int16](t, 1)[0]
		want, residuals := *got, (*[macroblockValues]int16)(randomResiduals(t, macroblockValues))
		for i := range modes {
			modes[i] = int16(t.IntN(subblockModes))
		}
		predictSubblocksGo(&want, residuals, modes)
		predictSubblocks(got, residuals, modes)
		require.Equal(t, want, *got)
	})
}

func TestFilterEdge(t *testing.T) {
	changed := map[filter]int{}
	eachTrial(t, 6000, func(t *trial) {
		f, vertical, stride, s := filter(t.IntN(3)), t.IntN(2) == 0, 16+t.IntN(9), strengthOf(1+t.IntN(63), t.IntN(8))
		first := 4 * stride
		if vertical {
			first = 4
		}
		got, base, spread := random[byte](t, 7*stride+16), t.IntN(300)-40, 1<<t.IntN(9)
		for i := range got {
			got[i] = byte(min(max(base+t.IntN(spread), 0), 255))
		}
		before, want := slices.Clone(got), slices.Clone(got)
		filterEdgeGo(f, vertical, want, first, first+8, stride, &s.outer)
		filterEdge(f, vertical, got, first, first+8, stride, &s.outer)
		require.Equal(t, want, got, "filter %d, vertical: %v", f, vertical)
		if !slices.Equal(before, want) {
			changed[f]++
		}
	})
	require.Len(t, changed, 3, "some filter never applied")
}

func TestConvertYUV(t *testing.T) {
	eachTrial(t, 1000, func(t *trial) {
		x, n, channels := pixelsAtOnce*t.IntN(2), pixelsAtOnce*(1+t.IntN(5)), 3+t.IntN(2)
		chroma := func() [2][]byte { return [2][]byte{random[byte](t, (x+n)/2+2), random[byte](t, (x+n)/2+2)} }
		src := yuvRow{random[byte](t, x+n), random[byte](t, x+n), chroma(), chroma()}
		want, got := make([]byte, n*channels), random[byte](t, n*channels)
		convertYUVGo(want, channels, &src, x, n)
		convertYUV(got, channels, &src, x, n)
		require.Equal(t, want, got)
	})
}

func TestConvertARGB(t *testing.T) {
	eachTrial(t, 400, func(t *trial) {
		src, channels := random[uint32](t, 1+t.IntN(30)), 3+t.IntN(2)
		want, got := make([]byte, len(src)*channels), random[byte](t, len(src)*channels)
		convertARGBGo(want, channels, src)
		convertARGB(got, channels, src)
		require.Equal(t, want, got)
	})
}

// randomPixels have room for what a kernel overruns.
func randomPixels(t *trial, n int) []uint32 { return random[uint32](t, n+3)[:n] }

func TestAddPredictions(t *testing.T) {
	eachTrial(t, 4000, func(t *trial) {
		n, mode := 2+t.IntN(30), t.IntN(16)
		got, residuals, above, from := randomPixels(t, n), randomPixels(t, n), randomPixels(t, n+1), 1+t.IntN(n-1)
		want := slices.Clone(got)
		addPredictionsGo(want, residuals, above, from, n, mode)
		addPredictions(got, residuals, above, from, n, mode)
		require.Equal(t, want, got, "mode %d", mode)
	})
}

func TestAddColoursAndGreen(t *testing.T) {
	eachTrial(t, 400, func(t *trial) {
		n := 1 + t.IntN(30)
		want, got, src, multipliers := make([]uint32, n), randomPixels(t, n), randomPixels(t, n), random[uint32](t, (n+3)/4)
		addColoursGo(want, src, multipliers)
		addColours(got, src, multipliers)
		require.Equal(t, want, got)
		addGreenGo(want, src)
		addGreen(got, src)
		require.Equal(t, want, got)
	})
}
