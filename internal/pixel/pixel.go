// Package pixel converts rows of pixels between gray (1 channel), gray
// and alpha (2), RGB (3) and RGBA (4). Alpha is straight, not premultiplied.
// It also converts the rows of camera frames, and undoes PNG's row filters.
//
// Each family of kernels has its reference, its hooks and its files as in package kernels.
package pixel

import (
	"encoding/binary"
	"fmt"
	"image/color"
)

//go:generate go run -C ../../kernels/gen ./amd64 -pkg pixel -out ../../internal/pixel/kernels_amd64.s -stubs ../../internal/pixel/kernels_amd64.go
//go:generate go run -C ../../kernels/gen ./arm64 -pkg pixel -out ../../internal/pixel/kernels_arm64.s -stubs ../../internal/pixel/kernels_arm64.go

// CheckChannels reports a channel count that names no colour model.
func CheckChannels(n int) error {
	if n < 1 || n > 4 {
		return fmt.Errorf("an image converts to 1 (gray), 2 (gray and alpha), 3 (RGB) or 4 (RGBA) channels, not %d", n)
	}
	return nil
}

// Gray returns 0.299 r + 0.587 g + 0.114 b, rounded as Pillow rounds it.
func Gray(r, g, b uint8) uint8 {
	return uint8((19595*uint32(r) + 38470*uint32(g) + 7471*uint32(b) + 1<<15) >> 16)
}

// Narrow returns the 8-bit value nearest to a 16-bit one.
func Narrow(v uint16) uint8 { return uint8((uint32(v) + 128) / 257) }

// NarrowRow fills dst with the 8-bit values nearest to src's big-endian 16-bit ones.
func NarrowRow(dst, src []byte) {
	for i := range dst {
		dst[i] = Narrow(binary.BigEndian.Uint16(src[2*i:]))
	}
}

// Straight undoes the premultiplication of v by alpha, both of one depth up to
// 16 bits, and returns the nearest 8-bit value.
func Straight(v, alpha uint32) uint8 {
	if alpha == 0 {
		return 0
	}
	return uint8(min((v*255+alpha/2)/alpha, 255))
}

// FromCMYK fills dst with the RGB of src's inks, with no colour profile.
func FromCMYK(dst, src []byte) {
	for ; len(dst) >= 3 && len(src) >= 4; dst, src = dst[3:], src[4:] {
		paper := uint32(^src[3])
		dst[0] = uint8((uint32(^src[0])*paper + 127) / 255)
		dst[1] = uint8((uint32(^src[1])*paper + 127) / 255)
		dst[2] = uint8((uint32(^src[2])*paper + 127) / 255)
	}
}

// HasAlpha reports whether the last of so many channels is alpha.
func HasAlpha(channels int) bool { return channels%2 == 0 }

// Opaque reports whether every alpha of some RGBA pixels is 255.
func Opaque(rgba []byte) bool {
	all := ^uint64(0)
	for ; len(rgba) > 32; rgba = rgba[32:] {
		all &= le.Uint64(rgba) & le.Uint64(rgba[8:]) & (le.Uint64(rgba[16:]) & le.Uint64(rgba[24:]))
	}
	for i := 3; i < len(rgba); i += 4 {
		all &= uint64(rgba[i])<<24 | 0xff<<56
	}
	return byte(all>>24)&byte(all>>56) == 255
}

var le = binary.LittleEndian

// Flatten blends each RGBA pixel with what shows through it: background, whose
// own alpha is ignored.
func Flatten(rgba []byte, background color.Color) {
	under := straightRGB(background)
	for p := rgba; len(p) >= 4; p = p[4:] {
		if alpha := uint32(p[3]); alpha != 255 {
			for c, v := range under {
				p[c] = uint8((uint32(p[c])*alpha + v*(255-alpha) + 127) / 255)
			}
			p[3] = 255
		}
	}
}

func straightRGB(c color.Color) [3]uint32 {
	r, g, b, a := c.RGBA()
	return [3]uint32{uint32(Straight(r, a)), uint32(Straight(g, a)), uint32(Straight(b, a))}
}

// A Palette holds a pixel for each index, in the leading bytes of its entry.
type Palette [256][4]byte

// To returns the palette of so many channels that p, an RGBA one, converts to.
func (p *Palette) To(channels int) Palette {
	out := *p
	if channels < 3 {
		for i, c := range p {
			out[i] = [4]byte{Gray(c[0], c[1], c[2]), c[3]}
		}
	}
	return out
}

// Expand fills dst with the first channels bytes of each index's entry.
func (p *Palette) Expand(dst []byte, channels int, indices []byte) {
	if channels == 1 {
		dst = dst[:len(indices)]
		for i, index := range indices {
			dst[i] = p[index][0]
		}
		return
	}
	// Later pixels overwrite an entry's spare bytes, except at the end.
	i := 0
	for ; channels == 3 && i+8 < len(indices); i += 8 {
		from, to := indices[i:i+8:i+8], dst[3*i:3*i+25:3*i+25]
		*(*[4]byte)(to), *(*[4]byte)(to[3:]), *(*[4]byte)(to[6:]), *(*[4]byte)(to[9:]) = p[from[0]], p[from[1]], p[from[2]], p[from[3]]
		*(*[4]byte)(to[12:]), *(*[4]byte)(to[15:]), *(*[4]byte)(to[18:]), *(*[4]byte)(to[21:]) = p[from[4]], p[from[5]], p[from[6]], p[from[7]]
	}
	for ; i+1 < len(indices); i++ {
		at := i * channels
		*(*[4]byte)(dst[at : at+4 : at+4]) = p[indices[i]]
	}
	if i < len(indices) {
		copy(dst[i*channels:], p[indices[i]][:channels])
	}
}

// ExpandBilevel is Expand to one channel for a row of a black-and-white scan, eight pixels at a time.
// It reports false unless every index is 0 or 1, and those two entries are opaque grays.
func (p *Palette) ExpandBilevel(gray, indices []byte) bool {
	const ones = 0x0101010101010101
	zero, one := p[0][0], p[1][0]
	if p[0] != [4]byte{zero, zero, zero, 255} || p[1] != [4]byte{one, one, one, 255} {
		return false
	}
	zeros, change := ones*uint64(zero), uint64(zero^one)
	for ; len(indices) >= 8 && len(gray) >= 8; indices, gray = indices[8:], gray[8:] {
		eight := binary.LittleEndian.Uint64(indices)
		if eight&^ones != 0 {
			return false
		}
		binary.LittleEndian.PutUint64(gray, zeros^eight*change)
	}
	for i, index := range indices {
		if index > 1 {
			return false
		}
		gray[i] = p[index][0]
	}
	return true
}
