package dataset

import (
	"bufio"
	"context"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/coco"
	"github.com/fixpix/fixpix/raster"
)

var (
	cocoKey = regexp.MustCompile(`"(images|annotations|licenses)"\s*:\s*\[`)

	// notObjects matches the names of COCO's files that hold no boxes.
	notObjects = regexp.MustCompile(`(?i)caption|panoptic`)
)

// beginsCOCO takes categories alone only if there is more to come.
func beginsCOCO(head string) bool {
	return strings.HasPrefix(head, "{") && (cocoKey.MatchString(head) || strings.Contains(head, `"categories"`) && !strings.HasSuffix(head, "}"))
}

// cocoFiles returns the annotation files in a folder's "annotations", or else in the folder.
func (f folder) cocoFiles() (names []string) {
	if inner, found := f.subNamed("annotations"); found {
		names = inner.cocoFiles()
	}
	if own := f.filesWith(".json"); len(names) == 0 && len(own) <= 4*maxSniffed { // more are one for each image
		for _, name := range own {
			if head := f.o.headText(f.join(name)); beginsCOCO(head) && (!f.isSidecar(name) || strings.Contains(head, `"images"`)) {
				names = append(names, f.join(name))
			}
		}
	}
	return names
}

// isCOCOFile takes any JSON file that is of no other format, so that its error says what it lacks.
func (p *place) isCOCOFile() bool {
	head := p.beginsText()
	if extension(p.path) == ".json" {
		return p.format == "coco" || beginsCOCO(head) || !labelMeFiles.begins(head) && !isJSONLines(head)
	}
	return beginsCOCO(head) && !isYAML(p.path) && !slices.Contains(jsonLinesExtensions, extension(p.path))
}

func cocoSplits(p *place) (splits []split, _ error) {
	if !p.isDir {
		if p.isCOCOFile() {
			return []split{p.cocoSplit(p.path, nil)}, nil
		}
		return nil, nil
	}
	all := p.dir().cocoFiles()
	kind := "instances"
	if p.joints() > 0 {
		kind = "keypoints"
	}
	files := where(all, func(name string) bool { return !notObjects.MatchString(path.Base(name)) })
	for _, name := range files {
		base := path.Base(name)
		better := func(other string) bool {
			return kindOf(path.Base(other)) == kindOf(base) && strings.Contains(path.Base(other), kind)
		}
		if strings.Contains(base, kind) || !slices.ContainsFunc(files, better) {
			s := p.cocoSplit(name, all)
			if len(files) > 1 || kindOf(base) != "" {
				s.name = stem(base)
			}
			splits = append(splits, s)
		}
	}
	if len(splits) == 1 && kindOf(splits[0].name) == "" {
		splits[0].name = ""
	}
	return splits, nil
}

// cocoSplit reads one file. The others annotate the same images for other tasks.
func (p *place) cocoSplit(name string, others []string) split {
	named := func(err error) error {
		if name == p.path {
			return err
		}
		return in(path.Base(name), err)
	}
	return split{read: func() (*reading, error) {
		r, err := p.readCOCO(name, others)
		return r, named(err)
	}, classes: func() ([]string, error) {
		f, err := p.store.open(p.ctx, name)
		if err != nil {
			return nil, named(err)
		}
		defer f.Close()
		categories, err := coco.ReadCategories(p.encoding.NewReader(bufio.NewReaderSize(f, 1<<20)))
		return categoryNames(categories), named(err)
	}}
}

func categoryNames(categories []coco.Category) (names []string) {
	for _, c := range categories {
		names = append(names, c.Name)
	}
	return names
}

