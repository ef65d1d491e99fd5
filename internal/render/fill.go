package render

import (
	"cmp"
	"fmt"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// Fill takes a sample into a row. After an error the row holds anything.
func (w *Worker) Fill(row *batch.Row, s *sample.Sample, key rng.Key) error {
	p := w.program
	if err := w.beginRow(s, key); err != nil {
		return err
	}
	if err := w.checkBucket(); err != nil {
		return err
	}
	if err := w.storeFields(row, s); err != nil {
		return err
	}
	if !w.regions.checked {
		if err := w.checkLosses(); err != nil {
			return err
		}
	}
	source := w.inputs[0].upright()
	done, err := w.renderTrunk(s.Partners)
	if err != nil {
		return err
	}
	if p.Outputs[0].Crops != nil {
		row.BlankCells(len(w.planned))
	}
	for i := range w.planned {
		out := w.planned[i].out
		row.Cell = i
		if i > 0 && out.Boxes != nil {
			w.objects.copyFrom(&w.sharedObjects)
		}
		stages := w.stagesOf(i)
		if !out.Thumbnail {
			storeTransform(row, out.Transform, plan.Back(stages))
		}
		storeFacts(row, out, &w.planned[i], source, stages)
		if err := w.fillOutput(row, out, &w.planned[i], stages[done:], s.Partners); err != nil {
			return err
		}
	}
	if p.Columns.PartnerIndex.Exists() {
		w.storePartners(row, p)
	}
	batch.Values[bool](row, p.Columns.Valid)[0] = true
	return nil
}

// beginRow is begin for a row's own sample.
func (w *Worker) beginRow(s *sample.Sample, key rng.Key) error {
	p := w.program
	if p.Columns.PartnerIndex.Exists() && key.View >= plan.MaxViews {
		return fmt.Errorf("key: view %d is not below %d, where partners' views begin", key.View, plan.MaxViews)
	}
	return w.begin(s, key, p.Steps, p.Outputs)
}

// storeFields writes what no step changes.
func (w *Worker) storeFields(row *batch.Row, s *sample.Sample) error {
	c := &w.program.Columns
	for i := range w.program.Extras {
		e := &w.program.Extras[i]
		if err := e.Read(row.Bytes(e.Column), s); err != nil {
			return err
		}
	}
	if c.Name.Exists() && len(s.Name) > len(row.Bytes(c.Name)) {
		return fmt.Errorf("its name has %d bytes, and output.names holds %d", len(s.Name), len(row.Bytes(c.Name)))
	}
	upright, size := w.inputs[0].upright(), batch.Values[int32](row, c.SourceSize)
	size[0], size[1] = int32(upright.H), int32(upright.W)
	batch.Values[int32](row, c.Label)[0] = w.shares[0].label
	return nil
}

// Identify writes which sample a row is for, be it valid or not.
func (c *Columns) Identify(row *batch.Row, name string, key rng.Key) {
	batch.Values[int64](row, c.Index)[0] = int64(key.Index)
	if c.View.Exists() {
		batch.Values[int32](row, c.View)[0] = int32(key.View)
	}
	if c.Epoch.Exists() {
		batch.Values[int32](row, c.Epoch)[0] = int32(key.Epoch)
	}
	if c.Name.Exists() {
		text := row.Bytes(c.Name)
		clear(text[copy(text, name):])
	}
}

func storeTransform(row *batch.Row, c batch.Column, back plan.Matrix) {
	values := batch.Values[float32](row, c)
	for i := range back {
		for j, v := range back[i] {
			values[3*i+j] = float32(v) + 0 // which turns -0 into 0
		}
	}
}

// fillOutput takes the layers and the objects through stages, and into an output's columns.
func (w *Worker) fillOutput(row *batch.Row, out *Output, what *planned, stages []plan.Stage, partners sample.Partners) error {
	w.output, w.destinations = out, slice.Resize(w.destinations, len(out.Stores))
	for i := range out.Stores {
		w.destinations[i].aim(row, out, &out.Stores[i], &what.cells)
	}
	if err := w.complete(w.destinations, stages, partners); err != nil || w.program.Outputs[0].Boxes == nil {
		return err
	}
	if !out.Thumbnail {
		w.kept = out.Boxes.store(row, &w.objects, cmp.Or(out.Capacity.Size, what.size))
		if err := w.storeBoxMasks(row, out.Boxes); err != nil {
			return err
		}
	}
	last := len(out.Stores) - 1
	if l := w.program.Layers[last]; l.Mask != nil {
		return sample.InField(l.Name, w.instances.settle(w.destinations[last].pix, l.Mask, w.kept))
	}
	return nil
}

// Image takes an image through a program that has no targets, whatever size that leaves.
func (w *Worker) Image(src raster.Source, key rng.Key) (*raster.Image, error) {
	if err := w.begin(&sample.Sample{Image: src}, key, w.program.Steps, nil); err != nil {
		return nil, err
	}
	if err := w.checkLosses(); err != nil {
		return nil, err
	}
	out := new(raster.Image)
	if err := w.renderLayer(0, destination{image: out}, w.plan.Stages); err != nil {
		return nil, err
	}
	out.Alpha = w.alphas[0].Present()
	return out, nil
}
