package main

import (
	"context"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/bench/internal/workload"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// A reference is what doing a row here, untimed, tells about it.
type reference struct {
	like    func(picture) error // whether a peer's first output is like ours
	traffic traffic

	files          string // a description of them
	cacheOverFiles float64
}

func (r row) reference(ctx context.Context, in *inputs) (ref reference, err error) {
	files, photos := r.files(in), in.photos
	if files != nil && r.set != photoSet {
		if photos, err = workload.Decoded(files); err != nil {
			return ref, err
		}
	}
	op := slices.IndexFunc(workload.Ops, func(op workload.Op) bool { return op.Name == r.name })
	switch {
	case op >= 0:
		sources := map[bool][]*raster.Image{false: in.vga, true: in.small}[workload.Ops[op].Small]
		ref, err = pipelineReference(workload.Ops[op].Config(), sources, workload.Ops[op].Random)
		if r.sourceRows > 0 {
			ref.traffic.read = r.sourceRows * sources[0].RowBytes()
		}
		return ref, err
	case r.preset != "":
		preset, err := recipe.Load(r.preset)
		if err != nil {
			return ref, err
		}
		if ref, err = pipelineReference(preset.Config, photos, r.preset != "imagenet-eval"); err != nil {
			return ref, err
		}
		if ref.traffic.destinations = workload.BatchSize; files != nil {
			ref.traffic.read, ref.files = meanLength(files), describe("files", files, photos)
		}
		if r.cachesFiles() {
			ref.cacheOverFiles, err = cacheOverFiles(ctx, preset, files, loader.Cache(r.cache))
		}
		return ref, err
	case files != nil:
		written := mean(photos, func(m *raster.Image) int { return len(m.Pix) })
		return reference{like: pictureOf(photos[0].Pix, raster.Uint8, 1).samePixels, traffic: traffic{meanLength(files), written, len(files), 1}}, nil
	}
	// Camera frames are noise, and each side draws its own.
	return reference{like: pictureOf(in.small[0].Pix, raster.Int8, 1).sameScale}, nil
}

// cacheOverFiles returns the memory that a cache takes once it has all of the files, over their size.
func cacheOverFiles(ctx context.Context, r *recipe.Recipe, files [][]byte, cache loader.Cache) (float64, error) {
	source := make(dataset.Slice, len(files))
	for i, file := range files {
		source[i].Encoded = file
	}
	l, err := loader.New(r, source, loader.Options{Cache: cache, CacheBytes: loader.DefaultCacheBytes})
	if err != nil {
		return 0, err
	}
	for batch, err := range l.Batches(ctx) {
		if err != nil {
			return 0, err
		}
		batch.Release()
	}
	return significant(float64(l.Stats().CacheBytes)/float64(len(files)*meanLength(files)), 3), nil
}

// pipelineReference counts as read the part of each source that shows in the output.
func pipelineReference(c augment.Config, sources []*raster.Image, random bool) (ref reference, err error) {
	pipe, err := augment.New(c)
	if err != nil {
		return ref, err
	}
	batch, err := pipe.NewBatch(1)
	if err != nil {
		return ref, err
	}
	out := batch.Images()
	shape := out.Shape[len(out.Shape)-3:] // of the first image, if a branch has several
	out.Data = out.Data[:shape[0]*shape[1]*shape[2]*out.DType.Size()]
	planes, height, width := 1, shape[0], shape[1]
	if c.Output.Layout == augment.NCHW {
		planes, height, width = shape[0], shape[1], shape[2]
	}
	var read float64
	for i, sample := range workload.SamplesOf(sources) {
		if err := pipe.Apply(batch.Row(0), sample, rng.Key{Index: i}); err != nil {
			return ref, err
		}
		if i == 0 {
			first := pictureOf(out.Data, out.DType, planes)
			if ref.like = first.samePixels; random {
				ref.like = first.sameScale
			}
		}
		m, shown := sources[i], batch.Row(0).Transform().Rect(augment.Rect{Bottom: float64(height), Right: float64(width)})
		read += (min(shown.Bottom, float64(m.H)) - max(shown.Top, 0)) * (min(shown.Right, float64(m.W)) - max(shown.Left, 0)) * 3
	}
	ref.traffic = traffic{int(read) / len(sources), len(out.Data), len(sources), 1}
	if c.Branches != nil {
		ref.traffic.written = int(pipe.RowBytes())
	}
	return ref, nil
}
