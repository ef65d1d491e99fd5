package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A random crop needs new tables for every image. These kernels make them, for both tiers.
func taps() {
	triangles()
	spreadDwords()
	groupValues(4)
	groupValues(16)
}

// A quadword is one output. Its taps lie a whole pixel apart, so in Q20 the triangle's rising and
// falling sides are two arithmetic sequences of doublewords, and a weight is the lesser.
func triangles() {
	avx2.function("triangles", "func(starts, counts *int32, weights *int16, pairs, n int, edges *[4]int64, step, diameter int64, left int)",
		"does triangle for n outputs, a multiple of four, whose filters lie inside the source.",
		"An edge is where a filter starts, plus a pixel. step is four outputs'. Totals must fit 32 bits.")
	const position, drop = 40, 20
	starts, counts, weights, stride := arg("starts"), arg("counts"), arg("weights"), arg("pairs")
	SHLQ(U8(2), stride)
	edge, step, diameter, left := avx2.load(at(arg("edges"))), YMM(), YMM(), avx2.splat(argMem("left"))
	VPBROADCASTQ(argMem("step"), step)
	VPBROADCASTQ(argMem("diameter"), diameter)
	one, pixel := doubles(1), avx2.load(doubles(1<<(position-drop)))

	sweep("outputs", argMem("n"), 4, func(i GPVirtual) {
		rise, fall, count, start := YMM(), YMM(), YMM(), YMM()
		VPANDN(doubles(1<<position-1), edge, rise)
		VPADDQ(one, rise, rise)
		VPSUBQ(rise, diameter, fall)
		VPADDQ(doubles(1<<position-1), fall, count)
		VPSRLQ(U8(position), count, count)
		VPSRLQ(U8(position), edge, start)
		VPSUBD(left, start, start)
		storeLowDwords(start, at(starts).Idx(i, 4))
		storeLowDwords(count, at(counts).Idx(i, 4))
		for _, side := range []VecVirtual{rise, fall} {
			VPSRLQ(U8(drop), side, side)
			VPADDD(one, side, side)
		}

		// eachPair hands on the running sums after the two taps of every pair.
		eachPair := func(use func(sums [2]VecVirtual)) VecVirtual {
			up, down, toCome, sum := avx2.load(rise), avx2.load(fall), avx2.load(count), avx2.zero()
			repeat("pair", arg("pairs"), func() {
				var sums [2]VecVirtual
				for k := range sums {
					weight := YMM()
					VPMINSD(up, down, weight)
					VPSIGND(toCome, weight, weight)
					VPADDD(weight, sum, sum)
					VPADDD(pixel, up, up)
					VPSUBD(pixel, down, down)
					VPSUBUSW(one, toCome, toCome)
					sums[k] = avx2.load(sum)
				}
				use(sums)
			})
			return sum
		}
		low, high := reciprocalOf(eachPair(func([2]VecVirtual) {})), YMM()
		VPSRLQ(U8(32), low, high)

		to, previous := copyOf(weights), avx2.zero()
		eachPair(func(sums [2]VecVirtual) {
			for _, sum := range sums {
				rounded := YMM()
				VPMULUDQ(low, sum, rounded)
				VPMULUDQ(high, sum, sum)
				VPSRLQ(U8(32), rounded, rounded)
				VPADDD(doubles(1<<15), sum, sum)
				VPADDD(sum, rounded, rounded)
				VPSRLD(U8(16), rounded, rounded)
				VPSUBD(previous, rounded, sum)
				VMOVDQU(rounded, previous)
			}
			pairs, third := lowWords(sums[0], sums[1]), GP64()
			LEAQ(at(to).Idx(stride, 2), third)
			for _, base := range []GPVirtual{to, third} {
				VMOVD(pairs.AsX(), at(base))
				VPEXTRD(U8(2), pairs.AsX(), plus(base, stride))
				if base == to {
					VEXTRACTI128(U8(1), pairs, pairs.AsX())
				}
			}
			ADDQ(U8(4), to)
		})
		LEAQ(at(weights).Idx(stride, 4), weights)
		VPADDQ(step, edge, edge)
	})
	done()
}

