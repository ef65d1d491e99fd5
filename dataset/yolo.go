package dataset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/packed"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/format/plaintext"
	"github.com/fixpix/fixpix/internal/format/yolo"
)

func isYAML(name string) bool { return extension(name) == ".yaml" || extension(name) == ".yml" }

func isLabelFile(name string) bool { return extension(name) == ".txt" && !isClassFile(path.Base(name)) }

// yoloLabels returns where the labels of an image or a folder are: beside it, but with the
// last folder named images changed to labels.
func (o *opening) yoloLabels(name string) string {
	if labels, found := imagesToLabels(name); found {
		return labels
	}
	if labels, found := imagesToLabels(o.Abs(name)); found { // the working folder is among the images
		return labels
	}
	return name
}

func imagesToLabels(name string) (_ string, found bool) {
	parts := strings.Split(name, "/")
	for i, part := range slices.Backward(parts) {
		if strings.EqualFold(part, "images") || part == "JPEGImages" {
			if parts[i] = "labels"; part == "Images" {
				parts[i] = "Labels"
			}
			return strings.Join(parts, "/"), true
		}
	}
	return name, false
}

func (o *opening) isYOLOConfig(name string) bool {
	return isYAML(name) && yolo.BeginsYAML(o.headText(name)) || extension(name) == ".data" && yolo.BeginsDarknet(o.headText(name))
}

func yoloSplits(p *place) ([]split, error) {
	if !p.isDir {
		if head := p.beginsText(); isYAML(p.path) || yolo.BeginsYAML(head) || yolo.BeginsDarknet(head) {
			return p.yoloConfigSplits(p.path)
		}
		return nil, nil
	}
	f := p.dir()
	configs := where(someOf(f.filesWith(".yaml", ".yml")), func(name string) bool { return p.isYOLOConfig(f.join(name)) })
	if configs == nil {
		configs = where(someOf(f.filesWith(".data")), func(name string) bool { return p.isYOLOConfig(f.join(name)) })
	}
	switch {
	case len(configs) > 1:
		return nil, fmt.Errorf("it could mean any of %q: give one of them", configs)
	case len(configs) == 1:
		splits, err := p.yoloConfigSplits(f.join(configs[0]))
		return splits, in(configs[0], err)
	}
	images, found := f.yoloImages()
	if !found {
		return nil, nil
	}
	lists := f.splitLists()
	if p.images != "" {
		images, lists = p.folder(p.images), nil
	}
	if images.aboveSplits().innerSplits() == nil && lists != nil {
		return f.yoloListSplits(images, lists)
	}
	return images.splitsOf(func(part folder, _ string) split {
		classes := func() ([]string, error) {
			return p.classesIn(f, p.folder(p.yoloLabels(part.path)), p.folder(p.yoloLabels(images.path)), part)
		}
		return split{classes: classes, read: func() (*reading, error) {
			s, err := part.listFolder(false, nil)
			if err == nil {
				s.description.Classes, err = classes()
			}
			if err != nil {
				return nil, err
			}
			// Stored states know the names in these files, and of no others.
			s.description.numbered = !slices.ContainsFunc([]string{f.join("classes.txt"), f.join("obj.names"),
				under(p.yoloLabels(part.path)) + "classes.txt", under(p.yoloLabels(images.path)) + "classes.txt"}, p.has)
			return p.readYOLO(s, part.path, new(yolo.Config), slices.Clone(lists))
		}}
	}), nil
}

// yoloListSplits reads a data set that has no data file, and whose splits are lists of its images.
func (f folder) yoloListSplits(images folder, lists []string) (splits []split, err error) {
	l := &yoloLayout{Config: new(yolo.Config), root: f}
	l.Names, err = f.o.classesIn(f, f.o.folder(f.o.yoloLabels(images.path)), images)
	for _, list := range lists {
		place := strings.TrimPrefix(list, under(f.path))
		splits = append(splits, split{name: stem(path.Base(list)), read: func() (*reading, error) { return l.read(f.path, []string{place}) }})
	}
	return splits, err
}

// yoloImages returns the folder of the images of a data set that has no data file.
func (f folder) yoloImages() (_ folder, found bool) {
	images, apart := f.subNamed("images")
	hasLabels := func(f folder) bool { return f.anyBegins(where(f.others, isLabelFile), yolo.BeginsLabels) }
	if name := f.o.yoloLabels(images.path); name != images.path {
		labels, found := f.o.folder(name).first(func(f folder) bool { return slices.ContainsFunc(f.others, isLabelFile) })
		isBlank := func(name string) bool { return f.o.headText(labels.join(name)) == "" }
		if found && (hasLabels(labels) || apart && allOf(someOf(where(labels.others, isLabelFile)), isBlank)) {
			return images, true
		}
	}
	if f.o.format == "yolo" && splitsAmong(f.subfolders) == nil {
		_, found = images.first(hasLabels)
		return images, found
	}
	return f, hasPictures(f) && f.anyBegins(where(f.others, func(name string) bool {
		return isLabelFile(name) && (f.isSidecar(name) || len(f.subfolders) == 0)
	}), yolo.BeginsLabels)
}

