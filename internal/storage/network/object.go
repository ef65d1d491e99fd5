package network

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"

	"github.com/fixpix/fixpix/internal/storage"
)

// An object is the version of a file that the first response for it described. Any other is an error.
type object struct {
	site *site
	key  string

	info
	known   bool // there has been a response
	seeks   bool
	isHTML  bool // by its Content-Type
	gzipped bool // by its Content-Encoding, so that its contents are what it inflates to
	head    []byte

	// mirror is where the object was last found, if a redirect led to another host. Asking there halves the requests.
	mirror atomic.Pointer[url.URL]
}

// headBytes is how much comes with the description. It is what tells a file's kind.
const headBytes = 4096

// peek describes an object. It asks for the first bytes, since a signed address is good only for a GET.
func (s *site) peek(ctx context.Context, key string) (*object, error) {
	o := &object{site: s, key: key}
	body := &stream{object: o, ctx: ctx, end: headBytes}
	defer body.Close()
	if err := s.retry(ctx, body.connect); err != nil || !o.seeks {
		return o, err
	}
	o.head = make([]byte, body.end)
	_, err := io.ReadFull(body, o.head)
	return o, err
}

// open returns an object's contents.
func (s *site) open(ctx context.Context, key string) (fs.File, error) {
	body := &stream{object: &object{site: s, key: key}, ctx: ctx, end: toTheEnd}
	if err := s.retry(ctx, body.connect); err != nil {
		return nil, err
	}
	contents, err := s.contentsOf(body)
	if err != nil {
		return nil, errors.Join(err, body.Close())
	}
	return decoded{body, contents}, nil
}

func (s *site) contentsOf(body *stream) (contents io.Reader, err error) {
	if contents = body; body.gzipped {
		if contents, err = gzip.NewReader(body); err != nil {
			return nil, fmt.Errorf("it is served as gzip, but cannot be inflated: %w", err)
		}
	}
	if _, isWeb := s.service.(*web); !isWeb || !body.isHTML {
		return contents, nil
	}
	// Some servers call anything HTML.
	buffered := bufio.NewReader(contents)
	head, err := buffered.Peek(512)
	if errors.Is(err, storage.ErrFault) {
		return nil, err
	} else if strings.HasPrefix(http.DetectContentType(head), "text/html") {
		return nil, errPage
	}
	return buffered, nil
}

// A decoded file is a stream, read through its contents.
type decoded struct {
	fs.File
	contents io.Reader
}

func (f decoded) Read(p []byte) (int, error) { return f.contents.Read(p) }

// Stat implements [fs.File].
func (o *object) Stat() (fs.FileInfo, error) { return o.info, nil }

// readFull fills p in one request, if all goes well.
func (o *object) readFull(ctx context.Context, p []byte, offset int64) error {
	body := &stream{object: o, ctx: ctx, offset: offset, end: offset + int64(len(p))}
	defer body.Close()
	_, err := io.ReadFull(body, p)
	return err
}

// get makes one attempt at a range, or at the whole if that is empty.
func (o *object) get(ctx context.Context, byteRange string) (*http.Response, error) {
	if o.key == "" {
		return nil, errFolder
	}
	var asked *url.URL
	mirror := o.mirror.Load()
	resp, err := o.site.send(ctx, func() (*http.Request, error) {
		req, err := o.site.service.request(ctx, o.key)
		if err != nil {
			return nil, err
		}
		if byteRange != "" {
			req.Header.Set("Range", byteRange)
		}
		if asked = req.URL; mirror != nil {
			req = redirect(req, mirror)
		}
		return req, nil
	})
	switch {
	case err == nil && !sameOrigin(asked, resp.Request.URL):
		o.mirror.Store(resp.Request.URL)
	case err != nil && mirror != nil: // such addresses expire
		o.mirror.Store(nil)
		return o.get(ctx, byteRange)
	}
	return resp, err
}

// accept learns the object from the first response, and holds later ones to that. It returns the offset at which the body starts.
func (o *object) accept(resp *http.Response) (start int64, err error) {
	h := resp.Header
	now := info{
		name: path.Base(o.key), size: resp.ContentLength,
		version: cmp.Or(h.Get("X-Goog-Generation"), strings.TrimPrefix(h.Get("Etag"), "W/"), h.Get("Last-Modified")),
	}
	partial := resp.StatusCode == http.StatusPartialContent
	if partial {
		var last int64
		if _, err := fmt.Sscanf(h.Get("Content-Range"), "bytes %d-%d/%d", &start, &last, &now.size); err != nil || start < 0 || now.size < 0 {
			return 0, errRange
		}
	} else if resp.StatusCode != http.StatusOK {
		return 0, &refusal{status: resp.StatusCode}
	}
	gzipped := strings.EqualFold(h.Get("Content-Encoding"), "gzip")
	if o.known {
		if now.version != o.version || gzipped != o.gzipped || now.size != o.size && min(now.size, o.size) >= 0 {
			return 0, storage.ErrChanged
		}
		return start, nil
	}
	now.modified, _ = http.ParseTime(h.Get("Last-Modified")) // if it has one
	o.isHTML = strings.HasPrefix(h.Get("Content-Type"), "text/html")
	now.isDir = o.isHTML && strings.HasSuffix(resp.Request.URL.Path, "/")
	o.info, o.known, o.gzipped = now, true, gzipped
	o.seeks = !gzipped && (partial || now.size >= 0 && now.size <= headBytes)
	return start, nil
}

var errRange = storage.Fault(errors.New("the server sent another range than the one that was asked for"))
