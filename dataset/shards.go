package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/format/tfds"
	"github.com/fixpix/fixpix/internal/format/tfrecord"
	"github.com/fixpix/fixpix/internal/format/webdataset"
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/internal/storage/shard"
)

// A shardFormat is a kind of file that stores many samples end to end.
type shardFormat struct {
	shard.Format

	// parse fills in a record from the stored sample in its buffer, and returns the image's part of that.
	// If seen is not nil, it notes there what the sample holds.
	parse func(s *shardFile, rec *Record, seen *contents) (image []byte, err error)

	// cell returns what a stored sample has in a column, as text.
	cell func(stored []byte, column string) (cell string, found bool, err error)
}

var (
	tfrecordShards = &shardFormat{tfrecord.Format, parseExample, cellOfExample}
	tarShards      = &shardFormat{webdataset.Format, parseMembers, cellOfMembers}
)

var tfrecordName = regexp.MustCompile(`(?i)\.(tfrecords?|tfrec|record)(-\d+-of-\d+)?$|-\d{5}-of-\d{5}$`)

// shardFormat goes by the name too, so that a file with a damaged start is not taken for an image. It returns nil for no shard.
func (o *opening) shardFormat(name string) *shardFormat {
	ext, _, _ := strings.Cut(extension(name), "-")
	if slices.Contains(harmless, ext) || slices.Contains(textExtensions, ext) || unread[ext] != "" || hasParquetName(name) || picture.IsOrArray(name) {
		return nil
	}
	switch head := shard.Head(o.head(name)); {
	case tfrecord.Begins(head):
		return tfrecordShards
	case webdataset.Begins(head), ext == ".tar":
		return tarShards
	case tfrecordName.MatchString(name):
		return tfrecordShards
	}
	return nil
}

// holdsShards reports whether there are shards or Parquet files in a folder or below it.
func (f folder) holdsShards() bool {
	_, found := f.first(func(f folder) bool {
		return slices.ContainsFunc(someOf(f.others), func(name string) bool { return hasParquetName(name) || f.o.shardFormat(f.join(name)) != nil })
	})
	return found
}

var (
	year      = regexp.MustCompile(`^[A-Za-z]+(19|20)\d\d$`)
	shardEnd  = regexp.MustCompile(`(?i)\.(tfrecords?|tfrec|record|tar|tgz|gz|zlib)`)
	shardPart = regexp.MustCompile(`[^-_. ]+`)
)

func isOfTFDS(name string) bool { return tfds.SplitOf(path.Base(name)) != "" }

// familyOf returns what a shard's name shares with the others of its split: all but their numbers.
func familyOf(name string) string {
	if split := tfds.SplitOf(name); split != "" {
		return split
	}
	var kept []string
	for _, part := range shardPart.FindAllString(shardEnd.ReplaceAllString(name, ""), -1) {
		letters := strings.TrimRight(part, "0123456789")
		switch {
		case year.MatchString(part):
			kept = append(kept, part)
		case len(letters) > 0 && part != "of" && !strings.ContainsAny(letters, "0123456789") && (letters == part || kindOf(letters) != "" || kept == nil):
			kept = append(kept, letters)
		}
	}
	return strings.Join(kept, "_")
}

func shardSplits(p *place) (splits []split, _ error) {
	if !p.isDir {
		if p.shardFormat(p.path) == nil {
			return nil, nil
		}
		s := split{read: func() (*reading, error) { return p.readShardFiles([]*place{p}) }}
		if family := familyOf(path.Base(p.path)); kindOf(family) != "" || isOfTFDS(p.path) {
			s.name = family
		}
		return []split{s}, nil
	}
	f := p.dir()
	families, err := f.shardFamilies()
	for _, name := range slices.Sorted(maps.Keys(families)) {
		splits = append(splits, split{name: name, read: func() (*reading, error) { return f.readShardFolder(name, families) }})
	}
	return splits, err
}

