package jpeg

import (
	"image"

	"github.com/fixpix/fixpix/internal/base/slice"
)

// maxSpan is the most MCUs that are decoded at a time.
const maxSpan = 128

// progressive gathers a region's coefficients over all the scans of a file.
// Other blocks cost one word each: which of their coefficients are not zero
// decides how later scans are parsed.
type progressive struct {
	out    *renderer
	toEnd  bool // parse every scan to its end, to find a truncation
	stores [maxComponents]store

	*entropy
	scan        scan
	layout      layout
	dcCodes     [maxComponents]symbolTable // by component
	predictors  [maxComponents]int16
	ac          acScan
	refinements [maxSpan]refinement
	discard     [64]int16 // stands for every block outside the region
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

// row returns the coefficients that the region has of a row of blocks.
func (s *store) row(y int) []int16 {
	if y < s.region.Min.Y || y >= s.region.Max.Y {
		return nil
	}
	n := 64 * s.region.Dx()
	return s.coefs[(y-s.region.Min.Y)*n:][:n]
}

// span returns how many of the n blocks from at on are on the same side of the
// region's edge as the first, and their coefficients if that is the inside.
func (s *store) span(at image.Point, n int) (coefs []int16, count int) {
	row, x := s.row(at.Y), at.X-s.region.Min.X
	switch {
	case row == nil || at.X >= s.region.Max.X:
		return nil, n
	case x < 0:
		return nil, min(n, -x)
	}
	count = min(n, s.region.Max.X-at.X)
	return row[64*x:][:64*count], count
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
			p.predictors, p.ac.emptyRun, restart = [maxComponents]int16{}, 0, restart+l.interval
		}
		at := image.Pt(mcu%l.mcus.X, mcu/l.mcus.X)
		n := min(stop-mcu, restart-mcu, l.mcus.X-at.X, maxSpan)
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
		if class == dcClass {
			p.dcCodes[part.component].build(def)
		} else {
			p.ac.start(&p.scan, def)
		}
	}
	return nil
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
