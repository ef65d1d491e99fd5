package render

import (
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A Cut is the way that an output's images are stored as patches or tiles.
type Cut struct {
	kernels.Cells
	Noun     string // "patches" or "tiles"
	PerToken int    // cells that the model makes one token of
}

// An Extent is what the steps leave of one sample, before the output pads it.
type Extent struct {
	Size   raster.Size // of the image
	Grid   raster.Size // the rows and columns of its patches, tiles or crops; 1x1 if it is whole
	Cells  int         // its patches, its crops, or its tiles and their thumbnail
	Tokens int         // Cells, less what a patchify step says that the model merges or pools
}

// A planned is what has been planned for an output.
type planned struct {
	out   *Output
	end   int // of its stages
	size  raster.Size
	cells plan.Cells
}

func (p *planned) extent(out *Output) Extent {
	if out.Cut == nil {
		return Extent{p.size, raster.Size{H: 1, W: 1}, 1, 1}
	}
	return Extent{p.size, p.cells.Grid, p.cells.Total, p.cells.Total / out.Cut.PerToken}
}

// Measure plans a sample, and returns its first output's extent. It reads no pixels.
func (w *Worker) Measure(s *sample.Sample, key rng.Key) (Extent, error) {
	w.measuring = true
	defer func() { w.measuring = false }()
	if err := w.beginRow(s, key); err != nil {
		return Extent{}, err
	}
	if c, n := w.program.Outputs[0].Crops, len(w.planned); c != nil {
		return Extent{c.Size, w.crops, n, n}, nil
	}
	return w.planned[0].extent(w.program.Outputs[0]), nil
}

// fit checks that an output has room for what has been planned, and pads an image to that room.
func (w *Worker) fit(out *Output) error {
	p, room := &w.plan, out.Capacity
	switch {
	case w.measuring || w.program.Bucketed:
	case out.Cut != nil && p.Cells.Total > room.Cells:
		return setting.Errorf("the image takes %d %s, over the budget of %d: raise %v", p.Cells.Total, out.Cut.Noun, room.Cells, budgetOption)
	case out.Cut != nil || room.Size == raster.Size{}:
	case p.Size.H > room.Size.H || p.Size.W > room.Size.W:
		return setting.Errorf("the steps leave an image of size %v, over the budget of %v: raise %v", p.Size, room.Size, budgetOption)
	default:
		p.PadTo(room.Size, out.Padding)
	}
	return nil
}

// ErrOtherBucket is the fault of a sample whose row is of another bucket's size.
var ErrOtherBucket = errors.New("the image belongs in another bucket")

// checkBucket refuses a planned sample that would not just fill its row.
func (w *Worker) checkBucket() error {
	if !w.program.Bucketed {
		return nil
	}
	if size, room := w.planned[0].size, w.program.Outputs[0].Capacity.Size; size != room {
		return fmt.Errorf("%w: at %v it takes %v, and its batch is of %v", ErrOtherBucket, w.inputs[0].upright(), size, room)
	}
	return nil
}

// budgetOption is what gives a varying output its static shape.
var budgetOption = setting.Flag("Output.Budgets or Output.PadTo", "budget", "")

// aim points a destination at the cells that an output writes of a layer, and pads what follows the last.
func (d *destination) aim(row *batch.Row, out *Output, store *Store, cells *plan.Cells) {
	*d = destination{pix: row.Bytes(store.Column), converters: &store.plain}
	if out.Cut == nil {
		return
	}
	each := len(d.pix) / out.Capacity.Cells
	if !out.Thumbnail {
		batch.Fill(d.pix[cells.Total*each:], store.Padding)
	}
	d.pix, d.cells = d.pix[cells.First*each:][:cells.Grid.H*cells.Grid.W*each], &out.Cut.Cells
}
