package main

// inverseDCT transforms two blocks at a time. A vector is one row of both, and then one column.
func inverseDCT(m machine) {
	const doc = "is inverseDCTGo. steps holds the DC's step in its low word, and then the others'."
	m.function("inverseDCTAsm", "func(residuals, levels *int16, strips, steps int)", doc, func(args []reg) {
		residuals, levels, strips, steps := args[0], args[1], args[2], m.fromScalar(args[3])
		first, others := m.pick(steps, 0, 1, 2, 3, 2, 3, 2, 3), m.pick(steps, 2, 3)
		m.loop(strips, 1, func() {
			var v []vec
			for y, step := range []vec{first, others, others, others} {
				level := m.load(16, levels, 16*y)
				m.store(16, levels, 16*y, m.bytes(0))
				sign, magnitude := m.shiftWords(level, -15), m.do(and, level, m.words(0x7fff))
				v = append(v, m.do(mulWords, m.do(subWords, m.do(xor, magnitude, sign), sign), step))
			}
			v = transposeBlocks(m, inverseDCT4(m, v))
			v[0] = m.do(addWords, v[0], m.words(4))
			for y, row := range transposeBlocks(m, inverseDCT4(m, v)) {
				m.store(16, residuals, 16*y, m.shiftWords(row, -3))
			}
			m.advance(levels, 64)
			m.advance(residuals, 64)
		})
		m.ret()
	})
}

func inverseDCT4(m machine, v []vec) []vec {
	cos := func(v vec) vec { return m.do(addWords, v, m.mulHigh(v, 20091)) }
	sin := func(v vec) vec { return m.do(addWords, v, m.mulHigh(v, 35468-65536)) }
	a, b := m.do(addWords, v[0], v[2]), m.do(subWords, v[0], v[2])
	c, d := m.do(subWords, sin(v[1]), cos(v[3])), m.do(addWords, cos(v[1]), sin(v[3]))
	return []vec{m.do(addWords, a, d), m.do(addWords, b, c), m.do(subWords, b, c), m.do(subWords, a, d)}
}

// transposeBlocks transposes two blocks of 4x4 words that lie side by side.
func transposeBlocks(m machine, v []vec) []vec {
	return m.interleave(8, 1, m.interleave(2, 2, v...)...)
}
