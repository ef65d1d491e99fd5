package jpeg

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
)

var edges = []kerneltest.Edge{kerneltest.Start, kerneltest.End}

// randomBytes draws half of its bytes from the extremes.
func randomBytes(rng *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = []byte{0, 255, byte(rng.Uint32()), byte(rng.Uint32())}[rng.IntN(4)]
	}
	return b
}

func TestUnstuff(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		from, to := kerneltest.NewArena(t, 1024), kerneltest.NewArena(t, 1024)
		for i := range 4000 {
			var plain, stuffed []byte
			ends := []int{0} // in stuffed, of each plain byte
			for range rng.IntN(300) {
				b, zeros := byte(rng.IntN(255)), ""
				if rng.IntN(1+i%50) == 0 {
					b, zeros = 0xff, strings.Repeat("\xff", rng.IntN(20)/19)+"\x00"
				}
				plain, stuffed = append(plain, b), append(append(stuffed, b), zeros...)
				ends = append(ends, len(stuffed))
			}
			stuffed = append(stuffed, []string{"", "\xff", "\xff\xff\xd9", "\xff\xd0" + strings.Repeat("x", 99)}[rng.IntN(4)]...)
			dst := to.Slice(rng.IntN(400), edges[i%2])
			read, written := unstuff(dst, from.Place(stuffed, edges[i%2]))
			want := min(len(dst), len(plain))
			require.Equal(t, [2]int{ends[want], want}, [2]int{read, written})
			require.True(t, bytes.Equal(plain[:want], dst[:want]))
		}
	})
}

func TestInverseDCTEqualsReference(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		from, to := kerneltest.NewArena(t, 1<<13), kerneltest.NewArena(t, 1<<13)
		for i := range 3000 {
			size, n, edge := 1<<rng.IntN(4), 1+rng.IntN(10), edges[i%2]
			dstStep, coefStep := size*(1+rng.IntN(3)), 64*(1+rng.IntN(3))
			stride, count := n*dstStep+rng.IntN(5), (n-1)*coefStep+64
			coefs := slice.Cast[int16](from.Slice(2*count, edge))
			var quant [64]int16
			bits := rng.IntN(18)
			for k := range quant {
				quant[k] = 1 + int16(rng.IntN(1<<(bits%17/2)))
			}
			for k := range coefs {
				coefs[k] = int16(rng.Uint32()) >> max(16-bits, 0)
				if bits == 17 {
					coefs[k] = coefs[k]>>15 ^ math.MaxInt16
				}
			}
			for k := 0; k < count; k += 64 {
				if i%3 == 0 && rng.IntN(4) > 0 {
					clear(coefs[k+1 : k+64])
					coefs[k+rng.IntN(64)] |= int16(rng.IntN(4) / 3)
				}
				if i%3 == 1 && rng.IntN(8) > 0 { // smooth, or all but one coefficient
					stray := rng.IntN(256)
					for z := range 64 {
						if z != stray && z > 9 && !slices.Contains([]int{11, 12, 13, 17, 18, 24}, z) {
							coefs[k+z] = 0
						}
					}
				}
			}
			want := randomBytes(rng, (size-1)*stride+(n-1)*dstStep+size)
			got := to.Place(want, edge)
			inverseDCTGo(size, want, stride, dstStep, coefs, coefStep, &quant, n)
			inverseDCT(size, got, stride, dstStep, coefs, coefStep, &quant, n)
			require.Equal(t, want, got, "size %d, %d bits", size, bits)
		}
	})
}

func TestUpsample(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		a, b, c := kerneltest.NewArena(t, 512), kerneltest.NewArena(t, 512), kerneltest.NewArena(t, 512)
		for n := 1; n <= 200; n++ {
			for _, edge := range edges {
				room, bias := arith.CeilDiv(n, margin)*margin, [][2]int{{4, 8}, {8, 7}}[rng.IntN(2)]
				near, far, got := a.Place(randomBytes(rng, room+2), edge), b.Place(randomBytes(rng, room+2), edge), c.Slice(2*room, edge)
				upsample(got, near, far, n, bias[0], bias[1])
				sum := func(i int) int { return 3*int(near[i]) + int(far[i]) }
				want := make([]byte, 2*n)
				for x := range want {
					want[x] = byte((3*sum(x/2+1) + sum(x/2+x%2*2) + bias[x%2]) >> 4)
				}
				require.Equal(t, want, got[:2*n])

				blendRows(got[room:], near[2:], far[2:], n, 1+n%2)
				for x := range n {
					want[x] = byte((sum(x+2) + 1 + n%2) >> 2)
				}
				require.Equal(t, want[:n], got[room:][:n])
			}
		}
	})
}

