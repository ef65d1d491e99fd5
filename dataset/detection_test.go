package dataset

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/raster"
)

const cocoText = `{"images": [{"id": 42, "file_name": "a.jpg", "width": 3, "height": 2}, {"id": 7, "file_name": "b.jpg", "width": 1, "height": 1}],
"categories": [{"id": 1, "name": "person"}, {"id": 90, "name": "brush"}],
"annotations": [{"image_id": 42, "category_id": 90, "bbox": [0, 0, 2, 2], "segmentation": [[0, 0, 2, 0, 2, 2, 0, 2]], "keypoints": [1, 1, 2]},
	{"image_id": 42, "category_id": 1, "bbox": [1, 1, 1, 1], "iscrowd": 1, "segmentation": {"size": [2, 3], "counts": [3, 1, 2]}}]}`

var cocoTree = with(treeOf("val2017/a.jpg", "val2017/b.jpg"),
	"annotations/instances_val2017.json", cocoText,
	"annotations/person_keypoints_val2017.json", strings.Replace(cocoText, "[1, 1, 2]", "[0, 1, 2]", 1))

func TestCOCO(t *testing.T) {
	for _, path := range []string{".", "annotations", "annotations/instances_val2017.json"} {
		records, classes, err := readAll(t, Options{FS: cocoTree}, path)
		require.NoError(t, err)
		assert.Equal(t, []string{"person", "brush"}, classes)
		assert.Equal(t, []byte{2, 2, 0, 2, 1, 0}, drawn(t, records[0]).Pix)
		assert.Equal(t, []byte{0}, drawn(t, records[1]).Pix)
		assert.Len(t, records[0].BoxMasks, 2)
		records[0].Mask, records[0].BoxMasks = nil, nil
		assert.Equal(t, Record{
			Name: "val2017/a.jpg", Encoded: []byte("val2017/a.jpg"), AnnotatedSize: raster.Size{H: 2, W: 3},
			Boxes: [][4]float32{{0, 0, 2, 2}, {1, 1, 1, 1}}, BoxFormat: augment.XYWH, BoxLabels: []int32{1, 0}, Keypoints: [][3]float32{{1.5, 1.5, 2}, {}},
			Extras: map[string]any{"image_id": []int64{42}, "iscrowd": []bool{false, true}, "area": []float32{4, 1}, "category_id": []int64{90, 1}},
		}, records[0])
	}
	rec := recordsOf(t, Options{FS: cocoTree, Targets: &augment.Targets{Boxes: &augment.BoxTarget{}, Keypoints: &augment.KeypointTarget{Count: 1}}}, ".")[0]
	assert.Equal(t, [3]float32{0.5, 1.5, 2}, rec.Keypoints[0])
	assert.Nil(t, rec.Mask)
	rec = recordsOf(t, Options{FS: cocoTree, Fields: map[string]string{"mask": "instances"}}, ".")[0]
	assert.Equal(t, []byte{1, 1, 0, 1, 2, 0}, drawn(t, rec).Pix)
	refuses(t, `"../../b.jpg" is outside`, Options{FS: with(cocoTree, "val2017/a.json", strings.Replace(cocoText, "b.jpg", "../../b.jpg", 1))}, "val2017")
	refuses(t, "give their folder with Options.Images", Options{FS: with(cocoTree, "x/a.json", cocoText)}, "x")
}

func TestDrawnMasksFollowTheClassList(t *testing.T) {
	labels := Labels{Classes: []string{"brush", "person"}, Offset: 1}
	rec := recordsOf(t, Options{FS: cocoTree, Labels: labels}, ".")[0]
	assert.Equal(t, []int32{1, 2}, rec.BoxLabels)
	assert.Equal(t, []byte{1, 1, 0, 1, 2, 0}, drawn(t, rec).Pix)

	labels = Labels{Classes: append(make([]string, 299), "brush", "person")}
	rec = recordsOf(t, Options{FS: cocoTree, Labels: labels}, ".")[0]
	want, err := raster.Wrap([]uint16{300, 300, 0, 300, 301, 0}, raster.Size{H: 2, W: 3}, 1)
	require.NoError(t, err)
	assert.Equal(t, want, drawn(t, rec))
	corner, err := raster.New(raster.Size{H: 1, W: 2}, 1, raster.Uint16)
	require.NoError(t, err)
	require.NoError(t, rec.Mask.Read(corner, image.Pt(1, 1)))
	assert.Equal(t, want.Pix[8:], corner.Pix)
}

