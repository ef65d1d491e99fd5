package network

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/fixpix/fixpix/internal/storage"
)

// web is a web server. It has files, but lists no folders.
type web struct {
	root    url.URL
	links   []*link
	byKey   map[string]*link
	folders map[string]bool   // the keys above the links
	typed   map[string]string // how the links spell the parts of their keys
}

// A link is an address as the user gave it. Its credentials serve the keys that are nearest to its own,
// such as those that its braces stand for, or that its list names.
type link struct {
	key, escapedPath string
	user             *url.Userinfo
	query            string
}

// admitWeb returns an address as a name: without its user and its query, and with its path as plain text.
func (f *fileSystem) admitWeb(address string) (name string, err error) {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" { // its error would quote the address
		return "", errors.New("it is not a valid address: a password or a path must have its special characters escaped, as in %25 for %")
	}
	origin := u.Scheme + "://" + u.Host
	if f.sites[origin] == nil {
		w := &web{root: url.URL{Scheme: u.Scheme, Host: u.Host}, byKey: map[string]*link{}, folders: map[string]bool{"": true}, typed: map[string]string{}}
		f.sites[origin] = newSite(w, f.timeout)
	}
	key, err := f.sites[origin].service.(*web).add(u)
	return storage.Join(origin, key), err
}

func (w *web) add(u *url.URL) (key string, err error) {
	typedPath := u.RawPath
	if typedPath == "" {
		typedPath = u.EscapedPath()
	}
	var parts, spelt []string
	for typed := range strings.SplitSeq(typedPath, "/") {
		part, _ := url.PathUnescape(typed) // as Parse has done
		if one := (url.URL{Path: part, RawPath: typed}); one.EscapedPath() != typed {
			typed = escape(part)
		}
		if strings.Contains(part, "/") { // it stays one part
			part = typed
		}
		parts, spelt, w.typed[part] = append(parts, part), append(spelt, typed), typed
	}
	key = path.Clean("/" + strings.Join(parts, "/"))[1:]
	l := &link{key, strings.Join(spelt, "/"), u.User, strings.ReplaceAll(u.RawQuery, " ", "%20")}
	if other := w.byKey[key]; other != nil && other.query != l.query {
		return "", errors.New("it is given twice with different queries, but only its path can name a file")
	}
	w.links, w.byKey[key] = append(w.links, l), l
	for folder := path.Dir(key); folder != "."; folder = path.Dir(folder) {
		w.folders[folder] = true
	}
	w.folders[key] = w.folders[key] || strings.HasSuffix(typedPath, "/")
	return key, nil
}

// nearest returns the link whose key starts most like a key.
func (w *web) nearest(key string) (best *link) {
	most := -1
	for _, l := range w.links {
		n := 0
		for n < min(len(key), len(l.key)) && key[n] == l.key[n] {
			n++
		}
		if n > most {
			best, most = l, n
		}
	}
	return best
}

func (w *web) request(_ context.Context, key string) (*http.Request, error) {
	l := w.byKey[key]
	if l == nil {
		derived := *w.nearest(key)
		l, derived.escapedPath = &derived, ""
		for part := range strings.SplitSeq(key, "/") {
			typed, ok := w.typed[part]
			if !ok {
				typed = escape(part)
			}
			l.escapedPath += "/" + typed
		}
	}
	req := newRequest(below(w.root, l.escapedPath, nil))
	if req.URL.RawQuery = l.query; l.user != nil {
		password, _ := l.user.Password()
		req.SetBasicAuth(l.user.Username(), password)
	}
	return req, nil
}

func (*web) learn(context.Context, *refusal) bool { return false }

func (w *web) stat(ctx context.Context, s *site, key string) (fs.FileInfo, error) {
	if w.folders[key] {
		return info{name: path.Base(key), isDir: true}, nil
	}
	o, err := s.peek(ctx, key)
	if err != nil {
		return nil, err
	}
	return o.info, nil
}

func (*web) readDir(context.Context, *site, string) ([]fs.DirEntry, error) { return nil, errNoListing }

var (
	errNoListing = denial("a web server's folders cannot be listed: name the files, as in train-{000..127}.tar, or a list of them")
	errPage      = storage.Fault(denial("the server sent a web page in place of the file, as for a login or an outage"))
)

// A denial counts as a lack of permission.
type denial string

func (d denial) Error() string      { return string(d) }
func (denial) Is(target error) bool { return target == fs.ErrPermission }