// A yoloLayout is a data file, and the folder that it is in.
type yoloLayout struct {
	*yolo.Config
	root folder
	used []string // the files that it names
}

func (o *opening) yoloConfigSplits(name string) (splits []split, err error) {
	text, err := o.readText(o.ctx, name)
	if err != nil {
		return nil, err
	}
	parse := yolo.ParseYAML
	if !isYAML(name) && yolo.BeginsDarknet(text) {
		parse = yolo.ParseDarknet
	}
	l := &yoloLayout{root: o.folder(parent(name)), used: []string{name}}
	if l.Config, err = parse(text); err != nil {
		return nil, err
	}
	if l.NamesFile != "" {
		file, err := l.find(l.NamesFile)
		if err == nil {
			l.Names, err = parseFile(o.ctx, o.store, file, parseClasses)
		}
		if err != nil {
			return nil, err
		}
	}
	classes := func() ([]string, error) { return l.Names, nil }
	if o.images != "" {
		return []split{{o.split, func() (*reading, error) { return l.read(o.images, nil) }, classes}}, nil
	}
	for _, key := range slices.Sorted(maps.Keys(l.Places)) {
		if kindOf(key) != "" || key == o.split || key == "default" {
			splits = append(splits, split{key, func() (*reading, error) { return l.read(l.root.path, l.Places[key]) }, classes})
		}
	}
	if splits == nil {
		return nil, setting.Errorf("it does not say where the images are, under train, val or test: give their folder with %v", imagesOption)
	}
	return splits, nil
}

