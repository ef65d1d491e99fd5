package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/fixpix/fixpix/kernels/gen/jpeg/spec"
)

// prefetchBytes is how far ahead of the stores the destination is fetched.
const prefetchBytes = 1024

// A pixels function returns a vector of each of red, green and blue. load gives
// it a vector of a component.
type pixels func(load func(component int) VecVirtual) [3]VecVirtual

func convert(t tier, channels int) {
	function("convert"+"RGBA"[:channels]+t.name, "func(dst, y, cb, cr *byte, n int)", fmt.Sprintf("converts n >= %d pixels from YCbCr.", t.bytes))
	convertRow(t, channels, fromYCbCr(t), "y", "cb", "cr")
}

func convertCMYK(t tier) {
	function("convertCMYK"+t.name, "func(dst, c, m, y, k *byte, n int)", fmt.Sprintf("converts n >= %d pixels to RGB.", t.bytes))
	convertRow(t, 3, func(load func(int) VecVirtual) [3]VecVirtual {
		return darken(t, [3]VecVirtual{load(0), load(1), load(2)}, load(3))
	}, "c", "m", "y", "k")
}

func convertYCCK(t tier) {
	function("convertYCCK"+t.name, "func(dst, y, cb, cr, k *byte, n int)", fmt.Sprintf("converts n >= %d pixels to RGB.", t.bytes))
	inks := fromYCbCr(t)
	convertRow(t, 3, func(load func(int) VecVirtual) [3]VecVirtual {
		rgb := inks(load)
		for _, v := range rgb {
			VPXOR(t.repeat(1, 0xff), v, v)
		}
		return darken(t, rgb, load(3))
	}, "y", "cb", "cr", "k")
}

// convertRow goes along a row, whose last vector overlaps the one before it.
func convertRow(t tier, channels int, colour pixels, components ...string) {
	dst, last := param("dst"), param("n")
	var planes []Register
	for _, name := range components {
		planes = append(planes, param(name))
	}
	x, out := GP64(), GP64()
	XORQ(x, x)
	SUBQ(U8(t.bytes), last)
	store := storeRGB
	switch {
	case channels == 4:
		store = storeRGBA
	case t.bytes == 64:
		store = prepareWideStoreRGB()
	}

	Label("loop")
	rgb := colour(func(i int) VecVirtual { return t.load(Mem{Base: planes[i], Index: x, Scale: 1}) })
	IMUL3Q(U8(channels), x, out)
	ADDQ(dst, out)
	for line := 0; line < channels*t.bytes; line += 64 {
		PREFETCHT0(Mem{Base: out, Disp: prefetchBytes + line})
	}
	store(rgb, Mem{Base: out})

	CMPQ(x, last)
	JEQ(LabelRef("done"))
	ADDQ(U8(t.bytes), x)
	CMPQ(x, last)
	CMOVQGT(last, x)
	JMP(LabelRef("loop"))
	Label("done")
	VZEROUPPER()
	RET()
}

// fromYCbCr loads constants. Its result pairs each pixel's signed cb and cr in a word, so one multiply-add
// weighs both. It widens within 128-bit lanes, so that packing restores the pixels' order.
func fromYCbCr(t tier) pixels {
	zero, sign := t.load(t.repeat(1, 0)), t.load(t.repeat(1, 0x80))
	weights := func(cb, cr int) VecVirtual { return t.load(t.repeat(1, cb, cr)) }
	twiceCb, twiceCr := weights(2, 0), weights(0, 2)
	greenHigh, greenLow := weights(spec.LessGreenCb>>8, spec.LessGreenCr>>8), weights(spec.LessGreenCb&255, spec.LessGreenCr&255)
	return func(load func(int) VecVirtual) [3]VecVirtual {
		luma, cb, cr := load(0), t.apply(VPSUBB, sign, load(1)), t.apply(VPSUBB, sign, load(2))
		half := func(widen func(...Op)) [3]VecVirtual {
			y, chroma := t.apply(widen, zero, luma), t.apply(widen, cr, cb)
			weigh := func(by VecVirtual) VecVirtual { return t.apply(VPMADDUBSW, chroma, by) }
			scale := func(v VecVirtual, by int) VecVirtual { return t.apply(VPMULHRSW, t.repeat(2, by), v) }
			lessGreen := t.apply(VPADDW, t.apply(VPSRAW, U8(8), weigh(greenLow)), weigh(greenHigh))
			return [3]VecVirtual{
				t.apply(VPADDW, scale(weigh(twiceCr), spec.RedFromTwiceCr), y),
				t.apply(VPSUBW, scale(lessGreen, 1<<8), y),
				t.apply(VPADDW, scale(weigh(twiceCb), spec.BlueFromTwiceCb), y),
			}
		}
		rgb, high := half(VPUNPCKLBW), half(VPUNPCKHBW)
		for i := range rgb {
			VPACKUSWB(high[i], rgb[i], rgb[i])
		}
		return rgb
	}
}

