package infer

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/serving/shapes"
	"github.com/fixpix/fixpix/raster"
)

// A Result is the model's answer for one image. Its memory is the caller's own.
type Result struct {
	Outputs []augment.Array // without the batch's dimension

	// Placement is the way back from the model's input, or its first branch, to the upright source: Transform for
	// points and boxes, and ToSource for masks and heat maps.
	augment.Placement

	// Crops has the answer for each of a recipe's crops, in order. Outputs and Transform are then empty.
	Crops []Result
}

// Output returns the output with a name.
func (r *Result) Output(name string) (augment.Array, error) { return find(r.Outputs, name) }

func find(arrays []augment.Array, name string) (augment.Array, error) {
	var others []string
	for _, a := range arrays {
		if a.Name == name {
			return a, nil
		}
		others = append(others, a.Name)
	}
	return augment.Array{}, suggest.Unknown("output", name, others)
}

// Dequantize returns an array's elements as real numbers. An integer n becomes
// (n-q.ZeroPoint)·q.Scale, or stays n if q is nil. Floats of any width keep their values.
func Dequantize(a augment.Array, q *augment.Quantize) ([]float32, error) {
	if err := shapes.CheckArray(a); err != nil {
		return nil, err
	}
	if q == nil {
		q = &augment.Quantize{Scale: 1}
	}
	if !(q.Scale > 0) || math.IsInf(q.Scale, 0) {
		return nil, fmt.Errorf("the scale of tensor %q must be positive, not %v", a.Name, q.Scale)
	}
	scaled := func(n int64) float32 { return float32((float64(n) - float64(q.ZeroPoint)) * q.Scale) }
	size, order := a.DType.Size(), binary.NativeEndian
	values := make([]float32, len(a.Data)/size)
	for i := range values {
		switch element := a.Data[i*size:]; a.DType {
		case raster.Float32:
			values[i] = math.Float32frombits(order.Uint32(element))
		case raster.Float16:
			values[i] = fromHalf(order.Uint16(element))
		case raster.BFloat16:
			values[i] = math.Float32frombits(uint32(order.Uint16(element)) << 16)
		case raster.Uint8, raster.Bool:
			values[i] = scaled(int64(element[0]))
		case raster.Int8:
			values[i] = scaled(int64(int8(element[0])))
		case raster.Uint16:
			values[i] = scaled(int64(order.Uint16(element)))
		case raster.Int32:
			values[i] = scaled(int64(int32(order.Uint32(element))))
		case raster.Int64:
			values[i] = scaled(int64(order.Uint64(element)))
		}
	}
	return values, nil
}

func fromHalf(h uint16) float32 {
	sign, rest := uint32(h&0x8000)<<16, uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 { // infinite, or not a number
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	return math.Float32frombits(sign|rest) * 0x1p112 // moves the exponent's bias from 15 to 127
}

// A Score is a class, and the model's value for it.
type Score struct {
	Class int
	Value float32
}

// TopK returns the k highest values, or all if there are fewer, from the highest down. Of
// equal values the lower class is first, and NaN is lower than any number.
func TopK(values []float32, k int) []Score {
	k = max(0, min(k, len(values)))
	top := make([]Score, 0, 2*k)
	trim := func() {
		slices.SortStableFunc(top, func(a, b Score) int { return cmp.Compare(b.Value, a.Value) })
		top = top[:k]
	}
	trimmed := false
	for class, v := range values {
		if k == 0 || trimmed && !cmp.Less(top[k-1].Value, v) {
			continue
		}
		if top = append(top, Score{class, v}); len(top) == cap(top) {
			trim()
			trimmed = true
		}
	}
	trim()
	return top
}
