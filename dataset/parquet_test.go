package dataset

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/raster"
)

// parquetTree returns a tree of fixtures, which are given as PATH=FIXTURE apart by spaces, and of other files.
func parquetTree(tb testing.TB, fixtures string, files ...string) fstest.MapFS {
	tb.Helper()
	for _, pair := range strings.Fields(fixtures) {
		name, fixture, _ := strings.Cut(pair, "=")
		data, err := os.ReadFile("testdata/parquet/" + fixture + filepath.Ext(name))
		require.NoError(tb, err)
		files = append(files, name, string(data))
	}
	return with(fstest.MapFS{}, files...)
}

// parquetOutcome is [outcome], with each sample named after the photo that has exactly its bytes.
func parquetOutcome(t *testing.T, opts Options, paths ...string) string {
	t.Helper()
	records, classes, err := readAll(t, opts, paths...)
	if err != nil {
		return "error: " + setting.Command.Message(err)
	}
	photos := map[string]string{}
	for name, file := range parquetTree(t, "a.png=a b.png=b c.png=c d.png=d") {
		photos[string(file.Data)] = stem(name)
	}
	for i := range records {
		records[i].Name = photos[string(records[i].Encoded)]
	}
	return strings.TrimSpace(sketches(t, records) + " " + strings.Join(classes, "/"))
}

const (
	configsCard = `---
configs:
- {config_name: big, data_files: [{split: train, path: big/*}, {split: validation, path: held/*}]}
- {config_name: small, data_files: small/*}
---`
	classesCard = "---\ndataset_info:\n  features:\n  - {name: label, dtype: {class_label: {names: {'0': x, '1': y, '2': z}}}}\n---"
)

