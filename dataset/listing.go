package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/format/plaintext"
)

// A listing is what has been seen of the storage. Each folder is listed once, when it is first asked for.
type listing struct {
	folders sync.Map // of *entries, by every spelling of their path
	heads   sync.Map // of []byte, by path
	exists  sync.Map // of bool, by path
	fault   atomic.Pointer[error]
	refusal atomic.Pointer[error] // the first name that the storage would not tell of
}

func newListing() *listing { return new(listing) }

// entries are the names in a folder, sorted, less the hidden ones.
type entries struct {
	pictures, others, subfolders []string
	err                          error // why some are missing

	listed, indexed sync.Once
	stems           map[string][]string // files, by their composed stem
}

// A folder is a path and its entries. One that is not there has none.
type folder struct {
	o    *opening
	path string
	*entries
}

// clutter is the folders that archivers, file servers and Windows leave among data.
var clutter = []string{"__MACOSX", "__pycache__", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}

// isHidden covers .DS_Store, ._* and .ipynb_checkpoints too.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains(clutter, name)
}

// note keeps the first failure of the storage. What is concluded after one cannot be trusted.
func (o *opening) note(name string, err error) {
	if isOutage(err) {
		err = in(name, err)
		o.fault.CompareAndSwap(nil, &err)
	} else if errors.Is(err, ErrStorage) {
		err = in(name, err)
		o.refusal.CompareAndSwap(nil, &err)
	}
}

// failure returns why the opening cannot go on, or nil.
func (o *opening) failure() error {
	if fault := o.fault.Load(); fault != nil && o.ctx.Err() == nil {
		return *fault
	}
	return o.ctx.Err()
}

func (o *opening) has(name string) bool {
	if known, ok := o.exists.Load(name); ok {
		return known.(bool)
	}
	_, err := o.Stat(o.ctx, name)
	o.note(name, err)
	o.exists.Store(name, err == nil)
	return err == nil
}

func (o *opening) folder(name string) folder {
	known, ok := o.folders.Load(name)
	if !ok {
		known, _ = o.folders.LoadOrStore(o.Abs(name), new(entries))
		o.folders.Store(name, known)
	}
	f := folder{o, name, known.(*entries)}
	f.listed.Do(f.list)
	return f
}

func (f folder) list() {
	found, err := f.o.ReadDir(f.o.ctx, f.path)
	f.o.note(f.path, err)
	f.err = in(f.path, err)
	for _, entry := range found {
		name := entry.Name()
		// A link with a picture's name is not followed yet: if it is broken, reading says so.
		// Files in a bucket or in OneDrive, and Windows's junctions, may be irregular.
		switch odd := entry.Type() & (fs.ModeSymlink | fs.ModeIrregular); {
		case isHidden(name):
		case entry.IsDir():
			f.subfolders = append(f.subfolders, name)
		case entry.Type() != odd: // a pipe or a device
		case picture.Is(name):
			f.pictures = append(f.pictures, name)
		case odd != 0:
			f.follow(name)
		default:
			f.others = append(f.others, name)
		}
	}
	slices.Sort(f.pictures)
	slices.Sort(f.others)
	slices.Sort(f.subfolders)
}

// follow lists a link as what it leads to, unless that is a folder above it.
func (f folder) follow(name string) {
	target, err := f.o.Stat(f.o.ctx, f.join(name))
	if err != nil && path.Ext(name) == "" { // a lost class would shift the labels after it
		f.err = cmp.Or(f.err, fmt.Errorf("%s cannot be followed: %w", f.join(name), err))
	}
	if err != nil || !target.IsDir() {
		f.others = append(f.others, name)
		return
	}
	for above, below := f.o.Abs(f.path), ""; above != below; above, below = path.Dir(above), above {
		if info, err := f.o.Stat(f.o.ctx, above); err == nil && os.SameFile(info, target) {
			return
		}
	}
	f.subfolders = append(f.subfolders, name)
}

func (f folder) join(name string) string { return under(f.path) + name }
func (f folder) sub(name string) folder  { return f.o.folder(f.join(name)) }
func (f folder) up() folder              { return f.o.folder(parent(f.path)) }
func (f folder) name() string            { return f.o.baseName(f.path) }

// subNamed returns the first of some subfolders that is there, in either case.
func (f folder) subNamed(names ...string) (_ folder, found bool) {
	for _, name := range names {
		if i := slices.IndexFunc(f.subfolders, func(sub string) bool { return strings.EqualFold(sub, name) }); i >= 0 {
			return f.sub(f.subfolders[i]), true
		}
	}
	return f, false
}

// filesWith returns the names that have one of some extensions.
func (f folder) filesWith(extensions ...string) []string {
	return where(f.others, func(name string) bool { return slices.Contains(extensions, extension(name)) })
}

