package webp

import "github.com/fixpix/fixpix/internal/base/arith"

// pixelsAtOnce is the number of pixels that convertYUV takes at a time.
const pixelsAtOnce = 16

// A yuvRow is what a row of pixels is made from. The rows of Cb and Cr are the nearest and the
// next nearest, and begin with the sample to the left of the first.
type yuvRow struct {
	luma, alpha []byte
	near, far   [2][]byte
}

// convertYUVGo fills dst with n pixels from x on, as RGB or RGBA. As in libwebp, chroma is
// interpolated 9:3:3:1, and the matrix is limited-range BT.601. x and n are multiples of
// pixelsAtOnce. Its hook is convertYUV.
func convertYUVGo(dst []byte, channels int, src *yuvRow, x, n int) {
	for i, v := range src.luma[x:][:n] {
		own := (x+i)/2 + 1
		other := own - 1 + i%2*2
		chroma := func(near, far []byte) int32 {
			return (9*int32(near[own]) + 3*int32(near[other]) + 3*int32(far[own]) + int32(far[other]) + 8) >> 4
		}
		luma, cb, cr := int32(v)*19077>>8, chroma(src.near[0], src.far[0]), chroma(src.near[1], src.far[1])
		p := dst[i*channels:][:channels]
		p[0] = arith.ClampByte((luma + cr*26149>>8 - 14234) >> 6)
		p[1] = arith.ClampByte((luma - cb*6419>>8 - cr*13320>>8 + 8708) >> 6)
		p[2] = arith.ClampByte((luma + cb*33050>>8 - 17685) >> 6)
		if channels == 4 {
			p[3] = src.alpha[x+i]
		}
	}
}

// convertARGBGo fills dst with src's pixels as RGB or RGBA. Its hook is convertARGB.
func convertARGBGo(dst []byte, channels int, src []uint32) {
	for i, v := range src {
		p := dst[i*channels:][:channels]
		p[0], p[1], p[2] = uint8(v>>16), uint8(v>>8), uint8(v)
		if channels == 4 {
			p[3] = uint8(v >> 24)
		}
	}
}
