package remote_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/testkit/buckettest"
	"github.com/fixpix/fixpix/loader"
)

// nowAndThen has every kind of passing fault befall some requests.
func nowAndThen(n int64, _ *http.Request) buckettest.Fault {
	faults := map[int64]buckettest.Fault{
		2: buckettest.Unavailable, 3: buckettest.Unavailable, 7: buckettest.CutBody, 11: buckettest.Reset, 14: buckettest.Stall, 19: buckettest.StallBody, 25: buckettest.CutBody,
	}
	return faults[n%31]
}

// resumesExactly starts an outage during an epoch, which must then fail with its cause. Once it is
// over, a new loader goes on from the old one's state.
func resumesExactly(t *testing.T, source string, want []string, cause string, start, end func()) {
	t.Helper()
	l := newLoader(t, source)
	got, err := digests(t.Context(), l, start)
	require.ErrorIs(t, err, dataset.ErrStorage, source)
	require.Regexp(t, cause, err.Error())
	end()
	resumed := newLoader(t, source)
	require.NoError(t, resumed.Restore(l.State()))
	rest, err := digests(t.Context(), resumed, nil)
	require.NoError(t, err)
	require.Equal(t, want, append(got, rest...), source)
}

// scattered is a source that takes a request for each sample, so that none is read long before its batch.
const scattered = "list.csv"

func TestAnOutageIsNeverSkipped(t *testing.T) {
	files := tree(t)
	proxy := &buckettest.Proxy{To: buckettest.Files(files)}
	roots := buckettest.Roots(buckettest.Serve(t, proxy))
	t.Setenv("FIXPIX_STORAGE_TIMEOUT", "1200ms")
	want := epoch(t, onDisk(t, files)+"/"+scattered)
	for i, c := range []struct {
		fault buckettest.Fault
		cause string
	}{{buckettest.Forbidden, "403"}, {buckettest.Forbidden, "403"}, {buckettest.Unavailable, "503"}} {
		resumesExactly(t, roots[i]+"/"+scattered, want, c.cause,
			func() { proxy.Spoil(func(int64, *http.Request) buckettest.Fault { return c.fault }) },
			func() { proxy.Spoil(nil) })
	}
}

// What a bucket refuses to tell of is taken to be missing, but not once it refuses the source too.
func TestCredentialsMayExpireWhileASourceIsOpened(t *testing.T) {
	proxy := &buckettest.Proxy{To: buckettest.Files(tree(t))}
	root := buckettest.Roots(buckettest.Serve(t, proxy))[0]
	for _, source := range sources {
		open := func(lastGranted int64) (string, error) {
			proxy.Requests.Store(0)
			proxy.Spoil(func(n int64, _ *http.Request) buckettest.Fault {
				if n > lastGranted {
					return buckettest.Forbidden
				}
				return buckettest.None
			})
			set, err := dataset.Options{CacheDir: t.TempDir()}.Open(root + "/" + source)
			if err != nil {
				return "", err
			}
			return set.Describe().String() + set.Describe().Fingerprint, set.Close()
		}
		want, err := open(math.MaxInt64)
		require.NoError(t, err)
		for n, all := int64(0), proxy.Requests.Load(); n < all; n += 1 + n/8 {
			if got, err := open(n); err == nil {
				require.Equal(t, want, got, "%s after %d requests", source, n)
			} else {
				require.ErrorIs(t, err, dataset.ErrStorage, "%s after %d requests", source, n)
			}
		}
	}
}

func TestASignatureIsKeptNowhere(t *testing.T) {
	files := buckettest.Files(tree(t))
	server := buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "SECRET" || !strings.HasPrefix(r.URL.RawQuery, "sig=SECRET") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, r)
	}))
	for _, source := range sources[:2] {
		address := strings.Replace(server, "//", "//me:SECRET@", 1) + "/data/" + source + "?sig=SECRET"
		set, err := dataset.Open(address)
		require.NoError(t, err)
		var rec dataset.Record
		require.NoError(t, errors.Join(set.Read(t.Context(), 0, &rec), set.Close()))
		assert.Regexp(t, "^"+server+"/data/", rec.Name)

		l := newLoader(t, address)
		state, err := json.Marshal(l.State())
		require.NoError(t, err)
		assert.NotContains(t, fmt.Sprint(rec.Name, set.Describe(), string(state)), "SECRET")
		require.NoError(t, newLoader(t, address+"-renewed").Restore(l.State()))
	}
	cache := os.DirFS(os.Getenv("FIXPIX_CACHE_DIR"))
	names, err := fs.Glob(cache, "*")
	require.NoError(t, err)
	require.Len(t, names, 3, "an index for each shard, whatever the signature")
	for _, name := range names {
		data, err := fs.ReadFile(cache, name)
		require.NoError(t, err)
		assert.NotContains(t, name+string(data), "SECRET")
	}
}

