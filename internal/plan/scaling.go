package plan

import (
	"cmp"
	"slices"

	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A Scaling is a run of steps that make the image real-valued. It is done by the store
// at the end of a pass: into the batch if it can be, and into float32 scratch if not.
type Scaling struct {
	Shape                          // of the image that reaches it
	Scales, Offsets []float64      // nil to keep the values
	Table           [][256]float32 // if not nil, the exact result for each channel's bytes, which those only come near
	Swaps           bool           // it swaps red and blue first
	ToFloat, Final  *kernels.Store
}

// Prepare makes the stores, once the output's channels and format are known.
func (s *Scaling) Prepare(channels int, output kernels.Format) error {
	output.BGR = output.BGR != s.Swaps
	if output.Table = byIncoming(s.Table, s.Swaps); s.Table == nil {
		output.Scale, output.Offset = toFloat32(byIncoming(s.Scales, s.Swaps)), toFloat32(byIncoming(s.Offsets, s.Swaps))
	}
	var err, errFinal error
	s.ToFloat, err = kernels.NewStore(s.Channels, s.DType, kernels.Format{DType: raster.Float32, BGR: s.Swaps, Scale: output.Scale, Offset: output.Offset, Table: output.Table})
	if s.Channels == channels {
		s.Final, errFinal = kernels.NewStore(s.Channels, s.DType, output)
	}
	return cmp.Or(err, errFinal)
}

// byIncoming lists each channel's values as a store takes them: in the order before any swap.
func byIncoming[T any](values []T, swaps bool) []T {
	if values = slices.Clone(values); swaps && values != nil {
		values[0], values[2] = values[2], values[0]
	}
	return values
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
