package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These kernels make weighted sums in float32, tap after tap as the reference does.
func weigh() {
	weighRows("weighFloatRows", 4)
	weighRows("weighByteRows", 1)
	for _, channels := range []int{1, 2, 4} {
		weighPixels(channels)
	}
	weighTwoValues()
	weighSquares()
	addFloats()
}

// A doubleword is one value, whatever its channel, and eight vectors are summed at a time.
func weighRows(name string, size int) {
	const vectors = 8
	portable.function(name, "func(dst *float32, src *byte, n int, taps *int, count, ahead int)",
		"sums rows of n >= 64 values. A tap is 16 bytes: its row's offset, and its weight.")
	dst, last, ahead, i, top := arg("dst"), arg("n"), arg("ahead"), zeroed(), label("values")
	SUBQ(U8(8*vectors), last)
	place(top)
	Comment("The last values overlap those before.")
	CMPQ(i, last)
	CMOVQGT(last, i)
	sums, tap, column := group{avx2, vectors}.each(func(v VecVirtual, _ int) { VXORPS(v, v, v) }), arg("taps"), arg("src")
	LEAQ(at(column).Idx(i, uint8(size)), column)
	repeat("tap", arg("count"), func() {
		row, weight := copyOf(at(tap)), avx2.splat(at(tap).Offset(8))
		ADDQ(column, row)
		for k, sum := range sums {
			v, offset := YMM(), 8*size*k
			if offset%64 == 0 {
				PREFETCHT0(plus(row, ahead).Offset(offset))
			}
			if size == 1 {
				VPMOVZXBD(at(row).Offset(offset), v)
				VCVTDQ2PS(v, v)
				VMULPS(v, weight, v)
			} else {
				VMULPS(at(row).Offset(offset), weight, v)
			}
			VADDPS(v, sum, sum)
		}
		ADDQ(U8(16), tap)
	})
	for k, sum := range sums {
		if k%2 == 0 {
			PREFETCHT0(at(dst).Idx(i, 4).Offset(32*k + prefetchBytes/2))
		}
		VMOVUPS(sum, at(dst).Idx(i, 4).Offset(32*k))
	}
	CMPQ(i, last)
	LEAQ(at(i).Offset(8*vectors), i)
	JLT(top)
	done()
}

// eachGroup starts a kernel of the horizontal pass, and returns what runs a body on the starts of
// every four outputs.
func eachGroup(name, doc string) func(body func(src GPVirtual, from [4]GPVirtual)) {
	portable.function(name, "func(dst *float32, pixel int, src *byte, step int, starts *uint32, weights *float32, groups, quads, ahead int)", doc)
	return func(body func(GPVirtual, [4]GPVirtual)) {
		src, starts, groups, prefetching := arg("src"), arg("starts"), arg("groups"), label("prefetching")
		loop := func(prefetch func(start GPVirtual)) {
			repeat("group", groups, func() {
				from := [4]GPVirtual{GP64(), GP64(), GP64(), GP64()}
				for i, start := range from {
					MOVL(at(starts).Offset(4*i), start.As32())
					prefetch(start)
				}
				body(src, from)
				ADDQ(U8(16), starts)
			})
			done()
		}
		later := arg("ahead")
		TESTQ(later, later)
		JNZ(prefetching)
		loop(func(GPVirtual) {})
		place(prefetching)
		ADDQ(src, later)
		loop(func(start GPVirtual) { PREFETCHT0(plus(later, start)) })
	}
}

// addWeighed masks the values whose weight is zero, since they may not be finite.
func addWeighed(v, weight, zero, sum VecVirtual) {
	counts := YMM()
	VCMPPS(U8(4), zero, weight, counts)
	VANDPS(counts, v, v)
	VMULPS(weight, v, v)
	VADDPS(v, sum, sum)
}

// Four outputs are summed at a time, a quad to a lane.
func weighPixels(channels int) {
	run := eachGroup(fmt.Sprint("weighPixels", channels), "makes groups of four pixels, each from quads that lie step bytes apart.")
	dst, pixel, weights, zero, g := arg("dst"), arg("pixel"), arg("weights"), avx2.zero(), group{avx2, 2}
	spreads := g.each(func(v VecVirtual, k int) {
		VMOVDQU(dwordsBy(8, func(i int) int { return (8*k + i) / channels % 4 }), v)
	})
	run(func(src GPVirtual, from [4]GPVirtual) {
		sums, row := g.each(func(v VecVirtual, _ int) { VXORPS(v, v, v) }), copyOf(src)
		repeat("quad", arg("quads"), func() {
			four := YMM()
			for k, sum := range sums {
				v, weight := YMM(), YMM()
				VBROADCASTF128(plus(row, from[2*k]), v)
				VINSERTF128(U8(1), plus(row, from[2*k+1]), v, v)
				if channels == 1 {
					VMOVUPS(at(weights).Offset(32*k), weight)
				} else {
					if k == 0 || channels == 2 {
						VBROADCASTF128(at(weights).Offset(16*k), four)
					}
					VPERMILPS(spreads[k], four, weight)
				}
				addWeighed(v, weight, zero, sum)
			}
			ADDQ(argMem("step"), row)
			ADDQ(U8(64/channels), weights)
		})
		storeQuads(sums, channels, dst, pixel)
	})
}

