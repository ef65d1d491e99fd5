package unwarp

import (
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// warp undoes any transform. The kernel's constant fill would be mixed into the edge, so the
// kernel extends the prediction, and the fill comes after.
func (w *worker) warp() error {
	stride := plan.ScaleAndShift(float64(w.Input.W)/float64(w.Src.W), float64(w.Input.H)/float64(w.Src.H), 0, 0)
	toSource := w.Transform.Times(&stride)
	toCells := toSource.Inverse()
	if toSource[2] == [3]float64{0, 0, 1} { // which rounding must not turn into perspective
		toCells[2] = toSource[2]
	}
	w.seen, w.content = inside(w.seen, w.Dst.Size, &toCells, w.Src.Size), inside(w.content, w.Src.Size, &toSource, w.Dst.Size)
	w.findPatches()
	p := kernels.Warp{Matrix: toCells, Nearest: w.nearest(), Fill: kernels.Extend}
	for y, s := range w.seen {
		p.Window = p.Window.Union(image.Rect(s.from, y, s.to, y+1))
	}
	for i := range w.Planes {
		dst, src := plane(&w.Dst, i), plane(&w.Src, i)
		var err error
		switch {
		case p.Window.Empty():
		case !p.Nearest && src.Channels > len(quad{}):
			err = w.warpQuads(&dst, &src, p)
		default:
			if len(w.patches) > 0 {
				patched := w.scratchLike(src.Size)
				copy(patched.Pix, src.Pix)
				w.patch(&patched)
				src = patched
			}
			err = w.Warp(kernels.Into(&dst).Crop(p.Window), &src, p)
		}
		if err != nil {
			return err
		}
		w.fillUnseen(&dst)
	}
	return nil
}

// inside returns, for each row of one image, the pixels whose centres m takes into another.
func inside(spans []span, size raster.Size, m *plan.Matrix, other raster.Size) []span {
	// Each edge of the other is a line here, and ax + by + c is positive on its inner side.
	edges := [4][3]float64{m[0], m[1]}
	for i, w := range m[2] {
		edges[2][i], edges[3][i] = exact.MulAdd(float64(other.W), w, -m[0][i]), exact.MulAdd(float64(other.H), w, -m[1][i])
	}
	spans = slice.Resize(spans, size.H)
	for y := range spans {
		s := span{0, size.W}
		for _, e := range edges {
			switch a, rest := e[0], exact.MulAdd(e[1], float64(y)+0.5, e[2]); {
			case a > 0:
				s.from = max(s.from, firstFrom(-rest/a, size.W))
			case a < 0:
				s.to = min(s.to, firstFrom(-rest/a, size.W))
			case rest < 0:
				s.to = 0
			}
		}
		if spans[y] = s; s.to <= s.from {
			spans[y] = span{}
		}
	}
	return spans
}

// A patch gives a cell of padding the value of a cell of content. Both count from the first.
type patch struct{ padding, content int }

// reach is how many cells from the content a tap may fall: one along an edge, and more at a corner.
const reach = 4

// findPatches lists the padding that is within reach of content.
func (w *worker) findPatches() {
	w.patches = w.patches[:0]
	for y, own := range w.content {
		near := span{w.Src.W, 0}
		for _, s := range w.content[max(y-reach, 0):min(y+reach+1, w.Src.H)] {
			if s.to > s.from {
				near = span{min(near.from, max(s.from-reach, 0)), max(near.to, min(s.to+reach, w.Src.W))}
			}
		}
		for _, padding := range [...]span{{near.from, own.from}, {max(near.from, own.to), near.to}} {
			for x := padding.from; x < padding.to; x++ {
				w.patches = append(w.patches, patch{y*w.Src.W + x, w.nearestContent(x, y)})
			}
		}
	}
}

// nearestContent returns the cell that is nearest to (x, y), in the content of the rows within reach.
func (w *worker) nearestContent(x, y int) (cell int) {
	least := int64(math.MaxInt64)
	for dy := 0; dy <= reach && int64(dy*dy) < least; dy++ {
		for row := y - dy; row <= y+dy; row += max(2*dy, 1) {
			if row < 0 || row >= len(w.content) || w.content[row].to == 0 {
				continue
			}
			column := min(max(x, w.content[row].from), w.content[row].to-1)
			if d := int64(column-x)*int64(column-x) + int64(dy*dy); d < least {
				least, cell = d, row*w.Src.W+column
			}
		}
	}
	return cell
}

// patch covers the padding in a packed copy of the prediction.
func (w *worker) patch(m *raster.Image) {
	n := m.PixelBytes()
	for _, p := range w.patches {
		copy(m.Pix[p.padding*n:][:n], m.Pix[p.content*n:])
	}
}
