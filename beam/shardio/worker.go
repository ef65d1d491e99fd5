package shardio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/format/tfrecord"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

// A worker is a job with its source open. The bundles of a process share one, since opening
// a large source takes seconds and much memory. It lasts as long as the process: the Go
// SDK's harness never calls Teardown.
type worker struct {
	job
	recipe *recipe.Recipe
	source *dataset.Set
}

var (
	workersMu sync.Mutex
	workers   = map[string]*worker{} // by their encoded jobs
)

func workerFor(ctx context.Context, encoded string) (w *worker, err error) {
	workersMu.Lock()
	defer workersMu.Unlock()
	if workers[encoded] == nil {
		var j job
		if err := json.Unmarshal([]byte(encoded), &j); err != nil {
			return nil, err
		}
		workers[encoded], err = j.newWorker(context.WithoutCancel(ctx)) // it outlives this bundle
	}
	return workers[encoded], err
}

func (j *job) newWorker(ctx context.Context) (w *worker, err error) {
	w = &worker{job: *j}
	if w.recipe, _, err = w.parseRecipe(); err != nil {
		return nil, err
	}
	if w.source, err = w.openSource(ctx, w.recipe); err != nil {
		return nil, fmt.Errorf("a worker cannot open the source, which must be where the launcher found it: %w", err)
	}
	// Another job may have taken the folder since the launch.
	if _, err = w.checkOut(ctx); err == nil {
		err = w.checkSource(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, w.source.Close())
	}
	return w, nil
}

func (w *worker) checkSource(ctx context.Context) error {
	const differs = "a worker's source differs from the launcher's"
	if n := w.source.Len(); n != w.Manifest.Samples {
		return fmt.Errorf("%s: it has %d samples, not %d", differs, n, w.Manifest.Samples)
	}
	fingerprint, err := w.fingerprint(ctx, w.source)
	if err == nil && fingerprint != w.Manifest.Source {
		err = fmt.Errorf("%s: its files, their order, their labels or their contents are not the same", differs)
	}
	return err
}

// writeShard makes sure that a shard is in the output folder.
func (w *worker) writeShard(ctx context.Context, shard int) (Counts, error) {
	out, err := openFolder(ctx, w.Out)
	if err != nil {
		return Counts{}, err
	}
	defer out.Close()
	whole := func() bool {
		_, err := w.recordsIn(ctx, out, shard)
		return err == nil
	}
	if whole() {
		return Counts{Kept: 1}, nil
	}
	out.discard(ctx, manifestName) // an earlier launch's would no longer be true
	var records int64
	err = out.publish(ctx, w.shardName(shard), func(file io.Writer) (err error) {
		records, err = w.writeRecords(ctx, file, shard)
		return err
	}, whole)
	if err != nil {
		return Counts{}, err
	}
	return Counts{Written: 1, Records: records, Skipped: w.rows(shard) - records}, nil
}

func (w *worker) writeRecords(ctx context.Context, file io.Writer, shard int) (records int64, err error) {
	opts := w.loaderOptions(loader.Shard{Index: shard, Count: w.Shards})
	if w.Skip {
		opts.Skip = func(err *augment.SampleError) { log.Warn(ctx, "skipped ", err) }
	}
	l, err := loader.NewContext(ctx, w.recipe, w.source, opts)
	if err != nil {
		return 0, err
	}
	encoder := encoder{columns: columnsOf(l.Pipeline())}
	for batch, err := range l.Batches(ctx) {
		if err == nil {
			err = encoder.write(file, batch)
		}
		if err != nil {
			return 0, err
		}
		batch.Release()
	}
	return l.Stats().Samples, nil
}

// An encoder turns rows into records, and keeps its buffers.
type encoder struct {
	columns []tfrecord.Column
	values  [][]byte
	record  []byte
}

// write writes a record for each valid row.
func (e *encoder) write(file io.Writer, batch *augment.Batch) error {
	for row, valid := range batch.Valid() {
		if !valid {
			continue
		}
		e.values = e.values[:0]
		for _, a := range batch.Arrays() {
			n := len(a.Data) / batch.Len()
			e.values = append(e.values, a.Data[row*n:][:n])
		}
		e.record = tfrecord.AppendRecord(e.record[:0], e.columns, e.values)
		if _, err := file.Write(e.record); err != nil {
			return err
		}
	}
	return nil
}
