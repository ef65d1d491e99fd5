package loader

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/raster"
)

// annotated returns samples whose mask and further image repeat their gray pixels. Each
// comes as a file, as pixels, or on demand.
func annotated(t *testing.T, n int) dataset.Slice {
	t.Helper()
	records := make(dataset.Slice, n)
	for i := range records {
		size := raster.Size{H: 20 + i, W: 40 - i}
		ids, err := raster.Wrap(noise(i, size.H, size.W).Pix[:size.H*size.W], size, 1)
		require.NoError(t, err)
		file := pngOf(t, &image.Gray{Pix: ids.Pix, Stride: size.W, Rect: size.Bounds()})
		records[i] = dataset.Record{
			Name: fmt.Sprint("sample-", i), Encoded: file, EncodedImages: map[string][]byte{"twin": file}, AnnotatedSize: size,
			Boxes: [][4]float32{{0.5, 0.5, 1, 1}}, BoxFormat: "cxcywh", BoxesNormalized: true, BoxLabels: []int32{int32(i)},
			Keypoints: [][3]float32{{0.5, 0.5, 2}}, Extras: map[string]any{"id": []int{100 + i}},
		}
		switch rec := &records[i]; i % 3 {
		case 0:
			rec.EncodedMask = file
		case 1:
			rec.Mask, rec.EncodedImages, rec.Images = ids, nil, map[string]raster.Source{"twin": ids}
		default:
			rec.Mask = struct{ raster.Source }{ids}
		}
	}
	return records
}

const withTargets = `input: {channels: 1}
targets:
  mask: {}
  boxes: {max: 4}
  keypoints: {count: 1}
  images: [{name: twin}]
  extras: [{name: id, dtype: int32}]
steps:
  - random_resized_crop: {size: [12, 10], scale: [0.8, 1], method: nearest, antialias: false}
  - random_flip: {}
`

func valuesOf[T augment.Element](t *testing.T, b *augment.Batch, name string) []T {
	t.Helper()
	values, err := augment.Values[T](b, name)
	require.NoError(t, err)
	return values
}

func TestTargetsTravelWithTheirImage(t *testing.T) {
	for _, cache := range everyCache {
		l, err := New(parse(t, withTargets), annotated(t, 12), Options{BatchSize: 1, Epochs: 3, Workers: 8, Shuffle: true, Cache: cache})
		require.NoError(t, err)
		for b, err := range l.Batches(t.Context()) {
			require.NoError(t, err)
			index := int32(valuesOf[int64](t, b, "index")[0])
			assert.Equal(t, valuesOf[uint8](t, b, "image"), valuesOf[uint8](t, b, "mask"))
			assert.Equal(t, valuesOf[uint8](t, b, "image"), valuesOf[uint8](t, b, "twin"))
			assert.InDeltaSlice(t, []float32{0, 0, 10, 12}, valuesOf[float32](t, b, "boxes")[:4], 1e-5)
			assert.Equal(t, []int32{index, -1, -1, -1}, valuesOf[int32](t, b, "box_labels"))
			assert.EqualValues(t, 2, valuesOf[float32](t, b, "keypoints")[2])
			assert.Equal(t, []int32{100 + index}, valuesOf[int32](t, b, "id"))
			b.Release()
		}
	}
}

func TestBadTargetsAreNamedAndTakeNothingFromTheSampleBefore(t *testing.T) {
	source := annotated(t, 7)
	source[1].Mask, source[2].EncodedImages, source[3].EncodedMask, source[4].AnnotatedSize.W = nil, nil, []byte("junk"), 9
	source[5].EncodedImages = map[string][]byte{"twin": {}}
	batches, _ := sameWithEveryCache(t, withTargets, source)
	assert.Equal(t, []int{0, 6}, indicesOf(validRows(batches[2:])))

	var faults []string
	l, err := New(parse(t, withTargets), source, Options{Workers: 1, Skip: func(err *augment.SampleError) { faults = append(faults, err.Error()) }})
	require.NoError(t, err)
	all(t, l)
	require.Len(t, faults, 5)
	for i, field := range []string{"mask", "twin", "mask", "the annotation", "twin"} {
		assert.Contains(t, faults[i], fmt.Sprintf("(sample-%d): %s: ", i+1, field))
	}
}

func TestCacheKeepsWideIdsAndOtherChannels(t *testing.T) {
	deep := image.NewGray16(image.Rect(0, 0, 16, 16))
	copy(deep.Pix, noise(1, 16, 16).Pix)
	source := dataset.Slice{{Encoded: pngOf(t, noise(2, 16, 16)), EncodedMask: pngOf(t, deep)}}
	for _, text := range []string{
		"targets: {mask: {dtype: uint16}}\n" + randomSteps,
		"targets: {images: [{name: gray, channels: 1}]}\nsteps: [{split_pair: {target: gray}}, {resize: {size: [4, 4]}}]",
	} {
		batches, l := sameWithEveryCache(t, text, source)
		assert.Len(t, validRows(batches), 3)
		assert.Positive(t, l.Stats().CacheBytes)
	}
}

func TestPartnersDependOnNeitherShardNorCache(t *testing.T) {
	const mixing = randomSteps + "  - cut_mix: {}\n  - mix_up: {}\n"
	source := mixed(t, 12)
	source[4] = dataset.Record{Name: "empty.jpg"}
	batches, _ := sameWithEveryCache(t, mixing, source)
	var rows []row
	for host := range 3 {
		l, err := New(parse(t, mixing), source, Options{BatchSize: 2, Shuffle: true, Shard: Shard{host, 3}, Skip: func(*augment.SampleError) {}})
		require.NoError(t, err)
		rows = append(rows, validRows(all(t, l))...)
	}
	assert.Len(t, rows, 11)
	assert.ElementsMatch(t, validRows(batches[:1]), rows)
}

func TestViewsOfASampleLieSideBySide(t *testing.T) {
	r := parse(t, "views: 2\n"+randomSteps)
	run := func(opts Options) []row {
		opts.Shuffle = true
		l, err := New(r, copies(7), opts)
		require.NoError(t, err)
		return validRows(all(t, l))
	}
	whole := run(Options{BatchSize: 3})
	require.Len(t, whole, 14)
	var together, apart []row
	for host := range 2 {
		together = append(together, run(Options{BatchSize: 4, Shard: Shard{host, 2}})...)
		apart = append(apart, run(Options{BatchSize: 3, Shard: Shard{host, 2}})...)
	}
	assert.ElementsMatch(t, whole, together)
	assert.ElementsMatch(t, whole, apart)
	for pair := range slices.Chunk(append(whole, together...), 2) {
		assert.Equal(t, pair[0].index, pair[1].index)
		assert.NotEqual(t, pair[0].sum, pair[1].sum)
	}
}
