//go:build purego || !(amd64 || arm64)

package kernels

func averageSIMD(_, _ []byte, _ []rowShare) bool { return false }
