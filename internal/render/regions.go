package render

import (
	"image"
	"slices"

	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/base/scratch"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// regions are the parts of a sample's sources that several passes want. Each is read once, ahead of them.
type regions struct {
	all     []region
	loaded  bool
	checked bool // the sample has passed checkLosses
	pixels  scratch.Holder[[]raster.Image]
}

// A region is the rectangle around all that is wanted of a layer's source, at one reduction.
type region struct {
	layer     *Layer
	reduction int
	rect      image.Rectangle
	parts     []image.Rectangle // that are wanted
	pixels    *raster.Image     // nil unless it has been read
}

var largeRegions scratch.Pool[[]raster.Image]

func (r *regions) reset() {
	if r.loaded {
		r.pixels.For(0, &largeRegions)
	}
	for i := range r.all {
		r.all[i] = region{parts: r.all[i].parts[:0]}
	}
	r.all, r.loaded, r.checked = r.all[:0], false, false
}

// add grows a region to hold a rectangle.
func (r *regions) add(l *Layer, reduction int, rect image.Rectangle) {
	for i := range r.all {
		if g := &r.all[i]; g.layer == l && g.reduction == reduction {
			g.rect, g.parts = g.rect.Union(rect), append(g.parts, rect)
			return
		}
	}
	r.all = slices.Grow(r.all, 1)[:len(r.all)+1] // which keeps an old region's memory for parts
	g := &r.all[len(r.all)-1]
	*g = region{layer: l, reduction: reduction, rect: rect, parts: append(g.parts[:0], rect)}
}

// attach lets inputs be read from the regions.
func (r *regions) attach(inputs []input) {
	for i := 0; r.loaded && i < len(inputs); i++ {
		inputs[i].regions = r.all
	}
}

// regionOf returns the region that has a part of the input, or nil.
func (in *input) regionOf(rect image.Rectangle, reduction int) *region {
	for i := range in.regions {
		if g := &in.regions[i]; g.layer == in.layer && g.reduction == reduction && g.pixels != nil && slices.ContainsFunc(g.parts, rect.In) {
			return g
		}
	}
	return nil
}

// ReadOnce reads all that the keys' draws want of a sample, so that filling their rows reads no more. It
// changes no byte and no error: what it cannot read is left for Fill to try.
func (w *Worker) ReadOnce(s *sample.Sample, keys []rng.Key) {
	for _, key := range keys {
		if w.beginRow(s, key) != nil {
			w.regions.reset()
			return
		}
		w.noteRegions()
	}
	w.regions.checked = w.checkLosses() == nil
	w.loadRegions()
}

// noteRegions adds what the planned stages read of sources that have to be decoded.
func (w *Worker) noteRegions() {
	for i := range w.inputs {
		in := &w.inputs[i]
		switch in.source.(type) {
		case *raster.Image, raster.RowSource:
			continue
		}
		w.sourcePasses(i, func(p *plan.Pass) {
			rect, reduction := p.Reads(), p.Reduction(in.info.MaxReduction)
			if p.HasSampler(plan.ResizeStage) && !in.alpha.Present() { // whose opacity goes by all of the input
				_, rect = resizeOf(p, reduction)
			} else if reduction > 1 {
				rect, _ = p.Reduced(reduction)
			}
			w.regions.add(in.layer, reduction, rect)
		})
	}
}

func (w *Worker) loadRegions() {
	r, need := &w.regions, int64(0)
	for _, g := range r.all {
		need += plan.Shape{Size: plan.SizeOf(g.rect), Channels: g.layer.Channels, DType: g.layer.DType}.Bytes()
	}
	images := r.pixels.For(need, &largeRegions)
	*images, r.loaded = slice.Resize(*images, len(r.all)), true
	for i := range r.all {
		g := &r.all[i]
		in := &w.inputs[slices.Index(w.program.Layers, g.layer)]
		if pixels, err := w.readRegion(&(*images)[i], in, g); err == nil {
			g.pixels = pixels
		}
	}
}

func (w *Worker) readRegion(dst *raster.Image, in *input, g *region) (_ *raster.Image, err error) {
	bands, direct := in.bands()
	source, skips := bands.(raster.PartSource)
	if !direct || !skips || !g.hasGaps() {
		return w.readInto(dst, in, g.rect, g.reduction)
	}
	if err := dst.Reshape(plan.SizeOf(g.rect), in.info.Channels, raster.Uint8); err != nil {
		return nil, err
	}
	defer fault.Catch(&err)
	return dst, source.ReadParts(dst, g.rect.Min, g.reduction, g.parts)
}

// hasGaps reports whether the parts are too small to cover the region.
func (g *region) hasGaps() bool {
	covered := int64(0)
	for _, part := range g.parts {
		covered += areaOf(plan.SizeOf(part))
	}
	return covered < areaOf(plan.SizeOf(g.rect))
}
