package shard

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"sync"

	"github.com/fixpix/fixpix/internal/storage"
)

// MaxOpen is how many [File] values of the whole process are open at once.
const MaxOpen = 256

// A File is opened when it is read, and closed when others need its place. It is safe
// for concurrent use.
type File struct {
	fsys storage.FS
	name string
	was  identity // when it was examined

	pinned  storage.Pinned // if not nil, it stays open, and takes no place in the pool
	unclaim func()         // if not nil, it lets the cache evict the file, which is a copy

	// Guarded by the pool's lock.
	handle *handle // nil unless it is in the pool
	closed bool
}

// A handle is one spell of a File being open.
type handle struct {
	readers int           // guarded by the pool's lock
	opening chan struct{} // held by the reader that opens it, or finds it open
	file    storage.File
}

var pool = struct {
	*sync.Cond         // signals that a handle has no readers
	files      []*File // the longest open first
}{Cond: sync.NewCond(new(sync.Mutex))}

// OpenFile returns a file of fsys, which takes no place among the open ones until it is read.
func OpenFile(ctx context.Context, fsys storage.FS, name string) (*File, error) {
	f := &File{fsys: fsys, name: name}
	return f, f.examine(ctx)
}

// Size returns the file's length.
func (f *File) Size() int64 { return f.was.size }

// Version changes when the file's size, time or ends do.
func (f *File) Version() string {
	return string(f.was.content[:]) + f.was.version + strconv.FormatInt(f.was.modified.UnixNano(), 16)
}

// ReadAt implements [storage.ReaderAt].
func (f *File) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	if f.pinned != nil {
		return f.pinned.ReadAt(ctx, p, offset)
	}
	h := f.acquire()
	if h == nil {
		return 0, fs.ErrClosed
	}
	defer f.release(h)
	file, err := f.open(ctx, h)
	if err != nil {
		return 0, err
	}
	n, err := file.ReadAt(ctx, p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, err
	}
	switch info, failed := file.Stat(); {
	case failed != nil:
		return 0, failed
	case !f.was.describes(info):
		return 0, storage.ErrChanged
	}
	return n, err
}

// open returns a handle's file. After a failure, the next reader tries again.
func (f *File) open(ctx context.Context, h *handle) (storage.File, error) {
	select {
	case h.opening <- struct{}{}:
		defer func() { <-h.opening }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if h.file != nil {
		return h.file, nil
	}
	if f.was.modified.IsZero() { // then only its contents can tell
		switch now, err := OpenFile(ctx, f.fsys, f.name); {
		case errors.Is(err, storage.ErrFault):
			return nil, err
		case err == nil && now.was.content != f.was.content:
			return nil, storage.ErrChanged
		}
	}
	file, err := f.fsys.OpenAt(ctx, f.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = storage.ErrChanged
	case errors.Is(err, fs.ErrPermission): // which it had, so none of its samples is to blame
		err = storage.Fault(err)
	}
	h.file = file
	return file, err
}

// acquire returns the file's handle, or nil once it is closed.
func (f *File) acquire() *handle {
	pool.L.Lock()
	defer pool.L.Unlock()
	for !f.closed && f.handle == nil && len(pool.files) == MaxOpen {
		if i := slices.IndexFunc(pool.files, func(f *File) bool { return f.handle.readers == 0 }); i >= 0 {
			_ = pool.files[i].leave().close() // it was only read
		} else {
			pool.Wait()
		}
	}
	if f.closed {
		return nil
	}
	if f.handle == nil {
		f.handle, pool.files = &handle{opening: make(chan struct{}, 1)}, append(pool.files, f)
	}
	f.handle.readers++
	return f.handle
}

func (f *File) release(h *handle) {
	pool.L.Lock()
	defer pool.L.Unlock()
	if h.readers--; h.readers == 0 {
		pool.Broadcast()
	}
}

// leave takes f out of the pool, and returns its handle.
func (f *File) leave() (h *handle) {
	h, f.handle = f.handle, nil
	pool.files = slices.DeleteFunc(pool.files, func(other *File) bool { return other == f })
	return h
}

// Close waits for the reads in progress. Later ones fail.
func (f *File) Close() error {
	if f.pinned != nil {
		return f.pinned.Close()
	}
	if f.unclaim != nil {
		defer f.unclaim()
	}
	pool.L.Lock()
	f.closed = true
	pool.L.Unlock()
	return f.rest()
}

// rest waits for the reads in progress, and gives up the file's place until it is next read.
func (f *File) rest() error {
	pool.L.Lock()
	for f.handle != nil && f.handle.readers > 0 {
		pool.Wait()
	}
	h := f.leave()
	pool.L.Unlock()
	return h.close()
}

func (h *handle) close() error {
	if h == nil || h.file == nil {
		return nil
	}
	return h.file.Close()
}
