package shardio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/beam/internal/beamtest"
)

func TestAJobResumesUnderAHigherLimit(t *testing.T) {
	for _, wholeFingerprint := range []bool{false, true} { // which named the first release's jobs
		o := photoJob(t, cropRecipe+"input: {allow_truncated: true}")
		j, err := newJob(t.Context(), o)
		require.NoError(t, err)
		n, err := WriteLocally(t.Context(), o)
		require.NoError(t, err)
		require.Equal(t, Counts{Written: 4, Records: 23}, n)
		_, want := readOutput(t, o.Out)

		require.NoError(t, os.Remove(filepath.Join(o.Out, manifestName)))
		require.NoError(t, os.Remove(filepath.Join(o.Out, j.shardName(3))))
		for name := range beamtest.Files(t, o.Out) {
			if wholeFingerprint {
				old := strings.Replace(name, j.Manifest.Job, j.name(j.Manifest.Recipe), 1)
				require.NotEqual(t, name, old)
				require.NoError(t, os.Rename(filepath.Join(o.Out, name), filepath.Join(o.Out, old)))
			}
		}
		o.Resume, o.Recipe = true, beamtest.WriteFile(t, t.TempDir(), "raised.yaml", []byte(cropRecipe+"input: {limits: {max_pixels: 2e9}}"))
		require.Equal(t, counters{"kept": 3, "written": 1, "records": 5}, run(t, o))
		_, got := readOutput(t, o.Out)
		require.Equal(t, want, got)

		o.Eval = true
		require.ErrorContains(t, refusal(t, o), "not of this recipe")
	}
}
