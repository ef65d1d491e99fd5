package loader

import (
	"context"
	"slices"
	"time"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/base/clock"
	"github.com/fixpix/fixpix/internal/base/scratch"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// A worker holds the buffers for decoding and augmenting one sample. A pool of them limits how many run at once.
type worker struct {
	*Loader
	own   *opener.Opener
	times workerTimes

	lastFiles int64 // the size of the files in the last record; see trim

	// The arguments of ApplyViews.
	rows []augment.Row
	keys []rng.Key
	errs []error

	// For reading the partners of mixing steps.
	ctx           context.Context
	mixed         item // the sample that they are mixed with
	partner       *opener.Opener
	partnerRecord dataset.Record
	partnerReads  time.Duration
}

func newWorker(l *Loader, r *recipe.Recipe) *worker {
	return &worker{Loader: l, own: opener.New(r), partner: opener.New(r)}
}

// begin starts the clock for a claim.
func (w *worker) begin(ctx context.Context) (start time.Duration) {
	w.ctx, w.partnerReads, w.own.Decoding, w.partner.Decoding = ctx, 0, 0, 0
	return clock.Now()
}

// finish adds a claim's times to the worker's totals, and returns the time since start.
func (w *worker) finish(start, read time.Duration) time.Duration {
	took, decoding := clock.Now()-start, w.own.Decoding+w.partner.Decoding
	w.times.add(read+w.partnerReads, decoding, took-decoding-w.partnerReads)
	return took
}

// apply takes a sample into the rows of its views, which start at first, and notes their errors.
func (w *worker) apply(s *step, first int, views []item, in input) {
	if in.cached == nil && !w.sourceIsSlice() { // and so the buffers are the record's own
		defer w.trim(in.record)
	}
	index := views[0].index
	sample, err := w.open(w.own, in, index)
	if err != nil {
		for i := range views {
			views[i].err = s.pipeline.Fail(s.batch.Row(first+i), sample.Name, w.key(views[i]), err)
		}
		return
	}
	keep := in.cached == nil && w.cache.Prepare(index, in.record, w.own)
	sample.Partners, w.mixed = w, views[0]
	if len(views) == 1 {
		views[0].err = s.pipeline.Apply(s.batch.Row(first), sample, w.key(views[0]))
	} else {
		w.applyViews(s, first, views, sample)
	}
	if keep && slices.ContainsFunc(views, func(it item) bool { return it.err == nil }) {
		w.cache.Keep(index, in.record, w.own)
	}
	lookup := w.lookupOf(in, index)
	for i := range views {
		views[i].lookup = lookup
	}
}

// applyViews decodes a sample once for several rows.
func (w *worker) applyViews(s *step, first int, views []item, sample augment.Sample) {
	w.rows, w.keys, w.errs = w.rows[:0], w.keys[:0], w.errs[:0]
	for i, it := range views {
		w.rows, w.keys, w.errs = append(w.rows, s.batch.Row(first+i)), append(w.keys, w.key(it)), append(w.errs, nil)
	}
	s.pipeline.ApplyViews(w.rows, sample, w.keys, w.errs)
	for i, err := range w.errs {
		views[i].err = err
	}
	clear(w.rows) // which would keep the batch alive
}

// trim frees a used record's buffers if they are far larger than the record before it needed.
// Otherwise each of a thousand readers would end up with a large one.
func (w *worker) trim(rec *dataset.Record) {
	before := w.lastFiles
	w.lastFiles = int64(len(rec.Encoded) + len(rec.EncodedMask))
	if held := int64(cap(rec.Encoded) + cap(rec.EncodedMask)); before > 0 && held > max(scratch.Small, 4*before) {
		scratch.Recycle(rec.Encoded)
		scratch.Recycle(rec.EncodedMask)
		rec.Encoded, rec.EncodedMask = nil, nil
	}
}

// open returns an input as the pipeline takes it. The sample has its Name even if there is an error.
func (w *worker) open(o *opener.Opener, in input, index int) (augment.Sample, error) {
	switch {
	case in.cached != nil:
		return in.cached.Open(o)
	case in.err != nil:
		return augment.Sample{Name: in.record.Name}, in.err
	}
	return w.cache.Open(index, in.record, o)
}
