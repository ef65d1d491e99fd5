// Package shard reads any sample of a file that stores many end to end. It finds their
// offsets once and keeps them in a cache folder, along with an inflated copy of a file
// that cannot seek.
package shard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/scratch"
	"github.com/fixpix/fixpix/internal/storage"
)

// A Span is the bytes of one sample.
type Span struct{ Offset, Length int64 }

// A Format finds the samples of one kind of file.
type Format struct {
	Name string // changes whenever Scan's results do
	Scan func(r io.ReaderAt, size int64) ([]Span, error)
}

// A Shard is a file and its index. It is safe for concurrent use.
type Shard struct {
	*File
	spans   []Span
	content stamp
}

// Open indexes a file of fsys. place, unless empty, tells it from all other files on this
// machine, so that a new version takes the old one's room in the cache.
func (c *Cache) Open(ctx context.Context, fsys storage.FS, name, place string, format Format) (*Shard, error) {
	source, err := OpenFile(ctx, fsys, name)
	if err != nil {
		return nil, err
	}
	f, spans, err := c.index(ctx, source, place, format)
	if err != nil {
		return nil, err
	}
	return &Shard{f, spans, source.was.content}, nil
}

// OpenFile is the function [OpenFile], but copies a file that cannot seek. place is as for [Cache.Open].
func (c *Cache) OpenFile(ctx context.Context, fsys storage.FS, name, place string) (*File, error) {
	f, err := OpenFile(ctx, fsys, name)
	if err == nil && f.was.needsCopy {
		f, _, err = c.index(ctx, f, place, Format{"whole", func(io.ReaderAt, int64) ([]Span, error) { return nil, nil }})
	}
	return f, err
}

// index returns the source or, if it cannot seek, its copy, and where the samples are in that.
func (c *Cache) index(ctx context.Context, source *File, place string, format Format) (f *File, spans []Span, err error) {
	was := source.was
	version := stamp(sha256.Sum256(fmt.Appendln(nil, format.Name, cmp.Or(place, source.name), was.modified.UnixNano(), was.content, was.version)))
	id := version
	if place != "" {
		id = sha256.Sum256([]byte(place))
	}
	entry := hex.EncodeToString(id[:16])
	x, err := c.load(entry, version)
	indexed := err == nil
	if f = source; was.needsCopy {
		_ = source.Close() // it was only read
		if f, indexed, err = c.openCopy(ctx, entry, source, x, indexed); err != nil {
			return nil, nil, err
		}
	}
	if indexed {
		return f, x.spans, nil
	}
	if spans, err = format.Scan(f.scanner(ctx), f.Size()); err != nil {
		return nil, nil, errors.Join(err, f.Close(), c.remove(entry))
	}
	c.save(entry, index{version, f.Size(), spans})
	return f, slices.Clone(spans), f.rest() // without the room that they had for growing
}

// Len returns the number of samples.
func (s *Shard) Len() int { return len(s.spans) }

// Fingerprint is a digest of the file's size and ends, which moving it does not change.
func (s *Shard) Fingerprint() string { return hex.EncodeToString(s.content[:16]) }

// Append appends sample i to buf, unless it has more than limit bytes.
func (s *Shard) Append(ctx context.Context, buf []byte, i int, limit int64) ([]byte, error) {
	span := s.spans[i]
	if limit = min(limit, int64(math.MaxInt-len(buf))); span.Length > limit {
		return buf, fmt.Errorf("its %d bytes are more than the limit of %d", span.Length, limit)
	}
	all := scratch.Grow(buf, int(span.Length))[:len(buf)+int(span.Length)]
	if err := readFull(storage.Bind(ctx, s.File), all[len(buf):], span.Offset); err != nil {
		return buf, err
	}
	return all, nil
}

var errCutShort = storage.Fault(errors.New("the file has been cut short since it was opened"))

func readFull(r io.ReaderAt, p []byte, offset int64) error {
	switch n, err := r.ReadAt(p, offset); {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errCutShort
	default:
		return err
	}
}
