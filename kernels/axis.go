package kernels

import (
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/raster"
)

// An Axis is one direction of a [Resize]. In order: the source is mirrored if
// asked, the span is resized to Dst pixels, a run of those is kept, and the run is
// mirrored if asked.
type Axis struct {
	Src          int // the source's length; taps beyond it are dropped
	MirrorSrc    bool
	From, To     float64 // the span, inside [0, Src]; both zero for all of it
	Overhang     bool    // the span may leave the source, whose end pixels go on; for native Bilinear and Nearest
	Dst          int
	First, Count int // the run
	MirrorDst    bool
}

func (a *Axis) validate() error {
	beyond := 0.0
	if a.Overhang {
		beyond = raster.MaxSide / 2
	}
	switch {
	case a.Src < 1 || a.Dst < 1 || max(a.Src, a.Dst) > raster.MaxSide:
		return fmt.Errorf("cannot resize %d pixels to %d", a.Src, a.Dst)
	case a.First < 0 || a.Count < 1 || a.Count > a.Dst-a.First:
		return fmt.Errorf("cannot keep %d of %d pixels from %d on", a.Count, a.Dst, a.First)
	case !a.whole() && !(a.From >= -beyond && a.From < a.To && a.To <= float64(a.Src)+beyond):
		return fmt.Errorf("the span from %v to %v is not a part of %d pixels", a.From, a.To, a.Src)
	}
	return nil
}

// output returns which of the Dst pixels is stored ith.
func (a *Axis) output(i int) int {
	if a.MirrorDst {
		return a.First + a.Count - 1 - i
	}
	return a.First + i
}

// inside returns the part of [lo, hi) that lies in the source, or else the pixel next to it.
func (a *Axis) inside(lo, hi int) (int, int) {
	lo = min(max(lo, 0), a.Src-1)
	return lo, max(min(hi, a.Src), lo+1)
}

func (a *Axis) whole() bool { return a.From == 0 && (a.To == 0 || a.To == float64(a.Src)) }

// Positions along an axis are in Q40, with pixel i's centre at i. The longest
// axis then needs 60 bits, and drifts by under 2^-20 of a pixel.
const (
	positionBits = 40
	onePixel     = int64(1) << positionBits
)

// A sampler computes which source pixels each output pixel of an axis draws on, before any mirror.
type sampler struct {
	Axis
	filter       Filter
	alignCorners bool
	origin, step int64 // output i is centred on origin + i*step
	scale        int64 // how much the filter is widened
	radius       int64
	packed       bool // the source holds only the pixels that are drawn on

	// A library's arithmetic has a ruler for its taps. The step and the radius only size buffers and choose passes.
	arithmetic Arithmetic
	ruler
}

func (r *Resize) sampler(a Axis) sampler {
	s := sampler{Axis: a, filter: r.Filter, alignCorners: r.AlignCorners, scale: onePixel, arithmetic: r.Arithmetic}
	from, length := int64(0), int64(a.Src)*onePixel
	if !a.whole() {
		from = int64(a.From * float64(onePixel))
		length = max(int64(a.To*float64(onePixel))-from, 1)
	}
	switch {
	case !r.AlignCorners:
		s.step = length / int64(a.Dst)
		s.origin = from + (s.step-onePixel)/2
	case a.Dst > 1:
		s.origin, s.step = from, max(length-onePixel, 0)/int64(a.Dst-1)
	default:
		s.origin = from
	}
	if r.Antialias {
		s.scale = max(s.step, onePixel)
	}
	s.radius = s.scale * int64(math.Ceil(filterRadius[r.Filter]))
	if r.Filter == Area {
		s.radius = (max(s.step, 2) + onePixel) / 2
	}
	if r.Arithmetic != Native {
		s.ruler = r.ruler(&a)
	}
	return s
}

func (s *sampler) center(i int) int64 { return s.origin + int64(i)*s.step }

// support returns the pixels [lo, hi) that output i draws on: at least one.
func (s *sampler) support(i int) (lo, hi int) {
	switch {
	case s.filter == Nearest:
		lo = s.nearest(i)
		return lo, lo + 1
	case s.arithmetic != Native:
		return s.exactSupport(i)
	}
	return s.around(s.center(i))
}

