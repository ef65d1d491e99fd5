package remote_test

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	_ "github.com/fixpix/fixpix/dataset/remote"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

func noise(tb testing.TB, seed int) []byte {
	tb.Helper()
	m := image.NewGray(image.Rect(0, 0, 200+seed, 200))
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(m.Pix)
	var file bytes.Buffer
	require.NoError(tb, jpeg.Encode(&file, m, nil))
	return file.Bytes()
}

// shardOf returns a tar file of photos of one class.
func shardOf(tb testing.TB, class int, photos [][]byte) []byte {
	tb.Helper()
	var file bytes.Buffer
	w := tar.NewWriter(&file)
	add := func(name string, data []byte) {
		require.NoError(tb, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(data))}))
		_, err := w.Write(data)
		require.NoError(tb, err)
	}
	for i, photo := range photos {
		add(fmt.Sprint(i, ".jpg"), photo)
		add(fmt.Sprint(i, ".cls"), fmt.Append(nil, class))
	}
	require.NoError(tb, w.Close())
	return file.Bytes()
}

// sources are the ways into [tree].
var sources = []string{"shards/{0..2}.tar", "list.csv", "shards/*.tar", "photos"}

// tree returns the same photos as shards, as class folders with awkward names, and as a list.
func tree(tb testing.TB) fstest.MapFS {
	tb.Helper()
	files, list := fstest.MapFS{}, "file,label\n"
	for class, folder := range []string{"a b+c", "é&%41", "z=#1"} {
		var photos [][]byte
		for i := range 12 {
			name := fmt.Sprintf("photos/%s/%02d.jpg", folder, i)
			photos = append(photos, noise(tb, 12*class+i))
			files[name], list = &fstest.MapFile{Data: photos[i]}, list+fmt.Sprintf("%s,%d\n", name, class)
		}
		files[fmt.Sprintf("shards/%d.tar", class)] = &fstest.MapFile{Data: shardOf(tb, class, photos)}
	}
	files["list.csv"] = &fstest.MapFile{Data: []byte(list)}
	return files
}

func onDisk(tb testing.TB, files fstest.MapFS) string {
	tb.Helper()
	dir := tb.TempDir()
	require.NoError(tb, os.CopyFS(dir, files))
	return dir
}

// newLoader returns a loader that mixes, and that would skip a bad sample if there were one.
func newLoader(tb testing.TB, source string) *loader.Loader {
	tb.Helper()
	r, err := recipe.Parse("test.yaml", []byte("version: 2\nsteps: [random_resized_crop: {size: [16, 16]}, mix_up]"))
	require.NoError(tb, err)
	set, err := dataset.Open(source)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, set.Close()) })
	l, err := loader.New(r, set, loader.Options{BatchSize: 4, Shuffle: true, Reads: 4, Workers: 2, Skip: func(err *augment.SampleError) { tb.Error("skipped:", err) }})
	require.NoError(tb, err)
	return l
}

// digests returns one for each batch that is left. after, unless nil, is called once the first has come.
func digests(ctx context.Context, l *loader.Loader, after func()) (all []string, _ error) {
	for batch, err := range l.Batches(ctx) {
		if err != nil {
			return all, err
		}
		digest := sha256.New()
		for _, a := range batch.Arrays() {
			digest.Write(a.Data)
		}
		batch.Release()
		if all = append(all, fmt.Sprintf("%x", digest.Sum(nil))); len(all) == 1 && after != nil {
			after()
		}
	}
	return all, nil
}

func epoch(tb testing.TB, source string) []string {
	tb.Helper()
	all, err := digests(tb.Context(), newLoader(tb, source), nil)
	require.NoError(tb, err, source)
	return all
}
