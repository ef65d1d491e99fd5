package decode_test

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/raster"
)

func TestUnsupportedFilesAreNamed(t *testing.T) {
	tiff := func(tags map[uint16]int) string { return string(buildTIFF(1, 1, make([]byte, 16), tags)) }
	for file, want := range map[string]string{
		"\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic": "HEIC",
		"\x00\x00\x00\x18ftypmif1\x00\x00\x00\x00mif1avif": "AVIF",
		"\x00\x00\x00\x10ftypisom\x00\x00\x00\x00":         "MP4",
		"\xff\x0a\xfa\x7f":                                     "JPEG XL",
		"P7\nWIDTH 1\n":                                        "PAM",
		"\x00\x00\x00\x0cJXL \r\n\x87\n":                       "JPEG XL",
		"\ufeff\n<!DOCTYPE HTML><title>404</title><svg/>":      "HTML",
		`<?xml version="1.0"?><Error>AccessDenied</Error>`:     "XML",
		`<?xml version="1.0"?><svg/>`:                          "SVG",
		` {"error": "not found"}`:                              "JSON",
		"version https://git-lfs.github.com/spec/v1\noid sha2": "Git LFS",
		"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X":             "AppleDouble",
		"%PDF-1.7":                                               "PDF",
		"II+\x00\x08\x00\x00\x00":                                "BigTIFF",
		"\x89PNG\n\x1a\n\x00\x00":                                "line endings",
		"BMW parts, in stock and not":                            `"BMW parts`,
		"RIFF\x00\x00\x00\x00WAVEfmt ":                           "not JPEG, PNG",
		tiff(map[uint16]int{259: 7}):                             "JPEG compression",
		tiff(map[uint16]int{259: 1234}):                          "compression (1234)",
		tiff(map[uint16]int{339: 3}):                             "floating-point",
		tiff(map[uint16]int{258: 12}):                            "12 bits",
		tiff(map[uint16]int{262: 8}):                             "CIELAB",
		tiff(map[uint16]int{277: 5}):                             "5 bands",
		tiff(map[uint16]int{254: 1, 330: 8}):                     "camera raw",
		string(buildBMP(1, 1, 0, 5, nil, nil)):                   "PNG compression",
		string(buildPNG(1, 1, 8, 0, nil, chunkPNG("CgBI", nil))): "CgBI",
	} {
		err := new(decode.Decoder).Reset([]byte(file))
		require.ErrorIs(t, err, decode.ErrUnsupported, want)
		require.ErrorContains(t, err, want)
	}
	err := new(decode.Decoder).Reset(nil)
	require.ErrorIs(t, err, decode.ErrTruncated)
	require.ErrorContains(t, err, "empty")
}

func TestCorruptFiles(t *testing.T) {
	flip := func(file []byte, fromEnd int) []byte { file[len(file)-fromEnd] ^= 1; return file }
	for want, file := range map[string][]byte{
		"IDAT chunk has a wrong checksum": flip(buildPNG(1, 1, 8, 0, []byte{0, 1}), 13),
		"unknown filter 5":                buildPNG(1, 1, 8, 0, []byte{5, 1}),
		"no palette":                      buildPNG(1, 1, 8, 3, []byte{0, 1}),
		"cannot have 4 bits":              buildPNG(1, 1, 4, 2, []byte{0, 1}),
		"size is 0x1":                     buildPNG(0, 1, 8, 0, []byte{0}),
		"invalid checksum":                flip(buildTIFF(2, 1, deflate([]byte{1, 2}), map[uint16]int{259: 8}), 1),
		"too few pixels":                  buildTIFF(3, 1, deflate([]byte{1, 2}), map[uint16]int{259: 8}),
		"1 strips or tiles, not 2":        buildTIFF(1, 2, []byte{1, 2}, map[uint16]int{278: 1}),
		"not a channel's mask":            buildBMP(1, 1, 16, 3, slices.Concat(le32(5), le32(2), le32(8)), le32(0)),
		"canvas of 20x19":                 buildWebP(20, 19, readFixture(t, "lossy.webp")[12:]),
		"no frame":                        []byte("GIF89a\x01\x00\x01\x00\x00\x00\x00;"),
	} {
		_, err := decode.Image(file, 3, decode.Options{AllowTruncated: true})
		require.ErrorIs(t, err, decode.ErrCorrupt, want)
		require.ErrorContains(t, err, want)
	}
}

