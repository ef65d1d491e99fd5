package recipe

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/modelconfig"
	"github.com/fixpix/fixpix/internal/storage"
)

// Options say how a model's config becomes a recipe, and what a shape that varies is padded to.
type Options struct {
	// Backend is the implementation in transformers whose bits the recipe gives: "torchvision" or "pil".
	// By default it is the one that transformers picks. A class that has only one always takes that.
	Backend string

	// Budget, if it is set, goes to [Recipe.SetBudget]. It applies to any recipe.
	Budget []int
}

// Import returns the text of the recipe that stands for a model. path is the model's folder, or its
// preprocessor_config.json, processor_config.json or timm config.json. Of a recipe's file that has a base, it
// returns the equal recipe that needs none, on one line.
//
// The recipe gives the arrays that transformers does. A class, a key or a value that it could not follow
// is an error, which names it.
func (o Options) Import(path string) ([]byte, error) {
	s, err := openSource(path)
	if err != nil {
		return nil, err
	}
	r, err := s.read(o.Backend)
	if s.model == nil && (err == nil && r.base == "" || err != nil && !namesBase.Match(s.text)) {
		return nil, inFile(path, modelconfig.ErrNotModel)
	}
	if err != nil {
		return nil, err
	}
	before := r.canonical()
	if err := o.setBudget(r); err != nil {
		return nil, err
	}
	if _, err := augment.NewVarying(r.Config); err != nil {
		return nil, inFile(s.name, err)
	}
	if s.model == nil {
		return []byte(r.canonical() + "\n"), nil
	}
	return amend(s.text, before, r.canonical())
}

var namesBase = regexp.MustCompile(`\bbase["']?\s*:`)

func (o Options) setBudget(r *Recipe) error {
	if o.Budget == nil {
		return nil
	}
	if err := r.SetBudget(o.Budget...); err != nil {
		return setting.Errorf("%v: %w", setting.Flag("Budget", "budget", ""), err)
	}
	return nil
}

// A source is a recipe's text, or else a model's config.
type source struct {
	name  string
	text  []byte
	model *modelconfig.Config
}

func newSource(name string, data []byte) (source, error) {
	model, err := modelconfig.Parse(name, data)
	if err != nil && !errors.Is(err, modelconfig.ErrNotModel) {
		return source{}, inFile(name, err)
	}
	return source{name, data, model}, nil
}

// openSource reads a file, or a model's folder.
func openSource(path string) (source, error) {
	if storage.IsAddress(path) {
		return source{}, fmt.Errorf("%s is an address, but recipes and models are not downloaded: give a local copy", storage.Redact(path))
	}
	if isFolder(path) {
		model, err := modelconfig.OpenFolder(path)
		if err != nil {
			return source{}, err
		}
		return source{name: model.Path, model: model}, nil
	}
	data, err := modelconfig.ReadFile(path)
	if err != nil {
		return source{}, err
	}
	s, err := newSource(path, data)
	if s.model != nil {
		s.model.FindClass()
	}
	return s, err
}

func (s *source) recipe(o Options) (*Recipe, error) {
	r, err := s.read(o.Backend)
	if err == nil {
		err = o.setBudget(r)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// read parses the text, which for a model it first writes.
func (s *source) read(backend string) (r *Recipe, err error) {
	if s.model != nil {
		s.text, err = s.model.Recipe(modelconfig.Backend(backend))
	}
	if err == nil {
		r, err = s.parse(backend)
	}
	if err == nil && backend != "" && s.model == nil && r.base == "" {
		err = setting.Errorf("%v is for a model's folder or config: a recipe's steps name their own arithmetic", setting.Flag("Backend", "backend", ""))
	}
	if err != nil {
		return nil, inFile(s.name, err)
	}
	r.name = s.name
	if s.model != nil {
		r.lines = nil // they are not the config's
	}
	return r, nil
}
