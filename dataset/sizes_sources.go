package dataset

import (
	"context"
	"fmt"
	"path"

	"github.com/fixpix/fixpix/internal/opener/imagesize"
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/raster"
)

// ImageSize implements [Sizer].
func (s *Set) ImageSize(ctx context.Context, i int, stored bool) (raster.Size, error) {
	if err := checkIndex(s, i); err != nil {
		return raster.Size{}, err
	}
	n, i := locate(s.ends, s.stored(i))
	return imageSize(ctx, s.parts[n].Source, i, stored)
}

// ImageVersion implements [Versioner].
func (s *Set) ImageVersion(ctx context.Context, i int) string {
	if checkIndex(s, i) != nil {
		return ""
	}
	n, i := locate(s.ends, s.stored(i))
	return imageVersion(ctx, s.parts[n].Source, i)
}

// annotatedSizes gives the sizes that a source's records have as their AnnotatedSize. A pipeline refuses an
// image of any other, so they need no check. It is nil if there are none.
type annotatedSizes func(i int) raster.Size

func (a annotatedSizes) at(i int) raster.Size {
	if a == nil || a(i).Validate() != nil {
		return raster.Size{}
	}
	return a(i)
}

func (r *listRows) annotatedSizes() annotatedSizes {
	if r.sizes == nil {
		return nil
	}
	return func(i int) raster.Size { return r.sizes[i] }
}

func (s *samples) ImageSize(ctx context.Context, i int, stored bool) (raster.Size, error) {
	if size := s.annotated.at(i); size != (raster.Size{}) {
		return size, nil
	}
	name := s.images.At(i)
	size, err := imagesize.OfFile(ctx, s.FS, name, stored)
	return size, in(name, err)
}

func (s *samples) ImageVersion(ctx context.Context, i int) string {
	if s.annotated.at(i) != (raster.Size{}) {
		return ""
	}
	return s.fileVersion(ctx, s.images.At(i))
}

func (f *npzFile) ImageVersion(ctx context.Context, _ int) string { return f.fileVersion(ctx, f.path) }

// fileVersion takes an address for its own version, since asking its server costs as much as reading a header.
func (s *store) fileVersion(ctx context.Context, name string) string {
	switch s.FS.(type) {
	case storage.Host, storage.Network:
	default: // whose files may have no times
		return ""
	}
	if storage.IsAddress(name) {
		return name
	}
	info, err := s.Stat(ctx, name)
	if err != nil {
		return ""
	}
	return fmt.Sprintln(path.Base(name), info.Size(), info.ModTime().UnixNano())
}

func (s *parquetSamples) ImageSize(_ context.Context, i int, _ bool) (raster.Size, error) {
	return s.annotated.at(i), nil
}

func (s *parquetSamples) ImageVersion(_ context.Context, i int) string {
	group, _ := locate(s.ends, int(s.lines[i]-1))
	return s.files[s.groups[group].file].stored.Version()
}

func (f *shardFile) ImageVersion(context.Context, int) string { return f.Version() }

func (z *archived) ImageSize(ctx context.Context, i int, stored bool) (raster.Size, error) {
	return imageSize(ctx, z.Source, i, stored)
}

func (z *archived) ImageVersion(context.Context, int) string { return z.archive.Version() }
