package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/rng"
)

func TestRowsAreThoseOfBareApply(t *testing.T) {
	source := mixed(t, 11)
	l := newLoader(t, source, Options{BatchSize: 4, Seed: 9, Epochs: 2, Shuffle: true})
	batch, err := l.Pipeline().NewBatch(1)
	require.NoError(t, err)
	rows := validRows(all(t, l))
	require.Len(t, rows, 22)
	for n, got := range rows {
		rec := source[got.index]
		sample := augment.Sample{Image: rec.Image, Label: rec.Label}
		if rec.Image == nil {
			d := new(decode.Decoder)
			require.NoError(t, d.Reset(rec.Encoded))
			sample.Image = d
		}
		require.NoError(t, l.Pipeline().Apply(batch.Row(0), sample, rng.Key{Seed: 9, Epoch: n / 11, Index: got.index}))
		assert.Equal(t, rowsOf(batch)[0], got)
	}
}

func TestBytesDependOnNoSetting(t *testing.T) {
	source := mixed(t, 41)
	want := validRows(all(t, newLoader(t, source, Options{Seed: 3, Epochs: 3, Shuffle: true, Workers: 1})))
	require.Len(t, want, 123)
	for _, workers := range []int{1, 2, 16} {
		for n, batch := range []int{1, 7, 64} {
			for _, cache := range everyCache {
				opts := Options{Seed: 3, Epochs: 3, Shuffle: true, Workers: workers, BatchSize: batch, Prefetch: n, Cache: cache, Endless: workers == 2}
				assert.Equal(t, want, validRows(all(t, newLoader(t, source, opts))), "%+v", opts)
			}
		}
	}
}

func TestEveryCopyEpochAndSeedDrawsAnew(t *testing.T) {
	images := func(seed int64) (distinct []string) {
		for b, err := range newLoader(t, copies(20), Options{Seed: seed, Epochs: 2, Workers: 4, BatchSize: 1}).Batches(t.Context()) {
			require.NoError(t, err)
			distinct = append(distinct, string(b.Images().Data))
		}
		return distinct
	}
	both := slices.Sorted(slices.Values(append(images(5), images(6)...)))
	assert.Len(t, slices.Compact(both), 80)
}

func TestLastBatchIsPaddedWithNoStaleBytes(t *testing.T) {
	l := newLoader(t, copies(1043), Options{BatchSize: 8})
	assert.EqualValues(t, 131, l.Remaining())
	blank, err := l.Pipeline().NewBatch(5)
	require.NoError(t, err)
	batches := all(t, l)
	require.Len(t, batches, 131)
	assert.Equal(t, upTo(1043), indicesOf(validRows(batches)))
	assert.Equal(t, rowsOf(blank), batches[130][3:])
}

func TestKeptBatchesAreNeverOverwritten(t *testing.T) {
	var kept []*augment.Batch
	var want [][]row
	for b, err := range newLoader(t, copies(40), Options{BatchSize: 2}).Batches(t.Context()) {
		require.NoError(t, err)
		kept, want = append(kept, b), append(want, rowsOf(b))
	}
	for i, b := range kept {
		assert.Equal(t, want[i], rowsOf(b))
	}
}

func TestEachLoopTakesAnEpochUnlessTheyAreCounted(t *testing.T) {
	whole := newLoader(t, copies(5), Options{BatchSize: 2, Shuffle: true, Epochs: 2})
	want := all(t, whole)
	assert.Empty(t, all(t, whole))
	l := newLoader(t, copies(5), Options{BatchSize: 2, Shuffle: true})
	assert.Equal(t, want[:3], all(t, l))
	assert.Equal(t, want[3:4], take(t, l, 1))
	assert.Equal(t, want[4:], all(t, l))
}

func TestAnEmptyFileAmongEight(t *testing.T) {
	source := mixed(t, 8)
	want := all(t, newLoader(t, source, Options{BatchSize: 8}))[0]
	source[5] = dataset.Record{Name: "empty.jpg"}

	_, err := firstError(t.Context(), newLoader(t, source, Options{BatchSize: 8}))
	require.ErrorIs(t, err, decode.ErrTruncated)
	require.ErrorContains(t, err, "sample 5 (empty.jpg)")

	var skipped []string
	l := newLoader(t, source, Options{BatchSize: 8, Skip: func(e *augment.SampleError) { skipped = append(skipped, e.Name) }})
	got := all(t, l)
	assert.Equal(t, []string{"empty.jpg"}, skipped)
	assert.Equal(t, slices.Delete(want, 5, 6), validRows(got))
	assert.Equal(t, 5, got[0][5].index)
	assert.Equal(t, [3]int64{1, 7, 1}, [3]int64{l.Stats().Batches, l.Stats().Samples, l.Stats().Skipped})
}

