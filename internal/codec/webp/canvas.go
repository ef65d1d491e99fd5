package webp

import "encoding/binary"

// A canvas is where a macroblock is predicted, beside the unfiltered pixels around it:
//
//	column   4    8         16   20   24        32
//	row 0    | a  | above             | right |
//	  1-16   |left| luma              | right |     (in rows 4, 8 and 12)
//	    17   | a  | above   |    | a  | above   |
//	 18-25   |left| Cb      |    |left| Cr      |
type canvas [26 * canvasStride]byte

const (
	canvasStride = 32
	lumaAt       = 1*canvasStride + 8
	cbAt         = 18*canvasStride + 8
	crAt         = 18*canvasStride + 24

	// What prediction takes for pixels outside the frame.
	aboveFrame  = 127
	leftOfFrame = 129

	everyByte = 0x0101010101010101
)

// A bottomRow is the last row of a macroblock's pixels.
type bottomRow struct {
	luma   [16]byte
	cb, cr [8]byte
}

func (c *canvas) four(at int) *[4]byte { return (*[4]byte)(c[at:]) }

// surround sets the pixels around macroblock x, y. The canvas holds the one before it.
func (c *canvas) surround(columns []column, x, y int) {
	if x == 0 {
		for at := range c {
			c[at] = leftOfFrame
		}
	}
	for at := lumaAt - canvasStride; at < lumaAt+16*canvasStride; at += canvasStride {
		*c.four(at - 4) = *c.four(at + 12)
	}
	for at := cbAt - canvasStride; at < cbAt+8*canvasStride; at += canvasStride {
		*c.four(at - 4), *c.four(at - cbAt + crAt - 4) = *c.four(at + 4), *c.four(at - cbAt + crAt + 4)
	}
	above := &columns[x].bottom
	*(*[16]byte)(c[lumaAt-canvasStride:]) = above.luma
	*(*[8]byte)(c[cbAt-canvasStride:]), *(*[8]byte)(c[crAt-canvasStride:]) = above.cb, above.cr
	last := above.luma[15]
	right := [4]byte{last, last, last, last}
	if x+1 < len(columns) {
		right = [4]byte(columns[x+1].bottom.luma[:])
	}
	if y == 0 {
		for i := range canvasStride {
			c[i], c[cbAt-8-canvasStride+i] = aboveFrame, aboveFrame
		}
		right = [4]byte{aboveFrame, aboveFrame, aboveFrame, aboveFrame}
	}
	for row := 0; row < 16; row += 4 {
		*c.four(lumaAt + (row-1)*canvasStride + 16) = right
	}
}

// predict sets macroblock x, y to its prediction plus its residuals.
func (c *canvas) predict(m *macroblock, residuals *[macroblockValues]int16, x, y int) {
	if m.split {
		predictSubblocks(c, residuals, &m.subblocks)
	} else {
		c.predictBlock(lumaAt, 16, m.luma, residuals[:], x, y)
	}
	c.predictBlock(cbAt, 8, m.chroma, residuals[cbValues:], x, y)
	c.predictBlock(crAt, 8, m.chroma, residuals[crValues:], x, y)
}

// predictBlock puts every mode in the form of TrueMotion, with or without its slope.
func (c *canvas) predictBlock(at, side, mode int, residuals []int16, x, y int) {
	var top uint64
	switch mode {
	case modeDC:
		top = everyByte * uint64(c.mean(at, side, x > 0, y > 0))
	case modeHorizontal:
		top = everyByte * uint64(c[at-canvasStride-1])
	}
	for i := 0; i < side; i += 8 {
		if mode == modeVertical || mode == modeTrueMotion {
			top = binary.LittleEndian.Uint64(c[at-canvasStride+i:])
		}
		predictColumns(c, at+i, at-1, residuals[i*side:][:8*side], top, mode == modeHorizontal || mode == modeTrueMotion)
	}
}

// mean returns the mean of the pixels beside a block that are inside the frame.
func (c *canvas) mean(at, side int, hasLeft, hasAbove bool) uint32 {
	var left, above uint32
	for i := range side {
		left += uint32(c[at-1+i*canvasStride])
		above += uint32(c[at-canvasStride+i])
	}
	switch {
	case !hasLeft && !hasAbove:
		return 128
	case !hasLeft:
		left = above
	case !hasAbove:
		above = left
	}
	return (left + above + uint32(side)) / uint32(2*side)
}

// store copies the macroblock to column x of the band, and its last row to bottom.
func (c *canvas) store(b *band, x int, bottom *bottomRow) {
	pix, stride := b.pix, b.stride
	luma, cb, cr := b.macroblock(x)
	for y := range 16 {
		*(*[16]byte)(pix[luma+y*stride:]) = [16]byte(c[lumaAt+y*canvasStride:])
	}
	for y := range 8 {
		*(*[8]byte)(pix[cb+y*stride:]) = [8]byte(c[cbAt+y*canvasStride:])
		*(*[8]byte)(pix[cr+y*stride:]) = [8]byte(c[crAt+y*canvasStride:])
	}
	bottom.luma = [16]byte(c[lumaAt+15*canvasStride:])
	bottom.cb, bottom.cr = [8]byte(c[cbAt+7*canvasStride:]), [8]byte(c[crAt+7*canvasStride:])
}
