package main

import "fmt"

// A mask's ids are widened 16 at a time, and the last 16 overlap those before.
func widenIDs() {
	for _, size := range []int{2, 4} {
		function(fmt.Sprint("widenIDs", size), "func(dst, src *byte, n int)", "widens n bytes, at least 16.", func(k *kernel) {
			k.asm(`
				sub x2, x2, #16
				mov x3, #0
			ids:`)
			k.turnIfListed(16, "value")
			k.asm(`
				cmp x3, x2
				csel x3, x2, x3, gt
				ldr q0, [x1, x3]
				add x4, x0, x3, lsl #%d`, size/2)
			if size == 2 {
				k.asm("uxtl v4.8h, v0.8b\n uxtl2 v5.8h, v0.16b\n st1 %s, [x4]", list(4, 2, "8h"))
			} else {
				k.widenBytes(4, 0)
				k.asm("st1 %s, [x4]", list(4, 4, "4s"))
			}
			k.asm("add x3, x3, #16\n b.lt ids")
		})
	}
}
