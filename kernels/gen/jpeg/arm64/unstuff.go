package main

import "github.com/fixpix/fixpix/kernels/gen/neon"

// unstuff copies a vector, and starts the next after its first 0xFF, which a
// narrowing shift finds by giving each byte four bits of a scalar.
func unstuff(file *neon.File) {
	fn := file.Func("unstuffNEON", "func(dst *byte, room int, src *byte, n int) (read, written int)",
		"unstuffNEON unstuffs whole vectors, and stops before one that holds a marker.")
	fn.Asm(`
		mov x4, #0 // read
		mov x5, #0 // written
		sub x1, x1, #16
		sub x3, x3, #16
		movi v1.16b, #255
	loop:`)
	fn.Turn(16, "byte", "Decoding: JPEG unstuffing, between 0xFFs")
	fn.Asm(`
		cmp x4, x3
		b.ge done
		cmp x5, x1
		b.gt done
		ldr q0, [x2, x4]
		str q0, [x0, x5]
		cmeq v0.16b, v0.16b, v1.16b
		shrn v0.8b, v0.8h, #4
		fmov x6, d0
		cbnz x6, stuffed
		add x4, x4, #16
		add x5, x5, #16
		b loop
	stuffed:
		rbit x6, x6
		clz x6, x6
		add x4, x4, x6, lsr #2
		add x5, x5, x6, lsr #2
		add x6, x2, x4
		ldrb w6, [x6, #1]
		cbnz w6, done
		add x4, x4, #2
		add x5, x5, #1
		b loop
	done:
		mov x0, x4
		mov x1, x5
		ret`)
}
