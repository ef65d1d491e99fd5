package loader

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/testkit/property"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

func weighted(source dataset.Source, weights []float64, files ...int) *funcSource {
	return &funcSource{n: source.Len(), read: source.Read, about: dataset.Description{Weights: weights, Files: files}}
}

func randomWeights(random *rand.Rand, n int) []float64 {
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = []float64{0, 1, random.Float64(), 10 * random.ExpFloat64()}[random.IntN(4)]
	}
	weights[random.IntN(n)]++
	return weights
}

func dueOf(weights []float64, slots int) (due []float64) {
	var total float64
	for _, w := range weights {
		total += w
	}
	for _, w := range weights {
		due = append(due, w/total*float64(slots))
	}
	return due
}

func TestQuotasRoundEachDueAndKeepItsMean(t *testing.T) {
	const epochs = 1500
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		n, slots := 1+random.IntN(30), 1+random.IntN(50)
		weights := randomWeights(random, n)
		q, err := newQuota(dataset.Description{Samples: n, Weights: weights}, slots, &Options{Shuffle: true, Seed: random.Int64()})
		require.NoError(t, err)
		due, totals := dueOf(weights, slots), make([]int, n)
		for epoch := range epochs {
			counts := make([]int, n)
			for slot := range slots {
				index, repeat := q.sample(epoch, slot)
				if repeat != counts[index] || q.before(epoch, index) != slot-repeat {
					t.Fatalf("slot %d is repeat %d of sample %d, after %d", slot, repeat, index, counts[index])
				}
				counts[index]++
			}
			for i, count := range counts {
				if totals[i] += count; math.Abs(float64(count)-due[i]) >= 1 {
					t.Fatalf("sample %d came %d times, and is due %v", i, count, due[i])
				}
			}
		}
		for i, total := range totals {
			_, p := math.Modf(due[i])
			require.InDelta(t, due[i]*epochs, total, 4.5*math.Sqrt(epochs*p*(1-p))+1)
		}
	}
}

// Taking every second sample from a random start would give an epoch of one class.
func TestQuotasIgnoreAPeriodInTheSource(t *testing.T) {
	q, err := newQuota(dataset.Description{Samples: 4000}, 2000, &Options{Shuffle: true})
	require.NoError(t, err)
	for epoch := range 20 {
		odd := 0
		for slot := range q.slots {
			index, _ := q.sample(epoch, slot)
			odd += index % 2
		}
		require.InDelta(t, 1000, odd, 4.5*math.Sqrt(2000)/2)
	}
}

func TestWeightedEpochsAreTheSameOnAnyHostsAndResume(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range property.Trials(40) {
		n, views := 4+random.IntN(20), 1+random.IntN(2)
		weights := randomWeights(random, n)
		source := weighted(mixed(t, n), weights, [][]int{nil, {1, 0, n - 3, 2}}[random.IntN(2)]...)
		r := parse(t, fmt.Sprintf("views: %d\n%s%s", views, randomSteps, []string{"", "  - mix_up: {}\n"}[random.IntN(2)]))
		plain := Options{Shuffle: true, Seed: random.Int64(), Epochs: 2, EpochLength: 1 + random.IntN(40)}
		build := func(opts Options) *Loader {
			l, err := New(r, source, opts)
			require.NoError(t, err)
			return l
		}
		want := validRows(all(t, build(plain)))
		require.Len(t, want, 2*plain.EpochLength*views)
		sums, counts := map[string]bool{}, make([]float64, n)
		for _, row := range want {
			sums[row.sum] = true
			counts[row.index] += 0.5 / float64(views)
		}
		require.Len(t, sums, len(want), "a repeat has draws of its own")
		require.InDeltaSlice(t, dueOf(weights, plain.EpochLength), counts, 1)

		opts := plain
		opts.BatchSize, opts.Shard.Count, opts.ShuffleWindow = 1+random.IntN(6), 1+random.IntN(3), random.IntN(2)*(1+random.IntN(9))
		opts.Endless, opts.Cache = random.IntN(2) == 0, []Cache{CacheNone, CacheEncoded, CachePacked, CacheDecoded}[random.IntN(4)]
		var got []row
		steps := build(opts).Remaining()
		for opts.Shard.Index = range opts.Shard.Count {
			whole := all(t, build(opts))
			require.Len(t, whole, int(steps))
			got = append(got, validRows(whole)...)

			first, second, stop := build(opts), build(opts), random.IntN(len(whole))
			take(t, first, stop)
			require.NoError(t, second.Restore(first.State()))
			require.Equal(t, whole[stop:], all(t, second))
		}
		require.ElementsMatch(t, want, got)
	}
}

