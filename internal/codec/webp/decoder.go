// Package webp decodes the two bit streams of WebP files, to libwebp's pixels: VP8 key frames
// (RFC 6386) with their alpha, and VP8L (RFC 9649). The caller reads the RIFF container.
package webp

//go:generate go run -C ../../../kernels/gen ./webp -pkg webp -out ../../internal/codec/webp/kernels_amd64.s -stubs ../../internal/codec/webp/kernels_amd64.go -neon ../../internal/codec/webp/kernels_arm64

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/fixpix/fixpix/raster"
)

// Any error but these two means that a stream breaks the format's rules.
var (
	ErrTruncated    = errors.New("its stream ends before its pixels do")
	ErrTooManyCodes = fmt.Errorf("its Huffman codes need over %d MiB", maxCodeBytes>>20)
)

const (
	lossyHeaderBytes    = 10
	losslessHeaderBytes = 5
)

// A Picture is the chunks of a still image, or of one frame.
type Picture struct {
	Stream   []byte // the VP8 or VP8L chunk
	Lossless bool   // it is VP8L
	Alpha    []byte // a lossy picture's ALPH chunk, or nil
}

// Header returns the size that the stream states, and whether the picture has alpha.
func (p *Picture) Header() (size raster.Size, hasAlpha bool, err error) {
	const side = 1<<14 - 1
	switch s := p.Stream; {
	case p.Lossless && len(s) >= losslessHeaderBytes && s[0] == 0x2f && s[4]>>5 == 0: // version 0
		v := binary.LittleEndian.Uint32(s[1:])
		return raster.Size{W: 1 + int(v&side), H: 1 + int(v>>14&side)}, v>>28&1 != 0, nil
	case !p.Lossless && len(s) >= lossyHeaderBytes && s[0]&1 == 0 && string(s[3:6]) == "\x9d\x01\x2a": // a key frame
		v := binary.LittleEndian.Uint32(s[6:])
		return raster.Size{W: int(v & side), H: int(v >> 16 & side)}, p.Alpha != nil, nil
	}
	return raster.Size{}, false, errors.New("its picture has no VP8 or VP8L header")
}

// A Decoder keeps its memory from one picture to the next. The zero value is ready for use.
type Decoder struct {
	lossy    *lossyDecoder
	lossless *losslessDecoder
}

// Decode fills dst, which is RGB or RGBA of the size in p's header, and not empty. With
// [ErrTruncated], it has set the rows that the stream holds, and no others.
func (d *Decoder) Decode(dst *raster.Image, p *Picture) error {
	if d.lossless == nil {
		d.lossy, d.lossless = new(lossyDecoder), new(losslessDecoder)
	}
	if p.Lossless {
		return d.lossless.decode(dst, p.Stream[losslessHeaderBytes:])
	}
	if err := d.lossy.alpha.open(p.Alpha, dst.Size, d.lossless); err != nil {
		return err
	}
	return d.lossy.decode(dst, p.Stream)
}
