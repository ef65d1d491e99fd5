package augment

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A Branch is one of several outputs of a sample, each with its own steps, draws and size. They follow
// [Config.Steps], which are drawn once for all. The sample is read and decoded once.
//
// The branch's image is the array NAME. Its transform and its targets are NAME_transform, NAME_mask,
// NAME_boxes and so on.
type Branch struct {
	Name string

	// Count, a constant up to 64, makes that many outputs, each with draws of its own. The branch's
	// arrays then have an axis of that length after the batch's.
	Count Arg[int]

	Steps []Op
}

// BranchInfo describes a branch that has been built. Count is 0 if it has no such axis.
type BranchInfo struct {
	Name  string
	Count int
}

// ArrayName returns the name that an array, such as "image" or "mask", has in the branch.
func (b BranchInfo) ArrayName(array string) string {
	switch {
	case b.Name == "":
		return array
	case array == "image":
		return b.Name
	}
	return b.Name + "_" + array
}

// Branches describes the pipeline's branches, if it has any.
func (p *Pipeline) Branches() []BranchInfo { return slices.Clone(p.branches) }

const (
	maxBranches = 64
	maxCount    = 64
)

// A place is where an output's arrays lie: its branch, and which of the branch's count it is. The zero
// value is the place of a pipeline's only output.
type place struct {
	BranchInfo
	index int
}

// wholeSample is the place of what belongs to no output.
var wholeSample = place{index: -1}

// String returns "", "global" or "local[3]".
func (at place) String() string {
	if at.Count == 0 {
		return at.Name
	}
	return fmt.Sprintf("%s[%d]", at.Name, at.index)
}

// path returns the part of the config that answers for the output as a whole.
func (at place) path() string {
	if at.Name == "" {
		return "output"
	}
	return "branches." + at.Name
}

// column returns an output's part of an array, which the branch's first output adds.
func (b *builder) column(at place, array string, dtype raster.DType, blank []byte, shape ...int) batch.Column {
	if b.crops != nil && at != wholeSample {
		return b.addArray(array, dtype, blank, slices.Concat([]int{batch.Cells}, shape)...).OfCell()
	}
	if at.Count == 0 {
		return b.addArray(at.ArrayName(array), dtype, blank, shape...)
	}
	if at.index == 0 {
		b.addArray(at.ArrayName(array), dtype, blank, slices.Concat([]int{at.Count}, shape)...)
	}
	whole, _ := b.pipeline.schema.Find(at.ArrayName(array))
	return whole.Part(at.index, at.Count)
}

// addOutputs builds what follows the shared steps.
func (b *builder) addOutputs(own []listed) {
	branches := b.config.Branches
	if len(branches) == 0 {
		b.addOutput(place{}, b.steps(own, rng.StreamID{}.Child("output", 0), nil))
	}
	if len(branches) > maxBranches {
		b.path = "branches"
		b.failf("", "there are %d, over the limit of %d", len(branches), maxBranches)
	}
	trunk := b.state
	trunk.scalings = slices.Clip(trunk.scalings)
	for _, branch := range branches {
		b.path = "branches." + branch.Name
		b.checkName("", branch.Name)
		at := place{BranchInfo: BranchInfo{Name: branch.Name}}
		if branch.Count.IsSet() {
			at.Count = constantOf(b, "count", branch.Count, between(1, maxCount))
		}
		b.pipeline.branches = append(b.pipeline.branches, at.BranchInfo)
		var first plan.Shape
		var firstCut *cut
		for ; at.index < max(at.Count, 1) && b.err == nil; at.index++ {
			b.state = trunk
			b.addBranchOutput(at, branch.Steps)
			if at.index == 0 {
				first, firstCut = b.Shape, b.cut
			} else if b.Shape != first || b.cut != nil && b.cut.budget != firstCut.budget {
				b.path = at.path()
				b.failf("", "its outputs differ in size or channels, but they share an array")
			}
		}
	}
}

// addBranchOutput builds a branch's steps for one of its outputs, with random streams of that output's own.
func (b *builder) addBranchOutput(at place, ops []Op) {
	b.at = at
	steps := b.steps(b.outermost(ops, b.stepsPath()), rng.StreamID{}.Child("branch "+at.Name, at.index), nil)
	b.addOutput(at, steps)
}

// stepsPath returns the path of the outermost list of steps that is being built.
func (b *builder) stepsPath() string {
	if b.at.Name == "" {
		return "steps"
	}
	return b.at.path() + ".steps"
}

// addOutput lays out the arrays of the image that the builder has followed, and prepares every conversion
// that its last pass may need.
func (b *builder) addOutput(at place, steps []*plan.Step) {
	if b.err != nil {
		return
	}
	out := &render.Output{Name: at.String(), Steps: steps}
	if b.Sized() {
		out.Size = b.Size
	}
	axes := b.addCapacity(out)
	if b.err != nil {
		return
	}
	program, format := &b.pipeline.program, b.config.Output.build(b)
	for _, s := range b.scalings {
		b.fail("", s.Prepare(b.Channels, format))
	}
	b.path = at.path()
	out.Stores = append(out.Stores, b.addStore(at, axes, program.Layers[0], format))
	first, columns := len(program.Outputs) == 0, &program.Columns
	if first {
		columns.Valid = b.addArray("valid", raster.Bool, nil)
		columns.Index = b.addArray("index", raster.Int64, batch.MinusOne(raster.Int64))
		columns.Label = b.addArray("label", raster.Int32, batch.MinusOne(raster.Int32))
	}
	out.Transform = b.column(at, "transform", raster.Float32, nil, 3, 3)
	if first {
		columns.SourceSize = b.addArray("source_size", raster.Int32, nil, 2)
	}
	if first && b.views > 1 {
		columns.View = b.addArray("view", raster.Int32, batch.MinusOne(raster.Int32))
	}
	if first && b.config.Output.Epoch {
		columns.Epoch = b.addArray("epoch", raster.Int32, batch.MinusOne(raster.Int32))
	}
	for _, l := range program.Layers[1:] {
		b.path = l.Path
		out.Stores = append(out.Stores, b.addStore(at, axes, l, format))
	}
	out.Boxes, out.Facts = b.addBoxes(at), b.addFacts(at, axes)
	program.Outputs = append(program.Outputs, out)
	if b.cut != nil && b.cut.thumbnail {
		twin := *out
		twin.Thumbnail, twin.Boxes, twin.Facts = true, nil, nil
		program.Outputs = append(program.Outputs, &twin)
	}
}
