package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// An arithmetic is a kernels.Arithmetic. AVX2's resize kernels have loops for each, which differ
// in how a sum is rounded, and in that Pillow's weights take two words.
type arithmetic int

const (
	native arithmetic = iota
	pillow
	torch
	openCV
)

// roundingSignature ends that of such a kernel. bits are those of a weight's fraction.
const roundingSignature = ", arithmetic, bits int)"

// byArithmetic emits body, which must return, for each.
func byArithmetic(body func(a arithmetic)) {
	for a := range openCV {
		next := label("arithmetic")
		CMPQ(argMem("arithmetic"), U8(a))
		JNE(next)
		body(a)
		place(next)
	}
	body(openCV)
}

// parts returns the words that a weight takes.
func (a arithmetic) parts() int {
	if a == pillow {
		return 2
	}
	return 1
}

// A weighted sum has a vector for the weights' low words and, for Pillow, another for their high ones.
type weighted [2]VecVirtual

// add adds to a part of the sum, or starts it.
func (w *weighted) add(part int, product VecVirtual, add func(...Op)) {
	if w[part] == nil {
		w[part] = product
	} else {
		add(product, w[part], w[part])
	}
}

// weave returns a's low words between b's high ones, in a:
//
//	a     a0 .  a1 .  a2 .  a3 .
//	b     .  b0 .  b1 .  b2 .  b3
//	both  a0 b0 a1 b1 a2 b2 a3 b3
func weave(a, b VecVirtual) VecVirtual {
	VPBLENDW(U8(0xaa), b, a, a)
	return a
}

// weaveFrom weaves the words that start at a bit of each doubleword.
func weaveFrom(bit U8, a, b VecVirtual) VecVirtual {
	VPSRLD(bit, a, a)
	if bit < 16 {
		VPSLLD(16-bit, b, b)
	}
	return weave(a, b)
}

// weaveCarried weaves the low words of high + low>>16.
func weaveCarried(a, b weighted) VecVirtual {
	carry, raised := YMM(), YMM()
	VPSRLD(U8(16), a[0], carry)
	VPSLLD(U8(16), b[1], raised)
	VPADDW(a[1], carry, carry)
	VPADDW(b[0], raised, raised)
	return weave(carry, raised)
}

// A narrower weaves two sums, as words. A sum's low bits cannot change how it rounds, so they are
// dropped first, and one multiply rounds both.
type narrower func(a, b weighted) VecVirtual

// rounding returns the narrower that ends what weave starts, which leaves so many fraction bits.
func rounding(bits int, weave narrower) narrower {
	gain := avx2.constant(1 << (15 - bits) * 0x10001)
	return func(a, b weighted) VecVirtual {
		v := weave(a, b)
		VPMULHRSW(gain, v, v)
		return v
	}
}

func pillowNarrower() narrower { return rounding(22-16, weaveCarried) }

// torchNarrower drops all of the fraction but one bit, or 16 bits if that is fewer.
func torchNarrower() narrower {
	everywhere := func(r GPVirtual) VecVirtual {
		v := YMM()
		VMOVD(r.As32(), v.AsX())
		VPBROADCASTD(v.AsX(), v)
		return v
	}
	dropped, sixteen := arg("bits"), copyOf(U32(16))
	DECQ(dropped)
	CMPQ(dropped, sixteen)
	CMOVQGT(sixteen, dropped)
	SUBQ(dropped, sixteen)
	right, left := everywhere(dropped), everywhere(sixteen)
	ADDQ(U8(15), dropped)
	SUBQ(argMem("bits"), dropped)
	SHLXQ(dropped, copyOf(U32(0x10001)), dropped)
	gain := everywhere(dropped)
	return func(a, b weighted) VecVirtual {
		VPSRLVD(right, a[0], a[0])
		VPSLLVD(left, b[0], b[0])
		VPMULHRSW(gain, weave(a[0], b[0]), a[0])
		return a[0]
	}
}

// acrossNarrower returns what ends the horizontal pass. Native sums have started from a half.
func (a arithmetic) acrossNarrower() narrower {
	var round narrower
	switch a {
	case native:
		return func(a, b weighted) VecVirtual { return weaveFrom(8, a[0], b[0]) }
	case openCV:
		return func(a, b weighted) VecVirtual { return weaveFrom(4, a[0], b[0]) }
	case pillow:
		round = pillowNarrower()
	default:
		round = torchNarrower()
	}
	zero, most := avx2.zero(), avx2.everywhere(255*0x10001)
	return func(a, b weighted) VecVirtual {
		v := round(a, b)
		VPMAXSW(zero, v, v)
		VPMINSW(most, v, v)
		return v
	}
}

// downNarrower returns what ends the vertical pass, but for the clip. OpenCV's sums have a word for each row of a slot.
func (a arithmetic) downNarrower() narrower {
	switch a {
	case native:
		return rounding(20-16, func(a, b weighted) VecVirtual { return weaveFrom(16, a[0], b[0]) })
	case openCV:
		return rounding(2, func(a, b weighted) VecVirtual { return weaveCarried(weighted{a[0], a[0]}, weighted{b[0], b[0]}) })
	case pillow:
		return pillowNarrower()
	}
	return torchNarrower()
}
