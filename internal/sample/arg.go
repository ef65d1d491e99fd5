package sample

import (
	"fmt"
	"math"

	"github.com/fixpix/fixpix/raster"
)

// An Arg is an argument that is unset, a constant, or taken from each sample at run
// time. The zero value is unset, so a constant of zero is never mistaken for a default.
type Arg[T ArgType] struct {
	value T
	name  string
	kind  argKind
}

type argKind uint8

const (
	unset argKind = iota
	constant
	variable
)

// ArgType lists the types that an [Arg] can hold.
type ArgType interface {
	bool | int | float64 | raster.Size | Point | Range | Rect
}

// Const returns the argument that is always v.
func Const[T ArgType](v T) Arg[T] { return Arg[T]{value: v, kind: constant} }

// Var returns the argument that each sample gives, under this name in its [Args].
func Var[T ArgType](name string) Arg[T] { return Arg[T]{name: name, kind: variable} }

// Variable returns the name that [Var] was given, and whether a is taken from each sample.
func (a Arg[T]) Variable() (string, bool) { return a.name, a.kind == variable }

// Constant returns the value, and whether a is a constant.
func (a Arg[T]) Constant() (T, bool) { return a.value, a.kind == constant }

// IsSet reports whether a is either.
func (a Arg[T]) IsSet() bool { return a.kind != unset }

// Or returns a, or the constant v if a is unset.
func (a Arg[T]) Or(v T) Arg[T] {
	if a.IsSet() {
		return a
	}
	return Const(v)
}

// Resolve returns an argument's value for a sample.
func Resolve[T ArgType](a Arg[T], args Args) (v T, err error) {
	if a.kind != variable {
		return a.value, nil
	}
	numbers, ok := args[a.name]
	if !ok {
		return v, fmt.Errorf("the sample lacks the run-time argument %q", a.name)
	}
	var n [4]float64
	copy(n[:], numbers)
	want, whole := 1, false
	switch v := any(&v).(type) {
	case *bool:
		*v = n[0] != 0
	case *int:
		*v, whole = int(n[0]), true
	case *float64:
		*v = n[0]
	case *raster.Size:
		*v, want, whole = raster.Size{H: int(n[0]), W: int(n[1])}, 2, true
		if len(numbers) == 1 { // a square
			v.W, want = v.H, 1
		}
	case *Point:
		*v, want = Point{n[0], n[1]}, 2
	case *Range:
		*v, want = Range{n[0], n[1]}, 2
	case *Rect:
		*v, want = Rect{n[0], n[1], n[2], n[3]}, 4
	}
	if len(numbers) != want {
		return v, fmt.Errorf("the run-time argument %q has %d numbers, not %d", a.name, len(numbers), want)
	}
	for _, x := range numbers {
		if math.IsNaN(x) || whole && (x != math.Trunc(x) || math.Abs(x) > math.MaxInt32) {
			return v, fmt.Errorf("the run-time argument %q cannot be %v", a.name, x)
		}
	}
	return v, nil
}

// Args holds a sample's run-time arguments. Each is the list of its type's fields: one
// number for a factor, height and width for a size (or one side), y and x for a point.
//
// The With methods set one by its type, and return the map, which they make if it is nil. They
// overwrite the numbers that the name had, and so allocate nothing the second time.
type Args map[string][]float64

func (a Args) with(name string, numbers ...float64) Args {
	if a == nil {
		a = Args{}
	}
	a[name] = append(a[name][:0], numbers...)
	return a
}

// WithNumber sets a factor, an angle or a count.
func (a Args) WithNumber(name string, v float64) Args { return a.with(name, v) }

// WithSize sets a size.
func (a Args) WithSize(name string, s raster.Size) Args {
	return a.with(name, float64(s.H), float64(s.W))
}

// WithPoint sets a point.
func (a Args) WithPoint(name string, p Point) Args { return a.with(name, p.Y, p.X) }

// WithRange sets a range.
func (a Args) WithRange(name string, r Range) Args { return a.with(name, r.Lo, r.Hi) }

// WithRect sets a rectangle.
func (a Args) WithRect(name string, r Rect) Args {
	return a.with(name, r.Top, r.Left, r.Bottom, r.Right)
}
