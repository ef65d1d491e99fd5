package dataset

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
)

var perBox = Choice{PerBox: true}

func openSet(t *testing.T, opts Options, paths ...string) *Set {
	t.Helper()
	opts.CacheDir = cacheOf(t)
	s, err := opts.Open(paths...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

// boxesOf words each sample of a set of boxes: its name, its label and its argument.
func boxesOf(t *testing.T, s *Set) (all []string) {
	t.Helper()
	for i := range s.Len() {
		rec, err := readSample(t, s, i)
		if err != nil {
			all = append(all, rec.Name+": "+err.Error())
			continue
		}
		require.Len(t, rec.Boxes, 1)
		require.True(t, rec.OneBox)
		all = append(all, fmt.Sprint(rec.Name, " ", storedLabel(rec), " ", rec.Args["box"]))
	}
	return all
}

var people = layout("a.png b.png c.png", "people.json", jsonOf(object{
	"images":     []object{{"id": 5, "file_name": "a.png", "width": side, "height": side}, {"id": 6, "file_name": "b.png"}, {"id": 7, "file_name": "c.png"}},
	"categories": []object{{"id": 90, "name": "doll"}, {"id": 1, "name": "person"}},
	"annotations": []object{
		{"id": 100, "image_id": 5, "category_id": 1, "bbox": []int{0, 0, 9, 9}, "iscrowd": 1, "keypoints": []int{1, 1, 2}},
		{"id": 101, "image_id": 5, "category_id": 90, "bbox": []int{1, 2, 3, 4}, "keypoints": []int{2, 3, 1}, "segmentation": [][]int{{1, 2, 3, 2, 3, 3, 1, 3}}},
		{"id": 102, "image_id": 5, "category_id": 1, "bbox": []int{4, 4, 0, 5}, "keypoints": []int{1, 1, 2}},
		{"id": 103, "image_id": 5, "category_id": 1, "bbox": []int{20, 4, 5, 5}, "keypoints": []int{1, 1, 2}},
		{"id": int64(1) << 40, "image_id": 5, "category_id": 1, "bbox": []int{5, 6, 7, 8}, "keypoints": []int{0, 0, 0}, "segmentation": [][]int{{5, 6, 6, 6, 6, 7, 5, 7}}},
		{"id": 105, "image_id": 7, "category_id": 1, "bbox": []int{2, 2, 2, 2}, "keypoints": []int{3, 3, 2}},
	},
}))

func TestEachBoxIsASample(t *testing.T) {
	s := openSet(t, Options{FS: people, Choice: perBox, Targets: new(augment.Targets)}, "people.json")
	assert.Equal(t, []string{"a.png#box1 1 [2 1 6 4]", "a.png#box4 0 [6 5 14 12]", "c.png#box0 0 [2 2 4 4]"}, boxesOf(t, s))
	assert.Equal(t, []string{"1 image without a box", "1 crowd", "2 boxes that are empty or outside their images"}, s.Describe().PassedOver)

	targets := &augment.Targets{Boxes: &augment.BoxTarget{MaskSize: 4}, Keypoints: &augment.KeypointTarget{Count: 1}, Mask: new(augment.MaskTarget)}
	pose := openSet(t, Options{FS: people, Choice: perBox, Targets: targets, Fields: map[string]string{"mask": "instances"}}, "people.json")
	require.Equal(t, 2, pose.Len())
	assert.Contains(t, pose.Describe().PassedOver, "1 box with no labelled keypoint")
	rec, err := readSample(t, pose, 0)
	require.NoError(t, err)
	assert.Equal(t, [][3]float32{{2.5, 3.5, 1}}, rec.Keypoints)
	assert.Equal(t, map[string]any{
		"image_id": []int64{5}, "annotation_id": []int64{101}, "category_id": []int64{90}, "iscrowd": []bool{false}, "area": []float32{12},
	}, rec.Extras)
	assert.Equal(t, []int64{1*side + 2, 1*side + 3, 2*side + 2, 2*side + 3}, runsOfBox(t, rec, 0))
	ids := drawn(t, rec)
	assert.Equal(t, []byte{1, 255, 0}, []byte{ids.Row(2)[1], ids.Row(6)[5], ids.Row(15)[15]})
	assert.Equal(t, 1, rec.Instances)
}

func runsOfBox(t *testing.T, rec Record, box int) []int64 {
	t.Helper()
	runs, err := rec.BoxMasks[box].Outline.AppendRuns(nil, raster.Size{H: side, W: side})
	require.NoError(t, err)
	return runs
}

func TestEveryFormatOfBoxesGivesASampleForEach(t *testing.T) {
	crowds := "image,xmin,ymin,xmax,ymax,class,iscrowd\na.png,0,0,9,9,cat,1\na.png,4,4,12,12,cat,0\n"
	for want, files := range map[string]fstest.MapFS{
		"images/a.png#box0 1": layout("images/a.png", "labels/a.txt", "1 0.5 0.5 0.5 0.5"),
		"a.png#box0 7":        layout("a.png", "a.xml", vocOf("cat")),
		"a.png#box0 0":        layout("a.png", "a.json", labelMeOf("cat")),
		"a.png#box1 0":        layout("a.png", "list.csv", crowds),
		"x.zip/a.png#box0 7":  with(treeOf(), "x.zip", zipped(t, layout("a.png", "a.xml", vocOf("cat")))),
		"a.tfrecord#0#box1 4": with(treeOf(), "a.tfrecord", recordsFile(object{
			"image/encoded": photo("a.png"), "objects/bbox": []float32{0, 0, 1, 1, 0.25, 0.25, 0.75, 0.75},
			"objects/label": []byte{3, 4}, "objects/is_crowd": []byte{1, 0},
		})),
	} {
		path := "."
		if strings.Contains(want, "zip") {
			path = "x.zip"
		}
		for range 2 { // a shard's boxes are then in the cache folder
			s := openSet(t, Options{FS: files, Choice: perBox, Targets: new(augment.Targets)}, path)
			assert.Equal(t, []string{want + " [4 4 12 12]"}, boxesOf(t, s))
		}
	}
	refuses(t, "Choice.PerBox makes a sample of each box, but read as", Options{FS: layout("cat/a.png dog/b.png"), Choice: perBox, Targets: new(augment.Targets)}, ".")
	refuses(t, "there is only 2 images without boxes", Options{FS: layout("cat/a.png dog/b.png"), Choice: perBox}, ".")
	refuses(t, `the extra "id" differs among the boxes`, Options{
		FS: layout("a.png", "list.csv", strings.ReplaceAll(crowds, "iscrowd", "id")), Choice: perBox, Targets: &augment.Targets{Extras: []augment.Extra{{Name: "id"}}},
	}, ".")
}

func TestBadAnnotationsAreBadSamplesOfBoxes(t *testing.T) {
	files := layout("images/a.png images/b.png", "labels/a.txt", "1 0.5 0.5 0.5 0.5", "labels/b.txt", "1 0.5 0.5 0.5 0.5\ncat")
	all := boxesOf(t, openSet(t, Options{FS: files, Choice: perBox}, "."))
	require.Len(t, all, 2)
	assert.Contains(t, all[1], "images/b.png: labels/b.txt: line 2")

	s, err := Options{Choice: perBox}.Adopt(t.Context(), Slice{{Boxes: [][4]float32{{5, 5, 1, 1}, {1, 1, 5, 5}}}})
	require.NoError(t, err)
	all = boxesOf(t, s)
	assert.Contains(t, all[0], "0#box0: its box, [5 5 1 1]: is inverted")
	assert.Equal(t, "0#box1 -1 [1 1 5 5]", all[1])
}

// crowded returns images that each have one box of the class 1 and several of the class 0.
func crowded(n int) (records Slice) {
	for i := range n {
		rec := Record{Name: fmt.Sprint("d/", i, ".png"), Args: augment.Args{"box": {9}}, BoxLabels: make([]int32, 2+i%3)}
		rec.Boxes, rec.BoxLabels[0] = slices.Repeat([][4]float32{{1, 1, 5, 5}}, len(rec.BoxLabels)), 1
		records = append(records, rec)
	}
	return records
}

func TestChoicesAmongBoxes(t *testing.T) {
	records := crowded(30)
	adopt := func(c Choice, split string) *Set {
		c.PerBox = true
		s, err := Options{Choice: c, Split: split}.Adopt(t.Context(), records)
		require.NoError(t, err)
		return s
	}
	boxes := 0
	for _, split := range []string{"train", "val"} {
		var images []string
		for _, box := range boxesOf(t, adopt(Choice{Holdout: 0.3}, split)) {
			images, boxes = append(images, box[len("d/"):strings.IndexByte(box, '#')]), boxes+1
		}
		assert.ElementsMatch(t, sideOf(t, records, 0.3, split), slices.Compact(images))
	}
	assert.Equal(t, 90, boxes)
	assert.Equal(t, 30, adopt(Choice{Where: conditions(t, "label=1")}, "").Len())
	assert.Equal(t, []string{"d/1.png#box2 0 [1 1 5 5]", "d/0.png#box0 1 [1 1 5 5]"}, boxesOf(t, adopt(Choice{Indexes: []int{4, 0}}, "")))
	assert.InDeltaSlice(t, []float64{1.5, 0.75}, adopt(Choice{Balance: true}, "").Describe().Weights[:2], 1e-9)
	assert.Equal(t, crowded(30), records, "the source's own records")

	before := adopt(Choice{}, "")
	records[3].BoxLabels[1] = 1
	assert.NotEqual(t, before.Describe().Fingerprint, adopt(Choice{}, "").Describe().Fingerprint)
	_, err := Options{Choice: Choice{Holdout: 0.5}}.Adopt(t.Context(), before)
	require.ErrorContains(t, err, "would part the boxes of an image")
}

func TestCategoryIDsFollowTheLabels(t *testing.T) {
	idsWith := func(labels Labels, files fstest.MapFS, paths ...string) []int64 {
		return openSet(t, Options{FS: files, Labels: labels}, paths...).Describe().CategoryIDs
	}
	assert.Equal(t, []int64{1, 90}, idsWith(Labels{}, people, "people.json"))
	assert.Equal(t, []int64{-1, 90, 1, -1}, idsWith(Labels{Classes: []string{"doll", "person", "cat"}, Offset: 1}, people, "people.json"))
	other := with(people, "other.json", strings.ReplaceAll(string(people["people.json"].Data), ":90", ":2"))
	assert.Nil(t, idsWith(Labels{}, other, "people.json", "other.json"))
}

func TestEachFormatOfOutlinesGivesBoxMasks(t *testing.T) {
	objects := image.NewGray(image.Rect(0, 0, side, side))
	for i := range 64 {
		objects.Pix[(4+i/8)*side+4+i%8] = 1
	}
	objects.Pix[0] = 255
	var square []int64
	for x := range int64(8) {
		square = append(square, (4+x)*side+4, (4+x)*side+12)
	}
	targets := &augment.Targets{Boxes: &augment.BoxTarget{MaskSize: 4}}
	for name, files := range map[string]fstest.MapFS{
		"YOLO":    layout("images/a.png", "labels/a.txt", "1 0.25 0.25 0.75 0.25 0.75 0.75 0.25 0.75"),
		"LabelMe": layout("a.png", "a.json", labelMeOf("cat")),
		"VOC": layout("JPEGImages/a.png JPEGImages/b.png", "Annotations/a.xml", vocOf("cat"), "Annotations/b.xml", vocOf("cat"),
			"SegmentationObject/a.png", encoded("a.png", objects)),
	} {
		records := recordsOf(t, Options{FS: files, Targets: targets}, ".")
		require.Len(t, records, 1, name)
		assert.Equal(t, square, runsOfBox(t, records[0], 0), name)
		assert.Nil(t, records[0].Mask, name)
	}
	refuses(t, "mask_size needs polygons", Options{FS: layout("images/a.png", "labels/a.txt", "1 0.5 0.5 0.5 0.5"), Targets: targets}, ".")
}
