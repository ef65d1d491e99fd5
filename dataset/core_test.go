package dataset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/format/npz"
	"github.com/fixpix/fixpix/raster"
)

// treeOf returns files that hold their own names. A name that ends in a slash is a folder.
func treeOf(names ...string) fstest.MapFS {
	tree := fstest.MapFS{}
	for _, name := range names {
		if folder, ok := strings.CutSuffix(name, "/"); ok {
			tree[folder] = &fstest.MapFile{Mode: fs.ModeDir}
		} else {
			tree[name] = &fstest.MapFile{Data: []byte(name)}
		}
	}
	return tree
}

func readSample(t *testing.T, s Source, i int) (Record, error) {
	t.Helper()
	var rec Record
	rec.Reset()
	err := s.Read(t.Context(), i, &rec)
	return rec, err
}

// listingOf returns each sample's bytes and label.
func listingOf(t *testing.T, opts Options, paths ...string) (listing []string) {
	t.Helper()
	set, err := opts.Open(paths...)
	require.NoError(t, err)
	for i := range set.Len() {
		rec, err := readSample(t, set, i)
		require.NoError(t, err)
		listing = append(listing, fmt.Sprintf("%s %d", rec.Encoded, storedLabel(rec)))
	}
	require.NoError(t, set.Close())
	return listing
}

func TestFolderIsWalkedInOrderAndGivesClasses(t *testing.T) {
	tree := treeOf("d/dog/b.JPG", "d/dog/a.png", "d/dog/ab/deep.webp", "d/cat/1.JPEG", "d/cow/", "d/loose.gif", "d/z.jpg/x.bmp",
		"d/.DS_Store", "d/dog/._a.png", "d/.ipynb_checkpoints/a.png", "d/__MACOSX/dog/a.png", "d/cat/Thumbs.db", "d/README")
	want := []string{"d/cat/1.JPEG 0", "d/dog/a.png 2", "d/dog/ab/deep.webp 2", "d/dog/b.JPG 2", "d/loose.gif -1", "d/z.jpg/x.bmp 3"}
	for _, path := range []string{"d", "d/", "./d"} {
		assert.Equal(t, want, listingOf(t, Options{FS: tree}, path))
	}
	inside, err := fs.Sub(tree, "d")
	require.NoError(t, err)
	assert.Equal(t, want, listingOf(t, Options{FS: inside}, "."))
}

func TestFilesAndPatternsKeepTheirOrder(t *testing.T) {
	tree := treeOf("b.dat", "a.jpg", "._a.jpg", "c.jpg", "f/x.png", "f/notes/", "x[1].png", ".cache/y.png")
	assert.Equal(t, []string{"b.dat -1", "a.jpg -1", "c.jpg -1", "f/x.png -1", "x[1].png -1", "f/x.png -1", ".cache/y.png -1"},
		listingOf(t, Options{FS: tree}, "b.dat", "*.jpg", "f", "x[1].png", "*/*.png", ".cache/*"))
}

func TestLinkedFoldersAreFollowedWithoutLoops(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, treeOf("d/cat/a.jpg", "elsewhere/b.jpg")))
	link := func(name, target string) {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip("no symbolic links:", err)
		}
	}
	link("d/dog", "../elsewhere")
	link("d/cat/up", "..")
	link("d/again", ".")
	link("d/cat/c.jpg", "a.jpg")
	root := filepath.Join(dir, "d")
	assert.Equal(t, []string{"d/cat/a.jpg 0", "d/cat/a.jpg 0", "elsewhere/b.jpg 1"}, listingOf(t, Options{}, root))

	link("d/cat/0.jpg", "gone")
	set, err := Open(root)
	require.NoError(t, err)
	rec, err := readSample(t, set, 0)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.Equal(t, filepath.ToSlash(root)+"/cat/0.jpg", rec.Name)

	link("d/bird", "gone")
	_, err = Open(root)
	assert.ErrorContains(t, err, "bird cannot be followed")
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	tree := treeOf("empty/", "deep/"+strings.Repeat("x/", maxDepth)+"a.jpg")
	tree["pipe"] = &fstest.MapFile{Mode: fs.ModeNamedPipe}
	for path, want := range map[string]string{
		"missing": "missing: file does not exist",
		"empty":   "empty: the folder holds no images",
		"deep":    "more than 64 folders deep",
		"pipe":    "pipe: it is a pipe",
		"*.jpg":   "*.jpg: no file matches",
		"[":       "syntax error in pattern",
		"":        "path is empty",
	} {
		_, err := Options{FS: tree}.Open(path)
		require.ErrorContains(t, err, want)
	}
	_, err := Open()
	require.ErrorContains(t, err, "no source")
}

func TestReadRefusesALargeFileAndAMissingSample(t *testing.T) {
	set, err := Options{FS: treeOf("a.jpg"), MaxFileBytes: 4}.Open("a.jpg")
	require.NoError(t, err)
	_, err = readSample(t, set, 0)
	require.ErrorIs(t, err, decode.ErrLimit)
	for _, s := range []Source{set, make(Slice, 1)} {
		for _, i := range []int{-1, 1} {
			_, err = readSample(t, s, i)
			require.ErrorContains(t, err, fmt.Sprint("has no sample ", i))
		}
	}
}

