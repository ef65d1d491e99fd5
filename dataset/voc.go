package dataset

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/packed"
	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/format/voc"
	"github.com/fixpix/fixpix/raster"
)

var vocFiles = sidecarKind{".xml", voc.Begins}

// A vocLayout is where the parts of a Pascal VOC data set are.
type vocLayout struct {
	root, images, annotations folder
	annotated                 bool // there are XML files; without them there are masks
}

func (f folder) vocLayout() (l vocLayout, found bool) {
	l.annotations, l.annotated = vocFiles.find(f)
	_, hasLists := f.subNamed("ImageSets")
	_, hasMasks := f.subNamed("SegmentationClass")
	l.root, l.images = f.imagesOf(l.annotations)
	return l, l.annotated || hasLists && hasMasks
}

func vocSplits(p *place) ([]split, error) {
	switch {
	case p.isDir:
	case extension(p.path) == ".txt" && strings.EqualFold(p.baseName(parent(parent(p.path))), "ImageSets"):
		l, found := p.dir().up().up().vocLayout()
		if !found {
			return nil, fmt.Errorf("%s has no folder Annotations of XML files", l.root.path)
		}
		return []split{l.listed(p.path)}, nil
	case voc.Begins(p.beginsText()):
		l, own := vocLayout{annotations: p.dir(), annotated: true}, stem(path.Base(p.path))
		l.root, l.images = p.dir().imagesOf(p.dir())
		return []split{l.split("", func() ([]string, error) { return []string{own}, nil })}, nil
	default:
		return nil, nil
	}
	l, found := p.dir().vocLayout()
	if !found {
		return nil, nil
	}
	lists := l.imageSets()
	if lists == nil && l.annotations.aboveSplits().innerSplits() == nil {
		lists = l.root.splitLists()
	}
	var splits []split
	for _, list := range lists {
		splits = append(splits, l.listed(list))
	}
	if splits != nil {
		return splits, nil
	}
	return l.annotations.splitsOf(func(part folder, name string) split {
		l := l
		l.annotations, l.images = part, l.images.partFor(name)
		return l.split("", l.all)
	}), nil
}

// imageSets returns the lists of the splits, for the task that the recipe declares.
func (l *vocLayout) imageSets() (lists []string) {
	sets, _ := l.root.subNamed("ImageSets")
	tasks := []string{"Main", "Segmentation"}
	if l.root.o.needsMask() || l.root.o.needsBoxMasks() || !l.annotated {
		slices.Reverse(tasks)
	} else if _, found := sets.subNamed("Main"); !found {
		return nil
	}
	task, found := sets.subNamed(tasks...)
	if !found {
		return nil
	}
	for _, name := range task.filesWith(".txt") {
		// A class's list, such as cat_val.txt, is no split.
		at := strings.LastIndexByte(name, '_')
		if _, ofClass := slices.BinarySearch(task.others, name[at+1:]); at < 0 || !ofClass || stem(name) == l.root.o.split {
			lists = append(lists, task.join(name))
		}
	}
	if len(lists) == 1 && l.annotated && kindOf(path.Base(lists[0])) == "" && l.root.o.split == "" {
		return nil
	}
	return lists
}

// all returns every sample that has the declared targets.
func (l *vocLayout) all() ([]string, error) {
	stems, err := vocFiles.stemsIn(l.annotations)
	keepSegmented := func(masks folder) { // as only some of VOC's images are
		stems = where(stems, func(name string) bool {
			mask, err := masks.companionOf(name, picture.Is)
			return mask != "" || err != nil
		})
	}
	if masks, found := l.masks(); found && l.root.o.needsMask() {
		keepSegmented(masks)
	}
	if masks, found := l.objectMasks(); found && l.root.o.needsBoxMasks() {
		keepSegmented(masks)
	}
	return stems, err
}

// objectMasks returns the folder of the masks that number each image's objects.
func (l *vocLayout) objectMasks() (_ folder, found bool) {
	if l.root.o.fields["mask"] == "instances" {
		return l.masks()
	}
	return l.root.subNamed("SegmentationObject")
}

// masksOf returns the paths of some samples' masks in a folder, or nil if none has one.
func (f folder) masksOf(stems []string) (*packed.Paths, error) {
	masks := new(packed.Paths)
	for _, name := range stems {
		mask, err := f.companionOf(name, picture.Is)
		if err != nil {
			return nil, err
		}
		masks.Add(mask)
	}
	if !masks.Any() {
		return nil, nil
	}
	return masks, nil
}

func (l *vocLayout) masks() (_ folder, found bool) {
	o := l.root.o
	switch {
	case o.masks != "":
		return o.folder(o.masks), true
	case o.fields["mask"] == "instances":
		return l.root.subNamed("SegmentationObject")
	}
	return l.root.subNamed("SegmentationClass", "masks")
}

// listed returns the split that a file in ImageSets names.
func (l *vocLayout) listed(list string) split {
	return l.split(stem(path.Base(list)), func() ([]string, error) {
		return parseFile(l.root.o.ctx, l.root.o.store, list, func(text string) (stems []string, _ error) {
			for _, line := range plaintext.Lines(text) {
				stems = append(stems, l.stemIn(line))
			}
			return stems, nil
		})
	})
}

