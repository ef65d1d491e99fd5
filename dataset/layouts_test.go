package dataset

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/fixpix/fixpix/augment"
)

// A layoutCase is a data set as someone stores it, and its right outcome. An error need only hold the wanted words.
type layoutCase struct {
	name  string
	tree  fstest.MapFS
	paths string // "." if empty
	opts  Options
	want  string
}

func (c layoutCase) check(t *testing.T) {
	t.Helper()
	if c.opts.FS = c.tree; c.paths == "" {
		c.paths = "."
	}
	got := outcome(t, c.opts, strings.Fields(c.paths)...)
	if words, isError := strings.CutPrefix(c.want, "error: "); isError && strings.HasPrefix(got, "error: ") {
		assert.Contains(t, got, words)
	} else {
		assert.Equal(t, c.want, got)
	}
}

func fields(pairs ...string) map[string]string {
	all := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		all[pairs[i]] = pairs[i+1]
	}
	return all
}

func TestLayouts(t *testing.T) {
	for _, c := range layoutCases(t) {
		t.Run(c.name, c.check)
	}
}

func layoutCases(t *testing.T) (all []layoutCase) {
	t.Helper()
	for _, cases := range [][]layoutCase{folderCases(t), maskCases(), listCases(), objectCases(), shardCases(t)} {
		all = append(all, cases...)
	}
	return all
}

var (
	plain     = Options{Targets: &augment.Targets{}}
	withBoxes = Options{Targets: boxesOnly}
	asSizes   = Options{Targets: &augment.Targets{Boxes: &augment.BoxTarget{InputFormat: augment.XYWH}}}
	corners   = &augment.Targets{Boxes: &augment.BoxTarget{InputFormat: augment.XYXY}}
	withMask  = Options{Targets: maskOnly}
	val       = Options{Split: "val"}
	valBoxes  = Options{Split: "val", Targets: boxesOnly}
)

