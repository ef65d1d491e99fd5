package main

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunWritesPaddedBatches(t *testing.T) {
	inWorkspace(t)
	assert.Contains(t, succeeds(t, "run r.yaml pets --batch 4 --epochs 2 --out a/b"), "14 images in 4 batches, written to a/b")
	assert.Equal(t, []int32{0, 1, 2, 3, 4, 5, 6, -1, 0, 1, 2, 3, 4, 5, 6, -1}, column(t, "a/b", "index"))
	assert.Equal(t, []int32{0, 0, 0, 1, 1, 1, 1, -1}, column(t, "a/b", "label")[:8])
	arrays := arraysOf(t, contents(t, "a/b")["batch-000003.npz"])
	assert.Equal(t, []int{4, 8, 6, 3}, arrays["image"].Shape)
	for name, want := range map[string]string{"image": "uint8", "valid": "bool", "index": "int64", "label": "int32", "transform": "float32"} {
		assert.Equal(t, want, arrays[name].Type.String())
	}

	succeeds(t, "run r.yaml pets --batch 4 --epochs 2 --out same --workers 16 --cache decoded --cache-size 5kB --prefetch 1 --reads 16")
	assert.Equal(t, contents(t, "a/b"), contents(t, "same"))
	succeeds(t, "run r.yaml pets --batch 4 --epochs 2 --out other --seed -1")
	assert.NotEqual(t, column(t, "a/b", "image"), column(t, "other", "image"))
}

func TestRunFlagsReachTheLoader(t *testing.T) {
	inWorkspace(t)
	put(t, "classes.txt", []byte("\ufeffdog\r\nbird\r\ncat\r\n"))
	for _, c := range []struct {
		flags, array string
		want         []int32
	}{
		{"--shard 1/2", "index", []int32{1, 3, 5, -1, -1, -1}},
		{"--drop", "index", []int32{0, 1, 2, 3, 4, 5}},
		{"--endless --epochs 2 --shard 0/2", "index", []int32{0, 2, 4, 6, 1, 3, 5, -1, -1}},
		{"--classes classes.txt --label-offset 1 --drop", "label", []int32{3, 3, 3, 1, 1, 1}},
		{"--num-classes 1 --on-error skip --drop", "valid", []int32{1, 1, 1, 0, 0, 0}},
	} {
		succeeds(t, "run r.yaml pets --batch 3 --out out "+c.flags)
		assert.Equal(t, c.want, column(t, "out", c.array), c.flags)
		require.NoError(t, os.RemoveAll("out"))
	}
	succeeds(t, "run r.yaml pets --eval --out one")
	succeeds(t, "run r.yaml pets --eval --out two --seed 2")
	assert.Equal(t, column(t, "one", "image"), column(t, "two", "image"))
	succeeds(t, "run r.yaml pets --shuffle-window 4 --out local")
	assert.NotEqual(t, column(t, "one", "index"), column(t, "local", "index"))
	assert.ElementsMatch(t, column(t, "one", "index"), column(t, "local", "index"))
	assert.Regexp(t, `^7 images in 1 batch, in .* \d+ images/s`, succeeds(t, "run r.yaml pets --discard"))
}

func TestRunNamesTheCureForCacheMisses(t *testing.T) {
	inWorkspace(t)
	const run = "run r.yaml pets --discard --batch 1 --epochs 3 --shuffle --shard 0/3 --cache encoded"
	assert.Regexp(t, `hit rate after the first epoch is 0.0%; .* set --sticky, .* raise --cache-size\n`, succeeds(t, run+" --cache-size 1"))
	assert.NotContains(t, succeeds(t, run+" --sticky"), "--")
}

func TestRunNamesWhatIsWrong(t *testing.T) {
	inWorkspace(t)
	put(t, "empty/.DS_Store", nil)
	put(t, "typo.yaml", []byte("version: 1\nsteps: [{resise: {}}]"))
	for args, why := range map[string]string{
		"r.yaml":                                    "needs a recipe and at least one source",
		"r.yaml pets":                               "needs --out DIR",
		"r.yaml pets --out o --discard":             "cannot go together",
		"r.yaml pets --discard --resume":            "--resume needs --out",
		"r.yaml pets --out r.yaml":                  "cannot make the output folder",
		"none.yaml pets --out o":                    "none.yaml",
		"typo.yaml pets --out o":                    "typo.yaml:2",
		"r.yaml pets --out o --field label=species": `pets: read as class folders, it has no field "species"`,
		"r.yaml missing --out o":                    "missing: ",
		"r.yaml pets empty --out o":                 "empty: the folder holds no images",
		"r.yaml r.yaml --discard":                   "r.yaml: it has neither names nor nc",
		"r.yaml pets --out o --classes none.txt":    "none.txt",
		"r.yaml pets --discard --num-classes 1":     "sample 3 (pets/dog/3.png): label 1 is past",
		"r.yaml pets --out o --batch 2000000000":    "batch size must be",
		"r.yaml pets --out o --drop":                "every sample would be dropped",
		"r.yaml pets --out o --cache decode":        `did you mean "decoded"`,
		"r.yaml pets --out o --on-error ignore":     "--on-error",
		"r.yaml pets --out o --shard 2/2":           "from 0 to N-1",
		"r.yaml pets --out o --shard 1":             "I/N",
		"r.yaml pets --out o --no-such-flag anyway": "--no-such-flag",
	} {
		fails(t, "run "+args, why)
	}
	for _, flag := range []string{"--batch", "--epochs", "--workers", "--prefetch", "--reads", "--cache-size", "--shuffle-window", "--num-classes"} {
		for _, value := range []string{"0", "-1", "x"} {
			fails(t, "run r.yaml pets --out o "+flag+" "+value, flag)
		}
	}
	assert.NoDirExists(t, "o")
}

