package augment

import (
	"cmp"
	"fmt"
	"math"

	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/raster"
)

// A Snap says which way a side goes to a multiple.
type Snap string

// The ways. SnapNearest is the default, and takes halves to the even multiple.
const (
	SnapNearest Snap = "nearest"
	SnapUp      Snap = "up"
	SnapDown    Snap = "down"
)

// ResizeToFit keeps the aspect ratio as far as sides that are multiples allow, and fits a box or a
// budget. Each rule rounds as published models' do, in float64.
//
// Set at most one of Within, Cover, Near, Longer, Pixels and Patches. With none, the longer side snaps,
// and the other follows as with Longer. Patches may also go with Pixels, for the few images that the
// rounding of that would leave too large. Its arguments are constants.
type ResizeToFit struct {
	Within  Arg[raster.Size] // scale to lie inside this, round to pixels, and snap
	Cover   Arg[raster.Size] // the same, to cover this
	Near    Arg[raster.Size] // scale to this height or this width, whichever is the lesser change, and snap
	Longer  Arg[int]         // give the longer side this; the other is truncated, and snaps
	Pixels  Arg[Range]       // snap; if that leaves this range of areas, scale to its end and snap inwards
	Patches Arg[int]         // the largest size of at most so many squares of Multiple; Snap is up or down

	OnlyShrink bool     // with Within or Cover: enlarge nothing
	Rounding   Rounding // with those: floor, half_up or half_even
	Multiple   Arg[int] // 1 if unset
	Snap       Snap

	Method     Method
	Antialias  Arg[bool] // a constant; true if unset
	Arithmetic Arithmetic
}

func (ResizeToFit) name() string { return "resize_to_fit" }

// maxCells is the most patches or tiles of one image.
const maxCells = 1 << 20

func (op ResizeToFit) build(b *builder) plan.Func {
	how := newSampling(b, op.Method, op.Antialias, false, false, op.Arithmetic)
	rule, mostPixels := op.rule(b)
	fit := func(s raster.Size) (raster.Size, error) {
		h, w := rule(float64(s.H), float64(s.W))
		if max(h, w) > raster.MaxSide {
			return s, fmt.Errorf("an image of size %v would become %.0f pixels long, over the limit of %d", s, max(h, w), raster.MaxSide)
		}
		return raster.Size{H: int(h), W: int(w)}, nil
	}
	b.followSize(fit)
	b.mostPixels = mostPixels
	return resizeBy(fit, how)
}

// A sizeRule returns the height and the width that an image is to have.
type sizeRule func(h, w float64) (float64, float64)

// rule also returns the most pixels that the rule leaves, if that is a budget of its own.
func (op *ResizeToFit) rule(b *builder) (_ sizeRule, mostPixels int64) {
	set := []bool{op.Within.IsSet(), op.Cover.IsSet(), op.Near.IsSet(), op.Longer.IsSet(), op.Pixels.IsSet() || op.Patches.IsSet()}
	if none := !cmp.Or(set...); !none || !op.Multiple.IsSet() {
		b.exactlyOne("within, cover, near, longer, pixels or patches", set...)
	}
	if !op.Within.IsSet() && !op.Cover.IsSet() && (op.OnlyShrink || op.Rounding != "") {
		b.failf("", "only_shrink and rounding go with within or cover")
	}
	s := snapper{float64(constantOf(b, "multiple", op.Multiple.Or(1), validSide)), choose(b, "snap", op.Snap, SnapNearest, SnapUp, SnapDown)}
	rounding := choose(b, "rounding", op.Rounding, RoundingFloor, RoundingHalfUp, RoundingHalfEven)
	switch {
	case op.Within.IsSet():
		return s.box(constantOf(b, "within", op.Within, validSize), false, op.OnlyShrink, rounding), 0
	case op.Cover.IsSet():
		return s.box(constantOf(b, "cover", op.Cover, validSize), true, op.OnlyShrink, rounding), 0
	case op.Near.IsSet():
		return s.near(constantOf(b, "near", op.Near, validSize)), 0
	case op.Pixels.IsSet() || op.Patches.IsSet():
		return op.budgetRule(b, s)
	case op.Longer.IsSet():
		longer := float64(constantOf(b, "longer", op.Longer, validSide))
		return s.follow(func(float64) float64 { return longer }, 1), 0
	}
	return s.follow(s.side, s.multiple), 0
}

// budgetRule is rule for Pixels, Patches or both.
func (op *ResizeToFit) budgetRule(b *builder, s snapper) (rule sizeRule, mostPixels int64) {
	if op.Pixels.IsSet() {
		rule = s.pixels(constantOf(b, "pixels", op.Pixels, rangeOf(between(0, float64(raster.MaxBytes)))))
	}
	if !op.Patches.IsSet() {
		return rule, 0
	}
	n := float64(constantOf(b, "patches", op.Patches, between(1, maxCells)))
	switch {
	case rule != nil:
		rule = s.capped(rule, n)
	case s.way == SnapUp:
		rule = s.mostPatches(n)
	case s.way == SnapDown:
		rule = s.patchesByArea(n)
	default:
		b.failf("snap", "must be up or down, with patches")
	}
	return rule, int64(n * s.multiple * s.multiple)
}

