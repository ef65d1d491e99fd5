package augment

import (
	"errors"
	"fmt"
	"image/color"
	"slices"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A Pipeline takes samples through its steps into rows of a batch. It is immutable,
// and safe for concurrent use.
type Pipeline struct {
	program  render.Program
	schema   *batch.Schema
	branches []BranchInfo
	argNames []string
	views    int
	budgets  []batch.Capacity // the smallest first
	buckets  []raster.Size    // nil unless a Bucket step has several

	oneBoxRefusal error
}

// New builds a pipeline. It refuses one whose output's shape could vary, other than among
// its [Pipeline.Buckets]. A fault in c is reported as a [*ConfigError].
func New(c Config) (*Pipeline, error) { return build(c, true) }

// WithOptions returns a pipeline like p that reads every source by opts, be it a file, a Go image or
// raw pixels. A recipe's pipeline has the recipe's.
func (p *Pipeline) WithOptions(opts raster.ReadOptions) *Pipeline {
	if opts.Background != nil { // which may be of the caller's own type, and change
		r, g, b, a := opts.Background.RGBA()
		opts.Background = color.RGBA{pixel.Straight(r, a), pixel.Straight(g, a), pixel.Straight(b, a), 255}
	}
	with := *p
	with.program.Options = opts
	return &with
}

// Input returns the channels and the type of the images that p takes.
func (p *Pipeline) Input() (channels int, dtype raster.DType) {
	main := p.program.Layers[0]
	return main.Channels, main.DType
}

// ArgNames returns the run-time arguments that each sample must give, sorted.
func (p *Pipeline) ArgNames() []string { return slices.Clone(p.argNames) }

// Views returns how many times in a row a loader takes each sample: 1 in evaluation.
func (p *Pipeline) Views() int { return p.views }

// Needs is what a pipeline asks of a data set.
type Needs struct {
	Targets *Targets // those declared, less the further images that a step makes
	Args    []string // run-time arguments
	OneBox  error    // why it would refuse every sample that stands for one box, or nil
}

// Needs takes the targets that the pipeline was built with.
func (p *Pipeline) Needs(declared Targets) Needs {
	declared.Images = slices.DeleteFunc(slices.Clone(declared.Images), func(t ImageTarget) bool {
		l := imageLayer(p.program.Layers, t.Name)
		return l != nil && l.Shift != nil
	})
	return Needs{Targets: &declared, Args: p.ArgNames(), OneBox: p.oneBoxRefusal}
}

// Apply takes a sample through the steps into a row. The key picks the random draws.
// Once warm, it allocates nothing.
//
// If the sample is at fault, the error is a [*SampleError], and the row is cleared
// but for its index, view, epoch and name.
func (p *Pipeline) Apply(row Row, s Sample, key rng.Key) error {
	w := render.NewWorker(&p.program)
	err := p.fill(w, &row, &s, key)
	w.Release()
	return err
}

// ApplyViews is Apply of one sample to several rows, each with its key and its error. It decodes the
// sample once. The sample must stay whole while its partners are fetched.
func (p *Pipeline) ApplyViews(rows []Row, s Sample, keys []rng.Key, errs []error) {
	w := render.NewWorker(&p.program)
	if len(rows) > 1 {
		w.ReadOnce(&s, keys)
	}
	for i := range rows {
		errs[i] = p.fill(w, &rows[i], &s, keys[i])
	}
	w.Release()
}

// Fail does to a row what Apply does for a sample that fails, and returns the [*SampleError]. It is for
// a sample that could not be fetched.
func (p *Pipeline) Fail(row Row, name string, key rng.Key, cause error) error {
	var r batch.Row
	if err := p.open(&r, &row); err != nil {
		return err
	}
	r.Clear()
	p.program.Columns.Identify(&r, name, key)
	return &SampleError{Name: name, Index: key.Index, Err: cause}
}

func (p *Pipeline) open(r *batch.Row, row *Row) error {
	err := row.open(r)
	if err == nil && !r.Schema.Equal(p.schema) {
		err = errors.New("the batch was made by a pipeline with other outputs")
	}
	return err
}

func (p *Pipeline) fill(w *render.Worker, row *Row, s *Sample, key rng.Key) error {
	var r batch.Row
	if err := p.open(&r, row); err != nil {
		return err
	}
	err := w.Fill(&r, s, key)
	if err != nil {
		r.Clear()
		err = errorOf(s, key, err)
	}
	p.program.Columns.Identify(&r, s.Name, key)
	return err
}

func errorOf(s *Sample, key rng.Key, err error) *SampleError {
	if key == (rng.Key{}) && s.Partners == nil {
		return sample.Unkeyed(s.Name, err)
	}
	return &SampleError{Name: s.Name, Index: key.Index, Err: err}
}

// Preload reads all of a source as p would, and returns upright pixels that give the same rows in
// its place. name is that of one of Targets.Images, or empty for the main image.
func (p *Pipeline) Preload(name string, source raster.Source) (*raster.Image, error) {
	l, err := p.layer(name)
	if err != nil {
		return nil, err
	}
	w := render.NewWorker(&p.program)
	defer w.Release()
	return w.Preload(l, source)
}

// PreloadBytes returns the bytes of the pixels that Preload would give, and reads none. The error says
// why no pixels can take the source's place.
func (p *Pipeline) PreloadBytes(name string, source raster.Source) (int64, error) {
	l, err := p.layer(name)
	if err != nil {
		return 0, err
	}
	return p.program.PreloadBytes(l, source)
}

func (p *Pipeline) layer(name string) (*render.Layer, error) {
	if name == "" {
		return p.program.Layers[0], nil
	}
	if l := imageLayer(p.program.Layers, name); l != nil {
		return l, nil
	}
	return nil, fmt.Errorf("no further image is named %q", name)
}

// Apply takes one image through steps, and returns a new image of whatever size they
// give. It builds a pipeline for that one call: for many images, use [New].
func Apply(src raster.Source, key rng.Key, steps ...Op) (*raster.Image, error) {
	if src == nil {
		return nil, errors.New("there is no image")
	}
	info, err := render.InfoOf(src, &raster.ReadOptions{})
	if err != nil {
		return nil, err
	}
	if info.DType == raster.Uint16 {
		info.DType = raster.Float32
	}
	p, err := build(Config{Input: Input{Channels: Const(info.Channels), DType: info.DType}, Steps: steps}, false)
	if err != nil {
		return nil, err
	}
	if cut := p.program.Outputs[0].Cut; cut != nil {
		return nil, fmt.Errorf("%s are no image: build a pipeline for them", cut.Noun)
	}
	if p.HasCrops() {
		return nil, errors.New("crops are not one image: build a pipeline for them")
	}
	w := render.NewWorker(&p.program)
	defer w.Release()
	return w.Image(src, key)
}
