package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/fixpix/fixpix/internal/storage"
)

// A service is what is particular to a scheme.
type service interface {
	// request returns a GET of an object, with its credentials.
	request(ctx context.Context, key string) (*http.Request, error)

	// learn reports whether a refusal has changed the requests to come, as when it names the bucket's region.
	learn(context.Context, *refusal) bool

	stat(ctx context.Context, s *site, key string) (fs.FileInfo, error)
	readDir(ctx context.Context, s *site, key string) ([]fs.DirEntry, error)
}

// A site is one bucket or web server. All its requests are GETs, so any can be made again.
type site struct {
	service   service
	transport http.RoundTripper
	timeout   time.Duration // for all the attempts at one step of progress

	answered atomic.Bool
	learning chan struct{} // held while the service learns
	lessons  atomic.Int64
}

func newSite(service service, timeout time.Duration) *site {
	return &site{service: service, transport: transport, timeout: timeout, learning: make(chan struct{}, 1)}
}

// transport speaks HTTP/1.1. HTTP/2 would put hundreds of reads on one connection, where they would
// share its bandwidth and its stalls.
var transport = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	Protocols:           onlyHTTP1(),
	DisableCompression:  true,
	MaxIdleConnsPerHost: 1024,
	IdleConnTimeout:     15 * time.Second,
	TLSHandshakeTimeout: defaultTimeout,
}

func onlyHTTP1() *http.Protocols {
	p := new(http.Protocols)
	p.SetHTTP1(true)
	return p
}

// A passing error is one that another attempt might not meet.
type passing struct {
	error
	wait time.Duration // that the server asks for
}

func (p passing) Unwrap() error { return p.error }

// retry makes attempts, ever further apart, until one ends without a passing error or the time is up.
func (s *site) retry(ctx context.Context, attempt func() error) error {
	// A site that has never answered is more likely misspelt than down.
	const firstContactAttempts = 5
	start := time.Now()
	pauses := backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: s.timeout / 12}
	for attempts := 1; ; attempts++ {
		err := attempt()
		if err == nil {
			return nil
		}
		var cause passing
		if ctx.Err() != nil {
			return ctx.Err()
		} else if !errors.As(err, &cause) {
			return err
		}
		left := s.timeout - time.Since(start)
		if left <= 0 || attempts == firstContactAttempts && !s.answered.Load() {
			return storage.Fault(fmt.Errorf("%d attempts in %v failed: %w", attempts, time.Since(start).Round(100*time.Millisecond), cause.error))
		}
		select {
		case <-time.After(min(max(pauses.NextBackOff(), cause.wait), left)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// send makes one attempt at a request, and follows its redirects. Any response but a 2xx is a [*refusal].
//
// It does without [http.Client], whose errors quote addresses, and which passes the query on as the
// Referer, and all but a few headers to any host.
func (s *site) send(ctx context.Context, request func() (*http.Request, error)) (*http.Response, error) {
	const maxRedirects = 10
	lessons := s.lessons.Load()
	req, err := request()
	if err != nil {
		return nil, passing{error: err}
	}
	for range maxRedirects {
		resp, err := s.roundTrip(ctx, req)
		if err != nil || resp.StatusCode/100 == 2 {
			return resp, err
		}
		r := readRefusal(resp)
		if s.learn(ctx, r); s.lessons.Load() != lessons || r.passes() {
			return nil, passing{r, r.retryAfter()}
		}
		next, err := resp.Location()
		switch {
		case resp.StatusCode/100 != 3 || err != nil:
			return nil, r
		case req.URL.Scheme == "https" && next.Scheme != "https":
			return nil, storage.Fault(errors.New("the server redirects to an address that is not https"))
		}
		req = redirect(req, next)
	}
	return nil, storage.Fault(fmt.Errorf("the server redirects more than %d times", maxRedirects))
}

func (s *site) learn(ctx context.Context, r *refusal) {
	select {
	case s.learning <- struct{}{}:
		defer func() { <-s.learning }()
		if s.service.learn(ctx, r) {
			s.lessons.Add(1)
		}
	case <-ctx.Done():
	}
}

func newRequest(u *url.URL) *http.Request {
	return &http.Request{Method: http.MethodGet, URL: u, Host: u.Host, Header: http.Header{"User-Agent": {"fixpix"}, "Accept-Encoding": {"identity"}}}
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// redirect returns a request for another address. Credentials stay with their scheme, host and port.
func redirect(from *http.Request, to *url.URL) *http.Request {
	req := newRequest(to)
	kept := []string{"Range", "Accept-Encoding"}
	if sameOrigin(from.URL, to) {
		kept = append(kept, "Authorization")
	}
	for _, name := range kept {
		if values := from.Header[name]; values != nil {
			req.Header[name] = values
		}
	}
	return req
}

// roundTrip gives up on a server that stalls, before the response or in its body.
func (s *site) roundTrip(ctx context.Context, req *http.Request) (*http.Response, error) {
	w := &watched{limit: s.timeout / 6}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(w.limit, func() { w.cancel(fmt.Errorf("the server sent nothing for %v", w.limit.Round(time.Millisecond))) })
	resp, err := s.transport.RoundTrip(req.WithContext(w.ctx))
	if w.timer.Stop(); err != nil {
		defer w.cancel(nil)
		if errors.As(err, new(*tls.CertificateVerificationError)) {
			return nil, storage.Fault(err)
		}
		return nil, w.explain(err)
	}
	s.answered.Store(true)
	w.body, resp.Body = resp.Body, w
	return resp, nil
}

// A watched body is cancelled if a read of it takes too long. The time between reads does not count.
type watched struct {
	body   io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	limit  time.Duration
}

func (w *watched) Read(p []byte) (int, error) {
	w.timer.Reset(w.limit)
	n, err := w.body.Read(p)
	if w.timer.Stop(); err != nil && err != io.EOF { //nolint:errorlint // a wrapped one is a broken connection
		err = w.explain(err)
	}
	return n, err
}

func (w *watched) Close() error {
	defer w.cancel(nil)
	return w.body.Close()
}

var errCut = errors.New("the connection ended early")

func (w *watched) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	return passing{error: cmp.Or(context.Cause(w.ctx), err)}
}
