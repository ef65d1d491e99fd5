package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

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

// Even and odd pixels are kept in vectors of their own, so that both line up with the words
// of their chroma, whose products are worked out once for the two.
func frame() {
	for _, s := range both {
		s.function("frameRow", "func(dst, first, second, third *byte, pairs, packing, channels int, weights *int16, ahead *int)",
			"converts 32 or more pairs of a frame's pixels to RGB or RGBA.")
		f := frameRow{isa: s, dst: arg("dst"), planes: [3]GPVirtual{arg("first"), arg("second"), arg("third")}}
		ahead := arg("ahead")
		for p, plane := range f.planes {
			f.prefetchAt[p] = copyOf(plane)
			ADDQ(at(ahead).Offset(8*p), f.prefetchAt[p])
		}
		for packing := range bgr + 1 {
			if packing == bgr && f.wide() { // it waits for memory, so AVX2's serves both
				continue
			}
			for channels := 3; channels <= 4; channels++ {
				f.variant(packing, channels)
			}
		}
		RET()
	}
}

type frameRow struct {
	isa
	dst                GPVirtual
	planes, prefetchAt [3]GPVirtual
}

// variant emits the loop for one packing and one number of channels, which returns.
func (f frameRow) variant(packing, channels int) {
	other := label("other")
	CMPQ(argMem("packing"), U8(packing))
	JNE(other)
	CMPQ(argMem("channels"), U8(channels))
	JNE(other)
	switch packing {
	case bgra:
		f.fromBGRA(channels)
	case bgr:
		f.fromBGR(channels)
	default:
		f.fromYUV(packing, channels)
	}
	done()
	place(other)
}

// A block is the pairs that one vector holds: those from i+skip on.
type block struct {
	i    GPVirtual
	skip int
}

// eachBlock runs body on every step pairs, with their place in dst, for 32 pairs a turn. The
// last turn overlaps the one before, so that nothing outside the row is touched.
func (f frameRow) eachBlock(step, channels int, body func(b block, dst Mem)) {
	const turn = 32
	i, last, offset, top := zeroed(), arg("pairs"), GP64(), label("turn")
	SUBQ(U8(turn), last)
	place(top)
	CMPQ(i, last)
	CMOVQGT(last, i)
	IMUL3Q(U8(2*channels), i, offset)
	for skip := 0; skip < turn; skip += step {
		body(block{i, skip}, plus(f.dst, offset).Offset(2*channels*skip))
	}
	ADDQ(U8(turn), i)
	CMPQ(i, argMem("pairs"))
	JLT(top)
}

// plane returns where a block lies in a plane of so many bytes a pair, and prefetches
// once for each cache line.
func (f frameRow) plane(p int, b block, bytes int) Mem {
	if b.skip*bytes%64 == 0 {
		PREFETCHT0(at(f.prefetchAt[p]).Idx(b.i, uint8(bytes)).Offset(b.skip * bytes))
	}
	return at(f.planes[p]).Idx(b.i, uint8(bytes)).Offset(b.skip * bytes)
}

// spare loads a constant if there are registers enough, or else leaves it in memory.
func (f frameRow) spare(m Mem) Op {
	if f.wide() {
		return f.load(m)
	}
	return m
}

// made returns a new register with the result of an instruction.
func (f frameRow) made(instruction func(...Op), operands ...Op) VecVirtual {
	v := f.vec()
	instruction(append(operands, v)...)
	return v
}

func (f frameRow) fromYUV(packing, channels int) {
	weights := arg("weights")
	weight := func(i int) VecVirtual { return f.made(VPBROADCASTW, at(weights).Offset(2*i)) }
	luma, offset, redCr, greenCb, greenCr, blueCb := weight(0), weight(1), weight(2), weight(3), weight(4), weight(5)
	load, store := f.yuvLoader(packing), f.storeRGBA
	if channels == 3 {
		store = f.rgbStorer()
	}
	f.eachBlock(f.bytes/2, channels, func(b block, dst Mem) {
		y, cb, cr := load(b)
		chroma := [3]VecVirtual{
			f.made(VPMULHRSW, redCr, cr),
			f.made(VPADDW, f.made(VPMULHRSW, greenCb, cb), f.made(VPMULHRSW, greenCr, cr)),
			f.made(VPMULHRSW, blueCb, cb),
		}
		var rgb [6]VecVirtual // of the even pixels, and then of the odd
		for parity, v := range y {
			VPMULHUW(luma, v, v)
			VPADDW(offset, v, v)
			for c, term := range chroma {
				rgb[3*parity+c] = f.made(VPSRAW, U8(6), f.made(VPADDSW, term, v))
			}
		}
		store(rgb, dst)
	})
}

