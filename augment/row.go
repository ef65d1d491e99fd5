package augment

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/raster"
)

// A Row is one sample's place in a batch.
type Row struct {
	batch *Batch
	index int
}

// Row returns row i. If there is none, Apply says so.
func (b *Batch) Row(i int) Row { return Row{batch: b, index: i} }

// WrapRow makes b a batch of one row whose arrays lie in the caller's memory, in the order of [Pipeline.Specs], and
// returns that row. Each must be just as long as its array, and aligned for its type. It clears nothing,
// and allocates only if b was last another pipeline's.
func (p *Pipeline) WrapRow(b *Batch, memory [][]byte) (Row, error) {
	if b.pipeline != p || b.rows != 1 || b.pool != nil {
		*b = Batch{rows: 1, pipeline: p}
		for _, spec := range p.Specs(1) {
			b.arrays = append(b.arrays, Array{Spec: spec})
		}
	}
	if err := p.schema.Wrap(b.arrays, memory); err != nil {
		*b = Batch{}
		return Row{}, err
	}
	return b.Row(0), nil
}

// open points row at r's memory, or says why it has none.
func (r *Row) open(row *batch.Row) error {
	if r.batch == nil || r.batch.arrays == nil {
		return errors.New("the row's batch is nil, or has been released")
	}
	if r.index < 0 || r.index >= r.batch.rows {
		return fmt.Errorf("a batch of %d rows has no row %d", r.batch.rows, r.index)
	}
	row.Schema, row.Arrays, row.Index = r.batch.pipeline.schema, r.batch.arrays, r.index
	return nil
}

// Clear makes the row padding: not valid, with an index and a label of -1, and zeros.
func (r Row) Clear() {
	var row batch.Row
	if r.open(&row) == nil {
		row.Clear()
	}
}

// SourceSize returns the size of the row's upright source, or zero if the row is not valid.
func (r Row) SourceSize() raster.Size {
	var row batch.Row
	if r.open(&row) != nil {
		return raster.Size{}
	}
	size := batch.Values[int32](&row, r.batch.pipeline.program.Columns.SourceSize)
	return raster.Size{H: int(size[0]), W: int(size[1])}
}

// Transform returns what takes coordinates in the row's image, or its first branch's or crop's, to the
// upright source's. It is zero, and maps nothing, if the row is not valid.
func (r Row) Transform() Transform { return r.transform(0, 0) }

// Crops returns how many crops the row holds.
func (r Row) Crops() (n int) {
	var row batch.Row
	if r.open(&row) != nil || !r.batch.pipeline.HasCrops() {
		return 0
	}
	valid, _ := row.Schema.Find("crop_valid")
	return bytes.Count(row.Bytes(valid), []byte{1})
}

// branchOutput returns the place of a branch's output i among all, or -1.
func (r Row) branchOutput(name string, i int) int {
	if r.batch == nil || r.batch.pipeline == nil {
		return -1
	}
	first := 0
	for _, b := range r.batch.pipeline.branches {
		if b.Name == name && i >= 0 && i < max(b.Count, 1) {
			return first + i
		}
		first += max(b.Count, 1)
	}
	return -1
}

func (r Row) transform(output, crop int) (t Transform) {
	row := batch.Row{Cell: crop}
	if r.open(&row) == nil {
		for i, v := range batch.Values[float32](&row, r.batch.pipeline.program.Outputs[output].Transform) {
			t[i/3][i%3] = float64(v)
		}
	}
	return t
}
