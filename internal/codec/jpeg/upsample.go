package jpeg

import (
	"encoding/binary"
	"image"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/pixel"
)

// repeatEdges gives the samples at the image's sides a neighbour to blend with.
func (p *plane) repeatEdges(top, bottom int) {
	for y := top; y < bottom; y++ {
		if p.area.Min.X == 0 {
			i := p.offset(0, y)
			p.samples[i-1] = p.samples[i]
		}
		if p.area.Max.X >= p.size.X {
			i := p.offset(p.size.X, y)
			p.samples[i] = p.samples[i-1]
		}
	}
}

func (p *plane) subsampled() bool { return p.ratio != image.Pt(1, 1) }

// rowsInOrder returns how many rows from y on [plane.rows] can give at once.
func (p *plane) rowsInOrder(y int) int {
	if p.subsampled() {
		return bandRows
	}
	return p.rowMask + 1 - (y-p.area.Min.Y)&p.rowMask
}

// rows returns the component at a span of pixels in h rows from y on.
func (p *plane) rows(y, h int, s span) rows {
	if !p.subsampled() {
		return rows{p.samples[p.offset(s.lo, y):], p.stride}
	}
	column := int(uint32(s.lo) / uint32(p.ratio.X))
	phase := s.lo - column*p.ratio.X // the pixels of that sample which come before the span
	for i := range h {
		p.upsampleRow(p.lines.at(i), column, y+i, phase+s.hi-s.lo)
	}
	return rows{p.lines.pix[phase:], p.lines.stride}
}

// upsampleRow makes n pixels of row y, from the first of a column's sample on.
func (p *plane) upsampleRow(dst []byte, column, y, n int) {
	near := p.samples[p.offset(column, int(uint32(y)/uint32(p.ratio.Y)))-1:] // 64 bits divide slowly
	far := near
	if p.smooth.Y != 0 {
		far = p.samples[p.offset(column, min(max(y/2+y%2*2-1, 0), p.size.Y-1))-1:]
	}
	switch {
	case p.smooth.X != 0:
		// The biases differ from pixel to pixel so that halves round both ways.
		even, odd := 4, 8
		if p.smooth.Y != 0 {
			even, odd = 8, 7
		}
		upsample(dst, near, far, (n+1)/2, even, odd)
	case p.smooth.Y != 0:
		blendRows(dst, near[1:], far[1:], n, 1+y%2)
	case p.ratio.X == 1:
		copy(dst[:n], near[1:])
	default:
		// Half a margin more than is needed keeps the needed ones in whole vectors.
		pixel.Repeat(dst, near[1:][:arith.CeilDiv(n, p.ratio.X)+margin/2], p.ratio.X)
	}
}

// The portable loops hold four samples in the 16-bit fields of a uint64.
const (
	fieldOnes  = 0x0001_0001_0001_0001
	fieldBytes = 0xff * fieldOnes
)

// mixRows returns 3*near + far for the even and the odd ones of eight samples.
func mixRows(near, far []byte) (even, odd uint64) {
	a, b := binary.LittleEndian.Uint64(near), binary.LittleEndian.Uint64(far)
	return 3*(a&fieldBytes) + b&fieldBytes, 3*(a>>8&fieldBytes) + b>>8&fieldBytes
}

// upsampleGo makes two pixels of each of n samples, which start at near[1] and
// far[1]. With s = 3*near + far, they are (3*s + left + even) >> 4 and
// (3*s + right + odd) >> 4. Like the kernels, it may read a margin beyond the
// samples and write two beyond the pixels.
func upsampleGo(dst, near, far []byte, n, even, odd int) {
	evenBias, oddBias := uint64(even)*fieldOnes, uint64(odd)*fieldOnes
	for i := 0; i < n; i += 8 {
		s0, s1 := mixRows(near[i:], far[i:])
		s2, s3 := mixRows(near[i+2:], far[i+2:])
		a := (3*s1+s0+evenBias)>>4&fieldBytes | (3*s1+s2+oddBias)<<4&^fieldBytes
		b := (3*s2+s1+evenBias)>>4&fieldBytes | (3*s2+s3+oddBias)<<4&^fieldBytes
		binary.LittleEndian.PutUint64(dst[2*i:], spread(a)|spread(b)<<16)
		binary.LittleEndian.PutUint64(dst[2*i+8:], spread(a>>32)|spread(b>>32)<<16)
	}
}

// spread moves the two lower 16-bit fields apart:
//
//	a b c d
//	a . b .
func spread(v uint64) uint64 { return v&0xffff | v&0xffff0000<<16 }

// blendRowsGo writes (3*near + far + round) >> 2 for n samples, and up to a margin more.
func blendRowsGo(dst, near, far []byte, n, round int) {
	bias := uint64(round) * fieldOnes
	for i := 0; i < n; i += 8 {
		even, odd := mixRows(near[i:], far[i:])
		binary.LittleEndian.PutUint64(dst[i:], (even+bias)>>2&fieldBytes|(odd+bias)<<6&^fieldBytes)
	}
}

// The hooks, which upsample_*.go define for each architecture.
var (
	// upsample and blendRows are [upsampleGo] and [blendRowsGo] on the fastest tier.
	_ func(dst, near, far []byte, n, even, odd int) = upsample
	_ func(dst, near, far []byte, n, round int)     = blendRows
)
