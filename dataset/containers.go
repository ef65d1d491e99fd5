package dataset

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/storage/shard"
	"github.com/fixpix/fixpix/internal/storage/zipfs"
)

// splitFolderSplits reads a folder whose subfolders are splits, each of any format.
func splitFolderSplits(p *place) (splits []split, _ error) {
	if !p.isDir {
		return nil, nil
	}
	f := p.dir()
	names := f.splitFolders()
	for _, name := range names {
		splits = append(splits, p.withSplit("").within(f.sub(name), name, func(a *account) {
			for _, other := range names {
				if other != name {
					a.useAll(f.sub(other))
				}
			}
		}))
	}
	return splits, nil
}

// within returns a subfolder as a split. use explains the files around it.
func (o *opening) within(f folder, name string, use func(*account)) split {
	return split{name, func() (*reading, error) {
		r, err := (&place{opening: o, path: f.path, isDir: true}).settle()
		if err != nil {
			return nil, in(path.Base(f.path), err)
		}
		inner := r.use
		r.use = func(a *account) {
			if use(a); inner != nil {
				inner(a)
			}
		}
		if name != "" {
			r.split = name
		}
		return r, nil
	}, func() ([]string, error) { return o.classesAt(f.path) }}
}

// splitFolders returns a folder's subfolders that are splits, if they are clearly so.
func (f folder) splitFolders() []string {
	o := f.o
	free := where(f.subfolders, func(name string) bool { return !o.listsClass(name) })
	splits := splitsAmong(free)
	others := where(free, func(name string) bool { return !slices.Contains(splits, name) && !mentions(name, maskWords) })
	switch {
	case slices.Contains(f.subfolders, o.split):
		return distinct(slices.Concat(splits, others, []string{o.split}))
	case splits == nil:
		return nil
	case slices.Equal(splits, []string{"train"}) && hasPictures(f.sub("train")) && slices.Contains([]string{"val", "test"}, kindOf(f.name())):
		return nil // a class
	case o.split != "":
		return distinct(slices.Concat(splits, others))
	case o.format == "classes" && !slices.ContainsFunc(splits, func(name string) bool { return len(f.sub(name).subfolders) > 0 }):
		return nil
	}
	// A folder with the classes of a split is one too, whatever it is called.
	model := f.sub(splits[0])
	alike := where(others, func(name string) bool {
		return model.isNested() && !hasPictures(f.sub(name)) && slices.ContainsFunc(f.sub(name).subfolders, func(class string) bool {
			return !isStorage(class) && slices.Contains(model.subfolders, class)
		})
	})
	isClass := func(name string) bool {
		return !slices.Contains(splits, name) && !slices.Contains(alike, name) && !slices.Contains(asides, strings.ToLower(name)) && f.sub(name).holdsImages()
	}
	named := where(splits, func(name string) bool { return kindOf(name) != "" })
	if countKinds(named) > 1 || !slices.ContainsFunc(f.subfolders, isClass) {
		return distinct(slices.Concat(splits, alike))
	}
	return nil
}

// wrapperSplits reads the one subfolder that holds a data set, such as a version's or an unpacked archive's.
func wrapperSplits(p *place) ([]split, error) {
	if !p.isDir || hasPictures(p.dir()) {
		return nil, nil
	}
	f := p.dir()
	var full []string
	for i := 0; i < len(f.subfolders) && len(full) < 3; i++ {
		switch name := f.subfolders[i]; {
		case p.listsClass(name) || len(f.sub(name).others)+len(f.sub(name).subfolders)+len(f.sub(name).pictures) == 0 && !mentions(name, maskWords):
			return nil, nil // an empty folder is a class
		case f.sub(name).holdsImages() || f.sub(name).holdsShards():
			full = append(full, name)
		}
	}
	if rest := where(full, func(name string) bool { return !slices.Contains(asides, strings.ToLower(name)) }); len(full) == 2 && len(rest) == 1 {
		if !hasPictures(f.sub(rest[0])) {
			full = rest
		}
	}
	if len(full) != 1 {
		return nil, nil
	}
	sub := f.sub(full[0])
	annotated := slices.ContainsFunc(someOf(sub.others), func(name string) bool { return p.kindOfFile(sub.join(name), sub.isSidecar(name)) != "" })
	zipped := p.inArchive && f.path == "." // the folder that the archive was made of
	isClass := hasPictures(sub) && !annotated && !isStorage(full[0]) && !zipped && p.masks == "" && sub.maskFiles() == nil
	if isClass || p.format == "classes" && !sub.hasClasses() {
		return nil, nil
	}
	// The caller's split is chosen inside, so this one answers to any name.
	return []split{p.within(sub, "", func(*account) {}).as(p.split)}, nil
}

// as renames a split for the choice among splits, and not for the reading's description.
func (s split) as(name string) split {
	s.name = name
	return s
}

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// zipSplits reads a zip file as the folder that it holds.
func zipSplits(p *place) ([]split, error) {
	if !isZip(p.begins()) || isNPZ(p) {
		return nil, nil
	}
	read := func() (*reading, error) {
		archive, err := p.openFile(p.path)
		if err != nil {
			return nil, err
		}
		r, err := p.readZip(archive)
		if err != nil {
			return nil, errors.Join(err, archive.Close())
		}
		for i, source := range r.sources {
			r.sources[i] = &archived{source, archive, p.path}
		}
		return r, nil
	}
	return []split{{p.split, read, classesByReading(read)}}, nil
}

func (p *place) readZip(archive *shard.File) (*reading, error) {
	files, err := zipfs.New(p.ctx, archive, archive.Size())
	if err != nil {
		return nil, err
	}
	inside := *p.opening
	inside.store, inside.listing, inside.inArchive = &store{FS: files, maxFileBytes: p.maxFileBytes, encoding: p.encoding}, newListing(), true
	if inside.has("xl/workbook.xml") {
		return nil, errors.New("it is an Excel workbook: save the sheet as CSV")
	}
	inside.enclosing = p.ownSplit()
	r, err := (&place{opening: &inside, path: ".", isDir: true}).open()
	if err != nil {
		return nil, err
	}
	r.use, r.audited, r.others, r.restates = nil, nil, nil, false
	return r, nil
}

// archived is a source in an archive.
type archived struct {
	Source
	archive *shard.File
	path    string
}

func (z *archived) Read(ctx context.Context, i int, rec *Record) error {
	err := z.Source.Read(ctx, i, rec)
	rec.Name = z.path + "/" + rec.Name
	return err
}

func (z *archived) Describe() Description { return Describe(z.Source) }

func (z *archived) Close() error { return errors.Join(closeSource(z.Source), z.archive.Close()) }
