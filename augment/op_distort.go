package augment

import (
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/kernels"
)

// RandomElastic moves pixels by a smooth random field, as Simard and others did: along each axis,
// by Alpha times noise from -1 to 1 that a Gaussian of Sigma has blurred. They move by about
// Alpha/(6·Sigma) pixels.
type RandomElastic struct {
	Alpha Arg[float64] // 25 if unset
	Sigma Arg[float64] // in pixels; 5 if unset

	Method Method
	Fill   Fill
	Value  []float64
}

func (RandomElastic) name() string { return "random_elastic" }

func (op RandomElastic) build(b *builder) plan.Func {
	alpha, sigma := bind(b, "alpha", op.Alpha.Or(25), between(0.0, 1e6)), bind(b, "sigma", op.Sigma.Or(5), validSigma)
	how := newWarping(b, op.Method, op.Fill, op.Value)
	return b.inTraining(func(p *plan.Plan) error { return elastic(p, alpha.get(p), sigma.get(p), how) })
}

// elastic draws the noise for cells of sigma pixels a side, as the mean of so many pixels' own. The spline
// through them blurs with a variance of 1/3 of a cell squared, and a Gaussian does the rest. A sigma below
// one has a node on each pixel, and no spline.
func elastic(p *plan.Plan, alpha, sigma float64, how plan.Sampling) error {
	if alpha == 0 {
		return nil
	}
	step, blur, smooth := 1.0, sigma, sigma >= 1
	if smooth {
		step, blur = sigma, math.Sqrt(2./3)
	}
	axis := func(side int) kernels.MeshAxis {
		return kernels.MeshAxis{Start: -0.5, Step: step, Cells: int(float64(side+1)/step) + 1 + kernels.NoiseMargin}
	}
	mesh, err := p.Distort(kernels.Mesh{Across: axis(p.Size.W), Down: axis(p.Size.H), Smooth: smooth}, how)
	if err == nil {
		mesh.Randomize(alpha/math.Sqrt(3)/step, blur, p.Random.Uint64())
	}
	return err
}

const maxGridCells = 256

// RandomGridDistortion cuts the output into equal columns and rows, and stretches each: it shows 1+d
// times its own width or height of the image, for a uniform d.
type RandomGridDistortion struct {
	Cells      Arg[int]  // along each axis; 5 if unset
	Distortion Spread    // of d, from -1 to 1; 0.3 if unset
	KeepEdges  Arg[bool] // scale the stretches so that just the image is shown; true if unset

	Method Method
	Fill   Fill
	Value  []float64
}

func (RandomGridDistortion) name() string { return "random_grid_distortion" }

func (op RandomGridDistortion) build(b *builder) plan.Func {
	cells, keepEdges := bind(b, "cells", op.Cells.Or(5), between(1, maxGridCells)), bind(b, "keep_edges", op.KeepEdges.Or(true), anything)
	amounts, how := bindDistortion(b, op.Distortion, 0.3, 1), newWarping(b, op.Method, op.Fill, op.Value)
	return b.inTraining(func(p *plan.Plan) error {
		n := cells.get(p)
		if amounts(p) == (Range{}) {
			return nil
		}
		mesh, err := p.Distort(meshOver(p, n, false), how)
		if err != nil {
			return err
		}
		var dx, dy [maxGridCells + 3]float64
		stretch(p, "columns", dx[:n+3], amounts(p), keepEdges.get(p))
		stretch(p, "rows", dy[:n+3], amounts(p), keepEdges.get(p))
		for row := range n + 3 {
			for col := range n + 3 {
				mesh.Set(col, row, dx[col]*mesh.Across.Step, dy[row]*mesh.Down.Step)
			}
		}
		return nil
	})
}

// stretch draws an axis's cells, and sets its nodes' displacements, in cells.
func stretch(p *plan.Plan, name string, nodes []float64, amounts Range, keepEdges bool) {
	const least = 1e-3 // so that the way forward exists

	ends := nodes[2 : len(nodes)-1] // of the cells
	for i := range ends {
		ends[i] = max(1+p.Random.Uniform(amounts.Lo, amounts.Hi), least)
	}
	p.Note(name, ends...)
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	n, total := float64(len(ends)), ends[len(ends)-1]
	for i := range ends {
		if keepEdges {
			ends[i] = float64(ends[i] / total * n)
		}
		ends[i] -= float64(i + 1)
	}
}

