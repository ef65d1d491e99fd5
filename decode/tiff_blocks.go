package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math/bits"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/codec/lzw"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

func (f *tiffFormat) decode(b *bitmap) error {
	var missing error
	block := 0
	for plane := range min(f.planes, b.samples) {
		for y := 0; y < b.H; y += f.block.H {
			for x := 0; x < b.W; x += f.block.W {
				dst := b.stored.Crop(f.block.Bounds().Add(image.Pt(x, y)))
				stream, cut := f.stream(block)
				if err := f.decodeBlock(&dst, plane, stream); err != nil && cut {
					missing = errMissingPixels // later blocks may lie earlier in the file
				} else if errors.Is(missingIfEOF(err), errMissingPixels) {
					return corruptf("strip or tile %d holds too few pixels", block)
				} else if err != nil {
					return err
				}
				block++
			}
		}
	}
	if f.premultiplied {
		unpremultiply(b)
	}
	return missing
}

// stream returns a block's compressed bytes, and whether the file's end cuts them.
func (f *tiffFormat) stream(block int) (stream []byte, cut bool) {
	size := int64(len(f.data))
	start, end := int64(f.offsets.At(block)), size+1
	// Like Pillow, trust the size of plain pixels over a count that may be wrong.
	if block < f.counts.Len() && (f.compression != tiffPlain || f.counts.At(block) == 0 && start == 0) {
		end = start + int64(f.counts.At(block))
	}
	stream = f.data[min(start, size):min(end, size)]
	return stream, end > size
}

// trimStream cuts a stream at a length that no compression needs for so many rows, each of rowBytes.
func trimStream(stream []byte, rows, rowBytes int) []byte {
	return stream[:min(int64(len(stream)), 16*int64(rows)*int64(rowBytes)+1024)]
}

// highBitsFirst returns a stream in the usual fill order.
func (f *tiffFormat) highBitsFirst(stream []byte) []byte {
	if !f.lowBitsFirst {
		return stream
	}
	f.reversed = slice.Resize(f.reversed, len(stream))
	for i, v := range stream {
		f.reversed[i] = bits.Reverse8(v)
	}
	return f.reversed
}

// decompress returns a reader of a block of so many rows, each of rowBytes.
func (f *tiffFormat) decompress(stream []byte, rows, rowBytes int) (io.Reader, error) {
	if f.lowBitsFirst { // plain streams run to the file's end
		stream = f.highBitsFirst(trimStream(stream, rows, rowBytes))
	}
	switch f.compression {
	case tiffLZW:
		if len(stream) >= 2 && stream[0] == 0 && stream[1]&1 != 0 {
			return nil, unsupportedf("LZW compression of the kind before TIFF 5.0")
		}
		if f.lzw == nil {
			f.lzw = new(lzw.Reader)
		}
		f.lzw.Reset(stream, lzw.TIFF, 8)
		return f.lzw, nil
	case tiffDeflate, tiffOldDeflate:
		return &f.zlib, f.zlib.reset(stream)
	case tiffPackBits:
		return &packBitsReader{src: stream}, nil
	}
	f.source = *bytes.NewBuffer(stream)
	return &f.source, nil
}

