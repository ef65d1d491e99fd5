package kernels

import (
	"bytes"
	"iter"
	"math"

	"github.com/fixpix/fixpix/raster"
)

// Vectors compute faster than they look up. So a store that is given a table searches for a formula that
// has all 256 of its elements: first a scale and an offset, which mostly serve the narrow types, and then
// a chain. Any other table is looked up.

// fit tabulates a table's elements, and finds how assembly can make them.
func (s *Store) fit(values [][256]float32) {
	lines := true
	for c := range s.channels {
		ch := &s.channels[c]
		s.table = append(s.table, s.encodeAll(func(x int) float32 { return values[ch.from][x] }))
		lines = lines && s.fitLine(ch, &values[ch.from], s.table[c])
	}
	if lines {
		return
	}
	s.irregular = true
	if s.out != raster.Float32 {
		return
	}
	chains := make([]chain, len(s.channels))
	for c, ch := range s.channels {
		var ok bool
		if chains[c], ok = fitChain(&values[ch.from]); !ok {
			return
		}
	}
	s.chains = chains
}

// fitLine looks for the scale and the offset with which ch gives the elements of values.
func (s *Store) fitLine(ch *storeChannel, values *[256]float32, elements []byte) bool {
	size, element := s.out.Size(), make([]byte, s.out.Size())
	gives := func(x int) bool {
		s.encode(element, ch.at(float32(x)))
		return bytes.Equal(element, elements[x*size:][:size])
	}
	for ch.scale = range floatsNear(slopeOf(values)) {
		for ch.offset = range floatsNear(float64(values[0])) {
			if everyByte(gives) {
				return true
			}
		}
	}
	return false
}

// A chain is a normalisation that divides, with each step rounded to float32:
//
//	(x*gain + offset) * first * second
type chain struct {
	gain, first, second factor
	offset              float32
}

func (c *chain) at(x float32) float32 {
	return c.second.times(c.first.times(c.gain.times(x) + c.offset))
}

// factorsIn returns how many factors the chains need: the first, then the gain too, or all three.
func factorsIn(chains []chain) int {
	n := 1
	for _, c := range chains {
		if c.second != unity {
			return 3
		}
		if c.gain != unity {
			n = 2
		}
	}
	return n
}

// rescalings are what libraries do before they subtract a mean: nothing, a division by 255, and a
// multiplication by that in float32. Other powers of two in them only move to the deviation.
var rescalings = []factor{unity, factorOf(1.0 / 255), {high: 1.0 / 255}}

// fitChain looks for the mean and the deviation behind values.
func fitChain(values *[256]float32) (c chain, ok bool) {
	gives := func(x int) bool { return math.Float32bits(c.at(float32(x))) == math.Float32bits(values[x]) }
	divides := func(first, second float32) bool {
		c.first, c.second = factorOf(1/float64(first)), factorOf(1/float64(second))
		for c.offset = range floatsNear(float64(values[0]) * float64(first) * float64(second)) {
			if everyByte(gives) {
				return true
			}
		}
		return false
	}
	for _, c.gain = range rescalings {
		divisor := float64(c.gain.high) / slopeOf(values)
		for deviation := range floatsNear(divisor) {
			if divides(deviation, 1) {
				return c, true
			}
		}
		// EfficientNet divides by its deviation twice. Without a rescaling, the first is 255 times as large.
		span := float32(math.Round(255 * float64(c.gain.high)))
		for deviation := range floatsNear(math.Sqrt(divisor / float64(span))) {
			if divides(deviation*span, deviation) {
				return c, true
			}
		}
	}
	return c, false
}

// A factor is the sum of two floats. With a fused multiply-add, a product by it nearly always
// rounds as a division by its reciprocal does.
type factor struct{ high, low float32 }

var unity = factor{high: 1}

func factorOf(v float64) factor { return factor{float32(v), float32(v - float64(float32(v)))} }

// times returns x*high + x*low, of which only the second product is rounded. The sum in float64
// is rounded to odd, so that narrowing it does not round twice.
func (f factor) times(x float32) float32 {
	large, small := float64(float64(x)*float64(f.high)), float64(float32(x*f.low))
	sum := large + small
	if lost := small - (sum - large); lost != 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

func slopeOf(values *[256]float32) float64 { return (float64(values[255]) - float64(values[0])) / 255 }

// floatsNear yields the finite float32 nearest to v, and then the few to either side of it.
func floatsNear(v float64) iter.Seq[float32] {
	return func(yield func(float32) bool) {
		for _, step := range [...]int32{0, 1, -1, 2, -2, 3, -3, 4, -4} {
			if near := math.Float32frombits(math.Float32bits(float32(v)) + uint32(step)); finite(near) && !yield(near) {
				return
			}
		}
	}
}

func everyByte(holds func(x int) bool) bool {
	for x := 255; x >= 0; x-- { // errors are largest at the top
		if !holds(x) {
			return false
		}
	}
	return true
}
