package dataset

import "sync"

// A progress counts the shard files of one opening, or the images of a [SizeIndex].
type progress struct {
	what string
	tell func(what string, done, total int) // may be nil

	mu          sync.Mutex
	done, total int
}

// add counts some files that are about to be opened, and returns the function to call after each.
func (p *progress) add(files int) (opened func()) {
	p.move(0, files)
	return func() { p.move(1, 0) }
}

func (p *progress) move(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = p.done+done, p.total+total
	if p.tell != nil {
		p.tell(p.what, p.done, p.total)
	}
}
