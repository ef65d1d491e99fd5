package loader

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

const (
	stateVersion  = 1
	maxStateBytes = 1 << 16
)

// An origin is everything that decides which bytes have which place in a run.
type origin struct {
	Recipe  string `json:"recipe"`
	Source  string `json:"source"`
	Files   string `json:"files,omitempty"` // the source's FileNames
	Samples int64  `json:"samples"`
	Seed    int64  `json:"seed,string"` // many JSON readers round integers past 2^53
	Order   string `json:"order"`
	Buckets string `json:"buckets,omitempty"` // which samples each has

	equivalents []string // the fingerprints that may stand in Recipe's place
}

func newOrigin(r *recipe.Recipe, source dataset.Description, q *quota, o *Options) origin {
	order := describeOrder(source.Samples, o)
	if q != nil {
		order += ", " + q.String()
	}
	return origin{
		Recipe: r.ResumeFingerprint(), Source: source.Fingerprint, Files: source.FileNames,
		Samples: int64(source.Samples), Seed: o.Seed, Order: order, equivalents: r.Equivalents(),
	}
}

// describeOrder words the options that decide which samples come before a position.
func describeOrder(samples int, o *Options) string {
	order := "not shuffled"
	if o.ShuffleWindow > 0 {
		order = fmt.Sprintf("shuffled in windows of %d", o.ShuffleWindow)
	} else if o.Shuffle {
		order = "shuffled"
	}
	if o.Sticky {
		order += ", sticky"
	}
	if o.Sticky || o.ShuffleWindow > 0 {
		order += fmt.Sprintf(", on %d shards", o.Shard.Count)
	}
	if sharesRunAhead(samples, o) { // as far as the last epoch
		order += ", endless"
		if o.Epochs > 0 {
			order += fmt.Sprintf(" for %d epochs", o.Epochs)
		}
	}
	return order
}

// sharesRunAhead reports whether some hosts start each epoch sooner than others.
func sharesRunAhead(samples int, o *Options) bool {
	return o.Sticky && o.Endless && samples%o.Shard.Count != 0
}

func (o origin) hasRecipe(fingerprint string) bool {
	return slices.Contains(o.equivalents, fingerprint)
}

// changesSince words how o differs from the origin of a saved state.
func (o origin) changesSince(saved origin) (changes []string) {
	if !o.hasRecipe(saved.Recipe) {
		changes = append(changes, "the recipe has changed")
	}
	switch {
	case o.Samples != saved.Samples:
		changes = append(changes, fmt.Sprintf("the source had %d samples, and now has %d", saved.Samples, o.Samples))
	case o.Source != saved.Source:
		changes = append(changes, "the source's files, their order or their labels have changed")
	case saved.Files != "" && o.Files != saved.Files:
		changes = append(changes, "the source's images or masks have other names")
	case changes == nil && o.Buckets != saved.Buckets:
		changes = append(changes, "some images have other sizes, and so are in other buckets")
	}
	if o.Seed != saved.Seed {
		changes = append(changes, fmt.Sprintf("the seed was %d, and is now %d", saved.Seed, o.Seed))
	}
	if o.Order != saved.Order {
		changes = append(changes, fmt.Sprintf("the order was %.100q, and is now %q", saved.Order, o.Order))
	}
	return changes
}

// A state is the stored form of a position. Pointers tell a missing field from a zero.
type state struct {
	Version int    `json:"version"`
	Epoch   *int   `json:"epoch"`
	Offset  *int64 `json:"offset"`
	Batches *int64 `json:"batches"`
	origin

	// Of a rota.
	Spanned int    `json:"spanned,omitempty"`
	Steps   string `json:"steps,omitempty"` // its cutting
}

func (s *state) position() position { return position{*s.Epoch, *s.Offset, *s.Batches, s.Spanned} }

