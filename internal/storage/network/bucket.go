package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fixpix/fixpix/internal/storage"
)

var bucketPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// admitBucket makes a bucket's site. All that follows the bucket's name is text: there is no query, and nothing is escaped.
func (f *fileSystem) admitBucket(address string) (err error) {
	origin, _ := storage.SplitAddress(address)
	scheme, name, _ := strings.Cut(origin, "://")
	open := map[string]func(string, time.Duration) (*site, error){"gs": openGCS, "s3": openS3}[scheme]
	switch {
	case open == nil:
		return errors.New("an address must start with gs://, s3://, https:// or http://")
	case !bucketPattern.MatchString(name):
		return errors.New("a bucket's name has only letters, digits, dots, dashes and underscores: credentials, a region and an endpoint go in the environment")
	case f.sites[origin] == nil:
		f.sites[origin], err = open(name, f.timeout)
	}
	return err
}

// A cloud is a kind of bucket.
type cloud interface {
	request(ctx context.Context, key string) (*http.Request, error)
	learn(context.Context, *refusal) bool

	// listRequest asks for up to limit names that start with prefix, as far as their next slash.
	listRequest(ctx context.Context, prefix, token string, limit int) (*http.Request, error)
	parsePage([]byte) (page, error)
}

// A page is a part of a listing.
type page struct {
	names []string // in full; a folder's ends in a slash
	next  string   // the token of the next page, if there is one
}

// A bucket is the service of a cloud. A folder is what the names of some objects start with.
type bucket struct{ cloud }

func (b bucket) stat(ctx context.Context, s *site, key string) (fs.FileInfo, error) {
	if key == "" {
		if _, err := b.list(ctx, s, "", true); err != nil && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		return info{name: ".", isDir: true}, nil
	}
	o, err := s.peek(ctx, key)
	if err == nil && o.size != 0 { // an empty object may mark a folder
		return o.info, nil
	} else if err != nil && !isAnswer(err) {
		return nil, err
	}
	switch names, failed := b.list(ctx, s, key+"/", true); {
	case len(names) > 0:
		return info{name: path.Base(key), isDir: true}, nil
	case failed != nil && !isAnswer(failed):
		return nil, failed
	case errors.Is(err, fs.ErrNotExist) && errors.Is(failed, fs.ErrPermission):
		return nil, fmt.Errorf("%w, and when asked for a folder of that name, %w", err, failed)
	case err != nil:
		return nil, err
	}
	return o.info, nil
}

// isAnswer reports whether an error is the server's word on a name.
func isAnswer(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

func (b bucket) readDir(ctx context.Context, s *site, key string) (entries []fs.DirEntry, err error) {
	prefix := strings.TrimPrefix(key+"/", "/")
	names, err := b.list(ctx, s, prefix, false)
	if err != nil {
		return nil, err
	} else if len(names) == 0 && key != "" {
		return nil, fs.ErrNotExist
	}
	slices.Sort(names)
	for _, whole := range slices.Compact(names) {
		switch name, isDir := strings.CutSuffix(strings.TrimPrefix(whole, prefix), "/"); {
		case whole == prefix: // the folder's marker
		case name == "" || strings.Contains(name, "/"):
			err = fmt.Errorf("the objects under %q cannot be read as files: give them names without an empty part", whole)
		default:
			entries = append(entries, fs.FileInfoToDirEntry(info{name: name, isDir: isDir}))
		}
	}
	return entries, err
}

// list returns the names under a prefix, or just the first.
func (b bucket) list(ctx context.Context, s *site, prefix string, justOne bool) (names []string, err error) {
	limit := 1000
	if justOne {
		limit = 1
	}
	for token, seen := "", map[string]bool{}; !seen[token]; {
		p, err := b.readPage(ctx, s, prefix, token, limit)
		if err != nil && token != "" { // part of a listing says nothing of the rest
			return nil, storage.Fault(fmt.Errorf("the listing broke off: %s", err.Error()))
		} else if err != nil {
			return nil, err
		}
		if names = append(names, p.names...); p.next == "" || justOne && len(names) > 0 {
			return names, nil
		}
		seen[token], token = true, p.next
	}
	return nil, storage.Fault(errors.New("the server's listing goes round in a loop"))
}

func (b bucket) readPage(ctx context.Context, s *site, prefix, token string, limit int) (p page, err error) {
	const maxPageBytes = 32 << 20
	err = s.retry(ctx, func() error {
		resp, err := s.send(ctx, func() (*http.Request, error) { return b.listRequest(ctx, prefix, token, limit) })
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		text, err := io.ReadAll(io.LimitReader(resp.Body, maxPageBytes))
		if err != nil {
			return err
		}
		if p, err = b.parsePage(text); err != nil {
			return storage.Fault(errors.New("the server's answer is not a bucket's listing"))
		}
		return nil
	})
	return p, err
}

// metadataTimeout is how long a machine's metadata server is given to show that it is there. One is
// asked only after a bucket has refused a request without credentials.
const metadataTimeout = 3 * time.Second

// isOn reports whether an environment variable says yes.
func isOn(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv(variable)))
}

// parseEndpoint returns an endpoint without its last slash. Its error leaves out the text, which may hold a password.
func parseEndpoint(text, defaultScheme string) (url.URL, error) {
	if !strings.Contains(text, "://") {
		text = defaultScheme + "://" + text
	}
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || u.Host == "" || !storage.IsWeb(u.String()) {
		return url.URL{}, errors.New("the endpoint that the environment gives is not an address such as https://host:port")
	}
	return url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}, nil
}

// escape spells text as one part of a path or a query. Only the characters that RFC 3986 leaves unreserved stay.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// below returns the address of a path under base. The path is escaped already.
func below(base url.URL, escaped string, query url.Values) *url.URL {
	base.RawPath = base.EscapedPath() + escaped
	plain, _ := url.PathUnescape(base.RawPath)
	base.Path, base.RawQuery = cmp.Or(plain, "/"), strings.ReplaceAll(query.Encode(), "+", "%20")
	return &base
}
