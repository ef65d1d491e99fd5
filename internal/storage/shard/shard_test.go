package shard

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/storage"
)

// halves is a format of two samples, that counts its scans.
func halves(scans *int) Format {
	return Format{"halves", func(_ io.ReaderAt, size int64) ([]Span, error) {
		*scans++
		return []Span{{0, size / 2}, {size / 2, size - size/2}}, nil
	}}
}

func gzipped(t *testing.T, text string) []byte {
	t.Helper()
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return file.Bytes()
}

func secondHalf(t *testing.T, dir string, fsys fs.FS, format Format) string {
	t.Helper()
	s, err := (&Cache{Dir: dir, Budget: 100}).Open(t.Context(), storage.FromFS(fsys), "a", "/a", format)
	require.NoError(t, err)
	data, err := s.Append(t.Context(), nil, 1, 100)
	require.NoError(t, err)
	_, err = s.Append(t.Context(), nil, 1, 1)
	require.ErrorContains(t, err, "more than the limit of 1")
	require.NoError(t, s.Close())
	_, err = s.Append(t.Context(), nil, 1, 100)
	require.ErrorIs(t, err, fs.ErrClosed)
	return string(data)
}

func TestIndexIsBuiltOnceForEachVersion(t *testing.T) {
	dir, scans, file := t.TempDir(), 0, &fstest.MapFile{Data: []byte("abcd")}
	format := halves(&scans)
	expect := func(want string, wantScans int) {
		t.Helper()
		for range 2 {
			assert.Equal(t, want, secondHalf(t, dir, fstest.MapFS{"a": file}, format))
		}
		assert.Equal(t, wantScans, scans)
	}
	only := func(pattern string) string {
		names, _ := filepath.Glob(filepath.Join(dir, pattern))
		require.Len(t, names, 1)
		return names[0]
	}
	expect("cd", 1)
	file.Data = []byte("abxy")
	expect("xy", 2)
	file.ModTime = time.Unix(1, 0)
	expect("xy", 3)
	format.Name = "halves 2"
	expect("xy", 4)
	index, err := os.ReadFile(only("*"))
	require.NoError(t, err)
	index[len(index)-12]--
	require.NoError(t, os.WriteFile(only("*"), index, 0o600))
	expect("xy", 5)
	file.Data = gzipped(t, strings.Repeat("ab", 40))
	expect(strings.Repeat("ab", 20), 6)
	require.NoError(t, os.Truncate(only("*"+copySuffix), 70))
	expect(strings.Repeat("ab", 20), 7)
}

func TestAPlainFileNeedsNoCacheFolder(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(notAFolder, nil, 0o600))
	for _, dir := range []string{"", notAFolder} {
		assert.Equal(t, "cd", secondHalf(t, dir, fstest.MapFS{"a": {Data: []byte("abcd")}}, halves(new(int))))
	}
	_, err := (&Cache{Dir: notAFolder, Budget: 100}).Open(t.Context(), storage.FromFS(fstest.MapFS{"a": {Data: gzipped(t, strings.Repeat("ab", 30))}}), "a", "", halves(new(int)))
	assert.ErrorContains(t, err, "FIXPIX_CACHE_DIR")
}

func TestAFailedCopyLeavesNothing(t *testing.T) {
	dir, file := t.TempDir(), gzipped(t, strings.Repeat("ab", 30))
	fsys := fstest.MapFS{"large": {Data: gzipped(t, strings.Repeat("ab", 51))}, "cut": {Data: file[:len(file)-3]}}
	open := func(name string) error {
		_, err := (&Cache{Dir: dir, Budget: 100}).Open(t.Context(), storage.FromFS(fsys), name, "", halves(new(int)))
		return err
	}
	require.ErrorContains(t, open("cut"), "damaged or cut short")
	require.ErrorIs(t, open("large"), ErrBudget)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestTheCopyUsedLongestAgoIsEvicted(t *testing.T) {
	dir, scans, fsys := t.TempDir(), 0, fstest.MapFS{}
	open := func(name string) (*Shard, error) { // each with a Cache of its own, as another process has
		fsys[name] = &fstest.MapFile{Data: gzipped(t, strings.Repeat(name, 30))}
		return (&Cache{Dir: dir, Budget: 100}).Open(t.Context(), storage.FromFS(fsys), name, name, halves(&scans))
	}
	copied := func(names string) (again string) {
		t.Helper()
		for name := range strings.SplitSeq(names, "") {
			before := scans
			s, err := open(name)
			require.NoError(t, err)
			require.NoError(t, s.Close())
			if scans > before {
				again += name
			}
			time.Sleep(20 * time.Millisecond) // for a coarse file clock
		}
		return again
	}
	require.Equal(t, "abc", copied("abca"))
	require.Equal(t, "d", copied("dac"))
	require.Equal(t, "b", copied("b"))

	var inUse []*Shard
	for name := range strings.SplitSeq("abc", "") {
		s, err := open(name)
		require.NoError(t, err)
		inUse = append(inUse, s)
	}
	_, err := open("e")
	require.ErrorIs(t, err, ErrBudget)
	require.NoError(t, inUse[2].Close())
	require.Equal(t, "e", copied("e"))
	for i, s := range inUse[:2] {
		data, err := s.Append(t.Context(), nil, 0, 100)
		require.NoError(t, err)
		require.Equal(t, strings.Repeat("ab"[i:i+1], 15), string(data))
		require.NoError(t, s.Close())
	}

	// A killed process leaves its lease, unlocked.
	copies, _ := filepath.Glob(filepath.Join(dir, "*"+copySuffix))
	lease := strings.NewReplacer(dir+string(filepath.Separator), "", copySuffix, "").Replace(strings.Join(copies, "\n"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "1"+leaseSuffix), []byte(lease), 0o600))
	require.Equal(t, "fgh", copied("fgh"))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 6, "three copies and their indexes")
}

