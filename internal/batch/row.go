package batch

import "github.com/fixpix/fixpix/internal/base/slice"

// A Row is one sample's share of every array.
type Row struct {
	Schema *Schema
	Arrays []Array
	Index  int
	Cell   int // see [Column.OfCell]
}

// Bytes returns the memory of a column.
func (r *Row) Bytes(c Column) []byte {
	n := int(r.Schema.arrays[c.array].rowBytes)
	data := r.Arrays[c.array].Data[r.Index*n:]
	if c.parts > 1 {
		n /= c.parts
		data = data[c.part*n:]
	} else if c.ofCell && n > 0 {
		n /= r.Schema.Capacity.Cells
		data = data[r.Cell*n:]
	}
	return data[:n:n]
}

// Values returns a column's elements, whose type is T.
func Values[T any](r *Row, c Column) []T { return slice.Cast[T](r.Bytes(c)) }

// Blank gives columns the values that a cleared row has.
func (r *Row) Blank(columns ...Column) {
	for _, c := range columns {
		Fill(r.Bytes(c), r.Schema.arrays[c.array].blank)
	}
}

// BlankCells blanks the cells from one on, in every array that has them.
func (r *Row) BlankCells(from int) {
	for i, l := range r.Schema.arrays {
		if data := r.Bytes(whole(i)); l.hasCells() && from < r.Schema.Capacity.Cells {
			Fill(data[len(data)/r.Schema.Capacity.Cells*from:], l.blank)
		}
	}
}

// Clear blanks the whole row.
func (r *Row) Clear() {
	for i := range r.Arrays {
		r.Blank(whole(i))
	}
}
