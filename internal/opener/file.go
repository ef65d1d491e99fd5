package opener

import (
	"image"
	"time"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/clock"
	"github.com/fixpix/fixpix/raster"
)

// A File is a decoder that tells its time from that of the pipeline that calls it.
type File struct {
	decode.Decoder
	Name   string // of its target; empty for the main image
	Number int    // 0 for the main image

	inUse    bool // by the open sample
	length   int
	decoding *time.Duration
	sink     timedSink
}

// A Shortcut is what a cache has kept to make a file quicker to decode. The zero value is none.
type Shortcut struct {
	Index  *decode.Index
	Packed *decode.Packed // which stands for the file
}

// Open turns f to a file, and returns f. Its Info repeats any error, for the pipeline to report.
func (f *File) Open(data []byte, shortcut Shortcut) *File {
	defer timeInto(f.decoding, clock.Now())
	f.inUse, f.length = true, len(data)
	if shortcut.Packed != nil {
		_ = f.ResetPacked(shortcut.Packed)
	} else if f.Reset(data) == nil {
		f.UseIndex(shortcut.Index)
	}
	return f
}

// rest gives back what the last file took, since this sample needs no decoding.
func (f *File) rest() {
	if f.inUse {
		f.inUse = false
		_ = f.Reset(nil) // which is no image
	}
}

// Len returns the bytes of the open file, or 0 if it is packed.
func (f *File) Len() int { return f.length }

func timeInto(sum *time.Duration, start time.Duration) { *sum += clock.Now() - start }

// PackInScratch is the decoder's, timed, as are the methods that read.
func (f *File) PackInScratch() *decode.Packed {
	defer timeInto(f.decoding, clock.Now())
	return f.Decoder.PackInScratch()
}

// Read implements [raster.Source].
func (f *File) Read(dst *raster.Image, at image.Point) error { return f.ReadReduced(dst, at, 1) }

// ReadReduced implements [raster.Reducer].
func (f *File) ReadReduced(dst *raster.Image, at image.Point, factor int) error {
	defer timeInto(f.decoding, clock.Now())
	return f.Decoder.ReadReduced(dst, at, factor)
}

// ReadBands implements [raster.BandSource].
func (f *File) ReadBands(dst raster.BandSink, region image.Rectangle, channels, factor int) error {
	defer timeInto(f.decoding, clock.Now())
	f.sink = timedSink{sink: dst, decoding: f.decoding}
	return f.Decoder.ReadBands(&f.sink, region, channels, factor)
}

// Self implements [raster.BandSource].
func (f *File) Self() raster.Source { return f }

// A timedSink takes a sink's own time off that of decoding. A file is read on one core, so there is one part.
type timedSink struct {
	sink     raster.BandSink
	part     raster.BandWriter
	decoding *time.Duration
}

func (t *timedSink) Part(i, from, to int) (_ raster.BandWriter, top, bottom int) {
	start := clock.Now()
	t.part, top, bottom = t.sink.Part(i, from, to)
	*t.decoding -= clock.Now() - start
	return t, top, bottom
}

func (t *timedSink) WriteBand(band *raster.Image) {
	start := clock.Now()
	t.part.WriteBand(band)
	*t.decoding -= clock.Now() - start
}
