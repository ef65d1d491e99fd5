package infer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/serving/shapes"
)

// A binding connects a pipeline's arrays with a model's tensors.
type binding struct {
	feeds     []feed
	branch    string         // whose transform a result has; empty without branches
	outputs   []augment.Spec // that the model describes
	size      int            // of the model's batch dimension, or Free
	most      int            // rows that the model takes
	unbatched bool           // the model takes one image, with no batch dimension
}

// A feed is a model's input, and the position and the shape of the array that it takes.
type feed struct {
	name  string
	array int
	shape []int
}

// bind matches the arrays of a pipeline's batches with the model's inputs.
func bind(pipeline *augment.Pipeline, model Model, chosen map[string]string) (*binding, error) {
	arrays, images := rowSpecs(pipeline), imageArrays(pipeline)
	signature, err := describe(model, images, chosen)
	if err != nil {
		return nil, err
	}
	b, arrayNames := &binding{outputs: signature.Outputs, size: Free, most: math.MaxInt}, names(arrays)
	if signature.MaxSize > 0 {
		b.most = signature.MaxSize
	}
	sources, err := choose(names(signature.Inputs), arrayNames, images, chosen)
	if err != nil {
		return nil, err
	}
	if pipeline.Branches() != nil {
		b.branch = fedBranch(images, sources)
	}
	if i := indexOfAny(sources, images); i >= 0 && len(signature.Inputs[i].Shape) == unbatchedRank(pipeline, sources[i]) {
		b.size, b.unbatched = 1, true
	}
	for i, want := range signature.Inputs {
		array := slices.Index(arrayNames, sources[i])
		if array < 0 {
			return nil, fmt.Errorf("%w: input %q: %w", ErrMismatch, want.Name, suggest.Unknown("array", sources[i], arrayNames))
		}
		if err := b.check(want, arrays[array], slices.Contains(images, sources[i])); err != nil {
			return nil, fmt.Errorf("%w: input %q: %w", ErrMismatch, want.Name, err)
		}
		b.feeds = append(b.feeds, feed{want.Name, array, arrays[array].Shape})
	}
	return b, nil
}

// unbatchedRank returns the number of axes of one image in an array, whole or as patches or tiles.
func unbatchedRank(pipeline *augment.Pipeline, array string) int {
	specs := rowSpecs(pipeline)
	rank := len(specs[slices.Index(names(specs), array)].Shape) - 1
	if slices.ContainsFunc(pipeline.Branches(), func(b augment.BranchInfo) bool { return b.Name == array && b.Count > 0 }) {
		rank--
	}
	return rank
}

// ownInputs returns the arrays that feed the inputs which a recipe lists.
func ownInputs(listed []augment.OutputArray) map[string]string {
	inputs := map[string]string{}
	for _, a := range listed {
		if inputs[a.Name] = a.Name; a.From == augment.FromImage {
			inputs[a.Name] = "image"
		}
	}
	return inputs
}

// imageArrays returns the name of each branch, or else "image".
func imageArrays(pipeline *augment.Pipeline) (images []string) {
	for _, b := range pipeline.Branches() {
		images = append(images, b.Name)
	}
	if images == nil {
		return []string{"image"}
	}
	return images
}

// fedBranch returns the branch of the first image that is fed, or else of the first target.
func fedBranch(branches, fed []string) string {
	if i := indexOfAny(fed, branches); i >= 0 {
		return fed[i]
	}
	longestFirst := slices.SortedFunc(slices.Values(branches), func(a, b string) int { return len(b) - len(a) })
	for _, array := range fed {
		for _, branch := range longestFirst {
			if strings.HasPrefix(array, branch+"_") {
				return branch
			}
		}
	}
	return branches[0]
}

func indexOfAny(list, wanted []string) int {
	return slices.IndexFunc(list, func(s string) bool { return slices.Contains(wanted, s) })
}

// describe returns the model's signature. If that lists no inputs, they are the chosen ones, or else the images.
func describe(model Model, images []string, chosen map[string]string) (s Signature, err error) {
	if d, ok := model.(Describer); ok {
		if s = d.Signature(); len(s.Inputs) > 0 {
			return s, nil
		}
		if len(chosen) == 0 {
			return s, setting.Errorf("%w: the model describes no inputs: name its input, as in %v", ErrMismatch, inputOption("NAME", images[0]))
		}
		s.Inputs = nil // so as not to append to the model's slice
	}
	inputs := images
	if len(chosen) > 0 {
		inputs = slices.Sorted(maps.Keys(chosen))
	}
	for _, name := range inputs {
		s.Inputs = append(s.Inputs, augment.Spec{Name: name})
	}
	return s, nil
}

func inputOption(input, array string) setting.Option {
	return setting.Entry("Inputs", "input", input, array)
}

