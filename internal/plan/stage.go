package plan

import (
	"image"
	"slices"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A Kind is what a stage does.
type Kind uint8

// The kinds. Those up to FilterStage may change where things are.
const (
	WindowStage Kind = iota // crop or pad
	OrientStage             // flip or turn
	ResizeStage
	WarpStage
	FilterStage // make a whole new image
	ColorStage  // change each pixel on its own
	ScaleStage  // become real-valued
	MixStage    // take in other samples
)

// A Stage is one change to an image.
type Stage struct {
	Kind   Kind
	Path   string      // of its step
	Change string      // which of the step's changes it is, if there are several
	Size   raster.Size // that it leaves
	Back   Matrix      // takes its output's coordinates to its input's, but for any Mesh

	// Kind decides which of these arguments are used.
	Area        Area               // WindowStage, and a FilterStage that paints
	Orientation raster.Orientation // OrientStage
	Sampling    Sampling           // ResizeStage and WarpStage
	Mesh        *kernels.Mesh      // a WarpStage that distorts, whose Back is the identity
	Effect      Effect             // FilterStage and ColorStage
	Scaling     *Scaling           // ScaleStage
	Mix         *Mix               // MixStage
}

// Moves reports whether the stage may change where things are.
func (s *Stage) Moves() bool { return s.Kind <= FilterStage }

// Back returns the matrix that takes coordinates after some stages to those before them. It leaves out distortions.
func Back(stages []Stage) Matrix {
	m, moved := Identity, false
	for i := range stages {
		switch s := &stages[i]; {
		case !s.Moves():
		case moved:
			m = m.Times(&s.Back)
		default:
			m, moved = s.Back, true
		}
	}
	return m
}

// An Area is a rectangle and a colour. A window is padded with the colour where it leaves the image.
type Area struct {
	Rect  image.Rectangle
	Paint *Paint
}

// A Paint is the colour of padding or of a fill.
type Paint struct {
	Pixel  []byte
	DType  raster.DType
	Opaque bool // it says nothing of alpha, so any alpha is opaque
}

func (p *Paint) equal(other *Paint) bool {
	return p.Opaque == other.Opaque && slices.Equal(p.Pixel, other.Pixel)
}

// A Sampling says how a resize or a warp interpolates.
type Sampling struct {
	Filter    kernels.Filter
	Antialias bool

	// Of a resize.
	AlignCorners, Clip bool
	Arithmetic         kernels.Arithmetic
	Span               sample.Rect // what it maps to its output; zero for everything

	// Of a warp.
	Fill  kernels.Fill
	Paint *Paint // of a constant fill
}

// Check refuses a resize that its arithmetic does not have.
func (s *Sampling) Check(dtype raster.DType) error {
	return s.Arithmetic.Check(s.Filter, s.Antialias, s.AlignCorners, dtype)
}

// mapping returns what takes a coordinate among n outputs to the span they cover.
func (s *Sampling) mapping(from, to float64, n int) (scale, shift float64) {
	if !s.AlignCorners || n == 1 || to-from <= 1 {
		return (to - from) / float64(n), from
	}
	scale = (to - from - 1) / float64(n-1)
	return scale, exact.MulAdd(1-scale, 0.5, from)
}

// An Effect is an op's own work on pixels, with its arguments. A plan only carries it to package render.
type Effect struct {
	Run    any // a render.Filter or a render.Color
	Amount float64
	More   [4]float64 // amounts, for an op that has several
	Radius int
	Random rng.Stream

	Channels int  // that it leaves
	Measures bool // a colour change that depends on all the pixels which reach it
	Linear   bool // a filter that sums pixels, and so can take premultiplied ones
	Scales   bool // it goes to the layers that scalings go to, and as a filter it leaves float32 too
	Masks    bool // a filter that paints masks too, with their fill
}