func TestPartnersAreDrawnByWeight(t *testing.T) {
	const slots = 4000
	weights := []float64{0, 6, 0, 3, 1}
	l, err := New(parse(t, randomSteps+"  - mix_up: {}\n"), weighted(copies(5), weights), Options{Shuffle: true, EpochLength: slots})
	require.NoError(t, err)
	counts := make([]float64, len(weights))
	for b, err := range l.Batches(t.Context()) {
		require.NoError(t, err)
		partners, err := augment.Values[int64](b, "partner_index")
		require.NoError(t, err)
		for _, index := range partners {
			counts[index]++
		}
	}
	for i, due := range dueOf(weights, slots) {
		require.InDelta(t, due, counts[i], 4.5*math.Sqrt(due))
	}
}

func TestEveryRepeatOfABadSampleIsSkipped(t *testing.T) {
	source := hooked(copies(3), func(_ context.Context, i int) error { return []error{nil, dataset.ErrBadSample, nil}[i] })
	var skipped []int
	opts := Options{Shuffle: true, EpochLength: 8, Skip: func(err *augment.SampleError) { skipped = append(skipped, err.Index) }}
	require.ElementsMatch(t, []int{0, 0, 2, 2}, indicesOf(validRows(all(t, newLoader(t, weighted(source, []float64{1, 2, 1}), opts)))))
	require.Equal(t, []int{1, 1, 1, 1}, skipped)
}

func TestAWeightedWindowKeepsFilesTogether(t *testing.T) {
	source := weighted(copies(40), append(slices.Repeat([]float64{3}, 10), slices.Repeat([]float64{1}, 30)...), 10, 10, 10, 10)
	var files []int
	for _, index := range indicesOf(validRows(all(t, newLoader(t, source, Options{Shuffle: true, ShuffleWindow: 5, EpochLength: 60})))) {
		files = append(files, index/10)
	}
	require.ElementsMatch(t, upTo(4), slices.Compact(files))
}

func TestWeightsAreRefusedWithTheReason(t *testing.T) {
	for want, c := range map[string]struct {
		weights []float64
		opts    Options
	}{
		"would not weigh the same": {[]float64{1, 2}, Options{Shuffle: true, Sticky: true, Shard: Shard{Count: 2}}},
		"3 weights for 2 samples":  {[]float64{1, 2, 3}, Options{Shuffle: true}},
		"weight 1 is NaN":          {[]float64{1, math.NaN()}, Options{Shuffle: true}},
		"weight 0 is -1":           {[]float64{-1, 2}, Options{Shuffle: true}},
		"add up to 0":              {[]float64{0, 0}, Options{Shuffle: true}},
		"add up to +Inf":           {[]float64{math.MaxFloat64, math.MaxFloat64}, Options{Shuffle: true}},
		"cannot have -1 samples":   {nil, Options{Shuffle: true, EpochLength: -1}},
	} {
		_, err := New(parse(t, randomSteps), weighted(copies(2), c.weights), c.opts)
		require.ErrorContains(t, err, want)
	}
}

func TestAStateKnowsItsWeights(t *testing.T) {
	build := func(length int, weights ...float64) *Loader {
		return newLoader(t, weighted(copies(2), weights), Options{Shuffle: true, EpochLength: length})
	}
	state := build(0, 1, 3).State()
	require.NoError(t, build(2, 2, 6).Restore(state))
	for _, other := range []*Loader{build(0), build(0, 3, 1), build(4, 1, 3)} {
		require.ErrorContains(t, other.Restore(state), "the order was")
	}
}

