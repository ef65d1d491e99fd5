package augment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// A Fit is a kind of map from landmarks to their template.
type Fit string

// The kinds. FitSimilarity is the default.
const (
	FitSimilarity Fit = "similarity" // a turn, a zoom and a shift
	FitAffine     Fit = "affine"     // which may shear and stretch too
)

// Warp makes an image of a chosen size from a part that a first model has found: a line of text, say,
// or a face. It reads only that part, and takes one pass.
//
// Set one of Quad, Landmarks, Affine and Matrix.
type Warp struct {
	Size Arg[raster.Size]

	// Quad holds the points that become the output's corners: clockwise, from the top left.
	Quad Arg[[4]Point]

	// Landmarks are brought as near as Fit allows to the Template's points in the output, by least squares.
	Landmarks Arg[[]Point]
	Template  []Point
	Fit       Fit

	// Affine and Matrix take a column (x, y, 1) of the image to the output.
	Affine Arg[[2][3]float64]
	Matrix Arg[[3][3]float64]

	// XY says that the points' numbers are x and y, as detectors give them, and not y and x.
	XY bool

	// PixelCenters says that in all of these pixel i is centred on i, as in OpenCV, and not on i+0.5.
	PixelCenters bool

	Method    Method
	Antialias Arg[bool] // filter each output's whole footprint when shrinking; a constant, true if unset
	Fill      Fill      // constant if unset
	Value     []float64
}

func (Warp) name() string { return "warp" }

func (op Warp) build(b *builder) plan.Func {
	b.exactlyOne("quad, landmarks, affine or matrix", op.Quad.IsSet(), op.Landmarks.IsSet(), op.Affine.IsSet(), op.Matrix.IsSet())
	if !op.Landmarks.IsSet() && (op.Template != nil || op.Fit != "") {
		b.failf("", "template and fit go with landmarks")
	}
	sizes, how := outputSize(b, op.Size), newWarping(b, op.Method, cmp.Or(op.Fill, FillConstant), op.Value)
	how.Antialias = constantOf(b, "antialias", op.Antialias.Or(true), anything)
	if op.XY && !op.Quad.IsSet() && !op.Landmarks.IsSet() {
		b.failf("xy", "goes with quad or landmarks: a matrix always takes (x, y, 1)")
	}
	backOf := op.bindMap(b)

	// The arguments' coordinates, from the output's and to the image's.
	from, to := plan.Identity, plan.Identity
	if op.PixelCenters {
		to = plan.ScaleAndShift(1, 1, 0.5, 0.5)
	}
	if op.XY && op.Landmarks.IsSet() {
		to[0], to[1] = to[1], to[0]
	}
	if !op.Quad.IsSet() {
		from = to.Inverse()
	}
	return func(p *plan.Plan) error {
		size := sizes.get(p)
		back := backOf(p, size)
		back = back.Times(&from)
		return p.WarpTo(size, to.Times(&back), how)
	}
}

// bindMap checks the argument that is set, and returns what gives the way from the output to the image.
func (op *Warp) bindMap(b *builder) func(p *plan.Plan, size raster.Size) plan.Matrix {
	switch {
	case op.Quad.IsSet():
		quads := bind(b, "quad", op.Quad, op.checkQuad)
		return func(p *plan.Plan, size raster.Size) plan.Matrix {
			fromUnits, toUnits := squareOnto(op.corners(quads.get(p))), plan.ScaleAndShift(1/float64(size.W), 1/float64(size.H), 0, 0)
			return fromUnits.Times(&toUnits)
		}
	case op.Landmarks.IsSet():
		return op.bindLandmarks(b)
	case op.Affine.IsSet():
		square := func(m [2][3]float64) plan.Matrix { return plan.Matrix{m[0], m[1], {0, 0, 1}} }
		matrices := bind(b, "affine", op.Affine, func(m [2][3]float64) error { return checkMatrix(square(m)) })
		return func(p *plan.Plan, _ raster.Size) plan.Matrix {
			forward := square(matrices.get(p))
			return forward.Inverse()
		}
	}
	matrices := bind(b, "matrix", op.Matrix, checkMatrix)
	return func(p *plan.Plan, _ raster.Size) plan.Matrix {
		forward := plan.Matrix(matrices.get(p))
		return forward.Inverse()
	}
}

func checkMatrix(m [3][3]float64) error {
	inverse := (*plan.Matrix)(&m).Inverse()
	for i := range 9 {
		if err := finite(m[i/3][i%3]); err != nil {
			return fmt.Errorf("each element %w", err)
		}
	}
	for i := range 9 {
		if v := inverse[i/3][i%3]; math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("the matrix %v has no inverse: it flattens the image", m)
		}
	}
	return nil
}

func checkPoints(points []Point) error {
	for _, p := range points {
		if err := sample.CheckPoint(p); err != nil {
			return err
		}
	}
	return nil
}

