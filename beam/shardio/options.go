package shardio

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fixpix/fixpix/dataset"
	_ "github.com/fixpix/fixpix/dataset/remote" // a source may be an address
	"github.com/fixpix/fixpix/internal/storage"
)

// DefaultShardBytes is the most that a shard holds, unless [Options] says otherwise.
const DefaultShardBytes = 256 << 20

const (
	defaultThreads = 4 // a runner gives a machine several shards at once
	maxShards      = 99_999
)

// Options describes a job. Recipe, Sources and Out are required.
type Options struct {
	Recipe string // a file or a preset's name; only the launcher reads it
	Eval   bool   // turns random steps off, or makes them central

	// Sources are paths for [dataset.Open], at which the launcher and every worker must
	// find the same data. They may be gs://, s3:// or https:// addresses, for which each
	// machine finds its own credentials.
	Sources []string
	Dataset dataset.Options // without FS; Targets and MaxFileBytes are the recipe's

	// Out is a folder in one of Beam's file systems. It must be new or empty, unless
	// Resume is set and it holds only this job's files. Whole shards are then kept.
	Out    string
	Resume bool

	Seed          int64
	Epochs        int // augmented copies of the source; 1 if zero
	Shuffle       bool
	ShuffleWindow int // makes the shuffle local, as a loader's does

	// Shards is the number of files. If it is zero, there are as few as keep each within
	// ShardBytes, or hold one sample each.
	Shards     int
	ShardBytes int64

	// Skip leaves out a bad sample, and logs and counts it, in place of failing the job.
	Skip bool

	Threads int // samples of one shard that are decoded and augmented at once; 4 if zero
}

// settle checks what a loader will not, fills in the defaults, and makes paths independent
// of the working folder, which workers do not share.
func (o *Options) settle() error {
	switch {
	case o.Recipe == "" || len(o.Sources) == 0 || o.Out == "":
		return errors.New("a job needs a recipe, a source and an output folder")
	case o.Dataset.FS != nil:
		return errors.New("an fs.FS cannot be sent to workers: give paths or addresses")
	case o.Dataset.Weighs():
		return errors.New("a job writes every sample once an epoch, so it takes no weights: give them to the loader that reads its shards")
	case o.Shards < 0 || o.ShardBytes < 0:
		return errors.New("the number and the size of shards cannot be negative")
	case o.Shards > 0 && o.ShardBytes > 0:
		return errors.New("give the number of shards or their size, not both")
	}
	o.Epochs, o.Threads = cmp.Or(o.Epochs, 1), cmp.Or(o.Threads, defaultThreads)
	o.ShardBytes = cmp.Or(o.ShardBytes, DefaultShardBytes)
	o.Sources, o.Dataset.Targets = slices.Clone(o.Sources), nil
	if err := o.settlePaths(); err != nil {
		return err
	}
	for _, path := range append([]string{o.Out, o.Dataset.Images, o.Dataset.Masks}, o.Sources...) {
		if storage.IsWeb(strings.ToLower(path)) && storage.Redact(path) != path {
			return fmt.Errorf("%s has a password or a query, which the runner would keep and show with the job: "+
				"give a gs:// or s3:// address, and the workers their own credentials", storage.Redact(path))
		}
		if !utf8.ValidString(path) {
			return fmt.Errorf("the path %q cannot be sent to workers: it is not UTF-8", path)
		}
	}
	return nil
}

func (o *Options) settlePaths() error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	anchor := func(path string) string {
		if path == "" || filepath.IsAbs(path) || storage.IsAddress(path) {
			return path
		}
		return here + string(filepath.Separator) + path // not cleaned: link/.. is not the link's folder
	}
	if !storage.IsAddress(o.Out) {
		o.Out = filepath.ToSlash(filepath.Clean(anchor(o.Out)))
	}
	o.Out = strings.TrimRight(o.Out, "/") + "/"
	for i, source := range o.Sources {
		o.Sources[i] = anchor(source)
		// The folder would become a class, or its shards samples, while workers were listing the source.
		if strings.HasPrefix(o.Out, storage.Join(filepath.ToSlash(o.Sources[i]), "")+"/") {
			return fmt.Errorf("the output folder %s is inside the source %s: choose one outside it", o.Out, source)
		}
	}
	o.Dataset.Images, o.Dataset.Masks = anchor(o.Dataset.Images), anchor(o.Dataset.Masks)
	return nil
}
