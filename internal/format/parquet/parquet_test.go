package parquet

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/storage"
)

// A disk is a file in memory, which counts its reads.
type disk struct {
	data          []byte
	reads, bytes  atomic.Int64
	delay         time.Duration
	failingNumber int64 // of the read that fails, from 1
}

var errOutage = storage.Fault(errors.New("503"))

func (d *disk) ReadAt(_ context.Context, p []byte, offset int64) (int, error) {
	if d.reads.Add(1) == d.failingNumber {
		return 0, errOutage
	}
	d.bytes.Add(int64(len(p)))
	time.Sleep(d.delay)
	return bytes.NewReader(d.data).ReadAt(p, offset)
}

func (d *disk) open(t *testing.T) *File {
	t.Helper()
	f, err := Open(t.Context(), d, int64(len(d.data)))
	require.NoError(t, err)
	return f
}

func fixtures(tb testing.TB, pattern string) map[string][]byte {
	tb.Helper()
	names, err := filepath.Glob("testdata/" + pattern)
	require.NoError(tb, err)
	require.NotEmpty(tb, names)
	files := map[string][]byte{}
	for _, name := range names {
		files[filepath.Base(name)], err = os.ReadFile(name)
		require.NoError(tb, err)
	}
	return files
}

// contents returns each column's cells. It reads files one by one, and the rest together.
func contents(ctx context.Context, d *disk, pages int64) (map[string][]string, error) {
	f, err := Open(ctx, d, int64(len(d.data)))
	if err != nil {
		return nil, err
	}
	all, cache := map[string][]string{}, NewCache(pages, "", 0)
	small := slices.DeleteFunc(slices.Clone(f.Columns), func(c *Column) bool { return c.Kind == Bytes })
	var errs []error
	for group := range f.Groups {
		cells, err := f.ReadCells(ctx, group, small...)
		for i := range cells {
			all[small[i].Name] = append(all[small[i].Name], cells[i]...)
		}
		errs = append(errs, err)
	}
	for _, c := range f.Columns {
		blobs := c.Blobs(cache)
		for group, rows := range f.Groups {
			for row := 0; c.Kind == Bytes && row < min(rows, 64); row++ {
				value, err := blobs.Append(ctx, nil, group, row, 1<<20)
				if all[c.Name] = append(all[c.Name], string(value)); !errors.Is(err, ErrNull) {
					errs = append(errs, err)
				}
			}
		}
	}
	return all, errors.Join(errs...)
}

