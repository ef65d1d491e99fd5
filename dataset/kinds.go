package dataset

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/format/labelme"
	"github.com/fixpix/fixpix/internal/format/parquet"
	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/format/table"
	"github.com/fixpix/fixpix/internal/format/tfrecord"
	"github.com/fixpix/fixpix/internal/format/voc"
	"github.com/fixpix/fixpix/internal/format/webdataset"
	"github.com/fixpix/fixpix/internal/format/yolo"
	"github.com/fixpix/fixpix/internal/storage/shard"
)

// What a file that is no picture may be.
var (
	// unread are the data files that nothing here reads, by extension.
	unread = map[string]string{
		".arrow": "Arrow", ".feather": "Arrow", ".h5": "HDF5", ".hdf5": "HDF5", ".mdb": "LMDB", ".lmdb": "LMDB",
		".rec": "RecordIO", ".array_record": "ArrayRecord", ".beton": "FFCV", ".mds": "MDS", ".mat": "a MATLAB file", ".geojson": "GeoJSON",
		".xlsx": "a workbook", ".xls": "a workbook", ".ods": "a workbook", ".odgt": "ODGT", ".pts": "landmarks",
	}

	// harmless are the extensions of what never holds samples or their annotations.
	harmless = strings.Fields(`.md .rst .pdf .html .htm .doc .docx .rtf .tex .bib .cff .py .pyc .ipynb .sh .bat .ps1 .go .r .m .js .css .c .cpp .h
		.toml .ini .cfg .conf .log .lock .db .url .lnk .ico .xmp .aae .cache .crc .md5 .sha256 .idx .index .pbtxt .names .labels .yaml .yml
		.pt .pth .ckpt .onnx .tflite .weights .safetensors .mp4 .mov .avi .mkv .webm .mp3 .wav .caption .partial`)

	// notes matches the names of READMEs and the like.
	notes = regexp.MustCompile(`(?i)^(read_?me|licen[cs]e|copying|citation|authors|credits|attribution|notice|changelog|notes|requirements|makefile|` +
		`(md5|sha\d*|check)sums?|dataset_(infos?|dict)|features|sample_?submission|thumbs|desktop)([^a-z]|$)|caption|^[^.]*(_stats|\.tfrecord.*\.idx)\.json$`)

	// annotationWords in a name make annotations of a file whose contents say little.
	annotationWords = strings.Fields("label labels annotation annotations anno bbox boxes split splits gt groundtruth target targets")

	annotationKey = regexp.MustCompile(`(?i)"(bbox(es)?|box(es|2d)?|points|polygons?|shapes|objects|segmentation|labels?|class(es|_id|_name)?|` +
		`category(_id)?|categories|keypoints|annotations?|regions)"\s*:`)
	annotationTag = regexp.MustCompile(`(?i)<(annotations?|object|box|polygon|dataset|images?)[\s>]`)
)

// isSidecar reports whether a file has the name of a picture beside it, as a.txt and a.jpg.json may.
func (f folder) isSidecar(name string) bool {
	base := stem(name)
	i, _ := slices.BinarySearch(f.pictures, base)
	for _, other := range f.pictures[i:] {
		if !strings.HasPrefix(other, base) {
			break
		}
		if other == base || stem(other) == base {
			return true
		}
		if other[len(base)] > '.' {
			break
		}
	}
	return false
}

const (
	archiveKind = "an archive or a shard"
	parquetKind = "Parquet"
)

// kindOfFile says what data a file holds that is not named as a picture. It returns "" for one that holds none.
func (o *opening) kindOfFile(name string, sidecar bool) string {
	base := path.Base(name)
	ext, _, _ := strings.Cut(extension(base), "-") // as in .tfrecord-00000-of-00001
	telling := mentions(stem(base), annotationWords)
	switch {
	case !sidecar && notes.MatchString(base), slices.Contains(harmless, ext):
		return ""
	case unread[ext] != "":
		return unread[ext] + ", which is not read"
	case ext == ".npy" || ext == ".npz" || ext == ".pkl" || ext == ".pickle":
		if sidecar || telling {
			return "arrays"
		}
		return ""
	}
	switch head := o.head(name); {
	case hasParquetName(name), parquet.Begins(head):
		return parquetKind
	case tfrecord.Begins(shard.Head(head)):
		return "TFRecord"
	case webdataset.Begins(shard.Head(head)), isZip(head):
		if o.isUnpacked(name) {
			return ""
		}
		return archiveKind
	case isPicture(head):
		return "a picture without a picture's extension"
	case bytes.Count(head, []byte{0}) > 0 && !slices.Contains(textExtensions, ext):
		return ""
	}
	return kindOfText(o.headText(name), base, sidecar, telling)
}

var textExtensions = slices.Concat(listExtensions, []string{".json", ".xml"})

func isPicture(head []byte) bool {
	var d decode.Decoder
	return !errors.Is(d.Reset(head), decode.ErrUnsupported) && d.Format() != ""
}

