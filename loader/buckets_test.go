package loader

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
)

// The last bucket is never the nearest.
const bucketSteps = "steps: [random_flip, bucket: {sizes: [[4, 4], [3, 6], [6, 3], [2, 8], [1, 64]]}]\n"

var bucketImages = []raster.Size{{H: 9, W: 10}, {H: 5, W: 11}, {H: 13, W: 6}, {H: 3, W: 13}}

// inBuckets returns a source whose samples belong in the given buckets.
func inBuckets(buckets ...int) *funcSource {
	pix := noise(0, 16, 16).Pix
	return &funcSource{n: len(buckets), read: func(_ context.Context, i int, rec *dataset.Record) error {
		rec.Image = &raster.Image{Pix: pix, Size: bucketImages[buckets[i]], Channels: 3, DType: raster.Uint8, Stride: 64}
		return nil
	}}
}

// drawBuckets favours the first ones.
func drawBuckets(random *rand.Rand, n int) []int {
	buckets := make([]int, n)
	for i := range buckets {
		buckets[i] = min(random.IntN(4), random.IntN(4))
	}
	return buckets
}

func bucketLoader(tb testing.TB, steps string, source dataset.Source, opts Options) *Loader {
	tb.Helper()
	l, err := New(parse(tb, steps), source, opts)
	require.NoError(tb, err)
	return l
}

// A bucketStep is what a test remembers of a batch.
type bucketStep struct {
	bucket int
	rows   []row
	epochs []int32
	state  string
}

func bucketStepsOf(tb testing.TB, l *Loader) (steps []bucketStep) {
	tb.Helper()
	remaining := l.Remaining()
	for b, err := range l.Batches(tb.Context()) {
		require.NoError(tb, err)
		size := l.Pipeline().Buckets()[b.Bucket()]
		require.Equal(tb, []int{b.Len(), size.H, size.W, 3}, b.Images().Shape)
		epochs, _ := augment.Values[int32](b, "epoch")
		steps = append(steps, bucketStep{b.Bucket(), rowsOf(b), slices.Clone(epochs), string(l.State())})
		b.Release()
	}
	require.Len(tb, steps, int(remaining))
	return steps
}

func TestBucketsKeepTheLoadersPromises(t *testing.T) {
	for seed := range uint64(property.Trials(250)) {
		random := rand.New(rand.NewPCG(seed, 0))
		oneIn := func(n int) bool { return random.IntN(n) == 0 }
		buckets, views := drawBuckets(random, 1+random.IntN(50)), 1+random.IntN(2)*random.IntN(3)
		source, steps := inBuckets(buckets...), fmt.Sprintf("views: %d\noutput: {epoch: true}\n%s", views, bucketSteps)
		opts := Options{
			BatchSize: 1 + random.IntN(6), Shard: Shard{Count: 1 + random.IntN(4)}, Epochs: 1 + random.IntN(3), Seed: int64(seed), Workers: 2,
			Shuffle: !oneIn(4), Drop: oneIn(4), Endless: oneIn(3), Sticky: oneIn(3),
		}
		if opts.Shuffle && oneIn(3) {
			opts.ShuffleWindow = 1 + random.IntN(40)
		}
		if first := random.IntN(len(buckets)); oneIn(2) {
			source.about.Files = []int{first, len(buckets) - first}
		}
		if oneIn(3) {
			opts.Cache = CacheDecoded
		}
		if !opts.Endless && oneIn(4) {
			opts.StartEpoch = random.IntN(opts.Epochs)
		}
		about := fmt.Sprintf("seed %d: %d views of %v, %+v", seed, views, buckets, opts)
		if _, err := New(parse(t, steps), source, opts); err != nil {
			require.True(t, opts.Drop, about)
			require.ErrorContains(t, err, "every sample would be dropped", about)
			continue
		}

		var first []bucketStep
		seen, hostOf := map[[2]int]int{}, map[int]int{} // by epoch and index; by index
		for opts.Shard.Index = range opts.Shard.Count {
			own := bucketStepsOf(t, bucketLoader(t, steps, source, opts))
			if first == nil {
				first = own
			}
			require.Len(t, own, len(first), about)
			for i, s := range own {
				require.Equal(t, first[i].bucket, s.bucket, about)
				require.Equal(t, first[i].state, s.state, about)
				for k, r := range s.rows {
					require.True(t, r.valid || !opts.Drop && r.index == padding, about)
					if !r.valid {
						continue
					}
					require.Equal(t, buckets[r.index], s.bucket, about)
					seen[[2]int{int(s.epochs[k]), r.index}]++
					if host, had := hostOf[r.index]; had && opts.Sticky {
						require.Equal(t, host, opts.Shard.Index, about)
					}
					hostOf[r.index] = opts.Shard.Index
				}
			}
			at, resumed := random.IntN(len(own)), bucketLoader(t, steps, source, opts)
			require.NoError(t, resumed.Restore([]byte(own[at].state)), about)
			require.Equal(t, own[at+1:], append([]bucketStep{}, bucketStepsOf(t, resumed)...), about)
		}
		for _, n := range seen {
			require.True(t, n == views || opts.Drop && n < views, about)
		}
		want := (opts.Epochs - opts.StartEpoch) * len(buckets)
		if opts.Drop { // which loses less than a step, and the odd ones of sticky shares, of each bucket
			require.GreaterOrEqual(t, len(seen), want-opts.Epochs*len(bucketImages)*(opts.BatchSize+1)*opts.Shard.Count, about)
		} else {
			require.Len(t, seen, want, about)
		}
	}
}

