package augment

import "github.com/fixpix/fixpix/internal/plan"

// A Transform is the matrix that takes a column (x, y, 1) from one image's coordinates to
// another's. A row's leads back to the source, so that a model's predictions can be drawn on
// the original. It leaves out distortions, such as [RandomElastic], which no matrix can hold.
type Transform [3][3]float64

// Point maps a point.
func (t Transform) Point(p Point) Point {
	p, _ = (*plan.Matrix)(&t).Point(p)
	return p
}

// Rect returns the smallest rectangle around a mapped one. It is not clipped to the image.
func (t Transform) Rect(r Rect) Rect { return (*plan.Matrix)(&t).Bounds(r) }

// Inverse returns the transform that undoes t: for a row's, from the source to the row's image.
func (t Transform) Inverse() Transform { return Transform((*plan.Matrix)(&t).Inverse()) }
