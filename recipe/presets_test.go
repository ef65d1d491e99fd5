package recipe

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// What each preset promises. The values are what its source makes of an orange of (200, 100, 50).
var presetPromises = map[string]struct {
	arrays []string
	views  int
	random bool
	orange [3]float64
}{
	"cifar":          {[]string{"image float32 [1 3 32 32]"}, 1, true, [3]float64{1.4479, -0.4516, -1.2459}},
	"clip":           {[]string{"image float32 [1 3 224 224]"}, 1, false, [3]float64{1.1274, -0.2513, -0.7692}},
	"coral":          {[]string{"image uint8 [1 224 224 3]"}, 1, false, [3]float64{200, 100, 50}},
	"coral-int8":     {[]string{"image int8 [1 224 224 3]"}, 1, false, [3]float64{72, -28, -78}},
	"deit":           {[]string{"image float32 [1 3 224 224]", "partner_weight float32 [1 1]"}, 3, true, imageNetOrange},
	"dino":           {[]string{"global float32 [1 2 3 224 224]", "local float32 [1 8 3 96 96]"}, 1, true, imageNetOrange},
	"imagenet-eval":  {[]string{"image float32 [1 3 224 224]"}, 1, false, imageNetOrange},
	"imagenet-train": {[]string{"image float32 [1 3 224 224]"}, 1, true, imageNetOrange},
	"keras":          {[]string{"image float32 [1 224 224 3]"}, 1, true, unitOrange},
	"pix2pix":        {[]string{"image float32 [1 256 256 3]", "target float32 [1 256 256 3]"}, 1, true, [3]float64{0.5686, -0.2157, -0.6078}},
	"segmentation":   {[]string{"image float32 [1 3 480 480]", "mask uint8 [1 480 480]"}, 1, true, imageNetOrange},
	"simclr":         {[]string{"image float32 [1 224 224 3]"}, 2, true, unitOrange},
	"yolo-train":     {[]string{"image float32 [1 3 640 640]", "boxes float32 [1 300 4]"}, 1, true, unitOrange},
	"yolo-letterbox": {[]string{"image float32 [1 3 640 640]", "boxes float32 [1 300 4]"}, 1, false, unitOrange},
}

var imageNetOrange, unitOrange = [3]float64{1.3070, -0.2850, -0.9330}, [3]float64{0.7843, 0.3922, 0.1961}

// twins is a data set of one sample, twice.
type twins struct{ augment.Sample }

func (twins) Len() int                              { return 2 }
func (t twins) Partner(int) (augment.Sample, error) { return t.Sample, nil }

// painted returns a sample with every target that a preset wants.
func painted(size raster.Size, paint func(y, x int) [3]byte) augment.Sample {
	picture := &raster.Image{Size: size, Channels: 3, DType: raster.Uint8, Stride: 3 * size.W}
	for i := range size.H * size.W {
		pixel := paint(i/size.W, i%size.W)
		picture.Pix = append(picture.Pix, pixel[:]...)
	}
	mask := &raster.Image{Pix: make([]byte, size.H*size.W), Size: size, Channels: 1, DType: raster.Uint8, Stride: size.W}
	s := augment.Sample{Image: picture, Mask: mask, Boxes: [][4]float32{{0, 0, float32(size.W), float32(size.H)}}}
	s.Partners = twins{s}
	return s
}

func ramps(y, x int) [3]byte { return [3]byte{byte(y), byte(x), byte(x >> 8)} }

func buildPreset(t *testing.T, name string, eval bool) *augment.Pipeline {
	t.Helper()
	r, err := Load(name)
	require.NoError(t, err)
	r.Eval = eval
	p, err := r.Build()
	require.NoError(t, err)
	return p
}

func rowOf(t *testing.T, p *augment.Pipeline, s augment.Sample, epoch int) *augment.Batch {
	t.Helper()
	batch, err := p.NewBatch(1)
	require.NoError(t, err)
	require.NoError(t, p.Apply(batch.Row(0), s, rng.Key{Epoch: epoch}))
	return batch
}

func floatsOf(t *testing.T, b *augment.Batch, name string) []float32 {
	t.Helper()
	values, err := augment.Values[float32](b, name)
	require.NoError(t, err)
	return values
}

// centreOf returns the middle pixel of a batch's square RGB image.
func centreOf(t *testing.T, b *augment.Batch) (pixel []float64) {
	t.Helper()
	a := b.Images()
	side, planar := a.Shape[len(a.Shape)-2], a.Shape[len(a.Shape)-3] == 3
	for c := range 3 {
		at := side/2*side + side/2
		if planar {
			at += c * side * side
		} else {
			at = 3*at + c
		}
		switch a.DType {
		case raster.Uint8:
			pixel = append(pixel, float64(a.Data[at]))
		case raster.Int8:
			pixel = append(pixel, float64(int8(a.Data[at])))
		default:
			pixel = append(pixel, float64(floatsOf(t, b, a.Name)[at]))
		}
	}
	return pixel
}

