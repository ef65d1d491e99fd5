// Package buckettest serves files on loopback as a bucket or a web server does, well or badly.
package buckettest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The credentials that [Isolate] gives for S3.
const (
	AccessKey = "fixpix"
	SecretKey = "only-for-this-test"
)

// Isolate points both clouds at a server on loopback. It gives S3 fixed credentials and Google's an
// emulator, which takes none, and switches off every search for others.
func Isolate(tb testing.TB, endpoint string) {
	tb.Helper()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if family, _, _ := strings.Cut(name, "_"); slices.Contains([]string{"AWS", "GOOGLE", "CLOUDSDK", "GCE", "GS"}, family) {
			tb.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey,
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_EC2_METADATA_SERVICE_ENDPOINT": endpoint,
		"STORAGE_EMULATOR_HOST": endpoint, "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE": endpoint, "CLOUDSDK_CONFIG": tb.TempDir(),
		"NO_GCE_CHECK": "true", "GCE_METADATA_HOST": strings.TrimPrefix(endpoint, "http://"),
		"FIXPIX_CACHE_DIR": tb.TempDir(), "FIXPIX_STORAGE_TIMEOUT": "",
	} {
		tb.Setenv(name, value)
	}
}

// Serve starts a server, calls [Isolate], and returns the server's address.
func Serve(tb testing.TB, handler http.Handler) string {
	tb.Helper()
	server := httptest.NewServer(handler)
	tb.Cleanup(server.Close)
	Isolate(tb, server.URL)
	return server.URL
}

// Roots returns the three addresses of [Files] on a server.
func Roots(server string) []string { return []string{"s3://data", "gs://data", server + "/data"} }

// Files serves a file system as the bucket "data" of both clouds, and as the web folder /data. Its
// listings have pages of two names.
func Files(files fs.FS) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		switch r.URL.Path {
		case "/data":
			listS3(w, files, query)
			return
		case "/storage/v1/b/data/o":
			listGCS(w, files, query)
			return
		}
		key, ok := strings.CutPrefix(r.URL.Path, "/data/")
		if !ok {
			key = strings.TrimPrefix(r.URL.Path, "/storage/v1/b/data/o/")
		}
		data, err := fs.ReadFile(files, key)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	})
}

func page(files fs.FS, prefix, token string) (objects, folders []string, next string) {
	const size = 2
	entries, _ := fs.ReadDir(files, path.Clean(prefix)) // one that is not there is empty
	start, _ := strconv.Atoi(token)
	if start+size < len(entries) {
		entries, next = entries[:start+size], strconv.Itoa(start+size)
	}
	for _, entry := range entries[start:] {
		if entry.IsDir() {
			folders = append(folders, prefix+entry.Name()+"/")
		} else {
			objects = append(objects, prefix+entry.Name())
		}
	}
	return objects, folders, next
}

func listS3(w http.ResponseWriter, files fs.FS, query url.Values) {
	objects, folders, next := page(files, query.Get("prefix"), query.Get("continuation-token"))
	fmt.Fprintf(w, "%s<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>%t</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", xml.Header, next != "", next)
	for _, name := range objects {
		fmt.Fprintf(w, "<Contents><Key>%s</Key></Contents>", url.QueryEscape(name))
	}
	for _, name := range folders {
		fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", url.QueryEscape(name))
	}
	fmt.Fprint(w, "</ListBucketResult>")
}

func listGCS(w http.ResponseWriter, files fs.FS, query url.Values) {
	objects, folders, next := page(files, query.Get("prefix"), query.Get("pageToken"))
	var items []map[string]string
	for _, name := range objects {
		items = append(items, map[string]string{"name": name})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"items": items, "prefixes": folders, "nextPageToken": next}) // the client may have gone
}
