package dataset

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/internal/format/hub"
	"github.com/fixpix/fixpix/internal/format/parquet"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/format/table"
	"github.com/fixpix/fixpix/internal/storage/shard"
)

// A parquetFile is open, and its footer is read.
type parquetFile struct {
	*parquet.File
	path    string
	stored  *shard.File
	columns map[string]*parquet.Column
	classes hub.Classes
}

// A fileError is one that a caller may strip of its path, if that is the only one.
type fileError struct {
	path string
	error
}

func (e fileError) Error() string { return e.path + ": " + e.error.Error() }
func (e fileError) Unwrap() error { return e.error }

func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	return fileError{path, err}
}

// parquetRows are the rows of some files with the same columns, end to end.
type parquetRows struct {
	files  []*parquetFile
	groups []rowGroup
	ends   []int // the number of rows up to the end of each group
}

// A rowGroup is the one of some number in a file, whose first row has some number there.
type rowGroup struct{ file, number, firstRow int }

func (r *parquetRows) len() int {
	if len(r.ends) == 0 {
		return 0
	}
	return r.ends[len(r.ends)-1]
}

// name returns a row's file and its number there, from 0.
func (r *parquetRows) name(row int) string {
	group, row := locate(r.ends, row)
	g := r.groups[group]
	return r.files[g.file].path + "#" + strconv.Itoa(g.firstRow+row)
}

// abandon closes the files, and returns why.
func (r *parquetRows) abandon(err error) error {
	for _, f := range r.files {
		if f != nil {
			err = errors.Join(err, f.stored.Close())
		}
	}
	return err
}

// A parquetTable is a table of such rows, on its way to being a list. Only columns of short
// values are read at first. The others are blank until they are given a role.
type parquetTable struct {
	o *opening
	*parquetRows
	table.Table
	leaves  map[*table.Column]string // what each is in the files
	blank   []*table.Column
	classes hub.Classes
}

func (o *opening) openParquet(paths []string) (*parquetTable, error) {
	t := &parquetTable{o: o, parquetRows: &parquetRows{files: make([]*parquetFile, len(paths))}}
	opened := o.progress.add(len(paths))
	err := concurrently(len(paths), func(i int) (err error) {
		defer opened()
		t.files[i], err = o.openParquetFile(paths[i])
		return inFile(paths[i], err)
	})
	for i := 0; i < len(paths) && err == nil; i++ {
		err = t.add(i)
	}
	if err != nil {
		return nil, t.abandon(err)
	}
	return t, nil
}

func (o *opening) openParquetFile(name string) (_ *parquetFile, err error) {
	f := &parquetFile{path: name, columns: map[string]*parquet.Column{}}
	if f.stored, err = o.openFile(name); err != nil {
		return nil, err
	}
	if f.File, err = parquet.Open(o.ctx, f.stored, f.stored.Size()); err != nil {
		return f, err
	}
	for _, c := range f.Columns {
		if f.columns[c.Name] != nil {
			return f, fmt.Errorf("two columns are named %.60q", c.Name)
		}
		f.columns[c.Name] = c
	}
	if features, ok := f.Metadata[hub.MetadataKey]; ok {
		f.classes, err = hub.ParseFeatures(features)
	}
	f.Metadata = nil
	return f, err
}

// add appends the rows of a file, which must be like the first.
func (t *parquetTable) add(file int) error {
	first, f := t.files[0], t.files[file]
	if own, usual := slices.Sorted(maps.Keys(f.columns)), slices.Sorted(maps.Keys(first.columns)); !slices.Equal(own, usual) {
		return fmt.Errorf("%s has the columns %.60q, but %s has %.60q: give the files that you mean", f.path, own, first.path, usual)
	}
	if !maps.EqualFunc(f.classes, first.classes, slices.Equal) {
		return fmt.Errorf("%s and %s name their classes differently: give the files that you mean", first.path, f.path)
	}
	f.classes = first.classes // to keep one copy
	row := 0
	for number, rows := range f.Groups {
		if rows > math.MaxInt32-t.len() {
			return fmt.Errorf("there are more than %d rows", math.MaxInt32)
		}
		t.groups, t.ends = append(t.groups, rowGroup{file, number, row}), append(t.ends, t.len()+rows)
		row += rows
	}
	return nil
}

