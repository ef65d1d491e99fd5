package loader

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/raster"
)

// patient bounds a test that would otherwise hang when it fails.
func patient(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	return ctx
}

// A gauge follows the number of reads in flight.
type gauge struct {
	sync.Mutex
	now, peak int
}

func (g *gauge) add(n int) {
	g.Lock()
	defer g.Unlock()
	g.now += n
	g.peak = max(g.peak, g.now)
}

func slowed(source dataset.Source, latency time.Duration, g *gauge) dataset.Source {
	return hooked(source, func(context.Context, int) error {
		g.add(1)
		defer g.add(-1)
		time.Sleep(latency)
		return nil
	})
}

func TestSlowReadsOverlapBeyondThePrefetchedBatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gauge
		opts := Options{BatchSize: 4, Workers: 1, Prefetch: 2, Reads: 24, Shuffle: true}
		l := newLoader(t, slowed(copies(300), 30*time.Millisecond, &g), opts)
		assert.Equal(t, all(t, newLoader(t, copies(300), opts)), all(t, l))
		assert.Equal(t, 24, g.peak)
	})
}

func TestReadersOutlastTheFastReadsBetweenBlocks(t *testing.T) {
	var r run
	require.False(t, r.stayAhead(slowRead))
	require.True(t, r.stayAhead(30*time.Millisecond))
	fast := 0
	for r.stayAhead(0) {
		fast++
	}
	assert.Equal(t, 298, fast, "until the mean is down to slowRead")
}

func TestOneSlowSampleDoesNotIdleTheOthers(t *testing.T) {
	var others atomic.Int64
	overtaken := make(chan struct{})
	source := hooked(copies(64), func(ctx context.Context, i int) error {
		if i == 0 {
			select {
			case <-overtaken:
			case <-ctx.Done():
			}
		} else if others.Add(1) == 31 {
			close(overtaken)
		}
		return nil
	})
	batches, err := firstError(patient(t), newLoader(t, source, Options{BatchSize: 8, Workers: 2, Prefetch: 4}))
	require.NoError(t, err)
	assert.Equal(t, 8, batches)
}

func TestOnlyRowsInMemoryAreClaimedTogether(t *testing.T) {
	l := newLoader(t, copies(11), Options{BatchSize: 6, Cache: CacheDecoded, CacheBytes: 1 << 20})
	for _, index := range []int{0, 1, 2, 3, 5, 6, 8, 9, 10} {
		_, err := l.workers[0].Partner(index) // which caches it
		require.NoError(t, err)
	}
	r := &run{Loader: l, unplanned: 2}
	var claims [][2]int
	for s, first, end := r.claim(3); s != nil; s, first, end = r.claim(3) {
		claims = append(claims, [2]int{first, end})
	}
	assert.Equal(t, [][2]int{{0, 3}, {3, 4}, {4, 5}, {5, 6}, {0, 1}, {1, 2}, {2, 5}, {5, 6}}, claims)
}

func TestRowsClaimedTogetherAreTheSame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // where work takes no time, so that claims are at their longest
		source, opts := mixed(t, 70), Options{BatchSize: 48, Epochs: 3, Workers: 2, Shuffle: true}
		oneByOne := hooked(source, func(context.Context, int) error { return nil })
		want := all(t, newLoader(t, oneByOne, opts))
		for _, opts.Cache = range everyCache {
			assert.Equal(t, want, all(t, newLoader(t, source, opts)), opts.Cache)
		}
	})
}

// A sleeper is an image that takes a second to read.
type sleeper struct{ *raster.Image }

func (s sleeper) Read(dst *raster.Image, at image.Point) error {
	time.Sleep(time.Second)
	return s.Image.Read(dst, at)
}

func TestAQuickRowDoesNotHandOneWorkerTheSlowOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := make(dataset.Slice, 17)
		pixels := &raster.Image{Pix: make([]byte, 3), Size: raster.Size{H: 1, W: 1}, Channels: 3, DType: raster.Uint8, Stride: 3}
		for i := range source {
			source[i].Image = sleeper{pixels}
		}
		source[0].Image = pixels
		start := time.Now()
		all(t, newLoader(t, source, Options{BatchSize: len(source), Workers: 4}))
		assert.Equal(t, 4*time.Second, time.Since(start))
	})
}

