package jpeg

import "image"

func (a *acScan) start(s *scan, def []byte) {
	a.first, a.last, a.low, a.band = uint(s.first), uint(s.last), uint(s.low), s.band()
	a.code.build(def)
}

// decodeAC is decodeDC for the other scans, whose MCUs are single blocks.
func (p *progressive) decodeAC(at image.Point, n int) (done int) {
	s := &p.stores[p.layout.all[0].component]
	decodeSpan := (*progressive).firstAC
	if p.scan.high != 0 {
		decodeSpan = (*progressive).refineAC
	}
	for done < n {
		coefs, count := s.span(at, n-done)
		valid := decodeSpan(p, coefs, s.nonzero[at.Y*s.width+at.X:][:count])
		done, at.X = done+valid, at.X+valid
		if valid < count {
			break
		}
	}
	return done
}

// firstAC decodes a block for each mask of nonzero, and returns how many came
// before a fault. coefs is nil for blocks outside the region.
func (p *progressive) firstAC(coefs []int16, nonzero []uint64) (done int) {
	stride := 64
	if coefs == nil {
		coefs, stride = p.discard[:], 0
	}
	for done < len(nonzero) {
		if p.ac.emptyRun > 0 {
			n := min(p.ac.emptyRun, len(nonzero)-done)
			p.ac.emptyRun, done = p.ac.emptyRun-n, done+n
			continue
		}
		p.in.fill(maxMCUBytes)
		blocks := coefs[done*stride:]
		if n := firstACSIMD(&p.ac, p.workspace, &p.in, blocks, stride, nonzero[done:]); n > 0 {
			done += n
			continue
		}
		if !p.firstBlock((*[64]int16)(blocks), &nonzero[done]) {
			break
		}
		done++
	}
	return done
}

// firstBlock follows section G.1.2.2 of ITU-T T.81.
func (p *progressive) firstBlock(block *[64]int16, nonzero *uint64) (valid bool) {
	w, a, pos, end := p.workspace, &p.ac, uint(p.in.pos), uint(p.in.end)
	found := *nonzero
	valid = true
	for k := a.first; k <= a.last; k++ {
		next := w.peek(pos)
		sym := a.code.decode(next)
		run, size := uint(sym.run), uint(sym.size)
		next, pos, k = next<<(sym.length&63), pos+uint(sym.total), k+run
		if size == 0 && run == maxRun {
			continue
		}
		if size == 0 {
			a.emptyRun, pos = emptyRun(next, run)-1, pos+run
			break
		}
		if k > a.last || pos > end {
			valid = false
			break
		}
		block[k%64] = extend(next, size) << (a.low & 15)
		found |= 1 << (k % 64)
	}
	p.in.pos, *nonzero = int(pos), found
	return valid && pos <= end
}

// The hook, which progressive_*.go define for each architecture.
//
// firstACSIMD is [progressive.firstBlock] for blocks that are stride apart, with the empty runs among them.
// a.emptyRun must be 0. It stops before a block that has a fault or passes in.end, and may stop sooner.
// Of that block it may have stored some coefficients, but only as firstBlock will.
var _ func(a *acScan, w *workspace, in *reader, coefs []int16, stride int, nonzero []uint64) (done int) = firstACSIMD
