package dataset

import (
	"cmp"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/fixpix/fixpix/dataset/remote"
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/internal/testkit/buckettest"
)

// A shelf serves one tree after another.
type shelf struct{ tree atomic.Pointer[fstest.MapFS] }

func (s *shelf) Open(name string) (fs.File, error) { return s.tree.Load().Open(name) }
func (s *shelf) put(tree fstest.MapFS)             { s.tree.Store(&tree) }

// at returns a case whose paths start from an address.
func (c layoutCase) at(root string) (opts Options, paths []string) {
	for _, name := range strings.Fields(cmp.Or(c.paths, ".")) {
		paths = append(paths, storage.Join(root, name))
	}
	for _, folder := range []*string{&c.opts.Images, &c.opts.Masks} {
		if *folder != "" {
			*folder = storage.Join(root, *folder)
		}
	}
	return c.opts, paths
}

func TestEveryLayoutReadsFromABucket(t *testing.T) {
	var files shelf
	buckettest.Serve(t, buckettest.Files(&files))
	for i, c := range layoutCases(t) {
		if slices.ContainsFunc(slices.Collect(maps.Values(c.tree)), func(f *fstest.MapFile) bool { return f.Mode.Type() != 0 }) {
			continue // a bucket has no links or empty folders
		}
		files.put(c.tree)
		opts, paths := c.at([]string{"s3://data", "gs://data"}[i%2])
		if got := outcome(t, opts, paths...); strings.HasPrefix(c.want, "error: ") {
			assert.Regexp(t, "^error: ", got, c.name)
		} else {
			assert.Equal(t, c.want, got, c.name)
		}
	}
}

func TestAWebServerGivesNamedFiles(t *testing.T) {
	var files shelf
	root := buckettest.Serve(t, buckettest.Files(&files)) + "/data"
	one := func(name string) string { return tarOf(t, name+".jpg", name, name+".cls", "1") }
	for _, c := range []layoutCase{
		{"braces", layout("", "s/0.tar", one("a"), "s/1.tar", one("b")), "s/{0..1}.tar", plain, "a=1, b=1"},
		{"a list", layout("images/a.jpg images/b.jpg", "a.csv", "file,label\na.jpg,1\nb.jpg,0"), "a.csv", plain, "a.jpg=1, b.jpg=0"},
		{"a list of addresses", layout("x/a.jpg", "a.csv", "file,label\n"+root+"/x/a.jpg,1"), "a.csv", plain, "a.jpg=1"},
		{"a zip file", layout("", "a.zip", zipped(t, layout("cat/a.jpg dog/b.jpg"))), "a.zip", plain, "a.jpg=0, b.jpg=1"},
		{"photos", layout("a.jpg b.jpg"), "a.jpg b.jpg", plain, "a.jpg, b.jpg"},
		{"COCO", cocoTree, "annotations/instances_val2017.json", withBoxes, outcome(t, Options{FS: cocoTree, Targets: boxesOnly}, ".")},
		{"a star", layout("", "s/0.tar", one("a")), "s/*.tar", plain, "error: cannot be listed"},
		{"a folder", layout("cat/a.jpg"), ".", plain, "error: cannot be listed"},
	} {
		files.put(c.tree)
		opts, paths := c.at(root)
		if c.paths == "." {
			paths[0] += "/"
		}
		if words, isError := strings.CutPrefix(c.want, "error: "); isError {
			assert.Contains(t, outcome(t, opts, paths...), words, c.name)
		} else {
			assert.Equal(t, c.want, outcome(t, opts, paths...), c.name)
		}
	}
}

func TestParquetReadsFromEveryScheme(t *testing.T) {
	tree := parquetTree(t, "data/train-0.parquet=ab data/train-1.parquet=cd data/test-0.parquet=unlabelled", "README.md", "# Pets")
	for _, root := range buckettest.Roots(buckettest.Serve(t, buckettest.Files(tree))) {
		const want = "a=1, b=0, c=2, d=1 fox/cat/dog"
		assert.Equal(t, want, parquetOutcome(t, plain, root+"/data/train-{0..1}.parquet"))
		if !storage.IsWeb(root) {
			assert.Equal(t, want, parquetOutcome(t, plain, root))
		}
	}
}

