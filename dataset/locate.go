package dataset

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/base/packed"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/storage"
)

const maxPathBytes = 4096

// resolve returns the path of a name that a list gives from a folder. The name, as it is
// written, must stay within root: links that the user has made there are followed.
func (o *opening) resolve(root, folder, listed string) (string, error) {
	name := path.Clean(strings.ReplaceAll(listed, `\`, "/"))
	switch {
	case storage.IsAddress(root) && storage.IsAddress(listed) && !strings.ContainsAny(listed, "?%") && o.holds(root, listed):
		return o.Abs(listed), nil
	case strings.Contains(listed, "://"):
		return "", setting.Errorf("%.200q is a URL: give the address of the folder that holds it with %v, or download the images", storage.Redact(listed), imagesOption)
	case len(name) > maxPathBytes:
		return "", fmt.Errorf("%.40q... is too long for a file's name", listed)
	case (name[0] == '/' || strings.Contains(name, ":")) && absolute.MatchString(name):
	case name != ".." && !strings.HasPrefix(name, "../"):
		return under(folder) + name, nil
	default:
		name = storage.Join(folder, name)
	}
	if !o.allowOutside && !o.holds(root, name) {
		return "", setting.Errorf("%.200q is outside the data set's folder %s: allow that with %v", listed, root, outsideOption)
	}
	return name, nil
}

// A locator is where the names in a list lead.
type locator struct {
	o            *opening
	root, folder string              // as resolve takes them
	extension    string              // what the names lack
	tail         int                 // if not 0, only so many of a name's last parts count
	scattered    map[string][]string // if not nil, the pictures under the folder, by their stems
}

func partsOf(listed string) []string {
	return strings.FieldsFunc(listed, func(r rune) bool { return r == '/' || r == '\\' })
}

func (l *locator) path(listed string) (string, error) {
	if l.tail > 0 {
		parts := partsOf(listed)
		listed = cmp.Or(strings.Join(parts[max(len(parts)-l.tail, 0):], "/"), listed)
	}
	if l.scattered != nil {
		if found := l.scattered[listed]; len(found) > 1 {
			return "", setting.Errorf("%.200q could be %s or %s: give the images' folder with %v", listed, found[0], found[1], imagesOption)
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	if l.extension != "" && !picture.IsOrArray(listed) {
		listed += l.extension
	}
	return l.o.resolve(l.root, l.folder, listed)
}

// paths resolves all of some names. An empty one stays empty.
func (l *locator) paths(names []string) (*packed.Paths, error) {
	paths, owners := new(packed.Paths), map[string]string{}
	var lastFrom, resolved string
	for _, listed := range names {
		if listed == "" {
			paths.Add("")
			continue
		}
		// Neighbours in a list mostly share their folder, which is then resolved once.
		from, base := path.Split(listed)
		if resolved != "" && from == lastFrom && l.keepsBase(base) {
			paths.AddAll(resolved, []string{base})
			continue
		}
		name, err := l.path(listed)
		if err != nil {
			return nil, err
		}
		lastFrom, resolved = from, ""
		if l.keepsBase(base) {
			resolved, _ = path.Split(name)
		}
		if l.tail > 0 {
			if owner := owners[name]; owner != "" && owner != listed {
				return nil, fmt.Errorf("%.200q and %.200q are not there, and cannot both be %s", owner, listed, name)
			}
			owners[name] = listed
		}
		paths.Add(name)
	}
	return paths, nil
}

// keepsBase reports whether a name that ends so leads to a file of that base name, in a folder that does not depend on it.
func (l *locator) keepsBase(base string) bool {
	const longest = 255
	return l.tail == 0 && l.scattered == nil && len(base) <= longest && picture.IsDecoded(base) && !strings.Contains(base, `\`) && !strings.Contains(base, ":")
}

// count returns how many of some names are there, and why any was refused.
func (l *locator) count(names []string) (found int, refusal error) {
	paths, refusals, there := make([]string, len(names)), make([]error, len(names)), make([]bool, len(names))
	_ = concurrently(len(names), func(i int) error {
		paths[i], refusals[i] = l.path(names[i])
		there[i] = refusals[i] == nil && l.o.has(respell(paths[i], l.o.has))
		return nil
	})
	for i, name := range paths {
		if !there[i] {
			continue
		}
		// Splits often reuse names, so a name that has lost its folders must stay in its own.
		was, is := kindOf(path.Dir(strings.Join(partsOf(names[i]), "/"))), kindOf(strings.TrimPrefix(path.Dir(name), under(l.root)))
		if was == "" || is == "" || was == is {
			found++
		}
	}
	return found, cmp.Or(refusals...)
}

// A search is where a list's files may be.
type search struct {
	root   string   // of the data set
	usual  []string // folders, the likeliest first
	given  string   // the caller's folder, which takes the place of those
	split  string   // the list's
	masks  bool
	option setting.Option
}

// locate returns the way that finds most of a few names. They are tried as they are written, and then without
// their first folders, which are often another machine's, and last in any subfolder.
func (o *opening) locate(s search, all []string) (best *locator, err error) {
	names := someOf(where(all[:min(len(all), 1<<10)], func(name string) bool { return name != "" }))
	if !slices.Contains(all, "") {
		names = someOf(all)
	}
	if len(names) == 0 {
		return &locator{o: o, root: s.root, folder: s.root}, nil
	}
	if s.given != "" {
		s.root, s.usual = s.given, []string{s.given}
	}
	folders, extensions := where(slices.Compact(s.usual), o.mayBeFolder), []string{""}
	if !picture.IsOrArray(names[0]) {
		extensions = append(extensions, ".jpg", ".png", ".jpeg", ".tif")
	}
	most := 0
	try := func(l *locator) {
		if most < len(names) {
			found, refusal := l.count(names)
			if err = cmp.Or(err, refusal); found > most {
				most, best = found, l
			}
		}
	}
	const maxTail = 6
	depth := len(partsOf(names[0]))
	for _, tail := range slices.Concat([]int{0}, descending(min(depth, maxTail))) {
		for _, folder := range folders {
			for _, extension := range extensions {
				try(&locator{o: o, root: s.root, folder: folder, extension: extension, tail: tail})
			}
		}
		if most > 0 {
			break
		}
	}
	if most < len(names) && (allOf(names, func(name string) bool { return len(partsOf(name)) == 1 }) || most == 0 && s.given != "") {
		try(&locator{o: o, root: s.root, folder: s.root, tail: 1, scattered: o.scatteredIn(s)})
	}
	if most > 0 {
		return best, nil
	}
	if err == nil && s.given != "" {
		err = fmt.Errorf("its files, such as %.200q, are not in %s", storage.Redact(names[0]), s.given)
	}
	return nil, cmp.Or(err, setting.Errorf("its files, such as %.200q, are not in %q: give their folder with %v", storage.Redact(names[0]), folders, s.option))
}

// mayBeFolder gives a web server the benefit of the doubt, since it need not answer for a folder.
func (o *opening) mayBeFolder(name string) bool {
	return storage.IsWeb(name) || o.has(name)
}

func descending(from int) (numbers []int) {
	for ; from > 0; from-- {
		numbers = append(numbers, from)
	}
	return numbers
}

// scatteredIn returns the pictures in a data set's folders, by their names with and without an extension.
func (o *opening) scatteredIn(s search) map[string][]string {
	found := map[string][]string{}
	o.folder(s.root).first(func(f folder) bool {
		inner := strings.TrimPrefix(f.path+"/", under(s.root))
		if kind := kindOf(inner); mentions(inner, maskWords) != s.masks && s.given == "" || kind != "" && s.split != "" && kind != kindOf(s.split) {
			return false
		}
		for _, name := range f.pictures {
			found[name], found[stem(name)] = append(found[name], f.join(name)), append(found[stem(name)], f.join(name))
		}
		return false
	})
	return found
}

// imageSearch returns where the images are likely to be that a list or annotation file names.
func (o *opening) imageSearch(file, split string, first ...string) search {
	own := parent(file)
	s := search{root: o.rootOf(file), given: o.images, split: split, option: imagesOption}
	s.usual = slices.Concat(first, []string{own, s.root, under(s.root) + "images", stem(file), stem(file) + "_images"})
	root := o.folder(s.root)
	for _, f := range []folder{root, root.sub("images")} {
		splits := splitsAmong(f.subfolders)
		for _, i := range o.withSplit(cmp.Or(kindOf(split), split)).candidates(splits) {
			s.usual = append(s.usual, f.join(splits[i]), f.join(splits[i])+"/images")
		}
	}
	for _, name := range root.subfolders {
		if len(root.subfolders) == 1 || isStorage(name) {
			s.usual = append(s.usual, root.join(name))
		}
	}
	return s
}

// listFolders are where a data set keeps its lists and annotations, if not at its top.
var listFolders = strings.Fields("annotations annotation meta lists splits")

// rootOf returns the folder of the data set that a list or annotation file belongs to.
func (o *opening) rootOf(file string) string {
	own := parent(file)
	if name := strings.ToLower(o.baseName(own)); slices.Contains(listFolders, name) || strings.HasPrefix(name, "annotation") {
		return parent(own)
	}
	return own
}

// splitsOfFiles returns the split whose folder each of some files under a root is in, or nil unless all are in one.
func splitsOfFiles(root string, paths *packed.Paths) []string {
	kinds := map[string]string{}
	for _, folder := range paths.Folders() {
		parts := partsOf(strings.TrimPrefix(folder, under(root)))
		i := slices.IndexFunc(parts, func(part string) bool { return splitsAmong([]string{part}) != nil })
		if i < 0 {
			return nil
		}
		kinds[folder] = parts[i]
	}
	splits := make([]string, paths.Len())
	for i := range splits {
		splits[i] = kinds[paths.Folder(i)]
	}
	return splits
}
