package kernels

import (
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

// exactWeights fills weights with those of output i, whose first tap is the pixel lo, and returns the largest.
func (s *sampler) exactWeights(weights []float64, i, lo int) (largest float64) {
	center, sum := s.position(i), 0.0
	for k := range weights {
		x := float64((float64(lo+k) - center + 0.5) * s.squeeze)
		var weight float64
		switch distance := math.Abs(x); {
		case s.filter == Bicubic && distance < 2 && s.arithmetic == Torch:
			weight = fusedCubic(distance)
		case s.filter == Bicubic && distance < 2:
			weight = cubic(distance)
		case s.filter == Bilinear && distance < 1:
			weight = 1 - distance
		case s.filter == Lanczos3 && distance < 3:
			weight = lanczos3(distance)
		case s.filter == Hamming && distance < 1:
			weight = hamming(distance)
		case s.filter == Box && -0.5 < x && x <= 0.5:
			weight = 1
		}
		weights[k], sum = weight, sum+weight
	}
	if sum == 0 {
		return 0
	}
	for k := range weights {
		weights[k] /= sum
		if weights[k] > largest {
			largest = weights[k]
		}
	}
	return largest
}

// fusedCubic is [cubic] as torch's compiler has it.
func fusedCubic[T float32 | float64](x T) T {
	t, v := &cubicTerms[int(x)&1], float64(x)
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

// singleWeights is [sampler.exactWeights] for torch's filter of float32 pixels.
func (s *sampler) singleWeights(weights []float32, i, lo int) {
	center, stretch := s.singleRuler(i)
	var sum float32
	for k := range weights {
		distance := float32(math.Abs(float64(float32(lo+k)-center)+0.5) * float64(1/stretch))
		switch {
		case s.filter == Bilinear:
			weights[k] = max(1-distance, 0)
		case distance < 2:
			weights[k] = fusedCubic(distance)
		default:
			weights[k] = 0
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
