package loader

import (
	"fmt"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
)

// A series is some samples in the order of each epoch, cut into steps of one shape: those of
// the whole source, or of one bucket.
type series struct {
	pipeline *augment.Pipeline
	members  []int // the samples' indexes in the source, ascending; nil for all
	schedule schedule
	order    order
	share    share  // nil unless the host is sticky
	quota    *quota // nil if every sample comes once an epoch
}

// arrange settles which of the samples an epoch of some length has, their order, and its steps.
func (s *series) arrange(samples dataset.Description, length int, o *Options) (err error) {
	if s.schedule, err = newSchedule(length, s.pipeline.Views(), o); err != nil {
		return err
	}
	if samples.Weights == nil && length == samples.Samples {
		s.order, s.share, err = newOrder(length, samples.Files, o)
		return err
	}
	if s.quota, err = newQuota(samples, length, o); err != nil {
		return err
	}
	s.order, err = newSlotOrder(s.quota, samples.Files, o)
	return err
}

// itemAt returns the item at a place of an epoch.
func (s *series) itemAt(epoch int, place int64) item {
	views := int64(s.pipeline.Views())
	it := item{epoch: epoch, index: s.order.at(epoch, int(place/views)), view: int(place % views)}
	if s.quota != nil {
		it.index, it.repeat = s.quota.sample(epoch, it.index)
	}
	if s.members != nil {
		it.index = s.members[it.index]
	}
	return it
}

// A course is the steps of a whole run: a [series], or a [rota] of several.
type course interface {
	// These are as in a schedule.
	startOf(epoch int) position
	steps(p position) int64
	after(p position) position

	// fill names the samples of the step at p, and its pipeline. It is not safe for concurrent use.
	fill(s *step, p position)

	// runsAhead reports whether some hosts start each epoch sooner than others.
	runsAhead() bool

	// resume returns where a saved state goes on, or why it cannot.
	resume(saved *state) (position, error)
}

func (s *series) startOf(epoch int) position { return s.schedule.startOf(epoch) }
func (s *series) steps(p position) int64     { return s.schedule.steps(p) }
func (s *series) after(p position) position  { return s.schedule.after(p) }
func (s *series) runsAhead() bool            { return s.schedule.runsAhead }

func (s *series) fill(step *step, p position) {
	step.pipeline = s.pipeline
	for i := range step.rows {
		step.rows[i] = item{epoch: p.epoch, index: padding}
		if epoch, place, ok := s.schedule.place(p, i); ok {
			step.rows[i] = s.itemAt(epoch, place)
		}
	}
}

func (s *series) resume(saved *state) (position, error) {
	p := saved.position()
	if p.offset >= s.schedule.length || p.spanned > 0 {
		return p, unreachable(p)
	}
	if p = s.schedule.settle(p); !s.schedule.startsTurn(p) {
		return p, fmt.Errorf("the saved state is partway through a sample's %d views, so batches of %d would not hold them side by side: "+
			"go on with the batch size that it was saved with, and change that at the end of an epoch", s.pipeline.Views(), s.schedule.stride/int64(s.schedule.shard.Count))
	}
	return p, nil
}
