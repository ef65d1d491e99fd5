package loader

import (
	"math"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/base/memory"
	"github.com/fixpix/fixpix/internal/base/setting"
)

// inContainer puts a test's loaders under a limit, of which used tells what is taken.
func inContainer(t *testing.T, size int64, used func() int64) {
	t.Helper()
	memoryLimits = func() []memory.Limit { return []memory.Limit{{Size: size, Free: size - used()}} }
	t.Cleanup(func() { memoryLimits = memory.Limits })
}

func TestTheDefaultCacheFitsGosLimitAndLeavesItAlone(t *testing.T) {
	const limit = 1 << 30
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	l := newLoader(t, copies(4), Options{Cache: CacheDecoded})
	all(t, l)
	assert.Equal(t, (limit-l.batchBytes())/4, l.budget.Size())
	assert.EqualValues(t, limit, debug.SetMemoryLimit(-1))

	inContainer(t, 1<<40, func() int64 { return 0 })
	all(t, l)
	assert.Equal(t, int64(DefaultCacheBytes), l.budget.Size())
}

func TestLoadersShareAContainer(t *testing.T) {
	const limit = 4 << 20
	source := copies(1000)
	want := all(t, newLoader(t, source, Options{}))
	var loaders []*Loader
	cached := func() (sum int64) {
		for _, l := range loaders {
			sum += l.Stats().CacheBytes
		}
		return sum
	}
	inContainer(t, limit, cached)
	for range 8 {
		loaders = append(loaders, newLoader(t, source, Options{Cache: CacheDecoded, Workers: 3}))
	}
	var running sync.WaitGroup
	for _, l := range loaders {
		running.Go(func() { assert.Equal(t, want, all(t, l)) })
	}
	running.Wait()
	assert.Greater(t, cached(), int64(limit/4))
	assert.Less(t, cached(), int64(limit*2/3), "each alone would take a quarter")
}

func TestACacheWaitsForRoomUnlessItsBudgetIsGiven(t *testing.T) {
	const limit = 1 << 20
	used := int64(limit)
	inContainer(t, limit, func() int64 { return used })
	byDefault := newLoader(t, copies(1000), Options{Cache: CacheDecoded})
	given := newLoader(t, copies(1000), Options{Cache: CacheDecoded, CacheBytes: limit / 2})
	all(t, byDefault)
	all(t, given)
	assert.Zero(t, byDefault.Stats().CacheBytes)
	assert.InEpsilon(t, limit/2, given.Stats().CacheBytes, 0.05)

	used = 0
	all(t, byDefault)
	assert.InEpsilon(t, (limit-3*byDefault.batchBytes())/4, byDefault.Stats().CacheBytes, 0.05)
}

func TestReadsAheadFitTheMemory(t *testing.T) {
	const file = 1 << 20
	inContainer(t, 1<<30, func() int64 { return 1 << 29 })
	r := startRun(t.Context(), newLoader(t, copies(1), Options{Workers: 2}))
	r.stop()
	r.slowReads.Store(0)
	r.slowBytes.Store(0)
	assert.Equal(t, 15, r.readersFor(time.Second, time.Millisecond, file))
	assert.Equal(t, 31, r.readersFor(time.Second, time.Millisecond, 1), "after one small file")
}

func TestBatchesThatCannotFitAreRefused(t *testing.T) {
	large := parse(t, "steps: [resize: {size: [4096, 4096]}]")
	opts := Options{BatchSize: 1, Prefetch: maxPrefetch}
	_, err := New(large, copies(math.MaxInt32), opts)
	require.ErrorContains(t, err, "a batch of 1 takes 48 MiB and the loader holds 65537 at once, but ")
	assert.Regexp(t, "has room for .*: lower --prefetch$", setting.Command.Message(err))
	_, err = New(large, copies(2), opts)
	require.NoError(t, err, "a short run holds only its own batches")
}

func TestOptionsAreNamedInTheCallersLanguage(t *testing.T) {
	for want, opts := range map[[3]string]Options{
		{"Workers", "--workers", "workers"}:                     {Workers: -1},
		{"ShuffleWindow", "--shuffle-window", "shuffle_window"}: {ShuffleWindow: -8},
		{"CacheBytes", "--cache-size", "cache_size"}:            {CacheBytes: -1},
	} {
		_, err := New(parse(t, randomSteps), copies(1), opts)
		require.Error(t, err)
		for language, name := range want {
			assert.Contains(t, setting.Language(language).Message(err), name)
		}
	}
}
