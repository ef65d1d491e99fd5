package dataset

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/format/table"
	"github.com/fixpix/fixpix/internal/sample/boxformat"
)

// settleBoxFormat lets the recipe, or else the numbers, say what the columns' names do not.
func (l *list) settleBoxFormat(r *listRows) (err error) {
	var recipe augment.BoxTarget
	if l.targets != nil {
		recipe = *l.targets.Boxes
	}
	if r.normalized = recipe.InputNormalized; !r.normalized {
		if r.normalized, err = boxformat.Normalized(r.boxes); err != nil {
			return err
		}
	}
	switch {
	case l.boxFormat != "":
		r.format = l.boxFormat
	case recipe.InputFormat != "":
		r.format = recipe.InputFormat
	default:
		r.format, err = l.formatByNumbers()
	}
	if errors.Is(err, boxformat.ErrSeveral) && l.targets == nil && !l.perBox { // nobody has asked for them
		r.boxes, r.boxLabels, r.sizes, r.boxesInDoubt, err = nil, nil, nil, true, nil
	}
	return err
}

// tallyBoxes returns the one format that the boxes of all the list's splits fit.
func (l *list) tallyBoxes() (augment.BoxFormat, error) {
	areas, err := l.areaCells()
	if err != nil {
		return "", err
	}
	tally := boxformat.Tally{Sizes: l.boxSizes}
	for row := range l.Lines {
		boxes, _ := l.boxesIn(row) // reading its split gives the error
		var stated []float32
		if areas != nil {
			for word := range strings.FieldsFuncSeq(areas[row], partsNumbers) {
				area, _ := strconv.ParseFloat(word, 32) // or else it fits no box
				stated = append(stated, float32(area))
			}
		}
		tally.Add(boxes, stated)
	}
	return tally.Format(strings.Join(namesOfColumns(l.boxes), ", "))
}

// areaCells returns those of the column named area beside the boxes, or nil.
func (l *list) areaCells() ([]string, error) {
	beside := l.boxes[0].Name
	name := beside[:strings.LastIndexByte(beside, '.')+1] + "area"
	if t := l.parquet; t != nil && t.files[0].columns[name] != nil {
		cells, err := t.readCells([]string{name})
		return cells[0], err
	}
	if i := slices.IndexFunc(l.Columns, func(c *table.Column) bool { return c.Key == table.Key(name) }); i >= 0 && l.parquet == nil {
		return l.Columns[i].Cells, nil
	}
	return nil, nil
}
