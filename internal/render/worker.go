package render

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/fixpix/fixpix/internal/base/scratch"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A Worker takes one sample at a time through a program, and holds the scratch for it.
type Worker struct {
	program   *Program
	plan      plan.Plan   // has the shared stages, and then each output's own
	shared    int         // where the first end
	planned   []planned   // by output, or by crop
	crops     raster.Size // their rows and columns
	measuring bool        // outputs are not fitted to their capacity

	*tools  // nil until a sample has been planned
	scratch scratch.Holder[tools]
	mixer
	regions regions

	inputs    []input // by layer, as is the next
	alphas    []Alpha // of what was last rendered
	output    *Output // that is being made
	objects   objects
	kept      []int // those that the output has stored
	instances instances

	masks    sample.MaskReader
	maskView raster.Image

	destinations  []destination
	joinedStages  []plan.Stage
	layerStages   []plan.Stage
	sharedObjects objects
}

// tools are the part of a worker that grows with its images.
type tools struct {
	Renderer
	trunk     heldLayers    // after the shared stages
	mixed     [2]heldLayers // between a mix and the stages after it; they take turns
	apart     [2]heldLayers // the two sides of a blend
	maskSteps [2]raster.Image
	maskTools
}

var (
	workers    = sync.Pool{New: func() any { return new(Worker) }}
	largeTools scratch.Pool[tools]
)

// NewWorker returns a worker from a pool. Release gives it back.
func NewWorker(p *Program) *Worker {
	w := workers.Get().(*Worker)
	w.program = p
	return w
}

// Release ends the use of w.
func (w *Worker) Release() {
	w.forget()
	workers.Put(w)
}

// forget drops what belongs to the caller, and gives back borrowed scratch.
func (w *Worker) forget() {
	clear(w.inputs)
	clear(w.destinations)
	clear(w.placed)
	w.plan.Args, w.plan.Draws, w.maskView.Pix = nil, nil, nil
	clear(w.objects.masks.all)
	clear(w.sharedObjects.masks.all)
	w.plan.Clear()
	w.plan.Bucket = raster.Size{}
	w.masks.Release()
	w.regions.reset()
	if w.tools != nil {
		w.Renderer.forget()
		w.bitmap.Pix, w.part.Pix = nil, nil
		w.scratch.For(0, &largeTools)
		w.tools = nil
	}
}

// equip takes scratch that suits the largest image of a job.
func (w *Worker) equip(pixels int64) {
	pixelBytes := 0
	for _, l := range w.program.Layers {
		pixelBytes = max(pixelBytes, l.Channels*l.DType.Size())
	}
	w.tools = w.scratch.For(pixels*int64(pixelBytes), &largeTools)
}

func areaOf(s raster.Size) int64 { return int64(s.H) * int64(s.W) }

// begin opens a sample, plans its way through steps and then each of the outputs, and takes the scratch for that.
func (w *Worker) begin(s *sample.Sample, key rng.Key, steps []*plan.Step, outputs []*Output) error {
	if err := w.open(s, key); err != nil {
		return err
	}
	if err := w.planSteps(steps, outputs); err != nil {
		return err
	}
	pixels := areaOf(w.inputs[0].info.Size)
	for i := range w.plan.Stages {
		pixels = max(pixels, areaOf(w.plan.Stages[i].Size))
	}
	w.equip(pixels)
	w.Args = s.Args
	w.limitReductions()
	return w.loadBoxMasks(s)
}

// open checks a sample, and starts its plan.
func (w *Worker) open(s *sample.Sample, key rng.Key) error {
	if err := key.Validate(); err != nil {
		return sample.InField("key", err)
	}
	label, err := labelOf(s)
	if err != nil {
		return err
	}
	w.startShares(share{index: key.Index, label: label, weight: 1}, len(w.program.Extras))
	if err := w.openLayers(s); err != nil {
		return err
	}
	for _, check := range w.program.ArgChecks {
		if err := check(*s); err != nil {
			return err
		}
	}
	p, main := &w.plan, &w.inputs[0]
	p.Clear()
	p.Shape, p.Key, p.Args = w.program.Layers[0].Shape, key, s.Args
	p.Size, p.MaxReduction, p.Population = main.upright(), main.info.MaxReduction, 0
	if s.Partners != nil {
		if p.Population, err = countPartners(s.Partners); err != nil {
			return sample.InField("partners", err)
		}
	}
	if w.output = w.program.Outputs[0]; w.output.Boxes != nil {
		return w.output.Boxes.load(&w.objects, s, p.Size)
	}
	return nil
}

