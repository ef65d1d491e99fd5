//go:build linux

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/format/npz"
	"github.com/fixpix/fixpix/internal/format/tfrecord"
	"github.com/fixpix/fixpix/internal/testkit/parquettest"
)

// A storedAs is a format of data sets.
type storedAs struct {
	name  string
	path  string // what to open, within its folder
	gives string // of label, mask, boxes, outlines, columns, arguments, and web if it needs no listing
	write func(t *testing.T, dir string, all []specimen)
}

var soakFormats = []storedAs{
	{"folder", "", "label", writeFolder},
	{"zip", "a.zip", "label web", writeZip},
	{"tar", "{0..2}.tar", "label mask columns web", writeTars},
	{"gzip", "{0..2}.tar.gz", "label mask columns web", writeTars},
	{"tfrecord", "a.tfrecord", "mask web", writeRecords},
	{"list", "a.csv", "label mask columns web", writeList},
	{"parquet", "{0..2}.parquet", "label mask columns web", writeParquet},
	{"coco", "a.json", "mask boxes outlines", writeCOCO},
	{"yolo", "", "mask boxes outlines", writeYOLO},
	{"voc", "", "boxes", writeVOC},
	{"npz", "*.npz", "mask arguments", writeNPZ},
}

var soakClasses = []string{"cat", "dog", "bird"}

// thirds cuts samples into three shards.
func thirds(all []specimen) [][]specimen { return slices.Collect(slices.Chunk(all, (len(all)+2)/3)) }

// outline returns a triangle that spans a box, as x and y in turn, in units of some pixels.
func outline(box image.Rectangle, width, height int, separator string) string {
	var numbers []string
	for _, p := range []image.Point{box.Min, {box.Max.X, box.Min.Y}, box.Max} {
		numbers = append(numbers, fmt.Sprint(float64(p.X)/float64(width)), fmt.Sprint(float64(p.Y)/float64(height)))
	}
	return strings.Join(numbers, separator)
}

func writeFolder(t *testing.T, dir string, all []specimen) {
	t.Helper()
	for i, s := range all {
		put(t, fmt.Sprintf("%s/%s/%d.jpg", dir, soakClasses[s.class], i), s.image)
	}
}

