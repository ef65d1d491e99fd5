//go:build purego || !(amd64 || arm64)

package webp

func walk(d *boolDecoder, nodes []edge, start *entries, blocks []block, above, left *border, dst []int16) int {
	return walkGo(d, nodes, start, blocks, above, left, dst)
}

func inverseDCT(residuals, levels []int16, q quantiser) { inverseDCTGo(residuals, levels, q) }

func predictColumns(c *canvas, at, left int, residuals []int16, top uint64, sloped bool) {
	predictColumnsGo(c, at, left, residuals, top, sloped)
}

func predictSubblocks(c *canvas, residuals *[macroblockValues]int16, modes *[16]int16) {
	predictSubblocksGo(c, residuals, modes)
}

func filterEdge(f filter, vertical bool, pix []byte, first, second, stride int, l *limits) {
	filterEdgeGo(f, vertical, pix, first, second, stride, l)
}

func convertYUV(dst []byte, channels int, src *yuvRow, x, n int) {
	convertYUVGo(dst, channels, src, x, n)
}

func convertARGB(dst []byte, channels int, src []uint32) { convertARGBGo(dst, channels, src) }

func addPredictions(row, residuals, above []uint32, from, to, mode int) {
	addPredictionsGo(row, residuals, above, from, to, mode)
}

func addColours(dst, src, multipliers []uint32) { addColoursGo(dst, src, multipliers) }
func addGreen(dst, src []uint32)                { addGreenGo(dst, src) }
