package network

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/internal/testkit/buckettest"
)

func serveOne(t *testing.T, contents io.ReaderAt, size int64) (*file, *buckettest.Proxy) {
	t.Helper()
	proxy := &buckettest.Proxy{To: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "a.tar", time.Time{}, io.NewSectionReader(contents, 0, size))
	})}
	f, name := connect(t, buckettest.Serve(t, proxy)+"/a")
	opened, err := f.OpenAt(t.Context(), name)
	require.NoError(t, err)
	proxy.Requests.Store(0)
	proxy.Bytes.Store(0)
	return opened.(*file), proxy
}

// Readers share blocks, and some give up half way. The others get the right bytes.
func TestRandomReadsGiveTheRightBytes(t *testing.T) {
	data := noise(1, 5*blockBytes+12345)
	f, _ := serveOne(t, bytes.NewReader(data), int64(len(data)))
	var readers sync.WaitGroup
	for seed := range uint64(8) {
		readers.Go(func() {
			r := rand.New(rand.NewPCG(seed, 0))
			for range 40 {
				p, offset := make([]byte, r.IntN(1<<r.IntN(23))), r.IntN(len(data))
				ctx, cancel := context.WithCancel(t.Context())
				impatient := r.IntN(4) == 0
				if impatient {
					time.AfterFunc(100*time.Microsecond, cancel)
				}
				n, err := f.ReadAt(ctx, p, int64(offset))
				if cancel(); impatient && err != nil {
					continue
				}
				want := data[offset:min(offset+len(p), len(data))]
				assert.True(t, bytes.Equal(want, p[:n]), "%d bytes at %d: %v", len(p), offset, err)
				assert.Equal(t, n < len(p), err != nil)
			}
		})
	}
	readers.Wait()
	require.NoError(t, f.Close())
	assert.Empty(t, f.blocks.held)
}

type zeros struct{}

func (zeros) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	return len(p), nil
}

func TestWhatEachOrderCosts(t *testing.T) {
	const samples, sampleBytes = 400, 100_000
	window := rand.New(rand.NewPCG(1, 0)).Perm(samples)
	for name, c := range map[string]struct {
		place    func(i int) int
		credit   int64
		requests int64   // at most
		bytes    float64 // at most, for each that is wanted
	}{
		"in order":          {func(i int) int { return i }, maxCredit, samples / 15, 1.06},
		"a window":          {func(i int) int { return window[i] }, maxCredit, samples / 8, 1.12},
		"a shuffle":         {func(i int) int { return window[i] * 1000 }, maxCredit, samples, 1},
		"one of four hosts": {func(i int) int { return 4 * i }, 2 * blockBytes, samples, 1.2},
	} {
		f, proxy := serveOne(t, zeros{}, 1<<40)
		f.blocks.credit = c.credit
		r, p := storage.Bind(t.Context(), f), make([]byte, sampleBytes)
		for i := range samples {
			_, err := r.ReadAt(p, headBytes+int64(c.place(i))*sampleBytes)
			require.NoError(t, err)
		}
		assert.LessOrEqual(t, proxy.Requests.Load(), c.requests, name)
		assert.LessOrEqual(t, float64(proxy.Bytes.Load()), c.bytes*samples*sampleBytes, name)
	}
}
