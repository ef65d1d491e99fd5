package cache

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/opener"
	"github.com/fixpix/fixpix/raster"
)

// decoded keeps pixels. If the pipeline asks a sample's files for what pixels could not give,
// such as a smaller image, it keeps that sample encoded.
type decoded struct {
	*encoded
	pipeline *augment.Pipeline
}

func newDecoded(c Config) *decoded { return &decoded{newEncoded(c), c.Pipeline} }

func (c *decoded) Open(index int, rec *dataset.Record, o *opener.Opener) (augment.Sample, error) {
	sample, err := o.Open(rec, nil)
	if err != nil || !measurable(rec) {
		return sample, err
	}
	return c.keepPixels(index, rec, o, sample)
}

// keepPixels decodes and keeps the open sample, if it can, and returns the sample to use.
func (c *decoded) keepPixels(index int, rec *dataset.Record, o *opener.Opener, sample augment.Sample) (augment.Sample, error) {
	pixels, ok := c.decodedBytes(o)
	if !ok {
		return sample, nil
	}
	kept := *rec
	kept.Encoded, kept.EncodedMask, kept.EncodedImages, kept.Mask = nil, nil, nil, nil
	n := cost(&kept) + pixels
	ids, hasMask := sample.Mask.(*raster.Image)
	if hasMask {
		n += int64(len(ids.Pix))
	}
	if !c.budget.reserve(n) {
		return sample, nil
	}
	if !c.decodeAll(&kept, o) {
		// Damage counts only where the pipeline reads, as without a cache, so the decoders start afresh.
		c.budget.release(n)
		return o.Open(rec, nil)
	}
	if hasMask {
		mask := compact(ids)
		spared := int64(len(ids.Pix) - len(mask.Pix))
		c.budget.release(spared)
		kept.Mask, n = mask, n-spared
	}
	entry := &record{Record: kept}
	c.put(index, entry, n)
	return entry.Open(o)
}

func (c *decoded) Prepare(index int, rec *dataset.Record, o *opener.Opener) bool {
	_, asPixels := c.decodedBytes(o)
	return !asPixels && c.encoded.Prepare(index, rec, o)
}

// decodedBytes returns what the pixels of the open files would take, and whether they can stand for the files.
func (c *decoded) decodedBytes(o *opener.Opener) (n int64, ok bool) {
	for f := range o.Files() {
		pixels, err := c.pipeline.PreloadBytes(f.Name, f)
		if err != nil {
			return 0, false
		}
		n += imageOverhead + pixels
	}
	return n, true
}

// decodeAll gives rec the pixels of every open file, and reports whether all were sound.
func (c *decoded) decodeAll(rec *dataset.Record, o *opener.Opener) bool {
	for f := range o.Files() {
		pixels, err := c.pipeline.Preload(f.Name, f)
		if err != nil || f.Truncated() {
			return false
		}
		if f == o.Main() {
			rec.Image = pixels
		} else {
			images := map[string]raster.Source{f.Name: pixels}
			maps.Copy(images, rec.Images)
			rec.Images = images
		}
	}
	return true
}

// compact returns a copy of a mask, in bytes if its ids fit them.
func compact(mask *raster.Image) *raster.Image {
	whole := func() *raster.Image {
		same := *mask
		same.Pix = slices.Clone(mask.Pix)
		return &same
	}
	if mask.Validate() != nil || mask.DType != raster.Int32 || mask.Channels != 1 {
		return whole()
	}
	ids := make([]byte, 0, mask.H*mask.W)
	for y := range mask.H {
		for stored := range slices.Chunk(mask.Row(y), mask.DType.Size()) {
			id := binary.NativeEndian.Uint32(stored)
			if id > math.MaxUint8 {
				return whole()
			}
			ids = append(ids, byte(id))
		}
	}
	return &raster.Image{Pix: ids, Size: mask.Size, Channels: 1, DType: raster.Uint8, Stride: mask.W}
}