func TestAServerThatIgnoresRangeIsCopied(t *testing.T) {
	tree := layout("", "a.tar", tarOf(t, "a.jpg", "a", "b.jpg", strings.Repeat("b", 5000)), "a.zip", zipped(t, layout("cat/a.jpg cat/b.jpg cat/c.jpg dog/d.png dog/e.png dog/f.png")))
	files := buckettest.Files(tree)
	root := buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		files.ServeHTTP(w, r)
	}))
	for name, file := range tree {
		require.Greater(t, len(file.Data), headBytes)
		assert.Equal(t, outcome(t, Options{FS: tree}, name), outcome(t, Options{}, root+"/data/"+name))
	}
}

func TestAListCannotLeaveItsBucket(t *testing.T) {
	var files shelf
	proxy := &buckettest.Proxy{To: buckettest.Files(&files)}
	server := buckettest.Serve(t, proxy)
	proxy.Spoil(func(_ int64, r *http.Request) buckettest.Fault {
		assert.Regexp(t, "^/data(/|$)", r.URL.Path)
		return buckettest.None
	})
	for _, listed := range []string{"../other/a.jpg", "../../other/a.jpg", "s3://other/a.jpg", server + "/elsewhere/a.jpg?sig=SECRET"} {
		files.put(layout("", "a.csv", "file,label\n"+listed+",1"))
		got := outcome(t, Options{AllowOutside: true}, "s3://data/a.csv")
		assert.Regexp(t, "^error: ", got)
		assert.NotContains(t, got, "SECRET")
	}
}

func TestAnAddressNeedsThePackageRemote(t *testing.T) {
	connect := storage.Connect
	defer func() { storage.Connect = connect }()
	storage.Connect = nil
	_, err := Open("https://me:SECRET@127.0.0.1/a.tar?sig=SECRET")
	assert.EqualError(t, err, `https://127.0.0.1/a.tar is an address: import _ "github.com/fixpix/fixpix/dataset/remote" to read it`)
}

func TestALostSourceIsNotABadSample(t *testing.T) {
	tree, dir := layout("pets/cat/a.jpg pets/dog/b.jpg"), t.TempDir()
	require.NoError(t, os.CopyFS(dir, tree))
	var files shelf
	files.put(tree)
	buckettest.Serve(t, buckettest.Files(&files))
	pets := filepath.Join(dir, "pets")
	var sets []*Set
	for _, source := range []string{pets, "s3://data/pets", "gs://data/pets"} {
		set, err := Open(source)
		require.NoError(t, err)
		defer set.Close()
		sets = append(sets, set)
	}
	expect := func(want, not error) {
		t.Helper()
		for _, set := range sets {
			err := set.Read(t.Context(), 0, new(Record))
			require.ErrorIs(t, err, want)
			require.NotErrorIs(t, err, not)
		}
	}
	require.NoError(t, os.Remove(filepath.Join(pets, "cat", "a.jpg")))
	files.put(layout("pets/dog/b.jpg"))
	expect(ErrBadSample, ErrStorage)

	require.NoError(t, os.Rename(pets, pets+".away"))
	files.put(layout(""))
	expect(ErrStorage, ErrBadSample)

	require.NoError(t, os.Mkdir(pets, 0o700)) // a mount point
	expect(ErrStorage, ErrBadSample)
}

func TestProgressCountsShards(t *testing.T) {
	var told [][2]int
	tree := layout("", "0.tar", tarOf(t, "a.jpg", "a"), "1.tar", tarOf(t, "b.jpg", "b"))
	recordsOf(t, Options{FS: tree, Progress: func(_ string, opened, total int) { told = append(told, [2]int{opened, total}) }}, "*.tar")
	assert.Equal(t, [][2]int{{0, 2}, {1, 2}, {2, 2}}, told)
}
