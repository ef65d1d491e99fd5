package webp

import "encoding/binary"

// bitPadding is the number of zeros that follow a lossless stream. It lets a pixel that starts
// inside the stream be read with no checks.
const bitPadding = 24

// A bitReader reads a lossless stream, low bits first. Past the end it reads zeros.
type bitReader struct {
	data    []byte
	at, end uint64 // in bits
}

// reset starts on a copy of stream.
func (r *bitReader) reset(stream []byte) {
	data := append(append(r.data[:0], stream...), make([]byte, bitPadding)...)
	*r = bitReader{data: data, end: 8 * uint64(len(stream))}
}

func (r *bitReader) exhausted() bool { return r.at > r.end }

// bitsAt returns at least 57 bits of data.
func bitsAt(data []byte, at uint64) uint64 {
	return binary.LittleEndian.Uint64(data[at>>3:at>>3+8]) >> (at & 7)
}

func (r *bitReader) peek() uint64 { return bitsAt(r.data, min(r.at, r.end)) }

// unsigned reads a number of n bits.
func (r *bitReader) unsigned(n int) int {
	v := r.peek() & (1<<n - 1)
	r.at += uint64(n)
	return int(v)
}

func (r *bitReader) flag() bool { return r.unsigned(1) != 0 }
