package dataset

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// A supply is what a reading's samples have beside their images.
type supply struct {
	gives  []string // "labels", "mask", "boxes", "keypoints", and the names of extras and further images
	joints int      // keypoints in each box; 0 if it is not known
	args   bool     // its samples may have any run-time arguments
	stored []string // the names of its columns or features, if a field could choose among them
}

// give notes some targets, if a condition holds.
func (s *supply) give(condition bool, names ...string) {
	for _, name := range names {
		if condition && !slices.Contains(s.gives, name) {
			s.gives = append(s.gives, name)
		}
	}
}

// missing returns the first declared target that is not given, or "". A step may make a further image, so
// those count only if the caller has left out the ones that steps make.
func (s *supply) missing(r *request, images bool) string {
	if r.targets == nil {
		return ""
	}
	var declared supply
	declared.give(r.needsMask(), "mask")
	declared.give(r.wantsBoxes(), "boxes")
	declared.give(r.needsBoxMasks(), boxMasks)
	declared.give(r.wantsBoxes() && r.joints() > 0, "keypoints")
	for _, extra := range r.boxExtras() {
		declared.give(r.wantsBoxes(), extra.Name)
	}
	for _, extra := range r.targets.Extras {
		declared.give(true, extra.Name)
	}
	for _, image := range r.targets.Images {
		declared.give(images, image.Name)
	}
	if i := slices.IndexFunc(declared.gives, func(name string) bool { return !slices.Contains(s.gives, name) }); i >= 0 {
		return declared.gives[i]
	}
	return ""
}

// lacks returns the error for a declared target that a reading cannot give.
func (s *supply) lacks(title string, r *request, images bool) error {
	name := s.missing(r, images)
	if name == "" {
		if r.wantsBoxes() && r.joints() > 0 && s.joints > 0 && r.joints() != s.joints {
			return fmt.Errorf("the recipe declares %d keypoints, but the source has %d for each box", r.joints(), s.joints)
		}
		return nil
	}
	err := fmt.Errorf("the recipe declares the target %q, but read as %s, the source has none", name, title)
	if name == "boxes" && r.perBox {
		err = setting.Errorf("%v makes a sample of each box, but read as %s, the source has none", perBoxOption, title)
	}
	switch {
	case name == boxMasks:
		return fmt.Errorf("%w: targets.boxes.mask_size needs polygons, run lengths or VOC's SegmentationObject", err)
	case name == "caption" && !r.isText(name):
		return fmt.Errorf("%w of numbers: for text, declare it with dtype: text and max_bytes", err)
	case s.stored != nil && name != "keypoints":
		err = fmt.Errorf("%w: %w", err, whichField(s.stored, name))
	case r.isText(name):
		return setting.Errorf("%w: put each image's text in a file of the same name beside it, and give its extension, as in %v", err, fieldOption(name, "txt"))
	case name == "mask":
		return setting.Errorf("%w: if the masks are files, give their folder with %v", err, masksOption)
	}
	if name == "boxes" && !r.perBox {
		return setting.Errorf("%w. To run without boxes, give %v", err, fieldOption("boxes", ""))
	}
	return err
}

// lacksArgs returns the error for run-time arguments that a reading cannot give.
func (s *supply) lacksArgs(title string, names []string) error {
	if s.args || len(names) == 0 {
		return nil
	}
	err := fmt.Errorf("the recipe takes the run-time argument %q, but read as %s, the source has none", names[0], title)
	if names[0] == sample.BoxArg {
		return setting.Errorf("%w: to make a sample of each of its boxes, give %v", err, perBoxOption)
	}
	return fmt.Errorf("%w: store it in .npz files, or give the step a constant", err)
}

