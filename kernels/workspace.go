package kernels

import (
	"fmt"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// A Workspace holds the scratch memory of passes, and allocates only while that
// grows. The zero value is ready for use, by one goroutine at a time.
type Workspace struct {
	band     []byte    // rows on their way to the target
	packed   []byte    // short ones, closed up
	colored  [2][]byte // a row between colour steps
	gathered []byte    // a row of patches, one after another
	staged   [2][]byte // source rows that lack slack
	ordered  []float32 // a row in the order that it is stored
	straight []float32 // a row that has been unpremultiplied
	cycle    cycle     // of Widen, Moments or Standardize

	rowReader     rowReader
	bandSink      bandSink
	pairWriter    pairWriter
	stripWriter   stripWriter
	transposer    transposer
	resizer       resizer
	floatResizer  floatResizer
	picker        picker
	convolver     convolver
	averager      averager
	ranker        ranker
	tileEqualizer tileEqualizer
	warper        warper
}

// readable returns the row that starts src, in memory that can be read up to
// reach. If it must be copied there, it lasts until slot is used again.
func (w *Workspace) readable(src []byte, reach, slot int) []byte {
	if len(src) >= reach {
		return src
	}
	w.staged[slot] = sized(w.staged[slot], reach)
	copy(w.staged[slot], src)
	return w.staged[slot]
}

// bandOf returns scratch for h rows of n bytes, each with slack.
func (w *Workspace) bandOf(n, h int) rows {
	stride := roundUp(n, 64) + slack
	w.band = sized(w.band, stride*h)
	return rows{pix: w.band, stride: stride}
}

// Fill hands the target an image of one colour. pixel holds that colour's bytes.
func (w *Workspace) Fill(dst Target, pixel []byte) error {
	if dst.err == nil && len(pixel) != dst.channels*dst.dtype.Size() {
		return fmt.Errorf("a pixel of %d %v channels is not %d bytes long", dst.channels, dst.dtype, len(pixel))
	}
	line := w.bandOf(dst.rowBytes, 1)
	shape := raster.Image{Pix: line.pix, Size: raster.Size{H: 1, W: dst.size.W}, Channels: dst.channels, DType: dst.dtype, Stride: line.stride}
	if err := dst.accepts(&shape, dst.size); err != nil {
		return err
	}
	repeat(line.pix[:dst.rowBytes], pixel)
	if dst.cut.Cells != nil {
		w.emit(&dst, 0, dst.size.H, rows{pix: line.pix})
		return nil
	}
	w.emitRun(&dst, 0, 1, line.pix)

	// The other rows are copies of the first, in each plane.
	n, planes := dst.size.W*dst.pixelBytes(), 1
	if dst.plane != 0 {
		planes = dst.channels
	}
	for c := 0; c < planes && dst.size.H > 1; c++ {
		first := dst.rows().skip(0, c*dst.plane)
		copyRows(first.skip(1, 0), rows{pix: first.at(0)}, n, dst.size.H-1)
	}
	return nil
}

// repeat fills dst with copies of pattern.
func repeat[T any](dst, pattern []T) {
	for n := copy(dst, pattern); n < len(dst); {
		n += copy(dst[n:], dst[:n])
	}
}

// filled returns buf with n copies of v.
func filled[T any](buf []T, n int, v T) []T {
	buf = slice.Resize(buf, n)
	for i := range buf {
		buf[i] = v
	}
	return buf
}
