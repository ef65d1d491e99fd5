package decode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/fixpix/fixpix/internal/base/scratch"
)

// ReadFile is [os.ReadFile], but refuses a file over opts.MaxFileBytes with
// [ErrLimit] before reading it.
func ReadFile(name string, opts Options) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := AppendFile(nil, f, opts)
	if errors.Is(err, ErrLimit) {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return data, err
}

// AppendFile is [ReadFile] for an open file of any file system, and appends to
// buf so that one buffer can serve many files. On an error it returns buf.
func AppendFile(buf []byte, f fs.File, opts Options) ([]byte, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return buf, err
	}
	opts.MaxFileBytes = min(opts.MaxFileBytes, int64(math.MaxInt-bytes.MinRead-len(buf)))
	stat, err := f.Stat()
	if err != nil {
		return buf, err
	}
	if err := opts.checkFileBytes(stat.Size()); err != nil {
		return buf, err
	}
	// The size is only a hint: a pipe has none, and a file may grow.
	all := bytes.NewBuffer(scratch.Grow(buf, int(max(stat.Size(), 0))+bytes.MinRead))
	n, err := all.ReadFrom(io.LimitReader(f, opts.MaxFileBytes+1))
	if err == nil {
		err = opts.checkFileBytes(n)
	}
	if err != nil {
		return buf, err
	}
	return all.Bytes(), nil
}
