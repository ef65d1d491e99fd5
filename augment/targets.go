package augment

import "github.com/fixpix/fixpix/raster"

// Targets declares what travels with each image. One draw moves them all.
type Targets struct {
	Mask      *MaskTarget
	Boxes     *BoxTarget
	Keypoints *KeypointTarget // needs Boxes
	Images    []ImageTarget
	Extras    []Extra
}

// A MaskTarget adds the array mask, [N,H,W]. A mask is always sampled at the nearest
// pixel, and reflects or wraps with the image.
type MaskTarget struct {
	DType raster.DType // Uint8 (the default), Uint16 or Int32
	Fill  Arg[int]     // a constant, for padding and constant fills; 255 if unset
	Remap map[int]int  // replaces the sample's ids, after either of the next two has given them

	// Threshold, a constant, makes values from there up 1 and the rest 0. It suits masks of
	// 0 and 255, and those that were saved as JPEG or only in alpha.
	Threshold Arg[int]

	// Colors gives the ids of a mask that is painted in RGB. Any other colour is an error.
	Colors []MaskColor
}

// A MaskColor is a colour and the id that it stands for.
type MaskColor struct {
	RGB [3]uint8
	ID  Arg[int] // a constant
}

// A BoxTarget adds the arrays boxes, float32 [N,Max,4]; box_labels, int32 [N,Max];
// box_valid, bool [N,Max]; and boxes_lost, int32 [N].
//
// Boxes are clipped at every step, and empty ones dropped. Survivors come first, in the
// sample's order. Past Max the largest are kept, and boxes_lost counts the others. Spare
// slots are zeros, with the label -1.
type BoxTarget struct {
	Max           int
	MinVisibility float64 // drop a box that keeps less than this share of its area

	// Training drops a box with a side of under MinSide pixels, and one that is over MaxAspect times
	// as long as it is thick, unless that is 0. Evaluation needs every object, and keeps them.
	MinSide, MaxAspect float64

	Format          BoxFormat // of the batch
	Normalized      bool      // from 0 to 1 across the image, and not in pixels; keypoints too
	InputFormat     BoxFormat // of samples that do not say
	InputNormalized bool

	// MaskSize, unless 0, adds the arrays box_masks, uint8 [N,Max,MaskSize,MaskSize], and box_mask_valid,
	// bool [N,Max]. A mask spans its box as that is in the batch, and is 1 on the object.
	MaskSize int

	Extras []Extra // of each box: [N,Max,...]
}

// A KeypointTarget adds the array keypoints, float32 [N,Max,Count,3]: x, y and visibility.
// Keypoints follow their box. One that is not visible, or leaves the image, is all zeros.
type KeypointTarget struct {
	Count int

	// FlipPairs are the joints that a mirror swaps. If it is nil they are the sample's, and
	// steps that mirror refuse a sample without any. An empty list says that there are none.
	FlipPairs [][2]int
}

// An ImageTarget adds a further image, of the same size, that shares the geometry.
type ImageTarget struct {
	Name string

	// Scale gives it Rescale, Normalize, Standardize and ToBGR too, and Color every step. With either it is read
	// and stored as the main image is, and the fields below must be unset.
	Scale, Color bool

	Channels Arg[int]     // a constant; the main image's if unset
	DType    raster.DType // Uint8 (the default) or Float32
	Values   ValueScale   // as in [Input], as is the next
	Alpha    Arg[bool]
	Value    []float64 // of padding and constant fills
}
