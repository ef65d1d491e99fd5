package main

import (
	"fmt"
	"math/bits"
)

// A warp's block is first located, and then sampled eight pixels at a time. Their offsets, in
// x registers, and their weights are made ready a turn ahead, while the last sums drain.
//
// In colour, a load brings a pixel's left and right taps, and a sum's lanes are its
// channels, so the weights go by element. Taps of one or two channels and nearest pixels
// are zipped together, a pixel to a lane.
func warp() {
	for channels := 1; channels <= 4; channels++ {
		sampleBlock("warpNearest", channels, channels, (*kernel).copyNearest, nil)
		sampleBlock("warpBilinear", channels, channels, (*kernel).blendBytes, (*kernel).bilinearWeights)
		sampleBlock("warpFloats", channels, 4*channels, (*kernel).blendFloats, (*kernel).floatFractions)
	}
	for _, pixel := range []int{1, 2, 3, 4, 8, 12, 16} {
		sampleBlock("warpGather", pixel, pixel, (*kernel).copyAnywhere, nil)
	}
	locate()
	project()
	displace()
	foldTaps("foldNearest", 1)
	foldTaps("foldBilinear", 2)
}

// v12 holds one in Q14. x12 runs along dst, and x13 along the spots.
const (
	spreadPair = 13
	packPixels = 14
	lowBytes   = 13 // for one or two channels

	blockSide   = 32
	yTerms      = 4 * blockSide // the offset of y among a block's terms
	fractions   = 4 * blockSide // and of the fractions in a row of spots
	spotRow     = 8 * blockSide
	firstOffset = 19 // of eight x registers
)

// sampleBlock writes a kernel around sample. weigh, if not nil, runs a turn ahead of it.
func sampleBlock(name string, n, pixel int, sample func(k *kernel, n int), weigh func(k *kernel)) {
	function(fmt.Sprint(name, n),
		"func(dst *byte, dstStride int, src *byte, srcStride int, spots *int32, w, h int, next *byte, nextStride, nextRows int, outside *byte)",
		"samples a block, and prefetches the next one's source.", func(k *kernel) {
			k.asm("add x3, x2, x3\n add x15, x2, #%[1]d\n add x16, x3, #%[1]d\n movi v12.8h, #0x40, lsl #8", pixel)
			if pixel == 3 {
				k.setBytes(spreadPair, spread(pixel, 0))
				k.setBytes(packPixels, func(i int) int { return i/pixel*4 + i%pixel })
			} else {
				k.asm("movi v%d.8h, #0xff", lowBytes)
			}
			lookAhead := func() {
				k.loadOffsets()
				if weigh != nil {
					weigh(k)
				}
			}
			k.repeat("row", "x6", 1, func() {
				k.prefetchRows(pixel)
				k.asm("mov x12, x0\n mov x13, x4\n mov x14, x5\n add x0, x0, x1\n add x4, x4, #%d", spotRow)
				lookAhead()
				k.repeat("pixels", "x14", 8, func() {
					k.turnIfListed(8, "pixel made")
					sample(k, n)
					k.asm("add x12, x12, #%d\n add x13, x13, #32", 8*pixel)
					lookAhead()
				})
			})
		})
}

func (k *kernel) loadOffsets() {
	for i := 0; i < 8; i += 2 {
		k.asm("ldp w%d, w%d, [x13, #%d]", firstOffset+i, firstOffset+i+1, 4*i)
	}
}

// prefetchRows asks for two more rows of the next block, while it has any.
func (k *kernel) prefetchRows(pixel int) {
	fetched := k.label("fetched")
	k.asm("cmp x9, #0\n b.le %s\n sub x9, x9, #2", fetched)
	for range 2 {
		for offset := 0; offset < 46*pixel+32; offset += 64 { // a block's diagonal
			k.asm("prfm pldl1keep, [x7, #%d]", offset)
		}
		k.asm("add x7, x7, x8")
	}
	k.asm("%s:", fetched)
}

func (k *kernel) blendBytes(channels int) {
	if channels <= 2 {
		k.blendPlanes(channels)
	} else {
		k.blendColor(channels)
	}
}

