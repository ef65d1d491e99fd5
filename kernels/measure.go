package kernels

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/fixpix/fixpix/raster"
)

func checkResults(src *raster.Image, n int) error {
	if err := validateSource(src); err != nil {
		return err
	}
	if n != src.Channels {
		return fmt.Errorf("%d results do not fit %d channels", n, src.Channels)
	}
	return nil
}

// Means sets dst to the mean of each of src's channels.
func Means(dst []float64, src *raster.Image) error {
	if err := checkResults(src, len(dst)); err != nil {
		return err
	}
	clear(dst)
	switch {
	case src.DType == raster.Float32:
		sumFloats(dst, src)
	case period%src.Channels == 0:
		sumBytes(dst, src)
	default:
		for y := range src.H {
			addChannels(dst, src.Row(y))
		}
	}
	for c := range dst {
		dst[c] /= float64(src.H) * float64(src.W)
	}
	return nil
}

// addChannels is the reference. Sums of bytes are exact in a float64.
func addChannels[T uint8 | uint32 | float64](sums []float64, row []T) {
	for c := range sums {
		sum := 0.0
		for i := c; i < len(row); i += len(sums) {
			sum += float64(row[i])
		}
		sums[c] += sum
	}
}

const (
	// period is a number of bytes that holds whole vectors, and whole pixels of 1 to 4
	// channels. Kernels that work by position within it need not know the channels.
	period = 48

	sumBlock     = 4 * period // bytes that the kernel adds at a time
	maxSumBlocks = 256        // in one call, so that it can add in 16 bits
)

// positionSums holds, for each position in a block, a sum of bytes from there or from
// whole periods away: the even positions, then the odd ones.
type positionSums [2][sumBlock / 2]uint32

func sumBytes(sums []float64, src *raster.Image) {
	var (
		byPosition positionSums
		tail       [sumBlock]byte // every row's is equally long, so the rest stays zero
		calls      int
	)
	add := func(blocks []byte) {
		byPosition.add(blocks)
		calls++
		if calls == 1<<16 { // 2^16 calls of 256 blocks of 255 just fit
			byPosition.drainInto(sums)
			calls = 0
		}
	}
	eachBlocks(src, add, func(rest []byte) {
		copy(tail[:], rest)
		add(tail[:])
	})
	byPosition.drainInto(sums)
}

// eachBlocks cuts an image into runs of whole blocks, and the rest of each row if there is one.
// Packed rows count as one.
func eachBlocks(src *raster.Image, blocks, rest func([]byte)) {
	n, h := src.RowBytes(), src.H
	if src.Stride == n {
		n, h = n*h, 1
	}
	for y := range h {
		row := src.Pix[y*src.Stride:][:n]
		for len(row) >= sumBlock {
			whole := min(len(row)/sumBlock, maxSumBlocks) * sumBlock
			blocks(row[:whole])
			row = row[whole:]
		}
		if len(row) > 0 {
			rest(row)
		}
	}
}

func (p *positionSums) add(blocks []byte) {
	if anySIMD() {
		sumBlocksSIMD(p, blocks)
		return
	}
	// Each quarter of the bytes goes to one period of the block, so they are read in order.
	for column, n := 0, len(blocks)/4; column < sumBlock; column += period / 2 {
		for word, sums := range sumWords(blocks[column/period*n:][column%period : n]) {
			even, odd := sums.all-sums.odd<<8, sums.odd
			for k := range 4 {
				p[0][column/2+4*word+k] += uint32(uint16(even >> (16 * k)))
				p[1][column/2+4*word+k] += uint32(uint16(odd >> (16 * k)))
			}
		}
	}
}

// wordSums holds the sum of some words, and those of their odd bytes, in 16 bits each.
type wordSums struct{ all, odd uint64 }

func (s wordSums) plus(bytes []byte) wordSums {
	word := binary.LittleEndian.Uint64(bytes)
	return wordSums{s.all + word, s.odd + word>>8&evenBytes}
}

// sumWords adds up the first half of each period, which is all that there are registers for.
//
//go:noinline
func sumWords(row []byte) [3]wordSums {
	var a, b, c wordSums
	for {
		a, b, c = a.plus(row[:8]), b.plus(row[8:16]), c.plus(row[16:24])
		if len(row) <= period {
			return [3]wordSums{a, b, c}
		}
		row = row[period:]
	}
}

