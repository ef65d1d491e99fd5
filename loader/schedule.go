package loader

import (
	"cmp"
	"fmt"

	"github.com/fixpix/fixpix/rng"
)

// A position is how far all hosts together have come, or each of them if they are sticky.
type position struct {
	epoch   int
	offset  int64 // places taken in the epoch's order, or turns of a rota
	batches int64 // steps taken since the start
	spanned int   // the epochs before this one that a rota's endless buckets have run through
}

// A schedule cuts the epochs into steps. An epoch has a place for each view of each
// sample. In a step the hosts take turns at the next places, so where a run stands
// does not depend on how many hosts there are.
//
// Sticky hosts take no turns: each has the schedule of a lone host with the largest share. A
// smaller share ends its epoch with padding or, if the batches are endless, starts the next sooner.
type schedule struct {
	length        int64 // places in an epoch
	own           int64 // those of them that have a sample on this host
	wanted        int64 // those that steps are counted for: with drop, the ones that have a sample on every host
	stride        int64 // places in a step
	turn          int   // places that a host takes at a time
	shard         Shard
	epochs        int
	drop, endless bool
	runsAhead     bool // see sharesRunAhead
}

func newSchedule(samples, views int, o *Options) (schedule, error) {
	if most := rng.MaxIndex / 2 / int64(views); int64(samples) > most { // so that the places of all epochs can be counted
		return schedule{}, fmt.Errorf("the source has %d samples, over the limit of %d", samples, most)
	}
	s := schedule{turn: 1, shard: o.Shard, epochs: o.Epochs, drop: o.Drop, endless: o.Endless, runsAhead: sharesRunAhead(samples, o)}
	shares := 1
	if o.Sticky {
		shares, s.shard = o.Shard.Count, Shard{Count: 1}
	}
	placesOf := func(share int) int64 {
		_, n := stretchOf(samples, Shard{share, shares})
		return int64(n) * int64(views)
	}
	s.length, s.own, s.wanted = placesOf(0), placesOf(o.Shard.Index%shares), placesOf(0)
	if o.Drop {
		s.wanted = placesOf(shares - 1)
	}
	s.stride = int64(o.BatchSize) * int64(s.shard.Count)
	if o.BatchSize%views == 0 { // a contrastive loss needs a sample's views side by side
		s.turn = views
	}
	return s, nil
}

// checkAnyStep refuses a schedule that has no step.
func (s *schedule) checkAnyStep(o *Options) error {
	switch {
	case s.steps(position{}) > 0:
		return nil
	case o.Sticky:
		return fmt.Errorf("every sample would be dropped: the smallest of %d shards has %d, and a step takes %d", o.Shard.Count, s.wanted, s.stride)
	}
	return fmt.Errorf("every sample would be dropped: there are %d, and a step takes %d (%d on each of %d shards)",
		s.length, s.stride, o.BatchSize, o.Shard.Count)
}

// startOf returns the first position of an epoch. It counts the steps of a run that ends there.
func (s *schedule) startOf(epoch int) position {
	if s.endless {
		return position{epoch: epoch, batches: s.stepsFor(int64(epoch) * s.wanted)}
	}
	return position{epoch: epoch, batches: int64(epoch) * s.stepsFor(s.wanted)}
}

// end returns the epoch before which a loop that starts at p stops.
func (s *schedule) end(p position) int {
	if s.endless {
		return cmp.Or(s.epochs, rng.MaxEpoch)
	}
	return cmp.Or(s.epochs, min(p.epoch+1, rng.MaxEpoch))
}

// steps returns how many steps a loop that starts at p takes.
func (s *schedule) steps(p position) int64 {
	later := int64(s.end(p) - p.epoch - 1)
	switch {
	case later < 0:
		return 0
	case s.endless:
		return s.stepsFor(int64(s.end(p))*s.wanted - int64(p.epoch)*s.length - p.offset)
	}
	return s.stepsFor(s.wanted-p.offset) + later*s.stepsFor(s.wanted)
}

func (s *schedule) stepsFor(places int64) int64 {
	places = max(places, 0)
	if !s.drop && places%s.stride > 0 {
		return places/s.stride + 1
	}
	return places / s.stride
}

// place returns the epoch and the place in its order of one of this host's rows, in
// the step at p. It reports false for padding.
func (s *schedule) place(p position, row int) (epoch int, place int64, ok bool) {
	at := p.offset + (int64(row/s.turn)*int64(s.shard.Count)+int64(s.shard.Index))*int64(s.turn) + int64(row%s.turn)
	if !s.endless || s.own == 0 {
		return p.epoch, at, at < s.own
	}
	at += int64(p.epoch) * (s.length - s.own) // what a smaller share is ahead by
	reached := int64(p.epoch) + at/s.own
	return int(reached), at % s.own, reached < int64(s.end(p))
}

// startsTurn reports whether the turns from p on keep each sample's views together, if those
// from an epoch's start do. Steps of another batch size may have stopped between two views.
func (s *schedule) startsTurn(p position) bool { return p.offset%int64(s.turn) == 0 }

// after returns the position that follows the step at p.
func (s *schedule) after(p position) position {
	p.offset += s.stride
	p.batches++
	if !s.endless {
		return s.settle(p)
	}
	if reached := int64(p.epoch) + p.offset/s.length; reached < int64(s.end(p)) {
		return position{epoch: int(reached), offset: p.offset % s.length, batches: p.batches}
	}
	return position{epoch: s.end(p), batches: p.batches}
}

// settle moves p to the next epoch if no step is left in its own.
func (s *schedule) settle(p position) position {
	if !s.endless && s.stepsFor(s.wanted-p.offset) == 0 {
		p.epoch, p.offset = p.epoch+1, 0
	}
	return p
}