// claims returns a kilobyte of each format that claims a square of this side.
func claims(side int) map[string][]byte {
	both, padding := slices.Concat(le16(side), le16(side)), make([]byte, 900)
	return map[string][]byte{
		"png":  buildPNG(side, side, 8, 2, padding),
		"bmp":  buildBMP(side, side, 24, 0, nil, padding),
		"tiff": buildTIFF(side, side, padding, nil),
		"gif":  slices.Concat([]byte("GIF89a"), both, []byte("\x00\x00\x00,\x00\x00\x00\x00"), both, []byte{0, 8}, padding),
		"webp": buildWebP(side, side, chunkWebP("ANMF", slices.Concat(make([]byte, 16), chunkWebP("VP8L", append([]byte{0x2f}, padding...))))),
		"jpeg": slices.Concat([]byte("\xff\xd8\xff\xdb\x00\x43\x00"), bytes.Repeat([]byte{1}, 64),
			[]byte("\xff\xc0\x00\x0b\x08"), be32(side)[2:], be32(side)[2:], []byte("\x01\x01\x11\x00"),
			[]byte("\xff\xda\x00\x08\x01\x01\x00\x00\x3f\x00"), padding),
	}
}

func bytesAllocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestHugeClaimsTakeNoMemory(t *testing.T) {
	for format, file := range claims(65535) {
		assert.Less(t, bytesAllocated(func() {
			_, err := decode.Image(file, 3, decode.Options{})
			require.ErrorIs(t, err, decode.ErrLimit, format)
			require.ErrorContains(t, err, "65535x65535")
		}), uint64(1<<20), format)
	}
	// Within the limits, a file that is too short for its claim takes none either.
	for _, format := range []string{"png", "bmp", "tiff", "gif"} {
		assert.Less(t, bytesAllocated(func() {
			_, err := decode.Image(claims(16000)[format], 3, decode.Options{})
			require.ErrorIs(t, err, decode.ErrTruncated, format)
		}), uint64(1<<20), format)
	}
}

func TestLimits(t *testing.T) {
	require.NoError(t, new(decode.Decoder).Reset(buildPNG(16320, 12240, 8, 2, nil)), "200 megapixels")
	file := readFixture(t, "rgb.bmp")
	size := int64(len(file))
	pixelsOf(t, file, 3, decode.Options{MaxPixels: 21 * 19, MaxSide: 21, MaxFileBytes: size})
	for want, opts := range map[string]decode.Options{"MaxPixels": {MaxPixels: 21*19 - 1}, "MaxSide": {MaxSide: 20}, "MaxFileBytes": {MaxFileBytes: size - 1}} {
		_, err := decode.Image(file, 3, opts)
		require.ErrorIs(t, err, decode.ErrLimit)
		require.ErrorContains(t, err, want)
	}
	_, err := decode.Image(file, 3, decode.Options{MaxSide: -1})
	require.ErrorContains(t, err, "negative")
}

// A cut anywhere gives the whole picture or ErrTruncated. If that is allowed,
// the pixels that are missing owe nothing to the file before.
func TestTruncation(t *testing.T) {
	step := 3
	if testing.Short() {
		step = 17
	}
	white := buildTIFF(64, 64, bytes.Repeat([]byte{255}, 64*64), nil)
	lenient := decode.Decoder{Options: decode.Options{AllowTruncated: true}}
	for _, f := range fixtures(t) {
		opts := decode.Options{IgnoreOrientation: true}
		whole, err := decode.Image(f.data, 3, opts)
		require.NoError(t, err)
		dst, err := raster.New(whole.Size, 3, raster.Uint8)
		require.NoError(t, err)
		salvaged := false
		for n := 0; n < len(f.data); n += step {
			cut := f.data[:n:n]
			m, err := decode.Image(cut, 3, opts)
			if err == nil {
				require.Equal(t, whole.Pix, m.Pix, "%s cut to %d", f.name, n)
				continue
			}
			require.ErrorIs(t, err, decode.ErrTruncated, "%s cut to %d", f.name, n)
			require.NoError(t, errors.Join(lenient.Reset(white), lenient.Read(dst, image.Point{})))
			require.False(t, lenient.Truncated())
			if lenient.Reset(cut) == nil {
				require.NoError(t, lenient.Read(dst, image.Point{}), "%s cut to %d", f.name, n)
				require.True(t, lenient.Truncated())
				require.Equal(t, pixelsOf(t, cut, 3, decode.Options{AllowTruncated: true, IgnoreOrientation: true}), dst.Pix, "%s cut to %d", f.name, n)
				salvaged = true
			}
		}
		// A cut TIFF whose directory was last is always refused.
		assert.True(t, salvaged || strings.HasSuffix(f.name, ".tif"), f.name)
	}
	file := buildTIFF(2, 2, []byte{1, 2, 3, 4}, nil)
	assert.Equal(t, []byte{1, 2, 0, 0}, pixelsOf(t, file[:len(file)-1], 1, lenient.Options))
}

