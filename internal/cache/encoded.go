package cache

import (
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/opener"
)

// encoded keeps records as the source gave them, and with each JPEG file an index that
// lets a crop be decoded without the rest.
type encoded struct{ table }

func newEncoded(c Config) *encoded { return &encoded{newTable(c)} }

// A record is an [Entry] that is opened as one from the source is.
type record struct {
	dataset.Record
	shortcuts []opener.Shortcut // for its files, or nil
}

func (r *record) Open(o *opener.Opener) (augment.Sample, error) {
	return o.Open(&r.Record, r.shortcuts)
}

// cost returns the bytes that r takes, but for what its shortcuts point to.
func (r *record) cost() int64 { return cost(&r.Record) + bytesIn(r.shortcuts) }

func (*encoded) Open(_ int, rec *dataset.Record, o *opener.Opener) (augment.Sample, error) {
	return o.Open(rec, nil)
}

func (c *encoded) Prepare(_ int, rec *dataset.Record, o *opener.Opener) bool {
	// An index is seldom more than this part of its file. Building one in vain would cost time in every epoch.
	const indexShare = 16
	if !measurable(rec) || cost(rec)+int64(len(rec.Encoded)/indexShare) > c.budget.left() {
		return false
	}
	o.Main().BuildIndex()
	return true
}

func (c *encoded) Keep(index int, rec *dataset.Record, o *opener.Opener) {
	kept, n := &record{Record: *rec}, int64(0)
	seek := o.Main().Index()
	if seek != nil {
		kept.shortcuts, n = o.NoShortcuts(), int64(seek.Bytes())
	}
	if n += kept.cost(); !c.budget.reserve(n) {
		return
	}
	kept.Encoded, kept.EncodedMask = c.arena.clone(rec.Encoded), c.arena.clone(rec.EncodedMask)
	if seek != nil {
		kept.shortcuts[0].Index = seek.Pinned(kept.Encoded)
	}
	c.put(index, kept, n)
}
