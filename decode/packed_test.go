package decode_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/raster"
)

func grainyJPEG(t *testing.T, w, h int) []byte {
	t.Helper()
	m := image.NewGray(image.Rect(0, 0, w, h))
	_, _ = rand.NewChaCha8([32]byte{}).Read(m.Pix)
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, m, &jpeg.Options{Quality: 30}))
	return file.Bytes()
}

func TestPackedStandsForItsFile(t *testing.T) {
	file := grainyJPEG(t, 70, 50)
	want, err := decode.Image(file, 3, decode.Options{})
	require.NoError(t, err)
	var d decode.Decoder
	require.NoError(t, d.Reset(file))
	packed := d.Pack()
	require.NoError(t, d.Reset(grainyJPEG(t, 30, 90)))
	require.NotNil(t, d.Pack(), "which reuses the scratch")

	got, err := raster.New(want.Size, 3, raster.Uint8)
	require.NoError(t, err)
	require.NoError(t, d.ResetPacked(packed))
	require.NoError(t, d.Read(got, image.Point{}))
	assert.Equal(t, want.Pix, got.Pix)
	assert.Equal(t, "jpeg", d.Format())
	assert.Nil(t, d.Pack())

	for _, limits := range []raster.ReadOptions{{MaxPixels: 99}, {MaxFileBytes: 99}} {
		require.NoError(t, d.ResetPacked(packed))
		d.Impose(&limits)
		require.ErrorIs(t, d.Read(got, image.Point{}), decode.ErrLimit)
	}
	require.NoError(t, d.Reset(file[:len(file)-99]))
	assert.Nil(t, d.Pack())
}

// countParts notes how many parts a read has, and runs a function while the first is being written.
type countParts struct {
	n         int
	meanwhile func()
}

type bandFunc func()

func (f bandFunc) WriteBand(*raster.Image) { f() }

func (c *countParts) Part(i, from, to int) (_ raster.BandWriter, top, bottom int) {
	c.n++
	return bandFunc(func() {
		if f := c.meanwhile; i == 0 && f != nil {
			f()
		}
	}), from, to
}

func TestALargeJPEGTakesOnlyIdleCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	file := grainyJPEG(t, 2000, 1600)
	parts := func(cores int, region image.Rectangle, meanwhile func()) int {
		d, sink := decode.Decoder{Cores: cores}, countParts{meanwhile: meanwhile}
		assert.NoError(t, d.Reset(file))
		assert.NoError(t, d.ReadBands(&sink, region, 1, 1))
		return sink.n
	}
	whole := image.Rect(0, 0, 2000, 1600)
	assert.Equal(t, 1, parts(0, whole, nil))
	assert.Equal(t, 2, parts(2, whole, nil))
	assert.Equal(t, 3, parts(99, whole, nil))
	assert.Equal(t, 1, parts(99, image.Rect(0, 0, 999, 999), nil))
	second := 0
	parts(2, whole, func() {
		if second == 0 {
			second = parts(99, whole, nil)
		}
	})
	assert.Equal(t, 1, second)
}