func parquetCases(t *testing.T) []layoutCase {
	t.Helper()
	tree := func(fixtures string, files ...string) fstest.MapFS { return parquetTree(t, fixtures, files...) }
	one := func(fixture string) fstest.MapFS { return tree("x.parquet=" + fixture) }
	const (
		pets    = " fox/cat/dog"
		all     = "a=1, b=0, c=2, d=1"
		configs = "big/0.parquet=ab held/0.parquet=cd small/0.parquet=unlabelled"
		boxes   = "a 2@ 0@9,1,11,4 1@1,9,4,11, b" + pets
	)
	hub := tree("data/train-00000-of-00002-0a1b.parquet=ab data/train-00001-of-00002-cafe.parquet=cd data/test-00000-of-00001-77.parquet=unlabelled assets/teaser.png=a",
		"README.md", "# Pets", ".gitattributes", "*.parquet filter=lfs")
	named := tree("train-00000-of-00002.parquet=pandas_a train-00001-of-00002.parquet=pandas_bc val-00000-of-00001.parquet=pandas_a")
	inFolders := tree("train/0000.parquet=pandas_a train/0001.parquet=pandas_bc val/0000.parquet=pandas_a")
	asCorners := Options{Targets: &augment.Targets{Boxes: &augment.BoxTarget{InputFormat: augment.XYXY}}}
	asCentres := Options{Targets: &augment.Targets{Boxes: &augment.BoxTarget{InputFormat: augment.CXCYWH}}}
	several := Options{Fields: fields("label", "seen"), Targets: &augment.Targets{Extras: []augment.Extra{{Name: multiHot, Shape: []int{3}}}}}
	return []layoutCase{
		{"the Hub's names", hub, "", plain, all + pets},
		{"a test split", hub, "", Options{Split: "test"}, "d" + pets},
		{"no such split", hub, "", val, `error: no split "val", only ["test" "train"]`},
		{"a pattern", hub, "data/train-*", plain, all + pets},
		{"a pattern for several splits", hub, "data/*.parquet", plain, "error: it matches the splits"},
		{"one file", hub, "data/train-00001-of-00002-cafe.parquet", plain, "c=2, d=1" + pets},
		{"no extension", layout("", "x", string(one("ab")["x.parquet"].Data)), "x", plain, "a=1, b=0" + pets},
		{"a missing file", tree("train-00000-of-00002.parquet=ab"), "", plain, "error: only 1 of the 2 shards"},
		{"one split", tree("val-00000-of-00001.parquet=ab"), "", val, "a=1, b=0" + pets},
		{"one split, and not the wanted", tree("train-00000-of-00001.parquet=ab"), "", val, `error: no split "val"`},
		{"a split of another name", tree("train-0-of-1.parquet=ab hard_cases-0-of-1.parquet=cd"), "", Options{Split: "hard_cases"}, "c=2, d=1" + pets},
		{"converted", tree("default/train/0000.parquet=ab default/train/0001.parquet=cd default/test/0000.parquet=unlabelled"), "", plain, all + pets},
		{"a split's folder", inFolders, "val", val, "a=1 cat/dog/fox"},
		{"Spark's names", tree("part-00000-ab12-c000.snappy.parquet=ab part-00001-ab12-c000.snappy.parquet=cd", "_SUCCESS", ""), "", plain, all + pets},
		{"beside other photos", tree("x.parquet=ab more/c.png=c"), "", plain, "error: unexplained: more/c.png"},

		{"several configs", tree(configs, "README.md", configsCard), "", plain, `error: the configs ["big" "small"]: choose one and its split, as in --split big/train`},
		{"a config's split", tree(configs, "README.md", configsCard), "", Options{Split: "big/val"}, "c=2, d=1" + pets},
		{"a config's folder", tree(configs, "README.md", configsCard), "small", plain, "d" + pets},
		{"a default config", tree(configs, "README.md", strings.Replace(configsCard, "big,", "big, default: true,", 1)), "", val, "c=2, d=1" + pets},
		{"one config fetched", tree("small/0.parquet=ab", "README.md", configsCard), "", plain, "a=1, b=0" + pets},
		{"a file that the card lacks", tree("small/0.parquet=ab new/0.parquet=cd", "README.md", configsCard), "", plain, "error: new/0.parquet (Parquet)"},
		{"configs without a card", tree("big/train-0.parquet=ab small/train-0.parquet=cd"), "", plain, "error: give the file that you mean"},
		{"a broken card", tree("x.parquet=ab", "README.md", "---\nconfigs: [\n---"), "", plain, "error: README.md: yaml"},

		{"numbers", one("pyarrow"), "", plain, all},
		{"classes in the card", tree("data/train.parquet=pyarrow", "README.md", classesCard), "data/train.parquet", plain, all + " x/y/z"},
		{"the caller's classes", one("ab"), "", Options{Labels: Labels{Classes: []string{"cat", "dog", "fox"}}}, "a=0, b=2 cat/dog/fox"},
		{"files that disagree", tree("0.parquet=ab 1.parquet=renamed"), "", plain, "error: name their classes differently"},
		{"files with other columns", tree("0.parquet=ab 1.parquet=pairs"), "", plain, "error: 1.parquet has the columns"},
		{"splits that disagree", tree("train.parquet=ab val.parquet=renamed"), "", val, "c=2, d=1" + pets},
		{"names", named, "", plain, "a=1, b=0, c=2 cat/dog/fox"},
		{"val lacks a name", named, "", val, "a=1 cat/dog/fox"},
		{"val by its own path", named, "val-00000-of-00001.parquet", plain, "a=1 cat/dog/fox"},
		{"val by its path in a folder", inFolders, "val/0000.parquet", plain, "a=1 cat/dog/fox"},
		{"pandas's index", one("pandas_dac"), "", plain, "d=0, a=0, c=1 dog/fox"},
		{"val by a pattern", tree("train/0.parquet=pandas_a train/1.parquet=pandas_bc val/0.parquet=pandas_a val/1.parquet=pandas_a"), "val/*", plain, "a=1, a=1 cat/dog/fox"},
		{"a split column", one("pandas_split"), "", plain, "a=1, c"},
		{"its other split", tree("data/train-0-of-1.parquet=pandas_split"), "", val, "b=0, d=2"},
		{"the one ClassLabel", one("extras"), "", plain, "a=2, b=0" + pets},
		{"several labels", one("extras"), "", several, "a [1 0 1], b [0 0 0]" + pets},
		{"a null image", one("null"), "", plain, "error: its image is null"},

		{"paths", tree("x.parquet=paths images/a.png=a images/b.png=b"), "", plain, "a=1, b=0" + pets},
		{"metadata.parquet", tree("train/metadata.parquet=metadata train/a.png=a train/b.png=b"), "", plain, "a=1, b=0 cat/dog"},
		{"masks", one("masks"), "", withMask, "a mask[1], b mask[2]"},
		{"two images", one("pairs"), "", plain, `error: which of ["before" "after"] holds the image?`},
		{"a further image", one("pairs"), "", Options{Targets: &augment.Targets{Images: []augment.ImageTarget{{Name: "after"}}}}, "a after, b after"},
		{"files as labels", one("pairs"), "", Options{Fields: fields("image", "before", "label", "after")}, "error: the column after holds files"},
		{"no mask", one("ab"), "", withMask, `error: declares the target "mask", but read as Parquet, the source has none: which of ["image" "label"]`},
		{"no boxes", one("ab"), "", withBoxes, `error: declares the target "boxes"`},
		{"no extra", one("ab"), "", Options{Targets: &augment.Targets{Extras: []augment.Extra{{Name: "age"}}}}, `error: declares the target "age"`},
		{"a folder of masks", one("ab"), "", Options{Masks: "."}, "error: it holds its own pictures"},

		{"a structure of lists", one("sizes"), "", withBoxes, boxes},
		{"a list of structures", one("listed"), "", withBoxes, boxes},
		{"boxes in doubt", one("doubtful"), "", withBoxes, "error: objects.bbox fit several formats: say which with targets.boxes.input_format"},
		{"maybe centres", one("centres"), "", withBoxes, "error: input_format in the recipe, as xywh or cxcywh"},
		{"whatever their areas", one("centres_by_area"), "", withBoxes, "error: input_format in the recipe, as xywh or cxcywh"},
		{"or in four columns", one("sides"), "", withBoxes, "error: x, y, w, h fit several formats"},
		{"the recipe says centres", one("centres"), "", asCentres, "a 2@5,5,13,13 0@8,7.5,10,10.5, b" + pets},
		{"and not wanted", one("doubtful"), "", plain, "a, b"},
		{"the recipe says", one("doubtful"), "", asCorners, "a 2@4,4,8,8 0@1,1,2,3, b" + pets},
		{"areas say corners, but not which way round", one("corners_by_area"), "", withBoxes, "error: as xyxy, yxyx"},
		{"areas say sizes", one("sizes_by_area"), "", withBoxes, "a 2@1,1,9,9 0@1,1,3,4, b" + pets},
	}
}

