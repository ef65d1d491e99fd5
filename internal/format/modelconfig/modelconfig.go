// Package modelconfig turns a published model's image config, as transformers or timm saves it,
// into the text of a recipe that gives the same arrays.
//
// A config is untrusted. Only numbers pass from it into the recipe, and each has a limit.
package modelconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/format/plaintext"
)

// A Backend is one of transformers' two implementations of an image processor.
type Backend string

// The back ends. The zero value is the one that transformers picks for a class.
const (
	Torchvision Backend = "torchvision"
	Pillow      Backend = "pil"
)

// The files of a model's folder.
const (
	modelFile     = "config.json"
	processorFile = "processor_config.json"
	imageFile     = "preprocessor_config.json"
)

// maxBytes is a file's limit. A timm config that describes 21,843 labels takes about 3 MB.
const maxBytes = 16 << 20

// ErrNotModel is the error for a file or a folder that is not a model's.
var ErrNotModel = errors.New("it is not a model's folder or its " + imageFile + ", " + processorFile + " or timm " + modelFile)

// A Config says how a model's images are prepared.
type Config struct {
	Path string // of the file that says so

	keys      object
	modelType string // from the model's own config, if keys names no class
}

// An object is a JSON object whose values are yet to be read.
type object map[string]json.RawMessage

func (o object) has(key string) bool { return o[key] != nil && string(o[key]) != "null" }

// text returns a key's value, or "" if that is not a string.
func (o object) text(key string) (s string) {
	_ = json.Unmarshal(o[key], &s)
	return s
}

// object returns a key's value, or nil if that is not an object.
func (o object) object(key string) (inner object) {
	_ = json.Unmarshal(o[key], &inner)
	return inner
}

// OpenFolder reads the config of a model's folder. It prefers the files that transformers does.
func OpenFolder(dir string) (*Config, error) {
	files := []struct{ name, needs string }{{processorFile, "image_processor"}, {modelFile, "pretrained_cfg"}, {imageFile, ""}}
	missing := fmt.Errorf("%s: %w", dir, ErrNotModel)
	for _, file := range files {
		path := filepath.Join(dir, file.name)
		switch keys, err := readObject(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil && file.name == modelFile: // Python writes Infinity there, which is not JSON
			missing = err
		case err != nil:
			return nil, err
		case file.needs == "" || keys.has(file.needs):
			c := newConfig(path, keys)
			c.FindClass()
			return c, nil
		}
	}
	return nil, missing
}

// FindClass looks in the model's own config, beside c's file, for a class that c does not name.
func (c *Config) FindClass() {
	if c.className() == "" && !c.isTimm() {
		model, _ := readObject(filepath.Join(filepath.Dir(c.Path), modelFile)) // without it, the class is reported as missing
		c.modelType = model.text("model_type")
	}
}

// ReducesLabels reports whether the model takes a mask's id 0 for void, and counts its classes from 1.
func (c *Config) ReducesLabels() bool {
	return string(c.keys["do_reduce_labels"]) == "true" || string(c.keys["reduce_labels"]) == "true"
}

// Parse reads the text of a file. Its error is [ErrNotModel] for anything that may be a recipe.
func Parse(path string, data []byte) (*Config, error) {
	keys, err := parseObject(data)
	hasAny := func(names ...string) bool { return slices.ContainsFunc(names, keys.has) }
	switch {
	case err != nil && slices.Contains([]string{imageFile, processorFile}, filepath.Base(path)):
		return nil, err
	case hasAny("steps", "branches"):
	case hasAny("image_processor_type", "feature_extractor_type", "image_processor", "pretrained_cfg", "do_resize", "do_normalize", "image_mean"):
		return newConfig(path, keys), nil
	case hasAny("model_type", "processor_class"):
		return nil, errors.New("it does not say how images are prepared: give the model's folder, or its " + imageFile)
	}
	return nil, ErrNotModel
}

func newConfig(path string, keys object) *Config {
	if nested := keys.object("image_processor"); nested != nil {
		keys = nested
	}
	return &Config{Path: path, keys: keys}
}

// ReadFile reads just enough of a file or a pipe to tell whether it is too long for a config.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxBytes+1))
}

func readObject(path string) (object, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	keys, err := parseObject(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return keys, nil
}

func parseObject(data []byte) (keys object, err error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("a model's config may have %d MiB at most", maxBytes>>20)
	}
	text, err := plaintext.Lenient.Decode(data)
	if err == nil {
		err = json.Unmarshal([]byte(text), &keys)
	}
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
		return nil, fmt.Errorf("a model's config is a JSON object, not a JSON %s", mismatch.Value)
	}
	if err != nil {
		return nil, fmt.Errorf("a model's config is JSON, but this is not: %w", err)
	}
	return keys, nil
}

func (c *Config) isTimm() bool { return c.keys.has("pretrained_cfg") }

// className returns the class that the config names, as it spells it.
func (c *Config) className() string {
	if c.keys.has("image_processor_type") {
		return c.keys.text("image_processor_type")
	}
	return c.keys.text("feature_extractor_type")
}

// class returns the config's class, and its name without "ImageProcessor".
func (c *Config) class() (string, class, error) {
	if code := c.keys.object("auto_map"); code.has("AutoImageProcessor") || code.has("AutoFeatureExtractor") {
		return "", class{}, fmt.Errorf("auto_map: the class %.80q is code that comes with the model, which fixpix cannot follow", c.className())
	}
	spelt := c.className()
	if spelt == "" {
		name, ok := untypedModels[c.modelType]
		if !ok {
			return "", class{}, errors.New(`it names no class: add its "image_processor_type", such as "ViTImageProcessor"`)
		}
		return name, classes[name], nil
	}
	for _, suffix := range []string{"ImageProcessor", "ImageProcessorFast", "ImageProcessorPil", "FeatureExtractor"} {
		if name, ok := strings.CutSuffix(spelt, suffix); ok && classes[name].write != nil {
			return name, classes[name], nil
		}
	}
	return "", class{}, fmt.Errorf("fixpix has no recipe for the image processor %.80q", spelt)
}

// Classes returns the names of the image processors that have recipes, sorted.
func Classes() []string {
	names := slices.Sorted(maps.Keys(classes))
	for i := range names {
		names[i] += "ImageProcessor"
	}
	return names
}

// Recipe returns the text of the recipe that gives a back end's arrays. An error names the class, the
// key or the value that no recipe can follow exactly.
func (c *Config) Recipe(backend Backend) ([]byte, error) {
	if backend != "" && backend != Torchvision && backend != Pillow {
		return nil, suggest.Unknown("back end", backend, []Backend{Torchvision, Pillow})
	}
	if c.isTimm() {
		return timmRecipe(c.keys.object("pretrained_cfg"))
	}
	name, class, err := c.class()
	if err != nil {
		return nil, err
	}
	w := writer{backend: class.backends.choose(backend)}
	if err := w.read(c.keys, class); err != nil {
		return nil, fmt.Errorf("%sImageProcessor: %w", name, err)
	}
	w.comment("%sImageProcessor, as transformers' %s back end runs it.", name, w.backend)
	class.write(&w)
	if w.err != nil {
		return nil, fmt.Errorf("%sImageProcessor: %w", name, w.err)
	}
	return w.text(), nil
}
