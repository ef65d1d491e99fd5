// Package replay reads single samples of a source as a loader would, so that a row can be made again.
package replay

import (
	"context"
	"maps"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// Samples gives a source's samples in any order, each ready for a recipe's pipeline.
type Samples struct {
	ctx    context.Context // for partners, which the pipeline asks for without one
	recipe *recipe.Recipe
	source dataset.Source
	args   augment.Args
}

// New returns the samples of source. The run-time arguments in args override their own.
func New(ctx context.Context, r *recipe.Recipe, source dataset.Source, args augment.Args) *Samples {
	return &Samples{ctx, r, source, args}
}

// Get returns a sample, or an error that names it.
func (s *Samples) Get(index int) (augment.Sample, error) {
	sample, err := s.Partner(index)
	if err != nil {
		return sample, &augment.SampleError{Name: sample.Name, Index: index, Err: err}
	}
	return sample, nil
}

// Len implements [augment.Partners].
func (s *Samples) Len() int { return s.source.Len() }

// Partner implements [augment.Partners].
func (s *Samples) Partner(index int) (augment.Sample, error) {
	var rec dataset.Record
	if err := s.source.Read(s.ctx, index, &rec); err != nil {
		return augment.Sample{Name: rec.Name}, err
	}
	sample, err := opener.New(s.recipe).Open(&rec, nil)
	if err != nil {
		return sample, err
	}
	sample.Args, sample.Partners = augment.Args{}, s
	maps.Copy(sample.Args, rec.Args)
	sample.ArgShapes = maps.Clone(rec.ArgShapes)
	for name, numbers := range s.args {
		sample.Args[name] = numbers
		delete(sample.ArgShapes, name)
	}
	_, err = sample.Image.Info()
	return sample, err
}

// UprightSize returns the size of the image of a sample that [Samples.Get] has returned.
func UprightSize(sample augment.Sample) raster.Size {
	info, _ := sample.Image.Info()
	return info.Orientation.Apply(info.Size)
}
