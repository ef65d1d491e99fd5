package render

import (
	"image"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A supersampler is the source of a warp's subsamples, which a resize then filters down. It warps a band
// at a time, as the resize comes to its rows.
type supersampler struct {
	kernels kernels.Workspace // the renderer's is busy with the resize
	pixels  raster.Image
	warp    kernels.Warp
	size    raster.Size
	band    raster.Image
	resize  plan.Stage
}

// supersample does a warp that takes several samples for each output.
func (r *Renderer) supersample(dst kernels.Target, pixels *raster.Image, warp kernels.Warp, each raster.Size, p *plan.Pass) error {
	if r.supersampler == nil {
		r.supersampler = new(supersampler)
	}
	s, size := r.supersampler, p.Sampler.Size
	s.pixels, s.warp, s.size = *pixels, warp, raster.Size{H: size.H * each.H, W: size.W * each.W}
	defer func() { s.pixels.Pix = nil }()
	finer := plan.ScaleAndShift(1/float64(each.W), 1/float64(each.H), 0, 0)
	s.warp.Matrix, s.warp.Window, s.warp.Orientation, s.warp.Prefetch = p.Sampler.Back.Times(&finer), image.Rectangle{}, raster.Orientation{}, nil

	// The subsamples' own interpolation is a tent already. Up to two a side, their mean is nearer to an
	// antialiased resize than a second tent is.
	s.resize = plan.Stage{Kind: plan.ResizeStage, Size: size, Sampling: plan.Sampling{Filter: kernels.Bilinear, Antialias: true}}
	if max(each.H, each.W) <= 2 {
		s.resize.Sampling.Filter = kernels.Area
	}
	info, _ := s.Info()
	return r.resize(dst, &input{source: s, info: info}, &plan.Pass{Crop: s.size.Bounds(), Sampler: &s.resize, Window: p.Window, After: p.After})
}

func (s *supersampler) Info() (raster.Info, error) {
	return raster.Info{Size: s.size, Channels: s.pixels.Channels, DType: s.pixels.DType}, nil
}

func (s *supersampler) Read(dst *raster.Image, at image.Point) error {
	s.warp.Window = dst.Bounds().Add(at)
	return s.kernels.Warp(kernels.Into(dst), &s.pixels, s.warp)
}

func (s *supersampler) ReadRow(dst []byte, _ int, at image.Point, _ int) error {
	const height = 32 // of the kernel's blocks
	top := at.Y / height * height
	rows := image.Rect(at.X, top, at.X+len(dst)/s.pixels.PixelBytes(), min(top+height, s.size.H))
	if rows != s.warp.Window {
		if err := s.band.Reshape(plan.SizeOf(rows), s.pixels.Channels, s.pixels.DType); err != nil {
			return err
		}
		if err := s.Read(&s.band, rows.Min); err != nil {
			return err
		}
	}
	copy(dst, s.band.Row(at.Y-top))
	return nil
}
