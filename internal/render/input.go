package render

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"

	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// An input is a source, and what it is to be read as.
type input struct {
	source raster.Source
	info   raster.Info // with the channels and the type that reading gives
	layer  *Layer      // nil for scratch

	background color.Color // that shows through the source's alpha, if any
	alpha      Alpha       // of what is read
	opaque     bool        // reading adds the last channel, as an opaque alpha

	shift   image.Point // see [Layer.Shift]
	asGiven bool        // a mask that still has the sample's own ids
	regions []region    // that have been read already
}

func rawInput(m *raster.Image) input {
	return input{source: m, info: raster.Info{Size: m.Size, Channels: m.Channels, DType: m.DType}}
}

// scratchInput is rawInput for pixels that may have alpha.
func scratchInput(m *raster.Image, a Alpha) input {
	in := rawInput(m)
	in.alpha = a
	return in
}

func (in *input) upright() raster.Size { return in.info.Orientation.Apply(in.info.Size) }

// widens reports whether the source's stored values are read, and made float32.
func (in *input) widens() bool { return in.info.White != 0 && in.info.DType == raster.Float32 }

// direct reports whether the source itself gives the pixels that are wanted.
func (in *input) direct() bool { return in.background == nil && !in.widens() }

// bands returns the source, if it can give those pixels in bands.
func (in *input) bands() (raster.BandSource, bool) {
	bands, ok := in.source.(raster.BandSource)
	return bands, ok && in.direct() && in.info.DType == raster.Uint8 && bands.Self() == in.source
}

// InfoOf returns what a source says of itself, once it has been told the options.
func InfoOf(source raster.Source, opts *raster.ReadOptions) (_ raster.Info, err error) {
	defer fault.Foreign(&err)
	defer fault.Catch(&err)
	if file, ok := source.(raster.FileSource); ok {
		file.Impose(opts)
	}
	return source.Info()
}

// open turns in to a source, and checks that it can give a layer's channels and type.
func (in *input) open(source raster.Source, want *Layer, p *Program) (err error) {
	if source == nil {
		return errors.New("there is no image")
	}
	*in = input{source: source, layer: want}
	pixels, raw := source.(*raster.Image)
	info := &in.info
	if raw {
		*info, err = pixels.Info()
	} else {
		*info, err = InfoOf(source, &p.Options)
		err = cmp.Or(err, info.Validate())
	}
	if info.White != 0 {
		info.DType = want.DType
	}
	switch {
	case err != nil:
		return err
	case raw && info.Channels != want.Channels:
		return fmt.Errorf("the image has %d channels, but %s.channels is %d", info.Channels, want.Path, want.Channels)
	case info.DType != raster.Uint8 && info.DType != want.DType:
		return fmt.Errorf("the image is %v, but %s.dtype is %v", info.DType, want.Path, want.DType)
	}
	if _, ok := source.(raster.Reducer); !ok || !p.Reduce || info.Alpha {
		info.MaxReduction = 0
	}
	if p.Options.IgnoreOrientation {
		info.Orientation = raster.Orientation{}
	}
	err = cmp.Or(p.Options.CheckSize(info.Size), in.findAlpha(p.Options.Background))
	info.Channels = want.Channels
	return err
}

// findAlpha decides what becomes of the source's alpha, and whether the last channel read is alpha.
func (in *input) findAlpha(background color.Color) error {
	info, want := &in.info, in.layer
	if !MayHaveAlpha(want.Channels) {
		if info.Alpha && background != nil && info.DType != raster.Uint8 && info.White == 0 {
			return fmt.Errorf("input.background cannot show through an image of %v", info.DType)
		}
		if info.Alpha {
			in.background = background
		}
		return nil
	}
	in.opaque = !info.Alpha && info.Channels != want.Channels
	isAlpha, declared := want.IsAlpha.Constant()
	if isAlpha || !declared && (info.Alpha || in.opaque) {
		in.alpha = unscaledAlpha
	} else if want.ColorOnlyFill != "" {
		return fmt.Errorf("%s has no number for the image's last channel, which is not alpha: add one, or set %s.alpha", want.ColorOnlyFill, want.Path)
	}
	return nil
}

// readInto returns a part of the source, shrunk by reduction: in dst, or as a view of pixels that are at hand.
func (r *Renderer) readInto(dst *raster.Image, src *input, rect image.Rectangle, reduction int) (*raster.Image, error) {
	if g := src.regionOf(rect, reduction); g != nil {
		r.view = g.pixels.Crop(rect.Sub(g.rect.Min))
		return &r.view, nil
	}
	channels := src.info.Channels
	if !src.widens() {
		return r.flatten(dst, src, rect, reduction, src.info.DType)
	}
	stored, err := r.flatten(&r.stored, src, rect, reduction, raster.Uint16)
	if err = cmp.Or(err, dst.Reshape(plan.SizeOf(rect), channels, raster.Float32)); err != nil {
		return nil, err
	}
	white, lastWhite := src.info.White, src.info.White
	if src.layer.Stored {
		white = 255
	}
	if !src.alpha.Present() {
		lastWhite = white
	}
	return dst, r.Kernels.Widen(dst, stored, white, lastWhite)
}

// flatten is fetch with the input's channels, and its background behind any alpha.
func (r *Renderer) flatten(dst *raster.Image, src *input, rect image.Rectangle, reduction int, dtype raster.DType) (*raster.Image, error) {
	channels := src.info.Channels
	if src.background == nil {
		return r.fetch(dst, src.source, rect, reduction, channels, dtype)
	}
	rgba, err := r.fetch(&r.rgba, src.source, rect, reduction, 4, dtype)
	if err = cmp.Or(err, dst.Reshape(plan.SizeOf(rect), channels, dtype)); err != nil {
		return nil, err
	}
	for y := range dst.H {
		if dtype == raster.Uint8 {
			pixel.Flatten(rgba.Row(y), src.background)
			pixel.Convert(dst.Row(y), channels, rgba.Row(y), 4)
		} else {
			row, white := slice.Cast[uint16](rgba.Row(y)), uint16(src.info.White)
			pixel.FlattenWide(row, src.background, white)
			pixel.ConvertWide(slice.Cast[uint16](dst.Row(y)), channels, row, 4, white)
		}
	}
	return dst, nil
}

// fetch returns a part of a source: in dst, or as a view of raw pixels.
func (r *Renderer) fetch(dst *raster.Image, source raster.Source, rect image.Rectangle, reduction, channels int, dtype raster.DType) (_ *raster.Image, err error) {
	if raw, ok := source.(*raster.Image); ok && raw.DType == dtype {
		r.view = raw.Crop(rect)
		return &r.view, nil
	}
	if err := dst.Reshape(plan.SizeOf(rect), channels, dtype); err != nil {
		return nil, err
	}
	defer fault.Foreign(&err)
	defer fault.Catch(&err)
	if reduction > 1 {
		return dst, source.(raster.Reducer).ReadReduced(dst, rect.Min, reduction)
	}
	return dst, source.Read(dst, rect.Min)
}

// readOriented returns a part of the source, oriented.
func (r *Renderer) readOriented(src *input, rect image.Rectangle, reduction int, o raster.Orientation) (*raster.Image, error) {
	pixels, err := r.readInto(&r.region, src, rect, reduction)
	if err != nil || o == (raster.Orientation{}) {
		return pixels, err
	}
	turned := &r.turned[0]
	if err := turned.Reshape(o.Apply(pixels.Size), pixels.Channels, pixels.DType); err != nil {
		return nil, err
	}
	return turned, r.Kernels.Orient(kernels.Into(turned), pixels, o)
}
