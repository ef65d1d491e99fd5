package jpeg

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
)

// place copies values next to a guard page.
func place[T any](a *kerneltest.Arena, values []T, edge kerneltest.Edge) []T {
	placed := slice.Cast[T](a.Slice(len(values)*int(unsafe.Sizeof(values[0])), edge))
	copy(placed, values)
	return placed
}

// randomMask is anything from empty to full.
func randomMask(rng *rand.Rand) uint64 {
	mask := rng.Uint64()
	for range rng.IntN(8) {
		mask &= rng.Uint64()
	}
	if rng.IntN(4) == 0 {
		return ^mask
	}
	return mask
}

// randomCode returns a table's definition, with codes of every length. Random bits
// make mostly valid blocks of it.
func randomCode(rng *rand.Rand, maxSize int) []byte {
	def, free := make([]byte, 16), 1
	for n := range 16 {
		free *= 2
		count := min(free-1, max(rng.IntN(3), free-rng.IntN(12)-1))
		def[n], free = byte(count), free-count
		for range count {
			run, size := rng.IntN(1+rng.IntN(4)), 1+rng.IntN(maxSize)
			switch rng.IntN(40) {
			case 0:
				run, size = rng.IntN(16), rng.IntN(16)
			case 1:
				run, size = rng.IntN(16), 0
			case 2, 3:
				run, size = maxRun, 0
			case 4, 5, 6, 7, 8, 9, 10, 11:
				size = 0
			}
			def = append(def, byte(run<<4|size))
		}
	}
	return def
}

// eachRandomScan calls check with a parser whose random data lies at one end of the window, and masks for
// some blocks. check returns how many of them the kernel took.
func eachRandomScan(t *testing.T, maxSize int, check func(rng *rand.Rand, p *progressive, nonzero []uint64, edge kerneltest.Edge) int) {
	t.Helper()
	if !anySIMD() {
		t.Skip("this tier has only the reference")
	}
	rng, taken := rand.New(rand.NewPCG(1, 2)), 0
	w := &place(kerneltest.NewArena(t, int(unsafe.Sizeof(workspace{}))), make([]workspace, 1), kerneltest.End)[0]
	copy(w.window[:], randomBytes(rng, len(w.window)))
	masks, p := kerneltest.NewArena(t, 1024), &progressive{entropy: &entropy{workspace: w}}
	const rounds = 5000
	for i := range rounds {
		s := scan{first: 1, last: 63, low: rng.IntN(14)}
		if i%3 == 0 {
			s.first = 1 + rng.IntN(63)
			s.last = s.first + rng.IntN(64-s.first)
		}
		p.ac.start(&s, randomCode(rng, maxSize))
		p.ac.emptyRun, p.in.end = 0, 8*windowBytes
		if i%4 > 1 {
			p.in.end -= 8 * rng.IntN(windowBytes-300)
		}
		p.in.pos = p.in.end - rng.IntN(2000)
		nonzero := make([]uint64, 1+rng.IntN(20))
		for b := range nonzero {
			nonzero[b] = randomMask(rng)
		}
		taken += check(rng, p, place(masks, nonzero, edges[i%2]), edges[i%2])
	}
	require.Greater(t, taken, 2*rounds)
}

// fork returns a parser that stands where p does.
func (p *progressive) fork() *progressive {
	return &progressive{entropy: &entropy{workspace: p.workspace, in: p.in}, ac: p.ac}
}

func TestFirstACEqualsReference(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		arena := kerneltest.NewArena(t, 1<<12)
		eachRandomScan(t, 15, func(rng *rand.Rand, p *progressive, nonzero []uint64, edge kerneltest.Edge) int {
			stride := 64 * rng.IntN(2)
			ref, wantNonzero, want := p.fork(), slices.Clone(nonzero), make([]int16, (len(nonzero)-1)*stride+64)
			got := place(arena, want, edge)
			done := firstACSIMD(&p.ac, p.workspace, &p.in, got, stride, nonzero)
			for b := range done {
				if ref.ac.emptyRun > 0 {
					ref.ac.emptyRun--
					continue
				}
				require.True(t, ref.firstBlock((*[64]int16)(want[b*stride:]), &wantNonzero[b]))
			}
			require.Equal(t, [2]int{ref.in.pos, ref.ac.emptyRun}, [2]int{p.in.pos, p.ac.emptyRun})
			require.Equal(t, wantNonzero, nonzero)
			if done < len(nonzero) {
				require.False(t, ref.firstBlock((*[64]int16)(want[done*stride:]), new(uint64)))
				p.firstBlock((*[64]int16)(got[done*stride:]), new(uint64))
			}
			require.True(t, slices.Equal(want, got))
			return done
		})
	})
}

func TestParseRefinementsEqualsReference(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		arena := kerneltest.NewArena(t, 1<<12)
		eachRandomScan(t, 1, func(rng *rand.Rand, p *progressive, nonzero []uint64, edge kerneltest.Edge) int {
			p.ac.emptyRun = max(rng.IntN(12)-8, 0)
			ref, wantNonzero, want := p.fork(), slices.Clone(nonzero), make([]refinement, len(nonzero))
			got := place(arena, want, edge)
			done := parseRefinementsSIMD(&p.ac, p.workspace, &p.in, got, nonzero)
			for b := range done {
				require.True(t, ref.parseRefinement(&want[b], &wantNonzero[b]))
			}
			require.Equal(t, [2]int{ref.in.pos, ref.ac.emptyRun}, [2]int{p.in.pos, p.ac.emptyRun})
			require.Equal(t, wantNonzero, nonzero)
			require.Equal(t, want[:done], got[:done])
			return done
		})
	})
}

func TestRefineEqualsReference(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		from, to := kerneltest.NewArena(t, 1<<12), kerneltest.NewArena(t, 1<<12)
		for i := range 3000 {
			changes, step := make([]refinement, 1+rng.IntN(8)), int16(1)<<rng.IntN(14)
			want := make([]int16, 64*len(changes))
			for b := range changes {
				old := randomMask(rng)
				added := randomMask(rng) &^ old
				changes[b] = refinement{old, randomMask(rng) >> (64 - bits.OnesCount64(old)), added, added & rng.Uint64()}
				for k := range 64 {
					if added>>k&1 == 0 {
						want[64*b+k] = []int16{0, math.MinInt16, math.MaxInt16, int16(rng.Uint32())}[min(rng.IntN(9), 3)]
					}
				}
			}
			got := place(to, want, edges[i%2])
			refineGo(want, changes, step)
			refine(got, place(from, changes, edges[i%2]), step)
			require.Equal(t, want, got)
		}
	})
}
