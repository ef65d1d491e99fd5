package main

import (
	"fmt"
	"strings"
)

// A store converts sixteen values at a time, in four vectors of floats. Bytes are not made
// here, but moved or looked up.
//
// A byte in a word is a subnormal float16, worth 2^-24 of the byte. So FCVTL widens and converts
// it at once, and the scales are 2^24 times larger, which changes no product.
//
// For planes, a structure load splits sixteen pixels by channel, and each channel has its
// own coefficients and its own pointer, so the order of the channels costs nothing.
// Interleaved rows go by 24 bytes, which hold whole pixels: three TBLs reorder them into words,
// from loads at 0, 4 and 8, and the coefficients repeat every three vectors.
func store() {
	storeRow("Float32", 4, 0, storeFloat32)
	storeRow("Float16", 2, 0, storeFloat16)
	storeRow("BFloat16", 2, 0, storeBFloat16)
	for factors := 1; factors <= 3; factors++ {
		storeRow(fmt.Sprint("Chain", factors), 4, factors, storeFloat32)
	}
}

// The table is loaded as it lies: four scales from v0 and four offsets from v4. The three
// shuffles take the place of the last of each, and v8.
var storeShuffles = [3]int{3, 7, 8}

// An encoder sets its constants, in v9 and v10, and returns what stores the four
// vectors from v on at an address. That may use v28 to v31.
type encoder func(k *kernel) func(v int, to string)

// storeRow scales and offsets its values, unless it is to do a chain of so many factors.
func storeRow(dtype string, size, factors int, newEncoder encoder) {
	function("store"+dtype, "func(dst, src *byte, n, planes int, table *float32, plane0, plane1, plane2, plane3 int)",
		"converts n >= 16 pixels to planes, each at its offset from dst. With no planes, it\nconverts n >= 48 interleaved bytes.", func(k *kernel) {
			k.asm("ld1 {v0.4s-v3.4s}, [x4], #64\n ld1 {v4.4s-v7.4s}, [x4], #64\n ldr q8, [x4]")
			encode := newEncoder(k)
			convert := func(v int, to string, coefficients func(i int) int) {
				if factors > 0 {
					encode(k.chain(factors, v, coefficients), to)
					return
				}
				for i := range 4 {
					k.asm(`
						fmul v%[1]d.4s, v%[1]d.4s, v%[2]d.4s
						fadd v%[1]d.4s, v%[1]d.4s, v%[3]d.4s`, v+i, coefficients(i), 4+coefficients(i))
				}
				encode(v, to)
			}
			k.choose("x3", []int{0, 3, 1, 4, 2}, func(planes int) {
				if planes == 0 {
					k.storeInterleaved(dtype, size, convert)
				} else {
					k.storePlanes(dtype, planes, size, convert)
				}
			})
		})
}

// chain computes on the four vectors from v on, and returns the first of the four that it leaves the result in.
// There are no registers for the factors, which follow the shuffle at x4: three pairs for each set of coefficients.
func (k *kernel) chain(factors, v int, coefficients func(i int) int) int {
	const spare = 28
	loads := 0
	times := func(factor, to, from int) {
		for i := range 4 {
			if i == 0 || coefficients(i) != coefficients(i-1) {
				loads++
				k.asm("ldp q%d, q%d, [x4, #%d]", loads%2*9, loads%2*9+1, 16+32*(3*coefficients(i)+factor))
			}
			high, low := loads%2*9, loads%2*9+1 // v0 and v1 take turns with v9 and v10
			if factor == 0 && factors == 1 {    // a power of two
				k.asm("fmul v%d.4s, v%d.4s, v%d.4s", to+i, from+i, high)
			} else {
				k.asm("fmul v%[1]d.4s, v%[2]d.4s, v%[3]d.4s\n fmla v%[1]d.4s, v%[2]d.4s, v%[4]d.4s", to+i, from+i, low, high)
			}
		}
	}
	times(0, spare, v)
	for i := range 4 {
		k.asm("fadd v%d.4s, v%d.4s, v%d.4s", v+i, spare+i, 4+coefficients(i))
	}
	times(1, spare, v)
	if factors < 3 {
		return spare
	}
	times(2, v, spare)
	return v
}

// A converter stores the four vectors of floats from v on, each by the coefficients it is told.
type converter func(v int, to string, coefficients func(i int) int)

func (k *kernel) storeInterleaved(dtype string, size int, convert converter) {
	k.asm("sub x2, x2, #48")
	k.cover("bytes", "x9", "x2", 48, func() {
		k.turn(48, "value", "Stores: %s, interleaved", strings.ToLower(dtype))
		k.asm("add x10, x1, x9\n add x11, x0, x9, lsl #%d\n add x12, x11, #%d\n add x13, x11, #%d", size/2, 16*size, 32*size)
		for i := range 6 {
			v := 16 + 2*i
			k.asm("ldur q%[1]d, [x10, #%[2]d]\n tbl v%[1]d.16b, {v%[1]d.16b}, v%[3]d.16b", 11+i%5, i/3*24+i%3*4, storeShuffles[i%3])
			k.widenHalves(v, 11+i%5)
			if i%2 == 1 {
				convert(v-2, fmt.Sprint("x", 11+i/2), func(j int) int { return (2*i - 2 + j) % 3 })
			}
		}
	})
}

// widenHalves makes two vectors of floats from one of float16s.
func (k *kernel) widenHalves(to, from int) {
	k.asm("fcvtl v%d.4s, v%[3]d.4h\n fcvtl2 v%[2]d.4s, v%[3]d.8h", to, to+1, from)
}

func (k *kernel) storePlanes(dtype string, planes, size int, convert converter) {
	k.asm("sub x2, x2, #16")
	for c := range planes {
		k.asm("add x%[1]d, x%[1]d, x0", 5+c)
	}
	k.cover("pixels", "x9", "x2", 16, func() {
		k.turnIf(planes == 3, 48, "value", "Stores: %s, RGB planes", strings.ToLower(dtype))
		k.asm("madd x10, x9, x3, x1\n ld%d %s, [x10]", planes, list(12, planes, "16b"))
		for c := range planes {
			v, to := 16+c%3*4, fmt.Sprint("x", 11+c)
			k.asm("add %s, x%d, x9, lsl #%d", to, 5+c, size/2)
			for h, half := range halves {
				k.asm("uxtl%s v%d.8h, v%d.%s", half.suffix, v+2*h+1, 12+c, half.bytes)
				k.widenHalves(v+2*h, v+2*h+1)
			}
			convert(v, to, func(int) int { return c })
		}
	})
}

func storeFloat32(k *kernel) func(int, string) {
	return func(v int, to string) {
		k.asm("st1 %s, [%s]", list(v, 4, "4s"), to)
	}
}

func storeFloat16(k *kernel) func(int, string) {
	return func(v int, to string) {
		k.narrow("fcvtn", v, "")
		k.asm("stp q%d, q%d, [%s]", v, v+2, to)
	}
}

// No NaN gets here, so rounding to even is integer arithmetic.
func storeBFloat16(k *kernel) func(int, string) {
	k.asm("movi v9.4s, #1, lsl #16\n movi v10.4s, #0x7f, msl #8")
	return func(v int, to string) {
		for i := range 4 {
			k.asm("cmtst v%[2]d.4s, v%[1]d.4s, v9.4s\n sub v%[1]d.4s, v%[1]d.4s, v%[2]d.4s", v+i, 28+i)
		}
		k.narrow("addhn", v, ", v10.4s")
		k.asm("stp q%d, q%d, [%s]", v, v+2, to)
	}
}
