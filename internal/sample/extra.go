package sample

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// An Extra says how a field of numbers or text becomes an array of one shape.
type Extra struct {
	Name      string
	DType     raster.DType
	TextBytes int // of each text

	Pad                  []byte // an element that fills a short list; nil if that is an error
	CutsLists, CutsTexts bool   // that are too long
	KeepsIntegers        bool   // one that float32 would round is an error
	Stride               int    // the values along all axes but the first, by which a list grows
}

// Read fills dst with the extra's values from a sample.
func (e *Extra) Read(dst []byte, s *Sample) error {
	var err error
	switch values := s.Extras[e.Name]; {
	case values == nil && len(dst) > 0:
		err = errors.New("the sample lacks it")
	case values == nil:
	case e.DType == raster.Text:
		err = e.readTexts(dst, values)
	default:
		err = e.readNumbers(dst, values)
	}
	if err != nil {
		return fmt.Errorf("the extra %q: %w", e.Name, err)
	}
	return nil
}

// fit returns how many values of a list are kept, where there is room for so many.
func (e *Extra) fit(values, room int) (int, error) {
	switch {
	case values == room:
		return values, nil
	case e.Pad == nil && (values < room || !e.CutsLists):
		return 0, fmt.Errorf("has %d values, not %d", values, room)
	case values%e.Stride != 0:
		return 0, fmt.Errorf("has %d values, which are not whole rows of %d", values, e.Stride)
	case values > room && !e.CutsLists:
		return 0, fmt.Errorf("has %d values, but there is room for %d: lengthen its shape, or set truncate", values, room)
	}
	return min(values, room), nil
}

func (e *Extra) readTexts(dst []byte, values any) error {
	var texts []string
	switch values := values.(type) {
	case []string:
		texts = values
	case string:
		texts = []string{values}
	default:
		return fmt.Errorf("must be a string or a slice of strings, not %T", values)
	}
	n, err := e.fit(len(texts), len(dst)/e.TextBytes)
	if err != nil {
		return err
	}
	clear(dst)
	for i, text := range texts[:n] {
		switch {
		case !utf8.ValidString(text):
			return fmt.Errorf("%+.40q is not UTF-8", text)
		case strings.Contains(text, "\x00"):
			return fmt.Errorf("%+.40q has a zero byte, which would pass for its end", text)
		case len(text) > e.TextBytes && !e.CutsTexts:
			return fmt.Errorf("a text of %d bytes is over its max_bytes of %d: raise that, or set truncate", len(text), e.TextBytes)
		}
		end := min(len(text), e.TextBytes)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		copy(dst[i*e.TextBytes:], text[:end])
	}
	return nil
}

func (e *Extra) readNumbers(dst []byte, values any) error {
	switch values := values.(type) {
	case []bool:
		return readList(e, dst, slice.Cast[uint8](values))
	case []uint8:
		return readList(e, dst, values)
	case []int8:
		return readList(e, dst, values)
	case []uint16:
		return readList(e, dst, values)
	case []int32:
		return readList(e, dst, values)
	case []int64:
		return readList(e, dst, values)
	case []int:
		return readList(e, dst, values)
	case []float32:
		return readList(e, dst, values)
	case []float64:
		return readList(e, dst, values)
	}
	return fmt.Errorf("must be a slice of numbers, not %T", values)
}

type number interface {
	uint8 | int8 | uint16 | int32 | int64 | int | float32 | float64
}

func isFloat[T number]() bool { return T(1)/2 != 0 }

func readList[From number](e *Extra, dst []byte, values []From) error {
	size := e.DType.Size()
	n, err := e.fit(len(values), len(dst)/size)
	if err != nil {
		return err
	}
	if e.KeepsIntegers && !isFloat[From]() {
		for _, v := range values[:n] {
			if rounded := float32(v); rounded == 1<<63 || int64(rounded) != int64(v) {
				return fmt.Errorf("%v would be rounded to %.0f: give the extra dtype int64, or float32 to allow that", v, rounded)
			}
		}
	}
	for rest := dst[n*size:]; len(rest) > 0; rest = rest[size:] {
		copy(rest, e.Pad)
	}
	return convert(dst, e.DType, values[:n])
}

// Element returns the bytes of a number as an element of an array.
func Element(dtype raster.DType, v float64) ([]byte, error) {
	element := slice.Aligned(dtype.Size())
	return element, PutElement(element, dtype, v)
}

// PutElement is [Element] into memory that is aligned for the type. Inlined in another
// package, it would move its arguments to the heap.
//
//go:noinline
func PutElement(dst []byte, dtype raster.DType, v float64) error {
	return convert(dst, dtype, []float64{v})
}

// convert refuses a value that the type cannot hold. Float32 rounds.
func convert[From number](dst []byte, dtype raster.DType, values []From) error {
	if dtype == raster.Float32 {
		floats := slice.Cast[float32](dst)
		for i, v := range values {
			floats[i] = float32(v)
			if math.IsInf(float64(floats[i]), 0) && !math.IsInf(float64(v), 0) {
				return fmt.Errorf("%v does not fit %v", v, dtype)
			}
		}
		return nil
	}
	lo, hi := RangeOf(dtype)
	for i, v := range values {
		// Some CPUs take a float of 2^63 to the greatest int64, which rounds back to it.
		n := int64(v)
		if From(n) != v || n < lo || n > hi || isFloat[From]() && float64(v) == 1<<63 {
			return fmt.Errorf("%v does not fit %v", v, dtype)
		}
		putWhole(dst[i*dtype.Size():][:dtype.Size()], n)
	}
	return nil
}

func putWhole(dst []byte, n int64) {
	switch len(dst) {
	case 1:
		dst[0] = byte(n)
	case 2:
		binary.NativeEndian.PutUint16(dst, uint16(n))
	case 4:
		binary.NativeEndian.PutUint32(dst, uint32(n))
	default:
		binary.NativeEndian.PutUint64(dst, uint64(n))
	}
}

// RangeOf returns the least and the greatest value of a whole-numbered type.
func RangeOf(dtype raster.DType) (lo, hi int64) {
	switch dtype {
	case raster.Bool:
		return 0, 1
	case raster.Int8:
		return math.MinInt8, math.MaxInt8
	case raster.Uint16:
		return 0, math.MaxUint16
	case raster.Int32:
		return math.MinInt32, math.MaxInt32
	case raster.Int64:
		return math.MinInt64, math.MaxInt64
	}
	return 0, math.MaxUint8
}
