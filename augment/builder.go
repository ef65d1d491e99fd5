package augment

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/rng"
)

// A state is what is known of the image after the steps so far. Each branch starts from the same.
type state struct {
	plan.Shape
	loosenedBy      string // the path of the last step that made the size vary
	reshapedBy      string // that of the last which may have changed it
	movedBy         string // that of the last which may have moved a pixel
	bucketedBy      string // that of a Bucket step
	scalings        []*scaling
	channelsChanged bool
	mostPixels      int64  // that the last step to set the size leaves, if that is its own budget
	cut             *cut   // nil unless a step has made patches or tiles
	crops           *crops // nil unless a step has made several outputs
	flips           bool   // a step may mirror the image
}

// A builder follows the image through the steps. It keeps the first error, so
// an op checks all its arguments without a branch.
type builder struct {
	config   *Config
	pipeline *Pipeline
	static   bool
	views    int
	err      error

	state
	render.Reading

	// Where it is.
	path     string // of the part being built
	at       place  // of the output whose own steps these are
	step     *plan.Step
	previous *plan.Step   // the step before this one, in the same list
	earlier  []*plan.Step // the finished steps of the outermost list
	depth    int          // of lists
	midList  bool         // a nested list has a step before this one

	// What it has met.
	argNames      []string
	argChecks     []func(Sample) error
	checked       map[string]bool // the arguments that those are for
	findsBox      bool            // a step may read the box of a sample that stands for one
	oneBoxRefusal error           // the first reason to refuse all such samples
	names         map[string]bool // that the user has given
	byChance      map[string]bool // the paths of steps that [WithProbability] holds
	streams       map[rng.StreamID]bool
	resizings     int        // steps that set the size
	samples       int        // the most that make one image
	lastScaling   *plan.Step // the step that made the last of scalings
	lastSwap      *plan.Step // the last [ToBGR]
	leftOut       []string   // the paths of lists that this mode does not take
}

func (b *builder) fail(field string, err error) {
	if err == nil || b.err != nil {
		return
	}
	b.err = &ConfigError{Path: strings.Trim(b.path+"."+field, "."), Err: err}
}

func (b *builder) failf(field, format string, args ...any) {
	b.fail(field, fmt.Errorf(format, args...))
}

const maxDepth = 16

// steps builds a list of ops. parent is its owner's stream.
// If the ops exclude each other, alternative is called behind each.
func (b *builder) steps(ops []listed, parent rng.StreamID, alternative func()) []*plan.Step {
	var steps []*plan.Step
	occurrences := map[string]int{}
	outerPath, outerStep, outerMidList := b.path, b.step, b.midList
	b.previous = nil
	b.depth++
	defer func() { b.path, b.step, b.midList, b.depth = outerPath, outerStep, outerMidList, b.depth-1 }()
	for i, l := range ops {
		op := l.op
		if b.depth == 1 {
			b.earlier = steps
		}
		b.midList = outerMidList || b.depth > 1 && i > 0 && alternative == nil
		b.path = l.path
		name := nameOf(op)
		if name == "" {
			b.failf("", "%T is not an op", op)
		}
		if b.err != nil {
			return nil
		}
		b.path += "." + name
		if b.checkAfterCut(name); b.depth > maxDepth {
			b.failf("", "steps may nest at most %d deep", maxDepth)
			return nil
		}
		if f, ok := op.(interface{ streamName() string }); ok {
			name = f.streamName()
		}
		s := &plan.Step{Path: b.path, Stream: parent.Child(name, occurrences[name])}
		if n := occurrences[name]; n > 0 && s.Stream == parent.Child(name, 0) {
			b.failf("", "a list of steps may hold one op at most %d times", n)
		}
		occurrences[name]++
		if b.streams[s.Stream] && b.at.Name != "" {
			b.failf("", "its random stream is another step's too: rename the branch")
		} else if b.streams[s.Stream] {
			b.failf("", "its random stream is another step's too: move it, or nest it in random_apply")
		}
		b.streams[s.Stream], b.step = true, s
		s.Plan = op.build(b)
		steps, b.previous = append(steps, s), s
		if alternative != nil {
			alternative()
		}
	}
	return steps
}

// setSize records the size that a step leaves, if it is known.
func (b *builder) setSize(size raster.Size, known bool) {
	b.reshape()
	b.resizings++
	b.Size, b.mostPixels = size, 0
	if !known {
		b.Size, b.loosenedBy = raster.Size{}, b.path
	}
}

// followSize records the size that a rule leaves, if the image's is known.
func (b *builder) followSize(rule func(raster.Size) (raster.Size, error)) {
	if !b.Sized() || b.err != nil {
		b.setSize(raster.Size{}, false)
		return
	}
	size, err := rule(b.Size)
	b.fail("", err)
	b.setSize(size, true)
}

func (b *builder) setChannels(n int) {
	b.Channels, b.channelsChanged = n, b.channelsChanged || n != b.Channels
}

// requireWhite refuses a step that takes 255 for white, where values may have any range.
func (b *builder) requireWhite() {
	b.requireLevels()
	if b.Stored {
		b.failf("", "needs values from 0 to 255, but input.values is stored")
	}
}

// perChannel checks a list of one number, or of one for each channel, and returns the
// latter. An empty list is zeros.
func (b *builder) perChannel(field string, values []float64, check func(float64) error) []float64 {
	for _, v := range values {
		b.fail(field, check(v))
	}
	switch len(values) {
	case b.Channels:
		return slices.Clone(values)
	case 1:
		return slices.Repeat(values, b.Channels)
	case 0:
	default:
		b.failf(field, "has %d numbers, but the image has %d channels", len(values), b.Channels)
	}
	return make([]float64, b.Channels)
}

// paint checks a fill colour. One that leaves out alpha is opaque.
func (b *builder) paint(field string, values []float64) *plan.Paint {
	check := finite
	if b.DType == raster.Uint8 {
		check = between(0.0, 255)
	}
	p := &plan.Paint{DType: b.DType, Opaque: len(values) < b.Channels}
	if isAlpha, declared := b.IsAlpha.Constant(); len(values) == 3 && b.Channels == 4 && !b.channelsChanged && (isAlpha || !declared) {
		values, b.ColorOnlyFill = append(slices.Clone(values), 0), b.path+"."+field
	}
	for _, v := range b.perChannel(field, values, check) {
		if b.DType == raster.Uint8 {
			p.Pixel = append(p.Pixel, byte(math.Round(v)))
		} else {
			p.Pixel = binary.NativeEndian.AppendUint32(p.Pixel, math.Float32bits(float32(v)))
		}
	}
	return p
}

// training reports whether a random step is to draw. In evaluation it is not.
func (b *builder) training() bool { return !b.config.Eval }

// inTraining returns a random step's function, or one that does nothing in evaluation.
func (b *builder) inTraining(f plan.Func) plan.Func {
	if b.training() {
		return f
	}
	return func(*plan.Plan) error { return nil }
}
