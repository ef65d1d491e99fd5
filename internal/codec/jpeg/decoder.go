// Package jpeg decodes any region of a JPEG file, at full or reduced size, to
// the pixels that libjpeg-turbo gives by default. README.md explains how.
package jpeg

//go:generate go run -C ../../../kernels/gen ./jpeg/amd64 -pkg jpeg -out ../../internal/codec/jpeg/kernels_amd64.s -stubs ../../internal/codec/jpeg/kernels_amd64.go
//go:generate go run -C ../../../kernels/gen ./jpeg/arm64 -out ../../internal/codec/jpeg/kernels_arm64.s -stubs ../../internal/codec/jpeg/kernels_arm64.go

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/fixpix/fixpix/raster"
)

// MaxReduction is the greatest factor by which an image can be shrunk.
const MaxReduction = 8

// Options adjusts decoding.
type Options struct {
	MaxScans       int  // the most scans that a file may have
	AllowTruncated bool // decode a file that ends early, with gray for what is missing
}

// A Header is what a file says before its first scan.
type Header struct {
	raster.Size
	Components  int
	Model       Model
	Progressive bool
	Orientation raster.Orientation
}

// A Decoder reads one file at a time and keeps its memory from one to the next.
// The zero value is ready for [Decoder.Reset]. It is for one goroutine.
type Decoder struct {
	file

	out         renderer
	entropy     entropy
	sequential  sequential
	progressive progressive
	packer      packer
	unpacked    []int16
	crew        crew
}

// A file is what a decoder knows of the one that it is reading.
type file struct {
	Header

	data      []byte  // nil unless the last Reset succeeded
	packed    *Packed // in place of data
	fileBytes int
	opts      Options
	frame     frame
	first     parser // as it stands at the first scan
	truncated bool

	index     *Index
	wantIndex bool
}

// Reset turns d to the file in data and reads its header, taking no memory.
// d.Size is set even on failure, if the file got as far as stating it.
func (d *Decoder) Reset(data []byte, opts Options) error {
	d.file = file{fileBytes: len(data), opts: opts}
	if err := d.readHeader(data); err != nil {
		return err
	}
	if err := d.checkLength(len(data) - d.first.at); err != nil {
		return err
	}
	d.data = data
	return nil
}

// hasOneScan reports whether the file is of the usual kind, which yields its rows as it goes.
func (f *file) hasOneScan() bool { return !f.Progressive && f.first.scan.count == f.Components }

// checkLength refuses a file that is far too short for the size that it states.
// A block takes at least one bit.
func (d *Decoder) checkLength(scanBytes int) error {
	const smallEnoughToPad = 1 << 21 // blocks: a 4:2:0 photo of 89 megapixels
	blocks := 0
	for _, c := range d.frame.components() {
		blocks += c.blocks.X * c.blocks.Y
	}
	if blocks/8 <= scanBytes || d.opts.AllowTruncated && blocks <= smallEnoughToPad {
		return nil
	}
	return errorf(Truncated, "%d bytes cannot hold %dx%d pixels", scanBytes, d.W, d.H)
}

// WantsIndex reports whether an index has been asked for since the last Reset.
func (d *Decoder) WantsIndex() bool { return d.wantIndex }

// Truncated reports whether a Decode since the last Reset has had to make up
// for missing data, as Options.AllowTruncated lets it.
func (d *Decoder) Truncated() bool { return d.truncated }

// Decode fills dst with the region whose top left pixel is at, in the image shrunk by factor: 1, 2, 4
// or 8. dst is gray, gray and alpha, RGB or RGBA. cores is at most what [Decoder.Parts] returns.
func (d *Decoder) Decode(dst *raster.Image, at image.Point, factor, cores int) error {
	return d.DecodeWanted(dst, at, nil, factor, cores)
}

