package webp

// Bools are hard to predict, so a decoder that branches on them spends half of its time on
// mispredictions. Here the syntax of a block is a graph instead, with a node for each bool that
// may be read, and one loop walks it with conditional moves.

// An edge is what follows from a bool. A node is two edges in a row: for 0, and for 1.
//
//	bits 48-55  the probability of the next bool
//	bits 24-39  what to add to one of the block's values
//	bits 16-23  which value
//	bits  0-15  the next node's offset in bytes; or 1, and in bits 8-15 the block's context
//
// The assembly multiplies by a whole edge: the low fields are too small to change the result.
type edge uint64

const nodeBytes = 16

// edgeTo returns an edge to a node whose bool has the probability prob.
func edgeTo(node int, prob uint8) edge { return edge(prob)<<48 | edge(node*nodeBytes) }

// lastEdge returns an edge that ends a block, and leaves a context to its neighbours.
func lastEdge(context int) edge { return edge(context)<<8 | 1 }

// adding returns e, made to add amount to the block's value at index.
func (e edge) adding(index, amount int) edge { return e | edge(index)<<16 | edge(amount)<<24 }

// contexts is the number of values that a context may have.
const contexts = 10

// entries has the edges that lead into a graph, by the contexts above a block and to its left.
type entries [contexts][contexts]edge

// A border has the contexts along one side of a macroblock.
type border [16]uint8

// A block says where a walk finds its contexts and puts its values. The assembly knows its layout.
type block struct {
	above, left uint8
	values      uint16
}

// walkGo reads blocks, and adds their values to those in dst. It returns the union of their contexts.
//
// Its hook is walk. The graph and the blocks must lead nowhere outside nodes and dst.
func walkGo(d *boolDecoder, nodes []edge, start *entries, blocks []block, above, left *border, dst []int16) (union int) {
	for _, b := range blocks {
		e, values := start[above[b.above]][left[b.left]], dst[b.values:]
		for e&1 == 0 {
			e = nodes[int(uint16(e))/8+d.bit(uint8(e>>48))]
			values[uint8(e>>16)] += int16(e >> 24)
		}
		context := uint8(e >> 8)
		above[b.above], left[b.left] = context, context
		union |= int(context)
	}
	return union
}

// grid returns side x side blocks in raster order, whose contexts start at first in their borders.
func grid(side, first int, values func(x, y int) int) (blocks []block) {
	for y := range side {
		for x := range side {
			blocks = append(blocks, block{uint8(first + x), uint8(first + y), uint16(values(x, y))})
		}
	}
	return blocks
}
