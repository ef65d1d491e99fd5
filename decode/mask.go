package decode

import (
	"encoding/binary"
	"image"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// Mask returns a label mask's ids, upright, as one channel: uint16 if the file has 16
// bits, int32 if it has signed or wider numbers, and otherwise uint8. An id is a pixel's palette index, or its gray value as
// stored. A colour picture counts as gray if its channels are equal everywhere.
//
// A file that cannot hold ids is refused with [ErrUnsupported]: one that is lossy, has
// colours, or varies only in its alpha.
func Mask(data []byte, opts Options) (*raster.Image, error) { return mask(data, opts, false) }

// MaskLevels is [Mask] for a mask that is to be cut at a threshold. It takes lossy files too,
// gives a palette of grays as those grays, and gives the alpha if nothing else varies.
func MaskLevels(data []byte, opts Options) (*raster.Image, error) { return mask(data, opts, true) }

const useThreshold = "set the recipe's targets.mask.threshold, such as 128, to make it 0 and 1"

func mask(data []byte, opts Options, levels bool) (*raster.Image, error) {
	d := borrow(opts)
	defer d.giveBack()
	if err := d.Reset(data); err != nil {
		return nil, err
	}
	if d.format == "jpeg" || d.format == "webp" && !d.whole.webp.picture.Lossless {
		if !levels {
			return nil, unsupportedf("a mask holds ids, but a lossy %s file does not keep them: save it as PNG, or %s", d.format, useThreshold)
		}
		return Image(data, 1, opts)
	}
	b, err := d.samples()
	if err != nil {
		return nil, err
	}
	m, err := upright(&b.stored, d.info.Orientation)
	if err != nil {
		return nil, err
	}
	if b.float {
		return wholeNumbers(m, d.format)
	}
	width, step := b.sampleBytes(), m.PixelBytes()
	if pixel.HasAlpha(b.samples) && !varies(m, 0, step-width) && varies(m, step-width, step) {
		if !levels {
			return nil, unsupportedf("a mask holds ids, but only the alpha of this %s file varies: %s", d.format, useThreshold)
		}
		return channelOf(m, step-width, b.deep)
	}
	for i := 0; b.samples >= 3 && i < m.H*m.W; i++ {
		// Three samples are equal if the first two are the last two.
		if p := m.Pix[i*step:]; string(p[:2*width]) != string(p[width:3*width]) {
			return nil, unsupportedf("a mask holds ids, but this %s file has a colour at x = %d, y = %d: "+
				"give each colour's id in the recipe's targets.mask.colors, or save it as gray or with a palette", d.format, i%m.W, i/m.W)
		}
	}
	ids, err := channelOf(m, 0, b.deep)
	if err == nil && levels && b.indexed {
		toGrays(ids.Pix, &b.palette)
	}
	return ids, err
}

// wholeNumbers returns the ids in an array of floats or of wide integers, as int32.
func wholeNumbers(m *raster.Image, format string) (*raster.Image, error) {
	const exactBelow = 1 << 24
	if m.Channels != 1 {
		return nil, unsupportedf("a mask holds ids, but this %s file has %d numbers a pixel", format, m.Channels)
	}
	ids := make([]int32, m.H*m.W)
	for i, v := range slice.Cast[float32](m.Pix)[:len(ids)] {
		ids[i] = int32(v)
		if float32(ids[i]) != v || v <= -exactBelow || v >= exactBelow {
			return nil, unsupportedf("a mask holds ids, but this %s file has %v at x = %d, y = %d", format, v, i%m.W, i/m.W)
		}
	}
	return raster.Wrap(ids, m.Size, 1)
}

// varies reports whether pixels differ in the bytes from first up to last.
func varies(m *raster.Image, first, last int) bool {
	for p := range slices.Chunk(m.Pix[:m.H*m.RowBytes()], m.PixelBytes()) {
		if string(p[first:last]) != string(m.Pix[first:last]) {
			return true
		}
	}
	return false
}

// channelOf copies the sample at some byte of each pixel.
func channelOf(m *raster.Image, at int, deep bool) (*raster.Image, error) {
	step, n := m.PixelBytes(), m.H*m.W
	if deep {
		ids := make([]uint16, n)
		for i := range ids {
			ids[i] = binary.BigEndian.Uint16(m.Pix[i*step+at:])
		}
		return raster.Wrap(ids, m.Size, 1)
	}
	ids := slices.Clone(m.Pix[:n])
	for i := 0; step > 1 && i < n; i++ {
		ids[i] = m.Pix[i*step+at]
	}
	return raster.Wrap(ids, m.Size, 1)
}

// toGrays replaces indices with their colours, if those in use are grays and not all one.
func toGrays(indices []byte, palette *pixel.Palette) {
	differ := false
	for _, i := range indices {
		c := palette[i]
		if c[0] != c[1] || c[1] != c[2] {
			return
		}
		differ = differ || c[0] != palette[indices[0]][0]
	}
	if !differ && slices.Max(indices) != slices.Min(indices) {
		return
	}
	for at, i := range indices {
		indices[at] = palette[i][0]
	}
}

// samples returns the whole picture as indices, gray or RGB, with any alpha.
func (d *Decoder) samples() (*bitmap, error) {
	if d.codec == &d.whole && !d.whole.header.cmyk {
		return &d.whole.bitmap, d.load()
	}
	b := new(bitmap)
	if err := b.reshape(&layout{Size: d.info.Size, samples: d.info.Channels}); err != nil {
		return nil, err
	}
	return b, d.Read(&b.stored, image.Point{})
}