func folderCases(t *testing.T) []layoutCase {
	t.Helper()
	pets := layout("train/cat/a.jpg train/dog/b.jpg train/fox/c.jpg val/cat/d.jpg val/fox/e.jpg")
	tiny := layout("train/n01/images/n01_0.JPEG train/n02/images/n02_0.JPEG val/images/val_0.JPEG val/images/val_1.JPEG test/images/test_0.JPEG",
		"train/n01/n01_boxes.txt", "n01_0.JPEG\t0\t3\t9\t9\n", "train/n02/n02_boxes.txt", "n02_0.JPEG\t0\t3\t9\t9\n", "wnids.txt", "n02\nn01\n",
		"words.txt", "n01\tgoldfish\n", "val/val_annotations.txt", "val_0.JPEG\tn02\t0\t3\t9\t9\nval_1.JPEG\tn02\t0\t3\t9\t9\n")
	zips := layout("", "train.zip", zipped(t, layout("cat/a.jpg dog/b.jpg fox/c.jpg")), "val.zip", zipped(t, layout("cat/d.jpg fox/e.jpg")))
	unnamed := layout("learn/cat/a.jpg learn/dog/b.jpg check/dog/c.jpg")
	return []layoutCase{
		{"val lacks a class", pets, "", val, "d.jpg=0, e.jpg=2"},
		{"val by its own path", pets, "val", plain, "d.jpg=0, e.jpg=2"},
		{"val and test have new classes", layout("train/cat/a.jpg val/bee/b.jpg test/ant/c.jpg test/bee/d.jpg"), "", Options{Split: "test"}, "c.jpg=2, d.jpg=1"},
		{"val spells a class otherwise", layout("train/cat/a.jpg val/Cat/b.jpg"), "", val, `error: "Cat" differs from "cat"`},
		{"val in a zip file", layout("", "a.zip", zipped(t, pets)), "a.zip", val, "d.jpg=0, e.jpg=2"},
		{"val's own zip file", zips, "val.zip", plain, "d.jpg=0, e.jpg=2"},
		{"a zip file for each split", zips, "", plain, "error: give the file that you mean"},
		{"one class in a zipped split", layout("", "a.zip", zipped(t, layout("train/cat/a.jpg train/dog/b.jpg val/dog/c.jpg"))), "a.zip", val, "c.jpg=1"},
		{"val beside train_mini", layout("train_mini/cat/a.jpg train_mini/dog/b.jpg val/dog/c.jpg"), "val", plain, "c.jpg=1"},
		{"val beside another data set", layout("zoo_train/cat/a.jpg zoo_train/dog/b.jpg val/dog/c.jpg"), "val", plain, "c.jpg=0"},
		{"twice wrapped, by its path", layout("seg_train/seg_train/sea/a.jpg seg_train/seg_train/sky/b.jpg seg_test/seg_test/sky/c.jpg"), "seg_test/seg_test", plain, "c.jpg=1"},
		{"unlabeled is a split", layout("train/cat/a.jpg train/dog/b.jpg val/cat/c.jpg unlabeled/d.jpg"), "", plain, "a.jpg=0, b.jpg=1"},
		{"training_set", layout("training_set/cats/a.jpg training_set/dogs/b.jpg test_set/cats/c.jpg single_prediction/d.jpg"), "", plain, "a.jpg=0, b.jpg=1"},
		{"twice wrapped", layout("seg_train/seg_train/sea/a.jpg seg_train/seg_train/street/b.jpg seg_test/seg_test/street/c.jpg seg_pred/seg_pred/d.jpg"),
			"", Options{Split: "test"}, "c.jpg=1"},
		{"cars_train", layout("cars_train/a.jpg cars_test/b.jpg"), "", plain, "a.jpg"},
		{"CycleGAN", layout("trainA/a.jpg trainB/b.jpg testA/c.jpg testB/d.jpg"), "", plain, "error: --split trainA"},
		{"CycleGAN's B", layout("trainA/a.jpg trainB/b.jpg testA/c.jpg testB/d.jpg"), "", Options{Split: "trainB"}, "b.jpg"},
		{"Market-1501", layout("bounding_box_train/a.jpg bounding_box_test/b.jpg query/c.jpg"), "", plain, "a.jpg"},
		{"splits of other names", unnamed, "", plain, "error: several hold a folder dog"},
		{"one of them", unnamed, "", Options{Split: "learn"}, "a.jpg=0, b.jpg=1"},
		{"or classes after all", unnamed, "", Options{Format: "classes"}, "c.jpg=0, a.jpg=1, b.jpg=1"},
		{"train beside another name", layout("train/cat/a.jpg train/dog/b.jpg other/dog/c.jpg"), "", plain, "a.jpg=0, b.jpg=1"},
		{"splits beside more images", layout("train/cat/a.jpg val/cat/b.jpg more/c.jpg"), "", plain, "error: unexplained: more/c.jpg"},
		{"splits in each class", layout("cat/train/a.jpg cat/test/b.jpg dog/train/c.jpg dog/test/d.jpg"), "", Options{Split: "test"}, "b.jpg=0, d.jpg=1"},
		{"MVTec", layout("nut/train/good/a.png nut/test/bent/b.png nut/ground_truth/bent/b_mask.png=1 pin/train/good/c.png pin/test/good/d.png"), "", plain, "error: "},
		{"test among classes", layout("cat/a.jpg dog/b.jpg test/c.jpg"), "", plain, "error: test is named as a split: give --format classes"},
		{"a class named train", layout("bus/a.jpg bullet_train/b.jpg test_tube/c.jpg train/d.jpg"), "", plain, "b.jpg=0, a.jpg=1, c.jpg=2, d.jpg=3"},
		{"a class named mask", layout("face/1.png mask/1.png no_mask/1.png"), "", plain, "1.png=0, 1.png=1, 1.png=2"},
		{"a class named valid", layout("invalid/a.jpg valid/b.jpg"), "", plain, "a.jpg=0, b.jpg=1"},
		{"one class", layout("cat/a.jpg"), "", plain, "a.jpg=0"},
		{"a wrapper", layout("flowers/rose/a.jpg flowers/tulip/b.jpg", "scripts/get.py", "print(1)"), "", plain, "a.jpg=0, b.jpg=1"},
		{"storage", layout("images_001/a.jpg images_002/b.jpg"), "", plain, "a.jpg, b.jpg"},
		{"storage of classes", layout("part1/cat/a.jpg part2/cat/b.jpg part2/dog/c.jpg"), "", plain, "error: hold a folder cat"},
		{"photos with notes and captions", layout("a.jpg b.png", "README.txt", "See a.jpg", "LICENSE", "Yours.", "get.sh", "true", "a.txt", "a cat, 2 dogs",
			"b.png.json", `{"title": "b.png"}`, "captions.csv", "image,caption\na.jpg,a cat", "features.npy", ""), "", plain, "a.jpg, b.png"},
		{"photos beside their archive", layout("cat/a.jpg dog/b.jpg", "all.tar", tarOf(t, "pets/cat/a.jpg", "a")), "", plain, "a.jpg=0, b.jpg=1"},
		{"photos for boxes", layout("a.jpg"), "", withBoxes, `error: declares the target "boxes"`},
		{"photos without boxes", layout("a.jpg"), "", Options{Targets: boxesOnly, Fields: fields("boxes", "")}, "a.jpg"},
		{"photos for masks", layout("cat/a.jpg dog/b.jpg"), "", withMask, `error: declares the target "mask"`},
		{"photos for an extra", layout("a.jpg"), "", Options{Targets: &augment.Targets{Extras: []augment.Extra{{Name: "age"}}}}, `error: the target "age"`},
		{"HEIC among photos", layout("a.jpg", "b.HEIC", "\x00\x00\x00\x18ftypheic"), "", plain, "error: HEIC files are not decoded"},
		{"a photo without an extension", layout("a.jpg", "b", photo("b")), "", plain, "error: unexplained: b (a picture"},
		{"arrays", layout("", "cat/a.npy", "a", "dog/b.npy", "b"), "", plain, "a.npy=0, b.npy=1"},
		{"Parquet beside a teaser", layout("assets/teaser.jpg", "data/train-00000-of-00001.parquet", "PAR1"), "", plain, "error: train-00000-of-00001.parquet: it is damaged"},
		{"Parquet alone", layout("", "a.parquet", "PAR1"), "a.parquet", plain, "error: a.parquet: it is damaged"},
		{"Oxford Flowers", layout("jpg/image_00001.jpg", "imagelabels.mat", "MATLAB"), "", plain, "error: imagelabels.mat"},
		{"ImageNet's ground truth", layout("val/a.JPEG", "ILSVRC2012_validation_ground_truth.txt", "490\n"), "", plain, "error: ground_truth.txt"},
		{"Tiny ImageNet's train", tiny, "", plain, "n01_0.JPEG=0, n02_0.JPEG=1"},
		{"Tiny ImageNet's val", tiny, "", val, "val_0.JPEG=1, val_1.JPEG=1"},
		{"GTSRB", layout("00000/a.jpg 00001/b.jpg", "00000/GT-00000.csv", "Filename;Width;Height;Roi.X1;ClassId\na.jpg;1;1;1;0"), "", plain, "a.jpg=0, b.jpg=1"},
		{"two data sets", layout("north/a.jpg south/b.jpg", "north/labels.csv", "a.jpg,cat", "south/labels.csv", "b.jpg,dog"), "", plain, "error: north/labels.csv (a list)"},
		{"a pattern of class folders' files", pets, "train/*/[ac].jpg", plain, "a.jpg=0, c.jpg=2"},
		{"class folders' files", pets, "train/fox/c.jpg train/dog/b.jpg", plain, "c.jpg=2, b.jpg=1"},
		{"a pattern of class folders", pets, "train/*", plain, "a.jpg=0, b.jpg=1, c.jpg=2"},
		{"a pattern of val's files", pets, "val/*/*.jpg", plain, "d.jpg=0, e.jpg=2"},
		{"a pattern over splits", pets, "**/*.jpg", plain, `error: matches the splits ["train" "val"]`},
		{"a pattern's split", pets, "**/*.jpg", val, "d.jpg=0, e.jpg=2"},
		{"files of two splits", pets, "train/cat/a.jpg val/fox/e.jpg", plain, "error: the images are of the splits"},
	}
}