func TestBucketsChangeNoSamplesBytes(t *testing.T) {
	source, sums := mixed(t, 40), map[int]string{}
	for _, opts := range []Options{{BatchSize: 1}, {BatchSize: 7, Shuffle: true}, {BatchSize: 3, Shuffle: true, ShuffleWindow: 8, Cache: CachePacked}} {
		rows := validRows(all(t, bucketLoader(t, strings.Replace(bucketSteps, "}]", "}, mix_up]", 1), source, opts)))
		require.ElementsMatch(t, upTo(40), indicesOf(rows))
		for _, r := range rows {
			if opts.BatchSize == 1 {
				sums[r.index] = r.sum
			}
			require.Equal(t, sums[r.index], r.sum)
		}
	}
}

func TestBucketsTakeTurnsInProportion(t *testing.T) {
	source := inBuckets(slices.Concat(slices.Repeat([]int{0}, 600), slices.Repeat([]int{1}, 200))...)
	for _, opts := range []Options{{}, {Shuffle: true}, {Shuffle: true, ShuffleWindow: 64}} {
		opts.BatchSize = 2
		l, orders := bucketLoader(t, bucketSteps, source, opts), map[string]bool{}
		for range 3 {
			var order []byte
			for _, s := range bucketStepsOf(t, l) {
				order = append(order, byte(s.bucket))
			}
			for quarter := range slices.Chunk(order, 100) {
				assert.InDelta(t, 25, strings.Count(string(quarter), "\x01"), 13, "%+v", opts)
			}
			orders[string(order)] = true
		}
		assert.Len(t, orders, map[bool]int{false: 1, true: 3}[opts.Shuffle])
	}
}

func TestBucketsGoThroughFilesTogether(t *testing.T) {
	const files, each = 20, 200
	source := inBuckets(drawBuckets(rand.New(rand.NewPCG(1, 0)), files*each)...)
	source.about.Files = slices.Repeat([]int{each}, files)
	l := bucketLoader(t, bucketSteps, source, Options{BatchSize: 4, Shuffle: true, ShuffleWindow: 100, Shard: Shard{1, 2}})
	for stretch := range slices.Chunk(indicesOf(validRows(all(t, l))), each) {
		open := map[int]bool{}
		for _, index := range stretch {
			open[index/each] = true
		}
		assert.LessOrEqual(t, len(open), 4)
	}
}

func TestBucketsKeepToWeights(t *testing.T) {
	source := inBuckets(0, 1, 0, 2, 1, 3)
	source.about.Weights = []float64{1, 2, 3, 4, 0, 0}
	for _, window := range []int{0, 4} {
		l := bucketLoader(t, bucketSteps, source, Options{BatchSize: 4, Shuffle: true, ShuffleWindow: window, EpochLength: 20})
		counts, sums := map[int]int{}, map[string]bool{}
		for _, r := range validRows(all(t, l)) {
			counts[r.index]++
			sums[r.sum] = true
		}
		require.Equal(t, map[int]int{0: 2, 1: 4, 2: 6, 3: 8}, counts)
		require.Greater(t, len(sums), 4, "repeats have draws of their own")
	}
}

func TestEndlessBucketsGoOnWhereAnotherLoaderEnded(t *testing.T) {
	source, seen := inBuckets(0, 0, 1, 0, 0, 0, 2, 1), map[[2]int]int{}
	for _, opts := range []Options{{Epochs: 2}, {StartEpoch: 2, Epochs: 7}} {
		opts.Endless, opts.BatchSize = true, 3
		for _, s := range bucketStepsOf(t, bucketLoader(t, bucketSteps, source, opts)) {
			for k, r := range s.rows {
				if r.valid {
					seen[[2]int{int(s.epochs[k]), r.index}]++
				}
			}
		}
	}
	require.Equal(t, slices.Repeat([]int{1}, 7*8), slices.Collect(maps.Values(seen)))

	forever := take(t, bucketLoader(t, bucketSteps, source, Options{Endless: true, BatchSize: 16}), 30)
	require.Len(t, validRows(forever), 30*16)
}

