package shard

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/fixpix/fixpix/internal/base/wholefile"
	"github.com/fixpix/fixpix/internal/storage"
)

// openCopy returns an entry's copy of a source. It writes one, unless the entry is indexed and
// has the copy that x describes, and reports whether the index still holds.
func (c *Cache) openCopy(ctx context.Context, entry string, source *File, x index, indexed bool) (f *File, _ bool, err error) {
	if c.Dir == "" {
		return nil, false, errors.New("it must be inflated into a cache folder, and there is none: set FIXPIX_CACHE_DIR")
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, false, unusableFolder(err)
	}
	unclaim := c.claim(entry)
	if indexed = indexed && c.copySize(entry) == x.size; !indexed {
		err = c.inflate(ctx, entry, source)
	}
	if err == nil {
		f, err = OpenFile(ctx, storage.Host{}, c.path(entry+copySuffix))
	}
	if err != nil {
		unclaim()
		return nil, false, err
	}
	f.unclaim = unclaim
	f.was.modified = time.Time{} // which is when it was last used, by any process
	return f, indexed, nil
}

// copySize returns the size of an entry's inflated copy, or -1.
func (c *Cache) copySize(entry string) int64 {
	info, err := os.Stat(c.path(entry + copySuffix))
	if err != nil {
		return -1
	}
	return info.Size()
}

// inflate writes an entry's copy of a file.
func (c *Cache) inflate(ctx context.Context, entry string, source *File) error {
	c.swept.Do(c.sweep)
	f, err := source.fsys.Open(ctx, source.name)
	if err != nil {
		return err
	}
	defer f.Close()
	r, err := inflated(bufio.NewReaderSize(f, 1<<20))
	if err != nil {
		return fmt.Errorf("it cannot be inflated: %w", err)
	}
	c.recount(0, entry)
	m := meter{Cache: c, from: r}
	err = wholefile.Replace(c.path(entry+copySuffix), func(w io.Writer) error {
		_, err := io.Copy(w, &m)
		return err
	})
	c.recount(m.bytes, "")
	if m.err != nil {
		return m.err
	} else if err != nil {
		return unusableFolder(err)
	}
	return nil
}

func unusableFolder(err error) error {
	return fmt.Errorf("it must be inflated into the cache folder, which $FIXPIX_CACHE_DIR can move: %w", err)
}

// A meter charges what it reads to the budget.
type meter struct {
	*Cache
	from  io.Reader
	bytes int64
	err   error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.bytes += int64(n)
	switch {
	case !m.reserve(int64(n)):
		m.err = ErrBudget
	case errors.Is(err, storage.ErrFault):
		m.err = err
	case err != nil && !errors.Is(err, io.EOF):
		m.err = fmt.Errorf("it is damaged or cut short, and cannot be inflated past byte %d: %w", m.bytes, err)
	default:
		return n, err
	}
	return 0, m.err
}

// decompressor returns the reader for a file that begins with head, or nil if it is plain.
// A plain shard may start with either magic number by chance, so some of it is tried.
func decompressor(head []byte) func(io.Reader) (io.Reader, error) {
	for _, open := range []func(io.Reader) (io.Reader, error){
		func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) },
	} {
		if r, err := open(bytes.NewReader(head)); err == nil {
			if n, err := io.CopyN(io.Discard, r, 16); n == 16 || errors.Is(err, io.EOF) { // an empty shard ends cleanly
				return open
			}
		}
	}
	return nil
}

func inflated(r *bufio.Reader) (io.Reader, error) {
	head, err := r.Peek(endBytes)
	if errors.Is(err, storage.ErrFault) {
		return nil, err
	}
	if open := decompressor(head); open != nil {
		return open(r)
	}
	return r, nil
}

// Head returns the start of the contents of a file that begins with head, be it gzip,
// zlib or plain.
func Head(head []byte) []byte {
	if open := decompressor(head); open != nil {
		r, _ := open(bytes.NewReader(head))               // as it has just done
		head, _ = io.ReadAll(io.LimitReader(r, endBytes)) // head is cut short, of course
	}
	return head
}
