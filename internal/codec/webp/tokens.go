package webp

import "slices"

// The kinds of block, which have probabilities of their own.
const (
	planeLumaAC = iota // luma whose DC is in the Y2 block
	planeY2
	planeChroma
	planeLuma
	planes
)

// A macroblock's levels and residuals lie where their pixels would, in rows of eight:
//
//	rows  0-15  the left half of luma
//	rows 16-31  its right half
//	rows 32-39  Cb
//	rows 40-47  Cr
//
// A level is a quantised coefficient, as a magnitude and a sign bit.
const (
	cbValues         = 32 * 8
	crValues         = 40 * 8
	macroblockValues = 48 * 8

	signBit = 1 << 15
)

// Where each plane's contexts are in a border. A context is 1 if the block had tokens.
const (
	cbContexts = 4
	crContexts = 6
	y2Context  = 8
)

func lumaValues(x, y int) int { return x/2*16*8 + y*4*8 + x%2*4 }

var (
	y2Blocks     = []block{{above: y2Context, left: y2Context}}
	lumaBlocks   = grid(4, 0, lumaValues)
	chromaBlocks = slices.Concat(
		grid(2, cbContexts, func(x, y int) int { return cbValues + lumaValues(x, y) }),
		grid(2, crContexts, func(x, y int) int { return crValues + lumaValues(x, y) }))
)

var (
	zigzag = [16]int{0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 25, 18, 11, 19, 26, 27} // in rows of eight
	bands  = [16]int{0, 1, 2, 3, 6, 4, 5, 6, 6, 6, 6, 6, 6, 6, 6, 7}

	// categories are the tokens that stand for a range, with the probabilities of their extra bits.
	categories = [6]struct {
		least int
		probs []uint8
	}{
		{5, []uint8{159}},
		{7, []uint8{165, 145}},
		{11, []uint8{173, 148, 140}},
		{19, []uint8{176, 155, 140, 135}},
		{35, []uint8{180, 157, 141, 134, 130}},
		{67, []uint8{254, 254, 243, 230, 196, 177, 153, 140, 133, 130, 129}},
	}
)

// The nodes of one coefficient: a token tree for each of three contexts, the sign of a one,
// the sign of any greater level, and the categories' extra bits. Their number is odd, which
// spreads the busy ones over the sets of the CPU's cache.
const (
	treeNodes        = 11
	signOfOneNode    = 3 * treeNodes
	signNode         = signOfOneNode + 1
	extraNodes       = signNode + 1
	coefficientNodes = extraNodes + 1 + 2 + 3 + 4 + 5 + 11
)

// A tokenGraph is the syntax of a block of levels (RFC 6386, section 13), with a frame's probabilities.
type tokenGraph struct {
	nodes [2 * planes * 16 * coefficientNodes]edge
	start [planes]entries
}

func (g *tokenGraph) build(probs *tokenProbs) {
	for plane := range planes {
		first := 0
		if plane == planeLumaAC {
			first = 1
		}
		// tree returns an edge into the token tree of coefficient i.
		tree := func(i, context, node int) edge {
			if i == 16 {
				return lastEdge(1)
			}
			return edgeTo((plane*16+i)*coefficientNodes+context*treeNodes+node, probs[plane][bands[i]][context][node])
		}
		for above := range 2 {
			for left := range 2 {
				g.start[plane][above][left] = tree(first, above+left, 0)
			}
		}
		for i := first; i < 16; i++ {
			base, at := (plane*16+i)*coefficientNodes, zigzag[i]
			set := func(node int, zero, one edge) { g.nodes[2*(base+node)], g.nodes[2*(base+node)+1] = zero, one }
			signOfOne, sign := edgeTo(base+signOfOneNode, 128), edgeTo(base+signNode, 128)
			set(signOfOneNode, tree(i+1, 1, 0), tree(i+1, 1, 0).adding(at, signBit))
			set(signNode, tree(i+1, 2, 0), tree(i+1, 2, 0).adding(at, signBit))

			var category [len(categories)]edge
			node := extraNodes
			for c := range categories {
				next := sign
				for bit, prob := range slices.Backward(categories[c].probs) {
					set(node, next, next.adding(at, 1<<(len(categories[c].probs)-1-bit)))
					next = edgeTo(base+node, prob)
					node++
				}
				category[c] = next.adding(at, categories[c].least)
			}

			for context := range 3 {
				root := context * treeNodes
				to := func(node int) edge { return tree(i, context, node) }
				set(root, lastEdge(min(i-first, 1)), to(1))
				set(root+1, tree(i+1, 0, 1), to(2)) // no block ends just after a zero
				set(root+2, signOfOne.adding(at, 1), to(3))
				set(root+3, to(4), to(6))
				set(root+4, sign.adding(at, 2), to(5))
				set(root+5, sign.adding(at, 3), sign.adding(at, 4))
				set(root+6, to(7), to(8))
				set(root+7, category[0], category[1])
				set(root+8, to(9), to(10))
				set(root+9, category[2], category[3])
				set(root+10, category[4], category[5])
			}
		}
	}
}

// read reads blocks of one plane into levels, which are zero, and reports whether any had tokens.
func (g *tokenGraph) read(d *boolDecoder, plane int, blocks []block, above, left *border, levels []int16) bool {
	return walk(d, g.nodes[:], &g.start[plane], blocks, above, left, levels) != 0
}
