package loader

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/testkit/property"
)

func loaderWith(t *testing.T, text string, source dataset.Source, opts Options) *Loader {
	t.Helper()
	l, err := New(parse(t, text), source, opts)
	require.NoError(t, err)
	return l
}

// nextEpoch returns the samples of a loader's next loop, in order.
func nextEpoch(t *testing.T, l *Loader) []int {
	t.Helper()
	return indicesOf(validRows(all(t, l)))
}

func sorted(indices []int) []int { return slices.Sorted(slices.Values(indices)) }

// randomStickyRun is randomRun for several sticky hosts, with a recipe that may have views.
func randomStickyRun(random *rand.Rand) (text string, source *funcSource, opts Options) {
	source, opts = randomRun(random)
	opts.Sticky, opts.Shard.Count = true, 2+random.IntN(4)
	opts.Drop = opts.Drop && source.n >= opts.BatchSize*opts.Shard.Count
	return fmt.Sprintf("views: %d\n%s", 1+random.IntN(3), randomSteps), source, opts
}

func TestStickyHostsKeepTheirSamplesAndGiveEachOnceAnEpoch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range property.Trials(200) {
		text, source, opts := randomStickyRun(random)
		left := map[row]bool{} // a row's bytes tell its epoch and view
		for _, r := range validRows(all(t, loaderWith(t, text, source, Options{Seed: opts.Seed, Epochs: opts.Epochs}))) {
			left[r] = true
		}
		owners, states := map[int]int{}, map[string]bool{}
		for opts.Shard.Index = range opts.Shard.Count {
			l := loaderWith(t, text, source, opts)
			steps, batches := l.Remaining(), all(t, l)
			require.Len(t, batches, int(steps), "%+v", opts)
			states[string(l.State())] = true // which counts the steps
			rows := validRows(batches)
			for _, r := range rows {
				owner, seen := owners[r.index]
				require.True(t, left[r] && (!seen || owner == opts.Shard.Index), "%+v", opts)
				owners[r.index] = opts.Shard.Index
				delete(left, r)
			}
			if opts.Drop {
				require.Len(t, rows, len(batches)*opts.BatchSize, "%+v", opts)
			} else if opts.Endless {
				require.True(t, slices.Equal(rows, slices.Concat(batches...)[:len(rows)]), "padding comes only at the end: %+v", opts)
			}
		}
		require.Len(t, states, 1, "%+v", opts)
		if opts.Drop {
			require.Less(t, len(left), opts.Epochs*opts.Shard.Count*(opts.BatchSize+3), "%+v", opts)
		} else {
			require.Empty(t, left, "%+v", opts)
		}
	}
}

func TestStickyRunResumesWithAnyBatchSize(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range property.Trials(200) {
		text, source, opts := randomStickyRun(random)
		opts.Shard.Index = random.IntN(opts.Shard.Count)
		want := all(t, loaderWith(t, text, source, opts))
		before, after := loaderWith(t, text, source, opts), loaderWith(t, text, source, opts)
		got := slices.Clip(take(t, before, random.IntN(len(want)+1)))
		require.NoError(t, after.Restore(before.State()))
		require.Equal(t, want, append(got, all(t, after)...), "%+v", opts)
		if opts.Drop {
			continue
		}
		opts.BatchSize = 1 + random.IntN(7)
		after = loaderWith(t, text, source, opts)
		if err := after.Restore(before.State()); err != nil {
			require.ErrorContains(t, err, "partway through a sample's")
			continue
		}
		require.Equal(t, validRows(want), validRows(append(got, all(t, after)...)), "%+v", opts)
	}
}

func TestStickyStateIsRefusedWhereSharesWouldDiffer(t *testing.T) {
	opts := Options{Shuffle: true, Sticky: true, Shard: Shard{Count: 2}}
	state := newLoader(t, copies(11), opts).State()
	for now, change := range map[string]func(*Options){
		"shuffled":                      func(o *Options) { o.Sticky = false },
		"shuffled, sticky, on 3 shards": func(o *Options) { o.Shard.Count = 3 },
		"shuffled, sticky, on 2 shards, endless for 4 epochs": func(o *Options) { o.Endless, o.Epochs = true, 4 },
	} {
		other := opts
		change(&other)
		l := newLoader(t, copies(11), other)
		require.ErrorContains(t, l.Restore(state), fmt.Sprintf(`the order was "shuffled, sticky, on 2 shards", and is now %q`, now))
		assert.Error(t, newLoader(t, copies(11), opts).Restore(l.State()))
	}
}

