//go:build unix

package engine

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fixpix/fixpix/internal/storage"
)

const (
	maxWanted = 64 // samples that the client is asked for at once

	// A request costs the client as much as several samples, so reads wait this long for company.
	// The loader sees a slow source, and reads that much further ahead.
	usualLinger = 4 * time.Millisecond
)

var errNoSupplier = storage.Fault(fmt.Errorf("%w: the thread that reads the source has ended", errProtocol))

// reads is the queue of reads that wait for the client. One of its threads asks which samples are
// wanted, and sends them with its next requests.
type reads struct {
	queue  chan *read
	ended  chan struct{} // closed when the supplying connection is
	end    func()
	linger atomic.Int64 // a time.Duration
}

func newReads() *reads {
	q := &reads{queue: make(chan *read, maxWanted), ended: make(chan struct{})}
	q.end = sync.OnceFunc(func() { close(q.ended) })
	return q
}

// A read is one sample that a goroutine waits for.
type read struct {
	index int
	done  chan error

	mu   sync.Mutex
	take func(it *item, memory []byte) error // nil once the goroutine has given up
}

// await has take called with the sample at an index, and returns its error. It is never called later.
func (q *reads) await(ctx context.Context, index int, take func(*item, []byte) error) error {
	r := &read{index: index, done: make(chan error, 1), take: take}
	defer r.abandon()
	for queue := q.queue; ; {
		select {
		case queue <- r:
			queue = nil
		case err := <-r.done:
			return err
		case <-q.ended:
			return errNoSupplier
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (r *read) abandon() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.take = nil
}

func (r *read) deliver(it *item, memory []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.take != nil {
		r.done <- r.take(it, memory)
	}
}

// A supplier is the engine's end of the connection that serves reads.
type supplier struct {
	*reads
	asked []*read // and not yet answered, in order
}

// answer takes the next items that were asked for. After the last, it waits until more are wanted.
func (s *supplier) answer(items []item, memory []byte) (*reply, error) {
	if len(items) > len(s.asked) {
		return nil, errProtocol
	}
	for i := range items {
		s.asked[i].deliver(&items[i], memory)
	}
	rep := new(reply)
	if s.asked = s.asked[len(items):]; len(s.asked) > 0 {
		return rep, nil
	}
	s.gather()
	for _, r := range s.asked {
		rep.Wanted = append(rep.Wanted, r.index)
	}
	return rep, nil
}

// gather waits for a read, and then a little for more.
func (s *supplier) gather() {
	s.asked = append(s.asked, <-s.queue)
	for late := time.After(time.Duration(s.linger.Load())); len(s.asked) < maxWanted; {
		select {
		case r := <-s.queue:
			s.asked = append(s.asked, r)
		case <-late:
			for len(s.asked) < maxWanted && len(s.queue) > 0 {
				s.asked = append(s.asked, <-s.queue)
			}
			return
		}
	}
}
