package plan

import "github.com/fixpix/fixpix/internal/sample"

// Linear reports whether [Stage.Back] is all of the stage's way back. It is not for a distortion.
func (s *Stage) Linear() bool { return s.Mesh == nil }

// Source returns the point of the stage's input that a point of its output shows, unless that is past the horizon.
func (s *Stage) Source(p sample.Point) (sample.Point, bool) {
	if s.Linear() {
		return s.Back.Point(p)
	}
	dx, dy := distortion{s.Mesh, s.Size}.at(p)
	return sample.Point{Y: p.Y + dy.Value, X: p.X + dx.Value}, true
}

// A Forward takes a stage's input to its output.
type Forward struct {
	matrix     Matrix
	distortion distortion // which stands in for the matrix, if it has a mesh
}

// Forward returns the inverse of [Stage.Source].
func (s *Stage) Forward() Forward { return Forward{s.Back.Inverse(), distortion{s.Mesh, s.Size}} }

// ForwardBy returns the way forward that applies m.
func ForwardBy(m Matrix) Forward { return Forward{matrix: m} }

// Point returns where a point lands, unless that is nowhere. Where a distortion folds, it is one of the places.
func (f *Forward) Point(p sample.Point) (sample.Point, bool) {
	if f.distortion.Mesh != nil {
		return f.distortion.solve(p, p)
	}
	return f.matrix.Point(p)
}

// Bounds returns the rectangle around where r's outline lands, or none if it reaches past the horizon.
func (f *Forward) Bounds(r sample.Rect) sample.Rect {
	if f.distortion.Mesh != nil {
		return f.distortion.bounds(r)
	}
	return f.matrix.Bounds(r)
}

// Mirrors reports whether left and right are swapped.
func (f *Forward) Mirrors() bool { return f.matrix.Mirrors() }
