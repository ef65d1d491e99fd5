package sheet

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A Viewer shows what a pipeline makes of a sample. It runs every step, and then undoes the
// scalings, so that a step which follows one is seen as the model gets it.
type Viewer struct {
	pipeline  *augment.Pipeline
	targets   augment.Targets
	className func(label int) string
	outputs   []output
	span      int // the longest side of any output
}

// An output is one image of a row, with its targets. A branch has one, or as many as its count.
type output struct {
	branch       string // empty for a pipeline without branches
	index, count int
	size         raster.Size
	levels       levels // what the scalings make of 0 and 255
}

// NewViewer returns a viewer of the pipeline that c describes, whatever its output's format. Patches
// and tiles are shown as the image that they are cut from.
func NewViewer(c augment.Config, className func(label int) string) (*Viewer, error) {
	c = uncut(c)
	c.Output = augment.Output{DType: raster.Float32, PadTo: c.Output.PadTo}
	if c.Targets.Boxes != nil {
		boxes := *c.Targets.Boxes
		boxes.Format, boxes.Normalized = augment.XYXY, true
		c.Targets.Boxes = &boxes
	}
	pipeline, err := augment.NewVarying(c)
	if err != nil {
		return nil, err
	}
	v, branches := &Viewer{pipeline: pipeline, targets: c.Targets, className: className}, c.Branches
	if len(branches) == 0 {
		branches = make([]augment.Branch, 1)
	}
	for _, b := range branches {
		if err := v.addOutputs(&c, b); err != nil {
			return nil, err
		}
	}
	return v, nil
}

// uncut leaves each image whole, and at its own size unless there are branches, whose shapes must not vary.
func uncut(c augment.Config) augment.Config {
	const side = 448
	var whole augment.Op = augment.Letterbox{Size: augment.HW(side, side)}
	if len(c.Branches) == 0 {
		whole = augment.Rot90{K: augment.Const(0)} // which does nothing
		c.Output.PadTo = augment.Arg[raster.Size]{}
	}
	c.Steps, c.Branches = replaceCuts(c.Steps, whole), slices.Clone(c.Branches)
	for i := range c.Branches {
		c.Branches[i].Steps = replaceCuts(c.Branches[i].Steps, whole)
	}
	return c
}

// replaceCuts returns the steps with another in place of each that makes patches or tiles.
func replaceCuts(steps []augment.Op, other augment.Op) []augment.Op {
	steps = slices.Clone(steps)
	for i, op := range steps {
		switch op := op.(type) {
		case augment.Patchify, augment.Tile:
			steps[i] = other
		case augment.TrainingOnly:
			steps[i] = augment.TrainingOnly{Steps: replaceCuts(op.Steps, other)}
		case augment.EvalOnly:
			steps[i] = augment.EvalOnly{Steps: replaceCuts(op.Steps, other)}
		}
	}
	return steps
}

func (v *Viewer) addOutputs(c *augment.Config, b augment.Branch) (err error) {
	count, _ := b.Count.Constant()
	o := output{branch: b.Name, count: max(count, 1)}
	specs := v.pipeline.Specs(1)
	shape := specs[slices.IndexFunc(specs, func(s augment.Spec) bool { return s.Name == o.array("image") })].Shape
	o.size = raster.Size{H: shape[len(shape)-3], W: shape[len(shape)-2]}
	v.span = max(v.span, o.size.H, o.size.W)
	channels, _ := v.pipeline.Input()
	for o.index = range o.count {
		if o.levels, err = calibrate(stepsTaken(slices.Concat(c.Steps, b.Steps), c.Eval, o.index), channels); err != nil {
			return err
		}
		v.outputs = append(v.outputs, o)
	}
	return nil
}

// array returns the name that the output's image or one of its targets has in a batch.
func (o *output) array(name string) string {
	return augment.BranchInfo{Name: o.branch}.ArrayName(name)
}

// label words the same, with the output's place among those of its branch.
func (o *output) label(name string) string {
	if o.count > 1 {
		return fmt.Sprintf("%s[%d]", o.array(name), o.index)
	}
	return o.array(name)
}

// Len returns the number of cells that a sample gives, or with crops the most.
func (v *Viewer) Len() int {
	if v.pipeline.HasCrops() {
		return mostCrops * (1 + len(v.targets.Images))
	}
	return len(v.outputs) * (1 + len(v.targets.Images))
}

// mostCrops is how many of a sample's crops are shown.
const mostCrops = 60

