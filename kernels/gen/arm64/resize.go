package main

import "fmt"

// For the filters that resizePlanes cannot do, and for every library's arithmetic, the horizontal pass takes four output pixels of two
// rows at a time, into eight sums.
//
// In colour, a sum's lanes are a pixel's channels. One load brings four taps, widening
// spreads each over half a vector, and SMLAL takes their weights by element. In gray, a
// sum's lanes are taps: one load brings eight, and ADDP adds across at the end.
//
// A step is one load for each sum, and the first may be half a step. The table has each
// step's weights, pixel by pixel. For Pillow it has a group's steps twice: with the high words, and then the low.
//
// One or two channels would leave lanes idle, so they go another way while the taps lie
// close together. Then a sum's lanes are four values of the output. For eight of those, one
// TBL picks the first and the second taps from 32 bytes; the window moves on, and the same
// TBL picks the next two.
//
// A slot of the ring holds one packed row of words after the other, so the vertical pass
// knows nothing of channels.
func resize() {
	resizePlanes(1)
	resizePlanes(3)
	resizeWindows()
	for channels := 1; channels <= 4; channels++ {
		resizeRows(channels)
	}
	resizeColumns()
	resizeColumnsExact()
	clipWords()
}

// Vectors of the horizontal pass. Weights are in v0 to v3.
const (
	spreadTaps = 4 // two shuffles
	dropBits   = 6 // a weight's fraction bits, negated
	mostLevel  = 7
	firstSum   = 24 // of eight: the upper row's pixels, then the lower's
)

// spread returns the shuffle that widens two pixels, from the first on, to half a vector each.
func spread(channels, first int) func(int) int {
	return func(i int) int {
		if c := i % 8 / 2; i%2 == 0 && c < channels {
			return (first+i/8)*channels + c
		}
		return zeroByte
	}
}

func resizeRows(channels int) {
	function(fmt.Sprint("resizeRows", channels), "func(upper, lower *int16, a, b *byte, ahead int, offsets, table *uint32, groups, halfSteps, arithmetic, bits int)",
		"filters rows a and b, in groups of four pixels. bits are those of a weight's fraction.", func(k *kernel) {
			if channels == 2 || channels == 3 {
				k.setBytes(spreadTaps, spread(channels, 0))
				k.setBytes(spreadTaps+1, spread(channels, 2))
			}
			k.asm("neg x10, x10\n dup v%d.4s, w10\n movi v%d.8h, #255\n mov x21, x9", dropBits, mostLevel)
			k.asm("add x19, x2, x4\n add x20, x3, x4")
			k.asm("ldp w9, w10, [x5]\n ldp w11, w12, [x5, #8]")
			k.choose("x21", []int{native, pillow, torch, openCV}, func(arithmetic int) {
				f := pixelFilter{kernel: k, channels: channels, arithmetic: arithmetic}
				if arithmetic == openCV {
					f.row(1)
				} else {
					k.choose("x8", []int{1, 2, 3, 0}, f.row)
				}
			})
		})
}

// A pixelFilter writes the loops of resizeRows for one arithmetic.
type pixelFilter struct {
	*kernel
	channels, arithmetic int
}

// row does so many half steps, or with 0 any number. Short filters, which are the common ones, get
// a loop with no branch in it.
func (f *pixelFilter) row(halfSteps int) {
	listed := f.channels == 3 && f.arithmetic == native
	if halfSteps > 0 {
		f.skipHalves(f.channels, 1, 2)
		f.groups(2-halfSteps%2, func() {
			f.turnIf(listed && halfSteps < 3, 8, "pixel made", "Resize: across, RGB, any %d taps", 2*halfSteps)
			if halfSteps == 3 {
				f.resizeStep(f.channels, 2, 13, false)
			}
		})
		return
	}
	f.asm("and x4, x8, #1\n sub x8, x8, #1\n lsr x8, x8, #1")
	f.choose("x4", []int{0, 1}, func(odd int) {
		f.groups(2-odd, func() {
			f.skipHalves(f.channels, 2-odd, 2)
			f.asm("mov x15, x8")
			f.repeat("step", "x15", 1, func() {
				f.turnIf(listed && odd == 0, 8, "pixel made", "Resize: across, RGB, any 4 more taps")
				f.resizeStep(f.channels, 2, 13, false)
				f.skipHalves(f.channels, 2, 13)
			})
		})
	})
}