// Position returns the epoch of the next batch, and how many batches came before that
// batch, those before a [Loader.Restore] included.
func (l *Loader) Position() (epoch int, batches int64) {
	p := l.now()
	return p.epoch, p.batches
}

// State returns the loader's position, in about 200 bytes of versioned JSON. It counts
// the batches that have been handed over, the one in a loop's body included, and not
// those prefetched. After the same number of steps, every host's is the same.
func (l *Loader) State() []byte {
	p := l.now()
	s := state{Version: stateVersion, Epoch: &p.epoch, Offset: &p.offset, Batches: &p.batches, origin: l.origin, Spanned: p.spanned}
	if r, ok := l.course.(*rota); ok {
		s.Steps = r.cutting()
	}
	data, _ := json.Marshal(s) // numbers and strings cannot fail
	return data
}

// Restore moves the loader, between loops, to a position that [Loader.State] returned.
// It refuses one of another recipe, source, seed or order, and says which. The batch
// size, the workers, the cache and the recipe's input.limits and input.allow_truncated may
// differ, and so may the number of hosts unless they are sticky or the shuffle is local. A batch size
// that keeps a sample's views side by side refuses a position that lies between two of them. With buckets,
// the rows of a step on all hosts together may change only at the start of an epoch.
func (l *Loader) Restore(data []byte) error {
	p, err := l.parseState(data)
	if err != nil {
		return err
	}
	return l.seek(p)
}

// SeekEpoch moves the loader, between loops, to the start of any epoch, be it earlier or later.
// The epoch has the samples and the draws that it has in a run from the first. So a new loader
// with another recipe can go on where an old one ended.
func (l *Loader) SeekEpoch(epoch int) error {
	switch epochs := cmp.Or(l.opts.Epochs, rng.MaxEpoch); {
	case epoch < 0 || epoch >= epochs:
		return setting.Errorf("the run has no epoch %d: they count from 0, and %v is %d", epoch, setting.Flag("Epochs", "epochs", ""), epochs)
	case epoch > 0 && l.course.runsAhead():
		return errNoCommonStart
	}
	return l.seek(l.course.startOf(epoch))
}

var errNoCommonStart = setting.Errorf("sticky hosts with shares of two sizes start no later epoch together if the batches are endless: leave out %v",
	setting.Switch("Endless", "endless"))

func (l *Loader) seek(p position) error {
	if !l.looping.CompareAndSwap(false, true) {
		return errLooping
	}
	defer l.looping.Store(false)
	l.moveTo(p)
	return nil
}

func (l *Loader) parseState(data []byte) (position, error) {
	if len(data) > maxStateBytes {
		return position{}, fmt.Errorf("the saved state has %d bytes, and no loader's has more than %d", len(data), maxStateBytes)
	}
	var s state
	err := json.Unmarshal(data, &s) // after a field of the wrong type, it goes on to the others
	switch {
	case s.Version > stateVersion:
		return position{}, fmt.Errorf("the saved state has version %d, from a later release: this one reads version %d", s.Version, stateVersion)
	case err != nil:
		return position{}, fmt.Errorf("the saved state is damaged: %w", err)
	case s.Version != stateVersion || s.Epoch == nil || s.Offset == nil || s.Batches == nil:
		return position{}, fmt.Errorf("the saved state lacks its version, epoch, offset or batches: it begins %.60q", data)
	}
	if changes := l.origin.changesSince(s.origin); changes != nil {
		return position{}, fmt.Errorf("the saved state is of another run: %s", strings.Join(changes, "; "))
	}
	if p := s.position(); p.epoch < 0 || p.epoch > rng.MaxEpoch || p.offset < 0 || p.batches < 0 || p.spanned < 0 {
		return p, unreachable(p)
	}
	return l.course.resume(&s)
}

func unreachable(p position) error {
	return fmt.Errorf("the saved state is damaged: no run reaches epoch %d, offset %d and %d batches", p.epoch, p.offset, p.batches)
}
