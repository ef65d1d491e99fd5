package webp

import (
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A band holds one row of macroblocks, below the last rows of the one before, which the loop
// filter and the upsampling still need. Luma comes first, and then Cb and Cr side by side.
type band struct {
	pix    []byte
	stride int
	tail   [4 * pixelsAtOnce]byte // the end of a row of pixels
}

const (
	keptRows   = 8
	bandMargin = 8 // on both sides of each plane
	lumaRow    = keptRows
	chromaRow  = lumaRow + 16 + keptRows
)

func (b *band) reset(macroblocks int) {
	b.stride = 16*macroblocks + 4*bandMargin
	b.pix = slice.Resize(b.pix, (chromaRow+8)*b.stride)
}

// macroblock returns where each plane of column x starts.
func (b *band) macroblock(x int) (luma, cb, cr int) {
	cb = chromaRow*b.stride + bandMargin + 8*x
	return lumaRow*b.stride + bandMargin + 16*x, cb, cb + b.stride/2
}

// scroll makes room for the next row of macroblocks.
func (b *band) scroll() {
	kept := keptRows * b.stride
	copy(b.pix[:kept], b.pix[16*b.stride:])
	copy(b.pix[chromaRow*b.stride-kept:], b.pix[len(b.pix)-kept:])
}

// filter runs the loop filter on macroblock x, y: across its vertical edges, then across the horizontal.
func (b *band) filter(x, y int, c *column, simple bool) {
	s := c.strength
	if s.inner.edge == 0 {
		return
	}
	outer, inner := macroblockFilter, subblockFilter
	if simple {
		outer, inner = simpleFilter, simpleFilter
	}
	luma, cb, cr := b.macroblock(x)
	edges := func(vertical, hasOuter bool, across, along int) {
		if hasOuter {
			filterEdge(outer, vertical, b.pix, luma, luma+8*along, b.stride, &s.outer)
			if !simple {
				filterEdge(outer, vertical, b.pix, cb, cr, b.stride, &s.outer)
			}
		}
		if !c.inner {
			return
		}
		for at := luma + 4*across; at < luma+16*across; at += 4 * across {
			filterEdge(inner, vertical, b.pix, at, at+8*along, b.stride, &s.inner)
		}
		if !simple {
			filterEdge(inner, vertical, b.pix, cb+4*across, cr+4*across, b.stride, &s.inner)
		}
	}
	edges(true, x > 0, 1, b.stride)
	edges(false, y > 0, b.stride, 1)
}

// convert sets row y of dst, from a band that holds macroblocks of row top. alpha is padded as the band is.
func (b *band) convert(dst *raster.Image, y, top int, alpha []byte) {
	luma, cb, cr := b.macroblock(0)
	width, height := (dst.W+1)/2, (dst.H+1)/2
	// chroma returns a row of a plane, with its first and last samples repeated outside it.
	chroma := func(plane, row int) []byte {
		p := b.pix[plane+(row-8*top)*b.stride-1:]
		p[0], p[width+1] = p[1], p[width]
		return p
	}
	near, far := y/2, min(max(y/2+y%2*2-1, 0), height-1)
	src := yuvRow{
		luma: b.pix[luma+(y-16*top)*b.stride:], alpha: alpha,
		near: [2][]byte{chroma(cb, near), chroma(cr, near)}, far: [2][]byte{chroma(cb, far), chroma(cr, far)},
	}
	row, whole := dst.Row(y), dst.W/pixelsAtOnce*pixelsAtOnce
	if whole > 0 {
		convertYUV(row, dst.Channels, &src, 0, whole)
	}
	if whole < dst.W {
		convertYUV(b.tail[:], dst.Channels, &src, whole, pixelsAtOnce)
		copy(row[whole*dst.Channels:], b.tail[:])
	}
}