func TestDecoderMisuse(t *testing.T) {
	var d decode.Decoder
	dst, err := raster.New(raster.Size{H: 2, W: 2}, 3, raster.Uint8)
	require.NoError(t, err)
	require.ErrorContains(t, d.Read(dst, image.Point{}), "call Reset")
	assert.False(t, d.Truncated())

	file := readFixture(t, "rgb.bmp")
	require.NoError(t, d.Reset(file))
	require.ErrorContains(t, d.Read(nil, image.Point{}), "nil")
	require.ErrorContains(t, d.Read(dst, image.Pt(20, 0)), "leaves the image")
	require.ErrorContains(t, d.ReadReduced(dst, image.Point{}, 2), "not by 2")
	require.ErrorContains(t, d.ReadReduced(dst, image.Point{}, 0), "not by 0")
	for _, channels := range []int{-1, 5} {
		_, err = decode.Image(file, channels, decode.Options{})
		require.ErrorContains(t, err, "channels")
	}

	// A failed Reset does not leave the last file readable.
	require.Error(t, d.Reset([]byte("%PDF-")))
	require.ErrorIs(t, d.Read(dst, image.Point{}), decode.ErrUnsupported)
	assert.Empty(t, d.Format())
}

func TestAFileIsDecodedOnce(t *testing.T) {
	var d decode.Decoder
	file := buildTIFF(2, 1, []byte{5, 6}, nil)
	dst, err := raster.New(raster.Size{H: 1, W: 1}, 1, raster.Uint8)
	require.NoError(t, errors.Join(err, d.Reset(file), d.Read(dst, image.Point{})))
	clear(file)
	require.NoError(t, d.Read(dst, image.Pt(1, 0)))
	assert.Equal(t, []byte{6}, dst.Pix)
}

type panickingColour struct{ color.Color }

func TestAPanicBecomesAnError(t *testing.T) {
	_, err := decode.Image(readFixture(t, "alpha.bmp"), 3, decode.Options{Background: panickingColour{}})
	require.ErrorIs(t, err, decode.ErrCorrupt)
	require.ErrorContains(t, err, "panicked")
}

func FuzzDecoder(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add(fixture.data)
	}
	for _, file := range claims(16) {
		f.Add(file)
	}
	for _, file := range [][]byte{
		[]byte("P1 2 1 01"), []byte("P3 1 1 #c\n300 1 2 3"), []byte("P5 2 1 1000\n\x01\x02\x03\x04"), []byte("P6 1 1 9\n\x01\x02\x03"),
		buildNPY(">u2", "True", "1, 2, 2", make([]uint16, 4)), buildNPY("<f2", "False", "2, 1", make([]uint16, 2)),
		readFixture(f, "float.tif"), readFixture(f, "float16-planar.tif"), readFixture(f, "float-predictor2.tif"),
	} {
		f.Add(file)
	}
	opts := decode.Options{MaxPixels: 1 << 16, AllowTruncated: true, IgnoreOrientation: true, Background: color.White}
	reused := decode.Decoder{Options: opts}
	f.Fuzz(func(t *testing.T, data []byte) {
		data = mendPNGChecksums(data)
		channels := 1 + len(data)%4
		want, err := decode.Image(data, channels, opts)
		if err != nil {
			require.NotContains(t, err.Error(), "panicked")
			kinds := []error{decode.ErrUnsupported, decode.ErrTruncated, decode.ErrCorrupt, decode.ErrLimit}
			require.Len(t, slices.DeleteFunc(kinds, func(kind error) bool { return !errors.Is(err, kind) }), 1, "%v", err)
			return
		}
		got, err := raster.New(want.Size, channels, want.DType)
		require.NoError(t, errors.Join(err, reused.Reset(data), reused.Read(got, image.Point{})))
		require.True(t, bytes.Equal(want.Pix, got.Pix), "a reused decoder gave other pixels")
	})
}
