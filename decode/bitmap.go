package decode

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// A layout says what a file's samples mean. By default, 1 to 4 samples a pixel
// are gray, gray and alpha, RGB or RGBA.
type layout struct {
	raster.Size
	samples  int
	deep     bool   // a sample has 16 bits, big-endian; otherwise it has a byte
	float    bool   // or else it is a float32, in the machine's order
	maxval   int    // the sample for white, if the file states one other than 255
	cmyk     bool   // the four samples are inks
	spectral bool   // the samples are no colours, and so convert to no other channels
	spare    bool   // a fourth sample follows RGB, such as near infrared, and is not alpha
	key      []byte // the bytes of the one colour that is transparent, if any

	indexed bool // the first sample is an index, and the second, if any, is alpha
	palette pixel.Palette
	// paletteChannels is what the palette needs: 1 to 4.
	paletteChannels int
}

// sizeOf returns a size that is too large, not negative, where an int has 32 bits.
func sizeOf(w, h uint32) raster.Size {
	return raster.Size{H: int(min(h, math.MaxInt32)), W: int(min(w, math.MaxInt32))}
}

// channels returns the number of channels that hold all of a pixel's meaning.
func (l *layout) channels() int {
	switch {
	case l.indexed:
		return l.paletteChannels
	case l.cmyk:
		return 3
	case l.key != nil:
		return l.samples + 1
	}
	return l.samples
}

// isColour reports whether so many samples are gray or RGB, in a file that does not say.
func isColour(samples int) bool { return samples == 1 || samples == 3 }

// info describes the picture as a source, but for its orientation.
func (l *layout) info() raster.Info {
	info := raster.Info{Size: l.Size, Channels: l.channels(), DType: raster.Uint8, White: l.white()}
	info.Alpha = !l.spectral && !l.spare && pixel.HasAlpha(info.Channels)
	if l.float {
		info.DType = raster.Float32
	}
	return info
}

// white is [raster.Info.White].
func (l *layout) white() int {
	if l.deep {
		return cmp.Or(l.maxval, math.MaxUint16)
	}
	return l.maxval
}

func (l *layout) sampleBytes() int {
	switch {
	case l.float:
		return 4
	case l.deep:
		return 2
	}
	return 1
}

// level returns the 8-bit value of a sample in a file with a maxval, rounded as Pillow rounds it.
func (l *layout) level(v int) uint8 {
	return uint8(math.RoundToEven(float64(v) / float64(l.maxval) * 255))
}

// useMaxval makes maxval white. Few grays are indexed, as those of few bits are.
func (l *layout) useMaxval(maxval int) {
	l.maxval = maxval
	if l.samples == 1 && !l.deep {
		l.indexed, l.paletteChannels = true, 1
		for i := range maxval + 1 {
			v := l.level(i)
			l.palette[i] = [4]byte{v, v, v, 255}
		}
	}
}

// useColours makes l indexed, by entries of step bytes that begin with RGB.
// Indices past the last entry are black, as in Pillow and browsers.
func (l *layout) useColours(entries []byte, step int) {
	l.indexed, l.paletteChannels = true, 3
	for i := range l.palette {
		l.palette[i] = [4]byte{3: 255}
		if (i+1)*step <= len(entries) {
			copy(l.palette[i][:3], entries[i*step:])
		}
	}
}

// useGrays makes l indexed, by the evenly spaced grays of up to 8 bits.
func (l *layout) useGrays(bits int) {
	l.indexed, l.paletteChannels = true, 1
	for i := range 1 << bits {
		v := uint8(i * 255 / (1<<bits - 1))
		l.palette[i] = [4]byte{v, v, v, 255}
	}
}

// setAlpha makes a palette entry translucent.
func (l *layout) setAlpha(index, alpha uint8) {
	l.palette[index][3] = alpha
	l.paletteChannels += l.paletteChannels % 2
}

// A bitmap holds a whole picture's samples.
type bitmap struct {
	*layout
	stored  raster.Image
	scratch []byte    // two rows of RGBA
	wide    [2][]byte // the same in 16 bits
	levels  []byte    // of each sample, if there is a maxval
}

func (b *bitmap) reshape(l *layout) error {
	b.layout, b.scratch = l, slice.Resize(b.scratch, 8*l.W)
	channels, dtype := l.samples, raster.Uint8
	switch {
	case l.float:
		dtype = raster.Float32
	case l.deep && l.spectral:
		dtype = raster.Uint16
	case l.deep:
		channels *= 2 // as bytes, which kernels can turn
	}
	if err := b.stored.Reshape(l.Size, channels, dtype); err != nil {
		return fmt.Errorf("%w: %w", ErrLimit, err)
	}
	b.levels = b.levels[:0]
	if l.maxval != 0 && l.maxval != math.MaxUint16 {
		for v := range l.maxval + 1 {
			b.levels = append(b.levels, l.level(v))
		}
	}
	return nil
}