// groups writes the loop over a row. A group's offsets are in x9 to x12, and are
// loaded during the group before.
func (f *pixelFilter) groups(firstHalves int, laterSteps func()) {
	f.repeat("group", "x7", 1, func() {
		f.asm("prfm pldl1keep, [x19, x9]\n prfm pldl1keep, [x20, x9]")
		f.resizeStep(f.channels, firstHalves, 2, true)
		laterSteps()
		if f.arithmetic == pillow { // those were the weights' high words
			for i := range 8 {
				f.asm("shl v%[1]d.4s, v%[1]d.4s, #16", firstSum+i)
			}
			f.resizeStep(f.channels, firstHalves, 2, false)
			laterSteps()
		}
		f.asm("ldp w9, w10, [x5, #16]!\n ldp w11, w12, [x5, #8]")
		for row := range 2 {
			f.storeSums(firstSum+4*row, row)
		}
	})
}

// skipHalves points x13 and x14 n halves of a step past the rows in two x registers.
func (k *kernel) skipHalves(channels, n, rows int) {
	k.asm("add x13, x%d, #%[3]d\n add x14, x%[2]d, #%[3]d", rows, rows+1, n*max(2*channels, 4))
}

// resizeStep adds one or two halves of a step to the sums, or starts them, from the rows in two x registers.
func (k *kernel) resizeStep(channels, n, rows int, starts bool) {
	load := "dq"[n-1]
	if channels == 1 {
		load = 'd'
		k.asm("ld1 %s, [x6], #%d", list(0, 4, halves[n-1].words), 32*n)
	} else {
		k.asm("ld1 %s, [x6], #%d", list(0, n, "8h"), 16*n)
	}
	for i := range 8 {
		pixel, sum, taps := i%4, firstSum+i, 16+i
		k.asm("ldr %c%d, [x%d, x%d]", load, taps, rows+i/4, 9+pixel)
		if channels == 1 {
			k.asm("uxtl v%d.8h, v%d.8b", 8+i, taps)
			for h, half := range halves[:n] {
				k.asm("%s%s v%d.4s, v%d.%[6]s, v%[5]d.%[6]s", multiply("s", starts && h == 0), half.suffix, sum, 8+i, pixel, half.words)
			}
			continue
		}
		pairs := [2]int{8 + i, taps}
		for p, pair := range pairs[:n] {
			k.widenPair(channels, pair, taps, p, spreadTaps+p)
		}
		for tap := range 2 * n {
			half, weight := halves[tap%2], 2*n*pixel+tap
			k.asm("%s%s v%d.4s, v%d.%s, v%d.h[%d]", multiply("s", starts && tap == 0), half.suffix, sum, pairs[tap/2], half.words, weight/8, weight%8)
		}
	}
}

// widenPair widens the first or the second two pixels of a vector to half a vector each.
func (k *kernel) widenPair(channels, to, from, pair, shuffle int) {
	if channels == 4 {
		k.asm("uxtl%s v%d.8h, v%d.%s", halves[pair].suffix, to, from, halves[pair].bytes)
	} else {
		k.asm("tbl v%d.16b, {v%d.16b}, v%d.16b", to, from, shuffle)
	}
}

// storeSums narrows four sums, and stores them at an x register, which it advances.
func (f *pixelFilter) storeSums(sum, to int) {
	if f.channels == 1 {
		f.asm(`
			addp v%[1]d.4s, v%[1]d.4s, v%[2]d.4s
			addp v%[3]d.4s, v%[3]d.4s, v%[4]d.4s
			addp v%[1]d.4s, v%[1]d.4s, v%[3]d.4s`, sum, sum+1, sum+2, sum+3)
		f.narrowSum(sum)
		f.asm("str d%d, [x%d], #8", sum, to)
		return
	}
	for pixel := range 4 {
		f.narrowSum(sum + pixel)
		f.asm("stur d%d, [x%d, #%d]", sum+pixel, to, 2*f.channels*pixel)
	}
	f.asm("add x%[1]d, x%[1]d, #%[2]d", to, 8*f.channels)
}

