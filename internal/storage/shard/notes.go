package shard

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"os"
)

// A note is any bytes that a cache keeps under a key, beside its indexes.
func noteFile(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:16]) + ".note" + indexSuffix
}

// LoadNote returns what was saved under a key, or nil if that is gone or damaged.
func (c *Cache) LoadNote(key string) []byte {
	if c.Dir == "" {
		return nil
	}
	data, _ := os.ReadFile(c.path(noteFile(key)))
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil
	}
	return data[:end]
}

// SaveNote keeps data under a key, if the folder can be written.
func (c *Cache) SaveNote(key string, data []byte) {
	c.write(noteFile(key), binary.LittleEndian.AppendUint32(data[:len(data):len(data)], crc32.ChecksumIEEE(data)))
}

// RemoveNote deletes what was saved under a key, if it can.
func (c *Cache) RemoveNote(key string) {
	if c.Dir != "" {
		_ = os.Remove(c.path(noteFile(key)))
	}
}
