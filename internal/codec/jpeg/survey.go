package jpeg

import (
	"bytes"
	"sync"
)

// A survey finds where MCUs start in a scan that has no restart markers. Each core parses a piece of
// the file. All but the first start at a guess and count from zero, so a piece is trusted only if
// it began at the very bit where the one before it ended. The first core makes pixels as it goes:
//
//	file    |--------------------------------------------|
//	core 0  ==piece==|===========its part===|
//	core 1         ??|- - - - - piece - - - |==its part==|
//
// Here = makes pixels, - only counts MCUs and sums DC differences, and ? falls into step.
type survey struct {
	pieces []piece
	handed sync.WaitGroup
}

// runInBytes is far more than a wrong start takes, as a rule, to fall into step.
const runInBytes = 4 << 10

// A piece is what lies between two bytes of the file.
type piece struct {
	from, to int
	marks    []landmark // the first is at its start
	whole    bool       // and the last is at its end
	handed   bool
}

// A landmark is the start of an MCU. It lies so many bits of unstuffed data before a byte of the file.
type landmark struct {
	before, bits int
	mcu          int
	predictors   [maxComponents]int16
}

// plan deals out the bytes that come before an MCU, going by the file's average. The first piece is
// half as long as the others, since making pixels takes about as long again as parsing.
func (v *survey) plan(d *Decoder, pieces, mcu int) {
	start, end := d.first.at, len(d.data)
	if !bytes.HasSuffix(d.data, []byte{0xff, eoi}) { // a video may follow the picture
		_, end = nextMarker(d.data, start)
	}
	length := int64(end-start) * int64(mcu) / int64(d.frame.mcus.X*d.frame.mcus.Y)
	length -= length / 16 // what is short is parsed anyway, and what is over is wasted
	v.pieces = append(v.pieces[:cap(v.pieces)], make([]piece, max(pieces-cap(v.pieces), 0))...)[:pieces]
	for i, from := 0, start; i < pieces; i++ {
		to := wholeBytes(d.data, start, start+int(length*int64(2*i+1)/int64(2*pieces-1)))
		v.pieces[i] = piece{from: from, to: to, marks: v.pieces[i].marks[:0]}
		from = to
	}
	v.handed.Add(pieces)
}

// wholeBytes moves a place in a scan back, until it does not follow a 0xFF.
func wholeBytes(data []byte, start, at int) int {
	for at > start && data[at-1] == 0xff {
		at--
	}
	return at
}

// hand tells the other cores that a piece will not change any more.
func (v *survey) hand(rank int) {
	if rank < len(v.pieces) && !v.pieces[rank].handed {
		v.pieces[rank].handed = true
		v.handed.Done()
	}
}

// decode surveys a piece, and then decodes from the first MCU of its core's part up to stop.
func (v *survey) decode(s *sequential, rank, first, stop int) error {
	p, start, region := &v.pieces[rank], s.in.next, s.region
	if rank == 0 {
		err := p.parse(s, stop)
		if v.hand(rank); err != nil {
			return err
		}
		return s.decodeOn(stop)
	}
	s.region.Max = s.region.Min
	s.fallIntoStep(start, p.from)
	_ = p.parse(s, s.layout.total()) // whoever decodes that far will meet the fault again
	v.hand(rank)
	v.handed.Wait()
	s.region = region
	s.seek(start, v.lastBefore(first, start))
	return s.decodeOn(stop)
}

// parse decodes the MCUs that end within the piece, up to stop, and leaves a landmark after each run.
func (p *piece) parse(s *sequential, stop int) error {
	p.marks = append(p.marks, s.landmark())
	s.in.fence = p.to
	defer func() { s.in.fence = noFence }()
	for before := -1; before < s.mcu && s.mcu < stop; {
		before = s.mcu
		if err := s.step(stop); err != nil {
			return err
		}
		p.marks = append(p.marks, s.landmark())
	}
	p.whole = s.mcu < stop && s.in.next == p.to
	return nil
}

func (s *sequential) landmark() landmark {
	return landmark{before: s.in.next, bits: s.in.end - s.in.pos, mcu: s.mcu, predictors: s.predictors}
}

// fallIntoStep leaves the reader at what it takes for the start of the MCU that holds a byte of the file.
func (s *sequential) fallIntoStep(start, at int) {
	s.in.open(wholeBytes(s.in.data, start, max(at-runInBytes, start)))
	s.in.fence = at
	s.in.fill(2 * runInBytes)
	for {
		end, _ := s.decodeMCU(serialStart, s.in.pos)
		if end > s.in.end {
			clear(s.coefs[serialStart:][:s.size+128])
			return
		}
		s.in.pos = end
	}
}

// lastBefore returns the last landmark, up to an MCU, that can be trusted.
func (v *survey) lastBefore(mcu, start int) landmark {
	last := landmark{before: start}
	for i := range v.pieces {
		p, origin := &v.pieces[i], last
		if len(p.marks) == 0 || i > 0 && (p.marks[0].before != last.before || p.marks[0].bits != last.bits) {
			break
		}
		for _, mark := range p.marks {
			if mark.mcu += origin.mcu; mark.mcu > mcu {
				return last
			}
			for c := range mark.predictors {
				mark.predictors[c] += origin.predictors[c]
			}
			last = mark
		}
		if !p.whole {
			break
		}
	}
	return last
}

// seek moves to a landmark of the scan that starts at data[start].
func (s *sequential) seek(start int, to landmark) {
	at := to.before
	for range (to.bits + 7) / 8 {
		at = wholeBytes(s.in.data, start, at-1) // which passes a 0xFF with its zero
	}
	s.in.open(at)
	s.in.fill(2 * maxMCUBytes)
	s.in.pos, s.mcu, s.predictors = -to.bits&7, to.mcu, to.predictors
}
