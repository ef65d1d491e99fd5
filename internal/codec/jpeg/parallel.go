package jpeg

import (
	"image"
	"sync"

	"github.com/fixpix/fixpix/raster"
)

// A large region is cut into parts, one above the other, and each core decodes one. That needs
// a place near each part at which to start. An index or a packed file has such places, and so do
// restart markers. Otherwise a survey finds them: see survey.go.

const (
	maxParts   = 8
	partPixels = 3 << 18 // about a millisecond's work, which repays waking a core
)

// Parts returns how many cores could share the decoding of a region.
func (d *Decoder) Parts(region image.Rectangle, factor int) int {
	pixels := int64(region.Dx()*factor) * int64(region.Dy()*factor)
	if pixels < 2*partPixels || !d.splits() {
		return 1
	}
	return int(min(pixels/partPixels, maxParts))
}

// splits reports whether parts can be decoded apart. A file without an end marker has to be parsed to its end.
func (d *Decoder) splits() bool {
	return d.packed != nil || d.index != nil || d.hasOneScan() && !d.wantIndex && hasEndMarker(d.data, d.first.at)
}

// A crew holds what the cores that decode a region share.
type crew struct {
	parts   []part
	survey  survey
	working sync.WaitGroup
}

// A part is one core's work, and its outcome.
type part struct {
	request
	err       error
	truncated bool
	panicked  any
}

// A helper decodes a part other than the first.
type helper struct {
	Decoder
	crew *crew
	rank int
	run  func() // work, made once so that starting it allocates nothing
}

var helpers sync.Pool

func newHelper() *helper {
	h, ok := helpers.Get().(*helper)
	if !ok {
		h = new(helper)
		h.run = h.work
	}
	return h
}

// decodeParts decodes a request on up to n cores. A sink, if there is one, takes the pixels.
func (d *Decoder) decodeParts(whole *request, sink raster.BandSink, n int) error {
	c, rows := &d.crew, whole.region.Dy()
	c.parts = c.parts[:0]
	defer func() { clear(c.parts) }()

	// The first part starts at once, so it gets more rows than those that wait for a survey.
	surveyed, headStart := n > 1 && d.needsSurvey(), 0
	if surveyed {
		headStart = 1
	}
	for i, from := 0, 0; i < n; i++ {
		to := rows * (2*(i+1) + headStart) / (2*n + headStart)
		if r := whole.part(sink, i, from, to); !r.region.Empty() {
			c.parts = append(c.parts, part{request: r})
		}
		from = to
	}
	switch len(c.parts) {
	case 0:
		return nil
	case 1:
		return d.decode(&c.parts[0].request)
	}
	return c.decode(d, surveyed)
}

// needsSurvey reports whether a file has no known places to start at.
func (d *Decoder) needsSurvey() bool {
	return d.packed == nil && d.index == nil && (d.first.interval == 0 || d.first.interval >= d.frame.mcus.X*d.frame.mcus.Y)
}

// decode runs the parts, and returns the fault that comes first in the file.
func (c *crew) decode(d *Decoder, surveyed bool) error {
	c.survey.pieces = c.survey.pieces[:0]
	if surveyed {
		c.survey.plan(d, len(c.parts), c.startOf(d, len(c.parts)-1))
	}
	c.working.Add(len(c.parts) - 1)
	for rank := 1; rank < len(c.parts); rank++ {
		h := newHelper()
		h.crew, h.rank, h.file = c, rank, d.file
		go h.run()
	}
	c.decodePart(d, 0)
	c.working.Wait()
	for i := range c.parts {
		p := &c.parts[i]
		if p.panicked != nil {
			panic(p.panicked)
		}
		if d.truncated = d.truncated || p.truncated; p.err != nil {
			return p.err
		}
	}
	return nil
}

func (h *helper) work() {
	c := h.crew
	c.decodePart(&h.Decoder, h.rank)
	h.crew, h.file, h.entropy.in = nil, file{}, reader{}
	if c.parts[h.rank].panicked == nil {
		helpers.Put(h)
	}
	c.working.Done()
}

// startOf returns the first MCU that a part needs.
func (c *crew) startOf(d *Decoder, rank int) int {
	var r renderer
	r.measure(&d.frame, d.Model, &c.parts[rank].request)
	return r.mcus.Min.Y*d.frame.mcus.X + r.mcus.Min.X
}

func (c *crew) decodePart(d *Decoder, rank int) {
	p := &c.parts[rank]
	defer func() { p.panicked, p.truncated = recover(), d.truncated }()
	defer c.survey.hand(rank) // in case it never gets that far
	if d.packed != nil || d.index != nil {
		p.err = d.decode(&p.request)
		return
	}
	d.out.start(&d.frame, d.Model, &p.request)
	defer d.out.release()
	d.entropy.start(d.data)
	s := &d.sequential
	if p.err = s.start(&d.entropy, &d.first, &d.out, &d.out); p.err != nil {
		return
	}

	// Each part goes on into the next, so that no damage between them is missed.
	needed := s.layout.mcusThrough(s.region)
	stop := needed
	if rank+1 < len(c.parts) {
		stop = max(stop, c.startOf(d, rank+1)+1)
	}
	var err error
	switch {
	case len(c.survey.pieces) > 0:
		err = c.survey.decode(s, rank, c.startOf(d, rank), stop)
	case rank > 0:
		s.skipIntervals(c.startOf(d, rank))
		fallthrough
	default:
		err = s.decode(stop)
	}
	if p.err = d.excuse(err); err != nil && p.err == nil {
		s.pad(needed)
	}
}

// skipIntervals moves on, by restart markers alone, to the last interval that starts by an MCU.
func (s *sequential) skipIntervals(mcu int) {
	l := &s.layout
	for from := s.in.next; s.mcu+l.interval <= mcu; s.mcu += l.interval {
		marker, after := nextMarker(s.in.data, from)
		if marker != restartMarker(s.mcu+l.interval, l) {
			return
		}
		s.in.next, from = from, after // decode looks for the marker again
	}
}
