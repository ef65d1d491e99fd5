package fixpix_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/recipe"
)

func TestCropsFollowTheImageUnlessTheyHaveAMax(t *testing.T) {
	frame := fixpix.Image(image.NewRGBA(image.Rect(0, 0, 40, 30)))
	boxes := []fixpix.Rect{{Bottom: 8, Right: 8}, {Top: 20, Left: 30, Bottom: 36, Right: 46}}
	for text, shape := range map[string]func(n int) []int{
		"steps: [crops: {max: 3}, ":                   func(int) []int { return []int{1, 3, 4, 4, 3} },
		"steps: [crops, ":                             func(n int) []int { return []int{1, n, 4, 4, 3} },
		"output: {join: concatenate}\nsteps: [crops,": func(n int) []int { return []int{n, 4, 4, 3} },
	} {
		_, p := parse(t, text+"crop_and_resize: {box: {arg: box}, size: 4}]")
		var crops fixpix.Tensor[uint8]
		for _, n := range []int{2, 0, 1, 0, 2} {
			require.NoError(t, p.Process(frame.WithArgs(fixpix.Args{}.WithRect("box", boxes[:n]...)), &crops))
			require.Equal(t, shape(n), crops.Shape, text)
			require.Len(t, crops.Crops, n)
			for i, crop := range crops.Crops {
				require.Equal(t, boxes[i], crop.Transform.Rect(fixpix.Rect{Bottom: 4, Right: 4}))
			}
		}
	}
}

func TestImagesWithOtherNumbersOfCropsAreJoinedOrRefused(t *testing.T) {
	inputs := []fixpix.Input{fixpix.Image(image.NewGray(image.Rect(0, 0, 8, 8))), fixpix.Image(image.NewGray(image.Rect(0, 0, 4, 8)))}
	_, p := parse(t, "steps: [sliding_window: {size: 4}]")
	_, err := p.Arrays(inputs...)
	require.ErrorContains(t, err, "image 1 has 2 crops, and another 4, so they do not stack")

	_, p = parse(t, "steps: [sliding_window: {size: 4}]\noutput: {join: concatenate}")
	arrays, err := p.Arrays(inputs...)
	require.NoError(t, err)
	require.Equal(t, []int{6, 4, 4, 3}, arrays[0].Shape)
}

// BenchmarkTwentyCrops cuts a large JPEG: the file that FIXPIX_PHOTO names, or else 12 megapixels of noise.
func BenchmarkTwentyCrops(b *testing.B) {
	file, random := largeJPEG(b), rand.New(rand.NewPCG(1, 1))
	pixels, err := decode.Image(file, 3, decode.Options{})
	require.NoError(b, err)
	boxes := make([]fixpix.Rect, 20)
	for i := range boxes {
		h, w := 150+450*random.Float64(), 150+450*random.Float64()
		top, left := (float64(pixels.H)-h)*random.Float64(), (float64(pixels.W)-w)*random.Float64()
		boxes[i] = fixpix.Rect{Top: top, Left: left, Bottom: top + h, Right: left + w}
	}
	p, err := fixpix.New(recipe.New(augment.Crops{}, augment.CropAndResize{Box: augment.Var[fixpix.Rect]("box"), Size: augment.HW(224, 224)}))
	require.NoError(b, err)
	var crops fixpix.Tensor[uint8]
	var decoder decode.Decoder
	cut := func(in fixpix.Input, boxes ...fixpix.Rect) {
		require.NoError(b, p.Process(in.WithArgs(fixpix.Args{}.WithRect("box", boxes...)), &crops))
	}
	b.Run("one_call", func(b *testing.B) {
		for b.Loop() {
			cut(fixpix.Bytes(file), boxes...)
		}
	})
	b.Run("whole_decode_then_crops", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, decoder.Reset(file))
			require.NoError(b, decoder.Read(pixels, image.Point{}))
			for _, box := range boxes {
				cut(fixpix.Source(pixels), box)
			}
		}
	})
	b.Run("twenty_calls", func(b *testing.B) {
		for b.Loop() {
			for _, box := range boxes {
				cut(fixpix.Bytes(file), box)
			}
		}
	})
}

func largeJPEG(b *testing.B) []byte {
	b.Helper()
	if path := os.Getenv("FIXPIX_PHOTO"); path != "" {
		file, err := os.ReadFile(path)
		require.NoError(b, err)
		return file
	}
	m := image.NewYCbCr(image.Rect(0, 0, 4000, 3000), image.YCbCrSubsampleRatio420)
	for i := range m.Y {
		m.Y[i] = byte(100 + rand.IntN(32))
	}
	var file bytes.Buffer
	require.NoError(b, jpeg.Encode(&file, m, nil))
	return file.Bytes()
}
