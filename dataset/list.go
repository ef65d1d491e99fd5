package dataset

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fixpix/fixpix/internal/base/packed"
	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/format/table"
)

var (
	jsonLinesExtensions = []string{".jsonl", ".ndjson"}
	listExtensions      = slices.Concat(jsonLinesExtensions, []string{".csv", ".tsv", ".txt", ".lst", ".list"})

	// isJSONLines reports whether some text has one object on its first line, and another below.
	isJSONLines = regexp.MustCompile(`^\{.*\}[ \t]*\n\s*\{`).MatchString
)

// listFiles returns the lists in a folder, or else in a subfolder where lists are kept.
func (f folder) listFiles() (names []string) {
	own := where(f.filesWith(listExtensions...), func(name string) bool { return extension(name) != ".txt" || !f.isSidecar(name) })
	for i := 0; len(own) <= 4*maxSniffed && i < len(own); i++ { // more are one for each image
		if name := f.join(own[i]); f.o.kindOfFile(name, f.isSidecar(own[i])) == "a list" && !f.describesOnlyItself(own[i]) ||
			f.o.isListOfNumbers(name) || f.o.listsTexts(name) {
			names = append(names, name)
		}
	}
	if inner, found := f.subNamed(listFolders...); found && names == nil && !inner.holdsPictures() {
		return inner.listFiles()
	}
	return names
}

// isListOfNumbers reports whether a file is named as a split and has one number on each line, as ids are.
func (o *opening) isListOfNumbers(name string) bool {
	if splitsAmong([]string{stem(path.Base(name))}) == nil {
		return false
	}
	head := o.headText(name)
	return numbersOnly.MatchString(head) && !strings.ContainsAny(head, " ,\t")
}

func listSplits(p *place) (splits []split, _ error) {
	var files []string
	switch head := p.beginsText(); {
	case p.isDir:
		files = p.dir().listFiles()
	case head != "" && p.format == "list", slices.Contains(listExtensions, extension(p.path)), isJSONLines(head):
		files = []string{p.path}
	case head != "" && !isPicture(p.begins()) && p.kindOfFile(p.path, false) == "a list":
		files = []string{p.path}
	}
	named := func(name string, err error) error {
		if name == p.path {
			return err
		}
		return in(path.Base(name), err)
	}
	splitsOf := func(o *opening, name string) ([]split, error) {
		l, err := o.loadList(name)
		if err != nil {
			return nil, named(name, err)
		}
		splits, err := l.splits()
		for i, s := range splits {
			splits[i].read = func() (*reading, error) {
				r, err := s.read()
				return r, named(name, err)
			}
		}
		return splits, named(name, err)
	}
	if len(files) == 1 && (!p.isDir || kindOf(stem(path.Base(files[0]))) == "" || !p.leavesToFolders([]split{{name: path.Base(files[0])}})) {
		return splitsOf(p.opening, files[0])
	}
	for _, name := range files {
		inner := p.withSplit("")
		splits = append(splits, split{stem(path.Base(name)), func() (*reading, error) {
			splits, err := splitsOf(inner, name)
			if err != nil {
				return nil, err
			}
			return inner.readSplit(splits)
		}, func() ([]string, error) {
			splits, err := splitsOf(inner, name)
			if err != nil {
				return nil, err
			}
			return inner.classesOfSplit(splits)
		}})
	}
	if len(files) > 1 && p.split == "" && !slices.ContainsFunc(namesOf(splits), func(name string) bool { return kindOf(name) != "" }) {
		return nil, fmt.Errorf("it could mean any of %.200q: give one of them", files[:min(len(files), maxShown)])
	}
	return splits, nil
}

// A list is a table of images, and what its columns are for.
type list struct {
	*opening
	*table.Table
	path string
	columns

	parquet *parquetTable // nil unless the table is that one, or some of its rows
	named   []string      // the classes that the labels number, if the files say
}

// at says where a row is, for an error.
func (l *list) at(row int) string {
	if l.parquet != nil {
		return l.parquet.name(int(l.Lines[row] - 1))
	}
	return fmt.Sprint("line ", l.Lines[row])
}

func (o *opening) loadList(name string) (*list, error) {
	text, err := o.readText(o.ctx, name)
	if err != nil {
		return nil, err
	}
	l, keys := &list{opening: o, path: name}, imageColumns
	_, byNumber := plaintext.WholeNumber(o.fields["image"])
	if byNumber {
		keys = nil
	} else if o.fields["image"] != "" {
		keys = []string{table.Key(o.fields["image"])}
	}
	l.Table, err = table.Read(text, keys)
	if errors.Is(err, table.ErrNoImages) && (byNumber || !slices.Contains([]string{".csv", ".tsv"}, extension(name))) {
		l.Table, err = table.ReadBare(text)
	}
	switch {
	case err != nil:
		return nil, err
	case len(l.Lines) == 0:
		return nil, errors.New("it holds no samples")
	}
	if err := l.findColumns(); err != nil {
		return nil, err
	}
	return l, l.checkNames()
}

