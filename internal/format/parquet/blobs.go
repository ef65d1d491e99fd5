package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/base/scratch"
	"github.com/fixpix/fixpix/internal/storage"
)

// ErrNull is the error for a row that has no value.
var ErrNull = errors.New("it is null")

// Blobs reads a column of large values in any order. It is safe for concurrent use.
//
// The first read in a page notes where each of its values lies, so that a value is one request for its own
// bytes. If that takes reading the whole page, it is left in a [Cache] for its other values.
type Blobs struct {
	column *Column
	cache  *Cache
	chunks []blobChunk
}

// Blobs returns a reader for a column that holds one file in each row.
func (c *Column) Blobs(cache *Cache) *Blobs {
	b := &Blobs{c, cache, make([]blobChunk, len(c.chunks))}
	for i := range b.chunks {
		b.chunks[i].chunk, b.chunks[i].gate = &c.chunks[i], newGate()
	}
	return b
}

// A blobChunk is a chunk and, after its first read, its pages.
type blobChunk struct {
	*chunk
	gate
	pages      []*blobPage
	dictionary *blobPage // nil if there is none
	entries    int       // in the dictionary
}

// expects reports whether a page has the header that it was found to have.
func (k *blobChunk) expects(p *blobPage, h *header) bool {
	count := p.reads
	if p == k.dictionary {
		count = k.entries
	}
	return h.isDictionary() == (p == k.dictionary) && h.count == count && h.size() == p.length
}

// repeats reports whether a page is a dictionary whose values serve several rows each, so that it is best read once.
func (k *blobChunk) repeats(p *blobPage) bool {
	return p == k.dictionary && p.reads-k.entries > k.entries/8
}

// A blobPage is a page and, after its first read, its index.
type blobPage struct {
	span
	firstRow int
	gate
	index *pageIndex
	entry
}

// A pageIndex says where the values of a page are. It does not change.
type pageIndex struct {
	slots    []int32  // for each row, which value it has, or -1; nil in a dictionary
	indirect bool     // those values are the dictionary's
	values   []extent // in the inflated page

	// If the values can be read alone, they are in from at offset: as they are, or as excerpts.
	from     storage.ReaderAt
	offset   int64
	excerpts *excerpts
}

// A gate lets one goroutine at a time read something. Damage is remembered, and other failures are tried again.
type gate struct {
	turn   chan struct{}
	damage error
}

func newGate() gate { return gate{turn: make(chan struct{}, 1)} }

func (g *gate) do(ctx context.Context, read func() error) (err error) {
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if g.damage != nil {
		return g.damage
	}
	defer fault.Catch(&err)
	if err = read(); errors.Is(err, ErrDamaged) {
		g.damage = err
	}
	return err
}

// Append appends the value in a row of a row group to buf, unless it has more than limit bytes.
func (b *Blobs) Append(ctx context.Context, buf []byte, group, row int, limit int64) ([]byte, error) {
	if c := b.column; c.physical != format.ByteArray || c.IsList() {
		return buf, fmt.Errorf("the column %s does not hold one file in each row", c.Name)
	}
	k := &b.chunks[group]
	if err := k.do(ctx, func() error { return b.findPages(ctx, k) }); err != nil {
		return buf, err
	}
	after, _ := slices.BinarySearchFunc(k.pages, row+1, func(p *blobPage, row int) int { return cmp.Compare(p.firstRow, row) })
	p := k.pages[after-1]
	index, inflated, err := b.use(ctx, k, p)
	if err != nil {
		return buf, err
	}
	slot := int(index.slots[row-p.firstRow])
	if slot < 0 {
		return buf, ErrNull
	}
	if index.indirect {
		if index, inflated, err = b.use(ctx, k, k.dictionary); err != nil {
			return buf, err
		}
	}
	v := index.values[slot]
	n := int(v.end - v.start)
	if limit = min(limit, int64(math.MaxInt/4)); int64(n) > limit {
		return buf, fmt.Errorf("its %d bytes are more than the limit of %d", n, limit)
	}
	if inflated != nil {
		return append(scratch.Grow(buf, n), inflated[v.start:v.end]...), nil
	}
	whole, err := index.appendAlone(ctx, buf, slot)
	if err != nil {
		return buf, err
	}
	return whole, nil
}

