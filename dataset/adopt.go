package dataset

import (
	"context"
	"errors"
)

// Adopt returns a source of your own as [Options.Open] would return files: its labels are numbered
// and its masks are checked by the options, and any error but an [ErrStorage] is a bad sample.
func (o Options) Adopt(ctx context.Context, source Source) (*Set, error) {
	if o.Format != "" || o.Split != "" {
		return nil, errors.New("a format or a split chooses among files, and this source has none: give the part that you want")
	}
	opening, err := o.start(ctx)
	if err != nil {
		return nil, err
	}
	set, err := Concat(o.Labels, source)
	if err != nil {
		return nil, err
	}
	if set.opened = opening.request; opening.needsMask() {
		return set, set.checkMasks(ctx, o.Targets.Mask)
	}
	return set, nil
}

// SetLabels gives a record several labels. The [Set] that reads it numbers them, and makes them the
// extra multi_hot, of that width.
func SetLabels(rec *Record, labels []int32, width int) {
	setExtra(rec, multiHot, several{labels, width})
}
