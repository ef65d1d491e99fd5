package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// A Catalog is what a [Choice] goes by. Each of its slices has an element for each sample.
type Catalog struct {
	Names   []string            // paths, with slashes; if nil, the samples' numbers stand in
	Labels  []int32             // -1 for none; nil if no sample has one
	Columns map[string][]string // the cells of those that were asked for, and exist
}

// A Cataloger is a [Source] that can tell of its samples without reading their pictures. A choice
// by class reads every sample of any other source, which has no columns.
type Cataloger interface {
	Catalog(ctx context.Context, columns []string) (Catalog, error)
}

// catalogOf returns a source's catalog, with names and labels. Its slices may be the source's own.
func catalogOf(ctx context.Context, s Source, columns []string) (c Catalog, err error) {
	if cataloger, ok := s.(Cataloger); ok {
		c, err = cataloger.Catalog(ctx, columns)
	} else {
		c, err = readCatalog(ctx, s)
	}
	if err != nil {
		return c, err
	}
	n := s.Len()
	if c.Labels == nil {
		c.Labels = slices.Repeat([]int32{noLabel}, n)
	}
	if c.Names == nil {
		c.Names = make([]string, n)
	}
	whole := func(cells []string) bool { return len(cells) == n }
	if len(c.Labels) != n || !whole(c.Names) || !allOf(slices.Collect(maps.Values(c.Columns)), whole) {
		return c, fmt.Errorf("the catalog of a source of %d samples has a list of another length", n)
	}
	return c, nil
}

// readCatalog reads every sample. A bad one may have no label, and is left for the loader to report.
func readCatalog(ctx context.Context, s Source) (Catalog, error) {
	c := Catalog{Names: make([]string, s.Len()), Labels: make([]int32, s.Len())}
	return c, concurrently(s.Len(), func(i int) error {
		var rec Record
		if err := s.Read(ctx, i, &rec); ctx.Err() != nil || errors.Is(err, ErrStorage) {
			return in(rec.Name, errors.Join(ctx.Err(), err))
		}
		c.Names[i], c.Labels[i] = rec.Name, labelIn(&rec)
		return nil
	})
}

func labelIn(rec *Record) int32 {
	if label, ok := rec.Label.Constant(); ok && int(int32(label)) == label {
		return int32(label)
	}
	return noLabel
}

// Catalog implements [Cataloger]. A set that [Options.Open] made has only the columns that its [Choice] names.
func (s *Set) Catalog(ctx context.Context, columns []string) (Catalog, error) {
	own := make([]Catalog, len(s.parts))
	err := concurrently(len(own), func(i int) (err error) {
		own[i], err = catalogOf(ctx, s.parts[i].Source, columns)
		return err
	})
	if err != nil {
		return Catalog{}, err
	}
	all := Catalog{Columns: map[string][]string{}}
	for i, c := range own {
		for k, name := range c.Names {
			if name == "" {
				name = strconv.Itoa(len(all.Names))
			}
			label, _ := s.parts[i].label(int(c.Labels[k])) // reading the sample gives the error
			all.Names, all.Labels = append(all.Names, name), append(all.Labels, int32(label))
		}
	}
	for _, name := range columns {
		if !allOf(own, func(c Catalog) bool { return len(c.Columns[name]) == len(c.Names) }) {
			continue
		}
		var cells []string
		for _, c := range own {
			cells = append(cells, c.Columns[name]...)
		}
		all.Columns[name] = cells
	}
	if s.chosen != nil {
		all = all.of(s.chosen)
	}
	if s.boxes != nil {
		all.Labels = s.boxLabels()
	}
	return all, nil
}

// of returns the catalog of some samples.
func (c Catalog) of(indexes []int) Catalog {
	part := Catalog{pick(c.Names, indexes), pick(c.Labels, indexes), map[string][]string{}}
	for name, cells := range c.Columns {
		part.Columns[name] = pick(cells, indexes)
	}
	return part
}

// pick returns the elements at some indexes, or nil of nil.
func pick[T any](all []T, indexes []int) []T {
	if all == nil {
		return nil
	}
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}

// Catalog implements [Cataloger].
func (s *samples) Catalog(context.Context, []string) (Catalog, error) {
	c := Catalog{Names: make([]string, s.Len()), Labels: s.labels, Columns: s.cells}
	for i := range c.Names {
		c.Names[i] = s.images.At(i)
	}
	return c, nil
}

// Catalog implements [Cataloger].
func (z *archived) Catalog(ctx context.Context, columns []string) (Catalog, error) {
	return catalogOf(ctx, z.Source, columns)
}
