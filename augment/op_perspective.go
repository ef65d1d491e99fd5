package augment

import (
	"errors"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// Perspective moves each of the image's corners by so many pixels, and keeps its size. The corners
// must stay those of a convex shape, in their order.
type Perspective struct {
	TopLeft, TopRight, BottomRight, BottomLeft Arg[Point]

	Method Method
	Fill   Fill
	Value  []float64
}

func (Perspective) name() string { return "perspective" }

func (op Perspective) build(b *builder) plan.Func {
	corner := func(field string, a Arg[Point]) param[Point] {
		return bind(b, field, a.Or(Point{}), pointOf(validShift))
	}
	moves := [4]param[Point]{
		corner("top_left", op.TopLeft), corner("top_right", op.TopRight), corner("bottom_right", op.BottomRight), corner("bottom_left", op.BottomLeft),
	}
	how := newWarping(b, op.Method, op.Fill, op.Value)
	return func(p *plan.Plan) error {
		if !perspective(p, [4]Point{moves[0].get(p), moves[1].get(p), moves[2].get(p), moves[3].get(p)}, false, how) {
			return errors.New("the moved corners are not those of a convex shape, in their order: to rectify a part of the image, use warp with its quad")
		}
		return nil
	}
}

// RandomPerspective is [Perspective] with each corner moved inwards, by up to Distortion of the way
// to the middle along each axis. It tries ten times for a convex shape, and then gives up.
type RandomPerspective struct {
	Distortion Arg[float64] // 0.5 if unset

	Method Method
	Fill   Fill
	Value  []float64
}

func (RandomPerspective) name() string { return "random_perspective" }

func (op RandomPerspective) build(b *builder) plan.Func {
	how := newWarping(b, op.Method, op.Fill, op.Value)
	return b.inTraining(withAmount(b, "distortion", op.Distortion.Or(0.5), between(0.0, 1), func(p *plan.Plan, distortion float64) {
		for range 10 {
			var moves [4]Point
			for i, corner := range cornersOf(p.Size) {
				middle := Point{Y: float64(float64(p.Size.H) / 2), X: float64(float64(p.Size.W) / 2)}
				moves[i] = Point{Y: p.Random.Uniform(0, distortion*(middle.Y-corner.Y)), X: p.Random.Uniform(0, distortion*(middle.X-corner.X))}
			}
			if perspective(p, moves, true, how) {
				p.Note("corners' y, x", moves[0].Y, moves[0].X, moves[1].Y, moves[1].X, moves[2].Y, moves[2].X, moves[3].Y, moves[3].X)
				return
			}
		}
	}))
}

func cornersOf(s raster.Size) [4]Point {
	h, w := float64(s.H), float64(s.W)
	return [4]Point{{}, {X: w}, {Y: h, X: w}, {Y: h}}
}

// perspective reports whether the moves leave a convex shape, and if so adds their warp. A shape must not
// be nearly degenerate, beside an area: its own, or the image's.
func perspective(p *plan.Plan, moves [4]Point, besideImage bool, how plan.Sampling) bool {
	if moves == [4]Point{} {
		return true
	}
	q, area := cornersOf(p.Size), sample.Whole(p.Size).Area()
	for i := range q {
		q[i] = Point{Y: q[i].Y + moves[i].Y, X: q[i].X + moves[i].X}
	}
	if !besideImage {
		area = max(min(area, areaOf(q)), area/1e6)
	}
	if !isConvex(q, area) {
		return false
	}
	forward := squareOnto(q)
	toPixels, toUnits := plan.ScaleAndShift(float64(p.Size.W), float64(p.Size.H), 0, 0), forward.Inverse()
	p.Warp(toPixels.Times(&toUnits), how)
	return true
}

// turnsOf returns twice the area of the triangle of each corner and its neighbours: positive if they go
// clockwise. It is proportional to the w of the opposite corner.
func turnsOf(q [4]Point) (turns [4]float64) {
	for i, at := range q {
		next, previous := q[(i+1)%4], q[(i+3)%4]
		turns[i] = exact.MulAdd(next.X-at.X, previous.Y-at.Y, -(next.Y-at.Y)*(previous.X-at.X))
	}
	return turns
}

func areaOf(q [4]Point) float64 {
	turns := turnsOf(q)
	return math.Abs(turns[0]+turns[2]) / 2
}

// isConvex reports whether the corners go clockwise, and each turns by more than a sliver of an area.
func isConvex(q [4]Point, area float64) bool {
	turns := turnsOf(q)
	return slices.Min(turns[:]) > 1e-4*area
}

// squareOnto returns the matrix that takes the unit square's corners to a convex shape's.
func squareOnto(q [4]Point) (m plan.Matrix) {
	// The columns are the weighted corners that (1, 0) and (0, 1) go to, less that of the origin, and
	// then that of the origin.
	turns := turnsOf(q)
	for column, i := range [...]int{1, 3, 0} {
		weight, origin := turns[(i+2)%4]/turns[2], oneIf(i != 0)
		m[0][column], m[1][column] = exact.MulAdd(weight, q[i].X, -origin*q[0].X), exact.MulAdd(weight, q[i].Y, -origin*q[0].Y)
		m[2][column] = weight - origin
	}
	return m
}
