package fixpix

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/recipe"
)

// A mode is a recipe as evaluation or training takes it.
type mode struct {
	pipeline *augment.Pipeline
	decode   decode.Options
	arrays   map[string]*array
	images   []string  // the name of each branch, or else "image"
	workers  sync.Pool // of *worker
}

// An array is one of the pipeline's outputs.
type array struct {
	augment.Spec
	index  int                // in a batch's arrays
	branch augment.BranchInfo // zero if it belongs to none
}

// A worker holds the buffers for one call.
type worker struct {
	reader
	batch *augment.Batch // of one row
}

func newMode(r recipe.Recipe) (*mode, error) {
	pipeline, err := buildForImages(r)
	if err != nil {
		return nil, err
	}
	m := &mode{pipeline: pipeline, decode: r.Decode, arrays: map[string]*array{}}
	branches := pipeline.Branches()
	for i, spec := range pipeline.Specs(1) {
		a := &array{Spec: spec, index: i, branch: branchOf(spec.Name, branches)}
		if m.arrays[a.Name] = a; a.Name == a.branch.Name {
			m.images = append(m.images, a.Name)
		}
	}
	if branches == nil {
		m.images = []string{"image"}
	}
	return m, nil
}

// buildForImages builds a recipe without the targets that a sample would have to bring. Boxes
// stay declared, since they change how a warp is filled, and a sample may have none.
func buildForImages(r recipe.Recipe) (*augment.Pipeline, error) {
	whole, err := r.Build()
	if err != nil {
		return nil, err
	}
	declared, brought := r.Targets, whole.Needs(r.Targets).Images
	r.Targets = augment.Targets{Images: slices.DeleteFunc(slices.Clone(declared.Images), func(t augment.ImageTarget) bool {
		return slices.ContainsFunc(brought, func(b augment.ImageTarget) bool { return b.Name == t.Name })
	})}
	if declared.Boxes != nil {
		boxes := *declared.Boxes
		boxes.Extras, r.Targets.Boxes = nil, &boxes
	}
	return r.Build()
}

// branchOf returns the branch with the longest name that an array's starts with.
func branchOf(array string, branches []augment.BranchInfo) (found augment.BranchInfo) {
	for _, b := range branches {
		if strings.HasPrefix(array+"_", b.Name+"_") && len(b.Name) > len(found.Name) {
			found = b
		}
	}
	return found
}

// find returns the array that a tensor's name stands for.
func (m *mode) find(name string) (*array, error) {
	if name == "" {
		if len(m.images) > 1 {
			return nil, fmt.Errorf("the recipe has branches: give the tensor a Name, one of %s", strings.Join(m.images, ", "))
		}
		name = m.images[0]
	}
	if a := m.arrays[name]; a != nil {
		return a, nil
	}
	return nil, suggest.Unknown("array", name, slices.Sorted(maps.Keys(m.arrays)))
}

func (m *mode) worker() (*worker, error) {
	if w, ok := m.workers.Get().(*worker); ok {
		return w, nil
	}
	batch, err := m.pipeline.NewBatch(1)
	w := &worker{batch: batch}
	w.decoder.Options, w.decoder.Cores = m.decode, math.MaxInt
	return w, err
}

func (m *mode) process(in *Input, tensors []Output) error {
	var image []byte // the tensor that the last pass writes into, if one asks for the first image
	for _, t := range tensors {
		a, err := m.find(t.name())
		if err != nil {
			return err
		}
		if err := t.reserve(a.Spec); err != nil {
			return err
		}
		if a.Name == m.images[0] {
			image = t.bytes()
		}
	}
	w, err := m.worker()
	if err != nil {
		return err
	}
	defer m.workers.Put(w)
	defer w.close()

	source, err := w.open(in)
	if err != nil {
		return &augment.SampleError{Name: in.path, Index: -1, Err: err}
	}
	row := w.batch.Row(0)
	if image != nil {
		row = row.WithImage(image)
	}
	if err := m.pipeline.Apply(row, augment.Sample{Name: in.path, Image: source, Args: in.args}, in.key); err != nil {
		return err
	}
	for _, t := range tensors {
		a, _ := m.find(t.name())
		data := w.batch.Arrays()[a.index].Data
		if a.Name == m.images[0] {
			data = image
		}
		copy(t.bytes(), data) // which is free where they are the same
		t.origin().set(row, a.branch)
	}
	return nil
}

func (o *Origin) set(row augment.Row, branch augment.BranchInfo) {
	*o = Origin{SourceSize: row.SourceSize(), Transforms: o.Transforms[:0]}
	switch {
	case branch.Name == "":
		o.Transform = row.Transform()
	case branch.Count == 0:
		o.Transform = row.BranchTransform(branch.Name, 0)
	}
	for i := range branch.Count {
		o.Transforms = append(o.Transforms, row.BranchTransform(branch.Name, i))
	}
}