// appendAlone reads a value without the rest of its page.
func (x *pageIndex) appendAlone(ctx context.Context, buf []byte, slot int) ([]byte, error) {
	v := x.values[slot]
	n := int(v.end - v.start)
	if x.excerpts == nil {
		whole := scratch.Grow(buf, n)[:len(buf)+n]
		return whole, readFull(ctx, x.from, whole[len(buf):], x.offset+int64(v.start))
	}
	// The excerpt goes in the buffer too, beyond where the value will end.
	own := x.excerpts.of[slot]
	gap, size := int(own.skip)+n, int(own.end-own.start)
	buf = scratch.Grow(buf, gap+size)
	stream := buf[len(buf)+gap : len(buf)+gap+size]
	if err := readFull(ctx, x.from, stream, x.offset+int64(own.start)); err != nil {
		return nil, err
	}
	return x.excerpts.inflate(buf, stream, slot, n)
}

// use returns a page's index for one read, and the inflated page unless its values are to be read alone.
func (b *Blobs) use(ctx context.Context, k *blobChunk, p *blobPage) (index *pageIndex, inflated []byte, err error) {
	err = p.do(ctx, func() error {
		if inflated = b.cache.use(&p.entry); inflated != nil || p.index != nil && (p.index.from != nil || p.index.values == nil) {
			index = p.index
			return nil
		}
		if p.index == nil {
			if p.index, err = b.skim(ctx, k, p); p.index != nil || err != nil {
				index = p.index
				return err
			}
		}
		leave, err := b.cache.admit(ctx, p.length)
		if err != nil {
			return err
		}
		defer leave()
		if index, inflated, err = b.load(ctx, k, p); err != nil {
			return err
		}
		if p.index = index; index.values != nil {
			b.cache.hold(&p.entry, inflated)
		}
		return nil
	})
	return index, inflated, err
}

// load reads a whole page, and indexes it.
func (b *Blobs) load(ctx context.Context, k *blobChunk, at *blobPage) (x *pageIndex, inflated []byte, err error) {
	f := b.column.file
	data, err := f.read(ctx, at.span)
	if err != nil {
		return nil, nil, err
	}
	h, err := parseHeader(data)
	switch {
	case err != nil:
		return nil, nil, err
	case !k.expects(at, &h):
		return nil, nil, damaged("a page is not as its index says")
	case h.memory() > f.room():
		return nil, nil, f.tooLarge()
	}
	p, err := b.column.decodePage(k.chunk, h, data)
	if err != nil {
		return nil, nil, err
	}
	if p.codec != format.Uncompressed {
		defer scratch.Recycle(data)
	}
	x = &pageIndex{indirect: h.usesDictionary()}
	var indexes []int32
	if x.indirect {
		indexes, err = p.indexes(k.entries)
	} else {
		inflated, x.values, err = p.byteArrays(f.room())
	}
	if err != nil {
		return nil, nil, err
	}
	if !h.isDictionary() {
		x.slots = b.slotsOf(p, indexes)
	}
	if x.values == nil {
		return x, nil, nil
	}
	return x, inflated, b.locate(x, k, at, p, inflated)
}

// slotsOf returns which value each row of a page has. indexes are the page's, if it uses a dictionary.
func (b *Blobs) slotsOf(p *page, indexes []int32) []int32 {
	slots, stored := make([]int32, p.count), int32(0)
	for row := range slots {
		if p.definitions != nil && p.definitions[row] != b.column.value {
			slots[row] = -1
			continue
		}
		if slots[row] = stored; indexes != nil {
			slots[row] = indexes[stored]
		}
		stored++
	}
	return slots
}

