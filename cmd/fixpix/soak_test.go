//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	soakHardCap = 1 << 30 // the kernel's limit on each process's data
	soakSoftCap = 256 << 20
)

// TestFeaturesTogether runs the soak's first rounds, which have each pair once.
func TestFeaturesTogether(t *testing.T) {
	rounds := len(soakPairs)
	if testing.Short() {
		rounds = 2
	}
	files, seen := newMixer(t), newTally()
	for round := range rounds {
		soakRound(t, round, files, seen)
	}
	seen.report(t, rounds)
}

// soakRound draws a trial, which has the pair whose turn it is, and runs it, or if it is refused another.
// In one of every eight turns a pair comes without other features.
func soakRound(t *testing.T, round int, files *mixer, seen *tally) {
	t.Helper()
	t.Run(fmt.Sprint(round), func(t *testing.T) {
		files.Rand = rand.New(rand.NewPCG(uint64(round), 0))
		pair, bare := soakPairs[round%len(soakPairs)], round/len(soakPairs)%8 == 0
		tr := drawTrial(t, files, pair, bare)
		refusal := tr.soakLoader(t)
		seen.add(tr, refusal)
		if bare {
			require.Equal(t, slices.Contains(soakRefused, pair), refusal != nil, "whether %q is refused: %v", pair, refusal)
		}
		for tries := 1; refusal != nil && !slices.Contains(soakRefused, pair) && tries < 4; tries++ {
			tr = drawTrial(t, files, pair, false)
			refusal = tr.soakLoader(t)
			seen.add(tr, refusal)
		}
		if round%4 == 3 {
			soakBatcher(t, files)
			if refusal == nil {
				tr.soakCommand(t)
			}
		}
	})
}

// TestSoak runs rounds of mixed features, damaged files, cancels and restarts for as long as FIXPIX_SOAK
// says. FIXPIX_SOAK_DUTY is the share of a core to take, and FIXPIX_SOAK_ROUND the first round.
func TestSoak(t *testing.T) {
	if os.Getenv("FIXPIX_SOAK") == "" {
		t.Skip("FIXPIX_SOAK is not set to a length, such as 30m")
	}
	length, badLength := time.ParseDuration(os.Getenv("FIXPIX_SOAK"))
	duty, badDuty := strconv.ParseFloat(cmp.Or(os.Getenv("FIXPIX_SOAK_DUTY"), "1"), 64)
	first, badRound := strconv.Atoi(cmp.Or(os.Getenv("FIXPIX_SOAK_ROUND"), "0"))
	require.NoError(t, errors.Join(badLength, badDuty, badRound))
	require.Positive(t, duty)
	capMemory(t)
	files, seen, temporary := newMixer(t), newTally(), t.TempDir()
	t.Setenv("TMPDIR", temporary)

	var warm, now usage
	start, round := time.Now(), first
	for ; time.Since(start) < length && !t.Failed(); round++ {
		soakRound(t, round, files, seen)
		if now = measure(t, warm.goroutines); round < first+len(soakPairs) {
			warm = now
		}
		assert.Empty(t, contents(t, temporary))
		assert.LessOrEqual(t, now.goroutines, warm.goroutines)
		assert.LessOrEqual(t, len(now.descriptors), len(warm.descriptors), "after round %d: %v", round, now.descriptors)
		assert.LessOrEqual(t, now.heap, warm.heap+4<<20)
		time.Sleep(time.Duration(float64(processorTime(t))/duty) - time.Since(start))
	}
	t.Logf("%d rounds on %v of CPU: a heap of %d when warm, and %d at the end", round-first, processorTime(t), warm.heap, now.heap)
	seen.report(t, round-first)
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
	goroutines  int
	descriptors []string // what each is open on
	heap        uint64
}

// measure first gives goroutines, and the connections that they hold, time to go: up to a second while there are more than usual.
func measure(t *testing.T, usual int) usage {
	t.Helper()
	goroutines := runtime.NumGoroutine()
	for i := 0; i < 10 || goroutines > usual && i < 200; i++ {
		time.Sleep(5 * time.Millisecond)
		goroutines = min(goroutines, runtime.NumGoroutine())
	}
	open, err := filepath.Glob("/proc/self/fd/*") // before a collection closes what was leaked
	require.NoError(t, err)
	for i, link := range open {
		open[i], _ = os.Readlink(link) // the listing's own is gone
	}
	runtime.GC()
	runtime.GC() // which empties pools
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return usage{goroutines, open, m.HeapAlloc}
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