// DecodeWanted is Decode for a caller that will look only at some parts of the image, if it lists any. The rest of dst
// may hold anything. It sorts the list.
func (d *Decoder) DecodeWanted(dst *raster.Image, at image.Point, wanted []image.Rectangle, factor, cores int) error {
	slices.SortFunc(wanted, func(a, b image.Rectangle) int { return a.Min.X - b.Min.X })
	if err := dst.Validate(); err != nil || dst.DType != raster.Uint8 {
		return cmp.Or(err, errors.New("the destination must be uint8"))
	}
	return d.read(&request{region: dst.Bounds().Add(at), channels: dst.Channels, factor: factor, dst: *dst, wanted: wanted}, nil, cores)
}

// DecodeBands is Decode for pixels that are handed over in bands.
func (d *Decoder) DecodeBands(dst raster.BandSink, region image.Rectangle, channels, factor, cores int) error {
	return d.read(&request{region: region, channels: channels, factor: factor}, dst, cores)
}

func (d *Decoder) read(r *request, sink raster.BandSink, cores int) error {
	switch {
	case d.data == nil && d.packed == nil:
		return errors.New("the decoder has no file")
	case r.factor < 1 || r.factor > MaxReduction || r.factor&(r.factor-1) != 0:
		return errors.New("the factor must be 1, 2, 4 or 8")
	case r.channels < 1 || r.channels > 4:
		return errors.New("the destination must have 1 to 4 channels")
	case r.region.Empty() || !r.region.In(raster.Info{Size: d.Size}.Reduced(r.factor).Bounds()):
		return fmt.Errorf("the region %v leaves the image of size %v", r.region, d.Size)
	}
	d.dropZeroFill()
	return d.decodeParts(r, sink, cores)
}

// dropZeroFill shortens a file that has zeros in place of its end, as a broken
// download into reserved space does: they would pass for codes. Flat pixels may
// be coded as zeros too, but then the last scan ends just where the file does.
func (d *Decoder) dropZeroFill() {
	const spared = 16 // zeros that may be codes even though filling follows
	data, opts := d.data, d.opts
	if data == nil || data[len(data)-1] != 0 || hasEndMarker(data, d.first.at) {
		return
	}
	kept := d.first.at + len(bytes.TrimRight(data[d.first.at:], "\x00")) + spared
	if kept >= len(data) {
		return
	}
	wantIndex := d.wantIndex
	d.opts.AllowTruncated, d.wantIndex = false, false
	suffices := func(n int) bool {
		d.data, d.first.data = data[:n], data[:n]
		return d.decode(&request{region: image.Rect(0, 0, 1, 1), factor: 1}) == nil
	}
	if d.index != nil || !suffices(len(data)-1) && suffices(len(data)) {
		kept = len(data)
	}
	d.data, d.first.data, d.opts, d.wantIndex = data[:kept], data[:kept], opts, wantIndex && kept == len(data)
}

func (d *Decoder) decode(r *request) error {
	d.out.start(&d.frame, d.Model, r)
	defer d.out.release()
	if d.packed != nil {
		return d.decodePacked()
	}
	d.entropy.start(d.data)
	if d.hasOneScan() {
		return d.decodeOnlyScan()
	}
	return d.decodeScans()
}

func (d *Decoder) decodeOnlyScan() error {
	s := &d.sequential
	if err := s.start(&d.entropy, &d.first, &d.out, &d.out); err != nil {
		return err
	}
	if d.index != nil {
		return s.decodeIndexed(d.index)
	}

	needed, ended := s.layout.mcusThrough(s.region), hasEndMarker(d.data, d.first.at)
	stop := needed
	if d.wantIndex || !ended {
		stop = s.layout.total()
	}
	if d.wantIndex {
		s.recorder.start(d.data, d.first.at, &s.layout)
	}
	d.wantIndex = false
	err := s.decode(stop)
	if err == nil {
		d.index = s.recorder.index
	}
	if err == nil || ended && s.mcu >= needed {
		return nil
	}
	if err := d.excuse(err); err != nil {
		return err
	}
	s.pad(needed)
	return nil
}

// excuse returns err, unless it is a truncation that the options allow.
func (d *Decoder) excuse(err error) error {
	if d.opts.AllowTruncated && isTruncated(err) {
		d.truncated = true
		return nil
	}
	return err
}
