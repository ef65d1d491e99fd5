// Package preview makes a contact sheet of what a recipe does to a source's samples.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/cli/replay"
	"github.com/fixpix/fixpix/internal/cli/sheet"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
	"github.com/fixpix/fixpix/rng"
)

// The default and the limit of [Options.Count].
const (
	DefaultCount = 6
	MaxCount     = 100
)

const (
	maxColumns = 6
	maxCells   = 2000 // which take about 500 MB
)

// Options chooses the samples and their draws. The zero value shows six from all over the source.
type Options struct {
	Title string
	Count int              // samples to show, if the source has that many
	Index augment.Arg[int] // if set, the samples are those from this one on
	Seed  int64
	Epoch int          // of each sample's first result
	Args  augment.Args // override the samples' run-time arguments
}

// PNG returns a contact sheet and the number of samples on it. Each is shown as it is stored, and then as
// the recipe leaves it in successive epochs. The draws are those of a loader with the same seed.
func PNG(ctx context.Context, r *recipe.Recipe, source dataset.Source, opts Options) (file []byte, shown int, err error) {
	indexes, err := opts.choose(source.Len())
	if err != nil {
		return nil, 0, err
	}
	pipeline, err := r.Build()
	if err != nil {
		return nil, 0, err
	}
	p := preview{Options: opts, config: r.Config, views: pipeline.Views(), samples: replay.New(ctx, r, source, opts.Args), names: dataset.Describe(source)}
	if p.viewer, err = sheet.NewViewer(r.Config, p.className); err != nil {
		return nil, 0, err
	}
	cells, columns, err := p.layOut(indexes)
	if err != nil {
		return nil, 0, err
	}
	picture, err := sheet.Draw(opts.Title, columns, cells)
	if err != nil {
		return nil, 0, err
	}
	file, err = sheet.Encode(picture)
	return file, len(indexes), err
}

// choose returns the indexes of the samples to show, of a source that has some length.
func (o *Options) choose(length int) ([]int, error) {
	count := cmp.Or(o.Count, DefaultCount)
	first, consecutive := o.Index.Constant()
	switch {
	case length < 1:
		return nil, errors.New("the source has no samples")
	case count < 1 || count > MaxCount:
		return nil, setting.Errorf("%v must be at least 1 and at most %d, not %d", setting.Flag("Count", "count", ""), MaxCount, count)
	case first >= length:
		return nil, setting.Errorf("%v %d is past the source's last sample, %d", setting.Flag("Index", "index", ""), first, length-1)
	}
	if err := (rng.Key{Epoch: o.Epoch, Index: first}).Validate(); err != nil {
		return nil, err
	}
	indexes := make([]int, min(count, length-first))
	for i := range indexes {
		indexes[i] = first + i
		if !consecutive {
			indexes[i] = int(int64(i) * int64(length) / int64(len(indexes)))
		}
	}
	return indexes, nil
}

// A preview is a sheet in the making.
type preview struct {
	Options
	config  augment.Config
	views   int
	samples *replay.Samples
	names   dataset.Description
	viewer  *sheet.Viewer
}

// layOut gives each sample a row: its original, and then as many results as fit. If the recipe leaves nothing
// to chance, one result is enough, and samples share the rows. A result too long for a row runs on below.
func (p *preview) layOut(indexes []int) (cells []sheet.Cell, columns int, err error) {
	each := p.viewer.Len()
	if len(indexes)*(1+each) > maxCells {
		return nil, 0, setting.Errorf("%d samples of %d pictures each are more than the %d that a sheet holds: lower %v",
			len(indexes), 1+each, maxCells, setting.Flag("Count", "count", ""))
	}
	rows := make([][]sheet.Cell, len(indexes))
	for i, index := range indexes {
		if rows[i], err = p.row(index, max((maxColumns-1)/each, 1)); err != nil {
			return nil, 0, err
		}
	}
	switch {
	case 1+each > maxColumns:
		for _, row := range rows {
			cells = append(cells, wrapped(row)...)
		}
		return cells, maxColumns, nil
	case slices.ContainsFunc(rows, func(row []sheet.Cell) bool { return varies(row[1:], each) }):
		return slices.Concat(rows...), len(rows[0]), nil
	}
	for _, row := range rows {
		cells = append(cells, row[:1+each]...)
	}
	return cells, (1 + each) * min(maxColumns/(1+each), len(rows)), nil
}

// wrapped breaks a row into whole lines of the sheet, and leaves the first column to its original.
func wrapped(row []sheet.Cell) (cells []sheet.Cell) {
	for results := range slices.Chunk(row[1:], maxColumns-1) {
		line := make([]sheet.Cell, maxColumns)
		copy(line[1:], results)
		cells = append(cells, line...)
	}
	cells[0] = row[0]
	return cells
}

// varies reports whether some results, of so many cells each, differ.
func varies(results []sheet.Cell, each int) bool {
	for i := each; i < len(results); i++ {
		if !reflect.DeepEqual(results[i].Image, results[i-each].Image) {
			return true
		}
	}
	return false
}

// row returns a sample's original, and then the cells of some results.
func (p *preview) row(index, results int) ([]sheet.Cell, error) {
	sample, err := p.samples.Get(index)
	if err != nil {
		return nil, err
	}
	row, err := p.original(sample, index)
	if err != nil {
		return nil, err
	}
	for i := range results {
		key := rng.Key{Seed: p.Seed, Epoch: p.Epoch + i/p.views, Index: index, View: i % p.views}
		cells, err := p.viewer.Cells(sample, key)
		if err != nil {
			return nil, err
		}
		when := fmt.Sprintf("epoch %d", key.Epoch)
		if p.views > 1 {
			when += fmt.Sprintf(", view %d", key.View)
		}
		cells[0].Caption = when + ", " + cells[0].Caption
		row = append(row, cells...)
	}
	return row, nil
}

// original returns a cell of the sample and its targets before any step.
func (p *preview) original(sample augment.Sample, index int) ([]sheet.Cell, error) {
	size, c := replay.UprightSize(sample), p.config
	c.Input.Size, c.Targets.Images, c.Steps, c.Branches = augment.Const(size), nil, nil, nil
	sample.OneBox = false // all of its image is shown
	if longer := max(size.H, size.W); longer > sheet.CellSide {
		fitted := raster.Size{H: max(size.H*sheet.CellSide/longer, 1), W: max(size.W*sheet.CellSide/longer, 1)}
		c.Steps = []augment.Op{augment.Resize{Size: augment.Const(fitted)}}
	}
	viewer, err := sheet.NewViewer(c, p.className)
	if err != nil {
		return nil, err
	}
	cells, err := viewer.Cells(sample, rng.Key{Index: index})
	if err != nil {
		return nil, err
	}
	cells[0].Caption = fmt.Sprintf("%s, %d×%d, index %d", path.Base(filepath.ToSlash(sample.Name)), size.W, size.H, index)
	return cells, nil
}

func (p *preview) className(label int) string {
	switch i := label - p.names.FirstLabel; {
	case label < 0:
		return ""
	case i >= 0 && i < len(p.names.Classes):
		return p.names.Classes[i]
	}
	return strconv.Itoa(label)
}
