package network

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/fixpix/fixpix/internal/storage"
)

// A refusal is a response that is not a success. Its error has none of the server's prose, which may quote credentials.
type refusal struct {
	status int
	header http.Header
	code   string // as S3 has them, such as SlowDown
	region string // where S3 says that the bucket is
	advice string
}

var (
	codePattern   = regexp.MustCompile(`^[A-Z][a-z][A-Za-z]{1,40}$`)
	regionPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`)
)

// readRefusal closes the response.
func readRefusal(resp *http.Response) *refusal {
	const maxBytes = 16 << 10
	defer resp.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(resp.Body, maxBytes)) // the status says enough
	var details struct{ Code, Region string }
	_ = xml.Unmarshal(text, &details)
	return &refusal{
		status: resp.StatusCode, header: resp.Header,
		code:   codePattern.FindString(details.Code),
		region: regionPattern.FindString(cmp.Or(resp.Header.Get("X-Amz-Bucket-Region"), details.Region)),
	}
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("the server answered %d %s", r.status, http.StatusText(r.status))
	if r.code != "" {
		text += " (" + r.code + ")"
	}
	if r.advice != "" {
		text += ": " + r.advice
	}
	return text
}

// Is makes every refusal a fault of the storage, unless the object is not there. Credentials may expire, so one that denies access is too.
func (r *refusal) Is(target error) bool {
	switch target {
	case fs.ErrNotExist:
		return r.missing()
	case fs.ErrPermission:
		return r.denied()
	}
	return target == storage.ErrFault && !r.missing()
}

func (r *refusal) missing() bool {
	return (r.status == http.StatusNotFound || r.status == http.StatusGone) && r.code != "NoSuchBucket"
}

func (r *refusal) denied() bool {
	return r.status == http.StatusUnauthorized || r.status == http.StatusForbidden
}

func (r *refusal) passes() bool {
	return r.status == http.StatusRequestTimeout || r.status == http.StatusTooManyRequests || r.status >= 500 && r.status != http.StatusNotImplemented
}

func (r *refusal) retryAfter() time.Duration {
	seconds, _ := strconv.ParseUint(r.header.Get("Retry-After"), 10, 16)
	return time.Duration(seconds) * time.Second
}
