package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// displace takes a row of a block a turn. A sum that does not fit 32 bits becomes the least integer,
// whatever its sign, which tells the caller just as well.
func displace() {
	const lineTap, weights = 24, 8
	s := avx2
	portable.function("displaceRows", "func(coords, cols *int32, lines *float32, halfLine int, taps *int, h int, extent *int32)",
		"adds a mesh's displacements to the column terms, for h rows of a block, and finds their extent.")
	coords, cols, lines, half, taps := arg("coords"), arg("cols"), arg("lines"), arg("halfLine"), arg("taps")
	var least, most [2]VecVirtual
	for axis := range least {
		least[axis], most[axis] = s.constant(math.MaxInt32), s.constant(1<<31)
	}
	repeat("row", arg("h"), func() {
		var w [4]VecVirtual
		for k := range w {
			w[k] = s.splat(at(taps).Offset(weights + 4*k))
		}
		upper, lower := copyOf(at(taps)), GP64()
		ADDQ(lines, upper)
		for axis := range least {
			LEAQ(at(upper).Idx(half, 4), lower)
			for i := 0; i < 4*blockSide; i += s.bytes {
				pair := func(line GPVirtual, w []VecVirtual) VecVirtual {
					a, b := YMM(), YMM()
					VMULPS(at(line).Offset(i), w[0], a)
					VMULPS(at(line).Idx(half, 2).Offset(i), w[1], b)
					VADDPS(b, a, a)
					return a
				}
				v := pair(upper, w[:2])
				VADDPS(pair(lower, w[2:]), v, v)
				VCVTPS2DQ(v, v)
				VPMINSD(v, least[axis], least[axis])
				VPMAXSD(v, most[axis], most[axis])
				VPADDD(at(cols).Offset(axis*yTerms+i), v, v)
				VMOVDQU(v, at(coords).Offset(axis*yTerms+i))
			}
			if axis == 0 {
				ADDQ(half, upper)
			}
		}
		ADDQ(U32(2*yTerms), coords)
		ADDQ(U8(lineTap), taps)
	})
	extent := arg("extent")
	VMOVQ(foldBoth(least, VPMINSD), at(extent))
	VMOVQ(foldBoth(most, VPMAXSD), at(extent).Offset(8))
	done()
}

// foldBoth folds each of two vectors into one doubleword, and returns those side by side.
func foldBoth(v [2]VecVirtual, fold func(...Op)) Register {
	a, b := YMM(), YMM()
	VPUNPCKLDQ(v[1], v[0], a)
	VPUNPCKHDQ(v[1], v[0], b)
	fold(b, a, a)
	VEXTRACTI128(U8(1), a, b.AsX())
	fold(b.AsX(), a.AsX(), a.AsX())
	VPSHUFD(U8(0x4e), a.AsX(), b.AsX())
	fold(b.AsX(), a.AsX(), a.AsX())
	return a.AsX()
}
