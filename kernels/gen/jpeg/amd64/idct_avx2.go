package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/fixpix/fixpix/kernels/gen/jpeg/spec"
)

const idctSignature = "func(dst *byte, stride, dstStep int, coefs *int16, coefBytes int, quant *int16, n int)"

// frequencyPairs are multiplied and added by one instruction: even, then odd.
var frequencyPairs = [4][2]int{{0, 4}, {2, 6}, {1, 3}, {5, 7}}

// lowPairs are those of a smooth block, which has only the lowest four frequencies each way. A third
// to a half of a photo's blocks are smooth, and they take half the work.
var lowPairs = [2][2]int{{0, 2}, {1, 3}}

// An idct holds one block in each 128-bit half. In both passes a vector is a pair
// of frequencies, and a dword is one of four lines: in the first pass the even
// columns or the odd, and in the second the upper rows or the lower.
type idct struct {
	size                                   int
	dst, stride, dstStep, coefs, coefBytes Register
	quants, columns, rows                  Mem // scratch
}

func idctAVX2(size int) {
	t := avx2
	function(fmt.Sprintf("idct%dAVX2", size), idctSignature, fmt.Sprintf("turns n > 0 blocks into %[1]dx%[1]d samples each.", size))
	Attributes(0) // the frame is too large for NOSPLIT
	k := idct{size: size, dst: param("dst"), stride: param("stride"), dstStep: param("dstStep"), coefs: param("coefs"), coefBytes: param("coefBytes")}
	quant, n, aligned := param("quant"), param("n"), GP64()
	LEAQ(AllocLocal(25*32).Offset(31), aligned)
	ANDQ(I8(-32), aligned)
	k.quants, k.columns, k.rows = Mem{Base: aligned}, Mem{Base: aligned, Disp: 8 * 32}, Mem{Base: aligned, Disp: 16 * 32}
	for i := range 8 {
		q := t.vec()
		VBROADCASTI128(Mem{Base: quant, Disp: 16 * i}, q)
		t.move(q, k.quants.Offset(32*i))
	}

	Label("loop")
	CMPQ(n, U8(1))
	JNE(LabelRef("two"))
	Comment("A last block fills both halves")
	XORQ(k.dstStep, k.dstStep)
	XORQ(k.coefBytes, k.coefBytes)
	Label("two")
	k.unlessSmooth("detailed")
	k.smooth()
	JMP(LabelRef("next"))
	Label("detailed")
	k.detailed()

	Label("next")
	LEAQ(Mem{Base: k.dst, Index: k.dstStep, Scale: 2}, k.dst)
	LEAQ(Mem{Base: k.coefs, Index: k.coefBytes, Scale: 2}, k.coefs)
	SUBQ(U8(2), n)
	JGT(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

// blocks returns where both blocks lie, so many bytes in.
func (k *idct) blocks(offset int) (first, second Mem) {
	return Mem{Base: k.coefs, Disp: offset}, Mem{Base: k.coefs, Index: k.coefBytes, Scale: 1, Disp: offset}
}

// unlessSmooth jumps if either block has a higher frequency.
func (k *idct) unlessSmooth(to LabelRef) {
	t, high := avx2, slices.Repeat([]int{-1}, 64)
	for i := range 16 {
		high[spec.Zigzag(i/4, i%4)] = 0
	}
	var found VecVirtual
	for i := range 4 {
		first, second := k.blocks(32 * i)
		v := t.apply(or, second, t.load(first))
		if wanted := high[16*i:][:16]; slices.Contains(wanted, 0) {
			VPAND(t.repeat(2, wanted...), v, v)
		}
		if found != nil {
			VPOR(found, v, v)
		}
		found = v
	}
	VPTEST(found, found)
	JNE(to)
}

// dequantise loads the first n vectors of both blocks.
func (k *idct) dequantise(n int) (sources [8]VecVirtual) {
	for i := range n {
		v := avx2.vec()
		first, second := k.blocks(16 * i)
		VBROADCASTI128(first, v)
		VINSERTI128(U8(1), second, v, v)
		sources[i] = avx2.apply(VPMULLW, k.quants.Offset(32*i), v)
	}
	return sources
}

// rowWriter returns what stores row i of each half as the blocks' next rows.
func (k *idct) rowWriter() func(i int, halves [2]Op) {
	out := GP64()
	MOVQ(k.dst, out)
	return func(i int, halves [2]Op) {
		storeRow(k.size, i, halves[0], Mem{Base: out})
		storeRow(k.size, i, halves[1], Mem{Base: out, Index: k.dstStep, Scale: 1})
		ADDQ(k.stride, out)
	}
}

// storeRows stores up to four rows, given the second pass's outputs.
func (k *idct) storeRows(write func(int, [2]Op), columns []VecVirtual) {
	for _, samples := range packRows(columns) {
		halves := halvesOf(samples)
		for i := range min(16/k.size, k.size) {
			write(i, halves)
		}
	}
}

func (k *idct) smooth() {
	t, sources, write := avx2, k.dequantise(spec.Zigzag(3, 3)/8+1), k.rowWriter()
	lines := [4]int{0, 2, 1, 3}
	even, odd := unzigzag(sources, lowPairs[0], lines), unzigzag(sources, lowPairs[1], lines)

	Comment("Blocks without detail, as backgrounds have, need no transform")
	detail := t.vec()
	VPSRLDQ(U8(2), even, detail)
	VPOR(odd, detail, detail)
	VPTEST(detail, detail)
	JNE(LabelRef("smooth"))
	flat := halvesOf(flatSamples(even))
	for range k.size {
		write(0, flat)
	}
	JMP(LabelRef("next"))

	Label("smooth")
	var pairs [][2]VecVirtual
	for four := range slices.Chunk(lowPass(k.size, 0, even, odd), 4) {
		pairs = append(pairs, transposePairs(four))
	}
	for _, rows := range pairs {
		k.storeRows(write, lowPass(k.size, 1, rows[0], rows[1]))
	}
}

func (k *idct) detailed() {
	t, sources := avx2, k.dequantise(8)
	for i := range 8 {
		columns := frequencyPairs[i/4*2:]
		if pair := frequencyPairs[i%4]; spec.Weight(k.size, 0, pair[0]) != 0 {
			t.move(unzigzag(sources, pair, [4]int{columns[0][0], columns[0][1], columns[1][0], columns[1][1]}), k.columns.Offset(32*i))
		}
	}

	Comment("Columns")
	for parity := range 2 {
		for i, four := range slices.Collect(slices.Chunk(pass(k.size, 0, k.columns.Offset(4*32*parity)), 4)) {
			for p, v := range transposePairs(four) {
				t.move(v, k.rows.Offset(32*(4*i+2*parity+p)))
			}
		}
	}

	Comment("Rows")
	write := k.rowWriter()
	for y := 0; y < k.size; y += 4 {
		k.storeRows(write, pass(k.size, 1, k.rows.Offset(32*y)))
	}
}

// transposePairs turns four rows from the first pass into two pairs of frequencies for the second.
func transposePairs(rows []VecVirtual) (pairs [2]VecVirtual) {
	upper, lower := packWords(rows)
	for p, dwords := range []U8{0x88, 0xdd} {
		pairs[p] = avx2.vec()
		VSHUFPS(dwords, lower, upper, pairs[p])
	}
	return pairs
}

// unzigzag collects a pair of rows, interleaved, for four columns.
// Sources whose words do not collide are blended, and share one shuffle.
func unzigzag(sources [8]VecVirtual, rows [2]int, columns [4]int) (all VecVirtual) {
	t := avx2
	place := func(word int) int { return spec.Zigzag(rows[word%2], columns[word/2%4]) }
	var wanted [8]uint8 // by source, a bit for each word
	for word := range 8 {
		wanted[place(word)/8] |= 1 << (place(word) % 8)
	}
	for wanted != [8]uint8{} {
		var blend VecVirtual
		var taken uint8
		var included [8]bool
		for s, words := range wanted {
			if words == 0 || words&taken != 0 {
				continue
			}
			if previous := blend; previous == nil {
				blend = sources[s]
			} else {
				blend = t.vec()
				VPBLENDW(U8(words), sources[s], previous, blend)
			}
			taken, included[s], wanted[s] = taken|words, true, 0
		}
		part := t.apply(VPSHUFB, t.table(1, func(i int) int {
			if k := place(i / 2); included[k/8] {
				return k%8*2 + i%2
			}
			return 0x80
		}), blend)
		if all == nil {
			all = part
		} else {
			VPOR(part, all, all)
		}
	}
	return all
}

// pass transforms the four vectors of pairs at from, and returns each output as dwords.
func pass(size, number int, from Mem) []VecVirtual {
	t, shift := avx2, spec.Shift(size, number)
	var pairs [4]VecVirtual
	product := func(p, n, sign int) VecVirtual {
		if pairs[p] == nil {
			pairs[p] = t.load(from.Offset(32 * p))
		}
		u := frequencyPairs[p]
		return t.apply(VPMADDWD, t.repeat(2, sign*spec.Weight(size, n, u[0]), sign*spec.Weight(size, n, u[1])), pairs[p])
	}
	out, round := make([]VecVirtual, size), bias(size, number)
	finish := func(n int, even VecVirtual) {
		odd := t.apply(VPADDD, product(2, n, 1), product(3, n, 1))
		out[n] = t.apply(VPSRAD, U8(shift), t.apply(VPADDD, odd, even))
		out[size-1-n] = t.apply(VPSRAD, U8(shift), t.apply(VPSUBD, odd, even))
	}
	for n := range max(size/4, 1) {
		// Negated, because 32768 is no int16.
		flat := t.apply(VPSUBD, product(0, n, -1), round)
		if size == 2 {
			finish(n, flat)
			continue
		}
		wave := product(1, n, 1)
		finish(n, t.apply(VPADDD, wave, flat))
		finish(size/2-1-n, t.apply(VPSUBD, wave, flat))
	}
	return out
}

// lowPass is pass for a smooth block.
func lowPass(size, number int, even, odd VecVirtual) []VecVirtual {
	t, shift := avx2, U8(spec.Shift(size, number))
	out, round := make([]VecVirtual, size), bias(size, number)
	for n := range size / 2 {
		product := func(p, sign int, pair VecVirtual) VecVirtual {
			return t.apply(VPMADDWD, t.repeat(2, sign*spec.Weight(size, n, lowPairs[p][0]), sign*spec.Weight(size, n, lowPairs[p][1])), pair)
		}
		e, o := t.apply(VPSUBD, product(0, -1, even), round), product(1, 1, odd)
		out[n], out[size-1-n] = t.apply(VPSRAD, shift, t.apply(VPADDD, o, e)), t.apply(VPSRAD, shift, t.apply(VPSUBD, o, e))
	}
	return out
}

// bias returns what rounds a pass. At full size no sum comes near 32 bits, so the second's also adds the samples' 128.
func bias(size, number int) VecVirtual {
	shift := spec.Shift(size, number)
	if size == 8 && number == 1 {
		return avx2.load(avx2.repeat(4, 128<<shift+1<<(shift-1)))
	}
	return avx2.load(avx2.repeat(4, 1<<(shift-1)))
}

// packWords packs four outputs of a pass into two vectors. Two outputs fill both.
func packWords(out []VecVirtual) (first, second VecVirtual) {
	first = avx2.apply(VPACKSSDW, out[1], out[0])
	if len(out) == 2 {
		return first, first
	}
	return first, avx2.apply(VPACKSSDW, out[3], out[2])
}

// packRows turns the second pass's outputs, which are columns, into rows of samples.
func packRows(columns []VecVirtual) (rows []VecVirtual) {
	t := avx2
	for four := range slices.Chunk(columns, 4) {
		left, right := packWords(four)
		var samples VecVirtual
		if len(columns) == 8 {
			samples = t.apply(VPACKUSWB, right, left)
		} else {
			samples = t.apply(xor, t.repeat(1, 0x80), t.apply(VPACKSSWB, right, left))
		}
		transposed := t.table(1, func(i int) int { return i%len(four)*4 + i/len(four)%4 })
		rows = append(rows, t.apply(VPSHUFB, transposed, samples))
	}
	if len(rows) == 1 {
		return rows
	}
	return []VecVirtual{t.apply(VPUNPCKLDQ, rows[1], rows[0]), t.apply(VPUNPCKHDQ, rows[1], rows[0])}
}

func halvesOf(v VecVirtual) [2]Op {
	upper := XMM()
	VEXTRACTI128(U8(1), v, upper)
	return [2]Op{v.AsX(), upper}
}

// flatSamples fills each half with what both passes make of its first word alone.
func flatSamples(dc VecVirtual) VecVirtual {
	t := avx2
	v := t.apply(VPSHUFB, t.repeat(1, 0, 1), dc)
	VPADDSW(t.repeat(2, 4), v, v)
	VPSRAW(U8(3), v, v)
	VPACKSSWB(v, v, v)
	VPXOR(t.repeat(1, 0x80), v, v)
	return v
}

// storeRow stores row i of those in a 128-bit vector.
func storeRow(size, i int, rows Op, to Mem) {
	switch {
	case size == 2:
		VPEXTRW(U8(i), rows, to)
	case size == 4:
		VPEXTRD(U8(i), rows, to)
	case i == 0:
		VMOVQ(rows, to)
	default:
		VMOVHPS(rows, to)
	}
}
