package buckettest

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Server is another's program that has the bucket "data", on loopback.
type Server struct {
	URL  string
	Root string // the bucket's address

	tb      testing.TB
	dir     string
	command []string
	process *exec.Cmd
	log     bytes.Buffer
	put     func(name string, data []byte) error
	create  func() // the bucket, unless it is there
}

// newServer skips the test unless $FIXPIX_BUCKET_SERVERS is set.
func newServer(tb testing.TB, program string) *Server {
	tb.Helper()
	if os.Getenv("FIXPIX_BUCKET_SERVERS") == "" {
		tb.Skipf("set FIXPIX_BUCKET_SERVERS=1, with %s on PATH", program)
	}
	s := &Server{tb: tb, dir: tb.TempDir(), command: []string{program}}
	tb.Cleanup(func() {
		if s.Stop(); tb.Failed() {
			tb.Logf("%s's log ends:\n%s", program, s.log.Bytes()[max(s.log.Len()-4096, 0):])
		}
	})
	return s
}

// freePorts returns ports that differ, and that nobody had a moment ago.
func freePorts(tb testing.TB, n int) (ports []int) {
	tb.Helper()
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(tb, err)
		defer l.Close()
		ports = append(ports, l.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// SeaweedFS starts an S3 server that checks signatures.
func SeaweedFS(tb testing.TB) *Server {
	tb.Helper()
	s := newServer(tb, "weed")
	s.command = append(s.command, "-logdir="+s.dir, "server", "-dir="+s.dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=1024", "-master.electionTimeout=1s", "-volume.preStopSeconds=0", "-s3", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0",
		"-s3.localSocket="+filepath.Join(s.dir, "s3"), "-filer.localSocket="+filepath.Join(s.dir, "filer"))
	flags := strings.Fields("s3.port s3.port.grpc master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc")
	ports := freePorts(tb, len(flags))
	for i, flag := range flags {
		s.command = append(s.command, fmt.Sprintf("-%s=%d", flag, ports[i]))
		if service, ok := strings.CutSuffix(flag, ".port.grpc"); ok { // no flag moves these sockets
			tb.Cleanup(func() { _ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", service, ports[i])) })
		}
	}
	s.URL, s.Root = fmt.Sprint("http://127.0.0.1:", ports[0]), "s3://data"
	s.put = func(name string, data []byte) error {
		address := s.URL + strings.TrimSuffix("/data/"+strings.ReplaceAll(escape(name), "%2F", "/"), "/")
		return send(http.MethodPut, address, data, func(req *http.Request) error {
			const payload = "UNSIGNED-PAYLOAD"
			req.Header.Set("X-Amz-Content-Sha256", payload)
			signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
			return signer.SignHTTP(tb.Context(), aws.Credentials{AccessKeyID: AccessKey, SecretAccessKey: SecretKey}, req, payload, "s3", "us-east-1", time.Now())
		})
	}
	s.create = func() { _ = s.put("", nil) }
	s.Start()
	return s
}

// FakeGCS starts fake-gcs-server. backend is "memory", or "filesystem" for one that can be restarted.
func FakeGCS(tb testing.TB, backend string) *Server {
	tb.Helper()
	s, port := newServer(tb, "fake-gcs-server"), freePorts(tb, 1)[0]
	s.URL, s.Root = fmt.Sprint("http://127.0.0.1:", port), "gs://data"
	s.command = append(s.command, "-scheme=http", "-host=127.0.0.1", "-port="+strconv.Itoa(port), "-external-url="+s.URL,
		"-backend="+backend, "-filesystem-root="+s.dir, "-log-level=error")
	s.put = func(name string, data []byte) error { return s.PutEncoded(name, data, "") }
	s.create = func() { _ = send(http.MethodPost, s.URL+"/storage/v1/b", []byte(`{"name": "data"}`), nil) }
	s.Start()
	return s
}

// PutEncoded stores an object with a Content-Encoding in fake-gcs-server.
func (s *Server) PutEncoded(name string, data []byte, encoding string) error {
	return send(http.MethodPost, s.URL+"/upload/storage/v1/b/data/o?uploadType=media&name="+escape(name)+"&contentEncoding="+encoding, data, nil)
}

func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

func send(method, address string, data []byte, sign func(*http.Request) error) error {
	req, err := http.NewRequest(method, address, bytes.NewReader(data))
	if err == nil && sign != nil {
		err = sign(req)
	}
	if err != nil {
		return err
	}
	resp, err := (&http.Client{Timeout: 20 * time.Second}).Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if text, _ := io.ReadAll(resp.Body); resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", resp.Status, text)
	}
	return nil
}

// Start starts the server, and waits until it can store an object.
func (s *Server) Start() {
	s.tb.Helper()
	s.process = exec.Command(s.command[0], s.command[1:]...)
	s.process.Dir, s.process.Stderr = s.dir, &s.log
	s.process.Env = []string{"HOME=" + s.dir, "AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_EC2_METADATA_DISABLED=true"}
	require.NoError(s.tb, s.process.Start())
	require.EventuallyWithT(s.tb, func(c *assert.CollectT) {
		s.create()
		assert.NoError(c, s.put("README", []byte("It is up.")))
	}, time.Minute, 100*time.Millisecond)
}

// Stop kills the server.
func (s *Server) Stop() {
	if s.process != nil && s.process.Process != nil {
		_, _ = s.process.Process.Kill(), s.process.Wait()
	}
	s.process = nil
}

// Put stores an object.
func (s *Server) Put(name string, data []byte) {
	s.tb.Helper()
	require.NoError(s.tb, s.put(name, data), name)
}
