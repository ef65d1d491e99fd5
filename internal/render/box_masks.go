package render

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// Objects' masks do not go through the stages one by one. They stay as the sample gave them while a trail of
// matrices grows, and each that gets a slot is then sampled once, by a warp along the whole trail.
//
// A trail cannot cross a mix, after which the sample's memory is a partner's, nor a stage that is not
// linear. There each mask is baked into a bitmap around its box, and a new trail starts from those.

// boxMasks are the masks of a list of objects.
type boxMasks struct {
	all   []boxMask // empty unless they are declared
	trail []link
	size  raster.Size // of the image at the trail's end
}

// A link is a linear stage on a trail.
type link struct {
	back plan.Matrix
	size raster.Size // that it leaves
}

// A boxMask is one object's pixels, at the start of the trail.
type boxMask struct {
	sample.BoxMask                 // zero once it is baked
	id             int             // unless 0, Pixels are the bytes of ids, and this is the object's
	frame          image.Rectangle // outside which it has no pixels
	offset         int             // of a baked bitmap, which covers the frame, in [maskTools.baked]
	known          bool            // the object has a mask
}

func (m *boxMask) isBaked() bool { return m.Pixels == nil && m.Outline == nil }

// maxBakedBytes bounds the bitmaps of one sample's objects.
const maxBakedBytes = 1 << 30

// loadBoxMasks gives the open sample's objects their masks.
func (w *Worker) loadBoxMasks(s *sample.Sample) error {
	masks, size := &w.objects.masks, w.inputs[0].upright()
	masks.all, masks.trail, masks.size, w.baked = masks.all[:0], masks.trail[:0], size, w.baked[:0]
	if x := w.output.Boxes; x == nil || x.MaskSize == 0 {
		return nil
	}
	if len(s.BoxMasks) == 0 && s.Instances != 0 {
		ids, err := w.instanceIDs(s)
		for i := range s.Boxes {
			masks.all = append(masks.all, boxMask{BoxMask: sample.BoxMask{Pixels: ids}, id: i + 1, frame: size.Bounds(), known: true})
		}
		return sample.InField("mask", err)
	}
	if len(s.BoxMasks) != len(s.Boxes) {
		return fmt.Errorf("box_masks: there are %d for %d boxes", len(s.BoxMasks), len(s.Boxes))
	}
	for i, given := range s.BoxMasks {
		if err := w.checkPixels(given.Pixels); err != nil {
			return fmt.Errorf("box_masks[%d]: %w", i, err)
		}
		m := boxMask{BoxMask: given}
		if m.known = !m.isBaked(); m.known {
			m.frame = size.Bounds()
		}
		masks.all = append(masks.all, m)
	}
	return nil
}

func (w *Worker) checkPixels(mask *raster.Image) error {
	if mask == nil {
		return nil
	}
	if mask.Channels != 1 || mask.DType != raster.Uint8 {
		return fmt.Errorf("must be one channel of uint8, not %d of %v", mask.Channels, mask.DType)
	}
	return cmp.Or(mask.Validate(), checkTargetSize(mask.Size, &w.inputs[0]))
}

// instanceIDs returns the bytes of the ids in a mask that numbers the objects.
func (w *Worker) instanceIDs(s *sample.Sample) (*raster.Image, error) {
	last := len(w.inputs) - 1
	m := w.program.Layers[last].Mask
	if m == nil {
		in, err := w.openMask(new(Mask), s)
		if err == nil {
			err = checkTargetSize(in.upright(), &w.inputs[0])
		}
		return &w.maskView, err
	}
	if !m.remaps {
		return &w.maskView, nil
	}
	in, _, err := w.convertMask(m, w.inputs[last], nil)
	if err != nil {
		return nil, err
	}
	converted := in.source.(*raster.Image) // which the mask's own layer will overwrite
	w.convertedIDs, *converted = *converted, w.convertedIDs
	return &w.convertedIDs, nil
}

// copyFrom makes b another's masks. Baked bitmaps never change, so the two share them.
func (b *boxMasks) copyFrom(other *boxMasks) {
	b.all, b.trail, b.size = append(b.all[:0], other.all...), append(b.trail[:0], other.trail...), other.size
}

// moveObjects takes the objects and their masks through stages.
func (w *Worker) moveObjects(stages []plan.Stage) error {
	x, masks := w.output.Boxes, &w.objects.masks
	if x.MaskSize == 0 {
		w.objects.follow(x, stages)
		return nil
	}
	for i := range stages {
		s := &stages[i]
		switch {
		case !s.Moves():
			continue
		case s.Linear():
			w.objects.follow(x, stages[i:i+1])
			masks.trail = append(masks.trail, link{s.Back, s.Size})
		default:
			if err := w.bakeMasks(); err != nil {
				return err
			}
			w.objects.follow(x, stages[i:i+1])
			if err := w.bendMasks(s); err != nil {
				return err
			}
		}
		masks.size = s.Size
	}
	return nil
}

// around returns the pixels that a bilinear sampler reads within a rectangle.
func around(r sample.Rect, within image.Rectangle) image.Rectangle {
	if !(r.Area() > 0) {
		return image.Rectangle{}
	}
	clamp := func(v float64, lo, hi int) int { return int(min(max(v, float64(lo)), float64(hi))) }
	return image.Rect(
		clamp(math.Floor(r.Left)-1, within.Min.X, within.Max.X), clamp(math.Floor(r.Top)-1, within.Min.Y, within.Max.Y),
		clamp(math.Ceil(r.Right)+1, within.Min.X, within.Max.X), clamp(math.Ceil(r.Bottom)+1, within.Min.Y, within.Max.Y))
}

