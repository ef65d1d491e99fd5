package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// This file makes a sample of one of a record's boxes: see [Choice.PerBox].

var perBoxOption = setting.Switch("Choice.PerBox", "per-box")

// usualBoxExtras are those that formats give each box, declared or not.
var usualBoxExtras = []string{isCrowd, "area", "difficult", "truncated", "annotation_id", "category_id"}

const isCrowd = "iscrowd"

// declaringBoxes returns targets that declare boxes.
func declaringBoxes(targets *augment.Targets) *augment.Targets {
	if targets == nil || targets.Boxes != nil {
		return targets
	}
	more := *targets
	more.Boxes = new(augment.BoxTarget)
	return &more
}

// rectOf returns one of a record's boxes, and whether that runs from 0 to 1.
func (r *request) rectOf(rec *Record, box int) (_ augment.Rect, normalized bool) {
	format, normalized := rec.BoxFormat, rec.BoxesNormalized
	if format == "" && r.targets != nil {
		format, normalized = r.targets.Boxes.InputFormat, normalized || r.targets.Boxes.InputNormalized
	}
	return sample.RectOf(rec.Boxes[box], format), normalized
}

// keepBox leaves a record only one of its boxes. It changes nothing that the record shares with its source.
func (r *request) keepBox(rec *Record, box int) error {
	n := len(rec.Boxes)
	if _, err := r.sift(rec); err != nil {
		return err
	}
	if box < 0 || box >= n {
		return errors.New("its boxes have changed since the source was opened")
	}
	if err := cmp.Or(r.setBoxArg(rec, box), r.keepBoxExtras(rec, box), r.keepInstance(rec, box)); err != nil {
		return err
	}
	rec.Boxes, rec.BoxLabels = shareOf(rec.Boxes, box, n), shareOf(rec.BoxLabels, box, n)
	rec.Keypoints, rec.BoxMasks = shareOf(rec.Keypoints, box, n), shareOf(rec.BoxMasks, box, n)
	if len(rec.BoxLabels) > 0 && !r.declines("label") {
		if rec.Label = augment.Const(int(rec.BoxLabels[0])); rec.BoxLabels[0] == noLabel {
			rec.Label = augment.Arg[int]{}
		}
	}
	return nil
}

// shareOf returns what belongs to one of n boxes.
func shareOf[T any](all []T, box, n int) []T {
	each := len(all) / n
	return slices.Clip(all[box*each:][:each])
}

func (r *request) setBoxArg(rec *Record, box int) error {
	rect, normalized := r.rectOf(rec, box)
	if err := sample.CheckRect(rect); err != nil {
		return fmt.Errorf("its box, %v: %w", rec.Boxes[box], err)
	}
	if normalized {
		size, err := r.sizeOf(rec)
		if err != nil {
			return err
		}
		h, w := float64(size.H), float64(size.W)
		rect = augment.Rect{Top: rect.Top * h, Left: rect.Left * w, Bottom: rect.Bottom * h, Right: rect.Right * w}
		rec.AnnotatedSize = size // so that a pipeline which turns the image otherwise refuses it
	}
	rec.Args, rec.ArgShapes = maps.Clone(rec.Args), maps.Clone(rec.ArgShapes)
	delete(rec.Args, sample.BoxArg)
	delete(rec.ArgShapes, sample.BoxArg)
	rec.Args, rec.OneBox = rec.Args.WithRect(sample.BoxArg, rect), true
	return nil
}

// sizeOf returns the size of the image that a record's targets are for.
func (r *request) sizeOf(rec *Record) (raster.Size, error) {
	if rec.AnnotatedSize != (raster.Size{}) {
		return rec.AnnotatedSize, nil
	}
	source := rec.Image
	if source == nil {
		d := headerReaders.Get().(*decode.Decoder)
		defer headerReaders.Put(d)
		_ = d.Reset(rec.Encoded) // Info says why
		source = d
	}
	info, err := source.Info()
	if r.ignoreOrientation {
		return info.Size, err
	}
	return info.Orientation.Apply(info.Size), err
}

func (r *request) keepBoxExtras(rec *Record, box int) error {
	n := len(rec.Boxes)
	rec.Extras = maps.Clone(rec.Extras)
	for name, values := range rec.Extras {
		list := reflect.ValueOf(values)
		if list.Kind() != reflect.Slice {
			continue
		}
		declared := slices.ContainsFunc(r.boxExtras(), func(e augment.Extra) bool { return e.Name == name })
		if declared && list.Len()%n != 0 {
			return fmt.Errorf("the extra %q has %d values for %d boxes", name, list.Len(), n)
		}
		if each := list.Len() / n; declared || slices.Contains(usualBoxExtras, name) && list.Len() == n {
			rec.Extras[name] = list.Slice3(box*each, (box+1)*each, (box+1)*each).Interface()
		}
	}
	return nil
}

// keepInstance renumbers a mask of instances: the box's object takes the id 1, and the others the fill.
func (r *request) keepInstance(rec *Record, box int) error {
	target := new(augment.MaskTarget)
	switch {
	case rec.Instances == 0:
		return nil
	case r.needsMask():
		target = r.targets.Mask
	case r.targets != nil && (!r.needsBoxMasks() || len(rec.BoxMasks) > 0):
		rec.Mask, rec.EncodedMask, rec.Instances = nil, rec.EncodedMask[:0], 0
		return nil
	}
	if len(target.Remap)+len(target.Colors) > 0 || target.Threshold.IsSet() {
		return setting.Errorf("with %v, a mask of instances must hold their ids: targets.mask cannot have remap, colors or threshold", perBoxOption)
	}
	stored, err := r.idsOf(rec)
	if err != nil {
		return sample.InField("mask", err)
	}
	renames, dtype := map[int]int{}, stored.DType
	for id := range rec.Instances {
		renames[id+1] = fillOf(target)
	}
	renames[box+1] = 1
	if lo, hi := sample.RangeOf(dtype); int64(fillOf(target)) < lo || int64(fillOf(target)) > hi {
		dtype = raster.Int32
	}
	ids, err := kernels.NewIDMap(dtype, renames)
	mask := new(raster.Image)
	err = cmp.Or(err, mask.Reshape(stored.Size, 1, dtype))
	for y := 0; err == nil && y < mask.H; y++ {
		err = ids.Convert(mask.Row(y), stored.Row(y), stored.DType)
	}
	rec.Mask, rec.EncodedMask, rec.Instances = mask, rec.EncodedMask[:0], 1
	return sample.InField("mask", err)
}

// idsOf returns the pixels of a record's mask.
func (r *request) idsOf(rec *Record) (*raster.Image, error) {
	if rec.Mask == nil {
		return decode.Mask(rec.EncodedMask, decode.Options{IgnoreOrientation: r.ignoreOrientation})
	}
	size, err := r.sizeOf(rec)
	if err != nil {
		return nil, err
	}
	ids, err := new(sample.MaskReader).Read(rec.Mask, size)
	if err != nil {
		return nil, err
	}
	return ids, ids.Validate()
}

// boxName returns the name of the sample of a box. Its image's number stands in for a name.
func boxName(image string, number, box int) string {
	if box == wholeSample {
		return image
	}
	return cmp.Or(image, strconv.Itoa(number)) + "#box" + strconv.Itoa(box)
}
