package jpeg

import (
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/pixel"
)

// JFIF's conversion to RGB, with 16 fractional bits.
const (
	redFromCr   = 91881
	greenFromCb = -22554
	greenFromCr = -46802
	blueFromCb  = 116130
	half        = 1 << 15
)

// kernelPixels is the shortest row that every tier has a kernel for.
const kernelPixels = 32

// convert writes h rows of pixels from those of each component. A short row runs
// on into its margin, since a whole vector is quicker than a few pixels without.
func (r *renderer) convert(dst rows, from *[maxComponents]rows, w, h int) {
	if w >= kernelPixels || r.used == 1 || !anySIMD() {
		r.convertModel(dst, from, w, h)
		return
	}
	short := rows{r.short[:], 4 * kernelPixels}
	r.convertModel(short, from, kernelPixels, h)
	for y := range h {
		copy(dst.at(y)[:w*r.channels], short.at(y))
	}
}

func (r *renderer) convertModel(dst rows, from *[maxComponents]rows, w, h int) {
	channels := r.dst.Channels
	if r.model == YCbCr && r.used > 1 {
		convertYCbCr(dst, from, w, h, channels)
		return
	}
	for y := range h {
		var row [maxComponents][]byte
		for i := range r.used {
			row[i] = from[i].at(y)[:w]
		}
		switch to := dst.at(y)[:w*channels]; {
		case r.used == 1:
			pixel.Convert(to, channels, row[0], 1)
		case channels == 3:
			r.convertOther(to, &row)
		default:
			r.rgb = slice.Resize(r.rgb, 3*w)
			r.convertOther(r.rgb, &row)
			pixel.Convert(to, channels, r.rgb, 3)
		}
	}
}

// convertYCbCrGo writes h rows of w pixels of RGB or opaque RGBA.
func convertYCbCrGo(dst rows, from *[maxComponents]rows, w, h, channels int) {
	for y := range h {
		convertYCbCrRow(dst.at(y), from[0].at(y)[:w], from[1].at(y), from[2].at(y), channels)
	}
}

func convertYCbCrRow(dst, y, cb, cr []byte, channels int) {
	cb, cr = cb[:len(y)], cr[:len(y)]
	if channels == 3 {
		for i, luma := range y {
			p := (*[3]byte)(dst[3*i : 3*i+3])
			p[0], p[1], p[2] = colours.rgb(luma, cb[i], cr[i])
		}
		return
	}
	for i, luma := range y {
		p := (*[4]byte)(dst[4*i:])
		p[0], p[1], p[2] = colours.rgb(luma, cb[i], cr[i])
		p[3] = 255
	}
}

// colourTables holds what each component adds to red, to blue, and to green
// with its fraction, at bits 0, 16 and 32. Sums are raised by 256 to index clamped.
type colourTables struct {
	y, cb, cr [256]int64
	clamped   [1024]byte
}

var colours = func() (t colourTables) {
	for i := range int64(256) {
		c := i - 128
		t.y[i] = (i+256)*(1+1<<16+1<<48) + half<<32
		t.cb[i] = (blueFromCb*c+half)>>16<<16 + greenFromCb*c<<32
		t.cr[i] = (redFromCr*c+half)>>16 + greenFromCr*c<<32
	}
	for i := range t.clamped {
		t.clamped[i] = byte(min(max(i-256, 0), 255))
	}
	return t
}()

func (t *colourTables) rgb(y, cb, cr byte) (r, g, b byte) {
	sums := t.y[y] + t.cb[cb] + t.cr[cr]
	return t.clamped[sums&1023], t.clamped[sums>>48&1023], t.clamped[sums>>16&1023]
}

// convertOther writes a row of RGB from one of the rarer models.
func (r *renderer) convertOther(dst []byte, rows *[maxComponents][]byte) {
	if r.model == RGB {
		rows[3] = r.noInk[:len(rows[0])] // RGB is CMYK without black
	}
	convertInks(dst, rows, r.model == YCCK)
}

// convertInksGo writes RGB from CMYK or YCCK as Pillow does, which takes every
// file of four components to hold Adobe's inverted inks.
func convertInksGo(dst []byte, rows *[maxComponents][]byte, ycck bool) {
	for i, k := range rows[3] {
		r, g, b := rows[0][i], rows[1][i], rows[2][i]
		if ycck {
			r, g, b = colours.rgb(r, g, b)
			r, g, b = ^r, ^g, ^b
		}
		p := (*[3]byte)(dst[3*i:])
		p[0], p[1], p[2] = darken(r, k), darken(g, k), darken(b, k)
	}
}

// darken returns v*k/255, rounded.
func darken(v, k byte) byte {
	t := uint32(v)*uint32(k) + 128
	return byte((t + t>>8) >> 8)
}

// The hooks, which colour_*.go define for each architecture.
var (
	// convertYCbCr and convertInks are [convertYCbCrGo] and [convertInksGo] on the fastest tier.
	_ func(dst rows, from *[maxComponents]rows, w, h, channels int) = convertYCbCr
	_ func(dst []byte, rows *[maxComponents][]byte, ycck bool)      = convertInks
)
