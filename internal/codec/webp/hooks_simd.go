//go:build !purego && (amd64 || arm64)

package webp

import "github.com/fixpix/fixpix/internal/base/cpu"

// Both architectures have the same kernels, so they share these hooks. Assembly takes pointers,
// so a hook first checks that its slices hold all that the kernel touches.

func generic() bool { return cpu.Active() == cpu.Generic }

func walk(d *boolDecoder, nodes []edge, start *entries, blocks []block, above, left *border, dst []int16) int {
	if generic() {
		return walkGo(d, nodes, start, blocks, above, left, dst)
	}
	return walkAsm(&d.value, (*uint64)(&nodes[0]), (*uint64)(&start[0][0]), &blocks[0].above, len(blocks), &above[0], &left[0], &dst[0])
}

func inverseDCT(residuals, levels []int16, q quantiser) {
	if generic() {
		inverseDCTGo(residuals, levels, q)
		return
	}
	_ = residuals[len(levels)-1]
	inverseDCTAsm(&residuals[0], &levels[0], len(levels)/stripValues, int(q.dc)|int(q.ac)<<16)
}

func predictColumns(c *canvas, at, left int, residuals []int16, top uint64, sloped bool) {
	if generic() {
		predictColumnsGo(c, at, left, residuals, top, sloped)
		return
	}
	rows, mask := len(residuals)/8, 0
	if sloped {
		mask = -1
	}
	_, _ = c[at+(rows-1)*canvasStride+7], c[left-canvasStride-3]
	predictColumnsAsm(&c[at], &c[left], &residuals[0], rows, top, mask)
}

func predictSubblocks(c *canvas, residuals *[macroblockValues]int16, modes *[16]int16) {
	if generic() {
		predictSubblocksGo(c, residuals, modes)
		return
	}
	predictSubblocksAsm(&c[lumaAt], &residuals[0], &modes[0], &stencils[0].a[0], 4)
}

func filterEdge(f filter, vertical bool, pix []byte, first, second, stride int, l *limits) {
	switch {
	case generic():
		filterEdgeGo(f, vertical, pix, first, second, stride, l)
	case vertical:
		_ = pix[max(first, second)+7*stride+3]
		filterVerticalAsm(&pix[first-4], &pix[second-4], stride, &l.edge, int(f))
	default:
		_ = pix[max(first, second)+3*stride+7]
		filterHorizontalAsm(&pix[first-4*stride], &pix[second-4*stride], stride, &l.edge, int(f))
	}
}

func convertYUV(dst []byte, channels int, src *yuvRow, x, n int) {
	if generic() {
		convertYUVGo(dst, channels, src, x, n)
		return
	}
	chroma := func(row []byte) *byte { return &row[x/2:][:n/2+2][0] }
	_, _, _ = dst[n*channels-1], src.luma[x+n-1], src.alpha[x+n-1]
	convert := convertRGBAsm
	if channels == 4 {
		convert = convertRGBAAsm
	}
	convert(&dst[0], &src.luma[x], &src.alpha[x], chroma(src.near[0]), chroma(src.far[0]), chroma(src.near[1]), chroma(src.far[1]), n)
}

func convertARGB(dst []byte, channels int, src []uint32) {
	// The kernel stores 16 bytes for four pixels, so it leaves the last two or more.
	if n := (len(src) - 2) / 4 * 4; n > 0 && !generic() {
		_ = dst[(n-4)*channels+15]
		convertARGBAsm(&dst[0], &src[0], n, channels-3)
		dst, src = dst[n*channels:], src[n:]
	}
	convertARGBGo(dst, channels, src)
}

func addPredictions(row, residuals, above []uint32, from, to, mode int) {
	if generic() {
		addPredictionsGo(row, residuals, above, from, to, mode)
		return
	}
	_, _, _, _ = row[from-1], row[:to+3], residuals[:to+3], above[:to+4]
	addPredictionsAsm(&row[from], &residuals[from], &above[from], to-from, mode)
}

func addColours(dst, src, multipliers []uint32) {
	if generic() {
		addColoursGo(dst, src, multipliers)
		return
	}
	n := len(src)
	_, _, _ = dst[:n+3], src[:n+3], multipliers[(n-1)/4]
	addColoursAsm(&dst[0], &src[0], &multipliers[0], n)
}

func addGreen(dst, src []uint32) {
	if generic() {
		addGreenGo(dst, src)
		return
	}
	n := len(src)
	_, _ = dst[:n+3], src[:n+3]
	addGreenAsm(&dst[0], &src[0], n)
}
