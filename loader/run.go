package loader

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/clock"
)

// padding is the index of a row that has no sample.
const padding = -1

// An item names the sample and the view that go in one row, and holds how the row went.
type item struct {
	epoch, index, view int
	repeat             int // how many of the epoch's earlier slots the sample has
	lookup             lookup
	err                error
}

// A step is one batch, from when it is planned until the loop takes it.
type step struct {
	pipeline *augment.Pipeline // of its bucket
	rows     []item
	claimed  int          // rows that readers have claimed; guarded by the run
	unfilled atomic.Int64 // rows still to be written
	after    position
	earlier  []*step // those before it in the queue that began in an earlier epoch, if there is a cache

	admitted chan struct{} // closed once the batch may take memory
	done     chan struct{} // closed once every row is written
	acquire  sync.Once
	batch    *augment.Batch
}

// endOfViews returns the end of the rows, from first on, that are views of one sample and can share its read.
func (s *step) endOfViews(first int) int {
	end, it := first+1, &s.rows[first]
	for end < len(s.rows) && s.rows[end].view > s.rows[end-1].view && s.rows[end].index == it.index && s.rows[end].epoch == it.epoch {
		end++
	}
	return end
}

// A run is one loop over a loader's batches. Readers claim rows in order and fill them in
// any order, and the loop takes the steps in order.
type run struct {
	*Loader
	ctx     context.Context
	cancel  context.CancelFunc
	idle    chan *worker
	wait    sync.WaitGroup
	crowded bool // the workers take every core

	readAheadBytes       func() int64 // the budget for the files that readers hold
	slowReads, slowBytes atomic.Int64 // of the reads that have asked for more readers
	slowTime             atomic.Int64 // what recent reads took beyond slowRead each; see stayAhead

	mu        sync.Mutex
	queue     []*step // planned and not yet taken; the first Prefetch are admitted
	filling   int     // the first of them that may have rows to claim
	next      position
	unplanned int64 // steps
	readers   int
}

func startRun(ctx context.Context, l *Loader) *run {
	r := &run{Loader: l, idle: make(chan *worker, len(l.workers)), next: l.now()}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.crowded = len(l.workers) >= runtime.GOMAXPROCS(0)
	r.unplanned = l.course.steps(r.next)
	for _, w := range l.workers {
		r.idle <- w
	}
	r.readAheadBytes = sync.OnceValue(func() int64 { return readAheadBudget(memoryLimits()) })
	l.budget.Renew()
	r.growTo(len(l.workers))
	return r
}

// stop ends the readers, and hands back the batches that were not taken.
func (r *run) stop() {
	r.cancel()
	r.wait.Wait()
	for _, s := range r.queue {
		s.batch.Release()
	}
	r.queue = nil
}

// plan adds the next step to the queue, if there is one.
func (r *run) plan() bool {
	if r.unplanned == 0 {
		return false
	}
	s := &step{
		rows:     make([]item, r.opts.BatchSize),
		after:    r.course.after(r.next),
		admitted: make(chan struct{}),
		done:     make(chan struct{}),
	}
	s.unfilled.Store(int64(len(s.rows)))
	r.course.fill(s, r.next)
	for _, before := range r.queue {
		if r.opts.Cache == CacheNone || before.rows[0].epoch >= s.rows[0].epoch {
			break
		}
		s.earlier = append(s.earlier, before)
	}
	if len(r.queue) < r.opts.Prefetch {
		close(s.admitted)
	}
	r.queue, r.next = append(r.queue, s), s.after
	r.unplanned--
	return true
}

// claim returns the next rows that no reader has, which are one sample's, or a nil step if there are none.
// While the samples are in memory it returns those of several, until it has most rows.
func (r *run) claim(most int) (s *step, first, end int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.filling == len(r.queue) && !r.plan() {
		return nil, 0, 0
	}
	s = r.queue[r.filling]
	first = s.claimed
	s.claimed = s.endOfViews(first)
	if r.inMemory(s.rows[first].index) {
		for s.claimed < min(first+most, len(s.rows)) && r.inMemory(s.rows[s.claimed].index) {
			s.claimed = s.endOfViews(s.claimed)
		}
	}
	if s.claimed == len(s.rows) {
		r.filling++
	}
	return s, first, s.claimed
}

// take waits for the next step to be finished. It returns nil after the last.
func (r *run) take() (*step, error) {
	r.mu.Lock()
	if len(r.queue) == 0 && !r.plan() {
		r.mu.Unlock()
		return nil, nil
	}
	s := r.queue[0]
	r.mu.Unlock()

	start := clock.Now()
	r.await(s.done)
	r.meter.waiting.since(start)
	// A read that was cancelled must not pass for a bad sample.
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	s.earlier = nil // or each step would keep all before it alive
	r.queue[0], r.queue = nil, r.queue[1:]
	r.filling--
	if len(r.queue) >= r.opts.Prefetch {
		close(r.queue[r.opts.Prefetch-1].admitted)
	}
	return s, nil
}

// awaitEarlierRead waits for a sample that an earlier epoch is still bringing into the cache, which spares reading it twice.
func (r *run) awaitEarlierRead(s *step, index int) {
	if len(s.earlier) == 0 || r.cache.Get(index) != nil {
		return
	}
	for _, before := range s.earlier {
		for i := range before.rows {
			if before.rows[i].index == index {
				r.await(before.done)
				return
			}
		}
	}
}

// await waits until event is closed or the run is cancelled, and reports whether it had to.
func (r *run) await(event <-chan struct{}) (waited bool) {
	select {
	case <-event:
		return false
	default:
	}
	select {
	case <-event:
	case <-r.ctx.Done():
	}
	return true
}
