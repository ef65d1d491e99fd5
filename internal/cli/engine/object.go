//go:build unix

package engine

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/job"
	"github.com/fixpix/fixpix/internal/opener/imagesize"
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/loader"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// needs is what a recipe takes of each sample, which tells the client what to send.
type needs struct {
	Channels   int      `json:"channels"`
	Mask       bool     `json:"mask"`
	MaskColors bool     `json:"mask_colors"`
	Boxes      bool     `json:"boxes"`
	BoxExtras  []string `json:"box_extras"`
	BoxMasks   bool     `json:"box_masks"`
	Crowds     bool     `json:"crowds"` // the extra iscrowd, if there is one
	Keypoints  bool     `json:"keypoints"`
	Images     []string `json:"images"`
}

func describeNeeds(o *opening) (*reply, error) {
	opts := job.Defaults()
	r, err := o.read(opts.Table())
	if err != nil {
		return nil, err
	}
	built, err := opts.Recipe.Build(r)
	if err != nil {
		return nil, err
	}
	targets := built.Needs(r.Targets).Targets
	perBox := opts.Source.Dataset.PerBox
	n := &needs{Channels: channelsOf(r), Mask: targets.Mask != nil, Boxes: targets.Boxes != nil, Keypoints: targets.Keypoints != nil}
	n.MaskColors = n.Mask && len(targets.Mask.Colors) > 0
	if n.Boxes = n.Boxes || perBox; targets.Boxes != nil {
		n.BoxMasks = targets.Boxes.MaskSize > 0
		for _, e := range targets.Boxes.Extras {
			n.BoxExtras = append(n.BoxExtras, e.Name)
		}
	}
	for _, image := range targets.Images {
		n.Images = append(n.Images, image.Name)
	}
	n.Crowds = perBox
	rep := describe(r, nil)
	rep.Needs = n
	return rep, nil
}

// An object is a [dataset.Source] that lives in the client.
type object struct {
	Kind        string   `json:"kind"` // its type's name
	Length      int      `json:"length"`
	Classes     []string `json:"classes"`
	Targets     []string `json:"targets"`
	Fingerprint string   `json:"fingerprint"`
	Versioned   bool     `json:"versioned"` // the fingerprint covers the images

	Listed dataset.Catalog `json:"catalog"` // empty unless an option chooses by it

	Boxes objectBoxes `json:"boxes"`

	reads  *reads
	recipe *recipe.Recipe
}

// open is [job.Options.Open] for an object.
func (o *object) open(ctx context.Context, opts *job.Options, r *recipe.Recipe, skipped func(*augment.SampleError)) (*loader.Loader, *dataset.Set, error) {
	o.recipe = r
	if err := o.Boxes.settle(r.Targets.Boxes); err != nil {
		return nil, nil, err
	}
	l, source, err := opts.OpenWith(r, func(reading dataset.Options) (*dataset.Set, error) { return reading.Adopt(ctx, o) }, skipped)
	if err == nil && !mixes(r, l.Specs()) { // a worker stands idle while a partner is read
		o.reads.linger.Store(int64(usualLinger))
	}
	return l, source, err
}

// Len implements [dataset.Source].
func (o *object) Len() int { return o.Length }

// Describe implements [dataset.Describer].
func (o *object) Describe() dataset.Description {
	return dataset.Description{Format: "a Python " + o.Kind, Targets: o.Targets, Classes: o.Classes, Fingerprint: o.Fingerprint}
}

// Catalog implements [dataset.Cataloger].
func (o *object) Catalog(context.Context, []string) (dataset.Catalog, error) { return o.Listed, nil }

// Read implements [dataset.Source]. The files that an item names are read here, and so in parallel.
func (o *object) Read(ctx context.Context, i int, rec *dataset.Record) error {
	files, err := o.fetch(ctx, i, rec)
	if err == nil {
		err = o.Boxes.describe(rec)
	}
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := f.read(ctx, rec, o.recipe.Decode); err != nil {
			return err
		}
	}
	return nil
}

// fetch has the client fill in rec. It returns the files that are still to be read.
func (o *object) fetch(ctx context.Context, i int, rec *dataset.Record) (files []namedFile, err error) {
	err = o.reads.await(ctx, i, func(it *item, memory []byte) (err error) {
		files, err = o.copy(rec, it, memory)
		return err
	})
	return files, err
}

