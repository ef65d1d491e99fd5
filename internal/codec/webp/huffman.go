package webp

import (
	"errors"
	"math/bits"
	"slices"
)

const (
	rootBits      = 9
	maxCodeLength = 15

	literals      = 256
	lengthSymbols = 24
	maxCacheBits  = 11
	maxSymbols    = literals + lengthSymbols + 1<<maxCacheBits
)

// An entry is a symbol, over four bits that hold the length of its code. In a root table, a
// length over rootBits is that of the longest code with those first bits, and the symbol says
// where their second table starts.
type entry uint16

func (e entry) length() uint64 { return uint64(e & 15) }
func (e entry) symbol() uint32 { return uint32(e >> 4) }

// A code is a Huffman code, as tables that are indexed by the next bits.
type code struct {
	root  [1 << rootBits]entry
	first uint32 // where its second tables start
}

// lookUp returns the entry for the code that next begins with.
func (c *code) lookUp(next uint64, second *[]entry) entry {
	e := c.root[next%(1<<rootBits)]
	if e&15 > rootBits {
		e = (*second)[c.first+uint32(e>>4)+uint32(next)&(1<<(e&15)-1)>>rootBits]
	}
	return e
}

// A codeReader reads Huffman codes, and holds their second tables.
type codeReader struct {
	second  []entry
	lengths [maxSymbols]uint8
	sorted  [maxSymbols]uint16
}

var (
	errBadCode = errors.New("a Huffman code is incomplete or has too many symbols")

	lengthOrder = [19]uint8{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
)

// read reads a code for an alphabet of so many symbols (RFC 9649, section 3.7.2.1).
func (h *codeReader) read(c *code, r *bitReader, symbols int) error {
	lengths := h.lengths[:symbols]
	clear(lengths)
	if simple := r.flag(); simple {
		two := r.flag()
		h.lengths[r.unsigned(1+7*r.unsigned(1))] = 1
		if two {
			h.lengths[r.unsigned(8)] = 1
		}
	} else if err := h.readLengths(lengths, r); err != nil {
		return err
	}
	return h.build(c, lengths)
}

// readLengths reads the lengths of a code, which have a code of their own.
func (h *codeReader) readLengths(lengths []uint8, r *bitReader) error {
	var own [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:4+r.unsigned(4)] {
		own[symbol] = uint8(r.unsigned(3))
	}
	var c code
	if err := h.build(&c, own[:]); err != nil {
		return err
	}
	count := len(lengths)
	if r.flag() {
		count = 2 + r.unsigned(2+2*r.unsigned(3))
	}
	if count > len(lengths) {
		return errBadCode
	}
	previous := uint8(8)
	for i := 0; i < len(lengths) && count > 0; count-- {
		e := c.lookUp(r.peek(), &h.second)
		r.at += e.length()
		length, repeat := uint8(e.symbol()), 1
		switch length {
		case 0:
		case 16:
			length, repeat = previous, 3+r.unsigned(2)
		case 17:
			length, repeat = 0, 3+r.unsigned(3)
		case 18:
			length, repeat = 0, 11+r.unsigned(7)
		default:
			previous = length
		}
		if i+repeat > len(lengths) {
			return errBadCode
		}
		for range repeat {
			lengths[i] = length
			i++
		}
	}
	return nil
}

// build makes the canonical code with these lengths. A code of one symbol takes no bits.
func (h *codeReader) build(c *code, lengths []uint8) error {
	var counts, next [maxCodeLength + 1]int
	for _, length := range lengths {
		if length != 0 {
			counts[length]++
		}
	}
	used, space := 0, 0
	for length, n := range counts {
		next[length] = used
		used, space = used+n, space+n<<(maxCodeLength-length)
	}
	if used != 1 && space != 1<<maxCodeLength {
		return errBadCode
	}
	for symbol, length := range lengths {
		if length != 0 {
			h.sorted[next[length]] = uint16(symbol)
			next[length]++
		}
	}

	// The root doubles with each length, which repeats the shorter codes.
	sorted, word := h.sorted[:used], uint16(0) // the next code, from the top bit down
	if used == 1 {
		c.root[0], sorted, counts = entry(sorted[0]<<4), nil, [len(counts)]int{}
	}
	for length := 1; length <= rootBits; length++ {
		copy(c.root[1<<(length-1):], c.root[:1<<(length-1)])
		for _, symbol := range sorted[:counts[length]] {
			c.root[bits.Reverse16(word)] = entry(symbol<<4) | entry(length)
			word += 1 << (16 - length)
		}
		sorted = sorted[counts[length]:]
	}

	c.first = uint32(len(h.second))
	for len(sorted) > 0 {
		n := 0 // the codes that begin with the same root bits
		for room := 1 << (maxCodeLength - rootBits); room > 0; n++ {
			room -= 1 << (maxCodeLength - lengths[sorted[n]])
		}
		longest, start := lengths[sorted[n-1]], len(h.second)
		size := 1 << (longest - rootBits)
		h.second = slices.Grow(h.second, size)[:start+size]
		c.root[bits.Reverse16(word)] = entry(start-int(c.first))<<4 | entry(longest)
		for _, symbol := range sorted[:n] {
			length := lengths[symbol]
			for i := int(bits.Reverse16(word) >> rootBits); i < size; i += 1 << (length - rootBits) {
				h.second[start+i] = entry(symbol<<4) | entry(length)
			}
			word += 1 << (16 - length)
		}
		sorted = sorted[n:]
	}
	return nil
}
