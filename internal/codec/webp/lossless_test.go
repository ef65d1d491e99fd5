package webp

import (
	"image"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/raster"
)

// A bitWriter builds a lossless stream.
type bitWriter struct {
	data []byte
	n    int
}

func (w *bitWriter) write(v, n int) {
	for i := range n {
		if w.n%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.n/8] |= byte(v>>i&1) << (w.n % 8)
		w.n++
	}
}

// constantCode writes a code of one symbol.
func (w *bitWriter) constantCode(symbol int) {
	w.write(0b101, 3)
	w.write(symbol, 8)
}

// byteCode writes a code that gives 8 bits to each of the first 256 symbols.
func (w *bitWriter) byteCode() {
	w.write(0, 1)
	w.write(12-4, 4)
	w.write(0, 3*11)
	w.write(1, 3) // the twelfth length in their order is 8
	w.write(1|3<<1, 4)
	w.write(256-2, 8)
}

// manyGroups returns a stream of 4x4 tiles, of which tile i has group first+i, and that group's low byte for green.
func manyGroups(tiles, first int) []byte {
	var w bitWriter
	w.write(0b100, 3) // no transform, no cache, a map of groups
	w.write(0, 3+1)   // its tiles' size, and no cache
	w.byteCode()
	w.byteCode()
	for range 3 {
		w.constantCode(0)
	}
	for g := first; g < first+tiles; g++ {
		w.write(int(bits.Reverse8(uint8(g))), 8)
		w.write(int(bits.Reverse8(uint8(g>>8))), 8)
	}
	for g := range first + tiles {
		for _, symbol := range []int{g, 0, 0, 255, 0} {
			w.constantCode(symbol)
		}
	}
	return w.data
}

func TestUnusedGroupsTakeNoMemory(t *testing.T) {
	var d losslessDecoder
	_, err := d.read(manyGroups(2, 65534), raster.Size{W: 8, H: 1})
	require.NoError(t, err)
	assert.Equal(t, []uint32{0xff00fe00, 0xff00ff00}, d.row(0)[3:5])
	assert.Len(t, d.groups, 2)
}

func TestGroupsInUseAreLimited(t *testing.T) {
	var d losslessDecoder
	_, err := d.read(manyGroups(256*256, 0), raster.Size{W: 1024, H: 1024})
	require.ErrorIs(t, err, ErrTooManyCodes)
	assert.Len(t, d.groups, 1)

	_, err = d.read(manyGroups(64*64, 0), raster.Size{W: 256, H: 256})
	require.NoError(t, err)
	assert.Equal(t, uint32(0xff004100), d.row(4)[4])
}

func TestHuffmanTables(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var h codeReader
	for range 300 {
		// Splitting leaves at random keeps a code complete.
		lengths := []uint8{1, 1}
		for range rng.IntN(maxSymbols - 2) {
			if i := len(lengths) - 1 - rng.IntN(1+rng.IntN(len(lengths))); lengths[i] < maxCodeLength {
				lengths[i]++
				lengths = append(lengths, lengths[i])
			}
		}
		var c code
		require.NoError(t, h.build(&c, lengths))
		word := uint16(0)
		for length := uint8(1); length <= maxCodeLength; length++ {
			for symbol := range lengths {
				if lengths[symbol] == length {
					e := c.lookUp(uint64(bits.Reverse16(word))|rng.Uint64()<<length, &h.second)
					require.Equal(t, [2]int{symbol, int(length)}, [2]int{int(e.symbol()), int(e.length())})
					word += 1 << (16 - length)
				}
			}
		}
		require.ErrorIs(t, h.build(&c, append(lengths, maxCodeLength)), errBadCode)
		require.ErrorIs(t, h.build(&c, append(lengths[1:], 0)), errBadCode)
	}
}

func TestNearbyOffsets(t *testing.T) {
	require.Len(t, nearby, 120)
	assert.Equal(t, []image.Point{{0, 1}, {1, 0}, {1, 1}, {-1, 1}, {0, 2}, {2, 0}}, nearby[:6])
	assert.Equal(t, []image.Point{{8, 5}, {7, 7}, {-7, 7}, {8, 6}, {8, 7}}, nearby[115:])
}
