package infer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/augment"
)

// A flight is one call of the model.
type flight struct {
	calls   []*call
	buffer  *buffer
	size    int // rows, padding included
	waiting int // callers that are not gone; under the batcher's lock
	cancel  context.CancelFunc
}

// pack brings the calls' rows to the front of the flight's buffer, and clears the padding behind them.
func (f *flight) pack() {
	to, n := f.buffer, len(f.calls)
	placed := make([]*call, n)
	moving := slices.DeleteFunc(f.calls, func(c *call) bool {
		stays := c.buffer == to && c.row < n
		if stays {
			placed[c.row] = c
		}
		return stays
	})
	for _, c := range moving {
		from, row := c.buffer, slices.Index(placed, nil)
		for i, a := range from.Arrays() {
			size := len(a.Data) / from.Len()
			copy(to.Arrays()[i].Data[row*size:], a.Data[c.row*size:][:size])
		}
		placed[row] = c
	}
	f.calls = placed
	for row := n; row < min(f.size, to.dirty); row++ {
		to.Row(row).Clear()
	}
	if to.dirty <= f.size {
		to.dirty = n
	}
}

// fly calls the model, and answers every call.
func (b *Batcher) fly(ctx context.Context, f *flight) {
	inputs := b.binding.inputs(f.buffer.Batch, f.size)
	if b.budgeted {
		b.trim(f, inputs)
	}
	outputs, err := b.infer(ctx, inputs)
	if err == nil {
		err = b.binding.checkOutputs(outputs, f.size)
	} else if b.alive.Err() != nil {
		err = ErrClosed
	}
	for row, c := range f.calls {
		if c.err = err; err == nil {
			c.result.Outputs = b.binding.row(outputs, row)
		}
	}
	// Only now, since an output may be an input's memory.
	_, borrows := b.model.(Borrower)
	free := borrows && !errors.Is(err, errPanic)
	if free {
		b.buffers.put(f.buffer)
	}
	// New memory is made here, where no caller waits for it, unless a lone request would pay twice.
	replace := !free && (f.size > len(f.calls) || b.Stats().Pending > len(f.calls))
	for _, c := range f.calls {
		close(c.done)
	}
	if replace {
		b.buffers.put(b.buffers.fresh(f.buffer.Len()))
	}
}

var errPanic = errors.New("the model panicked")

// infer calls the model. A panic here would be out of every caller's reach, so it becomes an error.
func (b *Batcher) infer(ctx context.Context, inputs []augment.Array) (_ []augment.Array, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPanic, cause)
		}
	}()
	return b.model.Infer(ctx, inputs)
}

// abandon notes that a caller has gone. The last one to go stops the model's work.
func (b *Batcher) abandon(c *call) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.gone = true; c.flight != nil {
		if c.flight.waiting--; c.flight.waiting == 0 {
			c.flight.cancel()
		}
	}
}
