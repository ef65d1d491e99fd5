package jpeg

import "math/bits"

// refineAC is [progressive.firstAC] for a scan that adds one bit to each coefficient.
// Parsing takes only the masks, so the blocks are changed afterwards, all at once.
func (p *progressive) refineAC(coefs []int16, nonzero []uint64) (done int) {
	changes := p.refinements[:len(nonzero)]
	for done < len(nonzero) {
		if p.ac.emptyRun > 0 && nonzero[done]&p.ac.band == 0 { // the block takes no bits
			changes[done] = refinement{}
			p.ac.emptyRun, done = p.ac.emptyRun-1, done+1
			continue
		}
		p.in.fill(maxMCUBytes)
		if n := parseRefinementsSIMD(&p.ac, p.workspace, &p.in, changes[done:], nonzero[done:]); n > 0 {
			done += n
			continue
		}
		if !p.parseRefinement(&changes[done], &nonzero[done]) {
			break
		}
		done++
	}
	if coefs != nil && done > 0 {
		refine(coefs, changes[:done], 1<<p.ac.low)
	}
	return done
}

// parseRefinement follows section G.1.2.3 of ITU-T T.81. A run counts only coefficients
// that are still zero, and every other that it passes has one bit of correction.
func (p *progressive) parseRefinement(change *refinement, nonzero *uint64) (valid bool) {
	w, a, pos := p.workspace, &p.ac, uint(p.in.pos)
	old, zeros, ahead := *nonzero&a.band, ^*nonzero&a.band, a.band
	var corrections, added, positive uint64
	for ahead != 0 && a.emptyRun == 0 {
		next := w.peek(pos)
		sym := a.code.decode(next)
		run, size := uint(sym.run), uint(sym.size)
		next, pos = next<<(sym.length&63), pos+uint(sym.total)
		if size == 0 && run < maxRun {
			a.emptyRun, pos = emptyRun(next, run), pos+run
			break
		}
		zeros = dropLowest(zeros, run&15)
		target := zeros & -zeros
		if size > 1 || size == 1 && target == 0 {
			p.in.pos = int(pos)
			return false
		}
		added |= target & -uint64(size)
		positive |= target & -uint64(size) & uint64(int64(next)>>63)
		passed := ahead & (target - 1)
		if n := uint(bits.OnesCount64(old & passed)); n <= 40 { // what is left of next
			corrections, pos = corrections<<(n&63)|leading(next<<(size&1), n), pos+n
		} else {
			corrections, pos = w.appendBits(corrections, pos, old&passed)
		}
		ahead, zeros = ahead&^(passed|target), zeros&^target
	}
	if a.emptyRun > 0 {
		corrections, pos = w.appendBits(corrections, pos, old&ahead)
		a.emptyRun--
	}
	p.in.pos, *nonzero, *change = int(pos), *nonzero|added, refinement{old, corrections, added, positive}
	return p.in.pos <= p.in.end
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

// refineGo changes a block for each refinement. It moves old coefficients one step from
// zero where the corrections say so, and added ones, which must be zero, to one step.
func refineGo(coefs []int16, changes []refinement, step int16) {
	for i := range changes {
		block, change := (*[64]int16)(coefs[64*i:]), &changes[i]
		old := change.old
		corrections := change.corrections << ((64 - bits.OnesCount64(old)) & 63)
		for ; corrections != 0; old, corrections = old&(old-1), corrections<<1 {
			c := &block[bits.TrailingZeros64(old)%64]
			move, sign := step&^*c&int16(int64(corrections)>>63), *c>>15
			*c += move ^ sign - sign
		}
		for added := change.added; added != 0; added &= added - 1 {
			k := bits.TrailingZeros64(added) % 64
			block[k] = (int16(change.positive>>k&1)*2 - 1) * step
		}
	}
}

// The hooks, which progressive_*.go define for each architecture.
var (
	// parseRefinementsSIMD is [progressive.parseRefinement] for a block of each mask. It stops
	// before one that has a fault or passes in.end, and may stop sooner.
	_ func(a *acScan, w *workspace, in *reader, changes []refinement, nonzero []uint64) (done int) = parseRefinementsSIMD

	// refine is [refineGo], for at least one block.
	_ func(coefs []int16, changes []refinement, step int16) = refine
)
