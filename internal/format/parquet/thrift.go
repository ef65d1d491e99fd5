package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/fixpix/fixpix/internal/base/fault"
)

// Limits on one piece of metadata. A footer lists about four structures for each chunk.
const (
	maxStructs = 1 << 20
	maxNesting = 32
)

// unmarshal decodes the structure that data starts with, and returns its length. v's byte slices lie in data.
func unmarshal(data []byte, v any) (n int, err error) {
	defer fault.Catch(&err)
	r := &boundedReader{thriftReader: new(thrift.CompactProtocol).NewReaderFromBytes(data).(thriftReader), data: data}
	err = thrift.NewDecoder(r).Decode(v)
	return r.BytesRead(), err
}

type thriftReader interface {
	thrift.Reader
	Discard(n int) (int, error)
}

// A boundedReader keeps the decoder from allocating a list that is not there, and from recursing without end.
type boundedReader struct {
	thriftReader
	data    []byte
	structs int   // listed so far
	open    []int // at each depth, how many structures have yet to end
}

var errShape = errors.New("it is nested as Parquet's metadata is not")

func (r *boundedReader) ReadField() (thrift.Field, error) {
	field, err := r.thriftReader.ReadField()
	switch last := len(r.open) - 1; {
	case err != nil:
	case field.Type == thrift.SET, field.Type == thrift.MAP, len(r.open) > maxNesting:
		err = errShape
	case field.Type == thrift.STRUCT:
		r.open = append(r.open, 1)
	case field.Type == thrift.STOP && last >= 0:
		if r.open[last]--; r.open[last] == 0 {
			r.open = r.open[:last]
		}
	}
	return field, err
}

func (r *boundedReader) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	switch n := int(list.Size); {
	case err != nil, n == 0:
	case n > len(r.data)-r.BytesRead():
		err = io.ErrUnexpectedEOF
	case list.Type == thrift.LIST, list.Type == thrift.SET, list.Type == thrift.MAP:
		err = errShape
	case list.Type == thrift.STRUCT && n > maxStructs-r.structs:
		err = errors.New("it lists over a million parts")
	case list.Type == thrift.STRUCT:
		r.structs, r.open = r.structs+n, append(r.open, n)
	}
	return list, err
}

// ReadBytes replaces the library's, whose check of the length overflows where an int has 32 bits.
func (r *boundedReader) ReadBytes() ([]byte, error) {
	n, err := r.ReadLength()
	if err != nil {
		return nil, err
	}
	start := r.BytesRead()
	n, err = r.Discard(n)
	return r.data[start : start+n], err
}

func (r *boundedReader) ReadString() (string, error) {
	text, err := r.ReadBytes()
	return string(text), err
}
