package dataset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/tfrecord"
	"github.com/fixpix/fixpix/internal/sample/boxformat"
	"github.com/fixpix/fixpix/raster"
)

// exampleKeys are the keys of ImageNet, TensorFlow Datasets, the Object Detection API and DeepLab.
var exampleKeys = map[string][]string{
	"image":      {"image/encoded", "image", "image_raw"},
	"label":      {"image/class/label", "label", "image/label", "class", "target"},
	"mask":       {"image/segmentation/class/encoded", "segmentation_mask", "segmentation", "mask"},
	"box_labels": {"image/object/class/label", "objects/label", "image/object/bbox/label", "image/object/class/text"},
	"iscrowd":    {"image/object/is_crowd", "objects/is_crowd"},
	"difficult":  {"image/object/difficult", "objects/is_difficult"},
	"truncated":  {"image/object/truncated", "objects/is_truncated"},
	"area":       {"image/object/area", "objects/area"},
	"image_id":   {"image/id", "image/source_id"},
}

// captionKeys are the other keys that captions have.
var captionKeys = slices.Concat(captionNames, []string{"image/caption", "image/text", "captions/text"})

// An example is a tf.train.Example on its way into a record. It keeps the first error.
type example struct {
	*shardFile
	features tfrecord.Example
	boxKey   string // whose siblings belong to the boxes
	taken    []string
	err      error
}

func parseExample(f *shardFile, rec *Record, seen *contents) ([]byte, error) {
	message, err := tfrecord.Payload(rec.Encoded)
	if err != nil {
		return nil, err
	}
	x := example{shardFile: f}
	if x.features, err = tfrecord.Parse(message); err != nil {
		return nil, err
	}
	if name := cmp.Or(x.text("image/filename"), x.text("file_name")); name != "" {
		rec.Name += " " + name
	}
	image, found := x.file("image")
	if !found {
		x.fail(whichField(x.keys(), "image"))
	}
	x.setLabels(rec)
	if x.wantsMask() {
		mask, _ := x.file("mask")
		rec.EncodedMask = append(rec.EncodedMask, mask...)
	}
	if x.wantsBoxes() {
		x.setBoxes(rec)
	}
	if x.setNamedTargets(rec); seen != nil {
		seen.fields = append(seen.fields, x.keys()...)
		seen.labels = append(seen.labels, where(x.keys(), func(key string) bool {
			return len(x.features[key].Ints) == 1 && namesLabel(key) && !strings.Contains(key, "object") && !slices.Contains(x.taken, key)
		})...)
	}
	return image, x.err
}

// setLabels gives a record its label, or its several if those are declared and no feature holds them as they are.
func (x *example) setLabels(rec *Record) {
	_, key := x.feature("label")
	_, storesHot := x.features[cmp.Or(x.fields[multiHot], multiHot)]
	switch labels, width := x.labels("label"), x.multiHotWidth(); {
	case key != "" && width > 0 && !storesHot:
		SetLabels(rec, labels, width)
	case len(labels) > 1:
		x.fail(setting.Errorf("it has %d labels: "+severalLabels, len(labels), fieldOption("label", "")))
	case len(labels) == 1:
		rec.Label = labelOf(labels[0])
	}
}

// namesLabel reports whether a field's name is that of a class's number.
func namesLabel(name string) bool {
	return mentions(name, []string{"label", "class", "cls", "category"})
}

func (x *example) keys() []string { return slices.Sorted(maps.Keys(x.features)) }

// sibling returns the key of another feature of the same objects.
func sibling(key, name string) string { return key[:strings.LastIndexByte(key, '/')+1] + name }

func (x *example) fail(err error) { x.err = cmp.Or(x.err, err) }

func (x *example) feature(role string) (f tfrecord.Feature, key string) {
	usual := append(slices.Clip(exampleKeys[role]), role)
	if role == "label" {
		usual = x.notText(usual)
	} else if x.isText(role) {
		usual = append(usual, captionAmong(x.features, role, captionKeys)...)
	}
	if given := x.usual[role]; given != "" {
		usual = append(usual, given)
	}
	if isOfBoxes := role == "box_labels" || role == isCrowd && x.perBox ||
		slices.ContainsFunc(x.boxExtras(), func(e augment.Extra) bool { return e.Name == role }); isOfBoxes && x.boxKey != "" {
		name := strings.TrimPrefix(strings.Replace(role, "box_labels", "label", 1), "is")
		own := []string{sibling(x.boxKey, name), sibling(x.boxKey, "is_"+name), sibling(x.boxKey, role), sibling(x.boxKey, "class/"+name)}
		// Those of other objects would not be these boxes'.
		usual = append(where(usual, func(key string) bool { return key == role || strings.HasPrefix(key, sibling(x.boxKey, "")) }), own...)
	}
	key, err := field(x.fields, x.features, role, usual...)
	if x.fail(err); key != "" {
		f, x.taken = x.features[key], append(x.taken, key)
	}
	return f, key
}

func (x *example) text(key string) string {
	if f := x.features[key]; len(f.Bytes) == 1 {
		return fmt.Sprintf("%.200s", f.Bytes[0])
	}
	return ""
}

func (x *example) file(role string) ([]byte, bool) {
	f, key := x.feature(role)
	if len(f.Bytes) == 1 {
		return f.Bytes[0], true
	}
	if len(f.Bytes)+len(f.Floats)+len(f.Ints) > 0 && (x.targets != nil || role == "image") {
		x.fail(fmt.Errorf("%q does not hold one image file", key))
	}
	return nil, false
}

