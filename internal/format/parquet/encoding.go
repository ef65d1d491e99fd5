package parquet

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// The library's decoders believe the counts and the widths that they read. So each stream
// is measured first, and they get it only if it is whole, and has as many values as its page.

var errValues = damaged("a page does not have the values that its header says")

// decodeRuns returns n numbers of some bits each, which are stored as runs of one number and runs of packed groups of eight.
func decodeRuns(data []byte, width, n int) ([]int32, error) {
	const maxPadding = 1 << 12 // DuckDB packs 256 at a time
	if width > 32 {
		return nil, errValues
	}
	if width == 0 {
		return make([]int32, n), nil
	}
	var end, count uint64
	for count < uint64(n) {
		run, size := binary.Uvarint(data[end:])
		if size <= 0 || run < 2 || run > math.MaxUint32 {
			return nil, errValues
		}
		if end += uint64(size); run&1 == 1 {
			end, count = end+run>>1*uint64(width), count+run>>1*8
		} else {
			end, count = end+uint64(width+7)/8, count+run>>1
		}
		if end > uint64(len(data)) || count > uint64(n)+maxPadding {
			return nil, errValues
		}
	}
	numbers, err := (&rle.Encoding{BitWidth: width}).DecodeInt32(make([]int32, 0, count), data[:end])
	if err != nil {
		return nil, errValues
	}
	return numbers[:n], nil
}

// cutDeltas returns the stream of n numbers, of up to some bits each, that data starts with, and the rest:
//
//	block's count  miniblocks  n  first  ( least delta  each miniblock's width  miniblock ... ) ...
func cutDeltas(data []byte, bits, n int) (stream, rest []byte, err error) {
	const maxBlock = 1 << 16
	rest = data
	take := func(size uint64) (taken []byte) {
		if size > uint64(len(rest)) {
			size, err = 0, errValues
		}
		taken, rest = rest[:size], rest[size:]
		return taken
	}
	varint := func() uint64 {
		v, size := binary.Uvarint(rest)
		if size <= 0 {
			err = errValues
		}
		take(uint64(max(size, 0)))
		return v
	}
	block, miniblocks, count, _ := varint(), varint(), varint(), varint()
	if count != uint64(n) || block > maxBlock || miniblocks == 0 || miniblocks > block || block%(32*miniblocks) != 0 {
		return nil, nil, errValues
	}
	for left, each := n-1, block/miniblocks; left > 0 && err == nil; {
		varint()
		for _, width := range take(miniblocks) {
			if left <= 0 {
				break
			}
			if int(width) > bits {
				err = errValues
			}
			take(each * uint64(width) / 8)
			left -= int(each)
		}
	}
	return data[:len(data)-len(rest)], rest, err
}

// decodeLengths returns the n lengths that data starts with, as deltas, and the rest.
func decodeLengths(data []byte, n int) (lengths []int32, rest []byte, err error) {
	stream, rest, err := cutDeltas(data, 32, n)
	if err == nil {
		lengths, err = new(delta.BinaryPackedEncoding).DecodeInt32(nil, stream)
	}
	if err != nil {
		return nil, nil, errValues
	}
	return lengths, rest, nil
}

// indexes returns the places of a page's values in a dictionary of some size.
func (p *page) indexes(size int) ([]int32, error) {
	if p.present == 0 {
		return nil, nil
	}
	if len(p.values) == 0 {
		return nil, errValues
	}
	indexes, err := decodeRuns(p.values[1:], int(p.values[0]), p.present)
	for _, i := range indexes {
		if i < 0 || int(i) >= size {
			return nil, damaged("a dictionary of %d values has no value %d", size, i)
		}
	}
	return indexes, err
}

