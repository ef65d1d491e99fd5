package decode_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/decode"
)

func TestReadFile(t *testing.T) {
	name, file := filepath.Join(t.TempDir(), "a.jpg"), readFixture(t, "rgb.bmp")
	require.NoError(t, os.WriteFile(name, file, 0o600))
	data, err := decode.ReadFile(name, decode.Options{MaxFileBytes: int64(len(file))})
	require.NoError(t, err)
	assert.Equal(t, file, data)
	var d decode.Decoder
	require.NoError(t, d.Reset(data))
	assert.Equal(t, "bmp", d.Format(), "the content counts, and not the name")

	_, err = decode.ReadFile(name, decode.Options{MaxFileBytes: int64(len(file)) - 1})
	require.ErrorIs(t, err, decode.ErrLimit)
	require.ErrorContains(t, err, name)
	_, err = decode.ReadFile(name+"x", decode.Options{})
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = decode.ReadFile(filepath.Dir(name), decode.Options{})
	require.ErrorContains(t, err, filepath.Dir(name))
}

func TestAppendFileDistrustsTheStatedSize(t *testing.T) {
	files := fstest.MapFS{"long": {Data: []byte("0123456789")}, "empty": {}}
	open := func() fs.File {
		f, err := files.Open("long")
		require.NoError(t, err)
		stat, err := files.Stat("empty")
		require.NoError(t, err)
		return misstated{f, stat}
	}
	data, err := decode.AppendFile([]byte("x"), open(), decode.Options{MaxFileBytes: 10})
	require.NoError(t, err)
	assert.Equal(t, "x0123456789", string(data))
	data, err = decode.AppendFile([]byte("x"), open(), decode.Options{MaxFileBytes: 9})
	require.ErrorIs(t, err, decode.ErrLimit)
	assert.Equal(t, "x", string(data))
}

type misstated struct {
	fs.File
	stat fs.FileInfo
}

func (m misstated) Stat() (fs.FileInfo, error) { return m.stat, nil }
