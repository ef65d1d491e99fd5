package dataset

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"sync"
	"sync/atomic"

	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/opener/imagesize"
	"github.com/fixpix/fixpix/internal/storage/shard"
	"github.com/fixpix/fixpix/raster"
)

// A Sizer is a [Source] that can tell an image's size more cheaply than by reading its sample.
type Sizer interface {
	// ImageSize returns the size of sample i's image: upright, unless stored is set. If it
	// returns zero, the sample is read. Its errors are those of Read.
	ImageSize(ctx context.Context, i int, stored bool) (raster.Size, error)
}

// A Versioner is a [Source] whose images' sizes may be kept in the cache folder of the [Set] that has it.
type Versioner interface {
	// ImageVersion returns a text that changes when sample i's image does, or "" if there is none.
	ImageVersion(ctx context.Context, i int) string
}

// A SizeIndex finds the size of each of a source's images. Those of a [Set] that [Options] made are
// kept in its cache folder, and are found again only for images that have changed.
type SizeIndex struct {
	Source Source
	Stored bool // EXIF orientations are ignored
}

// A sizeStore is where a set's sizes are kept.
type sizeStore struct {
	cache    *shard.Cache // nil for nowhere
	place    string       // tells the set from its copies
	progress func(what string, done, total int)
}

// A sizeEntry is how an image is kept: a hash of its version, its height and its width, all little-endian.
// It is zero if the size is not to be kept.
type sizeEntry [16]byte

func newSizeEntry(version string, s raster.Size) (e sizeEntry) {
	if version != "" && s != (raster.Size{}) {
		hash := fnv.New64a()
		_, _ = io.WriteString(hash, version) // a hash takes anything
		binary.LittleEndian.PutUint64(e[:], hash.Sum64())
		binary.LittleEndian.PutUint32(e[8:], uint32(s.H))
		binary.LittleEndian.PutUint32(e[12:], uint32(s.W))
	}
	return e
}

// sizeAt returns the entry's size if it is of some version, or else zero.
func (e *sizeEntry) sizeAt(version string) raster.Size {
	s := raster.Size{H: int(binary.LittleEndian.Uint32(e[8:])), W: int(binary.LittleEndian.Uint32(e[12:]))}
	if newSizeEntry(version, s) != *e || s.Validate() != nil {
		return raster.Size{}
	}
	return s
}

// store returns where the sizes are kept, and their key there.
func (x SizeIndex) store() (store sizeStore, key string) {
	if s, ok := x.Source.(*Set); ok {
		store, key = s.sizes, fmt.Sprintln("sizes 1", s.sizes.place, s.description.Fingerprint, s.description.FileNames, s.Len(), x.Stored)
	}
	store.cache = cmp.Or(store.cache, new(shard.Cache))
	return store, key
}

// Sizes returns every image's size, from annotations or headers. It is zero for a bad sample, which
// is left for a loader to report. A failure of the storage is an error.
func (x SizeIndex) Sizes(ctx context.Context) ([]raster.Size, error) {
	const entryBytes = len(sizeEntry{})
	store, key := x.store()
	sizes, entries := make([]raster.Size, x.Source.Len()), store.cache.LoadNote(key)
	if len(entries) != len(sizes)*entryBytes {
		entries = make([]byte, len(sizes)*entryBytes)
	}
	var changed atomic.Bool
	done := (&progress{what: "images' sizes", tell: store.progress}).add(len(sizes))
	err := concurrently(len(sizes), func(i int) (err error) {
		defer done()
		entry, version := (*sizeEntry)(entries[i*entryBytes:]), ""
		if store.cache.Dir != "" {
			version = imageVersion(ctx, x.Source, i)
		}
		if sizes[i] = entry.sizeAt(version); sizes[i] == (raster.Size{}) {
			sizes[i], err = x.find(ctx, i)
		}
		if now := newSizeEntry(version, sizes[i]); now != *entry {
			*entry = now
			changed.Store(true)
		}
		return err
	})
	if changed.Load() { // even after a failure, so that the next try goes on from there
		store.cache.SaveNote(key, entries)
	}
	if err != nil {
		return nil, err
	}
	return sizes, nil
}

// Forget deletes what is kept, since it has turned out to be wrong.
func (x SizeIndex) Forget() {
	store, key := x.store()
	store.cache.RemoveNote(key)
}

// find returns one image's size, or zero if its sample is bad.
func (x SizeIndex) find(ctx context.Context, i int) (raster.Size, error) {
	rec := sizedRecords.Get().(*Record)
	defer sizedRecords.Put(rec)
	defer rec.Reset()
	size, err := x.read(ctx, i, rec)
	switch {
	case ctx.Err() != nil:
		return raster.Size{}, ctx.Err()
	case errors.Is(err, ErrStorage):
		return raster.Size{}, fmt.Errorf("finding the size of sample %d: %w", i, err)
	case err != nil || size.Validate() != nil:
		return raster.Size{}, nil //nolint:nilerr // the loader reports it, where the sample has its turn
	}
	return size, nil
}

func (x SizeIndex) read(ctx context.Context, i int, rec *Record) (size raster.Size, err error) {
	defer fault.Catch(&err)
	if size, err = imageSize(ctx, x.Source, i, x.Stored); err != nil || size != (raster.Size{}) {
		return size, err
	}
	if err := x.Source.Read(ctx, i, rec); err != nil {
		return size, in(rec.Name, err)
	}
	return imagesize.OfSample(rec, x.Stored)
}

var sizedRecords = sync.Pool{New: func() any { return new(Record) }}

func imageSize(ctx context.Context, s Source, i int, stored bool) (raster.Size, error) {
	if sizer, ok := s.(Sizer); ok {
		return sizer.ImageSize(ctx, i, stored)
	}
	return raster.Size{}, nil
}

func imageVersion(ctx context.Context, s Source, i int) string {
	if versioner, ok := s.(Versioner); ok {
		return versioner.ImageVersion(ctx, i)
	}
	return ""
}
