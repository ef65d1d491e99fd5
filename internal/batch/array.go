// Package batch lays out the arrays of batches, and holds their memory. It knows nothing of what is in them.
package batch

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/base/pages"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A Spec describes one of a batch's arrays.
type Spec struct {
	Name  string
	DType raster.DType
	Shape []int // the batch's size first
}

// String returns the name, the type and the shape.
func (s Spec) String() string { return fmt.Sprintf("%s %v %v", s.Name, s.DType, s.Shape) }

// An Array is packed elements in row-major order and the machine's byte order.
type Array struct {
	Spec
	Data []byte
}

// alignment suits every vector unit, and lets frameworks adopt an array without a copy.
const alignment = 64

// Allocate returns the cleared arrays of a batch of n rows. Those that memory names lie there.
func (s *Schema) Allocate(n int, memory map[string][]byte) ([]Array, error) {
	if err := s.CheckRows(n); err != nil {
		return nil, err
	}
	var arrays []Array
	for i, spec := range s.Specs(n) {
		size := n * int(s.arrays[i].rowBytes)
		data, given := memory[spec.Name]
		if !given {
			data = make([]byte, size+alignment)
			data = data[-slice.Address(data)%alignment:][:size:size]
			pages.PreferHuge(data)
		} else if err := checkMemory(data, spec, size); err != nil {
			return nil, err
		}
		arrays = append(arrays, Array{spec, data})
	}
	for i, a := range arrays {
		if blank := s.arrays[i].blank; blank != nil || memory[a.Name] != nil {
			Fill(a.Data, blank)
		}
	}
	return arrays, nil
}

// Within returns the arrays of a batch of n rows, each at the start of one of a schema's that s [Schema.FitsIn].
func (s *Schema) Within(larger []Array, n int) []Array {
	arrays := make([]Array, len(larger))
	for i, spec := range s.Specs(n) {
		size := n * int(s.arrays[i].rowBytes)
		arrays[i] = Array{spec, larger[i].Data[:size:size]}
	}
	return arrays
}

// Wrap points the arrays of one row at the caller's memory, in order, and clears none of it.
func (s *Schema) Wrap(arrays []Array, memory [][]byte) error {
	if len(memory) != len(s.arrays) {
		return fmt.Errorf("a row has %d arrays, not %d", len(s.arrays), len(memory))
	}
	for i := range arrays {
		if err := checkMemory(memory[i], arrays[i].Spec, int(s.arrays[i].rowBytes)); err != nil {
			return err
		}
		arrays[i].Data = memory[i]
	}
	return nil
}

func checkMemory(data []byte, spec Spec, size int) error {
	if len(data) != size {
		return fmt.Errorf("%v takes %d bytes, not %d", spec, size, len(data))
	}
	if slice.Address(data)%uintptr(spec.DType.Size()) != 0 {
		return fmt.Errorf("the memory for %v is not aligned for its type", spec)
	}
	return nil
}

// Fill repeats an element, or zeros if there is none.
func Fill(data, element []byte) {
	if element == nil {
		clear(data)
		return
	}
	for n := copy(data, element); n < len(data); {
		n += copy(data[n:], data[:n])
	}
}
