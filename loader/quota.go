package loader

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/rng"
)

// A quota deals the slots of an epoch to the samples, in the source's order and by their weights. An
// [order] then shuffles the slots. It is safe for concurrent use.
//
// The slots are divided between the two halves of the source, then between the halves of each, and
// so on. Every part gets its due rounded up or down, by a draw that makes the mean exact. So a slot's
// sample is found in logarithmic time, and nothing is kept for an epoch.
type quota struct {
	seed  int64
	slots int
	due   []int64 // the slots that are due to the samples before each, and then to all
}

// wholeSlot is one slot, in the fixed point of what is due. The most slots times this fit an int64.
const wholeSlot = 1 << 23

var quotaStream = rng.StreamID{}.Child("quota", 0)

func newQuota(source dataset.Description, slots int, o *Options) (*quota, error) {
	weights := source.Weights
	switch {
	case o.Sticky:
		return nil, setting.Errorf("weights and %v cannot go with %v: hosts take equally many samples, but their shares would not weigh the same",
			epochLengthOption, setting.Switch("Sticky", "sticky"))
	case weights == nil:
		weights = slices.Repeat([]float64{1}, source.Samples)
	}
	if err := dataset.CheckWeights(weights, source.Samples); err != nil {
		return nil, err
	}
	var total, sum float64
	for _, weight := range weights {
		total += weight
	}
	q := &quota{seed: o.Seed, slots: slots, due: make([]int64, len(weights)+1)}
	for i, weight := range weights {
		sum += weight
		q.due[i+1] = int64(math.Round(sum / total * float64(slots) * wholeSlot))
	}
	return q, nil
}

// String tells a quota from any other, in a state.
func (q *quota) String() string {
	digest := sha256.New()
	_ = binary.Write(digest, binary.LittleEndian, q.due) // a hash takes anything
	return fmt.Sprintf("%d an epoch by the weights %.8x", q.slots, digest.Sum(nil))
}

// A portion is the samples from start up to end, and the slots that they have in some epoch.
type portion struct{ start, end, firstSlot, slots int }

func (q *quota) whole() portion { return portion{end: len(q.due) - 1, slots: q.slots} }

// halve divides a portion of several samples.
func (q *quota) halve(epoch int, p portion) (left, right portion) {
	middle := p.start + (p.end-p.start)/2
	dueLeft, dueRight := q.due[middle]-q.due[p.start], q.due[p.end]-q.due[middle]
	slots := int(dueLeft / wholeSlot)
	switch spare := p.slots - slots - int(dueRight/wholeSlot); spare {
	case 2:
		slots++
	case 1: // which goes to either, by the fractions that they are due
		a, b := int(dueLeft%wholeSlot), int(dueRight%wholeSlot)
		if a+b > wholeSlot { // in other epochs, both get one
			a, b = wholeSlot-b, wholeSlot-a
		}
		random := rng.Key{Seed: q.seed, Epoch: epoch, Index: middle}.Stream(quotaStream)
		if random.IntN(a+b) < a {
			slots++
		}
	}
	return portion{p.start, middle, p.firstSlot, slots}, portion{middle, p.end, p.firstSlot + slots, p.slots - slots}
}

// find returns the portion of the last sample that is not past what is sought.
func (q *quota) find(epoch int, past func(portion) bool) portion {
	p := q.whole()
	for p.end-p.start > 1 {
		left, right := q.halve(epoch, p)
		if p = right; past(right) {
			p = left
		}
	}
	return p
}

// sample returns the sample that has a slot, and how many earlier slots it has.
func (q *quota) sample(epoch, slot int) (index, repeat int) {
	p := q.find(epoch, func(p portion) bool { return p.firstSlot > slot })
	return p.start, slot - p.firstSlot
}

// before returns how many slots the samples before an index have.
func (q *quota) before(epoch, index int) int {
	if index == q.whole().end {
		return q.slots
	}
	return q.find(epoch, func(p portion) bool { return p.start > index }).firstSlot
}

// newSlotOrder returns the order of a quota's slots.
func newSlotOrder(q *quota, files []int, o *Options) (order, error) {
	if o.ShuffleWindow == 0 || len(files) == 0 {
		shuffle, _, err := newOrder(q.slots, nil, o)
		return shuffle, err
	}
	shuffle := newLocalShuffle(files, o)
	return &localSlots{shuffle, q, slices.Clone(shuffle.starts)}, checkFiles(q.whole().end, files, o)
}

// localSlots is a local shuffle in which a file is the slots that its samples have in the epoch.
type localSlots struct {
	*localShuffle
	quota        *quota
	firstSamples []int // of each file, and then the length
}

func (s *localSlots) at(epoch, place int) int {
	if epoch != s.epoch {
		for i, first := range s.firstSamples {
			s.starts[i] = s.quota.before(epoch, first)
		}
	}
	return s.localShuffle.at(epoch, place)
}
