package main

// The values of kernels.Arithmetic.
const (
	native = iota
	pillow
	torch
	openCV
)

// The libraries' vertical passes take 32 values of one row at a time. Products with a weight's low word
// are summed in doublewords. Those with Pillow's high word fit words, as do the high words that
// OpenCV keeps of its products.
const (
	rowWords = 16 // four vectors
	wordSums = 20 // four, before the eight from firstSum on
)

func resizeColumnsExact() {
	function("resizeColumnsExact", "func(dst *byte, ring *int16, taps *int64, count, n, arithmetic, bits int)",
		"is resizeColumnsNEON for a library's arithmetic. A tap's weight is followed by its\nhigh word.", func(k *kernel) {
			k.asm("neg x6, x6\n dup v%d.4s, w6\n sub x3, x3, #1", dropBits)
			k.choose("x5", []int{torch, pillow, openCV}, func(arithmetic int) {
				k.repeat("words", "x4", 32, func() {
					summed := k.label("summed")
					k.asm("mov x5, x2\n mov x6, x3")
					k.addRow(arithmetic, true)
					k.asm("cbz x6, %s", summed)
					k.repeat("taps", "x6", 1, func() { k.addRow(arithmetic, false) })
					k.asm("%s:", summed)
					for i := range 4 {
						k.roundSums(arithmetic, i)
					}
					k.asm("stp q8, q10, [x0], #32\n add x1, x1, #64")
				})
			})
		})
}

// addRow adds the tap at x5 to the sums, or starts them.
func (k *kernel) addRow(arithmetic int, starts bool) {
	k.asm("ldr s0, [x5, #8]\n ldr x7, [x5], #16\n add x7, x1, x7\n ld1 %s, [x7]", list(rowWords, 4, "8h"))
	multiplyWords, halveWords := "mla", "ssra"
	if starts {
		multiplyWords, halveWords = "mul", "sshr"
	}
	for i := range 4 {
		if arithmetic == openCV {
			k.asm("sqdmulh v%[1]d.8h, v%[1]d.8h, v0.h[0]\n %[2]s v%[3]d.8h, v%[1]d.8h, #1", rowWords+i, halveWords, wordSums+i)
			continue
		}
		for h, half := range halves {
			k.asm("%s%s v%d.4s, v%d.%s, v0.h[0]", multiply("s", starts), half.suffix, firstSum+2*i+h, rowWords+i, half.words)
		}
		if arithmetic == pillow {
			k.asm("%s v%d.8h, v%d.8h, v0.h[1]", multiplyWords, wordSums+i, rowWords+i)
		}
	}
}

// roundSums makes bytes of the ith eight sums, in a half of v8 or v10.
func (k *kernel) roundSums(arithmetic, i int) {
	half, low, words, bytes := halves[i%2], firstSum+2*i, wordSums+i, 8+i&2
	switch arithmetic {
	case torch:
		k.asm(`
			srshl v%[1]d.4s, v%[1]d.4s, v%[3]d.4s
			srshl v%[2]d.4s, v%[2]d.4s, v%[3]d.4s
			uzp1 v%[1]d.8h, v%[1]d.8h, v%[2]d.8h`, low, low+1, dropBits)
		k.asm("sqxtun%s v%d.%s, v%d.8h", half.suffix, bytes, half.bytes, low)
	case pillow:
		k.asm("uzp2 v%[1]d.8h, v%[1]d.8h, v%[2]d.8h\n add v%[1]d.8h, v%[1]d.8h, v%[3]d.8h", low, low+1, words)
		k.asm("sqrshrun%s v%d.%s, v%d.8h, #6", half.suffix, bytes, half.bytes, low)
	default:
		k.asm("sqrshrun%s v%d.%s, v%d.8h, #2", half.suffix, bytes, half.bytes, words)
	}
}
