package dataset

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/fixpix/fixpix/internal/base/setting"
)

// contents is what some samples of a shard were seen to hold.
type contents struct {
	fields  []string
	labels  []string // the fields that are named like labels, and were not taken for them
	folders []string // that a tar file's samples are in
}

// hiddenLabels returns the error for samples that gave no labels, but seem to have some.
func (c *contents) hiddenLabels() error {
	if c.labels != nil {
		return whichField(distinct(c.labels), "label")
	}
	if folders := distinct(c.folders); len(folders) > 1 && !allOf(folders, isStorage) {
		return setting.Errorf("its images are in folders, such as %.80q, but those of a tar file are not classes or splits: unpack it, or give %v for no labels",
			folders[:2], fieldOption("label", ""))
	}
	return nil
}

// probe finds what a reading gives, where only its samples can tell. It reads a few from all over, and more
// while a declared target is missing. It is an error if none can be read.
func (o *opening) probe(r *reading, seen *contents) (first error) {
	var ends []int
	for _, s := range r.sources {
		ends = append(ends, s.Len())
		if n := len(ends); n > 1 {
			ends[n-1] += ends[n-2]
		}
	}
	var rec Record
	good, boxes := false, false
	for round, n := range []int{maxSniffed, 64 * maxSniffed} {
		for _, i := range spread(r.len(), n) {
			if good && (o.targets != nil || round > 0) && r.missing(o.request, false) == "" && (round > 0 || slices.Contains(r.gives, "labels")) {
				return nil
			}
			rec.Reset()
			which, i := locate(ends, i)
			var err error
			if f, ok := r.sources[which].(*shardFile); ok {
				err = f.read(o.ctx, i, &rec, seen)
			} else {
				err = r.sources[which].Read(o.ctx, i, &rec)
			}
			if o.ctx.Err() != nil || errors.Is(err, ErrStorage) {
				return in(rec.Name, err)
			}
			if seen != nil || len(r.sources) > 1 { // or else the caller names the one file
				err = in(rec.Name, err)
			}
			if first = cmp.Or(first, err); err == nil {
				good, boxes = true, boxes || len(rec.Boxes) > 0
				r.giveAll(&rec)
			}
		}
		if !good {
			return first
		}
	}
	for _, extra := range o.boxExtras() { // of boxes that were not met
		r.give(!boxes, extra.Name)
	}
	r.give(!boxes && o.joints() > 0, "keypoints")
	return nil
}

// giveAll notes what a record has.
func (s *supply) giveAll(rec *Record) {
	_, labelled := rec.Label.Constant()
	s.give(labelled, "labels")
	s.give(rec.Mask != nil || len(rec.EncodedMask) > 0, "mask")
	s.give(rec.Boxes != nil, "boxes")
	s.give(rec.BoxMasks != nil, boxMasks)
	s.give(rec.Keypoints != nil, "keypoints")
	s.give(true, slices.Sorted(maps.Keys(rec.Extras))...)
	s.give(true, slices.Sorted(maps.Keys(rec.EncodedImages))...)
}
