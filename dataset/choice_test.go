package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
)

func conditions(t *testing.T, texts ...string) (all []Condition) {
	t.Helper()
	for _, text := range texts {
		c, err := ParseCondition(text)
		require.NoError(t, err)
		all = append(all, c)
	}
	return all
}

// sideOf returns the names of the records on one side of a holdout.
func sideOf(t *testing.T, records Slice, share float64, split string) (names []string) {
	t.Helper()
	set, err := Options{Split: split, Choice: Choice{Holdout: share}}.Adopt(t.Context(), records)
	require.NoError(t, err)
	for i := range set.Len() {
		rec, err := readSample(t, set, i)
		require.NoError(t, err)
		_, below, _ := strings.Cut(rec.Name, "/")
		names = append(names, below)
	}
	return names
}

func TestHoldoutsAreStratifiedAndStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		share, sizes := 0.05+0.9*random.Float64(), []int{1, 2, 3 + random.IntN(10), random.IntN(200)}
		var records, moved Slice
		var all []string
		for class, n := range sizes {
			for i := range n {
				name := fmt.Sprintf([]string{"%d/%d.jpg", "%d/clip%d/frame.jpg"}[i%2], class, i)
				label := augment.Const(class - 1) // the lone sample has none
				all, records = append(all, name), append(records, Record{Name: "here/" + name, Label: label})
				moved = append(moved, Record{Name: "elsewhere/" + name, Label: label})
			}
		}
		val := sideOf(t, records, share, "val")
		require.ElementsMatch(t, all, slices.Concat(val, sideOf(t, records, share, "")))
		for class, n := range sizes {
			held := len(where(val, func(name string) bool { return strings.HasPrefix(name, fmt.Sprint(class, "/")) }))
			require.Less(t, math.Abs(float64(held)-share*float64(n)), 1.0)
			require.Equal(t, n > 1, held > 0 && held < n)
		}

		random.Shuffle(len(moved), func(i, k int) { moved[i], moved[k] = moved[k], moved[i] })
		require.ElementsMatch(t, val, sideOf(t, moved, share, "validation"))

		after := sideOf(t, append(records, Record{Name: "here/3/new.jpg", Label: augment.Const(2)}), share, "val")
		crossed := where(all, func(name string) bool { return slices.Contains(val, name) != slices.Contains(after, name) })
		require.LessOrEqual(t, len(crossed), 1)

		twice := sideOf(t, slices.Concat(records, records), share, "val")
		require.Equal(t, slices.Concat(val, val), twice)
	}
}

// The files are those that sha256sum puts first. A model that was trained with one release is validated with the next.
func TestAHoldoutSurvivesMovingOneOfTwoSources(t *testing.T) {
	held := func(pattern, first, second string) (names []string) {
		var files []string
		for i := range 20 { // the two share most names
			files = append(files, fmt.Sprintf("%[1]s/%[3]s/%[4]d.jpg %[2]s/%[3]s/%[5]d.jpg", first, second, []string{"cat", "dog"}[i/10], i, i+1))
		}
		set, err := Options{FS: layout(strings.Join(files, " ")), Split: "val", Choice: Choice{Holdout: 0.33}}.Open(first+pattern, second+pattern)
		require.NoError(t, err)
		for i := range set.Len() {
			rec, err := readSample(t, set, i)
			require.NoError(t, err)
			names = append(names, strings.NewReplacer(first, "first", second, "second").Replace(rec.Name))
		}
		return names
	}
	for _, pattern := range []string{"", "/*/*.jpg"} { // two sources, and one
		want := held(pattern, "data/one", "data/two")
		assert.Len(t, want, 14)
		assert.Equal(t, want, held(pattern, "data/one", "disk/two"))
	}
	assert.Equal(t, held("", "data/one", "data/two"), held("", "z/renamed", "b/moved"))
}

