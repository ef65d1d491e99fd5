//go:build !purego && (amd64 || arm64)

package jpeg

func convertYCbCr(dst rows, from *[maxComponents]rows, w, h, channels int) {
	kernel := yCbCrKernel(w, channels)
	if kernel == nil {
		convertYCbCrGo(dst, from, w, h, channels)
		return
	}
	luma, cb, cr := from[0], from[1], from[2]
	_, _, _, _ = dst.at(h - 1)[channels*w-1], luma.at(h - 1)[w-1], cb.at(h - 1)[w-1], cr.at(h - 1)[w-1]
	for y := range h {
		kernel(&dst.pix[y*dst.stride], &luma.pix[y*luma.stride], &cb.pix[y*cb.stride], &cr.pix[y*cr.stride], w)
	}
}

// checkInks panics unless the slices hold all that a kernel touches.
func checkInks(dst []byte, rows *[maxComponents][]byte) {
	n := len(rows[3])
	_, _, _, _ = dst[3*n-1], rows[0][n-1], rows[1][n-1], rows[2][n-1]
}