// shardFamilies returns the names of a folder's shards by their splits.
func (f folder) shardFamilies() (map[string][]string, error) {
	names := where(f.others, func(name string) bool { return !f.isSidecar(name) })
	isShard := func(name string) bool {
		format := f.o.shardFormat(f.join(name))
		return format == tfrecordShards || format == tarShards && !f.o.isUnpacked(f.join(name))
	}
	if names = where(names, func(name string) bool { return !slices.Contains(textExtensions, extension(name)) }); !slices.ContainsFunc(someOf(names), isShard) {
		return nil, nil
	}
	found := make([]bool, len(names))
	_ = concurrently(len(names), func(i int) error {
		found[i] = isShard(names[i])
		return nil
	})
	families, shapes := map[string][]string{}, map[string]bool{}
	for i, name := range names {
		if found[i] {
			families[familyOf(name)], shapes[withoutDigits(name)] = append(families[familyOf(name)], name), true
		}
	}
	for i, name := range names {
		if !found[i] && shapes[withoutDigits(name)] && len(f.o.head(f.join(name))) > 0 {
			return nil, fmt.Errorf("%s is named like the shards beside it, but is damaged", name)
		}
	}
	return f.o.splitsOfFamilies(families), nil
}

// splitsOfFamilies makes one split of shards of several names, unless the names say otherwise or each has a series of its own.
func (o *opening) splitsOfFamilies(families map[string][]string) map[string][]string {
	all := slices.Sorted(maps.Keys(families))
	series := where(all, func(family string) bool {
		return family != "" && shardSeries.MatchString(path.Base(families[family][0]))
	})
	named := slices.ContainsFunc(all, func(family string) bool { return kindOf(family) != "" || isOfTFDS(families[family][0]) })
	apart := len(series) >= 2 && len(series) <= maxSplits && o.format == ""
	if chosen := o.split != "" && families[o.split] != nil; named || apart || chosen {
		return families
	}
	return map[string][]string{"": slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(families))...)))}
}

var shardSeries = regexp.MustCompile(`[-_]\d+(-of-\d+)?(\.|$)`)

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r >= '0' && r <= '9' }), "")
}

var shardCount = regexp.MustCompile(`-\d+-of-(\d+)`)

// checkShardCount refuses the shards of a split if their names say that there are more.
func (o *opening) checkShardCount(names []string, format string) error {
	first := path.Base(names[0])
	if count := shardCount.FindStringSubmatch(first); count != nil && o.format == "" {
		if n, _ := strconv.Atoi(count[1]); n > len(names) {
			return setting.Errorf("it has only %d of the %d shards that %s is one of: fetch the rest, or take these with %v", len(names), n, first, formatOption(format))
		}
	}
	return nil
}

func (f folder) readShardFolder(split string, families map[string][]string) (*reading, error) {
	names, paths := families[split], []string{}
	for _, name := range names {
		paths = append(paths, f.join(name))
	}
	if i := slices.IndexFunc(paths, func(name string) bool { return f.o.shardFormat(name) != f.o.shardFormat(paths[0]) }); i >= 0 && f.o.format == "" {
		return nil, setting.Errorf("%s and %s are shards of two formats: give those that you mean, or take them all with %v", names[0], names[i], formatOption("shards"))
	}
	if err := f.o.checkShardCount(names, "shards"); err != nil {
		return nil, err
	}
	r, err := f.o.readShards(paths)
	if err != nil {
		return nil, err
	}
	whole, err := Concat(Labels{}, r.sources...)
	if err != nil {
		return nil, r.abandon(err)
	}
	r.sources = []Source{whole}
	r.use = func(a *account) {
		for _, name := range slices.Concat(slices.Collect(maps.Values(families))...) {
			for _, beside := range append(f.withStem(stem(name)), name) { // such as img2dataset's tables
				a.useFiles(f.join(beside))
			}
		}
	}
	return r, nil
}

