package rng

import "fmt"

// The limits of a [Key]. Each of its fields, and of a [StreamID], has Philox bits of its own:
//
//	key        seed (64)
//	counter 0  position in the stream (26), occurrence (6)
//	counter 1  stream name (24), view (8)
//	counter 2  index, low part (32)
//	counter 3  index, high part (8), epoch (24)
//
// A stream therefore holds 2^28 words.
const (
	MaxEpoch = 1<<24 - 1
	MaxIndex = 1<<40 - 1
	MaxView  = 1<<8 - 1

	maxOccurrence = 1<<6 - 1
	positionBits  = 26
	nameBits      = 24
)

// A Key names one sample's random draws. Keys that differ in any field share none.
type Key struct {
	Seed  int64
	Epoch int
	Index int // the sample's position in its source, not in the epoch's order
	View  int // tells apart several augmentations of one sample in one epoch
}

// Validate reports a field that is out of its range.
func (k Key) Validate() error {
	switch {
	case uint64(k.Epoch) > MaxEpoch:
		return fmt.Errorf("epoch %d is not between 0 and %d", k.Epoch, MaxEpoch)
	case uint64(k.Index) > MaxIndex:
		return fmt.Errorf("index %d is not between 0 and %d", k.Index, int64(MaxIndex))
	case uint64(k.View) > MaxView:
		return fmt.Errorf("view %d is not between 0 and %d", k.View, MaxView)
	}
	return nil
}

// Stream returns the start of one of a valid key's streams.
func (k Key) Stream(id StreamID) (s Stream) {
	s.key[0], s.key[1] = uint32(k.Seed), uint32(k.Seed>>32)
	s.counter[0], s.counter[1] = id.occurrence<<positionBits, id.name|uint32(k.View)<<nameBits
	s.counter[2], s.counter[3] = uint32(k.Index), uint32(int64(k.Index)>>32)|uint32(k.Epoch)<<8
	return s
}

// A StreamID picks one of a key's streams. The zero value is the root that
// others are derived from.
type StreamID struct{ name, occurrence uint32 }

// Child returns the ID of a step nested in id: the one with this name that has
// occurrence namesakes before it. So adding a step moves the draws of no step with
// another name.
//
// The name and the parent are hashed to 24 bits, and occurrences repeat after 64.
// Compare IDs to rule out a collision.
func (id StreamID) Child(name string, occurrence int) StreamID {
	hash := uint32(2166136261) ^ id.name ^ id.occurrence<<nameBits // FNV-1a
	for i := range len(name) {
		hash = (hash ^ uint32(name[i])) * 16777619
	}
	return StreamID{name: (hash ^ hash>>nameBits) & (1<<nameBits - 1), occurrence: uint32(occurrence) & maxOccurrence}
}
