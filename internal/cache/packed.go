package cache

import (
	"maps"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/opener"
)

// maxGrowth is how many times its file's size a packed cache may spend on an image.
const maxGrowth = 4

// packed keeps each JPEG file's coefficients, which spares later epochs Huffman decoding. A sample
// without such a file is kept as pixels if those are small enough, as a PNG photo's are, or else encoded.
type packed struct{ *decoded }

func newPacked(c Config) *packed { return &packed{newDecoded(c)} }

func (c *packed) Open(index int, rec *dataset.Record, o *opener.Opener) (augment.Sample, error) {
	sample, err := o.Open(rec, nil)
	if err != nil || !measurable(rec) {
		return sample, err
	}
	// With less room, a file might be packed in vain in every epoch.
	if 2*cost(rec) <= c.budget.left() && c.keepPacked(index, rec, o) || !c.suitsPixels(o) {
		return sample, nil
	}
	return c.keepPixels(index, rec, o, sample)
}

func (c *packed) Prepare(index int, rec *dataset.Record, o *opener.Opener) bool {
	for f := range o.Files() {
		if f.Len() == 0 { // it has been packed
			return false
		}
	}
	return !c.suitsPixels(o) && c.encoded.Prepare(index, rec, o)
}

func (c *packed) suitsPixels(o *opener.Opener) bool {
	var fileBytes int64
	for f := range o.Files() {
		fileBytes += int64(f.Len())
	}
	pixels, ok := c.decodedBytes(o)
	return ok && (pixels <= maxGrowth*fileBytes || fileBytes == 0)
}

// keepPacked packs the open files that it can, and turns their decoders to the result. It reports
// whether there were any.
func (c *packed) keepPacked(index int, rec *dataset.Record, o *opener.Opener) bool {
	kept, n := &record{Record: *rec}, int64(0)
	for f := range o.Files() {
		p := f.PackInScratch()
		if p == nil || p.Len() > maxGrowth*f.Len() {
			continue
		}
		if kept.shortcuts == nil {
			kept.shortcuts, kept.EncodedImages = o.NoShortcuts(), maps.Clone(rec.EncodedImages)
		}
		kept.shortcuts[f.Number].Packed, n = p, n+int64(p.Bytes())
		if delete(kept.EncodedImages, f.Name); f == o.Main() {
			kept.Encoded = nil
		}
	}
	if n += kept.cost(); kept.shortcuts == nil || !c.budget.reserve(n) {
		return false
	}
	kept.Encoded, kept.EncodedMask = c.arena.clone(kept.Encoded), c.arena.clone(kept.EncodedMask)
	for f := range o.Files() {
		if s := &kept.shortcuts[f.Number]; s.Packed != nil {
			s.Packed = s.Packed.CopyTo(c.arena.take(s.Packed.Len()))
			f.Open(nil, *s)
		}
	}
	c.put(index, kept, n)
	return true
}
