package recipe

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/raster"
)

// A reader fills Go values from nodes, led by their types alone, so that a new op or
// field in augment is a recipe's key at once.
type reader struct {
	ops   map[string]augment.Op // each before its arguments are read
	lines map[string]int        // of every path read
}

// tuples holds the structs that are written as the list of their fields.
var tuples = map[reflect.Type]string{
	reflect.TypeFor[raster.Size]():   "[height, width]",
	reflect.TypeFor[augment.Point](): "[y, x]",
	reflect.TypeFor[augment.Range](): "[low, high]",
	reflect.TypeFor[augment.Rect]():  "[top, left, bottom, right]",
}

// read sets v, which is addressable, from n.
func (r *reader) read(n node, v reflect.Value) (err error) {
	if n.path != "" {
		r.lines[n.path] = n.line
	}
	switch p := v.Addr().Interface().(type) {
	case *augment.Op:
		*p, err = r.readOp(n)
	case *augment.Arg[bool]:
		err = readArg(r, n, p)
	case *augment.Arg[int]:
		err = readArg(r, n, p)
	case *augment.Arg[float64]:
		err = readArg(r, n, p)
	case *augment.Arg[raster.Size]:
		err = readArg(r, n, p)
	case *augment.Arg[augment.Point]:
		err = readArg(r, n, p)
	case *augment.Arg[augment.Range]:
		err = readArg(r, n, p)
	case *augment.Arg[augment.Rect]:
		err = readArg(r, n, p)
	case *augment.Arg[[4]augment.Point]:
		err = readArg(r, n, p)
	case *augment.Arg[[]augment.Point]:
		err = readArg(r, n, p)
	case *augment.Arg[[2][3]float64]:
		err = readArg(r, n, p)
	case *augment.Arg[[3][3]float64]:
		err = readArg(r, n, p)
	case *[]augment.Branch:
		*p, err = r.readBranches(n)
	case *augment.Spread:
		*p, err = r.readSpread(n)
	case *raster.Size:
		*p, err = r.readSize(n)
	case *raster.DType:
		*p, err = readDType(n)
	case *baseName:
		*p, err = readBaseName(n)
	case *limit:
		*p, err = readLimit(n)
	case *color.Color:
		*p, err = readColor(n)
	default:
		err = r.readByKind(n, v)
	}
	return err
}

func (r *reader) readByKind(n node, v reflect.Value) error {
	switch t := v.Type(); t.Kind() {
	case reflect.Struct:
		if form, ok := tuples[t]; ok {
			return r.readFixed(n, form, t.NumField(), v.Field)
		}
		keys, values := keysOf(v)
		return r.readKeys(n, keys, values)
	case reflect.Array:
		return r.readFixed(n, fmt.Sprintf("a list of %d", t.Len()), t.Len(), v.Index)
	case reflect.Slice:
		return r.readSlice(n, v)
	case reflect.Map:
		return r.readMap(n, v)
	case reflect.Pointer:
		if v.IsNil() { // or else it has a base's keys
			v.Set(reflect.New(t.Elem()))
		}
		return r.read(n, v.Elem())
	}
	return readScalar(n, v)
}

func readScalar(n node, v reflect.Value) error {
	switch {
	case v.Kind() == reflect.Bool:
		x, err := n.bool()
		v.SetBool(x)
		return err
	case v.Kind() == reflect.String:
		x, err := n.name()
		v.SetString(x)
		return err
	case v.CanInt():
		most := int64(math.MaxInt64) >> (64 - v.Type().Bits())
		x, err := n.whole(-most-1, most)
		v.SetInt(x)
		return err
	case v.CanUint():
		x, err := n.whole(0, math.MaxInt64>>max(63-v.Type().Bits(), 0))
		v.SetUint(uint64(x))
		return err
	case v.CanFloat():
		x, err := n.number()
		v.SetFloat(x)
		return err
	}
	return n.errorf("a recipe cannot give a %v", v.Type())
}

// readArg reads a constant, or {arg: name}.
func readArg[T augment.ArgType](r *reader, n node, arg *augment.Arg[T]) error {
	if !n.isMapping() {
		var v T
		err := r.read(n, reflect.ValueOf(&v).Elem())
		*arg = augment.Const(v)
		return err
	}
	entries, err := n.entries()
	if err != nil {
		return err
	}
	if len(entries) > 1 && entries[0].key.Value == "arg" {
		return unknown("key", entries[1].key, nil)
	}
	if len(entries) != 1 || entries[0].key.Value != "arg" {
		return n.errorf("must be %s, or {arg: name} to take it from each sample", cmp.Or(tuples[reflect.TypeFor[T]()], "a constant"))
	}
	name, err := entries[0].value.name()
	*arg = augment.Var[T](name)
	return err
}

// readSize reads [height, width], or the side of a square.
func (r *reader) readSize(n node) (size raster.Size, err error) {
	fields := reflect.ValueOf(&size).Elem()
	if n.isScalar() {
		err = readScalar(n, fields.Field(0))
		return raster.Size{H: size.H, W: size.H}, err
	}
	err = r.readByKind(n, fields)
	return size, err
}

// A branch is an [augment.Branch] as it is written, under its name.
type branch struct {
	Count augment.Arg[int]
	Steps []augment.Op
}

// readBranches keeps the order of a mapping.
func (r *reader) readBranches(n node) (branches []augment.Branch, _ error) {
	entries, err := entriesOrNone(n, "a mapping such as {small: {steps: [...]}}")
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		var b branch
		if err := r.read(e.value, reflect.ValueOf(&b).Elem()); err != nil {
			return nil, err
		}
		branches = append(branches, augment.Branch{Name: e.key.Value, Count: b.Count, Steps: b.Steps})
	}
	return branches, nil
}