func maskCases() []layoutCase {
	const city = "/town/town_01"
	cityscapes := layout("leftImg8bit/train"+city+"_leftImg8bit.png leftImg8bit/val/port/port_01_leftImg8bit.png gtFine/val/port/port_01_gtFine_labelIds.png=8 "+
		"gtFine/train"+city+"_gtFine_labelIds.png=7 gtFine/train"+city+"_gtFine_color.png gtFine/train"+city+"_gtFine_labelTrainIds.png=2",
		"gtFine/train"+city+"_gtFine_polygons.json", `{"objects": []}`)
	roboflow := layout("train/a.jpg train/a_mask.png=1 valid/b.jpg valid/b_mask.png=2", "train/_classes.csv", "Pixel Value, Class\n0, background\n1, door\n")
	binary := layout("images/a.jpg masks/a.png=255")
	target := func(mask augment.MaskTarget) Options { return Options{Targets: &augment.Targets{Mask: &mask}} }
	return []layoutCase{
		{"Cityscapes", cityscapes, "", withMask, "town_01_leftImg8bit.png mask[7]"},
		{"Cityscapes's val", cityscapes, "", val, "port_01_leftImg8bit.png mask[8]"},
		{"Cityscapes by its folders", cityscapes, "leftImg8bit", Options{Masks: "gtFine"}, "town_01_leftImg8bit.png mask[7]"},
		{"Cityscapes's training ids", cityscapes, "", Options{Fields: fields("mask", "labelTrainIds")}, "town_01_leftImg8bit.png mask[2]"},
		{"Roboflow's masks", roboflow, "", Options{}, "a.jpg mask[1]"},
		{"Roboflow's masks are no samples", roboflow, "", plain, "a.jpg"},
		{"Roboflow's masks by their folder", roboflow, "train", Options{Masks: "train"}, "a.jpg mask[1]"},
		{"masks in class folders", layout("benign/a.png benign/a_mask.png=1 malignant/b.png malignant/b_mask.png=1"), "", Options{Format: "masks"}, "a.png=0 mask[1], b.png=1 mask[1]"},
		{"a second mask", layout("a.png a_mask.png=1 a_mask_1.png=1"), "", Options{}, "error: unexplained: a_mask_1.png"},
		{"a PNG beside each JPEG", layout("a.jpg a.png=3"), "", Options{}, "a.jpg mask[3]"},
		{"a photo of a mask", layout("face.jpg face_mask.jpg"), "", Options{}, "face.jpg, face_mask.jpg"},
		{"DeepGlobe", layout("1_sat.jpg 1_mask.png=1"), "", Options{}, "1_sat.jpg mask[1]"},
		{"prefixes in one folder", layout("img_1.png mask_1.png=1"), "", Options{}, "img_1.png mask[1]"},
		{"photos with those prefixes", layout("img_1.png mask_1.png"), "", Options{}, "img_1.png, mask_1.png"},
		{"DUTS", layout("TR/TR-Image/a.jpg TR/TR-Mask/a.png=1 TE/TE-Image/b.jpg TE/TE-Mask/b.png=1"), "", plain, "error: unexplained: TE/TE-Mask/b.png"},
		{"LoveDA", layout("Urban/images_png/1.png Urban/masks_png/1.png=1 Rural/images_png/2.png Rural/masks_png/2.png=1"), "", plain, "error: unexplained: Rural/masks_png"},
		{"people with masks and without", layout("ann/with_mask/1.jpg ann/bare/1.jpg bob/2.jpg"), "", plain, "1.jpg=0, 1.jpg=0, 2.jpg=1"},
		{"BDD100K", layout("images/10k/train/a.jpg images/10k/val/b.jpg labels/sem_seg/masks/train/a.png=1 labels/sem_seg/masks/val/b.png=2"), "", val, "b.jpg mask[2]"},
		{"splits in each scene", layout("images/s1/train/a.jpg images/s1/val/b.jpg images/s2/train/c.jpg masks/s1/train/a.png=1"), "", withMask, "error: images/s1 holds the splits"},
		{"Datumaro's legend", layout("images/a.jpg masks/a.png=1", "dataset_meta.json", `{"labels": ["sky", "sea"]}`), "", withMask, "a.jpg mask[1]"},
		{"image and label", layout("image/0.png label/0.png=1"), "", Options{}, "0.png mask[1]"},
		{"CamVid", layout("train/a.png trainannot/a.png=1 val/b.png valannot/b.png=2"), "", val, "b.png mask[2]"},
		{"CamVid's other form", layout("train/a.png train_labels/a_L.png=1 test/b.png test_labels/b_L.png=2", "class_dict.csv", "name,r,g,b\nCar,64,0,128"), "", Options{}, "a.png mask[1]"},
		{"Carvana", layout("train/a.jpg train_masks/a_mask.png=1 test/b.jpg"), "", withMask, "a.jpg mask[1]"},
		{"ADE20K", layout("images/training/a.jpg annotations/training/a.png=4 images/validation/b.jpg annotations/validation/b.png=5"), "", val, "b.jpg mask[5]"},
		{"MMSegmentation", layout("img_dir/train/a.jpg ann_dir/train/a.png=4 img_dir/val/b.jpg ann_dir/val/b.png=5"), "", withMask, "a.jpg mask[4]"},
		{"masks in each split", layout("train/images/a.jpg train/masks/a.png=1 test/images/b.jpg test/masks/b.png=2"), "", withMask, "a.jpg mask[1]"},
		{"prefixes", layout("images/img_01.png masks/mask_01.png=1"), "", withMask, "img_01.png mask[1]"},
		{"masks by their looks", layout("photos/a.jpg truth/a.png=1"), "", Options{}, "a.jpg mask[1]"},
		{"masks of no usual name", layout("x/a.jpg y/a.png=1"), "", Options{}, "error: y seems to hold the masks of x"},
		{"which are named", layout("x/a.jpg y/a.png=1"), "x", Options{Masks: "y"}, "a.jpg mask[1]"},
		{"two folders of masks", layout("images/a.jpg masks/a.png=1 masks_fine/a.png=2"), "", withMask, "error: unexplained: masks_fine/a.png"},
		{"one of which is named", layout("images/a.jpg masks/a.png=1 masks_fine/a.png=2"), "", Options{Masks: "masks_fine"}, "a.jpg mask[2]"},
		{"a mask without an image", layout("images/a.jpg masks/a.png=1 masks/b.png=1"), "", withMask, "error: unexplained: masks/b.png"},
		{"masks in each class", layout("flu/images/a.png flu/masks/a.png=1 well/images/b.png well/masks/b.png=1"), "", plain, "error: unexplained: flu/masks/a.png"},
		{"depth", layout("rgb/a.jpg depth/a.png=9"), "", Options{Targets: &augment.Targets{Images: []augment.ImageTarget{{Name: "depth"}}}}, "a.jpg depth"},
		{"0 and 255", binary, "", withMask, "error: only 0 and 255, which is the id of padding"},
		{"with a threshold", binary, "", target(augment.MaskTarget{Threshold: augment.Const(128)}), "a.jpg mask[255]"},
		{"or another fill", binary, "", target(augment.MaskTarget{Fill: augment.Const(0)}), "a.jpg mask[255]"},
		{"a threshold too high", layout("images/a.jpg masks/a.png=1"), "", target(augment.MaskTarget{Threshold: augment.Const(128)}), "error: the greatest is 1"},
		{"one mask of only void", layout("images/a.jpg masks/a.png=255 images/b.jpg masks/b.png=1"), "", withMask, "a.jpg mask[255], b.jpg mask[1]"},
		{"JPEG masks", layout("images/a.jpg masks/a.jpg=255"), "", withMask, "error: a lossy jpeg file"},
	}
}

