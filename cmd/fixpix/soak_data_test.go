//go:build linux

package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/fixpix/fixpix/decode"
	pictures "github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/raster"
)

// A mixer makes image files of every format, whole or damaged.
type mixer struct {
	*rand.Rand
	fixtures [][]byte // the decoders', for the variants that Go cannot encode
}

func newMixer(t *testing.T) *mixer {
	t.Helper()
	m := new(mixer)
	for _, pattern := range []string{"../../decode/testdata/*", "../../decode/testdata/*/*", "../../internal/codec/jpeg/testdata/*"} {
		names, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, name := range names {
			if data, err := os.ReadFile(name); err == nil && len(data) > 0 && pictures.IsDecoded(name) {
				m.fixtures = append(m.fixtures, data)
			}
		}
	}
	require.NotEmpty(t, m.fixtures)
	return m
}

// whole returns a file as it was written. Some fixtures are not sound even so.
func (m *mixer) whole(t *testing.T) []byte {
	t.Helper()
	if m.IntN(2) == 0 {
		return slices.Clone(m.fixtures[m.IntN(len(m.fixtures))])
	}
	picture := image.NewNRGBA(image.Rect(0, 0, 1+m.IntN(150), 1+m.IntN(150)))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(i/7 + m.IntN(9))
	}
	encoders := []func(io.Writer, image.Image) error{
		png.Encode, bmp.Encode,
		func(w io.Writer, p image.Image) error { return jpeg.Encode(w, p, nil) },
		func(w io.Writer, p image.Image) error { return gif.Encode(w, p, &gif.Options{NumColors: 8}) },
		func(w io.Writer, p image.Image) error { return tiff.Encode(w, p, nil) },
	}
	var file bytes.Buffer
	require.NoError(t, encoders[m.IntN(len(encoders))](&file, picture))
	return file.Bytes()
}

// damage cuts a file short, or changes a bit or a byte of it.
func (m *mixer) damage(data []byte) []byte {
	switch m.IntN(3) {
	case 0:
		return data[:m.IntN(len(data))]
	case 1:
		data[m.IntN(len(data))] ^= 1 << m.IntN(8)
	default:
		data[m.IntN(min(len(data), 200))] = uint8(m.IntN(256))
	}
	return data
}

// A specimen is a sample of up to 256 pixels a side, to be stored in any format.
type specimen struct {
	image, mask         []byte
	size                raster.Size
	class, fold, weight int
	boxes               []image.Rectangle
}

// specimens returns samples of three classes and three folds. Unless some are to be damaged, all are sound.
func (m *mixer) specimens(t *testing.T, damaged bool) []specimen {
	t.Helper()
	all := make([]specimen, 18+m.IntN(12))
	for i := range all {
		s := specimen{class: i % 4 % 3, fold: i % 3, weight: (i + m.IntN(2)) % 4}
		for s.size.H == 0 {
			s.image = m.whole(t)
			if pixels, err := decode.Image(s.image, 3, decode.Options{MaxPixels: 1 << 16}); err == nil && pixels.DType != raster.Float32 && max(pixels.H, pixels.W) <= 256 {
				s.size = pixels.Size
			}
		}
		mask := image.NewGray(image.Rect(0, 0, s.size.W, s.size.H))
		for n := range 1 + m.IntN(3) {
			x, y := m.IntN(s.size.W), m.IntN(s.size.H)
			s.boxes = append(s.boxes, image.Rect(x, y, x+1+m.IntN(s.size.W-x), y+1+m.IntN(s.size.H-y)))
			draw.Draw(mask, s.boxes[n], image.NewUniform(color.Gray{Y: uint8(1 + n)}), image.Point{}, draw.Src)
		}
		var file bytes.Buffer
		require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, mask))
		if s.mask = file.Bytes(); damaged && m.IntN(3) == 0 {
			s.image = m.damage(s.image)
		} else if damaged && m.IntN(9) == 0 {
			s.image = m.whole(t) // whose targets are another's
		}
		all[i] = s
	}
	return all
}
