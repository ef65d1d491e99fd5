package render

import (
	"image"

	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// resizeOf returns a pass's resize, and the part that it reads of a source which is shrunk by reduction.
func resizeOf(p *plan.Pass, reduction int) (kernels.Resize, image.Rectangle) {
	size, how := p.Sampler.Size, &p.Sampler.Sampling
	crop, span := p.Reduced(reduction)
	from := p.Before.Apply(plan.SizeOf(crop))
	resize := kernels.Resize{
		X:      kernels.Axis{Src: from.W, From: span.Left, To: span.Right, Dst: size.W, First: p.Window.Min.X, Count: p.Window.Dx()},
		Y:      kernels.Axis{Src: from.H, From: span.Top, To: span.Bottom, Dst: size.H, First: p.Window.Min.Y, Count: p.Window.Dy()},
		Filter: how.Filter, Antialias: how.Antialias, AlignCorners: how.AlignCorners, Clip: how.Clip, Arithmetic: how.Arithmetic,
	}
	resize.X.MirrorSrc, resize.Y.MirrorSrc = p.Before.FlipX, p.Before.FlipY
	return resize, raster.Orientation{Transpose: p.Before.Transpose}.Unmap(resize.Reads(), plan.SizeOf(crop)).Add(crop.Min)
}

// resize does a pass whose sampler is a resize. Flips fold into its tables. A quarter
// turn would swap its two directions, and with them its rounding, so that is a copy.
func (r *Renderer) resize(dst kernels.Target, src *input, p *plan.Pass) error {
	reduction, before := p.Reduction(src.info.MaxReduction), raster.Orientation{Transpose: p.Before.Transpose}
	resize, part := resizeOf(p, reduction)
	if !p.After.Transpose {
		resize.X.MirrorDst, resize.Y.MirrorDst = p.After.FlipX, p.After.FlipY
		return r.resizePart(dst, src, part, reduction, before, resize)
	}
	resized := &r.turned[1]
	if err := resized.Reshape(plan.SizeOf(p.Window), src.info.Channels, src.info.DType); err != nil {
		return err
	}
	if err := r.resizePart(kernels.Into(resized), src, part, reduction, before, resize); err != nil {
		return err
	}
	return r.Kernels.Orient(dst, resized, p.After)
}

// resizePart resizes what readOriented gives, but by rows or bands if the source can do that.
func (r *Renderer) resizePart(dst kernels.Target, src *input, part image.Rectangle, reduction int, o raster.Orientation, resize kernels.Resize) error {
	if rows, ok := src.source.(raster.RowSource); ok && reduction == 1 && src.direct() {
		return r.resizeRows(dst, rows, part.Min, o.Transpose, resize)
	}
	if bands, ok := src.bands(); ok && src.regionOf(part, reduction) == nil {
		return r.resizeBands(dst, bands, part.Min, reduction, o.Transpose, resize)
	}
	pixels, err := r.readOriented(src, part, reduction, o)
	if err != nil {
		return err
	}
	return r.Kernels.Resize(dst, pixels, resize)
}

// resizeRows resizes a source, or its transpose, which is read as the kernel comes to its rows.
func (r *Renderer) resizeRows(dst kernels.Target, src raster.RowSource, at image.Point, transposed bool, resize kernels.Resize) (err error) {
	defer fault.Foreign(&err)
	defer fault.Catch(&err)
	if transposed {
		return r.Kernels.ResizeColumns(dst, src, at, resize)
	}
	return r.Kernels.ResizeRows(dst, src, at, resize)
}

// resizeBands resizes a source, or its transpose, as its bands come.
func (r *Renderer) resizeBands(dst kernels.Target, src raster.BandSource, at image.Point, reduction int, transposed bool, resize kernels.Resize) (err error) {
	defer fault.Foreign(&err)
	defer fault.Catch(&err)
	return r.Kernels.ResizeBands(dst, src, at, reduction, transposed, resize)
}
