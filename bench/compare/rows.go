package main

import (
	"cmp"
	"slices"

	"github.com/fixpix/fixpix/bench/internal/workload"
)

// A row is a line of the comparison. It is a benchmark of package bench, or has a preset.
type row struct {
	name          string
	preset, cache string // for `fixpix run`
	set           string // the files that it decodes, if it does
	peersRow      string // the peers' name for it, if that is another
	sourceRows    int    // how many of the source's rows it needs, if not all
}

// headlines are the rows that the page leads with.
var headlines = []row{
	{name: "flip"},
	{name: "crop"},
	{name: "resize_nearest", sourceRows: 224},
	{name: "resize_bilinear", sourceRows: 448},
	{name: "resize_antialias"},
	{name: "rotate"},
	{name: "contrast"},
	{name: "normalize"},
	{name: "keras", preset: "keras", cache: "decoded"},
	{name: "train", preset: "imagenet-train", cache: "decoded"},
	{name: "decode", set: photoSet},
	{name: "train_jpeg", preset: "imagenet-train", cache: "none", set: photoSet},
	{name: "train_jpeg_indexed", preset: "imagenet-train", cache: "encoded", set: photoSet, peersRow: "train_jpeg"},
	{name: "train_jpeg_packed", preset: "imagenet-train", cache: "packed", set: photoSet, peersRow: "train_jpeg"},
	evalRow("eval_jpeg", photoSet),
	evalRow("eval_jpeg_large", largeSet),
	evalRow("eval_jpeg_progressive", "progressive"),
	evalRow("eval_webp", "webp"),
	evalRow("eval_png", "png_photos"),
	{name: "dino_jpeg", preset: "dino", cache: "none", set: photoSet},
	{name: "yolo_jpeg", preset: "yolo-train", cache: "none", set: photoSet},
}

func evalRow(name, set string) row {
	return row{name: name, preset: "imagenet-eval", cache: "none", set: set, peersRow: "eval"}
}

func decodeRow(set string) row { return row{name: "decode_" + set, set: set, peersRow: "decode"} }

func allRows() []row {
	rows := append(slices.Clone(headlines), row{name: "deit", preset: "deit", cache: "decoded"},
		decodeRow(pngSet), decodeRow("webp_lossless"), decodeRow("tiff_lzw"), decodeRow("bmp"), row{name: "nv12_to_int8"})
	for _, op := range workload.Ops {
		if _, listed := headline(op.Name); !listed {
			rows = append(rows, row{name: op.Name})
		}
	}
	return rows
}

func (o options) wantedRows() []row {
	return slices.DeleteFunc(allRows(), func(r row) bool { return !o.wants(r.name) })
}

func headline(name string) (row, bool) {
	if i := slices.IndexFunc(headlines, func(r row) bool { return r.name == name }); i >= 0 {
		return headlines[i], true
	}
	return row{}, false
}

func (r row) nameForPeers() string { return cmp.Or(r.peersRow, r.name) }

// files returns what the row decodes, if anything.
func (r row) files(in *inputs) [][]byte { return in.sets[r.set] }

// cachesFiles reports whether the row times later epochs that a cache of files serves.
func (r row) cachesFiles() bool { return r.set != "" && r.preset != "" && r.cache != "none" }
