package webp_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/raster"
)

// A cut file is refused, or if that is allowed, gives its first rows and then zeros.
func TestCutFiles(t *testing.T) {
	var strict decode.Decoder
	lenient := decode.Decoder{Options: decode.Options{AllowTruncated: true}}
	var whole, m raster.Image
	salvaged := map[string]bool{}
	for _, f := range fixtures(t) {
		require.NoError(t, read(&strict, &whole, f.data, 3))
		for n := 12; n < len(f.data)-1; n += 1 + len(f.data)/400 {
			require.ErrorIs(t, read(&strict, &m, f.data[:n:n], 3), decode.ErrTruncated, "%s cut to %d", f.name, n)
			if err := lenient.Reset(f.data[:n:n]); err != nil {
				require.ErrorIs(t, err, decode.ErrTruncated, "%s cut to %d", f.name, n)
				continue
			}
			require.NoError(t, read(&lenient, &m, f.data[:n:n], 3), "%s cut to %d", f.name, n)
			require.True(t, lenient.Truncated())
			set := bytes.TrimRight(m.Pix, "\x00")
			require.True(t, bytes.HasPrefix(whole.Pix, set), "%s cut to %d", f.name, n)
			salvaged[f.name] = salvaged[f.name] || len(set) > len(m.Pix)/3
		}
	}
	for _, name := range []string{"photo.webp", "alpha.webp", "lossless-photo.webp", "palette200.webp"} {
		assert.True(t, salvaged[name], name)
	}
}

func TestMissingPartitionIsRefusedEvenIfUnused(t *testing.T) {
	data, err := os.ReadFile("testdata/partitions.webp")
	require.NoError(t, err)
	data[28] = 16                                              // one row of macroblocks
	sizes := 30 + binary.LittleEndian.Uint32(data[20:])<<8>>13 // after the first partition
	data[sizes+2] = 0xff
	_, err = decode.Image(data, 3, decode.Options{})
	require.ErrorIs(t, err, decode.ErrTruncated)
}

func TestHugeLossyClaimTakesNoMemory(t *testing.T) {
	data, err := os.ReadFile("testdata/photo.webp")
	require.NoError(t, err)
	copy(data[26:], "\xff\x3f\xff\x3f")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = decode.Image(data, 3, decode.Options{})
	runtime.ReadMemStats(&after)
	require.ErrorIs(t, err, decode.ErrTruncated)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

// checkTiers holds every tier, with a decoder that has read other files, to the reference with a new one.
func checkTiers(t *testing.T, reused *decode.Decoder, data []byte) {
	t.Helper()
	channels := 3 + len(data)/2%2
	outcome := func(tier cpu.Tier, d *decode.Decoder) ([]byte, error) {
		defer cpu.Use(tier)()
		var m raster.Image
		if err := read(d, &m, data, channels); err != nil {
			return nil, err
		}
		return m.Pix, nil
	}
	reused.Options = decode.Options{MaxPixels: 1 << 16, AllowTruncated: len(data)%3 == 0}
	want, wantErr := outcome(cpu.Generic, &decode.Decoder{Options: reused.Options})
	if wantErr != nil {
		require.NotContains(t, wantErr.Error(), "panicked")
		kinds := []error{decode.ErrUnsupported, decode.ErrTruncated, decode.ErrCorrupt, decode.ErrLimit}
		require.True(t, slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(wantErr, kind) }), "%v", wantErr)
	}
	for _, tier := range cpu.Available() {
		got, err := outcome(tier, reused)
		require.Equal(t, fmt.Sprint(wantErr), fmt.Sprint(err), tier)
		require.True(t, bytes.Equal(want, got), "%v gave other pixels", tier)
	}
}

func TestDamagedFiles(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var reused decode.Decoder
	for _, f := range fixtures(t) {
		for range 20 {
			data := slices.Clone(f.data)
			data[12+rng.IntN(1+rng.IntN(len(data)-12))] ^= 1 << rng.IntN(8)
			checkTiers(t, &reused, data)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add(fixture.data[12:])
	}
	var reused decode.Decoder
	f.Fuzz(func(t *testing.T, chunks []byte) {
		n := len(chunks) + 4
		checkTiers(t, &reused, slices.Concat([]byte("RIFF"), []byte{byte(n), byte(n >> 8), byte(n >> 16), 0}, []byte("WEBP"), chunks))
	})
}
