package webp

import (
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/internal/pixel"
	"github.com/fixpix/fixpix/raster"
)

// What an ALPH chunk's values were predicted from.
const (
	alphaUnfiltered = iota
	alphaHorizontal
	alphaVertical
	alphaGradient
)

// An alphaDecoder gives the rows of a lossy picture's alpha in turn.
type alphaDecoder struct {
	plain    []byte           // the values, if they are stored as they are
	lossless *losslessDecoder // or else the decoder whose green they are; with neither, all is opaque
	filter   uint8
	y        int

	residuals  []byte
	row, above []byte // padded for convertYUV
}

// open starts on an ALPH chunk, which may be nil.
func (a *alphaDecoder) open(chunk []byte, size raster.Size, lossless *losslessDecoder) error {
	padded := size.W + pixelsAtOnce
	*a = alphaDecoder{residuals: slice.Resize(a.residuals, size.W), row: slice.Resize(a.row, padded), above: slice.Resize(a.above, padded)}
	if chunk == nil {
		for x := range a.row {
			a.row[x] = 0xff
		}
		return nil
	}
	if len(chunk) == 0 {
		return errors.New("its ALPH chunk is empty")
	}
	const plain, compressed = 0, 1
	method, values := chunk[0]&3, chunk[1:]
	a.filter = chunk[0] >> 2 & 3
	switch {
	case method == compressed:
		a.lossless = lossless
		_, err := lossless.read(values, size)
		return err
	case method != plain || len(values) < size.W*size.H:
		return fmt.Errorf("its ALPH chunk has method %d and %d bytes", method, len(values))
	}
	a.plain = values
	return nil
}

// next returns the next row, with padding.
func (a *alphaDecoder) next() []byte {
	switch {
	case a.plain != nil:
		copy(a.residuals, a.plain[a.y*len(a.residuals):])
	case a.lossless != nil:
		for x, v := range a.lossless.row(a.y) {
			a.residuals[x] = uint8(v >> 8)
		}
	default:
		return a.row
	}
	a.row, a.above = a.above, a.row
	a.unfilter(a.row[:len(a.residuals)], a.residuals, a.above[:len(a.residuals)])
	a.y++
	return a.row
}

func (a *alphaDecoder) unfilter(row, residuals, above []byte) {
	switch {
	case a.filter == alphaUnfiltered:
		copy(row, residuals)
	case a.y == 0:
		pixel.Sub.Unfilter(row, residuals, above, 1)
	case a.filter == alphaHorizontal:
		residuals[0] += above[0]
		pixel.Sub.Unfilter(row, residuals, above, 1)
	case a.filter == alphaVertical:
		pixel.Up.Unfilter(row, residuals, above, 1)
	case a.filter == alphaGradient:
		left, corner := above[0], above[0]
		for x, top := range above {
			left = residuals[x] + arith.ClampByte(int32(left)+int32(top)-int32(corner))
			row[x], corner = left, top
		}
	}
}