// A snapper makes sides multiples.
type snapper struct {
	multiple float64
	way      Snap
}

func (s snapper) to(way Snap, v float64) float64 {
	switch way {
	case SnapUp:
		return math.Ceil(v/s.multiple) * s.multiple
	case SnapDown:
		return math.Floor(v/s.multiple) * s.multiple
	default:
		return math.RoundToEven(v/s.multiple) * s.multiple
	}
}

// side snaps, to at least one multiple.
func (s snapper) side(v float64) float64 { return max(s.to(s.way, v), s.multiple) }

// box scales an image to lie inside a box, or to cover it. The libraries that only shrink, or round to
// even, divide by a ratio where the others multiply by a scale, and the two can be a pixel apart.
func (s snapper) box(box raster.Size, cover, onlyShrink bool, rounding Rounding) sizeRule {
	round := func(v float64) float64 {
		switch rounding {
		case RoundingHalfUp:
			v += 0.5
		case RoundingHalfEven:
			v = math.RoundToEven(v)
		default:
		}
		return s.side(math.Floor(v))
	}
	return func(h, w float64) (float64, float64) {
		down, across := h/float64(box.H), w/float64(box.W)
		ratio := max(down, across)
		switch {
		case cover:
			ratio = min(down, across)
		case !onlyShrink && rounding != RoundingHalfEven:
			scale := min(float64(box.H)/h, float64(box.W)/w)
			return round(float64(h * scale)), round(float64(w * scale))
		}
		if onlyShrink {
			ratio = max(ratio, 1)
		}
		return round(h / ratio), round(w / ratio)
	}
}

func (s snapper) near(size raster.Size) sizeRule {
	return func(h, w float64) (float64, float64) {
		scale := float64(size.H) / h
		if across := float64(size.W) / w; math.Abs(1-across) < math.Abs(1-scale) {
			scale = across
		}
		return s.side(h * scale), s.side(w * scale)
	}
}

// follow sets the longer side, and keeps the other from falling below least.
func (s snapper) follow(longer func(float64) float64, least float64) sizeRule {
	return func(h, w float64) (float64, float64) {
		aspect := w / h
		if w >= h {
			return max(s.to(s.way, math.Floor(longer(w)/aspect)), least), longer(w)
		}
		return longer(h), max(s.to(s.way, math.Floor(longer(h)*aspect)), least)
	}
}

func (s snapper) pixels(areas Range) sizeRule {
	return func(h, w float64) (float64, float64) {
		switch area := s.to(s.way, h) * s.to(s.way, w); {
		case area > areas.Hi:
			shrink := math.Sqrt(h * w / areas.Hi)
			return max(s.to(SnapDown, h/shrink), s.multiple), max(s.to(SnapDown, w/shrink), s.multiple)
		case area < areas.Lo:
			grow := math.Sqrt(areas.Lo / (h * w))
			return s.to(SnapUp, h*grow), s.to(SnapUp, w*grow)
		}
		return s.side(h), s.side(w)
	}
}

// mostPatches finds the greatest scale, up to 100, at which the sides snap up to at most n squares.
func (s snapper) mostPatches(n float64) sizeRule {
	const precision = 1e-5
	return func(h, w float64) (float64, float64) {
		lo, hi := float64(precision), 100.0
		for lo /= 10; hi-lo >= precision; {
			if scale := (lo + hi) / 2; s.side(h*scale)*s.side(w*scale) <= n*s.multiple*s.multiple {
				lo = scale
			} else {
				hi = scale
			}
		}
		return s.side(h * lo), s.side(w * lo)
	}
}

// patchesByArea scales to the area of n squares, and snaps down. A strip becomes one square thick.
func (s snapper) patchesByArea(n float64) sizeRule {
	return func(h, w float64) (float64, float64) {
		scale := math.Sqrt(n * s.multiple * s.multiple / (h * w))
		high, wide := s.to(SnapDown, scale*h), s.to(SnapDown, scale*w)
		length := min(math.Floor(max(h, w)/min(h, w)), n) * s.multiple
		switch {
		case min(high, wide) > 0:
			return high, wide
		case h < w:
			return s.multiple, length
		}
		return length, s.multiple
	}
}

// capped follows a rule wherever that leaves at most n squares.
func (s snapper) capped(rule sizeRule, n float64) sizeRule {
	smaller := s.patchesByArea(n)
	return func(h, w float64) (float64, float64) {
		if high, wide := rule(h, w); high*wide <= n*s.multiple*s.multiple {
			return high, wide
		}
		return smaller(h, w)
	}
}
