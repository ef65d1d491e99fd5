package kernels

import (
	"math"
	"slices"
)

// The fraction bits of the libraries' weights. Torch's depend on the axis.
const (
	pillowBits    = 22
	mostTorchBits = 22
	openCVBits    = 11
)

// setExact is [taps.setNative] for a library's arithmetic, in which each weight is rounded on its own.
func (t *taps) setExact(s *sampler, left int) {
	t.start, t.count = sized(t.start, s.Count), sized(t.count, s.Count)
	for i := range t.start {
		lo, hi := s.exactSupport(s.output(i))
		t.start[i], t.count[i] = int32(lo), int32(hi-lo)
	}
	t.longest = int(slices.Max(t.count))
	t.width = roundUp(t.longest, 2)
	t.weights = sized(t.weights, s.Count*t.width)
	if s.arithmetic == OpenCV {
		t.weighAsOpenCV(s)
	} else {
		t.weighAsPillow(s)
	}
	for i := range t.start {
		t.start[i] -= int32(left)
	}
}

// weighAsOpenCV gives every output two weights. Past an edge, its count is one, and both are that pixel's.
func (t *taps) weighAsOpenCV(s *sampler) {
	t.bits = openCVBits
	for i := range t.start {
		_, fraction := openCVPosition(s.position(s.output(i)))
		for k, weight := range [2]float32{1 - fraction, fraction} {
			t.weights[2*i+k] = int16(math.RoundToEven(float64(weight) * (1 << openCVBits)))
		}
	}
}

// pinEdges gives an output past an edge that pixel alone, as OpenCV does across but not down.
func (t *taps) pinEdges() {
	for i, count := range t.count {
		if count == 1 {
			t.weights[2*i], t.weights[2*i+1] = 1<<openCVBits, 0
		}
	}
}

// weighAsPillow serves torch too, which differs in having fewer bits.
func (t *taps) weighAsPillow(s *sampler) {
	t.real = sized(t.real, len(t.weights))
	clear(t.real)
	largest := 0.0
	for i, lo := range t.start {
		largest = max(largest, s.normalWeights(t.real[i*t.width:][:t.count[i]], s.output(i), int(lo)))
	}
	if s.arithmetic == Torch {
		t.bits = t.precision.of(s, largest)
	} else {
		t.bits, t.high = pillowBits, sized(t.high, len(t.weights))
	}
	one, low, high := float64(int(1)<<t.bits), t.weights[:len(t.real)], t.high
	for k, weight := range t.real {
		rounded := int32(float64(weight*one) + math.Copysign(0.5, weight))
		low[k] = int16(rounded)
		if k < len(high) {
			high[k] = int16((rounded + 1<<15) >> 16)
		}
	}
}

// A torchPrecision finds the most fraction bits at which the largest weight of a whole axis fits an int16.
// It keeps the last axis's, since a resize may come as many short runs.
type torchPrecision struct {
	madeFor sampler
	bits    int
	weights []float64
}

// of is given the largest weight in s's run.
func (p *torchPrecision) of(s *sampler, largest float64) int {
	whole := sampler{Axis: Axis{Src: s.Src, Dst: s.Dst}, filter: s.filter, ruler: s.ruler}
	if p.madeFor == whole {
		return p.bits
	}
	for _, others := range [2][2]int{{0, s.First}, {s.First + s.Count, s.Dst}} {
		for i := others[0]; i < others[1]; i++ {
			lo, hi := s.exactSupport(i)
			p.weights = sized(p.weights, hi-lo)
			largest = max(largest, s.normalWeights(p.weights, i, lo))
		}
	}
	p.madeFor, p.bits = whole, mostTorchBits
	for math.Ldexp(largest, p.bits)+0.5 >= 1<<15 {
		p.bits--
	}
	return p.bits
}
