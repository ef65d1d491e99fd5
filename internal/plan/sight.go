package plan

import (
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// Sees returns a part of the pass's input outside which no pixel has a share in the output. It is
// what the pass [Pass.Reads], or less for an affine warp that brings in no pixels from elsewhere.
func (p *Pass) Sees() image.Rectangle {
	s := p.Sampler
	if !p.HasSampler(WarpStage) || !s.Linear() || s.Back[2] != Identity[2] || s.Sampling.Fill != kernels.Constant || s.Sampling.Antialias {
		return p.Reads()
	}
	const reach = 2 // of the taps, and of their positions' rounding
	w, size := p.Window, p.Before.Apply(SizeOf(p.Crop))
	r := s.Back.Bounds(sample.Rect{Top: float64(w.Min.Y), Left: float64(w.Min.X), Bottom: float64(w.Max.Y), Right: float64(w.Max.X)}).Clip(size)
	seen := image.Rect(int(r.Left), int(r.Top), int(math.Ceil(r.Right)), int(math.Ceil(r.Bottom))).Inset(-reach).Intersect(size.Bounds())
	return p.Before.Unmap(seen, SizeOf(p.Crop)).Add(p.Crop.Min)
}

// Seen returns the part of an image of the given size that stages, none of which mixes, may see.
func (f *Fuser) Seen(size raster.Size, stages []Stage) image.Rectangle {
	return f.Fuse(&raster.Info{Size: size}, stages)[0].Sees()
}
