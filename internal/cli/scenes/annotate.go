package scenes

import (
	"image"
	"slices"
)

// Classes names the labels of the scenes' objects.
var Classes = []string{"balloon", "boat", "lighthouse", "sign"}

// An object is a thing in a scene that a model could be taught to find.
type object struct {
	label     int
	stencil   *image.Alpha
	keypoints []float32
}

// mark starts an object, and returns the frame to draw it in. The keypoints are x, y, x, y, ...
func (l landscape) mark(f frame, class string, keypoints ...float64) frame {
	f.stencil = image.NewAlpha(f.Rect)
	o := object{label: slices.Index(Classes, class), stencil: f.stencil}
	for xy := range slices.Chunk(keypoints, 2) {
		const visible = 2
		p := f.at(xy[0], xy[1], 1)
		o.keypoints = append(o.keypoints, float32(p.x), float32(p.y), visible)
	}
	*l.objects = append(*l.objects, o)
	return f
}

// An Annotated is a scene's pixels and targets, as packed arrays.
type Annotated struct {
	RGB       []byte
	Mask      []byte   // an object's label plus one, or 0
	BoxMasks  [][]byte // each object's own: 1 on it, even where another covers it
	Labels    []int32
	Boxes     []float32 // each object's left, top, right and bottom
	Keypoints []float32 // the x, y and visibility of each object's top, left and right
}

// Annotate draws the scene and its targets.
func (s Scene) Annotate() (Annotated, error) {
	l, err := s.draw()
	a := Annotated{Mask: make([]byte, s.Width*s.Height)}
	for pixel := range slices.Chunk(l.Pix, 4) {
		a.RGB = append(a.RGB, pixel[:3]...)
	}
	for _, o := range *l.objects {
		var box image.Rectangle
		own := make([]byte, len(a.Mask))
		for i, cover := range o.stencil.Pix {
			if x, y := i%s.Width, i/s.Width; cover >= 128 {
				a.Mask[i], own[i], box = byte(o.label+1), 1, box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		a.BoxMasks = append(a.BoxMasks, own)
		a.Labels, a.Keypoints = append(a.Labels, int32(o.label)), append(a.Keypoints, o.keypoints...)
		a.Boxes = append(a.Boxes, float32(box.Min.X), float32(box.Min.Y), float32(box.Max.X), float32(box.Max.Y))
	}
	return a, err
}
