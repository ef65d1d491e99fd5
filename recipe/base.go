package recipe

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/format/modelconfig"
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/raster"
)

// A baseName is a preset's name or a model's path.
type baseName string

func readBaseName(n node) (baseName, error) {
	if !n.isScalar() || n.Value == "" {
		return "", n.mustBe("a preset's name or a model's folder")
	}
	return baseName(n.Value), nil
}

// open finds a base. A relative path starts at dir.
func (b baseName) open(dir string) (source, error) {
	path := string(b)
	preset, unknown := Preset(path)
	if unknown == nil {
		return source{name: path, text: preset}, nil
	}
	if !filepath.IsAbs(path) && !storage.IsAddress(path) {
		path = filepath.Join(dir, path)
	}
	s, err := openSource(path)
	if err == nil && s.model == nil {
		err = inFile(path, modelconfig.ErrNotModel)
	}
	return s, notFound(string(b), err, unknown)
}

// extend reads the recipe again, over its base: the keys that it gives replace the base's, and its steps come first.
func (s *source) extend(root node, own *Recipe, backend string) (*Recipe, error) {
	atBase := node{path: "base", line: own.lines["base"]}
	from, err := own.base.open(filepath.Dir(s.name))
	if err != nil {
		return nil, atBase.fail(err)
	}
	base, err := from.read(backend)
	if err != nil {
		return nil, atBase.fail(err)
	}
	ops, doc := defaultsOf(own.version), base.document()
	if size, ok := finalSize(base.Config); ok {
		ops["random_resized_crop"] = augment.RandomResizedCrop{Size: augment.Const(size)}
		ops["random_crop"] = augment.RandomCrop{Size: augment.Const(size)}
		ops["scale_jitter"] = augment.ScaleJitter{Size: augment.Const(size)}
		crop := ops["crop_and_resize"].(augment.CropAndResize)
		crop.Size = augment.Const(size)
		ops["crop_and_resize"] = crop
	}
	doc.Steps = nil
	r, err := readDocument(root, doc, ops)
	if err != nil {
		return nil, err
	}
	if err := checkSize(r.Config, base.Config); err != nil {
		return nil, node{path: "steps", line: r.lines["steps"]}.fail(err)
	}
	r.Steps = joinSteps(r.Config, base.Config)
	if from.model != nil && from.model.ReducesLabels() {
		reduceLabels(r.Targets.Mask)
	}
	return r, nil
}

// checkSize refuses steps that resize to another size than the base's, which its own steps would then undo.
func checkSize(own, base augment.Config) error {
	own.Input.Size, own.Eval, base.Eval = augment.Arg[raster.Size]{}, false, false
	got, fixed := finalSize(own)
	want, hasOne := finalSize(base)
	if fixed && hasOne && got != want && slices.ContainsFunc(own.Steps, isResizing) {
		return fmt.Errorf("they end on %v, which the base would turn into %v: end on that, or edit a copy of the base", got, want)
	}
	return nil
}

// joinSteps returns a recipe's own steps and then its base's. In a mode in which the former end on the
// base's size, they take the place of the base's up to its scaling.
func joinSteps(own, base augment.Config) []augment.Op {
	for i, op := range own.Steps {
		if randomInEvaluation(op) {
			own.Steps[i] = augment.TrainingOnly{Steps: []augment.Op{op}}
		}
	}
	own.Input.Size = augment.Arg[raster.Size]{} // the steps themselves must fix it
	needsBase := func(eval bool) bool {
		own.Eval, base.Eval = eval, eval
		got, fixed := finalSize(own)
		want, _ := finalSize(base)
		return !fixed || got != want
	}
	training, eval := needsBase(false), needsBase(true)
	scaling := slices.IndexFunc(base.Steps, isScaling)
	if scaling < 0 {
		scaling = len(base.Steps)
	}
	return slices.Concat(own.Steps, inModes(base.Steps[:scaling], training, eval), base.Steps[scaling:])
}

// randomInEvaluation tells the random steps that still crop, resize or need a size in evaluation.
func randomInEvaluation(op augment.Op) bool {
	switch op.(type) {
	case augment.RandomResizedCrop, augment.RandomCrop, augment.RandomResize, augment.ScaleJitter,
		augment.OneOf, augment.RandomApply, augment.Mosaic, augment.MixUp, augment.CutMix:
		return true
	}
	return false
}

func isResizing(op augment.Op) bool {
	switch op.(type) {
	case augment.Resize, augment.RandomResizedCrop, augment.Letterbox, augment.ScaleJitter, augment.CropAndResize:
		return true
	}
	return false
}

// isScaling tells the steps that turn pixels into a model's values.
func isScaling(op augment.Op) bool {
	switch op.(type) {
	case augment.ToBGR, augment.Rescale, augment.Normalize, augment.Standardize:
		return true
	}
	return false
}

// inModes returns steps that act only in the chosen modes.
func inModes(steps []augment.Op, training, eval bool) (kept []augment.Op) {
	for _, op := range steps {
		_, trainingOnly := op.(augment.TrainingOnly)
		_, evalOnly := op.(augment.EvalOnly)
		switch inTraining, inEval := training && !evalOnly, eval && !trainingOnly; {
		case inTraining && (inEval || trainingOnly), inEval && evalOnly:
			kept = append(kept, op)
		case inTraining:
			kept = append(kept, augment.TrainingOnly{Steps: []augment.Op{op}})
		case inEval:
			kept = append(kept, augment.EvalOnly{Steps: []augment.Op{op}})
		}
	}
	return kept
}

// finalSize returns the size of whole image that the steps end on, if they fix one.
func finalSize(c augment.Config) (raster.Size, bool) {
	c.Output = augment.Output{}
	p, err := augment.NewVarying(c)
	if err != nil || len(c.Branches) > 0 || p.Buckets() != nil || p.Varies() && !p.HasCrops() {
		return raster.Size{}, false
	}
	specs := p.Specs(1)
	if slices.ContainsFunc(specs, func(s augment.Spec) bool { return s.Name == "patch_grid" || s.Name == "tile_grid" }) {
		return raster.Size{}, false
	}
	shape := specs[0].Shape // ends on height, width and channels
	return raster.Size{H: shape[len(shape)-3], W: shape[len(shape)-2]}, true
}

// reduceLabels follows transformers' do_reduce_labels, unless the mask says itself what its ids are.
func reduceLabels(mask *augment.MaskTarget) {
	if mask == nil || mask.Remap != nil || mask.Colors != nil || mask.Threshold.IsSet() {
		return
	}
	const void = 255
	mask.Remap = map[int]int{0: void}
	for id := 1; id < void; id++ {
		mask.Remap[id] = id - 1
	}
}