// decodeBlock fills dst, or one channel of it if the file is planar.
func (f *tiffFormat) decodeBlock(dst *raster.Image, plane int, stream []byte) error {
	if f.isFax() {
		return f.decodeFax(dst, stream)
	}
	samples := f.samples / f.planes
	f.rows = slice.Resize(f.rows, packedBytes(f.block.W*samples, f.bits))
	r, err := f.decompress(stream, dst.H, len(f.rows))
	if err != nil {
		return err
	}
	for y := range dst.H {
		row, sampleBytes := f.rows, packedBytes(1, f.bits)
		if _, err := io.ReadFull(r, row); err != nil {
			return err
		}
		if dst.DType == raster.Float32 {
			row, sampleBytes = f.restoreNumbers(row, samples), 4
		} else {
			row = f.restoreRow(row, samples, plane)
		}
		switch out, step := dst.Row(y), samples*sampleBytes; {
		case step == dst.PixelBytes():
			unpack(out, row, f.bits)
		case f.planes > 1:
			scatter(out[plane*step:], dst.PixelBytes(), row[:dst.W*step], step)
		default: // without the samples that mean nothing here
			for x := range dst.W {
				copy(out[x*dst.PixelBytes():], row[x*step:][:dst.PixelBytes()])
			}
		}
	}
	if f.compression == tiffDeflate || f.compression == tiffOldDeflate {
		// The checksum comes after any rows that pad the block.
		_, err = io.CopyN(io.Discard, r, int64(len(f.rows))*int64(f.block.H-dst.H)+1)
		if errors.Is(missingIfEOF(err), errMissingPixels) {
			err = nil
		}
	}
	return err
}

// restoreRow returns a row's samples big-endian, absolute, and zero for black. It spoils the row.
func (f *tiffFormat) restoreRow(row []byte, samples, plane int) []byte {
	if f.bits == 16 && !f.directory.BigEndian {
		for p := row; len(p) >= 2; p = p[2:] {
			p[0], p[1] = p[1], p[0]
		}
	}
	if f.predictor == tiffDifferences && f.bits == 16 {
		for i := 2 * samples; i < len(row); i += 2 {
			binary.BigEndian.PutUint16(row[i:], binary.BigEndian.Uint16(row[i:])+binary.BigEndian.Uint16(row[i-2*samples:]))
		}
	} else if f.predictor == tiffDifferences {
		row = f.addLeft(row, samples)
	}
	if f.photometric == tiffWhiteIsZero && plane == 0 {
		sampleBytes := packedBytes(1, f.bits)
		for k := range sampleBytes {
			for i := k; i < len(row); i += samples * sampleBytes {
				row[i] ^= 0xff
			}
		}
	}
	return row
}

// unpremultiply divides each colour by its alpha, rounding down as Pillow does.
func unpremultiply(b *bitmap) {
	width := b.sampleBytes()
	sample := func(p []byte) uint32 { return uint32(p[0])<<8 | uint32(p[width-1]) }
	for p, n := b.stored.Pix, b.stored.PixelBytes(); len(p) >= n; p = p[n:] {
		alpha := sample(p[n-width:])
		for i := 0; i < n-width; i += width {
			switch {
			case alpha == 0:
				clear(p[i : i+width])
			case b.deep:
				binary.BigEndian.PutUint16(p[i:], uint16(min(sample(p[i:])*0xffff/alpha, 0xffff)))
			default:
				p[i] = uint8(min(sample(p[i:])*0xff/alpha, 0xff))
			}
		}
	}
}

// A packBitsReader expands runs: a header n, and then either n+1 bytes or, if n
// is negative, one byte that stands for 1-n.
type packBitsReader struct {
	src    []byte
	left   int // bytes of the current run
	repeat bool
}

func (r *packBitsReader) Read(p []byte) (int, error) {
	for r.left == 0 && len(r.src) > 0 {
		if n := int(int8(r.src[0])); n != -128 { // which is padding
			r.left, r.repeat = max(n, -n)+1, n < 0
		}
		r.src = r.src[1:]
	}
	if len(r.src) == 0 {
		return 0, io.EOF
	}
	p = p[:min(len(p), r.left)]
	if !r.repeat {
		n := copy(p, r.src)
		r.src, r.left = r.src[n:], r.left-n
		return n, nil
	}
	for i := range p {
		p[i] = r.src[0]
	}
	r.left -= len(p)
	if r.left == 0 {
		r.src = r.src[1:]
	}
	return len(p), nil
}

// addLeft returns each byte of row plus the restored one step before it.
func (f *tiffFormat) addLeft(row []byte, step int) []byte {
	f.sums = slice.Resize(f.sums, len(row))
	pixel.Sub.Unfilter(f.sums, row, row, step) // which makes no use of the row above
	return f.sums
}
