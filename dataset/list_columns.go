package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/format/table"
)

// The usual names of columns, as [table.Key] gives them, the likeliest first.
var (
	imageColumns = strings.Fields("image imagepath imagefile imagename filename filepath filepaths file path img imgpath imageid id")
	labelColumns = strings.Fields("label labelid classid classindex class categoryid category target labels classname labelname species breed")
	maskColumns  = strings.Fields("mask maskpath maskfile maskfilename")
	splitColumns = strings.Fields("split subset set usage partition isvalid isval isvalidation istest istrain istraining istrainingimage")
	textColumns  = strings.Fields("text caption captions prompt description comment additionalfeature url")

	boxLabelColumns = strings.Fields("boxlabels category categories categoryid label labels class classes name")
)

// columns are what a list's columns are for. Each may be nil.
type columns struct {
	image, label, mask, splitBy *table.Column
	oneHot                      []*table.Column // one for each class
	extras, further             map[string]*table.Column

	boxes         []*table.Column // one with all of a row's numbers, or four
	boxLabels     *table.Column
	boxFormat     augment.BoxFormat // empty if the names do not say
	boxSizes      bool              // they say only that the last two are a width and a height
	width, height *table.Column     // of the image

	formatByNumbers func() (augment.BoxFormat, error) // of the whole list's boxes
}

// in returns the same columns of a selection of a table's rows.
func (c columns) in(whole, part *table.Table) columns {
	same := func(column *table.Column) *table.Column {
		if i := slices.Index(whole.Columns, column); i >= 0 {
			return part.Columns[i]
		}
		return nil
	}
	c.oneHot, c.boxes, c.extras, c.further = slices.Clone(c.oneHot), slices.Clone(c.boxes), maps.Clone(c.extras), maps.Clone(c.further)
	for _, column := range []**table.Column{&c.image, &c.label, &c.mask, &c.splitBy, &c.boxLabels, &c.width, &c.height} {
		*column = same(*column)
	}
	for _, list := range [][]*table.Column{c.oneHot, c.boxes} {
		for i := range list {
			list[i] = same(list[i])
		}
	}
	for _, named := range []map[string]*table.Column{c.extras, c.further} {
		for name := range named {
			named[name] = same(named[name])
		}
	}
	return c
}

// A dealer hands out a table's columns, each to one role. It keeps the first error.
type dealer struct {
	chosen map[string]string
	all    map[string][]*table.Column
	free   []*table.Column
	err    error
}

// take returns the column that the caller chose for a role, or else the first usual one that is free, or nil.
func (d *dealer) take(role string, usual ...string) *table.Column {
	usual = where(usual, func(key string) bool { return d.all[key] != nil && slices.Contains(d.free, d.all[key][0]) })
	key, err := field(d.chosen, d.all, role, usual...)
	if len(d.all[key]) > 1 {
		err = fmt.Errorf("two columns are named %q", key)
	}
	if d.err = cmp.Or(d.err, err); d.all[key] == nil {
		return nil
	}
	d.drop(func(c *table.Column) bool { return c.Key == key })
	return d.all[key][0]
}

func (d *dealer) drop(test func(*table.Column) bool) { d.free = slices.DeleteFunc(d.free, test) }

// keysWhere returns the keys of the free columns that pass a test.
func (d *dealer) keysWhere(test func(*table.Column) bool) (keys []string) {
	for _, c := range where(d.free, test) {
		keys = append(keys, c.Key)
	}
	return keys
}

func anyColumn(*table.Column) bool { return true }

func namesPictures(c *table.Column) bool {
	i := slices.IndexFunc(c.Cells, func(cell string) bool { return cell != "" })
	return c.HoldsFiles || i >= 0 && picture.IsOrArray(c.Cells[i])
}

