// Package loader turns a data set into a stream of augmented batches of one shape, or of one for each bucket.
//
// It orders and shards the samples, reads ahead, spreads the work over cores, caches,
// and resumes where it stopped. A sample's bytes depend on the recipe, the seed, the
// epoch and its position in the source, and on nothing else, but that a sticky host mixes it
// with partners from its own share, and that weights may repeat it with other draws.
package loader

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/cache"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// A Loader makes batches of a source. Its methods may be called from any goroutine,
// but there is one loop over its batches at a time. Between loops it holds only memory.
type Loader struct {
	series // of the whole source

	opts    Options
	recipe  recipe.Recipe
	source  dataset.Source
	pool    *augment.Pool
	course  course
	unsized []int // as in a sorting
	cache   cache.Cache
	budget  *cache.Budget
	workers []*worker
	origin  origin
	meter   meter
	skips   skipRecord
	looping atomic.Bool

	lostBoxes []string // the arrays that count them

	mu       sync.Mutex
	position position // of the next batch to hand over
}

// New returns a loader at the start of an epoch. r comes from [recipe.Load], or from
// [recipe.New] for a pipeline written in Go. For a recipe with buckets, it finds every image's size.
func New(r *recipe.Recipe, source dataset.Source, opts Options) (*Loader, error) {
	return NewContext(context.Background(), r, source, opts)
}

// NewContext is [New], and gives up when ctx ends. The loader outlives ctx.
func NewContext(ctx context.Context, r *recipe.Recipe, source dataset.Source, opts Options) (*Loader, error) {
	switch {
	case r == nil || source == nil:
		return nil, errors.New("a loader needs a recipe and a source")
	case source.Len() < 1:
		return nil, errors.New("the source has no samples")
	}
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	description := dataset.Describe(source)
	opts.Shuffle = opts.Shuffle || opts.ShuffleWindow > 0 || opts.EpochLength > 0 || description.Weights != nil
	l := &Loader{opts: opts, recipe: *r, source: source}
	built := *r
	built.Output.Epoch = r.Output.Epoch || opts.Endless
	if l.pipeline, err = built.Build(); err != nil {
		return nil, err
	}
	if r.Targets.Boxes != nil {
		l.lostBoxes = lostBoxArrays(l.pipeline)
	}
	if l.pool, err = l.pipeline.NewPool(opts.BatchSize); err != nil {
		return nil, err
	}
	l.pool.Allocate = opts.Allocate
	if set, opened := source.(*dataset.Set); opened {
		if err := set.Check(ctx, l.pipeline.Needs(r.Targets)); err != nil {
			return nil, err
		}
	}
	if err := l.arrange(ctx, r, description); err != nil {
		return nil, err
	}
	if err := l.fitMemory(); err != nil {
		return nil, err
	}
	if err := l.makeCache(); err != nil {
		return nil, err
	}
	for range opts.Workers {
		l.workers = append(l.workers, newWorker(l, r))
	}
	if err := l.SeekEpoch(opts.StartEpoch); err != nil {
		return nil, setting.Errorf("%v: %w", setting.Flag("StartEpoch", "start-epoch", ""), err)
	}
	return l, nil
}

// arrange settles the run's course, and its origin.
func (l *Loader) arrange(ctx context.Context, r *recipe.Recipe, source dataset.Description) error {
	if err := l.series.arrange(source, cmp.Or(l.opts.EpochLength, source.Samples), &l.opts); err != nil {
		return err
	}
	l.course, l.origin = &l.series, newOrigin(r, source, l.quota, &l.opts)
	if l.pipeline.Buckets() != nil {
		return l.arrangeBuckets(ctx, source)
	}
	return l.schedule.checkAnyStep(&l.opts)
}

func (l *Loader) makeCache() error {
	kind, err := cache.Lookup(string(l.opts.Cache))
	if err != nil {
		return err
	}
	l.budget = cache.Fixed(l.opts.CacheBytes)
	if l.opts.CacheBytes == 0 && l.opts.Cache != CacheNone {
		l.budget = cache.Following(l.cacheLimits)
	}
	l.cache = l.newCache(kind)
	if l.share != nil {
		l.cache = shareCache{l.cache, l.share}
	}
	return nil
}

