package loader

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/raster"
)

const boxCrops = `
targets: {mask: {}, boxes: {max: 1, mask_size: 4}}
steps:
  - crop_and_resize: {box: {arg: box}, size: [8, 8]}
  - random_flip`

// fourObjects returns photos of an object in each quarter, and a mask that numbers them.
func fourObjects(t *testing.T, n int) (photos dataset.Slice) {
	t.Helper()
	ids := make([]byte, 64*64)
	for i := range ids {
		ids[i] = byte(1 + i%64/32 + i/64/32*2)
	}
	mask, err := raster.Wrap(ids, raster.Size{H: 64, W: 64}, 1)
	require.NoError(t, err)
	for i := range n {
		photos = append(photos, dataset.Record{
			Encoded: jpegOf(t, noise(i, 64, 64)), Mask: mask, Instances: 4, BoxLabels: []int32{0, 1, 2, 3},
			Boxes: [][4]float32{{0, 0, 32, 32}, {32, 0, 64, 32}, {0, 32, 32, 64}, {32, 32, 64, 64}},
		})
	}
	return photos
}

func perBox(t *testing.T, source dataset.Source, text string) *dataset.Set {
	t.Helper()
	set, err := dataset.Options{Choice: dataset.Choice{PerBox: true}, Targets: &parse(t, text).Targets}.Adopt(t.Context(), source)
	require.NoError(t, err)
	return set
}

func TestBoxesOfAnImageKeepTheirOwnTargetsInEveryCache(t *testing.T) {
	set := perBox(t, fourObjects(t, 3), boxCrops)
	sameWithEveryCache(t, boxCrops, set)
	for _, cache := range everyCache {
		l := loaderWith(t, boxCrops, set, Options{Cache: cache, BatchSize: 12, Epochs: 2})
		for batch, err := range l.Batches(t.Context()) {
			require.NoError(t, err)
			assert.Equal(t, slices.Repeat([]int32{0, 1, 2, 3}, 3), valuesOf[int32](t, batch, "label"))
			assert.Equal(t, []uint8{1}, slices.Compact(slices.Clone(valuesOf[uint8](t, batch, "box_masks"))))
			assert.Equal(t, []uint8{1}, slices.Compact(slices.Clone(valuesOf[uint8](t, batch, "mask"))))
			batch.Release()
		}
	}
}

func TestACacheKeepsAnImageOnceForAllItsBoxes(t *testing.T) {
	const text = "steps: [{crop_and_resize: {box: {arg: box}, size: [8, 8]}}]"
	photos := fourObjects(t, 6)
	for _, opts := range []Options{{}, {Sticky: true, Shuffle: true, Shard: Shard{Index: 1, Count: 2}}} {
		var reads atomic.Int64
		set := perBox(t, counting(photos, &reads), text)
		uncached := loaderWith(t, text, set, opts)
		all(t, uncached)
		want := all(t, uncached)

		opts.Cache, opts.Workers = CacheDecoded, 1
		l := loaderWith(t, text, set, opts)
		all(t, l)
		reads.Store(0)
		assert.Equal(t, want, all(t, l))
		assert.Zero(t, reads.Load())
		assert.Less(t, l.Stats().CacheBytes, int64(len(photos)*64*64*3*3/2))
	}
}

func TestAStateOfBoxesResumes(t *testing.T) {
	photos, opts := fourObjects(t, 3), Options{Shuffle: true, BatchSize: 5}
	l := loaderWith(t, boxCrops, perBox(t, photos, boxCrops), opts)
	take(t, l, 1)
	state := l.State()
	resumed := loaderWith(t, boxCrops, perBox(t, photos, boxCrops), opts)
	require.NoError(t, resumed.Restore(state))
	assert.Equal(t, all(t, l), all(t, resumed))

	photos[0].BoxLabels = []int32{3, 2, 1, 0}
	require.Error(t, loaderWith(t, boxCrops, perBox(t, photos, boxCrops), opts).Restore(state))
}
