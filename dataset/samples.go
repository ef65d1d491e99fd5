package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/packed"
	"github.com/fixpix/fixpix/internal/format/picture"
)

// samples are image files, and the files that go with them. Every format that names its images gives these.
type samples struct {
	*store
	*request
	images  *packed.Paths
	labels  []int32                  // nil for none
	masks   *packed.Paths            // nil for none; "" where a sample has none
	further map[string]*packed.Paths // likewise
	texts   map[string]*packed.Paths // the files of text extras, likewise
	cells   map[string][]string      // of the columns that a [Choice] goes by

	objectMasks *packed.Paths // like masks, but they give each box its own

	// annotate adds what the format knows of a sample, whose files have been read.
	annotate  func(ctx context.Context, i int, rec *Record) error
	annotated annotatedSizes

	description Description
}

func (o *opening) newSamples() *samples {
	return &samples{store: o.store, request: o.request, images: new(packed.Paths), further: map[string]*packed.Paths{}, texts: map[string]*packed.Paths{}}
}

func (s *samples) Len() int              { return s.images.Len() }
func (s *samples) Describe() Description { return s.description }

func (s *samples) Read(ctx context.Context, i int, rec *Record) (err error) {
	rec.Name = s.images.At(i)
	if rec.Encoded, err = s.appendPicture(ctx, rec.Encoded, rec.Name); err != nil {
		return err
	}
	if s.labels != nil {
		rec.Label = labelOf(s.labels[i])
	}
	if s.masks != nil && s.wantsMask() {
		if name := s.masks.At(i); name == "" && s.needsMask() {
			return errors.New("no mask has its name")
		} else if name != "" {
			if rec.EncodedMask, err = s.appendCompanion(ctx, rec.EncodedMask, "mask", name); err != nil {
				return err
			}
		}
	}
	for target, names := range s.further {
		if name := names.At(i); name != "" {
			data, err := s.appendCompanion(ctx, nil, target, name)
			if err != nil {
				return err
			}
			setEncodedImage(rec, target, data)
		}
	}
	if err := s.readTextFiles(ctx, i, rec); err != nil || s.annotate == nil {
		return err
	}
	if err := s.annotate(ctx, i, rec); err != nil || s.objectMasks == nil {
		return err
	}
	return s.readBoxMasks(ctx, rec, s.objectMasks.At(i))
}

func (s *samples) appendPicture(ctx context.Context, buf []byte, name string) ([]byte, error) {
	buf, err := s.appendFile(ctx, buf, name)
	if format := picture.Undecoded(name); err == nil && format != "" && (!isPicture(buf) || format == "camera raw") {
		err = fmt.Errorf("%w: %s files are not decoded: convert it to PNG or JPEG", decode.ErrUnsupported, format)
	}
	return buf, err
}

func (s *samples) appendCompanion(ctx context.Context, buf []byte, role, name string) ([]byte, error) {
	buf, err := s.appendPicture(ctx, buf, name)
	if err == nil && len(buf) == 0 {
		err = errors.New("the file is empty")
	}
	if err != nil {
		return buf, fmt.Errorf("its %s %s: %w", role, name, err)
	}
	return buf, nil
}

// reading returns the reading of s, whose other files are explained by use.
func (s *samples) reading(use func(*account)) *reading {
	r := &reading{sources: []Source{s}}
	r.give(slices.ContainsFunc(s.labels, func(label int32) bool { return label != noCell }), "labels")
	r.give(s.masks != nil && s.wantsMask(), "mask")
	r.give(true, slices.Sorted(maps.Keys(s.further))...)
	r.use = use
	return r
}

// files returns the paths of all that s reads.
func (s *samples) files() []*packed.Paths {
	lists := []*packed.Paths{s.images}
	if s.masks != nil {
		lists = append(lists, s.masks)
	}
	for _, name := range slices.Sorted(maps.Keys(s.further)) {
		lists = append(lists, s.further[name])
	}
	return lists
}

// nameFiles sets the description's digest of the files that an image's name or a list led to. Only a
// folder that the caller gave is listed to see which are there.
func (o *opening) nameFiles(s *samples) {
	d := newDigest()
	for _, paths := range s.files() {
		paths.DigestBases(d)
	}
	for i := 0; o.images != "" && i < s.Len(); i++ {
		if name := s.images.At(i); o.beside(name).withStem(stem(path.Base(name))) == nil {
			d.add(path.Base(name))
		}
	}
	s.description.FileNames = d.String()
}

// fingerprintImages sets the fingerprint of samples that are paired with their annotations by name.
func (o *opening) fingerprintImages(s *samples, root string) {
	d := newDigest()
	s.images.Digest(d, under(root))
	s.description.Fingerprint = o.fingerprint(d.String())
	o.nameFiles(s)
}
