package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/format/plaintext"
)

// Labels says how classes are numbered. The zero value takes labels as they are stored.
type Labels struct {
	// Classes lists the classes' names in the order of their labels. Give a validation
	// set that is stored apart the training set's list, in case it lacks a class.
	Classes []string

	// Offset is added to every label, boxes' too: -1 suits a data set that counts from 1.
	Offset int

	// NumClasses, if positive, makes a label of that or more an error. It defaults to
	// the length of Classes, plus a positive Offset.
	NumClasses int
}

// noLabel is what files and batches store for a sample that has no label.
const noLabel = -1

// noCell is a source's label for a sample of which it says nothing, not even -1.
const noCell = math.MinInt32

// labelOf returns a stored label as a record holds it.
func labelOf(stored int32) augment.Arg[int] {
	if stored == noCell {
		return augment.Arg[int]{}
	}
	return augment.Const(int(stored))
}

// A classList is the classes that some sources share.
type classList struct {
	names  []string
	labels map[string]int // by the name's composed form: macOS stores accents decomposed
	offset int
	count  int // 0 if unknown
}

// settle chooses the classes for some sources.
func (l Labels) settle(sources []Description) (*classList, error) {
	switch {
	case l.NumClasses < 0:
		return nil, fmt.Errorf("the number of classes cannot be %d", l.NumClasses)
	case l.Offset < -math.MaxInt32 || l.Offset > math.MaxInt32:
		return nil, fmt.Errorf("the label offset %d does not fit an int32", l.Offset)
	}
	c := &classList{names: slices.Clone(l.Classes), labels: map[string]int{}, offset: l.Offset, count: l.NumClasses}
	if len(c.names) == 0 {
		c.names = classesOf(sources)
	} else {
		c.count = cmp.Or(c.count, len(c.names)+max(l.Offset, 0))
	}
	for i, name := range c.names {
		if _, twice := c.labels[norm.NFC.String(name)]; twice {
			i = ambiguous
		}
		c.labels[norm.NFC.String(name)] = i
	}
	return c, nil
}

// ambiguous stands for the label of a name that is listed twice, as "crane" is in
// ImageNet. That matters only when a class is looked up by it.
const ambiguous = -1

// classesOf returns the list that the sources agree on, or else all their classes, sorted.
func classesOf(sources []Description) (names []string) {
	for _, d := range sources {
		switch {
		case len(names) == 0:
			names = slices.Clone(d.Classes)
		case len(d.Classes) > 0 && !slices.Equal(names, d.Classes):
			names = append(names, d.Classes...)
			for i, name := range names {
				names[i] = norm.NFC.String(name)
			}
			slices.Sort(names)
			names = slices.Compact(names)
		}
	}
	return names
}

// A numbering turns one source's labels into those of its set.
type numbering struct {
	table         []int // from the source's first label; nil if it does not name its classes
	first         int
	offset, count int
}

// number returns the numbering for a source of the set.
func (c *classList) number(source Description) (numbering, error) {
	n := numbering{first: source.FirstLabel, offset: c.offset, count: c.count}
	same := slices.Equal(source.Classes, c.names)
	for i, name := range source.Classes {
		label, listed := c.labels[norm.NFC.String(name)]
		switch {
		case same:
			label = i
		case !listed:
			return n, fmt.Errorf("the class list lacks a class of the data: %w", suggest.Unknown("class", name, c.names))
		case label == ambiguous:
			return n, fmt.Errorf("the class list has %q twice", name)
		}
		n.table = append(n.table, label)
	}
	return n, nil
}

// agrees reports whether another numbering of the same source gives it the same labels.
func (n *numbering) agrees(other numbering) bool {
	for i, label := range other.table {
		if n.table == nil && label != i || n.table != nil && label != n.table[i] {
			return false
		}
	}
	return true
}

func (n *numbering) relabel(rec *Record) error {
	if stored, ok := rec.Label.Constant(); ok {
		label, err := n.label(stored)
		if err != nil {
			return err
		}
		if rec.Label = augment.Const(label); label == noLabel {
			rec.Label = augment.Arg[int]{}
		}
	} else if rec.Label != (augment.Arg[int]{}) {
		return errors.New("its label must be a constant, as in augment.Const(7)")
	}
	shared := true // with the source, so they are copied before one is changed
	for i, stored := range rec.BoxLabels {
		label, err := n.label(int(stored))
		if err != nil {
			return fmt.Errorf("box %d: %w", i, err)
		}
		if label != int(stored) {
			if shared {
				rec.BoxLabels, shared = slices.Clone(rec.BoxLabels), false
			}
			rec.BoxLabels[i] = int32(label)
		}
	}
	if err := n.setMultiHot(rec); err != nil {
		return err
	}
	if drawn, ok := rec.Mask.(outlines); ok {
		rec.Mask = drawn.relabelled(rec.BoxLabels, n.offset)
	}
	return nil
}

// multiHot is the extra that holds a one for each of a sample's several labels.
const multiHot = "multi_hot"

// several are the labels of a sample, on their way to becoming its multiHot.
type several struct {
	labels []int32
	width  int
}

// multiHotWidth returns how many classes the declared multiHot has room for, or 0 if there is none.
func (r *request) multiHotWidth() int {
	hot, declared := r.extra(multiHot)
	if !declared {
		return 0
	}
	width := 1
	for _, n := range hot.Shape {
		width *= n
	}
	return width
}

// parseLabels reads the several labels of one sample, as a list's cell has them.
func (r *request) parseLabels(text string) ([]int32, error) {
	text = plaintext.Trim(text)
	names := labelParter([]string{text})(text)
	if r.listsClass(text) {
		names = []string{text}
	}
	labels := make([]int32, len(names))
	for i, name := range names {
		var err error
		if labels[i], err = r.parseLabel(name); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

func (n *numbering) setMultiHot(rec *Record) error {
	s, ok := rec.Extras[multiHot].(several)
	if !ok {
		return nil
	}
	hot := make([]uint8, s.width)
	for _, stored := range s.labels {
		label, err := n.label(int(stored))
		if err != nil {
			return err
		}
		if label < 0 || label >= s.width {
			return fmt.Errorf("label %d does not fit the extra %s, whose shape is [%d]", label, multiHot, s.width)
		}
		hot[label] = 1
	}
	rec.Extras[multiHot] = hot
	return nil
}

func (n *numbering) label(stored int) (int, error) {
	if stored == noLabel && n.offset > 0 {
		return noLabel, setting.Errorf("label -1 could be no label, or a class for %v to shift: renumber the classes, or list them with %v", offsetOption, classesOption)
	}
	if stored == noLabel || stored == noCell {
		return noLabel, nil
	}
	label := stored
	if n.table != nil {
		if stored < n.first || stored-n.first >= len(n.table) {
			return noLabel, fmt.Errorf("label %d is not among the %d classes that its source names", stored, len(n.table))
		}
		label = n.table[stored-n.first]
	}
	const advice = "check the label offset (%v), which is -1 for labels that start at 1"
	switch label += n.offset; {
	case label < 0:
		return noLabel, setting.Errorf("label %d is negative with an offset of %d: "+advice, label-n.offset, n.offset, offsetOption)
	case label > math.MaxInt32:
		return noLabel, fmt.Errorf("label %d does not fit an int32", label)
	case n.count > 0 && label >= n.count:
		return noLabel, setting.Errorf("label %d is past the last of %d classes: "+advice, label, n.count, offsetOption)
	}
	return label, nil
}
