package main

// The loop filters, as the decoder numbers them.
const (
	simpleFilter = iota
	subblockFilter
	macroblockFilter
	filters
)

const (
	filterSignature = "func(first, second *byte, stride int, limits *uint8, filter int)"
	filterDoc       = "is filterEdgeGo. first and second are four pixels before their edges."
)

// A vector is 16 pixels at one distance from the edge: p3 p2 p1 p0 | q0 q1 q2 q3.
const p1, p0, q0, q1 = 2, 3, 4, 5

// loadHalves returns eight rows, with 8 bytes from each of two places.
func loadHalves(m machine, first, second, stride reg) (rows []vec) {
	first, second = m.clone(first), m.clone(second)
	for range 8 {
		rows = append(rows, m.do(zip[8][0], m.load(8, first, 0), m.load(8, second, 0)))
		m.advanceBy(first, stride)
		m.advanceBy(second, stride)
	}
	return rows
}

func filterHorizontal(m machine) {
	m.function("filterHorizontalAsm", filterSignature, filterDoc, func(args []reg) {
		first, second, stride := args[0], args[1], args[2]
		m.cases(args[4], filters, func(filter int) {
			v := loadHalves(m, first, second, stride)
			filterAcross(m, filter, v, args[3])
			reach := filter + 1
			for i, row := range v[:q0+reach] {
				if i >= q0-reach {
					m.store(8, first, 0, row)
					m.storeHigh(second, row)
				}
				m.advanceBy(first, stride)
				m.advanceBy(second, stride)
			}
		})
	})
}

// filterVertical transposes 16 rows of 8 pixels, filters, and transposes them back.
func filterVertical(m machine) {
	m.function("filterVerticalAsm", filterSignature, filterDoc, func(args []reg) {
		first, second, stride := args[0], args[1], args[2]
		m.cases(args[4], filters, func(filter int) {
			var v []vec
			from := [2]reg{m.clone(first), m.clone(second)}
			for range 8 {
				v = append(v, m.do(zip[1][0], m.load(8, from[0], 0), m.load(8, from[1], 0)))
				m.advanceBy(from[0], stride)
				m.advanceBy(from[1], stride)
			}
			v = m.interleave(2, 3, v...)
			filterAcross(m, filter, v, args[3])
			for _, rows := range m.interleave(1, 3, v...) {
				m.store(8, first, 0, rows)
				m.storeHigh(second, rows)
				m.advanceBy(first, stride)
				m.advanceBy(second, stride)
			}
		})
	})
}

// filterMasks returns where a filter applies, and where the variance is low.
func filterMasks(m machine, filter int, v []vec, limits reg) (applies, smooth vec) {
	excess := func(v vec, limit int) vec { return m.do(subUnsigned, v, m.pick(m.load(4, limits, 0), limit)) }
	step := func(i int) vec { return m.do(distance, v[i], v[i+1]) }
	across := step(p0)
	over := excess(m.fold(addUnsigned, m.do(meanDown, m.do(distance, v[p1], v[q1]), m.bytes(0)), across, across), 0)
	if filter != simpleFilter {
		variance := m.do(greatest, step(p1), step(q0))
		smooth = m.do(equal, excess(variance, 2), m.bytes(0))
		for _, i := range []int{0, 1, 5, 6} {
			variance = m.do(greatest, variance, step(i))
		}
		over = m.do(or, over, excess(variance, 1))
	}
	return m.do(equal, over, m.bytes(0)), smooth
}

// filterAcross filters v in place, as signed bytes.
func filterAcross(m machine, filter int, v []vec, limits reg) {
	applies, smooth := filterMasks(m, filter, v, limits)
	flipSigns := func(reach int) {
		for i := q0 - reach; i < q0+reach; i++ {
			v[i] = m.do(xor, v[i], m.bytes(0x80))
		}
	}
	pull := func(i int, up, down vec) {
		v[p0-i], v[q0+i] = m.do(addSigned, v[p0-i], up), m.do(subSigned, v[q0+i], down)
	}
	pullNearest := func(w vec) (down vec) {
		down = m.shiftBytes(m.do(addSigned, w, m.bytes(4)), 3)
		pull(0, m.shiftBytes(m.do(addSigned, w, m.bytes(3)), 3), down)
		return down
	}
	reach := max(filter+1, 2)
	flipSigns(reach)
	outer, inner := m.do(subSigned, v[p1], v[q1]), m.do(subSigned, v[q0], v[p0])
	if filter == subblockFilter {
		outer = m.do(without, outer, smooth)
	}
	w := m.do(and, m.fold(addSigned, outer, inner, inner, inner), applies)
	switch filter {
	case simpleFilter:
		pullNearest(w)
	case subblockFilter:
		by := m.do(and, m.shiftBytes(m.do(add, pullNearest(w), m.bytes(1)), 1), smooth)
		pull(1, by, by)
	case macroblockFilter:
		pullNearest(m.do(without, w, smooth))
		w = m.do(and, w, smooth)
		var ninefold [2]vec
		for half := range ninefold {
			ninefold[half] = m.do(mulWords, m.shiftWords(m.do(zip[1][half], w, w), -8), m.words(9))
		}
		low, high := m.words(63), m.words(63)
		for i := 2; i >= 0; i-- {
			low, high = m.do(addWords, ninefold[0], low), m.do(addWords, ninefold[1], high)
			by := m.do(packSigned, m.shiftWords(low, -7), m.shiftWords(high, -7))
			pull(i, by, by)
		}
	}
	flipSigns(reach)
}
