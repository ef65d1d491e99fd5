package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
)

// A header is what comes before a page's stored bytes.
type header struct {
	format.PageHeader
	length   int // its own
	count    int // of values, nulls and empty lists too
	encoding format.Encoding
}

// errShortHeader is the error for a header that goes on past the bytes at hand.
var errShortHeader = damaged("a page's header is cut short")

func parseHeader(data []byte) (h header, err error) {
	h.length, err = unmarshal(data, &h.PageHeader)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return h, errShortHeader
	case err != nil:
		return h, damaged("a page's header: %.200v", err)
	case h.Type == format.DictionaryPage && h.DictionaryPageHeader.Valid:
		h.count, h.encoding = int(h.DictionaryPageHeader.V.NumValues), format.Plain
	case h.Type == format.DataPage && h.DataPageHeader.Valid:
		h.count, h.encoding = int(h.DataPageHeader.V.NumValues), h.DataPageHeader.V.Encoding
	case h.Type == format.DataPageV2 && h.DataPageHeaderV2.Valid:
		h.count, h.encoding = int(h.DataPageHeaderV2.V.NumValues), h.DataPageHeaderV2.V.Encoding
	default:
		return h, damaged("a page is of no known type")
	}
	if h.count < 0 || h.CompressedPageSize < 0 || h.UncompressedPageSize < 0 {
		return h, damaged("a page has a negative size")
	}
	return h, nil
}

// size returns the length of the whole page in the file.
func (h *header) size() int64 { return int64(h.length) + int64(h.CompressedPageSize) }

// memory returns about how many bytes the page decodes to.
func (h *header) memory() int64 { return int64(h.UncompressedPageSize) + valueBytes*int64(h.count) }

func (h *header) isDictionary() bool { return h.Type == format.DictionaryPage }

// usesDictionary reports whether the page holds only the numbers of a dictionary's values.
func (h *header) usesDictionary() bool {
	return h.encoding == format.RLEDictionary || h.encoding == format.PlainDictionary //nolint:staticcheck // older files have it
}

// pageParts are the sizes of what follows a header. The two versions of a page differ in what its body holds:
//
//	1:  header  compressed( length repetitions  length definitions  values )
//	2:  header  repetitions  definitions  compressed( values )
type pageParts struct {
	repetitions, definitions int // before the body
	body                     int // once inflated
	codec                    format.CompressionCodec
}

func (h *header) parts(codec format.CompressionCodec) (pageParts, error) {
	if h.Type != format.DataPageV2 {
		return pageParts{body: int(h.UncompressedPageSize), codec: codec}, nil
	}
	v2 := &h.DataPageHeaderV2.V
	r, d := v2.RepetitionLevelsByteLength, v2.DefinitionLevelsByteLength
	if r < 0 || d < 0 || r > min(h.CompressedPageSize, h.UncompressedPageSize)-d {
		return pageParts{}, damaged("a page's levels are longer than the page")
	}
	if v2.IsCompressed.Valid && !v2.IsCompressed.V {
		codec = format.Uncompressed
	}
	return pageParts{int(r), int(d), int(h.UncompressedPageSize - r - d), codec}, nil
}

// A page is inflated, and its levels are decoded.
type page struct {
	header
	repetitions, definitions []int32 // nil if the column has no such levels
	present                  int     // how many values are stored

	codec  format.CompressionCodec
	stored []byte // the compressed part, which ends the page
	body   []byte // that part, inflated
	values []byte // the end of the body
}

// decodePage decodes the page of a chunk that data starts with, whose header is h.
func (c *Column) decodePage(k *chunk, h header, data []byte) (p *page, err error) {
	if h.size() > int64(len(data)) {
		return nil, damaged("a page is cut short")
	}
	data = data[h.length:h.size()]
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(data) {
		return nil, damaged("a page's checksum is wrong")
	}
	parts, err := h.parts(k.codec)
	if err != nil {
		return nil, err
	}
	if parts.codec != format.Uncompressed && int64(parts.body) > k.inflated {
		return nil, damaged("a page is larger than its column")
	}
	repetitions, definitions := data[:parts.repetitions], data[parts.repetitions:][:parts.definitions]
	p = &page{header: h, present: h.count, codec: parts.codec, stored: data[parts.repetitions+parts.definitions:]}
	if p.body, err = inflate(p.codec, p.stored, parts.body); err != nil {
		return nil, err
	}
	if p.values = p.body; h.isDictionary() {
		return p, nil
	}
	if v1 := &h.DataPageHeader.V; h.Type == format.DataPage {
		if c.IsList() && v1.RepetitionLevelEncoding != format.RLE || c.value > 0 && v1.DefinitionLevelEncoding != format.RLE {
			return nil, errors.New("its levels are not encoded as RLE")
		}
		if c.IsList() {
			repetitions, p.values = cutSized(p.values)
		}
		if c.value > 0 {
			definitions, p.values = cutSized(p.values)
		}
	}
	return p, p.decodeLevels(c.levels, repetitions, definitions)
}

// cutSized returns the bytes that follow a length of four bytes, and the rest. Both are empty if there are too few.
func cutSized(data []byte) (sized, rest []byte) {
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, nil
	}
	end := 4 + binary.LittleEndian.Uint32(data)
	return data[4:end], data[end:]
}

func (p *page) decodeLevels(of levels, repetitions, definitions []byte) (err error) {
	if of.value == 0 {
		return nil
	}
	if len(of.items) > 0 {
		if p.repetitions, err = decodeRuns(repetitions, bits.Len(uint(len(of.items))), p.count); err != nil {
			return err
		}
	}
	p.definitions, err = decodeRuns(definitions, bits.Len(uint(of.value)), p.count)
	for _, level := range p.definitions {
		if level < of.value {
			p.present--
		} else if level > of.value {
			return damaged("a value has the level %d of %d", level, of.value)
		}
	}
	return err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// inflate returns the size bytes that stored holds, and allocates no more than that.
func inflate(codec format.CompressionCodec, stored []byte, size int) (body []byte, err error) {
	switch {
	case codec == format.Uncompressed, len(stored) == 0:
		body = stored
	case codec == format.Snappy:
		if n, _ := snappy.DecodedLen(stored); n == size {
			body, err = snappy.Decode(newBuffer(size), stored)
		}
	case codec == format.Zstd:
		var d *zstd.Decoder
		if d, err = zstdDecoder(); err == nil {
			body, err = d.DecodeAll(stored, newBuffer(size)[:0:size])
		}
	case codec == format.Gzip:
		body, err = gunzip(stored, size)
	default:
		return nil, fmt.Errorf("it is compressed with %v, and only Snappy, zstd and gzip are read", codec)
	}
	if err != nil {
		return nil, damaged("a page cannot be inflated: %v", err)
	}
	if len(body) != size {
		return nil, damaged("a page does not have the %d bytes that its header says", size)
	}
	return body, nil
}

func gunzip(stored []byte, size int) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	body := bytes.NewBuffer(make([]byte, 0, uint(size)+bytes.MinRead))
	_, err = body.ReadFrom(io.LimitReader(r, int64(size)+1)) // to the end, where the checksum is
	return body.Bytes(), err
}
