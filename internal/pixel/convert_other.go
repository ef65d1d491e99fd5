//go:build purego || !(amd64 || arm64)

package pixel

func convertSIMD([]byte, int, []byte, int) (done int)  { return 0 }
func repeatSIMD(_, _ []byte, _ int) (done int)         { return 0 }
func pickSIMD([]byte, []uint8, []byte, int) (done int) { return 0 }
