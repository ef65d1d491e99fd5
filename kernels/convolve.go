package kernels

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// MaxBlurRadius is the most pixels that [Workspace.Blur] looks to each side.
const MaxBlurRadius = 127

// A convolver filters with taps that come in pairs of one weight. uint8 rows are widened to
// Q6 into a ring. Two values then sum within an int16, and each pair's product with its Q15
// weight is rounded back to Q6.
type convolver struct {
	words   []int16 // the ring's slots and then one more, each between two margins
	margin  int
	slotLen int
	slots   int
	widened int // rows so far
	sums    []uint64

	real       []float64 // from the centre outwards
	down, side []tapPair

	floats         []float32 // a row between the passes over float32
	shares, across []rowShare
}

// A tapPair holds two offsets in words, and their weight twice. Assembly reads it.
type tapPair struct {
	a, b   int64
	weight [2]int16
	_      int32
}

func pairOf(a, b, weight int) tapPair {
	return tapPair{a: int64(a), b: int64(b), weight: [2]int16{int16(weight), int16(weight)}}
}

// convolveStep is the most values that a kernel takes at a time.
const convolveStep = 128

func (z *convolver) prepare(src *raster.Image, radius int) {
	z.margin, z.slots, z.widened = roundUp(radius*src.Channels, 32), min(2*radius+1, src.H), 0
	z.slotLen = roundUp(src.W*src.Channels, convolveStep) + 2*z.margin
	z.words = sized(z.words, (z.slots+1)*z.slotLen)
}

// slot returns where a source row's words start.
func (z *convolver) slot(y int) int { return y%z.slots*z.slotLen + z.margin }

// widenThrough brings the rows up to y into the ring.
func (w *Workspace) widenThrough(src *raster.Image, y int) {
	for z, n := &w.convolver, src.RowBytes(); z.widened <= min(y, src.H-1); z.widened++ {
		dst, row := z.words[z.slot(z.widened):], w.readable(rowsOf(src).at(z.widened), n+slack, 0)
		if !widenSIMD(dst, row, n) {
			widen(slice.Cast[uint64](dst[:roundUp(n, 4)]), slice.Cast[[4]byte](row))
		}
	}
}

func widen(dst []uint64, src [][4]byte) {
	src = src[:len(dst)]
	for i := range dst {
		dst[i] = spreadFields(native.Uint32(src[i][:])) << midBits
	}
}

// sum returns n sums of mulRound(a+b, weight), four to a uint64, and up to 15 more.
func (z *convolver) sum(n int, pairs []tapPair) []uint64 {
	z.sums = sized(z.sums, roundUp(n, 16)/4)
	clear(z.sums)
	for _, p := range pairs {
		addPair(z.sums, slice.Cast[byte](z.words[p.a:]), slice.Cast[byte](z.words[p.b:]), uint64(p.weight[0]))
	}
	return z.sums
}

// addPair multiplies every other field at a time, which leaves room for the product. No word is
// negative or overflows.
func addPair(sums []uint64, a, b []byte, weight uint64) {
	const alternate, rounding = 0xffff * eachHalf, 1 << 14 * eachHalf
	weigh := func(a, b []byte) uint64 {
		four := native.Uint64(a) + native.Uint64(b)
		return (four&alternate*weight+rounding)>>15&alternate | (four>>16&alternate*weight+rounding)<<1&^alternate
	}
	for i := 0; i+4 <= len(sums); i += 4 {
		sums, a, b := sums[i:i+4:i+4], a[8*i:8*i+32:8*i+32], b[8*i:8*i+32:8*i+32]
		sums[0] += weigh(a, b)
		sums[1] += weigh(a[8:], b[8:])
		sums[2] += weigh(a[16:], b[16:])
		sums[3] += weigh(a[24:], b[24:])
	}
}

// capMids clamps fields in Q6 to 255, which only rounding takes them past.
func capMids(fields uint64) uint64 {
	const most, tops = 255 << midBits * eachField, 1 << 15 * eachField
	excess := fields + (tops - most)
	over := excess & tops
	return fields - excess&(over-over>>15)
}

// toWords filters n values into the ring at an offset, rounding n up to convolveStep.
func (z *convolver) toWords(at, n int, pairs []tapPair) {
	if !convolveWordsSIMD(z.words[at:][:n], z.words, n, pairs) {
		sums := z.sum(n, pairs)
		words := slice.Cast[uint64](z.words[at:])[:len(sums)]
		for i, sum := range sums {
			words[i] = capMids(sum)
		}
	}
}

// toBytes filters n values into a row. It overruns.
func (z *convolver) toBytes(dst []byte, n int, pairs []tapPair) {
	if !convolveBytesSIMD(dst[:n], z.words, n, pairs) {
		sums := z.sum(n, pairs)
		bytes := slice.Cast[[4]byte](dst)[:len(sums)]
		for i, sum := range sums {
			native.PutUint32(bytes[i][:], packFields((capMids(sum)+1<<(midBits-1)*eachField)>>midBits&evenBytes))
		}
	}
}

// mirrorInside returns the pixel at position i of a row of n that goes on as cb|abc|ba.
func mirrorInside(i, n int) int {
	i = abs(i)
	if i < n {
		return i
	}
	i %= max(2*n-2, 1)
	return min(i, 2*n-2-i)
}

