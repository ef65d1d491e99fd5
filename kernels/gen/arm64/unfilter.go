package main

// unfilter undoes PNG's filters. It holds one pixel in a vector, since each waits for the one to its
// left: v0 is that one, v1 the one above, v2 the corner between them, and v3 the residual.
func unfilter() {
	const sub, up, average, paeth = 1, 2, 3, 4
	predictions := map[int]string{sub: "", up: "mov v0.16b, v1.16b", average: "uhadd v0.8b, v0.8b, v1.8b", paeth: `
		uaddl v16.8h, v2.8b, v2.8b
		uabd v17.8b, v1.8b, v2.8b // the distance of left from left+up-corner
		uabd v18.8b, v0.8b, v2.8b // of up
		uaddl v19.8h, v0.8b, v1.8b
		uabd v19.8h, v19.8h, v16.8h
		uqxtn v19.8b, v19.8h // of the corner
		cmhs v20.8b, v19.8b, v18.8b
		umin v18.8b, v18.8b, v19.8b
		bsl v20.8b, v1.8b, v2.8b
		cmhs v21.8b, v18.8b, v17.8b
		bif v0.8b, v20.8b, v21.8b
		mov v2.8b, v1.8b`}
	portable("unfilter", "func(row, residuals, above *byte, n, step, filter int)",
		"restores n > 0 bytes, step at a time. Each step touches at least 8.", func(k *kernel) {
			k.asm("movi v0.16b, #0\n movi v2.16b, #0")
			k.choose("x5", []int{sub, up, average, paeth}, func(filter int) {
				bytes := "8b"
				if filter == up {
					bytes = "16b"
				}
				k.asm("pixel%d:", filter)
				if filter == up {
					k.turn(16, "value", "Decoding: PNG's Up filter")
				} else {
					k.turn(1, "pixel", "Decoding: PNG's %s filter", map[int]string{sub: "Sub", average: "Average", paeth: "Paeth"}[filter])
				}
				k.asm(`
					ld1 {v1.%[2]s}, [x2], x4
					ld1 {v3.%[2]s}, [x1], x4
					%[3]s
					add v0.%[2]s, v0.%[2]s, v3.%[2]s
					st1 {v0.%[2]s}, [x0], x4
					subs x3, x3, x4
					b.gt pixel%[1]d`, filter, bytes, predictions[filter])
			})
		})
}
