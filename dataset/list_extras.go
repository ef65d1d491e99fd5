package dataset

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/base/packed"
	"github.com/fixpix/fixpix/internal/format/table"
)

// An extraColumn is each sample's cell of an extra, and how to read one.
type extraColumn struct {
	cells *packed.Paths
	parse func(cell string) (any, error)
}

// extraColumns returns the column of each extra. The cells of a sample's boxes are joined.
func (l *list) extraColumns(rows *listRows) (map[string]extraColumn, error) {
	extras, wanted := map[string]extraColumn{}, l.request // the functions outlive the table
	for name, column := range l.extras {
		_, ofSample := l.extra(name)
		ofBoxes := !ofSample && l.targets != nil
		cells, parse := rows.firstOf(column), func(cell string) (any, error) { return wanted.parseExtra(name, cell) }
		if l.perBox && !ofBoxes && l.checkAgreed(rows, column) != nil {
			return nil, fmt.Errorf("the extra %q differs among the boxes of an image: declare it under targets.boxes.extras", name)
		}
		switch {
		case !l.isText(name) && ofBoxes:
			cells = rows.joined(column)
		case !l.isText(name):
		case l.isTextList(name) || column.HasLists:
			parse = func(cell string) (any, error) { return textsOfCell(cell) }
		default:
			parse = func(cell string) (any, error) { return cell, nil }
		}
		if l.isText(name) && ofBoxes && rows.groups != nil {
			var err error
			if cells, err = l.joinedTexts(rows, column); err != nil {
				return nil, err
			}
		}
		extras[name] = extraColumn{packed.Of(cells), parse}
	}
	return extras, nil
}

// annotator returns the function that gives a sample its boxes and extras.
func (r *listRows) annotator(extras map[string]extraColumn) func(context.Context, int, *Record) error {
	return func(_ context.Context, i int, rec *Record) error {
		r.annotate(i, rec)
		for name, column := range extras {
			values, err := column.parse(column.cells.At(i))
			if err != nil {
				return fmt.Errorf("the extra %q: %w", name, err)
			}
			setExtra(rec, name, values)
		}
		return nil
	}
}

// joinedTexts returns a JSON list for each sample, of the texts in all of its rows.
func (l *list) joinedTexts(rows *listRows, c *table.Column) ([]string, error) {
	cells := make([]string, len(rows.groups))
	for i, group := range rows.groups {
		all := []string{}
		for _, row := range group {
			texts, err := textsOfCell(c.Cells[row])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", l.at(int(row)), err)
			}
			all = append(all, texts...)
		}
		list, _ := json.Marshal(all) // strings always can be
		cells[i] = string(list)
	}
	return cells, nil
}

// textKeys returns the keys of the columns that may hold a text extra, the likeliest first.
func textKeys(name string, columns map[string][]*table.Column) []string {
	key := table.Key(name)
	return append([]string{key, "objects" + key}, captionAmong(columns, name, captionNames)...)
}

// listsTexts reports whether a file that would pass for notes is a table of images and a text that is asked for.
func (o *opening) listsTexts(name string) bool {
	extras := o.textExtras()
	if extras == nil {
		return false
	}
	t := peekTable(o.headText(name))
	return t != nil && t.HasHeader && slices.ContainsFunc(t.Columns, namesPictures) && slices.ContainsFunc(t.Columns, func(c *table.Column) bool {
		return slices.ContainsFunc(extras, func(extra string) bool {
			return c.Key == table.Key(extra) || c.Key == table.Key(o.fields[extra]) || extra == caption && slices.Contains(captionNames, c.Key)
		})
	})
}

// askForText puts the question of a text extra that has no column before an error about the labels, since
// what was taken for those may well be that text.
func (l *list) askForText(err error) error {
	_, decided := l.fields["label"]
	missing := where(l.textExtras(), func(name string) bool { return l.extras[name] == nil })
	if err == nil || decided || missing == nil {
		return err
	}
	return fmt.Errorf("%w. If none does: %w", whichField(namesOfColumns(l.Columns), missing[0]), err)
}
