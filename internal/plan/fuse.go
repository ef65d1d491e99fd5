package plan

import (
	"image"

	"github.com/fixpix/fixpix/raster"
)

// A Pass is the stages that one trip through memory does, in this order:
//
//	crop, orient, sample, crop, orient, recolour, pad, scale, pad
//
// Stages that come in another order are moved only where no value changes.
type Pass struct {
	Crop    image.Rectangle // of the pass's input; the sampler sees nothing else
	Before  raster.Orientation
	Sampler *Stage          // a resize, a warp, a filter or nil
	Window  image.Rectangle // of the sampler's output
	After   raster.Orientation

	Colors   []*Stage
	Measured bool // the first colour stage measures the pixels inside Crop

	Canvas  raster.Size     // the size that is scaled
	Content image.Rectangle // where the pixels land on it
	Paint   *Paint          // what the rest is padded with
	Scaling *Scaling

	// Frame, unless it is empty, is the output, from the canvas's origin. Its paint is not scaled.
	Frame Area
}

// Size returns that of the pass's output.
func (p *Pass) Size() raster.Size {
	if p.Framed() {
		return SizeOf(p.Frame.Rect)
	}
	return p.Canvas
}

// Framed reports whether the pass pads after its scaling.
func (p *Pass) Framed() bool { return !p.Frame.Rect.Empty() }

// A Fuser packs stages into passes.
type Fuser struct{ passes []Pass }

// Fuse returns the passes that turn a source upright and take it through stages, none of which
// mixes. They last until the next call.
func (f *Fuser) Fuse(src *raster.Info, stages []Stage) []Pass {
	f.passes = f.passes[:0]
	p := f.begin(src.Size)
	p.orient(src.Orientation)
	for i := range stages {
		if s := &stages[i]; !p.take(s) {
			p = f.begin(p.Size())
			p.take(s)
		}
	}
	return f.passes
}

func (f *Fuser) begin(size raster.Size) *Pass {
	if len(f.passes) == cap(f.passes) {
		f.passes = append(f.passes, Pass{})
	} else {
		f.passes = f.passes[:len(f.passes)+1] // which keeps the old pass's memory for colours
	}
	p, all := &f.passes[len(f.passes)-1], size.Bounds()
	*p = Pass{Crop: all, Window: all, Canvas: size, Content: all, Colors: p.Colors[:0]}
	return p
}

// Padded reports whether the content leaves some of the canvas bare.
func (p *Pass) Padded() bool { return p.Content != p.Canvas.Bounds() }

// HasSampler reports whether the pass's sampler is of a kind.
func (p *Pass) HasSampler(kind Kind) bool { return p.Sampler != nil && p.Sampler.Kind == kind }

// distorts reports whether the pass warps by a mesh. That is interpolated across first, so it cannot be transposed.
func (p *Pass) distorts() bool { return p.Sampler != nil && !p.Sampler.Linear() }

// Reads returns the part of its input that the pass may look at.
func (p *Pass) Reads() image.Rectangle {
	if p.Sampler != nil || p.Measured {
		return p.Crop
	}
	return p.Window
}

// onlyCropsAndOrients reports whether the pass has so far only cropped, flipped and turned.
func (p *Pass) onlyCropsAndOrients() bool {
	return p.Sampler == nil && len(p.Colors) == 0 && !p.Padded() && p.Scaling == nil
}

// take adds a stage to the pass if it can. A new pass takes any.
func (p *Pass) take(s *Stage) bool {
	if p.Framed() {
		return p.takeFrame(s)
	}
	switch s.Kind {
	case WindowStage:
		return !p.HasSampler(FilterStage) && p.takeWindow(s)
	case OrientStage:
		if p.HasSampler(FilterStage) || s.Orientation.Transpose && p.distorts() {
			return false
		}
		p.orient(s.Orientation)
	case ColorStage:
		if p.Padded() || p.Scaling != nil || s.Effect.Measures && !p.onlyCropsAndOrients() {
			return false
		}
		if s.Effect.Measures {
			p.Crop, p.Window, p.Measured = p.Window, p.Window.Sub(p.Window.Min), true
		}
		p.Colors = append(p.Colors, s)
	case ScaleStage:
		if p.Scaling != nil {
			return false
		}
		p.Scaling = s.Scaling
	default:
		if !p.onlyCropsAndOrients() {
			return false
		}
		p.Crop, p.Before, p.Sampler = p.Window, p.After, s
		p.Window, p.After = s.Size.Bounds(), raster.Orientation{}
		p.Canvas, p.Content = s.Size, p.Window
	}
	return true
}

func (p *Pass) orient(o raster.Orientation) {
	p.After, p.Canvas = p.After.Then(o), o.Apply(p.Canvas)
	p.Content = inverse(o).Unmap(p.Content, p.Canvas)
}

func (p *Pass) takeWindow(s *Stage) bool {
	rect := s.Area.Rect
	if !rect.In(p.Canvas.Bounds()) {
		if p.Scaling != nil {
			return p.takeFrame(s)
		}
		if p.Padded() && !p.Paint.equal(s.Area.Paint) {
			return false
		}
		p.Paint = s.Area.Paint
	}
	if visible := p.Content.Intersect(rect); visible.Empty() {
		p.Content = image.Rectangle{}
	} else {
		p.Window = p.After.Unmap(visible.Sub(p.Content.Min), SizeOf(p.Window)).Add(p.Window.Min)
		p.Content = visible.Sub(rect.Min)
	}
	p.Canvas = s.Size
	return true
}

// takeFrame takes a window that pads a scaled image, and cuts nothing off.
func (p *Pass) takeFrame(s *Stage) bool {
	if s.Kind != WindowStage || !p.Size().Bounds().In(s.Area.Rect) || p.Framed() && !p.Frame.Paint.equal(s.Area.Paint) {
		return false
	}
	p.Frame = Area{s.Area.Rect.Add(p.Frame.Rect.Min), s.Area.Paint}
	return true
}

// SizeOf returns a rectangle's size.
func SizeOf(r image.Rectangle) raster.Size { return raster.Size{H: r.Dy(), W: r.Dx()} }

func inverse(o raster.Orientation) raster.Orientation {
	if o.Transpose {
		o.FlipX, o.FlipY = o.FlipY, o.FlipX
	}
	return o
}