func TestStickyChangesNothingOnOneHost(t *testing.T) {
	plain, sticky := newLoader(t, copies(20), Options{Shuffle: true}), newLoader(t, copies(20), Options{Shuffle: true, Sticky: true})
	assert.Equal(t, all(t, plain), all(t, sticky))
	assert.Equal(t, plain.State(), sticky.State())
}

func TestStickySharesAreFair(t *testing.T) {
	const samples, hosts, classes = 16000, 8, 4
	for _, c := range []struct {
		opts  Options
		files []int
		slack float64 // of a class's count
	}{
		{Options{}, nil, 0.2},
		{Options{Shuffle: true}, nil, 0.2},
		{Options{Shuffle: true, ShuffleWindow: samples}, nil, 0.7},
		{Options{Shuffle: true, ShuffleWindow: 100}, slices.Repeat([]int{25}, samples/25), 0.7},
		{Options{Shuffle: true, ShuffleWindow: 100}, []int{samples}, 2}, // 8 runs
	} {
		for host := range hosts {
			c.opts.Sticky, c.opts.Shard = true, Shard{host, hosts}
			_, s, err := newOrder(samples, c.files, &c.opts)
			require.NoError(t, err)
			var inRuns, inTurns [classes]int // if the source is sorted by class, and if it goes round them
			for nth := range s.len() {
				index := s.index(nth)
				require.Equal(t, nth, s.nth(index))
				inRuns[index*classes/samples]++
				inTurns[index%classes]++
			}
			for _, n := range append(inRuns[:], inTurns[:]...) {
				assert.InEpsilon(t, samples/hosts/classes, n, c.slack, "%+v", c.opts)
			}
		}
	}
}

func TestStickyHostsShuffleApart(t *testing.T) {
	opts := Options{Shuffle: true, Sticky: true, Shard: Shard{Count: 2}}
	var groups [2][]int
	for opts.Shard.Index = range 2 {
		for _, index := range nextEpoch(t, newLoader(t, copies(60), opts)) {
			groups[opts.Shard.Index] = append(groups[opts.Shard.Index], index/2)
		}
	}
	assert.NotEqual(t, groups[0], groups[1], "a step would hold neighbours in the source")
}

func TestStickyDropVariesByEpoch(t *testing.T) {
	for _, window := range []int{0, 4} {
		l := newLoader(t, copies(45), Options{BatchSize: 4, Shuffle: true, ShuffleWindow: window, Drop: true, Sticky: true, Shard: Shard{0, 4}})
		seen := map[int]int{}
		for range 30 {
			epoch := nextEpoch(t, l)
			require.Len(t, epoch, 8)
			for _, index := range epoch {
				seen[index]++
			}
		}
		assert.Len(t, seen, 12)
		assert.Less(t, slices.Max(slices.Collect(maps.Values(seen))), 30)
	}
}

func TestStickyWithoutShuffleKeepsTheSourcesOrderForEverySeed(t *testing.T) {
	opts := Options{Sticky: true, Shard: Shard{1, 3}}
	first := nextEpoch(t, newLoader(t, copies(50), opts))
	assert.IsIncreasing(t, first)
	opts.Seed = 9
	assert.Equal(t, first, nextEpoch(t, newLoader(t, copies(50), opts)))
}

func TestStickyWindowKeepsAHostToFewFilesAtATime(t *testing.T) {
	source := copies(800)
	source.about.Files = slices.Repeat([]int{20}, 40)
	l := newLoader(t, source, Options{Shuffle: true, ShuffleWindow: 40, Sticky: true, Shard: Shard{1, 4}})
	first, second := nextEpoch(t, l), nextEpoch(t, l)
	assert.Equal(t, sorted(first), sorted(second))
	assert.NotEqual(t, sorted(first[:40]), sorted(second[:40]), "the files come in another order")
	for window := range slices.Chunk(slices.Concat(first, second), 40) {
		files := map[int]bool{}
		for _, index := range window {
			files[index/20] = true
		}
		assert.Len(t, files, 2)
	}
}

