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
	// column blends the two rows, with Cb and Cr in 16 bits each.
	column := func(i int) uint32 {
		return 3*(uint32(src.near[0][i])|uint32(src.near[1][i])<<16) + (uint32(src.far[0][i]) | uint32(src.far[1][i])<<16)
	}
	own, other := column(x/2+1), column(x/2)
	for i, v := range src.luma[x:][:n] {
		if i%2 == 1 {
			other = column((x+i)/2 + 2)
		}
		both := (3*own + other + 8<<16 + 8) >> 4
		luma, cb, cr := int32(v)*19077>>8, int32(both&0xff), int32(both>>16&0xff)
		p := dst[i*channels:][:channels]
		p[0] = arith.ClampByte((luma + cr*26149>>8 - 14234) >> 6)
		p[1] = arith.ClampByte((luma - cb*6419>>8 - cr*13320>>8 + 8708) >> 6)
		p[2] = arith.ClampByte((luma + cb*33050>>8 - 17685) >> 6)
		if channels == 4 {
			p[3] = src.alpha[x+i]
		}
		if i%2 == 1 {
			own, other = other, own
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