func (l *list) checkNames() error {
	extensions := picture.IsOrArray(l.image.Cells[0])
	for row, name := range l.image.Cells {
		if name == "" || extensions && path.Ext(name) == "" || len(name) > maxPathBytes {
			return fmt.Errorf("%s: %.80q is not the name of an image", l.at(row), name)
		}
	}
	return nil
}

// splits parts the rows by the split column, or else by the split folders that their images are in.
func (l *list) splits() (splits []split, err error) {
	own := stem(path.Base(l.path))
	if kindOf(own) == "" {
		own = ""
	}
	var of []string // each row's
	var whole *located
	switch {
	case l.splitBy != nil:
		of = splitsOfCells(l.splitBy)
	case own == "" && !l.declines("split") && !l.image.HoldsFiles:
		if whole, err = l.locateImages(l.image.Cells, ""); err != nil {
			return nil, err
		}
		of = splitsOfFiles(whole.root, whole.paths)
	}
	names := distinct(of)
	if len(names) < 2 {
		if len(names) == 1 {
			own = names[0]
		}
		return []split{l.part(own, whole)}, nil
	}
	for _, name := range names {
		splits = append(splits, split{name,
			func() (*reading, error) { return l.only(of, name).part(name, nil).read() },
			func() ([]string, error) { return l.only(of, name).part(name, nil).classes() }})
	}
	return splits, nil
}

// only returns the list of the rows that are in a split.
func (l *list) only(splits []string, name string) *list {
	part := *l
	part.Table = l.Select(func(row int) bool { return splits[row] == name })
	part.columns = l.in(l.Table, part.Table)
	return &part
}

func (l *list) part(name string, images *located) split {
	return split{name, func() (*reading, error) { return l.read(name, images) }, func() ([]string, error) {
		if l.label == nil && l.oneHot == nil && l.boxLabels == nil {
			return classesByReading(func() (*reading, error) { return l.read(name, images) })()
		}
		rows, err := l.gather()
		return rows.classes, err
	}}
}

// located are the files that some names lead to.
type located struct {
	*locator
	paths *packed.Paths
}

// areInFolderOf reports whether the files are all in the folder of a split.
func (l *located) areInFolderOf(split string) bool {
	folders := distinct(splitsOfFiles(l.root, l.paths))
	return len(folders) == 1 && kindOf(folders[0]) == kindOf(split)
}

func (l *list) locateAll(s search, names []string) (*located, error) {
	found, err := l.locate(s, names)
	if err != nil {
		return nil, err
	}
	paths, err := found.paths(names)
	return &located{found, paths}, err
}

func (l *list) locateImages(names []string, split string) (*located, error) {
	return l.locateAll(l.imageSearch(l.path, split), names)
}

func (l *list) read(split string, images *located) (*reading, error) {
	if l.image.HoldsFiles {
		return l.parquet.read(l)
	}
	rows, err := l.gather()
	if err == nil && rows.labels != nil && rows.classes == nil {
		err = l.checkNumberedFolders(split)
	}
	if err != nil {
		return nil, err
	}
	names := rows.firstOf(l.image)
	if images == nil || images.paths.Len() != len(names) {
		if images, err = l.locateImages(names, split); err != nil {
			return nil, err
		}
	}
	s := l.newSamples()
	s.images, s.labels, s.description.Classes = images.paths, rows.labels, rows.classes
	forms, err := l.addCompanions(s, rows, images, split)
	if err != nil {
		return nil, err
	}
	restates, err := l.consultFolders(s, rows)
	if err != nil {
		return nil, err
	}
	extras, err := l.extraColumns(rows)
	if err != nil {
		return nil, err
	}
	if s.cells, err = l.chosenCells(rows); err != nil {
		return nil, err
	}
	var digests sync.WaitGroup
	digests.Go(func() { l.nameFiles(s) })
	s.description.Fingerprint = l.fingerprintOf(rows, s.labels, extras)
	digests.Wait()
	s.annotate, s.annotated, rows.groups = rows.annotator(extras), rows.annotatedSizes(), nil
	file := l.path
	r := s.reading(func(a *account) {
		a.usePaths(s.files()...)
		a.useFiles(append(forms, file)...)
	})
	l.supply(r, rows, extras)
	r.restates = (restates && len(r.gives) == 1 || len(r.gives) == 0) && (l.splitBy == nil || images.areInFolderOf(split))
	return r, nil
}

