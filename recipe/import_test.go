package recipe_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/format/modelconfig"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// An answer is what transformers made of a config. python/conformance/record.py writes them.
type answer struct {
	Config  json.RawMessage
	Backend string
	Images  [][2]int
	Arrays  map[string]string // of those images
	Sizes   [][4]int          // an image's, and what the steps leave of it
}

// answers reads the project's own, or the longer record that FIXPIX_ANSWERS names.
func answers(t testing.TB) (all []answer) {
	data, err := os.ReadFile(cmp.Or(os.Getenv("FIXPIX_ANSWERS"), "testdata/models.jsonl"))
	require.NoError(t, err)
	for line := range bytes.Lines(data) {
		var a answer
		require.NoError(t, json.Unmarshal(line, &a))
		all = append(all, a)
	}
	return all
}

func pattern(height, width int) image.Image {
	m := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			v := uint8(x*x + 3*x*y + 7*y)
			m.SetRGBA(x, y, color.RGBA{R: v, G: v + 85, B: v + 170, A: 255})
		}
	}
	return m
}

func TestModelsGetTransformersArrays(t *testing.T) {
	for _, a := range answers(t) {
		r, err := recipe.Options{Backend: a.Backend}.Parse("config", a.Config)
		require.NoError(t, err, "%s", a.Config)
		p, err := fixpix.New(r)
		require.NoError(t, err, "%s", a.Config)
		for _, s := range a.Sizes {
			extent, err := p.Measure(fixpix.Image(image.Rect(0, 0, s[1], s[0])))
			require.NoError(t, err, "%s of %v", a.Config, s)
			require.Equal(t, raster.Size{H: s[2], W: s[3]}, extent.Size, "%s of %v", a.Config, s)
		}
		if a.Arrays == nil {
			continue
		}
		var inputs []fixpix.Input
		for _, size := range a.Images {
			inputs = append(inputs, fixpix.Image(pattern(size[0], size[1])))
		}
		arrays, err := p.Arrays(inputs...)
		require.NoError(t, err, "%s", a.Config)
		got := map[string]string{}
		for _, array := range arrays {
			shape := strings.ReplaceAll(fmt.Sprint(array.Shape), " ", ", ")
			got[array.Name] = fmt.Sprintf("%v %s %.6x", array.DType, shape, sha256.Sum256(array.Data))
		}
		assert.Equal(t, a.Arrays, got, "%s, %q", a.Config, a.Backend)
	}
}

func TestEveryClassIsCheckedAndInTheDocs(t *testing.T) {
	checked, err := os.ReadFile("../python/conformance/configs.py")
	require.NoError(t, err)
	docs, err := os.ReadFile("../docs/models.md")
	require.NoError(t, err)
	for _, class := range modelconfig.Classes() {
		word := `\b` + strings.TrimSuffix(class, "ImageProcessor") + `\b`
		assert.Regexp(t, word, string(checked))
		assert.Regexp(t, word, string(docs))
	}
}

// model returns a folder that holds a config.
func model(t *testing.T, config string) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "preprocessor_config.json"), []byte(config), 0o600))
	return dir
}

func TestImportPrintsAShortRecipe(t *testing.T) {
	text, err := recipe.Options{Budget: []int{256, 1024}}.Import(model(t, `{"image_processor_type": "Qwen2VLImageProcessor"}`))
	require.NoError(t, err)
	assert.Equal(t, `# Qwen2VLImageProcessor, as transformers' torchvision back end runs it.
version: 2
steps:
  - resize_to_fit: {patches: 256, pixels: [3136, 200704], multiple: 28, method: bicubic, arithmetic: torchvision}
  - patchify: {size: 14, merge: 2, frames: 2}
  - normalize: {mean: [0.48145466, 0.4578275, 0.40821073], std: [0.26862954, 0.26130258, 0.27577711], arithmetic: torchvision}
output:
  budgets: [256, 1024]
  layout: nchw
  join: concatenate
  arrays:
    - {name: pixel_values, from: image}
    - {name: image_grid_thw, from: grid_thw, dtype: int64}
`, string(text))
}

func TestThePrintedRecipeIsTheLoadedOne(t *testing.T) {
	for _, a := range answers(t) {
		if a.Arrays == nil {
			continue
		}
		dir := model(t, string(a.Config))
		for _, budget := range [][]int{nil, {3}, {2000, 9000}} {
			o := recipe.Options{Backend: a.Backend, Budget: budget}
			loaded, err := o.Load(dir)
			if err != nil && len(budget) == 1 && strings.Contains(string(a.Config), "Mllama") {
				require.ErrorContains(t, err, "knows them by their numbers")
				continue
			}
			require.NoError(t, err)
			text, err := o.Import(filepath.Join(dir, "preprocessor_config.json"))
			if _, bad := augment.NewVarying(loaded.Config); bad != nil && budget != nil {
				require.Error(t, err)
				continue
			}
			require.NoError(t, err)
			printed, err := recipe.Parse("", text)
			require.NoError(t, err, "%s", text)
			assert.Equal(t, loaded.Fingerprint(), printed.Fingerprint(), "%s", text)
		}
	}
}

func TestLoadTellsModelsFromRecipes(t *testing.T) {
	dir := model(t, `{"image_processor_type": "Owlv2ImageProcessor"}`)
	_, err := recipe.Load(dir)
	require.ErrorContains(t, err, filepath.Join(dir, "preprocessor_config.json")+`: fixpix has no recipe for the image processor "Owlv2ImageProcessor"`)
	_, err = recipe.Load(t.TempDir())
	require.ErrorContains(t, err, "not a model's folder")
	_, err = recipe.Options{}.Import("presets/clip.yaml")
	require.ErrorContains(t, err, "not a model's folder")
	_, err = recipe.Options{}.Import("absent")
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = recipe.Options{Backend: "pil"}.Load("clip")
	require.ErrorContains(t, err, "Backend is for a model's folder or config")

	t.Chdir(t.TempDir())
	require.NoError(t, os.Rename(model(t, `{"image_processor_type": "CLIPImageProcessor"}`), "clip"))
	for name, isModel := range map[string]bool{"clip": false, "./clip": true, "clip/": true} {
		r, err := recipe.Load(name)
		require.NoError(t, err)
		assert.Equal(t, isModel, len(r.Output.Arrays) > 0, name)
	}
}

// A config that is taken becomes a recipe that parses, and is built or refused without a panic.
func FuzzModelConfig(f *testing.F) {
	for _, a := range answers(f) {
		f.Add([]byte(a.Config), a.Backend == "pil")
	}
	f.Fuzz(func(t *testing.T, data []byte, pillow bool) {
		config, err := modelconfig.Parse("", data)
		if err != nil {
			return
		}
		text, err := config.Recipe(map[bool]modelconfig.Backend{true: modelconfig.Pillow}[pillow])
		if err != nil {
			return
		}
		r, err := recipe.Parse("", text)
		require.NoError(t, err, "%s", text)
		assert.LessOrEqual(t, len(r.Steps), 6, "%s", text)
		if p, err := fixpix.New(r); err == nil {
			_, _ = p.Measure(fixpix.Image(image.Rect(0, 0, 640, 480)))
		}
	})
}
