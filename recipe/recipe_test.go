package recipe

import (
	"encoding/binary"
	"image/color"
	"io/fs"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/raster"
)

const sampleYAML = `# A recipe with a little of everything.
version: 1
input:
  channels: 3
  ignore_orientation: true
  allow_truncated: true
  background: [255, 128, 0]
  limits: {max_pixels: 50000000, max_side: 9000, max_scans: 20, max_file_bytes: 1000000}

steps:
  - random_resized_crop:
      size: [224, 200]
      scale: [0.08, 1]
      antialias: false
  - random_flip
  - crop_at: {center: {arg: center}, size: [128, 64]}
  - rotate: {degrees: 0, fill: constant, value: 7}
  - rescale: {scale: 0.00392156862745098}
output:
  dtype: int8
  bgr: true
  quantize: {scale: 0.001, zero_point: -128}
`

const sampleJSON = `{
	"output": {"quantize": {"zero_point": -128.0, "scale": 1e-3}, "bgr": true, "dtype": "int8", "layout": null},
	"steps": [
		{"random_resized_crop": {"antialias": false, "size": [224, 200], "scale": [0.08, 1.0]}},
		{"random_flip": null},
		{"crop_at": {"center": {"arg": "\u0063enter"}, "size": [128, 64]}},
		{"rotate": {"degrees": -0.0, "fill": "constant", "value": [7]}},
		{"rescale": {"scale": "1\/255"}}
	],
	"input"
	: {
		"channels": 3, "ignore_orientation": true, "allow_truncated": true, "background": [255, 128, 0],
		"limits": {"max_pixels": 5E7, "max_side": 9000, "max_scans": 20, "max_file_bytes": 1e6}
	},
	"version": 1
}`

var sample = Recipe{
	Config: augment.Config{
		Input: augment.Input{Channels: augment.Const(3)},
		Steps: []augment.Op{
			augment.RandomResizedCrop{Size: augment.HW(224, 200), Scale: augment.Const(augment.Range{Lo: 0.08, Hi: 1}), Antialias: augment.Const(false)},
			augment.RandomFlip{},
			augment.CropAt{Center: augment.Var[augment.Point]("center"), Size: augment.HW(128, 64)},
			augment.Rotate{Degrees: augment.Const(0.0), Fill: augment.FillConstant, Value: []float64{7}},
			augment.Rescale{Scale: augment.Const(1.0 / 255)},
		},
		Output: augment.Output{DType: raster.Int8, BGR: true, Quantize: &augment.Quantize{Scale: 0.001, ZeroPoint: -128}},
	},
	Decode: decode.Options{
		IgnoreOrientation: true, AllowTruncated: true, Background: color.RGBA{R: 255, G: 128, A: 255},
		MaxPixels: 50_000_000, MaxSide: 9000, MaxScans: 20, MaxFileBytes: 1_000_000,
	},
}

func mustParse(t *testing.T, text string) *Recipe {
	t.Helper()
	r, err := Parse("r.yaml", []byte(text))
	require.NoError(t, err, text)
	return r
}

func requireSample(t *testing.T, text string) {
	t.Helper()
	r := mustParse(t, text)
	require.Equal(t, sample.Config, r.Config, text)
	require.Equal(t, sample.Decode, r.Decode, text)
	require.Equal(t, sample.Fingerprint(), r.Fingerprint(), text)
}

func encode(t *testing.T, order binary.ByteOrder, units any) string {
	t.Helper()
	data, err := binary.Append(nil, order, units)
	require.NoError(t, err)
	return string(data)
}

