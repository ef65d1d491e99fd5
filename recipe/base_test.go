package recipe_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

const (
	smallCLIP = `{"image_processor_type": "CLIPImageProcessor", "size": {"shortest_edge": 40}, "crop_size": 32, "image_mean": 0.5, "image_std": 0.5}`
	smallDETR = `{"image_processor_type": "DetrImageProcessor", "size": {"shortest_edge": 32, "longest_edge": 64}, "image_mean": 0.5, "image_std": 0.5}`
	segformer = `{"image_processor_type": "SegformerImageProcessor", "size": 2, "do_reduce_labels": true}`
)

// besideModel writes a recipe's keys beside the folder "model", and returns the recipe's path.
func besideModel(t *testing.T, config, keys string) string {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "model"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "model", "preprocessor_config.json"), []byte(config), 0o600))
	path := filepath.Join(dir, "r.yaml")
	require.NoError(t, os.WriteFile(path, []byte("version: 2\n"+keys), 0o600))
	return path
}

func TestStepsJoinTheBases(t *testing.T) {
	const (
		resize    = "resize: {shorter: 40, method: bicubic, arithmetic: torchvision}"
		crop      = "center_crop: {size: 32}"
		normalize = "normalize: {mean: 0.5, std: 0.5, arithmetic: torchvision}"
		evalOnly  = "eval_only: {steps: [" + resize + "]}, eval_only: {steps: [" + crop + "]}"
		both      = resize + ", " + crop + ", " + normalize
	)
	for _, c := range []struct{ config, own, want string }{
		{smallCLIP, "", both},
		{smallCLIP, "random_flip", "random_flip, " + both},
		{smallCLIP, "random_resized_crop, random_flip", "training_only: {steps: [random_resized_crop: {size: 32}]}, random_flip, " + evalOnly + ", " + normalize},
		{smallCLIP, "scale_jitter, mix_up", "training_only: {steps: [scale_jitter: {size: 32}]}, training_only: {steps: [mix_up]}, " + evalOnly + ", " + normalize},
		{smallCLIP, "random_crop: {size: 64}", "training_only: {steps: [random_crop: {size: 64}]}, " + both},
		{smallCLIP, "crops, crop_and_resize: {box: {arg: box}}", "crops, crop_and_resize: {box: {arg: box}, size: 32}, " + normalize},
		{smallDETR, "random_resized_crop: {size: 32}", "training_only: {steps: [random_resized_crop: {size: 32}]}, " +
			"resize: {shorter: 32, max_longer: 64, method: bilinear, arithmetic: torchvision}, " + normalize},
	} {
		got, err := recipe.Load(besideModel(t, c.config, "base: model\nsteps: ["+c.own+"]"))
		require.NoError(t, err, c.own)
		want, err := recipe.Parse("", []byte("version: 2\nsteps: ["+c.want+"]"))
		require.NoError(t, err)
		assert.Equal(t, want.Steps, got.Steps, c.own)
		for _, got.Eval = range []bool{false, true} {
			_, err = got.BuildVarying()
			assert.NoError(t, err, c.own)
		}
	}
}

// Each recorded config takes targets and augmentation, and is still exact in evaluation.
func TestEveryModelIsABase(t *testing.T) {
	img, err := raster.New(raster.Size{H: 45, W: 70}, 3, raster.Uint8)
	require.NoError(t, err)
	for i := range img.Pix {
		img.Pix[i] = uint8(i * i >> 5)
	}
	for i, a := range answers(t) {
		if isRecipe := bytes.Contains(a.Config, []byte(`"steps"`)); isRecipe || testing.Short() && i%16 != 0 {
			continue
		}
		how := recipe.Options{Backend: a.Backend}
		path := besideModel(t, string(a.Config), "base: model\ntargets: {mask: {}, boxes: {max: 2}}\nsteps: [random_flip, color_jitter: {hue: 0.1}]")
		model, err := how.Load(filepath.Join(filepath.Dir(path), "model"))
		require.NoError(t, err)
		tuned, err := how.Load(path)
		require.NoError(t, err)
		_, err = tuned.BuildVarying()
		require.NoError(t, err, string(a.Config))

		text, err := how.Import(path)
		require.NoError(t, err)
		whole, err := recipe.Parse("", text)
		require.NoError(t, err, string(text))
		require.Equal(t, tuned.Fingerprint(), whole.Fingerprint())

		tuned, err = how.Parse(path, []byte("{version: 2, base: model, steps: [random_resized_crop: {size: 224}, random_flip]}"))
		if err != nil {
			require.ErrorContains(t, err, "which the base would turn into")
			tuned, err = how.Parse(path, []byte("{version: 2, base: model, steps: [random_resized_crop, random_flip]}"))
		}
		require.NoError(t, err)
		_, err = tuned.BuildVarying()
		require.NoError(t, err, string(a.Config))
		if i%8 == 1 {
			require.Equal(t, arraysOf(t, model, img), arraysOf(t, tuned, img), string(a.Config))
		}
	}
}

