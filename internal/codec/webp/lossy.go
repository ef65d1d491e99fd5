package webp

import (
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A lossyDecoder decodes a VP8 key frame, one row of macroblocks at a time.
type lossyDecoder struct {
	header     frameHeader
	modes      boolDecoder
	partitions [8]boolDecoder
	tokens     tokenGraph
	columns    []column

	levels    [macroblockValues]int16 // zero between macroblocks
	residuals [macroblockValues]int16
	canvas    canvas
	band      band
	alpha     alphaDecoder
}

// neighbours is the contexts that a macroblock takes from the one above, or from the one to its left.
type neighbours struct{ modes, tokens border }

// A column is what the last macroblock in it has left behind.
type column struct {
	neighbours
	bottom   bottomRow
	strength *strength
	inner    bool // the edges inside it are filtered too
}

func (d *lossyDecoder) decode(dst *raster.Image, stream []byte) error {
	if err := d.open(stream); err != nil {
		return err
	}
	d.columns = slice.Resize(d.columns, arith.CeilDiv(dst.W, 16))
	clear(d.columns)
	d.band.reset(len(d.columns))
	done := 0
	for y := range arith.CeilDiv(dst.H, 16) {
		tokens := &d.partitions[y%d.header.partitions]
		d.decodeRow(tokens, y)
		if d.modes.exhausted() || tokens.exhausted() {
			return ErrTruncated
		}
		for x := range d.columns {
			d.band.filter(x, y, &d.columns[x], d.header.simpleFilter)
		}
		ready := 16*(y+1) - keptRows
		if 16*(y+1) >= dst.H {
			ready = dst.H
		}
		for ; done < ready; done++ {
			d.band.convert(dst, done, y, d.alpha.next())
		}
		d.band.scroll()
	}
	return nil
}

// open reads the frame's header, and finds its partitions.
func (d *lossyDecoder) open(stream []byte) error {
	tag, rest := uint24(stream), stream[lossyHeaderBytes:]
	version, shown, size := tag>>1&7, tag>>4&1 != 0, tag>>5
	switch {
	case version > 3:
		return fmt.Errorf("its VP8 frame has version %d", version)
	case !shown:
		return errors.New("its VP8 frame is marked as hidden")
	case size > len(rest):
		return ErrTruncated
	}
	d.modes.reset(rest[:size])
	d.header.read(&d.modes)
	last := d.header.partitions - 1
	if d.modes.exhausted() || size+3*last > len(rest) {
		return ErrTruncated
	}
	sizes, rest := rest[size:], rest[size+3*last:]
	for i := range last {
		n := min(uint24(sizes[3*i:]), len(rest))
		d.partitions[i].reset(rest[:n])
		rest = rest[n:]
	}
	if len(rest) == 0 {
		return ErrTruncated
	}
	d.partitions[last].reset(rest)
	d.tokens.build(&d.header.tokenProbs)
	return nil
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

// decodeRow puts a row of macroblocks in the band, unfiltered.
func (d *lossyDecoder) decodeRow(tokens *boolDecoder, y int) {
	var left neighbours
	var m macroblock
	for x := range d.columns {
		c := &d.columns[x]
		m.read(&d.modes, &d.header, &c.modes, &left.modes)
		s := &d.header.segments[m.segment]
		hasLuma, hasChroma := d.readResiduals(tokens, &m, s, &c.tokens, &left.tokens)
		c.strength, c.inner = &s.whole, m.split || hasLuma || hasChroma
		if m.split {
			c.strength = &s.split
		}
		d.canvas.surround(d.columns, x, y)
		d.canvas.predict(&m, &d.residuals, x, y)
		d.canvas.store(&d.band, x, &c.bottom)
	}
}

// readResiduals sets d.residuals, and reports which planes had coefficients.
func (d *lossyDecoder) readResiduals(tokens *boolDecoder, m *macroblock, s *segment, above, left *border) (hasLuma, hasChroma bool) {
	if m.skipped {
		clear(above[:y2Context])
		clear(left[:y2Context])
		if !m.split {
			above[y2Context], left[y2Context] = 0, 0
		}
		clear(d.residuals[:])
		return false, false
	}
	plane, luma := planeLuma, s.luma
	if !m.split {
		plane, luma.dc = planeLumaAC, 1
		var y2 [4 * 8]int16
		if d.tokens.read(tokens, planeY2, y2Blocks, above, left, y2[:]) {
			hasLuma = inverseWHT(&d.levels, &y2, s.y2)
		}
	}
	hasLuma = d.tokens.read(tokens, plane, lumaBlocks, above, left, d.levels[:]) || hasLuma
	hasChroma = d.tokens.read(tokens, planeChroma, chromaBlocks, above, left, d.levels[:])
	if hasLuma {
		inverseDCT(d.residuals[:cbValues], d.levels[:cbValues], luma)
	} else {
		clear(d.residuals[:cbValues])
	}
	if hasChroma {
		inverseDCT(d.residuals[cbValues:], d.levels[cbValues:], s.chroma)
	} else {
		clear(d.residuals[cbValues:])
	}
	return hasLuma, hasChroma
}
