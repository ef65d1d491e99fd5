//go:build !purego

package kernels

import (
	"cmp"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/slice"
)

// A simdResizer holds the horizontal taps, laid out for assembly. gen/amd64/resize.go explains how.
type simdResizer struct {
	offsets, table  []uint32
	vectors         int
	pairs, channels int
	half, step      int // of the vectors, and in bytes from one prefetch to the next
	slotBytes       int
	layout          tapLayout
	arithmetic      int
	bits            [2]int   // of the weights across and down
	shared          bool     // one load holds all of a group's taps, and not just a pair
	plane           []uint32 // scratch, with a doubleword for each value
}

// A tapLayout says which output values share a load of the source in the horizontal pass.
type tapLayout uint8

const (
	byPixel   tapLayout = iota // the channels of one pixel
	byFour                     // four values in a row, with AVX2
	bySixteen                  // sixteen, with AVX-512
)

func (z *simdResizer) set(x, y *taps, channels int) (slotLen, reach int, ok bool) {
	z.channels, z.pairs = channels, x.width/2
	z.arithmetic, z.bits = int(x.arithmetic), [2]int{x.bits, y.bits}
	switch {
	case hasAVX512() && x.arithmetic == Native && z.setValues(x, 16, 16):
		z.layout = bySixteen
	case anySIMD() && z.pairs <= 4 && channels != 4 && z.setValues(x, 8, 4):
		z.layout = byFour
	case anySIMD() && channels <= 4:
		z.layout = byPixel
		z.setPixels(x)
	default:
		return 0, 0, false
	}
	rowBytes := (int(max(x.start[0], x.start[len(x.start)-1])) + 2*z.pairs) * channels
	z.pacePrefetches(rowBytes)
	return z.slotBytes / 2, rowBytes + slack, true
}

// pacePrefetches has AVX2 ask for one later row during each half of the vectors.
func (z *simdResizer) pacePrefetches(rowBytes int) {
	z.half = max(z.vectors/8, 1) * 4 // whole iterations of the loop
	prefetches := z.half
	if z.layout == byPixel {
		z.half = z.vectors / 2
		prefetches = max(z.half*z.pairs/2, 1)
	}
	z.step = arith.CeilDiv(rowBytes, prefetches)
}

// setValues gives a vector so many consecutive values, of which each group shares a load of four times
// as many bytes. It reports whether a load holds a pair of all of its group's taps.
//
// A vector's entry in the table is a shuffle, and then each part of each pair's weights. Each of those is made for the
// whole row in plane, and dealt out. Values past the row's end load what the last does, with any weights.
func (z *simdResizer) setValues(x *taps, vector, group int) bool {
	pixels, channels := len(x.start), z.channels
	n := roundUp(pixels*channels, 32)
	z.plane, z.offsets = sized(z.plane, n+3), sized(z.offsets, n/group)
	plane := z.plane
	spreadDwordsAVX2(&plane[0], &slice.Cast[uint32](x.start)[0], 1, pixels, channels, channels, 1)
	for i := pixels * channels; i < n; i++ {
		plane[i] = plane[i-1]
	}
	var span uint32
	nextTap := channels << 16
	if group == 4 {
		span = groupBy4AVX2(&plane[0], &z.offsets[0], n, nextTap|0x80008000) // which make the high bytes zero
	} else {
		span = groupBy16AVX2(&plane[0], &z.offsets[0], n, nextTap)
	}
	holds := func(taps int) bool { return int(span)+(taps-1)*channels < 4*group }
	z.shared = holds(x.longest)
	if !holds(2) || group == 4 && !z.shared && channels != 3 {
		return false
	}

	z.vectors, z.slotBytes = n/vector, roundUp(n, 4*vector)*4
	parts := x.parts()
	entry := 1 + z.pairs*parts
	z.table = sized(z.table, n*entry)
	table := rows{pix: slice.Cast[byte](z.table), stride: 4 * vector * entry}
	for k := range entry {
		if k > 0 {
			spreadDwordsAVX2(&plane[0], &x.pairsOf((k - 1) % parts)[(k-1)/parts], z.pairs, pixels, channels, 1, 0)
		}
		copyRows(table.skip(0, 4*vector*k), rows{pix: slice.Cast[byte](plane), stride: 4 * vector}, 4*vector, z.vectors)
	}
	return true
}

// tapShuffles holds, by the number of channels, the shuffles that widen a pixel's first and second pair
// of taps to words. For RGB:
//
//	source  R0 G0 B0 R1 G1 B1 R2 G2 B2 R3 G3 B3
//	first   R0 .  R1 .  G0 .  G1 .  B0 .  B1 .
//	second  R2 .  R3 .  G2 .  G3 .  B2 .  B3 .
var tapShuffles = func() (shuffles [5][2][16]byte) {
	for channels := 1; channels < len(shuffles); channels++ {
		for i := range 16 {
			tap := i/4%channels + i&2/2*channels
			if channels == 1 {
				tap += i &^ 3
			}
			shuffles[channels][0][i], shuffles[channels][1][i] = byte(tap|i&1<<7), byte((tap+2*channels)|i&1<<7)
		}
	}
	return shuffles
}()

