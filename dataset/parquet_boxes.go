package dataset

import (
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/table"
)

// boxFormat returns the format of a list's boxes. On the Hub a bbox may be in any, so unless the recipe or the
// columns' names say which, the numbers must rule out all but one. That can only be xywh: whatever fits cxcywh
// fits it too, and xyxy cannot be told from yxyx.
func (t *parquetTable) boxFormat(l *list) (augment.BoxFormat, error) {
	if l.boxes == nil || !l.wantsBoxes() || !l.boxNamesAreVague() || l.targets != nil && l.targets.Boxes.InputFormat != "" {
		return l.boxFormat, nil
	}
	areas, err := t.areasOf(l.boxes[0])
	if err != nil {
		return "", err
	}
	var tally boxTally
	for row := range l.Lines {
		boxes, err := l.boxesIn(row)
		if err != nil {
			return "", in(l.at(row), err)
		}
		tally.add(boxes, areas(row))
	}
	var formats string
	switch {
	case tally.all == 0:
	case len(l.boxes) == 1 && tally.mayBeCorners():
		formats = "xyxy, yxyx, xywh or cxcywh"
	case tally.mayBeCentres():
		formats = "xywh or cxcywh"
	}
	if formats == "" {
		return augment.XYWH, nil
	}
	return "", setting.Errorf("the boxes in %s fit several formats: say which with targets.boxes.input_format in the recipe, as %s, or give %v for no boxes",
		strings.Join(namesOfColumns(l.boxes), ", "), formats, fieldOption("boxes", ""))
}

// areasOf returns a function that gives a row's numbers in the column named area beside the boxes, if there is one.
func (t *parquetTable) areasOf(boxes *table.Column) (func(row int) []float32, error) {
	leaf := boxes.Name[:strings.LastIndexByte(boxes.Name, '.')+1] + "area"
	if t.files[0].columns[leaf] == nil {
		return func(int) []float32 { return nil }, nil
	}
	cells, err := t.readCells([]string{leaf})
	return func(row int) (areas []float32) {
		for word := range strings.FieldsFuncSeq(cells[0][row], partsNumbers) {
			area, _ := strconv.ParseFloat(word, 32) // or else it fits no box
			areas = append(areas, float32(area))
		}
		return areas
	}, err
}
