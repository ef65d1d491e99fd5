package camera

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// A Format is the way that a frame's samples lie in its planes. Cb is also called U, and
// Cr V. The zero value is no format.
type Format uint8

// The formats. In the first three, a chroma sample covers 2x2 pixels.
const (
	NV12 Format = iota + 1 // a plane of Y, and one of Cb Cr pairs
	NV21                   // a plane of Y, and one of Cr Cb pairs
	I420                   // planes of Y, of Cb and of Cr; swap the last two for YV12
	YUYV                   // one plane, with Y Cb Y Cr for each two pixels; also called YUY2
	BGRA                   // one plane, with blue, green, red and alpha for each pixel
	UYVY                   // one plane, with Cb Y Cr Y for each two pixels
	BGR                    // one plane, with blue, green and red for each pixel, as OpenCV has it
)

// String returns the format's name.
func (f Format) String() string {
	if !f.known() {
		return fmt.Sprintf("Format(%d)", uint8(f))
	}
	return layouts[f].name
}

func (f Format) known() bool { return f >= NV12 && f <= BGR }

// A layout describes a format. Planes after the first have a row for every two of the frame's.
type layout struct {
	name    string
	packing pixel.Packing
	planes  []string
}

var layouts = [...]layout{
	NV12: {"NV12", pixel.NV12, []string{"Y", "CbCr"}},
	NV21: {"NV21", pixel.NV21, []string{"Y", "CrCb"}},
	I420: {"I420", pixel.I420, []string{"Y", "Cb", "Cr"}},
	YUYV: {"YUYV", pixel.YUYV, []string{"YCbYCr"}},
	BGRA: {"BGRA", pixel.BGRA, []string{"pixels"}},
	UYVY: {"UYVY", pixel.UYVY, []string{"CbYCrY"}},
	BGR:  {"BGR", pixel.BGR, []string{"pixels"}},
}

// shape returns the bytes in a row of a plane, and its rows.
func (l *layout) shape(plane int, size raster.Size) (n, h int) {
	first, chroma, _ := l.packing.RowBytes(size.W)
	if plane == 0 {
		return first, size.H
	}
	return chroma, (size.H + 1) / 2
}
