package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A warp goes a block at a time, a doubleword to a pixel. Gather instructions are slow on many
// CPUs, so nothing here uses them. AVX-512 takes a 4x4 tile at a time: it loads the 7x7
// source pixels under it, and picks the taps with byte permutes. AVX2 first locates the whole
// block, and then loads each pixel's taps from its offset.
func warp() {
	for channels := 1; channels <= 4; channels++ {
		warpTilesAVX512(channels, false)
		warpTilesAVX512(channels, true)
		sampleBlock("warpNearest", channels, channels, copyNearest)
		sampleBlock("warpBilinear", channels, channels, blendBytes)
		sampleBlock("warpFloats", channels, 4*channels, blendFloats)
		projectNearest(channels)
	}
	for _, pixel := range []int{1, 2, 3, 4, 8, 12, 16} {
		sampleBlock("warpGather", pixel, pixel, copyAnywhere)
	}
	locate()
	displace()
	foldTaps("foldNearest", 1)
	foldTaps("foldBilinear", 2)
}

const (
	blockSide = 32
	yTerms    = 4 * blockSide // the offset of y among a block's terms
	fractions = 4 * blockSide // and of the fractions in a row of spots
	spotRow   = 8 * blockSide
)

func startWarp(s isa, channels int, nearest bool) {
	name := map[bool]string{false: "warpBilinear", true: "warpNearest"}[nearest]
	s.function(fmt.Sprint(name, channels),
		"func(dst *byte, dstStride int, src *byte, srcStride int, cols, rows *int32, originX, originY, w, h int, next *byte, nextStride int)",
		"does a block, and prefetches the source rows from next on.")
}

// prefetchNext asks for n more rows of the next block.
func prefetchNext(next GPVirtual, n, pixel int) {
	for range n {
		prefetchLines(at(next), 46*pixel+32) // a block's diagonal
		ADDQ(argMem("nextStride"), next)
	}
}

func prefetchLines(from Mem, bytes int) {
	for offset := 0; offset < bytes; offset += 64 {
		PREFETCHT0(from.Offset(offset))
	}
}

// A weigher returns, as pairs of words, the weights of the upper and the lower taps at
// the fractions in the low words of u and v.
type weigher func(u, v VecVirtual) (upper, lower VecVirtual)

func (s isa) newWeigher() weigher {
	twice := s.load(s.laneBytes(func(i int) int { return i &^ 2 }))
	return s.weigherOf(twice, twice)
}

// weigherOf takes the shuffles that put either fraction in both words.
func (s isa) weigherOf(twiceU, twiceV VecVirtual) weigher {
	flipLeft, addLeft := s.constant(0xffff), s.constant(1<<14+1)
	return func(u, v VecVirtual) (upper, lower VecVirtual) {
		upper, lower = s.vec(), s.vec()
		VPSHUFB(twiceU, u, upper)
		VPSRLW(U8(2), upper, upper)
		VXORPS(flipLeft, upper, upper) // one minus the fraction, in the low word
		VPADDW(addLeft, upper, upper)
		VPSHUFB(twiceV, v, lower)
		VPSRLW(U8(1), lower, lower)
		VPMULHRSW(upper, lower, lower)
		VPSUBW(lower, upper, upper)
		return upper, lower
	}
}

// An octet is eight pixels on their way from the source to dst.
type octet struct {
	rows       [2]GPVirtual // the source, and the source from its second row on
	spots, dst Mem
}

// offset loads where a pixel's taps lie in the two rows.
func (g *octet) offset(pixel int) GPVirtual {
	r := GP64()
	MOVL(g.spots.Offset(4*pixel), r.As32())
	return r
}

// storeLanes stores a vector that has four pixels closed up in each lane.
func (g *octet) storeLanes(v VecVirtual, pixel int) {
	if pixel == 4 {
		VMOVDQU(v, g.dst)
		return
	}
	VMOVDQU(v.AsX(), g.dst)
	VEXTRACTI128(U8(1), v, g.dst.Offset(4*pixel))
}

const sampleArgs = "func(dst *byte, dstStride int, src *byte, srcStride int, spots *int32, w, h int, next *byte, nextStride, nextRows int"

// sampleBlock writes a kernel around start, which loads its constants and returns what does an octet.
func sampleBlock(name string, n, pixel int, start func(n int) func(*octet)) {
	avx2.function(fmt.Sprint(name, n), sampleArgs+", outside *byte)", "samples a block, and prefetches the next one's source and target.")
	spots := arg("spots")
	eachOctet(pixel, spots, start(n), func() { ADDQ(U32(spotRow), spots) })
}

