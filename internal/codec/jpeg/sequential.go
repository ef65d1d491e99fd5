package jpeg

import "image"

// sequential decodes the scans of a file that is not progressive.
//
// The serial decoder in this file is the specification, and alone reports
// faults. Streams only offer it runs of MCUs, which it takes when they are valid.
type sequential struct {
	*entropy
	to     consumer
	layout layout
	region image.Rectangle // the MCUs that are wanted
	size   int             // coefficients in an MCU

	mcu        int // the next one to take
	predictors [maxComponents]int16

	recorder   recorder
	jobs       []job
	bitsPerMCU int // lately
}

// A consumer takes a scan's MCUs in order, a run within one row at a time.
type consumer interface {
	take(l *layout, at image.Point, coefs []int16)
}

// start turns to a scan, of which to takes the MCUs that out needs.
func (s *sequential) start(e *entropy, p *parser, out *renderer, to consumer) error {
	s.entropy, s.to, s.layout = e, to, newLayout(out.frame, p)
	s.region, s.size = s.layout.cover(out.mcus), 64*s.layout.count
	s.mcu, s.predictors, s.bitsPerMCU, s.recorder = 0, [maxComponents]int16{}, 0, recorder{}
	s.in.open(p.at)
	if err := out.latchQuant(p); err != nil {
		return err
	}
	return e.prepare(p, &s.layout)
}

