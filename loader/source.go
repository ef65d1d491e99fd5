package loader

import (
	"context"
	"time"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/base/clock"
	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/cache"
)

// An input is a sample from the cache or from the source.
type input struct {
	cached cache.Entry // nil if the source was read

	record *dataset.Record // what the source gave
	took   time.Duration
	err    error
}

// read returns a sample from the cache or else, in rec, from the source.
func (l *Loader) read(ctx context.Context, index int, rec *dataset.Record) input {
	if entry := l.cache.Get(index); entry != nil {
		return input{cached: entry}
	}
	if l.sourceIsSlice() { // which is quicker to read than the clock
		return input{record: rec, err: l.readSource(ctx, index, rec)}
	}
	start := clock.Now()
	err := l.readSource(ctx, index, rec)
	return input{record: rec, took: clock.Now() - start, err: err}
}

// readSource fills in rec with a sample. A panic in the source becomes its error.
func (l *Loader) readSource(ctx context.Context, index int, rec *dataset.Record) (err error) {
	defer fault.Catch(&err)
	rec.Reset()
	return l.source.Read(ctx, index, rec)
}

func (l *Loader) sourceIsSlice() bool {
	_, ok := l.source.(dataset.Slice)
	return ok
}

// inMemory reports whether a sample can be read without waiting.
func (l *Loader) inMemory(index int) bool {
	return index != padding && (l.sourceIsSlice() || l.cache.Get(index) != nil)
}

// newCache returns a cache for the samples in reach. Boxes of one image share its pictures.
func (l *Loader) newCache(kind cache.Kind) cache.Cache {
	c := cache.Config{Samples: l.reach(), Pipeline: l.pipeline, Budget: l.budget}
	set, ok := l.source.(*dataset.Set)
	if !ok || !set.Describe().PerBox {
		return kind.New(c)
	}
	return kind.Sharing(c, func(index int) int {
		if l.share != nil {
			index = l.share.index(index)
		}
		return set.ImageOf(index)
	})
}
