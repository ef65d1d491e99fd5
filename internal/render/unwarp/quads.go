package unwarp

import (
	"image"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/kernels"
	"github.com/fixpix/fixpix/raster"
)

// A quad is four channels of a pixel, the most that a warp has assembly for.
type quad [4]float32

const (
	quadBytes    = 16
	tileH, tileW = 32, 32 // all its channels stay in the cache
)

// warpQuads warps pixels of more channels than a quad, as an image for each four. The last two may overlap.
func (w *worker) warpQuads(dst, src *raster.Image, p kernels.Warp) error {
	channels, cells := src.Channels, src.H*src.W
	groups := (channels + 3) / 4
	w.copied, w.tile = slice.Resize(w.copied, groups*cells*quadBytes), slice.Resize(w.tile, groups*tileH*tileW)
	first, values := quadImage(w.copied, src.Size), slice.Cast[float32](src.Pix)
	for g := range groups {
		group := plane(&first, g)
		quads, from := slice.Cast[quad](group.Pix)[:cells], values[min(4*g, channels-4):]
		for i := range quads {
			quads[i] = quad(from[i*channels:])
		}
		w.patch(&group)
	}
	window := p.Window
	for y := window.Min.Y; y < window.Max.Y; y += tileH {
		for x := window.Min.X; x < window.Max.X; x += tileW {
			p.Window = image.Rect(x, y, x+tileW, y+tileH).Intersect(window)
			part := dst.Crop(p.Window)
			tiles := quadImage(slice.Cast[byte](w.tile), part.Size)
			for g := range groups {
				tile, group := plane(&tiles, g), plane(&first, g)
				if err := w.Warp(kernels.Into(&tile), &group, p); err != nil {
					return err
				}
			}
			weave(&part, w.tile)
		}
	}
	return nil
}

func quadImage(pix []byte, size raster.Size) raster.Image {
	return raster.Image{Pix: pix, Size: size, Channels: len(quad{}), DType: raster.Float32, Stride: size.W * quadBytes}
}

// weave fills dst from an image of each quad, in the order of its memory.
func weave(dst *raster.Image, quads []quad) {
	channels, pixels := dst.Channels, dst.H*dst.W
	for y := range dst.H {
		row := slice.Cast[float32](dst.Row(y))
		for x := range dst.W {
			pixel, from := row[x*channels:][:channels], y*dst.W+x
			for rest := pixel; len(rest) > 4; rest, from = rest[4:], from+pixels {
				*(*quad)(rest) = quads[from]
			}
			*(*quad)(pixel[channels-4:]) = quads[from]
		}
	}
}
