package recipe

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"image/color"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// Fingerprint returns 32 hex digits that identify the recipe's keys as they are now, in this
// and every later release. Comments, the order of keys, the choice of YAML, JSON or Go and the
// spelling of numbers do not change it. Writing out a default, such as "method: bilinear", may.
func (r *Recipe) Fingerprint() string { return digest(r.canonical()) }

func digest(canonical string) string {
	sum := sha256.Sum256([]byte(canonical))
	return hex.EncodeToString(sum[:16])
}

// canonical returns the recipe as the one line of YAML that its fingerprint is made of. Loaders'
// states depend on it, so it never changes, and is always in version 1. Keys are sorted and unset
// ones left out, which lets a release add keys, reorder them or change their Go types.
func (r *Recipe) canonical() string { return newSpeller(r.spelledOut).document(r.document()) }

// spelledOut reports whether a version 1 file gave the key at path.
func (r *Recipe) spelledOut(path string) bool {
	_, given := r.lines[r.asWritten(path)]
	return given && r.version == 1
}

// asWritten takes out of a path each random_apply that the file wrote as a step's probability.
func (r *Recipe) asWritten(path string) string {
	const wrapper, first = ".random_apply", ".steps[0]"
	parts := strings.Split(path, wrapper+first)
	path = parts[0]
	for _, part := range parts[1:] {
		if _, given := r.lines[path+wrapper]; given {
			path += wrapper + first
		}
		path += part
	}
	return path
}

// A speller writes a value as a version 1 recipe does.
type speller struct {
	opNames map[reflect.Type]string
	path    string // of the value

	// keepDefault says whether to write an "antialias: false" that version 1 does not need.
	keepDefault func(path string) bool
}

func newSpeller(keepDefault func(path string) bool) speller {
	s := speller{opNames: map[reflect.Type]string{}, keepDefault: keepDefault}
	for name, op := range augment.Ops() {
		s.opNames[reflect.TypeOf(op)] = name
	}
	return s
}

// at returns the speller of one of the value's keys.
func (s speller) at(key string) speller {
	s.path = join(s.path, key)
	return s
}

func (s speller) document(d document) string {
	d.Version = 1
	return s.spell(reflect.ValueOf(d))
}

// An arg is an [augment.Arg] of any type.
type arg interface{ Variable() (string, bool) }

func (s speller) spell(v reflect.Value) string {
	if branches, ok := v.Interface().([]augment.Branch); ok {
		byName := map[string]branch{}
		for _, b := range branches {
			byName[b.Name] = branch{b.Count, b.Steps}
		}
		v = reflect.ValueOf(byName)
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return s.spellIndirect(v)
	case reflect.Struct:
		return s.spellStruct(v)
	case reflect.Slice, reflect.Array:
		return s.spellList(v.Len(), v.Index)
	case reflect.Map:
		var entries []string
		for key, value := range v.Seq2() {
			entries = append(entries, s.spell(key)+": "+s.at(fmt.Sprint(key)).spell(value))
		}
		return braces(entries)
	case reflect.String:
		return strconv.QuoteToASCII(v.String()) // Quote's output follows Go's version of Unicode
	case reflect.Float32, reflect.Float64:
		return strconv.FormatFloat(v.Float()+0, 'f', -1, 64) // as an int would be; adding 0 drops the sign of -0
	}
	if dtype, ok := v.Interface().(raster.DType); ok {
		return strconv.Quote(dtype.String())
	}
	return fmt.Sprint(v)
}

func (s speller) spellIndirect(v reflect.Value) string {
	target := reflect.Indirect(v.Elem())
	switch {
	case !target.IsValid():
		return "null"
	case v.Type() == colorType:
		r, g, b, a := v.Interface().(color.Color).RGBA()
		return s.spell(reflect.ValueOf([]uint8{pixel.Straight(r, a), pixel.Straight(g, a), pixel.Straight(b, a)}))
	case v.Type() == opType:
		name := s.opNames[target.Type()]
		if s = s.at(name); version1Ops[name] != nil {
			target = s.inVersion1(target)
		}
		return braces([]string{name + ": " + s.spell(target)})
	}
	return s.spell(target)
}

// inVersion1 returns one of version1Ops with the arguments that mean the same in version 1.
func (s speller) inVersion1(op reflect.Value) reflect.Value {
	old := reflect.New(op.Type()).Elem()
	old.Set(op)
	antialias := old.FieldByName("Antialias").Addr().Interface().(*augment.Arg[bool])
	method := old.FieldByName("Method").Interface()
	matters := method != augment.MethodNearest && method != augment.MethodArea
	switch unset := (augment.Arg[bool]{}); {
	case *antialias == unset && matters:
		*antialias = augment.Const(true)
	case *antialias == augment.Const(false) && !s.keepDefault(join(s.path, "antialias")):
		*antialias = unset
	}
	return old
}

func (s speller) spellStruct(v reflect.Value) string {
	if a, ok := v.Interface().(arg); ok {
		if name, varies := a.Variable(); varies {
			return braces([]string{"arg: " + strconv.QuoteToASCII(name)})
		}
		return s.spell(v.MethodByName("Constant").Call(nil)[0])
	}
	if _, ok := tuples[v.Type()]; ok {
		return s.spellList(v.NumField(), v.Field)
	}
	var entries []string
	for _, f := range fieldsOf(v.Type()) {
		value := v.FieldByIndex(f.index)
		if value.IsZero() {
			continue
		}
		// An empty list or section is as good as none. A pointer to one switches it on.
		if text := s.at(f.key).spell(value); text != "[]" && text != "{}" || value.Kind() == reflect.Pointer {
			entries = append(entries, f.key+": "+text)
		}
	}
	return braces(entries)
}

func (s speller) spellList(n int, item func(int) reflect.Value) string {
	items, list := make([]string, n), s.path
	for i := range items {
		s.path = fmt.Sprintf("%s[%d]", list, i)
		items[i] = s.spell(item(i))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func braces(entries []string) string {
	slices.Sort(entries)
	return "{" + strings.Join(entries, ", ") + "}"
}