// find returns a folder or a list that the data file names. Its own path is often that of another machine,
// Roboflow starts every split with a ".." too many, and Darknet with the folder that it is run above.
func (l *yoloLayout) find(place string) (string, error) {
	o := l.root.o
	place = strings.ReplaceAll(place, `\`, "/")
	tries := []string{place}
	if l.Path != "" && !absolute.MatchString(place) {
		tries = slices.Insert(tries, 0, l.Path+"/"+place)
	}
	for parts := partsOf(place); len(parts) > 1; parts = parts[1:] {
		if tail := strings.Join(parts[1:], "/"); kindOf(tail) == kindOf(place) { // it must stay in its split
			tries = append(tries, tail)
		}
	}
	var refusal error
	for _, try := range tries {
		name, err := o.resolve(l.root.path, l.root.path, try)
		if refusal = cmp.Or(refusal, err); err == nil && o.has(respell(name, o.has)) {
			return respell(name, o.has), nil
		}
	}
	return "", cmp.Or(refusal, setting.Errorf("%s is not in %s: give the images' folder with %v", tries[0], l.root.path, imagesOption))
}

// read takes the images of some folders and lists, or without any, those of root.
func (l *yoloLayout) read(root string, places []string) (*reading, error) {
	o := l.root.o
	s, used := o.newSamples(), slices.Clone(l.used)
	s.description.Classes = l.Names
	if places == nil {
		places = []string{""}
	}
	for _, place := range places {
		name, err := root, error(nil)
		if place != "" {
			name, err = l.find(place)
		}
		var images *packed.Paths
		if err == nil {
			images, err = l.imagesAt(name)
		}
		if err != nil {
			return nil, err
		}
		for i := range images.Len() {
			s.images.Add(images.At(i))
		}
		used = append(used, name)
	}
	return o.readYOLO(s, root, l.Config, used)
}

// imagesAt returns those of a folder, or of a file that has one on each line.
func (l *yoloLayout) imagesAt(name string) (*packed.Paths, error) {
	o := l.root.o
	if extension(name) != ".txt" {
		s, err := o.folder(name).listFolder(false, nil)
		return s.images, err
	}
	return parseFile(o.ctx, o.store, name, func(text string) (*packed.Paths, error) {
		var lines []string
		for _, line := range plaintext.Lines(text) {
			lines = append(lines, line)
		}
		found, err := o.locate(search{root: l.root.path, usual: []string{parent(name), l.root.path}, split: kindOf(path.Base(name)), option: imagesOption}, lines)
		if err != nil {
			return nil, err
		}
		return found.paths(lines)
	})
}

// yoloObjects are the label files of some images. Each is read with its image.
type yoloObjects struct {
	*samples
	yolo.Config
	labelFiles          packed.Paths // "" where an image has none, and so no objects
	instances, outlined bool
}

func (o *opening) readYOLO(s *samples, root string, config *yolo.Config, used []string) (_ *reading, err error) {
	y := &yoloObjects{samples: s, Config: *config}
	if y.instances, err = o.wantsInstances(); err != nil {
		return nil, err
	}
	if y.Pose.Joints == 0 && o.joints() > 0 {
		y.Pose = yolo.Pose{Joints: o.joints(), Each: 3}
	}
	for i := range s.Len() {
		image := s.images.At(i)
		name, err := o.beside(o.yoloLabels(image)).companion(stem(path.Base(image)), isLabelFile)
		if name == "" && err == nil {
			name, err = o.beside(image).companion(stem(path.Base(image)), isLabelFile)
		}
		if err != nil {
			return nil, err
		}
		y.labelFiles.Add(name)
	}
	orphans, err := y.orphans(o)
	if err != nil {
		return nil, err
	}
	if !y.labelFiles.Any() && s.Len() > 0 && (o.needsMask() || o.wantsBoxes()) {
		return nil, fmt.Errorf("no image has a label file, such as %s.txt", stem(o.yoloLabels(s.images.At(0))))
	}
	o.fingerprintImages(s, root)
	r := s.reading(func(a *account) {
		a.usePaths(s.images, &y.labelFiles)
		a.useFiles(slices.Concat(used, orphans)...)
	})
	if orphans != nil {
		r.passed = append(r.passed, enumerate("", "", orphans)+" (no image of that name)")
	}
	s.annotate = y.annotate
	y.survey(o, &r.supply)
	return r, nil
}

// orphans returns the label files beside the used ones that have no image. It is an error if one is nearly named like
// an image that has no labels, or if there are more than the few that published data sets have.
func (y *yoloObjects) orphans(o *opening) (orphans []string, err error) {
	loose := func(name string) string {
		for base := path.Base(name); ; base = stem(base) {
			if !picture.Is(stem(base)) {
				return fold(strings.NewReplacer("_", "", "-", "", " ", "").Replace(stem(base)))
			}
		}
	}
	bare, labelled := map[string]string{}, 0
	for i := range y.Len() {
		if y.labelFiles.At(i) == "" {
			bare[loose(y.images.At(i))] = y.images.At(i)
		} else {
			labelled++
		}
	}
	var near []string
	for _, name := range y.images.Folders() {
		images := o.beside(name + "image")
		labels := o.beside(o.yoloLabels(name + "image"))
		if labels.err != nil {
			labels = images
		}
		for _, file := range where(labels.others, isLabelFile) {
			if slices.ContainsFunc(images.withStem(stem(file)), picture.Is) {
				continue
			}
			if image := bare[loose(file)]; image != "" {
				near = append(near, labels.join(file)+" for "+image)
			} else if yolo.BeginsLabels(o.headText(labels.join(file))) {
				orphans = append(orphans, labels.join(file))
			}
		}
	}
	const tolerated = 20 // one in so many
	switch {
	case o.format != "":
		return orphans, nil
	case near != nil:
		return nil, setting.Errorf("some label files are only nearly named like an image that has none: %s. Rename them, or pass over them with %v",
			enumerate("", "", near), formatOption("yolo"))
	case tolerated*len(orphans) > labelled:
		return nil, setting.Errorf("some label files have no image: %s. Add their images, or pass over them with %v", enumerate("", "", orphans), formatOption("yolo"))
	}
	return orphans, nil
}

// survey finds what the objects have, from a few of the label files.
func (y *yoloObjects) survey(o *opening, s *supply) {
	files := where(spread(y.Len(), 64*maxSniffed), func(i int) bool { return y.labelFiles.At(i) != "" })
	for n, seen := 0, 0; y.wantsOutlines() && !y.outlined && n < len(files) && (seen < maxSniffed || y.needsMask() || y.needsBoxMasks()); n++ {
		objects, err := parseFile(o.ctx, o.store, y.labelFiles.At(files[n]), y.ParseLabels)
		o.note("", err)
		y.outlined, seen = slices.ContainsFunc(objects, func(o yolo.Object) bool { return o.Polygon != nil }), seen+min(len(objects), 1)
	}
	s.joints = y.Pose.Joints
	s.give(y.outlined && y.wantsMask(), "mask")
	s.give(y.wantsBoxes(), "boxes")
	s.give(y.outlined && y.wantsBoxMasks(), boxMasks)
	s.give(y.wantsBoxes() && y.Pose.Joints > 0, "keypoints")
}

func (y *yoloObjects) annotate(ctx context.Context, i int, rec *Record) (err error) {
	if !y.wantsBoxes() && !y.wantsMask() {
		return nil
	}
	var objects []yolo.Object
	if name := y.labelFiles.At(i); name != "" {
		if objects, err = parseFile(ctx, y.store, name, y.ParseLabels); err != nil {
			return err
		}
	}
	rec.BoxFormat, rec.BoxesNormalized, rec.FlipPairs = augment.CXCYWH, true, y.FlipPairs
	polygons := make([][]float64, len(objects))
	for k, o := range objects {
		rec.Boxes, rec.BoxLabels, polygons[k] = append(rec.Boxes, o.Box), append(rec.BoxLabels, int32(o.Class)), o.Polygon
		rec.Keypoints = append(rec.Keypoints, o.Keypoints...)
	}
	if y.outlined {
		y.draw(rec, outlines{size: uprightSize(rec.Encoded), polygons: polygons, instances: y.instances})
	}
	return nil
}
