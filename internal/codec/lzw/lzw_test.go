package lzw

import (
	"bytes"
	standard "compress/lzw"
	"errors"
	"io"
	"math/bits"
	"math/rand/v2"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	tiff "golang.org/x/image/tiff/lzw"
)

// randomStream returns n valid codes, packed, and what they stand for. One in clearOdds empties the table.
func randomStream(random *rand.Rand, dialect Dialect, literalBits, n, clearOdds int) (stream, text []byte) {
	clearCode, used := 1<<literalBits, 0
	var entries [][]byte // the newest lacks its last byte
	put := func(code int) {
		width := min(bits.Len(uint(clearCode+1+len(entries)+int(dialect))), maxWidth)
		for i := range width {
			if used%8 == 0 {
				stream = append(stream, 0)
			}
			if dialect == TIFF {
				stream[used/8] |= byte(code>>(width-1-i)&1) << (7 - used%8)
			} else {
				stream[used/8] |= byte(code>>i&1) << (used % 8)
			}
			used++
		}
	}
	newestOdds := 2 + random.IntN(20) // which make strings long
	for range n {
		if random.IntN(clearOdds) == 0 {
			put(clearCode)
			entries = nil
			continue
		}
		code := random.IntN(clearCode)
		s, known := []byte{byte(code)}, min(len(entries), maxCodes-clearCode-2)
		if known > 0 && random.IntN(8) > 0 {
			entry := random.IntN(known)
			if random.IntN(newestOdds) < 2 && len(entries[known-1]) < 50 {
				entry = known - 1
			}
			code, s = clearCode+2+entry, bytes.Clone(entries[entry])
			if entry == len(entries)-1 {
				s = append(s, s[0])
			}
		}
		put(code)
		if last := len(entries) - 1; last >= 0 {
			entries[last] = append(entries[last], s[0])
		}
		entries, text = append(entries, s), append(text, s...)
	}
	put(clearCode + 1)
	return stream, text
}

func TestReadsWhatCodesStandFor(t *testing.T) {
	random, r := rand.New(rand.NewPCG(1, 1)), new(Reader)
	for i := range 300 {
		dialect, literalBits := Dialect(i%2), 2+random.IntN(7)
		stream, want := randomStream(random, dialect, literalBits, random.IntN(1<<random.IntN(15)), 1<<random.IntN(18))
		r.Reset(stream, dialect, literalBits)
		got, err := io.ReadAll(iotest.HalfReader(r))
		require.NoError(t, err, i)
		require.True(t, bytes.Equal(want, got), i)
		requireAsLibrary(t, r, stream[:random.IntN(len(stream))], dialect, literalBits)
	}
}

func TestLongestStringsNeedBoundedMemory(t *testing.T) {
	const size = 40 << 20
	var stream bytes.Buffer
	w := standard.NewWriter(&stream, standard.LSB, 8)
	_, err := w.Write(make([]byte, size))
	require.NoError(t, errors.Join(err, w.Close()))
	r := new(Reader)
	r.Reset(stream.Bytes(), GIF, 8)
	got, err := io.ReadAll(r)
	require.NoError(t, err)
	require.Equal(t, size, bytes.Count(got, []byte{0}))
	require.Less(t, cap(r.history), 12<<20)
}

// requireAsLibrary holds r to the bytes and the kind of error that Go's decoder gives.
func requireAsLibrary(t *testing.T, r *Reader, stream []byte, dialect Dialect, literalBits int) {
	t.Helper()
	library := standard.NewReader(bytes.NewReader(stream), standard.LSB, literalBits)
	if dialect == TIFF {
		// That library never defines the last entry, so it is given too few codes to fill the table.
		stream = stream[:min(len(stream), 5400)]
		library = tiff.NewReader(bytes.NewReader(stream), tiff.MSB, literalBits)
	}
	want, wantErr := io.ReadAll(library)
	r.Reset(stream, dialect, literalBits)
	got, err := io.ReadAll(r)
	require.True(t, bytes.Equal(want, got))
	require.Equal(t, wantErr == nil, err == nil, "%v, and the library %v", err, wantErr)
	require.Equal(t, errors.Is(wantErr, io.ErrUnexpectedEOF), errors.Is(err, io.ErrUnexpectedEOF))
}

func FuzzReader(f *testing.F) {
	random := rand.New(rand.NewPCG(2, 2))
	for i, n := range []int{0, 1, 40, 41, 700, 700, 4500, 4500} {
		literalBits := 8 - i%4/2*6
		stream, _ := randomStream(random, Dialect(i%2), literalBits, n, 1+n*n)
		f.Add(stream, i%2 == 1, uint8(literalBits))
	}
	f.Add([]byte{0xff, 0xff}, false, uint8(8))
	f.Add([]byte{0, 0}, false, uint8(9))
	r := new(Reader)
	f.Fuzz(func(t *testing.T, stream []byte, isTIFF bool, literalBits uint8) {
		dialect := GIF
		if isTIFF {
			dialect, literalBits = TIFF, 8
		}
		requireAsLibrary(t, r, stream, dialect, int(literalBits%10))
	})
}