// projectNearest keeps the divider busy with the next row while it samples one. Apart, each
// takes about as long as the two do together.
func projectNearest(pixel int) {
	avx2.function(fmt.Sprint("projectNearest", pixel), sampleArgs+", cols, rows *float64, originX, originY int)",
		"projects, locates and samples a block. It reads the terms of one row more.")
	spots, rows := arg("spots"), arg("rows")
	project, sample := newRowProjector(pixel, rows), copyNearest(pixel)
	sweep("first", U32(4*blockSide), 32, func(i GPVirtual) { project(i, plus(spots, i)) })
	ADDQ(U8(8), rows)
	eachOctet(pixel, spots, func(g *octet) {
		sample(g)
		project(g.spots.Index.(GPVirtual), g.spots)
	}, func() { ADDQ(U8(8), rows) })
}

// eachOctet emits the loops over a block, and returns from the kernel.
func eachOctet(pixel int, spots GPVirtual, sample func(*octet), nextRow func()) {
	row, src, below, end := arg("dst"), arg("src"), arg("srcStride"), arg("w")
	next, nextRows := arg("next"), arg("nextRows")
	ADDQ(src, below)
	SHLQ(U8(2), end)
	repeat("row", arg("h"), func() {
		fetched := label("fetched")
		SUBQ(U8(2), nextRows)
		CMPQ(nextRows, I8(-2))
		JLE(fetched)
		prefetchNext(next, 2, pixel)
		place(fetched)
		prefetchLines(at(row).Offset(blockSide*pixel+63), blockSide*pixel)

		dst := copyOf(row)
		sweep("pixels", end, 32, func(i GPVirtual) {
			sample(&octet{[2]GPVirtual{src, below}, plus(spots, i), at(dst)})
			ADDQ(U32(8*pixel), dst)
		})
		ADDQ(argMem("dstStride"), row)
		nextRow()
	})
	done()
}

func copyNearest(pixel int) func(*octet) { return copyDwords(pixel, (*octet).offset) }

// copyDwords loads each pixel as a doubleword, from where offset says.
func copyDwords(pixel int, offset func(g *octet, i int) GPVirtual) func(*octet) {
	closeUp := avx2.load(avx2.packPixels(pixel))
	return func(g *octet) {
		var v VecVirtual
		for i := range 8 {
			v = blendIn(v, avx2.splat(plus(g.rows[0], offset(g, i))), 1<<i)
		}
		VPSHUFB(closeUp, v, v)
		g.storeLanes(v, pixel)
	}
}

// copyAnywhere reads no byte but a pixel's own, and takes a negative offset for the pixel at outside.
func copyAnywhere(pixel int) func(*octet) {
	outside := arg("outside")
	return func(g *octet) {
		for i := range 8 {
			from := GP64()
			MOVLQSX(g.spots.Offset(4*i), from)
			ADDQ(g.rows[0], from)
			CMOVQCS(outside, from)
			for moved := 0; moved < pixel; {
				moved += moveSome(at(from).Offset(moved), g.dst.Offset(i*pixel+moved), pixel-moved)
			}
		}
	}
}

// moveSome moves as many of n bytes as one load can, and returns how many.
func moveSome(from, to Mem, n int) int {
	r, v := GP64(), XMM()
	switch {
	case n >= 16:
		VMOVDQU(from, v)
		VMOVDQU(v, to)
		return 16
	case n >= 8:
		MOVQ(from, r)
		MOVQ(r, to)
		return 8
	case n >= 4:
		MOVL(from, r.As32())
		MOVL(r.As32(), to)
		return 4
	case n >= 2:
		MOVWLZX(from, r.As32())
		MOVW(r.As16(), to)
		return 2
	default:
		MOVBLZX(from, r.As32())
		MOVB(r.As8(), to)
		return 1
	}
}

func blendBytes(channels int) func(*octet) {
	s := avx2
	weigh := s.weigherOf(s.load(s.laneBytes(func(i int) int { return i &^ 2 })), s.load(s.laneBytes(func(i int) int { return i | 2 })))

	// Channels go in twos. A shuffle spreads two pixels' taps to words: those of one
	// channel, and then those of the next. An odd one out is paired with itself.
	var spreads []VecVirtual
	for c := 0; c < channels; c += 2 {
		spreads = append(spreads, s.load(s.laneBytes(func(i int) int {
			return i&1*nothing | i&4*2 + i&2/2*channels + min(c+i/8, channels-1)
		})))
	}
	half, closeUp := s.everywhere(1<<13), s.laneBytes(func(i int) int {
		pixel, c := i/channels, i%channels
		if c == channels-1 && c%2 == 0 {
			return 4*c + pixel
		}
		return 8*(c/2) + 4*(pixel/2) + 2*(c%2) + pixel%2
	})

	return func(g *octet) {
		var weights [2]VecVirtual
		both := s.load(g.spots.Offset(fractions))
		weights[0], weights[1] = weigh(both, both)
		sums := make([]VecVirtual, channels)
		for r, halves := range g.loadQuadwords() {
			for i := range sums {
				values, pairs := YMM(), YMM()
				VPSHUFB(spreads[i/2], halves[i%2], values)
				if i == channels-1 && i%2 == 0 { // the odd one out has all four pixels in one vector
					VPSHUFB(spreads[i/2], halves[1], pairs)
					values, pairs = blendIn(values, pairs, 0xcc), weights[r]
				} else {
					VPSHUFD([2]U8{0x44, 0xee}[i%2], weights[r], pairs)
				}
				VPMADDWD(pairs, values, values)
				if r == 0 {
					sums[i] = values
					VPADDD(half, values, values)
				} else {
					VPADDD(values, sums[i], sums[i])
					VPSRLD(U8(14), sums[i], sums[i])
				}
			}
		}
		v := packBytes(sums)
		VPSHUFB(closeUp, v, v)
		g.storeLanes(v, channels)
	}
}

