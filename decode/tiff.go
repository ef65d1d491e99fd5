package decode

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/codec/exif"
	"github.com/fixpix/fixpix/internal/codec/fax"
	"github.com/fixpix/fixpix/internal/codec/lzw"
	"github.com/fixpix/fixpix/internal/format/npz"
	"github.com/fixpix/fixpix/raster"
)

// TIFF's tags.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagStripOffsets    = 273
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripByteCounts = 279
	tagPlanarConfig    = 284
	tagT4Options       = 292
	tagPredictor       = 317
	tagColourMap       = 320
	tagTileWidth       = 322
	tagTileHeight      = 323
	tagTileOffsets     = 324
	tagTileByteCounts  = 325
	tagSubDirectories  = 330
	tagInkSet          = 332
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagXMP             = 700
)

// TIFF's photometric interpretations.
const (
	tiffWhiteIsZero = 0
	tiffBlackIsZero = 1
	tiffRGB         = 2
	tiffIndexed     = 3
	tiffCMYK        = 5
)

// TIFF's compressions.
const (
	tiffPlain      = 1
	tiffGroup3     = 3
	tiffGroup4     = 4
	tiffLZW        = 5
	tiffDeflate    = 8
	tiffPackBits   = 32773
	tiffOldDeflate = 32946
)

// TIFF's predictors.
const (
	tiffDifferences    = 2
	tiffFloatPredictor = 3
)

var (
	tiffRareCompressions = map[int]string{
		2: "CCITT run-length", 6: "old-style JPEG", 7: "JPEG", 32809: "ThunderScan", 34676: "SGI LogLuv", 34712: "JPEG 2000",
		34887: "LERC", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP", 50002: "JPEG XL",
	}
	tiffRareColours = map[int]string{6: "YCbCr", 8: "CIELAB", 9: "ICC Lab", 10: "ITU Lab", 32803: "camera raw", 34892: "camera raw"}
)

// tiffFormat reads a TIFF's first page. It takes the place of x/image/tiff,
// which misreads planar files and refuses CMYK and gray with alpha.
type tiffFormat struct {
	tiffPage

	zlib     checkedInflater
	fax      fax.Reader
	lzw      *lzw.Reader
	source   bytes.Buffer
	reversed []byte
	rows     []byte
	sums     []byte // a row with its predictor undone

	gathered, floats []byte // a row of numbers, as stored and as float32
}

// A tiffPage is what a directory says about its pixels. They are stored in
// blocks, which are tiles or strips.
type tiffPage struct {
	data      []byte
	directory exif.Directory
	err       error // the first that a field gave

	bits, samples   int
	photometric     int
	compression     int
	faxCoding       fax.Coding
	planes          int // 1 if samples are interleaved
	predictor       int
	numbers         npz.Type // of samples that are read as float32
	lowBitsFirst    bool
	premultiplied   bool
	block           raster.Size
	offsets, counts exif.Field
}

func (p *tiffPage) field(tag uint16) exif.Field {
	f, err := p.directory.Field(tag)
	p.err = cmp.Or(p.err, err)
	return f
}

// value returns a field's first integer.
func (p *tiffPage) value(tag uint16, otherwise int) int {
	if f := p.field(tag); f.Len() > 0 {
		return int(min(f.At(0), math.MaxInt32))
	}
	return otherwise
}

// uniform reports whether all of a field's integers are v.
func (p *tiffPage) uniform(tag uint16, v int) bool {
	f := p.field(tag)
	for i := range f.Len() {
		if f.At(i) != uint32(v) {
			return false
		}
	}
	return true
}

func (f *tiffFormat) open(data []byte, h *header, opts *Options) error {
	directory, err := exif.Open(data)
	if err != nil {
		return endsIn("directory")
	}
	f.tiffPage = tiffPage{data: data, directory: directory}
	err = f.readPage(h, opts)
	if f.err != nil {
		return endsIn("directory")
	}
	return err
}

func (p *tiffPage) readPage(h *header, opts *Options) error {
	h.W, h.H = p.value(tagWidth, 0), p.value(tagHeight, 0)
	if err := opts.checkSize(h.Size); err != nil {
		return err
	}
	if p.value(tagSubfileType, 0)&1 != 0 && p.field(tagSubDirectories).Len() > 0 {
		return unsupportedf("a camera raw file, whose first page is only a preview")
	}
	xmp, _ := p.directory.Field(tagXMP)
	h.EXIF, h.XMP = p.data, xmp.Bytes()
	p.bits, p.samples = p.value(tagBitsPerSample, 1), p.value(tagSamplesPerPixel, 1)
	if err := p.readCompression(); err != nil {
		return err
	}
	if err := p.readSamples(h); err != nil {
		return err
	}
	return p.readBlocks(h, opts)
}

func (p *tiffPage) readCompression() error {
	p.compression, p.lowBitsFirst = p.value(tagCompression, tiffPlain), p.value(tagFillOrder, 1) == 2
	switch p.compression {
	case tiffPlain, tiffPackBits:
	case tiffGroup3, tiffGroup4:
		return p.readFaxCoding()
	case tiffLZW, tiffDeflate, tiffOldDeflate:
		p.predictor = p.value(tagPredictor, 1)
		if p.predictor > tiffFloatPredictor || p.predictor == tiffDifferences && p.bits < 8 ||
			p.predictor == tiffFloatPredictor && p.value(tagSampleFormat, tiffUnsigned) != tiffFloat {
			return unsupportedf("compression with predictor %d of %d-bit samples", p.predictor, p.bits)
		}
	default:
		return unsupportedf("%s compression (%d)", cmp.Or(tiffRareCompressions[p.compression], "unknown"), p.compression)
	}
	return nil
}

