package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The horizontal pass filters two rows at once. A doubleword is one output value: two
// of its taps are shuffled into its words, and multiplied by a pair of weights. The
// two rows' sums end as that doubleword's words in the ring, so the vertical pass
// takes two taps with each multiply too. For the rows a and b:
//
//	taps of a  R0 R1  G0 G1  B0 B1
//	weights    w0 w1  w0 w1  w0 w1
//	ring       Ra Rb  Ga Gb  Ba Bb
//
// With AVX-512 a vector is 16 consecutive values, whose taps come from one 64-byte
// load. With AVX2 a lane is four, from a 16-byte load. Where they lie too far apart for that, a
// lane is one pixel, which suits any scale; or, for gray images, a doubleword has its own load.
func resize() {
	resizeRowsAVX512()
	resizeValuesAVX2("resizeValues", true)
	resizeValuesAVX2("resizeSpreadRGB", false)
	resizePixelsAVX2("resizePixels", 2, loadLanes)
	resizePixelsAVX2("resizeGrayPixels", 8, loadDwords)
	resizeColumnsAVX2()
	resizeColumnsAVX512()
	for _, s := range both {
		clipWords(s)
	}
}

// mostUnrolled is the most pairs of taps that get straight-line code.
const mostUnrolled = 4

// unrolledBy emits body for each small count, and then with 0 for any other.
func unrolledBy(count Op, body func(n int)) {
	for n := 1; n <= mostUnrolled; n++ {
		next := label("more")
		CMPQ(count, U8(n))
		JNE(next)
		body(n)
		done()
		place(next)
	}
	body(0)
	done()
}

const resizeRowsSignature = "func(slot *int16, a, b *byte, ahead int, offsets, table *uint32, vectors, pairs, channels int"

func resizeRowsAVX512() {
	s := avx512
	s.function("resizeRows", resizeRowsSignature+", shared int)",
		"filters rows a and b into a slot.",
		"Each vector has a source offset, and in table a shuffle and pairs vectors of weights.",
		"shared is pairs if one load holds all of a vector's taps, and 0 if each pair needs its own.")
	slot, rows, ahead, offsets, table := arg("slot"), [2]GPVirtual{arg("a"), arg("b")}, arg("ahead"), arg("offsets"), arg("table")
	vectors, pairBytes, nextPair := arg("vectors"), arg("channels"), ZMM()
	ADDQ(pairBytes, pairBytes)
	VPBROADCASTB(pairBytes.As32(), nextPair)
	lowBytes, half := mask(0x5555555555555555), s.constant(1<<7)
	// Bytes 1 and 2 of a sum are its Q6 value.
	interleave := s.load(bytesBy(64, func(i int) int { return i&^3 + 1 + i&1 + i&2*32 }))

	unrolledBy(arg("shared"), func(pairs int) {
		repeat("vector", vectors, func() {
			offset, shuffle, sums := GP64(), s.load(at(table)), [2]VecVirtual{s.load(half), s.load(half)}
			MOVL(at(offsets), offset.As32())
			later := GP64()
			LEAQ(plus(ahead, offset), later)
			for _, row := range rows {
				PREFETCHT0(plus(row, later))
			}
			addPair := func(pixels [2]Op, weights Mem) {
				w := s.load(weights)
				for i, sum := range sums {
					taps := ZMM()
					VPERMB_Z(pixels[i], shuffle, lowBytes, taps)
					VPDPWSSD(w, taps, sum)
				}
			}
			if pairs == 0 {
				repeat("pair", arg("pairs"), func() {
					ADDQ(U8(64), table)
					addPair([2]Op{plus(rows[0], offset), plus(rows[1], offset)}, at(table))
					ADDQ(pairBytes, offset)
				})
			} else {
				pixels := [2]Op{s.load(plus(rows[0], offset)), s.load(plus(rows[1], offset))}
				for k := range pairs {
					if k > 0 {
						VPADDB(nextPair, shuffle, shuffle)
					}
					addPair(pixels, at(table).Offset(64*(k+1)))
				}
			}
			VPERMT2B(sums[1], interleave, sums[0])
			VMOVDQU64(sums[0], at(slot))
			ADDQ(U32(64*(pairs+1)), table)
			ADDQ(U8(4), offsets)
			ADDQ(U8(64), slot)
		})
	})
}

