package main

import (
	"github.com/fixpix/fixpix/kernels/gen/jpeg/spec"
	"github.com/fixpix/fixpix/kernels/gen/neon"
)

func convert(file *neon.File, channels int) {
	name := "convert" + "RGBA"[:channels] + "NEON"
	fn := file.Func(name, "func(dst, y, cb, cr *byte, n int)", name+" converts n >= 16 pixels from YCbCr.").Reorder()
	loadYCbCrConstants(fn)
	fn.Asm("movi v27.16b, #255")
	convertRow(fn, channels, "x4", func() {
		fn.Turn(16, "pixel", "Decoding: JPEG YCbCr to "+"RGBA"[:channels])
		fromYCbCr(fn)
	})
}

func convertCMYK(file *neon.File) {
	fn := file.Func("convertCMYKNEON", "func(dst, c, m, y, k *byte, n int)", "convertCMYKNEON converts n >= 16 pixels to RGB.").Reorder()
	convertRow(fn, 3, "x5", func() {
		for c := range 3 {
			fn.Asm("ldr q%d, [x%d, x8]", 24+c, 1+c)
		}
		darken(fn)
	})
}

func convertYCCK(file *neon.File) {
	fn := file.Func("convertYCCKNEON", "func(dst, y, cb, cr, k *byte, n int)", "convertYCCKNEON converts n >= 16 pixels to RGB.").Reorder()
	loadYCbCrConstants(fn)
	convertRow(fn, 3, "x5", func() {
		fromYCbCr(fn)
		for c := range 3 {
			fn.Asm("mvn v%[1]d.16b, v%[1]d.16b", 24+c)
		}
		darken(fn)
	})
}

// convertRow goes along a row of n pixels, whose last vector overlaps the one
// before it. colour leaves the sixteen pixels at x8 in a vector for each channel,
// from v24 on, and the store interleaves them.
func convertRow(fn *neon.Func, channels int, n string, colour func()) {
	fn.Asm(`
		sub %[1]s, %[1]s, #16
		mov x8, #0
		mov x6, #%[2]d
	loop:`, n, channels)
	colour()
	fn.Asm(`
		madd x7, x8, x6, x0
		st%[2]d {v24.16b-v%[3]d.16b}, [x7]
		add x9, x8, #16
		cmp x9, %[1]s
		csel x9, x9, %[1]s, lt
		cmp x8, %[1]s
		mov x8, x9
		b.ne loop
		ret`, n, channels, 23+channels)
}

func loadYCbCrConstants(fn *neon.Func) {
	loadWords(fn, 0, func(i int) int {
		return []int{spec.RedFromCr, spec.BlueFromCb, spec.GreenFromCb, spec.GreenFromCr}[i%4]
	})
	fn.Asm("movi v1.16b, #128")
}

// fromYCbCr widens each of the rows at x1, x2 and x3 to two vectors of words.
func fromYCbCr(fn *neon.Func) {
	fn.Asm(`
		ldr q2, [x1, x8]
		ldr q3, [x2, x8]
		ldr q4, [x3, x8]`)
	for h, half := range halves {
		cb, red := 5+2*h, 12+5*h
		fn.Asm(`
			usubl%[1]s v%[3]d.8h, v3.%[2]s, v1.%[2]s
			usubl%[1]s v%[4]d.8h, v4.%[2]s, v1.%[2]s
			sqrdmulh v%[5]d.8h, v%[4]d.8h, v0.h[0]
			sqrdmulh v%[7]d.8h, v%[3]d.8h, v0.h[1]
			smull v%[8]d.4s, v%[3]d.4h, v0.h[2]
			smull2 v%[9]d.4s, v%[3]d.8h, v0.h[2]
			smlal v%[8]d.4s, v%[4]d.4h, v0.h[3]
			smlal2 v%[9]d.4s, v%[4]d.8h, v0.h[3]
			rshrn v%[6]d.4h, v%[8]d.4s, #16
			rshrn2 v%[6]d.8h, v%[9]d.4s, #16
			add v%[5]d.8h, v%[5]d.8h, v%[4]d.8h
			sub v%[6]d.8h, v%[6]d.8h, v%[4]d.8h
			add v%[7]d.8h, v%[7]d.8h, v%[3]d.8h`, half.suffix, half.bytes, cb, cb+1, red, red+1, red+2, red+3, red+4)
		for c := range 3 {
			fn.Asm("uaddw%[1]s v%[3]d.8h, v%[3]d.8h, v2.%[2]s\n sqxtun%[1]s v%[4]d.%[2]s, v%[3]d.8h", half.suffix, half.bytes, red+c, 24+c)
		}
	}
}

// darken scales v24 to v26 by k/255, rounded, where k is the row at x4.
func darken(fn *neon.Func) {
	fn.Asm("ldr q2, [x4, x8]")
	for c := range 3 {
		fn.Asm(`
			umull v16.8h, v%[1]d.8b, v2.8b
			umull2 v17.8h, v%[1]d.16b, v2.16b
			ursra v16.8h, v16.8h, #8
			ursra v17.8h, v17.8h, #8
			rshrn v%[1]d.8b, v16.8h, #8
			rshrn2 v%[1]d.16b, v17.8h, #8`, 24+c)
	}
}
