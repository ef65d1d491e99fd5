// Package imagesize finds an image's size without decoding it: upright, unless stored is set. No recipe's
// limits apply, so that changing them moves no sample to another bucket.
package imagesize

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/raster"
)

// OfSample returns the size of a sample's Image, or else of its Encoded file.
func OfSample(s *sample.Sample, stored bool) (raster.Size, error) {
	if s.Image == nil {
		return ofEncoded(bytes.NewReader(s.Encoded), int64(len(s.Encoded)), stored)
	}
	info, err := render.InfoOf(s.Image, &raster.ReadOptions{})
	if stored {
		return info.Size, err
	}
	return info.Orientation.Apply(info.Size), err
}

// OfFile reads as little of a file as it can. Only a failure of the storage is an error. After any
// other it returns zero, since reading the whole sample may yet succeed, or else says better what is wrong.
func OfFile(ctx context.Context, files storage.FS, name string, stored bool) (raster.Size, error) {
	size, err := ofFile(ctx, files, name, stored)
	if errors.Is(err, storage.ErrFault) && !errors.Is(err, fs.ErrPermission) {
		return raster.Size{}, err
	}
	return size, nil
}

func ofFile(ctx context.Context, files storage.FS, name string, stored bool) (raster.Size, error) {
	f, err := files.OpenAt(ctx, name)
	if err != nil {
		return raster.Size{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() <= 0 {
		return raster.Size{}, err
	}
	return ofEncoded(storage.Bind(ctx, f), info.Size(), stored)
}

var decoders = sync.Pool{New: func() any { return new(decode.Decoder) }}

func ofEncoded(file io.ReaderAt, length int64, stored bool) (raster.Size, error) {
	d := decoders.Get().(*decode.Decoder)
	defer decoders.Put(d)
	d.Options = decode.Options{IgnoreOrientation: stored, AllowTruncated: true, MaxSide: raster.MaxSide, MaxPixels: raster.MaxSide * raster.MaxSide}
	return d.UprightSize(file, length)
}