// readSpread reads a range, or else one number or {arg: name}.
func (r *reader) readSpread(n node) (augment.Spread, error) {
	if n.isList() {
		var amounts augment.Arg[augment.Range]
		err := readArg(r, n, &amounts)
		return amounts, err
	}
	var most augment.Arg[float64]
	err := readArg(r, n, &most)
	return most, err
}

// readOp reads "flip", "flip:" or "flip: {mode: vertical}". An op that has no probability of its own takes one too.
func (r *reader) readOp(n node) (augment.Op, error) {
	step, err := r.splitStep(n)
	if err != nil {
		return nil, err
	}
	op, ok := r.ops[step.key.Value]
	if !ok {
		return nil, unknown("op", step.key, slices.Sorted(maps.Keys(r.ops)))
	}
	v := reflect.New(reflect.TypeOf(op)).Elem()
	v.Set(reflect.ValueOf(op))
	if step.value.Node == nil {
		return op, nil
	}
	r.lines[step.value.path] = step.value.line
	var probability augment.Arg[float64]
	keys, values := keysOf(v)
	if !slices.Contains(keys, "probability") {
		keys, values = append(keys, "probability"), append(values, reflect.ValueOf(&probability).Elem())
	}
	err = r.readKeys(step.value, keys, values)
	if op = v.Interface().(augment.Op); probability.IsSet() {
		op = augment.WithProbability(probability, op)
	}
	return op, err
}

// splitStep returns a step's name and its arguments, if it has any.
func (r *reader) splitStep(n node) (entry, error) {
	if n.isScalar() {
		return entry{key: n}, nil
	}
	if !n.isMapping() {
		return entry{}, n.mustBe("an op, such as flip or resize: {size: [224, 224]}")
	}
	entries, err := n.entries()
	switch {
	case err != nil:
		return entry{}, err
	case len(entries) == 0:
		return entry{}, n.errorf("names no op")
	case len(entries) == 1:
		return entries[0], nil
	}
	first, second := entries[0].key, entries[1].key
	if r.ops[second.Value] != nil && r.ops[first.Value] != nil {
		return entry{}, second.errorf("a step is one op, but has %q and %q: make each an item of the list", first.Value, second.Value)
	}
	return entry{}, second.errorf("a step is one op, but has %q and %q: indent an op's arguments under its name", first.Value, second.Value)
}

// entriesOrNone takes a key with nothing after it for an empty mapping.
func entriesOrNone(n node, want string) ([]entry, error) {
	if !n.isMapping() && !n.isNull() {
		return nil, n.mustBe(want)
	}
	return n.entries()
}

// keysOf returns a struct's keys, and the field of each.
func keysOf(v reflect.Value) (keys []string, values []reflect.Value) {
	for _, f := range fieldsOf(v.Type()) {
		keys, values = append(keys, f.key), append(values, v.FieldByIndex(f.index))
	}
	return keys, values
}

// readKeys reads a mapping into the values of its keys.
func (r *reader) readKeys(n node, keys []string, values []reflect.Value) error {
	want := "empty"
	if len(keys) > 0 {
		want = fmt.Sprintf("a mapping such as {%s: ...}", keys[0])
	}
	entries, err := entriesOrNone(n, want)
	if err != nil {
		return err
	}
	for _, e := range entries {
		i := slices.Index(keys, e.key.Value)
		if i < 0 {
			return unknown("key", e.key, keys)
		}
		if err := r.readField(e.value, values[i]); err != nil {
			return err
		}
	}
	return nil
}

// readField takes null for a key that is left out.
func (r *reader) readField(n node, v reflect.Value) error {
	switch {
	case !n.isNull() || n.isBare():
		return r.read(n, v)
	case v.Kind() == reflect.Pointer && v.Type().Elem().Kind() == reflect.Struct:
		// Python's None means "none", but a converter writes null for a bare key too.
		return n.errorf("null could mean on or off: write {} for the defaults, or leave the key out")
	}
	return nil
}

func unknown(kind string, name node, valid []string) error {
	if before, _, ok := strings.Cut(name.Value, ":"); ok && slices.Contains(valid, before) {
		return name.errorf("unknown %s %s: put a space after the colon", kind, name.describe())
	}
	return name.fail(suggest.Unknown(kind, name.Value, valid))
}

// readFixed reads a list of a known length.
func (r *reader) readFixed(n node, want string, length int, element func(int) reflect.Value) error {
	if !n.isList() || len(n.Content) != length {
		return n.mustBe(want)
	}
	for i, item := range n.items() {
		if err := r.read(item, element(i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readSlice(n node, v reflect.Value) error {
	element, want := v.Type().Elem(), "a list"
	switch {
	case element.Kind() == reflect.Float64 && n.isScalar():
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		return r.read(n, v.Index(0))
	case element == opType && n.isBare():
		return nil
	case element == opType:
		want = `a list, with "- " before each step`
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Content), len(n.Content)))
	return r.readFixed(n, want, v.Len(), v.Index)
}

func (r *reader) readMap(n node, v reflect.Value) error {
	entries, err := entriesOrNone(n, "a mapping")
	if err != nil {
		return err
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(entries)))
	for _, e := range entries {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := readScalar(e.key, key); err != nil {
			return err
		}
		if v.MapIndex(key).IsValid() {
			return e.key.errorf("the key %v is given twice", key)
		}
		if err := r.read(e.value, value); err != nil {
			return err
		}
		v.SetMapIndex(key, value)
	}
	return nil
}
