package augment

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/fixpix/fixpix/raster"
)

// read fills dst with the extra's values from a sample.
func (e *extra) read(dst []byte, sample *Sample) error {
	var err error
	switch values := sample.Extras[e.name].(type) {
	case nil:
		if len(dst) > 0 {
			err = errors.New("the sample lacks it")
		}
	case []bool:
		err = convertExtra(dst, e.dtype, boolBytes(values))
	case []uint8:
		err = convertExtra(dst, e.dtype, values)
	case []int8:
		err = convertExtra(dst, e.dtype, values)
	case []uint16:
		err = convertExtra(dst, e.dtype, values)
	case []int32:
		err = convertExtra(dst, e.dtype, values)
	case []int64:
		err = convertExtra(dst, e.dtype, values)
	case []int:
		err = convertExtra(dst, e.dtype, values)
	case []float32:
		err = convertExtra(dst, e.dtype, values)
	case []float64:
		err = convertExtra(dst, e.dtype, values)
	default:
		err = fmt.Errorf("must be a slice of numbers, not %T", values)
	}
	if err != nil {
		return fmt.Errorf("the extra %q: %w", e.name, err)
	}
	return nil
}

type number interface {
	uint8 | int8 | uint16 | int32 | int64 | int | float32 | float64
}

func convertExtra[From number](dst []byte, dtype raster.DType, values []From) error {
	if want := len(dst) / dtype.Size(); len(values) != want {
		return fmt.Errorf("has %d values, not %d", len(values), want)
	}
	if dtype == raster.Float32 {
		for i, floats := 0, elements[float32](dst); i < len(values); i++ {
			floats[i] = float32(values[i])
		}
		return nil
	}
	lo, hi := rangeOfType(dtype)
	isFloat := From(1)/2 != 0
	for i, v := range values {
		// Some CPUs take a float of 2^63 to the greatest int64, which rounds back to it.
		n := int64(v)
		if From(n) != v || n < lo || n > hi || isFloat && float64(v) == 1<<63 {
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

// rangeOfType returns the least and the greatest value of a whole-numbered type.
func rangeOfType(dtype raster.DType) (lo, hi int64) {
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