// read converts a region to dst's channels and type.
func (b *bitmap) read(dst *raster.Image, at image.Point, background color.Color) {
	region := b.stored.Crop(dst.Bounds().Add(at))
	if !b.info().Alpha || pixel.HasAlpha(dst.Channels) {
		background = nil
	}
	switch dst.DType {
	case raster.Float32:
		b.readFloats(dst, &region)
	case raster.Uint16:
		b.readStored(dst, &region, background)
	default:
		b.readLevels(dst, &region, background)
	}
}

// readLevels converts the rows of a region to dst's channels, in 8 bits.
func (b *bitmap) readLevels(dst, region *raster.Image, background color.Color) {
	flatten := background != nil
	if b.indexed && b.samples == 1 && !flatten {
		palette, gray := b.palette.To(dst.Channels), b.scratch[:dst.W]
		for y := range dst.H {
			if b.palette.ExpandBilevel(gray, region.Row(y)) {
				pixel.Convert(dst.Row(y), dst.Channels, gray, 1)
			} else {
				palette.Expand(dst.Row(y), dst.Channels, region.Row(y))
			}
		}
		return
	}
	for y := range dst.H {
		if b.spectral && b.deep {
			pixel.NarrowRow(dst.Row(y), region.Row(y))
			continue
		}
		row, channels := b.colours(region.Row(y), dst.W)
		if flatten {
			rgba := b.scratch[:4*dst.W]
			pixel.Convert(rgba, 4, row, channels)
			pixel.Flatten(rgba, background)
			row, channels = rgba, 4
		}
		pixel.Convert(dst.Row(y), dst.Channels, row, channels)
	}
}

// colours turns n stored pixels into 8-bit ones of the channels it returns. They
// are in src, or in the second half of the scratch.
func (b *bitmap) colours(src []byte, n int) (row []byte, channels int) {
	first, out := b.scratch[:4*n], b.scratch[4*b.W:][:4*n]
	row = src
	switch {
	case len(b.levels) > 0 && b.deep:
		row = out[:n*b.samples]
		for i := range row {
			row[i] = b.levels[binary.BigEndian.Uint16(src[2*i:])]
		}
	case len(b.levels) > 0:
		row = out[:n*b.samples]
		for i, v := range src {
			row[i] = b.levels[v]
		}
	case b.deep:
		row = out[:n*b.samples]
		if b.cmyk || b.key != nil {
			row = first[:n*b.samples]
		}
		pixel.NarrowRow(row, src)
	}
	switch {
	case b.cmyk:
		pixel.FromCMYK(out[:3*n], row)
		return out, 3
	case b.indexed:
		for i := range n {
			*(*[4]byte)(out[4*i:]) = b.palette[src[i*b.samples]]
			if b.samples == 2 {
				out[4*i+3] = src[2*i+1]
			}
		}
		return out, 4
	case b.key != nil:
		pixel.Convert(out, 4, row, b.samples)
		for i := range n {
			if bytes.HasPrefix(src[i*len(b.key):], b.key) {
				out[4*i+3] = 0
			}
		}
		return out, 4
	}
	return row, b.samples
}

// unpack fills dst with src's samples of 1, 2 or 4 bits, high bits first. Wider
// samples are copied.
func unpack(dst, src []byte, bits int) {
	if bits >= 8 {
		copy(dst, src)
		return
	}
	table, each := &unpacked[bits/2], 8/bits
	for i, at := 0, 0; at < len(dst); i, at = i+1, at+each {
		if at+8 <= len(dst) { // later samples overwrite an entry's spare bytes
			*(*[8]byte)(dst[at : at+8 : at+8]) = table[src[i]]
		} else {
			copy(dst[at:], table[src[i]][:each])
		}
	}
}

// unpacked holds each byte's samples of 1, 2 and 4 bits.
var unpacked = func() (tables [3][256][8]byte) {
	for t, bits := range []int{1, 2, 4} {
		for v := range 256 {
			for i := range 8 / bits {
				tables[t][v][i] = byte(v) << (i * bits) >> (8 - bits)
			}
		}
	}
	return tables
}()

// scatter copies each width bytes of src to the start of each step bytes of dst. With 2 and 3:
//
//	src  a a b b c c
//	dst  a a . b b . c c .
func scatter(dst []byte, step int, src []byte, width int) {
	for k := range width {
		for from, to := k, k; from < len(src); from, to = from+width, to+step {
			dst[to] = src[from]
		}
	}
}

// packedBytes returns the bytes that n samples of so many bits take.
func packedBytes(n, bits int) int { return (n*bits + 7) / 8 }
