package kernels

import (
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
)

// A displacer holds the tables of a warp by a mesh, whose coordinates are those of the identity's affine
// warp, displaced. The rows of nodes are interpolated across first, each into a line: a dx for every column
// of the target, and then a dy. A row of the target is a weighted sum of four lines.
type displacer struct {
	columnTaps pixelTaps
	lines      []float32
	halfLine   int       // the values from a dx to its dy
	lineTaps   []lineTap // by the target's row
}

// A lineTap says which four lines a row sums. Assembly reads it.
type lineTap struct {
	first   int        // the first line's offset, in bytes
	weights [4]float32 // which also scale to Q16
}

func (d *displacer) prepare(m *Mesh, across, down *line) {
	// The last column is repeated to the end of its block.
	columns := roundUp(across.n, blockSide)
	d.columnTaps.reset(columns, 4, 1, m.Across.Nodes(), 1)
	for x := range columns {
		cell, t := m.Across.find(across.centre(min(x, across.n-1)))
		weights := scaledWeights(m.weights(t), 1)
		d.columnTaps.set(x, weights[:], cell)
	}
	d.halfLine = columns + 16 // room to overrun, which also keeps lines from sharing a set of the cache

	one, _ := m.Down.find(down.centre(0))
	other, _ := m.Down.find(down.centre(down.n - 1))
	top, lines := min(one, other), abs(one-other)+4
	d.lines, d.lineTaps = sized(d.lines, 2*lines*d.halfLine), sized(d.lineTaps, down.n)
	for half := range 2 * lines {
		d.columnTaps.weigh(d.lines[half*d.halfLine:], slice.Cast[byte](m.row(half%2, top+half/2)), 0)
	}
	for y := range d.lineTaps {
		cell, t := m.Down.find(down.centre(y))
		d.lineTaps[y] = lineTap{(cell - top) * 2 * 4 * d.halfLine, scaledWeights(m.weights(t), 1<<coordBits)}
	}
}

func scaledWeights(w [4]float64, scale float64) [4]float32 {
	return [4]float32{float32(w[0] * scale), float32(w[1] * scale), float32(w[2] * scale), float32(w[3] * scale)}
}

// displacement returns that of a pixel of the target, along x or y, in Q16.
func (d *displacer) displacement(x, y, axis int) int64 {
	tap, stride := &d.lineTaps[y], 2*d.halfLine
	w, v := &tap.weights, d.lines[tap.first/4+axis*d.halfLine+x:]
	sum := float64((float32(w[0]*v[0]) + float32(w[1]*v[stride])) + (float32(w[2]*v[2*stride]) + float32(w[3]*v[3*stride])))
	if !(math.Abs(sum) < farthest) {
		return farthest
	}
	return int64(math.RoundToEven(sum))
}

// An extent holds the least and the greatest displacement in a block, along x and y, in Q16. They saturate
// at 32 bits. Assembly writes it.
type extent struct{ least, most [2]int32 }

// displaceBlock sets each row of coords to the block's column terms plus that row's displacements.
func (z *warper) displaceBlock(b *block) (e extent) {
	cols := &z.colTerms[b.Min.X/blockSide]
	if displaceSIMD(z.coords, cols, z.lines[b.Min.X:], z.halfLine, z.lineTaps[b.Min.Y:b.Max.Y], &e) {
		return e
	}
	for axis, terms := range [...]*[blockSide]int32{&cols.x, &cols.y} {
		least, most := int32(math.MaxInt32), int32(math.MinInt32)
		for j := range b.Dy() {
			row := [...]*[blockSide]int32{&z.coords[j].x, &z.coords[j].y}[axis]
			for i, term := range terms {
				d := int32(min(max(z.displacement(b.Min.X+i, b.Min.Y+j, axis), math.MinInt32), math.MaxInt32))
				row[i], least, most = term+d, min(least, d), max(most, d)
			}
		}
		e.least[axis], e.most[axis] = least, most
	}
	return e
}

// measureDisplaced sets the first and the last source pixel under a block, which takes its coords.
func (z *warper) measureDisplaced(b *block) {
	const reach = 1 << 30 // beyond which the sum of a block's terms may not fit 32 bits
	e := z.displaceBlock(b)
	if min(e.least[0], e.least[1]) < -reach || max(e.most[0], e.most[1]) > reach {
		b.first, b.last = coord{-farthest, -farthest}, coord{farthest, farthest}
		return
	}
	least, most := coord{int64(e.least[0]), int64(e.least[1])}.whole(0), coord{int64(e.most[0]), int64(e.most[1])}.whole(0)
	z.affine.measure(b) // the identity's terms are whole pixels, or halves for the nearest, which has a tap to spare
	b.first, b.last = b.first.plus(least), b.last.plus(most)

	// The next block is likely to be displaced as much, which is near enough to prefetch it.
	z.next.first, z.next.last = z.next.first.plus(least), z.next.last.plus(most)
}
