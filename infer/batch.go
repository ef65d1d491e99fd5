package infer

import (
	"context"
	"slices"
	"time"

	"github.com/fixpix/fixpix/augment"
)

// patience is how long finished rows wait for a slow image in their batch. After that they
// are copied out, and go without it.
const patience = 25 * time.Millisecond

// A batch is rows that callers are filling. The batcher's lock guards its fields.
//
// It starts with memory for the rows that are likely. Rows cannot move while they are written,
// so one that does not fit brings a larger buffer, to which the earlier ones move when it is sent.
type batch struct {
	buffers []*buffer // the largest last
	taken   int       // rows handed out, holes included
	holes   []int     // rows whose images failed
	writers int       // rows being written
	ready   []*call   // rows written, and not yet sent

	sealed   chan struct{} // closed when it takes no more images
	progress chan struct{} // signalled when a writer finishes
}

// A call is the row of one request, or of one of its crops.
type call struct {
	buffer *buffer
	row    int
	extent augment.Extent // if there are several budgets
	gone   bool           // the caller no longer waits; under the batcher's lock, as flight is
	flight *flight        // once it is being sent

	result *Result
	err    error
	done   chan struct{}
}

// reserve returns some rows of the open batch, which it opens if need be: as many as are wanted, or as it has.
func (b *Batcher) reserve(ctx context.Context, wanted int) (t *batch, calls []*call, err error) {
	b.mu.Lock()
	for b.open == nil && b.room == 0 {
		vacancy := b.vacancy
		b.mu.Unlock()
		if _, err := await(ctx, b, vacancy); err != nil {
			return nil, nil, err
		}
		b.mu.Lock()
	}
	defer b.mu.Unlock()
	if b.open == nil {
		deadline := time.NewTimer(b.opts.Delay)
		b.open = &batch{sealed: make(chan struct{}), progress: make(chan struct{}, 1)}
		b.room--
		b.running.Add(1)
		go b.dispatch(b.open, deadline)
	}
	for t = b.open; b.open == t && len(calls) < wanted; {
		c := &call{done: make(chan struct{})}
		if last := len(t.holes) - 1; last >= 0 {
			c.row, t.holes = t.holes[last], t.holes[:last]
		} else {
			c.row = t.taken
			t.taken++
		}
		c.buffer = b.bufferFor(t, c.row, wanted-len(calls))
		c.buffer.dirty = max(c.buffer.dirty, c.row+1)
		if t.writers++; t.taken == b.opts.MaxSize && len(t.holes) == 0 {
			b.seal(t)
		}
		calls = append(calls, c)
	}
	return t, calls, nil
}

// bufferFor returns memory that has a row of the batch, the first of some. It starts with its share of the requests
// under way, or twice the last batch's rows, but never more than all. The caller holds the lock.
func (b *Batcher) bufferFor(t *batch, row, wanted int) *buffer {
	if len(t.buffers) == 0 {
		likely := max(b.stats.Pending/b.opts.InFlight, 2*b.lastRows)
		t.buffers = append(t.buffers, b.buffers.take(max(min(likely, b.stats.Pending), wanted)))
	} else if row == t.largest().Len() {
		t.buffers = append(t.buffers, b.buffers.take(max(b.lastRows, row+wanted)))
	}
	return t.largest()
}

func (t *batch) largest() *buffer { return t.buffers[len(t.buffers)-1] }

// seal stops a batch from taking images. The caller holds the lock.
func (b *Batcher) seal(t *batch) {
	if b.open == t {
		b.open, b.lastRows = nil, t.taken
		close(t.sealed)
	}
}

// finish ends the writing of a row.
func (b *Batcher) finish(t *batch, c *call, filled bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t.writers--; filled {
		t.ready = append(t.ready, c)
	} else {
		t.holes = append(t.holes, c.row)
	}
	select {
	case t.progress <- struct{}{}:
	default:
	}
}

// dispatch sees a batch through, from its first row to its last answer.
func (b *Batcher) dispatch(t *batch, deadline *time.Timer) {
	defer b.running.Done()
	b.fill(t, deadline)
	done := b.sendReady(t)
	b.mu.Lock()
	b.room++ // even if slow images still hold the buffer, for there are only so many workers
	close(b.vacancy)
	b.vacancy = make(chan struct{})
	b.mu.Unlock()
	for !done {
		<-t.progress
		done = b.sendReady(t)
	}
}

// fill returns once the batch is sealed: when it is full, or is due and could be sent.
func (b *Batcher) fill(t *batch, deadline *time.Timer) {
	defer deadline.Stop()
	select {
	case <-t.sealed:
		return
	case <-deadline.C:
	case <-b.closing:
	}
	select {
	case <-t.sealed:
	case b.flights <- struct{}{}:
		<-b.flights
	}
	b.mu.Lock()
	b.seal(t)
	b.mu.Unlock()
}

// awaitWriters waits, within patience, for a sealed batch's rows to be written.
func (b *Batcher) awaitWriters(t *batch) {
	var timeout <-chan time.Time
	for {
		b.mu.Lock()
		writers := t.writers
		b.mu.Unlock()
		if writers == 0 {
			return
		}
		if timeout == nil {
			timeout = time.After(patience)
		}
		select {
		case <-t.progress:
		case <-timeout:
			return
		}
	}
}

// sendReady has the rows that are written answered, and reports whether they were the last.
func (b *Batcher) sendReady(t *batch) (done bool) {
	b.awaitWriters(t)
	b.flights <- struct{}{}
	defer func() { <-b.flights }()
	ctx, cancel := context.WithCancel(b.alive)
	defer cancel()

	b.mu.Lock()
	calls := slices.DeleteFunc(t.ready, func(c *call) bool { return c.gone })
	t.ready, done = nil, t.writers == 0
	if len(calls) == 0 {
		if done {
			b.buffers.put(t.buffers...)
		}
		b.mu.Unlock()
		return done
	}
	f := &flight{calls: calls, waiting: len(calls), cancel: cancel, buffer: t.largest(), size: b.opts.padded(len(calls))}
	if !done {
		f.buffer = b.buffers.take(len(calls))
	}
	for _, c := range calls {
		c.flight = f
	}
	b.stats.Batches++
	b.stats.Rows += int64(len(calls))
	b.stats.Padding += int64(f.size - len(calls))
	b.mu.Unlock()

	if f.pack(); done {
		b.buffers.put(t.buffers[:len(t.buffers)-1]...)
	}
	b.fly(ctx, f)
	return done
}
