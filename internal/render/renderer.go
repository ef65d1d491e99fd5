package render

import (
	"cmp"
	"image"
	"slices"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A Filter is an op's work on a whole image. It hands dst what the stage makes of src.
type Filter func(r *Renderer, dst kernels.Target, src *raster.Image, s *plan.Stage) error

// AddFilter adds a filter to a plan, and returns its stage for further arguments.
func AddFilter(p *plan.Plan, f Filter, amount float64) *plan.Stage {
	return p.Affect(plan.FilterStage, f, amount)
}

// A Renderer runs passes, and owns their scratch. Its exported fields are for a [Filter] to use.
type Renderer struct {
	Kernels kernels.Workspace
	Alpha   Alpha       // of this pass's input
	Args    sample.Args // the sample's
	Spare   [2]raster.Image
	Values  [2][]float64
	Lent    Lent

	fuser   plan.Fuser
	colors  Colorist
	weigher weigher
	painted [4]float32 // see PixelOf

	supersampler *supersampler // nil until a warp shrinks

	between      [2]raster.Image // passes take turns to write these
	region       raster.Image    // pixels from the source
	stored, rgba raster.Image    // the same, before they are widened or flattened
	probe        raster.Image    // rows that are checked
	turned       [2]raster.Image // before and after a sampler that cannot turn them itself
	view         raster.Image
	prefetchDst  []byte // the destination, while a pass reads what the one before has left in the cache

	small     raster.Image // see runSmall
	intoSmall kernels.Target
}

// Lent holds what is passed by pointer to a user's code, which may spoil it.
type Lent struct {
	Dst, Src raster.Image
	Random   rng.Stream
}

// forget drops what belongs to the caller.
func (r *Renderer) forget() {
	r.view.Pix, r.Args, r.prefetchDst, r.weigher.source.pixels.Pix = nil, nil, nil, nil
}

// A destination is where the last pass writes: into pix in an output's format, or into
// an image that takes the shape of what comes.
type destination struct {
	pix        []byte
	converters *converters
	cells      *kernels.Cells // nil if pix takes the image whole
	image      *raster.Image

	canvas raster.Size // if not zero, the size of a whole in which the pass fills the part from at on
	at     image.Point
	wanted image.Rectangle // if not empty, the only part of that whole which has to be filled
}

// render takes a source through stages into dst. It uses up src, and leaves it the result's alpha.
func (r *Renderer) render(dst *destination, src *input, stages []plan.Stage) error {
	passes := r.fuser.Fuse(&src.info, stages)
	r.prefetchDst = nil
	for i := range passes {
		p, to := &passes[i], &destination{image: &r.between[i&1]}
		if i == len(passes)-1 {
			to = dst
		}
		if p.Framed() {
			inside, err := r.frame(to, src, p)
			if err != nil {
				return err
			}
			to = &inside
		}
		target, err := to.target(p, &src.info)
		if err != nil {
			return err
		}
		r.Alpha = src.alpha
		if p.Padded() && p.Canvas.W <= narrow && p.Canvas.H <= 4*narrow {
			err = r.runSmall(&target, src, p)
		} else {
			err = r.run(&target, src, p)
		}
		if err != nil {
			return err
		}
		src.alpha = alphaAfter(p, src).scaled(p.Scaling)
		if to.image != nil {
			*src, r.prefetchDst = scratchInput(to.image, src.alpha), dst.pix
		}
	}
	return nil
}

// target returns where p writes what it makes of an image.
func (d *destination) target(p *plan.Pass, in *raster.Info) (whole kernels.Target, err error) {
	size := cmp.Or(d.canvas, p.Canvas)
	switch {
	case d.image == nil && p.Scaling == nil:
		whole = d.into(d.converters.from(dtypeAfter(p, in)), size)
	case d.image == nil:
		whole = d.into(p.Scaling.Final, size)
	case p.Scaling == nil:
		err = d.image.Reshape(size, channelsAfter(p, in), dtypeAfter(p, in))
		whole = kernels.Into(d.image)
	default:
		err = d.image.Reshape(size, channelsAfter(p, in), raster.Float32)
		whole = p.Scaling.ToFloat.Into(d.image.Pix, size)
	}
	if size != p.Canvas {
		whole = whole.Crop(p.Canvas.Bounds().Add(d.at))
	}
	return whole, err
}

func (d *destination) into(s *kernels.Store, size raster.Size) kernels.Target {
	if d.cells != nil {
		return s.IntoCells(d.pix, size, d.cells)
	}
	return s.Into(d.pix, size)
}

// frame pads around what a pass will scale, and returns the destination of that.
func (r *Renderer) frame(dst *destination, src *input, p *plan.Pass) (destination, error) {
	size, at := p.Size(), p.Frame.Rect.Min.Mul(-1)
	target, err := dst.target(&plan.Pass{Canvas: size}, &raster.Info{Channels: channelsAfter(p, &src.info), DType: raster.Float32})
	r.Alpha = alphaAfter(p, src).scaled(p.Scaling)
	inside := *dst
	inside.canvas, inside.at = cmp.Or(dst.canvas, size), dst.at.Add(at)
	return inside, cmp.Or(err, r.pad(&target, size, p.Canvas.Bounds().Add(at), p.Frame.Paint))
}

// pad paints all of an image but its content.
func (r *Renderer) pad(dst *kernels.Target, size raster.Size, content image.Rectangle, paint *plan.Paint) error {
	for _, margin := range Margins(size, content) {
		if margin.Empty() {
			continue
		}
		if err := r.Kernels.Fill(dst.Crop(margin), r.PixelOf(paint)); err != nil {
			return err
		}
	}
	return nil
}

func channelsAfter(p *plan.Pass, in *raster.Info) int {
	if p.HasSampler(plan.FilterStage) && !p.Sampler.Effect.Masks { // whose channels are the bytes of an id
		return p.Sampler.Effect.Channels
	}
	return in.Channels
}

// dtypeAfter returns that of the pixels that p recolours.
func dtypeAfter(p *plan.Pass, in *raster.Info) raster.DType {
	if p.HasSampler(plan.FilterStage) && p.Sampler.Effect.Scales {
		return raster.Float32
	}
	return in.DType
}

// alphaAfter returns that of the pixels that p recolours. A change of channels ends it.
func alphaAfter(p *plan.Pass, src *input) Alpha {
	if channelsAfter(p, &src.info) != src.info.Channels {
		return Alpha{}
	}
	return src.alpha
}

// run does one pass.
func (r *Renderer) run(dst *kernels.Target, src *input, p *plan.Pass) error {
	if p.Padded() {
		if err := r.pad(dst, p.Canvas, p.Content, p.Paint); err != nil {
			return err
		}
	}
	return r.draw(dst, src, p)
}

// Margins returns the parts of an image around in. Some may be empty.
func Margins(size raster.Size, in image.Rectangle) [4]image.Rectangle {
	return [...]image.Rectangle{
		image.Rect(0, 0, size.W, in.Min.Y),
		image.Rect(0, in.Min.Y, in.Min.X, in.Max.Y), image.Rect(in.Max.X, in.Min.Y, size.W, in.Max.Y),
		image.Rect(0, in.Max.Y, size.W, size.H),
	}
}

// narrow is the width up to which a row costs less than the call that converts it.
const narrow = 64

// runSmall is run for a small padded image, which is put together first and then converted at once.
func (r *Renderer) runSmall(dst *kernels.Target, src *input, p *plan.Pass) error {
	small, channels := &r.small, channelsAfter(p, &src.info)
	if small.Size != p.Canvas || small.Channels != channels || small.DType != src.info.DType {
		if err := small.Reshape(p.Canvas, channels, src.info.DType); err != nil {
			return err
		}
		r.intoSmall = kernels.Into(small)
	}
	padding := r.PixelOf(p.Paint)
	if len(padding) == small.PixelBytes() && !slices.ContainsFunc(padding, func(b byte) bool { return b != 0 }) {
		clear(small.Pix)
	} else if err := r.Kernels.Fill(r.intoSmall, padding); err != nil {
		return err
	}
	if err := r.draw(&r.intoSmall, src, p); err != nil {
		return err
	}
	return r.Kernels.Orient(*dst, small, raster.Orientation{})
}

// draw does all of a pass but its padding.
func (r *Renderer) draw(dst *kernels.Target, src *input, p *plan.Pass) error {
	if p.Content.Empty() {
		return nil
	}
	if p.Padded() {
		content := dst.Crop(p.Content)
		dst = &content
	}
	if p.Sampler == nil {
		return r.move(dst, src, p)
	}
	colors, err := r.colors.prepare(p.Colors, channelsAfter(p, &src.info), dtypeAfter(p, &src.info), alphaAfter(p, src), nil)
	if err != nil {
		return err
	}
	if src.alpha.Present() && needsWeighing(p.Sampler) {
		return r.sampleWithAlpha(dst.Recolor(colors), src, p)
	}
	return r.sample(dst.Recolor(colors), src, p)
}

// sample hands dst what a pass's sampler makes.
func (r *Renderer) sample(dst kernels.Target, src *input, p *plan.Pass) error {
	s := p.Sampler
	if s.Kind == plan.ResizeStage {
		return r.resize(dst, src, p)
	}
	pixels, err := r.readOriented(src, p.Crop, 1, p.Before)
	if err != nil {
		return err
	}
	if s.Kind == plan.FilterStage {
		return sample.InField(s.Path, s.Effect.Run.(Filter)(r, dst, pixels, s))
	}
	warp := kernels.Warp{
		Matrix: s.Back, Mesh: s.Mesh, Window: p.Window, Orientation: p.After, Nearest: s.Sampling.Filter == kernels.Nearest,
		Fill: s.Sampling.Fill, Pixel: r.PixelOf(s.Sampling.Paint), Prefetch: r.prefetchDst,
	}
	if each := s.Subsamples(pixels.Size); each.H*each.W > 1 {
		return r.supersample(dst, pixels, warp, each, p)
	}
	return r.Kernels.Warp(dst, pixels, warp)
}

// move does a pass without a sampler.
func (r *Renderer) move(dst *kernels.Target, src *input, p *plan.Pass) error {
	pixels, err := r.readInto(&r.region, src, p.Reads(), 1)
	if err != nil {
		return err
	}
	if len(p.Colors) == 0 {
		return r.Kernels.Orient(*dst, pixels, p.After)
	}
	colors, err := r.colors.prepare(p.Colors, pixels.Channels, pixels.DType, src.alpha, pixels)
	if err != nil {
		return err
	}
	if p.Measured {
		r.view = pixels.Crop(p.Window)
		pixels = &r.view
	}
	return r.Kernels.Orient(dst.Recolor(colors), pixels, p.After)
}