// stemIn returns the sample that a line of a list names: by its stem, or by its image's path.
func (l *vocLayout) stemIn(line string) string {
	if end := picture.End(line); end >= 0 && (end < len(line) || len(partsOf(line)) > 1) {
		parts := partsOf(line[:end])
		if i := slices.Index(parts, l.images.name()); i >= 0 {
			return stem(strings.Join(parts[i+1:], "/"))
		}
	}
	if words := strings.Fields(line); len(words) == 2 && slices.Contains([]string{"-1", "0", "1"}, words[1]) {
		return words[0] // a class's list says whether each image shows it
	}
	return line
}

func (l *vocLayout) split(name string, list func() ([]string, error)) split {
	read := func() (*reading, error) {
		stems, err := list()
		if err != nil {
			return nil, err
		}
		return l.read(stems)
	}
	return split{name, read, func() ([]string, error) {
		stems, err := list()
		files := new(packed.Paths)
		for i := 0; err == nil && l.annotated && i < len(stems); i++ {
			var file string
			if file, err = l.annotations.companionOf(stems[i], vocFiles.is); file != "" {
				files.Add(file)
			}
		}
		if err != nil {
			return nil, err
		}
		_, classes, err := l.parse(files)
		return classes, err
	}}
}

// parse reads XML files, and returns the classes: the data set's own list, or the challenge's if that will do, or else the names in use.
func (l *vocLayout) parse(files *packed.Paths) (all []parsed[voc.File], classes []string, err error) {
	if !l.annotated {
		return nil, nil, nil
	}
	if all, err = parseAll(l.root.o, files, voc.Parse); err != nil {
		return nil, nil, err
	}
	var used []string
	for _, p := range all {
		for _, object := range p.file.Objects {
			used = append(used, object.Class.Value())
		}
	}
	classes, err = l.root.classesInUse(distinct(used), voc.Classes)
	return all, classes, err
}

func (l *vocLayout) read(stems []string) (*reading, error) {
	o := l.root.o
	instances, err := o.wantsInstances()
	if err != nil {
		return nil, err
	}
	s, files, err := vocFiles.pairUp(stems, l.images, l.annotations)
	if err != nil {
		return nil, err
	}
	if masks, found := l.masks(); found {
		if s.masks, err = masks.masksOf(stems); err != nil {
			return nil, err
		}
	}
	if masks, found := l.objectMasks(); found && l.annotated && o.needsBoxMasks() {
		if s.objectMasks, err = masks.masksOf(stems); err != nil {
			return nil, err
		}
	}
	all, classes, err := l.parse(files)
	if err != nil {
		return nil, err
	}
	s.description.Classes = classes
	o.fingerprintImages(s, l.images.path)
	r := s.reading(func(a *account) { l.use(a, s) })
	if instances = instances && s.masks != nil; l.annotated && (o.wantsBoxes() || instances) {
		s.annotate = annotateVOC(all, numbersOf(classes), instances)
		s.annotated = func(i int) raster.Size { return all[i].file.Size }
		r.give(o.wantsBoxes(), "boxes", "difficult", "truncated")
		r.give(s.objectMasks != nil, boxMasks)
	}
	return r, nil
}

// use explains every annotated image, since VOC has more than any of its lists name.
func (l *vocLayout) use(a *account, s *samples) {
	a.usePaths(s.files()...)
	for _, name := range l.root.subfolders {
		if strings.EqualFold(name, "ImageSets") || strings.HasPrefix(name, "Segmentation") {
			a.useAll(l.root.sub(name))
		}
	}
	if masks, found := l.masks(); found {
		a.useAll(masks)
	}
	a.useMaskLegends(l.root)
	a.useFiles(l.root.splitLists()...)
	if stems, _ := vocFiles.stemsIn(l.annotations); l.annotated {
		for _, name := range stems {
			image, _ := l.images.companionOf(name, picture.Is)
			file, _ := l.annotations.companionOf(name, vocFiles.is)
			a.useFiles(image, file)
		}
	}
}

func annotateVOC(all []parsed[voc.File], numbers map[string]int32, instances bool) func(context.Context, int, *Record) error {
	return func(_ context.Context, i int, rec *Record) error {
		objects := all[i].file.Objects
		n := len(objects)
		if instances {
			rec.Instances = n
		}
		rec.AnnotatedSize, rec.BoxFormat, rec.Boxes, rec.BoxLabels = all[i].file.Size, augment.XYXY, make([][4]float32, n), make([]int32, n)
		difficult, truncated := make([]bool, n), make([]bool, n)
		for k, o := range objects {
			rec.Boxes[k], rec.BoxLabels[k], difficult[k], truncated[k] = o.Box, numbers[o.Class.Value()], o.Difficult, o.Truncated
		}
		setExtra(rec, "difficult", difficult)
		setExtra(rec, "truncated", truncated)
		return all[i].err
	}
}
