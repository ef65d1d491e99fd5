package sample

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/fixpix/fixpix/internal/base/slice"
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
	bool | int | float64 | raster.Size | Point | Range | Rect | [4]Point | []Point | [2][3]float64 | [3][3]float64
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
	return Parse[T](a.name, numbers)
}

// ShapeOf returns the axes of a value as an array. A list has so many points.
func ShapeOf[T ArgType](points int) []int {
	switch any(new(T)).(type) {
	case *[4]Point:
		return []int{4, 2}
	case *[]Point:
		return []int{points, 2}
	case *[2][3]float64:
		return []int{2, 3}
	case *[3][3]float64:
		return []int{3, 3}
	}
	return []int{Width[T]()}
}

// Width returns how many numbers make a value. It is 2 for each point of a list.
func Width[T ArgType]() int {
	switch any(new(T)).(type) {
	case *bool, *int:
		return 1
	case *raster.Size, *[]Point:
		return 2
	}
	return int(unsafe.Sizeof(*new(T))) / 8
}

// Parse returns the value of a run-time argument's numbers. A list of points shares their memory.
func Parse[T ArgType](name string, numbers []float64) (v T, err error) {
	var n [2]float64
	copy(n[:], numbers)
	want, whole := Width[T](), false
	switch typed := any(&v).(type) {
	case *bool:
		*typed = n[0] != 0
	case *int:
		*typed, whole = int(n[0]), true
	case *raster.Size:
		*typed, whole = raster.Size{H: int(n[0]), W: int(n[1])}, true
		if len(numbers) == 1 { // a square
			typed.W, want = typed.H, 1
		}
	case *[]Point:
		*typed, want = slice.Cast[Point](numbers), len(numbers)+len(numbers)%2
	default: // which is all float64
		copy(slice.Cast[float64](unsafe.Slice(&v, 1)), numbers)
	}
	if len(numbers) != want {
		return v, fmt.Errorf("the run-time argument %q has %d numbers, not %d", name, len(numbers), want)
	}
	for _, x := range numbers {
		if math.IsNaN(x) || whole && (x != math.Trunc(x) || math.Abs(x) > math.MaxInt32) {
			return v, fmt.Errorf("the run-time argument %q cannot be %v", name, x)
		}
	}
	return v, nil
}

// Args holds a sample's run-time arguments. Each is the list of its type's fields: one
// number for a factor, height and width for a size (or one side), y and x for a point.
//
// The With methods set one by its type, and return the map, which they make if it is nil. Several values make a
// quadrilateral, landmarks or a list of crops. They overwrite the numbers that the name had, and so
// allocate nothing the second time.
type Args map[string][]float64

func (a Args) with(name string, numbers ...float64) Args {
	if a == nil {
		a = Args{}
	}
	a[name] = append(a[name][:0], numbers...)
	return a
}

// WithNumber sets a factor, an angle or a count.
func (a Args) WithNumber(name string, v ...float64) Args { return a.with(name, v...) }

// WithSize sets a size.
func (a Args) WithSize(name string, s raster.Size) Args {
	return a.with(name, float64(s.H), float64(s.W))
}

// WithPoint sets a point.
func (a Args) WithPoint(name string, p ...Point) Args { return a.with(name, slice.Cast[float64](p)...) }

// WithRange sets a range.
func (a Args) WithRange(name string, r ...Range) Args { return a.with(name, slice.Cast[float64](r)...) }

// WithRect sets a rectangle.
func (a Args) WithRect(name string, r ...Rect) Args { return a.with(name, slice.Cast[float64](r)...) }

// WithMatrix sets a matrix of 3x3. One of 2x3 is its six numbers, row by row.
func (a Args) WithMatrix(name string, m ...[3][3]float64) Args {
	return a.with(name, slice.Cast[float64](m)...)
}
