// Package job has the options that the command, Python and Beam share, and opens the recipe, the
// source and the loader that they describe.
package job

import (
	"errors"
	"fmt"
	"os"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	_ "github.com/fixpix/fixpix/dataset/remote" // a source may be an address
	"github.com/fixpix/fixpix/infer/tflite"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

// Options are all the options of a job. Start from [Defaults], and fill them in through [Options.Table].
type Options struct {
	Recipe  Recipe
	Source  Source
	Loader  loader.Options // its Skip is set by [Options.Open]
	OnError OnError
}

// OnError says what a bad sample does.
type OnError string

// A bad sample ends the job, or is skipped.
const (
	Fail OnError = "fail"
	Skip OnError = "skip"
)

// Defaults returns the options of a job that sets none.
func Defaults() Options {
	return Options{
		Loader:  loader.Options{BatchSize: loader.DefaultBatchSize, Shard: loader.Shard{Count: 1}, Cache: loader.CacheNone},
		OnError: Fail,
	}
}

// Open adjusts r, and returns a loader of the samples at paths, and their source for the caller
// to close. If bad samples are to be skipped, skipped is told of each.
func (o *Options) Open(r *recipe.Recipe, paths []string, skipped func(*augment.SampleError)) (*loader.Loader, *dataset.Set, error) {
	return o.OpenWith(r, func(reading dataset.Options) (*dataset.Set, error) { return reading.Open(paths...) }, skipped)
}

// OpenWith is [Options.Open] for the source that open returns.
func (o *Options) OpenWith(r *recipe.Recipe, open func(dataset.Options) (*dataset.Set, error), skipped func(*augment.SampleError)) (*loader.Loader, *dataset.Set, error) {
	// The recipe is checked first, since listing a large source takes a while.
	if _, err := o.Recipe.Build(r); err != nil {
		return nil, nil, err
	}
	reading, err := o.Source.For(r)
	if err != nil {
		return nil, nil, err
	}
	source, err := open(reading)
	if err != nil {
		return nil, nil, err
	}
	opts := o.Loader
	if o.OnError == Skip {
		opts.Skip = skipped
	}
	l, err := loader.New(r, source, opts)
	if err != nil {
		return nil, nil, errors.Join(err, source.Close())
	}
	return l, source, nil
}

// Summary returns a loader's stats in one line, with the options in it written for the reader.
func Summary(s loader.Stats, reader setting.Language) string {
	if s.CacheAdvice != nil {
		s.CacheAdvice = errors.New(reader.Message(s.CacheAdvice))
	}
	return s.String()
}

// Recipe has the options that adjust a recipe.
type Recipe struct {
	Eval  bool
	Model string // a .tflite file
}

// Build adjusts r, and returns its pipeline.
func (o *Recipe) Build(r *recipe.Recipe) (*augment.Pipeline, error) {
	r.Eval = r.Eval || o.Eval
	if _, err := FitModel(r, o.Model); err != nil {
		return nil, err
	}
	return r.Build()
}

// FitModel fills in or checks a recipe's output from a .tflite file. Without a path it does nothing.
func FitModel(r *recipe.Recipe, path string) (*tflite.Model, error) {
	if path == "" {
		return nil, nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, setting.Errorf("%v takes a .tflite file: give the model's folder, %s, in the recipe's place, or as its base", setting.Flag("Model", "model", ""), path)
	}
	model, err := tflite.Load(path)
	if err != nil {
		return nil, setting.Errorf("%v: %w", setting.Flag("Model", "model", ""), err)
	}
	if err := model.Fit(&r.Config); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

// Source has the options that say how to read a data set. The zero value is the default.
type Source struct {
	Dataset   dataset.Options
	ClassFile string // has Dataset.Classes, one on each line
}

// Open returns the samples that a recipe is run on. Its targets choose among a data set's
// annotations and lists, and so decide which sample has which index. If r is nil, the samples
// have all the targets that there are.
func (o *Source) Open(r *recipe.Recipe, paths []string) (*dataset.Set, error) {
	opts, err := o.For(r)
	if err != nil {
		return nil, err
	}
	return opts.Open(paths...)
}

// For returns the options that read a data set for a recipe, which may be nil.
func (o *Source) For(r *recipe.Recipe) (dataset.Options, error) {
	opts, err := o.WithClasses()
	if err != nil || r == nil {
		return opts, err
	}
	if r.Eval && opts.Holdout != 0 && opts.Split == "" { // the default would score a model on what it was trained on
		return opts, setting.Errorf("evaluation with %v must say which side it takes: give %v, or %v",
			setting.Flag("Holdout", "holdout", ""), setting.Text("Split", "split", "val"), setting.Text("Split", "split", "train"))
	}
	opts.Targets, opts.MaxFileBytes, opts.IgnoreOrientation = &r.Targets, r.Decode.MaxFileBytes, r.Decode.IgnoreOrientation
	return opts, nil
}

// WithClasses returns the data set's options, with the classes that ClassFile lists.
func (o *Source) WithClasses() (dataset.Options, error) {
	opts := o.Dataset
	if o.ClassFile == "" {
		return opts, nil
	}
	file, err := os.Open(o.ClassFile)
	if err != nil {
		return opts, setting.Errorf("%v: %w", setting.Flag("Classes", "classes", ""), err)
	}
	defer file.Close()
	if opts.Classes, err = opts.ReadClasses(file); err != nil {
		return opts, fmt.Errorf("%s: %w", o.ClassFile, err)
	}
	return opts, nil
}