// darken scales each channel by k/255, as (v*k + 128) * 257 >> 16.
func darken(t tier, rgb [3]VecVirtual, k VecVirtual) [3]VecVirtual {
	zero := t.repeat(1, 0)
	low, high := t.apply(VPUNPCKLBW, zero, k), t.apply(VPUNPCKHBW, zero, k)
	for _, v := range rgb {
		half := func(widen func(...Op), by Op) Op {
			product := t.apply(VPMULLW, by, t.apply(widen, zero, v))
			return t.apply(VPMULHUW, t.repeat(2, 257), t.apply(VPADDW, t.repeat(2, 128), product))
		}
		VPACKUSWB(half(VPUNPCKHBW, high), half(VPUNPCKLBW, low), v)
	}
	return rgb
}

// storeHalves stores the lower halves of the vectors, and then the upper.
func storeHalves(out Mem, vectors ...VecVirtual) {
	for i, v := range vectors {
		VMOVDQU(v.AsX(), out.Offset(16*i))
	}
	for i, v := range vectors {
		VEXTRACTI128(U8(1), v, out.Offset(16*(len(vectors)+i)))
	}
}

// storeRGB rests on 3 and 16 being coprime: one shuffle puts each byte of
// a channel at its place in whichever of the three vectors it belongs to.
func storeRGB(rgb [3]VecVirtual, out Mem) {
	t := avx2
	for c, v := range rgb {
		VPSHUFB(t.table(1, func(i int) int { return (i - c + 16) * 11 % 16 }), v, v) // 11 is 1/3, modulo 16
	}
	var thirds, parts [3]VecVirtual // thirds are the bytes whose index leaves each remainder
	for c := range thirds {
		thirds[c] = t.load(t.table(1, func(i int) int {
			if i%16%3 == c {
				return 0xff
			}
			return 0
		}))
	}
	for part := range parts {
		parts[part] = t.vec()
		VPBLENDVB(thirds[(4-part)%3], rgb[1], rgb[0], parts[part])
		VPBLENDVB(thirds[2-part], rgb[2], parts[part], parts[part])
	}
	storeHalves(out, parts[:]...)
}

func storeRGBA(rgb [3]VecVirtual, out Mem) {
	t := avx2
	var parts []VecVirtual
	for _, pair := range []func(...Op){VPUNPCKLBW, VPUNPCKHBW} {
		rg, ba := t.apply(pair, rgb[1], rgb[0]), t.apply(pair, t.repeat(1, 0xff), rgb[2])
		parts = append(parts, t.apply(VPUNPCKLWD, ba, rg), t.apply(VPUNPCKHWD, ba, rg))
	}
	storeHalves(out, parts...)
}

// prepareWideStoreRGB loads constants, and returns a storeRGB that works across whole vectors.
func prepareWideStoreRGB() func([3]VecVirtual, Mem) {
	t := avx512
	var places [3]VecVirtual
	var thirds [3]Register // the bytes whose index leaves each remainder
	for c := range 3 {
		places[c] = t.load(t.table(1, func(i int) int { return (i - c + 64) * 43 % 64 })) // 43 is 1/3, modulo 64
		bits := GP64()
		MOVQ(U64(uint64(0x9249249249249249)<<c), bits)
		thirds[c] = K()
		KMOVQ(bits, thirds[c])
	}
	return func(rgb [3]VecVirtual, out Mem) {
		for c, v := range rgb {
			VPERMB(v, places[c], v)
		}
		for part := range 3 {
			v := t.apply(VPBLENDMB, rgb[1], rgb[0], thirds[(4-part)%3])
			VPBLENDMB(rgb[2], v, thirds[2-part], v)
			t.move(v, out.Offset(64*part))
		}
	}
}
