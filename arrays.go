package fixpix

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// Arrays takes several images through the recipe, on several cores, and returns a model's inputs: the
// arrays that the recipe's output lists, joined as it says, or else all of a batch's. From a model's
// own config, they are those that transformers gives.
//
// If an input is at fault, the error is an [*augment.SampleError] with its index. Give all inputs a key, or none.
func (p *Processor) Arrays(inputs ...Input) ([]augment.Array, error) { return p.ArraysIn(inputs, nil) }

// ArraysIn is Arrays in memory of your own. alloc returns each array's, aligned for its type. All of it is overwritten.
func (p *Processor) ArraysIn(inputs []Input, alloc func(augment.Spec) []byte) ([]augment.Array, error) {
	if len(inputs) == 0 {
		return nil, errors.New("there is no image")
	}
	if slices.ContainsFunc(inputs, func(in Input) bool { return in.keyed != inputs[0].keyed }) {
		return nil, errors.New("some inputs have a key, and some have none")
	}
	m, err := p.modeOf(&inputs[0])
	if err != nil {
		return nil, err
	}
	c := call{mode: m, inputs: slices.Clone(inputs), rooms: make([]augment.Extent, len(inputs))}
	if m.varies {
		if err := c.each(c.measure); err != nil {
			return nil, err
		}
		if err := m.settle(c.rooms); err != nil {
			return nil, err
		}
	}
	arrays, err := c.allocate(alloc)
	if err != nil {
		return nil, err
	}
	return arrays, c.each(c.fill)
}

// A call is the work of [Processor.Arrays].
type call struct {
	*mode
	inputs []Input
	rooms  []augment.Extent
	shares [][][]byte // by input, and then by the array in a batch
}

// each does work for every input, and returns the first one's error.
func (c *call) each(work func(w *worker, i int) error) error {
	errs := make([]error, len(c.inputs))
	var next atomic.Int64
	run := func() {
		for i := int(next.Add(1) - 1); i < len(errs); i = int(next.Add(1) - 1) {
			w := c.worker()
			errs[i] = work(w, i)
			w.release()
		}
	}
	var others sync.WaitGroup
	for range min(len(errs), runtime.GOMAXPROCS(0)) - 1 {
		others.Go(run)
	}
	run()
	others.Wait()
	for i, err := range errs {
		if err != nil {
			return sample.AtIndex(i, err)
		}
	}
	return nil
}

func (c *call) measure(w *worker, i int) error {
	in := &c.inputs[i]
	s, err := w.sample(in, i)
	if err != nil {
		return err
	}
	if in.kind == fromFile { // which may be a pipe, or change
		in.kind, in.data, w.file = fromBytes, w.file, nil
	}
	c.rooms[i], err = c.pipeline.Measure(s, in.key)
	return err
}

// allocate returns the model's arrays, and notes each input's share of them.
func (c *call) allocate(alloc func(augment.Spec) []byte) ([]augment.Array, error) {
	w, cells := c.worker(), 0
	defer w.release()
	rows := make([][]augment.Spec, len(c.inputs))
	c.shares = make([][][]byte, len(c.inputs))
	for i, room := range c.rooms {
		if err := w.pad(room); err != nil {
			return nil, err
		}
		rows[i], c.shares[i], cells = w.specs, make([][]byte, len(w.specs)), cells+room.Cells
	}
	var arrays []augment.Array
	for _, name := range c.listed {
		a := c.arrays[name]
		spec, size := augment.Spec{Name: name, DType: a.DType, Shape: c.joined(nil, a, rows[0][a.index].Shape, len(rows), cells)}, int64(0)
		for _, row := range rows {
			size += int64(bytesOf(row[a.index]))
		}
		data, err := memoryFor(spec, size, alloc)
		if err != nil {
			return nil, err
		}
		arrays = append(arrays, augment.Array{Spec: spec, Data: data})
		for i, row := range rows {
			n := bytesOf(row[a.index])
			c.shares[i][a.index], data = data[:n:n], data[n:]
		}
	}
	return arrays, nil
}

func memoryFor(spec augment.Spec, size int64, alloc func(augment.Spec) []byte) ([]byte, error) {
	if size > raster.MaxBytes {
		return nil, fmt.Errorf("%v takes %d bytes, over the limit of %d: give fewer images at a time", spec, size, int64(raster.MaxBytes))
	}
	if alloc == nil {
		return slice.Aligned(int(size)), nil
	}
	data := alloc(spec)
	if int64(len(data)) != size {
		return nil, fmt.Errorf("%v takes %d bytes, but was given %d", spec, size, len(data))
	}
	return data, nil
}

func (c *call) fill(w *worker, i int) error {
	s, err := w.sample(&c.inputs[i], i)
	if err == nil {
		err = w.pad(c.rooms[i])
	}
	if err == nil {
		copy(w.memory, c.shares[i])
		_, err = w.apply(s, c.inputs[i].key)
	}
	return err
}
