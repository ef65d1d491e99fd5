package infer

import (
	"context"
	"errors"
	"sync"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// The errors of a [Batcher], for [errors.Is].
var (
	ErrOverloaded = errors.New("too many requests are waiting")
	ErrClosed     = errors.New("the batcher is closed")
	ErrMismatch   = errors.New("the recipe does not fit the model")
	ErrBadAnswer  = errors.New("the model's answer is malformed")
)

// A Request is one image, with the arguments and extras that the recipe asks for.
type Request struct {
	augment.Sample
	Encoded []byte // an image file's bytes, unless the sample has an Image
}

// Stats says what a [Batcher] has done since it was made.
type Stats struct {
	Pending    int   // requests under way now
	Overloaded int64 // requests refused with [ErrOverloaded]
	Batches    int64 // given to the model
	Rows       int64 // images in them
	Padding    int64 // their other rows
}

// A Batcher preprocesses images into batches for a model. It is safe for concurrent use.
type Batcher struct {
	opts     Options
	pipeline *augment.Pipeline
	model    Model
	binding  *binding
	buffers  buffers
	cropper  *cropper // nil unless the recipe makes crops; the pipeline then has room for one
	budgeted bool     // the recipe has several budgets

	workers chan struct{} // one for each image that may be preprocessed now
	flights chan struct{} // holds one for each batch that is with the model
	closing chan struct{}
	running sync.WaitGroup // requests and batches

	// alive ends when Close stops waiting.
	alive context.Context
	abort context.CancelFunc

	mu       sync.Mutex
	open     *batch            // that the next image joins, or nil
	room     int               // batches that may yet be opened
	vacancy  chan struct{}     // closed, and replaced, when room grows
	lastRows int               // in the batch that was sealed last
	decoders []*decode.Decoder // of the idle workers; a stack, so that a light load uses the scratch of few
	closed   bool
	stats    Stats
}

// NewBatcher returns a batcher that takes images through a recipe, as in evaluation: random
// steps are off, or central. If the model is a [Describer] that the recipe does not fit, the
// error matches [ErrMismatch] and says whether the type, the shape or the layout is at fault.
func NewBatcher(r *recipe.Recipe, model Model, opts Options) (*Batcher, error) {
	if r == nil || model == nil {
		return nil, errors.New("a batcher needs a recipe and a model")
	}
	eval := *r
	eval.Eval = true
	pipeline, err := eval.Build()
	if err != nil {
		return nil, err
	}
	if pipeline.Buckets() != nil {
		return nil, errors.New("a batcher's batches have one size, and the recipe's bucket step has several: give it one, or use letterbox")
	}
	var crops *cropper
	if pipeline.HasCrops() {
		crops = &cropper{pipeline: pipeline}
		pipeline, _ = pipeline.Padded(augment.Extent{Cells: 1}) // more have been built
	}
	if _, describes := model.(Describer); !describes && len(opts.Inputs) == 0 {
		opts.Inputs = ownInputs(r.Output.Arrays)
	}
	binding, err := bind(pipeline, model, opts.Inputs)
	if err != nil {
		return nil, err
	}
	least, most := budgetRange(pipeline)
	budgeted := least != most && crops == nil
	if budgeted {
		smallest, _ := pipeline.Padded(augment.Extent{Cells: least}) // the largest has been built
		if _, err := bind(smallest, model, opts.Inputs); err != nil {
			return nil, err
		}
	}
	defaultSize := opts.MaxSize == 0 && len(opts.Sizes) == 0
	if err := opts.settle(binding.size, binding.most); err != nil {
		return nil, err
	}
	if _, err := pipeline.NewPool(opts.MaxSize); err != nil { // it checks the size, and allocates nothing
		return nil, err
	}
	room, err := opts.fitMemory(pipeline.RowBytes(), defaultSize)
	if err != nil {
		return nil, err
	}
	b := &Batcher{
		opts: opts, pipeline: pipeline, model: model, binding: binding, cropper: crops, budgeted: budgeted,
		workers:  make(chan struct{}, opts.Workers),
		flights:  make(chan struct{}, opts.InFlight),
		closing:  make(chan struct{}),
		vacancy:  make(chan struct{}),
		lastRows: 1,
		room:     room,
	}
	b.buffers.pipeline, b.buffers.opts = pipeline, &b.opts
	b.alive, b.abort = context.WithCancel(context.Background())
	for range opts.Workers {
		b.workers <- struct{}{}
		b.decoders = append(b.decoders, &decode.Decoder{Options: r.Decode, Cores: opts.Workers})
	}
	return b, nil
}

// Do preprocesses an image on the caller's goroutine, waits for its batch to be answered,
// and returns its row. A recipe's crops each take a row, and have a result of their own. It keeps nothing of the request.
//
// The error is an [*augment.SampleError] if the request is at fault, and otherwise
// [ErrOverloaded], [ErrClosed], the context's, or that of the model for the whole batch.
func (b *Batcher) Do(ctx context.Context, req Request) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := b.admit(); err != nil {
		return nil, err
	}
	defer b.leave()
	result := new(Result)
	calls, err := b.prepare(ctx, &req, result)
	for _, c := range calls {
		if err == nil {
			if _, err = await(ctx, b, c.done); err == nil {
				err = c.err
				continue
			}
		}
		b.abandon(c)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// await receives from a channel, unless the caller or the batcher gives up first.
func await[T any](ctx context.Context, b *Batcher, from <-chan T) (v T, err error) {
	select {
	case v = <-from:
	case <-ctx.Done():
		err = ctx.Err()
	case <-b.alive.Done():
		err = ErrClosed
	}
	return v, err
}

func (b *Batcher) admit() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.closed:
		return ErrClosed
	case b.stats.Pending == b.opts.Queue:
		b.stats.Overloaded++
		return ErrOverloaded
	}
	b.stats.Pending++
	b.running.Add(1)
	return nil
}