// A Lens says how [RandomOpticalDistortion] depends on the distance r from the centre.
type Lens string

// The lenses. Each point shows the one that is so many times as far from the centre.
const (
	LensCamera  Lens = "camera"  // 1 + k·r² + k·r⁴, with r in widths and heights
	LensFisheye Lens = "fisheye" // 1 + k·r², with r in half diagonals
)

// RandomOpticalDistortion bends the image about its centre as a lens does: into a barrel for a positive
// k, and into a pincushion for a negative one.
type RandomOpticalDistortion struct {
	Distortion Spread // of k, from -2 to 2; 0.05 if unset
	Lens       Lens

	Method Method
	Fill   Fill
	Value  []float64
}

func (RandomOpticalDistortion) name() string { return "random_optical_distortion" }

func (op RandomOpticalDistortion) build(b *builder) plan.Func {
	amounts, lens := bindDistortion(b, op.Distortion, 0.05, 2), choose(b, "lens", op.Lens, LensCamera, LensFisheye)
	how := newWarping(b, op.Method, op.Fill, op.Value)
	return b.inTraining(func(p *plan.Plan) error { return bend(p, lens, p.Uniform("distortion", amounts(p)), how) })
}

// bend follows a lens with a spline, to within k/10,000 of the image's side.
func bend(p *plan.Plan, lens Lens, k float64, how plan.Sampling) error {
	const cells = 16
	if k == 0 {
		return nil
	}
	mesh, err := p.Distort(meshOver(p, cells, true), how)
	if err != nil {
		return err
	}
	w, h := float64(p.Size.W), float64(p.Size.H)
	perX, perY, quartic := 1/(w*w), 1/(h*h), k
	if lens == LensFisheye {
		perX = 4 / exact.MulAdd(w, w, h*h)
		perY, quartic = perX, 0
	}
	var moves [cells + 5][cells + 5]Point // at the nodes, and one more all around
	for row := range moves {
		for col := range moves[row] {
			x, y := float64(float64(col-2-cells/2)*mesh.Across.Step), float64(float64(row-2-cells/2)*mesh.Down.Step)
			r2 := exact.MulAdd(x*x, perX, y*y*perY)
			gain := r2 * exact.MulAdd(r2, quartic, k)
			moves[row][col] = Point{Y: y * gain, X: x * gain}
		}
	}
	// A B-spline passes inside its control points, so those are moved out by a sixth of the Laplacian.
	control := func(at, left, right, above, below float64) float64 {
		return exact.MulAdd(at, 10, -(left+right+above+below)) / 6
	}
	for row := range cells + 3 {
		for col := range cells + 3 {
			at, left, right, above, below := moves[row+1][col+1], moves[row+1][col], moves[row+1][col+2], moves[row][col+1], moves[row+2][col+1]
			mesh.Set(col, row, control(at.X, left.X, right.X, above.X, below.X), control(at.Y, left.Y, right.Y, above.Y, below.Y))
		}
	}
	return nil
}

// meshOver returns the shape of a mesh that cuts the image into so many cells along each axis.
func meshOver(p *plan.Plan, cells int, smooth bool) kernels.Mesh {
	axis := func(side int) kernels.MeshAxis {
		return kernels.MeshAxis{Step: float64(side) / float64(cells), Cells: cells}
	}
	return kernels.Mesh{Across: axis(p.Size.W), Down: axis(p.Size.H), Smooth: smooth}
}

// bindDistortion checks a spread about zero, and returns what gives its range for a sample.
func bindDistortion(b *builder, s Spread, unset, most float64) func(*plan.Plan) Range {
	if s == nil || !s.IsSet() {
		s = Const(unset)
	}
	return bindSpread(b, "distortion", s, amountKind{eitherWay, between(-most, most)})
}