func TestSeaweedFS(t *testing.T) {
	server := buckettest.SeaweedFS(t)
	testServer(t, server)

	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	_, err := dataset.Open("s3://data/photos")
	require.ErrorContains(t, err, "SignatureDoesNotMatch")
	t.Setenv("AWS_NO_SIGN_REQUEST", "true")
	_, err = dataset.Open("s3://data/photos")
	require.ErrorContains(t, err, "no AWS credentials")
}

func TestFakeGCSServer(t *testing.T) {
	server := buckettest.FakeGCS(t, "filesystem")
	want := testServer(t, server)

	for i := range 3 {
		var stored bytes.Buffer
		z := gzip.NewWriter(&stored)
		_, err := z.Write(tree(t)[fmt.Sprintf("shards/%d.tar", i)].Data)
		require.NoError(t, errors.Join(err, z.Close()))
		require.NoError(t, server.PutEncoded(fmt.Sprintf("encoded/%d.tar", i), stored.Bytes(), "gzip"))
	}
	assert.Equal(t, want, epoch(t, "gs://data/encoded"))
	assert.Equal(t, want, epoch(t, server.URL+"/download/storage/v1/b/data/o/encoded/{0..2}.tar?alt=media"), "the server inflates these")
}

// testServer holds a server's batches to a disk's, and returns those.
func testServer(t *testing.T, server *buckettest.Server) []string {
	t.Helper()
	files := tree(t)
	for name, file := range files {
		server.Put(name, file.Data)
	}
	proxy := &buckettest.Proxy{To: buckettest.Forward(server.URL)}
	buckettest.Serve(t, proxy)
	dir, root := onDisk(t, files)+"/", server.Root+"/"
	want := epoch(t, dir+scattered)

	t.Log("503s, stalls and cut bodies")
	t.Setenv("FIXPIX_STORAGE_TIMEOUT", "3s")
	for _, source := range sources {
		proxy.Spoil(nowAndThen)
		require.Equal(t, epoch(t, dir+source), epoch(t, root+source), source)
		proxy.Spoil(nil)
		require.NoError(t, newLoader(t, root+source).Restore(newLoader(t, dir+source).State()), "a state moves with its data")
	}
	_, err := dataset.Open(root + "shards/3.tar")
	require.ErrorIs(t, err, fs.ErrNotExist)

	t.Log("a restart, which two runs wait for and one does not")
	t.Setenv("FIXPIX_STORAGE_TIMEOUT", "2m")
	patient := []*loader.Loader{newLoader(t, root+sources[0]), newLoader(t, root+sources[1])}
	var runs sync.WaitGroup
	t.Setenv("FIXPIX_STORAGE_TIMEOUT", "2s")
	resumesExactly(t, root+scattered, want, "502 Bad Gateway", func() {
		server.Stop()
		for _, l := range patient {
			runs.Go(func() {
				got, err := digests(t.Context(), l, nil)
				assert.Equal(t, want, got, err)
			})
		}
	}, func() {
		server.Start()
		runs.Wait()
		t.Setenv("FIXPIX_STORAGE_TIMEOUT", "")
	})

	t.Log("a shard that is replaced by one of its size")
	l, changed := newLoader(t, root+sources[0]), bytes.Clone(files["shards/1.tar"].Data)
	changed[len(changed)/2]++
	server.Put("shards/1.tar", changed)
	_, err = digests(t.Context(), l, nil)
	require.ErrorIs(t, err, dataset.ErrStorage)
	require.ErrorContains(t, err, "has changed")
	return want
}