// words returns the bits of a page's numbers. Those of 32 bits are extended by their sign.
func (p *page) words(physical format.Type) ([]int64, error) {
	size := 8
	if physical == format.Int32 || physical == format.Float {
		size = 4
	}
	switch {
	case p.present == 0:
		return nil, nil
	case physical == format.Boolean:
		return p.booleans()
	case p.encoding == format.DeltaBinaryPacked && size == 4:
		numbers, _, err := decodeLengths(p.values, p.present)
		return widen(numbers), err
	case p.encoding == format.DeltaBinaryPacked:
		stream, _, err := cutDeltas(p.values, 64, p.present)
		if err != nil {
			return nil, err
		}
		return new(delta.BinaryPackedEncoding).DecodeInt64(nil, stream)
	case p.encoding != format.Plain && p.encoding != format.ByteStreamSplit:
		return nil, p.unknownEncoding()
	case len(p.values)/size < p.present:
		return nil, errValues
	}
	data := p.values[:size*p.present]
	if p.encoding == format.ByteStreamSplit {
		var err error
		if data, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(nil, data, size); err != nil {
			return nil, errValues
		}
	}
	words := make([]int64, p.present)
	for i := range words {
		if size == 4 {
			words[i] = int64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		} else {
			words[i] = int64(binary.LittleEndian.Uint64(data[8*i:]))
		}
	}
	return words, nil
}

func (p *page) booleans() ([]int64, error) {
	switch {
	case p.encoding == format.RLE:
		runs, _ := cutSized(p.values)
		numbers, err := decodeRuns(runs, 1, p.present)
		return widen(numbers), err
	case p.encoding != format.Plain:
		return nil, p.unknownEncoding()
	case len(p.values) <= (p.present-1)/8:
		return nil, errValues
	}
	words := make([]int64, p.present)
	for i := range words {
		words[i] = int64(p.values[i/8] >> (i % 8) & 1)
	}
	return words, nil
}

func widen(numbers []int32) []int64 {
	words := make([]int64, len(numbers))
	for i, n := range numbers {
		words[i] = int64(n)
	}
	return words
}

func (p *page) unknownEncoding() error {
	return fmt.Errorf("its values have the encoding %d (%v), which is not read", p.encoding, p.encoding)
}

// An extent is where a value is in some bytes.
type extent struct{ start, end int32 }

// byteArrays returns a page's strings of bytes, in order. They lie in its body, unless they share
// prefixes: then they are put together, in up to room bytes.
func (p *page) byteArrays(room int64) (data []byte, extents []extent, err error) {
	if p.present == 0 {
		return p.body, nil, nil
	}
	switch p.encoding {
	case format.Plain:
		extents, err = p.plainExtents()
	case format.DeltaLengthByteArray:
		extents, err = p.deltaExtents(p.values)
	case format.DeltaByteArray:
		return p.joinPrefixes(min(room, maxPageBytes))
	default:
		err = p.unknownEncoding()
	}
	return p.body, extents, err
}

// plainExtents finds values that each follow their length.
func (p *page) plainExtents() ([]extent, error) {
	extents, rest := make([]extent, p.present), p.values
	for i := range extents {
		var value []byte
		if value, rest = cutSized(rest); value == nil {
			return nil, errValues
		}
		end := len(p.body) - len(rest)
		extents[i] = extent{int32(end - len(value)), int32(end)}
	}
	return extents, nil
}

// deltaExtents finds values that follow all their lengths, in the end of the body.
func (p *page) deltaExtents(data []byte) ([]extent, error) {
	lengths, rest, err := decodeLengths(data, p.present)
	extents, start := make([]extent, len(lengths)), int32(len(p.body)-len(rest))
	for i, n := range lengths {
		if n < 0 || n > int32(len(p.body))-start {
			return nil, errValues
		}
		extents[i], start = extent{start, start + n}, start+n
	}
	return extents, err
}

// joinPrefixes decodes values that each start with some bytes of the one before.
func (p *page) joinPrefixes(room int64) (data []byte, extents []extent, err error) {
	prefixes, rest, err := decodeLengths(p.values, p.present)
	if err == nil {
		extents, err = p.deltaExtents(rest)
	}
	var last extent
	for i, own := range extents {
		if prefixes[i] < 0 || prefixes[i] > last.end-last.start || int64(len(data))+int64(prefixes[i])+int64(own.end-own.start) > room {
			return nil, nil, errValues
		}
		data = append(data, data[last.start:last.start+prefixes[i]]...)
		data = append(data, p.body[own.start:own.end]...)
		last = extent{last.end, int32(len(data))}
		extents[i] = last
	}
	return data, extents, err
}
