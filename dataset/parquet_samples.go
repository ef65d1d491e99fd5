package dataset

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/fixpix/fixpix/internal/base/memory"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/parquet"
	"github.com/fixpix/fixpix/internal/format/table"
)

// maxPageBytes is the most memory that a source's inflated pages take. They get a quarter of what is free, if that is less.
const maxPageBytes = 1 << 30

// parquetSamples are rows that hold their own pictures.
type parquetSamples struct {
	*parquetRows
	lines        []int32 // each sample's row, from 1
	labels       []int32 // nil for none
	annotate     func(ctx context.Context, i int, rec *Record) error
	annotated    annotatedSizes
	pages        *parquet.Cache
	maxFileBytes int64
	needsMask    bool
	description  Description
	cells        map[string][]string // of the columns that a [Choice] goes by
	pathColumn   string              // that may name the images

	// The pictures' columns in each file.
	images, masks []*parquet.Blobs
	further       map[string][]*parquet.Blobs
}

// read returns the reading of some of the table's rows.
func (t *parquetTable) read(l *list) (*reading, error) {
	if l.images != "" || l.masks != "" {
		return nil, setting.Errorf("it holds its own pictures, so it takes neither %v nor %v", imagesOption, masksOption)
	}
	rows, err := l.gather()
	if err != nil {
		return nil, err
	}
	extras, err := l.extraColumns(rows)
	if err != nil {
		return nil, err
	}
	cells, err := l.chosenCells(rows)
	if err != nil {
		return nil, err
	}
	s := &parquetSamples{
		parquetRows: t.parquetRows, lines: l.Lines, labels: rows.labels, annotate: rows.annotator(extras), annotated: rows.annotatedSizes(),
		pages:        parquet.NewCache(min(maxPageBytes, memory.RoomIn(memory.Limits()).Bytes/4), l.cache.Dir, l.cache.Budget),
		maxFileBytes: l.maxFileBytes, needsMask: l.needsMask(), further: map[string][]*parquet.Blobs{},
		cells: cells, pathColumn: l.image.Name + ".path",
	}
	blobs := func(c *table.Column) (all []*parquet.Blobs) {
		if c == nil {
			return nil
		}
		leaf := t.leaves[t.Columns[slices.Index(l.Columns, c)]]
		for _, f := range t.files {
			all = append(all, f.columns[leaf].Blobs(s.pages))
		}
		return all
	}
	s.images, s.masks = blobs(l.image), blobs(l.mask)
	for name, c := range l.further {
		s.further[name] = blobs(c)
	}
	s.description = Description{Classes: rows.classes, Files: s.groupSizes(), Fingerprint: t.o.fingerprint(s.digest())}
	r := &reading{sources: []Source{s}}
	r.give(slices.ContainsFunc(s.labels, func(label int32) bool { return label != noCell }), "labels")
	r.give(s.masks != nil, "mask")
	r.give(true, slices.Sorted(maps.Keys(s.further))...)
	l.supply(r, rows, extras)
	rows.groups = nil
	return r, nil
}

// groupSizes returns the number of samples in each row group that has any. A local shuffle keeps each together.
func (s *parquetSamples) groupSizes() (sizes []int) {
	rest := s.lines
	for _, end := range s.ends {
		if n, _ := slices.BinarySearch(rest, int32(end+1)); n > 0 {
			sizes, rest = append(sizes, n), rest[n:]
		}
	}
	return sizes
}

func (s *parquetSamples) digest() string {
	d := newDigest()
	for _, f := range s.files {
		d.Write(f.Digest[:])
	}
	_ = binary.Write(d, binary.LittleEndian, slices.Concat(s.lines, s.labels)) // a hash takes anything
	return d.String()
}

func (s *parquetSamples) Len() int              { return len(s.lines) }
func (s *parquetSamples) Describe() Description { return s.description }
func (s *parquetSamples) Close() error          { return s.abandon(s.pages.Close()) }

func (s *parquetSamples) Read(ctx context.Context, i int, rec *Record) (err error) {
	row := int(s.lines[i] - 1)
	rec.Name = s.name(row)
	if rec.Encoded, err = s.appendPicture(ctx, rec.Encoded, s.images, row); errors.Is(err, parquet.ErrNull) {
		return errors.New("its image is null, or only a path among rows that hold their files")
	} else if err != nil {
		return err
	}
	if s.labels != nil {
		rec.Label = labelOf(s.labels[i])
	}
	if s.masks != nil {
		rec.EncodedMask, err = s.appendPicture(ctx, rec.EncodedMask, s.masks, row)
		if err != nil && (s.needsMask || !errors.Is(err, parquet.ErrNull)) {
			return fmt.Errorf("its mask: %w", err)
		}
	}
	for name, column := range s.further {
		if data, err := s.appendPicture(ctx, nil, column, row); err == nil {
			setEncodedImage(rec, name, data)
		} else if !errors.Is(err, parquet.ErrNull) {
			return fmt.Errorf("its %s: %w", name, err)
		}
	}
	return s.annotate(ctx, i, rec)
}

func (s *parquetSamples) appendPicture(ctx context.Context, buf []byte, column []*parquet.Blobs, row int) ([]byte, error) {
	group, row := locate(s.ends, row)
	g := s.groups[group]
	whole, err := column[g.file].Append(ctx, buf, g.number, row, s.maxFileBytes)
	switch {
	case errors.Is(err, parquet.ErrBudget):
		err = setting.Errorf("its pages can only be read whole, and in this order %w: shuffle with a smaller %v, or raise %v", err, windowOption, budgetOption)
	case err == nil && len(whole) == len(buf):
		err = errors.New("it is empty")
	}
	return whole, err
}

var windowOption = setting.Flag("ShuffleWindow", "shuffle-window", "")
