package kernels

import (
	"math"
	"sync"

	"github.com/fixpix/fixpix/internal/base/exact"
)

// CIE Lab in bytes, with OpenCV's precision at each step, and so with its results. L is scaled to
// 0-255, and a and b have 128 added. A pixel has four bytes, of which the last is kept.

// labTables holds the curves, as doublewords for gathers. Assembly reads it.
type labTables struct {
	linear    [256]int32  // of an sRGB level, from 0 to 2040
	cubeRoot  [2048]int32 // Lab's f of such a value, in Q15
	lightness [256]int32  // for each L, Y in the low word and f(Y) in the high one, in Q14
	encoded   [4096]int32 // the sRGB level of a linear value in Q12
}

// The matrices between linear sRGB and XYZ over D65's white, in Q12.
var (
	rgbToXYZ = [3][3]int32{{1777, 1541, 778}, {871, 2929, 296}, {73, 448, 3575}}
	xyzToRGB = [3][3]int32{{12615, -6296, -2223}, {-3773, 7684, 185}, {217, -836, 4715}}
)

var labCurves = sync.OnceValue(func() *labTables {
	const knee, slope, offset = 6. / 29, 841. / 108, 16. / 116 // of f, which is straight up to the knee
	power := func(x, y float64) float64 { return exact.Exp(float64(exact.Log(x) * y)) }
	scaled := func(v float64, one float32) int32 { return int32(math.RoundToEven(float64(float32(v) * one))) }
	t := new(labTables)
	for i := range t.linear {
		v := float64(i) / 255 / 12.92
		if i > 10 {
			v = power((float64(i)/255+0.055)/1.055, 2.4)
		}
		t.linear[i] = scaled(v, 2040)
	}
	for i := range t.cubeRoot {
		v := float64(float32(i) * (1. / 2040))
		f := exact.MulAdd(v, slope, offset)
		if f > knee {
			f = math.Float64frombits(math.Float64bits(power(v, 1./3)) &^ (1<<29 - 1)) // cut to a float32, not rounded
		}
		t.cubeRoot[i] = scaled(f, 1<<15)
	}
	for i := range t.lightness {
		f := exact.MulAdd(float64(i), 100./255/116, offset)
		y := (f - offset) / slope
		if f > knee {
			y = f * f * f
		}
		t.lightness[i] = scaled(y, 1<<14) | scaled(f, 1<<14)<<16
	}
	for i := range t.encoded {
		v := float64(i) / 4096 * 12.92
		if i > 12 {
			v = exact.MulAdd(power(float64(i)/4096, 1/2.4), 1.055, -0.055)
		}
		t.encoded[i] = scaled(v, 255)
	}
	return t
})

// fixedDot returns a sum of products, rounded to so many fewer bits.
func fixedDot(weights *[3]int32, a, b, c int32, shift int) int32 {
	return (weights[0]*a + weights[1]*b + weights[2]*c + 1<<(shift-1)) >> shift
}

// toLab converts n pixels. It overruns, and dst may be src.
func (t *labTables) toLab(dst, src []byte, n int) {
	if labSIMD(dst, src, n, t, true) {
		return
	}
	for i := 0; i < 4*n; i += 4 {
		in := src[i : i+4 : i+4]
		r, g, b := t.linear[in[0]], t.linear[in[1]], t.linear[in[2]]
		fx, fy, fz := t.cubeRoot[fixedDot(&rgbToXYZ[0], r, g, b, 12)], t.cubeRoot[fixedDot(&rgbToXYZ[1], r, g, b, 12)], t.cubeRoot[fixedDot(&rgbToXYZ[2], r, g, b, 12)]
		const half, middle, black = 1 << 14, 128 << 15, 1336934 // which is 16·2.55 in Q15, as 296 is 116·2.55
		putFour(dst[i:], byte((296*fy-black+half)>>15), byte((500*(fx-fy)+middle+half)>>15), byte((200*(fy-fz)+middle+half)>>15), in[3])
	}
}

// fromLab converts n pixels back. It overruns, and dst may be src.
func (t *labTables) fromLab(dst, src []byte, n int) {
	if labSIMD(dst, src, n, t, false) {
		return
	}
	encode := func(v int32) byte { return byte(t.encoded[min(max(v, 0), 4095)]) }
	for i := 0; i < 4*n; i += 4 {
		in := src[i : i+4 : i+4]
		y, fy := t.lightness[in[0]]&0xffff, t.lightness[in[0]]>>16
		a, b := (int32(in[1])*268435+1<<7)>>13-4194, (int32(in[2])*41943+1<<4)>>9-10484 // over 500 and 200, in Q14
		x, z := cubed(fy+a), cubed(fy-b)
		putFour(dst[i:], encode(fixedDot(&xyzToRGB[0], x, y, z, 14)), encode(fixedDot(&xyzToRGB[1], x, y, z, 14)), encode(fixedDot(&xyzToRGB[2], x, y, z, 14)), in[3])
	}
}

// cubed is the inverse of Lab's f, in Q14.
func cubed(f int32) int32 {
	if f <= 3390 {
		return f*108/841 - 290
	}
	return f * f >> 14 * f >> 14
}
