package network

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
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
	"github.com/fixpix/fixpix/internal/testkit/buckettest"
)

func noise(seed, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	return data
}

// connect returns a file system that has admitted an address, and the address's name.
func connect(t *testing.T, address string) (storage.Network, string) {
	t.Helper()
	f, err := New()
	require.NoError(t, err)
	name, err := f.Admit(address)
	require.NoError(t, err)
	return f, name
}

func readAll(ctx context.Context, f storage.FS, name string) ([]byte, error) {
	file, err := f.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// fetch reads an address with a new file system.
func fetch(t *testing.T, address string) (string, error) {
	t.Helper()
	f, name := connect(t, address)
	data, err := readAll(t.Context(), f, name)
	return string(data), err
}

func TestNamesStayText(t *testing.T) {
	tree := fstest.MapFS{"d/empty": {}}
	for _, name := range []string{"a b", "a+b", "100%", "%41", "a?b=c&d", "#1", "é/ü", `a\b`, "a\nb", "<a>", "a;b", "...", "*"} {
		tree["d/"+name] = &fstest.MapFile{Data: []byte("of " + name)}
	}
	for _, root := range buckettest.Roots(buckettest.Serve(t, buckettest.Files(tree))) {
		f, _ := connect(t, root)
		for name, file := range tree {
			data, err := readAll(t.Context(), f, root+"/"+name)
			require.NoError(t, err, name)
			assert.Equal(t, string(file.Data), string(data))
			info, err := f.Stat(t.Context(), root+"/"+name)
			require.NoError(t, err, name)
			assert.EqualValues(t, len(file.Data), info.Size())
		}
		_, err := f.Stat(t.Context(), root+"/d/none")
		require.ErrorIs(t, err, fs.ErrNotExist)
		require.NotErrorIs(t, err, storage.ErrFault)
		if entries, err := f.ReadDir(t.Context(), root+"/d"); !storage.IsWeb(root) {
			require.NoError(t, err)
			want, _ := tree.ReadDir("d")
			assert.True(t, slices.EqualFunc(want, entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() && a.IsDir() == b.IsDir() }), entries)
		}
	}
}

func TestAWebAddressIsSentAsItWasTyped(t *testing.T) {
	server := buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) }))
	for typed, want := range map[string][2]string{
		"/refs%2Fconvert/a+b%20c.tar?x=%2F&y": {"/refs%2Fconvert/a+b c.tar", "/refs%2Fconvert/a+b%20c.tar?x=%2F&y"},
		"/é a.tar#part":                       {"/é a.tar", "/%C3%A9%20a.tar"},
		"//a.tar":                             {"/a.tar", "//a.tar"},
	} {
		f, name := connect(t, server+typed)
		assert.Equal(t, server+want[0], name)
		sent, err := readAll(t.Context(), f, name)
		require.NoError(t, err)
		assert.Equal(t, want[1], string(sent))
	}

	f, _ := connect(t, server+"/a%2Fb/{0..9}.tar?first")
	_, err := f.Admit(server + "/other/{0..9}.tar?second")
	require.NoError(t, err)
	for name, want := range map[string]string{"/a%2Fb/3.tar": "/a%2Fb/3.tar?first", "/other/3.tar": "/other/3.tar?second"} {
		sent, err := readAll(t.Context(), f, server+name)
		require.NoError(t, err)
		assert.Equal(t, want, string(sent))
	}
	_, err = f.Admit(server + "/other/{0..9}.tar?third")
	require.ErrorContains(t, err, "given twice")
}

// Whatever befalls the requests, and whether or not the server takes ranges, a read gives the right bytes.
func TestFaultsAreRiddenOut(t *testing.T) {
	data := noise(1, 100_000)
	files, ignoresRange := buckettest.Files(fstest.MapFS{"d/a": {Data: data}, "d/b": {}, "d/c": {}}), new(atomic.Bool)
	proxy := &buckettest.Proxy{To: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ignoresRange.Load() {
			r.Header.Del("Range")
		}
		files.ServeHTTP(w, r)
	})}
	server := buckettest.Serve(t, proxy)
	t.Setenv(timeoutVariable, "1200ms")
	var checks sync.WaitGroup
	var attempts sync.Map
	proxy.Spoil(func(_ int64, r *http.Request) buckettest.Fault {
		// Each fault befalls every other request of the clients that name it.
		who := r.URL.Query().Get("who")
		n, _ := attempts.LoadOrStore(who, new(atomic.Int64))
		if fault, _ := strconv.Atoi(who); n.(*atomic.Int64).Add(1)%2 == 1 {
			return buckettest.Fault(fault)
		}
		return buckettest.None
	})
	for _, ignores := range []bool{false, true} {
		ignoresRange.Store(ignores)
		for _, fault := range []buckettest.Fault{buckettest.Unavailable, buckettest.Reset, buckettest.Stall, buckettest.CutBody, buckettest.StallBody} {
			f, name := connect(t, fmt.Sprintf("%s/data/d/a?who=%d", server, fault))
			checks.Go(func() {
				got, err := readAll(t.Context(), f, name)
				assert.True(t, bytes.Equal(data, got), "fault %d: %v", fault, err)
				file, err := f.OpenAt(t.Context(), name)
				if ignores {
					assert.ErrorIs(t, err, storage.ErrNoSeek)
				} else if assert.NoError(t, err) {
					got, err = io.ReadAll(io.NewSectionReader(storage.Bind(t.Context(), file), 90_000, 20_000))
					assert.True(t, bytes.Equal(data[90_000:], got), "fault %d: %v", fault, err)
				}
			})
		}
		checks.Wait()
	}

	proxy.Spoil(func(n int64, _ *http.Request) buckettest.Fault {
		return []buckettest.Fault{buckettest.None, buckettest.Unavailable, buckettest.CutBody}[n%3]
	})
	for _, root := range buckettest.Roots(server)[:2] {
		f, _ := connect(t, root)
		entries, err := f.ReadDir(t.Context(), root+"/d")
		require.NoError(t, err)
		assert.Len(t, entries, 3)
	}
}