func (b *Batcher) leave() {
	b.mu.Lock()
	b.stats.Pending--
	b.mu.Unlock()
	b.running.Done()
}

func (b *Batcher) takeWorker(ctx context.Context) (decoder *decode.Decoder, err error) {
	if _, err := await(ctx, b, b.workers); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	last := len(b.decoders) - 1
	decoder, b.decoders = b.decoders[last], b.decoders[:last]
	return decoder, nil
}

func (b *Batcher) putWorker(decoder *decode.Decoder) {
	b.mu.Lock()
	b.decoders = append(b.decoders, decoder)
	b.mu.Unlock()
	b.workers <- struct{}{}
}

// noIndex is that of a request's [augment.SampleError].
const noIndex = -1

// prepare waits for a worker's place, and fills the request's rows. After an error it returns those so far.
func (b *Batcher) prepare(ctx context.Context, req *Request, result *Result) ([]*call, error) {
	decoder, err := b.takeWorker(ctx)
	if err != nil {
		return nil, err
	}
	defer b.putWorker(decoder)
	if req.Encoded == nil && len(req.Sample.Encoded) > 0 { // as a data set's record has it
		req.Encoded = req.Sample.Encoded
	}
	if req.Image == nil && req.Encoded != nil {
		defer decoder.Reset(nil) //nolint:errcheck // it only lets go of the caller's bytes
		if err := decoder.Reset(req.Encoded); err != nil {
			return nil, &augment.SampleError{Name: req.Name, Index: noIndex, Err: err}
		}
		req.Image = decoder
	}
	fill := b.fillRow
	if b.cropper != nil {
		fill = b.fillCrops
	}
	calls, err := fill(ctx, &req.Sample, result)
	if fault := (*augment.SampleError)(nil); err != nil && errors.As(err, &fault) {
		fault.Index = noIndex
	}
	return calls, err
}

// fillRow waits for a row, and takes a sample into it.
func (b *Batcher) fillRow(ctx context.Context, s *augment.Sample, result *Result) ([]*call, error) {
	t, calls, err := b.reserve(ctx, 1)
	if err != nil {
		return nil, err
	}
	c, filled := calls[0], false
	defer func() { b.finish(t, c, filled) }()
	row := c.buffer.Row(c.row)
	if err = b.pipeline.Apply(row, *s, rng.Key{}); err == nil && b.budgeted {
		c.extent, err = b.pipeline.Measure(*s, rng.Key{})
	}
	if err != nil {
		return nil, err
	}
	result.Placement = b.binding.placement(row)
	c.result, filled = result, true
	return calls, nil
}

// Stats returns the totals so far.
func (b *Batcher) Stats() Stats {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stats
}

// Close refuses new requests, and waits for those under way to be answered, without waiting
// for batches to fill. If ctx ends first, they fail and Close returns the context's error.
// It does not close the model.
func (b *Batcher) Close(ctx context.Context) error {
	b.mu.Lock()
	if !b.closed {
		b.closed = true
		close(b.closing)
	}
	b.mu.Unlock()
	defer b.abort()
	drained := make(chan struct{})
	go func() {
		b.running.Wait()
		b.buffers.drop(func(*buffer) bool { return true })
		close(drained)
	}()
	select {
	case <-drained:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