// bilinearWeights leaves the four weights in v0 to v3.
func (k *kernel) bilinearWeights() {
	k.asm(`
		ldp q6, q7, [x13, #%d]
		uzp1 v4.8h, v6.8h, v7.8h
		uzp2 v5.8h, v6.8h, v7.8h
		ushr v1.8h, v4.8h, #2
		ushr v3.8h, v5.8h, #1
		sub v0.8h, v12.8h, v1.8h
		sqrdmulh v2.8h, v0.8h, v3.8h
		sqrdmulh v3.8h, v1.8h, v3.8h
		sub v0.8h, v0.8h, v2.8h
		sub v1.8h, v1.8h, v3.8h`, fractions)
}

// loadTap loads a vector of some size from a pixel's upper or lower row.
func (k *kernel) loadTap(size byte, vector, pixel, row int) {
	k.asm("ldr %c%d, [x%d, w%d, uxtw]", size, vector, 2+row, firstOffset+pixel)
}

// gather loads so many bytes at each offset, and zips them into the first of eight vectors
// from v on. What does not fit there is in the fifth.
func (k *kernel) gather(v, bytes, row int) {
	arrangements := map[int]string{1: "8b", 2: "4h", 4: "2s", 8: "2d"}
	for pixel := range 8 {
		k.loadTap(" bh s"[bytes], v+pixel, pixel, row)
	}
	for n := 1; n < 8 && n*bytes < 16; n *= 2 {
		for i := v; i < v+8; i += 2 * n {
			k.asm("zip1 v%[1]d.%[3]s, v%[1]d.%[3]s, v%[2]d.%[3]s", i, i+n, arrangements[n*bytes])
		}
	}
}

// blendPlanes does one or two channels. A channel's left and right taps share a word.
func (k *kernel) blendPlanes(channels int) {
	for row := range 2 {
		k.gather(16, 2*channels, row)
		planes := []int{16}
		if channels == 2 {
			k.asm("uzp1 v4.16b, v16.16b, v20.16b\n uzp2 v5.16b, v16.16b, v20.16b")
			planes = []int{4, 5}
		}
		for c, plane := range planes {
			left, sum := 24+2*c, 28+2*c
			k.asm("and v%d.16b, v%[3]d.16b, v%[4]d.16b\n ushr v%[2]d.8h, v%[3]d.8h, #8", left, left+1, plane, lowBytes)
			for side := range 2 {
				for h, half := range halves {
					k.asm("%s%s v%d.4s, v%d.%[6]s, v%[5]d.%[6]s", multiply("u", row+side == 0), half.suffix, sum+h, left+side, 2*row+side, half.words)
				}
			}
		}
	}
	for c := range channels {
		k.asm("rshrn v%[1]d.4h, v%[2]d.4s, #14\n rshrn2 v%[1]d.8h, v%[3]d.4s, #14", 8+c, 28+2*c, 29+2*c)
	}
	if channels == 1 {
		k.asm("xtn v8.8b, v8.8h\n str d8, [x12]")
	} else {
		k.asm("trn1 v8.16b, v8.16b, v9.16b\n str q8, [x12]")
	}
}

func (k *kernel) blendColor(channels int) {
	for pixel := range 8 {
		for row := range 2 {
			pair := 16 + (2*pixel+row)%8
			k.loadTap('d', pair, pixel, row)
			k.widenPair(channels, pair, pair, 0, spreadPair)
			for side, half := range halves {
				k.asm("%s%s v%d.4s, v%d.%s, v%d.h[%d]", multiply("u", row+side == 0), half.suffix, 24+pixel, pair, half.words, 2*row+side, pixel)
			}
		}
		k.asm("rshrn%s v%d.%s, v%d.4s, #14", halves[pixel%2].suffix, 8+pixel/2, halves[pixel%2].words, 24+pixel)
	}
	for v := 8; v < 12; v += 2 {
		k.asm("uzp1 v%[1]d.16b, v%[1]d.16b, v%[2]d.16b", v, v+1)
		k.storeFour(channels, v, 2*(v-8))
	}
}

// storeFour stores four pixels that have a doubleword each.
func (k *kernel) storeFour(channels, v, first int) {
	if channels < 4 {
		k.asm("tbl v%[1]d.16b, {v%[1]d.16b}, v%[2]d.16b", v, packPixels)
	}
	k.asm("stur q%d, [x12, #%d]", v, first*channels)
}

func (k *kernel) copyNearest(channels int) {
	if channels <= 2 {
		k.gather(16, channels, 0)
		k.asm("str %c16, [x12]", " dq"[channels])
		return
	}
	k.gather(16, 4, 0)
	k.storeFour(channels, 16, 0)
	k.storeFour(channels, 20, 4)
}