// corners returns a quadrilateral as y and x.
func (op *Warp) corners(q [4]Point) [4]Point {
	for i := 0; op.XY && i < len(q); i++ {
		q[i].Y, q[i].X = q[i].X, q[i].Y
	}
	return q
}

func (op *Warp) checkQuad(given [4]Point) error {
	if err := checkPoints(given[:]); err != nil {
		return err
	}
	switch q := op.corners(given); {
	case isConvex(q, areaOf(q)):
		return nil
	case !isConvex([4]Point{q[0], q[3], q[2], q[1]}, areaOf(q)):
		return fmt.Errorf("the corners %v are not those of a convex quadrilateral, in their order", given)
	}
	order := "[y, x], or as [x, y] with xy"
	if op.XY {
		order = "[x, y], since xy is set"
	}
	return fmt.Errorf("the corners %v go counter-clockwise, which would mirror the image: give them clockwise, each as %s", given, order)
}

func (op *Warp) bindLandmarks(b *builder) func(*plan.Plan, raster.Size) plan.Matrix {
	const most = 1024
	template, fit := slices.Clone(op.Template), choose(b, "fit", op.Fit, FitSimilarity, FitAffine)
	if least := map[Fit]int{FitSimilarity: 2, FitAffine: 3}[fit]; len(template) < least || len(template) > most {
		b.failf("template", "must have %d to %d points, not %d", least, most, len(template))
		return nil
	}
	_, err := fit.solve(template, template)
	b.fail("template", cmp.Or(checkPoints(template), err))
	if points, constant := op.Landmarks.Constant(); constant {
		op.Landmarks = Const(slices.Clone(points))
	}
	landmarks := bindMany(b, "landmarks", op.Landmarks, len(template), func(points []Point) error {
		if len(points) != len(template) {
			return fmt.Errorf("has %d points, and the template %d", len(points), len(template))
		}
		_, err := fit.solve(points, template)
		return cmp.Or(checkPoints(points), err)
	})
	return func(p *plan.Plan, _ raster.Size) plan.Matrix {
		forward, _ := fit.solve(landmarks.get(p), template) // the check has passed
		return forward.Inverse()
	}
}

// solve returns the map that takes points nearest to others, by least squares.
func (f Fit) solve(from, to []Point) (plan.Matrix, error) {
	mean, toMean := meanOf(from), meanOf(to)
	own, cross, theirs := moments(from, mean, from, mean), moments(to, toMean, from, mean), moments(to, toMean, to, toMean)
	spread := own[0][0] + own[1][1]
	var m plan.Matrix
	if f == FitAffine {
		if inverse := own.Inverse(); own.Determinant() > 1e-9*spread*spread {
			m = cross.Times(&inverse)
		}
	} else {
		cos, sin := (cross[0][0]+cross[1][1])/spread, (cross[1][0]-cross[0][1])/spread
		m = plan.Matrix{{cos, -sin, 0}, {sin, cos, 0}, {0, 0, 1}}

		// The shares of the template's variance that the best fit explains, and the best of the mirror image.
		explained := func(a, b float64) float64 { return exact.MulAdd(a, a, b*b) / (spread * (theirs[0][0] + theirs[1][1])) }
		if explained(cos*spread, sin*spread) < 0.25 && explained(cross[0][0]-cross[1][1], cross[1][0]+cross[0][1]) > 0.9 {
			return m, errors.New("the points are a mirror image of the template's: give both as [y, x], or both as [x, y] with xy")
		}
	}
	if determinant := math.Abs(m.Determinant()); !(determinant > 0) || math.IsInf(determinant, 0) {
		return m, fmt.Errorf("the points coincide or lie on a line, so no %s fit is fixed by them", f)
	}
	there, back := plan.ScaleAndShift(1, 1, -mean.X, -mean.Y), plan.ScaleAndShift(1, 1, toMean.X, toMean.Y)
	m = m.Times(&there)
	return back.Times(&m), nil
}

func meanOf(points []Point) (mean Point) {
	for _, p := range points {
		mean.Y, mean.X = mean.Y+p.Y, mean.X+p.X
	}
	return Point{Y: mean.Y / float64(len(points)), X: mean.X / float64(len(points))}
}

// moments returns the sum of each a, as a column, times its b, as a row. Both are taken from their means.
func moments(as []Point, aMean Point, bs []Point, bMean Point) plan.Matrix {
	m := plan.Matrix{2: {2: 1}}
	for k := range as {
		a, b := [2]float64{as[k].X - aMean.X, as[k].Y - aMean.Y}, [2]float64{bs[k].X - bMean.X, bs[k].Y - bMean.Y}
		for i := range 4 {
			m[i/2][i%2] = exact.MulAdd(a[i/2], b[i%2], m[i/2][i%2])
		}
	}
	return m
}
