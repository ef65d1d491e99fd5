package loader

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/raster"
)

func counting(source dataset.Source, reads *atomic.Int64) dataset.Source {
	return hooked(source, func(context.Context, int) error {
		reads.Add(1)
		return nil
	})
}

func TestCacheSparesReadsWithinItsBudget(t *testing.T) {
	source := mixed(t, 30)
	want := all(t, newLoader(t, source, Options{Epochs: 2}))
	for _, cache := range []Cache{CacheEncoded, CachePacked, CacheDecoded} {
		for budget, again := range map[int64][2]int64{0: {0, 0}, 40_000: {5, 25}, 1: {30, 30}} {
			var reads atomic.Int64
			l := newLoader(t, counting(source, &reads), Options{Cache: cache, CacheBytes: budget})
			got := all(t, l)
			reads.Store(0)
			assert.Equal(t, want, append(got, all(t, l)...))
			assert.GreaterOrEqual(t, reads.Load(), again[0])
			assert.LessOrEqual(t, reads.Load(), again[1])
			assert.LessOrEqual(t, l.Stats().CacheBytes, l.budget.Size())
		}
	}
}

func TestDecodedCacheDoesNotDecodeAgain(t *testing.T) {
	l := newLoader(t, mixed(t, 10), Options{Cache: CacheDecoded})
	all(t, l)
	first := l.Stats()
	all(t, l)
	assert.Positive(t, first.Decode)
	assert.Equal(t, first.Decode, l.Stats().Decode)
}

// sameWithEveryCache runs three epochs, and returns their rows and the loader that kept pixels.
func sameWithEveryCache(t *testing.T, text string, source dataset.Source) (want [][]row, l *Loader) {
	t.Helper()
	for _, cache := range everyCache {
		var err error
		l, err = New(parse(t, text), source, Options{Cache: cache, BatchSize: source.Len(), Skip: func(*augment.SampleError) {}})
		require.NoError(t, err)
		got := slices.Concat(all(t, l), all(t, l), all(t, l))
		if want == nil {
			want = got
		}
		require.Equal(t, want, got, "cache %s with %s", cache, text)
	}
	return want, l
}

func TestCacheChangesNoByteOfAnyInput(t *testing.T) {
	source := slices.DeleteFunc(mixed(t, 40), func(rec dataset.Record) bool { return rec.Image != nil })
	for _, input := range []string{"{channels: 1}", "{channels: 4}", "{dtype: float32}"} {
		batches, _ := sameWithEveryCache(t, "input: "+input+"\n"+randomSteps, source)
		assert.Len(t, validRows(batches), 3*len(source))
	}
}

func TestDecodedCacheKeepsTheFilesThatMayBeReduced(t *testing.T) {
	source := dataset.Slice{{Encoded: jpegOf(t, noise(1, 200, 160))}, {Encoded: pngOf(t, noise(2, 50, 50))}}
	_, l := sameWithEveryCache(t, "input: {reduce: true}\nsteps: [{resize: {size: [12, 10], antialias: true}}]", source)
	assert.False(t, keptDecoded(t, l, 0))
	assert.True(t, keptDecoded(t, l, 1))
}

func TestDamageCountsAlikeWithEveryCache(t *testing.T) {
	file := jpegOf(t, noise(1, 160, 64))
	source := dataset.Slice{{Encoded: file[:len(file)*9/10]}, {Encoded: file[:100]}}
	for _, at := range []int{len(file) / 5, len(file) * 9 / 10} {
		source = append(source, dataset.Record{Encoded: slices.Concat(file[:at], slices.Repeat([]byte{0xff, 0}, 40), file[at+80:])})
	}
	for _, steps := range []string{randomSteps, "steps: [{crop_to_bounding_box: {top: 0, left: 0, size: [8, 8]}}]"} {
		batches, l := sameWithEveryCache(t, steps, source)
		assert.False(t, batches[2][0].valid)
		assert.Zero(t, l.Stats().CacheBytes)
	}
}

// keptDecoded reports whether a sample, which must be in the cache, is there as pixels.
func keptDecoded(t *testing.T, l *Loader, index int) bool {
	t.Helper()
	entry := l.cache.Get(index)
	require.NotNil(t, entry)
	sample, err := entry.Open(opener.New(&l.recipe))
	require.NoError(t, err)
	_, pixels := sample.Image.(*raster.Image)
	return pixels
}
