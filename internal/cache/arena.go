package cache

import (
	"sync"

	"github.com/fixpix/fixpix/internal/base/pages"
)

const (
	maxBlockBytes = 32 << 20
	ownBlockBytes = maxBlockBytes / 16 // anything longer could waste too much of a block's end
)

// An arena cuts a cache's bytes from large blocks. The collector scans none of them, and huge
// pages spare the first epoch most of its page faults. It is safe for concurrent use.
type arena struct {
	budget *Budget

	mu   sync.Mutex
	free []byte // of the last block
}

// take returns n bytes that have been reserved.
func (a *arena) take(n int) []byte {
	if n > ownBlockBytes {
		return make([]byte, n)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if n > len(a.free) {
		// Blocks grow with the cache, so a small data set takes little.
		a.free = make([]byte, n+int(max(min(a.budget.Used()/2, a.budget.left(), maxBlockBytes), 0)))
		pages.PreferHuge(a.free)
	}
	taken := a.free[:n:n]
	a.free = a.free[n:]
	return taken
}

// clone returns a copy of bytes that have been reserved.
func (a *arena) clone(b []byte) []byte {
	if len(b) == 0 {
		return nil
	}
	return append(a.take(len(b))[:0], b...)
}
