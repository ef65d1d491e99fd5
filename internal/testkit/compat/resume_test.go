package compat

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/testkit/frozen"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

// A storedRun is the state that the first release stored after two batches, and the hash of
// the images that it went on to make.
type storedRun struct {
	State  json.RawMessage
	Images string
}

// storedRuns returns the runs by their recipes' names, and moves to the folder of those recipes.
func storedRuns(t *testing.T) (runs map[string]storedRun) {
	t.Chdir(frozen.Copy(t, "state-1-resizes"))
	require.NoError(t, json.Unmarshal(must(os.ReadFile("runs.json")), &runs))
	require.NotEmpty(t, runs)
	return runs
}

// resume goes on with r. Unless the state is refused, the images must be the release's.
func (run storedRun) resume(t *testing.T, r *recipe.Recipe) error {
	photos := must(dataset.Open(filepath.Join(frozen.Copy(t, "inputs"), "photos")))
	defer photos.Close()
	l := must(loader.New(r, photos, loader.Options{BatchSize: 2, Seed: 7, Shuffle: true}))
	if err := l.Restore(run.State); err != nil {
		return err
	}
	var images []byte
	for _, batch := range load(t, l) {
		images = append(images, must(batch.Array("image")).Data...)
	}
	assert.Equal(t, run.Images, digest(images))
	return nil
}

func TestFrozenFilesAndPresetsResume(t *testing.T) {
	for name, run := range storedRuns(t) {
		r := must(recipe.Load(name))
		assert.Contains(t, string(run.State), r.Fingerprint(), name)
		assert.NoError(t, run.resume(t, r), name)
	}
}

// A Go program stored the same states as the file of its steps.
func TestFrozenGoProgramResumesOnceUpgraded(t *testing.T) {
	program := func(first, second augment.Arg[bool]) *recipe.Recipe {
		return recipe.New(
			augment.Resize{Shorter: augment.Const(12), Antialias: first},
			augment.Letterbox{Size: augment.HW(6, 8), Antialias: second},
			augment.RandomFlip{})
	}
	runs, off, unset := storedRuns(t), augment.Const(false), augment.Arg[bool]{}
	for _, name := range []string{"unsaid.yaml", "said.yaml"} {
		require.NoError(t, runs[name].resume(t, program(off, off)), name)
		for _, r := range []*recipe.Recipe{program(unset, unset), program(off, unset), program(unset, off)} {
			require.ErrorContains(t, runs[name].resume(t, r), "the recipe has changed", name)
		}
	}
}

func TestFrozenStatesResumeUnderAddedLimits(t *testing.T) {
	runs := storedRuns(t)
	for name, change := range map[string]func(*decode.Options){
		"a limit added": func(o *decode.Options) { o.MaxPixels = cmp.Or(o.MaxPixels, 1e9) },
		"truncation":    func(o *decode.Options) { o.AllowTruncated = true },
	} {
		for _, file := range []string{"limits.yaml", "said.yaml", "keras"} {
			r := must(recipe.Load(file))
			change(&r.Decode)
			require.NoError(t, runs[file].resume(t, r), "%s, %s", file, name)
			r.Decode.IgnoreOrientation = true
			require.ErrorContains(t, runs[file].resume(t, r), "the recipe has changed", "%s, %s", file, name)
		}
	}
}
