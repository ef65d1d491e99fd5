package shardio

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/memfs"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/beam/internal/beamtest"
	"github.com/fixpix/fixpix/internal/testkit/buckettest"
)

func TestPartnersViewsAndEpochsEqualALocalRun(t *testing.T) {
	o := photoJob(t, mixRecipe)
	o.Seed, o.Epochs, o.Shuffle, o.Dataset.Offset = 1<<62+1, 3, true, 1
	require.Equal(t, counters{"written": 4, "records": 23 * 3 * 2}, run(t, o))
	m := requireLocalRows(t, o)
	require.Equal(t, feature{"bfloat16", []int{3, 12, 16}}, m.Features["image"])
	require.Equal(t, feature{"int32", []int{}}, m.Features["label"])
	require.Subset(t, slices.Collect(maps.Keys(m.Features)), []string{"partner_weight", "epoch", "view"})
	require.Equal(t, []string{"class0", "class1", "class2"}, m.Classes)
	require.Equal(t, []int64{1, 1, o.Seed}, []int64{int64(m.Version), int64(m.FirstLabel), m.Seed})
}

func TestTargetsEqualALocalRun(t *testing.T) {
	o := annotatedJob(t, targetsRecipe)
	o.Eval = true
	run(t, o)
	require.Subset(t, slices.Collect(maps.Keys(requireLocalRows(t, o).Features)), []string{"mask", "boxes", "keypoints", "depth", "id"})
}

func TestALocalShuffleKeepsEveryRow(t *testing.T) {
	o := photoJob(t, mixRecipe)
	o.Epochs, o.Shuffle, o.ShuffleWindow = 2, true, 4
	run(t, o)
	_, shards := readOutput(t, o.Out)
	require.ElementsMatch(t, localShards(t, o, 1)[0], slices.Concat(shards...))
}

func TestShardsKeepWithinTheirSize(t *testing.T) {
	o := photoJob(t, mixRecipe)
	o.Shards, o.Epochs = 0, 2
	j, err := newJob(t.Context(), o)
	require.NoError(t, err)
	require.Equal(t, 1, j.Shards)
	sample := 2 * j.Manifest.RecordBytes
	for size, want := range map[int64]int{1: 46, 2*sample - 1: 46, 2 * sample: 23, 45 * sample: 2, 46 * sample: 1} {
		o.ShardBytes = size
		j, err := newJob(t.Context(), o)
		require.NoError(t, err)
		require.Equal(t, want, j.Shards, size)
	}
}

func TestBadSamples(t *testing.T) {
	o := photoJob(t, cropRecipe)
	o.Epochs = 2
	beamtest.WriteFile(t, o.Sources[0], beamtest.PhotoName(3), []byte("not a photo"))
	require.NoError(t, os.Symlink("nowhere", filepath.Join(o.Sources[0], beamtest.PhotoName(23))))
	_, err := launch(t, o)()
	require.ErrorContains(t, err, ".jpg")
	require.NoFileExists(t, filepath.Join(o.Out, manifestName))

	o.Skip, o.Out = true, t.TempDir()
	require.Equal(t, counters{"written": 4, "records": 44, "skipped": 4}, run(t, o))
	require.EqualValues(t, 4, requireLocalRows(t, o).Skipped)

	o.Skip, o.Resume = false, true
	_, err = launch(t, o)()
	require.ErrorContains(t, err, ".jpg", "a short shard must not pass for whole")
	require.NoFileExists(t, filepath.Join(o.Out, manifestName))

	o = Options{Recipe: o.Recipe, Sources: []string{filepath.Join(o.Sources[0], beamtest.PhotoName(3))}, Out: t.TempDir(), Skip: true}
	_, err = launch(t, o)()
	require.ErrorContains(t, err, "every sample was skipped")
}

func TestWorkersNoticeAnotherSource(t *testing.T) {
	for want, change := range map[string]func(dir string) error{
		"it has 22 samples, not 23": func(dir string) error { return os.Remove(dir + "/class0/01.jpg") },
		"their labels":              func(dir string) error { return os.Rename(dir+"/class0/09.jpg", dir+"/class1/09.jpg") },
		"their contents":            func(dir string) error { return os.WriteFile(dir+"/class0/00.jpg", beamtest.Photo(t, 99), 0o666) },
		"cannot open the source":    os.RemoveAll,
	} {
		o := photoJob(t, cropRecipe)
		start := launch(t, o)
		require.NoError(t, change(o.Sources[0]))
		_, err := start()
		require.ErrorContains(t, err, want)
		require.Empty(t, beamtest.Files(t, o.Out))
	}
}

