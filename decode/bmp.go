package decode

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// BMP's compressions.
const (
	bmpPlain = iota
	bmpRLE8
	bmpRLE4
	bmpBitFields
	bmpJPEG
	bmpPNG
	bmpAlphaBitFields
)

const (
	bmpFileHeaderBytes = 14
	bmpCoreHeaderBytes = 12 // OS/2 1.x
	bmpInfoHeaderBytes = 40
	bmpOS2HeaderBytes  = 64 // OS/2 2.x
)

// bmpBGR is the usual order of channels, as masks.
var bmpBGR = [4]uint32{0xff0000, 0xff00, 0xff}

// bmpFormat reads BMP files. It takes the place of x/image/bmp, which refuses
// 16-bit, bit-field, run-length and OS/2 files.
type bmpFormat struct {
	pixels      []byte
	bits        int
	compression uint32
	topDown     bool
	masks       [4]uint32     // of red, green, blue and alpha
	levels      [4][256]uint8 // of each channel's values, if it has up to 8 bits
}

func (f *bmpFormat) open(data []byte, h *header, _ *Options) error {
	le, info := binary.LittleEndian, data[bmpFileHeaderBytes:]
	infoBytes := int(le.Uint32(info))
	if !slices.Contains([]int{bmpCoreHeaderBytes, bmpInfoHeaderBytes, 52, 56, bmpOS2HeaderBytes, 108, 124}, infoBytes) {
		return unsupportedf("a header of %d bytes", infoBytes)
	}
	if len(info) < infoBytes {
		return endsIn("header")
	}
	var colours uint32
	entryBytes := 4
	if infoBytes == bmpCoreHeaderBytes {
		*f = bmpFormat{bits: int(le.Uint16(info[10:]))}
		h.W, h.H, entryBytes = int(le.Uint16(info[4:])), int(le.Uint16(info[6:])), 3
	} else {
		height := int32(le.Uint32(info[8:]))
		*f = bmpFormat{bits: int(le.Uint16(info[14:])), compression: le.Uint32(info[16:]), topDown: height < 0}
		h.Size, colours = sizeOf(le.Uint32(info[4:]), uint32(max(height, -height))), le.Uint32(info[32:])
	}
	if err := f.checkCompression(infoBytes); err != nil {
		return err
	}
	end := infoBytes // of the header, with its palette or masks
	if f.bits > 8 {
		var err error
		if end, err = f.readMasks(info, infoBytes); err != nil {
			return err
		}
		h.samples = 3 + min(bits.OnesCount32(f.masks[3]), 1)
	} else {
		if colours == 0 || colours > 1<<f.bits {
			colours = 1 << f.bits
		}
		end += int(colours) * entryBytes
	}
	start := int64(le.Uint32(data[10:])) - bmpFileHeaderBytes
	switch {
	case start <= int64(infoBytes): // some writers leave the offset out, or forget the palette in it
		start = int64(end)
	case start < int64(end) && f.bits <= 8: // others state more colours than they store
		end = int(start)
	}
	if end > len(info) {
		return endsIn("palette")
	}
	if f.bits <= 8 {
		h.samples = 1
		h.useColours(info[infoBytes:end], entryBytes)
		for i, c := range h.palette {
			h.palette[i][0], h.palette[i][2] = c[2], c[0]
		}
	}
	f.pixels = info[min(start, int64(len(info))):]
	h.tooShort = !f.runLength() && int64(h.W)*int64(h.H) > int64(len(f.pixels))*8/int64(f.bits)
	return nil
}

func (f *bmpFormat) runLength() bool { return f.compression == bmpRLE8 || f.compression == bmpRLE4 }

func (f *bmpFormat) checkCompression(infoBytes int) error {
	var depths []int
	switch c := f.compression; {
	case c == bmpPlain:
		depths = []int{1, 2, 4, 8, 16, 24, 32}
	case c == bmpRLE8:
		depths = []int{8}
	case c == bmpRLE4:
		depths = []int{4}
	case infoBytes == bmpOS2HeaderBytes:
		return unsupportedf("OS/2's Huffman or RLE24 compression")
	case c == bmpBitFields, c == bmpAlphaBitFields:
		depths = []int{16, 24, 32}
	case c == bmpJPEG, c == bmpPNG:
		return unsupportedf("JPEG or PNG compression inside a BMP")
	default:
		return unsupportedf("compression %d", c)
	}
	if !slices.Contains(depths, f.bits) {
		return unsupportedf("%d bits a pixel with compression %d", f.bits, f.compression)
	}
	return nil
}

