//go:build !purego && (amd64 || arm64)

package kernels

func averageSIMD(dst, src []byte, taps []rowShare) bool {
	if anySIMD() {
		averageByteRows(&dst[0], &src[0], len(dst), &taps[0].offset, len(taps))
	}
	return anySIMD()
}
