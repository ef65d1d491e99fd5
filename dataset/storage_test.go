package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
)

// A tripFS calls trip at one of the times that it is asked for a file or a folder.
type tripFS struct {
	files fs.FS
	left  atomic.Int64
	trip  func() error
}

func (f *tripFS) Open(name string) (fs.File, error) {
	if f.left.Add(-1) == 0 {
		return nil, f.trip()
	}
	return f.files.Open(name)
}

// Storage may stall or fail at any call. A stall ends with the context, and a failure never changes what is read.
func TestStorageMayStallOrFailAtAnyCall(t *testing.T) {
	outage := errors.New("503")
	for i, c := range append(layoutCases(t), parquetCases(t)...) {
		if strings.HasPrefix(c.want, "error") || testing.Short() && i%4 > 0 {
			continue
		}
		paths := strings.Fields(cmp.Or(c.paths, "."))
		c.opts.FS, c.opts.CacheDir = c.tree, cacheOf(t)
		want, err := sketchAll(t.Context(), t, c.opts, paths)
		require.NoError(t, err, c.name)
		for at, tripped := int64(1), true; tripped; at += 1 + at/8 {
			for _, stalls := range []bool{false, true} {
				ctx, cancel := context.WithCancel(t.Context())
				files := &tripFS{files: c.tree, trip: func() error {
					if stalls {
						cancel()
						<-t.Context().Done()
					}
					return outage
				}}
				files.left.Store(at)
				c.opts.FS, c.opts.CacheDir = files, cacheOf(t)
				got, err := sketchAll(ctx, t, c.opts, paths)
				switch tripped = files.left.Load() <= 0; {
				case err == nil:
					require.False(t, tripped && stalls, c.name)
					assert.Equal(t, want, got, "%s, at call %d", c.name, at)
				case stalls:
					require.ErrorIs(t, err, context.Canceled, c.name)
				default:
					require.ErrorIs(t, err, ErrStorage, "%s, at call %d", c.name, at)
					require.NotErrorIs(t, err, ErrBadSample)
				}
				cancel()
			}
		}
	}
}

// A countingFS counts the files that are open.
type countingFS struct {
	fstest.MapFS
	open atomic.Int64
}

type countedFile struct {
	seekableFile
	of *countingFS
}

type seekableFile interface {
	fs.File
	io.ReaderAt
}

func (f *countingFS) Open(name string) (fs.File, error) {
	file, err := f.MapFS.Open(name)
	if seekable, ok := file.(seekableFile); ok {
		f.open.Add(1)
		return countedFile{seekable, f}, nil
	}
	return file, err
}

func (f countedFile) Close() error {
	f.of.open.Add(-1)
	return f.seekableFile.Close()
}

func TestNoFileStaysOpen(t *testing.T) {
	for _, c := range layoutCases(t) {
		files := &countingFS{MapFS: c.tree}
		c.opts.FS, c.opts.CacheDir = files, cacheOf(t)
		if set, err := c.opts.Open(strings.Fields(cmp.Or(c.paths, "."))...); err == nil {
			require.NoError(t, set.Close())
		}
		require.Zero(t, files.open.Load(), c.name)
	}
}

func TestASetDoesNotKeepTheListing(t *testing.T) {
	var sets []*Set
	listings := map[string]weak.Pointer[listing]{}
	for _, c := range layoutCases(t) {
		c.opts.FS, c.opts.CacheDir = c.tree, cacheOf(t)
		o, err := c.opts.start(t.Context())
		require.NoError(t, err)
		if readings, paths, err := o.readAll(strings.Fields(cmp.Or(c.paths, "."))); err == nil {
			set, err := o.join(c.opts.Labels, readings, paths)
			require.NoError(t, err, c.name)
			sets, listings[c.name] = append(sets, set), weak.Make(o.listing)
		}
	}
	runtime.GC()
	for name, kept := range listings {
		require.Nil(t, kept.Value(), name)
	}
	for _, set := range sets {
		require.NoError(t, set.Close())
	}
}

func sketchAll(ctx context.Context, t *testing.T, opts Options, paths []string) (string, error) {
	t.Helper()
	set, err := opts.OpenContext(ctx, paths...)
	if err != nil {
		return "", err
	}
	defer set.Close()
	records := make([]Record, set.Len())
	for i := range records {
		if err := set.Read(ctx, i, &records[i]); err != nil {
			return "", err
		}
	}
	return sketches(t, records), nil
}

func TestASetOpenedWithoutTargetsIsCheckedLater(t *testing.T) {
	set, err := Options{FS: layout("images/a.jpg masks/a.png=255")}.Open(".")
	require.NoError(t, err)
	joined, err := Concat(Labels{}, Slice{{}}, set)
	require.NoError(t, err)
	require.ErrorContains(t, joined.Check(t.Context(), augment.Needs{Targets: boxesOnly}), `declares the target "boxes"`)
	require.ErrorContains(t, joined.Check(t.Context(), augment.Needs{Targets: maskOnly}), "only 0 and 255")
	require.ErrorContains(t, joined.Check(t.Context(), augment.Needs{Targets: &augment.Targets{Images: []augment.ImageTarget{{Name: "depth"}}}}), `"depth"`)
	require.NoError(t, joined.Check(t.Context(), augment.Needs{Targets: &augment.Targets{}}))
}

func TestFlipPairsComeWithTheData(t *testing.T) {
	named := strings.Replace(cocoText, `"name": "person"`, `"name": "person", "keypoints": ["nose", "left_eye", "R_Ear", "right_eye", "L_Ear", "elbow"]`, 1)
	rec := recordsOf(t, Options{FS: with(cocoTree, "annotations/instances_val2017.json", named)}, ".")[0]
	assert.Equal(t, [][2]int{{1, 3}, {4, 2}}, rec.FlipPairs)

	const pose = "train: .\nnc: 1\nkpt_shape: [3, 2]\nflip_idx: "
	tree := layout("a.jpg", "a.txt", "0 0.5 0.5 1 1"+strings.Repeat(" 0.5", 6))
	assert.Equal(t, [][2]int{{0, 2}}, recordsOf(t, Options{FS: with(tree, "a.yaml", pose+"[2, 1, 0]")}, ".")[0].FlipPairs)
	refuses(t, "flip_idx must give", Options{FS: with(tree, "a.yaml", pose+"[1, 2, 0]")}, ".")
}

func TestAHundredThousandClasses(t *testing.T) {
	var config strings.Builder
	config.WriteString("train: .\nnames:\n")
	for i := range 100_000 {
		fmt.Fprintf(&config, "  %d: c%[1]d\n", i)
	}
	d := describe(t, withBoxes, layout("a.jpg", "a.txt", "99999"+yoloBox, "data.yaml", config.String()))
	assert.Equal(t, "c99999", d.Classes[99_999])
}
