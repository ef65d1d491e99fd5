package augment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// An Extent is what the steps leave of one sample, before it is padded to a budget: the image's Size; the
// Grid of its patches or tiles, or 1x1; how many Cells those are, with any thumbnail; and the Tokens that
// they make once a [Patchify] step's Merge and Pool are counted.
type Extent = render.Extent

// NewVarying is [New] for a caller that shapes each row to its sample, by [Pipeline.Measure] and
// [Pipeline.Padded]. So it also takes steps whose output varies and has no budget.
func NewVarying(c Config) (*Pipeline, error) { return build(c, false) }

// Measure returns a sample's extent, or that of its first branch. It reads no more than the image's header.
func (p *Pipeline) Measure(s Sample, key rng.Key) (Extent, error) {
	w := render.NewWorker(&p.program)
	defer w.Release()
	e, err := w.Measure(&s, key)
	if err != nil {
		return e, errorOf(&s, key, err)
	}
	return e, nil
}

// Varies reports whether samples' extents vary, and so [Pipeline.Padded] can change the shapes.
func (p *Pipeline) Varies() bool { return p.schema.Varies() }

// CellArrays names the arrays whose axis after the batch's holds a varying number of patches, tiles or crops.
func (p *Pipeline) CellArrays() []string { return p.schema.CellArrays() }

// HasCrops reports whether a [Crops] or a [SlidingWindow] step makes several outputs of each sample.
func (p *Pipeline) HasCrops() bool { return p.program.Outputs[0].Crops != nil }

// Budget returns the smallest of the pipeline's budgets that holds an extent, or else the largest. It reports
// false if there is none.
func (p *Pipeline) Budget(e Extent) (Extent, bool) {
	if len(p.budgets) == 0 {
		return e, false
	}
	i := slices.IndexFunc(p.budgets[:len(p.budgets)-1], func(b batch.Capacity) bool { return e.Cells <= b.Cells })
	if i < 0 {
		i = len(p.budgets) - 1
	}
	return Extent{Size: p.budgets[i].Size, Cells: p.budgets[i].Cells}, true
}

// Padded returns a pipeline like p whose rows hold just so much: the extent's Cells if there are patches,
// tiles or crops, and otherwise its Size.
func (p *Pipeline) Padded(to Extent) (*Pipeline, error) {
	room, err := batch.Capacity{Size: to.Size}, validSize(to.Size)
	if out := p.program.Outputs[0]; out.Cut != nil {
		room, err = batch.Capacity{Cells: to.Cells}, between(1, maxCells)(to.Cells)
	} else if out.Crops != nil {
		room, err = batch.Capacity{Cells: to.Cells}, between(0, maxCells)(to.Cells)
	}
	switch {
	case !p.Varies() || room == p.schema.Capacity:
		return p, nil
	case err != nil:
		return nil, fmt.Errorf("the room for a sample %w", err)
	}
	padded := *p
	if padded.schema = p.schema.Resized(room); padded.schema.MaxRows() < 1 {
		return nil, fmt.Errorf("a row would be over the limit of %d bytes", int64(raster.MaxBytes))
	}
	padded.program.Outputs = nil
	for _, out := range p.program.Outputs {
		resized := *out
		resized.Capacity = room
		padded.program.Outputs = append(padded.program.Outputs, &resized)
	}
	return &padded, nil
}

// A cut is what the builder knows of a step that makes patches or tiles.
type cut struct {
	render.Cut
	path      string
	prefix    string // of its arrays
	flat      bool   // a cell's values lie along one axis
	least     int64  // the fewest cells that an image can have
	budget    int64  // the most cells that the steps leave, or 0 if that is not known
	thumbnail bool
}

func (b *builder) setCut(c *cut) {
	b.requireOutermost("the output's shape must not depend on the draws")
	b.reshape()
	b.cut, c.path = c, b.path
}

// checkAfterCut refuses a step that could not work on cells as it does on their image.
func (b *builder) checkAfterCut(op string) {
	if b.cut != nil && op != (Rescale{}).name() && op != (Normalize{}).name() {
		b.failf("", "must come before %s, which only rescale and normalize may follow", b.cut.path)
	}
}

// axes are an output's lengths, as a schema takes them.
type axes struct{ h, w, cells int }

// addCapacity settles how much an output's arrays hold.
func (b *builder) addCapacity(out *render.Output) axes {
	if b.crops != nil {
		return b.addCropCapacity(out)
	}
	budgets := b.budgets()
	if b.checkBucketedOutput(); b.pipeline.buckets != nil {
		return b.addBucketCapacity(out)
	}
	out.Capacity, out.Padding = batch.Capacity{Size: raster.Size{H: 1, W: 1}}, b.paint("", nil)
	if b.cut != nil {
		out.Capacity, out.Cut = batch.Capacity{Cells: 1}, &b.cut.Cut
	}
	switch {
	case len(budgets) > 0:
		out.Capacity = budgets[len(budgets)-1]
	case b.cut == nil && b.Sized():
		out.Capacity = batch.Capacity{}
		return axes{h: b.Size.H, w: b.Size.W}
	case b.static || len(b.config.Branches) > 0:
		b.refuseVarying()
	}
	if len(b.config.Branches) > 0 {
		return axes{out.Capacity.Size.H, out.Capacity.Size.W, out.Capacity.Cells}
	}
	b.pipeline.schema.Capacity, b.pipeline.budgets = out.Capacity, budgets
	return axes{batch.Height, batch.Width, batch.Cells}
}

