package augment

import (
	"cmp"
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/kernels"
)

// HSV changes hue, saturation and value together, with one rounding. The last two run from 0 to 255: each is
// multiplied, gets its delta added, and is clipped. Gray pixels stay gray, and a fourth channel is kept.
type HSV struct {
	Hue                         Arg[float64] // up to a full turn either way, from red towards green
	Saturation, Value           Arg[float64] // factors; 1 if unset
	SaturationDelta, ValueDelta Arg[float64]
}

func (HSV) name() string { return "hsv" }

func (op HSV) build(b *builder) plan.Func {
	b.requireHSV(op.Hue, op.Saturation, op.Value, op.SaturationDelta, op.ValueDelta)
	hue := bind(b, "hue", op.Hue.Or(0), withinATurn)
	saturation, saturationDelta := bind(b, "saturation", op.Saturation.Or(1), nonNegative), bind(b, "saturation_delta", op.SaturationDelta.Or(0), finite)
	value, valueDelta := bind(b, "value", op.Value.Or(1), nonNegative), bind(b, "value_delta", op.ValueDelta.Or(0), finite)
	return func(p *plan.Plan) error {
		changeHSV(p, kernels.HSV{
			Turns: hue.get(p), SaturationGain: saturation.get(p), SaturationDelta: saturationDelta.get(p), ValueGain: value.get(p), ValueDelta: valueDelta.get(p),
		})
		return nil
	}
}

// RandomHSV is [HSV] by uniform amounts. YOLO draws the hue and the factors, and Albumentations the hue and the deltas.
type RandomHSV struct {
	Hue                         Spread
	Saturation, Value           Spread // factors
	SaturationDelta, ValueDelta Spread
}

func (RandomHSV) name() string { return "random_hsv" }

func (op RandomHSV) build(b *builder) plan.Func {
	b.requireHSV(op.Hue, op.Saturation, op.Value, op.SaturationDelta, op.ValueDelta)
	optional := func(field string, s Spread, kind amountKind) func(*plan.Plan) float64 {
		return drawing(b, field, cmp.Or[Spread](s, Const(0.0)), kind)
	}
	hue := optional("hue", op.Hue, amountKind{eitherWay, withinATurn})
	saturation, saturationDelta := optional("saturation", op.Saturation, factors), optional("saturation_delta", op.SaturationDelta, deltas)
	value, valueDelta := optional("value", op.Value, factors), optional("value_delta", op.ValueDelta, deltas)
	return b.inTraining(func(p *plan.Plan) error {
		changeHSV(p, kernels.HSV{Turns: hue(p), SaturationGain: saturation(p), SaturationDelta: saturationDelta(p), ValueGain: value(p), ValueDelta: valueDelta(p)})
		return nil
	})
}

// withinATurn refuses a hue in degrees, or in OpenCV's units.
func withinATurn(hue float64) error {
	if math.Abs(hue) <= 1 {
		return nil
	}
	return fmt.Errorf("must be in turns, from -1 to 1, not %v: divide degrees by 360, and OpenCV's units by 180", hue)
}

func (b *builder) requireHSV(amounts ...Spread) {
	b.requireColor()
	b.requireWhite()
	for _, a := range amounts {
		if a != nil && a.IsSet() {
			return
		}
	}
	b.failf("", "needs at least one of hue, saturation, value, saturation_delta and value_delta")
}

func changeHSV(p *plan.Plan, c kernels.HSV) {
	render.AddColor(p, setHSV, c.Turns).Effect.More = [...]float64{c.SaturationGain, c.SaturationDelta, c.ValueGain, c.ValueDelta}
}

func setHSV(dst *kernels.Color, c *render.Colorist, turns float64) error {
	more := &c.Effect.More
	change := kernels.HSV{Turns: turns, SaturationGain: more[0], SaturationDelta: more[1], ValueGain: more[2], ValueDelta: more[3]}
	if c.Channels < 3 { // gray has only a value
		setLinear(dst, c, change.ValueGain, change.ValueDelta)
	} else {
		dst.SetHSV(c.DType, c.Channels, change)
	}
	return nil
}
