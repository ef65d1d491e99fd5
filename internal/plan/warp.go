package plan

import (
	"errors"
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// WarpTo is [Plan.Warp] to another size. It first crops to what the output shows, so that no more is read.
func (p *Plan) WarpTo(size raster.Size, back Matrix, how Sampling) error {
	// A matrix and its multiples are one map. This one has the output's centre before the horizon.
	w := back.depth(sample.Point{Y: float64(size.H) / 2, X: float64(size.W) / 2})
	for i := range back {
		for j, limit := range [...]float64{maxZoom, maxZoom, maxZoom * maxZoom} {
			if back[i][j] /= w; !(math.Abs(back[i][j]) <= limit) {
				return errors.New("the warp shrinks by over 100,000, shows nothing near the image, or has its centre on the horizon")
			}
		}
	}
	if seen := p.seenBy(&back, size, how.Fill); seen != p.Size.Bounds() {
		p.Window(seen.Min.Y, seen.Min.X, SizeOf(seen), nil)
		shift := ScaleAndShift(1, 1, -float64(seen.Min.X), -float64(seen.Min.Y))
		back = shift.Times(&back)
	}
	p.add(WarpStage, size, back).Sampling = how
	return nil
}

const maxZoom = 1e5

// seenBy returns the part of the image that has every tap of a warp.
func (p *Plan) seenBy(back *Matrix, size raster.Size, fill kernels.Fill) image.Rectangle {
	const reach = 2 // of the taps, and of rounding
	r := back.Bounds(sample.Whole(size))
	if r == (sample.Rect{}) || (fill == kernels.Reflect || fill == kernels.Wrap) && !p.holds(r, reach) {
		return p.Size.Bounds()
	}
	along := func(from, to float64, side int) (lo, hi int) {
		first := min(max(math.Floor(from)-reach, 0), float64(side-1))
		return int(first), int(min(max(math.Ceil(to)+reach, first+1), float64(side)))
	}
	top, bottom := along(r.Top, r.Bottom, p.Size.H)
	left, right := along(r.Left, r.Right, p.Size.W)
	return image.Rect(left, top, right, bottom)
}

// holds reports whether a rectangle lies in the image, with a margin.
func (p *Plan) holds(r sample.Rect, margin float64) bool {
	return min(r.Top, r.Left, float64(p.Size.H)-r.Bottom, float64(p.Size.W)-r.Right) >= margin
}

// Subsamples returns how many samples a warp of an image takes for each output, down and across, so that they lie
// no more than a pixel apart. It takes fewer where all would be many times the image's pixels, most of them fill.
func (s *Stage) Subsamples(image raster.Size) raster.Size {
	if !s.Sampling.Antialias || s.Sampling.Filter == kernels.Nearest {
		return raster.Size{H: 1, W: 1}
	}
	var steps [2]float64 // the longest in the image, for one across and one down the output
	for i := range 4 {
		corner := sample.Point{Y: float64(i / 2 * s.Size.H), X: float64(i % 2 * s.Size.W)}
		for axis := range steps {
			steps[axis] = max(steps[axis], s.Back.stretch(corner, axis))
		}
	}
	const slack = 0.05 // so that a scale of about 1 stays one sample
	count := func(step float64, side int) int {
		return int(max(min(math.Ceil(step-slack), float64(raster.MaxSide/side)), 1))
	}
	n := raster.Size{H: count(steps[1], s.Size.H), W: count(steps[0], s.Size.W)}
	for most := 4 + 8*sample.Whole(image).Area()/sample.Whole(s.Size).Area(); sample.Whole(n).Area() > math.Floor(most); {
		if n.H > n.W {
			n.H -= (n.H + 7) / 8
		} else {
			n.W -= (n.W + 7) / 8
		}
	}
	return n
}

// depth returns the w that a point is mapped to.
func (m *Matrix) depth(p sample.Point) float64 {
	return exact.MulAdd(m[2][0], p.X, exact.MulAdd(m[2][1], p.Y, m[2][2]))
}

// stretch returns by how much m lengthens a step from a point: across for axis 0, and down for 1. Past the horizon it is infinite.
func (m *Matrix) stretch(p sample.Point, axis int) float64 {
	to, near := m.Point(p)
	if !near {
		return math.Inf(1)
	}
	x, y := exact.MulAdd(-to.X, m[2][axis], m[0][axis]), exact.MulAdd(-to.Y, m[2][axis], m[1][axis])
	return math.Sqrt(exact.MulAdd(x, x, y*y)) / m.depth(p)
}
