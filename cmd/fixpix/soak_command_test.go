//go:build linux

package main

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// soakCommand kills "fixpix run" ever later, until it finishes, and compares its folder with an unbroken run's.
func (tr *trial) soakCommand(t *testing.T) {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	whole, broken, cache := t.TempDir(), t.TempDir(), t.TempDir()
	line := strings.Join(slices.Concat([]string{"run", tr.recipe}, tr.paths, tr.flags, []string{tr.shard(tr.IntN(tr.hosts)), "--resume --out "}), " ")
	command := func(ctx context.Context, line string) *exec.Cmd { // never in this process, whose heap cobra would grow
		cmd := exec.CommandContext(ctx, self, strings.Fields(line)...)
		cmd.Env = append(os.Environ(), asCommand+"=1", "FIXPIX_CACHE_DIR="+cache)
		return cmd
	}
	output, err := command(t.Context(), line+whole).CombinedOutput()
	require.NoError(t, err, "%s", output)
	cache = t.TempDir() // so that a kill may come while indexes are written
	for patience := 10 * time.Millisecond; ; patience += time.Duration(tr.Int64N(int64(patience))) {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		cmd := command(ctx, line+broken+" "+tr.tuning())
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
