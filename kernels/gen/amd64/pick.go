package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A nearest resize is a list of groups: a load, a byte shuffle and a store each. Stores
// overlap, and each is overwritten by the next past the pixels that it holds.
func pick() {
	for _, s := range both {
		s.function("pick", "func(dst, src *byte, groups *int32, n int, shuffles *byte, ahead int)",
			"does n groups, each a source and a destination offset. AVX2 takes a lane at a time.")
		dst, src, groups, shuffles, later := arg("dst"), arg("src"), arg("groups"), arg("shuffles"), arg("ahead")
		ADDQ(src, later)
		repeat("group", arg("n"), func() {
			from, to := GP64(), GP64()
			MOVL(at(groups), from.As32())
			MOVL(at(groups).Offset(4), to.As32())
			PREFETCHT0(plus(later, from))
			if s.wide() {
				v := s.load(at(shuffles))
				VPERMB(plus(src, from), v, v)
				VMOVDQU64(v, plus(dst, to))
				ADDQ(U8(64), shuffles)
			} else {
				v := XMM()
				VMOVDQU(plus(src, from), v)
				VPSHUFB(at(shuffles), v, v)
				VMOVDQU(v, plus(dst, to))
				ADDQ(U8(16), shuffles)
			}
			ADDQ(U8(8), groups)
		})
		done()
	}
	for pixel := 1; pixel <= 4; pixel++ {
		pickApart(pixel)
	}
}

// Where a group would hold few pixels, each has a load of its own, and eight share the stores.
func pickApart(pixel int) {
	avx2.function(fmt.Sprint("pickApart", pixel), "func(dst, src *byte, offsets *int32, n, ahead int)", "picks n pixels, a multiple of eight.")
	dst, src, offsets, later := arg("dst"), arg("src"), arg("offsets"), arg("ahead")
	copyOctet := copyDwords(pixel, func(g *octet, i int) GPVirtual {
		offset := g.offset(i)
		if i%2 == 0 {
			PREFETCHT0(plus(later, offset))
		}
		return offset
	})
	ADDQ(src, later)
	sweep("pixels", argMem("n"), 8, func(i GPVirtual) {
		copyOctet(&octet{rows: [2]GPVirtual{src}, spots: at(offsets).Idx(i, 4), dst: at(dst)})
		ADDQ(U8(8*pixel), dst)
	})
	done()
}
