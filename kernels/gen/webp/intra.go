package main

// The layouts of a canvas and of a stencil.
const (
	canvasStride = 32
	stencilShift = 7
)

func predictColumns(m machine) {
	const doc = "is predictColumnsGo, for an even number of rows. sloped is 0 or -1."
	m.function("predictColumnsAsm", "func(dst, left *byte, residuals *int16, rows int, top uint64, sloped int)", doc, func(args []reg) {
		dst, left, residuals, rows := args[0], args[1], args[2], args[3]
		// side loads the four bytes that were stored together, and spreads the last over the words, if sloped.
		spread := m.do(or, m.bytes(3, none), m.do(without, m.bytes(none), m.pick(m.fromScalar(args[5]), 0)))
		side := func(y int) vec { return m.do(shuffle, m.load(4, left, y*canvasStride-3), spread) }
		top := m.do(subWords, m.widen(m.fromScalar(args[4]), 0), side(-1))
		m.loop(rows, 2, func() {
			for y := range 2 {
				prediction := m.do(minWords, m.do(maxWords, m.do(addWords, top, side(y)), m.words(0)), m.words(255))
				sum := m.do(addWords, prediction, m.load(16, residuals, 16*y))
				m.store(8, dst, y*canvasStride, m.do(packUnsigned, sum, sum))
			}
			m.advance(dst, 2*canvasStride)
			m.advance(left, 2*canvasStride)
			m.advance(residuals, 2*16)
		})
		m.ret()
	})
}

// predictSubblocks holds a subblock in one vector. It computes each kind of prediction and
// chooses among them, since a branch on the mode would seldom be predicted.
func predictSubblocks(m machine) {
	const doc = "is predictSubblocksGo, for so many rows of subblocks."
	m.function("predictSubblocksAsm", "func(dst *byte, residuals, modes *int16, stencils *uint8, rows int)", doc, func(args []reg) {
		dst, residuals, modes, stencils, rows := args[0], args[1], args[2], args[3], args[4]
		m.loop(rows, 1, func() {
			pair := func(y int) vec {
				return m.do(zip[4][0], m.load(4, dst, y*canvasStride-4), m.load(4, dst, (y+1)*canvasStride-4))
			}
			blocks := []vec{m.do(zip[8][0], pair(0), pair(2))}
			for x := range 4 {
				left := m.pick(blocks[x], 15, 11, 7, 3, none, none, none, none, none, none, none, none, none, none, none, none)
				above := m.pick(m.load(16, dst, 4*x-4-canvasStride), none, none, none, none, 3, 4, 5, 6, 7, 8, 9, 10, 11, none, none, none)
				prediction := predictSubblock(m, m.do(or, left, above), m.element(stencils, modes, 2*x, stencilShift))
				half := func(i int) vec {
					at := x/2*256 + x%2*8 + i*32
					return m.do(addWords, m.widen(prediction, i), m.do(zip[8][0], m.load(8, residuals, at), m.load(8, residuals, at+16)))
				}
				blocks = append(blocks, m.do(packUnsigned, half(0), half(1)))
			}
			for y, row := range m.interleave(4, 2, blocks[1:]...) {
				m.store(16, dst, y*canvasStride, row)
			}
			m.advance(dst, 4*canvasStride)
			m.advance(residuals, 4*16)
			m.advance(modes, 4*2)
		})
		m.ret()
	})
}

func predictSubblock(m machine, around vec, stencil reg) vec {
	field := func(i int) vec { return m.load(16, stencil, 16*i) }
	a, b, c := m.do(shuffle, around, field(0)), m.do(shuffle, around, field(1)), m.do(shuffle, around, field(2))
	mean := m.pick(m.shiftWords(m.do(addWords, m.sumHalves(a), m.words(4)), -3), 0)
	smooth := m.do(meanUp, m.do(meanDown, a, c), b)
	return m.choose(field(4), mean, m.choose(field(3), m.addDifference(a, c, b), smooth))
}
