package dataset

import (
	"slices"

	"github.com/fixpix/fixpix/internal/format/coco"
)

// noCategory is the id of a label that stands for no category.
const noCategory = -1

// categoryIDs returns the ids of some categories, or nil unless all are numbers from 0 up.
func categoryIDs(categories []coco.Category) (ids []int64) {
	for _, c := range categories {
		if c.ID.Text != "" || c.ID.Number < 0 {
			return nil
		}
		ids = append(ids, c.ID.Number)
	}
	return ids
}

// joinCategoryIDs returns the id of each of a set's labels, or nil if its sources disagree on one.
func joinCategoryIDs(parts []part, sources []Description, classes *classList) (ids []int64) {
	const maxOffset = 1 << 20 // beyond which the table would be all gaps
	for n, d := range sources {
		for stored, id := range d.CategoryIDs {
			label, err := parts[n].label(stored)
			if id == noCategory || err != nil || classes.offset > maxOffset {
				continue
			}
			if short := max(label+1, len(classes.names)+classes.offset) - len(ids); short > 0 {
				ids = append(ids, slices.Repeat([]int64{noCategory}, short)...)
			}
			if ids[label] != noCategory && ids[label] != id {
				return nil
			}
			ids[label] = id
		}
	}
	return ids
}
