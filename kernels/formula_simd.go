//go:build !purego && (amd64 || arm64)

package kernels

import "unsafe"

// formulaSIMD calls each kernel by name, since rows would escape through a function value.
func formulaSIMD(f formula, dst, src *byte, n int, with *operands) {
	other, span, args := (*byte)(unsafe.Pointer(unsafe.SliceData(with.other))), with.span, &with.args[0]
	switch f {
	case scaleFormula:
		scaleFloats(dst, src, other, n, span, args)
	case float16Formula:
		scaleToFloat16(dst, src, other, n, span, args)
	case bfloat16Formula:
		scaleToBFloat16(dst, src, other, n, span, args)
	case quantizeFormula:
		scaleToBytes(dst, src, other, n, span, args)
	case stretchFormula:
		stretchFloats(dst, src, other, n, span, args)
	case stretchBytesFormula:
		stretchBytes(dst, src, other, n, span, args)
	case squareFormula:
		squareFloats(dst, src, other, n, span, args)
	case addSquaresFormula:
		addSquares(dst, src, other, n, span, args)
	case blendFormula:
		lerpFloats(dst, src, other, n, span, args)
	case solarizeFormula:
		solarizeFloats(dst, src, other, n, span, args)
	case gammaFormula:
		gammaFloats(dst, src, other, n, span, args)
	case leastFormula:
		leastFloats(dst, src, other, n, span, args)
	case mostFormula:
		mostFloats(dst, src, other, n, span, args)
	case clipFormula:
		clipFloats(dst, src, other, n, span, args)
	case roundFormula:
		roundFloats(dst, src, other, n, span, args)
	case floatFormula:
		floatBytes(dst, src, other, n, span, args)
	case widenFormula:
		widenWords(dst, src, other, n, span, args)
	case mergeFormula:
		mergeBits(dst, src, other, n, span, args)
	case ids2To1Formula:
		ids2To1(dst, src, other, n, span, args)
	case ids4To1Formula:
		ids4To1(dst, src, other, n, span, args)
	case ids4To2Formula:
		ids4To2(dst, src, other, n, span, args)
	case ids2To4Formula:
		ids2To4(dst, src, other, n, span, args)
	case split2Formula:
		splitFloats2(dst, src, other, n, span, args)
	case splitFormula:
		splitFloats3(dst, src, other, n, span, args)
	case split4Formula:
		splitFloats4(dst, src, other, n, span, args)
	case grayFormula:
		grayFloats3(dst, src, other, n, span, args)
	case gray4Formula:
		grayFloats4(dst, src, other, n, span, args)
	case swapFormula:
		swapFloats3(dst, src, other, n, span, args)
	case swap4Formula:
		swapFloats4(dst, src, other, n, span, args)
	case fromGrayFormula:
		fromGrayFloats3(dst, src, other, n, span, args)
	case fromGray4Formula:
		fromGrayFloats4(dst, src, other, n, span, args)
	case saturateFormula:
		saturateFloats3(dst, src, other, n, span, args)
	case saturate4Formula:
		saturateFloats4(dst, src, other, n, span, args)
	case hueFormula:
		hueFloats3(dst, src, other, n, span, args)
	case hue4Formula:
		hueFloats4(dst, src, other, n, span, args)
	case hsvFormula:
		hsvFloats3(dst, src, other, n, span, args)
	case hsv4Formula:
		hsvFloats4(dst, src, other, n, span, args)
	case hsvBytesFormula:
		hsvBytes3(dst, src, other, n, span, args)
	case hsvBytes4Formula:
		hsvBytes4(dst, src, other, n, span, args)
	case premultiplyFormula:
		premultiplyFloats2(dst, src, other, n, span, args)
	case premultiply4Formula:
		premultiplyFloats4(dst, src, other, n, span, args)
	case unpremultiplyFormula:
		unpremultiplyFloats2(dst, src, other, n, span, args)
	case unpremultiply4Formula:
		unpremultiplyFloats4(dst, src, other, n, span, args)
	}
}
