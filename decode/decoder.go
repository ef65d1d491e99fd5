package decode

import (
	"errors"
	"fmt"
	"image"

	"github.com/fixpix/fixpix/internal/base/scratch"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// A codec reads one file at a time, and keeps its memory from one to the next.
type codec interface {
	// open reads the header, and takes no memory that depends on the size stated
	// there. opts has its limits filled in, and stays valid until the next open.
	// The caller checks the size against the limits.
	open(data []byte, opts *Options) (raster.Info, error)

	// read fills dst from the image shrunk by factor, which is 1 or a power of
	// two up to MaxReduction. The caller has checked the region, and dst's channels.
	// It may skip what is not wanted: see [Decoder.ReadParts].
	read(dst *raster.Image, at image.Point, wanted []image.Rectangle, factor, cores int) error

	// readBands is read for a region that is handed over in bands.
	readBands(dst raster.BandSink, region image.Rectangle, channels, factor, cores int) error

	// truncated reports whether pixels have been found missing.
	truncated() bool
}

// A Decoder is a [raster.Source] over one file at a time. It reuses its memory from file to
// file, and gives back what a large one took at the next Reset. The zero value is ready for
// [Decoder.Reset]. It is not safe for concurrent use, and must not be copied once it has been used.
type Decoder struct {
	Options // a change takes effect at the next Reset

	// Cores, if 2 or more, lets a read of a large JPEG use up to so many cores. It takes only those that
	// other such decoders leave idle, and changes no pixel and no error.
	Cores int

	data   []byte
	packed *Packed // in place of data
	own    Options // as of the last Reset
	asked  Options // those, and any that were imposed
	active Options // the same, with the limits filled in
	format string
	info   raster.Info
	codec  codec // nil unless the last Reset succeeded
	err    error // why it did not

	*codecs // nil before the first Reset
	scratch scratch.Holder[codecs]
}

type codecs struct {
	jpeg  jpegCodec
	whole wholeCodec
}

var largeCodecs scratch.Pool[codecs]

var (
	_ raster.Reducer    = (*Decoder)(nil)
	_ raster.BandSource = (*Decoder)(nil)
	_ raster.FileSource = (*Decoder)(nil)
)

// Reset turns d to the file in data and reads its header. It keeps data, which
// must not change while d is reading it.
func (d *Decoder) Reset(data []byte) error {
	d.data, d.packed, d.own, d.asked = data, nil, d.Options, d.Options
	d.start()
	return d.err
}

// start opens the file with codecs that suit its size, and then that of its picture.
func (d *Decoder) start() {
	first := d.scratch.For(int64(len(d.data)), &largeCodecs)
	d.codecs = first
	d.err = d.open()
	pixelBytes := int64(d.info.H) * int64(d.info.W) * int64(d.info.Channels*d.info.DType.Size())
	d.codecs = d.scratch.For(max(pixelBytes, int64(len(d.data))), &largeCodecs)
	if d.codecs != first {
		d.err = d.open()
	}
}

// Impose implements [raster.FileSource]. It lasts until the next Reset, and reads the header
// again if it changes anything.
func (d *Decoder) Impose(opts *raster.ReadOptions) {
	asked := d.own.under(opts)
	if d.data == nil && d.packed == nil || asked.acceptsAs(d.asked) {
		return
	}
	c, isJPEG := d.codec.(*jpegCodec)
	index, wanted := d.Index(), isJPEG && c.WantsIndex()
	d.asked = asked
	d.start()
	d.UseIndex(index)
	if wanted {
		d.BuildIndex()
	}
}

func (d *Decoder) open() (err error) {
	d.format, d.info, d.codec = "", raster.Info{}, nil
	if d.active, err = d.asked.withDefaults(); err != nil {
		return err
	}
	fileBytes := len(d.data)
	if d.packed != nil {
		fileBytes = d.packed.file.FileBytes
	}
	if err := d.active.checkFileBytes(int64(fileBytes)); err != nil {
		return err
	}
	if d.packed != nil {
		d.format = "jpeg"
	} else if d.format, err = sniff(d.data); err != nil {
		return err
	}
	defer d.explain(&err)
	c, info, err := d.openCodec()
	if err != nil {
		return err
	}
	if err := d.active.checkSize(info.Size); err != nil {
		return err
	}
	if d.active.IgnoreOrientation {
		info.Orientation = raster.Orientation{}
	}
	d.info, d.codec = info, c
	return nil
}

func (d *Decoder) openCodec() (c codec, info raster.Info, err error) {
	if d.packed != nil {
		d.jpeg.ResetPacked(&d.packed.file, jpegOptions(&d.active))
		return &d.jpeg, d.jpeg.info(), nil
	}
	if c = &d.jpeg; d.format != "jpeg" {
		c = d.whole.use(d.format)
	}
	info, err = c.open(d.data, &d.active)
	return c, info, err
}

// explain, when deferred, gives a codec's error or panic its format and kind.
func (d *Decoder) explain(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("%s: %w", d.format, corruptf("the decoder panicked: %v", p))
		d.info, d.codec, d.err = raster.Info{}, nil, *err
		d.jpeg, d.whole = jpegCodec{}, wholeCodec{} // their scratch may be in any state
	} else if *err != nil {
		*err = fmt.Errorf("%s: %w", d.format, classify(*err))
	}
}

