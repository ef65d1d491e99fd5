package decode

import (
	"errors"
	"image"
	"io"

	"github.com/fixpix/fixpix/internal/codec/exif"
	"github.com/fixpix/fixpix/raster"
)

// A wholeFormat is a format that can only be decoded all at once.
type wholeFormat interface {
	// open reads the header into h, which starts out zero.
	open(data []byte, h *header, opts *Options) error

	// decode sets every pixel of b, or returns errMissingPixels having set those
	// that the file holds.
	decode(b *bitmap) error
}

// A header is what a file says before its pixels.
type header struct {
	layout
	exif.Metadata
	tooShort bool // the file cannot hold its pixels, so they need no memory to be refused
}

var errMissingPixels = endsIn("pixels")

// missingIfEOF explains the error of a stream of pixels.
func missingIfEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errMissingPixels
	}
	return err
}

// wholeCodec decodes a wholeFormat on the first read, and keeps the outcome.
type wholeCodec struct {
	format     wholeFormat
	opts       *Options
	header     header
	bitmap     bitmap
	band, view raster.Image
	decoded    bool
	partial    bool
	err        error

	png  pngFormat
	webp webpFormat
	gif  gifFormat
	bmp  bmpFormat
	tiff tiffFormat
	pnm  netpbmFormat
	npy  npyFormat
}

func (c *wholeCodec) use(format string) codec {
	switch format {
	case "png":
		c.format = &c.png
	case "webp":
		c.format = &c.webp
	case "gif":
		c.format = &c.gif
	case "bmp":
		c.format = &c.bmp
	case "tiff":
		c.format = &c.tiff
	case "netpbm":
		c.format = &c.pnm
	case "npy":
		c.format = &c.npy
	}
	return c
}

func (c *wholeCodec) open(data []byte, opts *Options) (raster.Info, error) {
	c.opts, c.header, c.decoded, c.partial = opts, header{}, false, false
	if err := c.format.open(data, &c.header, opts); err != nil {
		return raster.Info{}, err
	}
	info := c.header.info()
	info.Orientation = c.header.Orientation()
	return info, nil
}

func (c *wholeCodec) read(dst *raster.Image, at image.Point, _ []image.Rectangle, _, _ int) error {
	if err := c.load(); err != nil {
		return err
	}
	c.bitmap.read(dst, at, c.opts.Background)
	return nil
}

// readBands hands over the bitmap itself, if that holds the pixels that are wanted.
func (c *wholeCodec) readBands(dst raster.BandSink, region image.Rectangle, channels, _, _ int) error {
	const bandRows = 16
	if err := c.load(); err != nil {
		return err
	}
	to, top, bottom := dst.Part(0, 0, region.Dy())
	region.Min.Y, region.Max.Y = region.Min.Y+top, region.Min.Y+bottom
	if c.bitmap.holds(channels) && !region.Empty() {
		c.view = c.bitmap.stored.Crop(region)
		to.WriteBand(&c.view)
		return nil
	}
	for at := region.Min; at.Y < region.Max.Y; at.Y += bandRows {
		if err := c.band.Reshape(raster.Size{H: min(bandRows, region.Max.Y-at.Y), W: region.Dx()}, channels, raster.Uint8); err != nil {
			return err
		}
		c.bitmap.read(&c.band, at, c.opts.Background)
		to.WriteBand(&c.band)
	}
	return nil
}

func (c *wholeCodec) truncated() bool { return c.partial }

// load fills the bitmap, unless that has been tried already.
func (c *wholeCodec) load() error {
	if !c.decoded {
		c.decoded, c.err = true, c.decode()
	}
	return c.err
}

func (c *wholeCodec) decode() error {
	if c.header.tooShort && !c.opts.AllowTruncated {
		return errMissingPixels
	}
	if err := c.bitmap.reshape(&c.header.layout); err != nil {
		return err
	}
	if c.opts.AllowTruncated {
		clear(c.bitmap.stored.Pix) // it may hold the last file's pixels
	}
	err := c.format.decode(&c.bitmap)
	if c.opts.AllowTruncated && errors.Is(err, errMissingPixels) {
		c.partial = true
		return nil
	}
	return err
}

// holds reports whether the stored samples are pixels of so many channels, as they are.
func (b *bitmap) holds(channels int) bool {
	return b.samples == channels && !b.indexed && !b.deep && !b.float && !b.cmyk && !b.spare && b.key == nil && b.maxval == 0
}
