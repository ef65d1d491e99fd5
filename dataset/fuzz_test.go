package dataset

import (
	"bytes"
	"compress/gzip"
	"image"
	"image/png"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/format/npz"
)

func allocated() uint64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.TotalAlloc
}

// requireSound requires of small files an error or else consistent samples, for little memory.
func requireSound(t *testing.T, opts Options, path string) {
	t.Helper()
	before := allocated()
	defer func() { require.Less(t, allocated()-before, uint64(256<<20)) }()
	opts.CacheDir, opts.CacheBytes, opts.MaxFileBytes = t.TempDir(), 1<<20, 1<<20
	set, err := opts.Open(path)
	if err != nil {
		require.NotContains(t, err.Error(), "runtime error")
		return
	}
	defer func() { require.NoError(t, set.Close()) }()
	for i := range min(set.Len(), 8) {
		rec, err := readSample(t, set, i)
		require.NotEmpty(t, rec.Name)
		if err != nil {
			require.NotContains(t, err.Error(), "runtime error")
			continue
		}
		require.GreaterOrEqual(t, storedLabel(rec), noLabel)
		require.Contains(t, []int{0, len(rec.Boxes)}, len(rec.BoxLabels))
		if rec.Mask == nil {
			continue
		}
		if info, err := rec.Mask.Info(); err == nil && info.H <= 512 && info.W <= 512 {
			drawn(t, rec)
		}
	}
}

// fuzzFile puts any bytes in a tree under a name, and opens a path.
func fuzzFile(f *testing.F, tree fstest.MapFS, name, path string, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, data string, choosy bool) {
		opts := Options{FS: with(tree, name, data)}
		if choosy {
			opts.Labels = Labels{Classes: []string{"cat", "person", "brush", "1"}, Offset: 1}
			opts.Targets = &augment.Targets{Boxes: &augment.BoxTarget{}, Extras: []augment.Extra{{Name: "weight"}}}
		}
		requireSound(t, opts, path)
	})
}

func FuzzCOCO(f *testing.F) {
	fuzzFile(f, cocoTree, "annotations/instances_val2017.json", ".", cocoText, strings.Replace(cocoText, "[3, 1, 2]", `"312"`, 1))
}

func FuzzVOC(f *testing.F) {
	fuzzFile(f, vocTree, "Annotations/a.xml", ".", vocText("cat", "1"))
}

func FuzzList(f *testing.F) {
	fuzzFile(f, treeOf("a.jpg", "images/b.png"), "list.csv", "list.csv",
		"file,label,weight\na.jpg,cat,\"[1, 2]\"\n", "Pets\r\n\r\nid;class;split;mask\r\nb;1.0;train;a.jpg\r\n", "# x\na.jpg\t1e0\n", "a.jpg 3\n", "sep=|\na.jpg|1", "\xff\xfea\x00.\x00j\x00p\x00g\x00")
}

func FuzzYOLO(f *testing.F) {
	var picture bytes.Buffer
	require.NoError(f, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 9, 7))))
	f.Add("path: .\ntrain: images/train\nnames: {0: cat, 1: dog}", "1 0.5 0.5 0.25 1\n0 0.5 0 1 0 1 0.5 0.5 0.5")
	f.Add("train: [val.txt, images/train]\nnc: 5\nkpt_shape: [2, 2]", "4 0.5 0 1 0 1 0.5 0.5 0.5")
	f.Fuzz(func(t *testing.T, config, labels string) {
		requireSound(t, Options{FS: with(yoloTree, "data.yaml", config, "labels/train/a.TXT", labels, "images/train/a.JPG", picture.String())}, "data.yaml")
	})
}

func FuzzJSONLines(f *testing.F) {
	fuzzFile(f, treeOf("a.jpg", "b.jpg"), "metadata.jsonl", "metadata.jsonl",
		`{"file_name": "a.jpg", "label": "cat", "weight": [1, 2], "objects": {"bbox": [[4, 4, 8, 8]], "categories": ["brush"]}}`,
		`{"image": "a", "split": "train", "objects": [{"bbox": [4, 4, 8, 8], "label": 1}]}`+"\n"+`{"image": "b", "split": "val", "objects": []}`)
}

