// Package recipe reads pipelines from YAML, from JSON, from named presets and from published models' configs.
//
// A recipe's keys are the fields of [augment.Config] and of its ops, in snake case:
//
//	version: 2
//	steps:
//	  - resize: {size: [224, 224]}
//	  - random_flip
//	  - rescale: {scale: 1/255}
//	output: {layout: nchw}
//
// Every error starts with the file and the line at fault.
package recipe

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/raster"
)

// A Recipe describes a pipeline, and how to decode its images. Its fields may be
// changed before Build.
type Recipe struct {
	augment.Config
	Decode decode.Options

	name    string
	base    baseName       // that the file named
	version int            // of the file; 0 without one
	lines   map[string]int // by path, as an augment.ConfigError spells it
}

// New returns the recipe of some steps, with every other field at its default.
func New(steps ...augment.Op) *Recipe { return &Recipe{Config: augment.Config{Steps: steps}} }

// Parse reads a recipe in YAML or JSON, of up to 1 MiB, or a model's config as [Options.Import] does.
// name is for errors, and a base's relative path starts at its folder. Parse checks keys and types; [Recipe.Build] checks the values.
func Parse(name string, data []byte) (*Recipe, error) { return Options{}.Parse(name, data) }

// Load reads the recipe in a file or, if there is no such file, the preset of that name. A model's
// folder or config stands for its recipe: see [Options.Import]. If there is nothing of that name, the error
// matches [fs.ErrNotExist].
func Load(pathOrPreset string) (*Recipe, error) { return Options{}.Load(pathOrPreset) }

// Parse is the function [Parse], with these options for a model's config. It refuses a Backend for a recipe that comes from none.
func (o Options) Parse(name string, data []byte) (*Recipe, error) {
	s, err := newSource(name, data)
	if err != nil {
		return nil, err
	}
	return s.recipe(o)
}

// Load is likewise the function [Load].
func (o Options) Load(pathOrPreset string) (*Recipe, error) {
	s, err := openSource(pathOrPreset)
	if err != nil && !isFile(pathOrPreset) || isFolder(pathOrPreset) && o.Backend == "" {
		preset, unknown := Preset(pathOrPreset)
		if unknown == nil {
			s, err = source{name: pathOrPreset, text: preset}, nil
		} else {
			err = notFound(pathOrPreset, err, unknown)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.recipe(o)
}

// hubName matches a model's name on the Hugging Face Hub, and recipeFile what is rather a mistyped path.
var hubName, recipeFile = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`), regexp.MustCompile(`\.(ya?ml|json)$`)

// notFound adds to the error of opening a missing name what else that was not.
func notFound(name string, err, unknownPreset error) error {
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case hubName.MatchString(name) && !recipeFile.MatchString(name):
		return fmt.Errorf("%w, and models are not downloaded: give a local folder", err)
	}
	return fmt.Errorf("%w, and %w", err, unknownPreset)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Build returns the pipeline. A fault in the recipe is reported as an
// [*augment.ConfigError], wrapped with its file and line.
func (r *Recipe) Build() (*augment.Pipeline, error) { return r.build(augment.New) }

// BuildVarying is Build by [augment.NewVarying].
func (r *Recipe) BuildVarying() (*augment.Pipeline, error) { return r.build(augment.NewVarying) }

func (r *Recipe) build(newPipeline func(augment.Config) (*augment.Pipeline, error)) (*augment.Pipeline, error) {
	p, err := newPipeline(r.Config)
	if fault := (*augment.ConfigError)(nil); errors.As(err, &fault) {
		return nil, inFile(r.name, &lineError{r.line(fault.Path), err})
	}
	if err != nil {
		return nil, err
	}
	return p.WithOptions(raster.ReadOptions(r.Decode)), nil
}

// line returns the line of the longest prefix of path that the file spelt out, or 0.
func (r *Recipe) line(path string) int {
	for path != "" && r.lines[path] == 0 {
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	return r.lines[path]
}

// A lineError is a fault at a line, which is 0 if none is known.
type lineError struct {
	line int
	error
}

// inFile starts an error with as much of "name:line: " as is known.
func inFile(name string, err error) error {
	var at *lineError
	if errors.As(err, &at) {
		if err = at.error; at.line > 0 && name == "" {
			name = fmt.Sprintf("line %d", at.line)
		} else if at.line > 0 {
			name = fmt.Sprintf("%s:%d", name, at.line)
		}
	}
	if name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}
