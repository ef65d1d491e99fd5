package augment

import (
	"errors"
	"slices"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/batch"
)

// A Batch is a set of named arrays with one row for each sample. Different rows may
// be written at the same time. Its methods return its own memory, until it is released.
type Batch struct {
	arrays   []Array
	rows     int
	pipeline *Pipeline
	pool     *batch.Pool
	memory   []Array // the pool's, in which the arrays lie
}

// The arrays that every batch starts with.
const (
	imageArray = iota
	validArray
	indexArray
	labelArray
)

// Specs describes the arrays of a batch of n rows.
func (p *Pipeline) Specs(n int) []Spec { return p.schema.Specs(n) }

// RowBytes returns the memory that one row of a batch takes.
func (p *Pipeline) RowBytes() int64 { return p.schema.RowBytes() }

// NewBatch returns a batch of n cleared rows, of up to [raster.MaxBytes] in all.
func (p *Pipeline) NewBatch(n int) (*Batch, error) { return p.WrapBatch(n, nil) }

// WrapBatch is NewBatch with some arrays in the caller's memory, by name. Each must be
// just as long as its array, and aligned for its type. It is cleared too.
func (p *Pipeline) WrapBatch(n int, memory map[string][]byte) (*Batch, error) {
	for name := range memory {
		if _, ok := p.schema.Find(name); !ok {
			return nil, p.unknownArray(name)
		}
	}
	arrays, err := p.schema.Allocate(n, memory)
	if err != nil {
		return nil, err
	}
	return &Batch{arrays: arrays, rows: n, pipeline: p}, nil
}

func (p *Pipeline) unknownArray(name string) error {
	var names []string
	for _, spec := range p.Specs(1) {
		names = append(names, spec.Name)
	}
	return suggest.Unknown("array", name, names)
}

// Len returns the number of rows, valid or not.
func (b *Batch) Len() int { return b.rows }

// Arrays returns every array, in the order of [Pipeline.Specs]. The slice is the batch's own.
func (b *Batch) Arrays() []Array { return b.arrays }

// Array returns the array with a name.
func (b *Batch) Array(name string) (Array, error) {
	if b.arrays == nil {
		return Array{}, errors.New("the batch has been released")
	}
	if i := slices.IndexFunc(b.arrays, func(a Array) bool { return a.Name == name }); i >= 0 {
		return b.arrays[i], nil
	}
	return Array{}, b.pipeline.unknownArray(name)
}

// Images returns the array "image", or that of the first branch.
func (b *Batch) Images() Array { return b.common(imageArray) }

// Labels returns each row's class, or -1.
func (b *Batch) Labels() []int32 { return slice.Cast[int32](b.common(labelArray).Data) }

// Valid returns whether each row holds a sample: not padding, and not one that failed.
func (b *Batch) Valid() []bool { return slice.Cast[bool](b.common(validArray).Data) }

// Indexes returns each row's position in its source, or -1 for padding.
func (b *Batch) Indexes() []int64 { return slice.Cast[int64](b.common(indexArray).Data) }

func (b *Batch) common(array int) Array {
	if b.arrays == nil {
		return Array{}
	}
	return b.arrays[array]
}

// Release ends the use of the batch and of its arrays, and hands their memory back to
// its pool, if it has one. A second call does nothing.
func (b *Batch) Release() {
	if b == nil {
		return
	}
	memory, pool := b.memory, b.pool
	*b = Batch{}
	if pool != nil {
		pool.Put(memory)
	}
}

// A Pool reuses the memory of batches that have been released. One that is never
// released is never reused, so keeping a batch is always safe.
type Pool struct {
	// Allocate, if set before the first Get, supplies the memory of each new batch, such as
	// a mapping that another process shares. It returns size bytes at a multiple of 64, or
	// nil for the Go heap. The arrays lie there in order, each at the next multiple of 64.
	Allocate func(size int) []byte

	pipeline *Pipeline
	rows     int
	arrays   *batch.Pool
}

// NewPool returns a pool of batches of n rows. It keeps what is released to it for as
// long as it lives, which is never more than was in use at one time.
func (p *Pipeline) NewPool(n int) (*Pool, error) {
	arrays, err := p.schema.NewPool(n)
	if err != nil {
		return nil, err
	}
	return &Pool{pipeline: p, rows: n, arrays: arrays}, nil
}

// Get returns a batch whose rows are not valid. They may hold an earlier batch's
// bytes: give each to [Pipeline.Apply] or [Row.Clear].
func (p *Pool) Get() *Batch { return p.GetPadded(p.pipeline) }

// GetPadded is Get for what [Pipeline.Padded] has made of the pool's pipeline. Each array starts where the
// pool's own would, so that all sizes share one memory. A pipeline whose arrays do not fit there gets nil.
func (p *Pool) GetPadded(padded *Pipeline) *Batch {
	if !padded.schema.FitsIn(p.pipeline.schema) {
		return nil
	}
	// A new Batch each time keeps a second Release from freeing the next owner's memory.
	b := &Batch{memory: p.arrays.Get(p.Allocate), rows: p.rows, pipeline: padded, pool: p.arrays}
	if b.arrays = b.memory; padded.schema != p.pipeline.schema {
		b.arrays = padded.schema.Within(b.memory, p.rows)
	}
	clear(b.Valid())
	return b
}