// supply notes the targets that a list's cells give.
func (l *list) supply(r *reading, rows *listRows, extras map[string]extraColumn) {
	r.give(rows.boxes != nil, "boxes")
	if rows.boxesInDoubt {
		r.passed = append(r.passed, "the boxes in "+strings.Join(namesOfColumns(l.boxes), ", ")+", whose format a recipe must give as targets.boxes.input_format")
	}
	r.give(rows.several != nil, multiHot)
	r.give(true, slices.Sorted(maps.Keys(extras))...)
	for _, c := range l.Columns {
		r.stored = append(r.stored, strings.Clone(c.Name))
	}
}

// addCompanions finds the masks and further images that columns name, or the masks in a folder beside the images.
func (l *list) addCompanions(s *samples, rows *listRows, images *located, split string) (forms []string, err error) {
	beside := search{root: images.root, usual: []string{images.folder, parent(l.path), l.rootOf(l.path)}, split: split, option: imagesOption}
	if l.images != "" && l.holds(beside.usual[2], l.images) {
		beside.root = beside.usual[2]
	}
	for name, column := range l.further {
		found, err := l.locateAll(beside, rows.firstOf(column))
		if err != nil {
			return nil, fmt.Errorf("the column %s: %w", column.Name, err)
		}
		s.further[name] = found.paths
	}
	root := l.folder(l.rootOf(l.path))
	folders := root.maskFolders()
	for i, name := range folders {
		folders[i] = root.join(name)
	}
	if l.mask != nil {
		beside.usual, beside.given, beside.masks, beside.option = append(beside.usual, folders...), l.masks, true, masksOption
		found, err := l.locateAll(beside, rows.firstOf(l.mask))
		if err != nil && l.wantsMask() {
			return nil, fmt.Errorf("the column %s: %w", l.mask.Name, err)
		} else if err == nil && found.paths.Any() {
			s.masks = found.paths
		}
		return nil, nil
	}
	folders = where(folders, func(name string) bool {
		kind := kindOf(path.Base(name))
		return (kind == "" || kind == cmp.Or(kindOf(split), "train")) && !slices.ContainsFunc(s.images.Folders(), func(in string) bool { return l.holds(name, in+".") })
	})
	if l.masks != "" {
		folders = []string{l.masks}
	}
	if len(folders) == 0 {
		return nil, nil
	}
	masks, within := l.folder(folders[0]), images.folder
	if sub, found := l.folder(within).subNamed(imageFolders...); found && l.holds(sub.path, s.images.At(0)) {
		within = sub.path
	}
	if splitsAmong(l.folder(within).subfolders) == nil {
		masks = masks.partFor(split)
	}
	m := masks.matcher("")
	if s.masks, err = m.matchAll(s.images, within, "mask"); l.masks == "" && !l.needsMask() {
		err = nil
	}
	return m.forms, err
}

// consultFolders gives images that have no labels those of their class folders. It reports whether the labels are the folders'.
func (l *list) consultFolders(s *samples, rows *listRows) (same bool, err error) {
	folders := s.images.Folders()
	if len(folders) < 2 || rows.boxes != nil || s.masks != nil || l.boxes != nil || rows.several != nil {
		return false, nil
	}
	names := make([]string, len(folders))
	for i, folder := range folders {
		names[i] = folder + "image"
	}
	ofFolder, classes, err := l.labelsOfFolders(names)
	if ofFolder == nil || err != nil { // the list is of one split, wherever its images are
		return false, nil
	}
	places, labels := numbersOf(folders), make([]int32, s.Len())
	for i := range labels {
		labels[i] = ofFolder[places[s.images.Folder(i)]]
	}
	if s.labels == nil {
		s.labels, s.description.Classes = labels, classes
	}
	return slices.Equal(labels, s.labels), nil
}

func (l *list) fingerprintOf(rows *listRows, labels []int32, extras map[string]extraColumn) string {
	d := newDigest()
	packed.Of(rows.firstOf(l.image)).Digest(d, "")
	if l.mask != nil {
		packed.Of(rows.firstOf(l.mask)).Digest(d, "")
	}
	for _, name := range slices.Sorted(maps.Keys(extras)) {
		extras[name].cells.Digest(d, "")
	}
	stored := slices.Clone(labels)
	for i, label := range stored {
		if label == noCell {
			stored[i] = noLabel
		}
	}
	for _, values := range []any{stored, rows.boxes, rows.boxLabels, rows.several} {
		_ = binary.Write(d, binary.LittleEndian, values) // a hash takes anything
	}
	return d.String()
}
