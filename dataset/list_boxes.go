package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
)

// settleBoxFormat lets the recipe say what the columns' names do not.
func (l *list) settleBoxFormat(r *listRows) error {
	var recipe augment.BoxTarget
	if l.targets != nil {
		recipe = *l.targets.Boxes
	}
	normalized, err := areNormalized(r.boxes)
	if err != nil && !recipe.InputNormalized {
		return err
	}
	r.format, r.normalized = l.boxFormat, normalized || recipe.InputNormalized
	switch vague := l.boxNamesAreVague(); {
	case recipe.InputFormat != "" && (vague || r.format == ""):
		r.format = recipe.InputFormat
	case vague && r.normalized && l.boxFormat != "":
		return fmt.Errorf("%s runs from 0 to 1, and so could be a box's corner or its centre: say which with targets.boxes.input_format in the recipe, as xywh or cxcywh",
			l.boxes[0].Name)
	case len(l.boxes) == 1 && l.boxFormat != "" && l.parquet == nil && lookLikeCorners(r.boxes):
		return fmt.Errorf("the boxes in %s look like corners, and not like COCO's xywh: say which they are with targets.boxes.input_format in the recipe",
			l.boxes[0].Name)
	}
	return nil
}

// lookLikeCorners reports whether more boxes end after they start than would if their ends were sizes.
func lookLikeCorners(boxes [][4]float32) bool {
	const enough = 12 // different boxes
	var tally boxTally
	tally.add(boxes, nil)
	different := map[[4]float32]bool{}
	for _, box := range boxes {
		if different[box] = true; len(different) == enough {
			return tally.mayBeCorners()
		}
	}
	return false
}

// boxNamesAreVague reports whether the boxes are in one column, or in four whose x may be a corner's or the centre's.
func (l *list) boxNamesAreVague() bool {
	return len(l.boxes) == 1 || strings.HasSuffix(l.boxes[0].Key, "x") && l.boxFormat == augment.XYWH
}

// areNormalized reports whether boxes run from 0 to 1. It refuses a stray one among such, which would make specks of the rest.
func areNormalized(boxes [][4]float32) (bool, error) {
	var fractional, large int
	var stray [4]float32
	for _, box := range boxes {
		if slices.Max(box[:]) >= maxNormalized {
			large, stray = large+1, box
		} else if slices.ContainsFunc(box[:], func(v float32) bool { return v != float32(int(v)) }) {
			fractional++
		}
	}
	if large > 0 && fractional > large {
		return false, fmt.Errorf("%d boxes run from 0 to 1, but not %v: mend it, or set targets.boxes.input_normalized in the recipe to clip it", fractional, stray)
	}
	return large == 0 && fractional > 0, nil
}

// A boxTally counts the boxes that speak for or against a format.
type boxTally struct {
	all         int
	inverted    int // as corners
	overhanging int // the image's top or left, as a centre and a size

	bySize, byCorners int // that have their stated areas, if read so
}

// add counts an image's boxes. One with no width or height, such as a row of -1, holds a place and says nothing.
func (t *boxTally) add(boxes [][4]float32, areas []float32) {
	const leastBefore = 0.4 // of a box's size, before its centre: a half, less some slack for rounding
	for i, b := range boxes {
		if b[2] <= 0 || b[3] <= 0 {
			continue
		}
		if t.all++; b[2] < b[0] || b[3] < b[1] {
			t.inverted++
		}
		if b[0] < leastBefore*b[2] || b[1] < leastBefore*b[3] {
			t.overhanging++
		}
		if len(areas) == len(boxes) && isNear(areas[i], b[2]*b[3]) {
			t.bySize++
		}
		if len(areas) == len(boxes) && isNear(areas[i], (b[2]-b[0])*(b[3]-b[1])) {
			t.byCorners++
		}
	}
}

// areFew reports whether so many of the boxes may be mistakes.
func (t *boxTally) areFew(n int) bool { return n <= t.all/20 }

func (t *boxTally) mayBeCentres() bool { return t.areFew(t.overhanging) }

func (t *boxTally) mayBeCorners() bool {
	areasSaySizes := t.areFew(t.all-t.bySize) && !t.areFew(t.all-t.byCorners)
	return t.areFew(t.inverted) && !areasSaySizes
}

func isNear(area, product float32) bool {
	return math.Abs(float64(area)-float64(product)) <= float64(area)/50
}
