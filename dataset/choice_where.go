package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fixpix/fixpix/internal/format/plaintext"
)

// A Condition is met by the samples whose cell in a column is one of some values, or with Not, none
// of them. Cells are compared as numbers or as truth values if they are those, and otherwise as text.
// The column "label" is also each sample's class.
type Condition struct {
	Column string
	Values []string
	Not    bool
}

// ParseCondition reads a condition such as fold=0,1 or fold!=2.
func ParseCondition(text string) (Condition, error) {
	column, values, found := strings.Cut(text, "=")
	column, not := strings.CutSuffix(strings.TrimSpace(column), "!")
	if !found || column == "" || strings.HasPrefix(values, "=") || strings.ContainsAny(column, "<>") {
		return Condition{}, errors.New("it must be COLUMN=VALUES or COLUMN!=VALUES, such as fold=0,1")
	}
	return Condition{strings.TrimSpace(column), strings.Split(values, ","), not}, nil
}

// meeting returns the samples that meet some conditions. A value that no sample has is an error: it
// is mistyped, and with Not it would let a fold into training.
func (s *Set) meeting(conditions []Condition, catalog Catalog) (indexes []int, err error) {
	failed := make([]bool, s.Len())
	for _, c := range conditions {
		if len(c.Values) == 0 {
			return nil, fmt.Errorf("the condition on %.60q has no values", c.Column)
		}
		cells, err := s.cellsFor(c, catalog)
		if err != nil {
			return nil, err
		}
		wanted, seen := map[string]bool{}, map[string]bool{}
		for _, value := range c.Values {
			wanted[comparableForm(value)] = true
		}
		for i, cell := range cells {
			cell = comparableForm(cell)
			seen[cell], failed[i] = true, failed[i] || wanted[cell] == c.Not
		}
		if i := slices.IndexFunc(c.Values, func(value string) bool { return !seen[comparableForm(value)] }); i >= 0 {
			some := slices.Sorted(maps.Keys(seen))
			return nil, fmt.Errorf("no sample's %s is %.60q: there are %d values, such as %.60q", c.Column, c.Values[i], len(some), some[:min(len(some), maxShown)])
		}
	}
	for i, fails := range failed {
		if !fails {
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// cellsFor returns the cells that a condition is about.
func (s *Set) cellsFor(c Condition, catalog Catalog) ([]string, error) {
	classes, first := s.description.Classes, s.description.FirstLabel
	named := allOf(c.Values, func(value string) bool { return slices.Contains(classes, value) })
	if c.Column != "label" || catalog.Columns["label"] != nil && !named {
		return s.column(c.Column, catalog)
	}
	byName := named || slices.ContainsFunc(c.Values, isName)
	cells := make([]string, s.Len())
	for i, label := range catalog.Labels {
		switch class := int(label) - first; {
		case label == noLabel:
		case byName && class >= 0 && class < len(classes):
			cells[i] = classes[class]
		default:
			cells[i] = strconv.Itoa(int(label))
		}
	}
	return cells, nil
}

// column returns a column's cells, or the error that there is none.
func (s *Set) column(name string, catalog Catalog) ([]string, error) {
	if cells := catalog.Columns[name]; cells != nil {
		return cells, nil
	}
	for _, o := range s.origins {
		if o.stored == nil {
			return nil, fmt.Errorf("%s: read as %s, it has no column %.60q, nor any other", o.path, o.title, name)
		} else if !slices.Contains(o.stored, name) {
			return nil, fmt.Errorf("%s: it has no column %.60q, only %.60q", o.path, name, o.stored)
		}
	}
	return nil, fmt.Errorf("the source has no column %.60q", name)
}

// comparableForm returns one spelling of all that mean the same, such as 1, 1.0 and True.
func comparableForm(cell string) string {
	switch cell = plaintext.Trim(cell); strings.ToLower(cell) {
	case "true":
		return "1"
	case "false":
		return "0"
	}
	if whole, fraction, found := strings.Cut(cell, "."); found && isNumber(cell) && !strings.ContainsAny(fraction, "eE") {
		return strings.TrimSuffix(cmp.Or(whole, "0")+"."+strings.TrimRight(fraction, "0"), ".")
	}
	return norm.NFC.String(cell)
}
