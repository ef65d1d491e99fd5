package plan

import (
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/base/scratch"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A heldMesh is a mesh with the memory for its nodes, which is borrowed if they are many.
type heldMesh struct {
	kernels.Mesh
	memory scratch.Holder[[]float32]
}

var largeMeshes scratch.Pool[[]float32]

// Distort adds a warp by a mesh of some shape, which keeps the size. It returns the mesh, for the caller to set every node.
func (p *Plan) Distort(shape kernels.Mesh, how Sampling) (*kernels.Mesh, error) {
	bytes := 4 * shape.Len()
	if bytes > raster.MaxBytes {
		return nil, fmt.Errorf("distorting an image of size %v so finely takes %d bytes, over the limit of %d", p.Size, bytes, int64(raster.MaxBytes))
	}
	if p.meshesInUse == len(p.meshes) {
		p.meshes = append(p.meshes, new(heldMesh))
	}
	m := p.meshes[p.meshesInUse]
	p.meshesInUse++
	nodes := m.memory.For(bytes, &largeMeshes)
	*nodes = slice.Resize(*nodes, int(shape.Len()))
	m.Mesh, m.Nodes = shape, *nodes
	s := p.add(WarpStage, p.Size, Identity)
	s.Sampling, s.Mesh = how, &m.Mesh
	return s.Mesh, nil
}

func (p *Plan) releaseMeshes() {
	for _, m := range p.meshes[:p.meshesInUse] {
		m.Nodes = nil
		m.memory.For(0, &largeMeshes)
	}
	p.meshesInUse = 0
}

// A distortion is a mesh over an image. Beyond the image's edges the displacement stays as it is on
// them, so every point lands somewhere.
type distortion struct {
	*kernels.Mesh
	size raster.Size
}

func (d distortion) at(p sample.Point) (dx, dy kernels.Displacement) {
	x, y := min(max(p.X, 0), float64(d.size.W)), min(max(p.Y, 0), float64(d.size.H))
	dx, dy = d.At(x, y)
	if x != p.X {
		dx.ByX, dy.ByX = 0, 0
	}
	if y != p.Y {
		dx.ByY, dy.ByY = 0, 0
	}
	return dx, dy
}

// solve returns a point of the output that shows p, by Newton's method from a guess.
//
// Where the image is folded or nearly so, the Jacobian gets a multiple of the identity added until its
// eigenvalues are positive. So the search slides off a fold, and ends on a part that is not mirrored.
// It may fail only where the image is scrambled, with folds upon folds.
func (d distortion) solve(p, guess sample.Point) (sample.Point, bool) {
	const (
		mostSteps       = 200
		tolerance       = 1e-3 // in pixels
		leastEigenvalue = 1e-4
	)
	q, across, down := guess, stride{limit: d.Across.Step / 2}, stride{limit: d.Down.Step / 2}
	for range mostSteps {
		dx, dy := d.at(q)
		missX, missY := p.X-q.X-dx.Value, p.Y-q.Y-dy.Value
		xx, xy, yx, yy := 1+dx.ByX, dx.ByY, dy.ByX, 1+dy.ByY
		spread := math.Sqrt(max(exact.MulAdd(xx-yy, xx-yy, 4*xy*yx), 0))
		if least := float64((xx + yy - spread) / 2); least < leastEigenvalue {
			shift := exact.MulAdd(least, -2, 2*leastEigenvalue)
			xx, yy = xx+shift, yy+shift
		}
		determinant := exact.MulAdd(xx, yy, -xy*yx)
		stepX, stepY := exact.MulAdd(yy, missX, -xy*missY)/determinant, exact.MulAdd(xx, missY, -yx*missX)/determinant
		if max(math.Abs(missX), math.Abs(missY), math.Abs(stepX), math.Abs(stepY)) < tolerance {
			return sample.Point{Y: q.Y + stepY, X: q.X + stepX}, true
		}
		share := min(across.share(stepX), down.share(stepY))
		q = sample.Point{Y: exact.MulAdd(stepY, share, q.Y), X: exact.MulAdd(stepX, share, q.X)}
		across.last, down.last = stepX*share, stepY*share
	}
	return q, false
}

// A stride limits a search's steps along an axis.
type stride struct{ limit, last float64 }

// share returns how much of a step may be taken. The limit shrinks when the search turns back, and grows while it goes on.
func (s *stride) share(step float64) float64 {
	if step*s.last < 0 {
		s.limit /= 2
	} else if math.Abs(step) > s.limit {
		s.limit *= 1.25
	}
	return min(s.limit/math.Abs(step), 1)
}

// bounds follows r's outline, at two points to a cell.
func (d distortion) bounds(r sample.Rect) sample.Rect {
	around := sample.Rect{Top: math.Inf(1), Left: math.Inf(1), Bottom: math.Inf(-1), Right: math.Inf(-1)}
	corners := [...]sample.Point{{Y: r.Top, X: r.Left}, {Y: r.Top, X: r.Right}, {Y: r.Bottom, X: r.Right}, {Y: r.Bottom, X: r.Left}}
	var moved sample.Point // how the last point did, which is the guess for the next
	for i, from := range corners {
		to := corners[(i+1)%4]
		n := math.Ceil(2 * max(math.Abs(to.X-from.X)/d.Across.Step, math.Abs(to.Y-from.Y)/d.Down.Step))
		for k := 0.0; k < n; k++ {
			p := sample.Point{Y: exact.Lerp(from.Y, to.Y, k/n), X: exact.Lerp(from.X, to.X, k/n)}
			if q, found := d.solve(p, sample.Point{Y: p.Y + moved.Y, X: p.X + moved.X}); found {
				moved = sample.Point{Y: q.Y - p.Y, X: q.X - p.X}
				around = sample.Rect{Top: min(around.Top, q.Y), Left: min(around.Left, q.X), Bottom: max(around.Bottom, q.Y), Right: max(around.Right, q.X)}
			}
		}
	}
	if around.Top > around.Bottom {
		return sample.Rect{}
	}
	return around
}
