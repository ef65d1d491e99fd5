package loader

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/rng"
)

// An order says which sample, or which slot of a [quota], has each place of an epoch. It keeps what it worked out
// for the last call, and is not safe for concurrent use.
type order interface {
	at(epoch, place int) int
}

// The views of the keys that shuffles are drawn from.
const (
	samplesView = iota
	filesView
	windowView
	sharesView
)

// newOrder returns a host's order, and its share if it is sticky.
func newOrder(length int, files []int, o *Options) (order, share, error) {
	if err := checkFiles(length, files, o); err != nil {
		return nil, nil, err
	}
	if o.Sticky {
		s := newStickyOrder(length, files, o)
		return s, s.share, nil
	}
	switch {
	case !o.Shuffle:
		return sourceOrder{}, nil, nil
	case o.ShuffleWindow == 0:
		return &globalShuffle{length: length, seed: o.Seed}, nil, nil
	case len(files) == 0:
		files = blocks(length, o.ShuffleWindow)
	}
	return newLocalShuffle(files, o), nil, nil
}

func checkFiles(length int, files []int, o *Options) error {
	if o.ShuffleWindow == 0 || len(files) == 0 {
		return nil
	}
	total := 0
	for _, n := range files {
		total += n
	}
	if total != length || slices.Min(files) < 0 {
		return fmt.Errorf("the source has %d samples, but the lengths of its files are negative or add up to %d", length, total)
	}
	return nil
}

// A stickyOrder goes through a host's share as a lone host goes through a source.
type stickyOrder struct {
	share  share
	within order
}

func newStickyOrder(length int, files []int, o *Options) stickyOrder {
	stretch, n := stretchOf(length, o.Shard)
	switch {
	case !o.Shuffle: // and so the order does not depend on the seed
		return stickyOrder{scatteredShare{length, o.Shard, 0}, sourceOrder{}}
	case o.ShuffleWindow == 0:
		return stickyOrder{scatteredShare{length, o.Shard, o.Seed}, &globalShuffle{length: n, seed: o.Seed, keyIndex: stretch}}
	}
	s := newLocalShare(length, files, o)
	return stickyOrder{s, &localShuffle{seed: o.Seed, keyIndex: stretch, hosts: 1, window: o.ShuffleWindow, starts: s.before, epoch: -1}}
}

func (s stickyOrder) at(epoch, place int) int { return s.share.index(s.within.at(epoch, place)) }

type sourceOrder struct{}

func (sourceOrder) at(_, place int) int { return place }

// A shuffler keeps the last permutation that it made.
type shuffler struct {
	key rng.Key
	rng.Permutation
}

func (s *shuffler) shuffle(n int, key rng.Key, i int) int {
	if key != s.key || n != s.Len() {
		s.key, s.Permutation = key, rng.NewPermutation(n, key)
	}
	return s.At(i)
}

type globalShuffle struct {
	length   int
	seed     int64
	keyIndex int // tells apart the shuffles of sticky hosts
	shuffler
}

func (s *globalShuffle) at(epoch, place int) int {
	return s.shuffle(s.length, rng.Key{Seed: s.seed, Epoch: epoch, Index: s.keyIndex, View: samplesView}, place)
}

// A localShuffle lays the files end to end in a random order, gives each host one
// stretch of that, and shuffles each window of a stretch.
type localShuffle struct {
	seed          int64
	keyIndex      int // as in a globalShuffle
	hosts, window int
	starts        []int // each file's first sample, and then the length

	epoch int
	files []int // in the epoch's order
	ends  []int // the samples up to the end of each of those
	shuffler
}

func newLocalShuffle(files []int, o *Options) *localShuffle {
	starts := []int{0}
	for i, n := range files {
		starts = append(starts, starts[i]+n)
	}
	return &localShuffle{seed: o.Seed, hosts: o.Shard.Count, window: o.ShuffleWindow, starts: starts, epoch: -1}
}

// blocks cuts a source that has no files of its own into runs, of which a window mixes 16.
func blocks(length, window int) (sizes []int) {
	const perWindow, most = 16, 1 << 16
	size := max(window/perWindow, length/most, 1)
	for ; length > 0; length -= size {
		sizes = append(sizes, min(size, length))
	}
	return sizes
}

func (s *localShuffle) length() int { return s.starts[len(s.starts)-1] }

func (s *localShuffle) at(epoch, place int) int {
	if epoch != s.epoch {
		s.arrange(epoch)
	}
	stretch, size := stretchOf(s.length(), Shard{place % s.hosts, s.hosts})
	nth := place / s.hosts
	first := nth - nth%s.window
	key := rng.Key{Seed: s.seed, Epoch: epoch, Index: s.keyIndex + stretch + first, View: windowView}
	at := stretch + first + s.shuffle(min(s.window, size-first), key, nth-first)
	i, _ := slices.BinarySearch(s.ends, at+1)
	return s.starts[s.files[i]+1] - (s.ends[i] - at)
}

func (s *localShuffle) arrange(epoch int) {
	files := rng.NewPermutation(len(s.starts)-1, rng.Key{Seed: s.seed, Epoch: epoch, Index: s.keyIndex, View: filesView})
	s.epoch, s.files, s.ends = epoch, s.files[:0], s.ends[:0]
	end := 0
	for i := range files.Len() {
		file := files.At(i)
		end += s.starts[file+1] - s.starts[file]
		s.files, s.ends = append(s.files, file), append(s.ends, end)
	}
}
