package network

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"

	"github.com/fixpix/fixpix/internal/storage"
)

const toTheEnd = math.MaxInt64

// A stream reads a range of an object as it is stored. If a response breaks, it asks for the rest.
type stream struct {
	*object
	ctx         context.Context
	offset, end int64
	body        io.ReadCloser // from offset, or nil
}

// connect makes one attempt at a response.
func (s *stream) connect() error {
	var byteRange string
	if s.end != toTheEnd {
		byteRange = fmt.Sprintf("bytes=%d-%d", s.offset, s.end-1)
	} else if s.offset > 0 {
		byteRange = fmt.Sprintf("bytes=%d-", s.offset)
	}
	resp, err := s.get(s.ctx, byteRange)
	if r := (*refusal)(nil); errors.As(err, &r) {
		outOfRange := r.status == http.StatusRequestedRangeNotSatisfiable
		if s.known && (outOfRange || errors.Is(r, fs.ErrNotExist)) {
			return storage.ErrChanged
		} else if outOfRange { // it is empty
			resp, err = s.get(s.ctx, "")
		}
	}
	if err != nil {
		return err
	}
	s.body = resp.Body
	if err = s.skipToOffset(resp); err != nil {
		_ = s.Close()
	}
	return err
}

// skipToOffset passes over the start of a body, for a server that ignores Range.
func (s *stream) skipToOffset(resp *http.Response) error {
	start, err := s.accept(resp)
	if err != nil {
		return err
	} else if start > s.offset {
		return errRange
	}
	if s.size >= 0 {
		s.end = min(s.end, s.size)
	}
	if _, err = io.CopyN(io.Discard, s.body, s.offset-start); errors.Is(err, io.EOF) {
		err = passing{error: errCut}
	}
	return err
}

// Read has the site's whole timeout for each step of progress.
func (s *stream) Read(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	}
	err = s.site.retry(s.ctx, func() (err error) {
		n, err = s.read(p)
		return err
	})
	return n, err
}

func (s *stream) read(p []byte) (int, error) {
	if s.offset == s.end {
		return 0, io.EOF
	}
	if s.body == nil {
		if err := s.connect(); err != nil {
			return 0, err
		}
	}
	n, err := s.body.Read(p[:min(int64(len(p)), s.end-s.offset)])
	if s.offset += int64(n); err == nil {
		return n, nil
	}
	_ = s.Close()
	if errors.Is(err, io.EOF) {
		if s.end == toTheEnd { // only now is its length known
			s.end = s.offset
			return n, nil
		}
		err = passing{error: errCut}
	}
	if n > 0 {
		return n, nil
	}
	return 0, err
}

// Close implements [fs.File].
func (s *stream) Close() error {
	body := s.body
	if s.body = nil; body == nil {
		return nil
	}
	return body.Close()
}