func TestWhatMayChangeWhenBucketsResume(t *testing.T) {
	buckets := drawBuckets(rand.New(rand.NewPCG(2, 0)), 60)
	build := func(batch, hosts int) *Loader {
		return bucketLoader(t, bucketSteps, inBuckets(buckets...), Options{BatchSize: batch, Shard: Shard{Count: hosts}, Shuffle: true})
	}
	l, other := build(2, 3), build(6, 1)
	take(t, l, 3)
	require.ErrorContains(t, build(4, 3).Restore(l.State()), "change that at the start of an epoch")
	require.NoError(t, other.Restore(l.State()))
	rest := build(6, 1)
	require.Equal(t, all(t, rest)[3:], all(t, other))
	require.NoError(t, build(5, 2).Restore(other.State()))
	for _, damage := range []string{`"offset":99`, `"offset":3,"spanned":1`} {
		require.ErrorContains(t, l.Restore([]byte(strings.Replace(string(l.State()), `"offset":3`, damage, 1))), "damaged")
	}
	buckets[7] = 3 - buckets[7]
	require.ErrorContains(t, build(2, 3).Restore(l.State()), "some images have other sizes")
}

func TestABadSampleHasItsTurnInABucket(t *testing.T) {
	source := mixed(t, 12)
	source[4].Encoded = source[4].Encoded[:30]
	_, err := firstError(t.Context(), bucketLoader(t, bucketSteps, source, Options{BatchSize: 2}))
	require.ErrorContains(t, err, "sample-4")

	var skipped []int
	l := bucketLoader(t, bucketSteps, source, Options{BatchSize: 2, Skip: func(e *augment.SampleError) { skipped = append(skipped, e.Index) }})
	require.ElementsMatch(t, slices.Delete(upTo(12), 4, 5), indicesOf(validRows(all(t, l))))
	require.Equal(t, []int{4}, skipped)

	l = bucketLoader(t, bucketSteps, source[4:5], Options{Skip: func(*augment.SampleError) {}})
	_, err = firstError(t.Context(), l)
	require.ErrorIs(t, err, ErrAllSkipped)

	outage := hooked(source, func(context.Context, int) error { return errors.Join(dataset.ErrStorage) })
	_, err = New(parse(t, bucketSteps), outage, Options{})
	require.ErrorIs(t, err, dataset.ErrStorage)
}

func TestAStaleSizeIsNeverSkipped(t *testing.T) {
	folder, cache := t.TempDir(), t.TempDir()
	name := filepath.Join(folder, "a.jpg")
	file := jpegOf(t, noise(0, 10, 20))
	build := func() *Loader {
		set, err := dataset.Options{CacheDir: cache}.Open(folder)
		require.NoError(t, err)
		return bucketLoader(t, bucketSteps, set, Options{Skip: func(*augment.SampleError) {}})
	}
	require.NoError(t, os.WriteFile(name, oriented(file, 1), 0o600))
	require.Equal(t, 1, bucketStepsOf(t, build())[0].bucket)

	// It is turned, and keeps its length and its time.
	before, err := os.Stat(name)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name, oriented(file, 6), 0o600))
	require.NoError(t, os.Chtimes(name, before.ModTime(), before.ModTime()))
	_, err = firstError(t.Context(), build())
	require.ErrorIs(t, err, dataset.ErrStorage)
	require.ErrorContains(t, err, "a.jpg): its size has changed")
	require.Equal(t, 2, bucketStepsOf(t, build())[0].bucket)
}

func TestBucketsHoldNoMoreBatchesThanOneSize(t *testing.T) {
	var blocks atomic.Int64
	opts := Options{BatchSize: 2, Prefetch: 2, Shuffle: true, Allocate: func(int) []byte { blocks.Add(1); return nil }}
	all(t, bucketLoader(t, bucketSteps, inBuckets(drawBuckets(rand.New(rand.NewPCG(3, 0)), 200)...), opts))
	require.LessOrEqual(t, blocks.Load(), int64(3))
}

func TestBranchesShareABucket(t *testing.T) {
	l := bucketLoader(t, bucketSteps+"branches: {weak: {steps: []}, strong: {count: 2, steps: [invert]}}\n", inBuckets(1, 2), Options{BatchSize: 1})
	var shapes [][]int
	for b, err := range l.Batches(t.Context()) {
		require.NoError(t, err)
		strong, err := b.Array("strong")
		require.NoError(t, err)
		require.Equal(t, 255-b.Images().Data[53], strong.Data[54+53])
		shapes = append(shapes, b.Images().Shape, strong.Shape)
	}
	require.Equal(t, [][]int{{1, 3, 6, 3}, {1, 2, 3, 6, 3}, {1, 6, 3, 3}, {1, 2, 6, 3, 3}}, shapes)
}