func TestWeightedMemoryDoesNotGrowWithTheEpochs(t *testing.T) {
	source := weighted(copies(1000), randomWeights(rand.New(rand.NewPCG(5, 6)), 1000), 400, 600)
	l := newLoader(t, source, Options{Shuffle: true, ShuffleWindow: 16})
	heapAfter := func(from, to int) int64 {
		for epoch := from; epoch < to; epoch++ {
			l.itemAt(epoch, int64(epoch%1000))
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools of other tests
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const epochs = 100_000
	before := heapAfter(0, 10)
	require.Less(t, heapAfter(10, epochs)-before, int64(epochs))
	runtime.KeepAlive(l)
}

func TestAnyEpochCanBeSought(t *testing.T) {
	for _, opts := range []Options{
		{},
		{Shuffle: true, Drop: true},
		{Shuffle: true, EpochLength: 30},
		{Shuffle: true, ShuffleWindow: 4, Sticky: true, Shard: Shard{1, 2}},
	} {
		opts.BatchSize = 3
		l := newLoader(t, mixed(t, 11), opts)
		var states [][]byte
		var epochs [][][]row
		for range 3 {
			states, epochs = append(states, l.State()), append(epochs, all(t, l))
		}
		for _, opts.StartEpoch = range []int{1, 0, 2} {
			require.NoError(t, l.SeekEpoch(opts.StartEpoch))
			for _, moved := range []*Loader{l, newLoader(t, mixed(t, 11), opts)} {
				require.Equal(t, states[opts.StartEpoch], moved.State())
				require.Equal(t, epochs[opts.StartEpoch], all(t, moved))
			}
		}
	}
	endless := Options{BatchSize: 3, Shuffle: true, Endless: true, Epochs: 3}
	l := newLoader(t, mixed(t, 11), endless)
	whole := validRows(all(t, l))
	require.NoError(t, l.SeekEpoch(1))
	require.Equal(t, whole[11:], validRows(all(t, l)))
	require.ErrorContains(t, l.SeekEpoch(3), "no epoch 3")
	require.ErrorContains(t, l.SeekEpoch(-1), "no epoch -1")

	endless.Sticky, endless.Shard = true, Shard{Count: 2}
	require.ErrorContains(t, newLoader(t, mixed(t, 11), endless).SeekEpoch(1), "shares of two sizes")
}

func TestAMixGivesItsPartnersExtras(t *testing.T) {
	source := mixed(t, 9)
	for i := range source {
		source[i].Extras = map[string]any{"id": []int{i, 2 * i}, "word": fmt.Sprint("w", i)}
	}
	r := parse(t, `targets:
  extras:
    - {name: id, dtype: int32, shape: [3], pad: -7}
    - {name: word, dtype: text, max_bytes: 2}
steps:
  - resize: {size: [8, 8]}
  - mosaic: {size: [8, 8]}
  - random_apply: {probability: 0.5, steps: [mix_up: {}]}
`)
	l, err := New(r, source, Options{BatchSize: 9})
	require.NoError(t, err)
	for b, err := range l.Batches(t.Context()) {
		require.NoError(t, err)
		partners, _ := augment.Values[int64](b, "partner_index")
		ids, err := augment.Values[int32](b, "partner_id")
		require.NoError(t, err)
		words := b.Arrays()[slices.IndexFunc(b.Arrays(), func(a augment.Array) bool { return a.Name == "partner_word" })]
		require.Equal(t, []int{9, 7, 2}, words.Shape)
		require.Contains(t, partners, int64(-1))
		for slot, index := range partners {
			id, word := []int32{int32(index), int32(2 * index), -7}, fmt.Sprint("w", index)
			if index < 0 {
				id, word = []int32{-7, -7, -7}, "\x00\x00"
			}
			require.Equal(t, id, ids[3*slot:][:3])
			require.Equal(t, word, string(words.Data[2*slot:][:2]))
		}
	}
}

func TestWeightsAWindowAndALengthImplyAShuffle(t *testing.T) {
	for _, c := range []struct {
		weights []float64
		opts    Options
	}{{[]float64{1, 2}, Options{}}, {nil, Options{ShuffleWindow: 8}}, {nil, Options{EpochLength: 5}}} {
		implied, err := New(parse(t, randomSteps), weighted(copies(2), c.weights), c.opts)
		require.NoError(t, err)
		c.opts.Shuffle = true
		asked, err := New(parse(t, randomSteps), weighted(copies(2), c.weights), c.opts)
		require.NoError(t, err)
		require.Equal(t, asked.State(), implied.State())
	}
}

func TestMakingALoaderCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := NewContext(ctx, recipe.New(augment.Bucket{Sizes: []raster.Size{{H: 4, W: 8}, {H: 8, W: 4}}}), copies(2), Options{})
	require.ErrorIs(t, err, context.Canceled)
}
