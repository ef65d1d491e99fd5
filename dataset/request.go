package dataset

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/base/suggest"
)

// A request is what the caller wants of each sample.
type request struct {
	targets *augment.Targets // nil for all that there is
	fields  map[string]string
	classes *classList // the caller's

	choiceColumns []string // that a [Choice] goes by

	perBox, ignoreOrientation bool
}

// roles are the keys of [Options.Fields] that are not the names of targets.
var roles = []string{"image", "label", "mask", "boxes", "box_labels", "split"}

// declines reports whether the caller has given a role the empty name.
func (r *request) declines(role string) bool {
	name, given := r.fields[role]
	return given && name == ""
}

func (r *request) needsMask() bool { return r.targets != nil && r.targets.Mask != nil }
func (r *request) wantsMask() bool { return (r.targets == nil || r.needsMask()) && !r.declines("mask") }

func (r *request) wantsBoxes() bool {
	return (r.targets == nil || r.targets.Boxes != nil) && !r.declines("boxes")
}

// joints returns how many keypoints the pipeline declares for each box.
func (r *request) joints() int {
	if r.targets == nil || r.targets.Keypoints == nil {
		return 0
	}
	return r.targets.Keypoints.Count
}

// namedTargets returns the names of the extras and the further images to look for. Without
// targets, each of the other keys of the fields may be either.
func (r *request) namedTargets() (extras, images []string) {
	if r.targets == nil {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.fields)), func(name string) bool { return slices.Contains(roles, name) })
		return names, names
	}
	for _, extra := range slices.Concat(r.targets.Extras, r.boxExtras()) {
		extras = append(extras, extra.Name)
	}
	if r.perBox && !slices.Contains(extras, isCrowd) {
		extras = append(extras, isCrowd)
	}
	for _, image := range r.targets.Images {
		images = append(images, image.Name)
	}
	return extras, images
}

func (r *request) boxExtras() []augment.Extra {
	if r.targets == nil || r.targets.Boxes == nil {
		return nil
	}
	return r.targets.Boxes.Extras
}

// extra returns the declaration of one of a sample's extras.
func (r *request) extra(name string) (e augment.Extra, declared bool) {
	if r.targets != nil {
		if i := slices.IndexFunc(r.targets.Extras, func(e augment.Extra) bool { return e.Name == name }); i >= 0 {
			return r.targets.Extras[i], true
		}
	}
	return e, false
}

func (r *request) checkRoles() error {
	extras, images := r.namedTargets()
	known := slices.Concat(roles, extras, images)
	if r.needsBoxMasks() {
		known = append(known, boxMasks)
	}
	for _, role := range slices.Sorted(maps.Keys(r.fields)) {
		if !slices.Contains(known, role) {
			return fmt.Errorf("%w; any other must be declared in the recipe's targets.extras or targets.images", suggest.Unknown("field", role, known))
		}
	}
	return nil
}

// field returns the name under which a sample stores a role: the user's choice, which must
// be there, or else the first usual one that is. It is empty if there is none.
func field[V any](chosen map[string]string, stored map[string]V, role string, usual ...string) (string, error) {
	name, given := chosen[role]
	if _, there := stored[name]; given && name != "" && !there {
		return "", fmt.Errorf("the %s should be in %q, but there is only %.60q", role, name, slices.Sorted(maps.Keys(stored)))
	}
	if given {
		return name, nil
	}
	for _, name := range usual {
		if _, there := stored[name]; there {
			return name, nil
		}
	}
	return "", nil
}

// whichField is the error when a role is not where it usually is.
func whichField(stored []string, role string) error {
	const question = "which of %.60q holds the %s? Say so with %v"
	if role == "label" {
		return setting.Errorf(question+", or %v if none does", stored, role, fieldOption(role, "NAME"), fieldOption(role, ""))
	}
	return setting.Errorf(question, stored, role, fieldOption(role, "NAME"))
}

// wantsInstances reports whether masks are to number objects, and not classes.
func (r *request) wantsInstances() (bool, error) {
	kind, kinds := r.fields["mask"], []string{"classes", "instances"}
	if kind != "" && !slices.Contains(kinds, kind) {
		return false, suggest.Unknown("kind of mask", kind, kinds)
	}
	return kind == "instances", nil
}
