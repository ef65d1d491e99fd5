// Package parquet reads Parquet files: small columns whole, as text, and columns of files one value at a time.
//
// It takes the metadata's structures and the encodings from parquet-go. That library's own reader
// inflates a page for each seek, and allocates whatever a damaged file asks for.
package parquet

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"sync/atomic"

	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/fixpix/fixpix/internal/base/scratch"
	"github.com/fixpix/fixpix/internal/storage"
)

// A file is laid out as
//
//	"PAR1"  row group ...  offset index ...  footer  the footer's length  "PAR1"
//
// A row group has a chunk of each column, and a chunk is pages, of which the first may be a dictionary.
const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerBytes   = 4 + len(magic)
)

const (
	maxFooterBytes = 64 << 20
	maxPageBytes   = math.MaxInt32

	// A file may decode to leastRoom bytes, and roomPerByte more for each of its own.
	leastRoom   = 64 << 20
	roomPerByte = 256

	// valueBytes is the memory that a decoded value takes, beside its text.
	valueBytes = 32
)

// ErrDamaged matches the error for bytes that are not valid Parquet.
var ErrDamaged = errors.New("it is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// Begins reports whether a file starts as Parquet does.
func Begins(head []byte) bool { return strings.HasPrefix(string(head), magic) }

// A File is an open file. It is safe for concurrent use.
type File struct {
	Columns  []*Column
	Groups   []int             // the number of rows in each row group that has any
	Metadata map[string]string // the writer's own
	Digest   [sha256.Size]byte // of the footer

	r       storage.ReaderAt
	size    int64
	decoded atomic.Int64 // bytes, by ReadCells
}

// A span is some bytes of a file.
type span struct{ offset, length int64 }

func (s span) end() int64 { return s.offset + s.length }

// within reports whether s lies in outer, whatever numbers it has.
func (s span) within(outer span) bool {
	return s.offset >= outer.offset && s.length >= 0 && s.length <= outer.end()-s.offset
}

// A chunk is one row group's part of a column.
type chunk struct {
	span
	offsetIndex span // empty if there is none
	codec       format.CompressionCodec
	inflated    int64 // bytes
	rows        int
}

// Open reads a file's footer, in two requests at most.
func Open(ctx context.Context, r storage.ReaderAt, size int64) (*File, error) {
	f := &File{r: r, size: size, Metadata: map[string]string{}}
	footer, err := f.readFooter(ctx)
	if err != nil {
		return nil, err
	}
	var meta format.FileMetaData
	if _, err := unmarshal(footer, &meta); err != nil {
		return nil, damaged("its footer: %.200v", err)
	}
	if f.Columns, err = f.columnsOf(meta.Schema); err != nil {
		return nil, err
	}
	if err := f.addGroups(meta.RowGroups, meta.NumRows); err != nil {
		return nil, err
	}
	for _, entry := range meta.KeyValueMetadata {
		f.Metadata[entry.Key] = entry.Value
	}
	f.Digest = sha256.Sum256(footer)
	return f, nil
}

func (f *File) readFooter(ctx context.Context) ([]byte, error) {
	const usualBytes = 32 << 10
	n := min(max(f.size, 0), usualBytes)
	tail, err := f.read(ctx, span{f.size - n, n})
	switch text := string(tail); {
	case err != nil:
		return nil, err
	case strings.HasPrefix(text, "version https://git-lfs"):
		return nil, errors.New("it is only a pointer to a file in Git LFS: fetch that with git lfs pull")
	case strings.HasSuffix(text, encryptedMagic):
		return nil, errors.New("it is encrypted")
	case !strings.HasSuffix(text, magic) || len(tail) < len(magic)+trailerBytes:
		return nil, fmt.Errorf("%w or cut short: it does not end as Parquet does", ErrDamaged)
	}
	tail, trailer := tail[:len(tail)-trailerBytes], tail[len(tail)-trailerBytes:]
	length := int64(binary.LittleEndian.Uint32(trailer))
	footer := span{f.size - int64(trailerBytes) - length, length}
	switch {
	case footer.offset < int64(len(magic)):
		return nil, damaged("its footer would have %d of its %d bytes", length, f.size)
	case length > maxFooterBytes:
		return nil, fmt.Errorf("its footer has %d bytes, and the limit is %d", length, maxFooterBytes)
	case length <= int64(len(tail)):
		return tail[len(tail)-int(length):], nil
	}
	start, err := f.read(ctx, span{footer.offset, length - int64(len(tail))})
	return append(start, tail...), err
}

// addGroups notes where each column's chunks are.
func (f *File) addGroups(groups []format.RowGroup, rows int64) error {
	if rows > min(f.room()/valueBytes/int64(len(f.Columns)), math.MaxInt32) {
		return f.tooLarge()
	}
	whole, stored := span{0, f.size}, int64(0)
	for i, group := range groups {
		switch {
		case group.NumRows == 0:
			continue
		case group.NumRows < 0 || group.NumRows > rows:
			return damaged("row group %d cannot have %d rows", i, group.NumRows)
		case len(group.Columns) != len(f.Columns):
			return damaged("row group %d has %d of the %d columns", i, len(group.Columns), len(f.Columns))
		}
		f.Groups, rows = append(f.Groups, int(group.NumRows)), rows-group.NumRows
		for j, c := range f.Columns {
			if group.Columns[j].FilePath != "" {
				return errors.New("it only sums up other files")
			}
			k := chunkOf(&group.Columns[j], int(group.NumRows))
			if stored += k.length; !k.within(whole) || !k.offsetIndex.within(whole) || stored > f.size {
				return damaged("the column %s of row group %d lies outside the file", c.Name, i)
			}
			c.chunks = append(c.chunks, k)
		}
	}
	if rows != 0 {
		return damaged("%d of its rows are in no row group", rows)
	}
	return nil
}

func chunkOf(c *format.ColumnChunk, rows int) chunk {
	meta := &c.MetaData
	start := meta.DataPageOffset
	if meta.DictionaryPageOffset > 0 { // some writers give 0 for none
		start = min(start, meta.DictionaryPageOffset)
	}
	return chunk{
		span:        span{start, meta.TotalCompressedSize},
		offsetIndex: span{c.OffsetIndexOffset, int64(c.OffsetIndexLength)},
		codec:       meta.Codec,
		inflated:    min(max(meta.TotalUncompressedSize, 0), maxPageBytes),
		rows:        rows,
	}
}

// room returns how many bytes the file may decode to.
func (f *File) room() int64 { return leastRoom + roomPerByte*f.size }

func (f *File) tooLarge() error {
	return fmt.Errorf("%w, or too repetitive: its %d bytes would decode to more than %d", ErrDamaged, f.size, f.room())
}

func (f *File) read(ctx context.Context, s span) ([]byte, error) {
	if s.length > maxPageBytes {
		return nil, fmt.Errorf("it has %d bytes in one piece, and the limit is %d: write smaller row groups", s.length, maxPageBytes)
	}
	data := newBuffer(int(s.length))
	return data, readFull(ctx, f.r, data, s.offset)
}

// newBuffer returns n bytes to overwrite. One page may have hundreds of megabytes.
func newBuffer(n int) []byte { return scratch.Grow(nil, n)[:n] }

// readFull fills p, by several requests at once if it is large. The storage's errors come back as they are.
func readFull(ctx context.Context, r storage.ReaderAt, p []byte, offset int64) error {
	const pieceBytes, atOnce = 8 << 20, 8
	if len(p) > pieceBytes {
		pieces, ctx := errgroup.WithContext(ctx)
		pieces.SetLimit(atOnce)
		for start := int64(0); start < int64(len(p)); start += pieceBytes {
			pieces.Go(func() error { return readFull(ctx, r, p[start:min(start+pieceBytes, int64(len(p)))], offset+start) })
		}
		return pieces.Wait()
	}
	if len(p) == 0 {
		return nil
	}
	switch n, err := r.ReadAt(ctx, p, offset); {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return storage.ErrChanged
	default:
		return err
	}
}
