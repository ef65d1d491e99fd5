package infer

import (
	"math"
	"slices"

	"github.com/fixpix/fixpix/augment"
)

// A recipe may list several budgets of patches or tiles. Rows are filled at the largest, and a batch is
// cut down to the smallest that holds its images, just as its rows are padded to the smallest size.

// budgetRange returns the fewest and the most cells that a pipeline's rows are padded to.
func budgetRange(p *augment.Pipeline) (least, most int) {
	smallest, _ := p.Budget(augment.Extent{})
	largest, _ := p.Budget(augment.Extent{Cells: math.MaxInt})
	return smallest.Cells, largest.Cells
}

// trim closes up the rows of a flight's inputs, in place, at the smallest budget that holds them.
func (b *Batcher) trim(f *flight, inputs []augment.Array) {
	var needed augment.Extent
	for _, c := range f.calls {
		needed.Cells = max(needed.Cells, c.extent.Cells)
	}
	budget, _ := b.pipeline.Budget(needed)
	_, full := budgetRange(b.pipeline)
	if budget.Cells == full {
		return
	}
	f.buffer.dirty = max(f.buffer.dirty, f.size)
	withCells := b.pipeline.CellArrays()
	for i, fed := range b.binding.feeds {
		if !slices.Contains(withCells, f.buffer.Arrays()[fed.array].Name) {
			continue
		}
		a, moved := &inputs[i], slices.ContainsFunc(b.binding.feeds[:i], func(other feed) bool { return other.array == fed.array })
		row := len(a.Data) / f.size
		kept := row / full * budget.Cells
		for r := 1; r < f.size && !moved; r++ {
			copy(a.Data[r*kept:], a.Data[r*row:][:kept])
		}
		a.Data = a.Data[: f.size*kept : f.size*kept]
		if b.binding.unbatched {
			a.Shape[0] = budget.Cells
		} else {
			a.Shape[1] = budget.Cells
		}
	}
}
