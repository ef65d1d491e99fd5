package modelconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// typed returns the config of a class, with some more members.
func typed(class, members string) string {
	return `{` + members + strings.Repeat(",", min(len(members), 1)) + `"image_processor_type": "` + class + `ImageProcessor"}`
}

func recipeOf(config string, backend Backend) (string, error) {
	c, err := Parse("", []byte(config))
	if err != nil {
		return "", err
	}
	text, err := c.Recipe(backend)
	return string(text), err
}

func mustRecipe(t *testing.T, config string, backend Backend) string {
	t.Helper()
	text, err := recipeOf(config, backend)
	require.NoError(t, err, config)
	return text
}

func TestEveryDefaultIsAKeyThatIsRead(t *testing.T) {
	for name, c := range classes {
		keys, err := parseObject([]byte("{" + commonDefaults + c.defaults + "}"))
		require.NoError(t, err, name)
		for key := range keys {
			assert.True(t, new(settings).setters(c)[key] != nil || listed(key, "rescale pad_and_return_pixel_mask"), "%s: %s", name, key)
		}
	}
	for model, name := range untypedModels {
		assert.Contains(t, classes, name, model)
	}
}

func TestSpellingsOfOneConfigAgree(t *testing.T) {
	for _, spellings := range [][]string{
		{
			typed("CLIP", ""),
			typed("CLIP", `"size": 224, "crop_size": [224, 224], "use_square_size": false, "_name": "x", "unheard_of": null`),
			typed("CLIP", `"size": {"shortest_edge": 224.0, "height": null}, "data_format": "channels_first"`),
			`{"feature_extractor_type": "CLIPFeatureExtractor"}`,
			`{"image_processor_type": "CLIPFeatureExtractor", "auto_map": {"AutoProcessor": "a.B"}}`,
			"\ufeff" + `{"image_processor": {"image_processor_type": "CLIPImageProcessorFast"}, "patch_size": 14}`,
		},
		{typed("ViT", `"size": 384`), typed("ViT", `"size": {"width": 384, "height": 384}, "image_mean": [0.5, 0.5, 0.5]`)},
		{typed("ViT", `"do_normalize": false`), typed("ViT", `"do_normalize": null`)},
		{typed("Detr", ""), typed("Detr", `"size": 800`), typed("Detr", `"size": null, "do_pad": true, "pad_and_return_pixel_mask": false`)},
		{typed("Detr", `"do_pad": false`), typed("Detr", `"pad_and_return_pixel_mask": false`)},
		{typed("Qwen2VL", `"max_pixels": 50000`), typed("Qwen2VL", `"size": {"min_pixels": 3136, "max_pixels": 50000}`)},
		{typed("Qwen2VL", ""), typed("Qwen2VL", `"min_pixels": 3136, "max_pixels": 1003520, "size": {"min_pixels": 1, "longest_edge": 2}`)},
	} {
		for _, other := range spellings[1:] {
			assert.Equal(t, mustRecipe(t, spellings[0], ""), mustRecipe(t, other, ""), other)
		}
	}
}

func TestTheBackendIsTheOneThatTransformersGives(t *testing.T) {
	for _, c := range []struct {
		config string
		asked  Backend
		want   string
	}{
		{typed("ViT", ""), "", "bilinear, arithmetic: torchvision"},
		{typed("ViT", ""), Pillow, "bilinear, arithmetic: pil"},
		{typed("ViT", `"resample": 1`), "", "bicubic, arithmetic: torchvision"},
		{typed("Idefics3", ""), "", "lanczos3, arithmetic: pil"},
		{typed("Idefics3", ""), Torchvision, "bicubic, arithmetic: torchvision"},
		{typed("Sam2", ""), Pillow, "bilinear, arithmetic: torchvision"},
		{`{"pretrained_cfg": {}}`, Torchvision, "bicubic, arithmetic: pil"},
	} {
		assert.Contains(t, mustRecipe(t, c.config, c.asked), c.want, "%s, %q", c.config, c.asked)
	}
	_, err := recipeOf(typed("ViT", ""), "pill")
	assert.ErrorContains(t, err, `did you mean "pil"`)
}

