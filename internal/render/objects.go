package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// objects holds a sample's boxes on their way through the stages, with what belongs to each.
type objects struct {
	boxes  []object
	joints []joint
	pairs  [][2]int // the joints that a mirror swaps
	extras [][]byte
	masks  boxMasks
	order  []int
}

type object struct {
	rect       sample.Rect
	label      int32
	visibility float64 // the share of it that no stage has cut off
}

type joint struct {
	sample.Point
	visibility float32
}

// edgeSlack is how far outside the image rounding may put a joint that lies on its edge, in pixels.
const edgeSlack = 1e-3

// within returns j, or nothing if it cannot be seen in an image of the given size.
func (j joint) within(size raster.Size) joint {
	inside := sample.Point{Y: min(max(j.Y, 0), float64(size.H)), X: min(max(j.X, 0), float64(size.W))}
	if j.visibility > 0 && max(math.Abs(float64(j.Y)-inside.Y), math.Abs(float64(j.X)-inside.X)) <= edgeSlack {
		return joint{inside, j.visibility}
	}
	return joint{}
}

// reset makes room for n boxes.
func (o *objects) reset(x *Boxes, n int) {
	o.boxes, o.joints, o.extras = slice.Resize(o.boxes, n), slice.Resize(o.joints, n*x.Joints), slice.Resize(o.extras, len(x.Extras))
	for e, extra := range x.Extras {
		o.extras[e] = slices.Grow(o.extras[e][:0], max(n*extra.Bytes, 16))[:n*extra.Bytes] // never tiny, so always aligned
	}
}

// follow takes the objects through stages.
func (o *objects) follow(x *Boxes, stages []plan.Stage) {
	for i := range stages {
		if s := &stages[i]; s.Moves() && len(o.boxes) > 0 {
			forward := s.Forward()
			o.move(x, &forward, s.Size)
		}
	}
}

// move maps the objects into an image of the given size.
func (o *objects) move(x *Boxes, forward *plan.Forward, size raster.Size) {
	for i := range o.boxes {
		if box := &o.boxes[i]; box.rect.Area() > 0 {
			whole := forward.Bounds(box.rect)
			box.rect = whole.Clip(size)
			box.visibility *= box.rect.Area() / whole.Area()
		}
	}
	for i, j := range o.joints {
		var near bool
		if j.Point, near = forward.Point(j.Point); !near {
			j.visibility = 0
		}
		o.joints[i] = j.within(size)
	}
	if x.Joints > 0 && forward.Mirrors() {
		for joints := range slices.Chunk(o.joints, x.Joints) {
			for _, pair := range o.pairs {
				joints[pair[0]], joints[pair[1]] = joints[pair[1]], joints[pair[0]]
			}
		}
	}
}

// take adds another sample's objects.
func (o *objects) take(other *objects) {
	o.boxes, o.joints = append(o.boxes, other.boxes...), append(o.joints, other.joints...)
	for e := range o.extras {
		o.extras[e] = append(o.extras[e], other.extras[e]...)
	}
}

// copyFrom makes o another's objects.
func (o *objects) copyFrom(other *objects) {
	o.boxes, o.joints, o.pairs = o.boxes[:0], o.joints[:0], other.pairs
	o.extras = slice.Resize(o.extras, len(other.extras))
	for e := range o.extras {
		o.extras[e] = o.extras[e][:0]
	}
	o.take(other)
	o.masks.copyFrom(&other.masks)
}

// minSide is the least height and width of a box that is not empty. Less is rounding error.
const minSide = 1e-6

// keeps reports whether enough of a box is left.
func (x *Boxes) keeps(box *object) bool {
	h, w := box.rect.Bottom-box.rect.Top, box.rect.Right-box.rect.Left
	thick, long := min(h, w), max(h, w)
	return thick > minSide && thick >= x.MinSide-minSide && box.visibility >= x.MinVisibility-1e-9 && (x.MaxAspect == 0 || long/thick <= x.MaxAspect)
}

// survivors returns the boxes to keep, in order, and how many more there were.
func (o *objects) survivors(x *Boxes) (kept []int, lost int) {
	most := x.Max
	o.order = o.order[:0]
	for i := range o.boxes {
		if x.keeps(&o.boxes[i]) {
			o.order = append(o.order, i)
		}
	}
	if lost = len(o.order) - most; lost <= 0 {
		return o.order, 0
	}
	slices.SortFunc(o.order, func(a, b int) int {
		return cmp.Or(cmp.Compare(o.boxes[b].rect.Area(), o.boxes[a].rect.Area()), a-b)
	})
	slices.SortFunc(o.order[:most], cmp.Compare)
	return o.order[:most], lost
}
