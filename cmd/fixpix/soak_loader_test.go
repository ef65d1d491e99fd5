//go:build linux

package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/testkit/buckettest"
	"github.com/fixpix/fixpix/recipe"
)

// A takenStep is what the soak keeps of a batch.
type takenStep struct {
	shapes string // of a row
	rows   []takenRow
}

type takenRow struct {
	index, epoch int
	valid        bool
	sum          string // of its part of every array
}

func keep(t *testing.T, batch *augment.Batch) (s takenStep) {
	t.Helper()
	defer batch.Release()
	epochs, err := augment.Values[int32](batch, "epoch")
	require.NoError(t, err)
	for _, a := range batch.Arrays() {
		s.shapes += fmt.Sprint(a.Name, a.Shape[1:])
	}
	for i, index := range batch.Indexes() {
		sum := sha256.New()
		for _, a := range batch.Arrays() {
			size := len(a.Data) / batch.Len()
			sum.Write(a.Data[i*size:][:size])
		}
		s.rows = append(s.rows, takenRow{int(index), int(epochs[i]), batch.Valid()[i], fmt.Sprintf("%.8x", sum.Sum(nil))})
	}
	return s
}

// A takenRun is the steps of one loop over a loader, and what it was made of.
type takenRun struct {
	steps   []takenStep
	options job.Options
	source  dataset.Description
	views   int
	state   []byte
	failure error // that ended the loop
}

// take makes a loader as the command would, restores it if there is a state, and takes up to some steps.
// Its error is a refusal to make the loader.
func (tr *trial) take(ctx context.Context, t *testing.T, paths []string, flags string, state []byte, most int) (run takenRun, err error) {
	t.Helper()
	run.options = job.Defaults()
	parser := pflag.NewFlagSet("soak", pflag.ContinueOnError)
	addFlags(parser, run.options.Table())
	require.NoError(t, parser.Parse(strings.Fields(strings.Join(tr.flags, " ")+" "+flags)))
	r, err := recipe.Load(tr.recipe)
	require.NoError(t, err)
	l, source, err := run.options.Open(r, paths, func(err *augment.SampleError) {
		assert.NotRegexp(t, "panic|runtime error", err.Error())
	})
	if err != nil {
		return run, err
	}
	defer func() { require.NoError(t, source.Close()) }()
	if state != nil {
		require.NoError(t, l.Restore(state))
	}
	remaining := l.Remaining()
	for batch, err := range l.Batches(ctx) {
		if run.failure = err; err != nil {
			break
		}
		if run.steps = append(run.steps, keep(t, batch)); len(run.steps) == most {
			break
		}
	}
	require.EqualValues(t, len(run.steps), remaining-l.Remaining())
	run.source, run.views, run.state = source.Describe(), l.Pipeline().Views(), l.State()
	return run, nil
}

// unbroken takes a whole run, which must not fail or hang once it has been built.
func (tr *trial) unbroken(t *testing.T, paths []string, flags string) (takenRun, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	run, refusal := tr.take(ctx, t, paths, flags, nil, -1)
	require.NoError(t, run.failure)
	return run, refusal
}

// soakLoader runs a trial on all its hosts, and holds them to each other, to a plain run and to a broken one.
// It returns the reason if the trial is refused, as it must be on every host alike.
func (tr *trial) soakLoader(t *testing.T) (refusal error) {
	t.Helper()
	hosts := make([]takenRun, tr.hosts)
	for i := range hosts {
		run, err := tr.unbroken(t, tr.paths, tr.shard(i))
		if hosts[i] = run; i == 0 {
			refusal = err
		}
		require.Equal(t, fmt.Sprint(refusal), fmt.Sprint(err), "host %d", i)
	}
	if refusal != nil {
		require.NotRegexp(t, "panic|runtime error", refusal.Error())
		require.NotErrorIs(t, refusal, dataset.ErrStorage)
		return refusal
	}
	const plainly = " --cache none --workers 1"
	host := tr.IntN(tr.hosts)
	plain, err := tr.unbroken(t, tr.local, tr.shard(host)+plainly)
	require.NoError(t, err)
	sameSteps(t, plain.steps, hosts[host].steps, "a cache, workers or an address changed the run")
	alone, err := tr.unbroken(t, tr.local, "--batch 5 --drop=false"+plainly)
	require.NoError(t, err)
	tr.checkHosts(t, hosts, alone)
	sameSteps(t, plain.steps, tr.broken(t, host, len(plain.steps)), "the resumed run differs")
	return nil
}

func sameSteps(t *testing.T, want, got []takenStep, otherwise string) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		require.Equal(t, want[i], got[i], "%s at step %d", otherwise, i)
	}
	require.Zero(t, len(got)-len(want), "%s, by so many steps", otherwise)
}

// broken takes some steps with many loaders, each tuned otherwise and restored from the last.
// They stop at random, run out of time, or meet a server's faults, all of which grow rarer.
func (tr *trial) broken(t *testing.T, host, steps int) (taken []takenStep) {
	t.Helper()
	defer tr.proxy.Spoil(nil)
	defer t.Setenv("FIXPIX_STORAGE_TIMEOUT", "")
	var state []byte
	for leg := 0; len(taken) < steps; leg++ {
		require.Less(t, leg, 40, "the run does not get on")
		tr.proxy.Spoil(faults(tr.Uint64(), 6<<min(leg, 20)))
		t.Setenv("FIXPIX_STORAGE_TIMEOUT", fmt.Sprint(time.Duration(1+leg)*100*time.Millisecond))
		if tr.IntN(3) == 0 { // as on another machine
			t.Setenv("FIXPIX_CACHE_DIR", t.TempDir())
		}
		ctx, cancel := context.WithTimeout(t.Context(), among(tr.Rand, time.Minute, time.Millisecond<<min(leg, 16)))
		run, err := tr.take(ctx, t, tr.paths, tr.shard(host)+" "+tr.tuning(), state, 1+tr.IntN(steps)+leg)
		cancel()
		if err == nil {
			taken, state, err = append(taken, run.steps...), run.state, run.failure
		}
		if err != nil && (!tr.has["remote"] || !errors.Is(err, dataset.ErrStorage)) {
			require.ErrorIs(t, err, context.DeadlineExceeded)
		}
	}
	return taken
}

// faults spoils one in so many requests, in any way. Once one is forbidden, all are, as when credentials expire.
func faults(seed uint64, oneIn int) func(int64, *http.Request) buckettest.Fault {
	var expired atomic.Bool
	return func(n int64, _ *http.Request) (fault buckettest.Fault) {
		if r := rand.New(rand.NewPCG(seed, uint64(n))); r.IntN(oneIn) == 0 {
			fault = among(r, buckettest.Unavailable, buckettest.Forbidden, buckettest.Reset, buckettest.Stall, buckettest.CutBody, buckettest.StallBody)
		}
		if fault == buckettest.Forbidden || expired.Load() {
			expired.Store(true)
			return buckettest.Forbidden
		}
		return fault
	}
}
