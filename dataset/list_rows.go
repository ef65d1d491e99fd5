package dataset

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/format/table"
	"github.com/fixpix/fixpix/raster"
)

// listRows are a list's rows, gathered into samples.
type listRows struct {
	groups  [][]int32 // each sample's rows; nil if each row is one
	labels  []int32   // nil for none
	classes []string

	boxes      [][4]float32 // nil for none
	boxLabels  []int32
	boxEnds    []int32 // of each sample's
	format     augment.BoxFormat
	normalized bool
	sizes      []raster.Size

	boxesInDoubt bool // and so passed over

	several     []int32 // nil unless multiHot is declared
	severalEnds []int32
	width       int
}

// firstOf returns a column's cell in each sample's first row.
func (r *listRows) firstOf(c *table.Column) []string {
	if r.groups == nil {
		return c.Cells
	}
	cells := make([]string, len(r.groups))
	for i, rows := range r.groups {
		cells[i] = c.Cells[rows[0]]
	}
	return cells
}

// joined returns a column's cells in all of each sample's rows.
func (r *listRows) joined(c *table.Column) []string {
	cells := slices.Clone(r.firstOf(c))
	for i, rows := range r.groups {
		for _, row := range rows[1:] {
			cells[i] += " " + c.Cells[row]
		}
	}
	return cells
}

func span[T any](all []T, ends []int32, i int) []T {
	if i == 0 {
		return slices.Clip(all[:ends[0]])
	}
	return slices.Clip(all[ends[i-1]:ends[i]])
}

func (r *listRows) annotate(i int, rec *Record) {
	if r.boxes != nil {
		rec.Boxes, rec.BoxFormat, rec.BoxesNormalized = span(r.boxes, r.boxEnds, i), r.format, r.normalized
	}
	if r.boxLabels != nil {
		rec.BoxLabels = span(r.boxLabels, r.boxEnds, i)
	}
	if r.sizes != nil {
		rec.AnnotatedSize = r.sizes[i]
	}
	if r.several != nil {
		setExtra(rec, multiHot, several{span(r.several, r.severalEnds, i), r.width})
	}
}

func groupRows(names []string) (groups [][]int32) {
	places := map[string]int{}
	for row, name := range names {
		place, seen := places[name]
		if !seen {
			place, groups = len(groups), append(groups, nil)
			places[name] = place
		}
		groups[place] = append(groups[place], int32(row))
	}
	return groups
}

// gather reads the labels and the boxes. The rows of one image make one sample if it may have several of either.
func (l *list) gather() (*listRows, error) {
	r, texts := new(listRows), new(labelTexts)
	wantsSeveral := l.multiHotWidth() > 0 && l.extras[multiHot] == nil && (l.label != nil || l.oneHot != nil)
	if l.boxes != nil || wantsSeveral {
		r.groups = groupRows(l.image.Cells)
	}
	cells, err := l.labelCells(wantsSeveral)
	if err != nil {
		return r, err
	}
	if l.oneHot != nil {
		for _, c := range l.oneHot {
			texts.listed = append(texts.listed, strings.Clone(c.Name))
		}
	}
	switch {
	case wantsSeveral:
		r.several, r.width = []int32{}, l.multiHotWidth()
		parts := labelParter(cells)
		for _, rows := range r.groups {
			for _, row := range rows {
				for _, text := range parts(cells[row]) {
					r.several = append(r.several, texts.place(text, row))
				}
			}
			r.severalEnds = append(r.severalEnds, int32(len(r.several)))
		}
	case cells != nil && r.groups == nil:
		r.labels = make([]int32, len(cells))
		for row, cell := range cells {
			r.labels[row] = texts.place(cell, int32(row))
		}
		err = l.checkRepeats(r.labels, texts)
	case cells != nil:
		r.gatherAgreed(cells, texts)
	}
	if err == nil && l.boxes != nil && l.wantsBoxes() {
		err = l.gatherBoxes(r, cells, texts)
	}
	if err != nil {
		return r, err
	}
	if r.classes, err = texts.number(l, r.labels, r.boxLabels, r.several); r.classes == nil {
		r.classes = l.named
	}
	return r, l.askForText(err)
}

// labelCells returns each row's label as text, or nil if the list has none.
func (l *list) labelCells(several bool) ([]string, error) {
	if l.oneHot == nil {
		if l.label == nil {
			return nil, nil
		}
		return l.label.Cells, nil
	}
	cells := make([]string, len(l.Lines))
	for row := range cells {
		var names []string
		for _, c := range l.oneHot {
			if n, _ := plaintext.WholeNumber(c.Cells[row]); n == 1 {
				names = append(names, c.Name)
			}
		}
		switch list, _ := json.Marshal(names); {
		case several && names != nil:
			cells[row] = string(list)
		case len(names) > 1:
			return nil, setting.Errorf("%s: %s has the classes %.60q: "+severalLabels, l.at(row), l.image.Cells[row], names, fieldOption("label", ""))
		case len(names) == 1:
			cells[row] = names[0]
		}
	}
	return cells, nil
}

const severalLabels = "for several labels an image, declare the extra {name: " + multiHot + ", shape: [CLASSES]} in the recipe; for none, give %v"