func writeZip(t *testing.T, dir string, all []specimen) {
	t.Helper()
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for i, s := range all {
		member, err := w.Create(fmt.Sprintf("%s/%d.jpg", soakClasses[s.class], i))
		require.NoError(t, err)
		_, err = member.Write(s.image)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	put(t, dir+"/a.zip", file.Bytes())
}

// writeTars writes each shard both plain and with gzip.
func writeTars(t *testing.T, dir string, all []specimen) {
	t.Helper()
	for n, shard := range thirds(all) {
		var plain, gzipped bytes.Buffer
		w, z := tar.NewWriter(&plain), gzip.NewWriter(&gzipped)
		for i, s := range shard {
			add := func(field string, data []byte) {
				require.NoError(t, w.WriteHeader(&tar.Header{Name: fmt.Sprintf("%d-%d.%s", n, i, field), Size: int64(len(data))}))
				_, err := w.Write(data)
				require.NoError(t, err)
			}
			add("jpg", s.image)
			add("mask.png", s.mask)
			add("cls", fmt.Append(nil, s.class))
			add("json", fmt.Appendf(nil, `{"fold": %d, "weight": %d}`, s.fold, s.weight))
		}
		require.NoError(t, w.Close())
		_, err := z.Write(plain.Bytes())
		require.NoError(t, errors.Join(err, z.Close()))
		put(t, fmt.Sprintf("%s/%d.tar", dir, n), plain.Bytes())
		put(t, fmt.Sprintf("%s/%d.tar.gz", dir, n), gzipped.Bytes())
	}
}

func writeRecords(t *testing.T, dir string, all []specimen) {
	t.Helper()
	var file []byte
	for _, s := range all {
		file = tfrecord.AppendRecord(file, []tfrecord.Column{{Key: "image", Bytes: len(s.image)}, {Key: "mask", Bytes: len(s.mask)}}, [][]byte{s.image, s.mask})
	}
	put(t, dir+"/a.tfrecord", file)
}

func writeList(t *testing.T, dir string, all []specimen) {
	t.Helper()
	list := []byte("image,mask,label,fold,weight\n")
	for i, s := range all {
		put(t, fmt.Sprintf("%s/images/%d.jpg", dir, i), s.image)
		put(t, fmt.Sprintf("%s/masks/%d.png", dir, i), s.mask)
		list = fmt.Appendf(list, "images/%d.jpg,masks/%[1]d.png,%s,%d,%d\n", i, soakClasses[s.class], s.fold, s.weight)
	}
	put(t, dir+"/a.csv", list)
}

// writeParquet gives each file another codec.
func writeParquet(t *testing.T, dir string, all []specimen) {
	t.Helper()
	for n, shard := range thirds(all) {
		columns := []parquettest.Column{{Name: "image"}, {Name: "mask"}, {Name: "label", Text: true}, {Name: "fold", Text: true}, {Name: "weight", Text: true}}
		for _, s := range shard {
			for i, cell := range [][]byte{s.image, s.mask, []byte(soakClasses[s.class]), fmt.Append(nil, s.fold), fmt.Append(nil, s.weight)} {
				columns[i].Values = append(columns[i].Values, cell)
			}
		}
		codec := []format.CompressionCodec{format.Uncompressed, format.Snappy, format.Zstd}[n]
		put(t, fmt.Sprintf("%s/%d.parquet", dir, n), parquettest.File(t, 4, codec, columns...))
	}
}

func writeCOCO(t *testing.T, dir string, all []specimen) {
	t.Helper()
	var images, objects, categories []string
	for i, s := range all {
		put(t, fmt.Sprintf("%s/images/%d.jpg", dir, i), s.image)
		images = append(images, fmt.Sprintf(`{"id": %d, "file_name": "%[1]d.jpg", "height": %d, "width": %d}`, i, s.size.H, s.size.W))
		for _, b := range s.boxes {
			objects = append(objects, fmt.Sprintf(`{"id": %d, "image_id": %d, "category_id": %d, "bbox": [%d, %d, %d, %d], "segmentation": [[%s]]}`,
				len(objects), i, s.class, b.Min.X, b.Min.Y, b.Dx(), b.Dy(), outline(b, 1, 1, ",")))
		}
	}
	for id, name := range soakClasses {
		categories = append(categories, fmt.Sprintf(`{"id": %d, "name": %q}`, id, name))
	}
	put(t, dir+"/a.json", fmt.Appendf(nil, `{"images": [%s], "annotations": [%s], "categories": [%s]}`,
		strings.Join(images, ","), strings.Join(objects, ","), strings.Join(categories, ",")))
}

func writeYOLO(t *testing.T, dir string, all []specimen) {
	t.Helper()
	put(t, dir+"/classes.txt", []byte(strings.Join(soakClasses, "\n")))
	for i, s := range all {
		var lines []byte
		for _, b := range s.boxes {
			lines = fmt.Appendln(lines, s.class, outline(b, s.size.W, s.size.H, " "))
		}
		put(t, fmt.Sprintf("%s/images/%d.jpg", dir, i), s.image)
		put(t, fmt.Sprintf("%s/labels/%d.txt", dir, i), lines)
	}
}

func writeVOC(t *testing.T, dir string, all []specimen) {
	t.Helper()
	for i, s := range all {
		text := fmt.Appendf(nil, "<annotation><size><width>%d</width><height>%d</height></size>", s.size.W, s.size.H)
		for _, b := range s.boxes {
			text = fmt.Appendf(text, "<object><name>%s</name><bndbox><xmin>%d</xmin><ymin>%d</ymin><xmax>%d</xmax><ymax>%d</ymax></bndbox></object>",
				soakClasses[s.class], b.Min.X+1, b.Min.Y+1, b.Max.X, b.Max.Y)
		}
		put(t, fmt.Sprintf("%s/JPEGImages/%d.jpg", dir, i), s.image)
		put(t, fmt.Sprintf("%s/Annotations/%d.xml", dir, i), append(text, "</annotation>"...))
	}
}

// writeNPZ gives each sample its boxes as the run-time argument "box". An image that cannot be decoded is a file that is cut short.
func writeNPZ(t *testing.T, dir string, all []specimen) {
	t.Helper()
	for i, s := range all {
		file := bytes.NewBufferString("PK\x03\x04")
		if pixels, err := decode.Image(s.image, 3, decode.Options{MaxPixels: 1 << 16}); err == nil {
			mask, err := decode.Mask(s.mask, decode.Options{})
			require.NoError(t, err)
			var corners []float32
			for _, b := range s.boxes {
				corners = append(corners, float32(b.Min.Y), float32(b.Min.X), float32(b.Max.Y), float32(b.Max.X))
			}
			boxes := numpyArray(augment.ArrayOf(corners, len(s.boxes), 4))
			boxes.Name, file = "box", new(bytes.Buffer)
			require.NoError(t, npz.Write(file, []npz.Array{
				{Name: "image", Type: npz.Type{Kind: pixels.DType.String()[0], Size: pixels.DType.Size()}, Shape: []int{pixels.H, pixels.W, 3}, Data: pixels.Pix},
				{Name: "mask", Type: npz.Uint8, Shape: []int{mask.H, mask.W}, Data: mask.Pix}, boxes,
			}, ""))
		}
		put(t, fmt.Sprintf("%s/%d.npz", dir, i), file.Bytes())
	}
}