func kindOfText(head, name string, sidecar, telling bool) string {
	isJSON := extension(name) == ".json" || slices.Contains(jsonLinesExtensions, extension(name))
	promising := !sidecar && extension(name) != ".txt" && (telling || strings.EqualFold(stem(name), "metadata"))
	switch {
	case head == "" && promising && slices.Contains(textExtensions, extension(name)):
		return "an empty file"
	case head == "":
		return ""
	case isJSON && head[0] != '{' && head[0] != '[' && (annotationKey.MatchString(head) || cocoKey.MatchString(head)):
		return "annotations that do not begin as JSON does"
	case voc.Begins(head):
		return "Pascal VOC"
	case head[0] == '<' && strings.Contains(head, "<annotations"):
		return "CVAT's XML, which is not VOC's and is not read: export as COCO, YOLO or VOC"
	case head[0] == '<' && annotationTag.MatchString(head):
		return "XML annotations of a kind that is not read"
	case head[0] == '<':
		return ""
	case labelme.Begins(head):
		return "LabelMe"
	case head[0] == '{' && slices.Contains(listExtensions, extension(name)) && !sidecar:
		return "a list"
	case beginsCOCO(head) && !sidecar:
		return "COCO"
	case head[0] == '{' || head[0] == '[' && extension(name) == ".json":
		if annotationKey.MatchString(head) || !sidecar && (telling || picture.End(head) >= 0) {
			return "JSON annotations of a kind that is not read"
		}
		return ""
	case yolo.BeginsLabels(head):
		return "a label file"
	case (!sidecar || extension(name) != ".txt" && picture.End(head) >= 0) && isList(head, name):
		return "a list"
	case holdsCoordinates(head), (sidecar || telling || kindOf(stem(name)) != "") && numbersOnly.MatchString(head):
		return "labels of a kind that is not read"
	case !sidecar && kindOf(stem(name)) != "" && parseSplit(stem(name)).isBare(), promising && telling && !isClassFile(name):
		return "a list"
	}
	return ""
}

var numbersOnly = regexp.MustCompile(`^[-+\d.,eE\s]+$`)

// holdsCoordinates reports whether a line of some text is mostly numbers, as those of KITTI and DOTA are.
func holdsCoordinates(head string) bool {
	for line := range strings.Lines(head) {
		cells := strings.FieldsFunc(line, partsNumbers)
		numbers := len(where(cells, func(cell string) bool {
			_, err := strconv.ParseFloat(cell, 64)
			return err == nil
		}))
		if numbers >= 4 && 3*numbers >= 2*len(cells) {
			return true
		}
	}
	return false
}

// peekTable returns the table in a file's first whole lines, or nil.
func peekTable(head string) *table.Table {
	if end := strings.LastIndexByte(head, '\n'); end > 0 && len(head) > headBytes/4 {
		head = head[:end]
	}
	t, _ := table.Read(head, imageColumns) // what it has read so far will do
	return t
}

// isList reports whether a text file names images, and says more of them than their captions.
func isList(head, name string) bool {
	t := peekTable(head)
	switch {
	case t == nil:
		return false
	case !t.HasHeader:
		return len(t.Lines) == 0 || 2*len(t.Lines) >= strings.Count(head, "\n")/2 // prose may name a picture too
	case picture.End(head) < 0 && (extension(name) == ".txt" && len(t.Columns) < 2 || isClassFile(name)):
		return false
	}
	captions := where(t.Columns, func(c *table.Column) bool { return slices.Contains(textColumns, c.Key) })
	return len(captions) == 0 || len(captions) < len(t.Columns)-1 || strings.EqualFold(stem(name), "metadata")
}

// describesOnlyItself reports whether a file is named after its folder, and gives the pictures there no
// different labels. Tiny ImageNet and GTSRB keep each class's boxes so.
func (f folder) describesOnlyItself(name string) bool {
	if !slices.Contains(listExtensions, extension(name)) || !strings.Contains(name, f.name()) || kindOf(f.name()) != "" || isStorage(f.name()) {
		return false
	}
	t := peekTable(f.o.headText(f.join(name)))
	return t != nil && len(t.Columns) > 4 && allOf(t.Columns, func(c *table.Column) bool {
		isLabel := slices.Contains(labelColumns, c.Key) || len(c.Cells) > 0 && isName(c.Cells[0]) && !picture.Is(c.Cells[0])
		return !isLabel || allOf(c.Cells, func(cell string) bool { return cell == c.Cells[0] })
	})
}

// isUnpacked reports whether an archive's contents lie beside it.
func (o *opening) isUnpacked(archive string) bool {
	f, head := o.folder(parent(archive)), shard.Head(o.head(archive))
	title, _, _ := strings.Cut(path.Base(archive), ".")
	return slices.Contains(f.subfolders, title) ||
		slices.ContainsFunc(f.subfolders, func(name string) bool { return len(name) > 1 && bytes.Contains(head, []byte(name+"/")) }) ||
		slices.ContainsFunc(f.pictures[:min(len(f.pictures), 1<<12)], func(name string) bool { return bytes.Contains(head, []byte(name)) })
}
