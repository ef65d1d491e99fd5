package plan

import (
	"cmp"

	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A Scaling is a run of steps that make the image real-valued. It is done by the store
// at the end of a pass: into the batch if it can be, and into float32 scratch if not.
type Scaling struct {
	Shape                          // of the image that reaches it
	Scales, Offsets []float64      // nil to keep the values
	Table           [][256]float32 // if not nil, the exact result for each channel's bytes, which those only come near
	ToFloat, Final  *kernels.Store
}

// Prepare makes the stores, once the output's channels and format are known.
func (s *Scaling) Prepare(channels int, output kernels.Format) error {
	if output.Table = s.Table; s.Table == nil {
		output.Scale, output.Offset = toFloat32(s.Scales), toFloat32(s.Offsets)
	}
	var err, errFinal error
	s.ToFloat, err = kernels.NewStore(s.Channels, s.DType, kernels.Format{DType: raster.Float32, Scale: output.Scale, Offset: output.Offset, Table: output.Table})
	if s.Channels == channels {
		s.Final, errFinal = kernels.NewStore(s.Channels, s.DType, output)
	}
	return cmp.Or(err, errFinal)
}

func toFloat32(values []float64) (narrow []float32) {
	for _, v := range values {
		narrow = append(narrow, float32(v))
	}
	return narrow
}

// Scale adds a scaling.
func (p *Plan) Scale(s *Scaling) {
	p.DType = raster.Float32
	p.add(ScaleStage, p.Size, Identity).Scaling = s
}
