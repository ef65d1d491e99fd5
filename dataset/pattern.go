package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/storage"
)

// maxBraceNames is far more shards than any data set has.
const maxBraceNames = 1 << 20

// expand returns the paths that each of a pattern's alternatives stands for. A path that exists stands for itself.
func (o *opening) expand(pattern string) (groups [][]string, err error) {
	if pattern == "" {
		return nil, errors.New("a source's path is empty")
	}
	pattern = o.Clean(pattern)
	surely := storage.IsWeb(pattern) && braces.MatchString(pattern) // since a server may answer to any name
	if !strings.ContainsAny(pattern, "*?[{") || !surely && o.has(pattern) {
		return [][]string{{pattern}}, nil
	}
	alternatives, err := expandBraces(pattern)
	if err != nil {
		return nil, in(pattern, err)
	}
	for _, alternative := range alternatives {
		matches := []string{alternative}
		if strings.ContainsAny(alternative, "*?[") {
			if matches, err = o.glob(alternative); err != nil {
				return nil, in(pattern, err)
			}
		}
		if len(matches) > 0 {
			groups = append(groups, matches)
		}
	}
	if len(groups) == 0 {
		return nil, fmt.Errorf("%s: no file matches the pattern", pattern)
	}
	return groups, nil
}

// glob passes over hidden files and folders, as a shell does.
func (o *opening) glob(pattern string) ([]string, error) {
	base := pattern[:strings.LastIndexByte(pattern[:strings.IndexAny(pattern, "*?[")], '/')+1]
	rest := strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimSuffix(pattern[len(base):], "/"))
	deep := slices.Contains(strings.Split(rest, "/"), "**")
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if last := path.Base(rest); deep && strings.Trim(last, "*") == "" { // or else each file would come with its folders too
		options = append(options, doublestar.WithFilesOnly())
	}
	names, err := doublestar.Glob(globFS{o, base}, rest, options...)
	for i, name := range names {
		names[i] = base + name
	}
	if deep {
		slices.Sort(names)
	}
	return slices.Compact(names), err
}

// A globFS shows the listing from a folder down, which has neither hidden files nor loops of links.
type globFS struct {
	*opening
	base string // empty, or with a final slash
}

func (globFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (g globFS) Stat(name string) (fs.FileInfo, error) {
	info, err := g.opening.Stat(g.ctx, g.base+name)
	if err != nil && g.failure() == nil {
		g.note(g.base+name, err)
		err = fs.ErrNotExist
	}
	return info, err
}

func (g globFS) ReadDir(name string) (list []fs.DirEntry, err error) {
	if strings.Count(name, "/") >= maxDepth {
		return nil, errors.New("** runs into a loop of links, or folders that are too deep")
	}
	f := g.folder(g.base + name)
	for _, name := range slices.Sorted(slices.Values(slices.Concat(f.pictures, f.others, f.subfolders))) {
		_, isDir := slices.BinarySearch(f.subfolders, name)
		list = append(list, fs.FileInfoToDirEntry(globEntry{name, isDir}))
	}
	if errors.Is(f.err, fs.ErrPermission) {
		return nil, f.err
	}
	return list, g.failure()
}

type globEntry struct {
	name  string
	isDir bool
}

func (e globEntry) Name() string     { return e.name }
func (e globEntry) IsDir() bool      { return e.isDir }
func (globEntry) Size() int64        { return 0 }
func (globEntry) ModTime() time.Time { return time.Time{} }
func (globEntry) Sys() any           { return nil }

func (e globEntry) Mode() fs.FileMode {
	if e.isDir {
		return fs.ModeDir
	}
	return 0
}

// splitsOfPaths returns the split that each of several paths is in, going by the first name in which they differ or else by
// their shards' names. It returns nil if those say nothing of splits.
func splitsOfPaths(names []string) []string {
	_, splits := commonFolder(names)
	if used := distinct(splits); len(splitsAmong(used)) > 1 && !slices.Contains(splits, "") && countKinds(splitsAmong(used)) > 1 {
		return splits
	}
	if slices.ContainsFunc(names, picture.IsOrArray) {
		if own := path.Base(path.Dir(names[0])); len(distinct(splits)) == 0 && splitsAmong([]string{own}) != nil {
			return slices.Repeat([]string{own}, len(names))
		}
		return nil
	}
	for i, name := range names {
		splits[i] = familyOf(path.Base(name))
	}
	families := distinct(splits)
	if named := where(families, func(name string) bool { return kindOf(name) != "" }); len(named) == len(families) && len(named) == 1 ||
		countKinds(named) > 1 || slices.ContainsFunc(names, isOfTFDS) {
		return splits
	}
	return nil
}

var braces = regexp.MustCompile(`\{(?:(\d{1,9})\.\.(\d{1,9})|([^{}]*,[^{}]*))\}`)

// expandBraces spells out {a,b} and {08..11}.
func expandBraces(pattern string) ([]string, error) {
	tooMany := fmt.Errorf("the braces stand for more than %d names", maxBraceNames)
	names, literals := []string{""}, braces.Split(pattern, -1)
	for i, match := range braces.FindAllStringSubmatch(pattern, -1) {
		choices := strings.Split(match[3], ",")
		if match[3] == "" {
			first, _ := strconv.Atoi(match[1])
			last, _ := strconv.Atoi(match[2])
			if last < first {
				return nil, fmt.Errorf("the range %s runs backwards", match[0])
			}
			choices = nil
			for n := first; n <= min(last, first+maxBraceNames); n++ {
				choices = append(choices, fmt.Sprintf("%0*d", len(match[1]), n))
			}
		}
		if len(choices) > maxBraceNames/len(names) {
			return nil, tooMany
		}
		var longer []string
		for _, name := range names {
			for _, choice := range choices {
				longer = append(longer, name+literals[i]+choice)
			}
		}
		names = longer
	}
	for i := range names {
		names[i] += literals[len(literals)-1]
	}
	return names, nil
}
