package loader

import (
	"cmp"
	"runtime"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/cache"
	"github.com/fixpix/fixpix/rng"
)

// The defaults and the limits of [Options].
const (
	DefaultBatchSize  = 32
	DefaultCacheBytes = cache.MaxDefaultBytes

	maxWorkers     = 1 << 12
	maxPrefetch    = 1 << 16
	maxReads       = 1 << 12 // each may hold a thread, of which Go allows 10,000
	maxHosts       = 1 << 20
	readsPerWorker = 256 // 30 ms of samples that take 120 µs
	defaultReads   = 1024
)

// Options adjusts a loader. The zero value gives one epoch in order, in batches of 32.
type Options struct {
	BatchSize int // rows in each of this host's batches
	Seed      int64

	// Epochs is how many epochs the whole run has. If it is zero, each loop over
	// [Loader.Batches] takes one.
	Epochs int

	// StartEpoch is where the loader starts, as after [Loader.SeekEpoch].
	StartEpoch int

	// EpochLength is how many samples an epoch has on all hosts together, or if zero as many as
	// the source. Each sample comes as often as its share of [dataset.Description.Weights] says,
	// rounded up or down at random.
	EpochLength int

	// Shuffle gives each epoch an order of its own. ShuffleWindow, EpochLength and a source's weights imply it.
	Shuffle bool

	// ShuffleWindow, if positive, makes the shuffle local, for storage that dislikes
	// seeks: whole files are shuffled and dealt to the hosts, and each host mixes this
	// many consecutive samples at a time.
	ShuffleWindow int

	// Shard is this host's share. Every host takes the same number of steps.
	Shard Shard

	// Sticky gives a host the same samples in every epoch, so that its cache need hold only
	// those. They are a random draw, which is shuffled within itself and supplies the partners
	// of mixing steps. With one host it changes nothing.
	Sticky bool

	// Drop leaves out a last step that would not be full on every host, in place of padding it.
	Drop bool

	// Endless fills an epoch's last batch from the next epoch, and adds the array epoch
	// to tell their rows apart. Unless Epochs is set, the batches never end.
	Endless bool

	// Skip, if set, makes a bad sample a row that is not valid, in place of an error.
	// It is called for each, in order, by the loop that is about to get its batch.
	Skip func(*augment.SampleError)

	Cache Cache

	// CacheBytes is the cache's budget; samples past it are read anew each time. If zero, it
	// is a quarter of the memory that the process may use, up to [DefaultCacheBytes], and the
	// cache stops short of that while others leave little free.
	CacheBytes int64

	Workers  int // samples being decoded and augmented at once; GOMAXPROCS if zero
	Prefetch int // batches made ahead; if zero, 2 or enough to hold 8 rows and 2 samples a worker, as memory allows

	// Reads is the most samples being read, or waiting for a worker, at once. More than
	// Workers are used only while the source is slow. If zero, it is 256 a worker, up to 1,024.
	Reads int

	// Allocate, if set, supplies the batches' memory, as [augment.Pool.Allocate] does.
	// Several goroutines may call it at once.
	Allocate func(size int) []byte
}

// A Shard is host Index of Count. The zero value is the only host.
type Shard struct{ Index, Count int }

// A Cache says what is kept in memory from one epoch to the next.
type Cache string

// The caches. None changes a byte of any batch.
const (
	CacheNone    Cache = "none"    // the default
	CacheEncoded Cache = "encoded" // files' bytes, and an index that lets a JPEG be decoded in part
	CachePacked  Cache = "packed"  // each JPEG's coefficients: the quickest for about 1.5 times the files' size
	CacheDecoded Cache = "decoded" // pixels
)

var epochLengthOption = setting.Flag("EpochLength", "epoch-length", "")

// withDefaults returns o checked, and with the defaults that do not depend on memory.
func (o Options) withDefaults() (Options, error) {
	o.BatchSize = cmp.Or(o.BatchSize, DefaultBatchSize)
	o.Shard.Count = cmp.Or(o.Shard.Count, 1)
	o.Sticky = o.Sticky && o.Shard.Count > 1
	o.Cache = cmp.Or(o.Cache, CacheNone)
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	o.Reads = cmp.Or(o.Reads, max(min(readsPerWorker*o.Workers, defaultReads), o.Workers))
	window := setting.Flag("ShuffleWindow", "shuffle-window", "")
	err := cmp.Or(
		within("the number of epochs", setting.Flag("Epochs", "epochs", ""), o.Epochs, 0, rng.MaxEpoch),
		within("the number of shards", setting.Flag("Shard.Count", "shard", ""), o.Shard.Count, 1, maxHosts),
		within("the shard's index", setting.Flag("Shard.Index", "shard", ""), o.Shard.Index, 0, o.Shard.Count-1),
		within("the number of workers", setting.Flag("Workers", "workers", ""), o.Workers, 1, maxWorkers),
		within("the number of prefetched batches", setting.Flag("Prefetch", "prefetch", ""), cmp.Or(o.Prefetch, 1), 1, maxPrefetch),
		within("the number of reads in flight", setting.Flag("Reads", "reads", ""), o.Reads, o.Workers, maxReads),
	)
	switch {
	case err != nil:
	case o.ShuffleWindow < 0:
		err = setting.Errorf("%v: the shuffle window cannot be %d", window, o.ShuffleWindow)
	case o.EpochLength < 0:
		err = setting.Errorf("%v: an epoch cannot have %d samples", epochLengthOption, o.EpochLength)
	case o.CacheBytes < 0:
		err = setting.Errorf("%v: the cache's budget cannot be %d", setting.Flag("CacheBytes", "cache-size", ""), o.CacheBytes)
	}
	return o, err
}

func within(what string, option setting.Option, n, least, most int) error {
	if n < least || n > most {
		return setting.Errorf("%v: %s must be between %d and %d, not %d", option, what, least, most, n)
	}
	return nil
}
