package render

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// Boxes says how a sample's boxes and keypoints are read, and where an output stores them.
type Boxes struct {
	Max           int
	MinVisibility float64
	MinSide       float64
	MaxAspect     float64 // 0 for any

	Format, InputFormat         sample.BoxFormat
	Normalized, InputNormalized bool

	Joints    int      // of each box; 0 without keypoints
	FlipPairs [][2]int // nil for the sample's
	Flips     bool     // a step may flip the image
	MaskSize  int      // 0 without masks
	Extras    []Extra

	Rects, Labels, Valid, Lost, Keypoints, Masks, MasksValid batch.Column
}

// checkMirrors refuses to mirror joints whose left and right are unknown. A flip counts
// whatever it draws, so that the first sample fails and not a random half.
func (x *Boxes) checkMirrors(o *objects, stages []plan.Stage) error {
	if x == nil || x.Joints < 2 || o.pairs != nil {
		return nil
	}
	if x.Flips || slices.ContainsFunc(stages, func(s plan.Stage) bool { return s.Kind == plan.WarpStage && s.Back.Mirrors() }) {
		return errors.New("a step mirrors the keypoints, but nothing says which are left and right: " +
			"list them in targets.keypoints.flip_pairs, or write flip_pairs: [] if none are")
	}
	return nil
}

// load makes o the sample's boxes, in an image of the given size.
func (x *Boxes) load(o *objects, s *sample.Sample, size raster.Size) error {
	n, format, normalized := len(s.Boxes), x.InputFormat, x.InputNormalized || s.BoxesNormalized
	if s.BoxFormat != "" {
		format, normalized = s.BoxFormat, s.BoxesNormalized
	}
	switch {
	case !slices.Contains(sample.BoxFormats, format):
		return fmt.Errorf("boxes: unknown format %q", format)
	case len(s.BoxLabels) != n && len(s.BoxLabels) != 0:
		return fmt.Errorf("box_labels: there are %d for %d boxes", len(s.BoxLabels), n)
	case x.Joints > 0 && len(s.Keypoints) != n*x.Joints:
		return fmt.Errorf("keypoints: there are %d, not %d for each of %d boxes", len(s.Keypoints), x.Joints, n)
	}
	unit := unitOf(size, normalized)
	o.reset(x, n)
	for i, box := range s.Boxes {
		r := sample.RectOf(box, format)
		if err := sample.CheckRect(r); err != nil {
			return fmt.Errorf("boxes[%d], %v as %s: %w", i, box, format, err)
		}
		r = sample.Rect{Top: r.Top * unit.Y, Left: r.Left * unit.X, Bottom: r.Bottom * unit.Y, Right: r.Right * unit.X}
		o.boxes[i] = object{rect: r.Clip(size), label: -1, visibility: 1}
		if len(s.BoxLabels) > 0 {
			o.boxes[i].label = s.BoxLabels[i]
		}
	}
	for e := range x.Extras {
		if err := x.Extras[e].Read(o.extras[e], s); err != nil {
			return err
		}
	}
	return x.loadJoints(o, s, size, unit)
}

func (x *Boxes) loadJoints(o *objects, s *sample.Sample, size raster.Size, unit sample.Point) error {
	o.pairs = x.FlipPairs
	if o.pairs == nil && x.Joints > 0 {
		if err := sample.CheckFlipPairs(s.FlipPairs, x.Joints); err != nil {
			return sample.InField("the sample's flip pairs", err)
		}
		o.pairs = s.FlipPairs
	}
	for i := range o.joints {
		k := s.Keypoints[i]
		j := joint{sample.Point{Y: float64(k[1]) * unit.Y, X: float64(k[0]) * unit.X}, k[2]}
		if k[2] != 0 && (sample.CheckPoint(j.Point) != nil || math.IsNaN(float64(k[2]))) {
			return fmt.Errorf("keypoints: joint %d of box %d is %v", i%x.Joints, i/x.Joints, k)
		}
		o.joints[i] = j.within(size)
	}
	return nil
}

// unitOf returns the pixels in one unit of a box's coordinates.
func unitOf(size raster.Size, normalized bool) sample.Point {
	if normalized {
		return sample.Point{Y: float64(size.H), X: float64(size.W)}
	}
	return sample.Point{Y: 1, X: 1}
}

// store writes the boxes that survive into a row, and returns which they are.
func (x *Boxes) store(row *batch.Row, o *objects, size raster.Size) []int {
	kept, lost := o.survivors(x)
	batch.Values[int32](row, x.Lost)[0] = int32(lost)

	row.Blank(x.Rects, x.Labels, x.Valid)
	rects, labels, valid := batch.Values[[4]float32](row, x.Rects), batch.Values[int32](row, x.Labels), batch.Values[bool](row, x.Valid)
	unit := unitOf(size, x.Normalized)
	for slot, i := range kept {
		r := o.boxes[i].rect
		r = sample.Rect{Top: r.Top / unit.Y, Left: r.Left / unit.X, Bottom: r.Bottom / unit.Y, Right: r.Right / unit.X}
		rects[slot], labels[slot], valid[slot] = sample.BoxOf(r, x.Format), o.boxes[i].label, true
	}
	if x.Joints > 0 {
		row.Blank(x.Keypoints)
		keypoints := batch.Values[[3]float32](row, x.Keypoints)
		for slot, i := range kept {
			for k, j := range o.joints[i*x.Joints:][:x.Joints] {
				keypoints[slot*x.Joints+k] = [3]float32{float32(j.X / unit.X), float32(j.Y / unit.Y), j.visibility}
			}
		}
	}
	for e := range x.Extras {
		extra := &x.Extras[e]
		row.Blank(extra.Column)
		for slot, i := range kept {
			copy(row.Bytes(extra.Column)[slot*extra.Bytes:], o.extras[e][i*extra.Bytes:][:extra.Bytes])
		}
	}
	return kept
}
