package fixpix

import (
	"fmt"
	"math"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
)

// hasOneShape reports whether a pipeline's arrays are the same for every image, once they are joined.
func hasOneShape(p *augment.Pipeline, join augment.Join) bool {
	least, ok := p.Budget(augment.Extent{})
	most, _ := p.Budget(augment.Extent{Cells: math.MaxInt})
	return !p.Varies() || join == augment.JoinStack && ok && least == most
}

// settle replaces the extents of a call's images by the room that each is given.
func (m *mode) settle(extents []augment.Extent) error {
	var most augment.Extent
	for _, e := range extents {
		most.Size = raster.Size{H: max(most.Size.H, e.Size.H), W: max(most.Size.W, e.Size.W)}
		most.Cells = max(most.Cells, e.Cells)
	}
	budget, hasBudget := m.pipeline.Budget(most)
	for i, e := range extents {
		switch {
		case m.join == augment.JoinConcatenate:
			extents[i] = augment.Extent{Cells: e.Cells}
		case m.join == augment.JoinStack && hasBudget:
			extents[i] = budget
		case m.bucketed && e.Size != extents[0].Size:
			return fmt.Errorf("image %d takes the bucket %v, and the first %v, so they do not stack: give them one at a time, or measure and group them", i, e.Size, extents[0].Size)
		case m.bucketed:
		case m.join == augment.JoinStack && (e.Cells != most.Cells || !m.cut && e.Size != most.Size):
			outcome := fmt.Sprintf("comes out of size %v, and another larger", e.Size)
			if m.pipeline.HasCrops() {
				outcome = fmt.Sprintf("has %d crops, and another %d", e.Cells, most.Cells)
			}
			return fmt.Errorf("image %d %s, so they do not stack: "+
				"give them one at a time, or give the recipe a budget, or set its output.join to largest", i, outcome)
		case m.cut:
			extents[i] = augment.Extent{Cells: most.Cells}
		default:
			extents[i] = augment.Extent{Size: most.Size}
		}
	}
	return nil
}

// padTo returns the pipeline whose rows have some room, if that varies.
func (m *mode) padTo(room augment.Extent) (*augment.Pipeline, error) {
	if !m.varies {
		return m.pipeline, nil
	}
	return m.pipeline.Padded(room)
}

// joined appends the shape of an array for so many images, with so many cells in all. row is its shape in a batch of one.
func (m *mode) joined(shape []int, a *array, row []int, images, cells int) []int {
	if m.nested {
		shape = append(shape, 1)
	}
	if a.hasCells && m.join == augment.JoinConcatenate {
		return append(append(shape, cells), row[2:]...)
	}
	return append(append(shape, images), row[1:]...)
}

// describe gives an array the shape that it has for one image, with -1 for each length that depends on it.
func (m *mode) describe(a *array, small, large []augment.Spec) {
	a.Shape = m.joined(nil, a, small[a.index].Shape, 1, 1)
	for i, n := range m.joined(nil, a, large[a.index].Shape, 1, 2) {
		if n != a.Shape[i] {
			a.Shape[i], a.varies = -1, true
		}
	}
}

// specsAt returns the arrays of a row that has room for n cells, or for n pixels a side, if the room varies at all.
func (m *mode) specsAt(n int) ([]augment.Spec, error) {
	if !m.varies {
		return m.pipeline.Specs(1), nil
	}
	p, err := m.pipeline.Padded(augment.Extent{Size: raster.Size{H: n, W: n}, Cells: n})
	if err != nil {
		return nil, err
	}
	return p.Specs(1), nil
}