func TestConvertYCbCr(t *testing.T) {
	check := func(t *testing.T, got, y, cb, cr []byte, channels int) {
		t.Helper()
		var want []byte
		for i := range y {
			u, v := int(cb[i])-128, int(cr[i])-128
			for _, term := range []int{91881 * v, -22554*u - 46802*v, 116130 * u, 255 << 16}[:channels] {
				want = append(want, byte(min(max(int(y[i])+(term+32768)>>16, 0), 255)))
			}
		}
		convertYCbCr(rows{pix: got}, &[maxComponents]rows{{pix: y}, {pix: cb}, {pix: cr}}, len(y), 1, channels)
		require.True(t, bytes.Equal(want, got), "%d pixels of %d channels", len(y), channels)
	}
	kerneltest.EachTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		y, cb, cr, dst := kerneltest.NewArena(t, 1024), kerneltest.NewArena(t, 1024), kerneltest.NewArena(t, 1024), kerneltest.NewArena(t, 1024)
		for i := range 800 {
			n, channels, edge := 1+i/4, 3+i/2%2, edges[i%2]
			row := func(a *kerneltest.Arena) []byte { return a.Place(randomBytes(rng, n), edge) }
			check(t, dst.Slice(n*channels, edge), row(y), row(cb), row(cr), channels)
		}
		var everyCb, everyCr []byte
		for i := range 1 << 16 {
			everyCb, everyCr = append(everyCb, byte(i)), append(everyCr, byte(i>>8))
		}
		for _, luma := range []byte{0, 128, 255} {
			check(t, make([]byte, 3<<16), bytes.Repeat([]byte{luma}, 1<<16), everyCb, everyCr, 3)
		}
	})
}

func TestConvertInks(t *testing.T) {
	kerneltest.EachTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		var rows [maxComponents][]byte
		var arenas [maxComponents + 1]*kerneltest.Arena
		for i := range arenas {
			arenas[i] = kerneltest.NewArena(t, 1024)
		}
		for i := range 600 {
			n, ycck, edge := 1+i/4, i/2%2 == 0, edges[i%2]
			for c := range rows {
				rows[c] = arenas[c].Place(randomBytes(rng, n), edge)
			}
			want, got := make([]byte, 3*n), arenas[maxComponents].Slice(3*n, edge)
			convertInksGo(want, &rows, ycck)
			convertInks(got, &rows, ycck)
			require.Equal(t, want, got, "%d pixels, YCCK %t", n, ycck)
		}
		var everyInk, everyK, want []byte
		for i := range 1 << 16 {
			v := byte((i%256*(i/256) + 127) / 255)
			everyInk, everyK, want = append(everyInk, byte(i)), append(everyK, byte(i/256)), append(want, v, v, v)
		}
		got := make([]byte, len(want))
		convertInks(got, &[maxComponents][]byte{everyInk, everyInk, everyInk, everyK}, false)
		require.True(t, bytes.Equal(want, got))
	})
}

// avo hands out the registers of AVX-512 when it runs short, and a machine that
// has them would pass every other test.
func TestAVX2KernelsKeepToSixteenRegisters(t *testing.T) {
	asm, err := os.ReadFile("kernels_amd64.s")
	require.NoError(t, err)
	checked := 0
	for text := range strings.SplitSeq(string(asm), "TEXT ·") {
		if name, _, _ := strings.Cut(text, "("); strings.HasSuffix(name, "AVX2") {
			assert.Empty(t, regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`).FindString(text), name)
			checked++
		}
	}
	assert.NotZero(t, checked)
}