var yoloTree = with(treeOf("images/train/a.JPG", "images/train/none.jpg", "images/val/b.jpg"),
	"labels/train/a.TXT", "\ufeff1 0.5 0.5 0.25 1\r\n\r\n0.0\t0,25 0,5 0,5 0,5 \r\n", "labels/val/b.txt", "", "val.txt", `.\images\val\b.jpg`)

func TestYOLO(t *testing.T) {
	for _, config := range []string{
		"path: ../datasets/pets\ntrain: images/train\nval: images/val\ntest:\nnames: {0: cat, '1': no}",
		"train: ['../images/train']\nvalid: val.txt\nnc: '2'\nnames: [cat, no]",
	} {
		opts := Options{FS: with(yoloTree, "data.yaml", config)}
		records, classes, err := readAll(t, opts, ".")
		require.NoError(t, err)
		assert.Equal(t, []string{"cat", "no"}, classes)
		assert.Equal(t, Record{
			Name: "images/train/a.JPG", Encoded: []byte("images/train/a.JPG"),
			Boxes: [][4]float32{{0.5, 0.5, 0.25, 1}, {0.25, 0.5, 0.5, 0.5}}, BoxLabels: []int32{1, 0}, BoxFormat: augment.CXCYWH, BoxesNormalized: true,
		}, records[0])
		assert.Empty(t, records[1].Boxes)
		assert.Equal(t, records, recordsOf(t, Options{FS: yoloTree}, "."))
		assert.Equal(t, records, recordsOf(t, Options{FS: yoloTree}, "images/train"))
		opts.Split = "val"
		assert.Equal(t, []string{"images/val/b.jpg -1"}, listingOf(t, opts, "data.yaml"))
	}
}

func TestYOLOFromAmongItsImages(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, layout("images/val/a.jpg", "labels/val/a.txt", "1"+yoloBox)))
	t.Chdir(filepath.Join(root, "images", "val"))
	assert.Equal(t, "a.jpg 1@", outcome(t, Options{}, "."))
}

func TestYOLOPolygonsAndKeypoints(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 2))))
	tree := with(treeOf(), "a.png", picture.String(), "a.txt", "4 0.5 0 1 0 1 0.5 0.5 0.5")
	rec := recordsOf(t, Options{FS: tree}, ".")[0]
	assert.Equal(t, [][4]float32{{0.75, 0.25, 0.5, 0.5}}, rec.Boxes)
	assert.Equal(t, []byte{0, 0, 5, 5, 0, 0, 0, 0}, drawn(t, rec).Pix)
	rec = recordsOf(t, Options{FS: with(tree, "pose.yml", "train: .\nnc: 5\nkpt_shape: [2, 2]")}, ".")[0]
	assert.Equal(t, [][3]float32{{1, 0.5, 1}, {0.5, 0.5, 1}}, rec.Keypoints)
}

func TestYOLONamesWhatIsWrong(t *testing.T) {
	const config, box = "train: images/train\nnames: [cat]", "0 0.5 0.5 0.1 0.1"
	for _, c := range [][3]string{
		{config, box + "\n0 320 240 10 10", "labels/train/a.TXT: line 2: 320 is out of range"},
		{config, box + " 0.9", "5 numbers after the class"},
		{config, "cat 0.5 0.5 0.1 0.1", `"cat" is not the number of a class`},
		{config, "1 0.5 0.5 0.1 0.1", "label 1 is not among the 1 classes"},
		{"train: images/train\nnc: 1", "1 0.5 0.5 0.1 0.1", "past the last of the 1"},
		{config + "\nnc: 2", box, "nc is 2, but there are 1 names"},
		{"train: images/train\nnames: {1: cat}", box, "names has no class 0"},
		{"train: /etc\nnames: [cat]", box, "Options.AllowOutside"},
		{"train: pictures\nnames: [cat]", box, "pictures is not in ."},
		{"train: other\nnames: [cat]", box, "no image has a label file, such as other/c.txt"},
	} {
		refuses(t, c[2], Options{FS: with(yoloTree, "data.yaml", c[0], "labels/train/a.TXT", c[1], "other/c.jpg", "")}, "data.yaml")
	}
}

func vocText(class, left string) string {
	return fmt.Sprintf(`<?xml version="1.0" encoding="ISO-8859-1"?><annotation><size><width>9</width><height>8</height></size>
<object><part><name>hand</name><bndbox><xmin>5</xmin></bndbox></part><name> %s </name><Difficult>1</Difficult>
<bndbox><xmin>%s</xmin><ymin>2.5</ymin><xmax>9</xmax><ymax>8</ymax></bndbox></object></annotation>`, class, left)
}

