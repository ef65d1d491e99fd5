package decode_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// storedValues reads a whole file as uint16.
func storedValues(t *testing.T, file []byte, channels int, opts decode.Options) []uint16 {
	t.Helper()
	d := decode.Decoder{Options: opts}
	require.NoError(t, d.Reset(file))
	info, _ := d.Info()
	m, err := raster.New(info.Size, channels, raster.Uint16)
	require.NoError(t, errors.Join(err, d.Read(m, image.Point{})))
	return slice.Cast[uint16](m.Pix)
}

func TestNetpbmEqualsPillow(t *testing.T) {
	for file, want := range map[string][]byte{
		"P1\n# a comment\n3 2\n1 0 1\n010":             {0, 255, 0, 255, 0, 255},
		"P4 9 2\n\xa0\x80\x7f\x7f":                     {0, 255, 0, 255, 255, 255, 255, 255, 0, 255, 0, 0, 0, 0, 0, 0, 0, 255},
		"P2 4 1 6\r\n0 1 # here too\r\n5\t6":           {0, 42, 212, 255},
		"P5\n2 1\n2#inside\n55\n\n#":                   {10, 35},
		"P5 2 1 65535\n\x01\x01\xff\x00":               {1, 254},
		"P5 2 1 1023\n\x02\x00\x03\xffP5 a second one": {128, 255},
		"P3 1 1 1000 0 500 1000\n":                     {0, 128, 255},
		"P6\n1 1\n255\nrgb":                            []byte("rgb"),
		"P6 1 1 15 \x00\x01\x0f":                       {0, 17, 255},
	} {
		assert.Equal(t, want, pixelsOf(t, []byte(file), 0, decode.Options{}), "%q", file)
	}
}

func TestNetpbmOfAnyMaxval(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		maxval, channels, w, h := 1+random.IntN(1<<(1+random.IntN(16))-1), 1+2*random.IntN(2), 1+random.IntN(9), 1+random.IntN(4)
		plain, raw := fmt.Appendf(nil, "P%d %d %d %d\n", 2+channels/2, w, h, maxval), fmt.Appendf(nil, "P%d %d %d %d\n", 5+channels/2, w, h, maxval)
		values := make([]uint16, w*h*channels)
		for i := range values {
			values[i] = uint16(random.IntN(maxval + 1))
			plain = fmt.Appendln(plain, values[i])
			if maxval > 255 {
				raw = binary.BigEndian.AppendUint16(raw, values[i])
			} else {
				raw = append(raw, byte(values[i]))
			}
		}
		for _, file := range [][]byte{plain, raw} {
			for i, level := range pixelsOf(t, file, channels, decode.Options{}) {
				require.InDelta(t, 255*float64(values[i])/float64(maxval), level, 0.5001)
			}
			if maxval != 255 {
				require.Equal(t, values, storedValues(t, file, channels, decode.Options{}))
			}
		}
		for n := range raw {
			_, err := decode.Image(raw[:n], 3, decode.Options{})
			require.ErrorIs(t, err, decode.ErrTruncated, "%q", raw[:n])
		}
	}
}

func TestBadNetpbm(t *testing.T) {
	for file, want := range map[string]error{
		"P5 1 1 0\nx":                     decode.ErrCorrupt,
		"P5 1 1 65536\nxx":                decode.ErrCorrupt,
		"P5 1 1 9\nx":                     decode.ErrCorrupt,
		"P5 1 1 300\nxx":                  decode.ErrCorrupt,
		"P5 0 1 255\nx":                   decode.ErrCorrupt,
		"P2 1 1 9\n10":                    decode.ErrCorrupt,
		"P2 1 1 9\n-1":                    decode.ErrCorrupt,
		"P1 1 1\n2":                       decode.ErrCorrupt,
		"P2 2 1 9\n1    ":                 decode.ErrTruncated,
		"P6 16000 16000 255\nrgb":         decode.ErrTruncated,
		"P6 99999999999999999999 1 255\n": decode.ErrLimit,
	} {
		_, err := decode.Image([]byte(file), 3, decode.Options{})
		require.ErrorIs(t, err, want, "%q", file)
	}
	assert.Equal(t, []byte("ab\x00\x00"), pixelsOf(t, []byte("P5 2 2 255\nabc"), 1, decode.Options{AllowTruncated: true}))
}