func (s *sampler) around(center int64) (lo, hi int) {
	return s.inside(int((center-s.radius)>>positionBits)+1, int((center+s.radius+onePixel-1)>>positionBits))
}

// nearest returns the pixel under the centre of output i. A whole axis is solved
// in integers, because a centre often falls exactly between two pixels.
func (s *sampler) nearest(i int) int {
	src, dst := int64(s.Src), int64(s.Dst)
	switch {
	case s.arithmetic == Pillow:
		return min(int(s.runningPosition(i)), s.Src-1)
	case s.arithmetic == Torch:
		center, _ := s.singleRuler(i)
		return min(int(center), s.Src-1)
	case !s.whole():
		return min(max(int((s.center(i)+onePixel/2)>>positionBits), 0), s.Src-1)
	case s.alignCorners:
		return int((2*int64(i)*(src-1) + dst - 1) / max(2*(dst-1), 1))
	}
	return int((2*int64(i) + 1) * src / (2 * dst))
}

// window returns the pixels [lo, hi) that the run draws on, before any mirror.
func (s *sampler) window() (lo, hi int) {
	lo, _ = s.support(s.First)
	_, hi = s.support(s.First + s.Count - 1)
	if s.arithmetic == Torch && s.filter != Nearest { // the window serves either type of pixel
		first, _ := s.singleSupport(s.First)
		_, end := s.singleSupport(s.First + s.Count - 1)
		return min(lo, first), max(hi, end)
	}
	return lo, hi
}

// maxTaps bounds the number of pixels that one output draws on.
func (s *sampler) maxTaps() int {
	if s.arithmetic != Native {
		return min(int(2*s.reach+1.5), s.Src) // with room for positions that are rounded to float32
	}
	return min(int((s.radius+onePixel/2-1)>>(positionBits-1)), s.Src)
}

// weigh fills weights with an output's, and returns their sum. offset is the first tap's, from the centre.
func (s *sampler) weigh(weights []float64, offset int64) (sum float64) {
	if len(weights) == 1 {
		weights[0] = 1
		return 1
	}
	unit := 1 / float64(s.scale)
	for k := range weights {
		distance := abs(offset + int64(k)*onePixel)
		x := float64(float64(distance) * unit)
		switch s.filter {
		case Bicubic:
			weights[k] = cubic(x)
		case Lanczos3:
			weights[k] = lanczos3(x)
		case Area:
			weights[k] = float64(max(min(s.radius-distance, s.step, onePixel), 1))
		default:
			weights[k] = 1 - x
		}
		sum += weights[k]
	}
	return sum
}

// A Filter weighs source pixels by their distance from an output's centre.
type Filter uint8

// The filters, as TensorFlow defines them. The last two are Pillow's.
const (
	Bilinear Filter = iota
	Nearest
	Bicubic // Keys's, with a = -0.5
	Lanczos3
	Area // the mean of what the output covers
	Box  // the mean of the pixels whose centres it covers
	Hamming
)

var (
	filterNames  = [...]string{Bilinear: "bilinear", Nearest: "nearest", Bicubic: "bicubic", Lanczos3: "lanczos3", Area: "area", Box: "box", Hamming: "hamming"}
	filterRadius = [...]float64{Bilinear: 1, Nearest: 1, Bicubic: 2, Lanczos3: 3, Area: 1, Box: 0.5, Hamming: 1}
)

// String returns the filter's name.
func (f Filter) String() string {
	if int(f) >= len(filterNames) {
		return fmt.Sprintf("Filter(%d)", uint8(f))
	}
	return filterNames[f]
}

// cubic and lanczos3 return the weight at a distance within their radius.
func cubic(x float64) float64 {
	t := &cubicTerms[min(int(x), 1)] // a branch would be mispredicted
	return float64((float64((float64(t[0]*x)+t[1])*x)+t[2])*x) + t[3]
}

var cubicTerms = [2][4]float64{{1.5, -2.5, 0, 1}, {-0.5, 2.5, -4, 2}}

func lanczos3(x float64) float64 {
	if x < 1e-6 {
		return 1
	}
	// sin 3a = sin a * (3 - 4 sin² a)
	sin, _ := exact.SinCos(float64(60 * x))
	return sin * sin * exact.MulAdd(-4*sin, sin, 3) / (x * x * (math.Pi * math.Pi / 3))
}

func abs[T int | int32 | int64](v T) T { return max(v, -v) }