func TestAHoldoutIsCutFromTheTrainingSplit(t *testing.T) {
	tree := layout("d/train/cat/1.jpg d/train/cat/2.jpg d/train/cat/3.jpg d/train/cat/4.jpg d/train/dog/5.jpg d/train/owl/6.jpg d/train/owl/7.jpg " +
		"d/val/ant/8.jpg d/val/cat/9.jpg")
	opts := Options{FS: tree, Split: "val", Choice: Choice{Holdout: 0.25}}
	assert.Equal(t, "1.jpg=0, 6.jpg=2", outcome(t, opts, "d"))
	set, err := opts.Open("d")
	require.NoError(t, err)
	assert.Equal(t, "2 samples read as class folders, split val of a holdout of 0.25, 3 classes (cat, dog, owl), with labels\n"+
		"passed over: the split val; 5 of the 7 samples", set.Describe().String())
	opts.Split = "train"
	assert.Equal(t, "2.jpg=0, 3.jpg=0, 4.jpg=0, 5.jpg=1, 7.jpg=2", outcome(t, opts, "d"))
	opts.Split = "test"
	assert.Contains(t, outcome(t, opts, "d"), "--holdout makes the splits train and val")
	assert.Contains(t, outcome(t, Options{FS: layout("a/1.jpg b/2.jpg"), Choice: opts.Choice}, "."), "no class has two samples")
	assert.Contains(t, outcome(t, Options{FS: tree, Choice: Choice{Holdout: 20}}, "d"), "between 0 and 1")
}

func TestRowsAreChosenByTheirCells(t *testing.T) {
	tree := layout("1.jpg 2.jpg 3.jpg 4.jpg pets/cat/5.jpg pets/dog/6.jpg",
		"a.csv", "file,label,fold,good\n1.jpg,cat,0,True\n2.jpg,dog,1.0,false\n3.jpg,owl,2,TRUE\n4.jpg,dog,1,true\n",
		"bare.csv", "file,kfold\n1.jpg,0\n2.jpg,1\n",
		"hot.csv", "file,cat,dog,fold\n1.jpg,1,0,0\n2.jpg,0,1,1\n",
		"parts.csv", "file,label,split\n1.jpg,0,train\n2.jpg,1,val\n3.jpg,1,test\n",
		"boxes.csv", "file,xmin,ymin,xmax,ymax,fold\n1.jpg,4,4,12,12,0\n1.jpg,4,4,12,12,1\n")
	for _, c := range [][3]string{
		{"a.csv", "fold=1", "2.jpg=1, 4.jpg=1"},
		{"a.csv", "Fold!=1", "1.jpg=0, 3.jpg=2"},
		{"a.csv", "fold=2,1 good=true", "3.jpg=2, 4.jpg=1"},
		{"a.csv", "label!=dog,cat", "3.jpg=2"},
		{"a.csv", "fold!=3", `error: --where: no sample's fold is "3": there are 3 values, such as ["0" "1" "2"]`},
		{"a.csv", "fold=0 good=0", "error: --where: no sample is chosen"},
		{"a.csv", "folds=0", `error: --where: a.csv: it has no column "folds", only ["file" "label" "fold" "good"]`},
		{"bare.csv", "kfold=1", "2.jpg"},
		{"hot.csv", "fold=1", "2.jpg=1"},
		{"hot.csv", "fold=0,1 dog=1", "2.jpg=1"},
		{"parts.csv", "split!=test", "1.jpg=0, 2.jpg=1"},
		{"boxes.csv", "fold=0", `error: boxes.csv: 1.jpg has rows whose fold is "0" and "1", but samples are chosen whole`},
		{"pets", "label=dog", "6.jpg=1"},
		{"pets", "label=0", "5.jpg=0"},
		{"pets", "fold=0", `error: --where: pets: read as class folders, it has no column "fold", nor any other`},
	} {
		assert.Equal(t, c[2], outcome(t, Options{FS: tree, Choice: Choice{Where: conditions(t, strings.Fields(c[1])...)}}, c[0]), c[1])
	}
	for _, text := range []string{"fold", "=1", "fold==1", "fold>=1"} {
		_, err := ParseCondition(text)
		assert.ErrorContains(t, err, "COLUMN=VALUES", text)
	}
}

func TestASelectionIsASourceOfItsOwn(t *testing.T) {
	shard := func(names ...string) string {
		var files []string
		for _, name := range names {
			files = append(files, name+".jpg", name)
		}
		return tarOf(t, files...)
	}
	opts := Options{FS: layout("", "0.tar", shard("a", "b"), "1.tar", shard("c"), "2.tar", shard("d", "e")), CacheDir: t.TempDir()}
	whole, err := opts.Open("*.tar")
	require.NoError(t, err)
	defer whole.Close()
	fingerprints := []string{whole.Describe().Fingerprint}
	for _, c := range []struct{ indexes, files []int }{{[]int{1, 3, 4}, []int{1, 2}}, {[]int{0, 3, 4}, []int{1, 2}}, {[]int{4, 0, 4}, nil}} {
		view, err := whole.selected(c.indexes)
		require.NoError(t, err)
		assert.Equal(t, c.files, view.Describe().Files)
		assert.NotContains(t, fingerprints, view.Describe().Fingerprint)
		fingerprints = append(fingerprints, view.Describe().Fingerprint)

		inner, err := view.selected([]int{1})
		require.NoError(t, err)
		rec, err := readSample(t, inner, 0)
		require.NoError(t, err)
		assert.Equal(t, "abcde"[c.indexes[1]], rec.Encoded[0])
	}
	for want, indexes := range map[string][]int{"has no sample 5": {5}, "has no sample -1": {0, -1}, "no sample is chosen": {}} {
		opts.Indexes = indexes
		assert.Contains(t, outcome(t, opts, "*.tar"), want)
	}
}

