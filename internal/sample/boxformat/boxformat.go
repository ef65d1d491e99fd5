// Package boxformat decides what a column of boxes means where nothing states it, or refuses it. Lists,
// Parquet and Python's objects all go by it.
package boxformat

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/sample"
)

// ErrSeveral matches the error of [Tally.Format].
var ErrSeveral = errors.New("fit several formats")

// A Tally counts the boxes that speak for or against a format.
type Tally struct {
	Sizes bool // names say that the last two numbers are a width and a height

	all         int
	inverted    int // as corners
	overhanging int // the image's top or left, as a centre and a size

	bySize, byCorners int // that have their stated areas, if read so
}

// Add counts an image's boxes, which may have an area each. One with no width or height, such as a row of -1,
// holds a place and says nothing.
func (t *Tally) Add(boxes [][4]float32, areas []float32) {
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

// Format returns the one format that the boxes of a column fit. That can only be xywh: whatever fits
// cxcywh fits it too, and xyxy cannot be told from yxyx.
func (t *Tally) Format(column string) (sample.BoxFormat, error) {
	var formats string
	switch {
	case t.all == 0:
		return sample.XYWH, nil // there is nothing to misread
	case !t.Sizes && t.mayBeCorners():
		formats = "xyxy, yxyx, xywh or cxcywh"
	case t.mayBeMistakes(t.overhanging):
		formats = "xywh or cxcywh"
	default:
		return sample.XYWH, nil
	}
	return "", setting.Errorf("the boxes in %s %w: say which with targets.boxes.input_format in the recipe, as %s, or give %v for no boxes",
		column, ErrSeveral, formats, setting.Entry("Options.Fields", "field", "boxes", ""))
}

// mayBeMistakes reports whether so many boxes are too few to rule out a format.
func (t *Tally) mayBeMistakes(n int) bool { return n <= max(t.all/20, 1) }

func (t *Tally) mayBeCorners() bool {
	nearlyAll := t.all - t.all/20
	areasSaySizes := t.bySize >= nearlyAll && !t.mayBeMistakes(t.all-t.byCorners)
	return t.mayBeMistakes(t.inverted) && !areasSaySizes
}

func isNear(area, product float32) bool {
	return math.Abs(float64(area)-float64(product)) <= float64(area)/50
}

// MaxNormalized lets a box that runs from 0 to 1 overhang its image, and catches coordinates in pixels.
const MaxNormalized = 2

// Normalized reports whether boxes run from 0 to 1. It refuses a stray one among such, which would make specks of the rest.
func Normalized(boxes [][4]float32) (bool, error) {
	fractional, large, stray := count(boxes)
	if large > 0 && fractional > large {
		return false, fmt.Errorf("%d boxes run from 0 to 1, but not %v: mend it, or set targets.boxes.input_normalized in the recipe to clip it", fractional, stray)
	}
	return large == 0 && fractional > 0, nil
}

// CheckUnits refuses an image's boxes if they belie what [Normalized] found of some others.
func CheckUnits(boxes [][4]float32, normalized bool) error {
	switch fractional, large, stray := count(boxes); {
	case normalized && large > 0:
		return fmt.Errorf("the first boxes run from 0 to 1, but not %v: mend it, or set targets.boxes.input_normalized in the recipe to clip it", stray)
	case !normalized && large == 0 && fractional > 0:
		return fmt.Errorf("the first boxes are in pixels, but %v runs from 0 to 1", boxes[0])
	}
	return nil
}

// count returns how many boxes can only be fractions of an image and how many only pixels, and one of those.
func count(boxes [][4]float32) (fractional, large int, stray [4]float32) {
	for _, box := range boxes {
		if slices.Max(box[:]) >= MaxNormalized {
			large, stray = large+1, box
		} else if slices.ContainsFunc(box[:], func(v float32) bool { return v != float32(int(v)) }) {
			fractional++
		}
	}
	return fractional, large, stray
}
