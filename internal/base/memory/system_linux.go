package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func systemLimits(u usage) []Limit {
	root := os.DirFS("/")
	limits := slices.Concat(machineLimit(root), processLimits(root, u))
	if c := ownContainer(); c != nil {
		limits = append(limits, c.limit(root, u))
	}
	return limits
}

func machineLimit(root fs.FS) []Limit {
	info := readCounts(root, "proc/meminfo")
	if !strings.Contains(string(info), "MemAvailable") {
		return nil
	}
	// Swap keeps a batch from ending the process, but is no place for a cache.
	return []Limit{
		{Name: "the machine's memory", Size: info.bytes("MemTotal"), Free: info.bytes("MemAvailable"), Soft: true},
		{Name: "the machine's memory", Size: info.bytes("MemTotal", "SwapTotal"), Free: info.bytes("MemAvailable", "SwapFree")},
	}
}

// heapArena is the step in which Go reserves addresses.
const heapArena = 64 << 20

// processLimits returns those of ulimit, less what is mapped outside Go's heap and stacks.
func processLimits(root fs.FS, u usage) (limits []Limit) {
	for _, kind := range []struct {
		resource    int
		name, count string
	}{{syscall.RLIMIT_AS, "the memory that ulimit -v leaves", "VmSize"}, {syscall.RLIMIT_DATA, "the memory that ulimit -d leaves", "VmData"}} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(kind.resource, &limit) != nil {
			continue
		}
		if size := int64(min(limit.Cur, math.MaxInt)); size < math.MaxInt64 { // 32 bits are a limit too
			foreign := max(0, readCounts(root, "proc/self/status").bytes(kind.count)-u.mapped)
			if kind.resource == syscall.RLIMIT_AS {
				foreign += heapArena / 2
			}
			limits = append(limits, Limit{Name: kind.name, Size: size - foreign, Free: size - foreign - u.held})
		}
	}
	return limits
}

// A container is the control group whose limit holds for this process.
type container struct {
	size int64
	stat string // the path of its memory.stat; empty if that is not in the usual place
}

// ownContainer returns nil if no control group has a limit.
var ownContainer = sync.OnceValue(func() *container {
	size, err := memlimit.FromCgroup()
	if err != nil || size > math.MaxInt64 {
		return nil
	}
	return findContainer(os.DirFS("/"), int64(size))
})

// findContainer looks for the outermost group around the process that has a limit of this
// size, since everything in that group shares it.
func findContainer(root fs.FS, size int64) *container {
	c := &container{size: size}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // without it, only this process's use is known
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		mount, file := "sys/fs/cgroup", "memory.max"
		if controllers == "memory" {
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		} else if controllers != "" {
			continue
		}
		for dir := path.Join(mount, group); strings.HasPrefix(dir, mount); dir = path.Dir(dir) {
			if text, _ := fs.ReadFile(root, path.Join(dir, file)); strings.TrimSpace(string(text)) == strconv.FormatInt(size, 10) {
				c.stat = path.Join(dir, "memory.stat")
			}
		}
	}
	return c
}

// limit counts as used what the kernel cannot take back, and so not its cache of files.
func (c *container) limit(root fs.FS, u usage) Limit {
	used := u.held
	if stat := readCounts(root, c.stat); stat != "" {
		used = max(stat.bytes("anon", "shmem"), stat.bytes("total_rss", "total_shmem")) // version 2, or 1
	}
	return Limit{Name: "the container's limit", Size: c.size, Free: c.size - used}
}

// counts is a file with lines such as "anon 4096" or "MemTotal: 4 kB".
type counts string

func readCounts(root fs.FS, name string) counts {
	text, _ := fs.ReadFile(root, name) // a missing file has no counts
	return counts(text)
}

// bytes returns the sum of some counts. One that is missing is zero.
func (c counts) bytes(names ...string) (sum int64) {
	for line := range strings.Lines(string(c)) {
		if end := strings.IndexAny(line, ": "); end > 0 && slices.Contains(names, line[:end]) {
			number, inKiB := strings.CutSuffix(strings.TrimSpace(line[end+1:]), " kB")
			n, _ := strconv.ParseInt(number, 10, 64)
			if inKiB {
				n <<= 10
			}
			sum += n
		}
	}
	return sum
}