func TestParquetLayouts(t *testing.T) {
	for _, c := range parquetCases(t) {
		t.Run(c.name, func(t *testing.T) {
			if c.opts.FS = c.tree; c.paths == "" {
				c.paths = "."
			}
			got := parquetOutcome(t, c.opts, c.paths)
			if words, isError := strings.CutPrefix(c.want, "error: "); isError && strings.HasPrefix(got, "error: ") {
				assert.Contains(t, got, words)
			} else {
				assert.Equal(t, c.want, got)
			}
		})
	}
}

func TestParquetExtras(t *testing.T) {
	records, _, err := readAll(t, Options{Targets: &augment.Targets{Extras: []augment.Extra{
		{Name: caption, DType: raster.Text}, {Name: "tags", DType: raster.Text, Shape: []int{2}}, {Name: "tokens", Shape: []int{4}}, {Name: "weight"},
	}}}, "testdata/parquet/extras.parquet")
	require.NoError(t, err)
	assert.Equal(t, map[string]any{
		caption: "a dog, " + strings.Repeat("very ", 200) + "small", "tags": []string{"big", "red"}, "tokens": []int64{5, 6, 7}, "weight": []float64{float64(float32(0.1))},
	}, records[0].Extras)
	assert.Equal(t, map[string]any{caption: "", "tags": []string{}, "tokens": []int64{8}, "weight": []int64{2}}, records[1].Extras)
	assert.Equal(t, "testdata/parquet/extras.parquet#1", records[1].Name)
}