// readMasks finds each channel's bits, and returns where the header ends.
func (f *bmpFormat) readMasks(info []byte, infoBytes int) (end int, err error) {
	if f.compression != bmpPlain {
		n := 3
		if infoBytes >= 56 || f.compression == bmpAlphaBitFields {
			n = 4
		}
		infoBytes = max(infoBytes, bmpInfoHeaderBytes+4*n)
		if infoBytes > len(info) {
			return 0, endsIn("header")
		}
		for i := range n {
			f.masks[i] = binary.LittleEndian.Uint32(info[bmpInfoHeaderBytes+4*i:])
		}
		if f.bits < 32 && f.masks[3]>>f.bits != 0 {
			f.masks[3] = 0 // left over from a 32-bit header
		}
	}
	switch {
	case f.masks != [4]uint32{}:
	case f.bits == 16:
		f.masks = [4]uint32{0x7c00, 0x3e0, 0x1f}
	default:
		f.masks = bmpBGR
	}
	for _, mask := range f.masks {
		if ones := mask >> bits.TrailingZeros32(mask); ones&(ones+1) != 0 || bits.Len32(mask) > f.bits {
			return 0, corruptf("%#x is not a channel's mask", mask)
		}
	}
	return infoBytes, nil
}

// row returns the row of m that the file stores in place i.
func (f *bmpFormat) row(m *raster.Image, i int) []byte {
	if f.topDown {
		return m.Row(i)
	}
	return m.Row(m.H - 1 - i)
}

func (f *bmpFormat) decode(b *bitmap) error {
	if f.runLength() {
		return f.decodeRuns(&b.stored)
	}
	src, rowBytes := f.pixels, packedBytes(b.W, f.bits)
	order, inBytes := f.channelBytes(b.samples)
	if f.bits > 8 && !inBytes {
		f.makeLevels()
	}
	for i := range b.H {
		if len(src) < rowBytes {
			return errMissingPixels
		}
		switch row := f.row(&b.stored, i); {
		case f.bits <= 8:
			unpack(row, src, f.bits)
		case inBytes:
			pixel.Pick(row, order[:b.samples], src, f.bits/8)
		default:
			f.splitChannels(row, b.samples, src[:rowBytes])
		}
		src = src[min((rowBytes+3)&^3, len(src)):]
	}
	return nil
}

// channelBytes returns the byte of a pixel that each channel is, and whether all are whole bytes.
func (f *bmpFormat) channelBytes(channels int) (order [4]uint8, ok bool) {
	for c, mask := range f.masks[:channels] {
		order[c] = uint8(bits.TrailingZeros32(mask) / 8)
		if mask == 0 || mask != 0xff<<(8*order[c]) {
			return order, false
		}
	}
	return order, true
}

// bmpLevel scales a channel's value to 8 bits, rounding down as Pillow does.
func bmpLevel(v, most uint32) uint8 { return uint8(uint64(v) * 255 / uint64(max(most, 1))) }

func (f *bmpFormat) makeLevels() {
	for c, mask := range f.masks {
		most := mask >> bits.TrailingZeros32(mask)
		for v := range min(most, 255) + 1 {
			f.levels[c][v] = bmpLevel(v, most)
		}
	}
}

// splitChannels converts a row whose channels are not whole bytes.
func (f *bmpFormat) splitChannels(dst []byte, channels int, src []byte) {
	step := f.bits / 8
	for c, mask := range f.masks[:channels] {
		shift, levels := bits.TrailingZeros32(mask)%32, &f.levels[c]
		if most := mask >> shift; step == 2 && most <= 255 {
			for from, to := 0, c; from+1 < len(src); from, to = from+2, to+channels {
				dst[to] = levels[uint8(uint32(binary.LittleEndian.Uint16(src[from:from+2]))>>shift&most)]
			}
		} else {
			for from, to := 0, c; from < len(src); from, to = from+step, to+channels {
				var word [4]byte
				copy(word[:], src[from:from+step])
				dst[to] = bmpLevel(binary.LittleEndian.Uint32(word[:])>>shift&most, most)
			}
		}
	}
}

// decodeRuns reads RLE8 and RLE4. Pixels that the file skips have index 0.
func (f *bmpFormat) decodeRuns(m *raster.Image) error {
	const endOfRow, endOfPicture, jump = 0, 1, 2
	clear(m.Pix)
	src := f.pixels
	for x, y := 0, 0; y < m.H-1 || y == m.H-1 && x < m.W; {
		if len(src) < 2 {
			return errMissingPixels
		}
		count, value := int(src[0]), src[1]
		src = src[2:]
		rest := f.row(m, y)[x:] // runs may spill into a row's padding
		switch {
		case count > 0:
			pair := [2]uint8{value, value}
			if f.bits == 4 {
				pair = [2]uint8{value >> 4, value & 15}
			}
			for i := range min(count, len(rest)) {
				rest[i] = pair[i%2]
			}
		case value == endOfRow:
			x, y = 0, y+1
		case value == endOfPicture:
			return nil
		case value == jump:
			if len(src) < 2 {
				return errMissingPixels
			}
			count, y, src = int(src[0]), y+int(src[1]), src[2:]
		default:
			count = int(value)
			n := packedBytes(count, f.bits)
			if len(src) < n {
				return errMissingPixels
			}
			unpack(rest[:min(count, len(rest))], src, f.bits)
			src = src[min(n+n%2, len(src)):]
		}
		x = min(x+count, m.W)
	}
	return nil
}
