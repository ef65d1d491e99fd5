package decode

import (
	"errors"
	"fmt"
	"image"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/codec/jpeg"
	"github.com/fixpix/fixpix/raster"
)

// An Index lets a [Decoder] go straight to the part of a JPEG file that a region
// needs. It never changes a pixel. It is immutable, and safe for concurrent use.
type Index jpeg.Index

// Bytes returns the memory that x takes: a few percent of its file's.
func (x *Index) Bytes() int { return (*jpeg.Index)(x).Size() }

// Pinned returns an index like x that knows its file by address, which spares [Decoder.UseIndex] a
// checksum. file is a copy of the file that x was built from, and must never change.
func (x *Index) Pinned(file []byte) *Index { return (*Index)((*jpeg.Index)(x).Pinned(file)) }

// BuildIndex asks that the next Read also yield an [Index] of the whole file.
// Call it after Reset.
func (d *Decoder) BuildIndex() {
	if c, ok := d.codec.(*jpegCodec); ok {
		c.BuildIndex()
	}
}

// Index returns the index built or accepted since the last Reset. It is nil
// unless the file is an undamaged JPEG with a single scan, as baseline ones have.
func (d *Decoder) Index() *Index {
	if c, ok := d.codec.(*jpegCodec); ok {
		return (*Index)(c.Index())
	}
	return nil
}

// UseIndex has reads use x until the next Reset. It ignores an index that is nil
// or was made from other bytes.
func (d *Decoder) UseIndex(x *Index) {
	if c, ok := d.codec.(*jpegCodec); ok {
		c.UseIndex((*jpeg.Index)(x))
	}
}

type jpegCodec struct {
	jpeg.Decoder
	packed Packed // by the last PackInScratch
}

func (c *jpegCodec) open(data []byte, opts *Options) (raster.Info, error) {
	if err := c.Reset(data, jpegOptions(opts)); err != nil {
		// An absurd size says more than that the file is too short for it.
		if tooLarge := opts.checkSize(c.Size); errors.Is(tooLarge, ErrLimit) {
			return raster.Info{}, tooLarge
		}
		return raster.Info{}, jpegError(err)
	}
	return c.info(), nil
}

func jpegOptions(opts *Options) jpeg.Options {
	return jpeg.Options{MaxScans: opts.MaxScans, AllowTruncated: opts.AllowTruncated}
}

func (c *jpegCodec) info() raster.Info {
	return raster.Info{
		Size:         c.Size,
		Channels:     min(c.Components, 3),
		DType:        raster.Uint8,
		Orientation:  c.Orientation,
		MaxReduction: jpeg.MaxReduction,
	}
}

func (c *jpegCodec) read(dst *raster.Image, at image.Point, wanted []image.Rectangle, factor, cores int) error {
	return jpegError(c.DecodeWanted(dst, at, wanted, factor, cores))
}

func (c *jpegCodec) readBands(dst raster.BandSink, region image.Rectangle, channels, factor, cores int) error {
	return jpegError(c.DecodeBands(dst, region, channels, factor, cores))
}

func (c *jpegCodec) truncated() bool { return c.Truncated() }

var jpegKinds = [...]error{
	jpeg.Truncated:   ErrTruncated,
	jpeg.Corrupt:     ErrCorrupt,
	jpeg.Unsupported: ErrUnsupported,
}

func jpegError(err error) error {
	if err == nil {
		return nil // before fault, which escapes
	}
	if fault := (*jpeg.Error)(nil); errors.As(err, &fault) && fault.Kind == jpeg.OverLimit {
		return setting.Errorf("%w: %s, the limit in %v", ErrLimit, fault.Reason, setting.Key("MaxScans", "input.limits.max_scans"))
	} else if fault != nil {
		return fmt.Errorf("%w: %s", jpegKinds[fault.Kind], fault.Reason)
	}
	return err
}
