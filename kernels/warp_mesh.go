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

// linesAt returns a row's four lines of dx or of dy, from a column on.
func (d *displacer) linesAt(x, y, axis int) (first, second, third, fourth []float32) {
	lines, stride := d.lines[d.lineTaps[y].first/4+axis*d.halfLine+x:], 2*d.halfLine
	return lines, lines[stride:], lines[2*stride:], lines[3*stride:]
}

// sum weighs a value of each line, and rounds to even. It saturates at farthest.
func (t *lineTap) sum(a, b, c, d float32) int64 {
	const rounder, zero = 3 << 51, 0x4338 << 48 // adding the first, whose bits are the second, leaves an integer in the low bits
	sum := (float32(t.weights[0]*a) + float32(t.weights[1]*b)) + (float32(t.weights[2]*c) + float32(t.weights[3]*d))
	return min(max(int64(math.Float64bits(float64(sum)+rounder)), zero-farthest), zero+farthest) - zero
}

// displacement returns that of a pixel of the target, along x or y, in Q16.
func (d *displacer) displacement(x, y, axis int) int64 {
	first, second, third, fourth := d.linesAt(x, y, axis)
	return d.lineTaps[y].sum(first[0], second[0], third[0], fourth[0])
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
	least, most := coord{farthest, farthest}, coord{-farthest, -farthest}
	for j := range b.Dy() {
		row, y := &z.coords[j], b.Min.Y+j
		least.x, most.x = z.displaceRow(&row.x, &cols.x, b.Min.X, y, 0, least.x, most.x)
		least.y, most.y = z.displaceRow(&row.y, &cols.y, b.Min.X, y, 1, least.y, most.y)
	}
	narrow := func(v int64) int32 { return int32(min(max(v, math.MinInt32), math.MaxInt32)) }
	return extent{[2]int32{narrow(least.x), narrow(least.y)}, [2]int32{narrow(most.x), narrow(most.y)}}
}

// displaceRow does one axis of a row, and widens the range from least to most.
func (d *displacer) displaceRow(dst, terms *[blockSide]int32, x, y, axis int, least, most int64) (_, _ int64) {
	first, second, third, fourth := d.linesAt(x, y, axis)
	first, second, third, fourth = first[:blockSide], second[:blockSide], third[:blockSide], fourth[:blockSide]
	tap := d.lineTaps[y]
	for i, term := range terms {
		by := tap.sum(first[i], second[i], third[i], fourth[i])
		dst[i], least, most = term+int32(by), min(least, by), max(most, by)
	}
	return least, most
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
