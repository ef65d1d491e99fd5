package main

// A word is the sum of one value's taps. Eight vectors are summed at a time, from v24 on.
func average() {
	portable("averageByteRows", "func(dst, src *byte, n int, taps *int, count int)",
		"averages rows into n bytes, rounded up to 64. Each tap is 16 bytes: an offset, and the weight of all.", func(k *kernel) {
			k.asm("ldr s4, [x3, #8]")
			k.repeat("values", "x2", 64, func() {
				k.asm("mov x5, x3\n mov x6, x4")
				for i := range 8 {
					k.asm("movi v%d.8h, #0", firstSum+i)
				}
				k.repeat("tap", "x6", 1, func() {
					k.asm("ldr x7, [x5], #16\n add x7, x1, x7\n ld1 %s, [x7]", list(0, 4, "16b"))
					for i := range 8 {
						k.asm("uaddw%s v%[2]d.8h, v%[2]d.8h, v%d.%s", halves[i%2].suffix, firstSum+i, i/2, halves[i%2].bytes)
					}
				})
				for i := range 8 {
					low := 8 + 2*i
					for j, half := range halves {
						k.asm("uxtl%s v%d.4s, v%d.%s", half.suffix, low+j, firstSum+i, half.words)
						k.asm("ucvtf v%[1]d.4s, v%[1]d.4s\n fmul v%[1]d.4s, v%[1]d.4s, v4.s[0]\n fcvtnu v%[1]d.4s, v%[1]d.4s", low+j)
					}
					k.asm("uzp1 v%d.8h, v%d.8h, v%d.8h", firstSum+i, low, low+1)
				}
				for i := range 4 {
					k.asm("uzp1 v%d.16b, v%d.16b, v%d.16b", i, firstSum+2*i, firstSum+2*i+1)
				}
				k.asm("st1 %s, [x0], #64\n add x1, x1, #64", list(0, 4, "16b"))
			})
		})
}
