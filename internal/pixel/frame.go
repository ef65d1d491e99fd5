package pixel

import (
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/base/arith"
)

// A Packing is the order of the bytes in a [FrameRow]. In all but BGRA and BGR, each two
// pixels share one Cb and one Cr.
type Packing uint8

// The packings. Assembly knows their numbers.
const (
	NV12 Packing = iota // a plane of Y, and one of Cb Cr
	NV21                // a plane of Y, and one of Cr Cb
	I420                // planes of Y, of Cb and of Cr
	YUYV                // one plane of Y Cb Y Cr
	BGRA                // one plane of blue, green, red and alpha
	UYVY                // one plane of Cb Y Cr Y
	BGR                 // one plane of blue, green and red
)

// RowBytes returns the bytes that a row of w pixels takes in each plane.
func (p Packing) RowBytes(w int) (first, second, third int) {
	pairs := (w + 1) / 2
	switch p {
	case NV12, NV21:
		return w, 2 * pairs, 0
	case I420:
		return w, pairs, pairs
	case YUYV, UYVY:
		return 4 * pairs, 0, 0
	case BGR:
		return 3 * w, 0, 0
	}
	return 4 * w, 0, 0
}

// A FrameRow is one row of a camera's frame.
type FrameRow struct {
	Packing   Packing
	BT709     bool // the matrix is BT.709's, not BT.601's
	FullRange bool // values span 0-255, not 16-235 and 16-240

	Planes [3][]byte // each from the row's first pixel on
	Ahead  [3]int    // bytes from there to a row that is worth prefetching
}

// Convert fills dst with the pixels from x on, as gray (1 channel), RGB (3) or RGBA (4).
// Gray is [Gray] of the RGB. dst must not overlap the planes.
//
// The terms of luma and chroma are each made Q6 words, and their sum is rounded once,
// which is within 0.54 of the real value. A sum that overflows a word is far above 255,
// so assembly may saturate it.
func (r *FrameRow) Convert(dst []byte, channels, x int) error {
	if r.Packing > BGR {
		return fmt.Errorf("unknown packing %d", r.Packing)
	}
	if channels != 1 && channels != 3 && channels != 4 {
		return fmt.Errorf("a frame converts to 1 (gray), 3 (RGB) or 4 (RGBA) channels, not %d", channels)
	}
	w := len(dst) / channels
	if w*channels != len(dst) || x < 0 || x > len(r.Planes[0]) {
		return fmt.Errorf("%d bytes from pixel %d on are not a part of a row of %d channels", len(dst), x, channels)
	}
	first, second, third := r.Packing.RowBytes(x + w)
	for i, n := range [...]int{first, second, third} {
		if len(r.Planes[i]) < n {
			return fmt.Errorf("plane %d has %d bytes, but %d pixels take %d", i, len(r.Planes[i]), x+w, n)
		}
	}
	if channels == 1 {
		r.toGray(dst, x)
	} else {
		r.toColor(dst, channels, x, w)
	}
	return nil
}

func (r *FrameRow) toGray(dst []byte, x int) {
	const most = 512
	var rgb [3 * most]byte
	for len(dst) > 0 {
		w := min(len(dst), most)
		r.toColor(rgb[:], 3, x, w)
		Convert(dst[:w], 1, rgb[:3*w], 3)
		dst, x = dst[w:], x+w
	}
}

// toColor converts w pixels. It does not overrun. Assembly takes the whole pairs.
func (r *FrameRow) toColor(dst []byte, channels, x, w int) {
	lead := min(x&1, w)
	pairs := (w - lead) / 2
	if !frameRowSIMD(r, dst[lead*channels:], channels, x+lead, pairs) {
		r.eachPixel(dst, channels, x, w)
		return
	}
	done := lead + 2*pairs
	if 2*pairs < w {
		r.eachPixel(dst, channels, x, lead)
		r.eachPixel(dst[done*channels:], channels, x+done, w-done)
	}
}

// from returns the addresses of an even pixel in each plane, for assembly.
func (r *FrameRow) from(x int) (first, second, third *byte) {
	a, b, c := r.Packing.RowBytes(x)
	switch r.Packing {
	case NV12, NV21:
		return &r.Planes[0][a], &r.Planes[1][b], nil
	case I420:
		return &r.Planes[0][a], &r.Planes[1][b], &r.Planes[2][c]
	}
	return &r.Planes[0][a], nil, nil
}

// eachPixel is the reference. It does not overrun.
func (r *FrameRow) eachPixel(dst []byte, channels, x, w int) {
	if w == 0 {
		return
	}
	first, second := r.Planes[0], r.Planes[1]
	var row yuvRow
	dst = dst[:w*channels]
	switch r.Packing {
	case NV12:
		row = yuvRow{first, second, second[1:], 1, 2}
	case NV21:
		row = yuvRow{first, second[1:], second, 1, 2}
	case I420:
		row = yuvRow{first, second, r.Planes[2], 1, 1}
	case YUYV:
		row = yuvRow{first, first[1:], first[3:], 2, 4}
	case UYVY:
		row = yuvRow{first[1:], first, first[2:], 2, 4}
	case BGRA:
		fromBGRA(dst, channels, first[4*x:][:4*w])
		return
	case BGR:
		fromBGR(dst, channels, first[3*x:][:3*w])
		return
	}
	row.toRGB(dst, channels, x, r.weights())
	for i := 3; channels == 4 && i < len(dst); i += 4 {
		dst[i] = 255
	}
}