// withStem returns the names of the files that differ from base only by an extension, or in the spelling of accents.
func (e *entries) withStem(base string) []string {
	e.indexed.Do(func() {
		e.stems = make(map[string][]string, len(e.pictures)+len(e.others))
		for _, name := range slices.Concat(e.pictures, e.others) {
			key := norm.NFC.String(stem(name))
			e.stems[key] = append(e.stems[key], name)
		}
	})
	return e.stems[norm.NFC.String(base)]
}

// companion returns the path of the one file of a kind that is named base and an extension, or "".
func (f folder) companion(base string, kind func(string) bool) (string, error) {
	switch names := where(f.withStem(base), kind); len(names) {
	case 0:
		return "", nil
	case 1:
		return f.join(names[0]), nil
	default:
		return "", fmt.Errorf("%s and %s differ only in their extensions, so either could be meant", f.join(names[0]), names[1])
	}
}

// beside returns the folder that a path is in, however its name is spelt.
func (o *opening) beside(name string) folder {
	f := o.folder(parent(name))
	if errors.Is(f.err, fs.ErrNotExist) {
		respelt, known := o.folders.Load("\x00" + f.path)
		if !known {
			respelt = o.folder(respell(f.path, o.has)).entries
			o.folders.Store("\x00"+f.path, respelt)
		}
		f.entries = respelt.(*entries)
	}
	return f
}

// maxDepth ends a loop of links on a file system that cannot tell one folder from another.
const maxDepth = 64

// tree returns f and every folder below it, the shallowest first.
func (f folder) tree() (all []folder, err error) {
	level := []folder{f}
	for depth := 0; len(level) > 0; depth++ {
		var below []string
		for _, f := range level {
			if err := f.err; err != nil {
				return nil, err
			}
			for _, name := range f.subfolders {
				below = append(below, f.join(name))
			}
		}
		if depth == maxDepth {
			return nil, fmt.Errorf("%s is more than %d folders deep", level[0].path, maxDepth)
		}
		all, level = append(all, level...), make([]folder, len(below))
		_ = concurrently(len(below), func(i int) error {
			level[i] = f.o.folder(below[i])
			return nil
		})
	}
	return all, nil
}

// first returns the shallowest folder from f down that passes a test. It lists no more than it must.
func (f folder) first(test func(folder) bool) (_ folder, found bool) {
	const maxFolders = 1 << 12
	for queue, i := []string{f.path}, 0; i < min(len(queue), maxFolders); i++ {
		f := f.o.folder(queue[i])
		if test(f) {
			return f, true
		}
		for _, name := range f.subfolders {
			queue = append(queue, f.join(name))
		}
	}
	return f, false
}

func hasPictures(f folder) bool { return len(f.pictures) > 0 }

func (f folder) holdsPictures() bool {
	_, found := f.first(hasPictures)
	return found
}

// head returns a file's first bytes, or none if it cannot be read.
func (o *opening) head(name string) []byte {
	if known, ok := o.heads.Load(name); ok {
		return known.([]byte)
	}
	head, err := o.readHead(o.ctx, name)
	o.note(name, err)
	o.heads.Store(name, head)
	return head
}

// headText returns the start of a file as far as it is text. Zeros are dropped, so that the kind of a
// file in any Unicode encoding is known, and its error is about that.
func (o *opening) headText(name string) string {
	text, _ := plaintext.Lenient.Decode(slices.DeleteFunc(slices.Clone(o.head(name)), func(b byte) bool { return b == 0 || b >= 0xfe }))
	return plaintext.Trim(text)
}

// anyBegins reports whether one of a few of a folder's files starts as a test wants.
func (f folder) anyBegins(names []string, test func(head string) bool) bool {
	return slices.ContainsFunc(someOf(names), func(name string) bool { return test(f.o.headText(f.join(name))) })
}

// maxSniffed is how many of a kind of file are looked into.
const maxSniffed = 16

// spread returns up to most numbers from all over 0 to n.
func spread(n, most int) (places []int) {
	for i := range min(n, most) {
		places = append(places, int(int64(i)*int64(n)/int64(min(n, most))))
	}
	return places
}

func someOf[T any](items []T) (some []T) {
	for _, i := range spread(len(items), maxSniffed) {
		some = append(some, items[i])
	}
	return some
}

func where[T any](items []T, test func(T) bool) (passed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// concurrently does n jobs that wait on storage, and returns the error of the first that fails.
func concurrently(n int, job func(i int) error) error {
	const atOnce = 32
	var (
		workers sync.WaitGroup
		next    atomic.Int64
		failed  atomic.Bool
	)
	errs := make([]error, n)
	for range min(n, atOnce) {
		workers.Go(func() {
			for !failed.Load() {
				i := int(next.Add(1) - 1)
				if i >= n {
					return
				}
				if errs[i] = job(i); errs[i] != nil {
					failed.Store(true)
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
