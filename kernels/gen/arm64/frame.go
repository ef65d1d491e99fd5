package main

// The packings, as package pixel numbers them.
const (
	nv12 = iota
	nv21
	i420
	yuyv
	bgra
	uyvy
	bgr
)

var packings = [...]string{"NV12", "NV21", "I420", "YUYV", "BGRA", "UYVY", "BGR"}

// Structure loads part even pixels from odd, so that both line up with their chroma, whose
// products are worked out once for the two. A block is sixteen pairs, which become two
// structure stores: from v24 and from v28.
func frame() {
	function("frameRow", "func(dst, first, second, third *byte, pairs, packing, channels int, weights *int16, ahead *int)",
		"converts 16 or more pairs of a frame's pixels to RGB or RGBA.", func(k *kernel) {
			k.asm(`
				ldr q15, [x7]
				dup v14.8h, v15.h[1]
				movi v13.16b, #0x80
				movi v27.16b, #0xff
				movi v31.16b, #0xff
				ldp x9, x10, [x8]
				ldr x11, [x8, #16]
				sub x4, x4, #16
				lsl x7, x6, #1`)
			k.choose("x5", []int{nv12, nv21, i420, yuyv, bgra, uyvy, bgr}, func(packing int) {
				k.choose("x6", []int{3, 4}, func(channels int) {
					k.cover("block", "x12", "x4", 16, func() {
						k.turnIf(channels == 3 && packing != nv21 && packing <= bgra, 32, "pixel", "Decoding: camera frame, %s", packings[packing])
						switch packing {
						case bgra:
							k.loadBGRA()
						case bgr:
							k.loadBGR()
						default:
							k.yuvToRGB(k.loadYUV(packing))
						}
						k.asm("madd x16, x12, x7, x0\n st%[1]d %[2]s, [x16], #%[4]d\n st%[1]d %[3]s, [x16]",
							channels, list(24, channels, "16b"), list(28, channels, "16b"), 16*channels)
					})
				})
			})
		})
}

// loadPlane loads a block of plane p, in which a pair takes 2^shift bytes, into as many
// vectors or four, and prefetches.
func (k *kernel) loadPlane(p, shift, vector int) {
	n := min(1<<shift, 4)
	k.asm("add x%[1]d, x%[2]d, x12, lsl #%[3]d\n prfm pldl1keep, [x%[1]d, x%[4]d]\n ld%[5]d %[6]s, [x%[1]d]",
		13+p, 1+p, shift, 9+p, n, list(vector, n, "16b"))
}

func (k *kernel) loadBGRA() {
	k.loadPlane(0, 3, 24)
	k.asm("add x14, x13, #64\n prfm pldl1keep, [x14, x9]\n ld4 %s, [x14]", list(28, 4, "16b"))
	k.swapRedAndBlue()
}

// loadBGR leaves the vectors of alpha opaque.
func (k *kernel) loadBGR() {
	k.asm(`
		add x13, x12, x12, lsl #1
		add x13, x1, x13, lsl #1
		add x14, x13, #48
		prfm pldl1keep, [x13, x9]
		prfm pldl1keep, [x14, x9]
		ld3 %s, [x13]
		ld3 %s, [x14]`, list(24, 3, "16b"), list(28, 3, "16b"))
	k.swapRedAndBlue()
}

func (k *kernel) swapRedAndBlue() {
	for i, blue := range []int{24, 28} {
		k.asm("mov v%[1]d.16b, v%[2]d.16b\n mov v%[2]d.16b, v%[3]d.16b\n mov v%[3]d.16b, v%[1]d.16b", i, blue, blue+2)
	}
}

// loadYUV returns the vectors that it leaves the even and the odd luma in, and Cb and Cr.
func (k *kernel) loadYUV(packing int) (y [2]int, cb, cr int) {
	switch packing {
	case yuyv:
		k.loadPlane(0, 2, 0)
		return [2]int{0, 2}, 1, 3
	case uyvy:
		k.loadPlane(0, 2, 0)
		return [2]int{1, 3}, 0, 2
	}
	k.loadPlane(0, 1, 0)
	if packing == i420 {
		k.loadPlane(1, 0, 2)
		k.loadPlane(2, 0, 3)
	} else {
		k.loadPlane(1, 1, 2)
	}
	if packing == nv21 {
		return [2]int{0, 1}, 3, 2
	}
	return [2]int{0, 1}, 2, 3
}

func (k *kernel) yuvToRGB(y [2]int, cb, cr int) {
	const chroma, bytes = 4, 16 // red's, green's and blue's: three vectors, and three for each parity
	k.asm("eor v%[1]d.16b, v%[1]d.16b, v13.16b\n eor v%[2]d.16b, v%[2]d.16b, v13.16b", cb, cr)
	for _, half := range halves {
		k.asm(`
			shll%[1]s v6.8h, v%[3]d.%[2]s, #8
			shll%[1]s v4.8h, v%[4]d.%[2]s, #8
			sqrdmulh v5.8h, v6.8h, v15.h[3]
			sqrdmulh v7.8h, v4.8h, v15.h[4]
			sqrdmulh v4.8h, v4.8h, v15.h[2]
			sqrdmulh v6.8h, v6.8h, v15.h[5]
			add v5.8h, v5.8h, v7.8h`, half.suffix, half.bytes, cb, cr)
		for parity, from := range y {
			luma := 8 + parity
			k.asm(`
				ushll%[1]s v%[3]d.8h, v%[4]d.%[2]s, #7
				sqdmulh v%[3]d.8h, v%[3]d.8h, v15.h[0]
				add v%[3]d.8h, v%[3]d.8h, v14.8h`, half.suffix, half.bytes, luma, from)
			for c := range 3 {
				k.asm("sqadd v%[3]d.8h, v%[4]d.8h, v%[5]d.8h\n sqshrun%[1]s v%[6]d.%[2]s, v%[3]d.8h, #6",
					half.suffix, half.bytes, 10+c, luma, chroma+c, bytes+3*parity+c)
			}
		}
	}
	for c := range 3 {
		k.asm("zip1 v%[1]d.16b, v%[3]d.16b, v%[4]d.16b\n zip2 v%[2]d.16b, v%[3]d.16b, v%[4]d.16b", 24+c, 28+c, bytes+c, bytes+3+c)
	}
}
