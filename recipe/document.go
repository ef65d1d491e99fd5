package recipe

import (
	"image/color"
	"math"
	"reflect"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
)

// A document is a Recipe laid out as its file is.
type document struct {
	Version int
	Base    baseName
	Input   input // hides Config's
	augment.Config
}

type input struct {
	augment.Input
	IgnoreOrientation bool
	Background        color.Color
	AllowTruncated    bool
	Limits            limits
}

type limits struct{ MaxPixels, MaxSide, MaxScans, MaxFileBytes limit }

func (l *limits) each() []*limit {
	return []*limit{&l.MaxPixels, &l.MaxSide, &l.MaxScans, &l.MaxFileBytes}
}

// A limit is a positive number, or zero if it is left out.
type limit int64

func (l limit) int() int { return int(min(l, math.MaxInt)) }

// parse reads a recipe's text, and its base if it names one.
func (s *source) parse(backend string) (*Recipe, error) {
	tree, err := parseTree(s.text)
	if err != nil {
		return nil, err
	}
	root := newNode(tree, "", tree.Line)
	version, err := readVersion(root)
	if err != nil {
		return nil, err
	}
	r, err := readDocument(root, document{}, defaultsOf(version))
	if err != nil || r.base == "" {
		return r, err
	}
	return s.extend(root, r, backend)
}

// readDocument reads the keys of root over those of doc. ops has each op before its arguments are read.
func readDocument(root node, doc document, ops map[string]augment.Op) (*Recipe, error) {
	r := reader{ops: ops, lines: map[string]int{}}
	if err := r.read(root, reflect.ValueOf(&doc).Elem()); err != nil {
		return nil, err
	}
	in := doc.Input
	doc.Config.Input = in.Input
	return &Recipe{Config: doc.Config, version: doc.Version, base: doc.Base, lines: r.lines, Decode: decode.Options{
		IgnoreOrientation: in.IgnoreOrientation,
		Background:        in.Background,
		AllowTruncated:    in.AllowTruncated,
		MaxPixels:         int64(in.Limits.MaxPixels),
		MaxSide:           in.Limits.MaxSide.int(),
		MaxScans:          in.Limits.MaxScans.int(),
		MaxFileBytes:      int64(in.Limits.MaxFileBytes),
	}}, nil
}

// document is the reverse of readDocument, but for the version and the base.
func (r *Recipe) document() document {
	d := r.Decode
	return document{Config: r.Config, Input: input{
		Input:             r.Input,
		IgnoreOrientation: d.IgnoreOrientation,
		Background:        d.Background,
		AllowTruncated:    d.AllowTruncated,
		Limits:            limits{limit(d.MaxPixels), limit(d.MaxSide), limit(d.MaxScans), limit(d.MaxFileBytes)},
	}}
}

func readLimit(n node) (limit, error) {
	v, err := n.whole(1, math.MaxInt64)
	return limit(v), err
}

// readColor reads [r, g, b] or a gray level.
func readColor(n node) (color.Color, error) {
	levels := []node{n, n, n}
	if n.isList() {
		if levels = n.items(); len(levels) != 3 {
			return nil, n.mustBe("[red, green, blue] or a gray level")
		}
	}
	var rgb [3]uint8
	for i, level := range levels {
		v, err := level.whole(0, 255)
		if err != nil {
			return nil, err
		}
		rgb[i] = uint8(v)
	}
	return color.RGBA{R: rgb[0], G: rgb[1], B: rgb[2], A: 255}, nil
}
