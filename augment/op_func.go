package augment

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/fixpix/fixpix/internal/base/fault"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// Func is a step of your own. In a recipe it is func: {name: NAME, version: N}, once the
// program has called [RegisterFunc].
//
// Targets do not move with it, except that they are stretched to a new size. It runs in
// evaluation too, unless it is in [TrainingOnly].
type Func struct {
	Name    string // picks its random stream
	Version int    // raise it when the results change, so that a loader does not resume across that

	Size     Arg[raster.Size] // that it leaves; the image's if unset
	Channels Arg[int]         // likewise, and a constant

	// Run fills dst, which has the declared shape and src's type, and starts as zeros. It may
	// change src, and must keep neither. It is called from many goroutines, and must
	// depend on its arguments alone. An error or a panic fails the sample.
	Run func(dst, src *raster.Image, random *rng.Stream, args Args) error
}

var functions = struct {
	sync.Mutex
	byName map[string]Func
}{byName: map[string]Func{}}

// RegisterFunc makes a function known to recipes, and to any [Func] of its name that has no Run.
func RegisterFunc(f Func) error {
	functions.Lock()
	defer functions.Unlock()
	if _, taken := functions.byName[f.Name]; taken {
		return fmt.Errorf("a function named %q is registered already", f.Name)
	}
	if f.Name == "" || f.Run == nil {
		return errors.New("a function needs a Name and a Run")
	}
	functions.byName[f.Name] = f
	return nil
}

func (op Func) streamName() string { return "func " + op.Name }

// registered returns the function that op names, with op's shape where that is set.
func (op Func) registered(b *builder) Func {
	functions.Lock()
	defer functions.Unlock()
	f, ok := functions.byName[op.Name]
	switch {
	case len(functions.byName) == 0:
		b.failf("name", "no function is registered as %q: a Go program does that with augment.RegisterFunc", op.Name)
	case !ok:
		b.fail("name", suggest.Unknown("function", op.Name, slices.Sorted(maps.Keys(functions.byName))))
	case f.Version != op.Version:
		b.failf("version", "is %d, but %q is registered with version %d", op.Version, op.Name, f.Version)
	}
	if op.Size.IsSet() {
		f.Size = op.Size
	}
	if op.Channels.IsSet() {
		f.Channels = op.Channels
	}
	return f
}

func (Func) name() string { return "func" }

func (op Func) build(b *builder) plan.Func {
	if op.Name == "" {
		b.failf("name", "is required")
	}
	if op.Run == nil {
		op = op.registered(b)
	}
	var sizes param[raster.Size]
	if op.Size.IsSet() {
		sizes = outputSize(b, op.Size)
	}
	channels := constantOf(b, "channels", op.Channels.Or(b.Channels), between(1, raster.MaxChannels))
	b.setChannels(channels)
	b.findsBox = true // it is given every argument
	run := op.run
	return func(p *plan.Plan) error {
		from := p.Size
		p.Channels = channels
		if op.Size.IsSet() {
			p.Size = sizes.get(p)
		}
		render.AddFilter(p, run, 0).Back = plan.ScaleAndShift(float64(from.W)/float64(p.Size.W), float64(from.H)/float64(p.Size.H), 0, 0)
		return nil
	}
}

// run is the op's filter. The function gets copies of the headers, since it may spoil them.
func (op Func) run(r *render.Renderer, dst kernels.Target, src *raster.Image, s *plan.Stage) error {
	in, out, lent := &r.Spare[0], &r.Spare[1], &r.Lent
	err := cmp.Or(in.Reshape(src.Size, src.Channels, src.DType), out.Reshape(s.Size, s.Effect.Channels, src.DType))
	if err != nil {
		return err
	}
	if err := r.Kernels.Orient(kernels.Into(in), src, raster.Orientation{}); err != nil {
		return err
	}
	clear(out.Pix)
	lent.Dst, lent.Src, lent.Random = *out, *in, s.Effect.Random
	lent.Src.Alpha, lent.Dst.Alpha = r.Alpha.Present(), r.Alpha.Present() && in.Channels == out.Channels
	if err := op.call(lent, r.Args); err != nil {
		return fmt.Errorf("the function %q: %w", op.Name, err)
	}
	made := &lent.Dst
	if made.Size != out.Size || made.Channels != out.Channels || made.DType != out.DType {
		return fmt.Errorf("the function %q made an image of size %v with %d %v channels, but it declares %v with %d %v",
			op.Name, made.Size, made.Channels, made.DType, out.Size, out.Channels, out.DType)
	}
	return r.Kernels.Orient(dst, made, raster.Orientation{})
}

func (op Func) call(lent *render.Lent, args Args) (err error) {
	defer fault.Catch(&err)
	return op.Run(&lent.Dst, &lent.Src, &lent.Random, args)
}
