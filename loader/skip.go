package loader

import (
	"context"
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/augment"
)

// ErrAllSkipped ends an epoch, in spite of [Options.Skip], if no sample of the source is good.
var ErrAllSkipped = errors.New("every sample was skipped")

// A skipRecord is what the loops have learned of whether any sample is good.
type skipRecord struct {
	anyGood bool
	latest  *augment.SampleError
}

// checkAnyIsGood fails the last step of an epoch if the source has only bad samples. The
// step's own counts are in taken.
func (l *Loader) checkAnyIsGood(ctx context.Context, s *step, taken Stats) error {
	l.skips.anyGood = l.skips.anyGood || taken.Samples > 0
	if l.skips.anyGood || l.skips.latest == nil || s.after.epoch == l.now().epoch {
		return nil
	}
	// A host's share, or the rest of a restored epoch, may be all bad when the source is not.
	err := l.findGood(ctx)
	l.skips.anyGood = err == nil
	return err
}

// findGood goes through the whole source until a sample is good.
func (l *Loader) findGood(ctx context.Context) error {
	opts := Options{BatchSize: 1, Seed: l.opts.Seed, Workers: l.opts.Workers, Reads: l.opts.Reads, Skip: func(*augment.SampleError) {}}
	whole, err := New(&l.recipe, l.source, opts)
	if err != nil {
		return err
	}
	whole.skips.anyGood = true // so that it does not search in turn
	for batch, err := range whole.Batches(ctx) {
		if err != nil || batch.Valid()[0] {
			return err
		}
		batch.Release()
	}
	return fmt.Errorf("%w; the last was %w", ErrAllSkipped, l.skips.latest)
}
