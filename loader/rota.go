package loader

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/rng"
)

// A rota is the course of several buckets. Each is a series of its own, and they take turns at the
// steps of an epoch. A position's offset counts those turns.
//
// Nothing here depends on the host, and so all hosts are in the same bucket at every step.
type rota struct {
	buckets []*series // that have samples; at least one
	opts    *Options

	// The turns of the last epoch that was asked for, and its first position.
	turns   []turn
	turnsOf position
}

// A turn is one of a bucket's steps.
type turn struct {
	bucket *series
	step   int64   // counted from the position where the bucket's series began
	due    float64 // from 0 to 1, in the epoch
}

var turnsStream = rng.StreamID{}.Child("turns", 0)

// stepsBefore returns how many steps a bucket has taken when p's epoch starts, and when a later one does,
// since its series began.
func stepsBefore(b *series, p position, later int) (from, to int64) {
	return b.startOf(p.spanned).batches, b.startOf(p.spanned + later - p.epoch).batches
}

// stepsUntil returns the steps from the start of p's epoch to that of a later one.
func (r *rota) stepsUntil(p position, epoch int) (n int64) {
	for _, b := range r.buckets {
		from, to := stepsBefore(b, p, epoch)
		n += to - from
	}
	return n
}

func (r *rota) end(p position) int { return r.buckets[0].schedule.end(p) }

func (r *rota) runsAhead() bool { return slices.ContainsFunc(r.buckets, (*series).runsAhead) }

func (r *rota) startOf(epoch int) position {
	return r.settle(position{epoch: epoch, batches: r.stepsUntil(position{}, epoch)})
}

func (r *rota) steps(p position) int64 { return max(r.stepsUntil(p, r.end(p))-p.offset, 0) }

func (r *rota) after(p position) position {
	p.offset++
	p.batches++
	return r.settle(p)
}

// settle moves p on while no turn is left in its epoch. An endless one may have none at all.
func (r *rota) settle(p position) position {
	end := r.end(p)
	for p.epoch < end && p.offset >= r.stepsUntil(p, p.epoch+1) {
		if p.epoch, p.offset = p.epoch+1, 0; r.opts.Endless {
			p.spanned++
		}
	}
	if p.epoch == end {
		p.spanned = 0
	}
	return p
}

func (r *rota) fill(s *step, p position) {
	if first := (position{epoch: p.epoch, spanned: p.spanned}); r.turns == nil || first != r.turnsOf {
		r.deal(first)
	}
	t := r.turns[p.offset]
	places, length := t.step*t.bucket.schedule.stride, t.bucket.schedule.length
	t.bucket.fill(s, position{epoch: p.epoch - p.spanned + int(places/length), offset: places % length})
}

// deal puts the turns of p's epoch in order. A full shuffle puts them anywhere. Otherwise each bucket's are
// spread evenly, so that all buckets go through the source's files together.
func (r *rota) deal(p position) {
	r.turns, r.turnsOf = r.turns[:0], p
	random := rng.Key{Seed: r.opts.Seed, Epoch: p.epoch}.Stream(turnsStream)
	for _, b := range r.buckets {
		from, to := stepsBefore(b, p, p.epoch+1)
		dues := make([]float64, to-from)
		for i := range dues {
			switch {
			case !r.opts.Shuffle:
				dues[i] = (float64(i) + 0.5) / float64(len(dues))
			case r.opts.ShuffleWindow > 0:
				dues[i] = (float64(i) + float64(random.Float64())) / float64(len(dues))
			default:
				dues[i] = random.Float64()
			}
		}
		slices.Sort(dues)
		for i, due := range dues {
			r.turns = append(r.turns, turn{b, from + int64(i), due})
		}
	}
	slices.SortStableFunc(r.turns, func(a, b turn) int { return cmp.Compare(a.due, b.due) })
}

// cutting words the options that decide which samples share a step.
func (r *rota) cutting() string {
	words := fmt.Sprintf("%d rows on all hosts", int64(r.opts.BatchSize)*int64(r.opts.Shard.Count))
	if r.opts.Drop {
		words += ", drop"
	}
	if r.opts.Endless {
		words += ", endless"
	}
	if r.opts.Endless && r.opts.Epochs > 0 {
		words += fmt.Sprintf(" for %d epochs", r.opts.Epochs)
	}
	return words
}

func (r *rota) resume(saved *state) (position, error) {
	p := saved.position()
	if midway := p.offset > 0 || p.spanned > 0; midway && saved.Steps != r.cutting() {
		return p, fmt.Errorf("the saved state is partway through steps of %.100q, and buckets would be cut otherwise into those of %q: "+
			"go on as it was saved, and change that at the start of an epoch", saved.Steps, r.cutting())
	}
	if p.spanned > p.epoch || p.spanned > 0 && !r.opts.Endless || p.offset > 0 && (p.epoch == rng.MaxEpoch || p.offset >= r.stepsUntil(p, p.epoch+1)) {
		return p, unreachable(p)
	}
	if r.runsAhead() && p.spanned < p.epoch && r.steps(p) > 0 {
		return p, errNoCommonStart
	}
	return r.settle(p), nil
}
