package kernels

import (
	"cmp"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
)

// A ruler places outputs as the libraries do: in floating point, with pixel i's centre at i + 0.5.
// A rounding can move a tap or a weight, so the operations in this file are in the libraries' order.
type ruler struct {
	start, pitch float64 // output i is centred on start + (i + 0.5)*pitch
	reach        float64 // of the filter, to either side
	squeeze      float64 // takes a distance in pixels to the filter's units
}

func (r *Resize) ruler(a *Axis) ruler {
	from, to := float32(a.From), float32(a.To)
	if a.whole() {
		to = float32(a.Src)
	}
	pitch, stretch := float64(to-from)/float64(a.Dst), 1.0
	if r.Arithmetic == OpenCV {
		pitch = 1 / (float64(a.Dst) / float64(to-from))
	} else {
		stretch = max(pitch, 1)
	}
	return ruler{float64(from), pitch, float64(filterRadius[r.Filter] * stretch), 1 / stretch}
}

func (r *ruler) position(i int) float64 { return exact.MulAdd(float64(i)+0.5, r.pitch, r.start) }

// copies reports whether each output is one source pixel, as along an axis that the libraries skip.
func (r *ruler) copies() bool { return r.pitch == 1 && r.start == math.Trunc(r.start) }

// exactSupport is [sampler.support] for a library's filter of uint8 pixels.
func (s *sampler) exactSupport(i int) (lo, hi int) {
	center := s.position(i)
	switch {
	case s.copies():
		return s.inside(int(center), 0)
	case s.arithmetic == OpenCV:
		lo, _ = openCVPosition(center)
		return s.inside(lo, lo+2)
	}
	return s.inside(int(center-s.reach+0.5), int(center+s.reach+0.5))
}

// openCVPosition returns the last pixel whose centre is not past a position, and how far past it that is.
func openCVPosition(center float64) (pixel int, fraction float32) {
	at := float32(center - 0.5)
	whole := math.Floor(float64(at))
	return int(whole), at - float32(whole)
}

// exactWeights fills weights with the filter's for output i, whose first tap is the pixel lo. It returns
// what they are to be divided by. The commonest filters have loops without a call, which keep to registers.
func (s *sampler) exactWeights(weights []float64, i, lo int) (sum float64) {
	center, squeeze := s.position(i), s.squeeze
	offset := func(k int) float64 { return float64((float64(lo+k) - center + 0.5) * squeeze) }
	switch {
	case s.filter == Bilinear:
		for k := range weights {
			weights[k] = 1 - upTo(1, math.Abs(offset(k)))
			sum += weights[k]
		}
	case s.filter == Bicubic && s.arithmetic == Torch:
		for k := range weights {
			weights[k] = fusedCubic(upTo(2, math.Abs(offset(k))))
			sum += weights[k]
		}
	case s.filter == Bicubic:
		for k := range weights {
			weights[k] = cubic(upTo(2, math.Abs(offset(k))))
			sum += weights[k]
		}
	default:
		for k := range weights {
			weights[k] = pillowWeight(s.filter, offset(k))
			sum += weights[k]
		}
	}
	return cmp.Or(sum, 1)
}

// normalWeights is exactWeights with the division done. It returns the largest weight.
func (s *sampler) normalWeights(weights []float64, i, lo int) float64 {
	sum, largest := s.exactWeights(weights, i, lo), int64(0)
	for k := range weights {
		weights[k] /= sum
		largest = max(largest, int64(math.Float64bits(weights[k]))) // which order positive floats, without a branch
	}
	return math.Float64frombits(uint64(largest))
}

// upTo is min for a distance that seldom passes a filter's radius, and is never NaN.
func upTo[T float32 | float64](radius, distance T) T {
	if distance > radius {
		return radius
	}
	return distance
}

// pillowWeight has the filters that only Pillow has.
func pillowWeight(filter Filter, x float64) float64 {
	switch distance := math.Abs(x); {
	case filter == Lanczos3 && distance < 3:
		return lanczos3(distance)
	case filter == Hamming && distance < 1:
		return hamming(distance)
	case filter == Box && -0.5 < x && x <= 0.5:
		return 1
	}
	return 0
}

// fusedCubic is [cubic] as torch's compiler has it.
func fusedCubic[T float32 | float64](x T) T {
	t, v := &cubicTerms[min(int(x), 1)], float64(x)
	sum := T(exact.FusedMulAdd(t[0], v, t[1]))
	sum = T(exact.FusedMulAdd(float64(sum), v, t[2]))
	return T(exact.FusedMulAdd(float64(sum), v, t[3]))
}

// hamming is a sinc in Hamming's window, whose constants Pillow has in float32.
func hamming(x float64) float64 {
	if x == 0 {
		return 1
	}
	sin, cos := exact.SinCos(float64(180 * x))
	return float64(sin / (x * math.Pi) * exact.MulAdd(float64(float32(0.46)), cos, float64(float32(0.54))))
}

// singleRuler returns output i's centre, and the filter's stretch, as torch has them for float32 pixels.
// Far along a large photo, that centre is off by over 0.0001 of a pixel.
func (s *sampler) singleRuler(i int) (center, stretch float32) {
	pitch := float32(s.pitch)
	return float32(exact.MulAdd(float64(i)+0.5, float64(pitch), s.start)), max(pitch, 1)
}

// singleSupport is [sampler.support] for torch's filter of float32 pixels.
func (s *sampler) singleSupport(i int) (lo, hi int) {
	if s.copies() {
		return s.exactSupport(i)
	}
	center, stretch := s.singleRuler(i)
	reach := float32(float32(filterRadius[s.filter]) * stretch)
	return s.inside(int(float64(center-reach)+0.5), int(float64(center+reach)+0.5))
}

// singleWeights is [sampler.normalWeights] for torch's filter of float32 pixels.
func (s *sampler) singleWeights(weights []float32, i, lo int) {
	center, stretch := s.singleRuler(i)
	var sum float32
	for k := range weights {
		distance := float32(math.Abs(float64(float32(lo+k)-center)+0.5) * float64(1/stretch))
		if s.filter == Bilinear {
			weights[k] = 1 - upTo(1, distance)
		} else {
			weights[k] = fusedCubic(upTo(2, distance))
		}
		sum += weights[k]
	}
	for k := range weights {
		weights[k] /= sum
	}
}

// runningPosition returns where Pillow's nearest filter has output i, which it reaches by adding up pitches.
func (r *ruler) runningPosition(i int) float64 {
	at := r.position(0)
	for range i {
		at += r.pitch
	}
	return at
}