// narrowSum makes of a sum the words that the ring holds.
func (f *pixelFilter) narrowSum(sum int) {
	switch f.arithmetic {
	case native:
		f.asm("rshrn v%[1]d.4h, v%[1]d.4s, #8", sum)
	case openCV:
		f.asm("shrn v%[1]d.4h, v%[1]d.4s, #4", sum)
	default:
		f.asm(`
			srshl v%[1]d.4s, v%[1]d.4s, v%[2]d.4s
			sqxtun v%[1]d.4h, v%[1]d.4s
			umin v%[1]d.4h, v%[1]d.4h, v%[3]d.4h`, sum, dropBits, mostLevel)
	}
}

func resizeWindows() {
	function("resizeWindows", "func(upper, lower *int16, a, b *byte, ahead int, offsets, table *uint32, groups, pairs, pairBytes int)",
		"filters rows a and b, in groups of eight values. For each, the table has the\nshuffle, and then the eight weights of each tap.", func(k *kernel) {
			pair := func(starts bool) {
				k.asm("ldp q1, q2, [x6], #32")
				for row := range 2 {
					v := 16 + 4*row
					k.asm(`
						ldp q%[1]d, q%[2]d, [x%[3]d]
						add x%[3]d, x%[3]d, x9
						tbl v%[1]d.16b, {v%[1]d.16b-v%[2]d.16b}, v0.16b`, v, v+1, 13+row)
					for tap, bytes := range halves {
						k.asm("uxtl%s v%d.8h, v%d.%s", bytes.suffix, v+2+tap, v, bytes.bytes)
						for h, half := range halves {
							k.asm("%s%s v%d.4s, v%d.%[6]s, v%[5]d.%[6]s", multiply("s", starts && tap == 0), half.suffix, firstSum+2*row+h, v+2+tap, 1+tap, half.words)
						}
					}
				}
			}
			k.asm("ldr w10, [x5]")
			k.choose("x8", []int{1, 2, 3, 0}, func(pairs int) {
				k.repeat("group", "x7", 1, func() {
					k.turnIf(pairs == 2, 16, "pixel made", "Resize: across, gray, any 4 taps")
					k.asm(`
						add x13, x2, x10
						add x14, x3, x10
						ldr w10, [x5, #4]!
						prfm pldl1keep, [x13, x4]
						prfm pldl1keep, [x14, x4]
						ldr q0, [x6], #16`)
					for i := range max(pairs, 1) {
						pair(i == 0)
					}
					if pairs == 0 {
						k.asm("sub x15, x8, #1")
						k.repeat("pair", "x15", 1, func() { pair(false) })
					}
					for row := range 2 {
						k.asm(`
							rshrn v%[1]d.4h, v%[1]d.4s, #8
							rshrn v%[2]d.4h, v%[2]d.4s, #8
							stp d%[1]d, d%[2]d, [x%[3]d], #16`, firstSum+2*row, firstSum+2*row+1, row)
					}
				})
			})
		})
}

