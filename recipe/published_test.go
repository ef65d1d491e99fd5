package recipe

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

const melanoma = "testdata/melanoma.yaml"

func TestTheMelanomaRecipeTakesEachStepAsOftenAsPublished(t *testing.T) {
	const epochs = 2000
	pipe, photo, shares := buildPreset(t, melanoma, false), painted(raster.Size{H: 60, W: 80}, ramps), map[string]float64{}
	for epoch := range epochs {
		e, err := pipe.Explain(photo, rng.Key{Epoch: epoch})
		require.NoError(t, err)
		taken := map[string]bool{}
		for _, d := range e.Draws {
			taken[d.Step] = taken[d.Step] || d.Name != "applied" || d.Values[0] == 1
		}
		for step := range taken {
			if taken[step] {
				shares[strings.ReplaceAll(step, "steps", "")] += 1.0 / epochs
			}
		}
	}
	for step, want := range map[string]float64{
		"[0].transpose": 0.5, "[2].random_brightness": 0.75, "[3].random_brightness": 0.75,
		"[4].one_of.[0].random_motion_blur": 0.7 / 4, "[4].one_of.[1].random_median_blur": 0.7 / 4,
		"[4].one_of.[2].one_of": 0.7 / 4, "[4].one_of.[3].random_gaussian_noise": 0.7 / 4,
		"[5].one_of.[0].random_optical_distortion": 0.7 / 3, "[5].one_of.[1].random_grid_distortion": 0.7 / 3, "[5].one_of.[2].random_apply": 0.7 / 3,
		"[6].random_clahe": 0.7, "[7].random_hsv": 0.5, "[8].random_affine": 0.85, "[10].coarse_dropout": 0.7,
	} {
		assert.InDelta(t, want, shares[step], 0.035, step)
	}
}

func TestTheMelanomaRecipeRunsAndEvaluatesWithoutDraws(t *testing.T) {
	train, photo := buildPreset(t, melanoma, false), painted(raster.Size{H: 60, W: 80}, ramps)
	for epoch := range 24 {
		values := floatsOf(t, rowOf(t, train, photo, epoch), "image")
		require.Len(t, values, 3*512*512)
		lo, hi := slices.Min(values), slices.Max(values)
		require.True(t, -2.12 < lo && lo < hi && hi < 2.65, "values from %v to %v", lo, hi)
	}
	plain := New(augment.Resize{Size: augment.HW(512, 512), Antialias: augment.Const(false)},
		augment.Normalize{Mean: []float64{0.485, 0.456, 0.406}, Std: []float64{0.229, 0.224, 0.225}})
	plain.Output.Layout = augment.NCHW
	want, err := plain.Build()
	require.NoError(t, err)
	require.Equal(t, rowOf(t, want, photo, 0).Arrays(), rowOf(t, buildPreset(t, melanoma, true), photo, 0).Arrays())
}

// Ultralytics puts the first image's bottom right corner from 320 to 960 of a canvas, zooms about 640 by 0.5 to 1.5,
// and puts that middle from 256 to 384 of the output.
func TestYOLOPlacesTheMosaicAsUltralytics(t *testing.T) {
	const epochs = 2000
	pipe, photo := buildPreset(t, "yolo-train", false), painted(raster.Size{H: 30, W: 40}, ramps)
	drawn := map[string][]float64{}
	for epoch := range epochs {
		e, err := pipe.Explain(photo, rng.Key{Epoch: epoch})
		require.NoError(t, err)
		draw := map[string]float64{}
		for _, d := range e.Draws {
			draw[d.Name], drawn[d.Name] = d.Values[0], append(drawn[d.Name], d.Values[0])
		}
		if epoch >= 8 {
			continue
		}
		at := func(axis string) float64 {
			return (math.Floor(1280*draw["center "+axis])-640)*draw["zoom"] + 320 + draw["shift "+axis]
		}
		corner := augment.Point{Y: at("y"), X: at("x")}
		if draw["horizontal, vertical"] == 1 {
			corner.X = 640 - corner.X
		}
		back := rowOf(t, pipe, photo, epoch).Row(0).Transform()
		got, pixel := back.Point(corner), back.Rect(augment.Rect{Bottom: 1, Right: 1})
		assert.InDeltaSlice(t, []float64{30, 40, 640 / 40 * draw["zoom"]}, []float64{got.Y, got.X, 1 / (pixel.Bottom - pixel.Top)}, 1e-2)
	}
	for name, want := range map[string][]float64{
		"center y": {0.25, 0.75}, "center x": {0.25, 0.75}, "zoom": {0.5, 1.5}, "shift y": {-64, 64}, "shift x": {-64, 64},
		"hue": {-0.015, 0.015}, "saturation": {0.3, 1.7}, "value": {0.6, 1.4},
	} {
		got := []float64{slices.Min(drawn[name]), slices.Max(drawn[name])}
		assert.InDeltaSlice(t, want, got, (want[1]-want[0])/100, name)
	}
}

func TestYOLOEvaluatesOnALetterbox(t *testing.T) {
	letterbox, eval := buildPreset(t, "yolo-letterbox", false), buildPreset(t, "yolo-train", true)
	for _, size := range []raster.Size{{H: 30, W: 40}, {H: 427, W: 640}, {H: 500, W: 333}, {H: 1, W: 900}} {
		want, got := rowOf(t, letterbox, painted(size, ramps), 0), rowOf(t, eval, painted(size, ramps), 0)
		assert.True(t, bytes.Equal(want.Images().Data, got.Images().Data), size)
		assert.Equal(t, floatsOf(t, want, "boxes"), floatsOf(t, got, "boxes"), size)
	}
}
