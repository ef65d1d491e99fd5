package dataset

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/format/coco"
	"github.com/fixpix/fixpix/internal/format/labelme"
	"github.com/fixpix/fixpix/internal/format/picture"
)

var labelMeFiles = sidecarKind{".json", labelme.Begins}

func labelMeSplits(p *place) ([]split, error) {
	if !p.isDir {
		if !labelme.Begins(p.beginsText()) {
			return nil, nil
		}
		root, images := p.dir().imagesOf(p.dir())
		return []split{{read: func() (*reading, error) { return root.readLabelMe([]string{stem(path.Base(p.path))}, images, p.dir()) }}}, nil
	}
	annotations, found := labelMeFiles.find(p.dir())
	if !found {
		return nil, nil
	}
	root, images := p.dir().imagesOf(annotations)
	return annotations.splitsOf(func(part folder, splitName string) split {
		read := func() (*reading, error) {
			stems, err := labelMeFiles.stemsIn(part)
			if err != nil {
				return nil, err
			}
			if pictured := where(stems, func(name string) bool { // the others are left unexplained
				image, err := images.partFor(splitName).companionOf(name, picture.Is)
				return image != "" || err != nil
			}); pictured != nil {
				stems = pictured
			}
			return root.readLabelMe(stems, images.partFor(splitName), part)
		}
		return split{read: read, classes: classesByReading(read)}
	}), nil
}

// labelMeClasses returns the classes of annotations that use some names. Their list may lie beside their folder.
func (f folder) labelMeClasses(used []string) ([]string, error) {
	beside, _ := f.o.classesIn(f.up()) // it counts only if it can be read, and has them all
	classes, err := f.classesInUse(used, beside)
	return where(classes, func(name string) bool { // as LabelMe's lists begin
		return name != "__ignore__" && name != "_background_" || slices.Contains(used, name)
	}), err
}

func (f folder) readLabelMe(stems []string, images, annotations folder) (*reading, error) {
	instances, err := f.o.wantsInstances()
	if err != nil {
		return nil, err
	}
	s, files, err := labelMeFiles.pairUp(stems, images, annotations)
	if err != nil {
		return nil, err
	}
	all, err := parseAll(f.o, files, labelme.Parse)
	if err != nil {
		return nil, err
	}
	var used, flags []string
	for _, p := range all {
		for _, object := range p.file.Objects {
			used = append(used, object.Class)
		}
		flags = append(flags, p.file.Flags...)
	}
	byFlags := used == nil && flags != nil // as LabelMe classifies
	if byFlags {
		used = flags
	}
	if s.description.Classes, err = f.labelMeClasses(distinct(used)); err != nil {
		return nil, err
	}
	f.o.fingerprintImages(s, images.path)
	if !byFlags {
		f.o.fingerprintAsFolder(s, images)
	}
	numbers := numbersOf(s.description.Classes)
	for i := 0; byFlags && i < len(all); i++ {
		if s.labels = append(s.labels, noCell); len(all[i].file.Flags) == 1 {
			s.labels[i] = numbers[all[i].file.Flags[0]]
		}
	}
	r := s.reading(func(a *account) { a.usePaths(s.images, files) })
	r.give(byFlags, "labels")
	r.give(!byFlags && s.wantsBoxes(), "boxes")
	r.give(!byFlags && s.wantsMask(), "mask")
	r.give(!byFlags && s.wantsBoxMasks(), boxMasks)
	s.annotate = func(_ context.Context, i int, rec *Record) error {
		file := &all[i].file
		switch {
		case byFlags && len(file.Flags) > 1:
			return fmt.Errorf("it has the flags %q, but a label is one class", file.Flags)
		case !byFlags && !s.wantsBoxes() && !s.wantsMask():
			return nil
		case !byFlags:
			var shapes []coco.Shape
			for _, o := range file.Objects {
				rec.Boxes, rec.BoxLabels, shapes = append(rec.Boxes, o.Box), append(rec.BoxLabels, numbers[o.Class]), append(shapes, o.Shape)
			}
			rec.AnnotatedSize, rec.BoxFormat = file.Size, augment.XYXY
			s.draw(rec, outlines{size: file.Size, shapes: slices.Clip(shapes), instances: instances})
		}
		return all[i].err
	}
	return r, nil
}
