package kernels

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/raster"
)

// An Arithmetic says whose weights and roundings a [Resize] has.
type Arithmetic uint8

// A library's arithmetic gives that library's bytes. Each treats alpha as any other channel, and takes a
// span as Pillow takes a box: in float32. Assembly relies on their order.
const (
	// Native is the closest to the real answer.
	Native Arithmetic = iota

	// Pillow is Image.resize.
	Pillow

	// Torch is torchvision's resize of a tensor on a CPU with AVX2, with antialiasing. Nearest is its
	// NEAREST_EXACT. float32 images have torch's weights, but are summed in another order.
	Torch

	// OpenCV is cv2.resize with INTER_LINEAR.
	OpenCV
)

var arithmetics = [...]struct {
	name    string
	filters []Filter
}{
	Native: {"fixpix", []Filter{Bilinear, Nearest, Bicubic, Lanczos3, Area}},
	Pillow: {"Pillow", []Filter{Bilinear, Nearest, Bicubic, Lanczos3, Box, Hamming}},
	Torch:  {"torch", []Filter{Bilinear, Nearest, Bicubic}},
	OpenCV: {"OpenCV", []Filter{Bilinear}},
}

// String returns the name of the library.
func (a Arithmetic) String() string {
	if int(a) >= len(arithmetics) {
		return fmt.Sprintf("Arithmetic(%d)", uint8(a))
	}
	return arithmetics[a].name
}

// Check returns an error that says what a lacks, unless it has such a resize for pixels of type dtype.
func (a Arithmetic) Check(filter Filter, antialias, alignCorners bool, dtype raster.DType) error {
	switch {
	case int(a) >= len(arithmetics):
		return fmt.Errorf("unknown arithmetic %d", a)
	case int(filter) >= len(filterNames):
		return fmt.Errorf("unknown filter %d", filter)
	case !slices.Contains(arithmetics[a].filters, filter):
		return fmt.Errorf("%v's arithmetic has no %v filter, only %v", a, filter, arithmetics[a].filters)
	case a == Native:
	case alignCorners:
		return fmt.Errorf("%v's arithmetic does not align corners", a)
	case filter == Nearest:
	case a == OpenCV && antialias:
		return fmt.Errorf("%v's arithmetic does not antialias", a)
	case a != OpenCV && !antialias:
		return fmt.Errorf("%v's arithmetic has no %v filter without antialiasing", a, filter)
	case a != Torch && dtype != raster.Uint8:
		return fmt.Errorf("%v's arithmetic resizes uint8 pixels, not %v", a, dtype)
	}
	return nil
}
