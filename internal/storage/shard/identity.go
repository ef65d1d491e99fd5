package shard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/fixpix/fixpix/internal/storage"
)

// endBytes is how much of each end of a file tells it from others.
const endBytes = 4096

// A stamp is a digest of a file.
type stamp [sha256.Size]byte

// An identity is what can be learnt of a file without reading it through.
type identity struct {
	size      int64 // negative if a server does not say
	modified  time.Time
	version   string // as a server names it
	content   stamp  // of its size and its two ends
	needsCopy bool
}

func identify(info fs.FileInfo, head, tail []byte) identity {
	id := identity{size: info.Size(), modified: info.ModTime(), needsCopy: decompressor(head) != nil}
	if named, ok := info.(interface{ Version() string }); ok {
		id.version = named.Version()
	}
	var sum uint32
	if summed, ok := info.(interface{ Checksum() uint32 }); ok { // in a zip file
		sum = summed.Checksum()
	}
	data := binary.LittleEndian.AppendUint32(append(head[:len(head):len(head)], tail...), sum)
	id.content = sha256.Sum256(binary.LittleEndian.AppendUint64(data, uint64(id.size)))
	return id
}

func (id *identity) describes(info fs.FileInfo) bool {
	return info.Size() == id.size && (id.modified.IsZero() || info.ModTime().Equal(id.modified))
}

// examine learns the file's identity.
func (f *File) examine(ctx context.Context) error {
	file, err := f.fsys.OpenAt(ctx, f.name)
	if errors.Is(err, storage.ErrNoSeek) {
		return f.examineStream(ctx)
	} else if err != nil {
		return err
	}
	if f.pinned, _ = file.(storage.Pinned); f.pinned == nil {
		defer file.Close()
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	n := min(max(info.Size(), 0), endBytes)
	head, tail := make([]byte, n), make([]byte, n)
	if r := storage.Bind(ctx, file); n > 0 {
		err = cmp.Or(readFull(r, head, 0), readFull(r, tail, info.Size()-n))
	}
	f.was = identify(info, head, tail)
	return err
}

// examineStream takes zeros for the end that it cannot reach.
func (f *File) examineStream(ctx context.Context) error {
	file, err := f.fsys.Open(ctx, f.name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	head, err := io.ReadAll(io.LimitReader(file, endBytes))
	f.was = identify(info, head, make([]byte, len(head)))
	f.was.needsCopy = true
	return err
}
