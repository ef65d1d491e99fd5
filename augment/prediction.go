package augment

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// A Prediction is a model's mask or heat map for one image. It covers all of the model's input, at any
// stride. float32 scores are interpolated. Integers and bools are ids, and are taken from the nearest pixel.
type Prediction struct {
	// Array has a height, a width and perhaps channels, and may start with a batch size of 1.
	Array

	// Layout says whether the channels are first or last. Only a single channel needs none.
	Layout Layout

	// Fill is the value of what the model never saw.
	Fill float64
}

// ArrayOf returns an array of some shape in the memory of elements.
func ArrayOf[T Element](elements []T, shape ...int) Array {
	return Array{Spec: Spec{DType: dtypeOf[T](), Shape: shape}, Data: slice.Cast[byte](elements)}
}

// predictionAxes reads a shape as planes of pixels, each of interleaved channels.
type predictionAxes struct {
	height           int // its axis; the width's is the next
	size             raster.Size
	planes, channels int
}

var (
	predictionTypes = []raster.DType{raster.Float32, raster.Bool, raster.Uint8, raster.Int8, raster.Uint16, raster.Int32, raster.Int64}

	layoutOption = setting.Flag("Layout", "layout", "")
	fillOption   = setting.Flag("Fill", "fill", "")
)

func (p *Prediction) axes() (a predictionAxes, err error) {
	if err := p.validate(); err != nil {
		return a, err
	}
	shape := p.Shape
	if len(shape) == 4 && shape[0] == 1 {
		shape, a.height = shape[1:], 1
	}
	a.planes, a.channels = 1, 1
	switch {
	case p.Layout != "" && p.Layout != NCHW && p.Layout != NHWC:
		return a, setting.Errorf("%v must be nchw or nhwc, not %q", layoutOption, p.Layout)
	case len(shape) == 2:
	case len(shape) != 3:
		return a, fmt.Errorf("the prediction has the shape %v, but one image's has a height, a width and perhaps channels", p.Shape)
	case p.Layout == NCHW, p.Layout == "" && shape[0] == 1 && shape[2] > 1:
		a.planes, a.height = shape[0], a.height+1
	case p.Layout == NHWC, shape[2] == 1 && shape[0] > 1:
		a.channels = shape[2]
	default:
		return a, setting.Errorf("the prediction of shape %v could have its channels first or last: set %v to nchw or nhwc", p.Shape, layoutOption)
	}
	a.size = raster.Size{H: p.Shape[a.height], W: p.Shape[a.height+1]}
	if err := a.size.Validate(); err != nil {
		return a, fmt.Errorf("the prediction's %w", err)
	}
	if m := a.image(nil, a.size, p.DType); m.Channels > raster.MaxChannels {
		return a, fmt.Errorf("the prediction has %d channels last, over the limit of %d: put them first", a.channels, raster.MaxChannels/(m.Channels/a.channels))
	}
	return a, nil
}

// validate reports whether the array's fields agree.
func (p *Prediction) validate() error {
	if !slices.Contains(predictionTypes, p.DType) {
		return fmt.Errorf("the prediction must hold float32 scores, or ids, not %v", p.DType)
	}
	bytes := float64(p.DType.Size()) // which cannot overflow
	for _, n := range p.Shape {
		bytes *= float64(n)
	}
	if slices.ContainsFunc(p.Shape, func(n int) bool { return n < 1 }) {
		return fmt.Errorf("the prediction of shape %v is empty", p.Shape)
	}
	if bytes != float64(len(p.Data)) {
		return fmt.Errorf("a prediction of %v and shape %v takes %.0f bytes, not %d", p.DType, p.Shape, bytes, len(p.Data))
	}
	if slice.Address(p.Data)%uintptr(min(p.DType.Size(), 4)) != 0 {
		return fmt.Errorf("the prediction's bytes are not aligned for %v", p.DType)
	}
	return nil
}

// fill returns as many copies of the fill as make 8 bytes.
func (p *Prediction) fill() ([8]byte, error) {
	var aligned [1]int64
	copies := slice.Cast[byte](aligned[:])
	for at, size := 0, p.DType.Size(); at < len(copies); at += size {
		if err := sample.PutElement(copies[at:at+size], p.DType, p.Fill); err != nil {
			return [8]byte{}, setting.Errorf("%v: %w", fillOption, err)
		}
	}
	return [8]byte(copies), nil
}

// image returns the first plane in data. Kernels move an id as so many channels of uint8.
func (a *predictionAxes) image(data []byte, size raster.Size, dtype raster.DType) raster.Image {
	m := raster.Image{Pix: data, Size: size, Channels: a.channels, DType: dtype, Stride: size.W * a.channels * dtype.Size()}
	if dtype != raster.Float32 {
		m.Channels, m.DType = a.channels*dtype.Size(), raster.Uint8
	}
	return m
}