func arraysOf(t *testing.T, r *recipe.Recipe, img *raster.Image) []augment.Array {
	p, err := fixpix.New(r)
	require.NoError(t, err)
	arrays, err := p.Arrays(fixpix.Source(img))
	require.NoError(t, err)
	return arrays
}

func TestEveryPresetIsABase(t *testing.T) {
	for _, name := range recipe.Presets() {
		want, err := recipe.Load(name)
		require.NoError(t, err)
		got, err := recipe.Parse("", []byte("version: 2\nbase: "+name))
		require.NoError(t, err)
		assert.Equal(t, want.Fingerprint(), got.Fingerprint(), name)
	}
}

func TestKeysReplaceTheBasesOneByOne(t *testing.T) {
	r, err := recipe.Parse("", []byte("{version: 2, base: yolo-letterbox, targets: {boxes: {max: 5}, mask: {}}, output: {dtype: bfloat16}}"))
	require.NoError(t, err)
	assert.Equal(t, 5, r.Targets.Boxes.Max)
	assert.True(t, r.Targets.Boxes.Normalized)
	assert.NotNil(t, r.Targets.Mask)
	assert.Equal(t, augment.Output{DType: raster.BFloat16, Layout: augment.NCHW}, r.Output)
}

func TestAModelReducesItsMasksLabels(t *testing.T) {
	img, err := raster.New(raster.Size{H: 2, W: 2}, 3, raster.Uint8)
	require.NoError(t, err)
	mask, err := raster.New(raster.Size{H: 2, W: 2}, 1, raster.Uint8)
	require.NoError(t, err)
	copy(mask.Pix, []uint8{0, 1, 254, 255})
	for target, want := range map[string][]uint8{"{}": {255, 0, 253, 255}, "{remap: {}}": {0, 1, 254, 255}, "{threshold: 2}": {0, 0, 1, 1}} {
		r, err := recipe.Load(besideModel(t, segformer, "base: model\ntargets: {mask: "+target+"}"))
		require.NoError(t, err)
		p, err := r.Build()
		require.NoError(t, err)
		batch, err := p.NewBatch(1)
		require.NoError(t, err)
		require.NoError(t, p.Apply(batch.Row(0), augment.Sample{Image: img, Mask: mask}, rng.Key{}))
		got, err := batch.Array("mask")
		require.NoError(t, err)
		assert.Equal(t, want, got.Data, target)
	}
}

func TestABadBaseIsNamed(t *testing.T) {
	for keys, want := range map[string]string{
		"base: kerass":       `r.yaml:2: base: .*did you mean "keras"`,
		"base: google/vit-b": "r.yaml:2: base: .*models are not downloaded",
		"base: r.yaml":       "r.yaml:2: base: .*it is not a model's folder",
		"base: [keras]":      "r.yaml:2: base: must be a preset's name or a model's folder",
		"base: gs://b/m":     "r.yaml:2: base: gs://b/m is an address",

		"base: keras\nsteps: [random_resized_crop: {size: 384}]": `r.yaml:3: steps: they end on \[384, 384\], .* \[224, 224\]`,
	} {
		_, err := recipe.Load(besideModel(t, smallCLIP, keys))
		require.Error(t, err, keys)
		assert.Regexp(t, want, err.Error())
	}
	_, err := recipe.Load("google/vit-b")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, "models are not downloaded")
	_, err = recipe.Options{Backend: "pil"}.Parse("", []byte("{version: 2, base: keras}"))
	assert.ErrorContains(t, err, "is for a model's folder")
}