func (o *opening) readCOCO(name string, others []string) (*reading, error) {
	instances, err := o.wantsInstances()
	if err != nil {
		return nil, err
	}
	f, err := o.open(o.ctx, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	d := newDigest()
	file, err := coco.Read(o.encoding.NewReader(bufio.NewReaderSize(io.TeeReader(f, d), 4<<20)), o.wantsOutlines())
	if err != nil {
		return nil, err
	}
	s, search := o.newSamples(), o.cocoSearch(name)
	s.description = Description{Classes: categoryNames(file.Categories), CategoryIDs: categoryIDs(file.Categories), Fingerprint: o.fingerprint(d.String())}
	found, err := o.locate(search, file.Names)
	if err == nil {
		s.images, err = found.paths(file.Names)
	}
	if err != nil {
		return nil, err
	}
	o.nameFiles(s)
	r := s.reading(func(a *account) {
		a.usePaths(s.images)
		a.useFiles(others...)
		if own := o.folder(parent(name)); search.root != own.path {
			for _, sub := range where(own.subfolders, func(sub string) bool { return len(own.withStem(sub)) > 0 }) {
				a.useAll(own.sub(sub)) // the pictures of panoptic_val2017.json
			}
		}
	})
	if splits := distinct(splitsOfFiles(search.root, s.images)); kindOf(path.Base(name)) == "" && len(splits) == 1 {
		r.split = splits[0]
	} else if kindOf(path.Base(name)) == "" && countKinds(splits) > 1 && o.format == "" {
		return nil, setting.Errorf("it lists images of the splits %q together: make a file for each, or take them all with %v", splits, formatOption("coco"))
	}
	c := &cocoObjects{request: o.request, images: slices.Clone(file.Images), instances: instances, pairs: flipPairsOf(file.Categories), categories: s.description.CategoryIDs}
	c.survey(&r.supply, file.Annotated)
	s.annotate = c.annotate
	if c.wantsBoxes() || c.wantsMask() {
		s.annotated = func(i int) raster.Size { return c.images[i].Size }
	}
	return r, nil
}

func (o *opening) cocoSearch(name string) search {
	root, title := under(o.rootOf(name)), stem(path.Base(name))
	var first []string
	for _, split := range []string{title[strings.LastIndex(title, "_")+1:], title} {
		if strings.Trim(split, ".") != "" {
			first = append(first, root+split, root+"images/"+split)
		}
	}
	first = append(first, root+"images", root+"data", root+"JPEGImages")
	return o.imageSearch(name, kindOf(title), first...)
}

// flipPairsOf returns the joints that a mirror swaps, if the categories that name theirs agree.
func flipPairsOf(categories []coco.Category) (pairs [][2]int) {
	for _, c := range categories {
		if own := c.FlipPairs(); pairs != nil && c.Keypoints != nil && !slices.Equal(own, pairs) {
			return nil
		} else if own != nil {
			pairs = own
		}
	}
	return pairs
}

// cocoObjects are the annotations of a file's images.
type cocoObjects struct {
	*request
	images              []coco.Image
	count               int // the most keypoints that an object has
	pairs               [][2]int
	categories          []int64 // their ids; nil unless those are numbers
	instances, outlined bool
	numbered            bool // every object's id is a number
}

// survey finds what the objects have.
func (c *cocoObjects) survey(s *supply, annotated bool) {
	c.numbered = true
	for _, m := range c.images {
		for _, o := range m.Objects {
			c.numbered = c.numbered && o.ID >= 0
			c.count, c.outlined = max(c.count, len(o.Keypoints)), c.outlined || len(o.Shape) > 0
		}
	}
	s.joints = c.count
	s.give(c.outlined && c.wantsMask(), "mask")
	s.give(annotated && c.wantsBoxes(), "boxes", "iscrowd", "area")
	s.give(annotated && c.wantsBoxes() && c.categories != nil, "category_id")
	s.give(annotated && c.wantsBoxes() && c.numbered, "annotation_id")
	s.give(c.outlined && c.wantsBoxMasks(), boxMasks)
	s.give(c.count > 0 && c.wantsBoxes(), "keypoints")
	s.give(slices.ContainsFunc(c.images, func(m coco.Image) bool { return m.ID.Text == "" }), "image_id")
}

func (c *cocoObjects) annotate(_ context.Context, i int, rec *Record) error {
	m := &c.images[i]
	if m.ID.Text == "" {
		setExtra(rec, "image_id", []int64{m.ID.Number})
	}
	if !c.wantsBoxes() && !c.wantsMask() {
		return nil
	}
	n := len(m.Objects)
	rec.AnnotatedSize, rec.BoxFormat, rec.FlipPairs = m.Size, augment.XYWH, c.pairs
	rec.Boxes, rec.BoxLabels, rec.Keypoints = make([][4]float32, n), make([]int32, n), make([][3]float32, n*c.count)
	crowds, areas, shapes := make([]bool, n), make([]float32, n), make([]coco.Shape, n)
	for k, o := range m.Objects {
		rec.Boxes[k], rec.BoxLabels[k], crowds[k], areas[k], shapes[k] = o.Box, o.Category, o.Crowd, o.Area, o.Shape
		for j, joint := range o.Keypoints {
			if joint[2] != 0 { // COCO gives a pixel's index, and its centre is half a pixel on
				joint[0], joint[1] = centreOf(joint[0], m.Size.W), centreOf(joint[1], m.Size.H)
			}
			rec.Keypoints[k*c.count+j] = joint
		}
	}
	setExtra(rec, "iscrowd", crowds)
	setExtra(rec, "area", areas)
	if c.categories != nil {
		setExtra(rec, "category_id", idsOf(m.Objects, func(o *coco.Object) int64 { return c.categories[o.Category] }))
	}
	if c.numbered {
		setExtra(rec, "annotation_id", idsOf(m.Objects, func(o *coco.Object) int64 { return o.ID }))
	}
	if c.outlined {
		c.draw(rec, outlines{size: m.Size, shapes: shapes, instances: c.instances})
	}
	return nil
}

func idsOf(objects []coco.Object, id func(*coco.Object) int64) []int64 {
	ids := make([]int64, len(objects))
	for i := range objects {
		ids[i] = id(&objects[i])
	}
	return ids
}

// centreOf moves a coordinate half a pixel on, but never out of an image that it was in.
func centreOf(index float32, side int) float32 {
	if index <= float32(side) && side > 0 {
		return min(index+0.5, float32(side))
	}
	return index + 0.5
}
