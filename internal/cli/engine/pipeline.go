//go:build unix

package engine

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// A pipeline takes the client's own samples through a recipe.
type pipeline struct {
	*augment.Pipeline
	recipe *recipe.Recipe
}

// A bench is where one connection's samples are worked on.
type bench struct {
	conn       *conn
	out        *memory
	pool       *augment.Pool // of one batch of one row, in out
	opener     *opener.Opener
	population int // of the partners that the client has
}

func openPipeline(o *opening) (answerer, *reply, error) {
	var opts job.Recipe
	r, err := o.read(opts.Table())
	if err != nil {
		return nil, nil, err
	}
	built, err := opts.Build(r)
	if err != nil {
		return nil, nil, err
	}
	rep := describeBatches(r, built, 1)
	rep.Mixes = mixes(r, built.Specs(1))
	return &pipeline{built, r}, rep, nil
}

// mixes reports whether a recipe with these arrays reads partners.
func mixes(r *recipe.Recipe, specs []augment.Spec) bool {
	return !r.Eval && slices.ContainsFunc(specs, func(s augment.Spec) bool { return s.Name == "partner_index" })
}

func (p *pipeline) answer(c *conn, req *request) (rep *reply, err error) {
	if c.bench == nil {
		if c.bench, err = p.newBench(c); err != nil {
			return nil, err
		}
	}
	switch b := c.bench; {
	case req.Sample != nil:
		return p.apply(b, req.Sample)
	case req.Row:
		return &reply{Size: len(b.out.data), files: []*os.File{b.out.file}}, nil
	}
	return nil, fmt.Errorf("%w: a pipeline has no such request", errProtocol)
}

func (p *pipeline) newBench(c *conn) (*bench, error) {
	pool, err := p.NewPool(1)
	if err != nil {
		return nil, err
	}
	b := &bench{conn: c, pool: pool, opener: opener.New(p.recipe)}
	pool.Allocate = func(size int) []byte {
		if b.out, err = newMemory(size); err != nil {
			return nil
		}
		return b.out.data
	}
	if pool.Get().Release(); err != nil {
		return nil, err
	}
	return b, nil
}

func (p *pipeline) apply(b *bench, s *sample) (*reply, error) {
	opened, err := b.open(s)
	if err != nil {
		return nil, &augment.SampleError{Name: s.Name, Index: s.Index, Err: err}
	}
	if b.population = s.Partners; b.population > 0 {
		opened.Partners = b
	}
	key := rng.Key{Seed: s.Seed, Epoch: s.Epoch, Index: s.Index, View: s.View}
	padded, err := p.InBucketOf(opened, key)
	if err != nil {
		return nil, err
	}
	batch := b.pool.GetPadded(padded)
	defer batch.Release()
	return &reply{Bucket: batch.Bucket()}, padded.Apply(batch.Row(0), opened, key)
}

func (b *bench) open(s *sample) (augment.Sample, error) {
	var given augment.Sample
	if err := s.fill(&given, b.conn.inbox.bytes()); err != nil {
		return augment.Sample{}, err
	}
	return b.opener.Open(&given, nil)
}

// Len implements [augment.Partners].
func (b *bench) Len() int { return b.population }

// Partner implements [augment.Partners], by asking the client.
func (b *bench) Partner(index int) (augment.Sample, error) {
	for rep := (&reply{Partner: &index}); ; {
		if err := b.conn.send(rep); err != nil {
			return augment.Sample{}, err
		}
		req, err := b.conn.receive()
		if err != nil {
			return augment.Sample{}, err
		}
		if req.Sample != nil {
			return b.open(req.Sample)
		}
		if rep, err = b.conn.reserve(req.Reserve); err != nil {
			return augment.Sample{}, errors.Join(err, b.conn.socket.Close())
		}
	}
}

func (b *bench) free() {
	if b != nil {
		b.out.unmap()
	}
}
