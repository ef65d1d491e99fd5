package dataset

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/npz"
	"github.com/fixpix/fixpix/raster"
)

var (
	oneCaption = augment.Extra{Name: "caption", DType: raster.Text, MaxBytes: 64}
	captions   = augment.Extra{Name: "caption", DType: raster.Text, MaxBytes: 64, Shape: []int{3}, Pad: augment.Const(0.0)}
	tokens     = augment.Extra{Name: "tokens", DType: raster.Int32, Shape: []int{4}, Pad: augment.Const(0.0)}
)

// extraIn words each sample's extra and =label, or the first error. field is as the flag has it.
func extraIn(t *testing.T, tree fstest.MapFS, e augment.Extra, field string, paths ...string) string {
	t.Helper()
	opts := Options{FS: tree, Targets: &augment.Targets{Extras: []augment.Extra{e}}}
	if role, name, ok := strings.Cut(field, "="); ok {
		opts.Fields = map[string]string{role: name}
	}
	if paths == nil {
		paths = []string{"."}
	}
	records, _, err := readAll(t, opts, paths...)
	if err != nil {
		return "error: " + setting.Command.Message(err)
	}
	var all []string
	for _, rec := range records {
		text := fmt.Sprint(rec.Extras[e.Name])
		if e.DType == raster.Text {
			text = fmt.Sprintf("%q", rec.Extras[e.Name])
		}
		if label, ok := rec.Label.Constant(); ok {
			text += fmt.Sprint("=", label)
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

func archiveOf(t *testing.T, arrays ...npz.Array) string {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, npz.Write(&file, append(arrays, npz.Array{Name: "image", Type: npz.Uint8, Shape: []int{1, 1}, Data: []byte{0}}), ""))
	return file.String()
}

func TestTextsAndListsFromEveryFormat(t *testing.T) {
	two := func(files ...string) fstest.MapFS { return layout("a.jpg b.jpg", files...) }
	tarred := func(files ...string) fstest.MapFS {
		return layout("", "s.tar", tarOf(t, append([]string{"a.jpg", "A"}, files...)...))
	}
	recorded := func(features object) fstest.MapFS {
		features["image"] = "A"
		return layout("", "s.tfrecord", recordsFile(features))
	}
	const header = "{'descr': '<i8', 'fortran_order': False, 'shape': (2,), }\n"
	npy := fmt.Sprintf("\x93NUMPY\x01\x00%c\x00%s%s", len(header), header, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, 5), 6))
	for _, c := range []struct {
		name  string
		tree  fstest.MapFS
		extra augment.Extra
		field string
		want  string
	}{
		{"a column", two("l.csv", "image,caption,label\na.jpg,\"Zoë, 1/2 \"\"cat\"\" , asleep\",3\nb.jpg,007,4"), oneCaption, "", `"Zoë, 1/2 \"cat\" , asleep"=3 "007"=4`},
		{"a file named for captions", two("captions.csv", "image,caption\na.jpg,[1]\nb.jpg,"), oneCaption, "", `"[1]" ""`},
		{"texts that look like more", two("l.tsv", "caption\timage\ntrain\ta.jpg\ntest\tb.jpg"), oneCaption, "", `"train" "test"`},
		{"a text that names a picture", two("l.csv", "caption,file\nIMG_1.jpg,a.jpg\nx,b.jpg"), oneCaption, "", `"IMG_1.jpg" "x"`},
		{"Hugging Face's", two("metadata.jsonl", `{"file_name": "a.jpg", "text": "x\ny"}`+"\n"+`{"file_name": "b.jpg", "text": 1.50}`), oneCaption, "", `"x\ny" "1.50"`},
		{"two likely columns", two("l.csv", "image,text,prompt\na.jpg,x,y\nb.jpg,x,y"), oneCaption, "", "--field caption=NAME"},
		{"a column of paths", two("l.csv", "image,caption_path,label\na.jpg,x,1\nb.jpg,y,2"), oneCaption, "", "--field caption=NAME"},
		{"another name", two("l.tsv", "filepath\ttitle\na.jpg\tA cat\nb.jpg\tA dog"), oneCaption, "", "--field caption=NAME"},
		{"another name, given", two("l.tsv", "filepath\ttitle\na.jpg\tA cat\nb.jpg\tA dog"), oneCaption, "caption=title", `"A cat" "A dog"`},
		{"no header", two("l.tsv", "a.jpg\tA cat\nb.jpg\t12"), oneCaption, "", "--field caption=NAME"},
		{"no header, given", two("l.tsv", "a.jpg\tA cat\nb.jpg\t12"), oneCaption, "caption=2", `"A cat" "12"`},
		{"several", two("l.jsonl", `{"image": "a.jpg", "captions": ["x, <y>", "z"]}`+"\n"+`{"image": "b.jpg", "captions": []}`), captions, "", `["x, <y>" "z"] []`},
		{"several for one", two("l.jsonl", `{"image": "a.jpg", "caption": ["x", "z"]}`+"\n"+`{"image": "b.jpg", "caption": "y"}`), oneCaption, "", `["x" "z"] ["y"]`},
		{"Python's list", two("l.csv", "image,caption\na.jpg,\"['x, y']\"\nb.jpg,"), captions, "", "is not a JSON list of texts"},
		{"not declared as text", two("l.csv", "image,caption,label\na.jpg,cat,1\nb.jpg,dog,1"), augment.Extra{Name: "caption"}, "", "dtype: text"},
		{"numbers in cells", two("l.csv", "image,tokens\na.jpg,1 2 3\nb.jpg,"), tokens, "", "[1 2 3] []"},
		{"numbers in JSON", two("l.jsonl", `{"image": "a.jpg", "tokens": []}`+"\n"+`{"image": "b.jpg", "tokens": [4, 5]}`), tokens, "", "[] [4 5]"},

		{"files beside", two("a.txt", "A cat.\r\n", "b.jpg.txt", "12\n\n"), oneCaption, "", `"A cat." "12\n"`},
		{"an empty file beside", two("a.txt", "", "b.txt", "12"), oneCaption, "", `"" "12"`},
		{"lines beside", two("a.txt", "x\ny\n", "b.txt", ""), captions, "", `["x" "y"] []`},
		{"beside, in splits of classes", layout("train/cat/a.jpg train/dog/b.jpg val/cat/c.jpg", "train/cat/a.caption", "x", "train/dog/b.caption", "y"), oneCaption, "", `"x"=0 "y"=1`},
		{"beside listed images", two("l.csv", "image,label\na.jpg,1\nb.jpg,0", "a.txt", "x", "b.txt", "y"), oneCaption, "", `"x"=1 "y"=0`},
		{"one file missing", two("a.txt", "x"), oneCaption, "", "no caption file beside it"},
		{"no files", two(), oneCaption, "", "--field caption=txt"},
		{"two kinds of file", two("a.txt", "x", "a.caption", "y", "b.caption", "z"), oneCaption, "", "--field caption=txt"},
		{"two kinds of file, given", two("a.txt", "x", "a.caption", "y", "b.caption", "z"), oneCaption, "caption=caption", `"y" "z"`},
		{"boxes beside", two("a.txt", "0"+yoloBox, "b.txt", "0"+yoloBox), oneCaption, "", `declares the target "caption"`},
		{"a file in another encoding", two("a.txt", "Zo\xeb", "b.txt", "x"), oneCaption, "", "a.txt: it is not UTF-8"},

		{"the one .txt", tarred("a.txt", " 12 \n", "a.cls.txt", "3", "a.json", `{"caption": "other"}`), oneCaption, "", `" 12 "=3`},
		{"a .txt not declared as text", tarred("a.txt", "x"), augment.Extra{Name: "caption"}, "", "dtype: text"},
		{"a .txt not declared at all", tarred("a.txt", "x"), augment.Extra{Name: "tokens"}, "caption=txt", "declared in the recipe's targets.extras"},
		{"two .txt", tarred("a.txt", "x", "a.de.txt", "y"), oneCaption, "", "--field caption=NAME"},
		{"two .txt, given", tarred("a.txt", "x", "a.de.txt", "y"), oneCaption, "caption=de.txt", `"y"`},
		{"a member named as a label", tarred("a.label", "A cat"), oneCaption, "caption=label", `"A cat"`},
		{"a key", tarred("a.json", `{"caption": "x\n"}`), oneCaption, "", `"x\n"`},
		{"a key, given", tarred("a.txt", "y", "a.json", `{"alt": ["x", "z"]}`), captions, "caption=json/alt", `["x" "z"]`},
		{"a key of objects", tarred("a.json", `{"caption": {}}`), oneCaption, "", "neither a text nor a list"},
		{"a key of numbers", tarred("a.json", `{"tokens": [1, 2]}`), tokens, "", "[1 2]"},
		{"a member of numbers", tarred("a.tokens.json", "[1, 2]\n"), tokens, "", "[1 2]"},
		{"an array", tarred("a.tokens.npy", npy), tokens, "", "[5 6]"},

		{"a feature", recorded(object{"image/caption": "12", "label": 2}), oneCaption, "", `["12"]=2`},
		{"two likely features", recorded(object{"image/caption": "x", "text": "y"}), oneCaption, "", "--field caption=NAME"},
		{"a feature named as a label", recorded(object{"label": "A cat"}), oneCaption, "caption=label", `["A cat"]`},
		{"a feature of numbers", recorded(object{"caption": 12}), oneCaption, "", "holds numbers"},
		{"floats", recorded(object{"tokens": []float32{1, 2}}), tokens, "", "[1 2]"},
		{"an empty feature", recorded(object{"tokens": []float32{}}), tokens, "", "[]"},
	} {
		if got := extraIn(t, c.tree, c.extra, c.field); strings.ContainsAny(c.want[:1], `"[`) {
			assert.Equal(t, c.want, got, c.name)
		} else {
			assert.Regexp(t, "^error: .*"+regexp.QuoteMeta(c.want), got, c.name)
		}
	}
	assert.Equal(t, `"x" "y"`, extraIn(t, two("a.txt", "x", "b.txt", "y"), oneCaption, "", "*.jpg"))
	stored := archiveOf(t, npz.Array{Name: "caption", Type: npz.Text(5), Data: []byte("Zoë\x00")})
	assert.Equal(t, `["Zoë"]`, extraIn(t, layout("", "s.npz", stored), oneCaption, "", "s.npz"))
}

