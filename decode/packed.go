package decode

import (
	"unsafe"

	"github.com/fixpix/fixpix/internal/codec/jpeg"
)

// Packed stands for a JPEG file. It holds the file's coefficients in a form that is several times
// as quick to read, in about one and a half times the memory. It never changes a pixel. It is
// safe for concurrent use.
type Packed struct{ file jpeg.Packed }

// Pack decodes all of the file that d was Reset to. The result is nil unless that is an undamaged JPEG.
func (d *Decoder) Pack() *Packed {
	p := d.PackInScratch()
	if p == nil {
		return nil
	}
	return p.CopyTo(make([]byte, p.Len()))
}

// PackInScratch is Pack for a caller with memory of its own. The result lies in d's scratch, and is
// good only for its lengths and [Packed.CopyTo], until d's next Reset or ResetPacked.
func (d *Decoder) PackInScratch() *Packed {
	if c, ok := d.codec.(*jpegCodec); ok && c.Pack(&c.packed.file) {
		return &c.packed
	}
	return nil
}

// Len returns the bytes that [Packed.CopyTo] needs.
func (p *Packed) Len() int { return len(p.file.Data) }

// Bytes returns the memory that p takes: Len, and about a kilobyte.
func (p *Packed) Bytes() int { return p.Len() + int(unsafe.Sizeof(*p)) }

// CopyTo returns a copy of p that lies in buf, which has [Packed.Len] bytes and must not change afterwards.
func (p *Packed) CopyTo(buf []byte) *Packed {
	kept := *p
	kept.file.Data = buf[:p.Len():p.Len()]
	copy(kept.file.Data, p.file.Data)
	return &kept
}

// ResetPacked is [Decoder.Reset] for the file that p stands for.
func (d *Decoder) ResetPacked(p *Packed) error {
	d.data, d.packed, d.own, d.asked = nil, p, d.Options, d.Options
	d.start()
	return d.err
}
