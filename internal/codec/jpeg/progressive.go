package jpeg

import (
	"image"
	"math/bits"

	"github.com/fixpix/fixpix/internal/base/slice"
)

// progressive gathers a region's coefficients over all the scans of a file.
// Other blocks cost one word each: which of their coefficients are not zero
// decides how later scans are parsed.
type progressive struct {
	out    *renderer
	toEnd  bool // parse every scan to its end, to find a truncation
	stores [maxComponents]store

	*entropy
	scan       scan
	layout     layout
	codes      [maxComponents]symbolTable // by component
	predictors [maxComponents]int16
	emptyRun   int       // blocks still to come that have no new coefficient
	discard    [64]int16 // stands for every block outside the region
}

// A store holds one component.
type store struct {
	region  image.Rectangle // in blocks
	coefs   []int16
	width   int
	nonzero []uint64
}

func (p *progressive) start(f *frame, out *renderer, toEnd bool) {
	p.out, p.toEnd = out, toEnd
	for i, c := range f.components() {
		s := &p.stores[i]
		s.region, s.width = image.Rectangle{}, c.blocks.X
		if i < out.used {
			s.region = scaleRect(out.mcus, c.sampling)
		}
		s.coefs = slice.Resize(s.coefs, 64*s.region.Dx()*s.region.Dy())
		s.nonzero = slice.Resize(s.nonzero, c.blocks.X*c.blocks.Y)
		clear(s.coefs)
		clear(s.nonzero)
	}
}

func (p *progressive) block(s *store, x, y int) *[64]int16 {
	x, y, width := x-s.region.Min.X, y-s.region.Min.Y, s.region.Dx()
	if uint(x) >= uint(width) || uint(y) >= uint(s.region.Dy()) {
		return &p.discard
	}
	return (*[64]int16)(s.coefs[64*(y*width+x):])
}

func (p *progressive) decodeScan(e *entropy, from *parser) error {
	p.entropy, p.scan = e, from.scan
	if err := p.prepare(from); err != nil {
		return err
	}
	p.layout = newLayout(p.out.frame, from)
	l := &p.layout
	stop := l.total()
	if !p.toEnd {
		stop = l.mcusThrough(l.cover(p.out.mcus))
	}
	p.in.open(from.at)
	decodeRun := (*progressive).decodeAC
	if p.scan.first == 0 {
		decodeRun = (*progressive).decodeDC
	}
	for mcu, restart := 0, 0; mcu < stop; {
		if mcu == restart {
			if mcu > 0 {
				if err := p.in.restart(mcu, l); err != nil {
					return err
				}
			}
			p.predictors, p.emptyRun, restart = [maxComponents]int16{}, 0, restart+l.interval
		}
		at := image.Pt(mcu%l.mcus.X, mcu/l.mcus.X)
		n := min(stop-mcu, restart-mcu, l.mcus.X-at.X)
		done := decodeRun(p, at, n)
		mcu += done
		if p.in.pos > p.in.end {
			return p.in.endedEarly(mcu, l)
		}
		if done < n {
			return badCode(mcu, l)
		}
	}
	return nil
}

func (p *progressive) prepare(from *parser) error {
	if err := p.out.latchQuant(from); err != nil {
		return err
	}
	if p.scan.first == 0 && p.scan.high != 0 {
		return nil // refining DC takes no table
	}
	class := min(p.scan.first, acClass)
	for _, part := range p.scan.parts() {
		def, err := from.definition(class, part.slot[class])
		if err != nil {
			return err
		}
		p.codes[part.component].build(def)
	}
	return nil
}

// decodeDC decodes n MCUs of a row, and returns how many came before a fault. It
// follows section G.1.2.1 of ITU-T T.81.
func (p *progressive) decodeDC(at image.Point, n int) (done int) {
	low := p.scan.low & 15
	for ; done < n; done++ {
		p.in.fill(maxMCUBytes)
		for i := range p.layout.blocks() {
			b := &p.layout.all[i]
			next := p.peek(uint(p.in.pos))
			dc := &p.block(&p.stores[b.component], (at.X+done)*b.step.X+b.offset.X, at.Y*b.step.Y+b.offset.Y)[0]
			if p.scan.high != 0 {
				p.in.pos++
				if p.in.pos > p.in.end {
					return done
				}
				*dc |= int16(next>>63) << low
				continue
			}
			size, length := p.codes[b.component].decode(next)
			p.in.pos += int(length)
			if size > 15 {
				return done
			}
			p.in.pos += int(size)
			if p.in.pos > p.in.end {
				return done
			}
			p.predictors[b.component] += extend(next<<(length&63), size)
			*dc = p.predictors[b.component] << low
		}
	}
	return done
}

// decodeAC is decodeDC for the other scans, whose MCUs are single blocks.
func (p *progressive) decodeAC(at image.Point, n int) (done int) {
	c := p.layout.all[0].component
	s, code := &p.stores[c], &p.codes[c]
	nonzero := s.nonzero[at.Y*s.width+at.X:][:n]
	var corrected uint64 // the coefficients that take a bit even in an empty run
	if p.scan.high != 0 {
		corrected = p.scan.band()
	}
	for i := range nonzero {
		if p.emptyRun > 0 && nonzero[i]&corrected == 0 {
			p.emptyRun--
			continue
		}
		p.in.fill(maxMCUBytes)
		var valid bool
		block := p.block(s, at.X+i, at.Y)
		if p.scan.high == 0 {
			valid = p.firstAC(block, &nonzero[i], code)
		} else {
			valid = p.refineAC(block, &nonzero[i], code, corrected)
		}
		if !valid || p.in.pos > p.in.end {
			return i
		}
	}
	return n
}