func TestAnOutageIsAFaultThatGivesItsCause(t *testing.T) {
	proxy := &buckettest.Proxy{To: buckettest.Files(fstest.MapFS{"a": {Data: []byte("a")}})}
	server := buckettest.Serve(t, proxy)
	t.Setenv(timeoutVariable, "300ms")
	for fault, cause := range map[buckettest.Fault]string{
		buckettest.Unavailable: `503 Service Unavailable \(SlowDown\)`,
		buckettest.Forbidden:   `403 Forbidden \(AccessDenied\)`,
		buckettest.Stall:       "sent nothing for 50ms",
		buckettest.CutBody:     "ended early|sent nothing", // on a busy machine
	} {
		proxy.Spoil(func(int64, *http.Request) buckettest.Fault { return fault })
		_, err := fetch(t, server+"/data/a")
		require.ErrorIs(t, err, storage.ErrFault)
		require.NotErrorIs(t, err, io.EOF)
		require.NotErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.Regexp(t, cause, err.Error())
	}
}

func TestAWebPageIsNotTakenForTheFile(t *testing.T) {
	server := buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, map[string]string{"/a.jpg": "<!DOCTYPE html><p>Back soon", "/mislabelled.jpg": "JFIF"}[r.URL.Path])
	}))
	_, err := fetch(t, server+"/a.jpg")
	require.ErrorIs(t, err, storage.ErrFault)
	got, err := fetch(t, server+"/mislabelled.jpg")
	require.NoError(t, err)
	assert.Equal(t, "JFIF", got)
}

func TestCancellingEndsAStalledRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	proxy := new(buckettest.Proxy)
	proxy.Spoil(func(int64, *http.Request) buckettest.Fault {
		cancel()
		return buckettest.Stall
	})
	f, name := connect(t, buckettest.Serve(t, proxy)+"/a")
	_, err := readAll(ctx, f, name)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAnObjectThatChangesIsAnError(t *testing.T) {
	for _, header := range []string{"ETag", "X-Goog-Generation", "Last-Modified", "size", "gone"} {
		var changed atomic.Bool
		server := buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(header, fmt.Sprint(changed.Load()))
			size := 10_000
			if changed.Load() && header == "size" {
				size++
			} else if changed.Load() && header == "gone" {
				http.NotFound(w, r)
				return
			}
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(make([]byte, size)))
		}))
		f, name := connect(t, server+"/a")
		file, err := f.OpenAt(t.Context(), name)
		require.NoError(t, err)
		_, err = file.ReadAt(t.Context(), make([]byte, 10), 5000)
		require.NoError(t, err)
		changed.Store(true)
		for range 2 * nearReads { // directly, and in a block
			_, err = file.ReadAt(t.Context(), make([]byte, 10), 6000)
			require.ErrorIs(t, err, storage.ErrChanged, header)
		}
	}
}

func TestAWrongRangeIsNotTakenForTheRightOne(t *testing.T) {
	server := buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Range", "bytes=100-")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(make([]byte, 10_000)))
	}))
	_, err := fetch(t, server+"/a")
	require.ErrorIs(t, err, errRange)
}

func TestContentEncodingIsUndone(t *testing.T) {
	data, stored := noise(1, 50_000), new(bytes.Buffer)
	z := gzip.NewWriter(stored)
	_, err := z.Write(data)
	require.NoError(t, errors.Join(err, z.Close()))
	// As Google's server does, it inflates the object, and ignores Range, for a client that does not accept gzip.
	proxy := &buckettest.Proxy{To: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept-Encoding") != "gzip" && r.Header.Get("Authorization") == "" {
			_, _ = w.Write(data)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(stored.Bytes()))
	})}
	proxy.Spoil(func(n int64, _ *http.Request) buckettest.Fault { return buckettest.CutBody * buckettest.Fault(n%2) })
	for _, root := range buckettest.Roots(buckettest.Serve(t, proxy)) {
		f, name := connect(t, root+"/a")
		_, err := f.OpenAt(t.Context(), name)
		require.ErrorIs(t, err, storage.ErrNoSeek)
		proxy.Requests.Store(0)
		got, err := readAll(t.Context(), f, name)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(data, got), root)
	}
}

