package augment

import (
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
)

// A param is a checked argument.
type param[T ArgType] struct {
	arg  Arg[T]
	list listArg // zero unless it may list a value for each crop
}

// A listArg is a run-time argument that follows [Crops].
type listArg struct {
	name  string
	width int // the numbers of one value
}

// count returns how many values a sample gives. Too few numbers for one are left for that one's check.
func (l listArg) count(args Args) int {
	if numbers, given := args[l.name]; given && l.width > 0 {
		return arith.CeilDiv(len(numbers), l.width)
	}
	return 1
}

// bind checks a required argument: a constant now, and a run-time one before any
// step is planned, so that no draw decides whether a sample fails.
func bind[T ArgType](b *builder, field string, a Arg[T], check func(T) error) param[T] {
	return bindMany(b, field, a, 1, check)
}

// bindMany is bind for a value that may be a list of so many points.
func bindMany[T ArgType](b *builder, field string, a Arg[T], points int, check func(T) error) param[T] {
	name, varies := a.Variable()
	value, _ := a.Constant()
	q, where := param[T]{arg: a}, b.path+": "+field
	if varies && b.crops != nil && b.crops.listed {
		q.list = listArg{name, points * sample.Width[T]()}
		b.crops.lists = append(b.crops.lists, q.list)
	}
	switch {
	case !a.IsSet():
		b.failf(field, "is required")
	case !varies:
		b.fail(field, check(value))
	case name == "":
		b.failf(field, "a run-time argument needs a name")
	case !b.checked[where]: // a branch's steps are built once for each of its outputs
		b.checked[where] = true
		b.argNames = append(b.argNames, name)
		shape := sample.ShapeOf[T](points)
		b.argChecks = append(b.argChecks, func(s Sample) error {
			if given := s.ArgShapes[name]; !holdsValues(given, shape) {
				return fmt.Errorf("%s: the run-time argument %q has the shape %v, but each value's is %v", where, name, given, shape)
			}
			return sample.InField(where, q.check(s.Args, check))
		})
	}
	return q
}

// holdsValues reports whether an array is a flat list, or its last axes are those of a value, as it is or flattened.
// Axes of 1, as OpenCV's contours have, do not count. A single value with one axis may have any shape.
func holdsValues(array, value []int) bool {
	numbers, width := product(array), product(value)
	if len(array) < 2 || numbers == 0 || width == 1 || len(value) == 1 && numbers <= width {
		return true
	}
	next := len(value) - 1
	for _, n := range slices.Backward(array) {
		switch {
		case n == 1:
		case n == value[next] && next > 0:
			next--
		default:
			return n == value[next] || n == width && next == len(value)-1
		}
	}
	return false
}

func product(lengths []int) int {
	all := 1
	for _, n := range lengths {
		all *= n
	}
	return all
}

// check checks each value that a sample gives.
func (q param[T]) check(args Args, check func(T) error) error {
	name, _ := q.arg.Variable()
	n := q.list.count(args)
	if numbers := len(args[name]); n > 1 && numbers != n*q.list.width {
		return fmt.Errorf("the run-time argument %q has %d numbers, which are not %d for each crop", name, numbers, q.list.width)
	}
	for crop := range min(n, plan.MaxCrops) { // more are refused
		v, err := q.at(args, crop)
		if err == nil {
			if err = check(v); err != nil {
				err = fmt.Errorf("the run-time argument %q: %w", name, err)
			}
		}
		if err != nil && n > 1 {
			return fmt.Errorf("crop %d: %w", crop, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (q param[T]) at(args Args, crop int) (T, error) {
	if l := q.list; l.width > 0 && l.count(args) > 1 {
		return sample.Parse[T](l.name, args[l.name][crop*l.width:][:l.width])
	}
	return sample.Resolve(q.arg, args)
}

func (q param[T]) get(p *plan.Plan) T {
	v, _ := q.at(p.Args, p.Crop) // bind's check has passed
	return v
}

// constant returns the value, if every sample has the same.
func (q param[T]) constant() (T, bool) { return q.arg.Constant() }

// constantOf checks an argument that shapes the outputs, and so cannot vary.
func constantOf[T ArgType](b *builder, field string, a Arg[T], check func(T) error) T {
	if _, varies := a.Variable(); varies {
		b.failf(field, "cannot be a run-time argument")
	}
	v, _ := bind(b, field, a, check).constant()
	return v
}
