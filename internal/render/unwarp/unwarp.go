// Package unwarp takes a model's dense prediction back to the image that its input was made of.
//
// Two regions matter. A pixel of the source is seen if its centre lies in the model's input, and
// the rest take a fill. A cell of the prediction is content if its centre lies in the source, and
// the rest are padding, in whose place the nearest content is sampled.
package unwarp

import (
	"math"
	"sync"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A Job is one prediction's way back. Float32 images are interpolated. Others hold ids, whose bytes
// are the channels of uint8 pixels.
type Job struct {
	// Dst and Src are the first of so many packed images, which follow one another in Pix.
	Dst, Src raster.Image
	Planes   int

	Input     raster.Size // of the model's input, which Src covers
	Transform plan.Matrix // from that to Dst; it has an inverse
	Fill      [8]byte     // copies of an element
}

// A worker holds a job and its scratch.
type worker struct {
	Job
	kernels.Workspace

	seen    []span // in each row of Dst
	content []span // in each row of Src
	patches []patch
	blank   []byte // a row of the fill
	copied  []byte // of Src
	tile    []quad
}

// A span is the pixels [from, to) of a row.
type span struct{ from, to int }

var workers = sync.Pool{New: func() any { return new(worker) }}

// Do fills j.Dst.
func (j *Job) Do() error {
	w := workers.Get().(*worker)
	defer w.release()
	w.Job, w.blank = *j, slice.Resize(w.blank, j.Dst.Stride)
	for n := copy(w.blank, j.Fill[:]); n < len(w.blank); {
		n += copy(w.blank[n:], w.blank[:n])
	}
	t := &w.Transform
	switch affine := t[2][0] == 0 && t[2][1] == 0 && t[2][2] > 0; {
	case affine && t[0][1] == 0 && t[1][0] == 0:
		return w.resize(false)
	case affine && t[0][0] == 0 && t[1][1] == 0:
		return w.resize(true)
	}
	return w.warp()
}

func (w *worker) release() {
	w.Job = Job{}
	workers.Put(w)
}

func (w *worker) nearest() bool { return w.Src.DType != raster.Float32 }

// plane returns the ith image from first on.
func plane(first *raster.Image, i int) raster.Image {
	m := *first
	m.Pix = m.Pix[i*m.H*m.Stride:]
	return m
}

// scratchLike returns a packed image of some size, with the pixels of Src.
func (w *worker) scratchLike(size raster.Size) raster.Image {
	m := w.Src
	m.Size, m.Stride = size, size.W*m.PixelBytes()
	w.copied = slice.Resize(w.copied, m.H*m.Stride)
	m.Pix = w.copied
	return m
}

// fillUnseen gives the fill to the pixels that the model never saw.
func (w *worker) fillUnseen(dst *raster.Image) {
	pixel := dst.PixelBytes()
	for y, s := range w.seen {
		row := dst.Row(y)
		copy(row[:s.from*pixel], w.blank)
		copy(row[s.to*pixel:], w.blank)
	}
}

// firstFrom returns the first of n pixels whose centre is at x or past it, or n.
func firstFrom(x float64, n int) int { return int(min(max(math.Ceil(x-0.5), 0), float64(n))) }
