package main

import "github.com/fixpix/fixpix/kernels/gen/neon"

// The decoder's bitpack.go has the format, and bitpack_simd.go the tables.
const (
	headBytes     = 6
	pairTableBits = 7 // an entry has eight vectors, in which two groups take turns
)

// readPair takes the widths of the ith pair of groups from w9 into x10 and x11, and points x12 at their entry.
func readPair(fn *neon.Func, i int, tables string) {
	fn.Asm(`
		ubfx x10, x9, #%[1]d, #4
		ubfx x11, x9, #%[2]d, #4
		ubfx x12, x9, #%[1]d, #8
		add x12, %[3]s, x12, lsl #%[4]d`, 8*i, 8*i+4, tables, pairTableBits)
}

func unpackBlocks(file *neon.File) {
	fn := file.Func("unpackBlocksNEON", "func(coefs *int16, heads, bodies *byte, n, headsAhead, bodiesAhead int, tables *byte) (read int)",
		"unpackBlocksNEON is unpackBlocksGo for n > 0 blocks.")
	fn.Asm(`
		mov x8, x2
	block:
		prfm pldl1keep, [x1, x4]
		prfm pldl1keep, [x2, x5]
		ldr w9, [x1]
		ldrh w13, [x1, #4]`)
	for i := range 4 {
		readPair(fn, i, "x6")
		fn.Asm(`
			ldp q2, q3, [x12]
			ldp q4, q5, [x12, #32]
			ldp q6, q7, [x12, #64]
			ld1 {v0.16b}, [x2], x10
			ld1 {v1.16b}, [x2], x11`)
		for g := range 2 {
			// SQDMULH doubles its product, so halving the factor first gives the upper half.
			fn.Asm(`
				tbl v%[1]d.16b, {v%[1]d.16b}, v%[2]d.16b
				ushr v%[4]d.8h, v%[4]d.8h, #1
				mul v%[1]d.8h, v%[1]d.8h, v%[3]d.8h
				sqdmulh v%[1]d.8h, v%[1]d.8h, v%[4]d.8h`, g, 2+g, 4+g, 6+g)
		}
		fn.Asm("stp q0, q1, [x0, #%d]", 32*i)
	}
	fn.Asm(`
		strh w13, [x0]
		add x0, x0, #128
		add x1, x1, #%d
		subs x3, x3, #1
		b.ne block
		sub x0, x2, x8
		ret`, headBytes)
}

func packBlocks(file *neon.File) {
	const block, changes, seen, sixteen, twelve, ten = 0, 8, 31, 30, 29, 28
	fn := file.Func("packBlocksNEON", "func(heads, bodies *byte, coefs *int16, n int, tables *uint16) (written, changes int)",
		"packBlocksNEON is packBlocksGo for n > 0 blocks. changes has a bit for the width of the widest value.")
	fn.Asm(`
		mov x8, x1
		movi v%d.8h, #0
		movi v%d.8h, #16
		movi v%d.8h, #12
		movi v%d.8h, #10
	block:
		ldrh w13, [x2]
		ld1 {v0.8h-v3.8h}, [x2], #64
		ld1 {v4.8h-v7.8h}, [x2], #64
		mov v0.h[0], wzr`, seen, sixteen, twelve, ten)
	for g := range 8 {
		fn.Asm("add v%[1]d.8h, v%[2]d.8h, v%[2]d.8h\n eor v%[1]d.16b, v%[1]d.16b, v%[2]d.16b", changes+g, block+g)
	}
	for n := 4; n > 0; n /= 2 {
		for i := range n {
			fn.Asm("umaxp v%d.8h, v%d.8h, v%d.8h", changes+i, changes+2*i, changes+2*i+1)
		}
	}
	fn.Asm(`
		umax v%[1]d.8h, v%[1]d.8h, v8.8h
		clz v8.8h, v8.8h
		sub v8.8h, v%[2]d.8h, v8.8h
		cmhi v9.8h, v8.8h, v%[4]d.8h
		bit v8.16b, v%[3]d.16b, v9.16b
		// Two widths to a byte
		usra v8.4s, v8.4s, #12
		xtn v8.4h, v8.4s
		xtn v8.8b, v8.8h
		fmov w9, s8
		str w9, [x0]
		strh w13, [x0, #4]`, seen, sixteen, twelve, ten)
	for i := range 4 {
		readPair(fn, i, "x4")
		for g := range 2 {
			packGroup(fn, block+2*i+g, g)
		}
	}
	fn.Asm(`
		add x0, x0, #%[1]d
		subs x3, x3, #1
		b.ne block
		sub x0, x1, x8
		umaxv h%[2]d, v%[2]d.8h
		umov w1, v%[2]d.h[0]
		ret`, headBytes, seen)
}

// packGroup stores vector v, which is group g of its pair.
func packGroup(fn *neon.Func, v, g int) {
	for i := range 4 {
		fn.Asm("ldr q%d, [x12, #%d]", 16+i, 32*i+16*g)
	}
	fn.Asm(`
		and v%[1]d.16b, v%[1]d.16b, v16.16b
		umull v20.4s, v%[1]d.4h, v17.4h
		umull2 v21.4s, v%[1]d.8h, v17.8h
		addp v%[1]d.4s, v20.4s, v21.4s
		umull v20.2d, v%[1]d.2s, v18.2s
		umull2 v21.2d, v%[1]d.4s, v18.4s
		addp v%[1]d.2d, v20.2d, v21.2d
		tbl v20.16b, {v%[1]d.16b}, v19.16b
		mov v%[1]d.8b, v%[1]d.8b
		orr v%[1]d.16b, v%[1]d.16b, v20.16b
		st1 {v%[1]d.16b}, [x1], x%[2]d`, v, 10+g)
}