func (p *positionSums) drainInto(sums []float64) {
	for c := range sums {
		sum := uint64(0)
		for i := c; i < sumBlock; i += len(sums) {
			sum += uint64(p[i&1][i>>1])
		}
		sums[c] += float64(sum)
	}
	*p = positionSums{}
}

// Extremes sets lo and hi to the least and the greatest value of each of src's channels, NaN aside.
func Extremes(lo, hi []float64, src *raster.Image) error {
	if err := cmp.Or(checkResults(src, len(lo)), checkResults(src, len(hi))); err != nil {
		return err
	}
	for c := range lo {
		lo[c], hi[c] = math.Inf(1), math.Inf(-1)
	}
	if src.DType == raster.Float32 {
		floatExtremes(lo, hi, src)
		return nil
	}
	if period%src.Channels == 0 && anySIMD() {
		var byPosition positionExtremes
		for i := range byPosition {
			repeat(byPosition[i][:], src.Pix[:src.Channels])
		}
		eachBlocks(src, func(blocks []byte) { extremeBlocksSIMD(&byPosition, blocks) }, func(rest []byte) {
			tail := byPosition[0] // whose values are the image's, in their channels' places
			copy(tail[:], rest)
			extremeBlocksSIMD(&byPosition, tail[:])
		})
		widenExtremes(lo, hi, byPosition[0][:])
		widenExtremes(lo, hi, byPosition[1][:])
		return nil
	}
	for y := range src.H {
		widenExtremes(lo, hi, src.Row(y))
	}
	return nil
}

// positionExtremes holds, for each position in a block, the least byte there and then the greatest.
type positionExtremes [2][sumBlock]byte

func widenExtremes(lo, hi []float64, row []byte) {
	for c := range lo {
		least, most := 255, 0
		for i := c; i < len(row); i += len(lo) {
			least, most = min(least, int(row[i])), max(most, int(row[i]))
		}
		lo[c], hi[c] = min(lo[c], float64(least)), max(hi[c], float64(most))
	}
}

// Histograms counts the values in each of src's channels. float32 ones are rounded first. It has
// no assembly, since vectors cannot count into a table.
func Histograms(dst [][256]int64, src *raster.Image) error {
	if err := checkResults(src, len(dst)); err != nil {
		return err
	}
	clear(dst)
	var (
		counter byteCounter
		rounded [mostRun]byte
	)
	if src.DType == raster.Float32 {
		eachRun(src, func(run []float32) {
			roundRow(rounded[:], run)
			counter.count(dst, rounded[:len(run)])
		})
	} else {
		for y := range src.H {
			counter.count(dst, src.Row(y))
		}
	}
	counter.drainInto(dst)
	return nil
}

// A byteCounter counts twelve bytes in a row into tables of their own, so that equal neighbours
// do not wait for each other.
type byteCounter struct {
	ways [12][256 + 16]uint32 // staggered, since a load also waits for a store 4 KiB away
	held int
}

// count takes whole pixels.
func (b *byteCounter) count(dst [][256]int64, row []byte) {
	ways := &b.ways
	if len(ways)%len(dst) != 0 {
		for c := range dst {
			for i := c; i < len(row); i += len(dst) {
				dst[c][row[i]]++
			}
		}
		return
	}
	b.held += len(row)
	if b.held > 1<<30 {
		b.drainInto(dst)
	}
	for ; len(row) > len(ways); row = row[len(ways):] {
		ways[0][row[0]]++
		ways[1][row[1]]++
		ways[2][row[2]]++
		ways[3][row[3]]++
		ways[4][row[4]]++
		ways[5][row[5]]++
		ways[6][row[6]]++
		ways[7][row[7]]++
		ways[8][row[8]]++
		ways[9][row[9]]++
		ways[10][row[10]]++
		ways[11][row[11]]++
	}
	for i, x := range row {
		ways[i][x]++
	}
}

func (b *byteCounter) drainInto(dst [][256]int64) {
	for i := range b.ways {
		counts := &dst[i%len(dst)]
		for x := range counts {
			counts[x] += int64(b.ways[i][x])
		}
	}
	*b = byteCounter{}
}

// The hooks, which measure_*.go define for each architecture.
var (
	// sumBlocksSIMD adds 1 to maxSumBlocks whole blocks to sums. Like the next, it is called only if [anySIMD].
	_ func(sums *positionSums, blocks []byte) = sumBlocksSIMD

	// extremeBlocksSIMD widens extremes to take in some whole blocks.
	_ func(extremes *positionExtremes, blocks []byte) = extremeBlocksSIMD
)