func TestEachOfEightStickyHostsHitsItsCacheInTheSecondEpoch(t *testing.T) {
	source := mixed(t, 83)
	for _, opts := range []Options{{Cache: CacheEncoded}, {Cache: CachePacked}, {Cache: CacheDecoded, ShuffleWindow: 8}} {
		for host := range 8 {
			var reads atomic.Int64
			opts.BatchSize, opts.Shuffle, opts.Sticky, opts.Shard = 4, true, true, Shard{host, 8}
			l := loaderWith(t, randomSteps+"  - mix_up: {}\n", counting(source, &reads), opts)
			share := nextEpoch(t, l)
			reads.Store(0)
			assert.NotEqual(t, share, nextEpoch(t, l))
			assert.Zero(t, reads.Load())
			s := l.Stats()
			assert.EqualValues(t, len(share), s.CacheHits)
			assert.Contains(t, s.String(), "hit rate after the first epoch is 100.0%")
			assert.NoError(t, s.CacheAdvice)
		}
	}
}

func TestReadsAheadIntoTheNextEpochReadNoSampleTwice(t *testing.T) {
	var reads atomic.Int64
	slow := hooked(mixed(t, 40), func(context.Context, int) error {
		reads.Add(1)
		time.Sleep(5 * time.Millisecond)
		return nil
	})
	l := newLoader(t, slow, Options{BatchSize: 4, Epochs: 3, Shuffle: true, Sticky: true, Shard: Shard{1, 4}, Cache: CacheEncoded, Workers: 4})
	all(t, l)
	assert.EqualValues(t, 10, reads.Load())
	assert.EqualValues(t, 20, l.Stats().CacheHits)
}

func TestStickyPartnersAreOthersOfTheShare(t *testing.T) {
	source := mixed(t, 23)
	for i := range source {
		source[i].Label = augment.Const(i)
	}
	for _, mix := range []string{"mix_up: {}", "cut_mix: {}", "mosaic: {size: [16, 16]}\n  - mix_up: {}"} {
		for _, window := range []int{0, 4} {
			opts := Options{BatchSize: 4, Epochs: 20, Shuffle: true, ShuffleWindow: window, Sticky: true, Shard: Shard{2, 3}}
			met := map[int]bool{}
			for b, err := range loaderWith(t, "views: 2\n"+randomSteps+"  - "+mix, source, opts).Batches(t.Context()) {
				require.NoError(t, err)
				indexes, err := augment.Values[int64](b, "partner_index")
				require.NoError(t, err)
				labels, err := augment.Values[int32](b, "partner_label")
				require.NoError(t, err)
				for i, index := range indexes {
					require.EqualValues(t, labels[i], index)
					if index >= 0 {
						require.NotEqual(t, b.Indexes()[i*b.Len()/len(indexes)], index)
						met[int(index)] = true
					}
				}
			}
			opts.Epochs = 1
			assert.ElementsMatch(t, nextEpoch(t, newLoader(t, source, opts)), slices.Collect(maps.Keys(met)))
		}
	}
}

func TestStickyErrorNamesThePartnerByItsIndex(t *testing.T) {
	opts := Options{Sticky: true, Shard: Shard{1, 4}, Workers: 1}
	share := nextEpoch(t, newLoader(t, copies(8), opts))
	source := hooked(copies(8), func(_ context.Context, i int) error {
		if i == share[1] {
			return dataset.ErrStorage
		}
		return nil
	})
	_, err := firstError(t.Context(), loaderWith(t, randomSteps+"  - mix_up: {}\n", source, opts))
	require.ErrorIs(t, err, dataset.ErrStorage)
	assert.Regexp(t, fmt.Sprintf(`^sample %d\b.*its partner, sample %d\b`, share[0], share[1]), err.Error())
}

func TestCacheAdviceNamesTheCure(t *testing.T) {
	source := mixed(t, 80)
	for want, opts := range map[string]Options{
		"each epoch: set Sticky":                            {Shard: Shard{0, 8}},
		"set Sticky, and if misses remain raise CacheBytes": {Shard: Shard{0, 8}, CacheBytes: 9000},
		"%; the cache is full: raise CacheBytes":            {Shard: Shard{0, 8}, CacheBytes: 9000, Sticky: true},
		"0.0%; the cache is full: raise CacheBytes":         {CacheBytes: 1},
	} {
		opts.Shuffle, opts.Cache = true, CacheEncoded
		l := newLoader(t, source, opts)
		rows := len(nextEpoch(t, l))
		assert.NotContains(t, l.Stats().String(), "cache", "the first epoch cannot hit")
		nextEpoch(t, l)
		s := l.Stats()
		assert.EqualValues(t, rows, s.CacheHits+s.CacheMisses)
		assert.Contains(t, s.String(), want)
	}
	l := newLoader(t, source, Options{Epochs: 2, Shuffle: true, Shard: Shard{0, 8}})
	all(t, l)
	assert.NotContains(t, l.Stats().String(), "cache", "there is none")
}
