//go:build !purego

package jpeg

import "github.com/fixpix/fixpix/internal/base/cpu"

// yCbCrKernel returns the kernel for rows of w pixels, or nil.
func yCbCrKernel(w, channels int) func(dst, y, cb, cr *byte, n int) {
	switch {
	case cpu.Active() != cpu.NEON || w < 16:
		return nil
	case channels == 4:
		return convertRGBANEON
	}
	return convertRGBNEON
}

func convertInks(dst []byte, rows *[maxComponents][]byte, ycck bool) {
	checkInks(dst, rows)
	switch n := len(rows[3]); {
	case cpu.Active() != cpu.NEON || n < 16:
		convertInksGo(dst, rows, ycck)
	case ycck:
		convertYCCKNEON(&dst[0], &rows[0][0], &rows[1][0], &rows[2][0], &rows[3][0], n)
	default:
		convertCMYKNEON(&dst[0], &rows[0][0], &rows[1][0], &rows[2][0], &rows[3][0], n)
	}
}
