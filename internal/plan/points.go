package plan

import "github.com/fixpix/fixpix/internal/sample"

// Linear reports whether [Stage.Back] is all of the stage's way back.
func (s *Stage) Linear() bool { return true }

// Source returns the point of the stage's input that a point of its output shows, unless that is past the horizon.
func (s *Stage) Source(p sample.Point) (sample.Point, bool) { return s.Back.Point(p) }

// A Forward takes a stage's input to its output.
type Forward struct{ matrix Matrix }

// Forward returns the inverse of [Stage.Source].
func (s *Stage) Forward() Forward { return Forward{s.Back.Inverse()} }

// ForwardBy returns the way forward that applies m.
func ForwardBy(m Matrix) Forward { return Forward{m} }

// Point returns where a point lands, unless that is nowhere.
func (f *Forward) Point(p sample.Point) (sample.Point, bool) { return f.matrix.Point(p) }

// Bounds returns the rectangle around where r's outline lands, or none if a part of it lands nowhere.
func (f *Forward) Bounds(r sample.Rect) sample.Rect { return f.matrix.Bounds(r) }

// Mirrors reports whether left and right are swapped.
func (f *Forward) Mirrors() bool { return f.matrix.Mirrors() }