func TestEachBoxHasItsText(t *testing.T) {
	tree := layout("a.jpg", "l.csv", "image,xmin,ymin,xmax,ymax,words\na.jpg,1,1,5,5,No entry\na.jpg,2,2,6,6,12")
	boxes := &augment.BoxTarget{Max: 2, Extras: []augment.Extra{{Name: "words", DType: raster.Text, MaxBytes: 16}}}
	records := recordsOf(t, Options{FS: tree, Targets: &augment.Targets{Boxes: boxes}}, "l.csv")
	assert.Equal(t, []string{"No entry", "12"}, records[0].Extras["words"])
}

func TestAnyCaptionComesBackFromAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"cat", " ", ",", `"`, "\t", ";", "|", "'", "/", "12", "[", "]", "é", "猫", "\n", "#", `\`}
	for range 300 {
		var list bytes.Buffer
		w := csv.NewWriter(&list)
		w.Comma = []rune{',', '\t', ';'}[random.IntN(3)]
		rows, want := [][]string{{"image", "caption"}}, []string{}
		for _, image := range []string{"a.jpg", "b.jpg"} {
			var text string
			for range random.IntN(8) {
				text += pieces[random.IntN(len(pieces))]
			}
			rows, want = append(rows, []string{image, text}), append(want, fmt.Sprintf("%q", strings.TrimSpace(text)))
		}
		require.NoError(t, w.WriteAll(rows))
		tree := fstest.MapFS{"a.jpg": {}, "b.jpg": {}, "l.csv": {Data: list.Bytes()}}
		require.Equal(t, strings.Join(want, " "), extraIn(t, tree, oneCaption, "", "l.csv"), list.String())
	}
}

func TestACaptionMayStartLikeAComment(t *testing.T) {
	tree := layout("a.jpg b.jpg", "l.csv", "caption,image\n# 1 fan,a.jpg\n# not a row\n# cat,b.jpg")
	require.Equal(t, `"# 1 fan" "# cat"`, extraIn(t, tree, oneCaption, "", "l.csv"))
}