func TestAShardThatIsReplacedIsAnError(t *testing.T) {
	name, memory := filepath.Join(t.TempDir(), "a"), &fstest.MapFile{}
	for _, c := range []struct {
		fsys  storage.FS
		name  string
		write func(string)
	}{
		{storage.Host{}, name, func(text string) { require.NoError(t, os.WriteFile(name, []byte(text), 0o600)) }},
		{storage.FromFS(fstest.MapFS{"a": memory}), "a", func(text string) { memory.Data = []byte(text) }},
	} {
		for _, wasRead := range []bool{false, true} {
			c.write("abcd")
			s, err := new(Cache).Open(t.Context(), c.fsys, c.name, "", halves(new(int)))
			require.NoError(t, err)
			if wasRead {
				_, err = s.Append(t.Context(), nil, 0, 100)
				require.NoError(t, err)
			}
			c.write("uvwxyz")
			_, err = s.Append(t.Context(), nil, 0, 100)
			require.ErrorIs(t, err, storage.ErrChanged)
			require.ErrorIs(t, err, storage.ErrFault)
			require.NoError(t, s.Close())
		}
	}
}

// A countingFS has files that hold their own names, and seek but have no ReadAt.
type countingFS struct{ open, most atomic.Int64 }

type countedFile struct {
	fs.File
	io.Seeker
	open *atomic.Int64
}

func (c *countingFS) Open(name string) (fs.File, error) {
	if n := c.open.Add(1); n > c.most.Load() {
		c.most.Store(n)
	}
	time.Sleep(time.Millisecond)
	f, err := fstest.MapFS{name: {Data: []byte(name), ModTime: time.Unix(1, 0)}}.Open(name)
	return countedFile{f, f.(io.Seeker), &c.open}, err
}

func (f countedFile) Close() error {
	f.open.Add(-1)
	return nil
}

func TestOpenFilesStayBounded(t *testing.T) {
	var fsys countingFS
	var readers sync.WaitGroup
	files := make([]*File, 3*MaxOpen)
	for i := range files {
		name := strconv.Itoa(1000 + i)
		files[i] = &File{fsys: storage.FromFS(&fsys), name: name, was: identity{size: 4, modified: time.Unix(1, 0)}}
		for offset := range 3 {
			readers.Go(func() {
				p := make([]byte, len(name)-offset)
				err := readFull(storage.Bind(t.Context(), files[i]), p, int64(offset))
				assert.Equal(t, name[offset:], string(p), err)
			})
		}
	}
	readers.Wait()
	for _, f := range files {
		require.NoError(t, f.Close())
	}
	assert.LessOrEqual(t, fsys.most.Load(), int64(MaxOpen))
	assert.Zero(t, fsys.open.Load())
}

type slowReader struct {
	io.ReaderAt
	reads int
}

func (s *slowReader) ReadAt(p []byte, offset int64) (int, error) {
	s.reads++
	time.Sleep(2 * time.Millisecond)
	return s.ReaderAt.ReadAt(p, offset)
}

func TestAScanOfSlowStorageMakesFewReads(t *testing.T) {
	data := bytes.Repeat([]byte("0123456"), 1<<19)
	slow := &slowReader{ReaderAt: bytes.NewReader(data)}
	r, p := NewReadAhead(slow, int64(len(data))), make([]byte, 12)
	for offset := 0; offset+len(p) < len(data); offset += 5000 {
		require.NoError(t, readFull(r, p, int64(offset)))
		require.Equal(t, data[offset:][:len(p)], p)
	}
	assert.Less(t, slow.reads, 15)
}

func FuzzIndexFile(f *testing.F) {
	f.Add(int64(10), int64(2), int64(8), []byte{})
	f.Fuzz(func(t *testing.T, size, offset, length int64, tail []byte) {
		x, err := decodeIndex(append(index{size: size, spans: []Span{{offset, length}}}.encode(), tail...), stamp{})
		if len(tail) == 0 {
			require.Equal(t, offset >= 0 && length >= 0 && size >= 0 && uint64(offset)+uint64(length) <= uint64(size), err == nil)
		}
		for _, s := range x.spans {
			require.LessOrEqual(t, s.Offset+s.Length, size)
		}
	})
}

func TestWhatAKillLeftIsDeleted(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-2*time.Hour)
	stays := map[string]bool{".a.index.X.partial": false, ".a.inflated.X.partial": false, ".notes.partial": true, "b.index": true}
	for name := range stays {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), old, old))
	}
	const beingWritten = ".c.index.X.partial"
	stays[beingWritten] = true
	require.NoError(t, os.WriteFile(filepath.Join(dir, beingWritten), nil, 0o600))
	secondHalf(t, dir, fstest.MapFS{"a": {Data: []byte("abcd")}}, halves(new(int)))
	for name, want := range stays {
		_, err := os.Stat(filepath.Join(dir, name))
		assert.Equal(t, want, err == nil, name)
	}
}