func (o *opening) readShardFiles(files []*place) (*reading, error) {
	var paths, families []string
	for _, p := range files {
		paths, families = append(paths, p.path), append(families, familyOf(path.Base(p.path)))
	}
	r, err := o.readShards(paths)
	if err == nil {
		r.split = strings.Join(where(distinct(families), func(family string) bool { return kindOf(family) != "" }), " + ")
	}
	return r, err
}

func (o *opening) readShards(paths []string) (*reading, error) {
	usual, err := o.readTFDS(paths[0])
	if err != nil {
		return nil, err
	}
	r := &reading{sources: make([]Source, len(paths)), legend: usual.classes}
	opened := o.progress.add(len(paths))
	err = concurrently(len(paths), func(i int) error {
		defer opened()
		s, err := o.openShard(paths[i], usual.keys)
		if err == nil {
			r.sources[i] = s
		} else if len(paths) > 1 {
			err = in(paths[i], err)
		}
		return err
	})
	r.sources = where(r.sources, func(s Source) bool { return s != nil })
	var seen contents
	if err == nil {
		err = o.probe(r, &seen)
	}
	if err == nil && !slices.Contains(r.gives, "labels") && !slices.Contains(r.gives, "boxes") && !o.declines("label") {
		err = seen.hiddenLabels()
	}
	if err != nil {
		return nil, r.abandon(err)
	}
	var empty []string
	for i, s := range r.sources {
		if s.Len() == 0 {
			empty = append(empty, paths[i])
		}
	}
	if r.stored = distinct(seen.fields); empty != nil {
		r.passed = append(r.passed, enumerate("the empty shard", "the empty shards", empty))
	}
	return r, nil
}

// A shardFile stores many samples end to end.
type shardFile struct {
	*request
	*shard.Shard
	*shardFormat
	path         string
	maxFileBytes int64
	encoding     plaintext.Encoding
	usual        map[string]string // the keys that the data set gives for some roles
	files        storage.FS
	cacheDir     string
}

func (o *opening) openShard(name string, usual map[string]string) (*shardFile, error) {
	format := o.shardFormat(name)
	s, err := o.cache.Open(o.ctx, o.FS, name, o.placeInCache(name), format.Format)
	return &shardFile{o.request, s, format, name, o.maxFileBytes, o.encoding, usual, o.FS, o.cache.Dir}, o.explainBudget(err)
}

// openFile returns a file to read at any offset.
func (o *opening) openFile(name string) (*shard.File, error) {
	f, err := o.cache.OpenFile(o.ctx, o.FS, name, o.placeInCache(name))
	return f, o.explainBudget(err)
}

// placeInCache tells a file from all others, unless it is in an archive or in the caller's file system.
func (o *opening) placeInCache(name string) string {
	switch o.FS.(type) {
	case storage.Host, storage.Network:
		return o.Abs(name)
	}
	return ""
}

func (o *opening) explainBudget(err error) error {
	if errors.Is(err, shard.ErrBudget) {
		return setting.Errorf("it cannot seek, and a copy that can would take %s past its budget of %s: "+
			"raise %v, or unpack the shards", o.cache.Dir, humanize.IBytes(uint64(o.cache.Budget)), budgetOption)
	}
	return err
}

func (f *shardFile) Read(ctx context.Context, i int, rec *Record) error {
	return f.read(ctx, i, rec, nil)
}

func (f *shardFile) read(ctx context.Context, i int, rec *Record, seen *contents) (err error) {
	rec.Name = f.path + "#" + strconv.Itoa(i)
	if rec.Encoded, err = f.Append(ctx, rec.Encoded, i, f.maxFileBytes); err != nil {
		return err
	}
	image, err := f.parse(f, rec, seen)
	rec.Encoded = append(rec.Encoded[:0], image...)
	return err
}

func (f *shardFile) Describe() Description {
	return Description{Files: []int{f.Len()}, Fingerprint: f.fingerprint(f.Fingerprint())}
}
