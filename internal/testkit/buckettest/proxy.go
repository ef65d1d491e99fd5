package buckettest

import (
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// A Fault is what befalls one request.
type Fault int

// The faults.
const (
	None        Fault = iota
	Unavailable       // a 503
	Forbidden         // a 403
	Reset             // the connection ends before the response
	Stall             // no response comes
	CutBody           // the connection ends within the body
	StallBody         // the body stops
)

// A Proxy stands before a handler. It counts requests, and may delay or spoil them.
type Proxy struct {
	To    http.Handler
	Delay time.Duration

	Requests, Bytes atomic.Int64

	faults atomic.Pointer[func(n int64, r *http.Request) Fault]
}

// Spoil says what befalls the requests from now on. n counts them. If choose is nil, nothing does.
func (p *Proxy) Spoil(choose func(n int64, r *http.Request) Fault) { p.faults.Store(&choose) }

// ServeHTTP implements [http.Handler].
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n, fault := p.Requests.Add(1), None
	if choose := p.faults.Load(); choose != nil && *choose != nil {
		fault = (*choose)(n, r)
	}
	time.Sleep(p.Delay)
	switch fault {
	case Unavailable:
		http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
	case Forbidden:
		http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
	case Reset:
		panic(http.ErrAbortHandler)
	case Stall:
		<-r.Context().Done()
	default:
		p.To.ServeHTTP(&body{w, r, p, fault}, r)
	}
}

type body struct {
	http.ResponseWriter
	request *http.Request
	proxy   *Proxy
	fault   Fault
}

// ReadFrom lets a file server send a file without copying it.
func (b *body) ReadFrom(r io.Reader) (int64, error) {
	if b.fault != None {
		return io.Copy(struct{ io.Writer }{b}, r)
	}
	n, err := io.Copy(b.ResponseWriter, r)
	b.proxy.Bytes.Add(n)
	return n, err
}

func (b *body) Write(p []byte) (int, error) {
	if b.fault == None {
		b.proxy.Bytes.Add(int64(len(p)))
		return b.ResponseWriter.Write(p)
	}
	_, _ = b.ResponseWriter.Write(p[:len(p)/2])
	_ = http.NewResponseController(b.ResponseWriter).Flush()
	if b.fault == StallBody {
		<-b.request.Context().Done()
	}
	panic(http.ErrAbortHandler)
}

// Forward returns a handler that passes requests to a server as they are, so that signatures hold.
func Forward(server string) http.Handler {
	to, _ := url.Parse(server)
	return &httputil.ReverseProxy{
		Rewrite:    func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = to.Scheme, to.Host },
		Transport:  &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true},
		BufferPool: buffers{&sync.Pool{New: func() any { return new([bufferBytes]byte) }}},
		ErrorLog:   log.New(io.Discard, "", 0),
	}
}

const bufferBytes = 256 << 10

type buffers struct{ pool *sync.Pool }

func (b buffers) Get() []byte  { return b.pool.Get().(*[bufferBytes]byte)[:] }
func (b buffers) Put(p []byte) { b.pool.Put((*[bufferBytes]byte)(p)) }
