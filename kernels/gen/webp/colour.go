package main

// convertYUV makes 16 pixels a turn. It keeps even and odd pixels apart until they are stored,
// since each of them lines up with the chroma.
func convertYUV(m machine, model string) {
	const signature = "func(dst, luma, alpha, cbNear, cbFar, crNear, crFar *byte, n int)"
	m.function("convert"+model+"Asm", signature, "is convertYUVGo for "+model+".", func(args []reg) {
		dst, luma, alpha, chroma, n := args[0], args[1], args[2], args[3:7], args[7]
		m.loop(n, 16, func() {
			cb, cr := upsample(m, chroma[0], chroma[1]), upsample(m, chroma[2], chroma[3])
			y := m.pick(m.load(16, luma, 0), 0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15)
			even, odd := toRGB(m, m.widen(y, 0), cb[0], cr[0]), toRGB(m, m.widen(y, 1), cb[1], cr[1])
			var planes []vec
			for c := range even {
				planes = append(planes, m.do(packUnsigned, even[c], odd[c]))
			}
			var out []vec
			if model == "RGBA" {
				out = interleaveRGBA(m, planes, m.load(16, alpha, 0))
				m.advance(alpha, 16)
			} else {
				out = interleaveRGB(m, planes)
			}
			for i, v := range out {
				m.store(16, dst, 16*i, v)
			}
			m.advance(dst, 16*len(out))
			m.advance(luma, 16)
			for _, r := range chroma {
				m.advance(r, 8)
			}
		})
		m.ret()
	})
}

// upsample returns the chroma of the even and of the odd pixels, as words.
func upsample(m machine, near, far reg) [2]vec {
	column := func(x int) vec {
		return m.do(addWords, m.do(mulWords, m.widen(m.load(8, near, x), 0), m.words(3)), m.widen(m.load(8, far, x), 0))
	}
	own := m.do(addWords, m.do(mulWords, column(1), m.words(3)), m.words(8))
	return [2]vec{m.shiftWords(m.do(addWords, own, column(0)), -4), m.shiftWords(m.do(addWords, own, column(2)), -4)}
}

func toRGB(m machine, y, cb, cr vec) [3]vec {
	y = m.scale(y, 19077)
	r := m.fold(addWords, y, m.scale(cr, 26149), m.words(-14234))
	g := m.fold(subWords, m.do(addWords, y, m.words(8708)), m.scale(cb, 6419), m.scale(cr, 13320))
	// Blue's factor, 33050, is too large for a word. Its sum can overflow one, but only far above 255.
	b := m.do(addSaturated, m.fold(addWords, y, m.scale(cb, 33050-128*256), m.words(-17685)), m.shiftWords(cb, 7))
	return [3]vec{m.shiftWords(r, -6), m.shiftWords(g, -6), m.shiftWords(b, -6)}
}

// place returns where a pixel is in a plane that has the even pixels first.
func place(pixel int) int { return pixel/2 + pixel%2*8 }

func interleaveRGB(m machine, planes []vec) (out []vec) {
	for part := range 3 {
		var shares []vec
		for c, plane := range planes {
			shares = append(shares, m.do(shuffle, plane, m.table(func(i int) int {
				if at := 16*part + i; at%3 == c {
					return place(at / 3)
				}
				return none
			})))
		}
		out = append(out, m.fold(or, shares[0], shares[1:]...))
	}
	return out
}

func interleaveRGBA(m machine, planes []vec, alpha vec) []vec {
	for c, plane := range planes {
		planes[c] = m.do(shuffle, plane, m.table(place))
	}
	return m.interleave(1, 2, append(planes, alpha)...)
}

func convertARGB(m machine) {
	const doc = "is convertARGBGo, for a multiple of four pixels. hasAlpha is 0 or 1. RGB overruns by 4 bytes."
	m.function("convertARGBAsm", "func(dst *byte, src *uint32, n, hasAlpha int)", doc, func(args []reg) {
		dst, src, n := args[0], args[1], args[2]
		m.cases(args[3], 2, func(hasAlpha int) {
			channels := 3 + hasAlpha
			m.loop(n, 4, func() {
				order := m.table(func(i int) int { return i/channels*4 + []int{2, 1, 0, 3}[i%channels] })
				m.store(16, dst, 0, m.do(shuffle, m.load(16, src, 0), order))
				m.advance(dst, 4*channels)
				m.advance(src, 16)
			})
		})
	})
}