// yuvLoader loads its constants, and returns what loads the luma of even and of odd pixels,
// and their chroma less 128, each in the high bytes of words.
func (f frameRow) yuvLoader(packing int) func(b block) (y [2]VecVirtual, cb, cr VecVirtual) {
	high, signs := f.spare(f.everywhere(0xff00ff00)), f.spare(f.everywhere(0x80808080))
	split := func(v VecVirtual) [2]VecVirtual {
		return [2]VecVirtual{f.made(VPSLLW, U8(8), v), f.made(VANDPS, high, v)}
	}
	switch packing {
	case i420:
		return func(b block) ([2]VecVirtual, VecVirtual, VecVirtual) {
			chroma := func(p int) VecVirtual {
				return f.made(VPSLLW, U8(8), f.made(VXORPS, signs, f.made(VPMOVZXBW, f.plane(p, b, 1))))
			}
			return split(f.load(f.plane(0, b, 2))), chroma(1), chroma(2)
		}
	case yuyv, uyvy:
		luma := map[int]int{yuyv: 0, uyvy: 1}[packing] // its byte in each word
		apart := f.spare(f.laneBytes(func(i int) int { return i%8*2 + (i/8 ^ luma) }))
		order := f.deinterleaveHalves()
		return func(b block) ([2]VecVirtual, VecVirtual, VecVirtual) {
			left := f.shuffled(f.load(f.plane(0, b, 4)), apart)
			right := f.shuffled(f.load(f.plane(0, block{b.i, b.skip + f.bytes/4}, 4)), apart)
			y, c := f.made(VPERMD, f.made(VPUNPCKLQDQ, right, left), order), f.made(VPERMD, f.made(VPUNPCKHQDQ, right, left), order)
			chroma := split(f.made(VXORPS, signs, c))
			return split(y), chroma[0], chroma[1]
		}
	}
	return func(b block) ([2]VecVirtual, VecVirtual, VecVirtual) {
		chroma := split(f.made(VXORPS, signs, f.load(f.plane(1, b, 2))))
		return split(f.load(f.plane(0, b, 2))), chroma[packing-nv12], chroma[nv21-packing]
	}
}

// rgbStorer loads its constants, and returns what stores RGB. A pair of pixels is three words,
// and each of those has a vector. One shuffle takes a vector's words to the places that they
// have in one of the three outputs, which never collide, and blends pick among them.
func (f frameRow) rgbStorer() func(rgb [6]VecVirtual, dst Mem) {
	words := 8 // that a shuffle reaches
	if f.wide() {
		words = 32
	}
	var shuffles [3]Op
	var thirds [3]uint64 // every third word, from the first, second and third on
	for k := range shuffles {
		from := make([]int, words)
		for pair := range words {
			from[(3*pair+k)%words] = pair/8*16 + pair%8
		}
		thirds[k] = 0x249249249 << k & (1<<words - 1)
		shuffles[k] = f.spare(bytesBy(f.bytes, func(i int) int { return from[i/2%words] + i%2*8 }))
	}
	var masks [3]OpmaskVirtual
	if f.wide() {
		masks = [3]OpmaskVirtual{mask(thirds[0]), mask(thirds[1]), mask(thirds[2])}
	}
	return func(rgb [6]VecVirtual, dst Mem) {
		var placed [3]VecVirtual
		for k, shuffle := range shuffles {
			packed := f.made(VPACKUSWB, rgb[2*k+1], rgb[2*k])
			if f.wide() {
				placed[k] = f.made(VPERMB, packed, shuffle)
			} else {
				placed[k] = f.shuffled(packed, shuffle)
			}
		}
		var outputs [3]VecVirtual
		for out := range outputs {
			v := placed[0]
			for k := 1; k < 3; k++ {
				blended := f.vec()
				third := (k + out*2*words) % 3
				if f.wide() {
					VPBLENDMW(placed[k], v, masks[third], blended)
				} else {
					VPBLENDW(U8(thirds[third]), placed[k], v, blended)
				}
				v = blended
			}
			outputs[out] = v
		}
		a, b, c := outputs[0], outputs[1], outputs[2]
		if !f.wide() { // the low lanes come first
			outputs = [3]VecVirtual{YMM(), YMM(), YMM()}
			VINSERTI128(U8(1), b.AsX(), a, outputs[0])
			VPBLENDD(U8(0xf0), a, c, outputs[1])
			VPERM2I128(U8(0x31), c, b, outputs[2])
		}
		for out, v := range outputs {
			f.move(v, dst.Offset(out*f.bytes))
		}
	}
}

