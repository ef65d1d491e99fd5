package parquet

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// A Kind is what a column's values are.
type Kind uint8

// The kinds.
const (
	Other  Kind = iota // such as decimals and half floats, which are not read
	Number             // integers, floats, and booleans as 0 and 1
	Text
	Bytes
)

// A Column is a leaf of the schema.
type Column struct {
	// Name has a dot before each field of a structure, as in objects.bbox. Lists add nothing to it,
	// so a list of structures has the same columns as a structure of lists.
	Name string
	Kind Kind

	file     *File
	physical format.Type
	unsigned bool
	chunks   []chunk
	levels
}

// levels are the definition levels at which the parts of a column are present.
type levels struct {
	value int32
	items []int32 // an item of each list that the value is in, the outermost first
}

// IsList reports whether a row may have several values.
func (c *Column) IsList() bool { return len(c.items) > 0 }

// Size returns how many bytes the column's pages have, once inflated.
func (c *Column) Size() (n int64) {
	for _, k := range c.chunks {
		n += max(k.inflated, k.length)
	}
	return n
}

const maxNameBytes = 1 << 10

// A schemaWalk goes through a schema, which is a tree stored depth first.
type schemaWalk struct {
	file    *File
	rest    []format.SchemaElement
	columns []*Column
	depth   int
}

func (f *File) columnsOf(schema []format.SchemaElement) ([]*Column, error) {
	if len(schema) < 2 {
		return nil, damaged("it has no columns")
	}
	w := schemaWalk{file: f, rest: schema[1:]}
	if err := w.children(&schema[0], "", levels{}, false); err != nil {
		return nil, err
	}
	if len(w.rest) > 0 || len(w.columns) == 0 {
		return nil, damaged("its schema is not a tree of columns")
	}
	return w.columns, nil
}

// children adds the columns under a group. The nodes that only make up a list are unnamed:
//
//	group objects (LIST) { repeated group list { group element { int64 category } } }
func (w *schemaWalk) children(group *format.SchemaElement, name string, at levels, unnamed bool) error {
	w.depth++
	defer func() { w.depth-- }()
	for range group.NumChildren.V {
		if len(w.rest) == 0 {
			return damaged("its schema is cut short")
		}
		e, name, at := &w.rest[0], name, at
		w.rest = w.rest[1:]
		if !unnamed {
			name += "." + e.Name
		}
		if e.RepetitionType.V != format.Required {
			at.value++
		}
		if e.RepetitionType.V == format.Repeated {
			at.items = append(slices.Clip(at.items), at.value)
		}
		if len(name) > maxNameBytes || w.depth > maxNesting {
			return damaged("its column %.60q has too long a name, or is nested too deeply", name)
		}
		if e.Type.Valid && e.NumChildren.V == 0 {
			w.columns = append(w.columns, &Column{
				Name: strings.TrimPrefix(name, "."), Kind: kindOf(e), file: w.file, physical: e.Type.V, unsigned: isUnsigned(e), levels: at,
			})
			continue
		}
		// In the older form of a list, the repeated group is itself the item.
		wrapsItem := isList(group) && e.NumChildren.V == 1 && e.Name != "array" && e.Name != group.Name+"_tuple"
		if err := w.children(e, name, at, isList(e) || wrapsItem); err != nil {
			return err
		}
	}
	return nil
}

// is reports whether an element has a logical type, or one of the converted types that older writers give for it.
func is[Logical format.LogicalTypeValue](e *format.SchemaElement, converted ...deprecated.ConvertedType) bool {
	_, logical := e.LogicalType.Value.(Logical)
	return logical || e.ConvertedType.Valid && slices.Contains(converted, e.ConvertedType.V)
}

func isList(e *format.SchemaElement) bool { return is[*format.ListType](e, deprecated.List) }

func isUnsigned(e *format.SchemaElement) bool {
	if integer, ok := e.LogicalType.Value.(*format.IntType); ok {
		return !integer.IsSigned
	}
	return e.ConvertedType.V == deprecated.Uint32 || e.ConvertedType.V == deprecated.Uint64
}

func kindOf(e *format.SchemaElement) Kind {
	switch {
	case is[*format.DecimalType](e, deprecated.Decimal):
		return Other
	case slices.Contains([]format.Type{format.Boolean, format.Int32, format.Int64, format.Float, format.Double}, e.Type.V):
		return Number
	case e.Type.V != format.ByteArray:
		return Other
	case is[*format.StringType](e, deprecated.UTF8), is[*format.EnumType](e, deprecated.Enum), is[*format.JsonType](e, deprecated.Json):
		return Text
	}
	return Bytes
}
