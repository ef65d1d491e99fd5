package augment

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fixpix/fixpix/internal/render"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/raster"
)

// An OutputArray is one of a model's inputs, by the model's own name.
type OutputArray struct {
	Name  string
	From  Fact
	DType raster.DType // Bool, Uint8, Int32, Int64 or Float32; by default Bool for a mask, and otherwise Int32
}

// A Fact is what an [OutputArray] holds for each sample.
type Fact string

// The facts.
const (
	FromImage       Fact = "image"        // the image, which keeps its own name in a batch
	FromSourceSize  Fact = "source_size"  // the upright source's height and width
	FromSize        Fact = "size"         // those of the image without its padding
	FromPixelMask   Fact = "pixel_mask"   // for each pixel, whether it is no padding
	FromGrid        Fact = "grid"         // the rows and columns of patches or tiles
	FromGridTHW     Fact = "grid_thw"     // 1 for the frames, and then those
	FromGridID      Fact = "grid_id"      // the grid's place among a [Tile] step's, from 1
	FromCount       Fact = "count"        // the patches, or the tiles and their thumbnail
	FromTokens      Fact = "tokens"       // see [Extent]
	FromValid       Fact = "valid"        // for each patch, tile or crop, whether it is no padding
	FromPositions   Fact = "positions"    // its row and column; -1 for padding and a thumbnail
	FromPositionsXY Fact = "positions_xy" // its column and row
	FromZero        Fact = "zero"
)

// A Join says how a processor makes one array of several images' when their extents vary. Loaders
// and batchers always stack.
type Join string

// The ways. JoinStack is the default.
const (
	JoinStack       Join = "stack"       // pad to the smallest budget that holds them; without one they must be alike
	JoinLargest     Join = "largest"     // pad to the largest of them
	JoinConcatenate Join = "concatenate" // put all their patches or tiles along the first axis
)

// addFacts adds the arrays that tell of an output's geometry.
func (b *builder) addFacts(at place, a axes) (facts []render.FactColumn) {
	config := &b.config.Output
	if c := b.cut; c != nil {
		for _, from := range []Fact{FromValid, FromGrid, FromPositions} {
			facts = append(facts, b.addFact(at, a, OutputArray{Name: c.prefix + "_" + string(from), From: from}))
		}
	}
	if b.crops != nil {
		facts = append(facts, b.addFact(at, a, OutputArray{Name: "crop_valid", From: FromValid}))
	}
	b.path = "output"
	if choose(b, "join", config.Join, JoinStack, JoinLargest, JoinConcatenate) == JoinConcatenate && b.cut == nil && b.crops == nil {
		b.failf("join", "concatenate needs a step that makes patches, tiles or crops")
	}
	if len(b.config.Branches) > 0 && (len(config.Arrays) > 0 || cmp.Or(config.Join, JoinStack) != JoinStack) {
		b.failf("", "arrays and join do not go with branches")
	}
	for i, array := range config.Arrays {
		b.path = fmt.Sprintf("output.arrays[%d]", i)
		if array.Name != "image" || array.From != FromImage {
			b.checkName("name", array.Name)
		}
		if array.From == FromImage && slices.ContainsFunc(config.Arrays[:i], func(a OutputArray) bool { return a.From == FromImage }) {
			b.failf("from", "another array is the image")
		}
		if array.From != FromImage {
			facts = append(facts, b.addFact(at, a, array))
		} else if array.DType != 0 {
			b.failf("dtype", "is output.dtype, for the image")
		}
	}
	return facts
}

func (b *builder) addFact(at place, a axes, array OutputArray) render.FactColumn {
	if array.From == "" {
		b.failf("from", "is required")
	}
	from := choose(b, "from", array.From, FromImage, FromSourceSize, FromSize, FromPixelMask, FromGrid, FromGridTHW, FromGridID,
		FromCount, FromTokens, FromValid, FromPositions, FromPositionsXY, FromZero)
	dtype, padding := raster.Int32, 0.0
	var shape []int
	switch from {
	case FromSourceSize, FromSize, FromGrid:
		shape = []int{2}
	case FromGridTHW:
		shape = []int{3}
	case FromPixelMask:
		dtype, shape = raster.Bool, []int{a.h, a.w}
		if b.cut != nil {
			shape = []int{a.cells, b.cut.Size.H, b.cut.Size.W}
		}
	case FromValid:
		if dtype = raster.Bool; b.cut != nil {
			shape = []int{a.cells}
		}
	case FromPositions, FromPositionsXY:
		shape, padding = []int{a.cells, 2}, -1
	default:
	}
	isMask := dtype == raster.Bool
	switch dtype = cmp.Or(array.DType, dtype); {
	case b.cut == nil && (from == FromValid && b.crops == nil || padding != 0), from == FromGridID && (b.cut == nil || b.cut.flat):
		b.failf("from", "%s needs a step that makes such patches or tiles", from)
	case dtype == raster.Int32 || dtype == raster.Int64 || dtype == raster.Float32:
	case !isMask || dtype != raster.Bool && dtype != raster.Uint8:
		b.failf("dtype", "must be int32, int64 or float32, or for a mask bool or uint8, not %v", dtype)
	}
	if b.err != nil {
		return render.FactColumn{}
	}
	var blank []byte
	if padding != 0 {
		blank, _ = sample.Element(dtype, padding) // every signed type has it
	}
	return render.FactColumn{Fact: render.Fact(from), DType: dtype, Column: b.column(at, array.Name, dtype, blank, shape...)}
}
