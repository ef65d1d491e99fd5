package main

// These kernels work by a byte's position, and know nothing of channels: three vectors
// hold whole pixels of up to four.
func color() {
	sumBlocks()
	extremeBlocks()
	linear()
	blend()
	bitwise()
}

const vectors = 12 // in a block

// eachBlock runs body on every vector of x2 blocks from x1, loading vector i into v.
func (k *kernel) eachBlock(name string, body func(i, v int)) {
	k.repeat("block", "x2", 1, func() {
		k.turn(16*vectors, "value", "Colours: %s", name)
		for i := range vectors {
			if i%4 == 0 {
				k.asm("prfm pldl1keep, [x1, #%d]", 768+16*i)
			}
			k.asm("ldr q%d, [x1, #%d]", 24+i%8, 16*i)
			body(i, 24+i%8)
		}
		k.asm("add x1, x1, #%d", 16*vectors)
	})
}

// Adding whole words, and their high bytes apart, leaves the low bytes' sum as the
// difference. The two additions run on different pipes.
func sumBlocks() {
	function("sumBlocks", "func(sums *uint32, src *byte, blocks int)",
		"adds up to 256 blocks to sums: those of the even positions, and then the odd ones.", func(k *kernel) {
			for v := range 2 * vectors {
				k.asm("movi v%d.8h, #0", v)
			}
			k.eachBlock("means", func(i, v int) {
				k.asm("add v%[2]d.8h, v%[2]d.8h, v%[1]d.8h\n usra v%[3]d.8h, v%[1]d.8h, #8", v, i, vectors+i)
			})
			for i := range vectors {
				k.asm("shl v%[1]d.8h, v%[2]d.8h, #8\n sub v%[3]d.8h, v%[3]d.8h, v%[1]d.8h", 24+i%8, vectors+i, i)
			}
			for v := range 2 * vectors {
				k.asm(`
					ldp q%[1]d, q%[2]d, [x0, #%[3]d]
					uaddw v%[1]d.4s, v%[1]d.4s, v%[4]d.4h
					uaddw2 v%[2]d.4s, v%[2]d.4s, v%[4]d.8h
					stp q%[1]d, q%[2]d, [x0, #%[3]d]`, 24+v%4*2, 25+v%4*2, 32*v, v)
			}
		})
}

func extremeBlocks() {
	function("extremeBlocks", "func(extremes, src *byte, blocks int)",
		"lowers a block of least bytes, and raises the block of greatest after it, to take in src's.", func(k *kernel) {
			move := func(op string) {
				for v := 0; v < 2*vectors; v += 2 {
					k.asm("%s q%d, q%d, [x0, #%d]", op, v, v+1, 16*v)
				}
			}
			move("ldp")
			k.eachBlock("extremes", func(i, v int) {
				k.asm("umin v%[2]d.16b, v%[2]d.16b, v%[1]d.16b\n umax v%[3]d.16b, v%[3]d.16b, v%[1]d.16b", v, i, vectors+i)
			})
			move("stp")
		})
}

func linear() {
	function("linear", "func(dst, src *byte, n, gain, bits int, offsets *int16)",
		"computes (mulRound((x-128)<<8, gain) + offset) >> bits for n bytes, rounded up to 48.\n"+
			"offsets holds a block's for the first half of each vector, and then for the second.", func(k *kernel) {
			k.asm(`
				ld1 {v0.8h-v2.8h}, [x5]
				add x5, x5, #192
				ld1 {v3.8h-v5.8h}, [x5]
				dup v6.8h, w3
				movi v7.16b, #0x80`)
			// Only a constant shift can narrow as well.
			k.choose("x4", []int{6, 5, 4, 3}, func(bits int) {
				k.repeat("bytes", "x2", 48, func() {
					k.turnIf(bits == 6, 48, "value", "Colours: contrast and brightness")
					k.asm("prfm pldl1keep, [x1, #768]")
					for i := range 3 {
						k.asm("ldr q%[1]d, [x1, #%[2]d]\n eor v%[1]d.16b, v%[1]d.16b, v7.16b", 16+i, 16*i)
						for h, half := range halves {
							k.asm(`
								shll%[1]s v%[2]d.8h, v%[3]d.%[6]s, #8
								sqrdmulh v%[2]d.8h, v%[2]d.8h, v6.8h
								sqadd v%[2]d.8h, v%[2]d.8h, v%[4]d.8h
								sqshrun%[1]s v%[5]d.%[6]s, v%[2]d.8h, #%[7]d`, half.suffix, 20+2*i+h, 16+i, 3*h+i, 28+i, half.bytes, bits)
						}
					}
					k.asm("st1 {v28.16b-v30.16b}, [x0], #48\n add x1, x1, #48")
				})
			})
		})
}

