package dataset

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/fixpix/fixpix/internal/base/setting"
)

// A Choice says which samples of a data set are taken, and how often a loader draws each. Its
// fields apply in their order. None depends on a seed, so every host makes the same choice.
type Choice struct {
	// Where keeps the samples that meet every condition.
	Where []Condition

	// Holdout sets this share of each class of the training split aside, as the split "val".
	// The rest is the split "train".
	Holdout float64

	// PerBox makes a sample of each box, for top-down pose and for classifying crops. Its label is the box's
	// class, its run-time argument "box" is the box in pixels, and its other objects are gone. Crowds, empty
	// boxes, and boxes without a labelled keypoint if keypoints are declared, are passed over. A condition on
	// "label" is about the boxes' classes, and applies after this.
	PerBox bool

	// Indexes, unless nil, takes these of the samples, in this order.
	Indexes []int

	// WeightColumn names a column of weights, and Weights has one for each sample that is left.
	WeightColumn string
	Weights      []float64

	// Balance scales the weights so that every class of a source comes equally often.
	// Samples with no label keep their share.
	Balance bool

	// Mix has a weight for each path or source that is given: its share of an epoch, whatever its size.
	Mix []float64
}

var (
	whereOption   = setting.Flag("Choice.Where", "where", "")
	holdoutOption = setting.Flag("Choice.Holdout", "holdout", "")
	indexesOption = setting.Flag("Choice.Indexes", "indexes", "")
	columnOption  = setting.Flag("Choice.WeightColumn", "weight-column", "")
	weightsOption = setting.Flag("Choice.Weights", "weights", "")
	balanceOption = setting.Flag("Choice.Balance", "balance", "")
	mixOption     = setting.Flag("Choice.Mix", "mix", "")
)

// Weighs reports whether the choice gives the samples weights.
func (c *Choice) Weighs() bool {
	return c.WeightColumn != "" || c.Weights != nil || c.Balance || c.Mix != nil
}

// conditions parts those that are about stored samples from those about their boxes.
func (c *Choice) conditions() (ofImages, ofBoxes []Condition) {
	for _, condition := range c.Where {
		if c.PerBox && condition.Column == "label" {
			ofBoxes = append(ofBoxes, condition)
		} else {
			ofImages = append(ofImages, condition)
		}
	}
	return ofImages, ofBoxes
}

// columns returns the names of the columns that the choice goes by.
func (c *Choice) columns() (names []string) {
	ofImages, _ := c.conditions()
	for _, condition := range ofImages {
		names = append(names, condition.Column)
	}
	if c.WeightColumn != "" {
		names = append(names, c.WeightColumn)
	}
	return distinct(names)
}

// checkChoice refuses what is wrong with the choice whatever the data, which has so many sources.
func (o *Options) checkChoice(sources int) error {
	switch {
	case o.Holdout == 0:
	case !(o.Holdout > 0 && o.Holdout < 1):
		return setting.Errorf("%v must be a share between 0 and 1, such as 0.2, not %v", holdoutOption, o.Holdout)
	case !slices.Contains([]string{"train", "val"}, o.sideOfHoldout()):
		return setting.Errorf("%v makes the splits train and val, so it cannot go with %v", holdoutOption, splitOption(o.Split))
	}
	if name, given := o.Fields["boxes"]; o.PerBox && given && name == "" {
		return setting.Errorf("%v needs boxes, so it cannot go with %v", perBoxOption, fieldOption("boxes", ""))
	}
	if o.Mix == nil {
		return nil
	}
	if len(o.Mix) != sources {
		return setting.Errorf("%v needs a weight for each source: it has %d, for %d", mixOption, len(o.Mix), sources)
	}
	return inOption(mixOption, CheckWeights(o.Mix, sources))
}

// storedSplit returns the split to read. A holdout is cut from the default one.
func (o *Options) storedSplit() string {
	if o.Holdout != 0 {
		return ""
	}
	return o.Split
}

func inOption(option setting.Option, err error) error {
	if err == nil {
		return nil
	}
	return setting.Errorf("%v: %w", option, err)
}

// choose returns the samples of s that the options choose. sizes has the length of each source that was given.
func (o *Options) choose(ctx context.Context, s *Set, sizes []int) (_ *Set, err error) {
	var catalog Catalog
	if o.Where != nil || o.Holdout != 0 || o.WeightColumn != "" || o.Balance {
		if catalog, err = s.Catalog(ctx, o.columns()); err != nil {
			return nil, err
		}
	}
	narrow := func(option setting.Option, indexes []int, err error) error {
		if err == nil {
			s, err = s.selected(indexes)
		}
		if err == nil {
			catalog = catalog.of(indexes)
		}
		return inOption(option, err)
	}
	meet := func(conditions []Condition) error {
		if len(conditions) == 0 {
			return nil
		}
		indexes, err := s.meeting(conditions, catalog)
		return narrow(whereOption, indexes, err)
	}
	all, unit := s.Len(), "samples"
	ofImages, ofBoxes := o.conditions()
	if err := meet(ofImages); err != nil {
		return nil, err
	}
	if o.Holdout != 0 {
		indexes, err := s.holdOut(catalog, o.Holdout, o.sideOfHoldout() == "val")
		if err := narrow(holdoutOption, indexes, err); err != nil {
			return nil, err
		}
		s.description.Split = fmt.Sprintf("%s of a holdout of %v", o.sideOfHoldout(), o.Holdout)
	}
	if o.PerBox {
		s.notePassed(all, "images")
		var images []int
		if s, images, err = s.perBox(ctx); err != nil {
			return nil, inOption(perBoxOption, err)
		}
		catalog, all, unit = catalog.of(images), s.Len(), "boxes"
		catalog.Labels = s.boxLabels()
		if err := meet(ofBoxes); err != nil {
			return nil, err
		}
	}
	if o.Indexes != nil {
		if err := narrow(indexesOption, o.Indexes, nil); err != nil {
			return nil, err
		}
	}
	s.notePassed(all, unit)
	if o.Weighs() {
		s.description.Weights, err = o.weigh(s, catalog, sizes)
	}
	return s, err
}

// notePassed says how many of all the samples s lacks, if any.
func (s *Set) notePassed(all int, unit string) {
	if d := &s.description; s.Len() < all {
		d.PassedOver = append(slices.Clip(d.PassedOver), humanize.Comma(int64(all-s.Len()))+" of the "+humanize.Comma(int64(all))+" "+unit)
	}
}
