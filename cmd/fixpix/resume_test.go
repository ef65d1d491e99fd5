package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/frozen"
)

func TestFrozenBatchResumesOnceCutFilesAreAllowed(t *testing.T) {
	t.Chdir(frozen.Copy(t, "inputs"))
	text, err := os.ReadFile(filepath.Join(frozen.Copy(t, "state-1-resizes"), "limits.yaml"))
	require.NoError(t, err)
	put(t, "lenient.yaml", []byte(strings.Replace(string(text), "input: {", "input: {allow_truncated: true, ", 1)))
	require.NoError(t, os.CopyFS("resumed", os.DirFS(frozen.Copy(t, "batches-1-limits"))))
	for _, out := range []string{"whole", "resumed"} {
		succeeds(t, "run lenient.yaml photos --shuffle --seed 7 --batch 2 --resume --out "+out)
	}
	whole, resumed := contents(t, "whole"), contents(t, "resumed")
	require.Len(t, resumed, 3)
	for name, file := range resumed {
		require.Equal(t, arraysOf(t, whole[name]), arraysOf(t, file), name)
	}
}