func TestJobsAreNotMixed(t *testing.T) {
	o := photoJob(t, cropRecipe)
	o.Out = filepath.Join(o.Out, `odd [1]?\`)
	rival := o
	rival.Seed++
	startRival := launch(t, rival)
	run(t, o)
	require.ErrorContains(t, refusal(t, o), "resume it")

	o.Resume = true
	require.Equal(t, counters{"kept": 4}, run(t, o))
	for _, change := range []func(*Options){
		func(o *Options) { o.Seed++ },
		func(o *Options) { o.Epochs = 2 },
		func(o *Options) { o.Shards++ },
		func(o *Options) { o.Shuffle = true },
		func(o *Options) { o.Eval = true },
		func(o *Options) { o.Recipe = "coral" },
		func(o *Options) { o.Dataset.Offset = 1 },
		func(o *Options) { o.Sources = []string{o.Sources[0] + "/class0"} },
	} {
		other := o
		change(&other)
		require.ErrorContains(t, refusal(t, other), "choose another folder")
	}

	before := beamtest.Files(t, o.Out)
	_, err := startRival()
	require.ErrorContains(t, err, "choose another folder", "it was launched while the folder was empty")
	require.Equal(t, before, beamtest.Files(t, o.Out))
}

func TestBucketToBucket(t *testing.T) {
	o := photoJob(t, cropRecipe)
	run(t, o)
	buckettest.Serve(t, buckettest.Files(os.DirFS(filepath.Dir(o.Sources[0]))))
	remote := o
	remote.Sources, remote.Out = []string{"gs://data/" + filepath.Base(o.Sources[0])}, "memfs://"+o.Out
	run(t, remote)
	for name, want := range beamtest.Files(t, o.Out) {
		got, err := filesystem.Read(t.Context(), memfs.New(t.Context()), remote.Out+"/"+name)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	require.ErrorContains(t, refusal(t, remote), "resume it")
}

func TestMistakesAreRefusedAtLaunch(t *testing.T) {
	good := photoJob(t, cropRecipe)
	for want, change := range map[string]func(*Options){
		"needs a recipe": func(o *Options) { o.Out = "" },
		"imagenet-train": func(o *Options) { o.Recipe = "imagenet-trian" },
		"bad.yaml:2": func(o *Options) {
			o.Recipe = beamtest.WriteFile(t, t.TempDir(), "bad.yaml", []byte("version: 1\nstep: []"))
		},
		"nowhere":               func(o *Options) { o.Sources = []string{"nowhere"} },
		"must start with gs://": func(o *Options) { o.Sources = []string{"dir://photos"} },
		"https://127.0.0.1/a.tar has a password or a query": func(o *Options) { o.Sources = []string{"https://me:secret@127.0.0.1/a.tar"} },
		"cannot be sent":      func(o *Options) { o.Dataset.FS = os.DirFS(".") },
		`"xy" not registered`: func(o *Options) { o.Out = "xy://shards" },
		"inside the source":   func(o *Options) { o.Out = o.Sources[0] + "/shards" },
		"holds recipe.yaml":   func(o *Options) { o.Out = filepath.Dir(o.Recipe) },
		"not UTF-8":           func(o *Options) { o.Out += "/\xff" },
		"too many for 23":     func(o *Options) { o.Shards = 24 },
		"over the limit":      func(o *Options) { o.Shards = 100_000 },
		"cannot be negative":  func(o *Options) { o.Shards = -1 },
		"not both":            func(o *Options) { o.ShardBytes = 1 },
		"number of epochs":    func(o *Options) { o.Epochs = -1 },
	} {
		o := good
		change(&o)
		require.ErrorContains(t, refusal(t, o), want)
	}
}

func TestSeveralBucketsAreRefused(t *testing.T) {
	o := photoJob(t, "{version: 2, steps: [bucket: {sizes: [[4, 4], [2, 8]]}]}")
	require.ErrorContains(t, refusal(t, o), "the recipe's bucket step has several sizes")
}
