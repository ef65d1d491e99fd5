package kernels

import (
	"errors"
	"math"

	"github.com/fixpix/fixpix/internal/base/slice"
	"github.com/fixpix/fixpix/raster"
)

// Blend hands dst a + t·(b-a). A t beyond 0 or 1 extrapolates.
func (w *Workspace) Blend(dst Target, a, b *raster.Image, t float64) error {
	if err := errors.Join(dst.acceptsWhole(a), dst.acceptsWhole(b)); err != nil {
		return err
	}
	n, out, weight := dst.rowBytes, w.collect(&dst), newBlender(t)
	for y := range a.H {
		weight.blend(out.row(), w.readable(rowsOf(a).at(y), n+slack, 0), w.readable(rowsOf(b).at(y), n+slack, 1), n, a.DType)
		out.done()
	}
	return nil
}

// A blender computes uint8 in int16, with as many fraction bits as fit, up to six:
//
//	(mulRound((b-a)<<7, gain) + a<<bits + half) >> bits
//
// The sums saturate. With fewer than three bits it uses float32.
type blender struct {
	t    float64
	gain int16
	bits int
}

func newBlender(t float64) blender {
	b := blender{t: t, bits: fractionBits(256 * math.Abs(t))}
	if b.bits >= minLinearBits {
		b.gain = int16(math.Round(math.Ldexp(t, b.bits+8)))
	}
	return b
}

// blend mixes n bytes. It overruns, and dst may be a or b.
func (m blender) blend(dst, a, b []byte, n int, dtype raster.DType) {
	switch {
	case dtype == raster.Float32:
		blendRow(slice.Cast[float32](dst[:n]), slice.Cast[float32](a), slice.Cast[float32](b), narrowed(m.t))
	case m.bits < minLinearBits:
		var from, to [256]float32
		for i := 0; i < n; i += len(from) {
			part := min(n-i, len(from))
			floatRow(from[:part], a[i:])
			floatRow(to[:part], b[i:])
			blendRow(from[:part], from[:], to[:], narrowed(m.t))
			roundRow(dst[i:], from[:part])
		}
	case !blendSIMD(dst, a, b, n, m.gain, m.bits):
		m.blendWords(slice.Cast[[8]byte](dst[:roundUp(n, 8)]), slice.Cast[[8]byte](a), slice.Cast[[8]byte](b))
	}
}

// blendWords is the reference, on the fields of a uint64. A product would not fit one, so it takes
// the gain a byte at a time.
func (m blender) blendWords(dst, a, b [][8]byte) {
	const bias = 1 << 15
	high, low, bits := uint64(m.gain>>8), uint64(m.gain&0xff), m.bits&7
	start, kept, unbias := (bias+uint64(1)<<bits>>1)*eachField, uint64(0xffff)>>bits*eachField, uint64(bias)>>bits*eachField
	mix := func(a, b uint64) uint64 {
		part := (a<<8+(b-a)*low+128*eachField)>>8&evenBytes - a // a keeps the product positive
		return a + ((b-a)*high+part+start)>>bits&kept - unbias
	}
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		from, to := native.Uint64(a[i][:]), native.Uint64(b[i][:])
		even, odd := mix(from&evenBytes, to&evenBytes), mix(from>>8&evenBytes, to>>8&evenBytes)
		if (even|odd)&^evenBytes != 0 {
			even, odd = clampFields(even), clampFields(odd)
		}
		native.PutUint64(dst[i][:], even|odd<<8)
	}
}

func blendRow(dst, a, b []float32, t float32) {
	for i := blendFormula.onFloats(dst, a, len(dst), &operands{other: b, args: arguments{t}}); i < len(dst); i++ {
		dst[i] = lerp32(a[i], b[i], t)
	}
}

// The hook, which blend_*.go define for each architecture.
//
// blendSIMD mixes n bytes with a [blender]'s gain and bits. It overruns, and dst may be a or b.
var _ func(dst, a, b []byte, n int, gain int16, bits int) bool = blendSIMD
