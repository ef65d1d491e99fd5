// Package plan turns a pipeline's steps into what one sample needs. Steps draw their parameters and add
// stages to a [Plan], and a [Fuser] packs the stages into passes. Nothing here touches a pixel.
package plan

import (
	"fmt"
	"image"

	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A Shape is what is known of the image between two steps. While a pipeline is built, the
// size is zero if it depends on the sample.
type Shape struct {
	Size     raster.Size
	Channels int
	DType    raster.DType
}

// Sized reports whether the size is known.
func (s Shape) Sized() bool { return s.Size != raster.Size{} }

// Bytes returns the memory that such an image takes.
func (s Shape) Bytes() int64 {
	return int64(s.Size.H) * int64(s.Size.W) * int64(s.Channels*s.DType.Size())
}

// A Step is an op that has been built.
type Step struct {
	Path   string // as a recipe would spell it
	Stream rng.StreamID
	Plan   Func
	Nests  bool // it holds other steps
}

// A Func draws a step's parameters and adds its stages to p.
type Func func(p *Plan) error

// A Plan is what the steps drew for one sample, as a list of stages.
type Plan struct {
	Shape  // after the last stage
	Stages []Stage
	mixes  []Mix // that stages point to
	Cells  Cells

	meshes      []*heldMesh // that stages point to
	meshesInUse int

	Key          rng.Key
	Args         sample.Args
	Population   int // the samples that partners are drawn from
	MaxReduction int // the most that the source may shrink itself by, which a step may lower

	Bucket raster.Size // that the sample has taken, or that a partner must; zero for none

	// Of the step that is being planned.
	Random    rng.Stream
	Change    string // which of its changes, if it has several
	path      string
	Output    string // whose own steps these are, if any
	Crop      int    // which of the sample's they are for
	Thumbnail bool   // they are for the thumbnail of its tiles

	Draws *[]Draw // nil unless they are wanted
}

// Clear drops the stages, and keeps what memory is not borrowed.
func (p *Plan) Clear() {
	p.Stages, p.mixes, p.Cells = p.Stages[:0], p.mixes[:0], Cells{}
	p.releaseMeshes()
}

// Run plans a list of steps.
func (p *Plan) Run(steps []*Step) error {
	for _, s := range steps {
		p.path, p.Change, p.Random = s.Path, "", p.Key.Stream(p.streamOf(s))
		before := p.Size
		err := s.Plan(p)
		if err == nil && p.Size != before && p.Bytes() > raster.MaxBytes {
			err = fmt.Errorf("an image of size %v takes %d bytes, over the limit of %d", p.Size, p.Bytes(), int64(raster.MaxBytes))
		}
		if err != nil && s.Nests { // the inner step's path says it all
			return err
		}
		if err != nil {
			return sample.InField(s.Path, err)
		}
	}
	return nil
}

// MaxCrops is the most crops of one sample.
const MaxCrops = 64 * 64

// streamOf gives each crop draws of its own. A stream has 64 children of one name.
func (p *Plan) streamOf(s *Step) rng.StreamID {
	if p.Crop == 0 {
		return s.Stream
	}
	return s.Stream.Child("crops", p.Crop/64).Child("crop", p.Crop%64)
}

// add appends a stage that leaves an image of the given size.
func (p *Plan) add(kind Kind, size raster.Size, back Matrix) *Stage {
	p.Size = size
	p.Stages = append(p.Stages, Stage{})
	s := &p.Stages[len(p.Stages)-1]
	s.Kind, s.Path, s.Change, s.Size, s.Back = kind, p.path, p.Change, size, back
	return s
}

// Window keeps a part of the image, and pads where that part leaves it.
func (p *Plan) Window(top, left int, size raster.Size, paint *Paint) {
	if top != 0 || left != 0 || size != p.Size {
		s := p.add(WindowStage, size, ScaleAndShift(1, 1, float64(left), float64(top)))
		s.Area.Rect.Min, s.Area.Rect.Max, s.Area.Paint = image.Pt(left, top), image.Pt(left+size.W, top+size.H), paint
	}
}

// Orient flips or turns the image.
func (p *Plan) Orient(o raster.Orientation) {
	if o == (raster.Orientation{}) {
		return
	}
	size, back := o.Apply(p.Size), Identity
	if o.FlipX {
		back[0] = [3]float64{-1, 0, float64(size.W)}
	}
	if o.FlipY {
		back[1] = [3]float64{0, -1, float64(size.H)}
	}
	if o.Transpose {
		back[0], back[1] = back[1], back[0]
	}
	p.add(OrientStage, size, back).Orientation = o
}

// Resize maps the image, or the sampling's span of it, to a new size.
func (p *Plan) Resize(size raster.Size, how Sampling) {
	part := how.Span
	if part == (sample.Rect{}) {
		if size == p.Size {
			return
		}
		part = sample.Whole(p.Size)
	}
	scaleX, shiftX := how.mapping(part.Left, part.Right, size.W)
	scaleY, shiftY := how.mapping(part.Top, part.Bottom, size.H)
	p.add(ResizeStage, size, ScaleAndShift(scaleX, scaleY, shiftX, shiftY)).Sampling = how
}

// Warp keeps the size, and takes each pixel from where back says.
func (p *Plan) Warp(back Matrix, how Sampling) { p.add(WarpStage, p.Size, back).Sampling = how }

// Affect adds a FilterStage or a ColorStage that leaves the plan's shape, and returns it for further arguments.
func (p *Plan) Affect(kind Kind, run any, amount float64) *Stage {
	s := p.add(kind, p.Size, Identity)
	s.Effect.Run, s.Effect.Amount, s.Effect.Channels, s.Effect.Random = run, amount, p.Channels, p.Random
	return s
}
