package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
)

// maxDeflateRatio is the most that deflate shrinks anything: 258 bytes to 2 bits.
const maxDeflateRatio = 1032

// An inflater reads one zlib stream after another in the same memory.
type inflater struct {
	source bytes.Buffer // which flate reads in place
	reader io.Reader
}

// open returns the stream's contents. It does not verify their checksum.
func (z *inflater) open(stream []byte) (io.Reader, error) {
	if len(stream) < 2 {
		return nil, io.ErrUnexpectedEOF
	}
	const methodAndDictionary, deflate = 0x0f20, 0x0800
	if header := binary.BigEndian.Uint16(stream); header&methodAndDictionary != deflate || header%31 != 0 {
		return nil, corruptf("its compressed data has no zlib header")
	}
	z.source = *bytes.NewBuffer(stream[2:])
	if r, ok := z.reader.(flate.Resetter); ok {
		return z.reader, r.Reset(&z.source, nil)
	}
	z.reader = flate.NewReader(&z.source)
	return z.reader, nil
}

// A checkedInflater is an inflater that verifies the checksum at a stream's end.
type checkedInflater struct {
	inflater
	sum uint32
}

func (z *checkedInflater) reset(stream []byte) error {
	z.sum = 1
	_, err := z.open(stream)
	return err
}

func (z *checkedInflater) Read(p []byte) (int, error) {
	n, err := z.reader.Read(p)
	z.sum = updateAdler32(z.sum, p[:n])
	if errors.Is(err, io.EOF) {
		if z.source.Len() < 4 {
			return n, io.ErrUnexpectedEOF
		}
		if binary.BigEndian.Uint32(z.source.Bytes()) != z.sum {
			return n, corruptf("its compressed data has an invalid checksum")
		}
	}
	return n, err
}

// updateAdler32 adds p to a checksum. It sums eight bytes at a time, where hash/adler32 sums one.
func updateAdler32(sum uint32, p []byte) uint32 {
	const (
		modulus  = 65521
		block    = 128 // bytes, whose sums fit 16 bits
		lowBytes = 0x00ff00ff00ff00ff
		lowWords = 0x0000ffff0000ffff
		ones     = 0x0001000100010001
	)
	a, b := uint64(sum&0xffff), uint64(sum>>16)
	for ; len(p) >= block; p = p[block:] {
		// The sums of the bytes at each of a word's eight offsets, and the sums of those sums.
		var even, odd, evens, odds uint64
		for i, q := 0, (*[block]byte)(p); i <= block-16; i += 16 {
			v, w := binary.LittleEndian.Uint64(q[i:]), binary.LittleEndian.Uint64(q[i+8:])
			even, odd = even+v&lowBytes, odd+v>>8&lowBytes
			evens, odds = evens+even, odds+odd
			even, odd = even+w&lowBytes, odd+w>>8&lowBytes
			evens, odds = evens+even, odds+odd
		}
		// A byte counts in b 8 times for each word from its own on, less its offset.
		// A product's top 16 bits are a weighted sum of the four 16-bit parts.
		halves := evens&lowWords + evens>>16&lowWords + odds&lowWords + odds>>16&lowWords
		offsets := even*0x0000000200040006>>48 + odd*0x0001000300050007>>48
		b = (b + block*a + 8*(halves>>32+halves&0xffffffff) - offsets) % modulus
		a = (a + (even+odd)*ones>>48) % modulus
	}
	for _, v := range p {
		a += uint64(v)
		b += a
	}
	return uint32(b%modulus<<16 | a%modulus)
}
