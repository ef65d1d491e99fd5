// Compare times fixpix in turn with its peers, and rewrites docs/performance.md.
//
//	go run ./bench/compare PHOTOS --install
//	go run ./bench/compare PHOTOS --sweep
//
// That page explains the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

const usage = `usage: go run ./bench/compare PHOTOS [flags]

Times fixpix and its peers on the JPEG files under the folder PHOTOS, prints the figures, and
puts them in this CPU's part of docs/performance.md.

`

type options struct {
	sweep, install, check, dryRun, render bool

	only    *regexp.Regexp // nil for all
	large   string         // a folder
	peers   []string
	pythons map[string]string
	rounds  int
	photos  int
	slice   time.Duration
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	folder, o, err := parse(os.Args[1:])
	if err == nil {
		err = run(ctx, folder, o)
	}
	stop()
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		log.Fatal("compare: ", err)
	}
}

func parse(args []string) (folder string, o options, err error) {
	flags := pflag.NewFlagSet("compare", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { fmt.Fprint(os.Stderr, usage, flags.FlagUsages()) }
	flags.BoolVar(&o.sweep, "sweep", false, "look for cliffs, in place of the comparison")
	only := flags.String("only", "", "time the rows, or the sweep's families or cells, that `REGEXP` matches whole; implies --dry-run")
	flags.IntVar(&o.rounds, "rounds", 4, "take `N` turns each")
	flags.DurationVar(&o.slice, "slice", 0, "the least `TIME` of a turn (default 40ms, or 10ms in the sweep)")
	flags.IntVar(&o.photos, "photos", 250, "use up to `N` photos")
	flags.StringVar(&o.large, "large", "", "take large photos from `FOLDER` (default 8-megapixel mosaics of PHOTOS)")
	flags.StringSliceVar(&o.peers, "peers", peerNames(), "run the peers in `LIST`, or none")
	flags.BoolVar(&o.install, "install", false, "install missing peers from conda-forge, with micromamba")
	flags.StringToStringVar(&o.pythons, "python", nil, "run a peer with an interpreter of yours, as `PEER=PATH`")
	flags.BoolVar(&o.check, "check", false, "fail if a peer is missing or fails, or its output is not like ours")
	flags.BoolVar(&o.dryRun, "dry-run", false, "print the figures, and write nothing")
	flags.BoolVar(&o.render, "render", false, "time nothing, and write the page again from bench/results")
	if err := flags.Parse(args); err != nil {
		return "", o, err
	}
	if !flags.Changed("slice") {
		o.slice = map[bool]time.Duration{false: 40 * time.Millisecond, true: 10 * time.Millisecond}[o.sweep]
	}
	switch {
	case flags.NArg() != 1 && !o.render:
		return "", o, errors.New("give one folder of photos, or --help")
	case o.rounds < 1 || o.photos < 1 || o.slice <= 0:
		return "", o, errors.New("--rounds, --photos and --slice must be above 0")
	case *only != "":
		if o.only, err = regexp.Compile("^(?:" + *only + ")$"); err != nil {
			return "", o, fmt.Errorf("--only: %w", err)
		}
		o.dryRun = true // a section of the page comes from one run
	}
	return flags.Arg(0), o, o.checkPeerNames()
}

func (o options) wants(name string) bool { return o.only == nil || o.only.MatchString(name) }

func run(ctx context.Context, folder string, o options) error {
	root, err := moduleRoot(ctx)
	if err != nil {
		return err
	}
	site := site{filepath.Join(root, "bench", "results"), filepath.Join(root, "docs")}
	if o.render {
		return site.publish(record{})
	}
	if _, _, err := site.load(); err != nil { // better now than after five minutes
		return err
	}
	s := &session{options: o, root: root}
	defer s.close()
	if err := s.open(ctx, folder); err != nil {
		return err
	}
	r := record{Version: recordVersion, CPU: cpuName()}
	if o.sweep {
		r.Sweep, err = s.runSweep(ctx)
	} else {
		r.Comparison, err = s.runComparison(ctx)
	}
	if err != nil {
		return err
	}
	fmt.Print(r.markdown())
	if o.check && s.faults > 0 {
		return fmt.Errorf("--check: the peers had %d faults", s.faults)
	}
	if o.dryRun {
		return nil
	}
	return site.publish(r)
}
