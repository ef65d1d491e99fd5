package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/fault"
)

// A Set is one or more sources end to end, or a selection of their samples, with their labels in one numbering.
type Set struct {
	parts       []part
	ends        []int    // the number of samples up to the end of each part
	chosen      []int    // the places among those of the samples that it has; nil for all
	boxes       []setBox // of each chosen sample; nil unless they are boxes
	description Description
	sizes       sizeStore

	// Of a set that Open made:
	opened  *request
	origins []origin
}

type part struct {
	Source
	numbering
}

// An origin is one reading of a set, as much as it keeps of it.
type origin struct {
	path, title string
	supply
}

// Concat joins sources. Those that name their classes are matched by name: if their
// lists differ and labels gives none, the classes are the sorted names of them all.
func Concat(labels Labels, sources ...Source) (*Set, error) { return concat(labels, sources, nil) }

// concat is Concat for sources that may be splits of larger data sets, as the reading of each says.
func concat(labels Labels, sources []Source, of []*reading) (*Set, error) {
	if slices.Contains(sources, nil) {
		return nil, errors.New("a source is nil")
	}
	descriptions, wholes := make([]Description, len(sources)), make([]Description, len(sources))
	for i, source := range sources {
		descriptions[i] = Describe(source)
		wholes[i] = descriptions[i]
		if of != nil {
			wholes[i].Classes = of[i].classes()
		}
	}
	classes, err := labels.settle(wholes)
	if err != nil {
		return nil, err
	}
	stored := slices.Clone(descriptions)
	for i := range stored {
		if stored[i].numbered {
			stored[i].Classes = nil
		}
	}
	own, _ := labels.settle(stored)
	s, named := new(Set), own
	for i, source := range sources {
		numbering, err := classes.number(descriptions[i])
		if err != nil {
			return nil, err
		}
		// Classes that only other splits have are no part of the fingerprint, unless they move a label.
		alone, _ := own.number(stored[i])
		if !alone.agrees(numbering) && (of == nil || of[i].givesClasses()) {
			named = classes
		}
		if inner, ok := source.(*Set); ok && s.sizes.cache == nil {
			s.sizes = inner.sizes
		}
		s.parts, s.ends = append(s.parts, part{source, numbering}), append(s.ends, s.Len()+source.Len())
	}
	fingerprint, files := newDigest(), newDigest()
	fingerprint.add(named.names...)
	fingerprint.add(strconv.Itoa(labels.Offset))
	s.description = Description{Samples: s.Len(), Classes: classes.names, FirstLabel: labels.Offset, Files: joinFiles(sources, descriptions)}
	s.description.CategoryIDs = joinCategoryIDs(s.parts, descriptions, classes)
	if s.description.Weights, err = joinWeights(descriptions); err != nil {
		return nil, err
	}
	for i, d := range descriptions {
		fingerprint.add(strconv.Itoa(sources[i].Len()), d.Fingerprint)
		if s.description.add(d); d.FileNames != "" {
			files.add(d.FileNames)
			s.description.FileNames = files.String()
		}
	}
	s.description.Fingerprint = fingerprint.String()
	return s, nil
}

// join returns the set of some readings, which were given by paths.
func (o *opening) join(labels Labels, readings []*reading, paths []string) (*Set, error) {
	var sources []Source
	var of []*reading
	for _, r := range readings {
		sources, of = append(sources, r.sources...), append(of, slices.Repeat([]*reading{r}, len(r.sources))...)
	}
	s, err := concat(labels, sources, of)
	if err != nil {
		return nil, err
	}
	s.opened, s.sizes = o.request, o.sizes
	if len(paths) > 0 {
		s.sizes.place = o.Abs(paths[0])
	}
	for i, r := range readings {
		s.origins = append(s.origins, origin{paths[i], r.format.title, r.supply})
		targets := where(r.gives, func(name string) bool { return name != "labels" || !o.declines("label") })
		s.description.add(Description{Format: r.format.title, Split: r.split, Targets: targets, PassedOver: r.passed})
		if s.description.Classes == nil && len(readings) == 1 {
			s.description.Classes = r.legend
		}
	}
	return s, nil
}

// joinFiles lists the files of all sources, if any has some. A source without counts as one.
func joinFiles(sources []Source, descriptions []Description) (files []int) {
	if !slices.ContainsFunc(descriptions, func(d Description) bool { return len(d.Files) > 0 }) {
		return nil
	}
	for i, d := range descriptions {
		if files = append(files, d.Files...); len(d.Files) == 0 {
			files = append(files, sources[i].Len())
		}
	}
	return files
}

// Len implements [Source].
func (s *Set) Len() int {
	if s.chosen != nil {
		return len(s.chosen)
	}
	if len(s.ends) == 0 {
		return 0
	}
	return s.ends[len(s.ends)-1]
}

// Read implements [Source]. A label out of range is an error.
func (s *Set) Read(ctx context.Context, i int, rec *Record) error {
	if err := checkIndex(s, i); err != nil {
		return err
	}
	if s.boxes == nil {
		return s.read(ctx, s.stored(i), rec)
	}
	err, box := s.read(ctx, s.stored(i), rec), int(s.boxes[i].number)
	if rec.Name = boxName(rec.Name, s.stored(i), box); err != nil {
		return err
	}
	return fault.Bad(s.opened.keepBox(rec, box))
}

// read is Read for a place among all the samples of the parts.
func (s *Set) read(ctx context.Context, stored int, rec *Record) error {
	n, i := locate(s.ends, stored)
	err := s.parts[n].Read(ctx, i, rec)
	if s.opened != nil && s.opened.declines("label") {
		rec.Label = augment.Arg[int]{}
	}
	switch {
	case err == nil:
		return fault.Bad(s.parts[n].relabel(rec))
	case s.opened != nil && ctx.Err() == nil && !errors.Is(err, ErrStorage):
		return fault.Bad(err)
	}
	return err
}

// locate returns which of some consecutive ranges holds i, and i's place in it.
func locate(ends []int, i int) (which, place int) {
	if which, _ = slices.BinarySearch(ends, i+1); which > 0 {
		i -= ends[which-1]
	}
	return which, i
}

// Describe implements [Describer]. The slices are the set's own.
func (s *Set) Describe() Description { return s.description }

// Close closes every source that is an [io.Closer].
func (s *Set) Close() (err error) {
	for _, p := range s.parts {
		err = errors.Join(err, closeSource(p.Source))
	}
	return err
}

func closeSource(s Source) error {
	if c, ok := s.(io.Closer); ok {
		if err := c.Close(); err != nil {
			return fmt.Errorf("closing a source: %w", err)
		}
	}
	return nil
}
