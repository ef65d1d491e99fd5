//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/infer"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

const (
	soakHardCap = 1 << 30 // the kernel's limit on each process's data
	soakSoftCap = 256 << 20
	soakRecipe  = `version: 1
input: {limits: {max_pixels: 4000000}}
steps:
  - random_resized_crop: {size: [24, 20]}
  - random_flip
  - random_rotation: {factor: 0.1}
  - normalize: {mean: [0.5], std: [0.25]}
`
)

// TestSoak runs rounds of mixed and damaged files, cancels and restarts, for as long as FIXPIX_SOAK
// says. FIXPIX_SOAK_DUTY is the share of a core to take, and FIXPIX_SOAK_ROUND the first round.
func TestSoak(t *testing.T) {
	if os.Getenv("FIXPIX_SOAK") == "" {
		t.Skip("FIXPIX_SOAK is not set to a length, such as 30m")
	}
	length, badLength := time.ParseDuration(os.Getenv("FIXPIX_SOAK"))
	duty, badDuty := strconv.ParseFloat(cmp.Or(os.Getenv("FIXPIX_SOAK_DUTY"), "1"), 64)
	first, badRound := strconv.ParseUint(cmp.Or(os.Getenv("FIXPIX_SOAK_ROUND"), "0"), 10, 64)
	require.NoError(t, errors.Join(badLength, badDuty, badRound))
	require.Positive(t, duty)
	capMemory(t)
	files := newMixer(t, nil)
	t.Chdir(t.TempDir())
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	put(t, "r.yaml", []byte(soakRecipe))
	r, err := recipe.Load("r.yaml")
	require.NoError(t, err)

	var warm, now usage
	start, round := time.Now(), first
	for ; time.Since(start) < length; round++ {
		files.Rand = rand.New(rand.NewPCG(round, 0))
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			t.Setenv("FIXPIX_CACHE_DIR", t.TempDir())
			paths := files.dataSets(t, t.TempDir())
			soakLoader(t, files.Rand, r, paths)
			soakBatcher(t, files, r)
			soakCommand(t, files.Rand, paths)
		})
		if now = measure(t); round < first+3 {
			warm = now
		}
		assert.Empty(t, contents(t, temporary))
		assert.LessOrEqual(t, now.goroutines, warm.goroutines)
		assert.LessOrEqual(t, now.descriptors, warm.descriptors)
		assert.LessOrEqual(t, now.heap, warm.heap+4<<20)
		time.Sleep(time.Duration(float64(processorTime(t))/duty) - time.Since(start))
	}
	t.Logf("%d rounds on %v of CPU: %+v when warm, and %+v at the end", round-first, processorTime(t), warm, now)
}

// capMemory limits this process and its children.
func capMemory(t *testing.T) {
	t.Helper()
	var old syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_DATA, &old))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: min(soakHardCap, old.Max), Max: old.Max}))
	soft := debug.SetMemoryLimit(soakSoftCap)
	t.Setenv("GOMEMLIMIT", fmt.Sprint(soakSoftCap))
	t.Cleanup(func() {
		debug.SetMemoryLimit(soft)
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &old))
	})
}

type usage struct {
	goroutines, descriptors int
	heap                    uint64
}

func measure(t *testing.T) usage {
	t.Helper()
	open, err := os.ReadDir("/proc/self/fd") // before a collection closes what was leaked
	require.NoError(t, err)
	runtime.GC()
	runtime.GC() // which empties pools
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	goroutines := runtime.NumGoroutine()
	for range 10 { // some may be on their way out
		time.Sleep(5 * time.Millisecond)
		goroutines = min(goroutines, runtime.NumGoroutine())
	}
	return usage{goroutines, len(open), m.HeapAlloc}
}

func processorTime(t *testing.T) (total time.Duration) {
	t.Helper()
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var u syscall.Rusage
		require.NoError(t, syscall.Getrusage(who, &u))
		total += time.Duration(u.Utime.Nano() + u.Stime.Nano())
	}
	return total
}

var soakCaches = []loader.Cache{loader.CacheNone, loader.CacheEncoded, loader.CachePacked, loader.CacheDecoded}

