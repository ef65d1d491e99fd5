package decode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"

	"github.com/fixpix/fixpix/internal/codec/webp"
	"github.com/fixpix/fixpix/raster"
)

// webpFormat reads the container of still WebP files, and of animated ones for their first frame.
type webpFormat struct {
	frame   image.Rectangle
	picture webp.Picture
	cut     bool // the file is shorter than it says
	decoder webp.Decoder
}

func (f *webpFormat) open(data []byte, h *header, opts *Options) error {
	// Some writers count a last padding byte that they leave out.
	end := 8 + int64(binary.LittleEndian.Uint32(data[4:]))
	*f = webpFormat{decoder: f.decoder, cut: end > int64(len(data))+1}
	h.samples = 3
	if err := f.readChunks(data[12:min(max(end, 12), int64(len(data)))], h, end > int64(len(data)), false); err != nil {
		return err
	}
	size, hasAlpha, err := f.picture.Header()
	switch {
	case f.cut && (err != nil || !opts.AllowTruncated):
		return endsIn("chunks")
	case f.picture.Stream == nil:
		return corruptf("it has no picture")
	case err != nil:
		return err
	}
	if hasAlpha {
		h.samples = 4
	}
	// A lossy picture takes over a bit for each 16x16 pixels.
	h.tooShort = !f.picture.Lossless && len(f.picture.Stream) < size.W*size.H/(8*16*16)
	if h.Size == (raster.Size{}) {
		h.Size = size
	}
	if f.frame.Empty() {
		f.frame = h.Bounds()
	}
	if f.frame.Size() != size.Bounds().Max || !f.frame.In(h.Bounds()) {
		return corruptf("a picture of %dx%d does not match its place %v on a canvas of %dx%d", size.W, size.H, f.frame, h.W, h.H)
	}
	return nil
}

// readChunks reads the file's chunks, or those inside a frame. If the file is short, the last may be cut.
func (f *webpFormat) readChunks(data []byte, h *header, short, inFrame bool) error {
	const animated, hasAlpha = 0x02, 0x10
	for len(data) >= 8 {
		kind, n := data[:4], int64(binary.LittleEndian.Uint32(data[4:]))
		if n > int64(len(data)-8) {
			if !short {
				return corruptf("its %q chunk is longer than the file", kind)
			}
			n, f.cut = int64(len(data)-8), true
		}
		body, padded := data[8:8+n], data[8:min(8+n+n%2, int64(len(data)))]
		data = data[8+len(padded):]
		switch {
		case string(kind) == "EXIF" && h.EXIF == nil:
			h.EXIF = body
		case string(kind) == "XMP " && h.XMP == nil:
			h.XMP = body
		case f.picture.Stream != nil:
		case string(kind) == "VP8 ", string(kind) == "VP8L":
			f.picture.Stream, f.picture.Lossless = padded, kind[3] == 'L' // libwebp lets a stream run into its padding
		case string(kind) == "ALPH":
			f.picture.Alpha = body
		case inFrame:
		case string(kind) == "VP8X" && len(body) >= 10:
			h.W, h.H = 1+uint24(body[4:]), 1+uint24(body[7:])
			if body[0]&animated != 0 && body[0]&hasAlpha != 0 {
				h.samples = 4
			}
		case string(kind) == "ANMF" && len(body) >= 16:
			f.frame = image.Rect(0, 0, 1+uint24(body[6:]), 1+uint24(body[9:])).Add(image.Pt(2*uint24(body), 2*uint24(body[3:])))
			if err := f.readChunks(body[16:], h, short, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

func (f *webpFormat) decode(b *bitmap) error {
	if f.frame != b.Bounds() {
		clear(b.stored.Pix)
	}
	frame := b.stored.Crop(f.frame)
	err := f.decoder.Decode(&frame, &f.picture)
	switch {
	case errors.Is(err, webp.ErrTruncated), err == nil && f.cut:
		return errMissingPixels
	case errors.Is(err, webp.ErrTooManyCodes):
		return fmt.Errorf("%w: %w", ErrLimit, err)
	}
	return err
}
