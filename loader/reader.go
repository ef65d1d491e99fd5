package loader

import (
	"runtime"
	"sync"
	"time"

	"github.com/fixpix/fixpix/dataset"
)

// A reader is a goroutine that claims rows, reads their sample, borrows a worker, and fills them.
//
// While the source is fast there is one reader for each worker, so a sample stays on one
// core and nothing is handed over or woken. A slow read that left a worker idle starts more
// readers, and a reader ends if its read was fast and it then had to queue for a worker, unless
// reads have of late been slow on average.

// A read is slow if it takes longer than this.
const slowRead = 100 * time.Microsecond

// Claiming a row, borrowing a worker and reading the clock cost much of what a tiny image
// does. So a reader claims several rows whose samples are in memory, if that many are this quick.
const (
	claimTime = 50 * time.Microsecond
	maxClaim  = 16
)

// nextClaim returns the most rows to claim after n that took so long. It doubles at most, since
// one quick row, such as padding or a bad sample, says little of those to come.
func nextClaim(n int, work time.Duration) int {
	quickEnough := int(time.Duration(n) * claimTime / max(work, 1))
	return min(quickEnough, 2*n, maxClaim)
}

// records keeps the buffers of readers that have ended.
var records = sync.Pool{New: func() any { return new(dataset.Record) }}

// readersFor returns twice the readers that would keep the workers busy if every sample were
// like one that took these times and has these bytes, as far as there is memory for their files.
func (r *run) readersFor(read, work time.Duration, bytes int) int {
	each := 2 + min(2*read/max(work, 1), maxReads)
	usual := r.slowBytes.Add(int64(bytes)) / r.slowReads.Add(1) // one small file says little of the rest
	return min(int(each)*len(r.workers), r.opts.Reads, int(r.readAheadBytes()/(max(int64(bytes), usual)+1)))
}

// stayAhead reports whether recent reads were slow on average, given one more. A source that fetches
// in blocks is fast for hundreds of samples, and then needs all its readers again.
func (r *run) stayAhead(read time.Duration) bool {
	const memory = time.Second
	owed := time.Duration(r.slowTime.Load())
	if owed == 0 && read <= slowRead {
		return false
	}
	owed = min(max(owed+read-slowRead, 0), memory)
	r.slowTime.Store(int64(owed)) // it does no harm if another reader's is lost
	return owed > 0
}

// growTo starts readers until there are n.
func (r *run) growTo(n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.readers < n {
		r.readers++
		r.wait.Add(1)
		go r.reader()
	}
}

// retire reports whether the calling reader is one too many, and must end.
func (r *run) retire() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.readers == len(r.workers) {
		return false
	}
	r.readers--
	return true
}

func (r *run) reader() {
	defer r.wait.Done()
	rec := records.Get().(*dataset.Record)
	defer records.Put(rec)
	defer rec.Reset()
	for most := 1; r.ctx.Err() == nil; {
		s, first, end := r.claim(most)
		if s == nil {
			return
		}
		work, needed := r.fill(s, first, end, rec)
		most = nextClaim(end-first, work)
		if s.unfilled.Add(int64(first-end)) == 0 {
			close(s.done)
			if r.crowded { // or the loop would get its batch only when a reader next blocks
				runtime.Gosched()
			}
		}
		if !needed && r.retire() {
			return
		}
	}
}

// fill writes the rows of a claim. It returns the worker's time, and whether the reader is still needed.
func (r *run) fill(s *step, first, end int, rec *dataset.Record) (work time.Duration, needed bool) {
	it, slow := &s.rows[first], false
	var in input
	if it.index != padding {
		r.awaitEarlierRead(s, it.index)
		in = r.read(r.ctx, it.index, rec)
		slow = in.took > slowRead
	}
	// Reads run ahead of the prefetched batches, which are too few to hide a bucket's latency.
	queued := r.await(s.admitted)
	var w *worker
	select {
	case w = <-r.idle:
	default:
		w, queued = <-r.idle, true
	}
	defer func() { r.idle <- w }()
	if r.ctx.Err() != nil {
		return 0, true
	}
	// Taking the memory this late finds the batch just released, which the CPU still caches.
	s.acquire.Do(func() { s.batch = r.pool.GetPadded(s.pipeline) })
	if it.index == padding {
		s.batch.Row(first).Clear()
		return 0, !queued
	}
	start := w.begin(r.ctx)
	next := s.endOfViews(first)
	w.apply(s, first, s.rows[first:next], in)
	for next < end && r.ctx.Err() == nil {
		row := next
		next = s.endOfViews(row)
		w.apply(s, row, s.rows[row:next], r.read(r.ctx, s.rows[row].index, rec))
	}
	work = w.finish(start, in.took)
	if slow && !queued && it.err == nil {
		r.growTo(r.readersFor(in.took, work, len(rec.Encoded)+len(rec.EncodedMask)))
	}
	return work, r.stayAhead(in.took) || !queued
}
