package shard

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/fixpix/fixpix/internal/base/wholefile"
)

const (
	indexSuffix = ".index"
	copySuffix  = ".inflated"
	indexMagic  = "fixpix index 1\n"
)

// A Cache is a folder of indexes and inflated copies, which processes may share. To make room for a
// copy, it evicts those that were used longest ago.
type Cache struct {
	Dir    string // if empty, indexes are not kept
	Budget int64  // bytes, for all the copies in Dir

	swept sync.Once

	mu      sync.Mutex
	writing int64 // bytes of the copies that are under way
	kept    int64 // bytes of the whole copies, when they were last counted
	lease   lease
}

// An index is where the samples are in one version of a file.
type index struct {
	version stamp
	size    int64 // once inflated
	spans   []Span
}

func (x index) encode() []byte {
	data := append([]byte(indexMagic), x.version[:]...)
	data = binary.LittleEndian.AppendUint64(data, uint64(x.size))
	for _, s := range x.spans {
		data = binary.LittleEndian.AppendUint64(data, uint64(s.Offset))
		data = binary.LittleEndian.AppendUint64(data, uint64(s.Length))
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

var errStale = errors.New("the index is damaged or out of date")

func decodeIndex(data []byte, version stamp) (index, error) {
	const sizeBytes, spanBytes = 8, 16
	body, ok := bytes.CutPrefix(data, append([]byte(indexMagic), version[:]...))
	end := len(data) - crc32.Size
	if !ok || len(body)%spanBytes != sizeBytes+crc32.Size || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return index{}, errStale
	}
	next := func() (n int64) {
		n, body = int64(binary.LittleEndian.Uint64(body)), body[8:]
		return n
	}
	x := index{version: version, spans: make([]Span, len(body)/spanBytes)}
	x.size = next()
	for i := range x.spans {
		s := Span{next(), next()}
		if s.Offset < 0 || s.Offset > x.size || s.Length < 0 || s.Length > x.size-s.Offset {
			return index{}, errStale
		}
		x.spans[i] = s
	}
	return x, nil
}

func (c *Cache) path(name string) string { return filepath.Join(c.Dir, name) }

func (c *Cache) load(entry string, version stamp) (index, error) {
	if c.Dir == "" {
		return index{}, fs.ErrNotExist
	}
	data, err := os.ReadFile(c.path(entry + indexSuffix))
	if err != nil {
		return index{}, err
	}
	return decodeIndex(data, version)
}

func (c *Cache) save(entry string, x index) { c.write(entry+indexSuffix, x.encode()) }

// write does without a folder that cannot be written: the index is then built again next time.
func (c *Cache) write(name string, data []byte) {
	if c.Dir != "" && os.MkdirAll(c.Dir, 0o700) == nil {
		c.swept.Do(c.sweep)
		_ = wholefile.Replace(c.path(name), func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
	}
}
