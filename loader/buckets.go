package loader

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/raster"
)

// A sorting says which samples each of a pipeline's buckets has.
type sorting struct {
	members [][]int // by bucket, ascending
	unsized []int   // the bad samples, ascending; they have their turn in the fullest bucket
}

func sortIntoBuckets(p *augment.Pipeline, sizes []raster.Size) sorting {
	s := sorting{members: make([][]int, len(p.Buckets()))}
	for i, size := range sizes {
		if size == (raster.Size{}) {
			s.unsized = append(s.unsized, i)
		} else {
			b := p.BucketOf(size)
			s.members[b] = append(s.members[b], i)
		}
	}
	fullest := &s.members[0]
	for i := range s.members {
		if len(s.members[i]) > len(*fullest) {
			fullest = &s.members[i]
		}
	}
	*fullest = append(*fullest, s.unsized...)
	slices.Sort(*fullest)
	return s
}

// String tells a sorting from any other, in a state.
func (s sorting) String() string {
	digest := sha256.New()
	for _, members := range s.members {
		words := binary.AppendUvarint(nil, uint64(len(members)))
		for _, index := range members {
			words = binary.AppendUvarint(words, uint64(index))
		}
		digest.Write(words)
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

func (l *Loader) sizeIndex() dataset.SizeIndex {
	return dataset.SizeIndex{Source: l.source, Stored: l.recipe.Decode.IgnoreOrientation}
}

// arrangeBuckets replaces the course of the whole source with a rota of its buckets. The
// whole's quota still draws the partners of mixes.
func (l *Loader) arrangeBuckets(ctx context.Context, source dataset.Description) error {
	sizes, err := l.sizeIndex().Sizes(ctx)
	if err != nil {
		return err
	}
	sorted, r, o := sortIntoBuckets(l.pipeline, sizes), &rota{opts: &l.opts}, l.opts
	if o.ShuffleWindow > 0 && len(source.Files) == 0 { // so that all buckets have the same runs
		source.Files = blocks(source.Samples, o.ShuffleWindow)
	}
	lengths, whole := l.bucketLengths(sorted), cmp.Or(o.EpochLength, source.Samples)
	for i, pipeline := range l.pipeline.InBuckets() {
		if lengths[i] == 0 {
			continue
		}
		b := &series{pipeline: pipeline, members: sorted.members[i]}
		// A bucket's window covers as much of the source as the whole's would.
		o.ShuffleWindow = int((int64(min(l.opts.ShuffleWindow, whole))*int64(lengths[i]) + int64(whole-1)) / int64(whole))
		if err := b.arrange(partOf(source, b.members, &o), lengths[i], &o); err != nil {
			return err
		}
		r.buckets = append(r.buckets, b)
	}
	if r.steps(position{}) == 0 {
		return fmt.Errorf("every sample would be dropped: the fullest bucket has %d, and a step takes %d (%d on each of %d shards)",
			slices.Max(lengths), int64(o.BatchSize)*int64(o.Shard.Count), o.BatchSize, o.Shard.Count)
	}
	if o.Sticky {
		l.share = joinShares(r.buckets)
	}
	l.course, l.unsized, l.origin.Buckets = r, sorted.unsized, sorted.String()
	return nil
}

// bucketLengths returns how many samples each bucket has in an epoch. With a quota, that is what
// its members are due, rounded alike in every epoch so that all have as many steps.
func (l *Loader) bucketLengths(s sorting) []int {
	lengths := make([]int, len(s.members))
	due, dealt := int64(wholeSlot/2), 0
	for b, members := range s.members {
		if lengths[b] = len(members); l.quota == nil {
			continue
		}
		for _, i := range members {
			due += l.quota.due[i+1] - l.quota.due[i]
		}
		lengths[b] = int(due/wholeSlot) - dealt
		dealt += lengths[b]
	}
	return lengths
}

// partOf describes some of a source's samples. It keeps the files that have none of them, so that a
// local shuffle takes the files in the same order for every part.
func partOf(source dataset.Description, members []int, o *Options) dataset.Description {
	part := dataset.Description{Samples: len(members)}
	for i := 0; source.Weights != nil && i < len(members); i++ {
		part.Weights = append(part.Weights, source.Weights[members[i]])
	}
	for i, end := 0, 0; o.ShuffleWindow > 0 && i < len(source.Files); i++ {
		end += source.Files[i]
		n, _ := slices.BinarySearch(members, end)
		part.Files, members = append(part.Files, n), members[n:]
	}
	return part
}

// A listedShare is the indexes of a host's samples, ascending.
type listedShare []int

func joinShares(buckets []*series) (all listedShare) {
	for _, b := range buckets {
		for nth := range b.share.len() {
			all = append(all, b.members[b.share.index(nth)])
		}
	}
	slices.Sort(all)
	return all
}

func (s listedShare) len() int          { return len(s) }
func (s listedShare) index(nth int) int { return s[nth] }

func (s listedShare) nth(index int) int {
	nth, _ := slices.BinarySearch(s, index)
	return nth
}

// checkStale returns a row's error. If that shows the sample to have changed since it was put in a bucket, it is a
// failure of the storage: skipping it would hide that the hosts may not agree on the buckets.
func (l *Loader) checkStale(row *item) error {
	var bad *augment.SampleError
	if _, unsized := slices.BinarySearch(l.unsized, row.index); unsized || !errors.Is(row.err, augment.ErrOtherBucket) || !errors.As(row.err, &bad) {
		return row.err
	}
	l.sizeIndex().Forget()
	return &augment.SampleError{Name: bad.Name, Index: bad.Index, Err: storage.Fault(fmt.Errorf(
		"its size has changed since it was indexed, so make the loader again: %w", bad.Err))}
}
