package loader

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

const (
	fourViews = "views: 4\nsteps: [random_resized_crop: {size: [12, 10], scale: [0.5, 1]}]"
	twoScales = `branches:
  global: {count: 2, steps: [random_resized_crop: {size: [12, 10], scale: [0.5, 1]}]}
  local: {count: 3, steps: [random_resized_crop: {size: [6, 6], scale: [0.2, 0.5]}]}
`
)

var everyCache = []Cache{CacheNone, CacheEncoded, CachePacked, CacheDecoded}

// A countingImage adds up the pixels that are read of it.
type countingImage struct {
	raster.Source
	pixels *atomic.Int64
}

func (m countingImage) Read(dst *raster.Image, at image.Point) error {
	m.pixels.Add(int64(dst.H * dst.W))
	return m.Source.Read(dst, at)
}

func TestASampleIsReadOnceForAllItsOutputs(t *testing.T) {
	const samples, side = 10, 40
	for _, text := range []string{fourViews, twoScales, "views: 2\n" + twoScales} {
		for _, cache := range everyCache {
			var reads atomic.Int64
			opts := Options{BatchSize: 12, Workers: 3, Shuffle: true, Cache: cache}
			l, err := New(parse(t, text), counting(mixed(t, samples), &reads), opts)
			require.NoError(t, err)
			all(t, l)
			assert.EqualValues(t, samples, reads.Swap(0), "cache %s with %s", cache, text)
			all(t, l)
			assert.Equal(t, cache == CacheNone, reads.Load() > 0, "cache %s with %s", cache, text)

			pixels, source := make([]atomic.Int64, samples), make(dataset.Slice, samples)
			for i := range source {
				rgb, err := raster.Wrap(noise(i, side, side).Pix[:side*side*3], raster.Size{H: side, W: side}, 3)
				require.NoError(t, err)
				source[i].Image = countingImage{rgb, &pixels[i]}
			}
			l, err = New(parse(t, text), source, opts)
			require.NoError(t, err)
			all(t, l)
			for i := range pixels {
				assert.Positive(t, pixels[i].Load())
				assert.LessOrEqual(t, pixels[i].Load(), int64(side*side), "cache %s with %s", cache, text)
			}
		}
	}
}

func TestViewsAreReadOnceInEachBatchThatTheyLieIn(t *testing.T) {
	var reads atomic.Int64
	l, err := New(parse(t, fourViews), counting(mixed(t, 3), &reads), Options{BatchSize: 6})
	require.NoError(t, err)
	all(t, l)
	assert.EqualValues(t, 4, reads.Load(), "the second sample is in both")
}

// troubled returns good samples, files that are damaged here and there, and one that cannot be read.
func troubled(t *testing.T) dataset.Source {
	records, file := mixed(t, 9), jpegOf(t, noise(1, 160, 64))
	for _, at := range []int{len(file) / 5, len(file) * 3 / 5, len(file) * 9 / 10} {
		records = append(records, dataset.Record{Encoded: file[:at]},
			dataset.Record{Encoded: slices.Concat(file[:at], slices.Repeat([]byte{0xff, 0}, 40), file[at+80:])})
	}
	return hooked(records, func(_ context.Context, i int) error {
		if i == 4 {
			return errors.New("it is lost")
		}
		return nil
	})
}

// oneByOne returns an epoch's rows and errors, as a pipeline gives them when each view is a sample of its own.
func oneByOne(t *testing.T, l *Loader, epoch int) (rows []row, errs []string) {
	batch, err := l.pipeline.NewBatch(1)
	require.NoError(t, err)
	for i := range l.source.Len() * l.pipeline.Views() {
		key := rng.Key{Epoch: epoch, Index: i / l.pipeline.Views(), View: i % l.pipeline.Views()}
		var rec dataset.Record
		if err = l.source.Read(t.Context(), key.Index, &rec); err != nil {
			err = l.pipeline.Fail(batch.Row(0), rec.Name, key, err)
		} else {
			sample, _ := opener.New(&l.recipe).Open(&rec, nil) // only a mask can fail here
			err = l.pipeline.Apply(batch.Row(0), sample, key)
		}
		if err != nil {
			errs = append(errs, err.Error())
		}
		rows = append(rows, rowsOf(batch)...)
	}
	return rows, errs
}

func TestViewsMadeTogetherEqualThoseMadeOneByOne(t *testing.T) {
	source := troubled(t)
	for _, text := range []string{
		"views: 4\n" + randomSteps, "views: 4\nsteps: [random_crop: {size: [8, 8]}]", "views: 4\ninput: {reduce: true}\n" + randomSteps, "views: 2\n" + twoScales,
	} {
		for _, cache := range everyCache {
			for _, batchSize := range []int{1, 6, 10} {
				var skipped []string
				skip := func(err *augment.SampleError) { skipped = append(skipped, err.Error()) }
				l, err := New(parse(t, text), source, Options{BatchSize: batchSize, Workers: 2, Cache: cache, Skip: skip})
				require.NoError(t, err)
				for epoch := range 2 {
					skipped = nil
					rows, errs := oneByOne(t, l, epoch)
					require.Equal(t, rows, slices.Concat(all(t, l)...), "cache %s, batches of %d, %s", cache, batchSize, text)
					require.Equal(t, errs, skipped)
				}
			}
		}
	}
}

func TestLostBoxesAreCountedInEveryBranch(t *testing.T) {
	source := dataset.Slice{{Image: raster.FromImage(noise(0, 8, 8)), Boxes: [][4]float32{{0, 0, 4, 4}, {4, 4, 8, 8}}}}
	const text = "targets: {boxes: {max: 1}}\nbranches:\n  a: {steps: [resize: {size: [4, 4]}]}\n  b: {count: 2, steps: [resize: {size: [6, 6]}]}"
	l, err := New(parse(t, text), source, Options{})
	require.NoError(t, err)
	all(t, l)
	assert.EqualValues(t, 3, l.Stats().BoxesLost)
}
