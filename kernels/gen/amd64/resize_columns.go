package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	resizeColumnsSignature = "func(dst *byte, ring *int16, taps *int64, pairs, slotBytes int"
	resizeColumnsDoc       = "filters slots of the ring into a row. Each tap is 16 bytes: a slot's offset, its two weights, and their high words."
)

// A columnFilter writes the vertical pass, which packs four vectors of sums at a time. Packing works
// within lanes, which a permute undoes.
type columnFilter struct {
	isa
	parts   int // the words that a weight takes
	addPair func(sum *weighted, values Mem, weights []VecVirtual)
	finish  func(sums *[4]weighted)
}

// sweep writes the loop for so many pairs, or with 0 for any number.
func (f *columnFilter) sweep(pairs int) {
	ring, taps := arg("ring"), arg("taps")
	weightsOf := func(tap Mem) []VecVirtual {
		return group{f.isa, f.parts}.each(func(v VecVirtual, part int) { VPBROADCASTD(tap.Offset(8+4*part), v) })
	}
	slots, held := make([]GPVirtual, max(pairs, 1)), make([][]VecVirtual, max(pairs, 1))
	for k := range slots {
		slots[k] = copyOf(at(taps).Offset(16 * k))
		ADDQ(ring, slots[k])
		if f.parts == 1 { // or else the sums need the registers
			held[k] = weightsOf(at(taps).Offset(16 * k))
		}
	}
	sweep("vectors", argMem("slotBytes"), 4*f.bytes, func(i GPVirtual) {
		var sums [4]weighted
		addTap := func(slot GPVirtual, weights []VecVirtual) {
			for v := range sums {
				f.addPair(&sums[v], plus(slot, i).Offset(v*f.bytes), weights)
			}
		}
		for k, weights := range held {
			if weights == nil {
				weights = weightsOf(at(taps).Offset(16 * k))
			}
			addTap(slots[k], weights)
		}
		if pairs == 0 {
			tap, left := copyOf(taps), arg("pairs")
			DECQ(left)
			repeat("pair", left, func() {
				ADDQ(U8(16), tap)
				slot := copyOf(at(tap))
				ADDQ(ring, slot)
				addTap(slot, weightsOf(at(tap)))
			})
		}
		f.finish(&sums)
	})
}

func resizeColumnsAVX512() {
	s := avx512
	s.function("resizeColumns", resizeColumnsSignature+")", resizeColumnsDoc)
	dst, half, order := arg("dst"), s.constant(1<<19), s.load(dwordsBy(16, func(i int) int { return i%4*4 + i/4 }))
	f := columnFilter{isa: s, parts: 1}
	f.addPair = func(sum *weighted, values Mem, weights []VecVirtual) {
		if sum[0] == nil {
			sum[0] = s.load(half)
		}
		VPDPWSSD(values, weights[0], sum[0])
	}
	f.finish = func(sums *[4]weighted) {
		var levels []VecVirtual
		for _, sum := range sums {
			VPSRAD(U8(20), sum[0], sum[0])
			levels = append(levels, sum[0])
		}
		v := packBytes(levels)
		VPERMD(v, order, v)
		VMOVDQU64(v, at(dst))
		ADDQ(U8(64), dst)
	}
	unrolledBy(arg("pairs"), f.sweep)
}

func resizeColumnsAVX2() {
	avx2.function("resizeColumns", resizeColumnsSignature+", step int, order *[48]byte"+roundingSignature, resizeColumnsDoc,
		"order has a shuffle and then a permutation, which close up a packed vector to step bytes.")
	dst, step, order, shuffle := arg("dst"), arg("step"), arg("order"), YMM()
	VBROADCASTI128(at(order), shuffle)
	permutation := avx2.load(at(order).Offset(16))
	byArithmetic(func(a arithmetic) {
		round := a.downNarrower()
		f := columnFilter{isa: avx2, parts: a.parts(), addPair: a.addPairOfRows}
		f.finish = func(sums *[4]weighted) {
			v := round(sums[0], sums[1])
			VPACKUSWB(round(sums[2], sums[3]), v, v)
			VPSHUFB(shuffle, v, v)
			VPERMD(v, permutation, v)
			VMOVDQU(v, at(dst))
			ADDQ(step, dst)
		}
		unrolledBy(arg("pairs"), f.sweep)
	})
}

// addPairOfRows is AVX2's. OpenCV keeps only the high word of each product.
func (a arithmetic) addPairOfRows(sum *weighted, values Mem, weights []VecVirtual) {
	multiply, add, from := VPMADDWD, VPADDD, Op(values)
	switch a {
	case openCV:
		multiply, add = VPMULHW, VPADDW
	case pillow:
		from = avx2.load(values)
	}
	for part, w := range weights {
		product := YMM()
		multiply(from, w, product)
		sum.add(part, product, add)
	}
}

// packBytes clips up to four vectors of doublewords, a to d, to bytes. Each lane becomes:
//
//	a a a a b b b b c c c c d d d d
func packBytes(v []VecVirtual) VecVirtual {
	last := len(v) - 1
	VPACKSSDW(v[min(1, last)], v[0], v[0])
	if last < 2 {
		VPACKUSWB(v[0], v[0], v[0])
		return v[0]
	}
	VPACKSSDW(v[last], v[2], v[2])
	VPACKUSWB(v[2], v[0], v[0])
	return v[0]
}

func clipWords(s isa) {
	s.function("clipWords", "func(words *int16, bytes int)", "clips whole vectors of Q6 values to between 0 and 255.")
	words, zero, most := arg("words"), s.zero(), s.constant(255<<6*0x10001)
	sweep("vector", argMem("bytes"), s.bytes, func(i GPVirtual) {
		v := s.vec()
		VPMAXSW(plus(words, i), zero, v)
		VPMINSW(most, v, v)
		s.move(v, plus(words, i))
	})
	done()
}