func TestFilesReadAlikeHoweverTheyAreSaved(t *testing.T) {
	_, err := sample.Build()
	require.NoError(t, err)
	for _, clean := range []string{sampleYAML, sampleJSON} {
		for _, text := range []string{clean, "\ufeff" + clean} {
			requireSample(t, text)
		}
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			requireSample(t, encode(t, order, utf16.Encode([]rune("\ufeff"+clean))))
			for _, units := range []any{utf16.Encode([]rune(clean)), []rune("\ufeff" + clean)} {
				_, err := Parse("a.yaml", []byte(encode(t, order, units)))
				require.ErrorContains(t, err, "a.yaml: a recipe is YAML or JSON text, but this is not UTF-8 text: save it as UTF-8")
			}
		}
		for _, end := range []string{"\r\n", "\r", "\r\r\n", " \t\n", "\n\t\n"} {
			requireSample(t, strings.ReplaceAll(clean, "\n", end))
		}
		requireSample(t, strings.ReplaceAll(clean, " ", "\u00a0"))
		requireSample(t, clean+"\x1a")
	}
	requireSample(t, "\t"+sampleJSON)
	requireSample(t, "---\n"+sampleYAML+"---\n# nothing more\n")
	requireSample(t, "\t# caf\xe9, in Latin-1\n"+sampleYAML+"...\n")
	requireSample(t, "# Windows-1252 read as Latin-1: \u0093quoted\u0094\n"+sampleYAML)
}

func TestOtherSpellingsMeanTheSame(t *testing.T) {
	for old, spellings := range map[string][]string{
		"- random_flip":                 {"- random_flip:", "- random_flip: {}", "- {random_flip: ~}", `- "random_flip"`},
		"[224, 200]":                    {"[224.0, 2e2]", `["224", '200']`, "[0xe0, 400/2]", "!!python/tuple [224, 200]", "\n      - 224\n      - +200"},
		"0.00392156862745098":           {"1/255", "1 / 255", "1.0/255.0", ".00392156862745098"},
		"0.001":                         {"1e-3", "1.0E-3"},
		"50000000":                      {"50_000_000", "5e7"},
		"bgr: true":                     {"bgr: True", "bgr: yes", `bgr: "true"`, "bgr:\ttrue"},
		"value: 7":                      {"value: [7]", "value: 7,"},
		"degrees: 0":                    {"degrees: -0.0", "<<: {degrees: 0, value: 9}", "<<: [{degrees: 0}, {degrees: 5}]"},
		"ignore_orientation: true":      {"<<: {<<: {ignore_orientation: true}}"},
		"true\n  allow_truncated: true": {"&on true\n  allow_truncated: *on"},
	} {
		require.Contains(t, sampleYAML, old)
		for _, spelling := range spellings {
			requireSample(t, strings.Replace(sampleYAML, old, spelling, 1))
		}
	}
}

func TestAnchors(t *testing.T) {
	r := mustParse(t, `
version: 2
steps:
  - &first
    resize: &how {size: [8, 9], method: nearest}
  - resize: {size: [4, 4], <<: *how}
  - *first`)
	first := augment.Resize{Size: augment.HW(8, 9), Method: augment.MethodNearest}
	assert.Equal(t, []augment.Op{first, augment.Resize{Size: augment.HW(4, 4), Method: augment.MethodNearest}, first}, r.Steps)
}

func TestGrayBackground(t *testing.T) {
	r := mustParse(t, "version: 1\ninput: {background: 9}\nsteps:\noutput:")
	assert.Equal(t, color.RGBA{R: 9, G: 9, B: 9, A: 255}, r.Decode.Background)
}

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("keras", []byte(sampleYAML), 0o600))
	require.NoError(t, os.WriteFile("huge", make([]byte, 2*maxBytes), 0o600))
	require.NoError(t, os.Mkdir("coral", 0o700))

	r, err := Load("keras")
	require.NoError(t, err)
	assert.Equal(t, sample.Config, r.Config, "a file comes before a preset")

	r, err = Load("coral")
	require.NoError(t, err)
	assert.Equal(t, raster.Uint8, r.Output.DType, "a folder does not")

	_, err = Load("imagenet_train.yaml")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, `did you mean "imagenet-train"?`)

	_, err = Load("https://user:secret@127.0.0.1/model?token=secret")
	require.ErrorContains(t, err, "https://127.0.0.1/model is an address")

	_, err = Load("huge")
	require.ErrorContains(t, err, "huge: a recipe has at most 1048576 bytes")

	_, err = Load(".")
	require.Error(t, err)
}