func TestTheFirstFaultInOrderEndsTheLoopAndIsTriedAgain(t *testing.T) {
	unplugged, mended := errors.New("unplugged"), false
	source := hooked(copies(40), func(_ context.Context, i int) error {
		if !mended && i >= 13 {
			return unplugged
		}
		return nil
	})
	l := newLoader(t, source, Options{BatchSize: 4, Workers: 16})
	batches, err := firstError(t.Context(), l)
	assert.Equal(t, 3, batches)
	require.ErrorIs(t, err, unplugged)
	require.ErrorContains(t, err, "sample 13:")
	mended = true
	assert.Equal(t, upTo(40)[12:], indicesOf(validRows(all(t, l))))
}

func TestASourceThatPanicsIsABadSample(t *testing.T) {
	source := hooked(copies(1), func(context.Context, int) error { panic("boom") })
	_, err := firstError(t.Context(), newLoader(t, source, Options{}))
	assert.EqualError(t, err, "sample 0: panic: boom")
}

func TestCancellingIsNotABadSample(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	source := hooked(copies(4), func(ctx context.Context, _ int) error {
		cancel()
		return ctx.Err()
	})
	l := newLoader(t, source, Options{BatchSize: 1, Skip: func(err *augment.SampleError) { t.Error("skipped", err) }})
	batches, err := firstError(ctx, l)
	assert.Zero(t, batches)
	assert.Equal(t, context.Canceled, err)
}

func TestOneLoopAtATime(t *testing.T) {
	l := newLoader(t, copies(1), Options{})
	for _, err := range l.Batches(t.Context()) {
		require.NoError(t, err)
		_, err = firstError(t.Context(), l)
		require.ErrorIs(t, err, errLooping)
		require.ErrorIs(t, l.Restore(l.State()), errLooping)
	}
	assert.Len(t, all(t, l), 1)
}

func TestRunTimeArgumentsReachTheirStep(t *testing.T) {
	source := mixed(t, 2)
	source[0].Args = augment.Args{"center": {9, 10}}
	for _, cache := range everyCache {
		var skipped []string
		l, err := New(parse(t, "steps: [{crop_at: {center: {arg: center}, size: [4, 4]}}]"), source,
			Options{Epochs: 3, Prefetch: 1, Cache: cache, Skip: func(err *augment.SampleError) { skipped = append(skipped, err.Name) }})
		require.NoError(t, err)
		for b, err := range l.Batches(t.Context()) {
			require.NoError(t, err)
			transform, err := augment.Values[float32](b, "transform")
			require.NoError(t, err)
			assert.Equal(t, []float32{1, 0, 8, 0, 1, 7}, transform[:6])
		}
		assert.Equal(t, slices.Repeat([]string{"sample-1"}, 3), skipped)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, opts := range map[string]Options{
		"batch size must be":               {BatchSize: -1},
		"number of epochs":                 {Epochs: -1},
		"number of workers":                {Workers: -1},
		"prefetched batches":               {Prefetch: -2},
		"reads in flight":                  {Workers: 4, Reads: 3},
		"number of shards":                 {Shard: Shard{0, -1}},
		"index must be between 0 and 1":    {Shard: Shard{2, 2}},
		"shuffle window cannot be -1":      {ShuffleWindow: -1},
		"budget cannot be -5":              {CacheBytes: -5},
		`did you mean "decoded"`:           {Cache: "decode"},
		"every sample would be dropped":    {Drop: true, BatchSize: 4, Shard: Shard{0, 3}},
		fmt.Sprint("not ", rng.MaxEpoch+1): {Epochs: rng.MaxEpoch + 1},
	} {
		_, err := New(parse(t, randomSteps), copies(10), opts)
		require.ErrorContains(t, err, want)
	}
	_, err := New(parse(t, randomSteps), copies(0), Options{})
	require.ErrorContains(t, err, "no samples")
	_, err = New(nil, nil, Options{})
	require.Error(t, err)
}