// loadQuadwords returns two vectors for each row, where a quadword holds a pixel's left
// and right taps. In each lane the first has two pixels', and the second the next two's.
func (g *octet) loadQuadwords() (taps [2][2]VecVirtual) {
	for pixel := range 8 {
		index, half, quadword := g.offset(pixel), pixel%4/2, pixel/4*2+pixel%2
		for r, row := range g.rows {
			v := YMM()
			VPBROADCASTQ(plus(row, index), v)
			taps[r][half] = blendIn(taps[r][half], v, 3<<(2*quadword))
		}
	}
	return taps
}

// blendFloats gives each lane four gray pixels, two of two channels, or one of more. The upper
// lane is four pixels on, so a shuffle within lanes spreads the fractions to match.
func blendFloats(channels int) func(*octet) {
	s, pixel, perLane := avx2, 4*channels, max(4/channels, 1)
	return func(g *octet) {
		x, y := YMM(), s.load(g.spots.Offset(fractions))
		VPAND(s.everywhere(0xffff), y, x)
		VPSRLD(U8(16), y, y)
		for _, t := range []VecVirtual{x, y} {
			VCVTDQ2PS(t, t)
			VMULPS(s.everywhere(math.Float32bits(1.0/(1<<16))), t, t)
		}
		var parts []VecVirtual
		for first := 0; first < 4; first += perLane {
			taps, across, down := g.loadFloats(channels, first), newMixer(x, first, perLane), newMixer(y, first, perLane)
			parts = append(parts, down(across(taps[0][0], taps[0][1]), across(taps[1][0], taps[1][1])))
		}
		for i, v := range parts {
			VMOVUPS(v.AsX(), g.dst.Offset(i*perLane*pixel))
		}
		for i, v := range parts {
			VEXTRACTF128(U8(1), v, g.dst.Offset((4+i*perLane)*pixel))
		}
	}
}

// loadFloats returns, by row, the left and the right taps of the pixels from first on.
func (g *octet) loadFloats(channels, first int) (taps [2][2]VecVirtual) {
	switch channels {
	case 1:
		return unzip(g.loadQuadwords(), 0x88, 0xdd)
	case 2:
		return unzip(g.loadLanes([2]int{first, first + 1}, 0), 0x44, 0xee)
	}
	return g.loadLanes([2]int{first, first}, 4*channels)
}

// loadLanes returns, by row, a vector from each of two pixels. The second starts skip bytes on.
func (g *octet) loadLanes(pixels [2]int, skip int) (taps [2][2]VecVirtual) {
	var low, high GPVirtual
	for i, pixel := range pixels {
		if i == 0 || pixel != pixels[0] {
			low, high = g.offset(pixel), g.offset(pixel+4)
		}
		for r, row := range g.rows {
			v := YMM()
			VBROADCASTF128(plus(row, low).Offset(i*skip), v)
			VINSERTF128(U8(1), plus(row, high).Offset(i*skip), v, v)
			taps[r][i] = v
		}
	}
	return taps
}

func unzip(pairs [2][2]VecVirtual, left, right U8) (taps [2][2]VecVirtual) {
	for r, v := range pairs {
		taps[r] = [2]VecVirtual{YMM(), YMM()}
		VSHUFPS(left, v[1], v[0], taps[r][0])
		VSHUFPS(right, v[1], v[0], taps[r][1])
	}
	return taps
}

// newMixer returns what mixes two taps, at the fractions of a lane's n pixels from first on.
func newMixer(all VecVirtual, first, n int) func(a, b VecVirtual) VecVirtual {
	t, weighty := all, YMM()
	if n < 4 {
		t = YMM()
		VPERMILPS(U8(first*0x55+(n-1)*0x50), all, t)
	}
	VPCMPGTD(avx2.everywhere(0), t, weighty)
	return func(a, b VecVirtual) VecVirtual {
		VSUBPS(b, a, b)
		VMULPS(t, b, b)
		VANDPS(weighty, b, b)
		VSUBPS(b, a, a)
		return a
	}
}