// weighSquares is both passes for two taps each way, where pixels have three or four channels. A lane is
// one output. It spares the pixels between outputs, and a row's trip through the cache.
func weighSquares() {
	avx2.function("weighSquares", "func(dst *float32, pixel int, a, b *byte, shares *[2]float32, step int, starts *uint32, weights *float32, groups int)",
		"makes groups of four pixels from rows a and b, each from two quads that lie step bytes apart.")
	dst, pixel, starts, weights, shares, zero := arg("dst"), arg("pixel"), arg("starts"), arg("weights"), arg("shares"), avx2.zero()
	down := [2]VecVirtual{avx2.splat(at(shares)), avx2.splat(at(shares).Offset(4))}
	var rows [2][2]GPVirtual // by tap
	for i, skip := range []Op{U8(0), argMem("step")} {
		for r, name := range []string{"a", "b"} {
			rows[i][r] = arg(name)
			ADDQ(skip, rows[i][r])
		}
	}
	spreads := group{avx2, 2}.each(func(v VecVirtual, k int) {
		VMOVDQU(dwordsBy(8, func(i int) int { return 2*k + i/4 }), v)
	})
	repeat("group", arg("groups"), func() {
		var fours [2]VecVirtual
		for half := range 2 {
			from, sum := [2]GPVirtual{GP64(), GP64()}, avx2.zero()
			for i, start := range from {
				MOVL(at(starts).Offset(8*half+4*i), start.As32())
				PREFETCHT0(plus(rows[0][i], start).Offset(floatPrefetchBytes))
			}
			for tap := range 2 {
				values, weight := loadLanes(atRows(rows[tap], 0), func(lane int) GPVirtual { return from[lane] }), YMM()
				for r, v := range values {
					VMULPS(down[r], v, v)
				}
				VADDPS(values[1], values[0], values[0])
				if half == 0 {
					fours[tap] = YMM()
					VBROADCASTF128(at(weights).Offset(16*tap), fours[tap])
				}
				VPERMILPS(spreads[half], fours[tap], weight)
				addWeighed(values[0], weight, zero, sum)
			}
			storeQuads([]VecVirtual{sum}, 4, dst, pixel)
		}
		ADDQ(U8(16), starts)
		ADDQ(U8(32), weights)
	})
	done()
}

// One vector holds both taps of four outputs.
func weighTwoValues() {
	run := eachGroup("weighTwoValues", "makes groups of four values, each from two in a row.")
	dst, weights, zero, evens := arg("dst"), arg("weights"), avx2.zero(), avx2.load(dwordsBy(8, func(i int) int { return 2 * i % 8 }))
	run(func(src GPVirtual, from [4]GPVirtual) {
		pairs := group{avx2, 4}.each(func(v VecVirtual, i int) { VBROADCASTSD(plus(src, from[i]), v) })
		for i := 1; i < 4; i++ {
			VBLENDPD(U8(1<<i), pairs[i], pairs[0], pairs[0])
		}
		sum, odd := avx2.zero(), YMM()
		addWeighed(pairs[0], avx2.load(at(weights)), zero, sum)
		VMOVSHDUP(sum, odd)
		VADDPS(odd, sum, sum)
		VPERMPS(sum, evens, sum)
		VMOVUPS(sum.AsX(), at(dst))
		ADDQ(U8(32), weights)
		ADDQ(U8(16), dst)
	})
}

// storeQuads adds up each channel of four quads, and moves dst past their pixels.
func storeQuads(sums []VecVirtual, channels int, dst, pixel GPVirtual) {
	if channels == 4 {
		for _, sum := range sums {
			VMOVUPS(sum.AsX(), at(dst))
			VEXTRACTF128(U8(1), sum, plus(dst, pixel))
			LEAQ(at(dst).Idx(pixel, 2), dst)
		}
		return
	}
	pairs, other := YMM(), YMM() // outputs 0 and 2 in one lane, and 1 and 3 in the other
	VUNPCKLPD(sums[1], sums[0], pairs)
	VUNPCKHPD(sums[1], sums[0], other)
	VADDPS(other, pairs, pairs)
	if channels == 2 {
		VPERMPD(U8(0xd8), pairs, pairs)
		VMOVUPS(pairs, at(dst))
	} else {
		VMOVSHDUP(pairs, other)
		VADDPS(other, pairs, pairs)
		VEXTRACTF128(U8(1), pairs, other.AsX())
		VPSLLQ(U8(32), other.AsX(), other.AsX())
		VBLENDPS(U8(0xa), other.AsX(), pairs.AsX(), pairs.AsX())
		VMOVUPS(pairs.AsX(), at(dst))
	}
	ADDQ(U8(16*channels), dst)
}

func addFloats() {
	portable.function("addFloats", "func(sums *float64, src *float32, n int)", "adds each of n values, a multiple of 16, to its own sum.")
	sums, src := arg("sums"), arg("src")
	sweep("values", argMem("n"), 16, func(i GPVirtual) {
		PREFETCHT0(at(src).Idx(i, 4).Offset(prefetchBytes / 2))
		for k := range 4 {
			v, sum := YMM(), at(sums).Idx(i, 8).Offset(32*k)
			VCVTPS2PD(at(src).Idx(i, 4).Offset(16*k), v)
			VADDPD(sum, v, v)
			VMOVUPD(v, sum)
		}
	})
	done()
}
