package compat

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/cpu"
	"github.com/fixpix/fixpix/internal/testkit/frozen"
	"github.com/fixpix/fixpix/internal/testkit/kerneltest"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// Every hash depends on the inputs that this file makes. They take only whole-number
// arithmetic, and no library's random numbers, so no Go and no CPU can change them.

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// level returns a value of a picture of slopes, edges and noise, in 64ths.
func level(seed, y, x, channel int) int {
	noise := uint32(seed+1)*0x9e3779b1 ^ uint32(y)*0x85ebca6b ^ uint32(x)*0xc2b2ae35 ^ uint32(channel)*0x27d4eb2f
	noise = (noise ^ noise>>15) * 0x2c1b3c6d
	return (y*(3+channel)+x*(5-channel)+37*seed)%192*64 + int(noise>>20)
}

// picture returns bytes that span nearly all of 0 to 255, or floats with fractions that go beyond.
func picture(seed int, size raster.Size, channels int, dtype raster.DType) *raster.Image {
	var bytes []uint8
	var floats []float32
	for i := range size.H * size.W * channels {
		v := level(seed, i/channels/size.W, i/channels%size.W, i%channels)
		bytes, floats = append(bytes, uint8(v/64)), append(floats, float32(v*9/8-1024)/64)
	}
	if dtype == raster.Float32 {
		return must(raster.Wrap(floats, size, channels))
	}
	return must(raster.Wrap(bytes, size, channels))
}

// stripes returns a mask of diagonal bands.
func stripes(size raster.Size, width int) augment.BoxMask {
	pix := make([]byte, size.H*size.W)
	for i := range pix {
		pix[i] = byte((i%size.W + i/size.W) / width % 2)
	}
	return augment.BoxMask{Pixels: &raster.Image{Pix: pix, Size: size, Channels: 1, DType: raster.Uint8, Stride: size.W}}
}

// sample has every kind of target.
func sample(seed int, size raster.Size, channels int, dtype raster.DType) augment.Sample {
	h, w := float32(size.H), float32(size.W)
	return augment.Sample{
		Image: picture(seed, size, channels, dtype), Label: augment.Const(10 + seed),
		Args:      augment.Args{"amount": {1.25}, "point": {12.5, 20}},
		Mask:      picture(seed+20, size, 1, raster.Uint8),
		Images:    map[string]raster.Source{"other": picture(seed+40, size, 3, raster.Uint8)},
		Boxes:     [][4]float32{{0, 0, w, h}, {w / 4, h / 8, w / 2, h / 2}, {w - 6, h - 5, w + 3, h - 1}},
		BoxLabels: []int32{1, 2, 3},
		BoxMasks:  []augment.BoxMask{stripes(size, 7), stripes(size, 3), {}},
		Keypoints: [][3]float32{{0.5, 1, 2}, {w - 1, h / 2, 1}, {w / 4, h / 4, 2}, {w / 2, h / 2, 2}, {w - 2, h - 2, 1}, {}},
		Extras:    map[string]any{"crowd": []int{0, 1, 0}, "id": []int{seed, 7}},
	}
}

func digest(data []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(data)) }

func parse(t *testing.T, keys string) *recipe.Recipe {
	r, err := recipe.Parse(keys, []byte("{version: 1, "+keys+"}"))
	require.NoError(t, err)
	return r
}

// cases returns the lines of a file in testdata, but for comments. A line with <a|b> stands for two.
func cases(name string) (lines []string) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/" + name)))) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, expand(line)...)
		}
	}
	return lines
}

var alternatives = regexp.MustCompile(`^(.*?)<(.*?)>(.*)$`)

func expand(line string) (lines []string) {
	parts := alternatives.FindStringSubmatch(line)
	if parts == nil {
		return []string{line}
	}
	for word := range strings.SplitSeq(parts[2], "|") {
		lines = append(lines, expand(parts[1]+word+parts[3])...)
	}
	return lines
}

// holdOnEveryTier holds the reference's results to a list, and every other tier's to those.
func holdOnEveryTier(t *testing.T, list string, results func(t *testing.T) map[string]string) {
	var reference map[string]string
	kerneltest.EachTier(t, func(t *testing.T) {
		if cpu.Active() == cpu.Generic {
			reference = results(t)
		} else {
			require.Equal(t, reference, results(t))
		}
	})
	frozen.List(t, list, reference)
}
