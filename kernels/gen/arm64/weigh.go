package main

import "fmt"

// These kernels make weighted sums in float32, tap after tap as the reference does.
func weigh() {
	weighRows("weighFloatRows", 4)
	weighRows("weighByteRows", 1)
	for _, channels := range []int{1, 2, 4} {
		weighPixels(channels)
	}
	weighTwoValues()
	addFloats()
}

// A doubleword is one value, whatever its channel. Eight vectors are summed at a time, from v24 on.
func weighRows(name string, size int) {
	portable(name, "func(dst *float32, src *byte, n int, taps *int, count, ahead int)",
		"sums rows of n >= 32 values. A tap is 16 bytes: its row's offset, and its weight.", func(k *kernel) {
			k.asm("sub x2, x2, #32")
			k.cover("values", "x6", "x2", 32, func() {
				k.asm("add x7, x1, x6, lsl #%d\n mov x8, x3\n mov x9, x4", size/2)
				for v := 24; v < 32; v++ {
					k.asm("movi v%d.4s, #0", v)
				}
				k.repeat("tap", "x9", 1, func() {
					k.turnIfListed(32, "value made")
					k.asm("ldr s0, [x8, #8]\n ldr x10, [x8], #16\n add x10, x10, x7\n prfm pldl1keep, [x10, x5]")
					if size == 1 {
						k.asm("ldp q1, q2, [x10]")
						k.toFloats(16, 1)
						k.toFloats(20, 2)
					} else {
						for i := 0; i < 8; i += 2 {
							k.asm("ldp q%d, q%d, [x10, #%d]", 16+i, 17+i, 16*i)
						}
					}
					for v := 16; v < 24; v++ {
						k.asm("fmul v%[1]d.4s, v%[1]d.4s, v0.s[0]\n fadd v%[2]d.4s, v%[2]d.4s, v%[1]d.4s", v, v+8)
					}
				})
				k.asm("add x7, x0, x6, lsl #2\n st1 %s, [x7], #64\n st1 %s, [x7]", list(24, 4, "4s"), list(28, 4, "4s"))
			})
		})
}

// eachGroup writes a kernel of the horizontal pass. body finds four outputs' starts in x10 to x13.
func eachGroup(name, doc string, body func(k *kernel)) {
	portable(name, "func(dst *float32, pixel int, src *byte, step int, starts *uint32, weights *float32, groups, quads, ahead int)", doc, func(k *kernel) {
		k.asm("add x8, x8, x2")
		k.repeat("group", "x6", 1, func() {
			k.asm("ldp w10, w11, [x4]\n ldp w12, w13, [x4, #8]\n add x4, x4, #16\n prfm pldl1keep, [x8, x10]")
			body(k)
		})
	})
}

const loadedWeights, firstQuad, firstSpread, firstMask, firstQuadSum = 0, 4, 8, 12, 16

// addWeighed adds quad i to its sum. It masks the values whose weight is zero, since they may not be finite.
func (k *kernel) addWeighed(i, weight int) {
	k.asm(`
		fcmeq v%[3]d.4s, v%[2]d.4s, #0.0
		bic v%[1]d.16b, v%[1]d.16b, v%[3]d.16b
		fmul v%[1]d.4s, v%[1]d.4s, v%[2]d.4s
		fadd v%[4]d.4s, v%[4]d.4s, v%[1]d.4s`, firstQuad+i, weight, firstMask+i, firstQuadSum+i)
}

// Four outputs are summed at a time, a quad to a vector.
func weighPixels(channels int) {
	eachGroup(fmt.Sprint("weighPixels", channels), "makes groups of four pixels, each from quads that lie step bytes apart.", func(k *kernel) {
		k.asm("mov x14, x2\n mov x9, x7")
		for i := range 4 {
			k.asm("movi v%d.4s, #0", firstQuadSum+i)
		}
		k.repeat("quad", "x9", 1, func() {
			k.turnIfListed(4, "pixel made")
			k.asm("ld1 %s, [x5], #%d", list(loadedWeights, 4/channels, "4s"), 64/channels)
			for i := range 4 {
				weight := firstSpread + i
				switch channels {
				case 1:
					weight = loadedWeights + i
				case 2:
					k.asm("zip%d v%d.4s, v%[3]d.4s, v%[3]d.4s", i%2+1, weight, loadedWeights+i/2)
				default:
					k.asm("dup v%d.4s, v%d.s[%d]", weight, loadedWeights, i)
				}
				k.asm("ldr q%d, [x14, x%d]", firstQuad+i, 10+i)
				k.addWeighed(i, weight)
			}
			k.asm("add x14, x14, x3")
		})
		k.storeQuads(firstQuadSum, channels)
	})
}

// A vector holds both taps of two outputs.
func weighTwoValues() {
	eachGroup("weighTwoValues", "makes groups of four values, each from two in a row.", func(k *kernel) {
		k.asm("ld1 %s, [x5], #32", list(loadedWeights, 2, "4s"))
		for i := range 2 {
			k.asm(`
				movi v%[2]d.4s, #0
				ldr d%[1]d, [x2, x%[3]d]
				add x%[4]d, x%[4]d, x2
				ld1 {v%[1]d.d}[1], [x%[4]d]`, firstQuad+i, firstQuadSum+i, 10+2*i, 11+2*i)
			k.addWeighed(i, loadedWeights+i)
		}
		k.asm("faddp v0.4s, v%d.4s, v%d.4s\n str q0, [x0], #16", firstQuadSum, firstQuadSum+1)
	})
}

// storeQuads adds up each channel of the four quads from v on, and moves x0 past their pixels.
func (k *kernel) storeQuads(v, channels int) {
	if channels == 4 {
		for i := range 4 {
			k.asm("st1 {v%d.4s}, [x0], x1", v+i)
		}
		return
	}
	for i := range 2 {
		k.asm(`
			zip1 v%[1]d.2d, v%[3]d.2d, v%[4]d.2d
			zip2 v%[2]d.2d, v%[3]d.2d, v%[4]d.2d
			fadd v%[1]d.4s, v%[1]d.4s, v%[2]d.4s`, i, 2+i, v+2*i, v+2*i+1)
	}
	if channels == 1 {
		k.asm("faddp v0.4s, v0.4s, v1.4s")
	}
	k.asm("st1 %s, [x0], #%d", list(0, channels, "4s"), 16*channels)
}

func addFloats() {
	portable("addFloats", "func(sums *float64, src *float32, n int)", "adds each of n values, a multiple of 16, to its own sum.", func(k *kernel) {
		k.repeat("values", "x2", 16, func() {
			k.asm("prfm pldl1keep, [x1, #768]\n ld1 {v0.4s-v3.4s}, [x1], #64")
			for i := range 4 {
				k.asm(`
					ldp q%[2]d, q%[3]d, [x0, #%[6]d]
					fcvtl v%[4]d.2d, v%[1]d.2s
					fcvtl2 v%[5]d.2d, v%[1]d.4s
					fadd v%[2]d.2d, v%[2]d.2d, v%[4]d.2d
					fadd v%[3]d.2d, v%[3]d.2d, v%[5]d.2d
					stp q%[2]d, q%[3]d, [x0, #%[6]d]`, i, 8+2*i, 9+2*i, 16+2*i, 17+2*i, 32*i)
			}
			k.asm("add x0, x0, #128")
		})
	})
}
