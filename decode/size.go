package decode

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/fixpix/fixpix/raster"
)

// firstRead holds most files' headers.
const firstRead = 4096

// UprightSize returns the size of the picture in a file of some length, once it is turned upright.
// Of a JPEG, PNG, WebP or BMP file it reads only the start, unless metadata follows the pixels. An error of r
// is returned as it is. d has no file afterwards.
func (d *Decoder) UprightSize(r io.ReaderAt, length int64) (raster.Size, error) {
	asked := d.Options
	limits, err := asked.withDefaults()
	if err == nil {
		err = limits.checkFileBytes(length)
	}
	if err != nil {
		return raster.Size{}, err
	}
	defer func() {
		d.Options = asked
		_ = d.Reset(nil) // which is no image
	}()
	var head []byte
	for n := min(firstRead, length); ; {
		if head, err = extend(head, r, int(n)); err != nil {
			return raster.Size{}, err
		}
		d.AllowTruncated = asked.AllowTruncated || n < length
		switch err := d.Reset(head); {
		case n == length && err != nil:
			return raster.Size{}, err
		case n == length, err == nil && saysAll(d.format, head, r, length):
			return d.info.Orientation.Apply(d.info.Size), nil
		case err == nil:
			n = length
		default:
			n = min(8*n, length)
		}
	}
}

// extend reads on, until head is the first n bytes of r.
func extend(head []byte, r io.ReaderAt, n int) ([]byte, error) {
	had := len(head)
	head = slices.Grow(head, n-had)[:n]
	if got, err := r.ReadAt(head[had:], int64(had)); got < n-had {
		return nil, err
	}
	return head, nil
}

// saysAll reports whether nothing after a head, which has been opened, could change the size or the orientation.
func saysAll(format string, head []byte, r io.ReaderAt, length int64) bool {
	switch format {
	case "png":
		return !pngChunking.endsWithMetadata(head, r, length)
	case "webp":
		return !webpChunking.endsWithMetadata(head, r, length)
	}
	return format == "jpeg" || format == "bmp"
}

// A chunking is the way that a format is cut into chunks, each with a header of 8 bytes.
type chunking struct {
	first    int64
	parse    func(header []byte) (kind string, length int64) // of the whole chunk
	metadata []string                                        // the kinds that may hold an orientation
}

var (
	pngChunking = chunking{8, func(h []byte) (string, int64) {
		return string(h[4:]), 12 + int64(binary.BigEndian.Uint32(h))
	}, []string{"eXIf", "tEXt", "zTXt", "iTXt"}}

	webpChunking = chunking{12, func(h []byte) (string, int64) {
		n := int64(binary.LittleEndian.Uint32(h[4:]))
		return string(h[:4]), 8 + n + n%2
	}, []string{"EXIF", "XMP "}}
)

// endsWithMetadata reports whether a file has, or may have, metadata that is not within its head.
func (c *chunking) endsWithMetadata(head []byte, r io.ReaderAt, length int64) bool {
	const mostChunks = 64 // after which it is quicker to read everything
	buf := make([]byte, 8)
	chunkAt := func(at int64) (string, int64) {
		if at+8 <= int64(len(head)) {
			return c.parse(head[at:][:8])
		}
		if n, _ := r.ReadAt(buf, at); n < 8 { // reading the whole file will say why
			return c.metadata[0], length
		}
		return c.parse(buf)
	}
	at := c.first
	for range mostChunks {
		if at+8 > length {
			return false
		}
		kind, n := chunkAt(at)
		if slices.Contains(c.metadata, kind) && at+n > int64(len(head)) {
			return true
		}
		// A PNG's chunks of pixels are consecutive, and mostly of one length: try a leap to the last but one.
		if leap := at + ((length-at)/n-1)*n; kind == "IDAT" && leap > at {
			if there, m := chunkAt(leap); there == kind && m == n {
				at = leap
			}
		}
		at += n
	}
	return true
}
