package kernels

import (
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
)

// Native weights are in Q14. They are rounded on their running sum, so that they add up
// to exactly one and a flat image stays flat.
const (
	weightBits = 14
	oneWeight  = 1 << weightBits

	// maxFixedTaps is the longest filter that Q14 holds to a small part of a level.
	maxFixedTaps = 512
)

// taps lists the source pixels and weights of each output along one axis.
type taps struct {
	start   []int32 // an output's first pixel, counted from the window's edge
	count   []int32
	weights []int16 // width for each output; those past its count are zero
	width   int     // even, because kernels take taps in pairs
	longest int     // the greatest count

	arithmetic Arithmetic
	bits       int     // of a weight's fraction
	high       []int16 // for Pillow, laid out as weights: each whole weight is high<<16 + weight

	real      []float64 // scratch, as are the next two
	sums      []int64
	precision torchPrecision
}

func (t *taps) of(i int) []int16 { return t.weights[i*t.width:][:t.width] }

// parts returns the words that a weight takes.
func (t *taps) parts() int { return 1 + min(len(t.high), 1) }

// pairsOf returns the low or the high words of the weights, two at a time.
func (t *taps) pairsOf(part int) []uint32 {
	return slice.Cast[uint32]([2][]int16{t.weights, t.high}[part])
}

// set lists the taps of s. Starts ascend, unless just one of the mirrors is on.
func (t *taps) set(s *sampler) {
	t.arithmetic, t.high = s.arithmetic, t.high[:0]
	left, right := s.window()
	if s.arithmetic == Native {
		t.setNative(s, left)
	} else {
		t.setExact(s, left)
	}
	for i := 0; s.MirrorSrc && i < s.Count; i++ {
		slices.Reverse(t.of(i)[:t.count[i]])
		if len(t.high) > 0 {
			slices.Reverse(t.high[i*t.width:][:t.count[i]])
		}
		t.start[i] = int32(right-left) - t.start[i] - t.count[i]
	}
	if s.packed {
		t.pack()
	}
}

// setNative lists the taps as if the source were not mirrored. left is the window's edge.
func (t *taps) setNative(s *sampler, left int) {
	t.width, t.bits = roundUp(s.maxTaps(), 2), weightBits
	t.start, t.count = sized(t.start, s.Count), sized(t.count, s.Count)
	t.weights, t.sums = sized(t.weights, s.Count*t.width), sized(t.sums, t.width)
	clear(t.weights)

	outputs := centers{first: s.center(s.First), step: s.step}
	if s.MirrorDst {
		outputs = centers{first: s.center(s.First + s.Count - 1), step: -s.step}
	}
	if s.filter == Bilinear && s.radius == onePixel {
		t.setPairs(outputs, s.Src, left)
	} else {
		from, to := t.trianglesSIMD(s, outputs, left)
		t.setEach(s, outputs, 0, from, left)
		t.setEach(s, outputs, to, s.Count, left)
	}
	t.longest = int(slices.Max(t.count))
	t.narrowTo(roundUp(t.longest, 2))
}

// centers says where outputs lie in the source, in the order that they are stored.
type centers struct{ first, step int64 }

func (c centers) at(i int) int64 { return c.first + int64(i)*c.step }

// setPairs is setEach for a triangle that is not widened. An output on a pixel's centre has one tap.
func (t *taps) setPairs(outputs centers, src, left int) {
	const drop = positionBits - weightBits
	counts, pairs, last := t.count[:len(t.start)], slice.Cast[[2]int16](t.weights)[:len(t.start)], int64(src-1)*onePixel
	for i := range t.start {
		at := min(max(outputs.at(i), 0), last)
		past := at & (onePixel - 1)
		first := int16((onePixel - past + 1<<(drop-1)) >> drop)
		t.start[i], counts[i] = int32(at>>positionBits)-int32(left), int32(min(past, 1))+1
		pairs[i][0], pairs[i][1] = first, oneWeight-first
	}
}

// setEach lists the taps of some outputs, one at a time.
func (t *taps) setEach(s *sampler, outputs centers, from, to, left int) {
	for i := from; i < to; i++ {
		center := outputs.at(i)
		lo, hi := s.around(center)
		t.start[i], t.count[i] = int32(lo-left), int32(hi-lo)
		weights, offset := t.of(i)[:hi-lo], int64(lo)*onePixel-center
		if s.filter == Bilinear {
			triangle(weights, t.sums[:len(weights)], offset, s.radius)
		} else {
			t.quantize(weights, s, offset)
		}
	}
}

// narrowTo drops the weights that no output has, as at whole ratios, where a filter's ends fall between pixels.
func (t *taps) narrowTo(width int) {
	for i := 1; width < t.width && i < len(t.start); i++ {
		copy(t.weights[i*width:][:width], t.of(i))
	}
	t.weights, t.width = t.weights[:len(t.start)*width], width
}

// triangle is quantize for the bilinear filter, in integers, since a random crop
// needs new weights for every image. offset is the first tap's, from the centre.
func triangle(weights []int16, sums []int64, offset, radius int64) {
	const (
		drop    = 20 // leaves each weight under 2^28, and the total under 2^37
		divided = 62
	)
	total := int64(0)
	for k := range sums {
		total += max(radius-abs(offset), 0)>>drop + 1
		sums[k], offset = total, offset+onePixel
	}
	reciprocal, previous := int64((1<<divided)/float64(total)), int64(0)
	for k, sum := range sums[:len(weights)] {
		rounded := (sum*reciprocal + 1<<(divided-weightBits-1)) >> (divided - weightBits)
		weights[k], previous = int16(rounded-previous), rounded
	}
}

func (t *taps) quantize(weights []int16, s *sampler, offset int64) {
	t.real = sized(t.real, len(weights))
	const bias = 4 * oneWeight // keeps what is truncated positive
	scale := oneWeight / s.weigh(t.real, offset)
	sum, previous := 0.0, int32(bias)
	for k, weight := range t.real {
		sum += weight
		rounded := int32(float64(sum*scale) + (bias + 0.5))
		weights[k], previous = int16(rounded-previous), rounded
	}
}

// The hook, which taps_*.go define for each architecture.
//
// trianglesSIMD lists the bilinear taps of the outputs [from, to), whose filters lie inside the
// source. It declines with an empty range. Only amd64 has it.
var _ func(t *taps, s *sampler, outputs centers, left int) (from, to int) = (*taps).trianglesSIMD
