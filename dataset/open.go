package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/base/setting"
)

// Open returns the samples that some paths hold, in the order given. Each path is
//
//   - an image file, whatever its extension, or an .npz file of one sample;
//   - a folder of images, of class folders, or of images and masks;
//   - a list of images and their targets, as CSV, TSV, plain lines or JSON Lines;
//   - a Parquet file, or a folder of them such as a Hugging Face data set's;
//   - a TFRecord file, a WebDataset tar file, either in gzip, or a folder of them;
//   - COCO, YOLO, Pascal VOC or LabelMe annotations, or the folder of such a data set;
//   - a folder of splits, or a zip file, of any of those;
//   - or a pattern for those, as in [path.Match], with ** for any depth of folders and
//     with braces, as in train-{000..127}.tar.
//
// A path may be a gs://, s3:// or https:// address, in a program that imports the package
// [github.com/fixpix/fixpix/dataset/remote].
//
// It never guesses. Images or annotations that its reading of a folder leaves unexplained are
// an error, which says what to do. [Options.Open] takes a split, a list of classes, a file
// system and more.
func Open(paths ...string) (*Set, error) { return Options{}.Open(paths...) }

// Open is the function [Open], with options.
func (o Options) Open(paths ...string) (*Set, error) {
	return o.OpenContext(context.Background(), paths...)
}

// OpenContext is [Options.Open], and gives up when ctx ends. The set outlives ctx.
func (o Options) OpenContext(ctx context.Context, paths ...string) (*Set, error) {
	if len(paths) == 0 {
		return nil, errors.New("no source was given")
	}
	if err := o.checkChoice(len(paths)); err != nil {
		return nil, err
	}
	opening, err := o.start(ctx)
	if err != nil {
		return nil, err
	}
	if o.FS == nil {
		if paths, err = opening.connect(paths); err != nil {
			return nil, err
		}
	}
	readings, origins, sizes, err := opening.readEach(paths, o.Mix != nil)
	var set *Set
	if err = cmp.Or(opening.failure(), opening.checkRefusals(), err); err == nil {
		set, err = opening.join(o.Labels, readings, origins)
	}
	if err == nil && opening.needsMask() {
		err = set.checkMasks(ctx, o.Targets.Mask)
	}
	if err == nil {
		set, err = o.choose(ctx, set, sizes)
	}
	if err != nil {
		for _, r := range where(readings, func(r *reading) bool { return r != nil }) {
			err = r.abandon(err)
		}
		return nil, err
	}
	return set, nil
}

// readAll returns a reading for each path, or for each run of files that make one source together, and the first path of each.
func (o *opening) readAll(patterns []string) (readings []*reading, paths []string, err error) {
	names, passed, byName, err := o.expandAll(patterns)
	if err != nil {
		return nil, nil, err
	}
	if byName != "" {
		o = o.withSplit("")
	}
	places, readers := make([]*place, len(names)), make([]*fileFormat, len(names))
	err = concurrently(len(names), func(i int) (err error) {
		if places[i], err = o.inspect(names[i]); err == nil && len(names) > 1 {
			readers[i] = places[i].fileFormat()
		}
		return in(names[i], err)
	})
	if err != nil {
		return nil, nil, err
	}
	o.dropAnchors(names)
	var starts []int
	for i := range places {
		if i == 0 || readers[i] == nil || readers[i] != readers[i-1] {
			starts, paths = append(starts, i), append(paths, names[i])
		}
	}
	readings, starts = make([]*reading, len(starts)), append(starts, len(places))
	err = concurrently(len(readings), func(i int) (err error) {
		run := places[starts[i]:starts[i+1]]
		if reader := readers[starts[i]]; reader != nil {
			readings[i], err = reader.readTogether(o, run)
			return err
		}
		if readings[i], err = run[0].open(); err == nil {
			o.numberAsNeighbours(readings[i], run[0].path)
		}
		return in(run[0].path, err)
	})
	if err == nil {
		err = o.labelFolders(readings, paths)
		readings[0].passed = append(readings[0].passed, passed...)
		readings[0].split = cmp.Or(readings[0].split, byName)
	}
	return readings, paths, err
}

