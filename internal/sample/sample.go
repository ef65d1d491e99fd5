// Package sample defines a sample, once: the named, typed fields that a source gives and a pipeline takes.
// Users know its types by their names in package augment.
package sample

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/raster"
)

// A Sample is an image, and what belongs to it. A pipeline keeps none of it, and ignores targets that
// it does not declare. Targets are in the upright image's coordinates.
//
// Pictures come as pixels or as files. A loader decodes the files; Pipeline.Apply takes only pixels,
// or a *decode.Decoder in their place.
type Sample struct {
	// Image is a *raster.Image, the result of raster.FromImage, a *decode.Decoder or a
	// source of your own, whose panic fails just this sample.
	Image   raster.Source
	Encoded []byte // an image file, unless there is an Image

	Name  string   // for errors, and for the array "name"
	Label Arg[int] // the class, as in Const(7); -1 in the batch if unset
	Args  Args     // run-time arguments

	// ArgShapes has the shapes of those that were arrays. One whose rows are not the argument's values is an error.
	ArgShapes map[string][]int

	// OneBox says that the sample stands for one box of its image, which Args has under [BoxArg], as a Rect in
	// the image's pixels. A pipeline that would misread that box, or show no sign of it, refuses the sample.
	OneBox bool

	// AnnotatedSize, unless zero, is the size that the targets were made for. An image of
	// another size is an error.
	AnnotatedSize raster.Size

	Mask        raster.Source // one upright channel of Uint8, Uint16 or Int32 ids; RGB for MaskTarget.Colors
	EncodedMask []byte        // a file, unless there is a Mask

	// Instances, unless 0, says that the mask's ids from 1 to that are objects: the Boxes, in order.
	// In the batch an object's id is then its box's slot plus 1, and no two in a mosaic share one.
	Instances int

	Images        map[string]raster.Source // by the names in Targets.Images
	EncodedImages map[string][]byte

	Boxes     [][4]float32
	BoxLabels []int32      // one for each box, or none
	Keypoints [][3]float32 // x, y and visibility: each box's in turn
	BoxMasks  []BoxMask    // one for each box; if there are none, Instances gives them
	FlipPairs [][2]int     // the joints that a mirror swaps, unless the pipeline says

	// BoxFormat, if set, and BoxesNormalized describe Boxes and Keypoints in place of the
	// pipeline's InputFormat and InputNormalized. BoxesNormalized counts without it too, if true.
	BoxFormat       BoxFormat
	BoxesNormalized bool

	// Extras holds the declared extras by name, those of boxes one box after another. Numbers are a
	// slice of an array's element type, of int or of float64, whose values fit the declared type.
	// Text is a string, or a slice of them.
	Extras map[string]any

	// Partners gives other samples to MixUp, CutMix and Mosaic. A loader sets it.
	Partners Partners
}

// BoxArg is the run-time argument of a sample that stands for one box.
const BoxArg = "box"

// Reset empties s, and keeps the memory of Encoded and EncodedMask.
func (s *Sample) Reset() {
	*s = Sample{Encoded: s.Encoded[:0], EncodedMask: s.EncodedMask[:0]}
}

// Partners is the data set that a sample belongs to.
type Partners interface {
	Len() int

	// Partner returns the sample at an index. Apply has finished with every earlier sample's
	// pixels and targets, the first one's too, so their memory and decoder may be reused. If the
	// sample is bad, another index is drawn. An error of your own, here or from the sample's Image,
	// counts as that only if it wraps ErrBadSample. Any other fails the row, since it might not come again.
	Partner(index int) (Sample, error)
}

// A PartnerIndexer is [Partners] that draw from only some of a data set, or from some samples more than others.
type PartnerIndexer interface {
	// PartnerIndex returns the index that a number below Len stands for.
	PartnerIndex(drawn int) int
}

// An Error says why a sample gave no row.
type Error struct {
	Name  string // the sample's, if it has one
	Index int    // its key's; -1 for a request to a server, which has no key
	Err   error

	unkeyed bool
}

// Unkeyed returns the error of a sample whose index is 0 only because the caller had no use for a key.
func Unkeyed(name string, err error) *Error { return &Error{Name: name, Err: err, unkeyed: true} }

// AtIndex gives a sample's error an index. It returns any other as it is.
func AtIndex(index int, err error) error {
	if fault := (*Error)(nil); errors.As(err, &fault) {
		return &Error{Name: fault.Name, Index: index, Err: fault.Err}
	}
	return err
}

func (e *Error) Error() string {
	switch {
	case e.Index < 0 || e.unkeyed:
		return fmt.Sprintf("%s: %v", cmp.Or(e.Name, "the sample"), e.Err)
	case e.Name == "":
		return fmt.Sprintf("sample %d: %v", e.Index, e.Err)
	}
	return fmt.Sprintf("sample %d (%s): %v", e.Index, e.Name, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// InField names the field or the step that a failure, if there was one, belongs to.
func InField(field string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", field, err)
}
