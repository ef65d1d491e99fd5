package fax

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/ccitt"
)

const eol = "000000000001"

// pack turns binary digits into bytes, and skips spaces.
func pack(digits string) []byte {
	digits = strings.ReplaceAll(digits, " ", "")
	out := make([]byte, (len(digits)+7)/8)
	for i := range len(digits) {
		out[i/8] |= (digits[i] - '0') << (7 - i%8)
	}
	return out
}

// compare holds r against x/image/ccitt as far as the first error, and returns the number of rows read.
func compare(t *testing.T, r *Reader, src []byte, coding Coding, width, rows int) int {
	t.Helper()
	format := ccitt.Group3
	if coding == Group4 {
		format = ccitt.Group4
	}
	peer := ccitt.NewReader(bytes.NewReader(src), ccitt.MSB, format, width, rows, nil)
	r.Reset(src, coding, width, rows)
	got, want, packed := make([]byte, width), make([]byte, width), make([]byte, (width+7)/8)
	for y := range rows {
		err := r.ReadRow(got, 1)
		_, peerErr := io.ReadFull(peer, packed)
		if coding == Group3TwoD || peerErr != nil && strings.Contains(peerErr.Error(), "End-of-Line") {
			if err != nil {
				return y
			}
			continue // the peer reads neither two dimensions nor padding
		}
		require.Equal(t, peerErr == nil, err == nil, "row %d: %v, but the peer has %v", y, err, peerErr)
		if err != nil {
			return y
		}
		for x := range want {
			want[x] = packed[x/8] >> (7 - x%8) & 1
		}
		require.Equal(t, want, got, "row %d", y)
	}
	return rows
}

func TestEveryRunEqualsThePeer(t *testing.T) {
	const width = 6000
	codes := [2][]string{strings.Fields(whiteCodes + sharedCodes), strings.Fields(blackCodes + sharedCodes)}
	run := func(colour, n int) (digits string) {
		for ; n >= minMakeUp; n -= min(n/minMakeUp, 40) * minMakeUp {
			digits += codes[colour][minMakeUp-1+min(n/minMakeUp, 40)]
		}
		return digits + codes[colour][n]
	}
	var r Reader
	for n := 0; n < width; n += 13 {
		row := run(0, n) + run(1, width-n)
		require.Equal(t, 2, compare(t, &r, pack(eol+row+eol+row), Group3, width, 2))
		require.Equal(t, 2, compare(t, &r, pack("001"+row+"11"), Group4, width, 2))
	}
}

func TestRandomCodesEqualThePeer(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	codes := strings.Fields(modeCodes + " 1 1 1 010 010 00100110101 001011111 0010001110000110111")
	var r Reader
	rows := 0
	for range 20000 {
		var digits strings.Builder
		for range rng.IntN(60) {
			digits.WriteString(codes[rng.IntN(len(codes))])
		}
		rows += compare(t, &r, pack(digits.String()), Group4, 1+rng.IntN(40), 20)
	}
	require.Greater(t, rows, 10000)
}

// twoD holds a row as runs, and two as modes. Its second end-of-line code is padded.
var twoD = pack(eol + "1 0111 10 1000" + strings.Repeat("0", 70) + eol + "0 011 010 1" + eol + "0 0001 1")

func TestTwoDimensionsAndPadding(t *testing.T) {
	var r Reader
	r.Reset(twoD, Group3TwoD, 8, 3)
	got := make([]byte, 8)
	for _, want := range [][]byte{{0, 0, 1, 1, 1, 0, 0, 0}, {0, 0, 0, 1, 0, 0, 0, 0}, make([]byte, 8)} {
		require.NoError(t, r.ReadRow(got, 0))
		require.Equal(t, want, got)
	}
	require.ErrorIs(t, r.ReadRow(got, 0), io.EOF)
}

func readAll(r *Reader, src, row []byte) (err error) {
	r.Reset(src, Group3TwoD, 8, 3)
	for err == nil {
		err = r.ReadRow(row, 0)
	}
	return err
}

func TestACutStreamEndsUnexpectedly(t *testing.T) {
	for n := range twoD {
		require.ErrorIs(t, readAll(new(Reader), twoD[:n], make([]byte, 5)), io.ErrUnexpectedEOF, "%d bytes", n)
	}
}

func TestAWarmReaderAllocatesNothing(t *testing.T) {
	r, row := new(Reader), make([]byte, 8)
	require.Zero(t, testing.AllocsPerRun(10, func() { _ = readAll(r, twoD, row) }))
}

func FuzzReader(f *testing.F) {
	f.Add(twoD, uint8(Group3TwoD), uint16(7))
	f.Add(pack(eol+"0111 10 1000"+eol+"10011"), uint8(Group3), uint16(7))
	f.Add(pack("001 0111 10 1 011 010 1 0001 1"), uint8(Group4), uint16(7))
	var r Reader
	f.Fuzz(func(t *testing.T, src []byte, coding uint8, width uint16) {
		compare(t, &r, src, Coding(coding%3), 1+int(width%3000), 16)
	})
}
