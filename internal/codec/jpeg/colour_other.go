//go:build purego || !(amd64 || arm64)

package jpeg

func convertYCbCr(dst rows, from *[maxComponents]rows, w, h, channels int) {
	convertYCbCrGo(dst, from, w, h, channels)
}

func convertInks(dst []byte, rows *[maxComponents][]byte, ycck bool) { convertInksGo(dst, rows, ycck) }
