package dataset

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/base/packed"
)

// An account is the files that a reading explains.
type account struct {
	o    *opening
	used map[*entries]*usage
}

// A usage is what is explained of one folder.
type usage struct {
	everything bool // below it too
	pictures   bool // all of them
	marked     []bool
	others     map[string]bool
}

func (a *account) of(f folder) *usage {
	u := a.used[f.entries]
	if u == nil {
		u = &usage{others: map[string]bool{}}
		a.used[f.entries] = u
	}
	return u
}

// useAll explains a folder and all that is below it.
func (a *account) useAll(folders ...folder) {
	for _, f := range folders {
		a.of(f).everything = true
	}
}

// usePictures explains the pictures that are right in some folders.
func (a *account) usePictures(folders ...folder) {
	for _, f := range folders {
		a.of(f).pictures = true
	}
}

func (a *account) useFiles(names ...string) {
	for _, name := range names {
		if name != "" {
			a.mark(a.o.beside(name), path.Base(name))
		}
	}
}

func (a *account) usePaths(lists ...*packed.Paths) {
	for _, paths := range lists {
		var in folder
		for i := range paths.Len() {
			name := paths.At(i)
			if name == "" {
				continue
			}
			if in.entries == nil || paths.Folder(i) != paths.Folder(i-1) {
				in = a.o.beside(name)
			}
			a.mark(in, path.Base(name))
		}
	}
}

// mark explains a file, however its name is spelt.
func (a *account) mark(f folder, name string) {
	u := a.of(f)
	if i, found := slices.BinarySearch(f.pictures, name); found {
		if u.marked == nil {
			u.marked = make([]bool, len(f.pictures))
		}
		u.marked[i] = true
		return
	}
	if _, found := slices.BinarySearch(f.others, name); found {
		u.others[name] = true
		return
	}
	for _, stored := range f.withStem(stem(name)) {
		if extension(stored) == extension(name) {
			a.mark(f, stored)
		}
	}
}

// A stray is some pictures or annotations of one kind, in one folder, that a reading does not explain.
type stray struct {
	folder string
	names  []string
	kind   string // empty for pictures
}

// unexplained returns what a reading leaves over of the place.
func (p *place) unexplained(r *reading) ([]stray, error) {
	roots := r.audited
	if p.isDir {
		roots = append([]folder{p.dir()}, roots...)
	}
	if len(roots) == 0 {
		return nil, nil
	}
	if r.account == nil {
		r.account = &account{roots[0].o, map[*entries]*usage{}}
	}
	for {
		if r.use != nil {
			r.use(r.account)
			r.use = nil
		}
		a := audit{account: r.account, split: kindOf(r.split), visited: map[*entries]bool{}}
		for _, root := range roots {
			if err := a.visit(root, 0); err != nil {
				return nil, err
			}
		}
		if len(a.strays) == 0 || len(r.others) == 0 {
			slices.SortStableFunc(a.strays, func(a, b stray) int { return strings.Compare(b.kind, a.kind) })
			return a.strays, nil
		}
		// Splits may share a folder. One that cannot be read explains nothing.
		other, err := r.others[0].read()
		if p.note(r.others[0].name, err); err == nil {
			if r.use = other.use; other.account != nil {
				r.use = other.account.addTo
			}
			_ = other.abandon(nil)
		}
		r.others = r.others[1:]
	}
}

// addTo explains in another account the files other than pictures that a does.
func (a *account) addTo(other *account) {
	for e, u := range a.used {
		for name := range u.others {
			other.of(folder{entries: e}).others[name] = true
		}
	}
}

// An audit looks for strays.
type audit struct {
	*account
	split   string // the kind that was read
	visited map[*entries]bool
	strays  []stray
}

// isOtherSplit reports whether a name mentions a split that was not asked for.
func (a *audit) isOtherSplit(name string) bool {
	kind := kindOf(name)
	return a.split != "" && kind != "" && kind != a.split
}

func (a *audit) visit(f folder, depth int) error {
	u := a.of(f)
	switch {
	case u.everything || a.visited[f.entries]:
		return nil
	case f.err != nil:
		return f.err
	case depth == maxDepth:
		return fmt.Errorf("%s is more than %d folders deep", f.path, maxDepth)
	}
	a.visited[f.entries] = true
	if !u.pictures {
		s := stray{folder: f.path}
		for i, name := range f.pictures {
			if u.marked == nil || !u.marked[i] {
				s.names = append(s.names, name)
			}
		}
		a.add(s)
	}
	a.visitOthers(f, where(f.others, func(name string) bool { return !u.others[name] }), depth)
	for _, name := range f.subfolders {
		if known, ok := f.o.folders.Load(f.join(name)); !ok || a.used[known.(*entries)] == nil {
			if a.isOtherSplit(name) || slices.Contains(asides, strings.ToLower(name)) {
				continue
			}
		}
		if err := a.visit(f.sub(name), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// visitOthers looks into a few of each sort of file. Where there are many, they stand for the rest.
func (a *audit) visitOthers(f folder, names []string, depth int) {
	type sort struct {
		extension string
		sidecar   bool
	}
	var sorts []sort
	bySort := map[sort][]string{}
	for _, name := range names {
		s := sort{extension(name), f.isSidecar(name)}
		if bySort[s] == nil {
			sorts = append(sorts, s)
		}
		bySort[s] = append(bySort[s], name)
	}
	for _, s := range sorts {
		names, most := bySort[s], maxSniffed
		if depth > 0 && s.sidecar {
			most = 4 // there may be thousands of such folders
		}
		for _, i := range spread(len(names), most) {
			name := names[i]
			if !s.sidecar && (a.isOtherSplit(stem(name)) || f.describesOnlyItself(name)) {
				continue
			}
			if kind := f.o.kindOfFile(f.join(name), s.sidecar); kind != "" && len(names) > most {
				a.add(stray{f.path, slices.Concat(names[i:], names[:i]), kind})
				break
			} else if kind != "" {
				a.add(stray{f.path, []string{name}, kind})
			}
		}
	}
}

func (a *audit) add(s stray) {
	switch last := len(a.strays) - 1; {
	case len(s.names) == 0:
	case last >= 0 && a.strays[last].folder == s.folder && a.strays[last].kind == s.kind:
		a.strays[last].names = append(a.strays[last].names, s.names...)
	default:
		a.strays = append(a.strays, s)
	}
}

func describeStrays(strays []stray) string {
	const namesShown = 3
	var parts []string
	for _, s := range strays[:min(len(strays), maxShown)] {
		var paths []string
		for _, name := range s.names[:min(len(s.names), namesShown)] {
			paths = append(paths, under(s.folder)+name)
		}
		part := strings.Join(paths, ", ")
		if len(s.names) > namesShown {
			part += fmt.Sprintf(" and %d more", len(s.names)-namesShown)
		}
		if s.kind != "" {
			part += " (" + s.kind + ")"
		}
		parts = append(parts, part)
	}
	if len(strays) > maxShown {
		parts = append(parts, fmt.Sprintf("and more in %d other places", len(strays)-maxShown))
	}
	return strings.Join(parts, "; ")
}
