package dataset

import (
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/raster"
)

func sizesOf(t *testing.T, s Source) []raster.Size {
	t.Helper()
	sizes, err := SizeIndex{Source: s}.Sizes(t.Context())
	require.NoError(t, err)
	return sizes
}

func TestEveryLayoutsSizesAreItsImages(t *testing.T) {
	compared := 0
	for _, c := range slices.Concat(layoutCases(t), parquetCases(t)) {
		c.opts.FS, c.opts.CacheDir = c.tree, cacheOf(t)
		paths := strings.Fields(c.paths)
		if len(paths) == 0 {
			paths = []string{"."}
		}
		set, err := c.opts.Open(paths...)
		if err != nil {
			continue
		}
		sizes := sizesOf(t, set)
		require.Equal(t, sizes, sizesOf(t, set), c.name)
		for i, size := range sizes {
			rec, err := readSample(t, set, i)
			if m, bad := decode.Image(rec.Encoded, 0, decode.Options{}); err == nil && bad == nil && size != rec.AnnotatedSize {
				require.Equal(t, m.Size, size, c.name)
				compared++
			}
		}
		require.NoError(t, set.Close())
	}
	require.Greater(t, compared, 200)
}

func TestAnnotatedSizesAreTakenWhereTheyAreChecked(t *testing.T) {
	files := []string{"images/a.png", encoded("a.png", image.NewGray(image.Rect(0, 0, 3, 5)))}
	for name, tree := range map[string]fstest.MapFS{
		"COCO": layout("", append(files, "annotations/a.json", `{"images": [{"id": 1, "file_name": "a.png", "width": 20, "height": 10}],
			"categories": [{"id": 1, "name": "x"}], "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 2, 2]}]}`)...),
		"VOC": layout("", "JPEGImages/a.png", files[1], "Annotations/a.xml", `<annotation><size><width>20</width><height>10</height></size>
			<object><name>x</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></object></annotation>`),
		"a list": layout("", append(files, "a.csv", "filename,width,height,class,xmin,ymin,xmax,ymax\nimages/a.png,20,10,x,1,1,2,2\n")...),
	} {
		set, err := Options{FS: tree, Targets: boxesOnly, CacheDir: cacheOf(t)}.Open(".")
		require.NoError(t, err, name)
		require.Equal(t, []raster.Size{{H: 10, W: 20}}, sizesOf(t, set), name)
	}
}

func TestSizesFollowTheFiles(t *testing.T) {
	wide, tall := encoded("a.png", image.NewGray(image.Rect(0, 0, 90, 2))), encoded("a.png", image.NewGray(image.Rect(0, 0, 2, 70)))
	for name, wrap := range map[string]func(string) string{
		"a.png": func(file string) string { return file },
		"a.tar": func(file string) string { return tarOf(t, "0.png", file) },
		"a.zip": func(file string) string { return zipped(t, layout("", "a.png", file)) },
	} {
		folder, opts := t.TempDir(), Options{CacheDir: t.TempDir()}
		sizeOf := func(file string) raster.Size {
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(wrap(file)), 0o600))
			set, err := opts.Open(filepath.Join(folder, name))
			require.NoError(t, err)
			defer set.Close()
			return sizesOf(t, set)[0]
		}
		require.Equal(t, raster.Size{H: 2, W: 90}, sizeOf(wide), name)
		notes, _ := filepath.Glob(filepath.Join(opts.CacheDir, "*.note.index"))
		require.Len(t, notes, 1, name)
		require.Equal(t, raster.Size{H: 70, W: 2}, sizeOf(tall), name)
		written, _ := os.ReadDir(folder)
		require.Len(t, written, 1, "the data's own folder is left alone")
	}
}

// versioned is a source that counts its reads.
type versioned struct {
	Slice
	versions []string
	reads    atomic.Int64
}

func (v *versioned) ImageVersion(_ context.Context, i int) string { return v.versions[i] }

func (v *versioned) Read(ctx context.Context, i int, rec *Record) error {
	v.reads.Add(1)
	return v.Slice.Read(ctx, i, rec)
}

func TestSizesAreFoundOnce(t *testing.T) {
	good, opts := Record{Encoded: []byte(photo("a.jpg"))}, Options{CacheDir: t.TempDir()}
	source := &versioned{Slice: Slice{good, good, good, {Encoded: []byte("bad")}}, versions: []string{"1", "1", "1", "1"}}
	set, err := opts.Adopt(t.Context(), source)
	require.NoError(t, err)
	reads := func() int64 {
		source.reads.Store(0)
		size := raster.Size{H: side, W: side}
		require.Equal(t, []raster.Size{size, size, size, {}}, sizesOf(t, set))
		return source.reads.Load()
	}
	require.EqualValues(t, 4, reads())
	require.EqualValues(t, 1, reads(), "a bad sample is tried again")
	source.versions[1] = "2"
	require.EqualValues(t, 2, reads())

	notes, _ := filepath.Glob(filepath.Join(opts.CacheDir, "*"))
	note, err := os.ReadFile(notes[0])
	require.NoError(t, err)
	note[8] ^= 1
	require.NoError(t, os.WriteFile(notes[0], note, 0o600))
	require.EqualValues(t, 4, reads(), "a damaged index is built again")
	SizeIndex{Source: set}.Forget()
	require.EqualValues(t, 4, reads())
}
