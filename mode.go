package fixpix

import (
	"cmp"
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
	listed   []string  // the arrays that Arrays returns
	workers  sync.Pool // of *worker

	join   augment.Join
	nested bool
	varies bool // shapes follow the images
	cut    bool // into patches, tiles or crops

	bucketed bool
}

// An array is one of the pipeline's outputs.
type array struct {
	augment.Spec
	index    int                // in a batch's arrays
	branch   augment.BranchInfo // zero if it belongs to none
	hasCells bool
	varies   bool // its shape follows the image; Spec has -1 there
}

func newMode(r recipe.Recipe) (*mode, error) {
	pipeline, err := buildForImages(r)
	if err != nil {
		return nil, err
	}
	m := &mode{pipeline: pipeline, decode: r.Decode, arrays: map[string]*array{}, join: cmp.Or(r.Output.Join, augment.JoinStack), nested: r.Output.Nested}
	branches, withCells := pipeline.Branches(), pipeline.CellArrays()
	m.varies, m.cut = !hasOneShape(pipeline, m.join), len(withCells) > 0
	m.bucketed = pipeline.Buckets() != nil
	small, errSmall := m.specsAt(1)
	large, errLarge := m.specsAt(2)
	if err := cmp.Or(errSmall, errLarge); err != nil {
		return nil, err
	}
	for i, spec := range small {
		a := &array{Spec: spec, index: i, branch: branchOf(spec.Name, branches), hasCells: slices.Contains(withCells, spec.Name)}
		m.describe(a, small, large)
		if len(r.Output.Arrays) == 0 {
			m.listed = append(m.listed, a.Name)
		}
		if m.arrays[a.Name] = a; a.Name == a.branch.Name {
			m.images = append(m.images, a.Name)
		}
	}
	if branches == nil {
		m.images = []string{"image"}
	}
	for _, own := range r.Output.Arrays {
		if m.listed = append(m.listed, own.Name); own.From == augment.FromImage {
			m.arrays[own.Name] = m.arrays["image"]
		}
	}
	return m, nil
}

// buildForImages builds a recipe without the targets that a sample would have to bring. Boxes
// stay declared, since they change how a warp is filled, and a sample may have none.
func buildForImages(r recipe.Recipe) (*augment.Pipeline, error) {
	whole, err := r.BuildVarying()
	if err != nil {
		return nil, err
	}
	declared, brought := r.Targets, whole.Needs(r.Targets).Targets.Images
	r.Targets = augment.Targets{Images: slices.DeleteFunc(slices.Clone(declared.Images), func(t augment.ImageTarget) bool {
		return slices.ContainsFunc(brought, func(b augment.ImageTarget) bool { return b.Name == t.Name })
	})}
	if declared.Boxes != nil {
		boxes := *declared.Boxes
		boxes.Extras, r.Targets.Boxes = nil, &boxes
	}
	return r.BuildVarying()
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

func (m *mode) worker() *worker {
	w, ok := m.workers.Get().(*worker)
	if !ok {
		n := len(m.pipeline.Specs(1))
		w = &worker{mode: m, memory: make([][]byte, n), scratch: make([][]int64, n)}
		w.decoder.Cores = math.MaxInt
	}
	w.decoder.Options = m.decode
	return w
}

func (m *mode) process(in *Input, tensors []AnyTensor) error {
	w := m.worker()
	defer w.release()
	s, err := w.sample(in, -1)
	var room [1]augment.Extent
	if err == nil && m.varies {
		if room[0], err = m.pipeline.Measure(s, in.key); err == nil {
			err = m.settle(room[:])
		}
	}
	if err = cmp.Or(err, w.pad(room[0])); err != nil {
		return err
	}
	for _, t := range tensors {
		a, err := m.find(t.name())
		if err != nil {
			return err
		}
		w.shape = m.joined(w.shape[:0], a, w.specs[a.index].Shape, 1, room[0].Cells)
		if err := t.reserve(augment.Spec{Name: a.Name, DType: a.DType, Shape: w.shape}, a.varies); err != nil {
			return err
		}
		w.memory[a.index] = t.bytes()
	}
	row, err := w.apply(s, in.key)
	if err != nil {
		return err
	}
	for _, t := range tensors {
		a, _ := m.find(t.name())
		copy(t.bytes(), w.memory[a.index]) // which is free where they are the same
		t.place(row, a.branch, m.pipeline.HasCrops())
	}
	return nil
}
