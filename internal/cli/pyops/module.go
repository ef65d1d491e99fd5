package main

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/raster"
)

// A module is what the template writes.
type module struct {
	Classes []class
	Words   map[string]words // by the name of their type

	ops  []reflect.Type // by their keys
	docs docs
}

// A class stands for one op.
type class struct {
	Name, Key, Doc string
	Params         []param
}

// A param is one of an op's fields.
type param struct {
	Key, Type, Doc string
	Words          string // the name of its type, if that is a choice of words
}

// words are the values of a string type.
type words struct {
	Values []string
	Doc    string // in Go's names
}

func newModule(ops map[string]augment.Op) (*module, error) {
	m := &module{Words: map[string]words{}, docs: docs{}}
	keys := slices.Sorted(maps.Keys(ops))
	for _, key := range keys {
		m.ops = append(m.ops, reflect.TypeOf(ops[key]))
	}
	for i, t := range m.ops {
		fields := slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return !f.IsExported() || f.Anonymous })
		if slices.ContainsFunc(fields, func(f reflect.StructField) bool { return f.Type.Kind() == reflect.Func }) {
			continue // only a Go program can give it its function
		}
		if err := m.addClass(keys[i], t, fields); err != nil {
			return nil, fmt.Errorf("%v: %w", t, err)
		}
	}
	return m, nil
}

func (m *module) addClass(key string, t reflect.Type, fields []reflect.StructField) error {
	goType, err := m.docs.of(t)
	if err != nil {
		return err
	}
	names := spellings{}
	for _, f := range fields {
		names[f.Name] = "`" + setting.SnakeCase(f.Name) + "`"
		if err := m.addWords(f.Type, names); err != nil {
			return err
		}
	}
	c := class{Name: t.Name(), Key: key, Doc: names.translate(goType.Doc, t.Name())}
	constants := strings.Contains(strings.Join(strings.Fields(goType.Doc), " "), "Its arguments are constants")
	for _, f := range fields {
		comment := cmp.Or(fieldComment(goType, f.Name), m.twinComment(f, goType.Doc))
		p := param{Key: setting.SnakeCase(f.Name), Doc: names.translate(comment, "")}
		if p.Type, err = m.annotation(f.Type); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		if constants || strings.Contains(comment, "a constant") {
			p.Type = strings.TrimSuffix(p.Type, " | Arg")
		}
		if w, ok := m.Words[p.Type]; ok {
			p.Words, p.Doc = p.Type, cmp.Or(p.Doc, names.translate(w.Doc, ""))
		}
		if form, ok := forms[strings.TrimSuffix(p.Type, " | Arg")]; ok {
			p.Doc = strings.TrimSuffix(form+"; "+p.Doc, "; ")
		}
		c.Params = append(c.Params, p)
	}
	if _, own := t.FieldByName("Probability"); !own {
		c.Params = append(c.Params, param{Key: "probability", Type: "float | Arg", Doc: "of taking the step, as in `RandomApply`; always if unset"})
	}
	m.Classes = append(m.Classes, c)
	return nil
}

// twinComment returns the comment on the same field of an op that opDoc links to. A switch
// means the same in every op, and so takes any op's.
func (m *module) twinComment(f reflect.StructField, opDoc string) string {
	for _, t := range m.ops {
		twin, _ := t.FieldByName(f.Name)
		related := f.Type.Kind() == reflect.Bool || strings.Contains(opDoc, "["+t.Name()+"]")
		if twin.Type != f.Type || !related {
			continue
		}
		if goType, err := m.docs.of(t); err == nil && fieldComment(goType, f.Name) != "" {
			return fieldComment(goType, f.Name)
		}
	}
	return ""
}

// addWords records the constants of a string type, and their spellings. It ignores other types.
func (m *module) addWords(t reflect.Type, names spellings) error {
	if t.Kind() != reflect.String || t.PkgPath() == "" {
		return nil
	}
	goType, err := m.docs.of(t)
	if err != nil {
		return err
	}
	var w words
	var listed []string
	constants, remarks := constantsOf(goType)
	for _, c := range constants {
		names[c.name], w.Values = c.literal, append(w.Values, c.literal)
		if c.comment != "" {
			c.literal += " (" + c.comment + ")"
		}
		listed = append(listed, c.literal)
	}
	if len(constants) > 0 {
		w.Doc = strings.Join(listed, ", ") + ". " + remarks
		m.Words[t.Name()] = w
	}
	return nil
}

// aliases holds the types that the module fixpix._op names.
var aliases = map[reflect.Type]string{
	reflect.TypeFor[raster.Size]():    "Size",
	reflect.TypeFor[augment.Point]():  "Point",
	reflect.TypeFor[augment.Range]():  "Range",
	reflect.TypeFor[augment.Rect]():   "Rect",
	reflect.TypeFor[augment.Spread](): "Spread | Arg",
	reflect.TypeFor[augment.Op]():     "Step",
	reflect.TypeFor[[]float64]():      "float | Sequence[float]",
	reflect.TypeFor[raster.DType]():   "str",
	reflect.TypeFor[color.Color]():    "int | Sequence[int]",
}

// forms says what an alias's numbers mean.
var forms = map[string]string{
	"Size":   "(height, width), or the side of a square",
	"Point":  "(y, x)",
	"Range":  "(low, high)",
	"Rect":   "(top, left, bottom, right)",
	"Spread": "(low, high), or the most either way from the amount that changes nothing",
}

// annotation returns the Python type of what a recipe takes for t.
func (m *module) annotation(t reflect.Type) (string, error) {
	if alias, ok := aliases[t]; ok {
		return alias, nil
	}
	if constant, isArg := t.MethodByName("Constant"); isArg {
		inner, err := m.annotation(constant.Type.Out(0))
		return inner + " | Arg", err
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return "bool", nil
	case zero.CanInt() || zero.CanUint():
		return "int", nil
	case zero.CanFloat():
		return "float", nil
	case t.Kind() == reflect.String && m.Words[t.Name()].Values != nil:
		return t.Name(), nil
	case t.Kind() == reflect.String:
		return "str", nil
	case t.Kind() == reflect.Pointer:
		return m.annotation(t.Elem())
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		element, err := m.annotation(t.Elem())
		return "Sequence[" + element + "]", err
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return "Section", nil
	}
	return "", fmt.Errorf("a recipe cannot give a %v", t)
}

// Names returns all that the module exports, sorted.
func (m *module) Names() []string {
	names := []string{"Arg", "Op", "Point", "Range", "Rect", "Section", "Size", "Spread", "Step"}
	for _, c := range m.Classes {
		names = append(names, c.Name)
	}
	return slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(m.Words))))
}