// decode decodes from the start of an interval until s.mcu is stop.
func (s *sequential) decode(stop int) error {
	for s.mcu < stop {
		if s.mcu > 0 {
			if err := s.in.restart(s.mcu, &s.layout); err != nil {
				return err
			}
		}
		var err error
		if s.queueIntervals(stop) {
			err = s.finishBatch()
		} else {
			err = s.decodeInterval(min(stop, s.mcu+s.layout.interval))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sequential) decodeInterval(stop int) error {
	s.predictors = [maxComponents]int16{}
	s.recorder.enter(s.in.next)
	return s.decodeOn(stop)
}

// decodeOn decodes, within one interval, until s.mcu is stop.
func (s *sequential) decodeOn(stop int) (err error) {
	for s.mcu < stop && err == nil {
		err = s.step(stop)
	}
	return err
}

// step decodes and takes the next MCUs, up to stop: at least one, unless the reader is at its fence.
func (s *sequential) step(stop int) error {
	if share := s.streamShare(stop); share > 0 {
		return s.speculate(share, stop)
	}
	s.in.fill(2 * maxMCUBytes)
	return s.advance(stop - s.mcu)
}

// advance decodes and takes up to n MCUs, one after another. It stops short
// without an error if the window needs filling.
func (s *sequential) advance(n int) error {
	n = min(n, serialBlocks/s.layout.count)
	done, pos := 0, s.in.pos
	valid := true
	for k := serialStart; done < n && valid; k += s.size {
		s.marks[k/64] = uint32(pos)
		pos, valid = s.decodeMCU(k, pos)
		if valid && pos <= s.in.end {
			done, s.in.pos = done+1, pos
		} else {
			valid = false
		}
	}
	s.predict(serialStart, done)
	s.take(serialStart, done)
	clear(s.coefs[serialStart:][:min(done+1, n)*s.size+128])
	switch {
	case valid:
		return nil
	case pos <= s.in.end:
		return badCode(s.mcu, &s.layout)
	case s.in.closed:
		return s.in.endedEarly(s.mcu, &s.layout)
	}
	return nil
}

// decodeMCU decodes the MCU at bit pos into coefs[k:], and returns where it stopped.
func (s *sequential) decodeMCU(k, pos int) (end int, valid bool) {
	for i := range s.layout.count {
		pos, valid = s.decodeBlock((*[256]int16)(s.coefs[k+64*i:]), pos, &s.blocks[i])
		if !valid {
			break
		}
	}
	return pos, valid
}

// decodeBlock's block is longer than 64 to spare it bounds checks.
func (w *workspace) decodeBlock(block *[256]int16, start int, t *blockTables) (end int, valid bool) {
	pos := uint(start)
	bits := w.peek(pos)
	e := w.entries[t.dc+int(bits>>(t.dc&63))]
	if e.escapes() {
		e = w.search(&w.codes[t.slot[dcClass]], bits)
	}
	block[0] = int16(e.values(bits))
	pos += e.length()
	tables, shift := (*[acSpan + 1<<acBits]entry)(w.entries[t.ac:]), t.ac&63
	bits <<= -e & 63

	for k := e.advance(); k < 64; {
		// The index comes from the previous load, so this one delays nothing.
		index := bits >> shift % (1 << acBits)
		bits = w.peek(pos)
		e = tables[index]
		if k >= pairsEnd {
			e = tables[acSpan+index]
		}
		if e.escapes() {
			e = w.search(&w.codes[4+t.slot[acClass]], bits)
		}
		k += e.skip()
		values, pair := e.values(bits), (*[2]int16)(block[k&127:])
		pair[0], pair[1] = int16(values), int16(values>>16)
		length := uint(-e & 63)
		pos, bits = pos+length, bits<<length
		if e.ends() {
			return int(pos), true
		}
		k += e.advance()
		if k >= 64 {
			// Zeros that run past the end of a block do no harm.
			return int(pos), k == 64 || e.action() == stepOne && values == 0
		}
	}
	return int(pos), false // the DC code was at fault
}

// predict turns the tagged DC differences of n MCUs at coefs[k] into values. If
// a tag is missing it reports false, and leaves the predictors as they were.
func (s *sequential) predict(k, n int) bool {
	predictors, run := s.predictors, s.coefs[k:k+n*s.size]
	var wrong int16
	for b := 0; b < s.layout.count && n > 0; {
		block := &s.layout.all[b]
		count := block.step.X * block.step.Y
		wrong |= accumulate(&predictors[block.component], run[64*b:], 64*count, s.size)
		b += count
	}
	if !tagged(wrong ^ dcTag) {
		return false
	}
	s.recorder.record(s, k, n)
	s.predictors = predictors
	return true
}

// accumulate sums the DC differences in the first span of every size coefficients.
// It returns the bits in which any differs from dcTag. Inlined, it would run out of registers.
//
//go:noinline
func accumulate(predictor *int16, run []int16, span, size int) (wrong int16) {
	dc := *predictor
	add := func(i uint) {
		wrong |= run[i] ^ dcTag
		dc += run[i] - dcTag
		run[i] = dc
	}
	if span == 64 { // one block to an MCU
		for i := uint(0); i < uint(len(run)); i += uint(size) {
			add(i)
		}
	} else {
		for i, end := uint(0), uint(span); i < uint(len(run)); {
			add(i)
			i += 64
			if i == end {
				i, end = i+uint(size-span), end+uint(size)
			}
		}
	}
	*predictor = dc
	return wrong
}

func tagged(dc int16) bool { return dc>>14 == dcTag>>14 }

// take hands over those of n finished MCUs at coefs[k] that are wanted.
func (s *sequential) take(k, n int) {
	width := s.layout.mcus.X
	for stop := s.mcu + n; s.mcu < stop; {
		y, x := s.mcu/width, s.mcu%width
		count := min(stop-s.mcu, width-x)
		from, to := max(x, s.region.Min.X), min(x+count, s.region.Max.X)
		if from < to && s.region.Min.Y <= y && y < s.region.Max.Y {
			s.to.take(&s.layout, image.Pt(from, y), s.coefs[k+(from-x)*s.size:k+(to-x)*s.size])
		}
		k, s.mcu = k+count*s.size, s.mcu+count
	}
}

// pad takes gray MCUs until s.mcu is stop.
func (s *sequential) pad(stop int) {
	for s.mcu < stop {
		s.take(serialStart, min(stop-s.mcu, serialBlocks/s.layout.count))
	}
}