// newBaked returns a mask with room for a bitmap, which holds anything.
func (t *maskTools) newBaked(frame image.Rectangle, known bool) (boxMask, error) {
	at, n := len(t.baked), areaOf(plan.SizeOf(frame))
	if int64(at)+n > maxBakedBytes {
		return boxMask{}, fmt.Errorf("box_masks: its boxes cover more than %d pixels in all", maxBakedBytes)
	}
	t.baked = slices.Grow(t.baked, int(n))[:at+int(n)]
	return boxMask{frame: frame, offset: at, known: known}, nil
}

// bitmapOf returns a view of a baked mask. It lasts until another is baked.
func (t *maskTools) bitmapOf(m *boxMask) raster.Image {
	return bitmapIn(t.baked[m.offset:], plan.SizeOf(m.frame))
}

func bitmapIn(pix []byte, size raster.Size) raster.Image {
	return raster.Image{Pix: pix[:size.H*size.W], Size: size, Channels: 1, DType: raster.Uint8, Stride: size.W}
}

// bakeMasks moves the masks to the end of their trail.
func (w *Worker) bakeMasks() error {
	masks := &w.objects.masks
	for i := range masks.all {
		m := &masks.all[i]
		if m.isBaked() && (len(masks.trail) == 0 || m.frame.Empty()) {
			continue
		}
		baked, err := w.newBaked(around(w.objects.boxes[i].rect, masks.size.Bounds()), m.known)
		if corner := baked.frame.Min; err == nil && !baked.frame.Empty() {
			w.bitmap = w.bitmapOf(&baked)
			err = w.sampleMask(&w.bitmap, i, plan.ScaleAndShift(1, 1, float64(corner.X), float64(corner.Y)), nil)
		}
		if err != nil {
			return err
		}
		*m = baked
	}
	masks.trail = masks.trail[:0]
	return nil
}

var blankPaint = &plan.Paint{Pixel: []byte{0}}

// bendMasks takes baked masks through a stage that is not linear, as it takes an image. Their boxes are past it.
func (w *Worker) bendMasks(s *plan.Stage) error {
	masks, canvas := &w.objects.masks, &w.canvas
	if err := canvas.Reshape(masks.size, 1, raster.Uint8); err != nil {
		return err
	}
	clear(canvas.Pix)
	w.layerStages = append(w.layerStages[:0], *s, plan.Stage{Kind: plan.WindowStage})
	whole, stages := kernels.Into(canvas), w.layerStages
	stages[0].Sampling = plan.Sampling{Filter: kernels.Bilinear, Fill: kernels.Constant, Paint: blankPaint}
	for i := range masks.all {
		m := &masks.all[i]
		if m.frame.Empty() {
			continue
		}
		bent, err := w.newBaked(around(w.objects.boxes[i].rect, s.Size.Bounds()), m.known)
		if err == nil && !bent.frame.Empty() {
			stages[1].Size, stages[1].Area.Rect, w.bitmap = plan.SizeOf(bent.frame), bent.frame, w.bitmapOf(m)
			src := rawInput(canvas)
			err = cmp.Or(
				w.Kernels.Orient(whole.Crop(m.frame), &w.bitmap, raster.Orientation{}),
				w.render(&destination{image: &w.drawn}, &src, stages),
				w.Kernels.Fill(whole.Crop(m.frame), blankPaint.Pixel))
			copy(w.bitmapOf(&bent).Pix, w.drawn.Pix)
		}
		if err != nil {
			return err
		}
		*m = bent
	}
	return nil
}

// takeBoxMasks adds a partner's baked masks, which land from a point on.
func (w *Worker) takeBoxMasks(other *Worker, at image.Point) {
	for _, m := range other.objects.masks.all {
		m.frame, m.offset = m.frame.Add(at), m.offset+len(w.baked)
		w.objects.masks.all = append(w.objects.masks.all, m)
	}
	w.baked = append(w.baked, other.baked...)
}

// storeBoxMasks writes the masks of the objects that have been given slots.
func (w *Worker) storeBoxMasks(row *batch.Row, x *Boxes) error {
	if x.MaskSize == 0 {
		return nil
	}
	w.binary[0].SetTables(raster.Uint8, 1, halfOrMore)
	row.Blank(x.MasksValid)
	pix, valid, side := row.Bytes(x.Masks), batch.Values[bool](row, x.MasksValid), float64(x.MaskSize)
	for slot, i := range w.kept {
		r := w.objects.boxes[i].rect
		w.bitmap = bitmapIn(pix, raster.Size{H: x.MaskSize, W: x.MaskSize})
		if err := w.sampleMask(&w.bitmap, i, plan.ScaleAndShift((r.Right-r.Left)/side, (r.Bottom-r.Top)/side, r.Left, r.Top), w.binary[:]); err != nil {
			return err
		}
		pix, valid[slot] = pix[len(w.bitmap.Pix):], w.objects.masks.all[i].known
	}
	clear(pix)
	return nil
}