// addCropCapacity is addCapacity for an output that is made for each crop.
func (b *builder) addCropCapacity(out *render.Output) axes {
	b.checkCrops()
	budgets := b.budgets()
	b.crops.Size, out.Crops, out.Capacity = b.Size, &b.crops.Crops, batch.Capacity{Cells: 1}
	if len(budgets) > 0 {
		out.Capacity = budgets[len(budgets)-1]
	} else if b.path = b.crops.Path; b.static {
		b.failf("max", "is required, since the number of crops depends on the sample and the output's shape must not")
	}
	b.pipeline.schema.Capacity, b.pipeline.budgets = out.Capacity, budgets
	return axes{h: b.Size.H, w: b.Size.W}
}

// budgets returns those of the output that is being built, the smallest first.
func (b *builder) budgets() (all []batch.Capacity) {
	const most = 64
	config := &b.config.Output
	b.path = "output"
	switch {
	case b.cut != nil && config.PadTo.IsSet():
		b.failf("pad_to", "is for whole images: give %s a number in budgets", b.cut.Noun)
	case b.crops != nil && config.PadTo.IsSet():
		b.failf("pad_to", "is for whole images: give crops a number in budgets")
	case b.crops != nil && len(config.Budgets) == 0 && b.crops.budget > 0:
		return []batch.Capacity{{Cells: b.crops.budget}}
	case b.cut == nil && b.crops == nil && len(config.Budgets) > 0:
		b.failf("budgets", "counts patches, tiles or crops, and no step makes any: give a whole image a size in pad_to")
	case len(config.Budgets) > most || len(config.Budgets) > 1 && len(b.config.Branches) > 0:
		b.failf("budgets", "may have %d numbers, or one with branches, not %d", most, len(config.Budgets))
	case config.PadTo.IsSet():
		size := constantOf(b, "pad_to", config.PadTo, validSize)
		if b.Sized() && (b.Size.H > size.H || b.Size.W > size.W) {
			b.failf("pad_to", "is %v, but the steps leave %v", size, b.Size)
		}
		return []batch.Capacity{{Size: size}}
	case b.cut != nil && len(config.Budgets) > 0 && int64(slices.Max(config.Budgets)) < b.cut.least:
		b.failf("budgets", "must reach %d, since %s makes at least so many %s", b.cut.least, b.cut.path, b.cut.Noun)
	case b.cut != nil && len(config.Budgets) == 0 && b.cut.budget > 0:
		if b.path = b.cut.path; b.cut.budget > maxCells {
			b.failf("", "may make %d %s, over the limit of %d", b.cut.budget, b.cut.Noun, maxCells)
		}
		return []batch.Capacity{{Cells: int(min(b.cut.budget, maxCells))}}
	}
	for _, n := range slices.Compact(slices.Sorted(slices.Values(config.Budgets))) {
		b.fail("budgets", between(1, maxCells)(n))
		all = append(all, batch.Capacity{Cells: n})
	}
	return all
}

// refuseVarying refuses a shape that still depends on the sample.
func (b *builder) refuseVarying() {
	switch {
	case b.cut != nil:
		example := setting.Flag("", "budget", "1024")
		example[setting.Go] = "Recipe.SetBudget(1024)" // which, unlike Output.Budgets, also makes the size rule fit
		b.path = b.cut.path
		b.fail("", setting.Errorf("the number of patches depends on the sample, so the output's shape would vary: give the most that a row holds, as in %v", example))
	case b.byChance[b.loosenedBy]:
		b.path = b.loosenedBy
		b.failf("", "with a probability, the size after this step depends on the draw, so the output's shape would vary: "+
			"leave the probability out, or add a step with a constant size after it, such as resize: {size: 224}")
	case b.loosenedBy != "":
		b.path = b.loosenedBy
		b.fail("", setting.Errorf("the size after this step depends on the sample, so the output's shape would vary: add a step with a constant size after it, "+
			"such as resize: {size: [224, 224]} or center_crop, or pad to a height and a width with %v", setting.Flag("Output.PadTo", "budget", "")))
	default:
		b.path = b.stepsPath()
		b.fail("", errors.New("no step fixes the size, so the output's shape would vary: add one, such as resize: {size: [224, 224]}, or set input.size"))
	}
}

// shape returns that of an image of so many channels in an output. A mask has none.
func (b *builder) shape(a axes, channels int, planar bool) []int {
	c := b.cut
	if c != nil && c.flat {
		values := int64(cmp.Or(channels, 1)*c.Frames) * int64(c.Size.H*c.Size.W)
		return []int{a.cells, int(min(values, math.MaxInt))} // a row of so many is refused
	}
	var cells []int
	if c != nil {
		cells, a.h, a.w = []int{a.cells}, c.Size.H, c.Size.W
	}
	switch {
	case channels == 0:
		return append(cells, a.h, a.w)
	case planar:
		return append(cells, channels, a.h, a.w)
	}
	return append(cells, a.h, a.w, channels)
}
