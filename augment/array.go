package augment

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/raster"
)

// A Spec describes one of a batch's arrays by its Name, DType and Shape. Every batch has these:
//
//	image        [N,H,W,C] or [N,C,H,W]
//	valid        bool [N]         false for padding and for samples that failed
//	index        int64 [N]        the key's; -1 for padding
//	label        int32 [N]        -1 where there is none
//	transform    float32 [N,3,3]  takes (x, y, 1) in the output to the upright source
//	source_size  int32 [N,2]      the upright source's height and width
//
// Each [Branch] has an image and a transform in place of those. More of a row's identity is there on demand:
//
//	view   int32 [N]     if [Config.Views] is over 1; -1 for padding
//	epoch  int32 [N]     with [Output.Epoch]; likewise
//	name   text [N,1024] with [Output.Names]
//
// [Targets] add theirs, and steps that mix up to P other samples in add:
//
//	partner_index   int64 [N,P]    -1 in spare slots
//	partner_label   int32 [N,P]    likewise
//	partner_weight  float32 [N,P]  the sample's own is one less their sum
//	partner_NAME    [N,P,...]      for each of [Targets.Extras]; its pad or 0 in spare slots
type Spec = batch.Spec

// An Array is a [Spec] and its Data: packed elements in row-major order and the machine's byte order.
type Array = batch.Array

// Element lists the types of arrays' elements. uint16 also holds the half types' bits.
type Element interface {
	bool | uint8 | int8 | uint16 | int32 | int64 | float32
}

// Elements returns an array's elements, in its memory. T must be its type.
func Elements[T Element](a Array) ([]T, error) {
	if want := dtypeOf[T](); a.DType != want && (want != raster.Uint16 || a.DType.Size() != 2) {
		return nil, fmt.Errorf("the array %q holds %v, not %T", a.Name, a.DType, *new(T))
	}
	if size := a.DType.Size(); len(a.Data)%size != 0 || slice.Address(a.Data)%uintptr(size) != 0 {
		return nil, fmt.Errorf("the bytes of the array %q are not whole and aligned elements of %v", a.Name, a.DType)
	}
	return slice.Cast[T](a.Data), nil
}

func dtypeOf[T Element]() raster.DType {
	switch any(*new(T)).(type) {
	case bool:
		return raster.Bool
	case uint8:
		return raster.Uint8
	case int8:
		return raster.Int8
	case uint16:
		return raster.Uint16
	case int32:
		return raster.Int32
	case int64:
		return raster.Int64
	}
	return raster.Float32
}

// Values returns the [Elements] of the batch's array with a name.
func Values[T Element](b *Batch, name string) ([]T, error) {
	a, err := b.Array(name)
	if err != nil {
		return nil, err
	}
	return Elements[T](a)
}

// Texts returns a copy of each text in the batch's array with a name.
func Texts(b *Batch, name string) ([]string, error) {
	a, err := b.Array(name)
	if err != nil {
		return nil, err
	}
	if a.DType != raster.Text {
		return nil, fmt.Errorf("the array %q holds %v, not text", name, a.DType)
	}
	var texts []string
	for text := range slices.Chunk(a.Data, a.Shape[len(a.Shape)-1]) {
		texts = append(texts, string(bytes.TrimRight(text, "\x00")))
	}
	return texts, nil
}
