package dataset

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// This file lists the boxes of a set, so that each can be a sample.

// A listedBox is what decides whether a box is a sample. Its fields are exported for a [catalogFile].
type listedBox struct {
	Label int32 // as its source stores it
	Flaw  flaw
}

// A flaw is why a box is no sample.
type flaw uint8

const (
	sound flaw = iota
	crowd
	emptyBox
	noKeypoints

	// unreadable stands for all the boxes of a bad sample. It is one sample, which the loader reports.
	unreadable
)

var flawNames = [...][2]string{
	crowd:       {"crowd", "crowds"},
	emptyBox:    {"box that is empty or outside its image", "boxes that are empty or outside their images"},
	noKeypoints: {"box with no labelled keypoint", "boxes with no labelled keypoint"},
}

// wholeSample is the box of a sample whose boxes could not be listed.
const wholeSample = -1

// A setBox says which box of its record a sample is.
type setBox struct{ number, label int32 }

// sift lists a record's boxes, and checks that it can be parted by them.
func (r *request) sift(rec *Record) ([]listedBox, error) {
	n := len(rec.Boxes)
	switch {
	case n == 0:
		return nil, nil
	case len(rec.BoxLabels) != 0 && len(rec.BoxLabels) != n:
		return nil, fmt.Errorf("box_labels: there are %d for %d boxes", len(rec.BoxLabels), n)
	case len(rec.BoxMasks) != 0 && len(rec.BoxMasks) != n:
		return nil, fmt.Errorf("box_masks: there are %d for %d boxes", len(rec.BoxMasks), n)
	case rec.Instances != 0 && rec.Instances != n:
		return nil, fmt.Errorf("mask: it has %d instances for %d boxes", rec.Instances, n)
	case r.joints() > 0 && len(rec.Keypoints) != n*r.joints():
		return nil, fmt.Errorf("keypoints: there are %d, not %d for each of %d boxes", len(rec.Keypoints), r.joints(), n)
	}
	boxes, crowds := make([]listedBox, n), make([]byte, n)
	if rec.Extras[isCrowd] != nil {
		if err := (&sample.Extra{Name: isCrowd, DType: raster.Bool}).Read(crowds, rec); err != nil {
			return nil, err
		}
	}
	for i := range boxes {
		if boxes[i].Label = labelIn(rec); len(rec.BoxLabels) > 0 {
			boxes[i].Label = rec.BoxLabels[i]
		}
		switch {
		case crowds[i] != 0:
			boxes[i].Flaw = crowd
		case r.isEmpty(rec, i):
			boxes[i].Flaw = emptyBox
		case r.joints() > 0 && !slices.ContainsFunc(shareOf(rec.Keypoints, i, n), func(joint [3]float32) bool { return joint[2] != 0 }):
			boxes[i].Flaw = noKeypoints
		}
	}
	return boxes, nil
}

// isEmpty reports whether a box is known to hold none of its image. One that is inverted is a bad sample instead.
func (r *request) isEmpty(rec *Record, box int) bool {
	rect, normalized := r.rectOf(rec, box)
	size := rec.AnnotatedSize
	if normalized {
		size = raster.Size{H: 1, W: 1}
	} else if size == (raster.Size{}) {
		size = raster.Size{H: raster.MaxSide, W: raster.MaxSide}
	}
	return sample.CheckRect(rect) == nil && rect.Clip(size).Area() == 0
}

// annotationsOf returns the quickest function that gives a source's records their boxes.
func annotationsOf(source Source) func(context.Context, int, *Record) error {
	switch s := source.(type) {
	case *archived:
		return annotationsOf(s.Source)
	case *samples:
		return labelled(s.labels, s.annotate)
	case *parquetSamples:
		return labelled(s.labels, s.annotate)
	}
	return source.Read
}

func labelled(labels []int32, annotate func(context.Context, int, *Record) error) func(context.Context, int, *Record) error {
	return func(ctx context.Context, i int, rec *Record) error {
		if labels != nil {
			rec.Label = labelOf(labels[i])
		}
		if annotate == nil {
			return nil
		}
		return annotate(ctx, i, rec)
	}
}