func listCases() []layoutCase {
	abc := func(files ...string) fstest.MapFS { return layout("a.jpg b.jpg c.jpg", files...) }
	column := func(name, train, test string) fstest.MapFS {
		return abc("labels.csv", "file,label,"+name+"\na.jpg,ant,"+train+"\nb.jpg,bee,"+train+"\nc.jpg,bee,"+test)
	}
	kaggle := layout("train_images/a.jpg train_images/b.jpg test_images/a.jpg", "train.csv", "image_id,label\na,3\nb,1", "sample_submission.csv", "image_id,label\na,0")
	numbered := layout("train/0/a.jpg train/10/b.jpg train/2/c.jpg test/d.jpg", "test.csv", "test/d.jpg,2")
	imagenette := layout("train/n1/a.jpg train/n2/b.jpg val/n2/c.jpg", "noisy.csv", "path,noisy_0,noisy_5,is_valid\ntrain/n1/a.jpg,n1,n2,False")
	several := abc("labels.csv", "image,labels\na.jpg,rust\nb.jpg,scab\nc.jpg,rust scab")
	hot := Options{Targets: &augment.Targets{Extras: []augment.Extra{{Name: multiHot, Shape: []int{2}}}}}
	gbk := layout("a.jpg b.jpg", "labels.csv", "a.jpg,\xc3\xa8\nb.jpg,\xb9\xb7")
	boxes := func(text string) fstest.MapFS { return layout("a.jpg b.jpg", "boxes.csv", text) }
	return []layoutCase{
		{"a split column", column("split", "train", "val"), "", val, "c.jpg=1"},
		{"set", column("set", "TRAIN", "TEST"), "", plain, "a.jpg=0, b.jpg=1"},
		{"Usage", column("Usage", "Training", "PublicTest"), "", Options{Split: "test"}, "c.jpg=1"},
		{"is_valid", column("is_valid", "False", "True"), "", val, "c.jpg=1"},
		{"is_training_image", column("is_training_image", "1", "0"), "", plain, "a.jpg=0, b.jpg=1"},
		{"splits in any column", column("stage", "train", "dev"), "", plain, "a.jpg=0, b.jpg=1"},
		{"splits as numbers", column("split", "0", "1"), "", plain, `error: only ["0" "1"]`},
		{"a named split column", column("fold", "0", "1"), "", Options{Split: "1", Fields: fields("split", "fold")}, "c.jpg=1"},
		{"no split column", column("set", "x", "y"), "", Options{Fields: fields("split", "")}, "a.jpg=0, b.jpg=1, c.jpg=1"},
		{"splits in the paths", layout("train/a.jpg test/b.jpg", "labels.csv", "train/a.jpg,ant\ntest/b.jpg,bee"), "", Options{Split: "test"}, "b.jpg=1"},
		{"a list for each split", layout("images/a.jpg images/b.jpg images/c.jpg", "train.csv", "a.jpg,ant\nb.jpg,bee", "val.csv", "c.jpg,bee"), "", val, "c.jpg=1"},
		{"val's own list", layout("images/a.jpg images/b.jpg images/c.jpg", "train.csv", "a.jpg,ant\nb.jpg,bee", "val.csv", "c.jpg,bee"), "val.csv", plain, "c.jpg=1"},
		{"val beside train_labels", abc("train_labels.csv", "a.jpg,ant\nb.jpg,bee", "val.csv", "c.jpg,bee"), "val.csv", plain, "c.jpg=1"},
		{"numbers beside numbered folders", numbered, "", Options{Split: "test"}, "error: where 10 has the label 1: list those folders with --classes"},
		{"which are listed", numbered, "", Options{Split: "test", Labels: Labels{Classes: []string{"0", "10", "2"}}}, "d.jpg=2"},
		{"Imagenette", imagenette, "", plain, "error: as class folders, give --format classes"},
		{"by its folders", imagenette, "", Options{Split: "val", Format: "classes"}, "c.jpg=1"},
		{"an export that failed", abc("labels.csv", ""), "", plain, "error: labels.csv (an empty file)"},
		{"JSON Lines below a comment", abc("metadata.jsonl", "// mine\n"+`{"file_name": "a.jpg", "label": 1}`), "", plain, "error: do not begin as JSON does"},
		{"a column of annotation files", layout("a.jpg", "a.txt", "a.jpg a.xml"), "a.txt", plain, `error: "a.xml", names a file`},
		{"a point for thousands", boxes("image;x1;y1;x2;y2\na.jpg;2,5;2;1.200;9\nb.jpg;1;1;2;2"), "", withBoxes, `error: line 2: "1.200", in a box`},
		{"an endless box", boxes("image,x1,y1,x2,y2\na.jpg,2,2,inf,9\nb.jpg,1,1,2,2"), "", withBoxes, `error: line 2: "inf", in a box`},
		{"Kaggle's train.csv", kaggle, "", plain, "a.jpg=3, b.jpg=1"},
		{"Kaggle's test images", kaggle, "", Options{Split: "test"}, "a.jpg"},
		{"Kaggle's labels.csv", layout("train/a.jpg test/b.jpg", "labels.csv", "id,breed\na,pug"), "", plain, "a.jpg=0"},
		{"only test has a list", layout("train/cat/a.jpg train/dog/b.jpg test/c.jpg", "test.csv", "filename\nc.jpg"), "", plain, "a.jpg=0, b.jpg=1"},
		{"HAM10000", layout("part_1/a.jpg part_2/b.png", "metadata.csv", "image_id,dx,age\na,nv,3\nb,mel,4"), "", Options{Fields: fields("label", "dx")}, "a.jpg=1, b.png=0"},
		{"images that a list lacks", abc("labels.csv", "a.jpg,1"), "", plain, "error: unexplained: b.jpg, c.jpg"},
		{"which do not matter to the list", abc("labels.csv", "a.jpg,1"), "labels.csv", plain, "a.jpg=1"},
		{"two lists", abc("mine.csv", "a.jpg,1", "yours.csv", "a.jpg,2"), "", plain, `error: any of ["mine.csv" "yours.csv"]`},
		{"a list that repeats the folders", layout("cat/a.jpg dog/b.jpg", "labels.csv", "dog/b.jpg,dog\ncat/a.jpg,cat"), "", plain, "a.jpg=0, b.jpg=1"},
		{"and their splits", layout("train/cat/a.jpg train/dog/b.jpg val/cat/c.jpg", "all.csv", "file,label,set\ntrain/dog/b.jpg,1,train\ntrain/cat/a.jpg,0,train\nval/cat/c.jpg,0,val"),
			"", plain, "a.jpg=0, b.jpg=1"},
		{"a list that knows better", layout("site1/a.jpg site2/b.jpg", "labels.csv", "site1/a.jpg,7\nsite2/b.jpg,7"), "", plain, "a.jpg=7, b.jpg=7"},
		{"a list of class folders' files", layout("cat/a.jpg dog/b.jpg fox/c.jpg", "some.txt", "fox/c.jpg\ncat/a.jpg"), "some.txt", plain, "c.jpg=2, a.jpg=0"},
		{"Food-101", layout("images/pie/1.jpg images/pie/2.jpg images/soup/3.jpg images/soup/4.jpg", "meta/train.txt", "pie/1\nsoup/3", "meta/test.txt", "pie/2\nsoup/4",
			"meta/classes.txt", "pie\nsoup"), "", Options{Split: "test"}, "2.jpg=0, 4.jpg=1"},
		{"CUB-200", layout("images/001.x/a.jpg images/002.y/b.jpg", "images.txt", "1 001.x/a.jpg\n2 002.y/b.jpg", "train_test_split.txt", "1 0\n2 1"), "", plain, "error: train_test_split.txt"},
		{"Oxford Pets", layout("images/Tabby_1.jpg images/collie_1.jpg", "annotations/trainval.txt", "#Image CLASS\nTabby_1 1 1 1\ncollie_1 2 2 1\n"),
			"annotations/trainval.txt", Options{Images: "images", Fields: fields("image", "1", "label", "2")}, "Tabby_1.jpg=1, collie_1.jpg=2"},
		{"MXNet's list", abc("a.lst", "2\t5\ta.jpg\n0\t5\tb.jpg\n1\t3\tc.jpg"), "", plain, "a.jpg=5, b.jpg=5, c.jpg=3"},
		{"a list of JFIF files", layout("a.jfif", "a.txt", "a.jfif 3"), "a.txt", plain, "a.jfif=3"},
		{"another machine's paths", layout("images/a.jpg", "a.csv", `C:\data\images\a.jpg,1`), "a.csv", plain, "a.jpg=1"},
		{"but not another split's", layout("test/a.jpg", "a.csv", "train/a.jpg,1"), "a.csv", plain, "error: are not in"},
		{"nor one file for two", layout("a.jpg", "x.csv", "cat/a.jpg,0\ndog/a.jpg,1"), "x.csv", plain, "error: cannot both be a.jpg"},
		{"Roboflow's classes", layout("train/a.jpg train/b.jpg", "train/_classes.csv", "filename, unripe, ripe\na.jpg, 0, 1\nb.jpg, 1, 0\n"), "", plain, "a.jpg=1, b.jpg=0"},
		{"two of them", layout("a.jpg", "_classes.csv", "filename, x, y\na.jpg, 1, 1"), "", plain, "error: declare the extra {name: multi_hot"},
		{"as several", layout("a.jpg", "_classes.csv", "filename, x, y\na.jpg, 1, 1"), "", hot, "a.jpg [1 1]"},
		{"several labels in a cell", several, "", plain, `error: "rust scab", is a list of other classes`},
		{"read as such", several, "", hot, "a.jpg [1 0], b.jpg [0 1], c.jpg [1 1]"},
		{"several labels in rows", layout("a.jpg", "a.csv", "a.jpg,x\na.jpg,y"), "a.csv", plain, "error: lines 1 and 2 give a.jpg the labels"},
		{"-1 and 1", abc("labels.csv", "a.jpg,1\nb.jpg,-1\nc.jpg,"), "", Options{Labels: Labels{Offset: 1}}, "error: label -1 could be no label"},
		{"no label and an offset", abc("labels.csv", "a.jpg,1\nb.jpg,0\nc.jpg,"), "", Options{Labels: Labels{Offset: 1}}, "a.jpg=2, b.jpg=1, c.jpg"},
		{"GBK", gbk, "", plain, "error: labels.csv: it is not UTF-8 text: save it as UTF-8, or name its encoding, as in --encoding"},
		{"which is named", gbk, "", Options{Encoding: "gbk", Labels: Labels{Classes: []string{"猫", "狗"}}}, "a.jpg=0, b.jpg=1"},
		{"UTF-16 without a mark", layout("a.jpg", "labels.csv", "a\x00.\x00j\x00p\x00g\x00,\x001\x00"), "", plain, "error: it is not UTF-8"},
		{"image and mask", layout("photos/a.jpg truth/a.png=1", "train.txt", "/photos/a.jpg /truth/a.png\n"), "", withMask, "a.jpg mask[1]"},
		{"names and a folder of masks", layout("images/1.jpg images/2.jpg masks/1.png=1 masks/2.png=2", "train.txt", "1", "val.txt", "2"), "", val, "2.jpg mask[2]"},
		{"a column of depth", layout("a.jpg d/a.png=9", "a.csv", "image,depth\na.jpg,d/a.png"), "a.csv",
			Options{Targets: &augment.Targets{Images: []augment.ImageTarget{{Name: "depth"}}}}, "a.jpg depth"},
		{"Hugging Face's objects", layout("train/a.jpg train/b.jpg", "train/metadata.jsonl",
			`{"file_name": "a.jpg", "label": 1, "objects": {"bbox": [[4, 4, 8, 8]], "categories": [0]}}`+"\n"+`{"file_name": "b.jpg", "label": 0, "objects": {"bbox": [], "categories": []}}`),
			"", asSizes, "a.jpg=1 0@, b.jpg=0"},
		{"as a list of objects", layout("a.jpg", "metadata.jsonl", `{"file_name": "a.jpg", "objects": [{"bbox": [4, 4, 8, 8], "label": "y"}, {"bbox": [0, 0, 1, 2], "label": "x"}]}`),
			"", asSizes, "a.jpg 1@ 0@0,0,1,2"},
		{"Hugging Face's captions", layout("cat/a.jpg dog/b.jpg", "metadata.csv", "file_name,text\ncat/a.jpg,A cat.\ndog/b.jpg,A dog."), "", plain, "a.jpg=0, b.jpg=1"},
		{"a row for each box", boxes("image,x1,y1,x2,y2,class\na.jpg,2,2,9,9,nut\nb.jpg,,,,,\na.jpg,4,4,12,12,bolt"), "", withBoxes, "a.jpg 1@2,2,9,9 0@, b.jpg"},
		{"TensorFlow's CSV", boxes("filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,16,16,nut,4,4,12,12\nb.jpg,16,16,bolt,4,4,12,12"), "", withBoxes, "a.jpg=1 1@, b.jpg=0 0@"},
		{"Open Images", boxes("ImageID,LabelName,XMin,XMax,YMin,YMax\na,/m/1,0.25,0.75,0.25,0.75\nb,/m/2,0,1,0,0.5"), "", withBoxes, "a.jpg=0 0@, b.jpg=1 1@0,0,16,8"},
		{"Global Wheat", boxes("image_id,width,height,bbox,source\na,16,16,\"[4.0, 4.0, 8.0, 8.0]\",x\nb,16,16,\"[4, 4, 8, 8]\",y"), "", asSizes, "a.jpg @, b.jpg @"},
		{"Make Sense", boxes("label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\nnut,4,4,8,8,a.jpg\nnut,4,4,8,8,b.jpg"), "", asSizes, "a.jpg=0 0@, b.jpg=0 0@"},
		{"corners or centres", boxes("image,x,y,w,h\na.jpg,0.5,0.5,0.5,0.5\nb.jpg,0.5,0.5,0.5,0.5"), "", withBoxes, "error: targets.boxes.input_format"},
		{"RetinaNet's CSV", boxes("a.jpg,4,4,12,12,nut\nb.jpg,4,4,12,12,nut"), "", withBoxes, "error: holds the boxes? Say so with --field boxes=NAME"},
		{"by its columns", boxes("a.jpg,4,4,12,12,nut\nb.jpg,4,4,12,12,nut"), "", Options{Targets: corners, Fields: fields("boxes", "2,3,4,5")}, "a.jpg=0 0@, b.jpg=0 0@"},
	}
}