func TestSliceKeepsItsBytesFromTheRecordsBuffer(t *testing.T) {
	s := Slice{{Encoded: []byte("first")}, {Encoded: []byte("other")}}
	rec, err := readSample(t, s, 0)
	require.NoError(t, err)
	rec.Reset()
	require.NoError(t, s.Read(t.Context(), 1, &rec))
	assert.Equal(t, "first other", fmt.Sprintf("%s %s", s[0].Encoded, rec.Encoded))
}

func TestFingerprintFollowsNamesAndLabelsButNotThePlace(t *testing.T) {
	tree := treeOf("a/cat/1.jpg", "a/dog/2.jpg", "moved/a/cat/1.jpg", "moved/a/dog/2.jpg", "b/cat/1.jpg", "b/dog/3.jpg", "c/cat/1.jpg", "c/cat/2.jpg", "c/dog/")
	of := func(path string, labels Labels) string {
		set, err := Options{FS: tree, Labels: labels}.Open(path)
		require.NoError(t, err)
		return set.Describe().Fingerprint
	}
	want := of("a", Labels{})
	assert.Equal(t, want, of("moved/a", Labels{}))
	assert.NotContains(t, []string{of("b", Labels{}), of("c", Labels{}), of("a", Labels{Offset: 1}), of("a", Labels{Classes: []string{"dog", "cat"}})}, want)
}

func TestClassesKeepTheTrainingSetsNumbers(t *testing.T) {
	tree := treeOf("train/ant/1.jpg", "train/bee/2.jpg", "train/caf\u00e9/3.jpg", "val/ant/4.jpg", "val/cafe\u0301/5.jpg")
	train, err := Options{FS: tree}.Open("train")
	require.NoError(t, err)
	want := []string{"val/ant/4.jpg 0", "val/cafe\u0301/5.jpg 2"}
	assert.Equal(t, want, listingOf(t, Options{FS: tree, Labels: Labels{Classes: train.Describe().Classes}}, "val"))
	assert.Equal(t, want, listingOf(t, Options{FS: tree}, "val", "train")[:2])

	for want, labels := range map[string]Labels{
		`unknown class "bee": did you mean "bees"`: {Classes: []string{"ant", "bees"}},
		`has "ant" twice`:                          {Classes: []string{"ant", "ant"}},
		"classes cannot be -1":                     {NumClasses: -1},
	} {
		_, err = Options{FS: tree, Labels: labels}.Open("train")
		assert.ErrorContains(t, err, want)
	}
}

// storedLabel returns a record's label as a batch holds it.
func storedLabel(rec Record) int {
	if label, ok := rec.Label.Constant(); ok {
		return label
	}
	return noLabel
}

func TestAnOmittedLabelIsNoClass(t *testing.T) {
	set, err := Concat(Labels{Offset: 1}, Slice{{}, {Label: augment.Const(0)}, {Label: augment.Var[int]("class")}})
	require.NoError(t, err)
	for i, want := range []augment.Arg[int]{{}, augment.Const(1)} {
		rec, err := readSample(t, set, i)
		require.NoError(t, err)
		assert.Equal(t, want, rec.Label)
	}
	_, err = readSample(t, set, 2)
	assert.ErrorContains(t, err, "must be a constant")
}

func TestLabelsAreOffsetAndBounded(t *testing.T) {
	for _, c := range []struct {
		labels       Labels
		stored, want int
		fault        string
	}{
		{Labels{NumClasses: 1000, Offset: -1}, 1000, 999, ""},
		{Labels{NumClasses: 1000, Offset: -1}, noLabel, noLabel, ""},
		{Labels{Classes: []string{"a", "b"}, Offset: 1}, 1, 2, ""},
		{Labels{NumClasses: 1000}, 1000, 0, "label 1000 is past the last of 1000 classes: check the label offset (Labels.Offset"},
		{Labels{Classes: []string{"a", "b"}}, 2, 0, "past the last of 2"},
		{Labels{Offset: -1}, 0, 0, "label 0 is negative with an offset of -1"},
	} {
		set, err := Concat(c.labels, Slice{}, Slice{{Label: augment.Const(c.stored)}})
		require.NoError(t, err)
		rec, err := readSample(t, set, 0)
		if c.fault != "" {
			require.ErrorContains(t, err, c.fault)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, c.want, storedLabel(rec))
	}
}

func TestBoxLabelsAreNumberedWithoutChangingTheSource(t *testing.T) {
	source := Slice{{BoxLabels: []int32{1, 3}}, {BoxLabels: []int32{1, 4}}}
	set, err := Concat(Labels{Offset: -1, NumClasses: 3}, source)
	require.NoError(t, err)
	rec, err := readSample(t, set, 0)
	require.NoError(t, err)
	assert.Equal(t, []int32{0, 2}, rec.BoxLabels)
	assert.Equal(t, []int32{1, 3}, source[0].BoxLabels)
	_, err = readSample(t, set, 1)
	assert.ErrorContains(t, err, "box 1: label 3 is past")
}

func TestClassListsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"a b\né", "\ufeffa b\r\n\r\n é \r\n", "a b\ré\r", "\ufeffa b\u200b\n\ufeffé\x1a", "# pets\nclass\na b\n#dog\né",
		"\xff\xfea\x00 \x00b\x00\r\x00\n\x00\xe9\x00", "\xfe\xff\x00a\x00 \x00b\x00\n\x00\xe9",
	} {
		names, err := Options{}.ReadClasses(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, []string{"a b", "é"}, names)
	}
	for text, want := range map[string]string{"\n \n": "empty", "ab\x00c": "not UTF-8", "a b\n\xe9": "not UTF-8", "name\ndate": "a header or a class"} {
		_, err := Options{}.ReadClasses(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func bytesArray(name string, shape []int, values ...byte) npz.Array {
	return npz.Array{Name: name, Type: npz.Uint8, Shape: shape, Data: values}
}

func readArrays(t *testing.T, arrays ...npz.Array) (Record, error) {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, npz.Write(&file, arrays, ""))
	set, err := Options{FS: fstest.MapFS{"sample.bin": {Data: file.Bytes()}}}.Open("sample.bin")
	if err != nil {
		return Record{}, err
	}
	return readSample(t, set, 0)
}

func TestNPZHoldsOneSample(t *testing.T) {
	picture := bytesArray("image", []int{1, 2}, 7, 8)
	rec, err := readArrays(t, picture, bytesArray("label", nil, 3), bytesArray("center", []int{2}, 4, 5))
	require.NoError(t, err)
	assert.Equal(t, &raster.Image{Pix: []byte{7, 8}, Size: raster.Size{H: 1, W: 2}, Channels: 1, DType: raster.Uint8, Stride: 2}, rec.Image)
	assert.Equal(t, 3, storedLabel(rec))
	assert.Equal(t, augment.Args{"center": {4, 5}}, rec.Args)

	rec, err = readArrays(t, picture, bytesArray("mask", []int{1, 2}, 0, 255), bytesArray("boxes", []int{1, 4}, 0, 0, 2, 1),
		bytesArray("box_labels", []int{1}, 9), bytesArray("keypoints", []int{1, 2, 3}, 1, 0, 2, 0, 0, 0), bytesArray("depth", []int{1, 2}, 7, 8),
		npz.Array{Name: "id", Type: npz.Int64, Data: binary.NativeEndian.AppendUint64(nil, 1<<60+1)})
	require.NoError(t, err)
	mask, err := raster.Wrap([]int32{0, 255}, raster.Size{H: 1, W: 2}, 1)
	require.NoError(t, err)
	assert.Equal(t, mask, rec.Mask)
	assert.Equal(t, [][4]float32{{0, 0, 2, 1}}, rec.Boxes)
	assert.Equal(t, []int32{9}, rec.BoxLabels)
	assert.Equal(t, [][3]float32{{1, 0, 2}, {}}, rec.Keypoints)
	assert.Equal(t, map[string]raster.Source{"depth": rec.Image}, rec.Images)
	assert.Equal(t, []int64{1<<60 + 1}, rec.Extras["id"])

	for want, arrays := range map[string][]npz.Array{
		`no array named "image", only ["arr_0"]`: {bytesArray("arr_0", []int{1, 1}, 0)},
		"its shape is [1 1 1 1]":                 {bytesArray("image", []int{1, 1, 1, 1}, 0)},
		"height and width must be":               {bytesArray("image", []int{0, 4})},
		"it holds int8":                          {{Name: "image", Type: npz.Type{Kind: 'i', Size: 1}, Shape: []int{1, 1}, Data: []byte{0}}},
		"not [boxes, 4]":                         {picture, bytesArray("boxes", []int{4, 1}, 0, 0, 1, 1)},
		"not [boxes, joints, 3]":                 {picture, bytesArray("keypoints", []int{1, 3, 2}, 0, 0, 1, 1, 0, 1)},
		"a mask is [height, width]":              {picture, bytesArray("mask", []int{1, 1, 3}, 0, 0, 0)},
		"a label is one number":                  {picture, bytesArray("label", []int{2}, 0, 1)},
		"is not a whole number":                  {picture, {Name: "label", Type: npz.Float32, Data: []byte{63, 63, 63, 63}}},
	} {
		_, err := readArrays(t, arrays...)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnArrayMayListManyCrops(t *testing.T) {
	zeros := func(name string, n int, shape ...int) npz.Array {
		return npz.Array{Name: name, Type: npz.Float32, Shape: shape, Data: make([]byte, 4*n)}
	}
	rec, err := readArrays(t, bytesArray("image", []int{1, 1}, 0),
		zeros("box", 1200, 300, 4), zeros("face", 3000, 300, 5, 2), zeros("affine", 1800, 300, 2, 3), zeros("depth", 1600, 40, 40))
	require.NoError(t, err)
	require.Equal(t, map[string][]int{"box": {300, 4}, "face": {300, 5, 2}, "affine": {300, 2, 3}}, rec.ArgShapes)
	require.Len(t, rec.Args["box"], 1200)
}