// size returns how many bytes a column has in all the files.
func (t *parquetTable) size(leaf string) (n int64) {
	for _, f := range t.files {
		n += f.columns[leaf].Size()
	}
	return n
}

// isShort reports whether a column has no more than some bytes for each row, beside its pages' headers.
func (t *parquetTable) isShort(leaf string, bytes int64) bool {
	const groupBytes = 256
	return t.size(leaf) <= bytes*int64(t.len())+groupBytes*int64(len(t.groups))
}

// makeColumns makes a column of each leaf, but one of the bytes and the path of an Image.
func (t *parquetTable) makeColumns() error {
	const shortBytes = 256
	t.HasHeader, t.Lines, t.leaves = true, make([]int32, t.len()), map[*table.Column]string{}
	names, blank := make([]string, t.len()), make([]string, t.len())
	for row := range names {
		t.Lines[row], names[row] = int32(row+1), t.name(row)
	}
	var short []*table.Column
	model := t.files[t.groups[0].file]
	for _, leaf := range model.Columns {
		name := leaf.Name
		if image, ok := strings.CutSuffix(name, ".path"); ok && model.columns[image+".bytes"] != nil || strings.HasPrefix(name, "__index_level_") {
			continue // the latter is pandas's
		}
		if image, ok := strings.CutSuffix(name, ".bytes"); ok {
			empty, err := t.isEmpty(name)
			if err != nil {
				return err
			}
			if name = image; empty && model.columns[image+".path"] != nil {
				leaf = model.columns[image+".path"]
			}
		}
		c := &table.Column{Name: name, Key: table.Key(name), Cells: blank, HasLists: leaf.IsList()}
		t.Columns, t.leaves[c] = append(t.Columns, c), leaf.Name
		switch {
		case leaf.Kind == parquet.Bytes && !leaf.IsList():
			c.Cells, c.HoldsFiles = names, true
		case leaf.Kind != parquet.Other && !leaf.IsList() && t.isShort(leaf.Name, shortBytes):
			short = append(short, c)
		default:
			t.blank = append(t.blank, c)
		}
	}
	return t.fill(short)
}

// isEmpty reports whether a column is null in every row.
func (t *parquetTable) isEmpty(leaf string) (bool, error) {
	if !t.isShort(leaf, 1) {
		return false, nil
	}
	cells, err := t.readCells([]string{leaf})
	return err == nil && allOf(cells[0], func(cell string) bool { return cell == "" }), err
}

// fill reads the cells of some columns.
func (t *parquetTable) fill(columns []*table.Column) error {
	var leaves []string
	for _, c := range columns {
		if t.files[0].columns[t.leaves[c]].Kind == parquet.Bytes {
			return fmt.Errorf("the column %s holds lists of files, and only one a row is read", c.Name)
		}
		leaves = append(leaves, t.leaves[c])
	}
	cells, err := t.readCells(leaves)
	if err != nil {
		return err
	}
	for i, c := range columns {
		c.Cells = cells[i]
		for row, cell := range c.Cells {
			c.Cells[row] = plaintext.Trim(cell)
		}
	}
	return nil
}

// readCells returns the cells of some leaves. It reads many row groups at once.
func (t *parquetTable) readCells(leaves []string) ([][]string, error) {
	cells := make([][]string, len(leaves))
	for i := range cells {
		cells[i] = make([]string, t.len())
	}
	return cells, concurrently(len(t.groups), func(group int) error {
		g := t.groups[group]
		f, columns := t.files[g.file], make([]*parquet.Column, len(leaves))
		for i, leaf := range leaves {
			columns[i] = f.columns[leaf]
		}
		own, err := f.ReadCells(t.o.ctx, g.number, columns...)
		for i := range own {
			copy(cells[i][t.ends[group]-len(own[i]):], own[i])
		}
		return inFile(f.path, err)
	})
}