// ImageSize implements [dataset.Sizer].
func (o *object) ImageSize(ctx context.Context, i int, stored bool) (raster.Size, error) {
	var rec dataset.Record
	files, err := o.fetch(ctx, i, &rec)
	if err != nil {
		return raster.Size{}, err
	}
	switch k := slices.IndexFunc(files, func(f namedFile) bool { return f.Role == "image" }); {
	case k < 0:
		return imagesize.OfSample(&rec, stored)
	case storage.IsAddress(files[k].path): // which Read refuses
		return raster.Size{}, nil
	default:
		return imagesize.OfFile(ctx, storage.Host{}, files[k].path, stored)
	}
}

// ImageVersion implements [dataset.Versioner].
func (o *object) ImageVersion(context.Context, int) string {
	if !o.Versioned {
		return ""
	}
	return o.Fingerprint
}

// An item is an object's sample, or why it gave none.
type item struct {
	sample
	Bad    string `json:"bad"`    // what is wrong with the sample
	Raised string `json:"raised"` // the object's own exception
}

// A raisedError stands for an exception that the client has kept, to raise it where the batch is asked for.
type raisedError struct {
	index int
	text  string
}

func (e *raisedError) Error() string { return e.text }

// copy fills rec with an item, and keeps nothing of memory. It returns the files that are still to be read.
func (o *object) copy(rec *dataset.Record, it *item, memory []byte) (files []namedFile, err error) {
	switch it.fillFields(rec); {
	case it.Raised != "":
		return nil, storage.Fault(&raisedError{it.Index, it.Raised})
	case it.Bad != "":
		return nil, &raisedError{it.Index, it.Bad}
	}
	for i := range it.Parts {
		p := &it.Parts[i]
		data, err := p.in(memory)
		switch {
		case err != nil:
			return nil, storage.Fault(err)
		case p.DType == "path":
			files = append(files, namedFile{*p, string(data)})
		case p.Role == "labels":
			err = o.setLabels(rec, slices.Clone(slice.Cast[int32](data)))
		case p.DType == "bgr":
			rec.Image, err = p.toRGB(data)
		default:
			err = p.fill(rec, append(p.bufferIn(rec), data...))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.title(), err)
		}
	}
	return files, nil
}

func (o *object) setLabels(rec *dataset.Record, labels []int32) error {
	for _, e := range o.recipe.Targets.Extras {
		if e.Name == "multi_hot" && len(e.Shape) == 1 {
			dataset.SetLabels(rec, labels, e.Shape[0])
			return nil
		}
	}
	return errors.New("several need the extra multi_hot, whose shape is the number of classes")
}

// toRGB returns a copy of BGR pixels, as a cache can keep it.
func (p *part) toRGB(data []byte) (raster.Source, error) {
	frame, err := p.pixels(data)
	if err != nil {
		return nil, err
	}
	rgb, err := raster.New(raster.Size{H: p.Shape[0], W: p.Shape[1]}, 3, raster.Uint8)
	if err != nil {
		return nil, err
	}
	return rgb, frame.Read(rgb, image.Point{})
}

// bufferIn returns the record's own buffer for a part, or nil if it has none.
func (p *part) bufferIn(rec *dataset.Record) []byte {
	switch {
	case p.DType == "file" && p.Role == "image":
		return rec.Encoded
	case p.DType == "file" && p.Role == "mask":
		return rec.EncodedMask
	}
	return nil
}

// A namedFile is a part that was given by its path.
type namedFile struct {
	part
	path string
}

func (f *namedFile) read(ctx context.Context, rec *dataset.Record, opts decode.Options) error {
	if storage.IsAddress(f.path) { // data does not choose what the engine connects to
		rec.Name = storage.Redact(f.path)
		return storage.Fault(errors.New("an item's path cannot be an address: have the object fetch the file's bytes"))
	}
	if f.DType = "file"; f.Role == "image" {
		rec.Name = f.path
	}
	data, err := appendFile(ctx, f.bufferIn(rec), f.path, opts)
	switch {
	case err == nil:
		return f.fill(rec, data)
	case f.Role == "image":
		return err
	}
	return fmt.Errorf("%s: %s: %w", f.title(), f.path, err)
}

func appendFile(ctx context.Context, buf []byte, path string, opts decode.Options) ([]byte, error) {
	file, err := storage.Host{}.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return decode.AppendFile(buf, file, opts)
}