func TestPresetsKeepTheirPromises(t *testing.T) {
	require.Equal(t, slices.Sorted(maps.Keys(presetPromises)), Presets())
	for name, want := range presetPromises {
		t.Run(name, func(t *testing.T) {
			text, err := Preset(name)
			require.NoError(t, err)
			assert.Regexp(t, `^# \S.*\n`, string(text))

			train, eval := buildPreset(t, name, false), buildPreset(t, name, true)
			var arrays []string
			for _, spec := range train.Specs(1) {
				arrays = append(arrays, spec.String())
			}
			assert.Subset(t, arrays, want.arrays)
			assert.Equal(t, train.Specs(1), eval.Specs(1))
			assert.Equal(t, want.views, train.Views())

			size := raster.Size{H: 75, W: 101}
			if name == "cifar" {
				size = raster.Size{H: 32, W: 32}
			}
			varies := func(p *augment.Pipeline) bool {
				seen := map[string]bool{}
				for epoch := range 4 {
					seen[string(rowOf(t, p, painted(size, ramps), epoch).Images().Data)] = true
				}
				return len(seen) > 1
			}
			assert.Equal(t, want.random, varies(train))
			assert.False(t, varies(eval))

			orange := painted(size, func(int, int) [3]byte { return [3]byte{200, 100, 50} })
			assert.InDeltaSlice(t, want.orange[:], centreOf(t, rowOf(t, eval, orange, 0)), 1e-4)
		})
	}
}

func TestPix2pixJittersInTrainingAlone(t *testing.T) {
	pair := painted(raster.Size{H: 256, W: 512}, ramps)
	seen := func(b *augment.Batch) augment.Rect {
		return b.Row(0).Transform().Rect(augment.Rect{Bottom: 256, Right: 256})
	}
	assert.Equal(t, augment.Rect{Left: 256, Bottom: 256, Right: 512}, seen(rowOf(t, buildPreset(t, "pix2pix", true), pair, 0)))

	train := buildPreset(t, "pix2pix", false)
	for epoch := range 8 {
		part := seen(rowOf(t, train, pair, epoch))
		assert.InDelta(t, 256.0*256/286, part.Right-part.Left, 1e-3)
	}
}

func TestDINOTreatsItsCropsAsPublished(t *testing.T) {
	const epochs = 1000
	dino, photo, shares := buildPreset(t, "dino", false), painted(raster.Size{H: 300, W: 300}, ramps), map[string]float64{}
	for epoch := range epochs {
		e, err := dino.Explain(photo, rng.Key{Epoch: epoch})
		require.NoError(t, err)
		for _, d := range e.Draws {
			switch {
			case d.Name == "sigma" || d.Name == "hue":
				shares[d.Output+" "+d.Name] += 1.0 / epochs
			case strings.HasSuffix(d.Step, "random_resized_crop"):
				area, want := d.Values[2]*d.Values[3]/(300*300), map[byte][2]float64{'g': {0.4, 1}, 'l': {0.05, 0.4}}[d.Output[0]]
				require.True(t, area > want[0]-0.01 && area < want[1]+0.01, "%s takes %v of the area", d.Output, area)
			}
		}
		for _, pass := range e.Passes {
			if output, _, _ := strings.Cut(pass, ":"); strings.Contains(pass, "solarize") {
				shares[output+" solarize"] += 1.0 / epochs
			}
		}
	}
	for what, want := range map[string]float64{
		"global[0] sigma": 1, "global[1] sigma": 0.1, "local[7] sigma": 0.5, "global[0] hue": 0.8, "local[0] hue": 0.8,
		"global[0] solarize": 0, "global[1] solarize": 0.2, "local[0] solarize": 0,
	} {
		assert.InDelta(t, want, shares[what], 0.05, what)
	}
}

func TestSegmentationScalesAsTorchvision(t *testing.T) {
	sample, train := painted(raster.Size{H: 36, W: 48}, ramps), buildPreset(t, "segmentation", false)
	var shorterSides []float64
	for epoch := range 64 {
		pixel := rowOf(t, train, sample, epoch).Row(0).Transform().Rect(augment.Rect{Bottom: 1, Right: 1})
		shorterSides = append(shorterSides, 36/(pixel.Bottom-pixel.Top))
	}
	assert.InDelta(t, 260+30, slices.Min(shorterSides), 30.5)
	assert.InDelta(t, 1040-30, slices.Max(shorterSides), 30.5)
}

func TestYOLOBoxesAreNormalisedCentres(t *testing.T) {
	batch := rowOf(t, buildPreset(t, "yolo-letterbox", false), painted(raster.Size{H: 48, W: 64}, ramps), 0)
	assert.Equal(t, []float32{0.5, 0.5, 1, 0.75}, floatsOf(t, batch, "boxes")[:4])
	assert.InDelta(t, 114.0/255, floatsOf(t, batch, "image")[0], 1e-6)
}

func TestImageNetPresetsEvaluateAsPublished(t *testing.T) {
	photo := painted(raster.Size{H: 300, W: 403}, ramps)
	want := rowOf(t, buildPreset(t, "imagenet-eval", false), photo, 0)
	assert.Equal(t, want.Arrays(), rowOf(t, buildPreset(t, "imagenet-train", true), photo, 0).Arrays())
	for _, name := range []string{"deit", "simclr"} {
		got := rowOf(t, buildPreset(t, name, true), photo, 0).Row(0).Transform().Rect(augment.Rect{Bottom: 224, Right: 224})
		assert.InDelta(t, 0.875*300, got.Bottom-got.Top, 1e-3, name)
	}
}