// open returns the reading of a place, or refuses it.
func (p *place) open() (*reading, error) {
	r, err := p.settle()
	if err != nil {
		return nil, cmp.Or(p.failure(), err)
	}
	if err := cmp.Or(p.failure(), p.verify(r)); err != nil {
		return nil, r.abandon(err)
	}
	if strays, _ := p.unexplained(r); len(strays) > 0 {
		r.passed = append(r.passed, describeStrays(strays))
	}
	return r, nil
}

// A fileFormat is a format whose files, given side by side, make one reading.
type fileFormat struct {
	name string
	is   func(*place) bool
	read func(*opening, []*place) (*reading, error)
}

var fileFormats []*fileFormat

func init() { // which breaks a cycle of initialisation
	fileFormats = []*fileFormat{
		{"npz", isNPZ, (*opening).readNPZ},
		{"parquet", (*place).isParquet, (*opening).readParquetFiles},
		{"shards", func(p *place) bool { return !p.isDir && p.shardFormat(p.path) != nil }, (*opening).readShardFiles},
		{"images", (*place).isImage, (*opening).readImages},
	}
}

func (p *place) fileFormat() *fileFormat {
	if i := slices.IndexFunc(fileFormats, func(f *fileFormat) bool { return f.is(p) }); i == 0 || i > 0 && !isZip(p.begins()) {
		return fileFormats[i]
	}
	return nil
}

func (f *fileFormat) readTogether(o *opening, files []*place) (*reading, error) {
	if kindOf(cmp.Or(o.split, "train")) != "train" {
		return nil, fmt.Errorf("%s: it has no split %q", files[0].path, o.split)
	}
	r, err := f.read(o, files)
	if err != nil {
		return nil, err
	}
	all := formats()
	r.format = all[slices.IndexFunc(all, func(other format) bool { return other.name == f.name })]
	err = o.addTextFiles(r)
	if err == nil {
		err = files[0].verify(r)
	}
	if err != nil {
		return nil, r.abandon(in(files[0].path, err))
	}
	return r, nil
}

// labelFolders labels several folders of plain images that were given side by side, as class folders are by a pattern.
func (o *opening) labelFolders(readings []*reading, paths []string) error {
	var inside []string
	for i, r := range readings {
		if _, plain := r.sources[0].(*samples); !plain || r.format.name != "images" || len(r.gives) > 0 || r.split != "" {
			return nil
		}
		inside = append(inside, under(paths[i])+"image")
	}
	labels, classes, err := o.labelsOfFolders(inside)
	for i, label := range labels {
		s := readings[i].sources[0].(*samples)
		s.labels, s.description.Classes = slices.Repeat([]int32{label}, s.Len()), classes
		s.description.Fingerprint += "+" + path.Base(paths[i])
		readings[i].give(true, "labels")
		o.numberAsNeighbours(readings[i], parent(paths[i]))
	}
	return err
}

// expandAll returns the paths that some patterns stand for. If their names tell splits apart, it keeps
// those of the chosen split, and returns its name.
func (o *opening) expandAll(patterns []string) (names, passed []string, chosen string, err error) {
	for _, pattern := range patterns {
		groups, err := o.expand(pattern)
		if err != nil {
			return nil, nil, "", err
		}
		for _, matches := range groups {
			if splits := distinct(splitsOfPaths(matches)); len(splits) > 1 && o.split == "" && o.format == "" {
				return nil, nil, "", setting.Errorf("%s: it matches the splits %.80q: choose one, as in %v, or give a pattern for each to join them",
					pattern, splits[:min(len(splits), maxShown)], splitOption(splits[0]))
			}
			names = append(names, matches...)
		}
	}
	if o.split == "" || len(names) == 1 {
		return names, nil, "", nil
	}
	splits := splitsOfPaths(names)
	all := distinct(splits)
	if all == nil {
		return names, nil, "", nil
	}
	i, err := o.choose(all)
	if err != nil {
		return nil, nil, "", in(strings.Join(patterns[:min(len(patterns), 2)], " "), err)
	}
	var kept []string
	for k, name := range names {
		if splits[k] == all[i] {
			kept = append(kept, name)
		}
	}
	if others := where(all, func(name string) bool { return name != all[i] }); others != nil {
		passed = []string{enumerate("the split", "the splits", others)}
	}
	return kept, passed, all[i], nil
}
