package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/format/coco"
	"github.com/fixpix/fixpix/internal/format/npz"
	"github.com/fixpix/fixpix/raster"
)

// boxMasks is the target that has a mask for each box.
const boxMasks = "box_masks"

func (r *request) needsBoxMasks() bool {
	return r.targets != nil && r.wantsBoxes() && r.targets.Boxes.MaskSize > 0
}

func (r *request) wantsBoxMasks() bool {
	return r.needsBoxMasks() || r.targets == nil && r.wantsBoxes() && r.wantsMask()
}

// wantsOutlines reports whether a mask of either kind may be drawn from objects' outlines.
func (r *request) wantsOutlines() bool { return r.wantsMask() || r.wantsBoxMasks() }

// boxMasks returns each object's outline.
func (m outlines) boxMasks() []augment.BoxMask {
	masks := make([]augment.BoxMask, max(len(m.shapes), len(m.polygons)))
	for i := range masks {
		switch {
		case m.isBare(i):
		case m.polygons != nil:
			masks[i].Outline = coco.UnitPolygon(m.polygons[i])
		default:
			masks[i].Outline = &m.shapes[i]
		}
	}
	return masks
}

// readBoxMasks gives a record's boxes their masks, from a file whose ids number them from 1.
func (s *samples) readBoxMasks(ctx context.Context, rec *Record, name string) error {
	if name == "" {
		return errors.New("no mask of objects has its name")
	}
	file, err := s.appendCompanion(ctx, nil, "mask of objects", name)
	if err != nil {
		return err
	}
	ids, err := decode.Mask(file, decode.Options{MaxFileBytes: s.maxFileBytes})
	if err != nil {
		return fmt.Errorf("its mask of objects %s: %w", name, err)
	}
	rec.BoxMasks = outlines{shapes: coco.ShapesOf(ids, len(rec.Boxes))}.boxMasks()
	return nil
}

func setBoxMasks(r *Record, a *npz.Array) error {
	if r.BoxMasks = []augment.BoxMask{}; a.Len() == 0 {
		return nil
	}
	if a.Type == (npz.Type{}) || a.Type.IsText() {
		return errors.New("it does not hold real numbers")
	}
	if len(a.Shape) != 3 {
		return fmt.Errorf("its shape is %v, not [boxes, height, width]", a.Shape)
	}
	pix, size := make([]byte, a.Len()), raster.Size{H: a.Shape[1], W: a.Shape[2]}
	for i, v := range npz.Values[float32](a) {
		if v != 0 && v != 1 && v != 255 {
			return fmt.Errorf("it holds %v, but a box's mask is 0 outside its object, and 1 or 255 inside", v)
		}
		pix[i] = byte(v)
	}
	for mask := range slices.Chunk(pix, size.H*size.W) {
		pixels, err := raster.Wrap(mask, size, 1)
		if err != nil {
			return err
		}
		r.BoxMasks = append(r.BoxMasks, augment.BoxMask{Pixels: pixels})
	}
	return nil
}
