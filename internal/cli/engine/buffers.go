//go:build unix

package engine

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"sync"
	"time"
)

// Spare buffers past the first few are freed once they have gone unused for a while. A loop
// that holds many batches at a time thus keeps its buffers, and a burst leaves none behind.
const (
	keptSpares = 2
	spareLife  = time.Second
)

// A bufferID is positive, and never reused.
type bufferID int64

// Where sizes vary, a few roomy buffers serve them all, and so stay in the CPU's cache. Pages that are
// never touched cost nothing, but an array must not keep many times its own size from being freed.
const (
	leastRoom = 1 << 24
	maxSlack  = 16
)

// A buffer is the memory of one batch or array. It is being filled, lent to the client, or spare.
type buffer struct {
	*memory
	id       bufferID
	used     int // bytes
	touched  int // the most that it has ever used
	lentOn   *conn
	returned time.Time
}

// buffers is a loader's or a processor's memory. The zero value has none yet.
type buffers struct {
	varying bool // sizes differ

	mu      sync.Mutex
	all     map[bufferID]*buffer
	filling map[*byte]*buffer // by their first bytes
	spare   []*buffer         // the longest unused first
	lastID  bufferID
	trimmer *time.Timer // nil unless a trim is due
	failure error       // of the last allocation that failed
}

// allocate returns the start of a buffer, or nil. It is a loader's Allocate.
func (bs *buffers) allocate(size int) []byte {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if bs.all == nil {
		bs.all, bs.filling = map[bufferID]*buffer{}, map[*byte]*buffer{}
	}
	b := bs.takeSpare(size)
	if b == nil {
		room := size
		if bs.varying {
			room = max(leastRoom, size, 2*size) // unless that overflows
		}
		m, err := newMemory(room)
		if err != nil {
			bs.failure = err
			return nil
		}
		bs.lastID++
		b = &buffer{memory: m, id: bs.lastID}
		bs.all[b.id] = b
	}
	bs.filling[&b.data[0]], b.used, b.touched = b, size, max(b.touched, size)
	return b.data[:size]
}

// takeSpare returns the spare that fits and was used last, whose pages the CPU may still cache, or nil.
func (bs *buffers) takeSpare(size int) *buffer {
	for i, b := range slices.Backward(bs.spare) {
		if size <= len(b.data) && b.touched/maxSlack <= size {
			bs.spare = slices.Delete(bs.spare, i, i+1)
			return b
		}
	}
	return nil
}

func (bs *buffers) lastFailure() error {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	return bs.failure
}

// release takes back what allocate returned, if it is not to be lent.
func (bs *buffers) release(data []byte) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	bs.keep(bs.filling[&data[0]])
	delete(bs.filling, &data[0])
}

func (bs *buffers) keep(b *buffer) {
	b.lentOn, b.returned = nil, time.Now()
	bs.spare = append(bs.spare, b)
	bs.trimLater()
}

// lend gives the client the buffer that begins with data, and says so in rep. Its file goes
// along even if the client has it mapped, since a client that forks must map it anew.
func (bs *buffers) lend(data []byte, c *conn, rep *reply) error {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	b := bs.filling[&data[0]]
	if b == nil { // the batch is on the Go heap
		return bs.failure
	}
	delete(bs.filling, &data[0])
	for id := range c.mapped {
		if bs.all[id] == nil {
			delete(c.mapped, id)
			rep.Forget = append(rep.Forget, id)
		}
	}
	b.lentOn, c.mapped[b.id] = c, true
	rep.Loans, rep.files = append(rep.Loans, loan{b.id, len(b.data), b.used}), append(rep.files, b.file)
	return nil
}

// takeBack reads the ids of the buffers that the client has finished with, as little-endian
// int64s. A negated one may still be in use by a fork of the client.
func (bs *buffers) takeBack(returns io.Reader) error {
	for r := bufio.NewReader(returns); ; {
		var id int64
		if err := binary.Read(r, binary.LittleEndian, &id); err != nil {
			return err
		}
		bs.giveBack(bufferID(max(id, -id)), id > 0)
	}
}

func (bs *buffers) giveBack(id bufferID, reusable bool) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	switch b := bs.all[id]; {
	case b == nil || b.lentOn == nil: // abandoned with its connection
	case reusable:
		bs.keep(b)
	default:
		bs.abandon(b)
	}
}

// abandon leaves a lent buffer to those who map it. The system frees it after the last.
func (bs *buffers) abandon(b *buffer) {
	delete(bs.all, b.id)
	b.unmap()
}

// abandonLentOn gives up on a closed connection's buffers: the last may never have arrived.
func (bs *buffers) abandonLentOn(c *conn) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	for _, b := range bs.all {
		if b.lentOn == c {
			bs.abandon(b)
		}
	}
}

func (bs *buffers) trimLater() {
	if bs.trimmer == nil && len(bs.spare) > keptSpares {
		bs.trimmer = time.AfterFunc(spareLife-time.Since(bs.spare[0].returned), bs.trim)
	}
}

func (bs *buffers) trim() {
	bs.mu.Lock()
	stale := 0
	for ; stale < len(bs.spare)-keptSpares && time.Since(bs.spare[stale].returned) >= spareLife; stale++ {
		delete(bs.all, bs.spare[stale].id)
	}
	doomed := slices.Clone(bs.spare[:stale])
	bs.spare, bs.trimmer = slices.Delete(bs.spare, 0, stale), nil
	bs.trimLater()
	bs.mu.Unlock()
	for _, b := range doomed { // freeing gigabytes takes too long to hold the lock for
		b.destroy()
	}
}
