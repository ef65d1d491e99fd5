//go:build purego || !(amd64 || arm64)

package kernels

func blendTilesSIMD(_, _ []byte, _ *tileEqualizer, _ float32) bool { return false }
func labSIMD(_, _ []byte, _ int, _ *labTables, _ bool) bool        { return false }
