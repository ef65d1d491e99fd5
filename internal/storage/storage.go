// Package storage is a file system that takes a context, and honours it.
package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"syscall"
)

// An FS holds files under slash-separated paths. It is safe for concurrent use. Its errors
// leave out the path, which the caller knows.
type FS interface {
	// Stat follows links.
	Stat(ctx context.Context, name string) (fs.FileInfo, error)

	// ReadDir returns a folder's entries, in any order.
	ReadDir(ctx context.Context, name string) ([]fs.DirEntry, error)

	// Open returns a file to read through, whose reads end with ctx.
	Open(ctx context.Context, name string) (fs.File, error)

	// OpenAt returns a file to read at any offset, which may outlive ctx, or else [ErrNoSeek].
	OpenAt(ctx context.Context, name string) (File, error)

	// Clean returns a user's path as the other methods take it.
	Clean(name string) string

	// Abs returns the one spelling of a path from the root, without following links.
	Abs(name string) string
}

// A ReaderAt is an [io.ReaderAt] that takes a context.
type ReaderAt interface {
	ReadAt(ctx context.Context, p []byte, offset int64) (int, error)
}

// A File is open for reads at any offset, by several goroutines at once.
type File interface {
	ReaderAt
	Stat() (fs.FileInfo, error)
	io.Closer
}

// A Pinned file gives the bytes of one version of an object, or else [ErrChanged]. It holds no descriptor.
type Pinned interface {
	File

	// Version tells the object from others that have had its name.
	Version() string
}

// ErrNoSeek is the error for a file that can only be read through.
var ErrNoSeek = errors.New("its file system cannot seek")

// ErrFault matches a failure of the disk or the network, which says nothing of the data.
var ErrFault = errors.New("the storage failed")

// ErrChanged is the error for a file that is no longer the one that was opened.
var ErrChanged = Fault(errors.New("the file has changed since it was opened"))

type failure struct{ error }

func (failure) Is(target error) bool { return target == ErrFault }

// Unwrap hides the EOF of a broken connection, which a parser would take for the file's end.
func (f failure) Unwrap() error {
	if errors.Is(f.error, io.EOF) || errors.Is(f.error, io.ErrUnexpectedEOF) {
		return nil
	}
	return f.error
}

// Fault marks an error as an [ErrFault].
func Fault(err error) error { return failure{err} }

// classify drops the path from an error, and marks it as a fault unless the file itself explains it.
func classify(err error) error {
	if err == nil {
		return nil // before cause is put on the heap
	}
	if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
		err = cause.Err
	}
	if err == io.EOF { //nolint:errorlint // a wrapped one is a broken connection
		return err
	}
	for _, lasting := range []error{fs.ErrNotExist, fs.ErrPermission, fs.ErrInvalid, syscall.EISDIR, syscall.ENOTDIR, syscall.ENAMETOOLONG, syscall.EINVAL, syscall.ELOOP} {
		if errors.Is(err, lasting) {
			return err
		}
	}
	return failure{err}
}

// Bind returns r as an [io.ReaderAt] whose reads end with ctx.
func Bind(ctx context.Context, r ReaderAt) io.ReaderAt { return bound{ctx, r} }

type bound struct {
	ctx context.Context
	r   ReaderAt
}

func (b bound) ReadAt(p []byte, offset int64) (int, error) { return b.r.ReadAt(b.ctx, p, offset) }
