package decode

import (
	"errors"
	"io"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/format/npz"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// npyFormat reads a NumPy array of the shape [H, W] or [H, W, C].
type npyFormat struct{ file npz.File }

func (f *npyFormat) open(data []byte, h *header, _ *Options) (err error) {
	f.file, err = npz.OpenFile(data)
	switch {
	case errors.Is(err, npz.ErrNotNumbers):
		return unsupportedf("%v", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return endsIn("array")
	case err != nil:
		return err
	}
	shape := f.file.Shape
	h.samples = 1
	if len(shape) == 3 {
		h.samples = shape[2]
	}
	if len(shape) < 2 || len(shape) > 3 || h.samples < 1 || h.samples > raster.MaxChannels {
		return unsupportedf("an array of shape %v, where an image's is [H W] or [H W C] with 1 to %d channels", shape, raster.MaxChannels)
	}
	h.H, h.W, h.spectral = shape[0], shape[1], !isColour(h.samples)
	switch t := f.file.Type; {
	case t == npz.Uint8:
	case t == npz.Type{Kind: 'u', Size: 2}:
		h.deep = true
	case t.Kind == 'b' && h.samples == 1:
		h.useGrays(1)
	default:
		h.float = true
	}
	return nil
}

func (f *npyFormat) decode(b *bitmap) error {
	a := f.file.Array()
	switch {
	case b.float:
		a.Floats(slice.Cast[float32](b.stored.Pix))
	case b.deep:
		pixel.SwapBigEndian(b.stored.Pix, a.Data)
	case b.indexed:
		for i, v := range a.Data {
			b.stored.Pix[i] = min(v, 1)
		}
	default:
		copy(b.stored.Pix, a.Data)
	}
	return nil
}
