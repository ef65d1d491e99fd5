package fixpix

import (
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
)

// A worker holds the buffers for one image.
type worker struct {
	reader
	*mode

	// The mode's pipeline as it was last padded.
	padded *augment.Pipeline
	room   augment.Extent
	specs  []augment.Spec
	shape  []int // scratch

	batch   augment.Batch
	memory  [][]byte  // of each array of the row; nil where nobody wants it
	scratch [][]int64 // stands in for those
}

func (w *worker) release() {
	w.close()
	clear(w.memory)
	for i := range w.batch.Arrays() {
		w.batch.Arrays()[i].Data = nil
	}
	w.workers.Put(w)
}

// sample opens an input. The index is for errors.
func (w *worker) sample(in *Input, index int) (augment.Sample, error) {
	source, err := w.open(in)
	if err != nil {
		return augment.Sample{}, &augment.SampleError{Name: in.path, Index: index, Err: err}
	}
	return augment.Sample{Name: in.path, Image: source, Args: in.args}, nil
}

// pad turns to rows that hold so much.
func (w *worker) pad(room augment.Extent) error {
	if w.padded != nil && room == w.room {
		return nil
	}
	padded, err := w.padTo(room)
	if err == nil {
		w.padded, w.room, w.specs = padded, room, padded.Specs(1)
	}
	return err
}

// apply takes a sample into w.memory.
func (w *worker) apply(s augment.Sample, key Key) (augment.Row, error) {
	for i, spec := range w.specs {
		if w.memory[i] == nil {
			n := bytesOf(spec)
			w.scratch[i] = slice.Resize(w.scratch[i], n/8+1)
			w.memory[i] = slice.Cast[byte](w.scratch[i])[:n]
		}
	}
	row, err := w.padded.WrapRow(&w.batch, w.memory)
	if err == nil {
		err = w.padded.Apply(row, s, key)
	}
	return row, err
}

func lengthOf(shape []int) int {
	n := 1
	for _, side := range shape {
		n *= side
	}
	return n
}

func bytesOf(s augment.Spec) int { return lengthOf(s.Shape) * s.DType.Size() }