// soakLoader holds a run that is cancelled and restored at random to an unbroken one.
func soakLoader(t *testing.T, random *rand.Rand, r *recipe.Recipe, paths []string) {
	t.Helper()
	opts := loader.Options{BatchSize: 1 + random.IntN(16), Seed: random.Int64(), Epochs: 3, Shuffle: true, ShuffleWindow: 8 * random.IntN(2)}
	opts.Skip = func(err *augment.SampleError) { assert.NotRegexp(t, "panic|runtime error", err.Error()) }
	var state []byte
	take := func(ctx context.Context) (sums [][sha256.Size]byte, done bool) {
		source, err := dataset.Open(paths...)
		require.NoError(t, err)
		defer func() { require.NoError(t, source.Close()) }()
		l, err := loader.New(r, source, opts)
		require.NoError(t, err)
		if state != nil {
			require.NoError(t, l.Restore(state))
		}
		for batch, err := range l.Batches(ctx) {
			if err != nil {
				require.ErrorIs(t, err, context.DeadlineExceeded)
				break
			}
			for _, a := range batch.Arrays() {
				sums = append(sums, sha256.Sum256(a.Data))
			}
			batch.Release()
		}
		if state = l.State(); ctx == t.Context() {
			require.Positive(t, l.Stats().Samples)
		}
		return sums, l.Remaining() == 0
	}
	want, _ := take(t.Context())
	var got [][sha256.Size]byte
	state = nil
	for patience, done := time.Millisecond, false; !done; patience *= 2 {
		opts.Cache, opts.CacheBytes, opts.Workers = soakCaches[random.IntN(3)], 1<<(14+random.IntN(12)), 1+random.IntN(4)
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		var more [][sha256.Size]byte
		more, done = take(ctx)
		got = append(got, more...)
		cancel()
	}
	require.Equal(t, want, got)
}

// soakBatcher has callers give up at random, and requires that the others get their own rows.
func soakBatcher(t *testing.T, files *mixer, r *recipe.Recipe) {
	t.Helper()
	echo := infer.ModelFunc(func(_ context.Context, inputs []augment.Array) ([]augment.Array, error) { return inputs, nil })
	batcher, err := infer.NewBatcher(r, echo, infer.Options{Sizes: []int{1, 4}, Delay: time.Millisecond})
	require.NoError(t, err)
	var callers sync.WaitGroup
	for range 16 {
		request, patience := infer.Request{Encoded: files.file(t)}, time.Duration(files.IntN(3000))*time.Microsecond
		want, refusal := batcher.Do(t.Context(), request)
		callers.Go(func() {
			for _, patience := range []time.Duration{patience / 9, patience, time.Hour, patience} {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				got, err := batcher.Do(ctx, request)
				cancel()
				if !errors.Is(err, context.DeadlineExceeded) && assert.Equal(t, refusal == nil, err == nil, err) && err == nil {
					assert.True(t, bytes.Equal(want.Outputs[0].Data, got.Outputs[0].Data), "a caller got another's row")
				}
			}
		})
	}
	callers.Wait()
	require.NoError(t, batcher.Close(t.Context()))
}

// soakCommand kills "fixpix run" ever later, until it finishes, and compares its folder with an unbroken run's.
func soakCommand(t *testing.T, random *rand.Rand, paths []string) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	whole, broken, cache := t.TempDir(), t.TempDir(), t.TempDir()
	line := "run r.yaml " + strings.Join(paths, " ") + " --batch 16 --epochs 2 --shuffle --on-error skip --resume --out "
	succeeds(t, line+whole)
	for patience := 10 * time.Millisecond; ; patience += time.Duration(random.Int64N(int64(patience))) {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		cmd := exec.CommandContext(ctx, self, strings.Fields(fmt.Sprint(line, broken, " --cache ", soakCaches[random.IntN(3)]))...)
		cmd.Env = append(os.Environ(), asCommand+"=1", "FIXPIX_CACHE_DIR="+cache)
		output, err := cmd.CombinedOutput()
		killed := ctx.Err() != nil && (cmd.ProcessState == nil || cmd.ProcessState.ExitCode() <= 0)
		cancel()
		if err == nil {
			break
		}
		require.True(t, killed, "%v: %s", err, output)
	}
	require.True(t, maps.Equal(contents(t, whole), contents(t, broken)), "the resumed run differs")
}
