package jpeg

import (
	"encoding/binary"
	"math/bits"
)

// A packed block is a head and a body. Its coefficients, in zigzag order and with a zero for the DC,
// make eight groups of eight. Each group takes the bit width of its widest value:
//
//	head  8 widths of 4 bits, lowest first; the DC, in 16
//	body  for each group of width w, 8 values of w bits in two's complement, lowest first: w bytes
//
// There is no width 11, so no value straddles 16 bits that start on a byte. A vector can then
// unpack a group with one shuffle and two shifts.
const (
	headBytes    = 6
	maxWidth     = 12 // one more than the coefficients of 8-bit samples need
	maxBodyBytes = 8 * maxWidth

	// bodyOverrun is how far kernels may read and write past the last body.
	bodyOverrun = 16
)

// bodyBytes returns the length of the body that goes with a head.
func bodyBytes(head []byte) int {
	const nibbles = 0x0f0f0f0f
	widths := binary.LittleEndian.Uint32(head)
	return int((widths&nibbles + widths>>4&nibbles) * 0x01010101 >> 24)
}

// packBlocksGo packs the blocks in coefs, and returns the length of their bodies. A value that is
// wider than maxWidth loses its upper bits, and then exact is false.
func packBlocksGo(heads, bodies []byte, coefs []int16) (written int, exact bool) {
	exact = true
	for ; len(coefs) > 0; heads, coefs = heads[headBytes:], coefs[64:] {
		block, widths := [64]int16(coefs), uint32(0)
		block[0] = 0
		for g := range 8 {
			group, changes := (*[8]int16)(block[8*g:]), uint16(0)
			for _, v := range group {
				changes |= uint16(v ^ v<<1) // its highest bit is the last that is no copy of the sign
			}
			width := uint(bits.Len16(changes))
			if width > 10 {
				width, exact = maxWidth, exact && width <= maxWidth
			}
			packGroup(bodies[written:], group, width)
			written, widths = written+int(width), widths|uint32(width)<<(4*g)
		}
		binary.LittleEndian.PutUint32(heads, widths)
		binary.LittleEndian.PutUint16(heads[4:], uint16(coefs[0]))
	}
	return written, exact
}

func packGroup(dst []byte, group *[8]int16, width uint) {
	var lower, upper uint64
	for i := 3; i >= 0; i-- {
		lower = lower<<width | uint64(group[i])&(1<<width-1)
		upper = upper<<width | uint64(group[4+i])&(1<<width-1)
	}
	half := width / 2 // bytes that the lower four values fill
	binary.LittleEndian.PutUint64(dst, lower)
	binary.LittleEndian.PutUint64(dst[half:], lower>>(8*half)|upper<<(width%2*4))
}

// unpackBlocksGo fills coefs with blocks, and returns the length of their bodies.
func unpackBlocksGo(coefs []int16, heads, bodies []byte) (read int) {
	clear(coefs)
	for ; len(coefs) > 0; heads, coefs = heads[headBytes:], coefs[64:] {
		for widths, k := binary.LittleEndian.Uint32(heads), 0; widths != 0; widths, k = widths>>4, k+8 {
			if width := uint(widths & 15); width != 0 {
				unpackFour((*[4]int16)(coefs[k:]), binary.LittleEndian.Uint64(bodies[read:]), width)
				unpackFour((*[4]int16)(coefs[k+4:]), binary.LittleEndian.Uint64(bodies[read+int(width/2):])>>(width%2*4), width)
				read += int(width)
			}
		}
		coefs[0] = int16(binary.LittleEndian.Uint16(heads[4:]))
	}
	return read
}

func unpackFour(dst *[4]int16, values uint64, width uint) {
	value := func(i uint) int16 { return int16(int64(values<<((64-i*width)%64)) >> ((64 - width) % 64)) }
	dst[0], dst[1], dst[2], dst[3] = value(1), value(2), value(3), value(4)
}

// A lookahead says how many bytes further on lie the heads and the bodies that will be wanted next.
type lookahead struct{ heads, bodies int }

// The hooks, which bitpack_*.go define for each architecture.
var (
	// packBlocks is [packBlocksGo] on the fastest tier. bodies has room for the longest, and their overrun.
	_ func(heads, bodies []byte, coefs []int16) (written int, exact bool) = packBlocks

	// unpackBlocks is [unpackBlocksGo] on the fastest tier. It trusts that packBlocks made its input.
	_ func(coefs []int16, heads, bodies []byte, prefetch lookahead) (read int) = unpackBlocks
)
