package main

// displace takes a row of a block a turn, eight pixels of an axis at a time. The column terms stay in v16
// to v31, the row's weights in v8 and the extent in v12 to v15. x9 to x12 point at the four lines.
func displace() {
	const least, most, terms = 12, 14, 16
	portable("displaceRows", "func(coords, cols *int32, lines *float32, halfLine int, taps *int, h int, extent *int32)",
		"adds a mesh's displacements to the column terms, for h rows of a block, and finds their extent.", func(k *kernel) {
			for v := 0; v < 16; v += 2 {
				k.asm("ldp q%d, q%d, [x1, #%d]", terms+v, terms+v+1, 16*v)
			}
			for axis := range 2 {
				k.asm("mvni v%d.4s, #0x80, lsl #24\n movi v%d.4s, #0x80, lsl #24", least+axis, most+axis)
			}
			k.repeat("row", "x5", 1, func() {
				k.asm("ldr x8, [x4], #8\n ldr q8, [x4], #16")
				for axis, first := range []string{"x2, x8", "x9, x3"} {
					k.asm("add x9, %s", first)
					for line := 10; line <= 12; line++ {
						k.asm("add x%d, x%d, x3, lsl #1", line, line-1)
					}
					for i := range 4 {
						k.sumLines(32 * i)
						for v := range 2 {
							k.asm(`
								fcvtns v%[1]d.4s, v%[1]d.4s
								smin v%[2]d.4s, v%[2]d.4s, v%[1]d.4s
								smax v%[3]d.4s, v%[3]d.4s, v%[1]d.4s
								add v%[4]d.4s, v%[1]d.4s, v%[5]d.4s`, v, least+axis, most+axis, 10+v, terms+8*axis+2*i+v)
						}
						k.asm("stp q10, q11, [x0], #32")
					}
				}
			})
			for axis := range 2 {
				k.asm("sminv s0, v%d.4s\n smaxv s1, v%d.4s\n str s0, [x6, #%d]\n str s1, [x6, #%d]", least+axis, most+axis, 4*axis, 8+4*axis)
			}
		})
}

// sumLines leaves the weighted sums of eight columns in v0 and v1.
func (k *kernel) sumLines(offset int) {
	for line := range 4 {
		k.asm(`
			ldp q%[1]d, q%[2]d, [x%[3]d, #%[4]d]
			fmul v%[1]d.4s, v%[1]d.4s, v8.s[%[5]d]
			fmul v%[2]d.4s, v%[2]d.4s, v8.s[%[5]d]`, 2*line, 2*line+1, 9+line, offset, line)
	}
	for v := range 2 {
		k.asm(`
			fadd v%[1]d.4s, v%[1]d.4s, v%[2]d.4s
			fadd v%[3]d.4s, v%[3]d.4s, v%[4]d.4s
			fadd v%[1]d.4s, v%[1]d.4s, v%[3]d.4s`, v, v+2, v+4, v+6)
	}
}