// Cells returns each output's image with its targets drawn on, and after it each further image.
// They are all at one scale.
func (v *Viewer) Cells(sample augment.Sample, key rng.Key) ([]Cell, error) {
	if v.pipeline.Varies() {
		var err error
		if v, err = v.fitted(sample, key); err != nil {
			return nil, err
		}
	}
	if len(v.outputs) == 0 {
		return []Cell{{Caption: "no crops"}}, nil
	}
	batch, err := v.pipeline.NewBatch(1)
	if err != nil {
		return nil, err
	}
	blank := idsOf(batch, &v.outputs[0]) // a cleared row holds the mask's fill
	if err := v.pipeline.Apply(batch.Row(0), sample, key); err != nil {
		return nil, err
	}
	var cells []Cell
	for _, o := range v.outputs {
		main := Cell{Image: toPicture(valuesOf[float32](batch, &o, "image"), o.size, o.levels), Span: v.span}
		main.Caption = fmt.Sprintf("%d×%d", o.size.W, o.size.H)
		if o.branch != "" {
			main.Caption = o.label("image") + ", " + main.Caption
		} else if v.pipeline.HasCrops() {
			main.Caption = fmt.Sprintf("crop %d of %d", o.index+1, o.count)
		}
		main.Marks.Objects = v.objects(batch, &o)
		if blank != nil {
			main.Marks.Mask = &Mask{Size: o.size, IDs: idsOf(batch, &o), Fill: blank[0]}
		}
		cells = append(cells, main)
		for _, target := range v.targets.Images {
			cells = append(cells, v.furtherImage(batch, &o, target))
		}
	}
	return cells, nil
}

// fitted returns a viewer of just the size that a sample comes to. Its outputs all have that size.
func (v *Viewer) fitted(sample augment.Sample, key rng.Key) (*Viewer, error) {
	extent, err := v.pipeline.Measure(sample, key)
	if err != nil {
		return nil, err
	}
	fitted := *v
	fitted.outputs, fitted.span = slices.Clone(v.outputs), max(extent.Size.H, extent.Size.W)
	for i := range fitted.outputs {
		fitted.outputs[i].size = extent.Size
	}
	if crop := fitted.outputs[0]; v.pipeline.HasCrops() {
		fitted.outputs, crop.count = nil, extent.Cells
		for crop.index = range min(crop.count, mostCrops) {
			fitted.outputs = append(fitted.outputs, crop)
		}
	}
	fitted.pipeline, err = v.pipeline.Padded(extent)
	return &fitted, err
}

func (v *Viewer) furtherImage(batch *augment.Batch, o *output, target augment.ImageTarget) Cell {
	cell, floats := Cell{Caption: o.label(target.Name), Span: v.span}, valuesOf[float32](batch, o, target.Name)
	switch {
	case target.Scale || target.Color:
		cell.Image = toPicture(floats, o.size, o.levels)
	case floats != nil: // such as depth, whose units are unknown
		cell.Image = toPicture(floats, o.size, finiteRange(floats))
	default:
		cell.Image = toPicture(valuesOf[uint8](batch, o, target.Name), o.size, levels{[]float32{0}, []float32{255}})
	}
	return cell
}

// valuesOf returns an output's share of an array of a one-row batch, or nil if there is none of that name and type.
func valuesOf[T augment.Element](batch *augment.Batch, o *output, name string) []T {
	values, _ := augment.Values[T](batch, o.array(name))
	n := len(values) / o.count
	return values[o.index*n:][:n]
}

// idsOf returns a copy of an output's mask, whichever its type, or nil.
func idsOf(batch *augment.Batch, o *output) []int32 {
	ids := slices.Clone(valuesOf[int32](batch, o, "mask"))
	for _, id := range valuesOf[uint16](batch, o, "mask") {
		ids = append(ids, int32(id))
	}
	for _, id := range valuesOf[uint8](batch, o, "mask") {
		ids = append(ids, int32(id))
	}
	return ids
}

func (v *Viewer) objects(batch *augment.Batch, o *output) (objects []Object) {
	boxes, labels := valuesOf[float32](batch, o, "boxes"), valuesOf[int32](batch, o, "box_labels")
	for i, valid := range valuesOf[bool](batch, o, "box_valid") {
		if box, label := boxes[4*i:], int(labels[i]); valid {
			objects = append(objects, Object{box[0], box[1], box[2], box[3], label, v.className(label), v.keypoints(batch, o, i), v.boxMask(batch, o, i)})
		}
	}
	return objects
}

// boxMask returns a box's mask, in a colour of its slot's so that objects of one class stand apart.
func (v *Viewer) boxMask(batch *augment.Batch, o *output, box int) *Mask {
	side := v.targets.Boxes.MaskSize
	if side == 0 {
		return nil
	}
	mask := &Mask{Size: raster.Size{H: side, W: side}, Fill: -1}
	for _, inside := range valuesOf[uint8](batch, o, "box_masks")[box*side*side:][:side*side] {
		mask.IDs = append(mask.IDs, int32(inside)*int32(box+1))
	}
	return mask
}

func (v *Viewer) keypoints(batch *augment.Batch, o *output, box int) (seen []Keypoint) {
	target := v.targets.Keypoints
	if target == nil {
		return nil
	}
	sides := make([]Side, target.Count)
	for _, pair := range target.FlipPairs {
		sides[pair[0]], sides[pair[1]] = FirstOfPair, SecondOfPair
	}
	joints := valuesOf[float32](batch, o, "keypoints")[3*box*target.Count:]
	for j, side := range sides {
		if joint := joints[3*j:]; joint[2] > 0 {
			seen = append(seen, Keypoint{joint[0], joint[1], side})
		}
	}
	return seen
}
