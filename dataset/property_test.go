package dataset

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/property"
)

// An item is a sample of a made-up data set: a picture, and the class of it or of its one object.
type item struct {
	name  string
	class int
}

var kinds = []string{"ant", "bee", "cow", "train"}

// A writer stores one split of a data set in a format, as names and contents in turn.
type writer struct {
	opts  Options
	write func(t *testing.T, split string, items []item) (files []string)
	want  string // an item's sketch, from its name and its class
}

func eachItem(files func(split string, it item) []string) func(*testing.T, string, []item) []string {
	return func(_ *testing.T, split string, items []item) (all []string) {
		for _, it := range items {
			all = append(all, files(split, it)...)
		}
		return all
	}
}

func pictureAt(folder string, it item) []string {
	return []string{folder + "/" + it.name + ".jpg", photo(it.name)}
}

// listIn stores the pictures in one folder, and a line for each in a list.
func listIn(pictures, list, header string, line func(item) string) func(*testing.T, string, []item) []string {
	return func(_ *testing.T, split string, items []item) (files []string) {
		text := header
		for _, it := range items {
			files, text = append(files, pictureAt(strings.ReplaceAll(pictures, "*", split), it)...), text+line(it)+"\n"
		}
		return append(files, strings.ReplaceAll(list, "*", split), text)
	}
}

var writers = map[string]writer{
	"classes": {plain, eachItem(func(split string, it item) []string { return pictureAt(split+"/"+kinds[it.class], it) }), "%s.jpg=%d"},
	"csv":     {plain, listIn("*_images", "*.csv", "id,label\n", func(it item) string { return it.name + "," + kinds[it.class] }), "%s.jpg=%d"},
	"jsonl": {plain, listIn("*", "*/metadata.jsonl", "", func(it item) string {
		return jsonOf(object{"file_name": it.name + ".jpg", "label": it.class})
	}), "%s.jpg=%d"},
	"rows of boxes": {withBoxes, listIn("images", "*.csv", "file,class,xmin,ymin,xmax,ymax\n", func(it item) string {
		return it.name + ".jpg," + kinds[it.class] + ",4,4,12,12"
	}), "%s.jpg=%d %[2]d@"},
	"masks": {withMask, eachItem(func(split string, it item) []string {
		return append(pictureAt("images/"+split, it), "masks/"+split+"/"+it.name+".png", patch(".png", uint8(10+it.class)))
	}), "%s.jpg mask[1%d]"},
	"masks beside": {withMask, eachItem(func(split string, it item) []string {
		return append(pictureAt(split, it), split+"/"+it.name+"_mask.png", patch(".png", uint8(10+it.class)))
	}), "%s.jpg mask[1%d]"},
	"yolo": {withBoxes, eachItem(func(split string, it item) []string {
		return append(pictureAt("images/"+split, it), "labels/"+split+"/"+it.name+".txt", fmt.Sprint(it.class)+yoloBox)
	}), "%s.jpg %d@"},
	"labelme": {withBoxes, eachItem(func(split string, it item) []string {
		return append(pictureAt(split, it), split+"/"+it.name+".json", labelMeOf(kinds[it.class]))
	}), "%s.jpg %d@"},
	"voc": {withBoxes, func(t *testing.T, split string, items []item) []string {
		files := listIn("JPEGImages", "ImageSets/Main/*.txt", "", func(it item) string { return it.name })(t, split, items)
		for _, it := range items {
			files = append(files, "Annotations/"+it.name+".xml", vocOf(kinds[it.class]))
		}
		return files
	}, "%s.jpg %d@"},
	"coco": {withBoxes, func(_ *testing.T, split string, items []item) (files []string) {
		var images []any
		for _, it := range items {
			files, images = append(files, pictureAt(split+"2017", it)...), append(images, it.name+".jpg", it.class)
		}
		return append(files, "annotations/instances_"+split+"2017.json", cocoOf(strings.Join(kinds, " "), images...))
	}, "%s.jpg %d@"},
	"tfrecord": {plain, eachItem(func(split string, it item) []string {
		return []string{split + "-" + it.name[1:] + ".tfrecord", recordsFile(object{"image": it.name, "label": it.class})}
	}), "%s=%d"},
	"tar": {plain, func(t *testing.T, split string, items []item) (files []string) {
		for _, it := range items {
			files = append(files, it.name+".jpg", it.name, it.name+".cls", fmt.Sprint(it.class))
		}
		return []string{split + "/000.tar", tarOf(t, files...)}
	}, "%s=%d"},
}

