//go:build !purego

package jpeg

import "github.com/fixpix/fixpix/internal/base/cpu"

// yCbCrKernel returns the kernel for rows of w pixels, or nil.
func yCbCrKernel(w, channels int) func(dst, y, cb, cr *byte, n int) {
	switch tier := cpu.Active(); {
	case tier == cpu.Generic || w < 32:
		return nil
	case channels == 4:
		return convertRGBAAVX2
	case tier == cpu.AVX2 || w < 64:
		return convertRGBAVX2
	}
	return convertRGBAVX512
}

func convertInks(dst []byte, rows *[maxComponents][]byte, ycck bool) {
	checkInks(dst, rows)
	switch n := len(rows[3]); {
	case cpu.Active() == cpu.Generic || n < 32:
		convertInksGo(dst, rows, ycck)
	case ycck:
		convertYCCKAVX2(&dst[0], &rows[0][0], &rows[1][0], &rows[2][0], &rows[3][0], n)
	default:
		convertCMYKAVX2(&dst[0], &rows[0][0], &rows[1][0], &rows[2][0], &rows[3][0], n)
	}
}
