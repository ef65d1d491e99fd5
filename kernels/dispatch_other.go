//go:build purego || !(amd64 || arm64)

package kernels

// Without assembly every hook declines, and the references do the work.

func anySIMD() bool { return false }

func copyRowsSIMD(_, _ rows, _, _ int) bool         { return false }
func mirrorRowsSIMD(_, _ rows, _, _, _ int) bool    { return false }
func transposeRowsSIMD(_, _ rows, _, _, _ int) bool { return false }

func pickVectors() (load, store int)                       { return 0, 0 }
func pickSIMD(_, _ []byte, _ []pickGroup, _ []byte, _ int) {}

type resizeLanes struct{}

func (*resizeLanes) set(*taps, int) (slotLen, reach int, ok bool) { return 0, 0, false }
func (*resizeLanes) horizontal(_ []int16, _, _ []byte, _ int)     {}
func (*resizeLanes) vertical([]byte, []int16, []ringTap)          {}
func clipMidSIMD([]int16) (done int)                              { return 0 }

func sumBlocksSIMD(*positionSums, []byte)      {}
func linearSIMD(_, _ []byte, _ int, _ *linear) {}

type storeLanes struct{}

func (*storeLanes) set(*Store)                                      {}
func (*storeLanes) convert(_ *Store, _, _ []byte, _, _, _ int) bool { return false }

func blendSIMD(_, _, _ []byte, _ int, _ int16, _ int) bool { return false }
func lookUpSIMD(_, _ []byte, _ int, _ tables) bool         { return false }
func bitwiseSIMD(_, _ []byte, _ int, _ bitwise) bool       { return false }
func graySIMD(_, _ []byte, _, _, _ int) bool               { return false }
func saturateSIMD(_, _ []byte, _, _ int, _ float32) bool   { return false }
func hueSIMD(_, _ []byte, _, _ int, _ int32) bool          { return false }
func noiseSIMD(_, _ []byte, _ int, _ *noise) bool          { return false }

func widenSIMD([]int16, []byte, int) bool                     { return false }
func convolveWordsSIMD(_, _ []int16, _ int, _ []tapPair) bool { return false }
func convolveBytesSIMD([]byte, []int16, int, []tapPair) bool  { return false }

func extremeBlocksSIMD(*positionExtremes, []byte) {}

func widenIDsSIMD(_, _ []byte) bool { return false }
