package augment

import (
	"math"
	"slices"

	"github.com/fixpix/fixpix/internal/base/exact"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/raster"
)

// Rescale makes each value x·Scale + Offset. The image is float32 from here on. A Scale that is
// meant for 0 to 255, such as 1/255, is refused where earlier steps have scaled the values down.
type Rescale struct {
	Scale  Arg[float64] // a constant
	Offset float64

	// Arithmetic needs uint8 input. Pillow's multiplies in float64, and torch's in float32.
	Arithmetic Arithmetic
}

func (Rescale) name() string { return "rescale" }

func (op Rescale) build(b *builder) plan.Func {
	scale := constantOf(b, "scale", op.Scale, finite)
	b.fail("offset", finite(op.Offset))
	forLevels := 1.0/256 <= scale && scale <= 1.0/127
	in := b.values(forLevels)
	if forLevels && in.shrunk() {
		b.failf("scale", "is meant for values from 0 to 255, but earlier steps leave %v, so the image would be nearly constant: leave this step out", in)
	}
	exactly := op.Arithmetic.formula(b,
		func(_ int, x float32) float32 { return float32(float64(x)*scale) + float32(op.Offset) },
		func(_ int, x float32) float32 { return float32(x*float32(scale)) + float32(op.Offset) })
	return b.scale(in, slices.Repeat([]float64{scale}, b.Channels), slices.Repeat([]float64{op.Offset}, b.Channels), exactly)
}

// Normalize makes each value (x/MaxValue - Mean)/Std. The image is float32 from here on. Unless
// MaxValue is set, values that were scaled down already are refused, as is a Mean or a Std in levels.
type Normalize struct {
	Mean, Std []float64    // one number, or one for each channel
	MaxValue  Arg[float64] // a constant; 255 if unset

	// Arithmetic needs uint8 input. Pillow's first multiplies by 1/MaxValue in float64. Torch's
	// takes (x - Mean·MaxValue)/(Std·MaxValue). All else is float32.
	Arithmetic Arithmetic
}

func (Normalize) name() string { return "normalize" }

func (op Normalize) build(b *builder) plan.Func {
	if len(op.Mean) == 0 || len(op.Std) == 0 {
		b.failf("", "needs both mean and std")
	}
	means, stds := b.perChannel("mean", op.Mean, finite), b.perChannel("std", op.Std, positive)
	most, in := constantOf(b, "max_value", op.MaxValue.Or(255), positive), b.values(!op.MaxValue.IsSet())
	if !op.MaxValue.IsSet() && in.known && b.err == nil {
		op.checkDefault(b, in)
	}
	var scales, offsets []float64
	for c, std := range stds {
		scales, offsets = append(scales, 1/(most*std)), append(offsets, -means[c]/std)
	}
	inLevels := func(v float64) float32 { return float32(float32(v) * float32(most)) }
	return b.scale(in, scales, offsets, op.Arithmetic.formula(b,
		func(c int, x float32) float32 {
			return (float32(float64(x)*(1/most)) - float32(means[c])) / float32(stds[c])
		},
		func(c int, x float32) float32 { return (x - inLevels(means[c])) / inLevels(stds[c]) }))
}

// checkDefault refuses to divide by 255 where that would leave a nearly constant image.
func (op Normalize) checkDefault(b *builder, in valueRange) {
	const inLevels = "%v does not suit values from 0 to 1, which the default max_value of 255 makes: " +
		"for a mean and std in the image's own units, add max_value: 1"
	mean, std := slices.Max(op.Mean), slices.Min(op.Std)
	switch width := (in.Hi - in.Lo) / 255 / std; {
	case in.shrunk() && width < 1:
		b.failf("", "divides by a max_value of 255, but earlier steps leave %v, so the image would be nearly constant: "+
			"leave out the earlier rescale or normalize, or add max_value: 1", in)
	case mean > in.Hi/255+1:
		b.failf("mean", inLevels, mean)
	case width < 1.0/8:
		b.failf("std", inLevels, std)
	}
}

// A scaling is a plan's, with the range of values that it leaves.
type scaling struct {
	plan.Scaling
	leaves valueRange
}

// scale adds a scaling, or composes it with one that comes straight before. exactly may be nil.
func (b *builder) scale(in valueRange, scales, offsets []float64, exactly formula) plan.Func {
	leaves := in.scaled(scales, offsets)
	if b.previous == nil || b.previous != b.lastScaling {
		s := &scaling{Scaling: plan.Scaling{Shape: b.Shape, Scales: scales, Offsets: offsets}, leaves: leaves}
		s.tabulate(b, nil, nil, exactly)
		s.Swaps = b.takeOverSwap()
		b.requireOutermost("the image's type must not depend on the draws")
		b.scalings, b.lastScaling, b.DType = append(b.scalings, s), b.step, raster.Float32
		s.check(b)
		return func(p *plan.Plan) error {
			p.Scale(&s.Scaling)
			return nil
		}
	}
	s := b.scalings[len(b.scalings)-1]
	s.tabulate(b, s.Scales, s.Offsets, exactly)
	if s.Table != nil && exactly == nil {
		s.follow(linear(scales, offsets))
	}
	for c := range scales {
		s.Scales[c], s.Offsets[c] = s.Scales[c]*scales[c], exact.MulAdd(s.Offsets[c], scales[c], offsets[c])
	}
	b.lastScaling, s.leaves = b.step, leaves
	s.check(b)
	return func(*plan.Plan) error { return nil }
}

// tabulate adds an exact step, if there is one, to steps that come to a scale and an offset so far.
func (s *scaling) tabulate(b *builder, scales, offsets []float64, exactly formula) {
	if exactly == nil {
		return
	}
	if s.DType != raster.Uint8 {
		b.failf("arithmetic", "needs uint8 values, and these are float32 already")
	}
	if s.Table == nil {
		s.Table = make([][256]float32, s.Channels)
		for c := range s.Table {
			for x := range 256 {
				s.Table[c][x] = float32(x)
			}
		}
		if scales != nil {
			s.follow(linear(scales, offsets))
		}
	}
	s.follow(exactly)
}

func (s *scaling) follow(f formula) {
	for c := range s.Table {
		for x, v := range s.Table[c] {
			s.Table[c][x] = f(c, v)
		}
	}
}

func linear(scales, offsets []float64) formula {
	return func(c int, x float32) float32 { return float32(x*float32(scales[c])) + float32(offsets[c]) }
}

func (s *scaling) check(b *builder) {
	for c := range s.Scales {
		if !(max(math.Abs(s.Scales[c]), math.Abs(s.Offsets[c])) <= math.MaxFloat32) {
			b.failf("", "scales values beyond what float32 holds")
		}
	}
}