// A tapLoader returns, for each row, four taps of each of a vector's pixels. offset
// gives where a pixel's lie from the start of a row.
type tapLoader func(rows [2]Mem, offset func(pixel int) GPVirtual) [2]VecVirtual

func loadLanes(rows [2]Mem, offset func(int) GPVirtual) (taps [2]VecVirtual) {
	low, high := offset(0), offset(1)
	for i, row := range rows {
		taps[i] = YMM()
		VBROADCASTI128(row.Idx(low, 1), taps[i])
		VINSERTI128(U8(1), row.Idx(high, 1), taps[i], taps[i])
	}
	return taps
}

func loadDwords(rows [2]Mem, offset func(int) GPVirtual) (taps [2]VecVirtual) {
	for pixel := range 8 {
		index := offset(pixel)
		for i, row := range rows {
			taps[i] = blendIn(taps[i], avx2.splat(row.Idx(index, 1)), 1<<pixel)
		}
	}
	return taps
}

// blendIn returns into with some doublewords taken from v, or v if into is nil.
func blendIn(into, v VecVirtual, dwords U8) VecVirtual {
	if into == nil {
		return v
	}
	VPBLENDD(dwords, v, into, into)
	return into
}

// A rowFilter holds what AVX2's horizontal kernels have in common. A vector has so many loads.
type rowFilter struct {
	arithmetic
	slot, offsets, table, vectors GPVirtual
	rows, later                   [2]GPVirtual
	round                         narrower
	half                          VecVirtual // which native sums start from
	loads                         int
	pairBytes                     int // of a pair's weights, in the table
}

func newRowFilter(a arithmetic, loads int) *rowFilter {
	f := &rowFilter{
		arithmetic: a, round: a.acrossNarrower(), loads: loads, pairBytes: 32 * a.parts(),
		slot: arg("slot"), offsets: arg("offsets"), table: arg("table"), vectors: arg("vectors"),
		rows: [2]GPVirtual{arg("a"), arg("b")}, later: [2]GPVirtual{arg("ahead"), arg("ahead")},
	}
	if a == native {
		f.half = avx2.constant(1 << 7)
	}
	for i, row := range f.rows {
		ADDQ(row, f.later[i])
	}
	return f
}

// offsetsOf returns what fetches the offsets of vector v's loads, and prefetches for the first few.
func (f *rowFilter) offsetsOf(v, prefetches int) func(int) GPVirtual {
	return func(load int) GPVirtual {
		offset := GP64()
		MOVL(at(f.offsets).Offset(4*(v*f.loads+load)), offset.As32())
		for i := 0; i < len(f.later) && load < prefetches; i++ {
			PREFETCHT0(plus(f.later[i], offset))
		}
		return offset
	}
}

// prefetch asks for all of one later row, upwards, and after turnToB for the other. Memory follows
// one such stream further than two that a flip may reverse.
func (f *rowFilter) prefetch(step Op) {
	PREFETCHT0(at(f.later[0]))
	ADDQ(step, f.later[0])
}

func (f *rowFilter) turnToB() {
	CMPQ(f.vectors, argMem("half"))
	CMOVQEQ(f.later[1], f.later[0])
}