func (f frameRow) storeRGBA(rgb [6]VecVirtual, dst Mem) {
	unpack := func(low, high func(...Op), a, b VecVirtual) [2]VecVirtual {
		return [2]VecVirtual{f.made(low, b, a), f.made(high, b, a)}
	}
	var pixels [2][2]VecVirtual // by parity
	for parity := range pixels {
		c := rgb[3*parity:]
		words := unpack(VPUNPCKLBW, VPUNPCKHBW, f.made(VPACKUSWB, c[2], c[0]), f.made(VPACKUSWB, f.everywhere(0x00ff00ff), c[1]))
		pixels[parity] = unpack(VPUNPCKLWD, VPUNPCKHWD, words[0], words[1])
	}
	for half := range 2 {
		for i, v := range unpack(VPUNPCKLDQ, VPUNPCKHDQ, pixels[0][half], pixels[1][half]) {
			f.scatterLanes(v, dst.Offset(32*half+16*i), 64)
		}
	}
}

// scatterLanes stores a vector's lanes stride bytes apart.
func (f frameRow) scatterLanes(v VecVirtual, dst Mem, stride int) {
	VMOVDQU(v.AsX(), dst)
	for lane := 1; lane < f.bytes/16; lane++ {
		if f.wide() {
			VEXTRACTI32X4(U8(lane), v, dst.Offset(lane*stride))
		} else {
			VEXTRACTI128(U8(lane), v, dst.Offset(lane*stride))
		}
	}
}

func (f frameRow) fromBGRA(channels int) {
	swap := f.load(f.laneBytes(func(i int) int { return min(i/channels, 3)*4 + []int{2, 1, 0, 3}[i%channels] }))
	if channels == 4 {
		f.eachBlock(f.bytes/8, channels, func(b block, dst Mem) { f.move(f.shuffled(f.load(f.plane(0, b, 8)), swap), dst) })
		return
	}
	closeUp := f.load(dwordsBy(f.bytes/4, func(i int) int { return i + i/3 }))
	f.eachBlock(f.bytes/8, channels, func(b block, dst Mem) {
		v := f.made(VPERMD, f.shuffled(f.load(f.plane(0, b, 8)), swap), closeUp)
		if f.wide() {
			VMOVDQU(v.AsY(), dst)
			VEXTRACTI32X4(U8(2), v, dst.Offset(32))
			return
		}
		VMOVDQU(v.AsX(), dst)
		VEXTRACTI128(U8(1), v, v.AsX())
		VMOVQ(v.AsX(), dst.Offset(16))
	})
}

// fromBGR is for AVX2. Each lane of the output is shuffled out of the 16 bytes around its pixels,
// or for RGB, whose lanes cut through pixels, out of the first 16 and the last. No load leaves the block.
func (f frameRow) fromBGR(channels int) {
	const pixels, lane = 32, 16
	const dstLead = 1024 // bytes; the loop waits for memory, so it prefetches both ways
	offset := GP64()
	source := func(i int) int { return i/channels*3 + 2 - i%channels } // of the output's byte i
	opaque := f.everywhere(0xff000000)
	f.eachBlock(pixels/2, channels, func(b block, dst Mem) {
		if b.skip == 0 {
			IMUL3Q(U8(6), b.i, offset)
		}
		src := plus(f.planes[0], offset).Offset(6 * b.skip)
		for line := 0; line < 3*pixels; line += 64 {
			PREFETCHT0(plus(f.prefetchAt[0], offset).Offset(6*b.skip + line))
			PREFETCHT0(dst.Offset(dstLead + line))
		}
		// gather returns those of 32 output bytes whose sources lie in two lanes, and zeros for the rest.
		gather := func(out, low, high int) VecVirtual {
			starts, v := [2]int{max(low, 0), min(high, 3*pixels-lane)}, YMM()
			if starts[1] == starts[0]+lane {
				VMOVDQU(src.Offset(starts[0]), v)
			} else {
				VMOVDQU(src.Offset(starts[0]), v.AsX())
				VINSERTI128(U8(1), src.Offset(starts[1]), v, v)
			}
			return f.shuffled(v, bytesBy(f.bytes, func(i int) int {
				if from := source(out+i) - starts[i/lane]; from >= 0 && from < lane && (out+i)%channels < 3 {
					return from
				}
				return 0x80
			}))
		}
		for out := 0; out < pixels*channels; out += f.bytes {
			if at := out / 4 * 3; channels == 4 {
				f.move(f.made(VORPS, opaque, gather(out, at, at+12)), dst.Offset(out))
			} else {
				f.move(f.made(VORPS, gather(out, out-2, out+lane-2), gather(out, out+2, out+lane+2)), dst.Offset(out))
			}
		}
	})
}
