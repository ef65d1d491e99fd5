package unwarp

import (
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// resize undoes scales, shifts and flips, and if transposed a swap of the axes too.
func (w *worker) resize(transposed bool) error {
	t, turn := &w.Transform, raster.Orientation{Transpose: transposed}
	scaleX, scaleY := t[0][0], t[1][1]
	if transposed {
		scaleX, scaleY = t[0][1], t[1][0]
	}
	input, cells := turn.Apply(w.Input), turn.Apply(w.Src.Size)
	x := newAxis(scaleX/t[2][2], t[0][2]/t[2][2], input.W, cells.W, w.Dst.W)
	y := newAxis(scaleY/t[2][2], t[1][2]/t[2][2], input.H, cells.H, w.Dst.H)
	w.seen = slice.Resize(w.seen, w.Dst.H)
	clear(w.seen)
	for row := y.seen.from; row < y.seen.to; row++ {
		w.seen[row] = x.seen
	}
	r := kernels.Resize{X: x.Axis, Y: y.Axis, Antialias: true}
	if w.nearest() {
		r.Filter, r.Antialias = kernels.Nearest, false
	}
	seen, reads := image.Rect(x.seen.from, y.seen.from, x.seen.to, y.seen.to), r.Reads().Add(image.Pt(x.content, y.content))
	for i := range w.Planes {
		dst, src := plane(&w.Dst, i), plane(&w.Src, i)
		if w.fillUnseen(&dst); seen.Empty() {
			continue
		}
		if transposed {
			turned := w.scratchLike(cells)
			if err := w.Orient(kernels.Into(&turned), &src, turn); err != nil {
				return err
			}
			src = turned
		}
		src = src.Crop(reads)
		if err := w.Resize(kernels.Into(&dst).Crop(seen), &src, r); err != nil {
			return err
		}
	}
	return nil
}

// An axis resizes the content to the pixels that were seen.
type axis struct {
	kernels.Axis
	content int // its first cell
	seen    span
}

// newAxis takes a scale and a shift from the input to the source, and three lengths.
func newAxis(scale, shift float64, input, cells, source int) (a axis) {
	// edge returns where a position in the source lies in the prediction. A batch has transforms
	// in float32, so what misses a whole pixel of the input by a rounding is taken to be on it.
	edge := func(at float64) float64 {
		x := (at - shift) / scale
		if whole := math.Round(x); math.Abs(x-whole) <= (math.Abs(x)+math.Abs(shift/scale)+1)/(1<<22) {
			x = whole
		}
		return x * float64(cells) / float64(input)
	}
	lo, hi := edge(0), edge(float64(source))
	lo, hi = min(lo, hi), max(lo, hi)
	step := (hi - lo) / float64(source)
	if step == 0 { // the source is less than a rounding wide
		hi, step = lo+0x1p-20, 0x1p-20/float64(source)
	}
	a.seen = span{firstFrom(-lo/step, source), firstFrom((float64(cells)-lo)/step, source)}
	if a.seen.from == a.seen.to {
		return axis{}
	}
	from, to := exact.MulAdd(float64(a.seen.from), step, lo), exact.MulAdd(float64(a.seen.to-source), step, hi)

	// A centre on the very edge is not content. A source that lies between two centres has one cell.
	first, end := cells-firstFrom(float64(cells)-lo, cells), firstFrom(hi, cells)
	if end <= first {
		first = firstFrom((from+to)/2-0.5, cells-1)
		end = first + 1
	}
	n := a.seen.to - a.seen.from
	a.content = first
	a.Axis = kernels.Axis{Src: end - first, From: from - float64(first), To: to - float64(first), Overhang: true, Dst: n, Count: n, MirrorDst: scale < 0}
	if a.MirrorDst {
		a.seen = span{source - a.seen.to, source - a.seen.from}
	}
	return a
}
