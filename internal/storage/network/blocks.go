package network

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
)

// A file reads an object at any offset.
type file struct {
	*object
	blocks *blocks
	closed atomic.Bool
}

// ReadAt implements [storage.ReaderAt].
func (f *file) ReadAt(ctx context.Context, p []byte, offset int64) (n int, err error) {
	switch {
	case f.closed.Load():
		return 0, fs.ErrClosed
	case offset < 0:
		return 0, fs.ErrInvalid
	case offset >= f.size:
		return 0, io.EOF
	}
	n = int(min(int64(len(p)), f.size-offset))
	if offset+int64(n) <= int64(len(f.head)) {
		copy(p, f.head[offset:])
	} else if err := f.blocks.read(ctx, f.object, p[:n], offset); err != nil {
		return 0, err
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Close implements [storage.File].
func (f *file) Close() error {
	f.closed.Store(true)
	f.blocks.forget(f.object)
	return nil
}

const (
	blockBytes = 2 << 20
	maxBlocks  = 128
	maxCredit  = maxBlocks * blockBytes

	recentReads = 64 // that are remembered
	nearReads   = 2  // of those in or beside a block, for it to be fetched
	wasteShare  = 16 // a direct read earns one part in so many as credit
)

// blocks reads ahead. Where small reads come close together, as in order or in a shuffle's window, it
// fetches the whole block around them, and holds it until all of it has been read. Any other read is
// a request for just its bytes.
//
// A block is paid for with credit, which comes back as its bytes are read. So whatever the order, the
// bytes that are fetched in vain are at most maxCredit, and a sixteenth of those that were wanted.
type blocks struct {
	mu     sync.Mutex
	held   []*block // the one used longest ago first
	credit int64
	recent [recentReads]extent
	reads  int
}

// An extent is some bytes of an object.
type extent struct {
	of             *object
	offset, length int64
}

func (e extent) block() int64 { return e.offset / blockBytes }

type block struct {
	extent
	data   *[blockBytes]byte
	err    error
	ready  chan struct{} // closed once data or err is there
	cancel context.CancelFunc

	// Guarded by the lock.
	unread  int64
	users   int // those who wait for it or copy from it, its fetch, and the list of held blocks
	waiting int // the first of those
}

var buffers = sync.Pool{New: func() any { return new([blockBytes]byte) }}

func newBlocks() *blocks { return &blocks{credit: maxCredit} }

// read fills p, which lies within the object.
func (c *blocks) read(ctx context.Context, o *object, p []byte, offset int64) error {
	if len(p) >= blockBytes {
		return o.readFull(ctx, p, offset)
	}
	// p lies in one block or two.
	cut := min(int64(len(p)), blockBytes-offset%blockBytes)
	parts := [2]extent{{o, offset, cut}, {o, offset + cut, int64(len(p)) - cut}}
	found := c.acquire(ctx, parts)
	defer c.release(found)
	if found == [2]*block{} {
		return o.readFull(ctx, p, offset)
	}
	for i, part := range parts {
		if err := found[i].read(ctx, p[part.offset-offset:][:part.length], part); err != nil {
			return err
		}
	}
	return nil
}

// read fills p with a part of the block or, if there is no block, from the server.
func (b *block) read(ctx context.Context, p []byte, part extent) error {
	if b == nil {
		return part.of.readFull(ctx, p, part.offset)
	}
	select {
	case <-b.ready:
	case <-ctx.Done():
		return ctx.Err()
	}
	if b.err == nil {
		copy(p, b.data[part.offset-b.offset:])
	}
	return b.err
}

// acquire returns the block for each part of a read, if it is held or worth fetching.
func (c *blocks) acquire(ctx context.Context, parts [2]extent) (found [2]*block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, part := range parts {
		if part.length == 0 {
			continue
		}
		b := c.find(part)
		if b == nil {
			b = c.fetch(ctx, part)
		}
		earned := part.length / wasteShare
		if found[i] = b; b != nil {
			earned = min(part.length, b.unread)
			b.unread, b.users, b.waiting = b.unread-earned, b.users+1, b.waiting+1
			if b.unread == 0 {
				c.drop(b)
			}
		}
		c.credit = min(c.credit+earned, maxCredit)
	}
	c.recent[c.reads], c.reads = parts[0], (c.reads+1)%recentReads
	return found
}

// find returns the held block that has a part, and makes it the latest used.
func (c *blocks) find(part extent) *block {
	i := slices.IndexFunc(c.held, func(b *block) bool { return b.of == part.of && b.block() == part.block() })
	if i < 0 {
		return nil
	}
	b := c.held[i]
	c.held = append(slices.Delete(c.held, i, i+1), b)
	return b
}

// fetch starts on the block around a part, if other reads have been near it and there is credit.
func (c *blocks) fetch(ctx context.Context, part extent) *block {
	start := part.block() * blockBytes
	whole := extent{part.of, start, min(blockBytes, part.of.size-start)}
	near := 0
	for _, other := range c.recent {
		if distance := other.block() - part.block(); other.of == part.of && distance >= -1 && distance <= 1 {
			near++
		}
	}
	if near < nearReads || c.credit < whole.length {
		return nil
	}
	if len(c.held) == maxBlocks {
		c.drop(c.held[0])
	}
	b := &block{extent: whole, data: buffers.Get().(*[blockBytes]byte), ready: make(chan struct{}), unread: whole.length, users: 2}
	c.held, c.credit = append(c.held, b), c.credit-whole.length
	ctx, b.cancel = context.WithCancel(context.WithoutCancel(ctx)) // others may come to wait for it
	go func() {
		defer b.cancel()
		b.err = b.of.readFull(ctx, b.data[:b.length], b.offset)
		c.mu.Lock()
		defer c.mu.Unlock()
		if close(b.ready); b.err != nil {
			c.abandon(b)
		}
		b.leave()
	}()
	return b
}

// release ends a read. A fetch that nobody waits for is given up.
func (c *blocks) release(found [2]*block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range found {
		if b == nil {
			continue
		}
		if b.waiting--; b.waiting == 0 && !b.isReady() {
			b.cancel()
			c.abandon(b)
		}
		b.leave()
	}
}

// forget drops an object's blocks.
func (c *blocks) forget(o *object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range slices.Clone(c.held) {
		if b.of == o {
			c.drop(b)
		}
	}
}

// abandon drops a block that never came, and returns its credit.
func (c *blocks) abandon(b *block) {
	c.credit, b.unread = min(c.credit+b.unread, maxCredit), 0
	c.drop(b)
}

func (c *blocks) drop(b *block) {
	if i := slices.Index(c.held, b); i >= 0 {
		c.held = slices.Delete(c.held, i, i+1)
		b.leave()
	}
}

func (b *block) leave() {
	if b.users--; b.users == 0 {
		buffers.Put(b.data)
	}
}

func (b *block) isReady() bool {
	select {
	case <-b.ready:
		return true
	default:
		return false
	}
}
