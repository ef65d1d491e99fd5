//go:build purego || !(amd64 || arm64)

package kernels

type simdResizer struct{}

func (*simdResizer) set(_, _ *taps, _ int) (slotLen, reach int, ok bool) { return 0, 0, false }
func (*simdResizer) horizontal(_ []int16, _, _ []byte, _ int)            {}
func (*simdResizer) vertical([]byte, []int16, []ringTap)                 {}
func clipMidSIMD([]int16) (done int)                                     { return 0 }
