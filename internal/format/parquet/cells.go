package parquet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go/format"

	"github.com/fixpix/fixpix/internal/base/fault"
)

// ReadCells returns the cells of some of the file's columns in a row group, as text. A list is
// JSON, and a null or an empty list is "". Columns that lie close together take one request.
func (f *File) ReadCells(ctx context.Context, group int, columns ...*Column) ([][]string, error) {
	const maxGap = 16 << 10
	byOffset := slices.SortedFunc(slices.Values(columns), func(a, b *Column) int {
		return cmp.Compare(a.chunks[group].offset, b.chunks[group].offset)
	})
	cells := make([][]string, len(columns))
	for len(byOffset) > 0 {
		run, n := byOffset[0].chunks[group].span, 1
		for ; n < len(byOffset) && byOffset[n].chunks[group].offset <= run.end()+maxGap; n++ {
			run.length = max(run.length, byOffset[n].chunks[group].end()-run.offset)
		}
		data, err := f.read(ctx, run)
		if err != nil {
			return nil, err
		}
		for _, c := range byOffset[:n] {
			k := &c.chunks[group]
			if cells[slices.Index(columns, c)], err = c.cellsOf(k, data[k.offset-run.offset:][:k.length]); err != nil {
				return nil, fmt.Errorf("the column %s: %w", c.Name, err)
			}
		}
		byOffset = byOffset[n:]
	}
	return cells, nil
}

// spend takes some bytes from the file's room.
func (f *File) spend(bytes int64) error {
	if f.decoded.Add(bytes) > f.room() {
		return f.tooLarge()
	}
	return nil
}

func (c *Column) cellsOf(k *chunk, data []byte) (cells []string, err error) {
	defer fault.Catch(&err)
	if c.Kind == Other {
		return nil, errors.New("its type is not read: store it as integers, floats of 32 or 64 bits, or text")
	}
	rows := rowWriter{Column: c}
	var dictionary []string
	for len(data) > 0 {
		h, err := parseHeader(data)
		if err == nil {
			err = c.file.spend(h.memory())
		}
		if err != nil {
			return nil, err
		}
		p, err := c.decodePage(k, h, data)
		if err != nil {
			return nil, err
		}
		texts, err := c.textsOf(p, dictionary)
		if err != nil {
			return nil, err
		}
		if data = data[h.size():]; h.isDictionary() {
			dictionary = texts
		} else if err := rows.addPage(p, texts); err != nil {
			return nil, err
		}
	}
	if rows.endRow(); len(rows.cells) != k.rows {
		return nil, damaged("it has %d of a row group's %d rows", len(rows.cells), k.rows)
	}
	return rows.cells, nil
}

// textsOf returns the text of each value that a page stores. In a list, a string is quoted.
func (c *Column) textsOf(p *page, dictionary []string) ([]string, error) {
	texts := make([]string, 0, p.present)
	switch {
	case p.usesDictionary():
		indexes, err := p.indexes(len(dictionary))
		for _, i := range indexes {
			texts = append(texts, dictionary[i])
		}
		return texts, err
	case c.Kind == Number:
		words, err := p.words(c.physical)
		for _, word := range words {
			texts = append(texts, c.formatNumber(word))
		}
		return texts, err
	}
	data, extents, err := p.byteArrays(c.file.room())
	if err != nil {
		return nil, err
	}
	all := string(data)
	for _, e := range extents {
		text := all[e.start:e.end]
		if c.IsList() {
			quoted, _ := json.Marshal(text) // a string always can be
			text = string(quoted)
		}
		texts = append(texts, text)
	}
	return texts, c.file.spend(int64(len(all)))
}

func (c *Column) formatNumber(word int64) string {
	switch {
	case c.physical == format.Float:
		return formatFloat(float64(math.Float32frombits(uint32(word))))
	case c.physical == format.Double:
		return formatFloat(math.Float64frombits(uint64(word)))
	case c.unsigned && c.physical == format.Int32:
		return strconv.FormatUint(uint64(uint32(word)), 10)
	case c.unsigned:
		return strconv.FormatUint(uint64(word), 10)
	}
	return strconv.FormatInt(word, 10)
}

// formatFloat is exact. It writes a whole number as an integer, since pandas stores integers among nulls as floats.
func formatFloat(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1<<53 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// A rowWriter puts a column's values together as cells. A value's repetition level says how many
// of the open lists go on, and its definition level how many are open after it:
//
//	value        1  2  3     4
//	repetition   0  2  1  0  0
//	cells      [[1, 2],[3]]  ""  [[4]]
type rowWriter struct {
	*Column
	cells []string
	row   []byte // of a list, so far
	open  int    // lists
}

func (w *rowWriter) addPage(p *page, texts []string) error {
	if p.definitions == nil {
		w.cells = append(w.cells, texts...)
		return nil
	}
	for i, definition := range p.definitions {
		var text string
		if definition == w.value {
			text, texts = texts[0], texts[1:]
		}
		if !w.IsList() {
			w.cells = append(w.cells, text)
		} else if err := w.addItem(int(p.repetitions[i]), definition, text); err != nil {
			return err
		}
	}
	return nil
}

func (w *rowWriter) addItem(repetition int, definition int32, text string) error {
	depth, _ := slices.BinarySearch(w.items, definition+1)
	if repetition > min(w.open, depth) {
		return damaged("an item is in no list")
	}
	if repetition == 0 {
		w.endRow()
	} else {
		w.closeTo(repetition)
		w.row = append(w.row, ',')
	}
	for ; w.open < depth; w.open++ {
		w.row = append(w.row, '[')
	}
	switch {
	case definition == w.value:
	case depth < len(w.items) && definition == w.items[depth]-1:
		text = "[]"
	default:
		text = "null"
	}
	w.row = append(w.row, text...)
	return w.file.spend(int64(len(text)))
}

func (w *rowWriter) closeTo(depth int) {
	for ; w.open > depth; w.open-- {
		w.row = append(w.row, ']')
	}
}

func (w *rowWriter) endRow() {
	switch {
	case w.open > 0:
		w.closeTo(0)
		w.cells = append(w.cells, string(w.row))
	case len(w.row) > 0: // a null, or an empty list
		w.cells = append(w.cells, "")
	}
	w.row = w.row[:0]
}
