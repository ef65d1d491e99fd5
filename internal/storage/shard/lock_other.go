//go:build !unix || aix

package shard

import "os"

// Windows refuses to delete a file that is open, which serves as a lock.

func lock(*os.File) {}

func removeUnlocked(name string) bool { return os.Remove(name) == nil }