// reciprocalOf returns 2^62 over each total, truncated. A float64 from 2^52 on has an integer in its low bits.
func reciprocalOf(total VecVirtual) VecVirtual {
	const truncate = 11
	whole, v := doubles(math.Float64bits(1<<52)), avx2.load(doubles(math.Float64bits(1<<62)))
	VPOR(whole, total, total)
	VSUBPD(whole, total, total)
	VDIVPD(total, v, v)
	VROUNDPD(U8(truncate), v, v)
	VADDPD(whole, v, v)
	VPXOR(whole, v, v)
	return v
}

func storeLowDwords(v VecVirtual, to Mem) {
	upper := XMM()
	VEXTRACTI128(U8(1), v, upper)
	VSHUFPS(U8(0x88), upper, v.AsX(), upper)
	VMOVDQU(upper, to)
}

func spreadDwords() {
	avx2.function("spreadDwords", "func(dst, src *uint32, stride, n, channels, scale, rise int)",
		"gives each of n pixels' channels src's next doubleword, times scale, plus rise for each channel before.",
		"It writes up to three more.")
	dst, src, stride, channels := arg("dst"), arg("src"), arg("stride"), arg("channels")
	scale, rises, fourRises := avx2.splat(argMem("scale")).AsX(), avx2.splat(argMem("rise")).AsX(), XMM()
	VPSLLD(U8(2), rises, fourRises)
	VPMULLD(dwords(0, 1, 2, 3), rises, rises)
	repeat("pixel", arg("n"), func() {
		v := XMM()
		VPBROADCASTD(at(src), v)
		VPMULLD(scale, v, v)
		VPADDD(rises, v, v)
		sweep("channels", channels, 4, func(c GPVirtual) {
			VMOVDQU(v, at(dst).Idx(c, 4))
			VPADDD(fourRises, v, v)
		})
		LEAQ(at(src).Idx(stride, 4), src)
		LEAQ(at(dst).Idx(channels, 4), dst)
	})
	done()
}

func groupValues(size int) {
	avx2.function(fmt.Sprint("groupBy", size), "func(values, bases *uint32, n, bias int) (span uint32)",
		"takes each group's least as its base, from n offsets, a multiple of 16. It leaves in their",
		"place how far past it they lie, in both words, plus bias; and returns the farthest.")
	values, bases, bias, span := arg("values"), arg("bases"), avx2.splat(argMem("bias")), avx2.zero()
	sweep("values", argMem("n"), 16, func(i GPVirtual) {
		offsets := group{avx2, 2}.each(func(v VecVirtual, k int) { VMOVDQU(at(values).Idx(i, 4).Offset(32*k), v) })
		least := group{avx2, 2}.each(func(v VecVirtual, k int) { VMOVDQU(offsets[k], v) })
		if size == 16 {
			VPMINUD(least[1], least[0], least[0])
			least[1] = least[0]
			reduceDwords(VPMINUD, least[0], 8)
			VMOVD(least[0].AsX(), at(bases))
		} else {
			for k, v := range least {
				upper := XMM()
				reduceDwords(VPMINUD, v, 4)
				VEXTRACTI128(U8(1), v, upper)
				VMOVD(v.AsX(), at(bases).Offset(8*k))
				VMOVD(upper, at(bases).Offset(8*k+4))
			}
		}
		ADDQ(U8(4*16/size), bases)
		for k, v := range offsets {
			VPSUBD(least[k], v, v)
			VPMAXUD(v, span, span)
			both := lowWords(v, v)
			VPADDD(bias, both, both)
			VMOVDQU(both, at(values).Idx(i, 4).Offset(32*k))
		}
	})
	farthest := GP32()
	reduceDwords(VPMAXUD, span, 8)
	VMOVD(span.AsX(), farthest)
	Store(farthest, Return("span"))
	done()
}

// reduceDwords leaves in each doubleword what op makes of the four or eight around it.
func reduceDwords(op func(...Op), v VecVirtual, n int) {
	other := YMM()
	for _, order := range []U8{0xb1, 0x4e} {
		VPSHUFD(order, v, other)
		op(other, v, v)
	}
	if n == 8 {
		VPERMQ(U8(0x4e), v, other)
		op(other, v, v)
	}
}