// reach returns how many samples this host may ever read.
func (l *Loader) reach() int {
	if l.share != nil {
		return l.share.len()
	}
	return l.source.Len()
}

// Pipeline returns the pipeline that the recipe describes.
func (l *Loader) Pipeline() *augment.Pipeline { return l.pipeline }

// Specs describes the arrays of every batch. With [augment.Pipeline.Buckets] they are the
// largest's: [augment.Pipeline.InBuckets] has each one's.
func (l *Loader) Specs() []augment.Spec { return l.pipeline.Specs(l.opts.BatchSize) }

// Remaining returns how many batches a loop that started now would get, or -1 if they
// would never end.
func (l *Loader) Remaining() int64 {
	if l.opts.Endless && l.opts.Epochs == 0 {
		return -1
	}
	return l.course.steps(l.now())
}

func (l *Loader) now() position {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.position
}

func (l *Loader) moveTo(p position) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.position = p
}

var errLooping = errors.New("a loop over the loader's batches is still running")

// Batches yields the batches from where the last loop stopped. Release each to have its
// memory reused; one that is kept is never overwritten.
//
// An error ends the loop, and takes the place of the batch that it spoilt, which the
// next loop tries again. It is the context's, or an [*augment.SampleError], which
// [ErrAllSkipped] may come with. However the loop ends, its goroutines have ended too.
func (l *Loader) Batches(ctx context.Context) iter.Seq2[*augment.Batch, error] {
	return func(yield func(*augment.Batch, error) bool) {
		if !l.looping.CompareAndSwap(false, true) {
			yield(nil, errLooping)
			return
		}
		defer l.looping.Store(false)
		defer l.meter.loop()()
		r := startRun(ctx, l)
		defer r.stop()
		for {
			s, err := r.take()
			if err == nil && s == nil {
				return
			}
			if err == nil {
				err = l.handOver(ctx, s)
			}
			if err != nil {
				r.stop()
				yield(nil, err)
				return
			}
			if !yield(s.batch, nil) {
				return
			}
		}
	}
}

// handOver counts a finished step as taken. If it cannot be, its batch is released.
func (l *Loader) handOver(ctx context.Context, s *step) error {
	taken, err := l.count(s)
	if err == nil {
		err = l.checkAnyIsGood(ctx, s, taken)
	}
	if err != nil {
		s.batch.Release()
		return err
	}
	l.meter.add(taken)
	l.moveTo(s.after)
	return nil
}

// count returns a finished step's counts, or its first fault that is not skipped.
func (l *Loader) count(s *step) (Stats, error) {
	taken := Stats{Batches: 1}
	warm := l.cacheIsWarm()
	for i := range s.rows {
		switch row := &s.rows[i]; {
		case row.err != nil:
			row.err = l.checkStale(row)
			if l.opts.Skip == nil || errors.Is(row.err, dataset.ErrStorage) || !errors.As(row.err, &l.skips.latest) {
				return taken, row.err
			}
			l.opts.Skip(l.skips.latest)
			taken.Skipped++
		case row.index != padding:
			taken.Samples++
			if warm {
				taken.countLookup(row.lookup)
			}
		}
	}
	for _, name := range l.lostBoxes {
		lost, err := augment.Values[int32](s.batch, name)
		if err != nil {
			return taken, err
		}
		for _, n := range lost {
			taken.BoxesLost += int64(n)
		}
	}
	return taken, nil
}

// lostBoxArrays returns the names of the arrays that count the boxes which did not fit.
func lostBoxArrays(p *augment.Pipeline) (names []string) {
	branches := p.Branches()
	if len(branches) == 0 {
		branches = []augment.BranchInfo{{}} // whose arrays have their plain names
	}
	for _, b := range branches {
		names = append(names, b.ArrayName("boxes_lost"))
	}
	return names
}

// key returns the key of a sample's draws. A repeat has a seed of its own.
func (l *Loader) key(it item) rng.Key {
	key := rng.Key{Seed: l.opts.Seed, Epoch: it.epoch, Index: it.index, View: it.view}
	if it.repeat > 0 {
		seeds := rng.Key{Seed: key.Seed, Index: it.repeat}.Stream(repeatsStream)
		key.Seed = int64(seeds.Uint64())
	}
	return key
}

var repeatsStream = rng.StreamID{}.Child("repeats", 0)