var vocTree = with(treeOf("JPEGImages/a.jpg", "JPEGImages/b.PNG", "SegmentationClass/a.png", "SegmentationObject/a.png"),
	"Annotations/a.xml", vocText("person", "1"), "Annotations/b.XML", vocText("cat", "1"), "Annotations/._a.xml", "")

func TestVOC(t *testing.T) {
	for _, path := range []string{".", "Annotations", "Annotations/a.xml"} {
		assert.Equal(t, Record{
			Name: "JPEGImages/a.jpg", Encoded: []byte("JPEGImages/a.jpg"), EncodedMask: []byte("SegmentationClass/a.png"),
			AnnotatedSize: raster.Size{H: 8, W: 9}, Boxes: [][4]float32{{0, 1.5, 9, 8}}, BoxLabels: []int32{14}, BoxFormat: augment.XYXY,
			Extras: map[string]any{"difficult": []bool{true}, "truncated": []bool{false}},
		}, recordsOf(t, Options{FS: vocTree}, path)[0])
	}
	segmented := recordsOf(t, Options{FS: vocTree, Targets: maskOnly, Fields: map[string]string{"mask": "instances"}}, ".")
	require.Len(t, segmented, 1)
	assert.Equal(t, "SegmentationObject/a.png", string(segmented[0].EncodedMask))

	split := with(vocTree, "ImageSets/Main/train.txt", "a\r\n", "ImageSets/Main/val.txt", "b\n\n", "ImageSets/Main/cat_val.txt", "b  1", "ImageSets/Main/up.txt", "../a")
	assert.Equal(t, []string{"JPEGImages/a.jpg -1"}, listingOf(t, Options{FS: split}, "."))
	assert.Equal(t, []string{"JPEGImages/b.PNG -1"}, listingOf(t, Options{FS: split, Split: "val"}, "."))
	assert.Equal(t, []string{"JPEGImages/b.PNG -1"}, listingOf(t, Options{FS: split}, "ImageSets/Main/cat_val.txt"))
	refuses(t, "is outside", Options{FS: split, Split: "up"}, ".")
	refuses(t, `Annotations/b.XML: object 0: its <xmin> is "1,5"`, Options{FS: with(vocTree, "Annotations/b.XML", vocText("cat", "1,5"))}, ".")
}

func TestVOCClasses(t *testing.T) {
	own := with(vocTree, "Annotations/b.XML", vocText("café", "1"))
	_, classes, err := readAll(t, Options{FS: own}, ".")
	require.NoError(t, err)
	assert.Equal(t, []string{"café", "person"}, classes)
	assert.Equal(t, []int32{2}, recordsOf(t, Options{FS: with(own, "classes.txt", "person\nx\ncafe\u0301")}, ".")[1].BoxLabels)
	assert.Equal(t, []int32{1}, recordsOf(t, Options{FS: vocTree, Labels: Labels{Classes: []string{"person", "cat"}}}, ".")[1].BoxLabels)
	refuses(t, `lacks "café"`, Options{FS: with(own, "classes.txt", "person")}, ".")
}

func TestASplitOfADataSetThatHasNone(t *testing.T) {
	tree := treeOf("voc/JPEGImages/a.jpg")
	tree["voc/Annotations/a.xml"] = &fstest.MapFile{Data: []byte("<annotation></annotation>")}
	_, err := Options{FS: tree, Split: "val"}.Open("voc")
	assert.ErrorContains(t, err, `it has no split "val"`)
}

func TestAFieldIsNeverIgnored(t *testing.T) {
	for format, tree := range map[string]fstest.MapFS{
		"COCO":   cocoTree,
		"YOLO":   with(treeOf("images/a.jpg"), "labels/a.txt", "0 0.5 0.5 1 1"),
		"VOC":    with(treeOf("JPEGImages/a.jpg"), "Annotations/a.xml", vocText("cat", "1")),
		"pairs":  treeOf("images/a.jpg", "masks/a.png"),
		"folder": treeOf("cat/a.jpg"),
	} {
		t.Run(format, func(t *testing.T) {
			_, err := Options{FS: tree}.Open(".")
			require.NoError(t, err)
			for _, field := range [][2]string{{"label", "species"}, {"boxes", "bbox"}} {
				refuses(t, fmt.Sprintf("no field %q to take the %s from", field[1], field[0]), Options{FS: tree, Fields: map[string]string{field[0]: field[1]}}, ".")
			}
		})
	}
	refuses(t, `no field "species"`, Options{FS: treeOf("a.jpg"), Fields: map[string]string{"label": "species"}}, "a.jpg")
}
