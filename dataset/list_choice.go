package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/format/table"
)

// choosesBy reports whether a [Choice] goes by a column.
func (l *list) choosesBy(c *table.Column) bool {
	return slices.ContainsFunc(l.choiceColumns, func(name string) bool { return table.Key(name) == c.Key })
}

// chosenCells returns each sample's cell in the columns that a [Choice] goes by.
func (l *list) chosenCells(rows *listRows) (map[string][]string, error) {
	columns := map[string][]string{}
	for _, name := range l.choiceColumns {
		found := where(l.Columns, func(c *table.Column) bool { return c.Key == table.Key(name) })
		if len(found) > 1 {
			return nil, fmt.Errorf("two columns are named %q", name)
		}
		for _, c := range found {
			if err := l.checkAgreed(rows, c); err != nil {
				return nil, err
			}
			for _, cell := range rows.firstOf(c) {
				columns[name] = append(columns[name], strings.Clone(cell)) // or it would keep the whole list alive
			}
		}
	}
	return columns, nil
}

// checkAgreed refuses a column in which the rows of one sample differ.
func (l *list) checkAgreed(rows *listRows, c *table.Column) error {
	for _, group := range rows.groups {
		for _, row := range group {
			if first := c.Cells[group[0]]; c.Cells[row] != first {
				return fmt.Errorf("%s has rows whose %s is %.60q and %.60q, but samples are chosen whole", l.image.Cells[row], c.Name, first, c.Cells[row])
			}
		}
	}
	return nil
}