// locate finds a way to read the values of a page alone, unless it is less work to read the page whole again.
func (b *Blobs) locate(x *pageIndex, k *blobChunk, at *blobPage, p *page, inflated []byte) (err error) {
	wasted := b.cache.wasted(&at.entry)
	if k.repeats(at) && !wasted {
		return nil
	}
	inBody := p.encoding != format.DeltaByteArray
	if inBody && p.codec == format.Snappy {
		x.excerpts = excerptsOf(inMemory(p.stored), inMemory(p.body), x.values)
	}
	switch {
	case inBody && p.codec == format.Uncompressed, x.excerpts != nil:
		x.from, x.offset = b.column.file.r, at.end()-int64(len(p.stored))
	case wasted:
		x.from, x.offset, err = b.cache.spill(inflated)
	}
	return err
}

// findPages finds the pages of a chunk, unless they are known.
func (b *Blobs) findPages(ctx context.Context, k *blobChunk) (err error) {
	if k.pages == nil && k.offsetIndex.length > 0 {
		k.pages, err = b.pagesByIndex(ctx, k)
	}
	if k.pages == nil && err == nil {
		k.pages, err = b.pagesByHeaders(ctx, k)
	}
	return err
}

func newBlobPage(at span, firstRow, rows int) *blobPage {
	return &blobPage{span: at, firstRow: firstRow, gate: newGate(), entry: entry{reads: rows}}
}

// pagesByIndex reads a chunk's offset index. It returns nil if there is a dictionary, of which that says nothing.
func (b *Blobs) pagesByIndex(ctx context.Context, k *blobChunk) ([]*blobPage, error) {
	data, err := b.column.file.read(ctx, k.offsetIndex)
	if err != nil {
		return nil, err
	}
	var index format.OffsetIndex
	if _, err := unmarshal(data, &index); err != nil {
		return nil, damaged("an offset index: %.200v", err)
	}
	if len(index.PageLocations) == 0 || index.PageLocations[0].Offset != k.offset {
		return nil, nil
	}
	pages, end := make([]*blobPage, len(index.PageLocations)), int64(k.rows)
	for i, location := range slices.Backward(index.PageLocations) {
		at, first := span{location.Offset, int64(location.CompressedPageSize)}, location.FirstRowIndex
		if !at.within(k.span) || first < 0 || first > end || i == 0 && first != 0 {
			return nil, damaged("an offset index does not fit its column")
		}
		pages[i], end = newBlobPage(at, int(first), int(end-first)), first
	}
	return pages, nil
}

// pagesByHeaders goes from each page's header to the next.
func (b *Blobs) pagesByHeaders(ctx context.Context, k *blobChunk) (pages []*blobPage, _ error) {
	rows := 0
	for rest := k.span; rows < k.rows; {
		h, err := b.readHeader(ctx, rest)
		if err != nil {
			return nil, err
		}
		at := span{rest.offset, h.size()}
		switch {
		case !at.within(rest), h.isDictionary() && rest != k.span, h.usesDictionary() && k.dictionary == nil:
			return nil, damaged("a page is out of place")
		case h.isDictionary():
			k.dictionary, k.entries = newBlobPage(at, 0, 0), h.count
		case h.count > k.rows-rows:
			return nil, damaged("a page has more rows than its row group")
		default:
			pages, rows = append(pages, newBlobPage(at, rows, h.count)), rows+h.count
		}
		if h.usesDictionary() {
			k.dictionary.reads += h.count
		}
		rest = span{at.end(), rest.length - at.length}
	}
	return pages, nil
}

// readHeader reads the header that starts a span. One with statistics may hold two whole values.
func (b *Blobs) readHeader(ctx context.Context, in span) (header, error) {
	const usualBytes, maxBytes = 1 << 10, 64 << 20
	for n := int64(usualBytes); ; n *= 16 {
		data, err := b.column.file.read(ctx, span{in.offset, min(n, in.length)})
		if err != nil {
			return header{}, err
		}
		if h, err := parseHeader(data); !errors.Is(err, errShortHeader) || n >= min(in.length, maxBytes) {
			return h, err
		}
	}
}
