//go:build unix && !aix

package shard

import (
	"os"

	"golang.org/x/sys/unix"
)

// lock holds a file until it is closed. Where the file system has no locks, no lease is ever taken for a dead one.
func lock(f *os.File) { _ = unix.Flock(int(f.Fd()), unix.LOCK_EX) }

// removeUnlocked deletes a file unless it is held, and reports whether it did.
func removeUnlocked(name string) bool {
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	return unix.Flock(int(f.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil && os.Remove(name) == nil
}
