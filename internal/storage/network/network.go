// Package network reads buckets and web servers as a [storage.FS].
//
// All of them are read by HTTP, in one way: a site makes requests and retries them, a stream resumes a
// body that breaks, an object pins a version, and blocks read ahead. What is particular to a scheme
// is a service: its addresses, its credentials and its listings.
package network

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/fixpix/fixpix/internal/storage"
)

const (
	timeoutVariable = "FIXPIX_STORAGE_TIMEOUT"
	defaultTimeout  = time.Minute
)

type fileSystem struct {
	host    storage.Host
	sites   map[string]*site // by origin
	timeout time.Duration
	blocks  *blocks
}

// New returns a file system that has admitted no address yet.
func New() (storage.Network, error) {
	f := &fileSystem{sites: map[string]*site{}, timeout: defaultTimeout, blocks: newBlocks()}
	if text := os.Getenv(timeoutVariable); text != "" {
		var err error
		if f.timeout, err = time.ParseDuration(text); err != nil || f.timeout <= 0 {
			return nil, fmt.Errorf("$%s must be a time such as 90s or 10m, not %q", timeoutVariable, text)
		}
	}
	return f, nil
}

// Admit implements [storage.Network].
func (f *fileSystem) Admit(address string) (name string, err error) {
	scheme, rest, _ := strings.Cut(address, "://")
	address = strings.ToLower(scheme) + "://" + rest
	if storage.IsWeb(address) {
		name, err = f.admitWeb(address)
	} else {
		name, err = address, f.admitBucket(address)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", storage.Redact(address), err)
	}
	return name, nil
}

// find returns the site of an address, and its key there. The key of the root is empty.
func (f *fileSystem) find(name string) (s *site, key string, err error) {
	origin, key := storage.SplitAddress(f.Abs(name))
	if s = f.sites[origin]; s == nil || key == ".." || strings.HasPrefix(key, "../") {
		return nil, "", fs.ErrNotExist
	}
	return s, key, nil
}

// Clean implements [storage.FS].
func (f *fileSystem) Clean(name string) string {
	if storage.IsAddress(name) {
		return name
	}
	return f.host.Clean(name)
}

// Abs implements [storage.FS].
func (f *fileSystem) Abs(name string) string {
	if storage.IsAddress(name) {
		return storage.Join(name, "")
	}
	return f.host.Abs(name)
}

// Stat implements [storage.FS].
func (f *fileSystem) Stat(ctx context.Context, name string) (fs.FileInfo, error) {
	if !storage.IsAddress(name) {
		return f.host.Stat(ctx, name)
	}
	s, key, err := f.find(name)
	if err != nil {
		return nil, err
	}
	return s.service.stat(ctx, s, key)
}

// ReadDir implements [storage.FS].
func (f *fileSystem) ReadDir(ctx context.Context, name string) ([]fs.DirEntry, error) {
	if !storage.IsAddress(name) {
		return f.host.ReadDir(ctx, name)
	}
	s, key, err := f.find(name)
	if err != nil {
		return nil, err
	}
	return s.service.readDir(ctx, s, key)
}

var errFolder = errors.New("it is a folder")

// Open implements [storage.FS].
func (f *fileSystem) Open(ctx context.Context, name string) (fs.File, error) {
	if !storage.IsAddress(name) {
		return f.host.Open(ctx, name)
	}
	s, key, err := f.find(name)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, key)
}

// OpenAt implements [storage.FS]. A file at an address is [storage.Pinned].
func (f *fileSystem) OpenAt(ctx context.Context, name string) (storage.File, error) {
	if !storage.IsAddress(name) {
		return f.host.OpenAt(ctx, name)
	}
	s, key, err := f.find(name)
	if err != nil {
		return nil, err
	}
	o, err := s.peek(ctx, key)
	if err != nil {
		return nil, err
	} else if !o.seeks {
		return nil, storage.ErrNoSeek
	}
	return &file{object: o, blocks: f.blocks}, nil
}

// An info describes an object or a folder.
type info struct {
	name     string
	isDir    bool
	size     int64 // as it is stored, or -1 if the server does not say
	modified time.Time
	version  string
}

func (i info) Name() string       { return i.name }
func (i info) IsDir() bool        { return i.isDir }
func (i info) Size() int64        { return i.size }
func (i info) ModTime() time.Time { return i.modified }
func (i info) Sys() any           { return nil }
func (i info) Version() string    { return i.version }

func (i info) Mode() fs.FileMode {
	if i.isDir {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