func labelOf(s *sample.Sample) (int32, error) {
	label, err := sample.Resolve(s.Label.Or(-1), s.Args)
	if err == nil && (label < math.MinInt32 || label > math.MaxInt32) {
		err = fmt.Errorf("%d does not fit an int32", label)
	}
	return int32(label), sample.InField("label", err)
}

// openLayers checks a sample's images and its mask.
func (w *Worker) openLayers(s *sample.Sample) (err error) {
	layers := w.program.Layers
	w.inputs, w.alphas = slice.Resize(w.inputs, len(layers)), slice.Resize(w.alphas, len(layers))
	w.instances.count, w.instances.before = 0, 0
	main := &w.inputs[0]
	if s.Image == nil && len(s.Encoded) > 0 {
		return errors.New("there is no image: only a loader or a batcher decodes Encoded, so give a *decode.Decoder as the Image")
	}
	if err = main.open(s.Image, layers[0], w.program); err != nil {
		return err
	}
	if want := layers[0].Size; layers[0].Sized() && main.upright() != want {
		return fmt.Errorf("the image's size is %v, but input.size is %v", main.upright(), want)
	}
	if s.AnnotatedSize != (raster.Size{}) {
		if err := checkTargetSize(s.AnnotatedSize, main); err != nil {
			return sample.InField("the annotation", err)
		}
	}
	for i := 1; i < len(layers); i++ {
		in := &w.inputs[i]
		switch l := layers[i]; {
		case l.Mask != nil:
			*in, err = w.openMask(l.Mask, s)
		case l.Shift != nil:
			err = in.open(s.Image, l, w.program)
			in.shift = l.Shift(main.upright())
		case s.Images[l.Name] == nil:
			err = errors.New("the sample has no image of this name")
		default:
			err = in.open(s.Images[l.Name], l, w.program)
		}
		if err == nil {
			err = checkTargetSize(in.upright(), main)
		}
		if err != nil {
			return sample.InField(layers[i].Name, err)
		}
	}
	return nil
}

// checkTargetSize refuses a target that was made for an image of another size.
func checkTargetSize(size raster.Size, main *input) error {
	if size == main.upright() {
		return nil
	}
	return fmt.Errorf("its size is %v, but the image's is %v (targets belong to the upright image: "+
		"if yours ignore its EXIF orientation, set input.ignore_orientation)", size, main.upright())
}

// planSteps draws the shared steps once, and then each output's own from where they end.
func (w *Worker) planSteps(steps []*plan.Step, outputs []*Output) error {
	p := &w.plan
	p.Output, p.Thumbnail = "", false
	if err := p.Run(steps); err != nil {
		return err
	}
	w.shared, w.planned = len(p.Stages), w.planned[:0]
	if len(outputs) == 0 { // a partner
		return w.output.Boxes.checkMirrors(&w.objects, p.Stages)
	}
	if outputs[0].Crops != nil {
		return w.planCrops(outputs[0])
	}
	shape, cells := p.Shape, p.Cells
	for _, out := range outputs {
		p.Shape, p.Cells, p.Output, p.Thumbnail = shape, cells, out.Name, out.Thumbnail
		if err := w.planOutput(out); err != nil {
			return err
		}
	}
	return nil
}

// planOutput draws an output's own steps. A thumbnail that the sample lacks is left out.
func (w *Worker) planOutput(out *Output) error {
	p := &w.plan
	if err := p.Run(out.Steps); err != nil || out.Thumbnail && p.Cells.Grid.H == 0 {
		return err
	}
	unpadded := p.Size
	if err := cmp.Or(w.fit(out), out.Boxes.checkMirrors(&w.objects, p.Stages)); err != nil {
		return err
	}
	w.planned = append(w.planned, planned{out, len(p.Stages), unpadded, p.Cells})
	return nil
}
