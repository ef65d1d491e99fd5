package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/recipe"
)

// fedArrays names the arrays beside the image that may feed a model's inputs.
func fedArrays(inputs []augment.Spec, chosen map[string]string) []string {
	fed := slices.Collect(maps.Values(chosen))
	for _, in := range inputs {
		if len(inputs) > 1 && chosen[in.Name] == "" {
			fed = append(fed, in.Name)
		}
	}
	return fed
}

// targetsOf adds the target that each of a branch's arrays holds: "mask" for "low_mask".
func targetsOf(arrays []string, branches []augment.Branch) []string {
	all := slices.Clone(arrays)
	for _, array := range arrays {
		for _, b := range branches {
			if target, ok := strings.CutPrefix(array, b.Name+"_"); ok {
				all = append(all, target)
			}
		}
	}
	return all
}

// forInference returns a recipe without the targets that only training needs, and the same
// with just those that the source must give: the ones whose arrays are fed to the model.
func forInference(r recipe.Recipe, fed []string) (run, read *recipe.Recipe) {
	isFed := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(fed, name) })
	}
	fedExtras := func(extras []augment.Extra) []augment.Extra {
		return slices.DeleteFunc(slices.Clone(extras), func(e augment.Extra) bool { return !isFed(e.Name) })
	}
	declared, source := r.Targets, r
	source.Targets = augment.Targets{Extras: fedExtras(declared.Extras)}
	if isFed("mask") {
		source.Targets.Mask = declared.Mask
	}
	if isFed("keypoints") {
		source.Targets.Keypoints = declared.Keypoints
	}
	r.Targets = source.Targets
	if declared.Boxes != nil { // they stay declared, since that changes how a rotation is filled
		boxes := *declared.Boxes
		boxes.Extras, r.Targets.Boxes = fedExtras(boxes.Extras), &boxes
		if !isFed("box_masks", "box_mask_valid") {
			boxes.MaskSize = 0
		}
		if len(boxes.Extras) > 0 || boxes.MaskSize > 0 || isFed("boxes", "box_labels", "box_valid", "boxes_lost", "keypoints") {
			source.Targets.Boxes = &boxes
		}
	}
	for _, image := range declared.Images {
		if isHalf(r.Steps, image.Name) {
			r.Targets.Images = append(r.Targets.Images, image)
		} else if isFed(image.Name) {
			r.Targets.Images, source.Targets.Images = append(r.Targets.Images, image), append(source.Targets.Images, image)
		}
	}
	return &r, &source
}

// openSource opens the source for what is fed to the model, and passes over its other fields.
func (f *inferFlags) openSource(paths, declared, fed []string) (*dataset.Set, error) {
	fields := map[string]string{}
	for role, name := range f.source.Dataset.Fields {
		if slices.Contains(fed, role) || !slices.Contains(declared, role) {
			fields[role] = name
		}
	}
	if _, given := fields["label"]; !given && !slices.Contains(fed, "label") {
		fields["label"] = "" // or else a list would ask which of its columns is the label
	}
	f.source.Dataset.Fields = fields
	return f.source.Open(f.reading, paths)
}

// namedTargets returns the names of the extras and the further images.
func namedTargets(t *augment.Targets) (names []string) {
	extras := t.Extras
	if t.Boxes != nil {
		extras = slices.Concat(extras, t.Boxes.Extras)
	}
	for _, extra := range extras {
		names = append(names, extra.Name)
	}
	for _, image := range t.Images {
		names = append(names, image.Name)
	}
	return names
}

// isHalf reports whether a further image is cut from the main one.
func isHalf(steps []augment.Op, name string) bool {
	return slices.ContainsFunc(steps, func(op augment.Op) bool {
		split, ok := op.(augment.SplitPair)
		return ok && split.Target == name
	})
}
