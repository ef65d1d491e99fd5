package compat

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/testkit/frozen"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

func records(sizes ...raster.Size) (records dataset.Slice) {
	for i, size := range sizes {
		s := sample(i, size, 3, raster.Uint8)
		records = append(records, dataset.Record{
			Image: s.Image, Label: s.Label, Mask: s.Mask, Images: s.Images, Extras: s.Extras, Args: augment.Args{"points": {5, 6, 12.5, 20}},
			Boxes: s.Boxes, BoxLabels: s.BoxLabels, BoxMasks: s.BoxMasks, Keypoints: s.Keypoints,
		})
	}
	return records
}

func load(t *testing.T, l *loader.Loader) (batches []*augment.Batch) {
	for batch, err := range l.Batches(t.Context()) {
		require.NoError(t, err)
		batches = append(batches, batch)
	}
	require.NotEmpty(t, batches)
	return batches
}

// addArrays adds the name, the type, the shape and the hash of each array of a run.
func addArrays(t *testing.T, results map[string]string, name string, r *recipe.Recipe, source dataset.Source, batchSize int) {
	l, err := loader.New(r, source, loader.Options{BatchSize: batchSize, Seed: 1, Workers: 3})
	require.NoError(t, err, name)
	batches := load(t, l)
	for i, spec := range l.Specs() {
		var data []byte
		for _, batch := range batches {
			data = append(data, batch.Arrays()[i].Data...)
		}
		results[name+" | "+spec.Name] = fmt.Sprint(spec.DType, " ", spec.Shape, " ", digest(data))
	}
}

func TestFrozenPresets(t *testing.T) {
	photos := records(raster.Size{H: 333, W: 500}, raster.Size{H: 150, W: 111})
	holdOnEveryTier(t, "presets", func(t *testing.T) map[string]string {
		results := map[string]string{}
		for _, name := range recipe.Presets() {
			r, source := must(recipe.Load(name)), photos
			if size, fixed := r.Input.Size.Constant(); fixed {
				source = records(size, size)
			}
			addArrays(t, results, name, r, source, 2)
			r.Eval = true
			addArrays(t, results, name+" eval", r, source, 2)
		}
		return results
	})
}

func TestFrozenOutputsAndTargets(t *testing.T) {
	source := records(raster.Size{H: 60, W: 90}, raster.Size{H: 71, W: 43}, raster.Size{H: 20, W: 25})
	photos := must(dataset.Open(filepath.Join(frozen.Copy(t, "inputs"), "photos")))
	defer photos.Close()
	holdOnEveryTier(t, "arrays", func(t *testing.T) map[string]string {
		results := map[string]string{}
		for _, keys := range cases("recipes.txt") {
			r := parse(t, keys)
			if k := r.Targets.Keypoints; k != nil && k.FlipPairs == nil {
				k.FlipPairs = [][2]int{}
			}
			if r.Steps == nil {
				r.Steps = parse(t, "steps: [random_resized_crop: {size: [21, 35]}, random_flip, random_rotation: {factor: 0.05}, random_contrast: {factor: 0.3}]").Steps
			}
			addArrays(t, results, keys, r, source, 4) // with a row of padding
		}
		for _, keys := range expand("input: {channels: <1|3>, reduce: <false|true>}, steps: [random_resized_crop: {size: [9, 9]}]") {
			addArrays(t, results, "stored photos, "+keys, parse(t, keys), photos, 4)
		}
		return results
	})
}

// filed is a source whose samples lie in files of several lengths.
type filed struct{ dataset.Slice }

func (filed) Describe() dataset.Description { return dataset.Description{Files: []int{4, 1, 6, 3, 5}} }

func TestFrozenOrders(t *testing.T) {
	source := filed{make(dataset.Slice, 19)}
	for i := range source.Slice {
		source.Slice[i].Image = picture(i, raster.Size{H: 1, W: 1}, 3, raster.Uint8)
	}
	orders := map[string]string{}
	for order, o := range map[string]loader.Options{
		"in order": {}, "shuffled": {Shuffle: true}, "shuffled by seed -2^62": {Shuffle: true, Seed: -1 << 62},
		"in windows of 4": {Shuffle: true, ShuffleWindow: 4},
	} {
		for _, end := range []string{"padded", "dropped", "endless", "in two views"} {
			r := recipe.New(augment.Resize{Size: augment.HW(1, 1)})
			if end == "in two views" {
				r.Views = augment.Const(2)
			}
			for _, o.Shard = range []loader.Shard{{Count: 1}, {Count: 3}, {Index: 1, Count: 3}, {Index: 2, Count: 3}} {
				o.BatchSize, o.Epochs, o.Drop, o.Endless = 4, 2, end == "dropped", end == "endless"
				name := fmt.Sprintf("%s, %s, shard %d/%d", order, end, o.Shard.Index, o.Shard.Count)
				for _, batch := range load(t, must(loader.New(r, source, o))) {
					orders[name] += fmt.Sprint(batch.Indexes())
				}
			}
		}
	}
	for _, n := range []int{2, 1000, 1_281_167, 1<<31 - 1} {
		p := rng.NewPermutation(n, rng.Key{Seed: 5, Epoch: 3})
		orders[fmt.Sprint("rng.Permutation of ", n)] = fmt.Sprint(p.At(0), p.At(1), p.At(n/2), p.At(n-1))
	}
	s := rng.Key{Seed: 5, Epoch: 3, Index: 2, View: 1}.Stream(rng.StreamID{})
	orders["rng.Stream"] = fmt.Sprint(s.Uint32(), s.Uint64(), s.Float64(), s.Uniform(-1, 9), s.IntN(1000), s.Bool(), s.Normal())
	frozen.List(t, "orders", orders)
}
