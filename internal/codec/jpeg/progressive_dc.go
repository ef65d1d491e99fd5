package jpeg

import (
	"image"

	"github.com/fixpix/fixpix/internal/base/arith"
)

// maxDCBytes is the most that an MCU takes in a DC scan, whose symbols have up to 31 bits.
const maxDCBytes = 4 * maxMCUBlocks

// A dcCursor follows one block of the MCU along a row of MCUs.
type dcCursor struct {
	row       []int16 // the region's blocks in that row, if any
	at, step  int     // of the DC coefficient, which may be outside row
	code      *symbolTable
	predictor *int16
}

// decodeDC decodes n MCUs of a row, and returns how many came before a fault. It
// follows section G.1.2.1 of ITU-T T.81.
func (p *progressive) decodeDC(at image.Point, n int) (done int) {
	var all [maxMCUBlocks]dcCursor
	cursors := all[:p.layout.count]
	for i, b := range p.layout.blocks() {
		s, block := &p.stores[b.component], scalePoint(at, b.step).Add(b.offset)
		cursors[i] = dcCursor{
			row: s.row(block.Y), at: 64 * (block.X - s.region.Min.X), step: 64 * b.step.X,
			code: &p.dcCodes[b.component], predictor: &p.predictors[b.component],
		}
	}
	p.in.fill(n * maxDCBytes)
	if p.scan.high != 0 {
		return p.refineDC(cursors, n)
	}
	return p.firstDC(cursors, n)
}

func (p *progressive) firstDC(cursors []dcCursor, n int) (done int) {
	w, pos, end, low := p.workspace, uint(p.in.pos), uint(p.in.end), p.scan.low&15
	left := w.peek(pos) // a symbol leaves enough bits for the next code, which spares waiting for a load
	for ; done < n; done++ {
		for i := range cursors {
			c, next := &cursors[i], w.peek(pos)
			sym := c.code.decode(left)
			if sym.run != 0 {
				p.in.pos = int(pos) + int(sym.length)
				return done
			}
			pos, left = pos+uint(sym.total), next<<(sym.total&63)
			if pos > end {
				p.in.pos = int(pos)
				return done
			}
			*c.predictor += extend(next<<(sym.length&63), uint(sym.size))
			if uint(c.at) < uint(len(c.row)) {
				c.row[c.at] = *c.predictor << low
			}
			c.at += c.step
		}
	}
	p.in.pos = int(pos)
	return done
}

// refineDC has one bit for each block, so it visits only those of the region.
func (p *progressive) refineDC(cursors []dcCursor, n int) (done int) {
	w, start, low := p.workspace, p.in.pos, p.scan.low&15
	p.in.pos += n * len(cursors)
	end := min(p.in.pos, p.in.end)
	for i, c := range cursors {
		pos := start + i
		if c.at < 0 {
			before := arith.CeilDiv(-c.at, c.step)
			pos, c.at = pos+before*len(cursors), c.at+before*c.step
		}
		for at := c.at; pos < end && at < len(c.row); pos, at = pos+len(cursors), at+c.step {
			c.row[at] |= int16(w.window[pos>>3]>>(^pos&7)&1) << low
		}
	}
	return (end - start) / len(cursors)
}
