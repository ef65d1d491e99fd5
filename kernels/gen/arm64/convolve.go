package main

// A word is one value in Q6, whatever its channel. Eight vectors are summed at a time, from
// v24 on, a pair of taps after another.
func convolve() {
	function("widen", "func(dst *int16, src *byte, n int)", "makes Q6 words of n bytes, rounded up to 64.", func(k *kernel) {
		k.mapBytes(func(v int) {
			k.asm("ushll v%[2]d.8h, v%[1]d.8b, #6\n ushll2 v%[3]d.8h, v%[1]d.16b, #6\n stp q%[2]d, q%[3]d, [x0, #%[4]d]", v, 16+2*v, 17+2*v, 32*v)
		}, "add x0, x0, #128")
	})
	convolveRow("convolveWords", "int16", func(k *kernel) {
		k.asm("mov w5, #255<<6\n dup v1.8h, w5")
		for v := firstSum; v < firstSum+8; v++ {
			k.asm("smin v%[1]d.8h, v%[1]d.8h, v1.8h", v)
		}
		k.asm("st1 %s, [x0], #64\n st1 %s, [x0], #64", list(firstSum, 4, "8h"), list(firstSum+4, 4, "8h"))
	})
	convolveRow("convolveBytes", "byte", func(k *kernel) {
		for i := range 8 {
			k.asm("sqrshrun%s v%d.%s, v%d.8h, #6", halves[i%2].suffix, i/2, halves[i%2].bytes, firstSum+i)
		}
		k.asm(storeMapped)
	})
}

func convolveRow(name, element string, store func(k *kernel)) {
	function(name, "func(dst *"+element+", words *int16, n int, pairs *int64, count int)",
		"filters n values, rounded up to 64. Each pair is 24 bytes: two offsets in words,\nand their weight.", func(k *kernel) {
			addPair := func(starts bool) {
				k.asm("ldr h0, [x5, #16]\n ldp x7, x8, [x5], #24\n add x7, x1, x7, lsl #1\n add x8, x1, x8, lsl #1")
				for i := range 8 {
					if i%2 == 0 {
						k.asm("ldp q%d, q%d, [x7, #%[5]d]\n ldp q%[3]d, q%[4]d, [x8, #%[5]d]", 8+i, 9+i, 16+i, 17+i, 16*i)
					}
					k.asm("add v%[1]d.8h, v%[1]d.8h, v%[2]d.8h", 8+i, 16+i)
					if starts {
						k.asm("sqrdmulh v%d.8h, v%d.8h, v0.h[0]", firstSum+i, 8+i)
					} else {
						k.asm("sqrdmulh v%[1]d.8h, v%[1]d.8h, v0.h[0]\n add v%[2]d.8h, v%[2]d.8h, v%[1]d.8h", 8+i, firstSum+i)
					}
				}
			}
			k.repeat("values", "x2", 64, func() {
				k.asm("mov x5, x3\n sub x6, x4, #1")
				addPair(true)
				k.asm("cbz x6, summed")
				k.repeat("pair", "x6", 1, func() {
					k.turnIf(element == "byte", 64, "value", "Colours: blur, 2 more taps")
					addPair(false)
				})
				k.asm("summed:\n add x1, x1, #128")
				store(k)
			})
		})
}
