package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/base/setting"
)

// Adopt returns sources of your own as [Options.Open] would return files: their labels are numbered, their
// masks are checked and their samples are chosen by the options, and any error but an [ErrStorage] is a bad sample.
func (o Options) Adopt(ctx context.Context, sources ...Source) (*Set, error) {
	if o.Format != "" || o.storedSplit() != "" {
		return nil, errors.New("a format or a split chooses among files, and this source has none: give the part that you want")
	}
	if o.Holdout != 0 && slices.ContainsFunc(sources, func(s Source) bool { return s != nil && Describe(s).PerBox }) {
		return nil, setting.Errorf("%v would part the boxes of an image: give it together with %v", holdoutOption, perBoxOption)
	}
	if err := o.checkChoice(len(sources)); err != nil {
		return nil, err
	}
	opening, err := o.start(ctx)
	if err != nil {
		return nil, err
	}
	set, err := Concat(o.Labels, sources...)
	if err != nil {
		return nil, err
	}
	if set.opened, set.sizes = opening.request, opening.sizes; opening.needsMask() {
		if err := set.checkMasks(ctx, o.Targets.Mask); err != nil {
			return nil, err
		}
	}
	sizes, classes := make([]int, len(sources)), make([]mixedClasses, len(sources))
	for i, source := range sources {
		d := Describe(source)
		sizes[i], classes[i] = d.Samples, mixedClasses{fmt.Sprint("source ", i+1), d.Classes, nil, d.Targets}
	}
	if o.Mix != nil {
		if err := opening.checkClassesMatch(classes); err != nil {
			return nil, err
		}
	}
	return o.choose(ctx, set, sizes)
}

// SetLabels gives a record several labels. The [Set] that reads it numbers them, and makes them the
// extra multi_hot, of that width.
func SetLabels(rec *Record, labels []int32, width int) {
	setExtra(rec, multiHot, several{labels, width})
}
