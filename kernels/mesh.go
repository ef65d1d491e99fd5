package kernels

import (
	"errors"
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A Mesh is a displacement, given at the nodes of a regular grid over a warp's output. A point (x, y)
// shows the source's (x+dx, y+dy).
type Mesh struct {
	Across, Down MeshAxis
	Smooth       bool // the nodes are a cubic B-spline's control points; otherwise they are joined by lines

	// Nodes holds every dx, row by row, and then every dy. It is [Mesh.Len] long, and finite.
	Nodes []float32
}

// A MeshAxis cuts an axis into cells. There is a node on each cell's edges, and one more beyond either end:
//
//	node  0     1     2     3     4
//	cell        |  0  |  1  |
//	          Start
type MeshAxis struct {
	Start, Step float64
	Cells       int
}

// Nodes returns their number.
func (a *MeshAxis) Nodes() int { return a.Cells + 3 }

// Position returns where a node lies.
func (a *MeshAxis) Position(node int) float64 { return exact.MulAdd(float64(node-1), a.Step, a.Start) }

// find returns the cell that holds a position, or the nearest, and how far into it that lies.
func (a *MeshAxis) find(position float64) (cell int, t float64) {
	t = min(max((position-a.Start)/a.Step, 0), float64(a.Cells))
	cell = min(int(t), a.Cells-1)
	return cell, t - float64(cell)
}

// Len returns the number of values in Nodes, of which the last is only room for a kernel to overrun.
func (m *Mesh) Len() int64 { return 2*int64(m.Across.Nodes())*int64(m.Down.Nodes()) + 1 }

// row returns the dx or the dy from a row of nodes on.
func (m *Mesh) row(axis, row int) []float32 {
	return m.Nodes[(axis*m.Down.Nodes()+row)*m.Across.Nodes():]
}

// Set sets a node's displacement.
func (m *Mesh) Set(col, row int, dx, dy float64) {
	m.row(0, row)[col], m.row(1, row)[col] = float32(dx), float32(dy)
}

func (m *Mesh) validate() error {
	for _, a := range [...]MeshAxis{m.Across, m.Down} {
		if !(a.Cells > 0 && a.Cells <= 2*raster.MaxSide && a.Step > 0 && math.Abs(a.Start) <= raster.MaxSide) {
			return errors.New("a mesh needs cells of some size, within range")
		}
	}
	if int64(len(m.Nodes)) != m.Len() {
		return fmt.Errorf("the mesh has %d values, not %d", len(m.Nodes), m.Len())
	}
	return nil
}

// weights returns those of a cell's four nodes, t of the way into it.
func (m *Mesh) weights(t float64) [4]float64 {
	u := 1 - t
	if !m.Smooth {
		return [4]float64{0, u, t, 0}
	}
	inner := func(t float64) float64 { return exact.MulAdd(t*t, exact.MulAdd(t, 0.5, -1), 2./3) }
	return [4]float64{u * u * u * (1. / 6), inner(t), inner(u), t * t * t * (1. / 6)}
}

// slopes returns the derivatives of weights.
func (m *Mesh) slopes(t float64) [4]float64 {
	u := 1 - t
	if !m.Smooth {
		return [4]float64{0, -1, 1, 0}
	}
	return [4]float64{u * u * -0.5, t * exact.MulAdd(t, 1.5, -2), u * exact.MulAdd(u, -1.5, 2), t * t * 0.5}
}

// A Displacement is a dx or a dy at some point, and its derivatives by x and by y.
type Displacement struct{ Value, ByX, ByY float64 }

// At returns the displacement at a point of the mesh. A warp's is the same, but for float32's rounding.
func (m *Mesh) At(x, y float64) (dx, dy Displacement) {
	col, s := m.Across.find(x)
	row, t := m.Down.find(y)
	across, acrossSlopes, down, downSlopes := m.weights(s), m.slopes(s), m.weights(t), m.slopes(t)
	along := func(axis int) Displacement {
		var values, slopes [4]float64
		for j := range values {
			n := m.row(axis, row+j)[col:][:4]
			nodes := [4]float64{float64(n[0]), float64(n[1]), float64(n[2]), float64(n[3])}
			values[j], slopes[j] = dot(&across, &nodes), dot(&acrossSlopes, &nodes)
		}
		return Displacement{dot(&down, &values), dot(&down, &slopes) / m.Across.Step, dot(&downSlopes, &values) / m.Down.Step}
	}
	return along(0), along(1)
}

func dot(a, b *[4]float64) float64 {
	return (float64(a[0]*b[0]) + float64(a[1]*b[1])) + (float64(a[2]*b[2]) + float64(a[3]*b[3]))
}

const (
	noiseRadius = 3

	// NoiseMargin is how many cells [Mesh.Randomize] spoils, at the right and at the bottom.
	NoiseMargin = 2 * noiseRadius
)

// Randomize sets the nodes to normal noise of some deviation, blurred by a Gaussian whose sigma is up to one cell.
func (m *Mesh) Randomize(deviation, sigma float64, seed uint64) {
	clear(m.Nodes)
	z, values := noise{counter: uint32(seed), key: uint32(seed >> 32), sigma: float32(deviation)}, slice.Cast[byte](m.Nodes)
	for i := noiseFloatsSIMD(values, values, len(m.Nodes), &z); i < len(m.Nodes); i++ {
		m.Nodes[i] = z.add(0, i)
	}

	var weights [NoiseMargin + 1]float64
	sum := 0.0
	for k := range weights {
		away := float64(k-noiseRadius) / max(sigma, 0.2) // below which the neighbours' share is nothing to speak of
		weights[k] = exact.Exp(away * away * -0.5)
		sum += weights[k]
	}
	var across, down [len(weights)]rowShare
	stride := m.Across.Nodes()
	for k, weight := range weights {
		across[k], down[k] = rowShare{4 * k, float32(weight / sum)}, rowShare{4 * k * stride, float32(weight / sum)}
	}

	// All rows are blurred as one, in place, since a node takes only from itself and those after it.
	const chunk = 1024
	var columns [chunk + NoiseMargin]float32
	for at, end := 0, len(m.Nodes)-NoiseMargin*(stride+1); at < end; at += chunk {
		n := min(chunk, end-at)
		weighRows(columns[:n+NoiseMargin], values[4*at:], 4, down[:], 0)
		weighRows(m.Nodes[at:][:n], slice.Cast[byte](columns[:]), 4, across[:], 0)
	}
}