func (p *tiffPage) readSamples(h *header) error {
	const maxSamples = 8
	format := p.value(tagSampleFormat, tiffUnsigned)
	p.photometric = p.value(tagPhotometric, tiffWhiteIsZero)
	switch {
	case !p.uniform(tagBitsPerSample, p.bits), !p.uniform(tagSampleFormat, format):
		return unsupportedf("channels of different depths or types")
	case p.samples < 1:
		return corruptf("its pixels have no samples")
	case p.samples <= maxSamples && (format != tiffUnsigned || p.bits == 32):
		return p.readNumbers(h, format)
	case !slices.Contains([]int{1, 2, 4, 8, 16}, p.bits), p.bits < 8 && p.samples > 1, p.samples > maxSamples:
		return unsupportedf("%d samples of %d bits a pixel", p.samples, p.bits)
	}
	return p.readColours(h)
}

func (p *tiffPage) readColours(h *header) error {
	const unspecified, premultiplied = 0, 1
	switch p.photometric {
	case tiffWhiteIsZero, tiffBlackIsZero:
		h.samples = 1
		if p.bits < 8 {
			h.useGrays(p.bits)
		}
	case tiffRGB:
		h.samples = 3
	case tiffIndexed:
		h.samples = 1
		if err := p.readPalette(h); err != nil {
			return err
		}
	case tiffCMYK:
		h.samples, h.cmyk = 4, true
		if p.value(tagInkSet, 1) != 1 {
			return unsupportedf("inks other than CMYK")
		}
	default:
		return unsupportedf("%s colour (photometric interpretation %d)", cmp.Or(tiffRareColours[p.photometric], "unknown"), p.photometric)
	}
	h.deep = p.bits == 16
	// One more sample that the file does not explain is alpha.
	extra, extras := p.value(tagExtraSamples, -1), p.samples-h.samples
	switch hasAlpha := extra > unspecified || extra < 0 && extras == 1; {
	case extras < 0:
		return corruptf("%d samples are too few for photometric interpretation %d", p.samples, p.photometric)
	case extras == 0:
	case hasAlpha && h.cmyk:
		return unsupportedf("CMYK with alpha")
	case extra == premultiplied && h.indexed:
		return unsupportedf("a palette with premultiplied alpha")
	case hasAlpha:
		h.samples++
		h.paletteChannels += h.paletteChannels % 2
		p.premultiplied = extra == premultiplied
	case p.photometric == tiffRGB:
		h.samples, h.spare = 4, true
	case h.samples == 1 && !h.indexed:
		return unsupportedf("%d bands that are not named as colours", p.samples)
	}
	return nil
}

func (p *tiffPage) readPalette(h *header) error {
	if p.bits > 8 {
		return unsupportedf("a palette of %d bits", p.bits)
	}
	colours := p.field(tagColourMap)
	n := colours.Len() / 3
	if n == 0 {
		return corruptf("it has no palette")
	}
	h.useColours(nil, 3)
	for i := range min(n, len(h.palette)) {
		for c := range 3 {
			h.palette[i][c] = uint8(colours.At(c*n+i) >> 8)
		}
	}
	return nil
}

func (p *tiffPage) readBlocks(h *header, opts *Options) error {
	p.planes = 1
	if p.value(tagPlanarConfig, 1) == 2 {
		p.planes = p.samples
	}
	p.offsets, p.counts = p.field(tagStripOffsets), p.field(tagStripByteCounts)
	p.block = raster.Size{H: min(cmp.Or(p.value(tagRowsPerStrip, 0), h.H), h.H), W: h.W}
	if w := p.value(tagTileWidth, 0); w > 0 {
		p.block = raster.Size{H: min(p.value(tagTileHeight, 0), h.H), W: w}
		// Tiles are decoded to their full width, however narrow the picture is.
		const usualTileWidth = 1024
		if w > usualTileWidth {
			if err := opts.checkSize(raster.Size{H: h.H, W: w}); err != nil {
				return fmt.Errorf("a column of tiles: %w", err)
			}
		}
		if offsets := p.field(tagTileOffsets); offsets.Len() > 0 {
			p.offsets, p.counts = offsets, p.field(tagTileByteCounts)
		}
	}
	if p.block.H == 0 {
		return corruptf("its tiles have no height")
	}
	blocks := int64(p.planes) * int64(arith.CeilDiv(h.H, p.block.H)) * int64(arith.CeilDiv(h.W, p.block.W))
	if int64(p.offsets.Len()) < blocks {
		return corruptf("it has %d strips or tiles, not %d", p.offsets.Len(), blocks)
	}
	if !p.isFax() {
		const maxRatio = 4096 // LZW's is the greatest
		h.tooShort = int64(h.H)*int64(h.W) > int64(len(p.data))*maxRatio*8/int64(p.samples*p.bits)
	}
	return nil
}
