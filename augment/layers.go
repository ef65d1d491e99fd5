package augment

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// buildLayers returns the main image's layer, and then those of the targets.
func (t *Targets) buildLayers(b *builder) []*render.Layer {
	main := &render.Layer{Name: "image", Path: "input", Shape: b.Shape, Reading: b.Reading, Scale: true, Color: true}
	layers := []*render.Layer{main}
	for i, target := range t.Images {
		b.path = fmt.Sprintf("targets.images[%d]", i)
		b.checkName("name", target.Name)
		layers = append(layers, target.build(b, main))
	}
	if t.Mask != nil {
		layers = append(layers, t.Mask.build(b))
	}
	return layers
}

// imageLayer returns the further image with a name, or nil.
func imageLayer(layers []*render.Layer, name string) *render.Layer {
	for _, l := range layers[1:] {
		if l != nil && l.Name == name && l.Mask == nil {
			return l
		}
	}
	return nil
}

func (t *ImageTarget) build(b *builder, main *render.Layer) *render.Layer {
	l := &render.Layer{Name: t.Name, Path: b.path, Shape: main.Shape, Reading: main.Reading, Scale: t.Scale || t.Color, Color: t.Color}
	if l.Scale {
		if t.Channels.IsSet() || t.DType != 0 || t.Value != nil || t.Values != "" || t.Alpha.IsSet() {
			b.failf("", "with scale or color it is read as the main image is, so it takes no channels, dtype, values, alpha or value")
		}
		return l
	}
	Input{Channels: t.Channels.Or(main.Channels), DType: t.DType, Values: t.Values, Alpha: t.Alpha}.build(b)
	if b.err == nil {
		l.Fill = b.paint("value", t.Value)
		l.Shape, l.Reading = b.Shape, b.Reading
	}
	b.Shape, b.Reading = main.Shape, main.Reading
	return l
}

func (t *MaskTarget) build(b *builder) *render.Layer {
	b.path = "targets.mask"
	dtype, legend := cmp.Or(t.DType, raster.Uint8), t.buildLegend(b)
	if dtype != raster.Uint8 && dtype != raster.Uint16 && dtype != raster.Int32 {
		b.failf("dtype", "must be uint8, uint16 or int32, not %v", dtype)
	}
	lo, hi := sample.RangeOf(dtype)
	fits := between(int(lo), int(hi))
	for _, to := range t.Remap {
		b.fail("remap", fits(to))
	}
	fill := constantOf(b, "fill", t.Fill.Or(255), fits)
	if b.err != nil {
		return nil
	}
	l, err := render.NewMaskLayer(dtype, fill, t.Remap, legend)
	b.fail("", err)
	return l
}

// buildLegend returns nil for a mask that holds ids already.
func (t *MaskTarget) buildLegend(b *builder) *render.Legend {
	switch {
	case t.Threshold.IsSet() && len(t.Colors) > 0:
		b.failf("colors", "does not go with threshold")
	case t.Threshold.IsSet():
		return render.ThresholdLegend(constantOf(b, "threshold", t.Threshold, between(1, math.MaxInt32)))
	case len(t.Colors) > 0:
		ids := map[[3]uint8]int32{}
		for i, c := range t.Colors {
			if _, twice := ids[c.RGB]; twice {
				b.failf("colors", "has %v twice", c.RGB)
			}
			ids[c.RGB] = int32(constantOf(b, fmt.Sprintf("colors[%d].id", i), c.ID, between(math.MinInt32, math.MaxInt32)))
		}
		return render.ColorLegend(ids)
	}
	return nil
}

// addStore adds a layer's array to an output whose image has the given format.
func (b *builder) addStore(at place, a axes, l *render.Layer, format kernels.Format) render.Store {
	channels := b.Channels
	if !l.Scale {
		format, channels = kernels.Format{DType: l.DType, Planar: format.Planar && l.Mask == nil}, l.Channels
	} else if !l.Color && (l.Channels != b.Channels || b.channelsChanged) {
		b.failf("scale", "does not go with a step that changes the image's channels")
	}
	store, err := render.NewStore(l, channels, format)
	b.fail("", err)
	if l.Mask != nil {
		store.Column, store.Padding = b.column(at, l.Name, l.Mask.DType, l.Fill.Pixel, b.shape(a, 0, false)...), l.Fill.Pixel
		return store
	}
	if store.Column = b.column(at, l.Name, format.DType, nil, b.shape(a, channels, format.Planar)...); format.ZeroPoint != 0 {
		store.Padding = []byte{byte(format.ZeroPoint)}
	}
	return store
}

const (
	maxBoxes    = 1 << 16
	maxMaskSize = 1 << 11
)

// addBoxes adds the arrays of an output's boxes and keypoints, if any are declared.
func (b *builder) addBoxes(at place) *render.Boxes {
	t, keypoints := b.config.Targets.Boxes, b.config.Targets.Keypoints
	b.path = "targets.boxes"
	if t == nil {
		if keypoints != nil {
			b.failf("", "is required with keypoints, which follow their box")
		}
		return nil
	}
	b.fail("max", between(1, maxBoxes)(t.Max))
	b.fail("min_visibility", between(0.0, 1)(t.MinVisibility))
	x := &render.Boxes{
		Max: t.Max, MinVisibility: t.MinVisibility,
		Format: choose(b, "format", t.Format, sample.BoxFormats...), Normalized: t.Normalized,
		InputFormat: choose(b, "input_format", t.InputFormat, sample.BoxFormats...), InputNormalized: t.InputNormalized,
		Rects:  b.column(at, "boxes", raster.Float32, nil, t.Max, 4),
		Labels: b.column(at, "box_labels", raster.Int32, batch.MinusOne(raster.Int32), t.Max),
		Valid:  b.column(at, "box_valid", raster.Bool, nil, t.Max),
		Lost:   b.column(at, "boxes_lost", raster.Int32, nil),
	}
	if x.MaskSize = t.MaskSize; x.MaskSize != 0 {
		b.fail("mask_size", between(1, maxMaskSize)(x.MaskSize))
		x.Masks = b.column(at, "box_masks", raster.Uint8, nil, t.Max, x.MaskSize, x.MaskSize)
		x.MasksValid = b.column(at, "box_mask_valid", raster.Bool, nil, t.Max)
	}
	if b.fail("min_side", nonNegative(t.MinSide)); t.MaxAspect != 0 {
		b.fail("max_aspect", between(1, 1e6)(t.MaxAspect))
	}
	if b.training() {
		x.MinSide, x.MaxAspect = t.MinSide, t.MaxAspect
	}
	if keypoints != nil {
		b.path = "targets.keypoints"
		x.Joints, x.FlipPairs, x.Flips = keypoints.Count, slices.Clone(keypoints.FlipPairs), b.flips
		b.fail("count", between(1, sample.MaxJoints)(x.Joints))
		b.fail("flip_pairs", sample.CheckFlipPairs(x.FlipPairs, x.Joints))
		x.Keypoints = b.column(at, "keypoints", raster.Float32, nil, t.Max, x.Joints, 3)
	}
	x.Extras = b.addExtras("targets.boxes.extras", t.Extras, at, t.Max)
	return x
}