// Format returns "jpeg", "png", "webp", "gif", "bmp", "tiff", "netpbm" or "npy", or "" if the
// last Reset did not recognise the file.
func (d *Decoder) Format() string { return d.format }

// Truncated reports whether the file has been found to lack pixels, which
// [Options.AllowTruncated] lets pass. Ask after reading.
func (d *Decoder) Truncated() bool { return d.codec != nil && d.codec.truncated() }

// Info describes the picture as stored, with the orientation that turns it
// upright. Its error is that of the last Reset.
func (d *Decoder) Info() (raster.Info, error) {
	if d.codec == nil && d.err == nil {
		return raster.Info{}, errors.New("the decoder has no file: call Reset first")
	}
	return d.info, d.err
}

// Read fills dst with the region of the stored picture whose top left pixel is
// at, as gray (1 channel), gray and alpha (2), RGB (3) or RGBA (4). An array of
// 2, 4 or more measurements a pixel is read only as that many channels. A file other
// than a JPEG is decoded whole by the first Read, and kept for later ones.
func (d *Decoder) Read(dst *raster.Image, at image.Point) error { return d.ReadReduced(dst, at, 1) }

// ReadReduced is Read on the picture shrunk by factor, a power of two up to
// Info's MaxReduction.
func (d *Decoder) ReadReduced(dst *raster.Image, at image.Point, factor int) error {
	return d.ReadParts(dst, at, factor, nil)
}

// ReadParts implements [raster.PartSource].
func (d *Decoder) ReadParts(dst *raster.Image, at image.Point, factor int, parts []image.Rectangle) (err error) {
	info, err := d.reduced(factor)
	if err != nil {
		return err
	}
	if err := info.CheckRead(dst, at); err != nil {
		return err
	}
	if err := d.checkChannels(dst.Channels); err != nil {
		return err
	}
	cores := d.takeCores(dst.Bounds(), factor)
	defer d.releaseCores(cores)
	defer d.explain(&err)
	return d.codec.read(dst, at, parts, factor, cores)
}

// ReadBands implements [raster.BandSource].
func (d *Decoder) ReadBands(dst raster.BandSink, region image.Rectangle, channels, factor int) (err error) {
	info, err := d.reduced(factor)
	switch {
	case err != nil:
		return err
	case info.DType != raster.Uint8:
		return fmt.Errorf("the image is %v, not uint8", info.DType)
	case region.Empty() || !region.In(info.Bounds()):
		return fmt.Errorf("the region %v is not a part of the image of size %v", region, info.Size)
	}
	if err := d.checkChannels(channels); err != nil {
		return err
	}
	cores := d.takeCores(region, factor)
	defer d.releaseCores(cores)
	defer d.explain(&err)
	return d.codec.readBands(dst, region, channels, factor, cores)
}

// Self implements [raster.BandSource].
func (d *Decoder) Self() raster.Source { return d }

// reduced describes the picture shrunk by factor.
func (d *Decoder) reduced(factor int) (raster.Info, error) {
	info, err := d.Info()
	if err != nil {
		return info, err
	}
	if most := max(info.MaxReduction, 1); factor < 1 || factor > most || factor&(factor-1) != 0 {
		return info, fmt.Errorf("this %s file reduces by a power of two up to %d, not by %d", d.format, most, factor)
	}
	return info.Reduced(factor), nil
}

func (d *Decoder) isSpectral() bool { return d.codec == &d.whole && d.whole.header.spectral }

// checkChannels refuses a number of channels that the file cannot be read as.
func (d *Decoder) checkChannels(n int) error {
	if !d.isSpectral() {
		return pixel.CheckChannels(n)
	}
	if n != d.info.Channels {
		return setting.Errorf("%w: this %s file is an array of shape [%d %d %d], whose last axis does not convert to %d channels: see %v",
			ErrUnsupported, d.format, d.info.H, d.info.W, d.info.Channels, n, setting.Key("Input.Channels", "input.channels"))
	}
	return nil
}
