package dataset

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"maps"
	"math/bits"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/setting"
)

// side is the height and the width of every drawn picture.
const side = 16

func encoded(name string, m image.Image) string {
	var file bytes.Buffer
	if extension(name) == ".png" {
		_ = png.Encode(&file, m) // to memory
	} else {
		_ = jpeg.Encode(&file, m, nil)
	}
	return file.String()
}

// photo returns noise, which differs for each name.
func photo(name string) string {
	m, r := image.NewRGBA(image.Rect(0, 0, side, side)), rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 1))
	for i := range m.Pix {
		m.Pix[i] = byte(r.Uint32()) | byte(i%4/3*255)
	}
	return encoded(name, m)
}

// patch returns a mask of zeros around a square of one id.
func patch(name string, id uint8) string {
	m := image.NewGray(image.Rect(0, 0, side, side))
	for i := range 25 {
		m.SetGray(3+i%5, 3+i/5, color.Gray{Y: id})
	}
	return encoded(name, m)
}

// layout returns a tree of photos, whose names are apart by spaces, and of files given as names and contents in turn.
// A name that ends in =N is a mask of that id.
func layout(pictures string, files ...string) fstest.MapFS {
	tree := fstest.MapFS{}
	for _, name := range strings.Fields(pictures) {
		var id uint8
		name, value, isMask := strings.Cut(name, "=")
		if _, _ = fmt.Sscan(value, &id); isMask {
			files = append(files, name, patch(name, id))
		} else {
			files = append(files, name, photo(name))
		}
	}
	return with(tree, files...)
}

type object = map[string]any

func jsonOf(v any) string {
	data, _ := json.Marshal(v) // it is plain data
	return string(data)
}

// cocoOf returns annotations in which each image, given with a class's place in turn, has the box 4, 4, 12, 12.
func cocoOf(classes string, images ...any) string {
	file := map[string][]object{"images": {}, "annotations": {}}
	for i, name := range strings.Fields(classes) {
		file["categories"] = append(file["categories"], object{"id": i + 1, "name": name})
	}
	for i := 0; i < len(images); i += 2 {
		file["images"] = append(file["images"], object{"id": i, "file_name": images[i], "width": side, "height": side})
		file["annotations"] = append(file["annotations"], object{"image_id": i, "category_id": images[i+1].(int) + 1, "bbox": []int{4, 4, 8, 8}})
	}
	return jsonOf(file)
}

// These each hold the box 4, 4, 12, 12.
const yoloBox = " 0.5 0.5 0.5 0.5\n"

func vocOf(class string) string {
	return "<annotation><object><name>" + class + "</name><bndbox><xmin>5</xmin><ymin>5</ymin><xmax>12</xmax><ymax>12</ymax></bndbox></object></annotation>"
}

func labelMeOf(class string) string {
	return jsonOf(object{"shapes": []object{{"label": class, "points": [][]int{{12, 4}, {4, 12}}, "shape_type": "rectangle"}}, "imageHeight": side, "imageWidth": side})
}

// recordsFile returns a TFRecord file of one example, whose features are strings, ints or []float32.
func recordsFile(features object) string {
	field := func(number protowire.Number, value []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
	}
	var entries []byte
	for _, key := range slices.Sorted(maps.Keys(features)) {
		var feature []byte
		switch value := features[key].(type) {
		case string:
			feature = field(1, field(1, []byte(value)))
		case []float32:
			floats, _ := binary.Append(nil, binary.LittleEndian, value) // they have a fixed size
			feature = field(2, field(1, floats))
		case int:
			feature = field(3, field(1, protowire.AppendVarint(nil, uint64(value))))
		case []byte: // small ints
			feature = field(3, field(1, value))
		}
		entries = append(entries, field(1, slices.Concat(field(1, []byte(key)), field(2, feature)))...)
	}
	summed := func(data []byte) string {
		return string(binary.LittleEndian.AppendUint32(data, bits.RotateLeft32(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)), -15)+0xa282ead8))
	}
	example := field(1, entries)
	return summed(binary.LittleEndian.AppendUint64(nil, uint64(len(example)))) + summed(example)
}

// sketch words a record: its file, =label, each box's label@left,top,right,bottom, and its mask's ids other than 0.
func sketch(t *testing.T, rec Record) string {
	t.Helper()
	text := rec.Name
	if label, ok := rec.Label.Constant(); ok {
		text += fmt.Sprint("=", label)
	}
	for i, b := range rec.Boxes {
		switch rec.BoxFormat {
		case augment.XYWH:
			b = [4]float32{b[0], b[1], b[0] + b[2], b[1] + b[3]}
		case augment.CXCYWH:
			b = [4]float32{b[0] - b[2]/2, b[1] - b[3]/2, b[0] + b[2]/2, b[1] + b[3]/2}
		case augment.YXYX:
			b = [4]float32{b[1], b[0], b[3], b[2]}
		}
		if rec.BoxesNormalized {
			b = [4]float32{b[0] * side, b[1] * side, b[2] * side, b[3] * side}
		}
		if text += " "; rec.BoxLabels != nil {
			text += fmt.Sprint(rec.BoxLabels[i])
		}
		if text += "@"; b != [4]float32{4, 4, 12, 12} {
			text += fmt.Sprintf("%v,%v,%v,%v", b[0], b[1], b[2], b[3])
		}
	}
	var ids []byte
	if rec.Mask != nil {
		ids = drawn(t, rec).Pix
	} else if len(rec.EncodedMask) > 0 {
		mask, err := decode.Mask(rec.EncodedMask, decode.Options{})
		require.NoError(t, err)
		ids = mask.Pix
	}
	if ids != nil {
		text += fmt.Sprintf(" mask%d", slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id byte) bool { return id == 0 }))
	}
	for _, name := range slices.Sorted(maps.Keys(rec.EncodedImages)) {
		text += " " + name
	}
	if hot := rec.Extras[multiHot]; hot != nil {
		text += fmt.Sprint(" ", hot)
	}
	return text
}

// outcome returns the sketches of a data set's samples, or the command's words for its first error after "error: ".
func outcome(t *testing.T, opts Options, paths ...string) string {
	t.Helper()
	records, _, err := readAll(t, opts, paths...)
	if err != nil {
		return "error: " + setting.Command.Message(err)
	}
	return sketches(t, records)
}

func sketches(t *testing.T, records []Record) string {
	t.Helper()
	var all []string
	for _, rec := range records {
		if rec.Name = path.Base(rec.Name); strings.Contains(rec.Name, "#") {
			rec.Name = cmp.Or(string(rec.Encoded), "?")
		}
		all = append(all, sketch(t, rec))
	}
	return strings.Join(all, ", ")
}
