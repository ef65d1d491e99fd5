package decode

import (
	"github.com/fixpix/fixpix/internal/codec/fax"
	"github.com/fixpix/fixpix/raster"
)

// The flags of tagT4Options.
const (
	tiffTwoDimensional = 1
	tiffFillBits       = 4
)

func (p *tiffPage) isFax() bool { return p.compression == tiffGroup3 || p.compression == tiffGroup4 }

func (p *tiffPage) readFaxCoding() error {
	if p.bits != 1 || p.samples != 1 {
		return corruptf("fax compression needs 1 bit a pixel")
	}
	if p.compression == tiffGroup4 {
		p.faxCoding = fax.Group4
		return nil
	}
	switch p.value(tagT4Options, 0) &^ tiffFillBits {
	case 0:
		p.faxCoding = fax.Group3
	case tiffTwoDimensional:
		p.faxCoding = fax.Group3TwoD
	default:
		return unsupportedf("Group 3 fax compression with uncompressed mode")
	}
	return nil
}

// decodeFax fills dst with a block's samples, a byte for each.
func (f *tiffFormat) decodeFax(dst *raster.Image, stream []byte) error {
	// Codes of empty runs can fill any number of bytes, which every block may share.
	stream = trimStream(stream, dst.H, packedBytes(f.block.W, 1))
	f.fax.Reset(f.highBitsFirst(stream), f.faxCoding, f.block.W, dst.H)
	var white byte
	if f.photometric == tiffWhiteIsZero {
		white = 1
	}
	for y := range dst.H {
		if err := f.fax.ReadRow(dst.Row(y), white); err != nil {
			return err
		}
	}
	return nil
}
