package kernels

import (
	"cmp"
	"fmt"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// Widen fills dst, which is float32, with the uint16 values of src. Each is scaled so that white
// becomes 255, or lastWhite in the last channel: it is the float32 nearest to 255·x/white.
func (w *Workspace) Widen(dst, src *raster.Image, white, lastWhite int) error {
	if err := cmp.Or(src.Validate(), dst.Validate()); err != nil {
		return err
	}
	if dst.Size != src.Size || dst.Channels != src.Channels || src.DType != raster.Uint16 || dst.DType != raster.Float32 {
		return fmt.Errorf("cannot widen size %v with %d %v channels to %v with %d %v", src.Size, src.Channels, src.DType, dst.Size, dst.Channels, dst.DType)
	}
	channels := src.Channels
	w.cycle.set(channels, func(channel int) (_, _ float32) {
		if channel == channels-1 {
			return 255, float32(lastWhite)
		}
		return 255, float32(white)
	})
	for y := range src.H {
		out, in := slice.Cast[float32](dst.Row(y)), slice.Cast[uint16](src.Row(y))
		for i := widenFormula.run(dst.Row(y), src.Row(y), len(in), w.cycle.operands()); i < len(in); i++ {
			gain, divisor := w.cycle.at(i % channels)
			out[i] = float32(in[i]) * gain / divisor
		}
	}
	return nil
}
