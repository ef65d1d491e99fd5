package loader

import (
	"cmp"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/cache"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/rng"
)

// A share is the samples that a sticky host keeps, numbered from 0 in the source's order.
// It is safe for concurrent use.
type share interface {
	len() int
	index(nth int) int // in the source
	nth(index int) int // for an index that is in the share
}

// stretchOf cuts a length into a stretch for each host. The first hosts' may be one longer.
func stretchOf(length int, host Shard) (start, n int) {
	n, spare := length/host.Count, length%host.Count
	start = host.Index*n + min(host.Index, spare)
	if host.Index < spare {
		n++
	}
	return start, n
}

// A scatteredShare has a random one of every host.Count consecutive samples. So it has its
// part of each class of a sorted source, and no period in the source can favour it.
type scatteredShare struct {
	length int // the source's
	host   Shard
	seed   int64
}

func (s scatteredShare) len() int {
	_, n := stretchOf(s.length, s.host)
	return n
}

func (s scatteredShare) index(nth int) int {
	first := nth * s.host.Count
	group := min(s.host.Count, s.length-first)
	random := rng.Key{Seed: s.seed, Index: nth, View: sharesView}.Stream(sharesStream)
	return first + (s.host.Index+random.IntN(group))%group
}

func (s scatteredShare) nth(index int) int { return index / s.host.Count }

var sharesStream = rng.StreamID{}.Child("shares", 0)

// A localShare is runs of consecutive samples, for storage that dislikes seeks.
type localShare struct {
	starts []int // each run's first index in the source
	before []int // the samples in the runs before each, and then in all
}

// A host gets at least about this many runs, so that a sorted source gives it a mixture.
const (
	leastFileRuns  = 8 // which are dearer to cut
	leastBlockRuns = 64
)

// newLocalShare lays the files end to end in a random order, and takes the host's stretch of
// that. Files that are a large part of a stretch are first cut into runs.
func newLocalShare(length int, files []int, o *Options) *localShare {
	longest := length / o.Shard.Count / leastFileRuns
	if len(files) == 0 {
		files, longest = blocks(length, o.ShuffleWindow), length/o.Shard.Count/leastBlockRuns
	}
	type run struct{ start, n int }
	var all, own []run
	start := 0
	for _, left := range files {
		for pieces := (left-1)/max(longest, 1) + 1; left > 0; pieces-- {
			n := left / pieces
			all = append(all, run{start, n})
			start, left = start+n, left-n
		}
	}
	from, size := stretchOf(length, o.Shard)
	order := rng.NewPermutation(len(all), rng.Key{Seed: o.Seed, View: sharesView})
	for i, at := 0, 0; at < from+size; i++ {
		r := all[order.At(i)]
		if first, end := max(at, from), min(at+r.n, from+size); first < end {
			own = append(own, run{r.start + first - at, end - first})
		}
		at += r.n
	}
	slices.SortFunc(own, func(a, b run) int { return cmp.Compare(a.start, b.start) })
	s := &localShare{before: []int{0}}
	for _, r := range own {
		s.starts, s.before = append(s.starts, r.start), append(s.before, s.len()+r.n)
	}
	return s
}

func (s *localShare) len() int { return s.before[len(s.before)-1] }

func (s *localShare) index(nth int) int {
	next, _ := slices.BinarySearch(s.before, nth+1)
	return s.starts[next-1] + nth - s.before[next-1]
}

func (s *localShare) nth(index int) int {
	next, _ := slices.BinarySearch(s.starts, index+1)
	return s.before[next-1] + index - s.starts[next-1]
}

// A shareCache is a cache that has slots for a share alone, behind the source's indexes.
type shareCache struct {
	cache.Cache
	share share
}

func (c shareCache) Get(index int) cache.Entry { return c.Cache.Get(c.share.nth(index)) }

func (c shareCache) Open(index int, rec *dataset.Record, o *opener.Opener) (augment.Sample, error) {
	return c.Cache.Open(c.share.nth(index), rec, o)
}

func (c shareCache) Prepare(index int, rec *dataset.Record, o *opener.Opener) bool {
	return c.Cache.Prepare(c.share.nth(index), rec, o)
}

func (c shareCache) Keep(index int, rec *dataset.Record, o *opener.Opener) {
	c.Cache.Keep(c.share.nth(index), rec, o)
}
