package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Bytes are summed without being widened. One sum takes whole words, and another their odd bytes
// alone. The even bytes' sum is then the first, less the second shifted back.
func average() {
	portable.function("averageByteRows", "func(dst, src *byte, n int, taps *int, count int)",
		"averages rows into n bytes, rounded up to 64. Each tap is 16 bytes: an offset, and the weight of all.")
	dst, src, zero, weight := arg("dst"), arg("src"), avx2.zero(), avx2.splat(at(arg("taps")).Offset(8))
	weigh := func(sums VecVirtual) {
		halves := group{avx2, 2}.each(func(v VecVirtual, i int) {
			[]func(...Op){VPUNPCKLWD, VPUNPCKHWD}[i](zero, sums, v)
			VCVTDQ2PS(v, v)
			VMULPS(weight, v, v)
			VCVTPS2DQ(v, v)
		})
		VPACKUSDW(halves[1], halves[0], sums)
	}
	sweep("vectors", argMem("n"), 64, func(i GPVirtual) {
		even, odd := []VecVirtual{avx2.zero(), avx2.zero()}, []VecVirtual{avx2.zero(), avx2.zero()}
		tap, from, count := arg("taps"), GP64(), arg("count")
		LEAQ(plus(src, i), from)
		repeat("tap", count, func() {
			offset := copyOf(at(tap))
			for k := range 2 {
				v := avx2.load(plus(from, offset).Offset(32 * k))
				VPADDW(v, even[k], even[k])
				VPSRLW(U8(8), v, v)
				VPADDW(v, odd[k], odd[k])
			}
			ADDQ(U8(16), tap)
		})
		for k := range 2 {
			high := YMM()
			VPSLLW(U8(8), odd[k], high)
			VPSUBW(high, even[k], even[k])
			weigh(even[k])
			weigh(odd[k])
			VPSLLW(U8(8), odd[k], high)
			VPOR(high, even[k], even[k])
			VMOVDQU(even[k], plus(dst, i).Offset(32*k))
		}
	})
	done()
}
