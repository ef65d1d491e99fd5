package webp

import "sync"

// The modes of prediction. Whole blocks have the first four.
const (
	modeDC = iota
	modeTrueMotion
	modeVertical
	modeHorizontal
	modeRightDown
	modeVerticalRight
	modeLeftDown
	modeVerticalLeft
	modeHorizontalDown
	modeHorizontalUp
	subblockModes
)

// A macroblock is what the first partition says of 16x16 pixels.
type macroblock struct {
	segment      int
	skipped      bool // it has no tokens
	split        bool // its luma is predicted in subblocks of 4x4
	luma, chroma int
	subblocks    [16]int16
}

// A modeGraph is the syntax of a subblock's mode, which is both its value and its context.
type modeGraph struct {
	nodes []edge
	start entries
}

var (
	modeBlocks = grid(4, 0, func(x, y int) int { return 4*y + x })

	subblockModeGraph = sync.OnceValue(func() *modeGraph {
		g := new(modeGraph)
		for above := range subblockModes {
			for left := range subblockModes {
				root := len(g.nodes) / 2
				to := func(node int) edge { return edgeTo(root+node, subblockModeProbs[above][left][node]) }
				leaf := func(mode int) edge { return lastEdge(mode).adding(0, mode) }
				g.start[above][left] = to(0)
				g.nodes = append(g.nodes,
					leaf(modeDC), to(1),
					leaf(modeTrueMotion), to(2),
					leaf(modeVertical), to(3),
					to(4), to(6),
					leaf(modeHorizontal), to(5),
					leaf(modeRightDown), leaf(modeVerticalRight),
					leaf(modeLeftDown), to(7),
					leaf(modeVerticalLeft), to(8),
					leaf(modeHorizontalDown), leaf(modeHorizontalUp))
			}
		}
		return g
	})
)

// read reads a macroblock's header (RFC 6386, section 19.3). The borders hold subblocks' modes.
func (m *macroblock) read(d *boolDecoder, h *frameHeader, above, left *border) {
	*m = macroblock{}
	if h.hasSegmentMap {
		high := d.bit(h.segmentProbs[0])
		m.segment = 2*high + d.bit(h.segmentProbs[1+high])
	}
	m.skipped = h.maySkip && d.bit(h.skipProb) != 0
	m.split = d.bit(145) == 0
	if m.split {
		g := subblockModeGraph()
		walk(d, g.nodes, &g.start, modeBlocks, above, left, m.subblocks[:])
	} else {
		if d.bit(156) == 0 {
			m.luma = [2]int{modeDC, modeVertical}[d.bit(163)]
		} else {
			m.luma = [2]int{modeHorizontal, modeTrueMotion}[d.bit(128)]
		}
		for i := range 4 {
			above[i], left[i] = uint8(m.luma), uint8(m.luma)
		}
	}
	switch {
	case d.bit(142) == 0:
		m.chroma = modeDC
	case d.bit(114) == 0:
		m.chroma = modeVertical
	case d.bit(183) == 0:
		m.chroma = modeHorizontal
	default:
		m.chroma = modeTrueMotion
	}
}