func fromBGR(dst []byte, channels int, src []byte) {
	for from, to := src, dst; len(from) >= 3; from, to = from[3:], to[channels:] {
		to[channels-1] = 255 // which blue overwrites, if there is no alpha
		to[2], to[1], to[0] = from[0], from[1], from[2]
	}
}

func fromBGRA(dst []byte, channels int, src []byte) {
	for from, to := src, dst; len(from) >= 4; from, to = from[4:], to[channels:] {
		to[channels-1] = from[3] // which blue overwrites, if there is no alpha
		to[2], to[1], to[0] = from[0], from[1], from[2]
	}
}

// A yuvRow is a row in any packing of YCbCr.
type yuvRow struct {
	y, cb, cr         []byte
	yStep, chromaStep int // to the next pixel, and to the next pair
}

// toRGB fills the first three channels of dst, from pixel x on.
func (r *yuvRow) toRGB(dst []byte, channels, x int, k *yuvWeights) {
	y, chroma := x*r.yStep, x/2*r.chromaStep
	if x%2 != 0 {
		k.put(dst, r.y[y], k.tint(r.cb[chroma], r.cr[chroma]))
		dst, y, chroma = dst[channels:], y+r.yStep, chroma+r.chromaStep
	}
	for at := 0; at < len(dst); at, y, chroma = at+2*channels, y+2*r.yStep, chroma+r.chromaStep {
		t := k.tint(r.cb[chroma], r.cr[chroma])
		k.put(dst[at:at+3:at+3], r.y[y], t)
		if next := at + channels; next < len(dst) {
			k.put(dst[next:next+3:next+3], r.y[y+r.yStep], t)
		}
	}
}

// yuvWeights turn YCbCr into RGB. Assembly reads them.
type yuvWeights struct {
	luma                            int16 // Q14
	offset                          int16 // Q6: less black's level, plus the half that rounds
	redCr, greenCb, greenCr, blueCb int16 // Q13
	_                               [2]int16
}

// A tint is what a pair's chroma and the offset add to its luma, in Q6.
type tint struct{ r, g, b int32 }

// tint rounds each product as PMULHRSW and SQRDMULH do that of (c-128)<<8.
func (k *yuvWeights) tint(cb, cr byte) tint {
	u, v, offset := int32(cb)-128, int32(cr)-128, int32(k.offset)
	return tint{
		offset + (v*int32(k.redCr)+64)>>7,
		offset + (u*int32(k.greenCb)+64)>>7 + (v*int32(k.greenCr)+64)>>7,
		offset + (u*int32(k.blueCb)+64)>>7,
	}
}

func (k *yuvWeights) put(dst []byte, y byte, t tint) {
	luma := int32(y) * int32(k.luma) >> 8
	dst[2], dst[1], dst[0] = clamped[(luma+t.b)>>6&1023], clamped[(luma+t.g)>>6&1023], clamped[(luma+t.r)>>6&1023]
}

var (
	bt601Limited, bt601Full = newYUVWeights(0.299, 0.114)
	bt709Limited, bt709Full = newYUVWeights(0.2126, 0.0722)
)

// clamped holds the byte nearest to each level from -384 to 639, by the level's low ten bits.
var clamped = func() (table [1024]byte) {
	for level := int32(-384); level < 640; level++ {
		table[level&1023] = arith.ClampByte(level)
	}
	return table
}()

func (r *FrameRow) weights() *yuvWeights {
	switch {
	case r.BT709 && r.FullRange:
		return &bt709Full
	case r.BT709:
		return &bt709Limited
	case r.FullRange:
		return &bt601Full
	}
	return &bt601Limited
}

// newYUVWeights takes red's and blue's shares in luma.
func newYUVWeights(red, blue float64) (limited, full yuvWeights) {
	fixed := func(v float64, bits int) int16 { return int16(math.Round(math.Ldexp(v, bits))) }
	weights := func(black, lumaLevels, chromaLevels float64) yuvWeights {
		luma, chroma, green := 255/lumaLevels, 2*255/chromaLevels, 1-red-blue
		return yuvWeights{
			luma: fixed(luma, 14), offset: 32 - fixed(black*luma, 6),
			redCr: fixed(chroma*(1-red), 13), greenCr: -fixed(chroma*(1-red)*red/green, 13),
			blueCb: fixed(chroma*(1-blue), 13), greenCb: -fixed(chroma*(1-blue)*blue/green, 13),
		}
	}
	return weights(16, 219, 224), weights(0, 255, 255)
}

// The hook, which frame_*.go define for each architecture.
//
// frameRowSIMD converts pairs of pixels from an even x on, or returns false having touched
// nothing. It does not overrun.
var _ func(r *FrameRow, dst []byte, channels, x, pairs int) bool = frameRowSIMD
