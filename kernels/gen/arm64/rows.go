package main

// These kernels move bytes, sixteen to a vector, whatever the size of a pixel. TBL puts
// them in order, and a store may end in part of a pixel, which the next one overwrites.
func rows() {
	copyRows()
	mirrorRows()
	pick()
}

// eachRow runs body for x5 rows, whose target is at x0 and whose source is at x2.
func (k *kernel) eachRow(body func()) {
	k.repeat("row", "x5", 1, func() {
		body()
		k.asm("add x0, x0, x1\n add x2, x2, x3")
	})
}

func copyRows() {
	function("copyRows", "func(dst *byte, dstStride int, src *byte, srcStride, n, h int)", "copies h rows of n >= 16 bytes.", func(k *kernel) {
		copyBy := func(vectors int) {
			k.asm("sub x4, x4, #%d\n lsl x9, x3, #1", 16*vectors)
			k.eachRow(func() {
				k.cover("bytes", "x6", "x4", 16*vectors, func() {
					k.turnIf(vectors == 4, 64, "value", "Moves: crop")
					k.asm(`
						add x7, x2, x6
						add x8, x0, x6
						prfm pldl1keep, [x7, x9]
						ld1 %[1]s, [x7]
						st1 %[1]s, [x8]`, list(0, vectors, "16b"))
				})
			})
		}
		k.asm("cmp x4, #64\n b.lt short")
		copyBy(4)
		k.asm("ret\n short:")
		copyBy(1)
	})
}

func mirrorRows() {
	function("mirrorRows", "func(dst *byte, dstStride int, src *byte, srcStride, n, h, step int, shuffles *[2][16]byte)",
		"reverses the pixels in h rows of n >= 16 bytes, step bytes at a time. The first\n"+
			"shuffle takes pixels from the end of a vector. The second takes them from its start, and\n"+
			"leaves their first and their last 8 bytes.", func(k *kernel) {
			// x8 writes forwards and x9 reads backwards, until it passes x2. x10 to x14 hold 0 to 4
			// steps, and x19 to x23 as many backwards.
			reverse := func(name string, vectors int) {
				top, end := k.label(name), k.label("end")
				k.asm("add x15, x2, x%d\n cmp x9, x15\n b.lt %s\n%s:", 9+vectors, end, top)
				k.turnIf(vectors == 4, 20, "pixel", "Moves: flip, RGB")
				k.asm("prfm pldl1keep, [x9, x16]")
				for i := range vectors {
					k.asm(`
						ldr q%[1]d, [x9, x%[2]d]
						tbl v%[1]d.16b, {v%[1]d.16b}, v0.16b
						str q%[1]d, [x8, x%[3]d]`, 2+i, 19+i, 10+i)
				}
				k.asm("add x8, x8, x%[1]d\n sub x9, x9, x%[1]d\n cmp x9, x15\n b.ge %[2]s\n%[3]s:", 10+vectors, top, end)
			}
			k.asm("ldp q0, q1, [x7]\n lsl x16, x3, #1\n mov x10, #0\n mov x19, #0")
			for i := range 4 {
				k.asm("add x%d, x%d, x6\n neg x%d, x%[1]d", 11+i, 10+i, 20+i)
			}
			k.eachRow(func() {
				k.asm("mov x8, x0\n add x9, x2, x4\n sub x9, x9, #16")
				reverse("four", 4)
				reverse("one", 1)
				k.asm(`
					ldr q2, [x2]
					tbl v2.16b, {v2.16b}, v1.16b
					add x8, x0, x4
					str d2, [x8, x20]
					sub x8, x8, #8
					st1 {v2.d}[1], [x8]`)
			})
		})
}

func pick() {
	function("pick", "func(dst, src *byte, groups *int32, n int, shuffles *byte, ahead int)",
		"makes 16 bytes of dst from 32 of src, for each of n groups.", func(k *kernel) {
			groups := func(n int) {
				for i := range n {
					k.asm(`
						ldp w%[1]d, w%[2]d, [x2, #%[6]d]
						add x%[1]d, x1, x%[1]d
						ldp q%[3]d, q%[4]d, [x%[1]d]
						ldr q%[5]d, [x4, #%[7]d]
						tbl v%[5]d.16b, {v%[3]d.16b-v%[4]d.16b}, v%[5]d.16b
						str q%[5]d, [x0, x%[2]d]`, 6+2*i, 7+2*i, 3*i, 3*i+1, 3*i+2, 8*i, 16*i)
					if i%2 == 0 {
						k.asm("prfm pldl1keep, [x%d, x5]", 6+2*i)
					}
				}
				k.asm("add x2, x2, #%d\n add x4, x4, #%d", 8*n, 16*n)
			}
			k.asm("and x14, x3, #3\n lsr x3, x3, #2\n cbz x3, rest")
			k.repeat("four", "x3", 1, func() {
				k.turn(64, "value made", "Resize: across, nearest (masks too)")
				groups(4)
			})
			k.asm("rest:\n cbz x14, done")
			k.repeat("one", "x14", 1, func() { groups(1) })
			k.asm("done:")
		})
}
