// Package cache keeps samples in memory from one epoch to the next.
//
// A cache keeps the first samples that fit its [Budget], for good: each epoch visits every
// sample once, so evicting one for another would gain nothing. No cache changes a byte of any batch.
//
// Each kind is one file, with a [Cache] and the [Entry] that it keeps, and a row of kinds.
package cache

import (
	"sync/atomic"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/opener"
)

// A Cache holds samples by their index in a source. It is safe for concurrent use.
//
// A sample that Get does not have is read from the source, and goes through Open. If it is wanted for
// rows of its own, and not as the partner of a mix, Prepare follows, then the pipeline, and then Keep.
type Cache interface {
	// Get returns what is kept of a sample, or nil.
	Get(index int) Entry

	// Open opens a record with o. A cache that decodes or packs whole files keeps the sample here.
	Open(index int, rec *dataset.Record, o *opener.Opener) (augment.Sample, error)

	// Prepare reports whether the open record is one for Keep. If so, it has asked o's decoders to
	// collect what Keep needs while the pipeline reads them.
	Prepare(index int, rec *dataset.Record, o *opener.Opener) bool

	// Keep stores a prepared record that has given a row, if it fits.
	Keep(index int, rec *dataset.Record, o *opener.Opener)
}

// An Entry is a sample in a cache. It never changes.
type Entry interface {
	// Open returns the sample, which is good until o's next. It has its Name even if there is an error.
	Open(o *opener.Opener) (augment.Sample, error)
}

// Config is what every kind of cache is made from.
type Config struct {
	Samples  int // in the source
	Pipeline *augment.Pipeline
	Budget   *Budget
}

var kinds = []Kind{
	{"none", func(Config) Cache { return none{} }},
	{"encoded", func(c Config) Cache { return newEncoded(c) }},
	{"packed", func(c Config) Cache { return newPacked(c) }},
	{"decoded", func(c Config) Cache { return newDecoded(c) }},
}

// A Kind is a way to keep samples.
type Kind struct {
	Name string
	New  func(Config) Cache
}

// Lookup returns the kind that has a name.
func Lookup(name string) (Kind, error) {
	var names []string
	for _, kind := range kinds {
		if kind.Name == name {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return Kind{}, suggest.Unknown("cache", name, names)
}

// none keeps nothing.
type none struct{}

func (none) Get(int) Entry                                     { return nil }
func (none) Prepare(int, *dataset.Record, *opener.Opener) bool { return false }
func (none) Keep(int, *dataset.Record, *opener.Opener)         {}

func (none) Open(_ int, rec *dataset.Record, o *opener.Opener) (augment.Sample, error) {
	return o.Open(rec, nil)
}

// A table has a slot for each sample, and the budget that pays for what is in them.
type table struct {
	slots  []atomic.Pointer[Entry]
	budget *Budget
	arena  *arena
}

func newTable(c Config) table {
	return table{make([]atomic.Pointer[Entry], c.Samples), c.Budget, &arena{budget: c.Budget}}
}

func (t *table) Get(index int) Entry {
	if e := t.slots[index].Load(); e != nil {
		return *e
	}
	return nil
}

// put stores an entry whose cost has been reserved.
func (t *table) put(index int, e Entry, cost int64) {
	if !t.slots[index].CompareAndSwap(nil, &e) { // two workers had the sample at once
		t.budget.release(cost)
	}
}