func FuzzLabelMe(f *testing.F) {
	fuzzFile(f, layout("a.jpg"), "a.json", ".", labelMeOf("cat"), strings.Replace(labelMeOf("cat"), "rectangle", "circle", 1),
		`{"shapes": [{"label": "cat", "group_id": 1, "points": [[1, 1], [9, 2], [4, 8.5]]}]}`, `{"flags": {"cat": true}, "shapes": []}`)
}

func FuzzDarknet(f *testing.F) {
	tree := layout("obj/a.jpg", "obj/a.txt", "1"+yoloBox, "obj.names", "cat\nbrush", "train.txt", "data/obj/a.jpg")
	fuzzFile(f, tree, "obj.data", "obj.data", "classes = 2\ntrain = data/train.txt\nnames = data/obj.names\nbackup = backup/", "classes=2 # two\nvalid=obj")
}

func FuzzTFDS(f *testing.F) {
	tree := layout("", "x-train.tfrecord-00000-of-00001", recordsFile(object{"photo": "a", "fine": 1, "things/bbox": []float32{0, 0, 1, 1}}), "fine.labels.txt", "ant\nbee")
	f.Add(`{"pythonClassName": "f.FeaturesDict", "featuresDict": {"features": {"photo": {"pythonClassName": "f.Image"}, "fine": {"pythonClassName": "f.ClassLabel"}}}}`,
		`{"fileFormat": "tfrecord", "supervisedKeys": {"tuple": {"items": [{"featureKey": "photo"}, {"featureKey": "fine"}]}}}`)
	f.Add(`{"type": "FeaturesDict", "content": {"photo": {"type": "Image"}, "things": {"type": "Sequence", "content": {"feature":
		{"type": "FeaturesDict", "content": {"bbox": {"type": "BBoxFeature"}}}}}}}`, `{"supervisedKeys": {"output": "fine"}}`)
	f.Fuzz(func(t *testing.T, features, info string) {
		requireSound(t, Options{FS: with(tree, "features.json", features, "dataset_info.json", info)}, ".")
	})
}

func FuzzZip(f *testing.F) {
	var sample bytes.Buffer
	require.NoError(f, npz.Write(&sample, []npz.Array{bytesArray("image", []int{1, 2}, 1, 2), bytesArray("label", nil, 1)}, ""))
	fuzzFile(f, treeOf(), "a.zip", "a.zip", zipped(f, treeOf("cat/a.jpg", "b.jpg")), zipped(f, vocTree), sample.String())
}

func FuzzShard(f *testing.F) {
	shard := tarOf(f, "a.jpg", "one", "a.cls", "1", "a.weight", "0.5")
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(shard))
	require.NoError(f, err)
	require.NoError(f, w.Close())
	seeds := []string{shard, packed.String()}
	for _, name := range []string{"plain", "gzip", "zlib"} {
		data, err := os.ReadFile("testdata/" + name + ".tfrecord")
		require.NoError(f, err)
		seeds = append(seeds, string(data))
	}
	fuzzFile(f, treeOf(), "shard", "shard", seeds...)
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"a{08..10}.jpg", "{a,d/g}*.jp[e-g]", "**/?.jpg", "d/**/**/*"} {
		f.Add(seed)
	}
	tree := treeOf("a08.jpg", "a09.jpg", "a10.jpg", "d/e/f.jpg", "d/g.jpg")
	f.Fuzz(func(t *testing.T, pattern string) {
		if names, _ := expandBraces(pattern); len(names) < 100 {
			requireSound(t, Options{FS: tree}, pattern)
		}
	})
}

// FuzzClasses requires that a list which is read, and saved plainly, reads the same again.
func FuzzClasses(f *testing.F) {
	f.Add("\ufeffa b\r\n\r\n é \r\n")
	f.Add("\xff\xfea\x00\n\x00\xe9\x00")
	f.Fuzz(func(t *testing.T, text string) {
		if names, err := (Options{}).ReadClasses(strings.NewReader(text)); err == nil {
			again, err := (Options{}).ReadClasses(strings.NewReader(strings.Join(names, "\n") + "\n"))
			require.NoError(t, err)
			require.Equal(t, names, again)
		}
	})
}