func TestEveryWayOfWritingGivesTheSameCells(t *testing.T) {
	var want map[string][]string
	require.NoError(t, json.Unmarshal(fixtures(t, "table.json")["table.json"], &want))
	for name, data := range fixtures(t, "table_*.parquet") {
		got, err := contents(t.Context(), &disk{data: data}, 1<<20)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestLargeValuesAreReadAlone(t *testing.T) {
	for name, data := range fixtures(t, "large_*.parquet") {
		d := &disk{data: data}
		blobs := d.open(t).Columns[0].Blobs(NewCache(0, "", 0))
		for n, i := range []int{4, 0, 5, 2, 1, 3, 4, 3} {
			want := bytes.Repeat([]byte("header "), 40)
			for j := range 256 {
				sum := sha256.Sum256([]byte{byte(i), byte(j)})
				want = append(want, sum[:]...)
			}
			reads, size := d.reads.Load(), d.bytes.Load()
			got, err := blobs.Append(t.Context(), []byte("kept"), 0, i, 1<<20)
			require.NoError(t, err, name)
			require.Equal(t, "kept"+string(want), string(got), name)
			if n >= 6 { // the page has left the cache, if it was ever there
				assert.Equal(t, reads+1, d.reads.Load(), name)
				assert.InDelta(t, len(want), d.bytes.Load()-size, 300, name)
			}
		}
		_, err := blobs.Append(t.Context(), nil, 0, 0, 100)
		assert.ErrorContains(t, err, "more than the limit of 100")
	}
}

func TestAFooterAndARowGroupTakeOneRequestEach(t *testing.T) {
	d := &disk{data: fixtures(t, "table_v2.parquet")["table_v2.parquet"]}
	f := d.open(t)
	_, err := f.ReadCells(t.Context(), 0, f.Columns[9], f.Columns[0], f.Columns[4])
	require.NoError(t, err)
	assert.EqualValues(t, 2, d.reads.Load())
}

func TestWhatIsNotReadIsRefusedByName(t *testing.T) {
	f := (&disk{data: fixtures(t, "odd.parquet")["odd.parquet"]}).open(t)
	_, err := f.ReadCells(t.Context(), 0, f.Columns[0])
	require.ErrorContains(t, err, "the column price: its type is not read")
	_, err = f.ReadCells(t.Context(), 0, f.Columns[1])
	require.ErrorContains(t, err, "compressed with BROTLI")
	for data, want := range map[string]string{
		"": "cut short", "PAR1": "cut short", "PAR1\xff\xff\xff\x7fPAR1": "its footer would have", "PARE....PARE": "encrypted",
		"version https://git-lfs.github.com/spec/v1\n": "git lfs pull",
	} {
		_, err := contents(t.Context(), &disk{data: []byte(data)}, 0)
		assert.ErrorContains(t, err, want)
	}
}

func TestAStorageErrorIsNeverDamage(t *testing.T) {
	for name, data := range fixtures(t, "[lt]*.parquet") {
		whole := &disk{data: data}
		_, err := contents(t.Context(), whole, 1<<20)
		require.NoError(t, err)
		for n := int64(1); n <= whole.reads.Load(); n++ {
			d := &disk{data: data, failingNumber: n}
			if _, err := contents(t.Context(), d, 1<<20); d.reads.Load() >= n {
				require.ErrorIs(t, err, errOutage, name)
				require.NotErrorIs(t, err, ErrDamaged, name)
			}
		}
	}
}

func TestAChecksumIsVerified(t *testing.T) {
	data := fixtures(t, "table_overflow.parquet")["table_overflow.parquet"]
	data[bytes.LastIndex(data, []byte("header"))] ^= 1
	_, err := contents(t.Context(), &disk{data: data}, 1<<20)
	assert.ErrorContains(t, err, "checksum is wrong")
}

// survive reads any bytes, which must not cause a panic, even a caught one, or take much memory.
func survive(t *testing.T, data []byte) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := contents(t.Context(), &disk{data: data}, 1<<20)
	runtime.ReadMemStats(&after)
	if err != nil {
		require.NotContains(t, err.Error(), "panic")
		require.NotErrorIs(t, err, storage.ErrFault)
	}
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(256<<20))
}

func TestDamageIsSurvived(t *testing.T) {
	for name, whole := range fixtures(t, "*.parquet") {
		r := rand.New(rand.NewPCG(uint64(len(name)), uint64(len(whole))))
		for range 300 {
			data := slices.Clone(whole)
			for range 1 + r.IntN(3) {
				copy(data[r.IntN(len(data)):], [][]byte{{byte(r.Uint32())}, {0}, {0xff, 0xff, 0xff, 0xff, 0x07}}[r.IntN(3)])
			}
			survive(t, data)
		}
	}
}

func withFooter(footer []byte) []byte {
	return slices.Concat([]byte(magic), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

func TestAFooterCannotExhaustTheMemoryOrTheStack(t *testing.T) {
	for _, footer := range [][]byte{
		{0x29, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07}, // a schema of two billion elements
		{0x68, 0xff, 0xff, 0xff, 0xff, 0x07},       // a writer's name of two billion bytes
		bytes.Repeat([]byte{0xfc}, 1<<24),          // structures in structures
		bytes.Repeat([]byte{0x19}, 1<<24),          // lists in lists
	} {
		survive(t, withFooter(footer))
		_, err := contents(t.Context(), &disk{data: withFooter(footer)}, 0)
		assert.ErrorIs(t, err, ErrDamaged)
	}
}

func FuzzFile(f *testing.F) {
	for _, data := range fixtures(f, "*.parquet") {
		f.Add(data)
	}
	f.Fuzz(survive)
}