// packOrders holds the byte shuffle and the doubleword permutation that end AVX2's vertical pass,
// by the values in a SIMD lane. Packing the vectors A to D interleaves them within each lane, and
// the shuffle undoes that. With three values:
//
//	packed    A0 B0 A1 B1 A2 B2 .  .  C0 D0 C1 D1 C2 D2 .  .
//	shuffled  A0 A1 A2 B0 B1 B2 C0 C1 C2 D0 D1 D2 .  .  .  .
//
// The permutation then closes the gap between the two lanes. Index 0 is for [byFour], where a vector's
// upper lane (a) continues its lower one (A), so it interleaves them:
//
//	shuffled  A B C D | a b c d
//	permuted  A a B b | C c D d
var packOrders = func() (orders [5][48]byte) {
	for index := range orders {
		order, values := &orders[index], cmp.Or(index, 4)
		for i := range 16 {
			v := i / values & 3
			order[i] = byte(v/2*8 + i%values*2 + v%2)
		}
		for i := range 8 {
			order[16+4*i] = byte(i/values*4 + i%values)
			if index == 0 {
				order[16+4*i] = byte(i%2*4 + i/2)
			}
		}
	}
	return orders
}()

// setPixels gives each SIMD lane one pixel, or four gray ones. They are dealt so that four vectors
// pack to consecutive pixels:
//
//	vector      A B C D
//	lower lane  0 1 2 3
//	upper lane  4 5 6 7
func (z *simdResizer) setPixels(x *taps) {
	perLane := 1
	if z.channels == 1 {
		perLane = 4
	}
	n, given := len(x.start), x.width/2
	z.pairs = given
	if given > 4 {
		z.pairs = roundUp(given, 2)
	}
	z.vectors = roundUp(n, 8*perLane) / (2 * perLane)
	z.slotBytes = z.vectors * 32
	z.offsets, z.table = sized(z.offsets, z.vectors*2*perLane), sized(z.table, z.vectors*8*z.pairs*x.parts())
	// Lanes past the last pixel may hold anything, so long as they load from inside the row.
	clear(z.offsets[len(z.offsets)-8*perLane:])
	if z.pairs > given {
		clear(z.table)
	}
	for part := range x.parts() {
		z.dealPixels(x, part)
	}
}

// dealPixels fills in the offsets, and one part of the weights.
func (z *simdResizer) dealPixels(x *taps, part int) {
	weights, offsets, channels, given, pairStep := x.pairsOf(part), z.offsets, uint32(z.channels), x.width/2, 2*x.parts()
	table, vectorStep := z.table[8*part:], pairStep*z.pairs
	if channels == 1 {
		lanes := slice.Cast[[4]uint32](table)
		for pixel, start := range x.start {
			v, lane := pixel>>5<<2|pixel>>2&3, pixel>>4&1
			offsets[(2*v+lane)*4+pixel&3] = uint32(start)
			for k, pair := range weights[pixel*given:][:given] {
				lanes[v*vectorStep+pairStep*k+lane][pixel&3] = pair
			}
		}
		return
	}
	lanes := slice.Cast[[2]uint64](table)
	for pixel, start := range x.start {
		v, lane := pixel>>3<<2|pixel&3, pixel>>2&1
		offsets[2*v+lane] = uint32(start) * channels
		for k, pair := range weights[pixel*given:][:given] {
			twice := uint64(pair) * (1<<32 + 1)
			lanes[v*vectorStep+pairStep*k+lane] = [2]uint64{twice, twice}
		}
	}
}

func (z *simdResizer) horizontal(slot []int16, a, b []byte, ahead int) {
	offsets, table := &z.offsets[0], &z.table[0]
	switch {
	case z.layout == bySixteen:
		resizeRowsAVX512(&slot[0], &a[0], &b[0], ahead, offsets, table, z.vectors, z.pairs, z.channels, z.pairs*oneIf(z.shared))
	case z.layout == byFour && z.shared:
		resizeValuesAVX2(&slot[0], &a[0], &b[0], ahead, offsets, table, z.vectors, z.pairs, z.channels, z.half, z.step, z.arithmetic, z.bits[0])
	case z.layout == byFour:
		resizeSpreadRGBAVX2(&slot[0], &a[0], &b[0], ahead, offsets, table, z.vectors, z.pairs, z.channels, z.half, z.step, z.arithmetic, z.bits[0])
	case z.channels == 1:
		resizeGrayPixelsAVX2(&slot[0], &a[0], &b[0], ahead, offsets, table, z.vectors, z.pairs, z.channels, z.half, z.step, &tapShuffles[1], z.arithmetic, z.bits[0])
	default:
		resizePixelsAVX2(&slot[0], &a[0], &b[0], ahead, offsets, table, z.vectors, z.pairs, z.channels, z.half, z.step, &tapShuffles[z.channels], z.arithmetic, z.bits[0])
	}
}

func (z *simdResizer) vertical(dst []byte, ring []int16, pairs []ringTap) {
	if z.layout == bySixteen {
		resizeColumnsAVX512(&dst[0], &ring[0], &pairs[0].offset, len(pairs), z.slotBytes)
		return
	}
	order, values := 4, 4
	if z.layout == byFour {
		order = 0
	} else if z.channels > 1 {
		order, values = z.channels, z.channels
	}
	resizeColumnsAVX2(&dst[0], &ring[0], &pairs[0].offset, len(pairs), z.slotBytes, 8*values, &packOrders[order], z.arithmetic, z.bits[1])
}

func clipMidSIMD(slot []int16) (done int) {
	done = len(slot) &^ 31
	switch {
	case done == 0 || !anySIMD():
		return 0
	case hasAVX512():
		clipWordsAVX512(&slot[0], 2*done)
	default:
		clipWordsAVX2(&slot[0], 2*done)
	}
	return done
}