func objectCases() []layoutCase {
	coco := layout("train2017/a.jpg val2017/b.jpg test2017/c.jpg",
		"annotations/instances_train2017.json", cocoOf("ant bee", "a.jpg", 0), "annotations/instances_val2017.json", cocoOf("bee", "b.jpg", 0),
		"annotations/captions_train2017.json", `{"images": [], "annotations": []}`, "annotations/image_info_test2017.json", `{"images": [{"id": 1, "file_name": "c.jpg"}]}`)
	yolo := func(labels string, files ...string) fstest.MapFS {
		return layout("images/train/a.jpg images/train/B.jpg", append([]string{"labels/train/a.txt", labels, "data.yaml", "train: images/train\nnames: [nut, bolt]"}, files...)...)
	}
	voc := layout("JPEGImages/a.jpg JPEGImages/b.jpg JPEGImages/c.jpg", "Annotations/a.xml", vocOf("glove"), "Annotations/b.xml", vocOf("vest"), "Annotations/c.xml", vocOf("vest"),
		"ImageSets/Main/train.txt", "a\nb", "ImageSets/Main/val.txt", "c", "ImageSets/Main/vest_val.txt", "c 1")
	vocWith := func(files ...string) fstest.MapFS {
		return layout("images/a.jpg images/b.jpg", append(files, "annotations/a.xml", vocOf("x"), "annotations/b.xml", vocOf("y"))...)
	}
	outlined := strings.Replace(cocoOf("nut bolt", "a.jpg", 1), `"annotations":[`, `"annotations":[{"image_id":0,"category_id":1,"bbox":[0,0,3,3],"segmentation":[[0,0,3,0,3,3]]},`, 1)
	return []layoutCase{
		{"COCO", coco, "", withBoxes, "a.jpg 0@"},
		{"COCO's val", coco, "", valBoxes, "b.jpg 1@"},
		{"COCO's val by its file", coco, "annotations/instances_val2017.json", withBoxes, "b.jpg 1@"},
		{"COCO's test", coco, "", Options{Split: "test"}, "c.jpg"},
		{"COCO's test for boxes", coco, "annotations/image_info_test2017.json", withBoxes, `error: declares the target "boxes"`},
		{"COCO for masks", coco, "", withMask, `error: declares the target "mask"`},
		{"COCO for keypoints", coco, "", Options{Targets: &augment.Targets{Boxes: boxesOnly.Boxes, Keypoints: &augment.KeypointTarget{Count: 17}}}, `error: the target "keypoints"`},
		{"an object without an outline", layout("a.jpg", "instances.json", outlined), "", withMask, "a.jpg 0@0,0,3,3 1@ mask[1 255]"},
		{"LVIS", layout("train2017/a.jpg val2017/b.jpg", "lvis_v1_val.json", strings.NewReplacer(`"file_name":"`, `"coco_url":"http://a.test/`).Replace(
			cocoOf("ant", "train2017/a.jpg", 0, "val2017/b.jpg", 0))), "lvis_v1_val.json", withBoxes, "a.jpg 0@, b.jpg 0@"},
		{"Label Studio's COCO", layout("images/0a-a.jpg", "result.json", cocoOf("nut", `..\..\tool\media\upload\4\0a-a.jpg`, 0)), "", withBoxes, "0a-a.jpg 0@"},
		{"Roboflow's COCO", layout("train/a.jpg valid/b.jpg", "train/_annotations.coco.json", cocoOf("ant bee", "a.jpg", 1), "valid/_annotations.coco.json", cocoOf("bee", "b.jpg", 0),
			"README.roboflow.txt", "1 2 3 4"), "", valBoxes, "b.jpg 1@"},
		{"CVAT's COCO", layout("images/default/a.jpg", "annotations/instances_default.json", cocoOf("nut", "a.jpg", 0)), "", withBoxes, "a.jpg 0@"},
		{"FiftyOne's COCO", layout("data/a.jpg", "labels.json", cocoOf("nut", "a.jpg", 0)), "", withBoxes, "a.jpg 0@"},
		{"COCO's file deep in its split", layout("train/images/a.jpg val/images/b.jpg", "train/annotations/instances.json", cocoOf("ant bee", "a.jpg", 0),
			"val/annotations/instances.json", cocoOf("bee", "b.jpg", 0)), "val/annotations/instances.json", withBoxes, "b.jpg 1@"},
		{"COCO in UTF-16 without a mark", layout("a.jpg", "a.json", strings.Join(strings.Split(cocoOf("nut", "a.jpg", 0), ""), "\x00")+"\x00"), "", plain, "error: save it as UTF-8"},
		{"COCO below a comment", layout("a.jpg", "instances.json", "// mine\n"+cocoOf("nut", "a.jpg", 0)), "", plain, "error: do not begin as JSON does"},
		{"COCO's splits in one folder", layout("images/a.jpg images/b.jpg", "train.json", cocoOf("nut", "a.jpg", 0), "test.json", cocoOf("nut", "b.jpg", 0)), "", withBoxes, "a.jpg 0@"},
		{"COCO's splits in one file", layout("train/a.jpg val/b.jpg", "all.json", cocoOf("nut", "train/a.jpg", 0, "val/b.jpg", 0)), "", withBoxes, "error: of the splits"},
		{"COCO and YOLO", layout("images/a.jpg", "labels/a.txt", "0"+yoloBox, "annotations/a.json", cocoOf("nut", "a.jpg", 0)), "", withBoxes, "error: --format coco or --format yolo"},
		{"YOLO's backgrounds", yolo("1" + yoloBox), "", withBoxes, "B.jpg, a.jpg 1@"},
		{"a row twice", yolo("1" + yoloBox + "1 0.50 0.5 0.5 0.5"), "", withBoxes, "B.jpg, a.jpg 1@"},
		{"keypoints without kpt_shape", yolo("0 0.5 0.5 1 1" + strings.Repeat(" 0.5 0.5 2", 4)), "", withBoxes, "error: keypoints need kpt_shape"},
		{"labels in another case", yolo("1"+yoloBox, "labels/train/b.txt", "0"+yoloBox), "data.yaml", withBoxes, "error: labels/train/b.txt for images/train/B.jpg"},
		{"labels with two extensions", yolo("1"+yoloBox, "labels/train/B.jpg.txt", "0"+yoloBox), "", withBoxes, "error: nearly named"},
		{"labels of no image", yolo("1"+yoloBox, "labels/train/z.txt", "0"+yoloBox), "", withBoxes, "error: labels/train/z.txt. Add their images"},
		{"YOLO for masks", yolo("1" + yoloBox), "", withMask, `error: declares the target "mask"`},
		{"CVAT's Darknet", layout("obj_train_data/a.jpg obj_valid_data/b.jpg", "obj_train_data/a.txt", "0"+yoloBox, "obj_valid_data/b.txt", "1"+yoloBox, "obj.names", "nut\nbolt\n",
			"obj.data", "classes = 2\ntrain = data/train.txt\nvalid = data/valid.txt\nnames = data/obj.names\nbackup = backup/", "train.txt", "data/obj_train_data/a.jpg\n",
			"valid.txt", "data/obj_valid_data/b.jpg"), "", valBoxes, "b.jpg 1@"},
		{"CVAT's Ultralytics", layout("images/train/a.jpg", "labels/train/a.txt", "0"+yoloBox, "data.yaml", "path: .\ntrain: train.txt\nnames: [nut]", "train.txt", "data/images/train/a.jpg"),
			"", withBoxes, "a.jpg 0@"},
		{"Roboflow's YOLO", layout("train/images/a.jpg valid/images/b.jpg", "train/labels/a.txt", "0"+yoloBox, "valid/labels/b.txt", "1"+yoloBox,
			"data.yaml", "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnames: [nut, bolt]\nroboflow: {version: 1}"), "", valBoxes, "b.jpg 1@"},
		{"Roboflow's Darknet", layout("train/a.jpg valid/b.jpg", "train/a.txt", "0"+yoloBox, "train/_darknet.labels", "nut\nbolt", "valid/b.txt", "0"+yoloBox, "valid/_darknet.labels", "bolt"),
			"", valBoxes, "b.jpg 1@"},
		{"Label Studio's YOLO", layout("images/a.jpg", "labels/a.txt", "1"+yoloBox, "classes.txt", "nut\nbolt", "notes.json", `{"categories": [{"id": 0, "name": "nut"}], "info": {}}`),
			"", withBoxes, "a.jpg 1@"},
		{"YOLO's splits of other names", layout("images/learn/a.jpg images/check/b.jpg", "labels/learn/a.txt", "0"+yoloBox), "", withBoxes, `error: ["check" "learn"] are splits`},
		{"YOLO's splits lie deeper", layout("images/100k/train/a.jpg images/100k/val/b.jpg", "labels/100k/train/a.txt", "0"+yoloBox), "", withBoxes, "a.jpg 0@"},
		{"YOLO's lists alone", layout("images/a.jpg images/b.jpg", "labels/a.txt", "0"+yoloBox, "labels/b.txt", "1"+yoloBox, "train.txt", "./images/a.jpg", "val.txt", "./images/b.jpg"),
			"", valBoxes, "b.jpg 1@"},
		{"YOLO's other images", layout("x/images/a.jpg y/images/b.jpg", "x/labels/a.txt", "0"+yoloBox, "y/labels/b.txt", "1"+yoloBox), "x",
			Options{Targets: boxesOnly, Images: "y/images", Format: "yolo"}, "b.jpg 1@"},
		{"another machine's training folder", yolo("1"+yoloBox, "data.yaml", "train: /yolo_training/set/images/train\nnc: 2"), "", withBoxes, "B.jpg, a.jpg 1@"},
		{"a class or a header", layout("images/a.jpg", "labels/a.txt", "1"+yoloBox, "classes.txt", "category\nprice"), "", withBoxes, "error: could be a header or a class"},
		{"YOLO's sequences", layout("images/seq1/a.jpg images/seq2/b.jpg", "labels/seq1/a.txt", "0"+yoloBox), "", withBoxes, "a.jpg 0@, b.jpg"},
		{"a split that the data file lacks", yolo("1"+yoloBox, "images/spare/c.jpg", ""), "", withBoxes, "error: unexplained: images/spare/c.jpg"},
		{"label files in class folders", layout("cat/a.jpg dog/b.jpg", "cat/a.txt", "0"+yoloBox), "", plain, "error: cat/a.txt (a label file)"},
		{"KITTI", layout("training/image_2/1.png", "training/label_2/1.txt", "Car 0.00 0 -1.5 4 4 12 12 1.6 1.6 3.6 -0.6 1.7 46.7 -1.5"), "", withBoxes, "error: label_2/1.txt (labels of a kind"},
		{"DOTA", layout("images/a.png", "labelTxt/a.txt", "gsd:0.1\n4 4 12 4 12 12 4 12 plane 0"), "", plain, "error: labelTxt/a.txt"},
		{"WIDER FACE", layout("WIDER_train/images/0--Parade/a.jpg", "wider_face_split/wider_face_train_bbx_gt.txt", "0--Parade/a.jpg\n1\n4 4 8 8 0 0 0 0 0 0"), "", withBoxes, "error: bbx_gt.txt"},
		{"VOC's val", voc, "", valBoxes, "c.jpg 1@"},
		{"VOC's val by its list", voc, "ImageSets/Main/val.txt", withBoxes, "c.jpg 1@"},
		{"VOC for masks", voc, "", withMask, `error: declares the target "mask"`},
		{"VOC's Helmet and helmet", layout("a.jpg b.jpg", "a.xml", vocOf("Helmet"), "b.xml", vocOf("helmet")), "", withBoxes, "error: only in case"},
		{"VOC with splits in its folders", layout("images/train/a.jpg images/val/b.jpg", "annotations/train/a.xml", vocOf("x"), "annotations/val/b.xml", vocOf("y")), "", valBoxes, "b.jpg 1@"},
		{"VOC's lists at its top", vocWith("train.txt", "a", "val.txt", "b"), "", valBoxes, "b.jpg 1@"},
		{"PaddleDetection", vocWith("train.txt", "./images/a.jpg ./annotations/a.xml", "valid.txt", "./images/b.jpg ./annotations/b.xml"), "", withBoxes, "a.jpg 0@"},
		{"VOCdevkit", layout("VOC2007/JPEGImages/a.jpg", "VOC2007/Annotations/a.xml", vocOf("cat")), "", withBoxes, "a.jpg 7@"},
		{"with two years", layout("VOC2007/JPEGImages/a.jpg VOC2012/JPEGImages/b.jpg", "VOC2007/Annotations/a.xml", vocOf("cat")), "", plain, "error: a.xml (Pascal VOC)"},
		{"VOC's masks alone", layout("JPEGImages/a.jpg SegmentationClass/a.png=3 SegmentationObject/a.png=1", "ImageSets/Segmentation/default.txt", "a", "labelmap.txt", "nut:128,0,0::"),
			"", withMask, "a.jpg mask[3]"},
		{"LabelMe", layout("a.jpg b.jpg", "a.json", labelMeOf("nut"), "b.json", labelMeOf("bolt")), "", Options{}, "a.jpg 1@ mask[2], b.jpg 0@ mask[1]"},
		{"with its labels.txt", layout("data/a.jpg", "data/a.json", labelMeOf("nut"), "data/labels.txt", "__ignore__\n_background_\nwasher\nnut"), "", withBoxes, "a.jpg 1@"},
		{"or one beside its folder", layout("data/a.jpg", "data/a.json", labelMeOf("nut"), "labels.txt", "__ignore__\n_background_\nwasher\nnut"), "", withBoxes, "a.jpg 1@"},
		{"LabelMe's size with a point", layout("a.jpg", "a.json", strings.ReplaceAll(labelMeOf("nut"), ":16", ":16.0")), "", withBoxes, "a.jpg 0@"},
		{"LabelMe's null", layout("a.jpg", "a.json", strings.Replace(labelMeOf("nut"), "12", "null", 1)), "", withBoxes, "error: a point is not an x and a y"},
		{"LabelMe's flags", layout("a.jpg", "a.json", `{"flags": {"cat": false, "dog": true}, "shapes": []}`), "", plain, "a.jpg=0"},
		{"LabelMe's lines", layout("a.jpg", "a.json", strings.Replace(labelMeOf("nut"), "rectangle", "line", 1)), "", withBoxes, `error: a.json: shape 0: it is a "line"`},
		{"an image that LabelMe has not seen", layout("a.jpg b.jpg", "a.json", labelMeOf("nut")), "", withBoxes, "error: unexplained: b.jpg"},
		{"CVAT's XML", layout("images/a.jpg", "annotations.xml", `<annotations><image name="a.jpg"/></annotations>`), "", Options{Targets: boxesOnly, Images: "images"}, "error: CVAT's XML"},
		{"Create ML", layout("a.jpg", "_annotations.createml.json", `[{"image": "a.jpg", "annotations": [{"label": "nut"}]}]`), "", plain, "error: createml.json"},
		{"VIA", layout("a.jpg", "via_region_data.json", `{"a.jpg1": {"filename": "a.jpg", "regions": []}}`), "", plain, "error: via_region_data.json (JSON annotations"},
		{"Supervisely", layout("ds/img/a.jpg", "ds/ann/a.jpg.json", `{"objects": []}`, "meta.json", `{"classes": []}`), "", plain, "error: a.jpg.json"},
	}
}

