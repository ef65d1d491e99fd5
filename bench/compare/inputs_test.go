package main

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPickSkipsOddFiles(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, image.NewGray(image.Rect(0, 0, 200, 100)), nil))
	photo, dir := file.Bytes(), t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"a/b/IMG 1.JPG": {Data: photo}, "no extension": {Data: photo}, ".thumbnails/a.jpg": {Data: photo},
		"cut.jpg": {Data: photo[:len(photo)-100]}, "empty.jpg": {}, "text/notes.txt": {Data: []byte("notes")},
	}))
	var all, one inputs
	require.NoError(t, all.pick(dir, 250))
	assert.Equal(t, "2 photos of 0 KB and 0.02 megapixels on average (other files skipped: 3)", all.String())
	require.NoError(t, one.pick(dir, 1))
	assert.Len(t, one.jpegs, 1)

	require.ErrorContains(t, new(inputs).pick(filepath.Join(dir, "text"), 250), "has no JPEG file")
	require.ErrorIs(t, new(inputs).pick(filepath.Join(dir, "gone"), 250), os.ErrNotExist)
}

func TestRowsWithoutTheirFilesAreLeftOut(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, jpeg.Encode(&file, image.NewGray(image.Rect(0, 0, 200, 100)), nil))
	folder := t.TempDir()
	require.NoError(t, writeNumbered(folder, ".jpg", [][]byte{file.Bytes()}))
	in, err := stage(folder, t.TempDir(), 250)
	require.NoError(t, err)
	require.NoError(t, in.stageLarge(folder))
	s := &session{inputs: in}
	var missing []string
	for _, r := range allRows() {
		if !s.provide(r) {
			missing = append(missing, r.name)
		}
	}
	assert.Equal(t, []string{"eval_jpeg_progressive", "eval_webp", "eval_png", "decode_webp_lossless", "decode_tiff_lzw", "decode_bmp"}, missing)
	assert.Len(t, s.about.Notes, 1)
	assert.Zero(t, s.faults)
	require.ErrorContains(t, in.stageLarge(t.TempDir()), "--large: ")
}

func TestThePageGivesACachesMemory(t *testing.T) {
	c := comparison{Rows: []rowResult{{Name: "train_jpeg_packed", Fixpix: figures{generic: {Micros: 1}}, CacheOverFiles: 1.44}}}
	assert.Contains(t, c.markdown(), "from a cache, `--cache packed`, which takes 1.44x the files' size")
}

func TestFlags(t *testing.T) {
	_, o, err := parse([]string{"photos", "--only", "train|flip"})
	require.NoError(t, err)
	assert.Len(t, o.wantedRows(), 2)
	assert.True(t, o.dryRun, "part of a run must not replace a whole one")

	for want, args := range map[string][]string{
		"one folder":       {},
		"above 0":          {"photos", "--rounds", "0"},
		"--only":           {"photos", "--only", "("},
		`no peer "pillow"`: {"photos", "--python", "pillow=python3"},
	} {
		_, _, err := parse(args)
		require.ErrorContains(t, err, want)
	}
}
