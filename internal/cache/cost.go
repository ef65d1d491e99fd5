package cache

import (
	"reflect"
	"unsafe"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/raster"
)

const (
	recordOverhead = int64(unsafe.Sizeof(record{}) + unsafe.Sizeof(Entry(nil)))
	imageOverhead  = int64(unsafe.Sizeof(raster.Image{}))
	keyOverhead    = 96 // a key's share of its map
)

// measurable reports whether a record's images are files or raw pixels. Nobody can tell
// how much memory another source holds on to.
func measurable(rec *dataset.Record) bool {
	for _, source := range rec.Images {
		if _, raw := source.(*raster.Image); !raw {
			return false
		}
	}
	_, raw := rec.Image.(*raster.Image)
	return raw || rec.Image == nil
}

// cost returns the bytes that keeping a record takes. A mask that is drawn on demand
// counts as nothing, being a view of its source's annotations.
func cost(rec *dataset.Record) int64 {
	n := recordOverhead + int64(len(rec.Name)) + bytesIn(rec.Encoded) + bytesIn(rec.EncodedMask) + pixelBytes(rec.Image) + pixelBytes(rec.Mask) +
		bytesIn(rec.Boxes) + bytesIn(rec.BoxLabels) + bytesIn(rec.Keypoints) + bytesIn(rec.BoxMasks)
	for _, mask := range rec.BoxMasks {
		n += pixelBytes(mask.Pixels)
	}
	return n + sumOver(rec.Args, bytesIn) + sumOver(rec.ArgShapes, bytesIn) +
		sumOver(rec.EncodedImages, bytesIn) + sumOver(rec.Images, pixelBytes) + sumOver(rec.Extras, extraBytes)
}

func sumOver[V any](values map[string]V, size func(V) int64) (n int64) {
	for name, v := range values {
		n += keyOverhead + int64(len(name)) + size(v)
	}
	return n
}

func bytesIn[T any](s []T) int64 { return int64(len(s)) * int64(unsafe.Sizeof(s[0])) }

func pixelBytes(source raster.Source) int64 {
	if raw, _ := source.(*raster.Image); raw != nil {
		return imageOverhead + int64(len(raw.Pix))
	}
	return 0
}

func extraBytes(extra any) (n int64) {
	switch extra := extra.(type) {
	case string:
		return int64(len(extra))
	case []string:
		for _, text := range extra {
			n += int64(len(text))
		}
		return n + bytesIn(extra)
	}
	if v := reflect.ValueOf(extra); v.Kind() == reflect.Slice {
		return int64(v.Len()) * int64(v.Type().Elem().Size())
	}
	return 0
}