// addPairs adds to the sums a pair of taps for each shuffle.
func (f *rowFilter) addPairs(sums *[2]weighted, taps [2]VecVirtual, shuffles []VecVirtual, weights Mem) {
	for k, shuffle := range shuffles {
		parts := group{avx2, f.parts()}.each(func(v VecVirtual, part int) { VMOVDQU(weights.Offset(k*f.pairBytes+32*part), v) })
		for i := range sums {
			pair := YMM()
			VPSHUFB(shuffle, taps[i], pair)
			for part, w := range parts {
				product := YMM()
				VPMADDWD(w, pair, product)
				if f.half != nil && sums[i][part] == nil {
					VPADDD(f.half, product, product)
				}
				sums[i].add(part, product, VPADDD)
			}
		}
	}
}

// emptySums returns sums for a loop to add to.
func (f *rowFilter) emptySums() (sums [2]weighted) {
	for i := range sums {
		for part := range f.parts() {
			if f.half != nil {
				sums[i][part] = avx2.load(f.half)
			} else {
				sums[i][part] = avx2.zero()
			}
		}
	}
	return sums
}

func (f *rowFilter) put(sums [2]weighted, v int) {
	VMOVDQU(f.round(sums[0], sums[1]), at(f.slot).Offset(32*v))
}

func (f *rowFilter) advance(n int, top LabelRef) {
	ADDQ(U32(4*f.loads*n), f.offsets)
	ADDQ(U32(32*n), f.slot)
	SUBQ(U8(n), f.vectors)
	JNZ(top)
}

func atRows(rows [2]GPVirtual, offset int) [2]Mem {
	return [2]Mem{at(rows[0]).Offset(offset), at(rows[1]).Offset(offset)}
}

// resizeValuesAVX2 has one load for all of a lane's taps, or for RGB, whose taps spread the widest, one for each pair.
func resizeValuesAVX2(name string, shared bool) {
	avx2.function(name, resizeRowsSignature+", half, step"+roundingSignature,
		"filters rows a and b into a slot of a multiple of four vectors, with up to four pairs of taps.",
		"Each vector prefetches step bytes further on: ahead of a, and for the last half vectors, of b.",
		"Each lane has a source offset, and each vector has a shuffle and each pair's weights in table.")
	byArithmetic(func(a arithmetic) {
		f, nextPair, count, step := newRowFilter(a, 2), YMM(), arg("pairs"), arg("step")
		if shared {
			VPBROADCASTQ(argMem("channels"), nextPair)
			VPSHUFB(avx2.everywhere(0x01000100), nextPair, nextPair)
			VPADDW(nextPair, nextPair, nextPair)
		}
		for pairs := a.unrolledAcross(); pairs > 1 || shared && pairs > 0; pairs-- {
			fewer := label("fewer")
			CMPQ(count, U8(pairs))
			JNE(fewer)
			f.values(pairs, shared, nextPair, step)
			done()
			place(fewer)
		}
		done()
	})
}

// values writes the loop over a row. If a load is shared, nextPair moves the shuffle on.
func (f *rowFilter) values(pairs int, shared bool, nextPair VecVirtual, step GPVirtual) {
	top, entry := label("vectors"), 32+pairs*f.pairBytes
	place(top)
	f.turnToB()
	for v := range 4 {
		f.prefetch(step)
		offset := f.offsetsOf(v, 0)
		offsets, shuffle := [2]GPVirtual{offset(0), offset(1)}, avx2.load(at(f.table).Offset(v*entry))
		var taps [2]VecVirtual
		var sums [2]weighted
		for k := range pairs {
			if k == 0 || !shared {
				taps = loadLanes(atRows(f.rows, 2*3*k), func(lane int) GPVirtual { return offsets[lane] })
			} else {
				VPADDW(nextPair, shuffle, shuffle)
			}
			f.addPairs(&sums, taps, []VecVirtual{shuffle}, at(f.table).Offset(v*entry+32+k*f.pairBytes))
		}
		f.put(sums, v)
	}
	ADDQ(U32(4*entry), f.table)
	f.advance(4, top)
}

