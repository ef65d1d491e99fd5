package jpeg

import (
	"encoding/binary"
	"image"
	"slices"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/slice"
)

const (
	// offsetBlocks is how many blocks share the offset of a body. Each one's own follows from the heads.
	offsetBlocks = 16

	maxPackedBlocks = 1 << 24 // keeps every offset within an int32
	unpackedBlocks  = 120     // at a time: half of L1
)

// Packed holds all that a file's pixels are made from, in a form that spares Huffman decoding.
// bitpack.go has the format of a block. The blocks of a single scan keep its order. Otherwise each
// component's come row by row.
type Packed struct {
	Header
	FileBytes int
	Data      []byte // the offsets, the heads, and the bodies

	frame  frame
	scan   scan // the first
	scans  int
	blocks int
	quant  [maxComponents][64]int16
}

func (p *Packed) headsStart() int  { return 4 * arith.CeilDiv(p.blocks, offsetBlocks) }
func (p *Packed) bodiesStart() int { return p.headsStart() + headBytes*p.blocks }

// heads returns those from a block's on.
func (p *Packed) heads(block int) []byte { return p.Data[p.headsStart()+headBytes*block:] }

// offsetNear returns the place in p.Data of the last body, up to a block's, that has an offset.
func (p *Packed) offsetNear(block int) int {
	return int(binary.LittleEndian.Uint32(p.Data[4*(block/offsetBlocks):]))
}

// offset returns the place in p.Data of a block's body.
func (p *Packed) offset(block int) int {
	offset, before := p.offsetNear(block), block%offsetBlocks
	for heads := p.heads(block - before); before > 0; heads, before = heads[headBytes:], before-1 {
		offset += bodyBytes(heads)
	}
	return offset
}

// Pack decodes the whole file's coefficients into dst, whose memory it reuses. It reports false if
// the file is damaged or cut short anywhere, or has a coefficient that no picture has.
func (d *Decoder) Pack(dst *Packed) bool {
	blocks := 0
	for _, c := range d.frame.components() {
		blocks += d.frame.mcus.X * d.frame.mcus.Y * c.sampling.X * c.sampling.Y
	}
	if d.data == nil || blocks > maxPackedBlocks {
		return false
	}
	whole := request{region: d.Bounds(), channels: 3, factor: 1}
	d.dropZeroFill()
	*dst = Packed{Header: d.Header, FileBytes: d.fileBytes, Data: dst.Data, frame: d.frame, scan: d.first.scan, scans: 1, blocks: blocks}
	dst.Data = slice.Resize(dst.Data, dst.bodiesStart())
	p := &d.packer
	*p = packer{Packed: dst, exact: true}
	d.out.start(&d.frame, d.Model, &whole)
	d.entropy.start(d.data)
	if d.packScans(p) != nil || !p.exact {
		return false
	}
	for i := range p.quant {
		p.quant[i] = d.out.planes[i].quant
	}
	p.Data = append(p.Data, make([]byte, bodyOverrun)...)
	return true
}

func (d *Decoder) packScans(p *packer) (err error) {
	if d.hasOneScan() {
		s := &d.sequential
		if err := s.start(&d.entropy, &d.first, &d.out, p); err != nil {
			return err
		}
		return s.decode(s.layout.total())
	}
	if p.scans, err = d.gatherScans(); err != nil {
		return err
	}
	for i := range d.Components {
		p.add(d.progressive.stores[i].coefs)
	}
	return nil
}

// A packer adds blocks to a [Packed], in order.
type packer struct {
	*Packed
	added int
	exact bool
}

// take implements [consumer].
func (p *packer) take(_ *layout, _ image.Point, coefs []int16) { p.add(coefs) }

func (p *packer) add(coefs []int16) {
	for len(coefs) > 0 {
		n, end := min(len(coefs)/64, offsetBlocks-p.added%offsetBlocks), len(p.Data)
		if p.added%offsetBlocks == 0 {
			binary.LittleEndian.PutUint32(p.Data[4*(p.added/offsetBlocks):], uint32(end))
		}
		p.Data = slices.Grow(p.Data, n*maxBodyBytes+bodyOverrun)
		written, exact := packBlocks(p.heads(p.added), p.Data[end:cap(p.Data)], coefs[:64*n])
		p.Data, p.exact = p.Data[:end+written], p.exact && exact
		p.added, coefs = p.added+n, coefs[64*n:]
	}
}

// ResetPacked is Reset for a file that has been packed.
func (d *Decoder) ResetPacked(p *Packed, opts Options) {
	d.file = file{Header: p.Header, packed: p, opts: opts, frame: p.frame, first: parser{scan: p.scan}}
}

// decodePacked unpacks just the region's blocks.
func (d *Decoder) decodePacked() error {
	p, out := d.packed, &d.out
	if err := d.checkScans(p.scans); err != nil {
		return err
	}
	for i := range out.used {
		out.planes[i].quant = p.quant[i]
	}
	d.unpacked = slice.Resize(d.unpacked, 64*unpackedBlocks)
	if d.hasOneScan() {
		l := newLayout(&d.frame, &d.first)
		for y := out.mcus.Min.Y; y < out.mcus.Max.Y; y++ {
			d.unpackRow(&l, 0, y)
			out.finishRow(y)
		}
		return nil
	}
	for y := out.mcus.Min.Y; y < out.mcus.Max.Y; y++ {
		for i, first := 0, 0; i < out.used; i++ {
			l := d.frame.planeLayout(i)
			for row := y * l.perFrame.Y; row < (y+1)*l.perFrame.Y; row++ {
				d.unpackRow(&l, first, row)
			}
			first += l.total()
		}
		out.finishRow(y)
	}
	return nil
}

// unpackRow transforms the region's part of a row of MCUs. Their layout starts at block first.
func (d *Decoder) unpackRow(l *layout, first, y int) {
	p, region, rowBlocks := d.packed, l.cover(d.out.mcus), l.mcus.X*l.count
	block := first + y*rowBlocks + region.Min.X*l.count
	heads, offset := p.heads(block), p.offset(block)
	var below lookahead
	if block+rowBlocks < p.blocks {
		below = lookahead{heads: headBytes * rowBlocks, bodies: p.offsetNear(block+rowBlocks) - offset}
	}
	for x := region.Min.X; x < region.Max.X; {
		n := min(region.Max.X-x, unpackedBlocks/l.count)
		coefs := d.unpacked[:64*n*l.count]
		offset += unpackBlocks(coefs, heads, p.Data[offset:], below)
		d.out.transform(l, image.Pt(x, y), coefs)
		x, heads = x+n, heads[headBytes*n*l.count:]
	}
}
