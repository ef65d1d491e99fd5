package dataset

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/format/table"
)

// splits returns the table's rows, parted as a list's are. own is the split that the files' names say, or "".
func (t *parquetTable) splits(own string) ([]split, error) {
	l, err := t.list()
	if err != nil {
		return nil, err
	}
	splits, err := l.splits()
	if len(splits) == 1 && (own != "" || l.splitBy == nil) {
		splits[0].name = own
	}
	return splits, err
}

// list gives the columns their roles, as a list's, and reads those that have one.
func (t *parquetTable) list() (_ *list, err error) {
	if t.len() == 0 {
		return nil, errors.New("it holds no samples")
	}
	if t.classes = t.files[0].classes; len(t.classes) == 0 {
		if t.classes, err = t.o.classesByCard(t.files[0].path); err != nil {
			return nil, err
		}
	}
	if err := t.makeColumns(); err != nil {
		return nil, err
	}
	// The list's own request also has the fields that the columns' types suggest.
	o, wanted := *t.o, *t.o.request
	o.request = &wanted
	if wanted.fields, err = t.fields(); err != nil {
		return nil, err
	}
	l := &list{opening: &o, Table: &t.Table, path: t.files[0].path, parquet: t}
	if err := l.findColumns(); err != nil {
		return nil, err
	}
	if err := t.readChosen(l); err != nil {
		return nil, err
	}
	if l.named = t.classesOf(l); l.named != nil {
		wanted.classes = new(classList) // or it might take the numbers for names
	}
	if l.image.HoldsFiles {
		return l, nil
	}
	return l, l.checkNames()
}

// fields returns the caller's fields, and for other roles the columns whose types leave no doubt.
func (t *parquetTable) fields() (map[string]string, error) {
	fields := map[string]string{}
	maps.Copy(fields, t.o.fields)
	extras, images := t.o.namedTargets()
	free := func(test func(*table.Column) bool) []*table.Column {
		taken := slices.Concat(extras, images, splitColumns, slices.Collect(maps.Values(fields)))
		return where(t.Columns, func(c *table.Column) bool {
			return test(c) && !slices.ContainsFunc(taken, func(name string) bool { return table.Key(name) == c.Key })
		})
	}
	suggest := func(role string, columns []*table.Column) {
		if _, given := fields[role]; !given && len(columns) == 1 {
			fields[role] = columns[0].Name
		}
	}
	isMask := func(c *table.Column) bool { return c.HoldsFiles && mentions(c.Name, maskWords) }
	isImage := func(c *table.Column) bool { return c.HoldsFiles && !isMask(c) }
	suggest("image", free(func(c *table.Column) bool { return c.HoldsFiles && slices.Contains(imageColumns, c.Key) }))
	suggest("image", free(isImage))
	if _, found := fields["image"]; !found && free(isImage) != nil {
		return nil, whichField(namesOfColumns(free(isImage)), "image")
	}
	suggest("mask", free(isMask))
	if t.o.needsMask() && free(isMask) == nil {
		suggest("mask", free(isImage))
	}
	if free(func(c *table.Column) bool { return !c.HoldsFiles && slices.Contains(labelColumns, c.Key) }) == nil {
		suggest("label", free(func(c *table.Column) bool { return t.classes[c.Name] != nil && !c.HasLists }))
	}
	return fields, nil
}

func namesOfColumns(columns []*table.Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// readChosen reads the blank columns that have a role, and refuses one that cannot play it.
func (t *parquetTable) readChosen(l *list) error {
	if l.mask != nil && (!l.wantsMask() || !l.needsMask() && l.mask.HoldsFiles != l.image.HoldsFiles) {
		l.mask = nil
	}
	pictures := slices.Concat([]*table.Column{l.image, l.mask}, slices.Collect(maps.Values(l.further)))
	values := slices.Concat([]*table.Column{l.label, l.splitBy, l.boxLabels, l.width, l.height}, l.boxes, l.oneHot, slices.Collect(maps.Values(l.extras)))
	values = append(values, where(t.Columns, l.choosesBy)...)
	for _, c := range t.Columns {
		switch {
		case slices.Contains(values, c) && c.HoldsFiles:
			return fmt.Errorf("the column %s holds files, not numbers or text", c.Name)
		case slices.Contains(pictures, c) && c.HoldsFiles != l.image.HoldsFiles:
			return fmt.Errorf("of the columns %s and %s, one holds files and the other does not", l.image.Name, c.Name)
		}
	}
	if err := t.fill(where(t.blank, func(c *table.Column) bool { return slices.Contains(pictures, c) || slices.Contains(values, c) })); err != nil {
		return err
	}
	if l.splitBy != nil {
		names := t.classes[l.splitBy.Name]
		for row, cell := range l.splitBy.Cells {
			if n, ok := plaintext.WholeNumber(cell); ok && n >= 0 && n < len(names) {
				l.splitBy.Cells[row] = names[n]
			}
		}
	}
	return nil
}

// classesOf returns the names that the files give to a list's labels. Samples and boxes share a
// numbering, so if each have names of their own, both keep their numbers and have none.
func (t *parquetTable) classesOf(l *list) []string {
	switch ofBoxes := l.boxLabels != nil && l.wantsBoxes(); {
	case ofBoxes && (l.label == nil || slices.Equal(t.classes[l.label.Name], t.classes[l.boxLabels.Name])):
		return t.classes[l.boxLabels.Name]
	case !ofBoxes && l.label != nil:
		return t.classes[l.label.Name]
	}
	return nil
}
