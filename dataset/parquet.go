package dataset

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/format/parquet"
)

// Parquet is read as a list, whose cells may hold the pictures themselves. This file finds a data set's files.

func hasParquetName(name string) bool {
	return slices.Contains([]string{".parquet", ".parq", ".pq"}, extension(name))
}

func (p *place) isParquet() bool {
	return !p.isDir && (hasParquetName(p.path) || parquet.Begins(p.begins()))
}

// fileSplits are the paths of some files, by the names of their splits.
type fileSplits map[string][]string

func parquetSplits(p *place) ([]split, error) {
	if p.isParquet() {
		return []split{{name: p.split, read: func() (*reading, error) {
			r, err := p.readParquetFiles([]*place{p})
			if own := new(fileError); errors.As(err, own) {
				err = own.error // the caller names the file
			}
			return r, err
		}}}, nil
	}
	if !p.isDir {
		return nil, nil
	}
	f := p.dir()
	files, unread, err := f.parquetByCard()
	if files == nil && err == nil {
		files = f.parquetByName()
	}
	var splits []split
	for _, name := range slices.Sorted(maps.Keys(files)) {
		s, inner := split{name: name}, p.withSplit("")
		if len(files) == 1 && !p.leavesToFolders([]split{s}) { // a column may yet part it
			s.name, inner = p.split, p.opening
		}
		s.classes = func() ([]string, error) { return inner.classesOfParquet(files[name], name) }
		s.read = func() (*reading, error) {
			if err := p.checkShardCount(files[name], "parquet"); err != nil {
				return nil, err
			}
			r, err := inner.readParquet(files[name], cmp.Or(name, p.chosenSplit()))
			if err == nil {
				f.explainParquet(r, files, unread)
			}
			return r, err
		}
		splits = append(splits, s)
	}
	return splits, err
}

// chosenSplit is [place.ownSplit], if the caller has chosen one.
func (p *place) chosenSplit() string {
	if p.split == "" {
		return ""
	}
	return p.ownSplit()
}

// explainParquet lets a reading account for the files of every split and config.
func (f folder) explainParquet(r *reading, files fileSplits, unread map[string]fileSplits) {
	if len(unread) > 0 {
		r.passed = append(r.passed, enumerate("the config", "the configs", slices.Sorted(maps.Keys(unread))))
	}
	inner := r.use
	r.use = func(a *account) {
		if inner != nil {
			inner(a)
		}
		for _, config := range append(slices.Collect(maps.Values(unread)), files) {
			a.useFiles(slices.Concat(slices.Collect(maps.Values(config))...)...)
		}
		for in, above := f.path, 0; above <= maxBelowCard; in, above = parent(in), above+1 {
			if f.o.baseName(parent(in)) == "snapshots" { // of the Hub's cache, whose files are links
				a.useAll(f.o.folder(parent(parent(in))).sub("blobs"))
			}
		}
	}
}

// hubShard matches the Hub's names, such as train-00000-of-00004 with or without a hash.
var hubShard = regexp.MustCompile(`^(.+?)-\d+-of-\d+(-[0-9a-f]+)?$`)

// parquetFamily returns what a file's name shares with the others of its split.
func parquetFamily(name string) string {
	name = stem(path.Base(name))
	if parts := hubShard.FindStringSubmatch(name); parts != nil {
		return parts[1]
	}
	return familyOf(name)
}

// parquetByName returns the files right in a folder, in the splits that their names say.
func (f folder) parquetByName() fileSplits {
	families := fileSplits{}
	for _, name := range where(f.others, hasParquetName) {
		families[parquetFamily(name)] = append(families[parquetFamily(name)], f.join(name))
	}
	if len(families) == 0 {
		return nil
	}
	return f.o.splitsOfFamilies(families)
}

// readParquetFiles reads files that were given by their own paths, and numbers their classes as in the splits beside them.
func (o *opening) readParquetFiles(files []*place) (*reading, error) {
	var paths, families []string
	for _, p := range files {
		paths, families = append(paths, p.path), append(families, parquetFamily(p.path))
	}
	families = where(distinct(families), func(family string) bool { return kindOf(family) != "" })
	r, err := o.readParquet(paths, cmp.Or(strings.Join(families, " + "), files[0].chosenSplit()))
	if err != nil {
		return nil, err
	}
	switch {
	case len(families) == 0:
		o.numberAsNeighbours(r, parent(paths[0]))
	case len(families) == 1 && kindOf(families[0]) != "train" && r.numbering == nil && len(r.classes()) > 0:
		beside, _ := parquetSplits(&place{opening: o.withSplit(""), path: parent(paths[0]), isDir: true}) // they are no part of the source
		if i := slices.Index(namesOf(beside), families[0]); i >= 0 {
			r.numbering, _ = o.numberClasses(r.classes(), beside, i)
		}
	}
	r.numbered = true
	return r, nil
}

// readParquet reads some files, whose names say that they are the split own, or nothing.
func (o *opening) readParquet(paths []string, own string) (*reading, error) {
	t, err := o.openParquet(paths)
	if err != nil {
		return nil, err
	}
	splits, err := t.splits(own)
	var r *reading
	if err == nil {
		r, err = o.readSplit(splits)
	}
	if err != nil {
		return nil, t.abandon(err)
	}
	r.others = nil // they are rows of the same files
	if _, keepsFiles := r.sources[0].(*parquetSamples); !keepsFiles {
		return r, t.abandon(nil)
	}
	return r, nil
}

// classesOfParquet returns the classes that readParquet would give. Where the files list them, the first will do.
func (o *opening) classesOfParquet(paths []string, own string) ([]string, error) {
	t, err := o.openParquet(paths[:1])
	if err != nil {
		return nil, err
	}
	l, err := t.list()
	if err = t.abandon(err); err == nil && l.named != nil {
		return l.named, nil
	}
	return classesByReading(func() (*reading, error) { return o.readParquet(paths, own) })()
}
