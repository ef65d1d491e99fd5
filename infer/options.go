package infer

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/fixpix/fixpix/internal/base/memory"
	"github.com/fixpix/fixpix/internal/base/setting"
)

// The values that apply where [Options] leaves one at zero.
const (
	DefaultMaxSize  = 32
	DefaultDelay    = 5 * time.Millisecond
	DefaultInFlight = 2
	DefaultQueue    = 1024
)

// maxCount is the most workers, and the most batches in flight.
const maxCount = 1 << 16

// Options adjusts a [Batcher]. The zero value takes the batch size that the model
// describes, or else any up to [DefaultMaxSize], as the model and memory allow.
type Options struct {
	// Sizes lists the batch sizes that the model was compiled for. A batch is padded to
	// the smallest that holds it.
	Sizes []int

	// MaxSize, in place of Sizes, is the largest batch for a model that takes any size.
	// Nothing is padded.
	MaxSize int

	// Delay is how long a batch waits to fill, from when its first image gets a worker.
	// While InFlight batches are with the model, it goes on filling.
	Delay time.Duration

	InFlight int // batches with the model at once
	Workers  int // images being preprocessed at once; GOMAXPROCS if zero
	Queue    int // requests under way at once, at any stage; one more gets [ErrOverloaded]

	// Inputs names, for each of the model's inputs, the batch's array that feeds it. An
	// input of a [Describer] that is not listed takes the array of its own name, or else
	// the image, if there is just one. If it describes no inputs, these are its inputs. Any
	// other model gets by default the arrays that the recipe's output lists, or else "image" or each branch.
	Inputs map[string]string
}

// The options that errors name.
var (
	sizesOption    = setting.Flag("Sizes", "batch-sizes", "")
	maxSizeOption  = setting.Flag("MaxSize", "batch", "")
	inFlightOption = setting.Flag("InFlight", "in-flight", "")
	workersOption  = setting.Flag("Workers", "workers", "")
)

// settle checks o, and fills in the defaults. compiled is the model's own batch size, or
// [Free], and most is the largest that it takes.
func (o *Options) settle(compiled, most int) error {
	o.Sizes = slices.Compact(slices.Sorted(slices.Values(o.Sizes)))
	switch {
	case min(o.MaxSize, o.InFlight, o.Workers, o.Queue) < 0 || o.Delay < 0:
		return setting.Errorf("%v, Delay, %v, %v and Queue must not be negative", maxSizeOption, inFlightOption, workersOption)
	case max(o.InFlight, o.Workers) > maxCount:
		return setting.Errorf("%v and %v must be at most %d", inFlightOption, workersOption, maxCount)
	case len(o.Sizes) > 0 && o.MaxSize > 0:
		return setting.Errorf("give %v or %v, not both", sizesOption, maxSizeOption)
	case len(o.Sizes) > 0 && o.Sizes[0] < 1:
		return setting.Errorf("%v: a batch size must be 1 or more, not %d", sizesOption, o.Sizes[0])
	case compiled == Free:
	case len(o.Sizes) > 0 && !slices.Equal(o.Sizes, []int{compiled}):
		return fmt.Errorf("%w: batch size: the model takes only %d, not %v", ErrMismatch, compiled, o.Sizes)
	case o.MaxSize > 0 && (o.MaxSize != 1 || compiled != 1):
		return fmt.Errorf("%w: batch size: the model takes only %d, not any up to %d", ErrMismatch, compiled, o.MaxSize)
	default:
		o.Sizes = []int{compiled}
	}
	if o.MaxSize = cmp.Or(o.MaxSize, min(DefaultMaxSize, most)); len(o.Sizes) > 0 {
		o.MaxSize = slices.Max(o.Sizes)
	}
	if o.MaxSize > most {
		return setting.Errorf("%w: batch size: the model takes at most %d, not %d: lower %v", ErrMismatch, most, o.MaxSize, o.sizeOption())
	}
	o.Delay = cmp.Or(o.Delay, DefaultDelay)
	o.InFlight = cmp.Or(o.InFlight, DefaultInFlight)
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	o.Queue = cmp.Or(o.Queue, max(DefaultQueue, (o.InFlight+1)*o.MaxSize))
	return nil
}

func (o *Options) sizeOption() setting.Option {
	if len(o.Sizes) > 0 {
		return sizesOption
	}
	return maxSizeOption
}

// batches returns the most that are open or with the model. Beside those in flight, they are
// enough to keep every worker busy, and one that is ready to go.
func (o *Options) batches() int { return o.InFlight + (o.Workers-1)/o.MaxSize + 2 }

// fitMemory returns how many batches there is memory for, up to [Options.batches]. It first
// shrinks those of the default size, and refuses a size of which not one fits.
func (o *Options) fitMemory(rowBytes int64, defaultSize bool) (int, error) {
	// A batch counts twice: a client copies what it sends, and any other model leaves it as garbage.
	each := func() int64 { return 2 * int64(o.MaxSize) * rowBytes }
	room := memory.RoomFor(int64(o.batches()) * each())
	for defaultSize && len(o.Sizes) == 0 && o.MaxSize > 1 && int64(o.batches())*each() > room.Bytes {
		o.MaxSize /= 2
	}
	if each() > room.Bytes {
		return 0, setting.Errorf("a batch of %d and its copy take %s, but %v: lower %v", o.MaxSize, memory.Format(each()), room, o.sizeOption())
	}
	return int(min(int64(o.batches()), room.Bytes/each())), nil
}

// padded returns the size of the batch that carries some rows.
func (o *Options) padded(rows int) int {
	if i, _ := slices.BinarySearch(o.Sizes, rows); i < len(o.Sizes) {
		return o.Sizes[i]
	}
	return rows
}