func resizeColumns() {
	function("resizeColumns", "func(dst *byte, ring *int16, taps *int64, count, n int)",
		"makes n bytes, rounded up to 64 at most, from count rows of the ring. A tap is a\nrow's offset in bytes, and its weight.", func(k *kernel) {
			// add takes 32 words that have been loaded, times the element of a vector.
			add := func(weights, words int, starts bool) {
				for i := range 8 {
					half := halves[i%2]
					k.asm("%s%s v%d.4s, v%d.%s, v%d.h[0]", multiply("s", starts), half.suffix, firstSum+i, words+i/2, half.words, weights)
				}
			}
			// The first few taps stay in registers. Any others come two at a time.
			k.asm("cmp x3, #6\n and x5, x3, #1\n add x5, x5, #7\n csel x5, x3, x5, le")
			k.choose("x5", []int{1, 2, 3, 4, 5, 6, 7, 8}, func(kind int) {
				held := kind
				if kind > 6 {
					held = 13 - kind
				}
				for tap := range held {
					k.asm("ldr h%d, [x2, #8]\n ldr x%d, [x2], #16\n add x%[2]d, x%[2]d, x1", tap, 8+tap)
				}
				if kind == 2 {
					k.mixTwoRows()
					return
				}
				k.repeat("words", "x4", 32, func() {
					k.turnIf(kind == 3 || kind == 4 || kind == 6, 32, "value made", "Resize: down, %d taps", kind)
					for tap := range held {
						k.asm("ld1 %s, [x%d], #64", list(12+tap%3*4, 4, "8h"), 8+tap)
						add(tap, 12+tap%3*4, tap == 0)
					}
					if kind > 6 {
						k.asm("mov x5, x2\n sub x6, x3, #%d", held)
						k.repeat("taps", "x6", 2, func() {
							for i := range 2 {
								k.asm("ldr h%d, [x5, #8]\n ldr x7, [x5], #16\n add x7, x1, x7\n ld1 %s, [x7]", 6+i, list(16+4*i, 4, "8h"))
								add(6+i, 16+4*i, false)
							}
						})
						k.asm("add x1, x1, #64")
					}
					// The low words cannot change how the high ones round.
					for i := range 4 {
						half := halves[i%2]
						k.asm("uzp2 v%d.8h, v%d.8h, v%d.8h", 8+i, firstSum+2*i, firstSum+2*i+1)
						k.asm("sqrshrun%s v%d.%s, v%d.8h, #4", half.suffix, 8+i&2, half.bytes, 8+i)
					}
					k.asm("stp q8, q10, [x0], #32")
				})
			})
		})
}

// mixTwoRows goes from the row at x8 towards that at x9. Their weights, in v0 and v1, add up to one,
// so the lesser fits Q15. The difference fits a word, as no filter's weights come to two without
// their signs. The bits that SQDMULH drops cannot change how the rest round.
func (k *kernel) mixTwoRows() {
	k.asm(`
		smov w10, v0.h[0]
		smov w11, v1.h[0]
		cmp w11, w10
		csel w11, w11, w10, le
		csel x10, x8, x9, le
		csel x9, x9, x8, le
		lsl w11, w11, #1
		dup v0.8h, w11`)
	k.repeat("words", "x4", 64, func() {
		k.turn(64, "value made", "Resize: down, 2 taps")
		for v := 0; v < 8; v += 4 {
			k.asm("ld1 %s, [x10], #64\n ld1 %s, [x9], #64", list(8+v, 4, "8h"), list(16+v, 4, "8h"))
		}
		for i := range 8 {
			k.asm(`
				sub v%[1]d.8h, v%[3]d.8h, v%[2]d.8h
				sqdmulh v%[1]d.8h, v%[1]d.8h, v0.8h
				add v%[1]d.8h, v%[1]d.8h, v%[2]d.8h
				sqrshrun%[4]s v%[5]d.%[6]s, v%[1]d.8h, #6`, 24+i, 8+i, 16+i, halves[i%2].suffix, 4+i/2, halves[i%2].bytes)
		}
		k.asm("st1 %s, [x0], #64", list(4, 4, "16b"))
	})
}

func clipWords() {
	function("clipWords", "func(words *int16, n int)", "clips n words, a multiple of 32, to the range of a byte in Q6.", func(k *kernel) {
		k.asm("movi v4.8h, #0\n mov w2, #255<<6\n dup v5.8h, w2")
		k.repeat("words", "x1", 32, func() {
			k.asm("ldp q0, q1, [x0]\n ldp q2, q3, [x0, #32]")
			for v := range 4 {
				k.asm("smax v%[1]d.8h, v%[1]d.8h, v4.8h\n smin v%[1]d.8h, v%[1]d.8h, v5.8h", v)
			}
			k.asm("stp q2, q3, [x0, #32]\n stp q0, q1, [x0], #64")
		})
	})
}
