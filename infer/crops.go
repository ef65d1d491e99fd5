package infer

import (
	"context"
	"slices"
	"sync"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/rng"
)

// To a model, each of a request's crops is an image of its own. They are made together, from one
// decoding, and then copied into as many rows.

// A cropper makes a request's crops.
type cropper struct {
	pipeline *augment.Pipeline
	batches  sync.Pool // of one row
}

// rowSpecs describes a batch's arrays as the model gets them, without an axis of crops.
func rowSpecs(p *augment.Pipeline) []augment.Spec {
	specs := p.Specs(Free)
	for i, s := range specs {
		if p.HasCrops() && slices.Contains(p.CellArrays(), s.Name) {
			specs[i].Shape = slices.Delete(s.Shape, 1, 2)
		}
	}
	return specs
}

// fillCrops fills a row with each of a sample's crops. After an error it returns the calls so far.
func (b *Batcher) fillCrops(ctx context.Context, s *augment.Sample, result *Result) (calls []*call, err error) {
	made, ok := b.cropper.batches.Get().(*augment.Batch)
	if !ok {
		made, _ = b.cropper.pipeline.NewBatch(1) // the recipe has been built
	}
	defer b.cropper.batches.Put(made)
	row := made.Row(0)
	if err := b.cropper.pipeline.Apply(row, *s, rng.Key{}); err != nil {
		return nil, err
	}
	result.SourceSize, result.Crops = row.SourceSize(), make([]Result, row.Crops())
	for len(calls) < len(result.Crops) {
		t, reserved, err := b.reserve(ctx, len(result.Crops)-len(calls))
		if err != nil {
			return calls, err
		}
		for _, c := range reserved {
			c.result = &result.Crops[len(calls)]
			c.result.Placement = row.CropPlacement(len(calls))
			c.copyCrop(made, len(calls))
			calls = append(calls, c)
			b.finish(t, c, true)
		}
	}
	return calls, nil
}

// copyCrop fills the call's row with a crop, and with what all crops share.
func (c *call) copyCrop(from *augment.Batch, crop int) {
	for i, a := range c.buffer.Arrays() {
		size, data := len(a.Data)/c.buffer.Len(), from.Arrays()[i].Data
		copy(a.Data[c.row*size:][:size], data[crop*size%len(data):])
	}
}
