package augment

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/internal/sample"
)

// This file refuses a sample that stands for one box, if its row would be of something else.

// checkOneBox comes before the step is built.
func (op *CropAndResize) checkOneBox(b *builder) {
	if name, _ := op.Box.Variable(); name != sample.BoxArg {
		return
	}
	switch b.findsBox = true; {
	case cmp.Or(op.Format, YXYX) != YXYX || op.Normalized:
		b.refuseOneBox(fmt.Errorf("%s: a sample of one box gives it as yxyx in pixels, whatever the data set stores: leave out format and normalized", b.path))
	case b.movedBy != "":
		b.refuseOneBox(fmt.Errorf("%s: the sample's box is in the source's pixels, which %s moves: put that step after this one", b.path, b.movedBy))
	}
}

func (b *builder) refuseOneBox(why error) {
	b.oneBoxRefusal = cmp.Or(b.oneBoxRefusal, why)
	b.argChecks = append(b.argChecks, func(s Sample) error {
		if s.OneBox {
			return why
		}
		return nil
	})
}

// requireSignOfOneBox comes after all the steps.
func (b *builder) requireSignOfOneBox() {
	targets := &b.config.Targets
	if b.findsBox || targets.Boxes != nil {
		return
	}
	why := errors.New("the sample stands for one box, which the recipe neither crops to nor declares: " +
		"start with a step such as crop_and_resize: {box: {arg: box}, size: 224}")
	if targets.Mask == nil {
		b.refuseOneBox(why)
		return
	}
	b.argChecks = append(b.argChecks, func(s Sample) error {
		if s.OneBox && s.Instances == 0 { // a mask of instances shows which is meant
			return why
		}
		return nil
	})
}