func (x *example) labels(role string) (labels []int32) {
	f, key := x.feature(role)
	add := func(v float64) {
		if v != math.Trunc(v) || math.Abs(v) > math.MaxInt32 {
			x.fail(fmt.Errorf("%q holds %v, which is not a class", key, v))
		}
		labels = append(labels, int32(v))
	}
	for _, v := range f.Ints {
		add(float64(v))
	}
	for _, v := range f.Floats {
		add(float64(v))
	}
	for _, text := range f.Bytes {
		label, err := x.parseLabel(string(text))
		x.fail(err)
		add(float64(label))
	}
	return labels
}

// findBoxes returns the key of the boxes: the caller's, a usual one, or the only one that is named so.
func (x *example) findBoxes() (key string, given bool) {
	const usualSides = "image/object/bbox"
	if key, given = x.fields["boxes"]; given {
		return key, true
	}
	if _, sides := x.features[usualSides+"/xmin"]; sides {
		return usualSides, false
	}
	if _, usual := x.features["objects/bbox"]; usual {
		return "objects/bbox", false
	}
	var keys []string
	for key := range x.features {
		if key = strings.TrimSuffix(key, "/xmin"); key == "bbox" || strings.HasSuffix(key, "/bbox") || key == x.usual["boxes"] {
			keys = append(keys, key)
		}
	}
	if len(keys) != 1 {
		return "", false
	}
	return keys[0], false
}

// setBoxes reads one list of top, left, bottom and right, or a list for each side.
func (x *example) setBoxes(rec *Record) {
	key, given := x.findBoxes()
	if x.boxKey = key; key == "" {
		return
	}
	list, found := x.features[key]
	values := list.Floats
	if _, sides := x.features[key+"/xmin"]; sides {
		found, values = true, x.interleave(key, "ymin", "xmin", "ymax", "xmax")
	}
	switch {
	case !found && given:
		x.fail(whichField(x.keys(), "boxes"))
	case len(values)%4 != 0 || len(list.Ints)+len(list.Bytes) > 0:
		x.fail(fmt.Errorf("%q does not hold four floats for each box", key))
	case slices.ContainsFunc(values, func(v float32) bool { return v > boxformat.MaxNormalized }):
		x.fail(fmt.Errorf("%q has a side at %v, but boxes run from 0 to 1", key, slices.Max(values)))
	case len(values) == 0:
		rec.Boxes = [][4]float32{}
	default:
		for box := range slices.Chunk(values, 4) {
			rec.Boxes = append(rec.Boxes, [4]float32(box))
		}
		rec.BoxFormat, rec.BoxesNormalized, rec.BoxLabels = augment.YXYX, true, x.labels("box_labels")
		for joint := range slices.Chunk(x.interleave("image/object/keypoint", "x", "y", "visibility"), 3) {
			rec.Keypoints = append(rec.Keypoints, [3]float32(joint))
		}
		if h, w := x.features["image/height"].Ints, x.features["image/width"].Ints; len(h) == 1 && len(w) == 1 {
			rec.AnnotatedSize = raster.Size{H: int(h[0]), W: int(w[0])}
		}
	}
}

// interleave joins the lists of numbers under a key.
func (x *example) interleave(key string, parts ...string) []float32 {
	var values []float32
	for i, part := range parts {
		f := x.features[key+"/"+part]
		list := slices.Clip(f.Floats)
		for _, v := range f.Ints {
			list = append(list, float32(v))
		}
		if i == 0 {
			values = make([]float32, len(list)*len(parts))
		}
		if len(list)*len(parts) != len(values) {
			x.fail(errors.New("the lists " + key + "/" + strings.Join(parts, ", ") + " differ in length"))
			return nil
		}
		for j, v := range list {
			values[j*len(parts)+i] = v
		}
	}
	return values
}

func (x *example) setNamedTargets(rec *Record) {
	extras, images := x.namedTargets()
	if x.targets == nil {
		extras = append(slices.Clip(extras), "iscrowd", "difficult", "truncated", "area", "image_id")
	}
	for _, name := range extras {
		f, key := x.feature(name)
		e, _ := x.declared(name)
		_, padded := e.Pad.Constant()
		switch {
		case key == "":
		case x.isText(name) && len(f.Ints)+len(f.Floats) > 0:
			x.fail(fmt.Errorf("the extra %q is text, but %q holds numbers", name, key))
		case x.isText(name):
			texts := make([]string, len(f.Bytes))
			for i, text := range f.Bytes {
				texts[i] = string(text)
			}
			setExtra(rec, name, texts)
		case len(f.Ints) > 0:
			setExtra(rec, name, f.Ints)
		case len(f.Floats) > 0:
			setExtra(rec, name, f.Floats)
		case len(f.Bytes) == 1:
			if values, err := parseNumbers(string(f.Bytes[0])); err == nil {
				setExtra(rec, name, values)
			} else if x.targets != nil {
				x.fail(fmt.Errorf("the extra %q: %w"+mayBeText, name, err))
			}
		case len(f.Bytes) == 0 && padded:
			setExtra(rec, name, []int64{})
		}
	}
	for _, name := range slices.DeleteFunc(slices.Clone(images), x.isText) {
		if data, found := x.file(name); found {
			setEncodedImage(rec, name, bytes.Clone(data))
		}
	}
}
