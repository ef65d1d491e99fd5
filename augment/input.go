package augment

import (
	"cmp"
	"errors"
	"fmt"
	"image"

	"github.com/fixpix/fixpix/internal/panics"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// An input is a source, and what it is to be read as.
type input struct {
	source raster.Source
	info   raster.Info
}

func rawInput(m *raster.Image) input {
	return input{m, raster.Info{Size: m.Size, Channels: m.Channels, DType: m.DType}}
}

func (in *input) upright() raster.Size { return in.info.Orientation.Apply(in.info.Size) }

func infoOf(source raster.Source) (_ raster.Info, err error) {
	defer panics.Catch(&err)
	return source.Info()
}

// open turns in to a source, and checks that it can give a layer's channels and type.
func (in *input) open(source raster.Source, want *layer, reduce bool) (err error) {
	if source == nil {
		return errors.New("there is no image")
	}
	pixels, raw := source.(*raster.Image)
	info := &in.info
	if in.source = source; raw {
		*info, err = pixels.Info()
	} else {
		*info, err = infoOf(source)
		err = cmp.Or(err, info.Validate())
	}
	switch {
	case err != nil:
		return err
	case raw && info.Channels != want.channels:
		return fmt.Errorf("the image has %d channels, but %s.channels is %d", info.Channels, want.path, want.channels)
	case info.DType != raster.Uint8 && info.DType != want.dtype:
		return fmt.Errorf("the image is %v, but %s.dtype is %v", info.DType, want.path, want.dtype)
	}
	if _, ok := source.(raster.Reducer); !ok || !reduce {
		info.MaxReduction = 0
	}
	info.Channels = want.channels
	return nil
}

// read returns a part of the source, shrunk by reduction. Raw pixels are not copied.
func (r *renderer) read(src *input, rect image.Rectangle, reduction int) (_ *raster.Image, err error) {
	if raw, ok := src.source.(*raster.Image); ok {
		r.view = raw.Crop(rect)
		return &r.view, nil
	}
	if err := r.region.Reshape(sizeOf(rect), src.info.Channels, src.info.DType); err != nil {
		return nil, err
	}
	defer panics.Catch(&err)
	if reduction > 1 {
		return &r.region, src.source.(raster.Reducer).ReadReduced(&r.region, rect.Min, reduction)
	}
	return &r.region, src.source.Read(&r.region, rect.Min)
}

// resizeRows resizes a source that is read as the kernel comes to its rows.
func (r *renderer) resizeRows(dst kernels.Target, src raster.RowSource, at image.Point, resize kernels.Resize) (err error) {
	defer panics.Catch(&err)
	return r.kernels.ResizeRows(dst, src, at, resize)
}
