// Package opener turns a data set's records into the samples that a pipeline takes.
package opener

import (
	"iter"
	"time"

	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/decode"
	"github.com/fixpix/fixpix/internal/base/clock"
	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
	"github.com/fixpix/fixpix/recipe"
)

// An Opener makes a sample of one record at a time. It reads only the headers of images,
// so that the pipeline can ask for just the region it needs.
type Opener struct {
	files  []File // for the main image, and then each further one
	none   []Shortcut
	images map[string]raster.Source
	target *augment.MaskTarget // nil if no mask is declared
	masks  sample.MaskReader

	boxMasks bool // are declared, and so a mask of instances may be needed

	Decoding time.Duration // added to by everything that decodes
}

// New returns an opener of the images and targets that a recipe declares.
func New(r *recipe.Recipe) *Opener {
	o := &Opener{files: make([]File, 1+len(r.Targets.Images)), images: map[string]raster.Source{}, target: r.Targets.Mask}
	o.boxMasks = r.Targets.Boxes != nil && r.Targets.Boxes.MaskSize > 0
	for i := range o.files {
		f := &o.files[i]
		f.Options, f.Number, f.decoding = r.Decode, i, &o.Decoding
		if i > 0 {
			f.Name = r.Targets.Images[i-1].Name
		}
	}
	o.none = o.NoShortcuts()
	return o
}

// Main returns the file of the main image, which is not open if the record has pixels.
func (o *Opener) Main() *File { return &o.files[0] }

// NoShortcuts returns an empty shortcut for each [File.Number].
func (o *Opener) NoShortcuts() []Shortcut { return make([]Shortcut, len(o.files)) }

// Open returns a sample that is good until the next call. shortcuts may be nil. The sample's Mask
// is nil, or a *raster.Image.
func (o *Opener) Open(rec *augment.Sample, shortcuts []Shortcut) (s augment.Sample, err error) {
	if shortcuts == nil {
		shortcuts = o.none
	}
	s = *rec
	s.Images = o.images
	if rec.Image == nil {
		s.Image = o.Main().Open(rec.Encoded, shortcuts[0])
	} else {
		o.Main().rest()
	}
	for i := 1; i < len(o.files); i++ {
		f := &o.files[i]
		o.images[f.Name] = rec.Images[f.Name]
		if data, ok := rec.EncodedImages[f.Name]; (ok || shortcuts[i].Packed != nil) && o.images[f.Name] == nil {
			o.images[f.Name] = f.Open(data, shortcuts[i])
		} else {
			f.rest()
		}
	}
	s.Mask = nil
	if o.target == nil && (!o.boxMasks || rec.Instances == 0 || len(rec.BoxMasks) > 0) {
		return s, nil
	}
	mask, err := o.openMask(rec, s.Image)
	if mask != nil {
		s.Mask = mask
	}
	return s, sample.InField("mask", err)
}

// openMask returns a record's ids, or nil if it has none.
func (o *Opener) openMask(rec *augment.Sample, main raster.Source) (*raster.Image, error) {
	if raw, ok := rec.Mask.(*raster.Image); ok || rec.Mask == nil && len(rec.EncodedMask) == 0 {
		o.masks.Release()
		return raw, nil
	}
	defer timeInto(&o.Decoding, clock.Now())
	if rec.Mask == nil {
		o.masks.Release()
		return o.decodeMask(rec.EncodedMask)
	}
	info, err := render.InfoOf(main, (*raster.ReadOptions)(&o.Main().Options))
	if err != nil {
		return nil, nil //nolint:nilerr // the pipeline reports it, as the image's
	}
	return o.masks.Read(rec.Mask, info.Orientation.Apply(info.Size))
}

// decodeMask returns what the pipeline makes ids of.
func (o *Opener) decodeMask(file []byte) (*raster.Image, error) {
	opts := o.Main().Options
	if o.target == nil {
		return decode.Mask(file, opts)
	}
	if _, set := o.target.Threshold.Constant(); set {
		return decode.MaskLevels(file, opts)
	}
	if len(o.target.Colors) > 0 {
		opts.Background = nil
		return decode.Image(file, 3, opts)
	}
	return decode.Mask(file, opts)
}

// Files yields the open sample's files.
func (o *Opener) Files() iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for i := range o.files {
			if o.files[i].inUse && !yield(&o.files[i]) {
				return
			}
		}
	}
}
