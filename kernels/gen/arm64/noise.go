package main

// A doubleword is one value, and sixteen go at a time. Every operation that rounds is the
// reference's, one for one; its exact scalings fold into fixed-point conversions.
func noise() {
	eachNoise("noiseNEON", func(k *kernel, f, t int) {
		k.turn(16, "value", "Colours: noise")
		k.asm("ldr q%d, [x1], #16", t+3)
		k.toFloats(t, t+3)
		k.four("fadd", f, f, t)
		k.fourOf("fcvtns", f, f, "")
		k.narrow("sqxtn", f, "")
		k.asm("sqxtun v%[1]d.8b, v%[1]d.8h\n sqxtun2 v%[1]d.16b, v%[2]d.8h\n str q%[1]d, [x0], #16", f, f+2)
	})
	eachNoise("noiseFloats", func(k *kernel, f, t int) {
		k.asm("ld1 %s, [x1], #64", list(t, 4, "4s"))
		k.four("fadd", f, f, t)
		k.asm("st1 %s, [x0], #64", list(f, 4, "4s"))
	})
}

// eachNoise gives add a run that holds the noise, and a spare one.
func eachNoise(name string, add func(k *kernel, f, t int)) {
	const (
		counter, key, sigma, step, firstOdd, secondOdd, mantissa = 0, 1, 2, 3, 4, 5, 6
		one, bendBase, bendSlope, logBase, firstCoefficient      = 7, 8, 9, 10, 11

		u, s, f, t = 16, 20, 24, 28 // runs of four
	)
	portable(name, "func(dst, src *byte, n int, state *uint32)", "adds noise to a row. state holds the counter, the key and sigma.", func(k *kernel) {
		k.asm("ld3r {v0.4s-v2.4s}, [x3]\n movi v%d.4s, #4", step)
		k.setBytes(t, func(i int) int { return []int{i / 4, 0, 0, 0}[i%4] })
		k.asm("add v%[1]d.4s, v%[1]d.4s, v%[2]d.4s", counter, t)
		for i, bits := range []uint32{0x7feb352d, 0x846ca68b, 1<<23 - 1} {
			k.setDoublewords(firstOdd+i, bits)
		}
		for i, v := range []float32{1, 0.4208, 0.1564, 127 + 4, 0.02130993, -0.3420175, 2.002941, -3.703195, 3.043872} {
			k.setFloat(one+i, v)
		}
		takeFrom := func(constant, to, v int) {
			for i := range 4 {
				k.asm("fsub v%d.4s, v%d.4s, v%d.4s", to+i, constant, v+i)
			}
		}

		k.repeat("values", "x2", 16, func() {
			for i := range 4 {
				k.asm(`
					ushr v%[1]d.4s, v%[2]d.4s, #16
					eor v%[1]d.16b, v%[1]d.16b, v%[2]d.16b
					add v%[2]d.4s, v%[2]d.4s, v%[3]d.4s`, u+i, counter, step)
			}
			k.fourBy("mul", u, u, firstOdd)
			k.fourBy("add", u, u, key)
			for i := range 4 {
				k.asm(`
					ushr v%[2]d.4s, v%[1]d.4s, #15
					eor v%[1]d.16b, v%[1]d.16b, v%[2]d.16b
					mul v%[1]d.4s, v%[1]d.4s, v%[3]d.4s
					sshr v%[1]d.4s, v%[1]d.4s, #8
					orr v%[1]d.4s, #1`, u+i, t+i, secondOdd)
			}
			k.fourOf("scvtf", u, u, ", #23")

			takeFrom(one, s, u)
			k.fourBy("fadd", f, u, one)
			k.four("fmul", s, s, f)
			for i := range 4 {
				k.asm("and v%d.16b, v%d.16b, v%d.16b", f+i, s+i, mantissa)
			}
			k.fourOf("scvtf", f, f, ", #23")
			takeFrom(one, t, f)
			k.four("fmul", t, t, f)
			k.fourBy("fmul", f, f, bendSlope)
			takeFrom(bendBase, f, f)
			k.four("fmul", t, t, f)
			k.fourOf("scvtf", s, s, ", #23")
			takeFrom(logBase, s, s)
			k.four("fsub", s, s, t)
			k.fourOf("fsqrt", s, s, "")

			k.fourBy("fmul", f, s, firstCoefficient)
			for i, times := range []int{s, s, s, u} {
				k.fourBy("fadd", f, f, firstCoefficient+1+i)
				k.four("fmul", f, f, times)
			}
			k.fourBy("fmul", f, f, sigma)
			add(k, f, t)
		})
	})
}