func TestParquetInTheHubsCache(t *testing.T) {
	root := t.TempDir()
	tree := parquetTree(t, "data/train-00000-of-00001.parquet=pyarrow", "README.md", classesCard)
	require.NoError(t, os.CopyFS(root, layout("", "refs/main", "0a1b", "snapshots/0a1b/data/.keep", "",
		"blobs/f00d", string(tree["data/train-00000-of-00001.parquet"].Data), "blobs/beef", classesCard)))
	for link, blob := range map[string]string{"data/train-00000-of-00001.parquet": "../../../blobs/f00d", "README.md": "../../blobs/beef"} {
		if err := os.Symlink(blob, filepath.Join(root, "snapshots/0a1b", link)); err != nil {
			t.Skip(err)
		}
	}
	for _, path := range []string{root, filepath.Join(root, "snapshots/0a1b")} {
		assert.Equal(t, "a=1, b=0, c=2, d=1 x/y/z", parquetOutcome(t, plain, path))
	}
}

func TestParquetsDescription(t *testing.T) {
	describe := func(fixtures string, opts Options) Description {
		opts.FS = parquetTree(t, fixtures)
		set, err := opts.Open(".")
		require.NoError(t, err)
		require.NoError(t, set.Close())
		return set.Describe()
	}
	d := describe("train-0.parquet=pyarrow train-1.parquet=pyarrow val.parquet=pyarrow", plain)
	assert.Equal(t, "8 samples read as Parquet, split train, with labels\npassed over: the split val", d.String())
	assert.Equal(t, []int{3, 1, 3, 1}, d.Files)
	assert.Equal(t, describe("x.parquet=ab", plain).Fingerprint, describe("moved/y.parquet=ab", plain).Fingerprint)
	assert.NotEqual(t, describe("x.parquet=ab", plain).Fingerprint, describe("x.parquet=cd", plain).Fingerprint)
	assert.NotEqual(t, describe("x.parquet=pandas_split", plain).Fingerprint, describe("x.parquet=pandas_split", val).Fingerprint)
}

// An outageFS fails to read at an offset while it is down.
type outageFS struct {
	fstest.MapFS
	down *atomic.Bool
}

type outageFile struct {
	seekable
	down *atomic.Bool
}

type seekable interface {
	fs.File
	ReadAt(p []byte, offset int64) (int, error)
}

func (o outageFS) Open(name string) (fs.File, error) {
	f, err := o.MapFS.Open(name)
	if file, ok := f.(seekable); ok {
		return outageFile{file, o.down}, nil
	}
	return f, err
}

func (f outageFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.down.Load() {
		return 0, errors.New("503")
	}
	return f.seekable.ReadAt(p, offset)
}

func TestAnOutageIsNoBadParquetSample(t *testing.T) {
	files := outageFS{parquetTree(t, "x.parquet=pyarrow"), new(atomic.Bool)}
	set, err := Options{FS: files}.Open(".")
	require.NoError(t, err)
	defer set.Close()
	files.down.Store(true)
	_, err = readSample(t, set, 1)
	require.ErrorIs(t, err, ErrStorage)
	require.NotErrorIs(t, err, ErrBadSample)
	_, err = Options{FS: files}.Open(".")
	require.ErrorIs(t, err, ErrStorage)
	files.down.Store(false)
	_, err = readSample(t, set, 1)
	assert.NoError(t, err)
}

func FuzzParquet(f *testing.F) {
	for _, fixture := range strings.Fields("ab extras listed masks paths pandas_split pyarrow corners_by_area") {
		f.Add(parquetTree(f, "x.parquet="+fixture)["x.parquet"].Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := Options{FS: layout("", "x.parquet", string(data))}.Open("x.parquet")
		errs := []error{err}
		if err == nil {
			for _, i := range spread(set.Len(), maxSniffed) {
				_, err := readSample(t, set, i)
				errs = append(errs, err)
			}
			require.NoError(t, set.Close())
		}
		assert.False(t, slices.ContainsFunc(errs, func(err error) bool { return err != nil && strings.Contains(err.Error(), "panic") }), errs)
	})
}