func shardCases(t *testing.T) []layoutCase {
	t.Helper()
	one := func(name string) string { return recordsFile(object{"image": name, "label": 1}) }
	const shard = ".tfrecord-00000-of-00001"
	box := []float32{0.25, 0.25, 0.75, 0.75}
	tfds := layout("", "3.0.1/x-train"+shard, one("a"), "3.0.1/x-train_extra"+shard, one("b"), "3.0.1/x-test"+shard, one("c"), "3.0.1/dataset_info.json", `{"name": "x"}`)
	pairs := layout("", "x-trainA"+shard, one("a"), "x-trainB"+shard, one("b"), "x-testA"+shard, one("c"))
	described := layout("", "x-train"+shard, recordsFile(object{"photo": "a", "coarse": 0, "fine": 1}), "fine.labels.txt", "ant\nbee",
		"dataset_info.json", `{"supervisedKeys": {"tuple": {"items": [{"featureKey": "photo"}, {"featureKey": "fine"}]}}}`,
		"features.json", `{"pythonClassName": "f.FeaturesDict", "featuresDict": {"features": {"photo": {"pythonClassName": "f.Image"},
			"coarse": {"pythonClassName": "f.ClassLabel"}, "fine": {"pythonClassName": "f.ClassLabel"}}}}`)
	twoKinds := layout("", "a.tfrecord", recordsFile(object{"image": "a", "objects/bbox": box, "objects/label": 1, "bobjects/bbox": box, "bobjects/label": 2}))
	tar := func(name string) string { return tarOf(t, name+".jpg", name, name+".cls", "1") }
	return []layoutCase{
		{"TFDS without its version", tfds, "", plain, "a=1"},
		{"TFDS's train_extra", tfds, "3.0.1", Options{Split: "train_extra"}, "b=1"},
		{"a pattern over TFDS's splits", tfds, "3.0.1/x-train*", plain, "error: matches the splits"},
		{"and its split", tfds, "3.0.1/*.tfrecord*", Options{Split: "test"}, "c=1"},
		{"trainA and trainB", pairs, "", plain, "error: --split trainA"},
		{"trainB", pairs, "", Options{Split: "trainB"}, "b=1"},
		{"a shard of another split", pairs, "x-testA" + shard, Options{Split: "train"}, `error: it has no split "train"`},
		{"TFDS's features", described, "", plain, "a=1"},
		{"a missing shard", layout("", "x-train.tfrecord-00000-of-00002", one("a")), "", plain, "error: only 1 of the 2 shards"},
		{"an empty shard", layout("", "train-00000-of-00002", "", "train-00001-of-00002", one("a")), "", plain, "a=1"},
		{"an empty shard in a pattern", layout("", "0.tar", tar("a"), "1.tar", ""), "*.tar", plain, "a=1"},
		{"boxes of faces", layout("", "a.tfrecord", recordsFile(object{"image": "a", "faces/bbox": box})), "", withBoxes, "a @"},
		{"boxes of no usual name", layout("", "a.tfrecord", recordsFile(object{"image": "a", "rects": box})), "", withBoxes, `error: which of ["image" "rects"] holds the boxes?`},
		{"the boxes' own labels", twoKinds, "", Options{Targets: boxesOnly, Fields: fields("boxes", "bobjects/bbox")}, "a 2@"},
		{"is_truncated", layout("", "a.tfrecord", recordsFile(object{"image": "a", "objects/bbox": box, "objects/is_truncated": 1})), "",
			Options{Targets: &augment.Targets{Boxes: &augment.BoxTarget{Extras: []augment.Extra{{Name: "truncated"}}}}}, "a @"},
		{"a label of no usual name", layout("", "a.tfrecord", recordsFile(object{"image": "a", "class_id": 1})), "", plain, `error: which of ["class_id"] holds the label?`},
		{"a label in JSON", layout("", "a.tar", tarOf(t, "a.jpg", "a", "a.json", `{"label": 1}`)), "", plain, `error: ["json/label"]`},
		{"a preview", layout("", "a.tar", tarOf(t, "__meta__/preview.jpg", "p", "a.jpg", "a")), "", plain, "a"},
		{"class folders in a tar file", layout("", "a.tar", tarOf(t, "cat/a.jpg", "a", "dog/b.jpg", "b")), "a.tar", plain, "error: unpack it"},
		{"img2dataset", layout("", "00000.tar", tar("a"), "00000.parquet", "PAR1", "00000_stats.json", `{"count": 1}`), "", plain, "a=1"},
		{"shards in split folders", layout("assets/teaser.jpg", "train/0.tar", tar("a"), "test/0.tar", tar("b")), "", plain, "a=1"},
		{"series of other names", layout("", "learn-000.tar", tar("a"), "check-000.tar", tar("b")), "", plain, `error: only ["check" "learn"]`},
		{"Kaggle's shards", layout("", "train00-2071.tfrec", one("a"), "train01-687.tfrec", one("b"), "test00-687.tfrec", one("c")), "", plain, "a=1, b=1"},
		{"shards beside images", layout("cat/a.jpg dog/b.jpg", "0.tar", tar("c")), "", plain, "error: unexplained"},
	}
}