var (
	harmlessFiles = [][2]string{
		{"README.md", "# Data\n![](p1.jpg)"}, {"LICENSE", "Free."}, {"download.sh", "true"}, {"Thumbs.db", "\x00"}, {".hidden.jpg", ""}, {"CITATION.cff", "title: x"},
		{"notes.txt", "Taken in May."}, {"captions.txt", "p1.jpg,A photo"},
	}
	strayFiles = [][2]string{
		{"more.csv", "file,label\np1.jpg,elk"}, {"x.parquet", "PAR1"}, {"z9.txt", "0" + yoloBox}, {"z9.xml", vocOf("elk")}, {"z9.json", labelMeOf("elk")},
		{"other.json", cocoOf("elk", "p1.jpg", 0)}, {"z9.heic", "\x00\x00\x00\x18ftypheic"}, {"x.tfrecord", recordsFile(object{"image": "x"})},
	}
	otherNames = map[string][]string{
		"train": {"Train", "training_set", "learn"}, "val": {"valid", "validation_set", "check", "holdout"}, "train2017": {"a"}, "val2017": {"b"},
		"images": {"Images", "imgs", "photos", "x"}, "masks": {"label", "truth", "y"}, "labels": {"Labels", "txt"}, "annotations": {"ann"},
		"JPEGImages": {"pictures"}, "Annotations": {"xml", "boxes"}, "train_images": {"train", "pictures"}, "val_images": {"val", "others"},
	}
)

// Whatever lies about a data set, and whatever its folders are called, it gives its own samples or a refusal.
// Notes and scripts alone never make a refusal.
func TestADataSetIsReadRightlyOrRefused(t *testing.T) {
	for name, w := range writers {
		t.Run(name, func(t *testing.T) {
			for seed := range property.Trials(40) {
				r := rand.New(rand.NewPCG(uint64(seed), 13))
				splits := map[string][]item{}
				for i := range len(kinds) + 2 + r.IntN(5) {
					it, split := item{fmt.Sprint("p", i), i}, "train" // which has every class
					if i >= len(kinds) {
						it.class, split = r.IntN(len(kinds)), []string{"val", "val", "train"}[(i-len(kinds))%3]
					}
					splits[split] = append(splits[split], it)
				}
				tree := with(fstest.MapFS{}, slices.Concat(w.write(t, "train", splits["train"]), w.write(t, "val", splits["val"]))...)
				tree, mayRefuse := disturb(r, tree)
				for split, items := range splits {
					opts, want := w.opts, []string{}
					for _, it := range items {
						want = append(want, fmt.Sprintf(w.want, it.name, it.class))
					}
					if opts.FS = tree; split != "train" {
						opts.Split = split
					}
					got := outcome(t, opts, ".")
					if !mayRefuse || !strings.HasPrefix(got, "error: ") {
						require.ElementsMatch(t, want, strings.Split(got, ", "), "seed %d, split %s, of %v", seed, split, slices.Sorted(maps.Keys(tree)))
					}
					assert.NotContains(t, got, "panic")
				}
			}
		})
	}
}

// disturb adds files and renames folders. It reports whether that may put the data set in doubt.
func disturb(r *rand.Rand, tree fstest.MapFS) (_ fstest.MapFS, doubt bool) {
	names := slices.Sorted(maps.Keys(tree))
	anywhere := func(file [2]string) {
		parts := strings.Split(names[r.IntN(len(names))], "/")
		tree = with(tree, path.Join(append(parts[:r.IntN(len(parts))], file[0])...), file[1])
	}
	for range r.IntN(4) {
		anywhere(harmlessFiles[r.IntN(len(harmlessFiles))])
	}
	if doubt = r.IntN(3) == 0; doubt {
		anywhere(strayFiles[r.IntN(len(strayFiles))])
	}
	renamed := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(otherNames)) {
		if r.IntN(5) == 0 {
			renamed[name] = otherNames[name][r.IntN(len(otherNames[name]))]
		}
	}
	wrapper, moved := []string{"", "", "data", "v1.0/set"}[r.IntN(4)], fstest.MapFS{}
	for name, file := range tree {
		parts := strings.Split(name, "/")
		for i := range len(parts) - 1 {
			if isClass := i > 0 && parts[i] == "train" && parts[0] != "images" && parts[0] != "masks" && parts[0] != "labels"; renamed[parts[i]] != "" && !isClass {
				parts[i], doubt = renamed[parts[i]], true
			}
		}
		moved[path.Join(wrapper, path.Join(parts...))] = file
	}
	return moved, doubt
}
