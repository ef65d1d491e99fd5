package fixpix

import (
	"errors"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/recipe"
)

// A Processor takes images through a recipe. It is safe for concurrent use.
type Processor struct {
	eval, training *mode

	// trainingErr says why training is nil. A server need not have the functions of training's steps.
	trainingErr error
}

// Load returns the processor of a recipe's file, of a model's folder or config, or of the preset with that name.
func Load(pathOrPreset string) (*Processor, error) {
	r, err := recipe.Load(pathOrPreset)
	if err != nil {
		return nil, err
	}
	return New(r)
}

// New returns the processor of a recipe. An input is an image alone, so a recipe's masks,
// keypoints, extras and further images are left out.
func New(r *recipe.Recipe) (*Processor, error) {
	if r == nil {
		return nil, errors.New("a processor needs a recipe")
	}
	evaluated := *r
	evaluated.Eval = true
	eval, err := newMode(evaluated)
	if err != nil {
		return nil, err
	}
	training, trainingErr := newMode(*r)
	return &Processor{eval, training, trainingErr}, nil
}

// Spec returns the type and the shape of the tensor with a name, which may be empty as in
// [Tensor]. It is that of an input without a key. A length that depends on the image is -1.
func (p *Processor) Spec(name string) (augment.Spec, error) {
	a, err := p.eval.find(name)
	if err != nil {
		return augment.Spec{}, err
	}
	return augment.Spec{Name: a.Name, DType: a.DType, Shape: slices.Clone(a.Shape)}, nil
}

// Measure returns what an image comes to: its size, its grid, and how many patches, tiles or tokens it
// takes. It needs only the file's header, so the rest may be missing.
func (p *Processor) Measure(in Input) (augment.Extent, error) {
	m, err := p.modeOf(&in)
	if err != nil {
		return augment.Extent{}, err
	}
	w := m.worker()
	defer w.release()
	w.decoder.AllowTruncated = true
	s, err := w.sample(&in, -1)
	if err != nil {
		return augment.Extent{}, err
	}
	return m.pipeline.Measure(s, in.key)
}

func (p *Processor) modeOf(in *Input) (*mode, error) {
	if in.keyed {
		return p.training, p.trainingErr
	}
	return p.eval, nil
}

// Process takes an image through the recipe, and fills one tensor or several. The image is read
// once for all of them. With tensors that have been used before it allocates nothing, except to
// open a [File], to turn to another shape where shapes vary, and inside the decoders of formats other than JPEG, PNG and WebP.
//
// If the input is at fault, the error is an [*augment.SampleError], and the tensors hold nothing of use.
func (p *Processor) Process(in Input, tensors ...AnyTensor) error {
	if len(tensors) == 0 {
		return errors.New("there is no tensor to fill")
	}
	m, err := p.modeOf(&in)
	if err != nil {
		return err
	}
	return m.process(&in, tensors)
}
