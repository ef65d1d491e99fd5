package augment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// ErrOtherBucket is the fault of a sample that is put in a batch of another size than its [Bucket] step takes.
var ErrOtherBucket = render.ErrOtherBucket

// Buckets returns the sizes of the pipeline's [Bucket] step, or nil unless it has one with several.
// The pipeline's own batches are of the largest.
func (p *Pipeline) Buckets() []raster.Size { return slices.Clone(p.buckets) }

// BucketOf returns which of [Pipeline.Buckets] an upright image of some size takes.
func (p *Pipeline) BucketOf(upright raster.Size) int { return nearestAspect(p.buckets, upright) }

// InBucketOf returns the pipeline whose rows a sample fills: p [Pipeline.Padded] to its bucket, if there are any.
func (p *Pipeline) InBucketOf(s Sample, key rng.Key) (*Pipeline, error) {
	if p.buckets == nil {
		return p, nil
	}
	e, err := p.Measure(s, key)
	if err != nil {
		return nil, err
	}
	return p.Padded(e)
}

// InBuckets returns p [Pipeline.Padded] to each of its buckets, or else p alone.
func (p *Pipeline) InBuckets() []*Pipeline {
	if p.buckets == nil {
		return []*Pipeline{p}
	}
	all := make([]*Pipeline, len(p.buckets))
	for i, size := range p.buckets {
		all[i], _ = p.Padded(Extent{Size: size}) // the largest has been built
	}
	return all
}

// Bucket returns which of [Pipeline.Buckets] the batch is of, or 0 if there are none.
func (b *Batch) Bucket() int {
	if b.pipeline == nil {
		return 0
	}
	return max(slices.Index(b.pipeline.buckets, b.pipeline.schema.Capacity.Size), 0)
}

const maxBuckets = 1024

// setBuckets checks a Bucket step's sizes and its place.
func (b *builder) setBuckets(sizes []raster.Size) {
	b.requireOutermost("a sample's size must not depend on the draws")
	switch {
	case b.at.Name != "":
		b.failf("", "cannot be in a branch, since a batch is of one bucket: put it in the shared steps")
	case b.reshapedBy != "":
		b.failf("", "goes by the size of the upright image, which %s changes: leave that out", b.reshapedBy)
	case len(sizes) == 0:
		b.failf("sizes", "is empty: give at least one [height, width]")
	case len(sizes) > maxBuckets:
		b.failf("sizes", "there are %d, over the limit of %d", len(sizes), maxBuckets)
	}
	for i := 0; i < len(sizes) && b.err == nil; i++ {
		field := fmt.Sprintf("sizes[%d]", i)
		b.fail(field, validSize(sizes[i]))
		if first := slices.Index(sizes, sizes[i]); first < i {
			b.failf(field, "repeats sizes[%d], %v", first, sizes[i])
		}
	}
	if b.err == nil {
		b.setSize(sizes[0], len(sizes) == 1)
		b.bucketedBy = b.path
	}
	if len(sizes) > 1 {
		b.pipeline.buckets = sizes
	}
}

// reshape records that a step may change the image's shape, which none may after a Bucket step.
func (b *builder) reshape() {
	if b.reshapedBy, b.movedBy = b.path, b.path; b.bucketedBy != "" {
		b.failf("", "would change the shape that %s gives a batch: leave one of them out", b.bucketedBy)
	}
}

// checkBucketedOutput refuses the options that would pad a bucket's images.
func (b *builder) checkBucketedOutput() {
	switch config := &b.config.Output; {
	case b.bucketedBy == "":
	case config.PadTo.IsSet():
		b.failf("pad_to", "would change the shape that %s gives a batch: leave one of them out", b.bucketedBy)
	case config.Join != "" && config.Join != JoinStack:
		b.failf("join", "must be stack, since %s gives a batch its shape", b.bucketedBy)
	}
}

// addBucketCapacity is addCapacity for several buckets. The largest has room for any other's arrays.
func (b *builder) addBucketCapacity(out *render.Output) axes {
	area := func(s raster.Size) int64 { return int64(s.H) * int64(s.W) }
	largest := slices.MaxFunc(b.pipeline.buckets, func(x, y raster.Size) int { return cmp.Compare(area(x), area(y)) })
	out.Capacity, b.pipeline.program.Bucketed = batch.Capacity{Size: largest}, true
	b.pipeline.schema.Capacity = out.Capacity
	return axes{h: batch.Height, w: batch.Width}
}
