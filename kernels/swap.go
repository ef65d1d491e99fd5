package kernels

import (
	"sync"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// SetSwap makes c swap the first and the third of 3 or 4 channels.
func (c *Color) SetSwap(dtype raster.DType, channels int) { c.set(swapColor, dtype, channels, 0) }

// swappers returns the stores that do only that to bytes, of 3 channels and of 4.
var swappers = sync.OnceValue(func() (stores [2]*Store) {
	for i := range stores {
		stores[i], _ = NewStore(3+i, raster.Uint8, Format{DType: raster.Uint8, BGR: true}) // which is valid
	}
	return stores
})

func (c *Color) swap(dst, src []byte, w int) {
	n := w * c.channels
	if c.dtype == raster.Uint8 {
		swappers()[c.channels-3].convert(dst[:n], src[:n], w, 0, n)
		return
	}
	eachRGB(slice.Cast[float32](dst)[:n], slice.Cast[float32](src)[:n], swapFormula, c.channels, 0,
		func(r, g, b, _ float32) (_, _, _ float32) { return b, g, r })
}
