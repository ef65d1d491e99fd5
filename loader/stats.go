package loader

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fixpix/fixpix/internal/base/clock"
)

// Stats says what a loader has done, and where the time went.
type Stats struct {
	Batches int64 // handed over
	Samples int64 // valid rows in them
	Skipped int64 // bad samples in them

	BoxesLost int64 // boxes that their rows had no slot for: those past targets.boxes.max

	Elapsed time.Duration // inside loops over the batches, their bodies included
	Waiting time.Duration // the part of Elapsed that the loops waited for a batch

	// The time that samples took, added up. Reads overlap each other and the workers.
	Read, Decode, Augment time.Duration

	Workers    int
	CacheBytes int64 // in use

	// The valid rows whose sample was in the cache, and those whose sample was not. The
	// loader's first epoch, which fills the cache, is not counted.
	CacheHits, CacheMisses int64

	// CacheAdvice says why many missed, and which option cures it. It is nil if few did.
	CacheAdvice error

	overflows int64 // misses that the cache had no room for
}

// HitRate returns the part of CacheHits and CacheMisses that hit, or 0 if there are none.
func (s Stats) HitRate() float64 {
	return float64(s.CacheHits) / float64(max(s.CacheHits+s.CacheMisses, 1))
}

// Bottleneck names what the loop waits for: "read", "decode" or "augment". It is empty if
// the loop waits for under a twentieth of its time, so that the loader keeps up.
func (s Stats) Bottleneck() string {
	switch busy := (s.Decode + s.Augment) / time.Duration(max(s.Workers, 1)); {
	case s.Waiting <= s.Elapsed/20:
		return ""
	case busy < s.Elapsed/2 && s.Read > s.Decode+s.Augment:
		return "read"
	case s.Decode > s.Augment:
		return "decode"
	}
	return "augment"
}

// String returns a sample's average times, the verdict, and the cache's hit rate and advice, in one line.
func (s Stats) String() string {
	each := func(d time.Duration) float64 { return d.Seconds() * 1e6 / float64(max(s.Samples+s.Skipped, 1)) }
	verdict := "the loader keeps up"
	if cause := s.Bottleneck(); cause != "" {
		verdict = "limited by " + cause
	}
	if s.CacheHits+s.CacheMisses > 0 {
		verdict += fmt.Sprintf("; the cache's hit rate after the first epoch is %.1f%%", 100*s.HitRate())
	}
	if s.CacheAdvice != nil {
		verdict += "; " + s.CacheAdvice.Error()
	}
	return fmt.Sprintf("a sample takes %.1f µs to read, %.1f to decode and %.1f to augment; waiting for batches %.0f%% of the time: %s",
		each(s.Read), each(s.Decode), each(s.Augment), 100*s.Waiting.Seconds()/max(s.Elapsed, 1).Seconds(), verdict)
}

// Stats returns the totals since the loader was made.
func (l *Loader) Stats() Stats {
	s := l.meter.read()
	s.Workers = len(l.workers)
	for _, w := range l.workers {
		s.Read += w.times.read.total()
		s.Decode += w.times.decode.total()
		s.Augment += w.times.augment.total()
	}
	s.CacheBytes, s.CacheAdvice = l.budget.Used(), l.cacheAdvice(s)
	return s
}

// A timer is a sum of durations that can be read while it grows.
type timer struct{ nanoseconds atomic.Int64 }

func (t *timer) add(d time.Duration)       { t.nanoseconds.Add(int64(d)) }
func (t *timer) since(start time.Duration) { t.add(clock.Now() - start) }
func (t *timer) total() time.Duration      { return time.Duration(t.nanoseconds.Load()) }

// workerTimes belong to one worker, so that cores do not contend for them.
type workerTimes struct{ read, decode, augment timer }

func (t *workerTimes) add(read, decode, augment time.Duration) {
	t.read.add(read)
	t.decode.add(decode)
	t.augment.add(augment)
}

// A meter measures the loops over a loader's batches.
type meter struct {
	waiting timer

	mu      sync.Mutex
	stats   Stats
	running bool
	started time.Duration // the running loop
}

// loop starts timing a loop, and returns the function that stops.
func (m *meter) loop() (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running, m.started = true, clock.Now()
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.running = false
		m.stats.Elapsed += clock.Now() - m.started
	}
}

// add adds a step's counts.
func (m *meter) add(taken Stats) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stats.Batches += taken.Batches
	m.stats.Samples += taken.Samples
	m.stats.Skipped += taken.Skipped
	m.stats.BoxesLost += taken.BoxesLost
	m.stats.CacheHits += taken.CacheHits
	m.stats.CacheMisses += taken.CacheMisses
	m.stats.overflows += taken.overflows
}

func (m *meter) read() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.stats
	s.Waiting = m.waiting.total()
	if m.running {
		s.Elapsed += clock.Now() - m.started
	}
	return s
}