// firstAC follows section G.1.2.2.
func (p *progressive) firstAC(block *[64]int16, nonzero *uint64, code *symbolTable) (valid bool) {
	w, pos, end, last, low := p.workspace, uint(p.in.pos), uint(p.in.end), uint(p.scan.last), uint(p.scan.low)
	found := *nonzero
	valid = true
	for k := uint(p.scan.first); k <= last; k++ {
		next := w.peek(pos)
		symbol, length := code.decode(next)
		run, size := symbol>>4, symbol&15
		next, pos, k = next<<(length&63), pos+length+size, k+run
		if size == 0 && run == 15 {
			continue
		}
		if size == 0 && run < 15 {
			p.emptyRun, pos = emptyRun(next, run)-1, pos+run
			break
		}
		if k > last || pos > end {
			valid = false
			break
		}
		block[k%64] = extend(next, size) << (low & 15)
		found |= 1 << (k % 64)
	}
	p.in.pos, *nonzero = int(pos), found
	return valid
}

// refineAC follows section G.1.2.3. A run counts only coefficients that are
// still zero, and every other that it passes has one bit of correction.
func (p *progressive) refineAC(block *[64]int16, nonzero *uint64, code *symbolTable, band uint64) (valid bool) {
	w, pos := p.workspace, uint(p.in.pos)
	old, zeros := *nonzero&band, ^*nonzero&band
	var corrections, added, positive uint64 // the last correction is the lowest bit
	ahead := band
	for ahead != 0 && p.emptyRun == 0 {
		next := w.peek(pos)
		symbol, length := code.decode(next)
		run, size := symbol>>4, symbol&15
		next, pos = next<<(length&63), pos+length+size
		if size == 0 && run < 15 {
			p.emptyRun, pos = emptyRun(next, run), pos+run
			break
		}
		zeros = dropLowest(zeros, run&15)
		target := zeros & -zeros
		if size > 1 || size == 1 && target == 0 {
			p.in.pos = int(pos)
			return false
		}
		added |= target & -uint64(size)
		positive |= target & uint64(int64(next)>>63)
		passed := ahead & (target - 1)
		if n := uint(bits.OnesCount64(old & passed)); n <= 40 { // what is left of next
			corrections, pos = corrections<<(n&63)|leading(next<<(size&1), n), pos+n
		} else {
			corrections, pos = w.appendBits(corrections, pos, old&passed)
		}
		ahead, zeros = ahead&^(passed|target), zeros&^target
	}
	if p.emptyRun > 0 {
		corrections, pos = w.appendBits(corrections, pos, old&ahead)
		p.emptyRun--
	}
	p.in.pos, *nonzero = int(pos), *nonzero|added
	if block != &p.discard && p.in.pos <= p.in.end {
		refine(block, old, corrections, added, positive, 1<<p.scan.low)
	}
	return true
}

// dropLowest clears the lowest n ones. Short runs, which are the most, take no branch.
func dropLowest(set uint64, n uint) uint64 {
	for ; n > 3; n -= 4 {
		set &= set - 1
		set &= set - 1
		set &= set - 1
		set &= set - 1
	}
	set &= set - uint64(n&1)
	set &= set - uint64(n>>1)
	return set & (set - uint64(n>>1))
}

// appendBits shifts in a bit from the window for each one that is set in places.
func (w *workspace) appendBits(to uint64, pos uint, places uint64) (uint64, uint) {
	n := uint(bits.OnesCount64(places))
	next := w.peek(pos)
	if n > 56 {
		next |= w.peek(pos+56) >> 56
	}
	return to<<(n&63) | leading(next, n), pos + n
}

// refine moves old coefficients one step from zero where corrections says so,
// and sets added ones to one step.
func refine(block *[64]int16, old, corrections, added, positive uint64, step int16) {
	corrections <<= (64 - bits.OnesCount64(old)) & 63
	for ; corrections != 0; old, corrections = old&(old-1), corrections<<1 {
		c := &block[bits.TrailingZeros64(old)%64]
		change, sign := step&^*c&int16(int64(corrections)>>63), *c>>15
		*c += change ^ sign - sign
	}
	for ; added != 0; added &= added - 1 {
		k := bits.TrailingZeros64(added) % 64
		block[k] = (int16(positive>>k&1)*2 - 1) * step
	}
}

// leading returns the first n bits of next, for n below 64.
func leading(next uint64, n uint) uint64 { return next >> 1 >> (^n & 63) }

// emptyRun returns the length of an end-of-band run of the given class.
func emptyRun(next uint64, class uint) int { return 1<<(class&15) | int(leading(next, class)) }

// extend returns the value that the first size bits of next stand for.
func extend(next uint64, size uint) int16 {
	negative := ^(int64(next) >> 63)
	return int16(int64(leading(next^uint64(negative), size)) ^ negative - negative)
}
