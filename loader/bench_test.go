package loader

import (
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/clock"
	"github.com/fixpix/fixpix/internal/cli/scenes"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// photos returns JPEG files on disk: those of $FIXPIX_CORPUS, or else drawn ones.
func photos(b *testing.B) dataset.Source {
	b.Helper()
	if corpus := os.Getenv("FIXPIX_CORPUS"); corpus != "" {
		set, err := dataset.Open(filepath.Join(corpus, "photos"))
		require.NoError(b, err)
		return set
	}
	var records dataset.Slice
	for _, scene := range scenes.All() {
		file, err := scene.JPEG()
		require.NoError(b, err)
		records = append(records, dataset.Record{Encoded: file})
	}
	return onDisk(b, records)
}

func training(b *testing.B) *recipe.Recipe {
	b.Helper()
	r, err := recipe.Load("imagenet-train")
	require.NoError(b, err)
	return r
}

// A contender takes some samples through a recipe.
type contender struct {
	name string
	run  func(samples int)
}

// race has contenders take turns, so that a noisy machine slows them alike. It reports
// each one's time for a sample, and that time over the first's.
func race(b *testing.B, samples int, contenders ...contender) {
	b.Helper()
	for _, c := range contenders {
		c.run(samples)
	}
	totals := make([]time.Duration, len(contenders))
	for b.Loop() {
		for i, c := range contenders {
			start := clock.Now()
			c.run(samples)
			totals[i] += clock.Now() - start
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range contenders {
		b.ReportMetric(totals[i].Seconds()*1e6/float64(b.N*samples), "µs-"+c.name)
		if i > 0 {
			b.ReportMetric(totals[i].Seconds()/totals[0].Seconds(), c.name+"/"+contenders[0].name)
		}
	}
}

// loading returns a loader as a contender. Its turns include starting and stopping.
func loading(b *testing.B, name string, r *recipe.Recipe, source dataset.Source, opts Options) contender {
	b.Helper()
	opts.Endless = true
	l, err := New(r, source, opts)
	require.NoError(b, err)
	return contender{name, func(samples int) {
		for batch, err := range l.Batches(b.Context()) {
			require.NoError(b, err)
			samples -= batch.Len()
			if batch.Release(); samples <= 0 {
				return
			}
		}
	}}
}

// bare returns the contender that decodes and applies without a loader, from memory.
func bare(b *testing.B, r *recipe.Recipe, source dataset.Source, cache Cache) contender {
	b.Helper()
	p, err := r.Build()
	require.NoError(b, err)
	batch, err := p.NewBatch(DefaultBatchSize)
	require.NoError(b, err)
	var d decode.Decoder
	records, indexes := make([]dataset.Record, source.Len()), make([]*decode.Index, source.Len())
	for i := range records {
		if err = source.Read(b.Context(), i, &records[i]); err == nil && cache == CacheDecoded {
			records[i].Image, err = decode.Image(records[i].Encoded, 3, r.Decode)
		}
		require.NoError(b, err)
	}
	n := 0
	return contender{"bare", func(samples int) {
		for end := n + samples; n < end; n++ {
			i := n % len(records)
			sample := augment.Sample{Image: records[i].Image}
			if sample.Image == nil {
				sample.Image, _ = &d, d.Reset(records[i].Encoded) // Apply repeats its error
				if d.UseIndex(indexes[i]); cache == CacheEncoded && n == i {
					d.BuildIndex()
				}
			}
			if err := p.Apply(batch.Row(n%batch.Len()), sample, rng.Key{Epoch: n / len(records), Index: i}); err != nil {
				b.Fatal(err)
			}
			indexes[i] = d.Index()
		}
	}}
}

// BenchmarkLoader sets one worker and two beside no loader at all, on ImageNet training.
// Without a cache, the loader also opens and reads each file.
func BenchmarkLoader(b *testing.B) {
	r, source := training(b), photos(b)
	for _, cache := range everyCache {
		b.Run(string(cache), func(b *testing.B) {
			race(b, 512, bare(b, r, source, cache),
				loading(b, "one", r, source, Options{Workers: 1, Cache: cache}),
				loading(b, "two", r, source, Options{Workers: 2, Cache: cache}))
		})
	}
}

// BenchmarkLatency sets one worker on storage that answers late beside one on a local disk.
func BenchmarkLatency(b *testing.B) {
	r, source := training(b), photos(b)
	late := hooked(source, func(context.Context, int) error {
		time.Sleep(30 * time.Millisecond)
		return nil
	})
	race(b, 8192, loading(b, "local", r, source, Options{Workers: 1}), loading(b, "30ms", r, late, Options{Workers: 1}))
}

// BenchmarkTiny shows the loader's own cost, on images of CIFAR's size.
func BenchmarkTiny(b *testing.B) {
	r, err := recipe.Load("cifar")
	require.NoError(b, err)
	pixels, err := decode.Image(pngOf(b, image.NewGray(image.Rect(0, 0, 32, 32))), 3, r.Decode)
	require.NoError(b, err)
	source := make(dataset.Slice, 50_000)
	for i := range source {
		source[i].Image = pixels
	}
	race(b, len(source), bare(b, r, source, CacheNone),
		loading(b, "one", r, source, Options{Workers: 1, BatchSize: 128, Shuffle: true}),
		loading(b, "two", r, source, Options{Workers: 2, BatchSize: 128, Shuffle: true}))
}

// BenchmarkFirstBatch times the way from a listed source to its first batch.
func BenchmarkFirstBatch(b *testing.B) {
	r := training(b)
	for _, samples := range []int{1_300_000, 13_000_000} {
		b.Run(fmt.Sprint(samples), func(b *testing.B) {
			for b.Loop() {
				l, err := New(r, copies(samples), Options{Shuffle: true, Cache: CacheEncoded})
				require.NoError(b, err)
				for _, err := range l.Batches(b.Context()) {
					require.NoError(b, err)
					break
				}
			}
		})
	}
}

// BenchmarkBuckets races five sizes against one of as many pixels.
func BenchmarkBuckets(b *testing.B) {
	source, opts := photos(b), Options{BatchSize: 8, Shuffle: true}
	race(b, 512,
		loading(b, "fixed", parse(b, "steps: [resize: {size: [256, 256], antialias: true}]"), source, opts),
		loading(b, "buckets", parse(b, "steps: [bucket: {sizes: [[256, 256], [224, 288], [288, 224], [192, 320], [320, 192]]}]"), source, opts))
}
