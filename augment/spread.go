package augment

import (
	"cmp"

	"github.com/fixpix/fixpix/internal/plan"
)

// A Spread says what a random amount is drawn from. An [Arg] of a float64 is the most that the
// amount strays from the one that changes nothing, and an Arg of a [Range] holds the amounts
// themselves: for a factor, Const(0.2) is Between(0.8, 1.2).
type Spread interface{ IsSet() bool }

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func eitherWay(most float64) Range { return Range{Lo: -most, Hi: most} }

// aroundOne returns the factors within spread of 1, and not below 0.
func aroundOne(spread float64) Range { return Range{Lo: max(1-spread, 0), Hi: 1 + spread} }

// withAmount returns the step that calls apply with a checked argument.
func withAmount(b *builder, field string, a Arg[float64], check func(float64) error, apply func(*plan.Plan, float64)) plan.Func {
	amount := bind(b, field, a, check)
	return func(p *plan.Plan) error {
		apply(p, amount.get(p))
		return nil
	}
}

// An amountKind says how a [Spread] is read.
type amountKind struct {
	within func(most float64) Range
	check  func(float64) error // of a range's ends
}

var factors, deltas = amountKind{aroundOne, nonNegative}, amountKind{eitherWay, finite}

// drawing checks a spread, and returns what draws a uniform amount from it.
func drawing(b *builder, field string, s Spread, kind amountKind) func(*plan.Plan) float64 {
	amounts := bindSpread(b, field, s, kind)
	return func(p *plan.Plan) float64 { return p.Uniform(field, amounts(p)) }
}

// bindSpread checks a spread, and returns what gives its range for a sample.
func bindSpread(b *builder, field string, s Spread, kind amountKind) func(*plan.Plan) Range {
	switch a := s.(type) {
	case Arg[float64]:
		most := bind(b, field, a, func(v float64) error { return cmp.Or(nonNegative(v), kind.check(v)) })
		return func(p *plan.Plan) Range { return kind.within(most.get(p)) }
	case Arg[Range]:
		return bind(b, field, a, rangeOf(kind.check)).get
	case nil:
		b.failf(field, "is required")
	default:
		b.failf(field, "must be an Arg of a float64 or of a Range, not %T", s)
	}
	return nil
}

// withSpread returns the random step that calls apply with a uniform amount.
func withSpread(b *builder, field string, s Spread, kind amountKind, apply func(*plan.Plan, float64)) plan.Func {
	draw := drawing(b, field, s, kind)
	return b.inTraining(func(p *plan.Plan) error {
		apply(p, draw(p))
		return nil
	})
}

// withRange returns the random step that calls apply with a uniform amount, from a range that is an argument.
func withRange(b *builder, field string, a Arg[Range], check func(float64) error, apply func(*plan.Plan, float64)) plan.Func {
	return withSpread(b, field, a, amountKind{check: check}, apply)
}

// sometimes returns the random step that takes another with a probability.
func sometimes(b *builder, a Arg[float64], step plan.Func) plan.Func {
	probability := bind(b, "probability", a, between(0.0, 1))
	return b.inTraining(func(p *plan.Plan) error {
		applied := p.Random.Float64() < probability.get(p)
		p.Note("applied", oneIf(applied))
		if !applied {
			return nil
		}
		return step(p)
	})
}
