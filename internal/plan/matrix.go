package plan

import (
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/sample"
)

// A Matrix maps points (x, y, 1), written as columns.
type Matrix [3][3]float64

// Identity changes nothing.
var Identity = ScaleAndShift(1, 1, 0, 0)

// ScaleAndShift returns the matrix that scales, and then shifts.
func ScaleAndShift(scaleX, scaleY, shiftX, shiftY float64) Matrix {
	return Matrix{{scaleX, 0, shiftX}, {0, scaleY, shiftY}, {0, 0, 1}}
}

// Times returns the matrix that applies n and then m.
func (m *Matrix) Times(n *Matrix) (product Matrix) {
	for i := range m {
		x, y, z := m[i][0], m[i][1], m[i][2]
		at := func(j int) float64 { return exact.MulAdd(x, n[0][j], exact.MulAdd(y, n[1][j], z*n[2][j])) }
		product[i][0], product[i][1], product[i][2] = at(0), at(1), at(2)
	}
	return product
}

// Inverse returns m's inverse, which is not finite if it has none.
func (m *Matrix) Inverse() (inverse Matrix) {
	determinant := m.Determinant()
	for i := range m {
		for j := range m {
			inverse[i][j] = m.cofactor(j, i) / determinant
		}
	}
	return inverse
}

func (m *Matrix) cofactor(i, j int) float64 {
	a, b, c, d := (i+1)%3, (i+2)%3, (j+1)%3, (j+2)%3
	return exact.MulAdd(m[a][c], m[b][d], -m[a][d]*m[b][c])
}

// Determinant returns by how much an affine m multiplies areas.
func (m *Matrix) Determinant() float64 {
	return exact.MulAdd(m[0][0], m.cofactor(0, 0), exact.MulAdd(m[0][1], m.cofactor(0, 1), m[0][2]*m.cofactor(0, 2)))
}

// Mirrors reports whether m swaps left and right.
func (m *Matrix) Mirrors() bool { return m.Determinant() < 0 }

// Point maps a point, and reports whether it lies on the near side of the horizon.
func (m *Matrix) Point(p sample.Point) (sample.Point, bool) {
	var to [3]float64
	for i, row := range m {
		to[i] = exact.MulAdd(row[0], p.X, exact.MulAdd(row[1], p.Y, row[2]))
	}
	return sample.Point{Y: to[1] / to[2], X: to[0] / to[2]}, to[2] > 0
}

// Bounds returns the rectangle around r's mapped corners, or none if one is past the horizon.
func (m *Matrix) Bounds(r sample.Rect) sample.Rect {
	around := sample.Rect{Top: math.Inf(1), Left: math.Inf(1), Bottom: math.Inf(-1), Right: math.Inf(-1)}
	for _, y := range [...]float64{r.Top, r.Bottom} {
		for _, x := range [...]float64{r.Left, r.Right} {
			p, near := m.Point(sample.Point{Y: y, X: x})
			if !near {
				return sample.Rect{}
			}
			around.Top, around.Bottom = min(around.Top, p.Y), max(around.Bottom, p.Y)
			around.Left, around.Right = min(around.Left, p.X), max(around.Right, p.X)
		}
	}
	return around
}

// About returns m moved so that it acts around (x, y) and not around the origin.
func (m Matrix) About(x, y float64) Matrix {
	there, back := ScaleAndShift(1, 1, -x, -y), ScaleAndShift(1, 1, x, y)
	m = m.Times(&there)
	return back.Times(&m)
}
