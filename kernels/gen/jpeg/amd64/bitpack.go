package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The decoder's bitpack.go has the format, and bitpack_simd.go the tables. A vector holds two groups.
const (
	headBytes     = 6
	pairTableBits = 7 // an entry has four vectors
)

// A groupPair is two groups of a block, on their way to or from its body.
type groupPair struct {
	entry        Mem // of the tables
	first, other Register
}

// pairAt reads the widths of a block's ith pair of groups.
func pairAt(heads, tables Register, i int) groupPair {
	offset, first, other := GP64(), GP64(), GP64()
	MOVBLZX(Mem{Base: heads, Disp: i}, other.As32())
	RORXL(U8(32-pairTableBits), other.As32(), offset.As32())
	MOVL(other.As32(), first.As32())
	ANDL(U8(15), first.As32())
	SHRL(U8(4), other.As32())
	return groupPair{Mem{Base: tables, Index: offset, Scale: 1}, first, other}
}

func (p groupPair) vector(i int) Mem { return p.entry.Offset(32 * i) }

// places returns where the two groups lie from body on.
func (p groupPair) places(body Register) (first, other Mem) {
	return Mem{Base: body}, Mem{Base: body, Index: p.first, Scale: 1}
}

func (p groupPair) pass(body Register) {
	ADDQ(p.first, p.other)
	ADDQ(p.other, body)
}

func unpackBlocks() {
	t := avx2
	function("unpackBlocksAVX2", "func(coefs *int16, heads, bodies *byte, n, headsAhead, bodiesAhead int, tables *byte) (read int)",
		"is unpackBlocksGo for n > 0 blocks.")
	coefs, heads, body, n := param("coefs"), param("heads"), param("bodies"), param("n")
	headsAhead, bodiesAhead, tables := param("headsAhead"), param("bodiesAhead"), param("tables")

	Label("block")
	PREFETCHT0(Mem{Base: heads, Index: headsAhead, Scale: 1})
	PREFETCHT0(Mem{Base: body, Index: bodiesAhead, Scale: 1})
	for i := range 4 {
		pair, v := pairAt(heads, tables, i), t.vec()
		first, other := pair.places(body)
		VMOVDQU(first, v.AsX())
		VINSERTI128(U8(1), other, v, v)
		VPSHUFB(pair.vector(0), v, v)
		VPMULLW(pair.vector(1), v, v)
		VPMULHW(pair.vector(2), v, v)
		t.move(v, Mem{Base: coefs, Disp: 32 * i})
		pair.pass(body)
	}
	copyWord(Mem{Base: heads, Disp: 4}, Mem{Base: coefs})
	ADDQ(U8(headBytes), heads)
	ADDQ(U32(128), coefs)
	DECQ(n)
	JNE(LabelRef("block"))

	SUBQ(param("bodies"), body)
	Store(body, Return("read"))
	VZEROUPPER()
	RET()
}

// ifRestIsEmpty jumps if a block has only zeros after its ith pair of groups, as most have.
func ifRestIsEmpty(heads Register, i int, to LabelRef) {
	if i < 3 {
		CMPL(Mem{Base: heads}, U32(1<<(8*i+8)))
		JCS(to)
	}
}

func copyWord(from, to Mem) {
	word := GP32()
	MOVWLZX(from, word)
	MOVW(word.As16(), to)
}

