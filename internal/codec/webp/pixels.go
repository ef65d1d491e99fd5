package webp

import (
	"cmp"
	"errors"
	"image"
	"slices"
)

const distanceSymbols = 40

var errBadCopy = errors.New("it copies pixels from before its first, or past its last")

// readPixels fills p with literals, copies and cached colours (RFC 9649, section 3.6.2), and
// returns the number of pixels that it has read.
func (d *losslessDecoder) readPixels(p *plane, groups *tiles) (int, error) {
	r := &d.bits
	for i, y := 0, 0; i < len(p.pix); {
		for i >= (y+1)*p.W {
			y++
		}
		tile := (i - y*p.W) >> groups.bits
		g := &d.groups[groups.pix[y>>groups.bits*groups.W+tile]]
		end := y*p.W + min((tile+1)<<groups.bits, p.W)
		for i < end {
			n, symbol := d.readColours(p.pix[i:end], g)
			i += n
			if r.exhausted() {
				return max(i-1, 0), ErrTruncated
			}
			if i == end {
				break
			}
			length, distance := d.readCopy(symbol, g, p.W)
			if r.exhausted() {
				return i, ErrTruncated
			}
			if distance > i || length > len(p.pix)-i {
				return i, errBadCopy
			}
			d.copyPixels(p.pix[i-distance:i+length], distance)
			i += length
		}
	}
	return len(p.pix), nil
}

// cacheIndex returns a colour's place in a cache of 2^(32-shift).
func cacheIndex(argb uint32, shift uint) uint64 {
	return uint64(argb*0x1e35a7bd) >> (shift & 63) % (1 << maxCacheBits)
}

// readColours reads n literals and cached colours into dst. It stops early at the end of the
// stream, or after the symbol of a copy's length, which it returns.
func (d *losslessDecoder) readColours(dst []uint32, g *group) (n int, lengthSymbol uint32) {
	at, second := d.bits.at, &d.codes.second
	for ; n < len(dst) && at <= d.bits.end; n++ {
		next := bitsAt(d.bits.data, at)
		green := g.green.lookUp(next, second)
		at += green.length()
		var argb uint32
		switch symbol := green.symbol(); {
		case symbol < literals:
			next >>= green.length()
			red := g.red.lookUp(next, second)
			blue := g.blue.lookUp(next>>red.length(), second)
			at += red.length() + blue.length()
			alpha := g.alpha.root[0]
			if alpha.length() != 0 {
				alpha = g.alpha.lookUp(bitsAt(d.bits.data, at), second)
				at += alpha.length()
			}
			argb = alpha.symbol()<<24 | red.symbol()<<16 | symbol<<8 | blue.symbol()
		case symbol < literals+lengthSymbols:
			d.bits.at = at
			return n, symbol - literals
		default:
			argb = d.cache[(symbol-literals-lengthSymbols)%(1<<maxCacheBits)]
		}
		dst[n], d.cache[cacheIndex(argb, uint(32-d.cacheBits))] = argb, argb
	}
	d.bits.at = at
	return n, 0
}

// readCopy reads the rest of a backward reference, in a plane of some width.
func (d *losslessDecoder) readCopy(lengthSymbol uint32, g *group, width int) (length, distance int) {
	next := d.bits.peek()
	length, lengthBits := withExtraBits(lengthSymbol, next)
	next >>= lengthBits
	e := g.distance.lookUp(next, &d.codes.second)
	distance, distanceBits := withExtraBits(e.symbol(), next>>e.length())
	d.bits.at += lengthBits + e.length() + distanceBits
	if distance > len(nearby) {
		return length, distance - len(nearby)
	}
	p := nearby[distance-1]
	return length, max(p.Y*width+p.X, 1)
}

// withExtraBits returns the length or distance that a symbol and n of the next bits stand for.
func withExtraBits(symbol uint32, next uint64) (v int, n uint64) {
	if symbol < 4 {
		return int(symbol) + 1, 0
	}
	n = uint64(symbol-2) >> 1 & 31
	return int(2+symbol&1)<<n + int(next&(1<<n-1)) + 1, n
}

// nearby has the offsets, leftwards and upwards, that the first 120 distances stand for: the nearest first.
var nearby = func() (offsets []image.Point) {
	for y := range 8 {
		for x := 8; x >= -7 && (y > 0 || x > 0); x-- {
			offsets = append(offsets, image.Pt(x, y))
		}
	}
	slices.SortStableFunc(offsets, func(a, b image.Point) int {
		return cmp.Or(a.X*a.X+a.Y*a.Y-b.X*b.X-b.Y*b.Y, b.Y-a.Y)
	})
	return offsets
}()

// copyPixels fills pix with repeats of its first distance pixels.
func (d *losslessDecoder) copyPixels(pix []uint32, distance int) {
	for n := distance; n < len(pix); n *= 2 {
		copy(pix[n:], pix[:n])
	}
	if d.cacheBits == 0 {
		return
	}
	// Only the last repeat leaves a trace in the cache.
	shift := uint(32 - d.cacheBits)
	for _, argb := range pix[max(distance, len(pix)-distance):] {
		d.cache[cacheIndex(argb, shift)] = argb
	}
}