func TestARedirectTakesNoCredentialsToAnotherHost(t *testing.T) {
	var signature, redirects atomic.Int64
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name := range r.Header {
			assert.Contains(t, []string{"User-Agent", "Accept-Encoding", "Range"}, name)
		}
		if r.URL.RawQuery != fmt.Sprint(signature.Load()) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(make([]byte, 10_000)))
	}))
	defer mirror.Close()
	server := buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotEmpty(t, r.Header.Get("Authorization"))
		if r.URL.Path != "/moved" {
			http.Redirect(w, r, "/moved", http.StatusFound)
			return
		}
		redirects.Add(1)
		http.Redirect(w, r, fmt.Sprint(mirror.URL, "/a?", signature.Load()), http.StatusTemporaryRedirect)
	}))
	t.Setenv("AWS_SESSION_TOKEN", "SECRET")
	t.Setenv("STORAGE_EMULATOR_HOST", "")
	t.Setenv("CLOUDSDK_AUTH_ACCESS_TOKEN", "SECRET")
	for _, address := range []string{"s3://data/a", "gs://data/a", strings.Replace(server, "//", "//me:SECRET@", 1) + "/a?sig=SECRET"} {
		redirects.Store(0)
		f, name := connect(t, address)
		file, err := f.OpenAt(t.Context(), name)
		require.NoError(t, err)
		for i := range int64(2) {
			_, err = file.ReadAt(t.Context(), make([]byte, 10), 5000)
			require.NoError(t, err)
			assert.Equal(t, i+1, redirects.Load(), "the mirror is remembered until its address expires")
			signature.Add(1)
		}
	}
}

func TestHTTPS(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/plain" {
			http.Redirect(w, r, "http://"+r.Host, http.StatusFound)
		}
	}))
	defer server.Close()
	buckettest.Isolate(t, server.URL)
	_, err := fetch(t, server.URL+"/a")
	require.ErrorContains(t, err, "certificate")

	f, name := connect(t, server.URL+"/plain")
	f.(*fileSystem).sites[server.URL].transport = server.Client().Transport
	_, err = readAll(t.Context(), f, name)
	require.ErrorContains(t, err, "not https")

	t.Setenv("AWS_CA_BUNDLE", writeFile(t, pemOf("CERTIFICATE", server.Certificate().Raw)))
	_, err = fetch(t, "s3://data/a")
	require.NoError(t, err)
}

func TestNoErrorHasCredentials(t *testing.T) {
	server := buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/loop":
			http.Redirect(w, r, r.RequestURI, http.StatusFound)
		case "/astray":
			w.Header().Set("Location", "http://%SECRET")
			w.WriteHeader(http.StatusFound)
		case "/reset":
			panic(http.ErrAbortHandler)
		default:
			http.Error(w, "<Error><Code>SECRET1</Code><Message>SECRET</Message></Error>", http.StatusForbidden)
		}
	}))
	t.Setenv(timeoutVariable, "100ms")
	user := strings.Replace(server, "//", "//me:SECRET@", 1)
	for _, address := range []string{
		user + "/a?SECRET", user + "/loop?SECRET", user + "/astray?SECRET", user + "/reset#SECRET", user + "/100%?SECRET", server + "/a?x@SECRET\n",
		"https://me:SECRET/SECRET@127.0.0.1/a", "https://me:SECRET?SECRET@127.0.0.1/a", "s3://me:SECRET/SECRET@data/a", "s3://data?key=SECRET", "ftp://me:SECRET@127.0.0.1/a",
	} {
		f, err := New()
		require.NoError(t, err)
		name, err := f.Admit(address)
		if err == nil {
			_, err = readAll(t.Context(), f, name)
		}
		require.Error(t, err, address)
		assert.NotContains(t, name+err.Error(), "SECRET", address)
	}
}

func TestAListingThatCannotBeTrustedIsAnError(t *testing.T) {
	for want, pages := range map[string][2]string{
		"in a loop":     {`{"nextPageToken": "a"}`, `{"nextPageToken": "a"}`},
		"broke off":     {`{"items": [{"name": "d/a"}], "nextPageToken": "a"}`, ""},
		"not a bucket":  {"<html>"},
		"an empty part": {`{"prefixes": ["d//"]}`},
	} {
		buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			text := pages[len(r.URL.Query().Get("pageToken"))]
			if text == "" {
				w.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprint(w, text)
		}))
		f, name := connect(t, "gs://data/d")
		_, err := f.ReadDir(t.Context(), name)
		require.ErrorContains(t, err, want)
		require.NotErrorIs(t, err, fs.ErrPermission)
	}
}