// Check reports whether the sources that [Open] made of files can give what a pipeline needs.
// It reads a few masks to see that they hold ids.
func (s *Set) Check(ctx context.Context, needs augment.Needs) error {
	if s.description.PerBox {
		if needs.OneBox != nil {
			return needs.OneBox
		}
		needs.Args = where(needs.Args, func(name string) bool { return name != sample.BoxArg })
	}
	targets := needs.Targets
	for _, p := range s.parts {
		if inner, ok := p.Source.(*Set); ok {
			if err := inner.Check(ctx, needs); err != nil {
				return err
			}
		}
	}
	for _, o := range s.origins {
		err := o.lacks(o.title, &request{targets: targets, fields: s.opened.fields}, true)
		if err != nil && s.opened.targets == nil {
			err = fmt.Errorf("%w (it was opened without Options.Targets, which choose among annotations)", err)
		}
		if err = cmp.Or(err, o.lacksArgs(o.title, needs.Args)); err != nil {
			return in(o.path, err)
		}
	}
	if s.origins == nil || targets == nil || s.opened.needsMask() && s.opened.targets.Mask == targets.Mask {
		return nil
	}
	return s.checkMasks(ctx, targets.Mask)
}

// maxMasksTried is how many masks may show nothing before the rest are given the benefit of the doubt.
const maxMasksTried = 128

// checkMasks refuses stored masks if none of a spread of them shows an object. One alone proves
// nothing: it may well hold only the background, and pixels to be ignored.
func (s *Set) checkMasks(ctx context.Context, target *augment.MaskTarget) (refusal error) {
	if target == nil || len(target.Colors) > 0 {
		return nil
	}
	var rec Record
	for _, i := range spread(s.Len(), maxMasksTried) {
		rec.Reset()
		if err := s.Read(ctx, i, &rec); ctx.Err() != nil || errors.Is(err, ErrStorage) {
			return in(rec.Name, errors.Join(ctx.Err(), err))
		}
		shows, why := showsObject(&rec, target)
		if shows {
			return nil
		}
		if refusal == nil && why != nil {
			refusal = fmt.Errorf("the mask of %s, like the others: %w", rec.Name, why)
		}
	}
	return refusal
}

// showsObject reports whether a record's mask has an id other than the background's and the fill's. If it seems
// meant to, the error says why it has not.
func showsObject(rec *Record, target *augment.MaskTarget) (bool, error) {
	if len(rec.EncodedMask) == 0 {
		return rec.Mask != nil, nil
	}
	threshold, cut := target.Threshold.Constant()
	read := decode.Mask
	if cut {
		read = decode.MaskLevels
	}
	mask, err := read(rec.EncodedMask, decode.Options{})
	if err != nil {
		if isPicture(rec.EncodedMask) && errors.Is(err, decode.ErrUnsupported) {
			return false, err
		}
		return false, nil // a bad sample
	}
	var most int
	for i, last := 0, 0; i < len(mask.Pix); i += mask.DType.Size() {
		value := int(mask.Pix[i])
		if mask.DType == raster.Uint16 {
			value = int(binary.NativeEndian.Uint16(mask.Pix[i:]))
		}
		if value == last {
			continue
		}
		_, remapped := target.Remap[value]
		if cut && value >= threshold || !cut && value != 0 && (value != fillOf(target) || remapped) {
			return true, nil
		}
		most, last = max(most, value), value
	}
	switch {
	case most == 0:
		return false, nil
	case cut:
		return false, fmt.Errorf("no value reaches targets.mask.threshold, %d: the greatest is %d", threshold, most)
	}
	return false, fmt.Errorf("it holds only 0 and %d, which is the id of padding (targets.mask.fill): "+
		"set the recipe's targets.mask.threshold, such as 128, to make it 0 and 1", most)
}

func fillOf(target *augment.MaskTarget) int {
	if fill, set := target.Fill.Constant(); set {
		return fill
	}
	return 255
}

// givesClasses reports whether the numbers of the classes can reach a batch.
func (s *supply) givesClasses() bool {
	return slices.ContainsFunc(s.gives, func(name string) bool {
		return name == "labels" || name == "boxes" || name == "mask" || name == multiHot
	})
}
