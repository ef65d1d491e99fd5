//go:build linux

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/fixpix/fixpix/recipe"
)

// soakModels has a small config of each family.
var soakModels = []string{
	`"SegformerImageProcessor", "size": {"height": 16, "width": 20}`,
	`"CLIPImageProcessor", "size": {"shortest_edge": 18}, "crop_size": 16`,
	`"DetrImageProcessor", "size": {"shortest_edge": 16, "longest_edge": 28}`,
	`"SamImageProcessor", "size": {"longest_edge": 24}, "pad_size": {"height": 24, "width": 24}`,
	`"Siglip2ImageProcessor", "patch_size": 4, "max_num_patches": 12`,
	`"GotOcr2ImageProcessor", "size": {"height": 8, "width": 8}, "crop_to_patches": true, "max_patches": 4`,
}

// drawRecipe returns the text of a recipe with the trial's features. A model's own steps come last.
func (tr *trial) drawRecipe(t *testing.T) []byte {
	t.Helper()
	var r struct {
		Steps  []any
		Output map[string]any
		Others map[string]any `yaml:",inline"`
	}
	text := []byte("{version: 2, output: {}, steps: [normalize: {mean: 0.5, std: 0.25}]}")
	if tr.has["model"] {
		config := t.TempDir() + "/preprocessor_config.json"
		put(t, config, fmt.Appendf(nil, `{"image_processor_type": %s}`, among(tr.Rand, soakModels...)))
		var err error
		text, err = recipe.Options{Backend: among(tr.Rand, "pil", "torchvision")}.Import(config)
		require.NoError(t, err)
	} else if tr.has["branches"] || tr.IntN(2) == 0 {
		text = []byte("{version: 2, output: {}}")
	}
	require.NoError(t, yaml.Unmarshal(text, &r))
	last := r.Steps
	require.NoError(t, yaml.Unmarshal([]byte(tr.drawKeys()+"steps: ["+strings.Join(tr.drawSteps(), ", ")+"]"), &r))
	r.Steps, r.Output["epoch"] = append(r.Steps, last...), true
	text, err := yaml.Marshal(r)
	require.NoError(t, err)
	return text
}

// drawKeys returns a recipe's lines for its input, targets, views and branches.
func (tr *trial) drawKeys() string {
	var targets []string
	if tr.has["mask"] {
		targets = append(targets, "mask: {}")
	}
	if tr.has["box-masks"] {
		targets = append(targets, "boxes: {max: 4, mask_size: 7}")
	} else if tr.has["boxes"] {
		targets = append(targets, "boxes: {max: 2}")
	}
	keys := fmt.Sprintf("input: {limits: {max_pixels: 4000000}, reduce: %t}\ntargets: {%s}\n", tr.has["reduce"], strings.Join(targets, ", "))
	if tr.has["views"] {
		keys += fmt.Sprintln("views:", 2+tr.IntN(2))
	}
	if tr.has["branches"] {
		second := "random_resized_crop: {size: 8}"
		if tr.has["bucket"] && (tr.bare || tr.IntN(8) > 0) {
			second = "random_rotation: {factor: 0.1}"
		}
		keys += "branches: {a: {count: 2, steps: [random_flip, rescale: {scale: 0.5}]}, b: {steps: [" + second + "]}}\n"
	}
	return keys
}

func (tr *trial) drawSteps() (steps []string) {
	add := func(feature string, choices ...string) {
		if tr.has[feature] {
			steps = append(steps, among(tr.Rand, choices...))
		}
	}
	const cutBox = "crop_and_resize: {box: {arg: box}, size: [20, 28], margin: 0.1}"
	mixes := []string{"mosaic: {size: 32}"}
	if tr.has["crops"] {
		mixes[0] = "mosaic: {size: 256}"
	}
	if !tr.has["mask"] {
		mixes = append(mixes, "mix_up")
	}
	if !tr.has["boxes"] && !tr.has["box-masks"] {
		mixes = append(mixes, "cut_mix")
	}
	if tr.has["bucket"] && len(mixes) > 1 {
		mixes = mixes[1:]
	}
	if tr.has["crops"] && tr.has["mix"] {
		steps = append(steps, "resize: {size: 256}") // which holds every box
	} else if !tr.has["crops"] {
		add("per-box", cutBox)
	}
	add("bucket", "bucket: {sizes: [[16, 16], [12, 24], [24, 12]]}", "bucket: {sizes: [[16, 20], [4, 60]]}")
	switch {
	case steps != nil || tr.has["crops"]:
	case tr.has["mix"] || !tr.has["model"] && !tr.has["sliding-window"] && !tr.has["tiles"] && !tr.has["patches"]:
		steps = append(steps, among(tr.Rand, "random_resized_crop: {size: [24, 20]}", "letterbox: {size: 24}", "scale_jitter: {size: 24}"))
	case tr.has["sliding-window"]:
		steps = append(steps, "resize_to_fit: {within: [40, 40]}")
	}
	add("mix", mixes...)
	add("crops", "crops: {max: 3}, "+cutBox)
	add("sliding-window", "sliding_window: {size: 16, overlap: 4, max: 9}")
	add("distortion", "random_elastic: {alpha: 8, sigma: 3}", "random_grid_distortion", "random_optical_distortion")
	steps = append(steps, "random_flip", among(tr.Rand, "random_rotation: {factor: 0.1}", "random_contrast: {factor: 0.3}", "random_invert"))
	add("patches", "resize_to_fit: {patches: 12, multiple: 4, snap: up}, patchify: {size: 4}")
	add("tiles", "tile: {size: 8, rule: aspect, max_tiles: 4, thumbnail: last}", "tile: {size: 8, rule: resolution, max_tiles: 4}")
	return steps
}
