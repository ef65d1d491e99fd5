package dataset

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/wholefile"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/format/tfrecord"
	"github.com/fixpix/fixpix/internal/format/webdataset"
)

// Catalog implements [Cataloger]. It reads the shard through once, and keeps what it found in the cache folder.
func (f *shardFile) Catalog(ctx context.Context, columns []string) (Catalog, error) {
	file, err := f.keptAs(ctx, "catalog 1", columns...)
	if err != nil {
		return Catalog{}, err
	}
	var c Catalog
	if !file.load(&c) {
		if c, err = f.scan(ctx, columns); err != nil {
			return c, err
		}
		file.save(c)
	}
	for i, key := range c.Names { // which other shards may use too
		c.Names[i] = f.path + "#" + strconv.Itoa(i) + "/" + key
	}
	return c, nil
}

// keptAs returns the file that keeps something of some kind about the shard, as it is now and is read.
func (f *shardFile) keptAs(ctx context.Context, kind string, details ...string) (catalogFile, error) {
	info, err := f.files.Stat(ctx, f.path)
	if err != nil {
		return catalogFile{}, in(f.path, err)
	}
	version := newDigest()
	version.add(kind, f.Describe().Fingerprint, fmt.Sprint(info.ModTime().UnixNano(), f.usual, f.maxFileBytes))
	version.add(f.classes.names...)
	version.add(details...)
	return catalogFile{f.cacheDir, version.String() + ".catalog"}, nil
}

// scan returns a catalog whose names are the samples' keys, or else digests of their images.
func (f *shardFile) scan(ctx context.Context, columns []string) (Catalog, error) {
	c := Catalog{Names: make([]string, f.Len()), Labels: make([]int32, f.Len()), Columns: map[string][]string{}}
	bare := *f // so that no recipe changes the result
	bare.request = &request{targets: new(augment.Targets), fields: f.fields, classes: f.classes}
	var rec Record
	for i := range c.Names {
		rec.Reset()
		var err error
		if rec.Encoded, err = f.Append(ctx, rec.Encoded, i, f.maxFileBytes); err == nil {
			err = f.noteCells(&c, i, rec.Encoded, columns)
		}
		if err != nil && (len(columns) > 0 || ctx.Err() != nil || errors.Is(err, ErrStorage)) {
			return c, in(f.path+"#"+strconv.Itoa(i), err)
		}
		image, _ := f.parse(&bare, &rec, nil) // a bad sample is left for the loader to report
		if c.Names[i], c.Labels[i] = strings.TrimSpace(rec.Name), labelIn(&rec); rec.Name == "" {
			c.Names[i] = fmt.Sprintf("%.8x", sha256.Sum256(image))
		}
	}
	return c, nil
}

// noteCells adds the cells of sample i to a catalog.
func (f *shardFile) noteCells(c *Catalog, i int, stored []byte, columns []string) error {
	for _, name := range columns {
		cell, found, err := f.cell(stored, name)
		if err != nil {
			return err
		}
		if found && c.Columns[name] == nil {
			c.Columns[name] = make([]string, f.Len())
		}
		if found {
			c.Columns[name][i] = plaintext.Trim(cell)
		}
	}
	return nil
}

// cellOfMembers returns a tar sample's file of some extension, or a key of its JSON.
func cellOfMembers(stored []byte, column string) (cell string, found bool, err error) {
	m := new(members)
	if _, m.files, err = webdataset.Parse(stored); err != nil {
		return "", false, err
	}
	for _, name := range []string{column, column + ".txt"} {
		if data, ok := m.files[name]; ok {
			return string(data), true, nil
		}
	}
	err = m.addJSON()
	data, found := m.files["json/"+strings.TrimPrefix(column, "json/")]
	return string(data), found, err
}

// cellOfExample returns the values of a feature, apart by spaces.
func cellOfExample(stored []byte, column string) (cell string, found bool, err error) {
	message, err := tfrecord.Payload(stored)
	if err != nil {
		return "", false, err
	}
	features, err := tfrecord.Parse(message)
	f, found := features[column]
	switch {
	case len(f.Ints) > 0:
		cell = strings.Trim(fmt.Sprint(f.Ints), "[]")
	case len(f.Floats) > 0:
		cell = strings.Trim(fmt.Sprint(f.Floats), "[]")
	default:
		cell = string(bytes.Join(f.Bytes, []byte(" ")))
	}
	return cell, found, err
}

// A catalogFile holds a catalog, and then its checksum. Without a folder that can be written, none is kept.
type catalogFile struct{ folder, name string }

func (f catalogFile) load(catalog any) (found bool) {
	data, err := os.ReadFile(filepath.Join(f.folder, f.name))
	end := len(data) - crc32.Size
	if f.folder == "" || err != nil || end < 0 || !bytes.Equal(data[end:], checksum(data[:end])) {
		return false
	}
	return gob.NewDecoder(bytes.NewReader(data[:end])).Decode(catalog) == nil
}

func (f catalogFile) save(catalog any) {
	var data bytes.Buffer
	if f.folder == "" || os.MkdirAll(f.folder, 0o700) != nil || gob.NewEncoder(&data).Encode(catalog) != nil {
		return
	}
	_ = wholefile.Replace(filepath.Join(f.folder, f.name), func(w io.Writer) error {
		_, err := w.Write(append(data.Bytes(), checksum(data.Bytes())...))
		return err
	})
}

func checksum(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data))
}
