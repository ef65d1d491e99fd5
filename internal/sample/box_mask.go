package sample

import "github.com/fixpix/fixpix/raster"

// A BoxMask says which pixels of the upright image are a box's object. The zero value is for an object
// that has no mask.
type BoxMask struct {
	Pixels  *raster.Image // one channel of Uint8, of the image's size: 0 outside the object
	Outline Outline       // unless there are Pixels
}

// An Outline is an object's pixels in a form that is smaller than a bitmap. It never changes.
type Outline interface {
	// AppendRuns appends the start and the end of each run of the object's pixels, in an image of the
	// given size. As in COCO, pixels are counted down one column after another. Runs may overlap.
	AppendRuns(runs []int64, size raster.Size) ([]int64, error)
}