// copyAnywhere reads no byte but a pixel's own, and takes a negative offset for the pixel at outside.
func (k *kernel) copyAnywhere(pixel int) {
	for i := range 8 {
		k.asm("adds x%[1]d, x2, w%[1]d, sxtw\n csel x%[1]d, x10, x%[1]d, cs", firstOffset+i)
		for moved, v := 0, 16+i; moved < pixel; v += 8 {
			log := bits.Len(uint(pixel-moved)) - 1
			k.asm("ldur %[1]c%[2]d, [x%[3]d, #%[4]d]\n stur %[1]c%[2]d, [x12, #%[5]d]", "bhsdq"[log], v, firstOffset+i, moved, i*pixel+moved)
			moved += 1 << log
		}
	}
}

// floatFractions leaves the eight fractions across in v0 and v1, and those down in v2 and v3.
func (k *kernel) floatFractions() {
	k.asm("ldp q2, q3, [x13, #%d]", fractions)
	for v := range 2 {
		k.asm(`
			shl v%[1]d.4s, v%[2]d.4s, #16
			ushr v%[2]d.4s, v%[2]d.4s, #16
			ucvtf v%[1]d.4s, v%[1]d.4s, #32
			ucvtf v%[2]d.4s, v%[2]d.4s, #16`, v, 2+v)
	}
}

// blendFloats gives a vector four gray pixels, two of two channels, or one of more. Vectors take
// turns in three banks of eight registers: the four taps, and then each fraction with its mask.
func (k *kernel) blendFloats(channels int) {
	perVector := max(4/channels, 1)
	for first := 0; first < 8; first += perVector {
		bank := 8 + first/perVector%3*8
		for row := range 2 {
			k.loadFloats(channels, bank+2*row, bank+4, first, row)
		}
		for axis := range 2 {
			t, all := bank+4+2*axis, 2*axis+first/4
			switch perVector {
			case 1:
				k.asm("dup v%d.4s, v%d.s[%d]", t, all, first%4)
			case 2:
				k.asm("zip%d v%d.4s, v%[3]d.4s, v%[3]d.4s", 1+first%4/2, t, all)
			default:
				k.asm("mov v%d.16b, v%d.16b", t, all)
			}
			k.asm("cmtst v%d.4s, v%[2]d.4s, v%[2]d.4s", t+1, t)
		}
		k.mixFloats(bank, bank+1, bank+4)
		k.mixFloats(bank+2, bank+3, bank+4)
		k.mixFloats(bank, bank+2, bank+6)
		k.asm("stur q%d, [x12, #%d]", bank, 4*channels*first)
	}
}

// loadFloats loads a row's left taps into v and its right ones into the next, by way of four spare vectors.
func (k *kernel) loadFloats(channels, v, spare, first, row int) {
	switch channels {
	case 1:
		for i := range 4 {
			k.loadTap('d', spare+i, first+i, row)
		}
		k.asm("zip1 v%[1]d.4s, v%[1]d.4s, v%[2]d.4s\n zip1 v%[2]d.4s, v%[3]d.4s, v%[4]d.4s", spare, spare+1, spare+2, spare+3)
	case 2:
		k.loadTap('q', spare, first, row)
		k.loadTap('q', spare+1, first+1, row)
	default:
		k.loadTap('q', v, first, row)
		k.asm("ldr q%d, [x%d, w%d, uxtw]", v+1, 15+row, firstOffset+first)
		return
	}
	k.asm("zip1 v%[1]d.2d, v%[3]d.2d, v%[4]d.2d\n zip2 v%[2]d.2d, v%[3]d.2d, v%[4]d.2d", v, v+1, spare, spare+1)
}

// mixFloats moves a towards b by t. The vector after t masks the lanes where that is not zero.
func (k *kernel) mixFloats(a, b, t int) {
	k.asm(`
		fsub v%[2]d.4s, v%[1]d.4s, v%[2]d.4s
		fmul v%[2]d.4s, v%[2]d.4s, v%[3]d.4s
		and v%[2]d.16b, v%[2]d.16b, v%[4]d.16b
		fsub v%[1]d.4s, v%[1]d.4s, v%[2]d.4s`, a, b, t, t+1)
}
