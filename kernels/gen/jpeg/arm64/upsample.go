package main

import "github.com/fixpix/fixpix/kernels/gen/neon"

// upsample loads sixteen samples at three offsets, weighs the middle ones once
// for both sides, and lets the store interleave even pixels with odd.
func upsample(file *neon.File) {
	fn := file.Func("upsampleNEON", "func(dst, near, far *byte, n, even, odd int)", "upsampleNEON is upsampleGo, for whole vectors of samples.").Reorder()
	fn.Asm(`
		dup v28.8h, w4
		dup v29.8h, w5
		movi v30.16b, #3
		movi v31.16b, #9
	loop:`)
	fn.Turn(32, "value made", "Decoding: JPEG upsampling")
	for i := range 3 {
		fn.Asm("ldur q%d, [x1, #%d]\n ldur q%d, [x2, #%[2]d]", i, i, 3+i)
	}
	for h, half := range halves {
		middle := 16 + 3*h
		fn.Asm("umull%[1]s v%[3]d.8h, v1.%[2]s, v31.%[2]s\n umlal%[1]s v%[3]d.8h, v4.%[2]s, v30.%[2]s", half.suffix, half.bytes, middle)
		for side := range 2 {
			fn.Asm(`
				uaddw%[1]s v%[3]d.8h, v%[4]d.8h, v%[6]d.%[2]s
				umlal%[1]s v%[3]d.8h, v%[5]d.%[2]s, v30.%[2]s
				add v%[3]d.8h, v%[3]d.8h, v%[7]d.8h
				shrn%[1]s v%[8]d.%[2]s, v%[3]d.8h, #4`, half.suffix, half.bytes, middle+1+side, 28+side, 2*side, 3+2*side, middle, 6+side)
		}
	}
	fn.Asm(`
		st2 {v6.16b, v7.16b}, [x0], #32
		add x1, x1, #16
		add x2, x2, #16
		subs x3, x3, #16
		b.gt loop
		ret`)
}

func blendRows(file *neon.File) {
	fn := file.Func("blendRowsNEON", "func(dst, near, far *byte, n, round int)", "blendRowsNEON is blendRowsGo, for whole vectors of samples.").Reorder()
	fn.Asm(`
		dup v29.8h, w4
		movi v30.16b, #3
	loop:
		ldr q0, [x1], #16
		ldr q1, [x2], #16`)
	for i, half := range halves {
		fn.Asm(`
			uaddw%[1]s v%[3]d.8h, v29.8h, v1.%[2]s
			umlal%[1]s v%[3]d.8h, v0.%[2]s, v30.%[2]s
			shrn%[1]s v2.%[2]s, v%[3]d.8h, #2`, half.suffix, half.bytes, 16+i)
	}
	fn.Asm(`
		str q2, [x0], #16
		subs x3, x3, #16
		b.gt loop
		ret`)
}