func (l *list) findColumns() error {
	d := &dealer{chosen: map[string]string{}, all: map[string][]*table.Column{}, free: slices.Clone(l.Columns)}
	for role, name := range l.fields {
		d.chosen[role] = table.Key(name)
	}
	for _, c := range l.Columns {
		d.all[c.Key] = append(d.all[c.Key], c)
	}
	d.drop(func(c *table.Column) bool { return slices.Contains(slices.Collect(maps.Values(d.chosen)), c.Key) })
	l.extras, l.further = map[string]*table.Column{}, map[string]*table.Column{}
	for _, name := range l.textExtras() { // first, since a text may look like anything else
		if c := d.take(name, textKeys(name, d.all)...); c != nil {
			l.extras[name] = c
		}
	}
	l.mask, l.splitBy = d.take("mask", maskColumns...), d.take("split", slices.Concat(splitColumns, d.keysWhere(holdsSplits))...)
	if l.splitBy != nil && l.choosesBy(l.splitBy) && l.split == "" { // a condition says which rows, in place of the default split
		l.splitBy = nil
	}
	l.findNamedTargets(d)
	pictures := d.keysWhere(namesPictures)
	usual := slices.Concat(where(imageColumns, func(key string) bool { return slices.Contains(pictures, key) }), pictures, imageColumns)
	if !l.HasHeader {
		usual = append(usual, "1")
	}
	if l.image = d.take("image", usual...); l.image == nil {
		return cmp.Or(d.err, whichField(d.keysWhere(anyColumn), "image"))
	}
	if others := d.keysWhere(namesPictures); l.mask == nil && len(others) == 1 && (l.needsMask() || !l.HasHeader || mentions(d.all[others[0]][0].Name, maskWords)) {
		l.mask = d.take("mask", others...)
	}
	l.findBoxes(d)
	d.drop(func(c *table.Column) bool {
		return namesPictures(c) || slices.Contains([]string{"id", "imageid", "unnamed:0"}, c.Key) || slices.Contains(textColumns, c.Key) ||
			!l.HasHeader && l.countsRows(c)
	})
	return l.findLabel(d)
}

func (l *list) findNamedTargets(d *dealer) {
	extras, images := l.namedTargets()
	for _, name := range slices.DeleteFunc(slices.Concat(extras, images), l.isText) {
		key := table.Key(name)
		switch c := d.take(name, key, key+"path", key+"file", key+"filename", "objects"+key); {
		case c == nil:
		case namesPictures(c) && slices.Contains(images, name):
			l.further[name] = c
		case slices.Contains(extras, name):
			l.extras[name] = c
		}
	}
}

// countsRows reports whether a column ahead of the images numbers the rows.
func (l *list) countsRows(c *table.Column) bool {
	const fewest = 10 // or else they may be labels
	if slices.Index(l.Columns, c) > slices.Index(l.Columns, l.image) || len(c.Cells) < fewest && len(l.Columns) == 2 {
		return false
	}
	return !slices.ContainsFunc(c.Cells, isName) && len(distinct(c.Cells)) == len(c.Cells)
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil
}

func (l *list) findLabel(d *dealer) error {
	if chosen := strings.Split(d.chosen["label"], ","); len(chosen) > 1 && d.all[d.chosen["label"]] == nil {
		return l.takeClassColumns(d, chosen)
	}
	usual := labelColumns
	if !l.HasHeader {
		if len(d.free) > 1 {
			d.drop(l.choosesBy)
		}
		// Among the four numbers of a box, as in Tiny ImageNet's list, the one word is the class.
		words := d.keysWhere(func(c *table.Column) bool { return !isNumber(c.Cells[0]) })
		if usual = nil; len(d.free) == 1 {
			usual = d.keysWhere(anyColumn)
		} else if len(words) == 1 && len(d.free) == 5 {
			usual = words
		}
	}
	l.label = d.take("label", usual...)
	_, decided := l.fields["label"]
	d.drop(func(c *table.Column) bool { // unless it may be a class's, which a choice must not renumber
		return l.choosesBy(c) && (!allOf(c.Cells, isBit) || strings.Contains(c.Key, "fold") || strings.Contains(c.Key, "weight") || len(d.free) == 1)
	})
	switch {
	case d.err != nil:
		return d.err
	case l.label != nil || decided || len(d.free) == 0:
	case l.HasHeader && len(d.free) > 1 && allOf(d.free, func(c *table.Column) bool { return allOf(c.Cells, isBit) }):
		l.oneHot = d.free
	case l.boxes == nil && l.mask == nil || l.boxes != nil && l.boxLabels == nil && !l.HasHeader:
		return l.askForText(whichField(slices.Sorted(slices.Values(d.keysWhere(anyColumn))), "label"))
	}
	return nil
}

func isBit(cell string) bool {
	n, whole := plaintext.WholeNumber(cell)
	return whole && (n == 0 || n == 1)
}

// takeClassColumns takes a column of 0 and 1 for each class.
func (l *list) takeClassColumns(d *dealer, keys []string) error {
	for _, key := range keys {
		d.chosen["label"] = key
		c := d.take("label")
		if c == nil {
			return cmp.Or(d.err, errors.New("the name of a class's column is empty"))
		}
		if row := slices.IndexFunc(c.Cells, func(cell string) bool { return !isBit(cell) }); row >= 0 {
			return fmt.Errorf("the column %s is a class's, so its cells must be 0 or 1, but that of %s is %.40q", c.Name, l.image.Cells[row], c.Cells[row])
		}
		l.oneHot = append(l.oneHot, c)
	}
	return d.err
}