// packBlocks writes all the heads first, so that no body waits for its widths.
func packBlocks() {
	t := avx2
	function("packBlocksAVX2", "func(heads, bodies *byte, coefs *int16, n int, tables *uint16) (written, changes int)",
		"is packBlocksGo for n > 0 blocks. changes has a bit for the width of any value.")
	withoutDC := t.load(t.table(2, func(i int) int { return -min(i, 1) }))
	eachBlock := func(name string, body func(heads, coefs Register, load func(i int) VecVirtual)) {
		heads, coefs, n := param("heads"), param("coefs"), param("n")
		Label(name)
		body(heads, coefs, func(i int) VecVirtual {
			if i == 0 {
				return t.apply(and, Mem{Base: coefs}, withoutDC)
			}
			return t.load(Mem{Base: coefs, Disp: 32 * i})
		})
		ADDQ(U8(headBytes), heads)
		ADDQ(U32(128), coefs)
		DECQ(n)
		JNE(LabelRef(name))
	}

	seen := t.load(t.repeat(1, 0))
	eachBlock("head", func(heads, coefs Register, load func(int) VecVirtual) {
		changes := groupChanges(load)
		VPOR(changes, seen, seen)
		VMOVD(widthsOf(changes), Mem{Base: heads})
		copyWord(Mem{Base: coefs}, Mem{Base: heads, Disp: 4})
	})

	body, tables, zero := param("bodies"), param("tables"), t.load(t.repeat(1, 0))
	eachBlock("body", func(heads, _ Register, load func(int) VecVirtual) {
		for i := range 4 {
			pair := pairAt(heads, tables, i)
			twos := t.apply(VPMADDWD, pair.vector(1), t.apply(and, pair.vector(0), load(i)))
			factors := t.load(pair.vector(2))
			upper := t.apply(VPMULUDQ, t.apply(VPSRLQ, U8(32), factors), t.apply(VPSRLQ, U8(32), twos))
			fours := t.apply(or, upper, t.apply(VPMULUDQ, factors, twos))
			v := t.vec()
			VPBLENDD(U8(0xcc), zero, fours, v)
			VPOR(t.apply(VPSHUFB, pair.vector(3), fours), v, v)
			first, other := pair.places(body)
			VMOVDQU(v.AsX(), first)
			VEXTRACTI128(U8(1), v, other)
			pair.pass(body)
			ifRestIsEmpty(heads, i, "packed")
		}
		Label("packed")
	})

	SUBQ(param("bodies"), body)
	Store(body, Return("written"))
	all, changes := XMM(), GP64()
	VEXTRACTI128(U8(1), seen, all)
	VPOR(seen.AsX(), all, all)
	for _, order := range []U8{0x4e, 0xb1} {
		swapped := XMM()
		VPSHUFD(order, all, swapped)
		VPOR(swapped, all, all)
	}
	VMOVD(all, changes.As32())
	Store(changes, Return("changes"))
	VZEROUPPER()
	RET()
}

// groupChanges returns a doubleword for each group, with the bits at which any value differs from
// the bit below. The lower lane has the even groups, and the upper the odd.
func groupChanges(load func(i int) VecVirtual) VecVirtual {
	t := avx2
	changes := func(i int) VecVirtual {
		v := load(i)
		return t.apply(xor, v, t.apply(VPADDW, v, v))
	}
	fold := func(a, b VecVirtual) VecVirtual {
		return t.apply(or, t.apply(VPUNPCKLQDQ, b, a), t.apply(VPUNPCKHQDQ, b, a))
	}
	a, b, even, odd := fold(changes(0), changes(1)), fold(changes(2), changes(3)), t.vec(), t.vec()
	VSHUFPS(U8(0x88), b, a, even)
	VSHUFPS(U8(0xdd), b, a, odd)
	words := t.apply(or, even, odd)
	return t.apply(VPSRLD, U8(16), t.apply(or, words, t.apply(VPSLLD, U8(16), words)))
}

// widthsOf returns the first four bytes of a head. A float's exponent is the length of its integer.
func widthsOf(changes VecVirtual) Op {
	t := avx2
	exponents := t.vec()
	VCVTDQ2PS(changes, exponents)
	lengths := t.apply(VPSUBUSB, t.repeat(4, 126), t.apply(VPSRLD, U8(23), exponents))
	rounded := t.load(t.table(1, func(i int) int {
		if i%16 > 10 {
			return 12
		}
		return i % 16
	}))
	widths := t.apply(VPSHUFB, t.apply(VPMINUB, t.repeat(4, 15), lengths), rounded)
	both := XMM()
	VEXTRACTI128(U8(1), widths, both)
	VPSLLD(U8(4), both, both)
	VPOR(widths.AsX(), both, both)
	VPSHUFB(t.table(1, func(i int) int { return i % 4 * 4 }), both, both)
	return both
}