func TestBatchMemoryIsThePrefetchAndOneMore(t *testing.T) {
	buffers := map[*byte]bool{}
	l := newLoader(t, slowed(copies(200), time.Millisecond, new(gauge)), Options{BatchSize: 2, Workers: 8, Prefetch: 3})
	for range 10 { // batches that a loop leaves behind are reused too
		taken := 0
		for b, err := range l.Batches(t.Context()) {
			require.NoError(t, err)
			buffers[&b.Images().Data[0]] = true
			time.Sleep(time.Millisecond)
			b.Release()
			if taken++; taken == 10 {
				break
			}
		}
	}
	assert.LessOrEqual(t, len(buffers), 4)
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // which empties every sync.Pool
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// openFiles returns 0 on a system that does not list them.
func openFiles() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

func onDisk(tb testing.TB, records dataset.Slice) *dataset.Set {
	tb.Helper()
	dir := tb.TempDir()
	for i, rec := range records {
		if rec.Image == nil {
			require.NoError(tb, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%03d.jpg", i)), rec.Encoded, 0o600))
		}
	}
	set, err := dataset.Open(dir)
	require.NoError(tb, err)
	return set
}

func TestNothingLeaksOverFiftyEpochs(t *testing.T) {
	l := newLoader(t, onDisk(t, mixed(t, 40)), Options{BatchSize: 4, Workers: 3, Shuffle: true, Cache: CacheDecoded, CacheBytes: 30_000})
	goroutines, files := runtime.NumGoroutine(), openFiles()
	var heap int64
	for epoch := range 50 {
		take(t, l, 1+epoch%3)
		ctx, cancel := context.WithCancel(t.Context())
		var last error
		for b, err := range l.Batches(ctx) {
			last = err
			b.Release()
			cancel()
		}
		cancel()
		require.ErrorIs(t, last, context.Canceled)
		all(t, l)
		if epoch == 19 {
			heap = liveHeap()
		}
	}
	epochs, _ := l.Position()
	assert.Equal(t, 50, epochs)
	assert.Less(t, liveHeap()-heap, int64(256<<10))
	assert.LessOrEqual(t, openFiles(), files)
	for ctx := patient(t); runtime.NumGoroutine() > goroutines; runtime.Gosched() { // one that has said Done may not have exited
		require.NoError(t, ctx.Err(), "goroutines were left running")
	}
}

func TestThirteenMillionSamplesTakeNoMemory(t *testing.T) {
	for _, window := range []int{0, 1, 10_000} {
		before := liveHeap()
		l := newLoader(t, copies(13_000_000), Options{Shuffle: true, ShuffleWindow: window, Workers: 2})
		require.Len(t, validRows(take(t, l, 1)), DefaultBatchSize)
		assert.Less(t, liveHeap()-before, int64(4<<20))
		runtime.KeepAlive(l)
	}
}

func TestAWarmSampleAllocatesNothing(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector makes sync.Pool forget")
	}
	const samples = 1000
	files := slices.Repeat(dataset.Slice{{Encoded: jpegOf(t, noise(0, 16, 16))}}, samples)
	for _, cache := range everyCache {
		l := newLoader(t, files, Options{BatchSize: 250, Workers: 1, Reads: 1, Shuffle: true, Cache: cache})
		allocations := testing.AllocsPerRun(3, func() {
			_, err := firstError(t.Context(), l)
			require.NoError(t, err)
		})
		assert.Less(t, allocations, samples/10.0, cache)
	}
}

func TestBottleneck(t *testing.T) {
	for want, s := range map[string]Stats{
		"":        {Elapsed: 100, Waiting: 2, Read: 900, Decode: 30, Workers: 1},
		"read":    {Elapsed: 100, Waiting: 90, Read: 900, Decode: 100, Augment: 20, Workers: 4},
		"decode":  {Elapsed: 100, Waiting: 90, Read: 9000, Decode: 300, Augment: 90, Workers: 4},
		"augment": {Elapsed: 100, Waiting: 90, Augment: 95, Workers: 1},
	} {
		assert.Equal(t, want, s.Bottleneck())
	}
	assert.Contains(t, Stats{}.String(), "keeps up")
}

func TestStatsBlameASlowSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // where only sleeping takes time
		const latency = 100 * time.Millisecond
		l := newLoader(t, slowed(copies(4), latency, new(gauge)), Options{BatchSize: 4, Workers: 4})
		all(t, l)
		assert.Equal(t, Stats{Batches: 1, Samples: 4, Elapsed: latency, Waiting: latency, Read: 4 * latency, Workers: 4}, l.Stats())
		assert.Contains(t, l.Stats().String(), "limited by read")
	})
}

func TestStatsTellDecodingFromAugmenting(t *testing.T) {
	l := newLoader(t, mixed(t, 40), Options{})
	all(t, l)
	assert.Positive(t, l.Stats().Decode)
	assert.Positive(t, l.Stats().Augment)
}
