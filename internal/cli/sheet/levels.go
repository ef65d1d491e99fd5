package sheet

import (
	"image"
	"math"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// levels are the values that stand for black and for white, in each channel or in all.
type levels struct{ black, white []float32 }

// stepsTaken returns the steps that always run, in a mode and for one of a branch's outputs.
func stepsTaken(all []augment.Op, eval bool, output int) (steps []augment.Op) {
	for _, op := range all {
		var inner []augment.Op
		var taken bool
		switch op := op.(type) {
		case augment.TrainingOnly:
			inner, taken = op.Steps, !eval
		case augment.EvalOnly:
			inner, taken = op.Steps, eval
		case augment.ForOutput:
			inner, taken = op.Steps, op.Index == output
		default:
			steps = append(steps, op)
		}
		if taken {
			steps = append(steps, stepsTaken(inner, eval, output)...)
		}
	}
	return steps
}

// asDeviations stands in for a step that standardises: black and white are 2.5 deviations from the mean.
var asDeviations = augment.Rescale{Scale: augment.Const(5.0 / 255), Offset: -2.5}

// calibrate takes a black and a white pixel through the steps that change the values' units.
func calibrate(steps []augment.Op, channels int) (levels, error) {
	for i, op := range slices.Backward(steps) {
		if _, ok := op.(augment.Standardize); ok { // which undoes the scalings before it
			steps = slices.Concat(slices.DeleteFunc(slices.Clone(steps[:i]), isScaling), []augment.Op{asDeviations}, steps[i+1:])
			break
		}
	}
	steps = slices.DeleteFunc(steps, func(op augment.Op) bool {
		_, mixesChannels := op.(augment.Grayscale)
		return !isScaling(op) && !mixesChannels
	})
	for i, op := range steps { // a library's arithmetic would not take the probe's floats
		switch op := op.(type) {
		case augment.Rescale:
			op.Arithmetic = ""
			steps[i] = op
		case augment.Normalize:
			op.Arithmetic = ""
			steps[i] = op
		}
	}
	probe, err := raster.Wrap(append(make([]byte, channels), slices.Repeat([]byte{255}, channels)...), raster.Size{H: 1, W: 2}, channels)
	if err != nil {
		return levels{}, err
	}
	pipeline, err := augment.New(augment.Config{
		Input: augment.Input{Size: augment.Const(probe.Size), Channels: augment.Const(channels), DType: raster.Float32},
		Steps: steps,
	})
	if err != nil {
		return levels{}, err
	}
	batch, err := pipeline.NewBatch(1)
	if err == nil {
		err = pipeline.Apply(batch.Row(0), augment.Sample{Image: probe}, rng.Key{})
	}
	if err != nil {
		return levels{}, err
	}
	values, err := augment.Values[float32](batch, "image")
	return levels{values[:len(values)/2], values[len(values)/2:]}, err
}

func isScaling(op augment.Op) bool {
	switch op.(type) {
	case augment.Rescale, augment.Normalize:
		return true
	}
	return false
}

// finiteRange returns the least and the greatest of some values, as black and white.
func finiteRange(values []float32) levels {
	var low, high float32 = math.MaxFloat32, -math.MaxFloat32
	for _, x := range values {
		if math.Abs(float64(x)) <= math.MaxFloat32 {
			low, high = min(low, x), max(high, x)
		}
	}
	return levels{[]float32{low}, []float32{high}}
}

// toPicture shows the first three channels as colour, or the first of fewer as gray.
func toPicture[T uint8 | float32](values []T, size raster.Size, l levels) *image.RGBA {
	picture, channels := image.NewRGBA(size.Bounds()), len(values)/(size.H*size.W)
	for i := range size.H * size.W {
		for c := range 3 {
			from := c
			if channels < 3 {
				from = 0
			}
			low, high := l.black[from%len(l.black)], l.white[from%len(l.white)]
			if share := (float32(values[i*channels+from]) - low) / (high - low); share > 0 { // and so not NaN
				picture.Pix[4*i+c] = uint8(255*min(share, 1) + 0.5)
			}
		}
		picture.Pix[4*i+3] = 255
	}
	return picture
}
