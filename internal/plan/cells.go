package plan

import (
	"image"
	"math"

	"github.com/fixpix/fixpix/raster"
)

// Cells says how one sample's image is cut into patches or tiles. The zero value leaves it whole.
type Cells struct {
	Grid   raster.Size // rows and columns
	GridID int         // which of the step's grids that is, from 1
	First  int         // the place of its first cell among all
	Total  int         // of the sample, with any thumbnail
}

// PadTo pads the image at its bottom and right, for the output's sake.
func (p *Plan) PadTo(size raster.Size, paint *Paint) {
	p.path, p.Change = "output.pad_to", ""
	p.Window(0, 0, size, paint)
}

// Content returns the part of what the stages leave of an image that is not padding. Padding that a
// stage moves out of its rectangle becomes part of the picture, as that stage's own fill is.
func Content(size raster.Size, stages []Stage) image.Rectangle {
	content := size.Bounds()
	for i := range stages {
		switch s := &stages[i]; {
		case s.Kind == WindowStage:
			content = content.Intersect(s.Area.Rect).Sub(s.Area.Rect.Min)
		case content == size.Bounds(), s.Kind == WarpStage, s.Kind == MixStage, s.Kind == FilterStage && s.Size != size:
			content = s.Size.Bounds()
		case s.Kind == OrientStage:
			content = inverse(s.Orientation).Unmap(content, s.Size)
		case s.Kind == ResizeStage:
			along := func(axis, v int) int { return int(math.Round((float64(v) - s.Back[axis][2]) / s.Back[axis][axis])) }
			content = image.Rect(along(0, content.Min.X), along(1, content.Min.Y), along(0, content.Max.X), along(1, content.Max.Y)).Intersect(s.Size.Bounds())
		}
		size = stages[i].Size
	}
	return content
}
