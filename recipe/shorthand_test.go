package recipe

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// rowsOf returns a recipe's fingerprint, and what it makes of one image with so many keys.
func rowsOf(t *testing.T, text string, keys int, args augment.Args) (fingerprint string, rows []string) {
	t.Helper()
	r, err := Parse("r.yaml", []byte(text))
	require.NoError(t, err, text)
	pipe, err := r.Build()
	require.NoError(t, err, text)
	src, err := raster.New(raster.Size{H: 12, W: 16}, 3, raster.Uint8)
	require.NoError(t, err)
	for i := range src.Pix {
		src.Pix[i] = byte(i * i / 7)
	}
	batch, err := pipe.NewBatch(1)
	require.NoError(t, err)
	for i := range keys {
		require.NoError(t, pipe.Apply(batch.Row(0), augment.Sample{Image: src, Args: args}, rng.Key{Index: i}))
		pixels, err := augment.Values[uint8](batch, "image")
		require.NoError(t, err)
		rows = append(rows, string(pixels))
	}
	return r.Fingerprint(), rows
}

func TestShortFormsHaveTheBytesAndFingerprintsOfLongOnes(t *testing.T) {
	for short, long := range map[string]string{
		"random_crop: {size: 7}":                        "random_crop: {size: [7, 7]}",
		"resize_to_fit: {within: 9}":                    "resize_to_fit: {within: [9, 9]}",
		"invert: {probability: null}":                   "invert",
		"invert: {probability: {arg: p}}":               "random_apply: {probability: {arg: p}, steps: [invert]}",
		"gaussian_blur: {sigma: 1, probability: 0.3}":   "random_apply: {probability: 0.3, steps: [gaussian_blur: {sigma: 1}]}",
		"random_hue: {<<: {probability: 1}, delta: .5}": "random_apply: {probability: 1, steps: [random_hue: {delta: 0.5}]}",
		"one_of: {probability: 0.7, steps: [flip, resize: {size: 5, antialias: false, probability: 0.5}]}": "random_apply: {probability: 0.7, steps: [" +
			"one_of: {steps: [flip, random_apply: {probability: 0.5, steps: [resize: {size: [5, 5], antialias: false}]}]}]}",
	} {
		for _, version := range []int{1, 2} {
			const recipe = "{version: %d, steps: [random_apply: {steps: [flip]}, %s, resize: {size: [8, 8]}]}"
			args := augment.Args{"p": {0.4}}
			wantPrint, want := rowsOf(t, fmt.Sprintf(recipe, version, long), 20, args)
			gotPrint, got := rowsOf(t, fmt.Sprintf(recipe, version, short), 20, args)
			assert.Equal(t, wantPrint, gotPrint, short)
			assert.Equal(t, want, got, short)
		}
	}
}

func TestARunTimeSizeOfOneNumberIsASquare(t *testing.T) {
	const recipe = "{version: 2, steps: [resize: {size: {arg: s}}, center_crop: {size: 9}]}"
	_, want := rowsOf(t, recipe, 1, augment.Args{"s": {7, 7}})
	_, got := rowsOf(t, recipe, 1, augment.Args{"s": {7}})
	assert.Equal(t, want, got)
}

func TestAProbabilityIsHowOftenTheImageChanges(t *testing.T) {
	const recipe, keys = "{version: 2, input: {size: [12, 16]}, steps: [%s]}", 2000
	_, same := rowsOf(t, fmt.Sprintf(recipe, ""), 1, nil)
	for _, op := range []string{"flip", "random_flip", "invert", "random_invert", "random_grayscale", "random_erasing"} {
		for _, probability := range []float64{0, 0.3, 1} {
			_, rows := rowsOf(t, fmt.Sprintf(recipe, fmt.Sprintf("%s: {probability: %v}", op, probability)), keys, nil)
			changed := 0.0
			for _, row := range rows {
				if row != same[0] {
					changed++
				}
			}
			assert.InDelta(t, probability, changed/keys, 0.035, op)
		}
	}
}

func TestASamplesErrorNamesAStepWithAProbabilityAsWritten(t *testing.T) {
	r, err := Parse("r.yaml", []byte("{version: 2, steps: [random_crop: {size: 9, probability: 1}, resize: {size: 4}]}"))
	require.NoError(t, err)
	src, err := raster.New(raster.Size{H: 2, W: 2}, 3, raster.Uint8)
	require.NoError(t, err)
	_, err = augment.Apply(src, rng.Key{}, r.Steps...)
	require.ErrorContains(t, err, "steps[0].random_crop: ")
	require.NotContains(t, err.Error(), "random_apply")
}
