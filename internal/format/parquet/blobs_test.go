package parquet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/internal/testkit/parquettest"
)

// pictures returns values of about some size, which are noise but for a shared start and a few repeats.
func pictures(r *rand.Rand, n, size int) (values [][]byte) {
	for range n {
		v := make([]byte, size/2+r.IntN(size))
		for i := range v {
			v[i] = byte(r.Uint32())
		}
		copy(v[:len(v)/16], "the same tables at the start of every file, the same tables")
		for range r.IntN(4) {
			from, to := r.IntN(len(v)), r.IntN(len(v))
			copy(v[to:], v[from:min(from+r.IntN(200), len(v))])
			clear(v[from:min(from+r.IntN(100), len(v))])
		}
		values = append(values, v)
	}
	return values
}

// write returns a file of one column, with a row group for every so many values.
func write(t *testing.T, values [][]byte, each int, codec format.CompressionCodec) []byte {
	t.Helper()
	return parquettest.File(t, each, codec, parquettest.Column{Name: "image", Values: values})
}

func TestAnEpochReadsAFileAboutOnce(t *testing.T) {
	const each, groups = 40, 12
	for _, c := range []struct {
		codec format.CompressionCodec
		size  int
		delay time.Duration
		full  float64 // the most times that a first full shuffle reads the file, with room for a quarter of it
	}{
		{format.Uncompressed, 20 << 10, 0, 2.1}, {format.Snappy, 20 << 10, 0, 2.1}, {format.Snappy, 20 << 10, 2 * slowRead, 2.1},
		{format.Uncompressed, 2 << 10, 0, 2.1}, {format.Snappy, 2 << 10, 0, 2.1}, {format.Zstd, 2 << 10, 0, 3.1},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			values := pictures(r, each*groups, c.size)
			data := write(t, values, each, c.codec)
			epochs := func(window int, most ...float64) {
				d, dir := &disk{data: data, delay: c.delay}, t.TempDir()
				cache := NewCache(int64(len(data)/4), dir, 1<<30)
				blobs := d.open(t).Columns[0].Blobs(cache)
				for _, most := range most {
					for start := 0; start < len(values); start += window {
						var readers sync.WaitGroup
						for part := range slices.Chunk(r.Perm(window), window/4) {
							readers.Go(func() {
								for _, i := range part {
									i += start
									got, err := blobs.Append(t.Context(), nil, i/each, i%each, 1<<20)
									assert.True(t, err == nil && bytes.Equal(values[i], got), "value %d: %v", i, err)
								}
							})
						}
						readers.Wait()
					}
					assert.Less(t, float64(d.bytes.Swap(0))/float64(len(data)), most)
					assert.LessOrEqual(t, cache.held, cache.room)
				}
				require.NoError(t, cache.Close())
				left, _ := os.ReadDir(dir)
				assert.Empty(t, left)
			}
			epochs(each*3/2, 1.2, 1.2)
			epochs(len(values), c.full, 1.2)
		})
	}
}

func TestPagesThatFitNowhereAreAFaultOfTheStorage(t *testing.T) {
	d := &disk{data: write(t, pictures(rand.New(rand.NewPCG(3, 4)), 40, 1<<10), 20, format.Zstd)}
	blobs := d.open(t).Columns[0].Blobs(NewCache(0, t.TempDir(), 100))
	for group := range 2 {
		_, err := blobs.Append(t.Context(), nil, group, 0, 1<<20)
		require.NoError(t, err)
	}
	_, err := blobs.Append(t.Context(), nil, 0, 1, 1<<20)
	require.ErrorIs(t, err, ErrBudget)
	assert.ErrorIs(t, err, storage.ErrFault)
}

func TestSkimmingReadsLittleOfAPage(t *testing.T) {
	for _, codec := range []format.CompressionCodec{format.Uncompressed, format.Snappy} {
		d := &disk{data: write(t, pictures(rand.New(rand.NewPCG(5, 6)), 40, 50<<10), 40, codec)}
		b := d.open(t).Columns[0].Blobs(nil)
		k := &b.chunks[0]
		require.NoError(t, b.findPages(t.Context(), k))
		s := &skimmer{ctx: t.Context(), r: d, page: k.pages[0].span, blocks: map[int][]byte{}, slow: -1 << 20} // however busy the machine is
		x := b.skimPage(s, k, k.pages[0])
		require.NotNil(t, x)
		assert.Len(t, x.values, 40)
		assert.Less(t, len(s.blocks)*blockBytes, len(d.data)/20)
	}
}

// checkExcerpts cuts a stream's output into values, and inflates each alone.
func checkExcerpts(t *testing.T, stream []byte, seed uint64) {
	t.Helper()
	if n, _ := snappy.DecodedLen(stream); n > 1<<20 {
		return
	}
	lazy := newSnappySource(inMemory(stream))
	body, err := snappy.Decode(nil, stream)
	if got := lazy.at(lazy.len()/2, min(lazy.len()/2, 64)); got != nil && err == nil {
		require.Equal(t, body[len(body)/2:][:len(got)], got)
	}
	var values []extent
	for r, end := rand.New(rand.NewPCG(seed, 7)), 0; err == nil && end < len(body); {
		start := min(end+r.IntN(5), len(body))
		end = min(start+r.IntN(1+len(body)/3), len(body))
		values = append(values, extent{int32(start), int32(end)})
	}
	// The padding lifts the limit on what is borrowed.
	x := excerptsOf(inMemory(stream), inMemory(append(body, make([]byte, 16*len(body)+1024)...)), values)
	for i := 0; x != nil && i < len(values); i++ {
		v := values[i]
		got, err := x.inflate([]byte("kept"), stream[x.of[i].start:x.of[i].end], i, int(v.end-v.start))
		require.NoError(t, err)
		require.Equal(t, "kept"+string(body[v.start:v.end]), string(got))
	}
}

func FuzzExcerpts(f *testing.F) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 8))
		f.Add(snappy.Encode(nil, bytes.Join(pictures(r, 8, 4<<r.IntN(9)), bytes.Repeat([]byte("abc"), r.IntN(60)))), seed)
	}
	f.Fuzz(checkExcerpts)
}