func TestShardsAreScannedOnce(t *testing.T) {
	tree := layout("",
		"a.tar", tarOf(t, "1.jpg", "one", "1.cls", "0", "1.json", `{"fold": 1}`, "2.jpg", "two", "2.cls", "1", "2.json", `{"fold": 2}`),
		"b.tfrecord", recordsFile(object{"image": "one", "label": 0, "fold": 1})+recordsFile(object{"image": "two", "label": 1, "fold": 2}))
	for _, name := range []string{"a.tar", "b.tfrecord"} {
		require.NoError(t, os.RemoveAll(cacheOf(t)))
		opts := Options{FS: tree, Choice: Choice{Where: conditions(t, "fold=2", "label=1")}}
		require.Equal(t, "two=1", outcome(t, opts, name))
		kept, _ := filepath.Glob(filepath.Join(cacheOf(t), "*.catalog"))
		require.Len(t, kept, 1)

		file := catalogFile{cacheOf(t), filepath.Base(kept[0])}
		var catalog Catalog
		require.True(t, file.load(&catalog))
		slices.Reverse(catalog.Labels)
		slices.Reverse(catalog.Columns["fold"])
		if cells := catalog.Columns["label"]; cells != nil {
			slices.Reverse(cells)
		}
		file.save(catalog)
		assert.Equal(t, "one=0", outcome(t, opts, name), "what was kept is used")

		require.NoError(t, os.Truncate(kept[0], 40))
		assert.Equal(t, "two=1", outcome(t, opts, name), "unless it is damaged")
	}
}

func TestShardsHoldOutTheSameSamplesInAnyOrder(t *testing.T) {
	var members, records []string
	for i := range 20 {
		members = append(members, fmt.Sprint(i))
		records = append(records, recordsFile(object{"image": fmt.Sprint(i), "label": i % 2}))
	}
	held := func(name string) []string {
		var files []string
		for _, key := range members {
			files = append(files, key+".jpg", key, key+".cls", fmt.Sprint(key[len(key)-1]%2))
		}
		tree := layout("", "a.tar", tarOf(t, files...), "a.tfrecord", strings.Join(records, ""))
		return strings.Split(outcome(t, Options{FS: tree, Split: "val", Choice: Choice{Holdout: 0.3}}, name), ", ")
	}
	for _, name := range []string{"a.tar", "a.tfrecord"} {
		before := held(name)
		assert.Len(t, where(before, func(sketch string) bool { return strings.HasSuffix(sketch, "=1") }), 3)
		assert.Len(t, before, 6)
		slices.Reverse(members)
		slices.Reverse(records)
		assert.ElementsMatch(t, before, held(name))
	}
}