func TestWhatCannotBeFollowedIsRefusedByName(t *testing.T) {
	for config, want := range map[string]string{
		typed("Owlv2", ""):                 `"Owlv2ImageProcessor"`,
		`{"do_resize": true, "size": 224}`: "names no class",
		`{"model_type": "vit"}`:            "give the model's folder",
		typed("ViT", `"auto_map": {"AutoImageProcessor": "own.ViTImageProcessor"}`): "auto_map",

		typed("ViT", `"do_flip_channel_order": true`):                        `"do_flip_channel_order" is not understood`,
		typed("ViT", `"antialias": false`):                                   `"antialias" is not understood`,
		typed("ViT", `"data_format": "channels_last"`):                       "data_format cannot be",
		typed("ViT", `"resample": 4`):                                        "resample: only the pil back end",
		typed("ViT", `"resample": null`):                                     "resample needs a value",
		typed("ViT", `"resample": "bicubic"`):                                "resample cannot be",
		typed("ViT", `"do_resize": "false"`):                                 "do_resize cannot be",
		typed("ViT", `"image_std": [1, 0, 1]`):                               "image_std cannot be [1,0,1]",
		typed("ViT", `"image_mean": [0.5, 0.5]`):                             "image_mean cannot be",
		typed("ViT", `"image_mean": "0}\n  - invert"`):                       "image_mean cannot be",
		typed("ViT", `"size": {"longest_edge": 99}`):                         "size must have",
		typed("ViT", `"size": {"height width": 99}`):                         "size cannot be",
		typed("ViT", `"size": {"min_pixels": 9, "max_pixels": 99}`):          "size cannot be",
		typed("ViT", `"do_center_crop": true`):                               "crop_size needs a value",
		typed("ViT", `"do_pad": true, "pad_size": 100`):                      "pad_size",
		typed("CLIP", `"use_square_size": true`):                             "use_square_size",
		typed("ConvNext", `"size": 224, "crop_pct": null`):                   "crop_pct needs a value",
		typed("DPT", `"size": 518, "ensure_multiple_of": 28`):                "ensure_multiple_of",
		typed("Gemma3", `"do_pan_and_scan": true`):                           "do_pan_and_scan",
		typed("Gemma4", `"resample": 0`):                                     "resample",
		typed("LayoutLMv3", ""):                                              "apply_ocr",
		typed("Llava", `"do_pad": true`):                                     "do_pad",
		typed("LlavaNext", `"size": 336`):                                    "crop_size",
		typed("LlavaNext", ""):                                               "image_grid_pinpoints has [336, 672]",
		typed("Mllama", `"size": [10, 20]`):                                  "size must have",
		typed("Pixtral", `"patch_size": [14, 16]`):                           "patch_size",
		typed("Qwen2VL", `"min_pixels": 99, "max_pixels": 9`):                "min_pixels",
		typed("Sam", `"do_center_crop": true, "crop_size": 9`):               "do_center_crop",
		`{"pretrained_cfg": {"crop_mode": "rrc"}}`:                           "crop_mode cannot be",
		`{"pretrained_cfg": {"input_size": [1, 28, 28]}}`:                    "input_size cannot be",
		`{"pretrained_cfg": {"crop_border_pixels": 4}}`:                      `"crop_border_pixels" is not understood`,
		`{"pretrained_cfg": 1}`:                                              "pretrained_cfg",
		`{"pretrained_cfg": {"input_size": [3, 8000, 8], "crop_pct": 0.02}}`: "crop_pct",

		typed("ViT", `"size": 100000`):                             "size cannot be 100000",
		typed("ViT", `"size": -1`):                                 "size cannot be -1",
		typed("ViT", `"size": 1e999`):                              "size is too large",
		typed("ViT", `"size": 22.5`):                               "size cannot be 22.5",
		typed("Siglip2", `"max_num_patches": 1000000`):             "max_num_patches and patch_size would make",
		typed("Qwen2VL", `"max_pixels": 1e12`):                     "max_pixels cannot be",
		typed("Mllama", `"max_image_tiles": 1000000`):              "max_image_tiles cannot be",
		typed("GotOcr2", `"crop_to_patches": true, "size": 8000`):  "max_patches and size would make",
		typed("Idefics3", `"max_image_size": {"longest_edge": 1}`): "max_image_size would make",
	} {
		_, err := recipeOf(config, "")
		assert.ErrorContains(t, err, want, config)
	}
}

func TestRecipesAreNotTakenForConfigs(t *testing.T) {
	for _, text := range []string{"", "version: 2", `{"version": 2}`, `{"steps": [], "do_resize": true}`, `{"steps": [`, "[]", "null"} {
		_, err := Parse("r.json", []byte(text))
		require.ErrorIs(t, err, ErrNotModel, text)
	}
	_, err := Parse("m/preprocessor_config.json", []byte(`{"size": `))
	require.ErrorContains(t, err, "is JSON, but this is not")
	_, err = Parse("m/processor_config.json", []byte(strings.Repeat(" ", maxBytes)+"{}"))
	assert.ErrorContains(t, err, "16 MiB")
}

func TestAFoldersFilesArePreferredAsInTransformers(t *testing.T) {
	dir := t.TempDir()
	_, err := OpenFolder(dir)
	require.ErrorIs(t, err, ErrNotModel)
	for _, step := range []struct{ file, text, want string }{
		{imageFile, typed("ViT", ""), "ViTImageProcessor"},
		{modelFile, `{"limit": Infinity}`, "ViTImageProcessor"},
		{modelFile, `{"model_type": "beit"}`, "ViTImageProcessor"},
		{imageFile, `{"size": 224}`, "BeitImageProcessor"},
		{processorFile, `{"processor_class": "Other"}`, "BeitImageProcessor"},
		{modelFile, `{"pretrained_cfg": {}}`, "timm"},
		{processorFile, `{"image_processor": ` + typed("Blip", "") + `}`, "BlipImageProcessor"},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, step.file), []byte(step.text), 0o600))
		c, err := OpenFolder(dir)
		require.NoError(t, err)
		text, err := c.Recipe("")
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(string(text), "# "+step.want), "%s after %s", text, step.text)
	}
}
