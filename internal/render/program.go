// Package render takes samples through their plans: it reads the pixels that are needed, runs the passes on
// every layer, moves the boxes, mixes in partners, and writes a row of a batch. It knows no op.
package render

import (
	"image"

	"github.com/fixpix/fixpix/internal/batch"
	"github.com/fixpix/fixpix/internal/plan"
	"github.com/fixpix/fixpix/internal/sample"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A Program is a pipeline that has been built. It is immutable.
type Program struct {
	Layers    []*Layer                    // the main image first, and any mask last
	Steps     []*plan.Step                // that all outputs share
	Outputs   []*Output                   // one, unless there are branches
	ArgChecks []func(sample.Sample) error // by value, so that no sample escapes
	Extras    []Extra
	Columns   Columns

	Bucketed bool // a row takes only an image of just its capacity
	Reduce   bool // sources may shrink themselves
	Options  raster.ReadOptions
}

// Columns are where a row tells of its sample. Those from View on may not exist.
type Columns struct {
	Valid, Index, Label, SourceSize           batch.Column
	View, Epoch, Name                         batch.Column
	PartnerIndex, PartnerLabel, PartnerWeight batch.Column
}

// An Extra is a field that is carried along, and its place.
type Extra struct {
	sample.Extra
	Column batch.Column
	Bytes  int // of one sample's or box's

	Partners batch.Column // has the partners' values, if it exists
}

// An Output is one image of a row, with its targets: that of a branch, or one of a branch's count.
type Output struct {
	Name      string       // empty without branches
	Steps     []*plan.Step // its own, after the shared ones
	Stores    []Store      // by layer
	Boxes     *Boxes       // nil if none are declared
	Transform batch.Column
	Facts     []FactColumn

	Size     raster.Size    // of the image before any padding or cut; zero if it varies
	Capacity batch.Capacity // zero if every sample's image is whole, and of one size
	Padding  *plan.Paint    // of a whole image, to that capacity
	Crops    *Crops         // nil if it is made once
	Cut      *Cut           // nil if the image is stored whole

	// Thumbnail makes it the twin of the output before, for just that one's thumbnail. It is the last, and
	// a sample may have none.
	Thumbnail bool
}

// A Layer is one of the images that a sample consists of.
type Layer struct {
	Name       string
	Path       string // of its declaration
	plan.Shape        // as it is read
	Reading

	Scale, Color bool        // which stages it takes besides the geometry
	Fill         *plan.Paint // its own, if it takes neither
	Mask         *Mask       // nil unless it is the mask

	// Shift, if set, makes the layer a view of the main image's source. It returns the point of
	// that upright image which is the layer's origin.
	Shift func(raster.Size) image.Point
}

// A Reading is what an image's values mean.
type Reading struct {
	Stored        bool             // deep values are not scaled to 0-255
	IsAlpha       sample.Arg[bool] // of the last channel; the source says if it is unset
	ColorOnlyFill string           // the path of a fill that has only colours, if any
}

// A Store writes a layer into its column.
type Store struct {
	Column  batch.Column
	Padding []byte // an element of the cells after the last; nil for zero
	plain   converters
	widen   *plan.Scaling // makes float32 of a source's bytes; nil for a layer of bytes
}

// converters write an output's format, without scaling.
type converters struct{ fromUint8, fromFloat32 *kernels.Store }

func (c *converters) from(dtype raster.DType) *kernels.Store {
	if dtype == raster.Uint8 {
		return c.fromUint8
	}
	return c.fromFloat32
}

// NewStore returns the store of a layer that the steps leave with so many channels.
func NewStore(l *Layer, channels int, format kernels.Format) (s Store, err error) {
	if s.plain.fromUint8, err = kernels.NewStore(channels, raster.Uint8, format); err != nil {
		return s, err
	}
	if s.plain.fromFloat32, err = kernels.NewStore(channels, raster.Float32, format); err != nil || l.DType != raster.Float32 {
		return s, err
	}
	s.widen = &plan.Scaling{Shape: plan.Shape{Channels: l.Channels, DType: raster.Uint8}}
	return s, s.widen.Prepare(channels, format)
}
