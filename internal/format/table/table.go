// Package table reads lists of images as people save them: as JSON Lines, or with any usual
// separator, with or without a header, and below a title.
package table

import (
	"errors"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Table is a list's cells, trimmed.
type Table struct {
	Columns   []*Column
	HasHeader bool
	Lines     []int32 // where each row is in the text
}

// A Column has a cell for each row. Without a header, its name is its number from 1.
type Column struct {
	Name, Key string
	Cells     []string
	HasLists  bool // some cell is a list in JSON Lines, and not a string that looks like one

	// HoldsFiles marks a column of Parquet whose values are files. Its cells only name their rows.
	HoldsFiles bool
}

// Key returns a column's name without what people vary: case, spaces and punctuation.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" _-./#\u00a0\n", r) {
			return -1
		}
		return r
	}, strings.ToLower(norm.NFC.String(name)))
}

// ErrNoImages is the error for text that is not a list of images.
var ErrNoImages = errors.New("it lists no images: no cell ends in .jpg or the like, and no column is named image, file or path")

// Read returns the table in some text. Its rows name images by their extensions, or its header has
// one of the given keys.
func Read(text string, imageKeys []string) (*Table, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return readJSONLines(text)
	}
	if strings.Contains(text, `" `) {
		text = unpadQuotes(text)
	}
	t, err := findLayout(text, imageKeys)
	switch {
	case err != nil:
		return nil, err
	case t == nil:
		return nil, ErrNoImages
	}
	return t.read()
}

// ReadBare is [Read] for a table with no header, whose names may lack their extensions.
func ReadBare(text string) (*Table, error) { return bareLayout(text).read() }

// Select returns a table of some of the rows.
func (t *Table) Select(keep func(row int) bool) *Table {
	part := &Table{HasHeader: t.HasHeader}
	for _, c := range t.Columns {
		part.Columns = append(part.Columns, &Column{Name: c.Name, Key: c.Key, HasLists: c.HasLists, HoldsFiles: c.HoldsFiles})
	}
	for row, line := range t.Lines {
		if keep(row) {
			part.Lines = append(part.Lines, line)
			for i, c := range t.Columns {
				part.Columns[i].Cells = append(part.Columns[i].Cells, c.Cells[row])
			}
		}
	}
	return part
}
