package survey

import (
	"errors"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// A trial takes samples through a pipeline as a loader would, to see that none is refused.
type trial struct {
	given *recipe.Recipe // nil for a plain one that suits each sample
	built map[plain]*builtTrial
}

// plain is what a plain recipe has to know of a sample.
type plain struct {
	channels int
	dtype    raster.DType
	mask     bool
}

type builtTrial struct {
	pipeline     *augment.Pipeline
	pool         *augment.Pool
	own, partner *opener.Opener
	record       *dataset.Record
}

func plainOf(rec *dataset.Record) plain {
	p := plain{channels: 3, dtype: raster.Uint8, mask: rec.Mask != nil || len(rec.EncodedMask) > 0}
	if raw, ok := rec.Image.(*raster.Image); ok {
		if p.channels = raw.Channels; raw.DType == raster.Float32 {
			p.dtype = raster.Float32
		}
	}
	return p
}

func (p plain) recipe() *recipe.Recipe {
	r := recipe.New(augment.Resize{Size: augment.HW(8, 8), Method: augment.MethodNearest})
	r.Input.Channels, r.Input.DType, r.Targets.Boxes = augment.Const(p.channels), p.dtype, &augment.BoxTarget{Max: 1}
	if p.mask {
		r.Targets.Mask = &augment.MaskTarget{DType: raster.Int32}
	}
	return r
}

func (t *trial) build(rec *dataset.Record) (b *builtTrial, err error) {
	r, kind := t.given, plain{}
	if r == nil {
		kind = plainOf(rec)
	}
	if b = t.built[kind]; b != nil {
		return b, nil
	}
	if r == nil {
		r = kind.recipe()
	}
	b = &builtTrial{own: opener.New(r), partner: opener.New(r)}
	if b.pipeline, err = r.Build(); err != nil {
		return nil, err
	}
	if b.pool, err = b.pipeline.NewPool(1); err != nil {
		return nil, err
	}
	if t.built == nil {
		t.built = map[plain]*builtTrial{}
	}
	t.built[kind] = b
	return b, nil
}

func (t *trial) run(rec *dataset.Record, index int) error {
	b, err := t.build(rec)
	if err != nil {
		return err
	}
	sample, err := b.own.Open(rec, nil)
	if err != nil {
		return err
	}
	sample.Partners, b.record = b, rec
	err = b.apply(sample, rng.Key{Index: index})
	if bad := (*augment.SampleError)(nil); errors.As(err, &bad) {
		return bad.Err
	}
	return err
}

func (b *builtTrial) apply(sample augment.Sample, key rng.Key) error {
	pipeline, err := b.pipeline.InBucketOf(sample, key)
	if err != nil {
		return err
	}
	batch := b.pool.GetPadded(pipeline)
	defer batch.Release()
	return pipeline.Apply(batch.Row(0), sample, key)
}

// A sample is its own partner, so that its verdict is its own.
func (*builtTrial) Len() int { return 1 }

func (b *builtTrial) Partner(int) (augment.Sample, error) { return b.partner.Open(b.record, nil) }
