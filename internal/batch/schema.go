package batch

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/raster"
)

// A Schema lists the arrays of a pipeline's batches.
type Schema struct {
	Capacity  Capacity // what the varying axes of the arrays that are added stand for
	arrays    []layout
	signature string // equal for schemas whose batches are interchangeable
}

// A Capacity is how much a row holds of an image whose extent varies: a size, or a number of patches, tiles or crops.
type Capacity struct {
	Size  raster.Size
	Cells int
}

// The lengths of axes that follow a [Capacity].
const (
	Height = -1 - iota
	Width
	Cells
)

// A layout is one row's share of an array.
type layout struct {
	Spec            // without the batch's size
	blank    []byte // an element of a cleared row; nil for zero
	rowBytes int64
	axes     []int // as they were given
}

func (l *layout) hasCells() bool { return len(l.axes) > 0 && l.axes[0] == Cells }

// A Column is a place in every row: one array's share of it, or a part of that. The zero value is no place.
type Column struct {
	array, part, parts int
	ofCell             bool
}

// Exists reports whether c is a place.
func (c Column) Exists() bool { return c.parts > 0 }

// Part returns part i of n equal ones of a whole array's share.
func (c Column) Part(i, n int) Column { return Column{array: c.array, part: i, parts: n} }

// OfCell returns the part of an array whose first axis is [Cells] that belongs to a row's Cell.
func (c Column) OfCell() Column { return Column{array: c.array, parts: 1, ofCell: true} }

// MinusOne returns the element -1 of a signed type.
func MinusOne(dtype raster.DType) []byte { return slices.Repeat([]byte{0xff}, dtype.Size()) }

// Add appends an array. blank is an element of a cleared row, or nil for zero.
func (s *Schema) Add(name string, dtype raster.DType, blank []byte, axes ...int) Column {
	l := layout{Spec: Spec{name, dtype, slices.Clone(axes)}, blank: blank, rowBytes: int64(dtype.Size()), axes: axes}
	for i, n := range axes {
		if n < 0 {
			l.Shape[i] = [...]int{-Height: s.Capacity.Size.H, -Width: s.Capacity.Size.W, -Cells: s.Capacity.Cells}[-n]
		}
		l.rowBytes = min(l.rowBytes, raster.MaxBytes+1) * int64(l.Shape[i]) // which is refused, and must not overflow
	}
	s.arrays = append(s.arrays, l)
	s.signature += fmt.Sprintf("%v %x\n", l.Spec, blank)
	return whole(len(s.arrays) - 1)
}

// Resized returns the schema of the same arrays at another capacity. The columns of s serve it too.
func (s *Schema) Resized(c Capacity) *Schema {
	resized := &Schema{Capacity: c}
	for _, l := range s.arrays {
		resized.Add(l.Name, l.DType, l.blank, l.axes...)
	}
	return resized
}

// Varies reports whether any axis follows the capacity.
func (s *Schema) Varies() bool { return s.Capacity != Capacity{} }

// CellArrays names the arrays whose first axis is [Cells].
func (s *Schema) CellArrays() (names []string) {
	for _, l := range s.arrays {
		if l.hasCells() {
			names = append(names, l.Name)
		}
	}
	return names
}

// Find returns the array with a name.
func (s *Schema) Find(name string) (Column, bool) {
	i := slices.IndexFunc(s.arrays, func(l layout) bool { return l.Name == name })
	if i < 0 {
		return Column{}, false
	}
	return whole(i), true
}

func whole(array int) Column { return Column{array: array, parts: 1} }

// Equal reports whether two schemas' batches are interchangeable.
func (s *Schema) Equal(other *Schema) bool { return s == other || s.signature == other.signature }

// FitsIn reports whether another schema has the same arrays, and none of them smaller.
func (s *Schema) FitsIn(other *Schema) bool {
	return s == other || slices.EqualFunc(s.arrays, other.arrays, func(a, b layout) bool { return a.Name == b.Name && a.rowBytes <= b.rowBytes })
}

// DType returns the type of a column's elements.
func (s *Schema) DType(c Column) raster.DType { return s.arrays[c.array].DType }

// RowBytes returns the memory that one row takes.
func (s *Schema) RowBytes() (n int64) {
	for _, l := range s.arrays {
		n += l.rowBytes
	}
	return n
}

// MaxRows returns the most rows that a batch can have.
func (s *Schema) MaxRows() int64 { return (raster.MaxBytes - alignment) / max(s.RowBytes(), 1) }

// CheckRows refuses a batch size.
func (s *Schema) CheckRows(n int) error {
	if n < 1 || int64(n) > s.MaxRows() {
		return fmt.Errorf("the batch size must be between 1 and %d, not %d", s.MaxRows(), n)
	}
	return nil
}

// Specs describes the arrays of a batch of n rows.
func (s *Schema) Specs(n int) []Spec {
	specs := make([]Spec, len(s.arrays))
	for i, l := range s.arrays {
		specs[i] = Spec{l.Name, l.DType, append([]int{n}, l.Shape...)}
	}
	return specs
}
