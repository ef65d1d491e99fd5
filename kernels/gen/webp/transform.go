package main

import "slices"

// The bytes of a lossless pixel.
const blue, green, red = 0, 1, 2

// addPredictions does four pixels a turn in the modes that do not look left, and else one.
func addPredictions(m machine) {
	const signature = "func(row, residuals, above *uint32, n, mode int)"
	m.function("addPredictionsAsm", signature, "is addPredictionsGo. It overruns by 3 pixels.", func(args []reg) {
		row, residuals, above, n := args[0], args[1], args[2], args[3]
		m.cases(args[4], 15, func(mode int) { // the last case is also mode 15
			pixels, left := 4, vec(-1)
			if slices.Contains([]int{1, 5, 6, 7, 10, 11, 12, 13}, mode) {
				pixels, left = 1, m.load(4, row, -4)
			}
			m.loop(n, pixels, func() {
				top := func(dx int) vec { return m.load(4*pixels, above, 4*dx) }
				sum := m.do(add, m.load(4*pixels, residuals, 0), prediction(m, mode, left, top))
				m.store(4*pixels, row, 0, sum)
				if pixels == 1 {
					m.assign(left, sum)
				}
				for _, r := range []reg{row, residuals, above} {
					m.advance(r, 4*pixels)
				}
			})
		})
	})
}

func prediction(m machine, mode int, left vec, top func(dx int) vec) vec {
	mean := func(a, b vec) vec { return m.do(meanDown, a, b) }
	switch mode {
	case 1:
		return left
	case 2:
		return top(0)
	case 3:
		return top(1)
	case 4:
		return top(-1)
	case 5:
		return mean(mean(left, top(1)), top(0))
	case 6:
		return mean(left, top(-1))
	case 7:
		return mean(left, top(0))
	case 8:
		return mean(top(-1), top(0))
	case 9:
		return mean(top(0), top(1))
	case 10:
		return mean(mean(left, top(-1)), mean(top(0), top(1)))
	case 11:
		corner, up := top(-1), top(0)
		manhattan := func(v vec) vec { return m.sumHalves(m.do(distance, v, corner)) }
		return m.choose(m.do(greater32, manhattan(left), manhattan(up)), left, up)
	case 12:
		return m.addDifference(left, top(0), top(-1))
	case 13:
		middle, corner := mean(left, top(0)), top(-1)
		halfOver := func(a, b vec) vec { return mean(m.do(subUnsigned, a, b), m.bytes(0)) }
		return m.do(subUnsigned, m.do(addUnsigned, middle, halfOver(middle, corner)), halfOver(corner, middle))
	}
	return m.bytes(0, 0, 0, 0xff)
}

// addColours works on the two words of each pixel, whose low bytes are blue and red.
func addColours(m machine) {
	m.function("addColoursAsm", "func(dst, src, multipliers *uint32, n int)", "is addColoursGo. It overruns by 3 pixels.", func(args []reg) {
		dst, src, multipliers, n := args[0], args[1], args[2], args[3]
		m.loop(n, 4, func() {
			v, factors := m.load(16, src, 0), m.load(4, multipliers, 0)
			// A signed byte becomes a word by way of its top half. Bits 5 to 12 of the product are the delta.
			addDeltas := func(channel, toBlue, toRed int) {
				factor := m.shiftWords(m.pick(factors, none, toBlue, none, toRed), -8)
				product := m.do(mulWords, m.shiftWords(m.pickInPixels(v, none, channel, none, channel), -8), factor)
				v = m.do(add, v, m.do(and, m.shiftWords(product, -5), m.words(0xff)))
			}
			addDeltas(green, green, blue)
			addDeltas(red, red, none)
			m.store(16, dst, 0, v)
			m.advance(dst, 16)
			m.advance(src, 16)
			m.advance(multipliers, 4)
		})
		m.ret()
	})
}

func addGreen(m machine) {
	m.function("addGreenAsm", "func(dst, src *uint32, n int)", "is addGreenGo. It overruns by 3 pixels.", func(args []reg) {
		dst, src, n := args[0], args[1], args[2]
		m.loop(n, 4, func() {
			v := m.load(16, src, 0)
			m.store(16, dst, 0, m.do(add, v, m.pickInPixels(v, green, none, green, none)))
			m.advance(dst, 16)
			m.advance(src, 16)
		})
		m.ret()
	})
}
