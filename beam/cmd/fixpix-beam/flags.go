package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fixpix/fixpix/beam/shardio"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/job/option"
)

const usage = `usage: fixpix-beam RECIPE SOURCE... --out DIR [flags]

It takes every sample through a recipe, and writes TFRecord shards and manifest.json.
RECIPE and SOURCE are as for "fixpix run". Beside the flags below it takes Beam's, such as
--runner prism|dataflow|flink|universal. Without a runner, the job runs in this process.

`

// sharedFlags are the flags of "fixpix run" that apply here too.
var sharedFlags = []string{
	"seed", "epochs", "eval", "shuffle", "shuffle-window", "on-error",
	"classes", "label-offset", "num-classes", "split", "where", "holdout", "format", "encoding", "field", "images", "masks", "allow-outside",
}

// parseFlags adds the command's flags to Beam's, and reads them from before, between and
// after the arguments.
func parseFlags(all *flag.FlagSet, args []string) (o shardio.Options, err error) {
	shared := job.Defaults()
	own := ownFlags(&o, &shared)
	own.VisitAll(func(f *flag.Flag) { all.Var(f.Value, f.Name, f.Usage) })
	all.Usage = func() { printUsage(all.Output(), own) }
	var names []string
	for {
		if err := all.Parse(args); err != nil {
			return o, err
		}
		if all.NArg() == 0 {
			break
		}
		names, args = append(names, all.Arg(0)), all.Args()[1:]
	}
	if len(names) > 0 { // a worker has none
		o.Recipe, o.Sources = names[0], names[1:]
	}
	o.Eval, o.Skip = shared.Recipe.Eval, shared.OnError == job.Skip
	o.Seed, o.Epochs = shared.Loader.Seed, shared.Loader.Epochs
	o.Shuffle, o.ShuffleWindow = shared.Loader.Shuffle || shared.Loader.ShuffleWindow > 0, shared.Loader.ShuffleWindow
	o.Dataset, err = shared.Source.WithClasses()
	return o, err
}

// ownFlags returns the flags that are not Beam's.
func ownFlags(o *shardio.Options, shared *job.Options) *flag.FlagSet {
	f := flag.NewFlagSet("", flag.ContinueOnError)
	shared.Loader.Epochs = 1
	for _, row := range shared.Table() {
		if slices.Contains(sharedFlags, row.Flag) {
			f.Var(row.Value, row.Flag, row.Usage)
		}
	}
	f.Lookup("epochs").Usage = "write `N` augmented copies of the data"
	f.Lookup("on-error").Usage = "what a bad sample does, as `fail|skip`"

	f.StringVar(&o.Out, "out", "", "write into `DIR`, which may be gs://bucket/folder")
	f.BoolVar(&o.Resume, "resume", false, "keep the shards of this job that DIR holds")
	f.Var(option.Int(&o.Shards), "shards", "write `N` shards")
	f.Func("shard-size", "or as many as keep each within a `SIZE` (default 256MiB)", func(text string) error {
		bytes, err := humanize.ParseBytes(text)
		if err != nil || bytes == 0 {
			return errors.New("it must be a size, such as 100MB")
		}
		o.ShardBytes = int64(min(bytes, math.MaxInt64))
		return nil
	})
	f.Var(option.Int(&o.Threads), "threads", "decode and augment `N` samples of a shard at once (default 4)")
	return f
}

// printUsage is like PrintDefaults, which would show "(default 0)" for a count that is not set.
func printUsage(w io.Writer, own *flag.FlagSet) {
	fmt.Fprint(w, usage)
	own.VisitAll(func(f *flag.Flag) {
		name, help := flag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "0", "false"}, f.DefValue) {
			help += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(w, "  %s\n    \t%s\n", strings.TrimSpace("-"+f.Name+" "+name), help)
	})
}