func TestTheOutputFolderNeverBecomesAClass(t *testing.T) {
	inWorkspace(t)
	fails(t, "run r.yaml pets --out pets/batches", "is inside pets, whose subfolders are the classes")
	assert.NoDirExists(t, "pets/batches")
	for _, harmless := range []string{"pets --out pets/.batches", "pets --out pets2", "pets/cat --out pets/cat/batches"} {
		succeeds(t, "run r.yaml "+harmless)
		assert.Contains(t, succeeds(t, "run r.yaml --resume "+harmless), "nothing to do")
	}
}

func TestRunFailsOnOrSkipsABadFile(t *testing.T) {
	inWorkspace(t)
	put(t, "pets/dog/5.png", nil)
	fails(t, "run r.yaml pets --batch 2 --out out", "sample 5 (pets/dog/5.png): truncated image: the file is empty")
	assert.Equal(t, []int32{0, 1, 2, 3}, column(t, "out", "index"))

	stdout, stderr, code := call(t.Context(), "run r.yaml pets --batch 2 --out out --resume --on-error skip")
	assert.Zero(t, code)
	assert.Contains(t, stderr, "skipped sample 5 (pets/dog/5.png)")
	assert.Contains(t, stdout, "(1 skipped)")
	assert.Equal(t, []int32{1, 1, 1, 1, 1, 0, 1, 0}, column(t, "out", "valid"))
}

func TestResumeKeepsToItsRun(t *testing.T) {
	inWorkspace(t)
	const run = "run r.yaml pets --batch 3 --shuffle --out "
	succeeds(t, run+"whole --epochs 2")
	succeeds(t, run+"out --resume")
	before := contents(t, "out")
	for flags, why := range map[string]string{
		"":                          "out already holds batches",
		"--resume --seed 1":         "the seed was 0, and is now 1",
		"--resume --eval":           "the recipe has changed",
		"--resume --batch 2":        "made with --batch 3 --shard 0/1, not --batch 2",
		"--resume --drop":           "not --batch 3 --shard 0/1 --drop",
		"--resume --endless":        "not --batch 3 --shard 0/1 --endless",
		"--resume --shard 1/2":      "not --batch 3 --shard 1/2",
		"--resume pets/cat/0.png":   "had 7 samples, and now has 8",
		"--resume --label-offset 1": "labels have changed",
	} {
		fails(t, run+"out "+flags, why)
	}
	assert.Contains(t, succeeds(t, run+"out --resume"), "nothing to do")
	assert.Equal(t, before, contents(t, "out"))

	put(t, "out/.batch-000003.npz.ABCDEFGH.partial", []byte("half"))
	succeeds(t, run+"out --resume --epochs 2 --workers 3")
	assert.Equal(t, contents(t, "whole"), contents(t, "out"))

	require.NoError(t, os.Rename("out/batch-000005.npz", "out/batch-000009.npz"))
	fails(t, run+"out --resume", "it was batch 5")
	put(t, "out/batch-000009.npz", []byte("half"))
	fails(t, run+"out --resume", "out/batch-000009.npz: zip")
}

func TestACancelledRunSaysSo(t *testing.T) {
	inWorkspace(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"run r.yaml pets --discard --endless", "check pets", "demo pets"} {
		_, stderr, code := call(ctx, line)
		assert.Equal(t, exitInterrupted, code)
		assert.Equal(t, "fixpix: interrupted\n", stderr)
	}
}

func TestSkippingEverySampleFails(t *testing.T) {
	inWorkspace(t)
	for _, flags := range []string{"", "--endless", "--shard 1/2 --batch 2"} {
		_, stderr, code := call(t.Context(), "run cifar pets --discard --on-error skip "+flags)
		assert.NotZero(t, code)
		assert.Contains(t, stderr, "every sample was skipped")
	}
}

func TestTheReportCountsBoxesPastMax(t *testing.T) {
	inWorkspace(t)
	put(t, "boxes.yaml", []byte("version: 1\ntargets: {boxes: {max: 300}}\nsteps: [resize: {size: [8, 8]}]"))
	photo, err := os.ReadFile("pets/cat/0.png")
	require.NoError(t, err)
	put(t, "yolo/images/0.png", photo)
	var labels []byte
	for i := range 400 {
		labels = fmt.Appendf(labels, "0 0.5 0.5 0.5 0.%d\n", 500+i)
	}
	put(t, "yolo/labels/0.txt", labels)
	assert.Contains(t, succeeds(t, "run boxes.yaml yolo --discard"), "100 boxes did not fit")
	assert.NotContains(t, succeeds(t, "run r.yaml pets --discard"), "did not fit")
}
