package webp

import (
	"encoding/binary"
	"math/bits"
)

// boolPadding is the number of zeros that follow a partition, so that a refill is one load.
const boolPadding = 8

// A boolDecoder is VP8's arithmetic decoder. It normalises before a bool, not after.
// The assembly knows its layout.
type boolDecoder struct {
	value uint64 // the offset into the interval in the top byte, and then the bits to come
	width uint64 // of the interval: 1 to 255
	spare int    // the number of bits below value's top byte
	next  int    // in data; it goes on counting past the end
	size  int    // of data, without its padding
	data  []byte
}

// reset starts on a copy of partition.
func (d *boolDecoder) reset(partition []byte) {
	data := append(append(d.data[:0], partition...), make([]byte, boolPadding)...)
	*d = boolDecoder{width: 255, spare: -8, size: len(partition), data: data}
}

// exhausted reports whether a bool has depended on bits past the partition.
func (d *boolDecoder) exhausted() bool { return 8*int64(d.next-d.size)-int64(d.spare) > 0 }

// bit reads a bool that is 0 with a probability of prob/256.
func (d *boolDecoder) bit(prob uint8) int {
	shift := bits.LeadingZeros8(uint8(d.width)) & 7
	value, width := d.value<<shift, d.width<<shift
	d.spare -= shift
	if d.spare < 0 {
		value |= binary.BigEndian.Uint64(d.data[min(d.next, d.size):]) >> ((8 + d.spare) & 7)
		d.next, d.spare = d.next+7, d.spare+56
	}
	split := 1 + (width-1)*uint64(prob)>>8
	zero := uint64(int64(value>>56-split) >> 63) // a mask, since a branch would be mispredicted
	d.value, d.width = value-split<<56&^zero, split&zero|(width-split)&^zero
	return int(zero + 1)
}

func (d *boolDecoder) flag() bool { return d.bit(128) != 0 }

// unsigned reads a number of n bits.
func (d *boolDecoder) unsigned(n int) (v int) {
	for range n {
		v = v<<1 | d.bit(128)
	}
	return v
}

// optional reads a flag, and if that is set, a magnitude of n bits and a sign.
func (d *boolDecoder) optional(n int) int {
	if !d.flag() {
		return 0
	}
	v := d.unsigned(n)
	if d.flag() {
		return -v
	}
	return v
}
