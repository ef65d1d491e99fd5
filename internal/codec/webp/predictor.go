package webp

import "github.com/fixpix/fixpix/internal/base/arith"

const (
	opaqueBlack = 0xff000000
	predictLeft = 1
)

// addPredictionsGo sets row[from:to] to residuals plus what one of the 16 modes predicts.
// from is at least 1, and above has a pixel more than row. Its hook is addPredictions, which overruns.
func addPredictionsGo(row, residuals, above []uint32, from, to, mode int) {
	for x := from; x < to; x++ {
		row[x] = addPixels(residuals[x], prediction(mode, row[x-1], above[x-1], above[x], above[x+1]))
	}
}

func prediction(mode int, left, topLeft, top, topRight uint32) uint32 {
	switch mode {
	case predictLeft:
		return left
	case 2:
		return top
	case 3:
		return topRight
	case 4:
		return topLeft
	case 5:
		return average(average(left, topRight), top)
	case 6:
		return average(left, topLeft)
	case 7:
		return average(left, top)
	case 8:
		return average(topLeft, top)
	case 9:
		return average(top, topRight)
	case 10:
		return average(average(left, topLeft), average(top, topRight))
	case 11:
		if manhattan(left, topLeft) > manhattan(top, topLeft) {
			return left
		}
		return top
	case 12:
		return eachChannel(func(i int) int32 { return channel(left, i) + channel(top, i) - channel(topLeft, i) })
	case 13:
		mean := average(left, top)
		return eachChannel(func(i int) int32 { return channel(mean, i) + (channel(mean, i)-channel(topLeft, i))/2 })
	}
	return opaqueBlack // libwebp takes 14 and 15 for 0
}

func channel(argb uint32, i int) int32 { return int32(uint8(argb >> (8 * i))) }

// eachChannel returns the pixel whose channels are nearest to f's values.
func eachChannel(f func(i int) int32) (argb uint32) {
	for i := range 4 {
		argb |= uint32(arith.ClampByte(f(i))) << (8 * i)
	}
	return argb
}

func manhattan(a, b uint32) (sum int32) {
	for i := range 4 {
		sum += abs(channel(a, i) - channel(b, i))
	}
	return sum
}

// average rounds each channel down.
func average(a, b uint32) uint32 { return a&b + (a^b)&0xfefefefe>>1 }

// addPixels adds each channel modulo 256.
func addPixels(a, b uint32) uint32 {
	const top = 0x80808080
	return (a&^top + b&^top) ^ (a^b)&top
}
