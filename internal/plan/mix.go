package plan

import (
	"errors"
	"image"

	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A key's view holds the loader's view, and above it the place among the samples of a mix.
const (
	MaxViews   = 16
	MaxSamples = (rng.MaxView + 1) / MaxViews
)

// PartnerTries is how many samples are tried for one part of a mix.
const PartnerTries = 8

// A Mixing is what a step that mixes knows when it is built.
type Mixing struct {
	Steps   []*Step // that partners go through
	Samples int     // the most that make the image before it
	Paint   *Paint  // where a partner does not cover its part
	Floats  bool    // the image is float32
	Blend   bool    // and not paste
}

// A Mix takes in other samples.
type Mix struct {
	*Mixing
	OwnSize raster.Size // of the sample's own part, which starts at the top left

	parts  [3]MixPart
	count  int
	random rng.Stream // draws the partners
}

// A MixPart is one partner's place.
type MixPart struct {
	Rect   image.Rectangle
	Weight float64

	// The partner's top left corner lands on Anchor, or on each axis where AtEnd is 1, its far edge.
	Anchor, AtEnd image.Point
}

// Parts returns the partners' places.
func (m *Mix) Parts() []MixPart { return m.parts[:m.count] }

// Mix adds a stage that takes in a partner for each part of an image of the given size.
func (p *Plan) Mix(m *Mixing, size raster.Size, parts ...MixPart) error {
	if p.Population < 1 {
		return errors.New("needs other samples, but the sample has no Partners")
	}
	own := p.Size
	s := p.add(MixStage, size, Identity)
	p.mixes = append(p.mixes, Mix{Mixing: m, OwnSize: own, random: p.Random})
	s.Mix = &p.mixes[len(p.mixes)-1]
	s.Mix.count = copy(s.Mix.parts[:], parts)
	for k := 0; k < len(parts) && p.Draws != nil; k++ {
		p.Note("partner", float64(p.Candidates(s.Mix, k)[0]))
	}
	return nil
}

// Candidates returns the samples to try for a part, in order. None is the key's own,
// unless there is no other.
func (p *Plan) Candidates(m *Mix, part int) (indexes [PartnerTries]int) {
	random := m.random
	for range part + 1 {
		for i := range indexes {
			indexes[i] = (p.Key.Index%p.Population + 1 + random.IntN(p.Population-1)) % p.Population
		}
	}
	return indexes
}

// PartnerKey returns the key of a part's partner.
func (p *Plan) PartnerKey(m *Mix, part int) rng.Key {
	key := p.Key
	key.View += (part + 1) * m.Samples * MaxViews
	return key
}

// KeepPart ends a partner's plan with what lies in its part.
func (p *Plan) KeepPart(part MixPart, paint *Paint) {
	at := part.Rect.Min.Sub(part.Anchor).Add(image.Pt(part.AtEnd.X*p.Size.W, part.AtEnd.Y*p.Size.H))
	p.Window(at.Y, at.X, SizeOf(part.Rect), paint)
}

// FirstMix returns the position of the first stage that mixes, or the number of stages.
func FirstMix(stages []Stage) int {
	for i := range stages {
		if stages[i].Kind == MixStage {
			return i
		}
	}
	return len(stages)
}
