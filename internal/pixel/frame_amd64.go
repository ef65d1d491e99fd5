//go:build !purego

package pixel

import "github.com/fixpix/fixpix/internal/base/cpu"

func frameRowSIMD(r *FrameRow, dst []byte, channels, x, pairs int) bool {
	if cpu.Active() == cpu.Generic || pairs < 32 {
		return false
	}
	first, second, third := r.from(x)
	if cpu.Active() == cpu.AVX512 && r.Packing != BGR {
		frameRowAVX512(&dst[0], first, second, third, pairs, int(r.Packing), channels, &r.weights().luma, &r.Ahead[0])
	} else {
		frameRowAVX2(&dst[0], first, second, third, pairs, int(r.Packing), channels, &r.weights().luma, &r.Ahead[0])
	}
	return true
}
