package augment

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// CropAndResize resizes a part of the image whose edges may be fractions of a pixel. The filter sees the pixels
// around that part too. Where the part leaves the image it is filled. One that is empty, or misses the image, is an error.
type CropAndResize struct {
	Box  Arg[Rect]
	Size Arg[raster.Size]

	Format     BoxFormat // what Box's four numbers are; YXYX, a Rect's own order, if unset
	Normalized bool      // they go from 0 to 1 across the image

	Margin     Arg[float64] // the share of the box's height and width that is added on each side
	KeepAspect bool         // widen or heighten the box about its centre, so that nothing is stretched

	Fill  Fill // constant if unset
	Value []float64

	Method       Method
	Antialias    Arg[bool] // a constant; true if unset
	AlignCorners bool
	Clip         bool
	Arithmetic   Arithmetic
}

func (CropAndResize) name() string { return "crop_and_resize" }

func (op CropAndResize) build(b *builder) plan.Func {
	op.checkOneBox(b)
	how := newSampling(b, op.Method, op.Antialias, op.AlignCorners, op.Clip, op.Arithmetic)
	outside := newWarping(b, MethodNearest, cmp.Or(op.Fill, FillConstant), op.Value)
	format := choose(b, "format", cmp.Or(op.Format, YXYX), sample.BoxFormats...)
	edges := func(r Rect) Rect { return sample.RectOf([4]float64{r.Top, r.Left, r.Bottom, r.Right}, format) }
	boxes := bind(b, "box", op.Box, func(r Rect) error { return sample.CheckRect(edges(r)) })
	margins, sizes := bind(b, "margin", op.Margin.Or(0), between(0.0, 100)), outputSize(b, op.Size)
	return func(p *plan.Plan) error {
		given, size := edges(boxes.get(p)), sizes.get(p)
		if op.Normalized {
			toPixels := plan.ScaleAndShift(float64(p.Size.W), float64(p.Size.H), 0, 0)
			given = toPixels.Bounds(given)
		}
		box := grown(given, margins.get(p), op.KeepAspect, size)
		if box.Clip(p.Size).Area() == 0 {
			return fmt.Errorf("the box %+v is empty or misses the image, whose size is %v", given, p.Size)
		}
		spanning, box := how, withoutOvershoot(box, p.Size)
		if spanning.Span = box; box != box.Clip(p.Size) {
			canvas, err := canvasFor(box, size, p.Size)
			if err == nil {
				err = extend(p, canvas, outside)
			}
			if err != nil {
				return err
			}
			y, x := float64(canvas.Min.Y), float64(canvas.Min.X)
			spanning.Span = Rect{Top: box.Top - y, Left: box.Left - x, Bottom: box.Bottom - y, Right: box.Right - x}
		}
		p.Resize(size, spanning)
		return nil
	}
}

// grown returns a box with its margin, and if asked with a size's aspect ratio.
func grown(box Rect, margin float64, keepAspect bool, size raster.Size) Rect {
	h, w := box.Bottom-box.Top, box.Right-box.Left
	y, x := float64(h*margin), float64(w*margin)
	if keepAspect {
		zoom := float64(exact.MulAdd(2, margin, 1) * max(h/float64(size.H), w/float64(size.W)))
		y, x = float64(exact.MulAdd(zoom, float64(size.H), -h)/2), float64(exact.MulAdd(zoom, float64(size.W), -w)/2)
	}
	return Rect{Top: box.Top - y, Left: box.Left - x, Bottom: box.Bottom + y, Right: box.Right + x}
}

// withoutOvershoot clips a box that passes the image's edges only by rounding, as one of float32 may.
func withoutOvershoot(box Rect, s raster.Size) Rect {
	if part := box.Clip(s); max(part.Top-box.Top, part.Left-box.Left, box.Bottom-part.Bottom, box.Right-part.Right) <= 0.01 {
		return part
	}
	return box
}

// canvasFor returns the pixels that a resize of a box draws on. They leave the image only where the box does.
func canvasFor(box Rect, size, s raster.Size) (image.Rectangle, error) {
	if most := float64(max(4*s.H, 4*s.W, 4096)); max(box.Bottom-box.Top, box.Right-box.Left) > most {
		return image.Rectangle{}, fmt.Errorf("the box %+v is over %v pixels long, which is too much for an image of size %v", box, most, s)
	}
	along := func(from, to float64, outputs, side int) (lo, hi int) {
		reach := math.Ceil(3*max((to-from)/float64(outputs), 1)) + 1 // of the widest filter
		return int(max(math.Floor(from)-reach, min(math.Floor(from), 0))), int(min(math.Ceil(to)+reach, max(math.Ceil(to), float64(side))))
	}
	top, bottom := along(box.Top, box.Bottom, size.H, s.H)
	left, right := along(box.Left, box.Right, size.W, s.W)
	canvas := image.Rect(left, top, right, bottom)
	return canvas, plan.SizeOf(canvas).Validate()
}

// extend keeps a part of the image that leaves it, and fills the rest.
func extend(p *plan.Plan, part image.Rectangle, how plan.Sampling) error {
	size := plan.SizeOf(part)
	if n := (plan.Shape{Size: size, Channels: p.Channels, DType: p.DType}).Bytes(); n > raster.MaxBytes {
		return fmt.Errorf("the box takes %d bytes, over the limit of %d", n, int64(raster.MaxBytes))
	}
	if how.Fill == kernels.Constant {
		p.Window(part.Min.Y, part.Min.X, size, how.Paint)
		return nil
	}
	return p.WarpTo(size, plan.ScaleAndShift(1, 1, float64(part.Min.X), float64(part.Min.Y)), how)
}
