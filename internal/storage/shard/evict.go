package shard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fixpix/fixpix/internal/base/wholefile"
)

// ErrBudget is the error when a copy does not fit the cache, beside those that are in use.
var ErrBudget = errors.New("the cache folder's budget is spent")

const leaseSuffix = ".fixpix-lease"

// A lease is a file in the folder that lists the entries which a Cache has in use, so that no
// process evicts them. It counts while it is locked, so it ends with a process that is killed.
type lease struct {
	file   *os.File // nil if there are no claims, or the folder cannot be written
	claims int
}

// claim keeps an entry from eviction until its function is called. A copy's time is that of its last use.
func (c *Cache) claim(entry string) (unclaim func()) {
	touch := func() { _ = os.Chtimes(c.path(entry+copySuffix), time.Time{}, time.Now()) } // if it is there
	touch()
	c.mu.Lock()
	defer c.mu.Unlock()
	l := &c.lease
	if l.claims++; l.claims == 1 {
		if l.file, _ = os.CreateTemp(c.Dir, "*"+leaseSuffix); l.file != nil {
			lock(l.file)
		}
	}
	if l.file != nil {
		fmt.Fprintln(l.file, entry)
	}
	return sync.OnceFunc(func() {
		touch()
		c.mu.Lock()
		defer c.mu.Unlock()
		if l.claims--; l.claims == 0 && l.file != nil {
			_, _ = l.file.Close(), os.Remove(l.file.Name()) // or else the next eviction removes it
			l.file = nil
		}
	})
}

// files returns the folder's files of one kind. If it cannot be read, writing will say so.
func (c *Cache) files(suffix string) (found []fs.FileInfo) {
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), suffix) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			found = append(found, info)
		}
	}
	return found
}

// inUse returns the entries that any process has claimed, and deletes the leases of those that were killed.
func (c *Cache) inUse() map[string]bool {
	entries := map[string]bool{}
	for _, info := range c.files(leaseSuffix) {
		name := c.path(info.Name())
		if info.Size() > 0 && removeUnlocked(name) { // an empty one is about to be locked
			continue
		}
		text, _ := os.ReadFile(name) // it may just have ended
		for entry := range strings.FieldsSeq(string(text)) {
			entries[entry] = true
		}
	}
	return entries
}

// recount adds up the whole copies, but for that of an entry which is about to be replaced. written
// is how much was reserved for a copy that has just ended.
func (c *Cache) recount(written int64, replaced string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writing, c.kept = c.writing-written, 0
	for _, info := range c.files(copySuffix) {
		if info.Name() != replaced+copySuffix {
			c.kept += info.Size()
		}
	}
}

// reserve makes room for n more bytes of a copy, and reports whether it could.
func (c *Cache) reserve(n int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writing += n
	fits := func() bool { return c.kept+c.writing <= c.Budget }
	if fits() || c.writing > c.Budget {
		return fits()
	}
	copies, inUse := c.files(copySuffix), c.inUse()
	slices.SortFunc(copies, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, info := range copies {
		if entry := strings.TrimSuffix(info.Name(), copySuffix); !fits() && !inUse[entry] && c.remove(entry) == nil {
			c.kept -= info.Size()
		}
	}
	return fits()
}

// remove deletes an entry that has a copy.
func (c *Cache) remove(entry string) error {
	if c.Dir == "" || c.copySize(entry) < 0 {
		return nil
	}
	_ = os.Remove(c.path(entry + indexSuffix)) // if it has one
	return os.Remove(c.path(entry + copySuffix))
}

// sweep deletes what killed processes left half written. It passes over other programs' files, since the folder may be any.
func (c *Cache) sweep() {
	for _, info := range c.files("") {
		name := info.Name()
		ours := strings.Contains(name, copySuffix) || strings.Contains(name, indexSuffix)
		if ours && wholefile.IsPartial(name, "") && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(c.path(name))
		}
	}
}
