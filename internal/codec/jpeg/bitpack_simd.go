//go:build !purego && (amd64 || arm64)

package jpeg

import "sync"

func packBlocks(heads, bodies []byte, coefs []int16) (written int, exact bool) {
	if !anySIMD() {
		return packBlocksGo(heads, bodies, coefs)
	}
	n := len(coefs) / 64
	_, _ = heads[n*headBytes-1], bodies[n*maxBodyBytes+bodyOverrun-1]
	written, changes := packBlocksSIMD(&heads[0], &bodies[0], &coefs[0], n, &groupTables().pack[0].mask[0][0])
	return written, changes>>maxWidth == 0
}

func unpackBlocks(coefs []int16, heads, bodies []byte, prefetch lookahead) (read int) {
	if !anySIMD() {
		return unpackBlocksGo(coefs, heads, bodies)
	}
	n := len(coefs) / 64
	_ = heads[n*headBytes-1]
	return unpackBlocksSIMD(&coefs[0], &heads[0], &bodies[0], n, prefetch.heads, prefetch.bodies, &groupTables().unpack[0].pick[0][0])
}

// Kernels take two groups at a time. These tables have what they need, by the byte that holds both widths.
type pairTables struct {
	pack   [maxWidth*0x11 + 1]packPair
	unpack [maxWidth*0x11 + 1]unpackPair
}

// A packPair joins neighbours three times over.
type packPair struct {
	mask   [2][8]uint16 // cuts each value to its width
	pairs  [2][8]uint16 // multiply and add to join two values in 32 bits
	quads  [2][4]uint32 // the same for two of those in 64; the upper four values start half a byte in if the width is odd
	shrink [2][16]byte  // moves those to where the lower four end
}

// An unpackPair brings each value to a word of its own.
type unpackPair struct {
	pick [2][16]byte  // the two bytes that hold it
	up   [2][8]uint16 // a factor that moves it to the word's top
	down [2][8]uint16 // one that brings it back, with its sign, in the upper half of a product
	_    [32]byte
}

var groupTables = sync.OnceValue(func() *pairTables {
	t := new(pairTables)
	for widths := range t.pack {
		for g, width := range [...]int{widths & 15, widths >> 4} {
			if width != 11 && width <= maxWidth {
				t.pack[widths].set(g, width)
				t.unpack[widths].set(g, width)
			}
		}
	}
	return t
})

func (p *packPair) set(g, width int) {
	const zero = 0x80 // as the index of a shuffle
	for i := range 8 {
		p.mask[g][i], p.pairs[g][i] = 1<<width-1, 1<<(i%2*width)
	}
	for i := range 4 {
		p.quads[g][i] = 1 << (i%2*2*width + i/2*(width%2)*4)
	}
	fill(p.shrink[g][:], zero)
	for i := range 8 {
		p.shrink[g][width/2+i] = byte(8 + i)
	}
}

func (p *unpackPair) set(g, width int) {
	for i := 0; i < 8 && width > 0; i++ {
		at := i * width
		p.pick[g][2*i], p.pick[g][2*i+1] = byte(at/8), byte(at/8+1)
		p.up[g][i], p.down[g][i] = 1<<(16-width-at%8), 1<<width
	}
}
