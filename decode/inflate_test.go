package decode

import (
	"bytes"
	"compress/zlib"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAdler32EqualsTheStandardLibrary(t *testing.T) {
	noise := make([]byte, 20000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range [][]byte{noise, bytes.Repeat([]byte{0xff}, len(noise))} {
		for n := 0; n < len(data); n += 1 + n/100 {
			require.Equal(t, adler32.Checksum(data[:n]), updateAdler32(updateAdler32(1, data[:n/3]), data[n/3:n]), "%d bytes", n)
		}
	}
}

func TestCheckedInflaterVerifiesTheChecksum(t *testing.T) {
	var z checkedInflater
	inflate := func(stream []byte) error {
		require.NoError(t, z.reset(stream))
		_, err := io.Copy(io.Discard, &z)
		return err
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		var buffer bytes.Buffer
		w, err := zlib.NewWriterLevel(&buffer, n%10)
		require.NoError(t, err)
		for range n * 7 {
			_, _ = w.Write([]byte{byte(rng.IntN(n))})
		}
		require.NoError(t, w.Close())
		stream := buffer.Bytes()
		require.NoError(t, inflate(stream))
		require.ErrorIs(t, inflate(stream[:len(stream)-1]), io.ErrUnexpectedEOF)
		stream[len(stream)-1]++
		require.ErrorIs(t, inflate(stream), ErrCorrupt)
	}
}
