package loader

import (
	"cmp"

	"github.com/fixpix/fixpix/internal/base/memory"
	"github.com/fixpix/fixpix/internal/base/setting"
)

// memoryLimits is a variable for tests.
var memoryLimits = memory.Limits

// Files that are read ahead take at most this part of the memory that is free, and at most this much.
const (
	readAheadShare    = 32
	maxReadAheadBytes = 256 << 20
)

// fitMemory fills in how many batches are made ahead, and refuses those that memory cannot hold.
func (l *Loader) fitMemory() error {
	o, size := &l.opts, l.batchBytes()
	rowsPerWorker := max(8, 2*min(l.pipeline.Views(), o.BatchSize)) // a worker takes all of a sample's views
	prefetch := cmp.Or(o.Prefetch, max(2, rowsPerWorker*o.Workers/o.BatchSize))
	room := memory.RoomFor(l.batchesHeld(prefetch) * size)
	if o.Prefetch == 0 {
		prefetch = int(max(1, min(int64(prefetch), room.Bytes/size-1)))
	}
	if n := l.batchesHeld(prefetch); n*size > room.Bytes {
		cure := setting.Flag("BatchSize", "batch", "")
		if l.batchesHeld(1)*size <= room.Bytes {
			cure = setting.Flag("Prefetch", "prefetch", "")
		}
		return setting.Errorf("a batch of %d takes %s and the loader holds %d at once, but %v: lower %v",
			o.BatchSize, memory.Format(size), n, room, cure)
	}
	o.Prefetch = prefetch
	return nil
}

func (l *Loader) batchBytes() int64 { return l.pipeline.RowBytes() * int64(l.opts.BatchSize) }

// batchesHeld counts the batches that are made ahead, and the one that the loop has.
func (l *Loader) batchesHeld(prefetch int) int64 {
	return min(int64(prefetch)+1, l.course.steps(position{}))
}

// cacheLimits returns the limits less the batches, which may be yet to take their memory.
func (l *Loader) cacheLimits() []memory.Limit {
	limits, batches := memoryLimits(), l.batchesHeld(l.opts.Prefetch)*l.batchBytes()
	for i := range limits {
		limits[i].Size -= batches
		limits[i].Free -= batches
	}
	return limits
}

// readAheadBudget leaves most of what is free to others, who may be reading ahead too.
func readAheadBudget(limits []memory.Limit) int64 {
	budget := int64(maxReadAheadBytes)
	for _, limit := range limits {
		budget = min(budget, limit.Free/readAheadShare)
	}
	return budget
}