// storeMapped stores what the body of mapBytes has changed in place.
const storeMapped = "st1 {v0.16b-v3.16b}, [x0], #64"

// mapBytes runs body on every vector of x2 bytes from x1. It loads v0 to v3 at a time, and
// ends each round with some instructions.
func (k *kernel) mapBytes(body func(v int), end string) {
	k.repeat("bytes", "x2", 64, func() {
		k.asm("prfm pldl1keep, [x1, #768]\n ldp q0, q1, [x1]\n ldp q2, q3, [x1, #32]\n add x1, x1, #64")
		for v := range 4 {
			body(v)
		}
		k.asm("%s", end)
	})
}

func blend() {
	function("blend", "func(dst, src *byte, n int, other *byte, gain, bits int)",
		"computes (mulRound((other-src)<<7, gain) + src<<bits + half) >> bits for n bytes, rounded up to 64.", func(k *kernel) {
			k.asm("dup v8.8h, w4")
			k.choose("x5", []int{6, 5, 4, 3}, func(bits int) {
				k.mapBytes(func(v int) {
					k.turnIf(bits == 6 && v == 0, 64, "value", "Colours: blend")
					k.asm("ldr q%d, [x3, #%d]", 4+v, 16*v)
					for h, half := range halves {
						k.asm(`
							usubl%[1]s v%[5]d.8h, v%[4]d.%[2]s, v%[3]d.%[2]s
							ushll%[1]s v%[6]d.8h, v%[3]d.%[2]s, #%[7]d
							shl v%[5]d.8h, v%[5]d.8h, #7
							sqrdmulh v%[5]d.8h, v%[5]d.8h, v8.8h
							sqadd v%[5]d.8h, v%[5]d.8h, v%[6]d.8h`, half.suffix, half.bytes, v, 4+v, 16+2*v+h, 24+2*v+h, bits)
					}
					k.asm("sqrshrun v%[1]d.8b, v%[2]d.8h, #%[4]d\n sqrshrun2 v%[1]d.16b, v%[3]d.8h, #%[4]d", v, 16+2*v, 17+2*v, bits)
				}, "prfm pldl1keep, [x3, #768]\n add x3, x3, #64\n"+storeMapped)
			})
		})
}

func bitwise() {
	function("bitwise", "func(dst, src *byte, n int, args *byte)",
		"takes three bytes: it flips the second's bits in values from the first up, and keeps the third's of all.", func(k *kernel) {
			k.asm("ld3r {v16.16b-v18.16b}, [x3]")
			k.mapBytes(func(v int) {
				k.turnIf(v == 0, 64, "value", "Colours: invert, solarize, posterize; store less 128")
				k.asm(`
					cmhs v%[2]d.16b, v%[1]d.16b, v16.16b
					and v%[2]d.16b, v%[2]d.16b, v17.16b
					eor v%[1]d.16b, v%[1]d.16b, v%[2]d.16b
					and v%[1]d.16b, v%[1]d.16b, v18.16b`, v, 4+v)
			}, storeMapped)
		})
}
