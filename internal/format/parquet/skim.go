package parquet

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/fixpix/fixpix/internal/storage"
)

// A source is some bytes, which need not be in memory.
type source interface {
	// at returns n bytes, or nil if it cannot. The caller does not change them.
	at(offset, n int) []byte
	len() int
}

type inMemory []byte

func (m inMemory) len() int { return len(m) }

func (m inMemory) at(offset, n int) []byte {
	if !holds(m, offset, n) {
		return nil
	}
	return m[offset : offset+n]
}

func holds(s source, offset, n int) bool { return offset >= 0 && n >= 0 && n <= s.len()-offset }

// A suffix is a source from some offset on.
type suffix struct {
	source
	start int
}

func (s suffix) len() int                { return s.source.len() - s.start }
func (s suffix) at(offset, n int) []byte { return s.source.at(s.start+offset, n) }

// A skimmer reads little blocks of a page. It gives up when reading the whole page would be quicker:
// after an eighth of it, or if the storage is slow.
type skimmer struct {
	ctx    context.Context
	r      storage.ReaderAt
	page   span
	blocks map[int][]byte
	slow   int // reads
	err    error
}

const (
	blockBytes = 256
	slowRead   = 100 * time.Microsecond
)

func (s *skimmer) len() int     { return int(s.page.length) }
func (s *skimmer) isSlow() bool { return s.slow > 3 && 2*s.slow > len(s.blocks) }

func (s *skimmer) at(offset, n int) []byte {
	if !holds(s, offset, n) {
		return nil
	}
	data := []byte{}
	for len(data) < n {
		next := offset + len(data)
		block := s.block(next / blockBytes)
		if block == nil {
			return nil
		}
		block = block[next%blockBytes:]
		if len(data) == 0 && len(block) >= n {
			return block[:n]
		}
		data = append(data, block[:min(len(block), n-len(data))]...)
	}
	return data
}

func (s *skimmer) block(i int) []byte {
	if block, ok := s.blocks[i]; ok || s.err != nil || s.isSlow() || len(s.blocks) >= s.len()/blockBytes/8 {
		return block
	}
	block, start := make([]byte, min(blockBytes, s.len()-i*blockBytes)), time.Now()
	if s.err = readFull(s.ctx, s.r, block, s.page.offset+int64(i*blockBytes)); s.err != nil {
		return nil
	}
	if time.Since(start) > slowRead {
		s.slow++
	}
	s.blocks[i] = block
	return block
}

// skim indexes a page of large, plain values by going from the length of each to the next. It returns nil
// for a page that is better read whole, and for a damaged one.
func (b *Blobs) skim(ctx context.Context, k *blobChunk, at *blobPage) (*pageIndex, error) {
	const leastValueBytes, pauseBytes = 8 << 10, 128 << 20
	if at.length > maxPageBytes || at.length/leastValueBytes <= int64(at.reads) || k.repeats(at) ||
		k.codec != format.Uncompressed && k.codec != format.Snappy {
		return nil, nil
	}
	if b.cache.unskimmed.Add(-at.length) >= 0 {
		return nil, nil
	}
	s := &skimmer{ctx: ctx, r: b.column.file.r, page: at.span, blocks: map[int][]byte{}}
	x := b.skimPage(s, k, at)
	if s.isSlow() {
		b.cache.unskimmed.Store(pauseBytes)
	}
	return x, s.err
}

func (b *Blobs) skimPage(s *skimmer, k *blobChunk, at *blobPage) *pageIndex {
	h, err := parseHeader(s.at(0, blockBytes))
	if err != nil || !k.expects(at, &h) || h.encoding != format.Plain || h.CRC != 0 {
		return nil
	}
	p, stored := &page{header: h, present: h.count}, suffix{s, h.length}
	parts, err := h.parts(k.codec)
	if err != nil {
		return nil
	}
	definitions := stored.at(parts.repetitions, parts.definitions)
	stored.start += parts.repetitions + parts.definitions
	var body source = stored
	if parts.codec == format.Snappy {
		body = newSnappySource(stored)
	}
	end := 0
	next := func() (e extent, ok bool) {
		length := body.at(end, 4)
		if length == nil || !holds(body, end+4, int(binary.LittleEndian.Uint32(length))) {
			return e, false
		}
		start := end + 4
		end = start + int(binary.LittleEndian.Uint32(length))
		return extent{int32(start), int32(end)}, true
	}
	if h.Type == format.DataPage && b.column.value > 0 {
		if e, ok := next(); ok && h.DataPageHeader.V.DefinitionLevelEncoding == format.RLE {
			definitions = body.at(int(e.start), int(e.end-e.start))
		}
	}
	x := &pageIndex{from: s.r, offset: at.offset + int64(stored.start)}
	if !h.isDictionary() {
		if p.decodeLevels(b.column.levels, nil, definitions) != nil {
			return nil
		}
		x.slots = b.slotsOf(p, nil)
	}
	for range p.present {
		e, ok := next()
		if !ok {
			return nil
		}
		x.values = append(x.values, e)
	}
	if end != parts.body || end != body.len() {
		return nil
	}
	if parts.codec == format.Snappy {
		if x.excerpts = excerptsOf(stored, body, x.values); x.excerpts == nil {
			return nil
		}
	}
	return x
}
