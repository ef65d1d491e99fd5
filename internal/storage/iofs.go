package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"sync"

	"github.com/fixpix/fixpix/internal/base/fault"
)

// FromFS adapts a file system that knows nothing of contexts. A call that is under way when
// its context ends is left to finish on its own.
func FromFS(fsys fs.FS) FS { return foreign{fsys: fsys} }

// Rooted has the paths of package io/fs, for an [FS] to embed.
type Rooted struct{}

// Clean implements [FS].
func (Rooted) Clean(name string) string { return path.Clean(name) }

// Abs implements [FS]. What lies above the root stays there.
func (Rooted) Abs(name string) string {
	switch name = path.Clean(name); {
	case name == ".":
		return "/"
	case fs.ValidPath(name):
		return "/" + name
	}
	return "../" + name
}

type foreign struct {
	Rooted
	fsys fs.FS
}

// Await makes a call, but returns as soon as the context ends. If the call succeeds after
// that, its value goes to discard.
func Await[T any](ctx context.Context, call func() (T, error), discard func(T)) (v T, err error) {
	if ctx.Done() == nil || ctx.Err() != nil {
		return direct(ctx, call)
	}
	type result struct {
		v   T
		err error
	}
	done := make(chan result)
	go func() {
		var r result
		func() {
			defer fault.Catch(&r.err)
			r.v, r.err = direct(ctx, call)
		}()
		select {
		case done <- r:
		case <-ctx.Done():
			if r.err == nil && discard != nil {
				discard(r.v)
			}
		}
	}()
	select {
	case r := <-done:
		return r.v, r.err
	case <-ctx.Done():
		return v, ctx.Err()
	}
}

func (f foreign) Stat(ctx context.Context, name string) (fs.FileInfo, error) {
	return Await(ctx, func() (fs.FileInfo, error) { return fs.Stat(f.fsys, path.Clean(name)) }, nil)
}

func (f foreign) ReadDir(ctx context.Context, name string) ([]fs.DirEntry, error) {
	return Await(ctx, func() ([]fs.DirEntry, error) { return fs.ReadDir(f.fsys, path.Clean(name)) }, nil)
}

func (f foreign) open(ctx context.Context, name string) (*foreignFile, error) {
	file, err := Await(ctx, func() (fs.File, error) { return f.fsys.Open(path.Clean(name)) }, func(late fs.File) { _ = late.Close() })
	return &foreignFile{file: file}, err
}

func (f foreign) Open(ctx context.Context, name string) (fs.File, error) {
	file, err := f.open(ctx, name)
	if err != nil {
		return nil, err
	}
	return foreignStream{file, ctx}, nil
}

func (f foreign) OpenAt(ctx context.Context, name string) (File, error) {
	file, err := f.open(ctx, name)
	if err != nil {
		return nil, err
	}
	switch file.file.(type) {
	case io.ReaderAt, io.Seeker:
		return file, nil
	}
	return nil, errors.Join(ErrNoSeek, file.Close())
}

type foreignFile struct {
	file   fs.File
	inUse  sync.RWMutex // shared by the calls under way, abandoned ones too
	cursor sync.Mutex
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// read calls a reader. An abandoned one must not write to p later, so it gets a buffer of its own.
func (f *foreignFile) read(ctx context.Context, p []byte, read func([]byte) (int, error)) (int, error) {
	if ctx.Done() == nil {
		return direct(ctx, func() (int, error) { return read(p) })
	}
	own := buffers.Get().(*[]byte)
	*own = slices.Grow((*own)[:0], len(p))[:len(p)]
	n, err := Await(ctx, func() (int, error) {
		f.inUse.RLock()
		defer f.inUse.RUnlock()
		return read(*own)
	}, nil)
	if err == nil || ctx.Err() == nil {
		copy(p, (*own)[:n])
		buffers.Put(own)
		return n, err
	}
	return 0, ctx.Err()
}

func (f *foreignFile) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	return f.read(ctx, p, func(p []byte) (int, error) {
		if r, ok := f.file.(io.ReaderAt); ok {
			return r.ReadAt(p, offset)
		}
		f.cursor.Lock()
		defer f.cursor.Unlock()
		if _, err := f.file.(io.Seeker).Seek(offset, io.SeekStart); err != nil {
			return 0, err
		}
		n, err := io.ReadFull(f.file, p)
		if err == io.ErrUnexpectedEOF { // ReadFull's own, and not a broken connection's
			err = io.EOF
		}
		return n, err
	})
}

func (f *foreignFile) Stat() (fs.FileInfo, error) { return direct(context.Background(), f.file.Stat) }

// Close does not wait for an abandoned read, but closes the file behind it.
func (f *foreignFile) Close() error {
	if f.inUse.TryLock() {
		defer f.inUse.Unlock()
		return f.file.Close()
	}
	go func() {
		f.inUse.Lock()
		defer f.inUse.Unlock()
		_ = f.file.Close() // it was only read
	}()
	return nil
}

type foreignStream struct {
	*foreignFile
	ctx context.Context
}

func (f foreignStream) Read(p []byte) (int, error) { return f.read(f.ctx, p, f.file.Read) }