// listBoxes returns the boxes of each of a source's samples. A shard's are kept in the cache folder.
func (r *request) listBoxes(ctx context.Context, source Source) ([][]listedBox, error) {
	var kept catalogFile
	var all [][]listedBox
	if f, ok := source.(*shardFile); ok {
		var err error
		if kept, err = f.keptAs(ctx, "boxes 1", fmt.Sprint(r.joints())); err != nil {
			return nil, err
		}
		if kept.load(&all) && len(all) == source.Len() {
			return all, nil
		}
	}
	all = make([][]listedBox, source.Len())
	read := annotationsOf(source)
	err := concurrently(len(all), func(i int) error {
		var rec Record
		err := read(ctx, i, &rec)
		if ctx.Err() != nil || errors.Is(err, ErrStorage) {
			return in(rec.Name, errors.Join(ctx.Err(), err))
		}
		if err == nil {
			all[i], err = r.sift(&rec)
		}
		if err != nil {
			all[i] = []listedBox{{noCell, unreadable}}
		}
		return nil
	})
	isBad := func(boxes []listedBox) bool { return len(boxes) == 1 && boxes[0].Flaw == unreadable }
	if err == nil && !slices.ContainsFunc(all, isBad) { // which may depend on the recipe
		kept.save(all)
	}
	return all, err
}

// perBox returns a view with a sample for each sound box, and the index in s of each one's image.
func (s *Set) perBox(ctx context.Context) (_ *Set, images []int, err error) {
	lists := make([][][]listedBox, len(s.parts))
	for n, p := range s.parts {
		if lists[n], err = s.opened.listBoxes(ctx, p.Source); err != nil {
			return nil, nil, err
		}
	}
	var boxes []setBox
	var flawed [len(flawNames)]int
	bare := 0
	for image := range s.Len() {
		n, i := locate(s.ends, s.stored(image))
		if len(lists[n][i]) == 0 {
			bare++
		}
		for number, box := range lists[n][i] {
			label, _ := s.parts[n].label(int(box.Label)) // reading the sample gives the error
			switch box.Flaw {
			case sound:
				images, boxes = append(images, image), append(boxes, setBox{int32(number), int32(label)})
			case unreadable:
				images, boxes = append(images, image), append(boxes, setBox{wholeSample, noLabel})
			default:
				flawed[box.Flaw]++
			}
		}
	}
	left := counting(nil, bare, "image without a box", "images without boxes")
	for flaw, n := range flawed {
		left = counting(left, n, flawNames[flaw][0], flawNames[flaw][1])
	}
	if len(images) == 0 {
		return nil, nil, setting.Errorf("no box is left to make a sample of: there is only %s", strings.Join(left, ", "))
	}
	view, err := s.selected(images)
	if err != nil {
		return nil, nil, err
	}
	d, fingerprint := &view.description, newDigest()
	fingerprint.add("per box", d.Fingerprint)
	var words []byte
	for _, box := range boxes {
		words = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(words[:0], uint32(box.number)), uint32(box.label))
		fingerprint.Write(words)
	}
	view.boxes, d.Fingerprint, d.PerBox, d.PassedOver = boxes, fingerprint.String(), true, slices.Concat(left, d.PassedOver)
	if slices.ContainsFunc(boxes, func(box setBox) bool { return box.label != noLabel }) && !s.opened.declines("label") {
		d.Targets = append([]string{"labels"}, where(d.Targets, func(name string) bool { return name != "labels" })...)
	}
	return view, images, nil
}

// counting adds a count to some others, unless it is zero.
func counting(counts []string, n int, one, many string) []string {
	if n == 0 {
		return counts
	}
	return append(counts, counted(n, one, many))
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}

// boxLabels returns the label of each sample of a set of boxes.
func (s *Set) boxLabels() []int32 {
	labels := make([]int32, len(s.boxes))
	for i, box := range s.boxes {
		labels[i] = box.label
	}
	return labels
}

// ImageOf returns a number that two samples share if they are boxes of one image: see [Choice.PerBox].
func (s *Set) ImageOf(index int) int { return s.stored(index) }