// holdsSplits reports whether a column's values are the names of several splits, and nothing else.
func holdsSplits(c *table.Column) bool {
	if i := slices.IndexFunc(c.Cells, func(cell string) bool { return cell != "" }); i < 0 || namesPictures(c) || splitsAmong(c.Cells[i:i+1]) == nil {
		return false
	}
	values := distinct(c.Cells)
	return len(splitsAmong(values)) == len(values) && countKinds(values) > 1
}

// splitsOfCells returns each row's split, in its usual spelling. A column such as is_valid says yes or no.
func splitsOfCells(c *table.Column) []string {
	yes, no := parseSplit(strings.TrimSuffix(strings.TrimPrefix(c.Key, "is"), "image")).kind, "train"
	if !strings.HasPrefix(c.Key, "is") {
		yes = ""
	} else if yes == "train" {
		no = "test"
	}
	splits := make([]string, len(c.Cells))
	for i, cell := range c.Cells {
		switch lower := strings.ToLower(cell); {
		case yes != "" && slices.Contains([]string{"1", "1.0", "true", "yes"}, lower):
			splits[i] = yes
		case yes != "" && slices.Contains([]string{"0", "0.0", "false", "no"}, lower):
			splits[i] = no
		default:
			splits[i] = cmp.Or(splitWords[lower], cell, "(empty)")
		}
	}
	return splits
}

// boxColumns are the names of a box's four columns, after any prefix.
var boxColumns = []struct {
	names  string
	format augment.BoxFormat
}{
	{"xmin ymin xmax ymax", augment.XYXY}, {"x1 y1 x2 y2", augment.XYXY}, {"x0 y0 x1 y1", augment.XYXY}, {"left top right bottom", augment.XYXY},
	{"xtl ytl xbr ybr", augment.XYXY}, {"minx miny maxx maxy", augment.XYXY},
	{"cx cy w h", augment.CXCYWH}, {"xc yc w h", augment.CXCYWH}, {"xcenter ycenter w h", augment.CXCYWH}, {"centerx centery w h", augment.CXCYWH},
	{"xmin ymin w h", augment.XYWH}, {"left top w h", augment.XYWH}, {"x1 y1 w h", augment.XYWH}, {"x y w h", ""},
}

// findBoxes finds four columns of sides, or one of lists, and the column of their labels.
func (l *list) findBoxes(d *dealer) {
	prefix := ""
	if chosen := strings.Split(d.chosen["boxes"], ","); len(chosen) == 4 {
		for _, key := range chosen {
			d.chosen["boxes"] = key
			l.boxes = append(l.boxes, d.take("boxes"))
		}
		l.findSides(func(keys []string) bool { return slices.Equal(keys, chosen) })
	} else if c := d.take("boxes", d.keysWhere(func(c *table.Column) bool { return boxListEnding(c.Key) != "" })...); c != nil {
		l.boxes, prefix = []*table.Column{c}, strings.TrimSuffix(c.Key, boxListEnding(c.Key))
	} else {
		free := d.keysWhere(anyColumn)
		areFree := func(keys []string) bool {
			return allOf(keys, func(key string) bool { return slices.Contains(free, key) })
		}
		for _, key := range l.findSides(areFree) {
			l.boxes = append(l.boxes, d.take("", key))
		}
	}
	if l.boxes == nil {
		return
	}
	l.formatByNumbers = sync.OnceValues(l.tallyBoxes)
	usual := boxLabelColumns[:1]
	for _, key := range boxLabelColumns[1:] {
		if prefix != "" || key == "categories" || key == "classes" {
			usual = append(slices.Clip(usual), prefix+key)
		}
	}
	l.boxLabels = d.take("box_labels", usual...)
	if len(l.boxes) == 4 && d.all["width"] != nil && d.all["height"] != nil && l.boxFormat == augment.XYXY && l.boxes[0].Key == "xmin" {
		l.width, l.height = d.take("", "width"), d.take("", "height")
	}
}

func boxListEnding(key string) string {
	endings := []string{"bboxes", "bbox", "boxes", "box"}
	if i := slices.IndexFunc(endings, func(ending string) bool { return strings.HasSuffix(key, ending) }); i >= 0 && (i < 3 || key == "box") {
		return endings[i]
	}
	return ""
}

// findSides returns the first usual keys of four columns that pass a test, and notes what they say of the format.
func (l *list) findSides(test func(keys []string) bool) []string {
	long := strings.NewReplacer(" w h", " width height")
	for _, prefix := range []string{"bbox", "box", "roi", ""} {
		for _, set := range boxColumns {
			for _, names := range []string{set.names, long.Replace(set.names)} {
				if keys := strings.Fields(prefix + strings.ReplaceAll(names, " ", " "+prefix)); test(keys) {
					l.boxFormat, l.boxSizes = set.format, set.format == ""
					return keys
				}
			}
		}
	}
	return nil
}
