package render

import (
	"cmp"
	"fmt"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// Crops says how many times an output is made of a sample. Its columns have a part for each.
type Crops struct {
	Path  string // of the step
	Most  int
	Size  raster.Size                             // of each
	Count func(p *plan.Plan) (raster.Size, error) // returns their rows and columns
}

// Check refuses too many.
func (c *Crops) Check(grid raster.Size) error {
	switch n := areaOf(grid); {
	case n > plan.MaxCrops:
		return fmt.Errorf("there are %d crops, over the limit of %d", n, plan.MaxCrops)
	case n > int64(c.Most):
		return fmt.Errorf("there are %d crops, but max is %d", n, c.Most)
	}
	return nil
}

// planCrops is planOutput for each of the sample's crops.
func (w *Worker) planCrops(out *Output) (err error) {
	p, shape := &w.plan, w.plan.Shape
	w.crops, err = out.Crops.Count(p)
	if err = cmp.Or(err, out.Crops.Check(w.crops)); err != nil {
		return sample.InField(out.Crops.Path, err)
	}
	n := w.crops.H * w.crops.W
	if n > out.Capacity.Cells && !w.measuring {
		return setting.Errorf("there are %d crops, over the budget of %d: raise %v", n, out.Capacity.Cells, budgetOption)
	}
	defer func() { p.Crop = 0 }()
	for p.Crop = range n {
		if p.Draws != nil {
			p.Output = fmt.Sprintf("crop %d", p.Crop)
		}
		p.Shape = shape
		if err := w.planOutput(out); err != nil {
			return fmt.Errorf("crop %d: %w", p.Crop, err)
		}
	}
	return nil
}
