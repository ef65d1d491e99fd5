//go:build unix

package engine

import (
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"runtime"
	"time"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/cli/preview"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

// A feed hands a loader's batches to the client. The client keeps the position, and names
// it in each request, so a reply that it never reads loses nothing.
type feed struct {
	loader  *loader.Loader
	recipe  *recipe.Recipe
	name    string // of the recipe
	source  dataset.Source
	buffers *buffers
	skipped []*fault // in the batch being handed over

	pull   func() (*augment.Batch, error, bool) // nil between loops
	stop   func()
	ctx    context.Context // of the loop
	cancel context.CancelFunc
}

// A position is where a loader stands.
type position struct {
	State     string `json:"state"`
	Epoch     int    `json:"epoch"`
	Remaining int64  `json:"remaining"`
}

// stats is a [loader.Stats], with times in seconds.
type stats struct {
	Batches     int64   `json:"batches"`
	Samples     int64   `json:"samples"`
	Skipped     int64   `json:"skipped"`
	BoxesLost   int64   `json:"boxes_lost"`
	Elapsed     float64 `json:"elapsed"`
	Waiting     float64 `json:"waiting"`
	CacheBytes  int64   `json:"cache_bytes"`
	CacheHits   int64   `json:"cache_hits"`
	CacheMisses int64   `json:"cache_misses"`
	HitRate     float64 `json:"hit_rate"`
	Summary     string  `json:"summary"`
}

// previewing chooses the samples and the draws of a contact sheet.
type previewing struct {
	Count int   `json:"count"`
	Index *int  `json:"index"`
	Seed  int64 `json:"seed"`
	Epoch int   `json:"epoch"`
}

func openFeed(c *conn, o *opening, bs *buffers, q *reads) (*feed, *reply, error) {
	opts := job.Defaults()
	r, err := o.read(opts.Table())
	if err != nil {
		return nil, nil, err
	}
	f := &feed{recipe: r, name: filepath.Base(string(o.RecipeName)), buffers: bs}
	opts.Loader.Allocate = bs.allocate
	opts.Source.ShowIndexing(func(line string, _ bool) time.Duration {
		if c.send(&reply{Notice: line}) == nil {
			_, _ = c.receive() // if the client has gone, the last reply will find that
		}
		return 10 * time.Second
	})
	skipped := func(err *augment.SampleError) { f.skipped = append(f.skipped, faultOf(err)) }
	if o.Object != nil {
		o.Object.reads = q
		f.loader, f.source, err = o.Object.open(context.Background(), &opts, r, skipped)
	} else {
		f.loader, f.source, err = opts.Open(r, o.paths(), skipped)
	}
	if err != nil {
		return nil, nil, err
	}
	// The workers have been counted. One thread more answers the client without waiting for them.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	rep := describeBatches(r, f.loader.Pipeline(), f.loader.Specs()[0].Shape[0])
	about := dataset.Describe(f.source)
	rep.Source, rep.Classes, rep.FirstLabel, rep.Position = about.String(), about.Classes, about.FirstLabel, f.position()
	rep.CategoryIDs = about.CategoryIDs
	return f, rep, nil
}

func (f *feed) answer(c *conn, req *request) (*reply, error) {
	switch {
	case req.Next != nil:
		if err := f.seek(*req.Next); err != nil {
			return nil, err
		}
		return f.next(c)
	case req.Seek != nil:
		err := f.seek(*req.Seek)
		return &reply{Position: f.position()}, err
	case req.Epoch != nil:
		f.endLoop()
		err := f.loader.SeekEpoch(*req.Epoch)
		return &reply{Position: f.position()}, err
	case req.Preview != nil:
		return f.preview(c, req.Preview)
	case req.Stats:
		s := f.loader.Stats()
		return &reply{Stats: &stats{
			s.Batches, s.Samples, s.Skipped, s.BoxesLost, s.Elapsed.Seconds(), s.Waiting.Seconds(),
			s.CacheBytes, s.CacheHits, s.CacheMisses, s.HitRate(), job.Summary(s, setting.Python),
		}}, nil
	}
	return nil, fmt.Errorf("%w: a loader has no such request", errProtocol)
}

// preview reads the source itself, and leaves the loader alone.
func (f *feed) preview(c *conn, p *previewing) (*reply, error) {
	opts := preview.Options{Title: fmt.Sprintf("%s, seed %d", f.name, p.Seed), Count: p.Count, Seed: p.Seed, Epoch: p.Epoch}
	if f.recipe.Eval {
		opts.Title = f.name + ", in evaluation"
	}
	if p.Index != nil {
		opts.Index = augment.Const(*p.Index)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer c.onHangUp(cancel)()
	file, _, err := preview.PNG(ctx, f.recipe, f.source, opts)
	return &reply{Sheet: file}, err
}

func (f *feed) position() *position {
	epoch, _ := f.loader.Position()
	return &position{string(f.loader.State()), epoch, f.loader.Remaining()}
}

func (f *feed) seek(state string) error {
	if state == string(f.loader.State()) {
		return nil
	}
	f.endLoop()
	return f.loader.Restore([]byte(state))
}

func (f *feed) endLoop() {
	if f.pull != nil {
		f.stop()
		f.cancel()
		f.pull, f.stop = nil, nil
	}
}

// next lends the next batch. It is never released: its buffer comes back through allocate.
func (f *feed) next(c *conn) (*reply, error) {
	if f.pull == nil || f.ctx.Err() != nil {
		f.endLoop()
		f.ctx, f.cancel = context.WithCancel(context.Background())
		f.pull, f.stop = iter.Pull2(f.loader.Batches(f.ctx))
	}
	defer c.onHangUp(f.cancel)() // or a source that blocks would hold up every later request
	f.skipped = nil
	last := f.loader.Remaining() == 1
	batch, err, ok := f.pull()
	if last || batch == nil {
		f.endLoop()
	}
	if !ok {
		err = fmt.Errorf("%w: the run is complete", errProtocol)
	}
	if err != nil {
		return nil, err
	}
	rep := &reply{Position: f.position(), Last: last, Skipped: f.skipped, Bucket: batch.Bucket()}
	return rep, f.buffers.lend(batch.Arrays()[0].Data, c, rep)
}
