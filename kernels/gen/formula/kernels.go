package formula

import (
	"fmt"
	"math"
	"slices"
)

var (
	bytes   = Layout{Size: 1, Channels: 1}
	words   = Layout{Size: 2, Channels: 1}
	floats  = Layout{Size: 4, Channels: 1} // or int32
	float16 = Layout{Size: 2, Channels: 1, Float16: true}
)

// Kernels returns every formula.
func Kernels() []Kernel {
	x, other := leaf(OpSource, 0), leaf(OpOther, 0)
	scale, offset := leaf(OpCycle, 0), leaf(OpCycle, 1)
	mask := leaf(OpPattern, 0)
	scaled := x.times(scale).plus(offset)
	each := func(name, doc string, in, out Layout, result *Value) Kernel {
		return Kernel{name, doc, in, out, []*Value{result}}
	}
	all := []Kernel{
		each("scaleFloats", "multiplies by a cycle's scales, and adds its offsets.", floats, floats, scaled),
		each("scaleToFloat16", "is scaleFloats, rounded to float16.", floats, float16, unlessNaN(scaled, quietNaN)),
		each("scaleToBFloat16", "is scaleFloats, rounded to bfloat16.", floats, words, toBFloat16(scaled)),
		each("scaleToBytes", "is scaleFloats, rounded by the quantizer in args.", floats, bytes, quantize(scaled)),
		each("stretchFloats", "adds a cycle's offsets, and multiplies by its scales.", floats, floats, x.plus(offset).times(scale)),
		each("stretchBytes", "is stretchFloats for bytes.", bytes, floats, x.toFloat().plus(offset).times(scale)),
		each("squareFloats", "adds a cycle's offsets, and squares.", floats, floats, square(x.plus(offset))),
		each("addSquares", "adds the squares of bytes to the integers in other.", bytes, floats, square(x.toFloat()).truncated().plusInt(other)),
		each("lerpFloats", "goes a part of the way from src to other.", floats, floats, lerp(x, other, argument(0))),
		each("solarizeFloats", "inverts the values above a threshold.", floats, floats, choose(argument(0).below(x), number(255).minus(x), x)),
		each("gammaFloats", "computes 255·(x/255)^gamma.", floats, floats, gamma(x, argument(0))),
		each("leastFloats", "takes the lesser of src and other.", floats, floats, lesser(x, other)),
		each("mostFloats", "takes the greater of src and other.", floats, floats, greater(x, other)),
		each("clipFloats", "clips to 0-255, and keeps NaN.", floats, floats, lesser(number(255), greater(number(0), x))),
		each("roundFloats", "rounds and clips to bytes.", floats, bytes, rounded(lesser(greater(x, number(0)), number(255)))),
		each("floatBytes", "makes floats of bytes.", bytes, floats, x.toFloat()),
		each("widenWords", "multiplies 16-bit values by a cycle's scales, and divides by its offsets.", words, floats, x.toFloat().times(scale).over(offset)),
		each("mergeBits", "takes from other the bits that are set in the pattern in args.", floats, floats, x.minusInt(x.and(mask)).or(other.and(mask))),
		each("ids2To1", "narrows ids that fit.", words, bytes, x),
		each("ids4To1", "narrows ids that fit.", floats, bytes, x),
		each("ids4To2", "narrows ids that fit.", floats, words, x),
		each("ids2To4", "widens ids.", words, floats, x),
	}
	for channels := 2; channels <= 4; channels++ {
		all = append(all, pixelKernels(channels)...)
	}
	return slices.Concat(all, labKernels(), blendTilesKernels())
}

func pixelKernels(channels int) []Kernel {
	pixels, in := Layout{Size: 4, Channels: channels}, make([]*Value, channels)
	for c := range in {
		in[c] = leaf(OpSource, c)
	}
	name := func(verb string) string { return fmt.Sprint(verb, "Floats", channels) }
	split := Kernel{name("split"), "makes planes of pixels.", pixels, Layout{Size: 4, Channels: channels, Planar: true}, in}
	all := []Kernel{split}
	if channels != 3 {
		all = append(all,
			Kernel{name("premultiply"), "multiplies colours by their alpha.", pixels, pixels, premultiply(in)},
			Kernel{name("unpremultiply"), "divides colours by their alpha.", pixels, pixels, unpremultiply(in)})
	}
	if channels < 3 {
		return all
	}
	onRGB := func(verb, doc string, rgb [3]*Value) Kernel {
		return Kernel{name(verb), doc, pixels, pixels, append(rgb[:], in[3:]...)}
	}
	r, g, b, amount := in[0], in[1], in[2], argument(0)
	gray := r.times(number(0.299)).plus(g.times(number(0.587)).plus(b.times(number(0.114))))
	return append(all,
		Kernel{name("gray"), "makes one gray value of each pixel.", pixels, floats, []*Value{gray}},
		onRGB("swap", "swaps red and blue.", [3]*Value{b, g, r}),
		onRGB("fromGray", "scales each channel's distance from gray.", [3]*Value{lerp(gray, r, amount), lerp(gray, g, amount), lerp(gray, b, amount)}),
		onRGB("saturate", "scales HSV's saturation.", saturate(r, g, b, amount)),
		onRGB("hue", "turns the hue by so many sextants.", turnHue(r, g, b, amount)),
		onRGB("hsv", "changes hue, saturation and value by args.", changeHSV(r, g, b, nil)),
		hsvBytes(in),
	)
}

