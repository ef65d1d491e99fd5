package parquet

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/fixpix/fixpix/internal/storage"
)

// ErrBudget is the error when a page must be kept on disk, and there is no room for it.
var ErrBudget = storage.Fault(errors.New("the budget for inflated pages is spent"))

// A Cache holds inflated pages until all their rows have been read, or others need the room. If a page was
// pushed out with little use, and its values cannot be read alone, its next copy goes to a temporary file.
// It is safe for concurrent use.
type Cache struct {
	room      int64
	loading   *semaphore.Weighted // the bytes of pages on their way in
	unskimmed atomic.Int64        // bytes of pages to read whole, since the storage was slow

	mu     sync.Mutex
	recent list.List // of *entry, the last used first
	held   int64

	disk spillFile
}

// An entry is a page's place in a cache, whose lock guards all but reads.
type entry struct {
	reads    int // that an epoch makes of it
	unread   int
	inflated []byte
	place    *list.Element
	wasted   bool
}

// NewCache returns a cache of some bytes of memory, and some in a folder. It always has room for one page.
func NewCache(memory int64, dir string, disk int64) *Cache {
	return &Cache{room: memory, loading: semaphore.NewWeighted(memory/4 + 1), disk: spillFile{dir: dir, budget: disk}}
}

// admit waits until a page of some size may be read. The caller leaves when it has been.
func (c *Cache) admit(ctx context.Context, size int64) (leave func(), err error) {
	size = min(size, c.room/4+1)
	return func() { c.loading.Release(size) }, c.loading.Acquire(ctx, size)
}

// hold takes a page that has been read once.
func (c *Cache) hold(e *entry, inflated []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.unread = e.reads - 1; e.unread <= 0 {
		return
	}
	e.inflated, e.place = inflated, c.recent.PushFront(e)
	for c.held += int64(len(inflated)); c.held > c.room && c.recent.Len() > 1; {
		oldest := c.recent.Back().Value.(*entry)
		oldest.wasted = oldest.reads-oldest.unread < oldest.reads/4
		c.drop(oldest)
	}
}

// use returns a page for one more read, or nil if it is not held.
func (c *Cache) use(e *entry) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	inflated := e.inflated
	if inflated == nil {
		return nil
	}
	c.recent.MoveToFront(e.place)
	if e.unread--; e.unread == 0 {
		c.drop(e)
	}
	return inflated
}

func (c *Cache) drop(e *entry) {
	c.recent.Remove(e.place)
	c.held -= int64(len(e.inflated))
	e.inflated, e.place = nil, nil
}

// wasted reports whether a page was pushed out before a quarter of it had been read.
func (c *Cache) wasted(e *entry) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return e.wasted
}

// Close frees the memory and the disk.
func (c *Cache) Close() error {
	c.mu.Lock()
	for c.recent.Len() > 0 {
		c.drop(c.recent.Front().Value.(*entry))
	}
	c.mu.Unlock()
	return c.disk.close()
}

// A spillFile is a temporary file of pages, which is made when it is first needed.
type spillFile struct {
	dir    string
	budget int64

	mu    sync.Mutex
	file  *os.File
	size  int64
	named bool // Windows cannot remove a file while it is open
}

// spill writes a page to disk, and returns where it is.
func (c *Cache) spill(inflated []byte) (storage.ReaderAt, int64, error) {
	s := &c.disk
	s.mu.Lock()
	defer s.mu.Unlock()
	offset := s.size
	if int64(len(inflated)) > s.budget-offset {
		return nil, 0, ErrBudget
	}
	if err := s.append(inflated); err != nil {
		return nil, 0, storage.Fault(fmt.Errorf("its pages must be inflated into the cache folder, which $FIXPIX_CACHE_DIR can move: %w", err))
	}
	return s, offset, nil
}

func (s *spillFile) append(data []byte) (err error) {
	if s.file == nil {
		if err := os.MkdirAll(s.dir, 0o700); err != nil {
			return err
		}
		if s.file, err = os.CreateTemp(s.dir, "pages-*"); err != nil {
			return err
		}
		s.named = os.Remove(s.file.Name()) != nil
	}
	if _, err = s.file.WriteAt(data, s.size); err == nil {
		s.size += int64(len(data))
	}
	return err
}

// ReadAt implements [storage.ReaderAt].
func (s *spillFile) ReadAt(_ context.Context, p []byte, offset int64) (int, error) {
	n, err := s.file.ReadAt(p, offset)
	if err != nil {
		err = storage.Fault(err)
	}
	return n, err
}

func (s *spillFile) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.budget = 0; s.file == nil {
		return nil
	}
	err := s.file.Close()
	if errors.Is(err, os.ErrClosed) {
		return nil
	}
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}
