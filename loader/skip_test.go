package loader

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
)

var errSpoilt = errors.New("spoilt")

// onlyGood returns seven samples, of which all but some are bad.
func onlyGood(good ...int) dataset.Source {
	return hooked(copies(7), func(_ context.Context, i int) error {
		if slices.Contains(good, i) {
			return nil
		}
		return errSpoilt
	})
}

func TestSkippingFailsOnlyIfNoSampleIsGood(t *testing.T) {
	for name, opts := range map[string]Options{
		"one epoch": {},
		"three":     {Epochs: 3, Shuffle: true},
		"endless":   {Epochs: 9, Endless: true},
		"a shard":   {Epochs: 9, Shard: Shard{1, 2}},
		"dropping":  {Drop: true},
	} {
		opts.BatchSize, opts.Skip = 2, func(*augment.SampleError) {}
		l := newLoader(t, onlyGood(), opts)
		for range 2 {
			_, err := firstError(t.Context(), l)
			require.ErrorIs(t, err, ErrAllSkipped, name)
			require.ErrorIs(t, err, errSpoilt, name)
			epoch, _ := l.Position()
			assert.Zero(t, epoch, name)
		}
		for good := range 7 {
			_, err := firstError(t.Context(), newLoader(t, onlyGood(good), opts))
			require.NoError(t, err, name)
		}
	}
}

func TestAStickyShareMayBeAllBad(t *testing.T) {
	for host := range 3 {
		opts := Options{BatchSize: 2, Shard: Shard{Index: host, Count: 3}, Sticky: true, Skip: func(*augment.SampleError) {}}
		_, err := firstError(t.Context(), newLoader(t, onlyGood(0), opts))
		require.NoError(t, err, host)
	}
}

func TestTheRestOfARestoredEpochMayBeAllBad(t *testing.T) {
	opts := Options{BatchSize: 2, Skip: func(*augment.SampleError) {}}
	first, second := newLoader(t, onlyGood(0), opts), newLoader(t, onlyGood(0), opts)
	take(t, first, 1)
	require.NoError(t, second.Restore(first.State()))
	assert.Len(t, all(t, second), 3)
}

func TestStatsCountBoxesPastMax(t *testing.T) {
	source := mixed(t, 3)
	for i, boxes := range []int{400, 300, 301} {
		source[i].Boxes = slices.Repeat([][4]float32{{1, 1, 9, 9}}, boxes)
	}
	l, err := New(parse(t, "targets: {boxes: {max: 300}}\nsteps: [resize: {size: [8, 8]}]"), source, Options{BatchSize: 2, Epochs: 2})
	require.NoError(t, err)
	all(t, l)
	assert.EqualValues(t, 2*101, l.Stats().BoxesLost)
}