func hsvBytes(in []*Value) Kernel {
	pixels, rgb := Layout{Size: 1, Channels: len(in)}, changeHSV(in[0].toFloat(), in[1].toFloat(), in[2].toFloat(), number(0.5))
	out := append([]*Value{rgb[0].truncated(), rgb[1].truncated(), rgb[2].truncated()}, in[3:]...)
	return Kernel{fmt.Sprint("hsvBytes", len(in)), "changes hue, saturation and value by args, and rounds.", pixels, pixels, out}
}

// changeHSV adds a bias, unless it is nil, to its results.
func changeHSV(r, g, b, bias *Value) (rgb [3]*Value) {
	zero, one, two := number(0), number(1), number(2)
	clip := func(v, most *Value) *Value { return lesser(greater(v, zero), most) }
	most, span := mostAndSpan(r, g, b)
	twice := span.plus(span)
	hue := choose(most.equals(r), g.minus(b), choose(most.equals(g), b.minus(r).plus(twice), r.minus(g).minus(twice)))
	hue = hue.over(span).plus(argument(0))
	hue = hue.minus(number(3).below(hue).and(number(6)))
	saturation := clip(span.over(most).times(argument(1)).plus(argument(2)), one)
	value := clip(most.times(argument(3)).plus(argument(4)), number(255))
	span = value.times(saturation)
	if bias != nil {
		value = value.plus(bias)
	}
	for c, below := range []*Value{hue.abs().minus(one), two.minus(hue.plus(one).abs()), two.minus(hue.minus(one).abs())} {
		rgb[c] = value.minus(clip(below, one).times(span))
	}
	return rgb
}

func premultiply(in []*Value) (out []*Value) {
	transparent, gain, zero := argument(0), argument(1), number(0)
	alpha := greater(in[len(in)-1].minus(transparent).times(gain), zero)
	share, visible := alpha.over(number(255)), zero.below(alpha)
	for _, v := range in[:len(in)-1] {
		out = append(out, v.times(share).and(visible))
	}
	return append(out, alpha)
}

func unpremultiply(in []*Value) (out []*Value) {
	transparent, gain, lo, hi, alpha := argument(0), argument(1), argument(2), argument(3), in[len(in)-1]
	share, visible := alpha.over(number(255)), number(0).below(alpha)
	for _, v := range in[:len(in)-1] {
		out = append(out, lesser(hi, greater(lo, v.over(share))).and(visible))
	}
	return append(out, alpha.over(gain).plus(transparent))
}

func square(v *Value) *Value { return v.times(v) }

func lerp(from, to, t *Value) *Value { return to.minus(from).times(t).plus(from) }

const quietNaN = 0x7fc00000

func unlessNaN(v *Value, instead uint32) *Value { return choose(v.equals(v), v, bits(instead)) }

func toBFloat16(v *Value) *Value {
	v = unlessNaN(v, quietNaN)
	return v.shift(OpShiftRight, 16).and(bits(1)).plusInt(v.plusInt(bits(0x7fff))).shift(OpShiftRight, 16)
}

// Adding the float just below a half, with the value's sign, and truncating rounds half away from zero.
var almostHalf = bits(math.Float32bits(0.5) - 1)

func rounded(positive *Value) *Value { return positive.plus(almostHalf).truncated() }

func quantize(v *Value) *Value {
	quantum, lo, hi, zeroPoint := argument(0), argument(1), argument(2), argument(3)
	v = lesser(greater(v.and(v.equals(v)).over(quantum), lo), hi)
	return v.plus(v.and(bits(1 << 31)).or(almostHalf)).truncated().plusInt(zeroPoint).and(bits(0xff))
}

func gamma(x, power *Value) *Value {
	const ln2 = math.Ln2
	one, zero, shifter := number(1), number(0), number(3<<22+127)
	t := x.over(number(255))
	exponent := t.minusInt(number(math.Sqrt2/2)).shift(OpShiftSigned, 23)
	m := t.minusInt(exponent.shift(OpShiftLeft, 23))
	s := m.minus(one).over(m.plus(one))
	log := s.times(s).polynomial(2/ln2/9, 2/ln2/7, 2/ln2/5, 2/ln2/3, 2/ln2).times(s).plus(exponent.toFloat())

	y := lesser(greater(log.times(power), number(-127)), number(127))
	whole := y.plus(shifter)
	r := y.minus(whole.minus(shifter)).times(number(ln2))
	result := r.polynomial(255./720, 255./120, 255./24, 255./6, 255./2, 255, 255).times(whole.shift(OpShiftLeft, 23))
	return choose(zero.below(x).and(x.below(number(float32(math.Inf(1))))), result, greater(zero, x))
}

func mostAndSpan(r, g, b *Value) (most, span *Value) {
	most = greater(greater(r, g), b)
	return most, most.minus(lesser(lesser(r, g), b))
}

func saturate(r, g, b, factor *Value) (rgb [3]*Value) {
	most, span := mostAndSpan(r, g, b)
	k := lesser(greater(most, number(0)).over(span), factor)
	for c, v := range []*Value{r, g, b} {
		rgb[c] = most.minus(most.minus(v).times(k))
	}
	return rgb
}

func turnHue(r, g, b, sextants *Value) (rgb [3]*Value) {
	most, span := mostAndSpan(r, g, b)
	two := span.plus(span)
	four := two.plus(two)
	six := four.plus(two)
	hue := choose(most.equals(r), g.minus(b), choose(most.equals(g), b.minus(r).plus(two), r.minus(g).plus(four)))
	hue = hue.plus(span.times(sextants).plus(span))
	for c := 2; c >= 0; c-- {
		hue = choose(hue.below(six), hue, hue.minus(six))
		rgb[c] = most.minus(greater(lesser(lesser(hue, four.minus(hue)), span), number(0)))
		hue = hue.plus(two)
	}
	return rgb
}
