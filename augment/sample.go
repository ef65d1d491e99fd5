package augment

import (
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// A Sample is an image, and the named, typed fields that belong to it:
//
//	Image        raster.Source: a *raster.Image, raster.FromImage's result, a *decode.Decoder or your own
//	Encoded      []byte: an image file, which a loader or a batcher decodes; likewise EncodedMask and EncodedImages
//	Name         string, for errors and for the array "name"
//	Label        Arg[int]: the class
//	Args         run-time arguments, with ArgShapes
//	Mask         raster.Source of ids, with Instances
//	Images       further images, by name
//	Boxes        [][4]float32, with BoxLabels, BoxMasks, Keypoints, FlipPairs, BoxFormat and BoxesNormalized
//	Extras       numbers and text, by name
//	Partners     the data set, for steps that mix
//
// AnnotatedSize, if set, is the size that the targets were made for, and the image must have it.
// OneBox marks a sample that a data set has made of one box.
//
// It is the type of a data set's records too. [sample.Sample] describes each field.
type Sample = sample.Sample

// Partners gives other samples to [MixUp], [CutMix] and [Mosaic]: see [sample.Partners].
type Partners = sample.Partners

// A BoxMask says which pixels are a box's object: its Pixels, which are one channel of uint8 of the upright
// image's size and 0 outside the object, or else its Outline. The zero value is for an object that has no mask.
type BoxMask = sample.BoxMask

// An Outline is an object's pixels as runs, as data sets give their polygons: see [sample.Outline].
type Outline = sample.Outline

// An Arg is an argument that is unset, a constant, or taken from each sample at run
// time. The zero value is unset, so a constant of zero is never mistaken for a default.
type Arg[T ArgType] = sample.Arg[T]

// ArgType lists the types that an [Arg] can hold: bool, int, float64, raster.Size, [Point], [Range], [Rect],
// and for [Warp] points and matrices.
type ArgType = sample.ArgType

// Const returns the argument that is always v.
func Const[T ArgType](v T) Arg[T] { return sample.Const(v) }

// Var returns the argument that each sample gives, under this name in its [Args].
func Var[T ArgType](name string) Arg[T] { return sample.Var[T](name) }

// HW returns a constant size.
func HW(height, width int) Arg[raster.Size] { return Const(raster.Size{H: height, W: width}) }

// Between returns a constant range.
func Between(lo, hi float64) Arg[Range] { return Const(Range{Lo: lo, Hi: hi}) }

// Args holds a sample's run-time arguments by name. Its methods WithRect, WithPoint, WithSize, WithRange,
// WithMatrix and WithNumber each set one, and return the map:
//
//	Sample{Image: photo, Args: Args{}.WithRect("box", found)}
type Args = sample.Args

// A Point is a position in pixels: Y and X.
type Point = sample.Point

// A Range is the numbers from Lo to Hi.
type Range = sample.Range

// A Rect is a part of an image, in pixels, by its edges: Top, Left, Bottom and Right.
type Rect = sample.Rect

// A BoxFormat says what a box's four numbers are.
type BoxFormat = sample.BoxFormat

// The box formats. XYXY is the default.
const (
	XYXY   BoxFormat = "xyxy"   // left, top, right, bottom
	XYWH   BoxFormat = "xywh"   // left, top, width, height
	CXCYWH BoxFormat = "cxcywh" // the centre's x and y, width, height
	YXYX   BoxFormat = "yxyx"   // top, left, bottom, right
)
