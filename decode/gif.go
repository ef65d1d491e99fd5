package decode

import (
	"encoding/binary"
	"image"
	"io"

	"github.com/fixpix/fixpix/internal/codec/lzw"
)

// gifFormat reads a GIF's first frame, in its place on the screen. It takes the
// place of image/gif, which forgets the transparent entry's colour, and refuses
// frames that overhang the screen or hold spare data.
type gifFormat struct {
	frame      image.Rectangle
	interlaced bool
	around     uint8  // the index of the screen outside the frame
	pixels     []byte // from the LZW code size onwards

	stream []byte // the sub-blocks, joined
	lzw    *lzw.Reader
}

func (f *gifFormat) open(data []byte, h *header, _ *Options) error {
	const extension, frame, trailer, graphicControl = '!', ',', ';', 0xf9
	if len(data) < 13 {
		return endsIn("header")
	}
	screen := gifPoint(data[6:])
	palette, data := cutGIFPalette(data[13:], data[10])
	transparent := -1
	for len(data) > 0 && data[0] != frame {
		switch {
		case data[0] == trailer:
			return corruptf("it has no frame")
		case data[0] == extension && len(data) >= 2:
			if data[1] == graphicControl && len(data) >= 7 && data[3]&1 != 0 {
				transparent = int(data[6])
			}
			f.stream, data = joinGIFBlocks(f.stream[:0], data[2:])
		default:
			data = data[1:] // some encoders leave padding here
		}
	}
	if len(data) < 10 {
		return endsIn("header")
	}
	corner, flags := gifPoint(data[1:]), data[9]
	f.frame, f.interlaced = image.Rectangle{Min: corner, Max: corner.Add(gifPoint(data[5:]))}, flags&0x40 != 0
	local, data := cutGIFPalette(data[10:], flags)
	switch {
	case len(data) == 0:
		return endsIn("header")
	case f.frame.Empty():
		return corruptf("its first frame is empty")
	case local != nil:
		h.useColours(local, 3)
	case palette != nil:
		h.useColours(palette, 3)
	default:
		h.useGrays(8)
	}
	f.pixels, f.around = data, 0
	if transparent >= 0 {
		f.around = uint8(transparent)
		h.setAlpha(f.around, 0)
	}
	h.W, h.H, h.samples = max(screen.X, f.frame.Max.X), max(screen.Y, f.frame.Max.Y), 1
	const maxPixelsPerByte = 4096 // a code has more than a byte before it stands for that many
	h.tooShort = int64(f.frame.Dx())*int64(f.frame.Dy()) > int64(len(data))*maxPixelsPerByte
	return nil
}

func gifPoint(data []byte) image.Point {
	return image.Pt(int(binary.LittleEndian.Uint16(data)), int(binary.LittleEndian.Uint16(data[2:])))
}

// cutGIFPalette splits off the colour table that flags announce, if they do.
func cutGIFPalette(data []byte, flags uint8) (palette, rest []byte) {
	if flags&0x80 == 0 {
		return nil, data
	}
	n := min(3<<(flags&7+1), len(data))
	return data[:n], data[n:]
}

// joinGIFBlocks appends the contents of a run of sub-blocks to dst.
func joinGIFBlocks(dst, data []byte) (joined, rest []byte) {
	for len(data) > 0 && data[0] > 0 {
		end := min(1+int(data[0]), len(data))
		dst, data = append(dst, data[1:end]...), data[end:]
	}
	return dst, data[min(1, len(data)):]
}

// A gifPass is the rows that one pass over a frame stores.
type gifPass struct{ y, dy int }

var (
	gifPlain      = []gifPass{{0, 1}}
	gifInterlaced = []gifPass{{0, 8}, {4, 8}, {2, 4}, {1, 2}}
)

func (f *gifFormat) decode(b *bitmap) error {
	if f.frame != b.Bounds() {
		for i := range b.stored.Pix {
			b.stored.Pix[i] = f.around
		}
	}
	f.stream, _ = joinGIFBlocks(f.stream[:0], f.pixels[1:])
	if f.lzw == nil {
		f.lzw = new(lzw.Reader)
	}
	f.lzw.Reset(f.stream, lzw.GIF, int(f.pixels[0]))
	frame, passes := b.stored.Crop(f.frame), gifPlain
	if f.interlaced {
		passes = gifInterlaced
	}
	for _, pass := range passes {
		for y := pass.y; y < frame.H; y += pass.dy {
			if _, err := io.ReadFull(f.lzw, frame.Row(y)); err != nil {
				return missingIfEOF(err)
			}
		}
	}
	return nil
}
