package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/picture"
)

// A format is one way to read files as a data set.
type format struct {
	name  string // for [Options.Format]; empty if it only holds others
	title string
	takes takes

	// splits says what the format would make of a place: nothing, if it sees none of its own files there.
	splits func(*place) ([]split, error)
}

// takes says which options a format can honour.
type takes uint8

const (
	takesFields   takes = 1 << iota
	takesMaskKind       // of the fields, only the mask's
	takesImages
	takesMasks
)

// formats lists the more particular first. It is a function because some formats hold others.
func formats() []format {
	return []format{
		{"npz", "NumPy", 0, npzSplits},
		{"", "", 0, zipSplits},
		{"coco", "COCO", takesMaskKind | takesImages, cocoSplits},
		{"voc", "Pascal VOC", takesMaskKind | takesImages | takesMasks, vocSplits},
		{"yolo", "YOLO", takesMaskKind | takesImages, yoloSplits},
		{"labelme", "LabelMe", takesMaskKind | takesImages, labelMeSplits},
		{"shards", "shards", takesFields, shardSplits},
		{"parquet", "Parquet", takesFields | takesImages | takesMasks, parquetSplits},
		{"list", "a list", takesFields | takesImages | takesMasks, listSplits},
		{"masks", "images and masks", takesMaskKind | takesImages | takesMasks, maskFolderSplits},
		{"images", "images", 0, furtherFolderSplits},
		{"", "", 0, splitFolderSplits},
		{"", "", 0, wrapperSplits},
		{"masks", "images and masks", takesMaskKind | takesMasks, maskFileSplits},
		{"classes", "class folders", 0, classSplits},
		{"images", "images", 0, imageSplits},
	}
}

// Formats returns the values of [Options.Format], sorted.
func Formats() (names []string) {
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return slices.Compact(slices.Sorted(slices.Values(where(names, func(name string) bool { return name != "" }))))
}

// A reading is what a format makes of one split, and its account of the files.
type reading struct {
	format  format
	split   string
	sources []Source
	supply

	numbering []string // the data set's classes, if they are more than the sources' own
	numbered  bool     // as in the splits beside the path that was given
	legend    []string // names for labels that the sources only number

	use     func(*account) // marks the files that it explains
	account *account
	audited []folder // where no other files may be, besides the folder that was given
	others  []split  // whose files are not in its way
	passed  []string

	restates bool     // it gives just the labels that its images' folders would
	rival    string   // another format that has files there
	doubt    []string // folders that it merges, though they may be splits
}

func (r *reading) len() (n int) {
	for _, s := range r.sources {
		n += s.Len()
	}
	return n
}

func (r *reading) classes() []string {
	if r.numbering != nil || len(r.sources) == 0 {
		return r.numbering
	}
	return Describe(r.sources[0]).Classes
}

// abandon closes a reading that is not taken, and returns why.
func (r *reading) abandon(err error) error {
	for _, s := range r.sources {
		err = errors.Join(err, closeSource(s))
	}
	return err
}

// A place is a file or a folder whose format is to be found.
type place struct {
	*opening
	path  string
	isDir bool
	size  int64 // of a file
}

