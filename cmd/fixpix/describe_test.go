package main

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/recipe"
)

func TestDescribePlansAStandIn(t *testing.T) {
	inWorkspace(t)
	for _, name := range recipe.Presets() {
		assert.Regexp(t, `(?s)Instruction set: `+kernels.InstructionSet()+`.*Passes:\n  1\. (\S+: )?read`, succeeds(t, "describe "+name))
	}
	assert.Contains(t, succeeds(t, "describe cifar"), "a stand-in, of size [32, 32]")

	put(t, "crop.yaml", []byte(`{version: 1, steps: [crop_at: {center: {arg: at}, size: [4, 6]}]}`))
	text := succeeds(t, "describe crop.yaml --batch 5")
	assert.Regexp(t, `image +uint8 +\[5 4 6 3\]`, text)
	assert.Contains(t, text, "Run-time arguments: at\n")
	assert.Contains(t, text, "--arg at=")
	assert.Contains(t, succeeds(t, "describe crop.yaml --size 1000,2000 --arg at=900,1900"), "read [4, 6] at top 898, left 1897")
}

func TestDescribedDrawsReplayARow(t *testing.T) {
	inWorkspace(t)
	put(t, "random.yaml", []byte(`{version: 1, views: 2, steps: [random_crop: {size: [8, 8]}, random_rotation: {factor: 0.3}]}`))
	succeeds(t, "run random.yaml pets --seed 9 --epochs 3 --batch 14 --out random")
	text := succeeds(t, "describe random.yaml pets --seed 9 --epoch 2 --index 4 --view 1")
	drawn := regexp.MustCompile(`(?s)4\.png.*width = (\d+), (\d+), 8, 8\n.*degrees = (\S+)`).FindStringSubmatch(text)
	require.NotNil(t, drawn, text)

	put(t, "fixed.yaml", fmt.Appendf(nil, `{version: 1, steps: [crop_to_bounding_box: {top: %s, left: %s, size: [8, 8]}, rotate: {degrees: %s}]}`,
		drawn[1], drawn[2], drawn[3]))
	succeeds(t, "run fixed.yaml pets/dog/4.png --batch 1 --out fixed")
	replayed := arraysOf(t, contents(t, "fixed")["batch-000000.npz"])["image"].Data
	rows := arraysOf(t, contents(t, "random")["batch-000002.npz"])["image"].Data
	assert.Equal(t, rows[(2*4+1)*len(replayed):][:len(replayed)], replayed)
}

func TestDescribeNamesWhatIsWrong(t *testing.T) {
	inWorkspace(t)
	for line, why := range map[string]string{
		"":                       "needs a recipe",
		"diet":                   `"deit"`,
		"deit --view 3":          "last view, 2",
		"deit --epoch -1":        "epoch -1",
		"deit --size 480x640":    "such as 480,640",
		"deit --size 0,640":      "--size",
		"deit pets --size 10,10": "cannot go with a source",
		"deit pets --index 7":    "last sample, 6",
		"cifar --size 10,10":     "input.size",
	} {
		fails(t, "describe "+line, why)
	}
}

func TestAnIndexIsThatOfRunWhereTargetsChooseTheSamples(t *testing.T) {
	inWorkspace(t)
	put(t, "boxes.yaml", []byte("version: 1\ntargets: {boxes: {max: 1}}\nsteps: [resize: {size: [8, 8]}]"))
	put(t, "masks.yaml", []byte("version: 1\ntargets: {mask: {}}\nsteps: [resize: {size: [8, 8]}]"))
	for name, list := range map[string]string{"a": "Main", "b": "Segmentation"} {
		put(t, "voc/ImageSets/"+list+"/train.txt", []byte(name))
		put(t, "voc/Annotations/"+name+".xml", []byte("<annotation></annotation>"))
		put(t, "voc/JPEGImages/"+name+".png", picture(t, 0, 9, 9))
		put(t, "voc/SegmentationClass/"+name+".png", picture(t, 0, 9, 9))
	}
	assert.Contains(t, succeeds(t, "describe boxes.yaml voc"), "a.png")
	assert.Contains(t, succeeds(t, "describe masks.yaml voc"), "b.png")
}

func TestDescribeTakesWhatRunTakes(t *testing.T) {
	inWorkspace(t)
	const boxes = "boxes: {max: 4, extras: [{name: crowd, dtype: bool}]}"
	for _, targets := range []string{
		boxes,
		boxes + ", keypoints: {count: 2}",
		boxes + ", mask: {dtype: uint16}, images: [{name: depth, channels: 1, dtype: float32}], extras: [{name: id, dtype: int64}]",
		boxes + ", mask: {colors: [{rgb: [255, 0, 0], id: 1}]}",
	} {
		for _, step := range []string{"random_affine: {degrees: [-9, 9], value: 114}", "rotate: {degrees: 5, value: 114}", "random_flip", "mosaic: {size: [9, 9]}"} {
			put(t, "r.yaml", fmt.Appendf(nil, "{version: 2, targets: {%s}, steps: [%s, resize: {size: [8, 8]}]}", targets, step))
			assert.Contains(t, succeeds(t, "describe r.yaml"), "Passes:", "%s with %s", step, targets)
		}
	}
	put(t, "r.yaml", []byte("{version: 2, steps: [random_affine: {degrees: [-9, 9], value: 114}, resize: {size: [8, 8]}]}"))
	fails(t, "describe r.yaml", "value")
	fails(t, "run r.yaml pets --out out", "value")
}

func TestARecipeIsNotRefusedForTheStandInsSize(t *testing.T) {
	inWorkspace(t)
	put(t, "r.yaml", []byte("{version: 2, steps: [random_crop: {size: [512, 512]}]}"))
	assert.Contains(t, succeeds(t, "describe r.yaml"), "give a source, or a --size")
	assert.Contains(t, succeeds(t, "describe r.yaml --size 600,600"), "Passes:")
	assert.Contains(t, succeeds(t, "describe r.yaml --size 600"), "of size [600, 600]")
	fails(t, "describe r.yaml --size 500,600", "random_crop")
}
