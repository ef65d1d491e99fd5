package shard

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/fixpix/fixpix/internal/storage"
)

const (
	leastBytes   = 4 << 10
	maxDoublings = 10 // 4 MiB
	slow         = time.Millisecond
)

// A readAhead serves a scan's small reads. On a local disk it hops from header to header.
// Where each read is slow, as on a bucket, it takes ever larger pieces.
type readAhead struct {
	from         io.ReaderAt
	size, offset int64
	held         []byte // from offset
	doublings    int
}

// NewReadAhead returns a reader for one goroutine that makes many small reads of r, in order.
func NewReadAhead(r io.ReaderAt, size int64) io.ReaderAt { return &readAhead{from: r, size: size} }

// scanner returns a reader for going through the whole file.
func (f *File) scanner(ctx context.Context) io.ReaderAt {
	r := &readAhead{from: storage.Bind(ctx, f), size: f.Size()}
	if f.pinned != nil { // which is known to be slow
		r.doublings = maxDoublings
	}
	return r
}

func (r *readAhead) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset >= r.size {
		return 0, io.EOF
	}
	if offset < r.offset || offset+int64(len(p)) > r.offset+int64(len(r.held)) {
		n := int(min(int64(max(len(p), leastBytes<<r.doublings)), r.size-offset))
		r.offset, r.held = offset, slices.Grow(r.held[:0], n)[:n]
		start := time.Now()
		if err := readFull(r.from, r.held, offset); err != nil {
			r.held = r.held[:0]
			return 0, err
		}
		if time.Since(start) > slow {
			r.doublings = min(r.doublings+1, maxDoublings)
		} else {
			r.doublings = max(r.doublings-1, 0)
		}
	}
	if n := copy(p, r.held[offset-r.offset:]); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}