func TestChoicesGiveWeights(t *testing.T) {
	tree := layout("a/cat/1.jpg a/cat/2.jpg a/cat/3.jpg a/dog/4.jpg b/dog/5.jpg b/owl/6.jpg b/owl/7.jpg",
		"w.csv", "file,label,w\na/cat/1.jpg,cat,1\na/cat/2.jpg,cat,3\na/dog/4.jpg,dog,4\nb/dog/5.jpg,,2\n",
		"n.csv", "file,label,w\na/cat/1.jpg,0,1\na/dog/4.jpg,1,\n")
	for _, c := range []struct {
		paths  string
		choice Choice
		want   any // the shares in twelfths, or an error
	}{
		{"a", Choice{Balance: true}, []float64{2, 2, 2, 6}},
		{"a", Choice{Balance: true, Indexes: []int{3, 0, 1}}, []float64{6, 3, 3}},
		{"a", Choice{Weights: []float64{1, 0, 2, 3}}, []float64{2, 0, 4, 6}},
		{"a b", Choice{Balance: true}, []float64{4. / 3, 4. / 3, 4. / 3, 2, 2, 2, 2}},
		{"a b", Choice{Mix: []float64{1, 3}}, []float64{0.75, 0.75, 0.75, 0.75, 3, 3, 3}},
		{"a b", Choice{Mix: []float64{1, 1}, Balance: true}, []float64{1, 1, 1, 3, 3, 1.5, 1.5}},
		{"a b", Choice{Mix: []float64{1, 2}, Indexes: []int{6, 0, 5}}, []float64{4, 4, 4}},
		{"w.csv", Choice{WeightColumn: "w"}, []float64{1.2, 3.6, 4.8, 2.4}},
		{"w.csv", Choice{Balance: true}, []float64{2.25, 2.25, 4.5, 3}},
		{"a", Choice{Weights: []float64{1}}, "Choice.Weights: there are 1 weights for 4 samples"},
		{"a b", Choice{Mix: []float64{1}}, "a weight for each source"},
		{"a b", Choice{Mix: []float64{1, 1}, Indexes: []int{0}}, "source 2 of 2 has no sample left"},
		{"a n.csv", Choice{Mix: []float64{1, 1}}, "n.csv only numbers its classes"},
		{"n.csv", Choice{WeightColumn: "w"}, `the weight of a/dog/4.jpg is ""`},
		{"a/cat", Choice{Balance: true}, "none has one"},
	} {
		set, err := Options{FS: tree, Choice: c.choice}.Open(strings.Fields(c.paths)...)
		if want, refused := c.want.(string); refused {
			require.ErrorContains(t, err, want)
			continue
		}
		require.NoError(t, err)
		shares, total := slices.Clone(set.Describe().Weights), 0.0
		for _, weight := range shares {
			total += weight
		}
		for i := range shares {
			shares[i] *= 12 / total
		}
		assert.InDeltaSlice(t, c.want, shares, 1e-9, "%s %+v", c.paths, c.choice)
	}
	for _, paths := range [][]string{{"a", "b"}, {"a/cat", "a/dog"}} { // the labels are those without a mix
		assert.Equal(t, outcome(t, Options{FS: tree}, paths...), outcome(t, Options{FS: tree, Choice: Choice{Mix: []float64{1, 2}}}, paths...))
	}
}

func TestJoinedSourcesKeepTheirWeights(t *testing.T) {
	weighed, err := Options{Choice: Choice{Weights: []float64{10, 30}}}.Adopt(t.Context(), make(Slice, 2))
	require.NoError(t, err)
	both, err := Concat(Labels{}, make(Slice, 1), weighed)
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 0.5, 1.5}, both.Describe().Weights)
}

func TestSeveralLabelsComeFromColumnsAndShards(t *testing.T) {
	tree := layout("1.jpg 2.jpg",
		"a.csv", "file,age,cat,dog,owl\n1.jpg,31,1,0,1\n2.jpg,7,0,0,0\n",
		"a.tar", tarOf(t, "1.jpg", "one", "1.cls", "0 2\n", "2.jpg", "two", "2.cls", "[1]"),
		"b.tfrecord", recordsFile(object{"image": "one", "label": []float32{2, 1}}))
	opts := Options{FS: tree, Targets: &augment.Targets{Extras: []augment.Extra{{Name: multiHot, Shape: []int{3}}}}}
	assert.Equal(t, "one [1 0 1], two [0 1 0]", outcome(t, opts, "a.tar"))
	assert.Equal(t, "one [0 1 1]", outcome(t, opts, "b.tfrecord"))
	opts.Fields = map[string]string{"label": "owl,dog,cat"}
	assert.Equal(t, "1.jpg [1 0 1], 2.jpg [0 0 0]", outcome(t, opts, "a.csv"))
	opts.Fields["label"] = "cat,age"
	assert.Contains(t, outcome(t, opts, "a.csv"), `its cells must be 0 or 1, but that of 1.jpg is "31"`)
}

func TestParquetIsChosenFrom(t *testing.T) {
	tree := parquetTree(t, "d.parquet=pyarrow 0.parquet=ab 1.parquet=cd")
	opts := Options{FS: tree, Choice: Choice{Where: conditions(t, "label!=0")}}
	assert.Equal(t, "a=1, c=2, d=1", parquetOutcome(t, opts, "d.parquet"))

	opts = Options{FS: tree, Split: "val", Choice: Choice{Holdout: 0.5}}
	held := parquetOutcome(t, opts, "d.parquet")
	assert.Contains(t, []string{"a=1", "d=1"}, held)
	for _, paths := range [][]string{{"0.parquet", "1.parquet"}, {"1.parquet", "0.parquet"}} {
		assert.Equal(t, held, strings.Fields(parquetOutcome(t, opts, paths...))[0], "the images' paths decide")
	}
}
