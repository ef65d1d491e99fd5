package render

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/raster"
)

// A Fact is something that a model wants to know of an image's geometry.
type Fact string

// The facts. Package augment describes them.
const (
	SourceSize  Fact = "source_size"
	ContentSize Fact = "size"
	Grid        Fact = "grid"
	GridTHW     Fact = "grid_thw"
	GridID      Fact = "grid_id"
	Count       Fact = "count"
	Tokens      Fact = "tokens"
	Zero        Fact = "zero"
	Valid       Fact = "valid"
	Positions   Fact = "positions"
	PositionsXY Fact = "positions_xy"
	PixelMask   Fact = "pixel_mask"
)

// A FactColumn is the place of a fact.
type FactColumn struct {
	Fact   Fact
	Column batch.Column
	DType  raster.DType
}

// storeFacts writes those of an output, whose image has been through stages.
func storeFacts(row *batch.Row, out *Output, what *planned, source raster.Size, stages []plan.Stage) {
	if len(out.Facts) == 0 {
		return
	}
	e := what.extent(out)
	for _, f := range out.Facts {
		var content image.Rectangle
		if f.Fact == ContentSize || f.Fact == PixelMask {
			content = plan.Content(source, stages)
		}
		row.Blank(f.Column)
		switch to := (numbers{row.Bytes(f.Column), f.DType}); f.Fact {
		case SourceSize:
			to.set(0, source.H, source.W)
		case ContentSize:
			to.set(0, content.Dy(), content.Dx())
		case Grid:
			to.set(0, e.Grid.H, e.Grid.W)
		case GridTHW:
			to.set(0, 1, e.Grid.H, e.Grid.W)
		case GridID:
			to.set(0, what.cells.GridID)
		case Count:
			to.set(0, e.Cells)
		case Tokens:
			to.set(0, e.Tokens)
		case Valid:
			to.setOnes(0, e.Cells)
		case Positions, PositionsXY:
			to.setPositions(out.Cut, &what.cells, f.Fact == PositionsXY)
		case PixelMask:
			to.setMask(out, what, content)
		case Zero:
		}
	}
}

// numbers are an array's elements, which can be set whatever their type.
type numbers struct {
	data  []byte
	dtype raster.DType
}

// set sets the elements from i on.
func (n numbers) set(i int, values ...int) {
	for k, v := range values {
		switch to := n.data[(i+k)*n.dtype.Size():]; n.dtype {
		case raster.Int64:
			binary.NativeEndian.PutUint64(to, uint64(v))
		case raster.Int32:
			binary.NativeEndian.PutUint32(to, uint32(v))
		case raster.Float32:
			binary.NativeEndian.PutUint32(to, math.Float32bits(float32(v)))
		default:
			to[0] = byte(v)
		}
	}
}

func (n numbers) setOnes(i, count int) {
	size := n.dtype.Size()
	n.set(i, 1)
	run := n.data[i*size:][:count*size]
	batch.Fill(run, run[:size])
}

func (n numbers) setPositions(cut *Cut, cells *plan.Cells, xFirst bool) {
	for y := range cells.Grid.H {
		for x := range cells.Grid.W {
			if i := 2 * (cells.First + cut.Index(y, x, cells.Grid.W)); xFirst {
				n.set(i, x, y)
			} else {
				n.set(i, y, x)
			}
		}
	}
}

func (n numbers) setMask(out *Output, what *planned, content image.Rectangle) {
	if out.Cut == nil {
		n.setRect(0, max(out.Capacity.Size.W, what.size.W), content)
		return
	}
	cells, cell := &what.cells, out.Cut.Size
	area := cell.H * cell.W
	for y := range cells.Grid.H {
		for x := range cells.Grid.W {
			inside := content.Sub(image.Pt(x*cell.W, y*cell.H)).Intersect(cell.Bounds())
			n.setRect((cells.First+out.Cut.Index(y, x, cells.Grid.W))*area, cell.W, inside)
		}
	}
	switch count := cells.Grid.H * cells.Grid.W; { // a thumbnail
	case cells.First > 0:
		n.setOnes(0, area)
	case cells.Total > count:
		n.setOnes(count*area, area)
	}
}

// setRect sets a rectangle to ones, in an image that starts at element i.
func (n numbers) setRect(i, width int, r image.Rectangle) {
	if r.Empty() {
		return
	}
	size, first := n.dtype.Size(), i+r.Min.Y*width+r.Min.X
	n.setOnes(first, r.Dx())
	for y := 1; y < r.Dy(); y++ {
		copy(n.data[(first+y*width)*size:], n.data[first*size:][:r.Dx()*size])
	}
}
