//go:build purego || !(amd64 || arm64)

package pixel

func convertSIMD([]byte, int, []byte, int) (done int)         { return 0 }
func fromYCbCrSIMD(_, _, _, _ []byte, _ uint8) (done int)     { return 0 }
func repeatSIMD(_, _ []byte, _ int) (done int)                { return 0 }
func unfilterSIMD(_ Filter, _, _, _ []byte, _ int) (done int) { return 0 }
func frameRowSIMD(*FrameRow, []byte, int, int, int) bool      { return false }
