package network

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"cloud.google.com/go/compute/metadata"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/fixpix/fixpix/internal/storage"
)

// gcs is a bucket of Google Cloud Storage, read through its JSON API.
type gcs struct {
	objects       url.URL
	tokens        atomic.Pointer[oauth2.TokenSource] // nil for no credentials
	token         atomic.Pointer[oauth2.Token]
	mayAskMachine bool // the metadata server is still to be looked for
}

func openGCS(name string, timeout time.Duration) (*site, error) {
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	endpoint, err := parseEndpoint(cmp.Or(emulator, os.Getenv("CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE"), "https://storage.googleapis.com"), "http")
	if err != nil {
		return nil, err
	}
	endpoint.Path = strings.TrimSuffix(endpoint.Path, "/storage/v1") + "/storage/v1/b/" + name + "/o"
	b := &gcs{objects: endpoint}
	if emulator == "" && !isOn("GS_NO_SIGN_REQUEST") {
		tokens, err := googleCredentials(timeout)
		if err != nil {
			return nil, err
		} else if tokens != nil {
			b.tokens.Store(&tokens)
		}
		b.mayAskMachine = tokens == nil && !isOn("NO_GCE_CHECK")
	}
	return newSite(bucket{b}, timeout), nil
}

// googleCredentials returns those of the environment or of gcloud's file, or nil. It calls nobody.
func googleCredentials(timeout time.Duration) (oauth2.TokenSource, error) {
	if token := os.Getenv("CLOUDSDK_AUTH_ACCESS_TOKEN"); token != "" {
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: strings.TrimSpace(token)}), nil
	}
	given := os.Getenv("GOOGLE_APPLICATION_CREDENTIALS")
	text, err := os.ReadFile(cmp.Or(given, gcloudCredentialsFile()))
	if err != nil && given == "" {
		return nil, nil
	} else if err != nil { // the variable is often given the key itself, so its value is left out
		return nil, fmt.Errorf("$GOOGLE_APPLICATION_CREDENTIALS must name a file: %w", errors.Unwrap(err))
	}
	var file struct{ Type google.CredentialsType }
	if json.Unmarshal(text, &file) != nil {
		return nil, errors.New("the file of Google's credentials is not JSON")
	}
	client := &http.Client{Timeout: timeout / 6, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, client)
	credentials, err := google.CredentialsFromJSONWithType(ctx, text, file.Type, "https://www.googleapis.com/auth/cloud-platform")
	if err != nil {
		return nil, fmt.Errorf("the file of Google's credentials: %w", err)
	}
	return credentials.TokenSource, nil
}

// gcloudCredentialsFile is what "gcloud auth application-default login" writes.
func gcloudCredentialsFile() string {
	home, _ := os.UserHomeDir()
	usual := filepath.Join(home, ".config", "gcloud")
	if runtime.GOOS == "windows" {
		usual = filepath.Join(os.Getenv("APPDATA"), "gcloud")
	}
	return filepath.Join(cmp.Or(os.Getenv("CLOUDSDK_CONFIG"), usual), "application_default_credentials.json")
}

func (b *gcs) get(ctx context.Context, escapedPath string, query url.Values) (*http.Request, error) {
	req, tokens := newRequest(below(b.objects, escapedPath, query)), b.tokens.Load()
	if tokens == nil {
		return req, nil
	}
	token := b.token.Load()
	if !token.Valid() {
		var err error
		if token, err = storage.Await(ctx, (*tokens).Token, nil); err != nil {
			return nil, fmt.Errorf("no token from Google: %w", withoutBody(err))
		}
		b.token.Store(token)
	}
	token.SetAuthHeader(req)
	return req, nil
}

// withoutBody leaves out what a token server said, which may quote the request.
func withoutBody(err error) error {
	if r := (*oauth2.RetrieveError)(nil); errors.As(err, &r) {
		return errors.New(strings.TrimSpace(fmt.Sprintf("its server answered %d %.40s", r.Response.StatusCode, r.ErrorCode)))
	}
	return err
}

func (b *gcs) request(ctx context.Context, key string) (*http.Request, error) {
	req, err := b.get(ctx, "/"+escape(key), url.Values{"alt": {"media"}})
	if err == nil { // an object that is stored as gzip then comes as it is, so that a broken read can go on
		req.Header.Set("Accept-Encoding", "gzip")
	}
	return req, err
}

func (b *gcs) learn(ctx context.Context, r *refusal) bool {
	if !r.denied() || b.tokens.Load() != nil {
		return false
	}
	r.advice = "no Google credentials were found or sent"
	if !b.mayAskMachine {
		return false
	}
	quick, cancel := context.WithTimeout(ctx, metadataTimeout)
	defer cancel()
	found := metadata.OnGCEWithContext(quick)
	if b.mayAskMachine = ctx.Err() != nil; found {
		tokens := google.ComputeTokenSource("")
		b.tokens.Store(&tokens)
	}
	return found
}

func (b *gcs) listRequest(ctx context.Context, prefix, token string, limit int) (*http.Request, error) {
	query := url.Values{"delimiter": {"/"}, "prefix": {prefix}, "maxResults": {strconv.Itoa(limit)}, "fields": {"kind,items(name),prefixes,nextPageToken"}}
	if token != "" {
		query.Set("pageToken", token)
	}
	return b.get(ctx, "", query)
}

func (*gcs) parsePage(text []byte) (page, error) {
	var result struct {
		Items         []struct{ Name string }
		Prefixes      []string
		NextPageToken string
	}
	err := json.Unmarshal(text, &result)
	p := page{result.Prefixes, result.NextPageToken}
	for _, item := range result.Items {
		p.names = append(p.names, item.Name)
	}
	return p, err
}