// unrolledAcross returns the most pairs of taps that get straight-line code. OpenCV never has more.
func (a arithmetic) unrolledAcross() int {
	if a == openCV {
		return 1
	}
	return mostUnrolled
}

func resizePixelsAVX2(name string, pixels int, loadTaps tapLoader) {
	avx2.function(name, resizeRowsSignature+", half, step int, shuffles *[2][16]byte"+roundingSignature,
		"filters rows a and b into a slot of a multiple of four vectors.",
		"Each pixel has a source offset, and each vector has each pair's weights in table.",
		"The shuffles pick the first and the second pair of four taps. Over four pairs must be even,",
		"and then each four taps prefetch step bytes further on, as a vector does in resizeValuesAVX2.")
	byArithmetic(func(a arithmetic) {
		f := pixelFilter{rowFilter: newRowFilter(a, pixels), loadTaps: loadTaps, quadBytes: arg("channels"), prefetches: 1 + 2/pixels}
		SHLQ(U8(2), f.quadBytes)
		from := arg("shuffles")
		f.shuffles = group{avx2, 2}.each(func(v VecVirtual, i int) { VBROADCASTI128(at(from).Offset(16*i), v) })
		if a == openCV {
			f.fewPairs(1)
			done()
			return
		}
		unrolledBy(arg("pairs"), func(pairs int) {
			if pairs == 0 {
				f.manyPairs()
			} else {
				f.fewPairs(pairs)
			}
		})
	})
}

// A pixelFilter writes the loops over a row that take four taps of each pixel with a load.
type pixelFilter struct {
	*rowFilter
	loadTaps   tapLoader
	shuffles   []VecVirtual
	quadBytes  GPVirtual
	prefetches int
}

func (f *pixelFilter) manyPairs() {
	top, quad := label("vectors"), label("quad")
	place(top)
	f.turnToB()
	sums, end, moved := f.emptySums(), arg("pairs"), [2]GPVirtual{copyOf(f.rows[0]), copyOf(f.rows[1])}
	var held []GPVirtual // as many offsets as there are registers for
	for pixel := range f.prefetches {
		held = append(held, f.offsetsOf(0, 0)(pixel))
	}
	SHLQ(U8(4+f.parts()), end)
	ADDQ(f.table, end)
	place(quad)
	f.prefetch(argMem("step"))
	f.addPairs(&sums, f.loadTaps(atRows(moved, 0), func(pixel int) GPVirtual {
		if pixel < len(held) {
			return held[pixel]
		}
		return f.offsetsOf(0, 0)(pixel)
	}), f.shuffles, at(f.table))
	ADDQ(f.quadBytes, moved[0])
	ADDQ(f.quadBytes, moved[1])
	ADDQ(U32(2*f.pairBytes), f.table)
	CMPQ(f.table, end)
	JCS(quad)
	f.put(sums, 0)
	f.advance(1, top)
}

func (f *pixelFilter) fewPairs(pairs int) {
	var further [2]GPVirtual
	if pairs > 2 {
		for i, row := range f.rows {
			further[i] = copyOf(row)
			ADDQ(f.quadBytes, further[i])
		}
	}
	top, prefetches := label("vectors"), f.prefetches
	place(top)
	unroll := 8 / f.loads // eight pixels, which seldom span over two cache lines
	for v := range unroll {
		var sums [2]weighted
		weights := at(f.table).Offset(f.pairBytes * pairs * v)
		f.addPairs(&sums, f.loadTaps(atRows(f.rows, 0), f.offsetsOf(v, prefetches)), f.shuffles[:min(pairs, 2)], weights)
		prefetches = 0
		if pairs > 2 {
			f.addPairs(&sums, f.loadTaps(atRows(further, 0), f.offsetsOf(v, 0)), f.shuffles[:pairs-2], weights.Offset(2*f.pairBytes))
		}
		f.put(sums, v)
	}
	ADDQ(U32(f.pairBytes*pairs*unroll), f.table)
	f.advance(unroll, top)
}