// checkRepeats refuses an image that is listed again with another label.
func (l *list) checkRepeats(labels []int32, texts *labelTexts) error {
	seed, names := maphash.MakeSeed(), l.image.Cells
	slots := make([]int32, 2*len(names)) // rows from 1, by open addressing: a map would take most of the opening's time
	for row, name := range names {
		at := maphash.String(seed, name) % uint64(len(slots))
		for slots[at] != 0 && names[slots[at]-1] != name {
			at = (at + 1) % uint64(len(slots))
		}
		if first := slots[at] - 1; first < 0 {
			slots[at] = int32(row + 1)
		} else if labels[first] != labels[row] {
			return setting.Errorf("lines %d and %d give %s the labels %.60q and %.60q: "+severalLabels,
				l.Lines[first], l.Lines[row], name, texts.text(labels[first]), texts.text(labels[row]), fieldOption("label", ""))
		}
	}
	return nil
}

// gatherAgreed takes the boxes' labels for the samples' too, if no image's differ.
func (r *listRows) gatherAgreed(cells []string, texts *labelTexts) {
	for _, rows := range r.groups {
		if slices.ContainsFunc(rows, func(row int32) bool { return cells[row] != cells[rows[0]] || strings.HasPrefix(cells[row], "[") }) {
			return
		}
	}
	for _, rows := range r.groups {
		r.labels = append(r.labels, texts.place(cells[rows[0]], rows[0]))
	}
}

func (l *list) gatherBoxes(r *listRows, labels []string, texts *labelTexts) error {
	if l.boxLabels != nil {
		labels = l.boxLabels.Cells
	}
	if err := l.checkDecimalMarks(); err != nil {
		return err
	}
	r.boxes = [][4]float32{}
	for _, rows := range r.groups {
		for _, row := range rows {
			boxes, err := l.boxesIn(int(row))
			if err != nil {
				return fmt.Errorf("%s: %w", l.at(int(row)), err)
			}
			if r.boxes = append(r.boxes, boxes...); labels == nil || len(boxes) == 0 {
				continue
			}
			names, isList := parseList(labels[row])
			if !isList {
				names = slices.Repeat(labels[row:row+1], len(boxes))
			}
			if len(names) != len(boxes) {
				return fmt.Errorf("%s: it has %d boxes, but %d labels for them", l.at(int(row)), len(boxes), len(names))
			}
			for _, name := range names {
				r.boxLabels = append(r.boxLabels, texts.place(name, row))
			}
		}
		r.boxEnds = append(r.boxEnds, int32(len(r.boxes)))
		if l.width != nil {
			w, _ := plaintext.WholeNumber(l.width.Cells[rows[0]])
			h, _ := plaintext.WholeNumber(l.height.Cells[rows[0]])
			if r.sizes = append(r.sizes, raster.Size{}); min(w, h) > 0 {
				r.sizes[len(r.sizes)-1] = raster.Size{H: h, W: w}
			}
		}
	}
	return l.settleBoxFormat(r)
}

// checkDecimalMarks refuses a box's 1.200 in a list that writes 2,5.
func (l *list) checkDecimalMarks() error {
	first := func(test func(cell string) bool) (cell string, line int32) {
		for _, c := range l.boxes {
			if row := slices.IndexFunc(c.Cells, test); row >= 0 {
				return c.Cells[row], l.Lines[row]
			}
		}
		return "", 0
	}
	comma, _ := first(hasDecimalComma)
	if comma == "" {
		return nil
	}
	if point, line := first(func(cell string) bool { return thousands.MatchString(strings.Replace(cell, ".", ",", 1)) }); point != "" {
		return fmt.Errorf("line %d: %q, in a box, could be either of two numbers beside %q: save it without a mark for thousands", line, point, comma)
	}
	return nil
}

// boxesIn returns a row's boxes. Empty cells are none.
func (l *list) boxesIn(row int) (boxes [][4]float32, err error) {
	var words []string
	for _, c := range l.boxes {
		if cell := c.Cells[row]; len(l.boxes) == 1 {
			words = strings.FieldsFunc(cell, func(r rune) bool { return partsNumbers(r) || r == '(' || r == ')' })
		} else if cell != "" {
			words = append(words, cell)
		}
	}
	if len(words)%4 != 0 {
		return nil, fmt.Errorf("its boxes are %d numbers, not four for each", len(words))
	}
	boxes = make([][4]float32, len(words)/4)
	for i, word := range words {
		if hasDecimalComma(word) {
			word = strings.Replace(word, ",", ".", 1)
		}
		v, err := strconv.ParseFloat(word, 32)
		if err != nil || math.IsInf(v, 0) || math.IsNaN(v) {
			return nil, fmt.Errorf("%.40q, in a box, is not a plain number", word)
		}
		boxes[i/4][i%4] = float32(v)
	}
	return boxes, nil
}

// parseList reads a cell such as [1, 2] or ['cat', 'dog'].
func parseList(cell string) (items []string, isList bool) {
	if !strings.HasPrefix(cell, "[") || !strings.HasSuffix(cell, "]") {
		return nil, false
	}
	if json.Unmarshal([]byte(cell), &items) == nil {
		return items, true
	}
	inside := cell[1 : len(cell)-1]
	if items = strings.Split(inside, ","); len(items) == 1 && !strings.ContainsAny(inside, `'"`) {
		items = strings.Fields(inside) // as NumPy prints them
	}
	for i, item := range items {
		items[i] = strings.Trim(item, ` '"`)
	}
	return items, true
}
