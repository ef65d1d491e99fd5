package webp

import (
	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/slice"
)

// The transforms of a lossless picture (RFC 9649, section 3.5).
const (
	predictorTransform = iota
	colourTransform
	greenTransform
	paletteTransform
	transformKinds
)

// A transform restores rows of pixels, from the top down.
type transform struct {
	kind       int
	tiles               // the predictors, the multipliers, or the palette's differences
	row, above []uint32 // the last two results
	table      []uint32 // multipliers for each four pixels of a row, or the pixels for each byte of indices
}

func (t *transform) reset(kind, width int) {
	t.kind, t.row, t.above = kind, padded(t.row, width), padded(t.above, width)
}

// undo returns row y as it was before the transform. src must have capacity for an overrun.
func (t *transform) undo(src []uint32, y int) []uint32 {
	switch t.kind {
	case predictorTransform:
		t.row, t.above = t.above, t.row
		t.undoPredictors(src, y)
	case colourTransform:
		if y%(1<<t.bits) == 0 {
			t.table = slice.Resize(t.table, arith.CeilDiv(len(src), 4))
			multipliers := t.plane.row(y >> t.bits)
			for i := range t.table {
				t.table[i] = multipliers[i>>(t.bits-2)]
			}
		}
		addColours(t.row, src, t.table)
	case greenTransform:
		addGreen(t.row, src)
	case paletteTransform:
		t.undoPalette(src)
	}
	return t.row
}

func (t *transform) undoPredictors(src []uint32, y int) {
	row, width := t.row, len(src)
	if y == 0 {
		row[0] = addPixels(src[0], opaqueBlack)
		if width > 1 {
			addPredictions(row, src, t.above[:width+1], 1, width, predictLeft)
		}
		return
	}
	row[0] = addPixels(src[0], t.above[0])
	above := t.above[:width+1]
	above[width] = row[0] // the last pixel's upper right neighbour
	modes := t.plane.row(y >> t.bits)
	for x, tile := 1, 0; x < width; {
		mode := modes[tile] >> 8 & 15
		for tile < len(modes) && modes[tile]>>8&15 == mode {
			tile++
		}
		end := min(tile<<t.bits, width)
		addPredictions(row, src, above, x, end, int(mode))
		x = end
	}
}

// buildPalette sets the table, and bits: a byte holds 2^bits indices. Those past the palette are transparent black.
func (t *transform) buildPalette() {
	var palette [256]uint32
	var colour uint32
	for i, difference := range t.pix {
		colour = addPixels(colour, difference)
		palette[i] = colour
	}
	t.bits = 0
	for t.bits < 3 && len(t.pix) <= 1<<(4>>t.bits) {
		t.bits++
	}
	t.table = padded(t.table, 256<<t.bits)
	indexBits := 8 >> t.bits
	for i := range t.table {
		indices, nth := i>>t.bits, i&(1<<t.bits-1)
		t.table[i] = palette[indices>>(nth*indexBits)&(1<<indexBits-1)]
	}
}

func (t *transform) undoPalette(src []uint32) {
	row, table := t.row[:cap(t.row)], t.table[:cap(t.table)]
	if t.bits == 0 {
		row, palette := row[:len(src)], (*[256]uint32)(table)
		for x, v := range src {
			row[x] = palette[uint8(v>>8)]
		}
		return
	}
	// Each copy moves eight pixels, and the next overwrites those that were too many.
	bits := t.bits & 3
	for x, v := range src {
		pixels := [8]uint32(table[int(uint8(v>>8))<<bits:])
		*(*[8]uint32)(row[x<<bits:]) = pixels
	}
}

// addColoursGo undoes the colour transform, with multipliers for each four pixels. Its hook is addColours, which overruns.
func addColoursGo(dst, src, multipliers []uint32) {
	delta := func(multiplier, v uint32) uint32 { return uint32(int32(int8(multiplier)) * int32(int8(v)) >> 5) }
	for x, v := range src {
		m, green := multipliers[x/4], v>>8
		red := v>>16 + delta(m, green)
		blue := v + delta(m>>8, green) + delta(m>>16, red)
		dst[x] = v&0xff00ff00 | red&0xff<<16 | blue&0xff
	}
}

// addGreenGo adds each pixel's green to its red and blue. Its hook is addGreen, which overruns.
func addGreenGo(dst, src []uint32) {
	for x, v := range src {
		dst[x] = addPixels(v, v>>8&0xff*0x10001)
	}
}
