package remote_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/testkit/buckettest"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/recipe"
)

// BenchmarkDistance compares shards that are 30 ms away with the same in the page cache, taking turns.
// The server and the proxy take their time from the same cores as the loader.
func BenchmarkDistance(b *testing.B) {
	const shards = 48
	names, _ := filepath.Glob(filepath.Join(os.Getenv("FIXPIX_CORPUS"), "photos", "*"))
	if len(names) == 0 {
		b.Skip("set FIXPIX_CORPUS")
	}
	photos, files := make([][]byte, len(names)), fstest.MapFS{}
	for i, name := range names {
		var err error
		photos[i], err = os.ReadFile(name)
		require.NoError(b, err)
	}
	shard := shardOf(b, 0, photos)
	for i := range shards {
		files[fmt.Sprint(i, ".tar")] = &fstest.MapFile{Data: shard}
	}
	dir := onDisk(b, files)
	compare := func(b *testing.B, server http.Handler, root string) {
		proxy := &buckettest.Proxy{To: server, Delay: 30 * time.Millisecond}
		buckettest.Serve(b, proxy)
		pattern := fmt.Sprintf("/{0..%d}.tar", shards-1)
		for _, order := range []struct {
			name string
			opts loader.Options
		}{{"in-order", loader.Options{}}, {"window", loader.Options{Shuffle: true, ShuffleWindow: 1000}}, {"shuffle", loader.Options{Shuffle: true}}} {
			b.Run(order.name, func(b *testing.B) {
				var near, far time.Duration
				var requests, bytes int64
				for b.Loop() {
					near += timeEpoch(b, dir+pattern, order.opts, proxy)
					far += timeEpoch(b, root+pattern, order.opts, proxy)
					requests, bytes = proxy.Requests.Load(), proxy.Bytes.Load()
				}
				samples := float64(shards * len(photos))
				b.ReportMetric(samples*float64(b.N)/near.Seconds(), "local-images/s")
				b.ReportMetric(100*near.Seconds()/far.Seconds(), "%-of-local")
				b.ReportMetric(float64(requests)/samples, "requests/sample")
				b.ReportMetric(float64(bytes)/float64(shards*len(shard)), "fetched/stored")
			})
		}
	}
	b.Run("files", func(b *testing.B) { // a server that takes next to no time
		server := http.NewServeMux()
		server.Handle("/data", buckettest.Files(files))
		server.Handle("/data/", http.StripPrefix("/data", http.FileServer(http.Dir(dir))))
		compare(b, server, "s3://data")
	})
	for name, start := range map[string]func(testing.TB) *buckettest.Server{
		"SeaweedFS":       buckettest.SeaweedFS,
		"fake-gcs-server": func(tb testing.TB) *buckettest.Server { return buckettest.FakeGCS(tb, "filesystem") },
	} {
		b.Run(name, func(b *testing.B) {
			server := start(b)
			for name, file := range files {
				server.Put(name, file.Data)
			}
			compare(b, buckettest.Forward(server.URL), server.Root)
		})
	}
}

// timeEpoch leaves the opening out of the time, and out of the proxy's counts.
func timeEpoch(b *testing.B, source string, opts loader.Options, proxy *buckettest.Proxy) time.Duration {
	b.Helper()
	r, err := recipe.Load("imagenet-train")
	require.NoError(b, err)
	set, err := dataset.Open(source)
	require.NoError(b, err)
	defer set.Close()
	l, err := loader.New(r, set, opts)
	require.NoError(b, err)
	proxy.Requests.Store(0)
	proxy.Bytes.Store(0)
	start := time.Now()
	for batch, err := range l.Batches(b.Context()) {
		require.NoError(b, err)
		batch.Release()
	}
	return time.Since(start)
}
