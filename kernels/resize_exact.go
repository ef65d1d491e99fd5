package kernels

import (
	"github.com/fixpix/fixpix/internal/base/arith"
	"github.com/fixpix/fixpix/raster"
)

// The libraries' resizes go through the same ring as the native one, and round otherwise:
//
//	         weights     in the ring    an output
//	Native   Q14         Q6, rounded    rounded
//	Pillow   Q22         a byte         rounded
//	Torch    Q14 to Q22  a byte         rounded
//	OpenCV   Q11         Q7, truncated  each product is truncated to Q2, and their sum is rounded
const (
	openCVMidShift     = 4
	openCVProductShift = 16
	openCVSumBits      = 2*openCVBits - openCVMidShift - openCVProductShift
)

// An exactResizer is the reference for the two passes of a library's arithmetic. Its slot of the
// ring holds one row and then the other.
type exactResizer struct {
	arithmetic Arithmetic
	across     []int32 // the horizontal weights, with their halves joined
	downBits   int
	sums       []int32 // a row of the vertical pass

	// tiesToEven is for two channels at exactly half size. OpenCV then switches to INTER_AREA, which
	// for other numbers of channels changes no value.
	tiesToEven bool
}

// set returns the int16 values in a slot of the ring.
func (p *exactResizer) set(z *resizer) (slotLen int) {
	p.arithmetic, p.downBits, p.tiesToEven = z.x.arithmetic, z.y.bits, z.madeFor.averagesPairs()
	p.across, p.sums = sized(p.across, len(z.x.weights)), sized(p.sums, len(z.x.start)*z.channels)
	for k, low := range z.x.weights {
		p.across[k] = int32(low)
	}
	for k, high := range z.x.high {
		p.across[k] += int32(high) << 16
	}
	return 2 * len(p.sums)
}

// averagesPairs reports whether the resize needs [exactResizer.tiesToEven], which no assembly has.
func (k *resizerKey) averagesPairs() bool {
	return k.x.arithmetic == OpenCV && k.channels == 2 && k.x.pitch == 2 && k.y.pitch == 2
}

// horizontal filters one row into its half of a slot.
func (p *exactResizer) horizontal(mids []int16, row []byte, x *taps, channels int) {
	shift, half, most := x.bits&31, int32(1)<<(x.bits-1), int32(255)
	if p.arithmetic == OpenCV {
		shift, half, most = openCVMidShift, 0, 1<<15-1
	}
	mid := func(sum int32) int16 { return int16(min(max((sum+half)>>shift, 0), most)) }
	for i, first := range x.start {
		weights, from, to := p.across[i*x.width:][:x.count[i]], row[int(first)*channels:], mids[i*channels:][:channels]
		if channels == 3 {
			r, g, b := weighRGB(from, weights)
			to[0], to[1], to[2] = mid(r), mid(g), mid(b)
			continue
		}
		for c := range to {
			sum := int32(0)
			for k, weight := range weights {
				sum += weight * int32(from[k*channels+c])
			}
			to[c] = mid(sum)
		}
	}
}

// weighRGB would run out of registers if it were inlined.
//
//go:noinline
func weighRGB(pixels []byte, weights []int32) (r, g, b int32) {
	for k, weight := range weights {
		pixel := pixels[3*k : 3*k+3 : 3*k+3]
		r, g, b = r+weight*int32(pixel[0]), g+weight*int32(pixel[1]), b+weight*int32(pixel[2])
	}
	return r, g, b
}

func (p *exactResizer) vertical(dst []byte, ring []int16, pairs []ringTap) {
	drop, bits, sums := 0, p.downBits&31, p.sums
	if p.arithmetic == OpenCV {
		drop, bits = openCVProductShift, openCVSumBits
	}
	clear(sums)
	for _, pair := range pairs {
		for i, low := range pair.weights {
			if weight := int32(pair.high[i])<<16 + int32(low); weight != 0 {
				addProducts(sums, ring[int(pair.offset)/2+i*len(sums):], weight, drop)
			}
		}
	}
	for i := 0; p.tiesToEven && i < len(sums); i++ {
		sums[i] -= ^sums[i] >> bits & 1
	}
	dst, half := dst[:len(sums)], int32(1)<<bits>>1
	for i, sum := range sums {
		dst[i] = arith.ClampByte((sum + half) >> bits)
	}
}

// addProducts drops so many bits of each.
//
//go:noinline
func addProducts(sums []int32, row []int16, weight int32, drop int) {
	for i, v := range row[:len(sums)] {
		sums[i] += weight * int32(v) >> (drop & 31)
	}
}

// downFirst reports whether the vertical pass must come first, as Pillow's does when it shortens a very tall image.
func downFirst(x, y *sampler) bool {
	return x.arithmetic == Pillow && y.Src > 100*x.Src && y.Dst < y.Src && !x.copies()
}

// resizeDownFirst does one resize that only changes the height, and another that only changes the width.
func (w *Workspace) resizeDownFirst(dst *Target, src *feed, x, y *sampler, r Resize) {
	left, right := x.window()
	size := raster.Size{H: y.Count, W: right - left}
	stride := size.W * dst.channels
	w.resizer.shortened = sized(w.resizer.shortened, size.H*stride)
	between := Into(&raster.Image{Pix: w.resizer.shortened, Size: size, Channels: dst.channels, DType: raster.Uint8, Stride: stride})
	sameX, sameY := r.sampler(Axis{Src: size.W, Dst: size.W, Count: size.W}), r.sampler(Axis{Src: size.H, Dst: size.H, Count: size.H})
	w.resizer.prepare(&sameX, y, dst.channels)
	w.resizeFixed(&between, src, false)
	w.resizer.prepare(x, &sameY, dst.channels)
	w.resizeFixed(dst, &feed{rows: between.rows()}, false)
}
