//go:build !purego && (amd64 || arm64)

package kernels

import "github.com/fixpix/fixpix/internal/base/slice"

func blendTilesSIMD(dst, src []byte, z *tileEqualizer, down float32) bool {
	positions, n, shares := &slice.Cast[byte](z.positions)[0], len(z.positions), [2]float32{1 - down, down}
	switch corners := &z.corners[0][0]; {
	case !anySIMD():
		return false
	case z.step == 1:
		blendTiles1(&dst[0], &src[0], positions, n, 0, &shares[0], corners)
	case z.step == 2:
		blendTiles2(&dst[0], &src[0], positions, n, 0, &shares[0], corners)
	default:
		blendTiles4(&dst[0], &src[0], positions, n, 0, &shares[0], corners)
	}
	return true
}

func labSIMD(dst, src []byte, n int, t *labTables, forward bool) bool {
	switch n = roundUp(n, valueBlock); {
	case !anySIMD():
		return false
	case forward:
		toLab(&dst[0], &src[0], nil, n, 0, nil, &t.linear[0])
	default:
		fromLab(&dst[0], &src[0], nil, n, 0, nil, &t.linear[0])
	}
	return true
}