func (o *opening) inspect(name string) (*place, error) {
	info, err := o.Stat(o.ctx, name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && info.Mode().Type()&^fs.ModeIrregular != 0 {
		return nil, errors.New("it is a pipe or a device, but a source must be readable more than once")
	}
	return &place{o, name, info.IsDir(), info.Size()}, nil
}

// dir returns the folder that the place is, or is in.
func (p *place) dir() folder {
	if p.isDir {
		return p.folder(p.path)
	}
	return p.folder(parent(p.path))
}

// begins returns the start of a file, unless it is named as a picture: thousands may be given, on slow storage.
func (p *place) begins() []byte {
	if p.isDir || picture.Is(p.path) {
		return nil
	}
	return p.head(p.path)
}

func (p *place) beginsText() string {
	if p.begins() == nil {
		return ""
	}
	return p.headText(p.path)
}

// offer returns what a format would make of the place, unless the caller has chosen another.
func (p *place) offer(f format) ([]split, error) {
	if p.format != "" && f.name != "" && f.name != p.format {
		return nil, nil
	}
	splits, err := f.splits(p)
	if len(splits) == 1 && splits[0].name == "" && p.split != "" {
		splits[0].name = p.ownSplit()
	}
	return splits, err
}

// ownSplit returns the name of the split that the place is, or is in, or "".
func (p *place) ownSplit() string {
	if name := p.baseName(p.path); kindOf(name) != "" {
		return name
	}
	if name := p.baseName(parent(p.path)); splitsAmong([]string{name}) != nil {
		return name
	}
	return p.enclosing
}

// leavesToFolders reports whether the wanted split is none of a format's, but is a subfolder.
func (p *place) leavesToFolders(splits []split) bool {
	names := namesOf(splits)
	return p.isDir && !slices.Contains(names, "") && p.candidates(names) == nil && p.candidates(splitsAmong(p.dir().subfolders)) != nil
}

// settle returns the first reading of a place that explains its files and gives what is declared.
// If none does it returns the first of all, for [place.verify] to refuse.
func (p *place) settle() (*reading, error) { return p.settleAmong(formats()) }

func (p *place) settleAmong(formats []format) (best *reading, err error) {
	var setAside []split
	for i, f := range formats {
		splits, err := p.offer(f)
		if err == nil && (len(splits) == 0 || p.leavesToFolders(splits)) {
			setAside = append(setAside, splits...)
			continue
		}
		var r *reading
		if err == nil {
			r, err = p.readSplit(splits)
		}
		if err == nil && f.name != "" { // one that only holds others has had theirs added
			if err = p.addTextFiles(r); err != nil {
				err = r.abandon(err)
			}
		}
		switch {
		case err != nil && best == nil:
			return nil, p.withWayPast(err, f, formats[i+1:])
		case err != nil:
			return best, nil
		}
		if r.others = append(r.others, setAside...); r.format.name == "" {
			r.format = f
		}
		fits := p.verify(r) == nil
		switch {
		case best == nil && r.restates:
			best, setAside = r, append(setAside, split{read: func() (*reading, error) { return r, nil }})
			setAside = append(setAside, r.others...)
		case fits && best == nil:
			return r, nil
		case fits && (!best.restates || best.len() == r.len()):
			return r, best.abandon(nil)
		case best == nil && r.format.name == "masks": // a later format would take them for samples
			return r, nil
		case best == nil:
			best = r
		default:
			if f.takes != 0 && f.name != best.format.name && best.rival == "" {
				best.rival = f.name
			}
			_ = r.abandon(nil) // it was only read
		}
	}
	if best == nil {
		return nil, p.nothingFits()
	}
	return best, nil
}

// withWayPast adds to the error of a folder's list or COCO file how to do without it, if the folders say as much.
func (p *place) withWayPast(err error, failed format, later []format) error {
	if !p.isDir || p.format != "" || !slices.Contains([]string{"list", "parquet", "coco"}, failed.name) {
		return err
	}
	r, refusal := p.settleAmong(later)
	if refusal != nil {
		return err
	}
	if r.format.name == "classes" || r.format.name == "masks" {
		err = setting.Errorf("%w. To read the folders alone, as %s, give %v", err, r.format.title, formatOption(r.format.name))
	}
	return r.abandon(err)
}

func (p *place) nothingFits() error {
	if p.isDir && p.dir().err != nil {
		return p.dir().err
	}
	if p.format != "" {
		return setting.Errorf("nothing in it is of %v", formatOption(p.format))
	}
	if !p.isDir {
		return fmt.Errorf("it is %s", p.kindOfFile(p.path, false))
	}
	strays, err := p.unexplained(&reading{use: func(*account) {}})
	switch {
	case err != nil || len(strays) == 0:
		return cmp.Or(err, errors.New("the folder holds no images"))
	case slices.ContainsFunc(strays, func(s stray) bool { return s.kind == archiveKind || s.kind == parquetKind }):
		return fmt.Errorf("the folder holds no images, only %s: give the file that you mean", describeStrays(strays))
	}
	return fmt.Errorf("the folder holds no images, and no data set that is read, only %s", describeStrays(strays))
}

// verify returns why a reading of the place cannot be taken, or nil.
func (p *place) verify(r *reading) error {
	if r.len() == 0 {
		return errors.New("it holds no samples")
	}
	strays, err := p.unexplained(r)
	if err != nil {
		return err
	}
	if len(strays) > 0 && p.format == "" {
		return r.refusal(strays)
	}
	if r.doubt != nil && p.format == "" {
		return setting.Errorf("it is unclear whether the folders %.80q are splits: choose one, as in %v, or take them all with %v",
			r.doubt, splitOption(r.doubt[0]), formatOption(r.format.name))
	}
	return cmp.Or(p.checkOptions(r.format), r.lacks(r.format.title, p.request, false))
}

func (r *reading) refusal(strays []stray) error {
	const finding = "read as %s, it leaves these unexplained: %s. "
	if r.rival != "" {
		return setting.Errorf(finding+"It holds two data sets: choose with %v or %v",
			r.format.title, describeStrays(strays), formatOption(r.format.name), formatOption(r.rival))
	}
	return setting.Errorf(finding+"Give the file or the subfolder that you mean, or pass over these with %v",
		r.format.title, describeStrays(strays), formatOption(r.format.name))
}

// checkOptions refuses an option that a format could only ignore.
func (o *opening) checkOptions(f format) error {
	for _, role := range slices.Sorted(maps.Keys(o.fields)) {
		if name := o.fields[role]; name != "" && f.takes&takesFields == 0 && !o.isText(role) && (role != "mask" || f.takes&takesMaskKind == 0) {
			return fmt.Errorf("read as %s, it has no field %q to take the %s from: only lists, Parquet, TFRecord and tar files name their fields", f.title, name, role)
		}
	}
	switch {
	case o.images != "" && f.takes&takesImages == 0:
		return setting.Errorf("read as %s, it has no list or annotations whose images %v could hold", f.title, imagesOption)
	case o.masks != "" && f.takes&takesMasks == 0:
		return setting.Errorf("read as %s, it takes no %v: to pair images with masks by name, give %v", f.title, masksOption, formatOption("masks"))
	}
	return nil
}

// maxShown is how many names a message lists.
const maxShown = 8

// enumerate words a list such as "the splits val, test".
func enumerate(one, many string, names []string) string {
	if len(names) == 1 {
		return strings.TrimSpace(one + " " + names[0])
	}
	text := strings.TrimSpace(many + " " + strings.Join(names[:min(len(names), maxShown)], ", "))
	if len(names) > maxShown {
		text += fmt.Sprintf(" and %d more", len(names)-maxShown)
	}
	return text
}
