package pixel

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConvertAndExpand(t *testing.T) {
	pixels := [][]byte{1: {9}, 2: {9, 7}, 3: {255, 0, 100}, 4: {255, 0, 100, 7}}
	for from, wants := range [][][]byte{
		1: {{9}, {9, 255}, {9, 9, 9}, {9, 9, 9, 255}},
		2: {{9}, {9, 7}, {9, 9, 9}, {9, 9, 9, 7}},
		3: {{88}, {88, 255}, {255, 0, 100}, {255, 0, 100, 255}},
		4: {{88}, {88, 7}, {255, 0, 100}, {255, 0, 100, 7}},
	} {
		for _, want := range wants {
			for n := range 9 {
				dst := make([]byte, n*len(want))
				Convert(dst, len(want), bytes.Repeat(pixels[from], n), from)
				require.Equal(t, bytes.Repeat(want, n), dst, "%d pixels of %d channels", n, from)

				clear(dst)
				rgba := Palette{5: [4]byte(wants[3])}
				palette := rgba.To(len(want))
				palette.Expand(dst, len(want), bytes.Repeat([]byte{5}, n))
				require.Equal(t, bytes.Repeat(want, n), dst, "%d indices", n)
			}
		}
	}
}

func TestNarrowRoundsToNearest(t *testing.T) {
	for v := range 1 << 16 {
		require.Equal(t, uint8(math.Round(float64(v)/257)), Narrow(uint16(v)), v)
	}
}

func TestExpandBilevel(t *testing.T) {
	p := Palette{{250, 250, 250, 255}, {9, 9, 9, 255}, {1, 1, 1, 255}}
	for n := 1; n < 20; n++ {
		indices, want, got := bytes.Repeat([]byte{0, 1, 1}, n)[:n], make([]byte, n), make([]byte, n)
		p.Expand(want, 1, indices)
		require.True(t, p.ExpandBilevel(got, indices))
		require.Equal(t, want, got)
		indices[n*2/3] = 2
		require.False(t, p.ExpandBilevel(got, indices))
	}
	for _, other := range [][4]byte{{9, 9, 8, 255}, {9, 9, 9, 0}} {
		p[1] = other
		require.False(t, p.ExpandBilevel([]byte{0}, []byte{1}))
	}
}