// padRow continues the w pixels from row[start] on by radius more to each side.
func padRow[T byte | int16 | float32](row []T, start, w, channels, radius int) {
	for k := 1; k <= radius; k++ {
		for _, x := range [...]int{-k, w - 1 + k} {
			for c, from := 0, mirrorInside(x, w); c < channels; c++ {
				row[start+x*channels+c] = row[start+from*channels+c]
			}
		}
	}
}

// Blur hands dst src under a Gaussian of 2·radius+1 taps each way, vertically first. Past the edge
// a row abc goes on as cb|abc|ba.
func (w *Workspace) Blur(dst Target, src *raster.Image, sigma float64, radius int) error {
	if err := dst.acceptsWhole(src); err != nil {
		return err
	}
	if !(sigma > 0) || radius < 0 || radius > MaxBlurRadius {
		return fmt.Errorf("cannot blur with sigma %v and radius %d", sigma, radius)
	}
	z, channels := &w.convolver, src.Channels
	z.setGaussian(sigma, radius)
	if src.DType == raster.Float32 {
		w.blurFloats(&dst, src)
		return nil
	}
	radius = z.quantize()
	z.prepare(src, radius)
	n, mid := src.RowBytes(), z.slots*z.slotLen+z.margin
	for k := range z.side {
		z.side[k].a, z.side[k].b = int64(mid-k*channels), int64(mid+k*channels)
	}
	out := w.collect(&dst)
	for y := range src.H {
		w.widenThrough(src, y+radius)
		for k := range z.down {
			z.down[k].a, z.down[k].b = int64(z.slot(mirrorInside(y-k, src.H))), int64(z.slot(mirrorInside(y+k, src.H)))
		}
		z.toWords(mid, n, z.down)
		padRow(z.words, mid, src.W, channels, radius)
		z.toBytes(out.row(), n, z.side)
		out.done()
	}
	return nil
}

// setGaussian lists the weights of each pair of taps. The centre is paired with itself.
func (z *convolver) setGaussian(sigma float64, radius int) {
	z.real = append(z.real[:0], 0.5)
	sum := 0.5
	for k := 1; k <= radius; k++ {
		x := float64(k) / sigma
		z.real = append(z.real, exact.Exp(x*x/-2))
		sum += z.real[k]
	}
	for k := range z.real {
		z.real[k] /= 2 * sum
	}
}

// quantize rounds the weights on their running sum, and returns the radius that they still reach.
func (z *convolver) quantize() (radius int) {
	z.down = z.down[:0]
	sum, previous := 0.0, 0
	for k := 0; previous < 1<<14; k++ {
		sum += z.real[k]
		rounded := int(exact.MulAdd(sum, 1<<15, 0.5))
		z.down, previous = append(z.down, pairOf(0, 0, rounded-previous)), rounded
	}
	z.side = append(z.side[:0], z.down...)
	return len(z.down) - 1
}

// Sharpen hands dst a smoothed src, plus factor times src's difference from that, as Pillow
// does. Smoothing weighs a pixel by 5 and its eight neighbours by 1, and leaves the border alone.
func (w *Workspace) Sharpen(dst Target, src *raster.Image, factor float64) error {
	if err := dst.acceptsWhole(src); err != nil {
		return err
	}
	z, n, pixel := &w.convolver, dst.rowBytes, src.PixelBytes()
	out, weight := w.collect(&dst), newBlender(factor)
	z.prepare(src, 1)
	for y := range src.H {
		row := out.row()
		switch {
		case y == 0 || y == src.H-1:
			copy(row, src.Row(y))
		case src.DType == raster.Float32:
			smoothFloats(slice.Cast[float32](row), src, y)
		default:
			const thirteenth = 2521 // in Q15
			w.widenThrough(src, y+1)
			above, center, below := z.slot(y-1), z.slot(y), z.slot(y+1)
			z.toBytes(row, n, []tapPair{
				pairOf(above-pixel, below+pixel, thirteenth), pairOf(above, below, thirteenth), pairOf(above+pixel, below-pixel, thirteenth),
				pairOf(center-pixel, center+pixel, thirteenth), pairOf(center, center, 1<<14-4*thirteenth),
			})
		}
		original := w.readable(rowsOf(src).at(y), n+slack, 0)
		copy(row[:pixel], original)
		copy(row[n-pixel:n], original[n-pixel:])
		weight.blend(row, row, original, n, src.DType)
		out.done()
	}
	return nil
}

// The hooks, which convolve_*.go define for each architecture.
var (
	// widenSIMD makes n bytes into Q6 words. It overruns.
	_ func(dst []int16, src []byte, n int) bool = widenSIMD

	// convolveWordsSIMD sums pairs of taps in words into n values in Q6. It rounds n up to convolveStep.
	_ func(dst, words []int16, n int, pairs []tapPair) bool = convolveWordsSIMD

	// convolveBytesSIMD rounds the same sums to n bytes. It overruns.
	_ func(dst []byte, words []int16, n int, pairs []tapPair) bool = convolveBytesSIMD
)