// choose names the array for each input. One that is left over takes the image, if there is just one.
func choose(inputs, arrays, images []string, chosen map[string]string) ([]string, error) {
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if !slices.Contains(inputs, name) {
			return nil, fmt.Errorf("%w: %w", ErrMismatch, suggest.Unknown("input", name, inputs))
		}
	}
	sources := make([]string, len(inputs))
	var unfed []string
	for i, name := range inputs {
		sources[i] = chosen[name]
		byName := slices.Contains(images, name) || len(inputs) > 1 && slices.Contains(arrays, name)
		if sources[i] == "" && byName {
			sources[i] = name
		}
		if sources[i] == "" {
			unfed = append(unfed, name)
		}
	}
	if len(unfed) > 1 || len(unfed) == 1 && (len(images) > 1 || slices.Contains(sources, images[0])) {
		return nil, setting.Errorf("%w: say which of the arrays %v feeds each of the inputs %q, as in %v",
			ErrMismatch, arrays, unfed, inputOption(unfed[0], "ARRAY"))
	}
	for i := range sources {
		sources[i] = cmp.Or(sources[i], images[0])
	}
	return sources, nil
}

// check says how an array differs from the input that it feeds, and notes a fixed batch size.
func (b *binding) check(want, got augment.Spec, isImage bool) error {
	if want.DType != 0 && want.DType != got.DType {
		return fmt.Errorf("type: the model takes %v, but the recipe's %s is %v", want.DType, got.Name, got.DType)
	}
	shape := got.Shape
	if b.unbatched {
		shape = shape[1:]
	}
	if !shapes.Fit(want.Shape, shape) {
		fault := "shape"
		if n := len(shape); isImage && n >= 3 {
			lead, x, y, z := shape[:n-3:n-3], shape[n-3], shape[n-2], shape[n-1]
			if x > z && shapes.Fit(want.Shape, append(lead, z, x, y)) {
				fault = "layout (set output.layout to nchw)"
			} else if shapes.Fit(want.Shape, append(lead, y, z, x)) {
				fault = "layout (set output.layout to nhwc)"
			}
		}
		return fmt.Errorf("%s: the model takes %v, but the recipe's %s is %v", fault, want.Shape, got.Name, shape)
	}
	if !b.unbatched && want.Shape != nil && want.Shape[0] >= 0 {
		if b.size != Free && b.size != want.Shape[0] || want.Shape[0] == 0 {
			return fmt.Errorf("batch size: %d is zero, or not that of the other inputs", want.Shape[0])
		}
		b.size = want.Shape[0]
	}
	return nil
}

// inputs returns the first rows of a batch, as the model takes them.
func (b *binding) inputs(batch *augment.Batch, rows int) []augment.Array {
	inputs := make([]augment.Array, len(b.feeds))
	for i, f := range b.feeds {
		a := batch.Arrays()[f.array]
		n := len(a.Data) / batch.Len() * rows
		a.Name, a.Data, a.Shape = f.name, a.Data[:n:n], slices.Clone(f.shape)
		if a.Shape[0] = rows; b.unbatched {
			a.Shape = a.Shape[1:]
		}
		inputs[i] = a
	}
	return inputs
}

// placement returns that of the image which the model is given.
func (b *binding) placement(row augment.Row) augment.Placement {
	if b.branch == "" {
		return row.Placement()
	}
	return row.BranchPlacement(b.branch, 0)
}

// checkOutputs reports whether an answer can be split into rows, and is the one described.
func (b *binding) checkOutputs(outputs []augment.Array, rows int) error {
	if len(outputs) == 0 {
		return fmt.Errorf("%w: it has no outputs", ErrBadAnswer)
	}
	for _, a := range outputs {
		if err := shapes.CheckArray(a); err != nil {
			return fmt.Errorf("%w: %w", ErrBadAnswer, err)
		}
		if !b.unbatched && (len(a.Shape) == 0 || a.Shape[0] != rows) {
			return fmt.Errorf("%w: output %q has the shape %v, for a batch of %d", ErrBadAnswer, a.Name, a.Shape, rows)
		}
	}
	for _, want := range b.outputs {
		got, err := find(outputs, want.Name)
		if err != nil {
			return fmt.Errorf("%w: it lacks the output %q", ErrBadAnswer, want.Name)
		}
		if want.DType != 0 && got.DType != want.DType || !shapes.Fit(want.Shape, got.Shape) {
			return fmt.Errorf("%w: it has %v, but the model describes %v", ErrBadAnswer, got.Spec, want)
		}
	}
	return nil
}

// row returns a copy of one row of each output.
func (b *binding) row(outputs []augment.Array, i int) []augment.Array {
	own := make([]augment.Array, len(outputs))
	for k, a := range outputs {
		if !b.unbatched {
			n := len(a.Data) / a.Shape[0]
			a.Shape, a.Data = a.Shape[1:], a.Data[i*n:][:n]
		}
		a.Shape, a.Data = slices.Clone(a.Shape), slices.Clone(a.Data)
		own[k] = a
	}
	return own
}

func names(specs []augment.Spec) (list []string) {
	for _, s := range specs {
		list = append(list, s.Name)
	}
	return list
}
