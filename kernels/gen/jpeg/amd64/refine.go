package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/fixpix/fixpix/kernels/gen/jpeg/spec"
)

// A refiner parses a scan that refines AC coefficients. It lists the places of a block's zeros
// first. A run then leads to its target by one load, and whatever else lies before that takes
// a correction. PDEP would do without the list, but takes hundreds of cycles before Zen 3.
type refiner struct {
	acParser
	zero                         GPVirtual // the address of the next one in the list
	k                            GPVirtual // the first coefficient not yet passed
	corrections, added, positive GPVirtual
}

// count is the number of corrections to take. Rotations need it in this register.
var count = RCX

func parseRefinements() {
	function("parseRefinementsAVX2", "func("+acArguments+", changes *uint64, places *uint8) (done int)",
		"parses up to n blocks of a refining AC scan. scan points at an acScan's short codes.")
	p := refiner{newACParser(), GP64(), GP64(), GP64(), GP64(), GP64()}
	blocks := GP64() // of the empty run
	MOVQ(p.field("emptyRun"), blocks)
	VPCMPEQB(X0, X0, X0)

	Label("block")
	for _, r := range []GPVirtual{p.corrections, p.added, p.positive} {
		XORL(r.As32(), r.As32())
	}
	MOVQ(p.field("first"), p.k)
	TESTQ(blocks, blocks)
	JNE(LabelRef("rest"))
	p.peek(p.index)
	p.listZeros()

	p.makeIndex()
	Label("indexed")
	p.lookUp()
	run := p.symbol("run")
	CMPB(p.symbolField("size"), U8(1))
	JNE(LabelRef("noValue"))
	sign, total := p.symbol("length"), p.symbol("total")
	SHLXQ(sign, p.bits, sign)
	SHLXQ(total, p.bits, p.bits)
	ADDQ(total, p.pos)
	Comment("The next index lies after the corrections: BEXTR takes its width, and its lowest bit")
	width := spec.Const("symbolBits")
	LEAQ(Mem{Base: p.k, Index: run, Scale: 1, Disp: width<<8 + 64 - width}, p.index)
	target := p.pass(run)
	SUBQ(target, p.index)
	BEXTRQ(p.index, p.bits, p.index)
	SHRQ(U8(63), sign)
	SHLXQ(target, sign, sign)
	ORQ(sign, p.positive)
	BTSQ(target, p.added)
	CMPQ(count, U8(spec.MaxQuickCorrections()))
	JHI(LabelRef("far"))
	p.take(p.bits)
	CMPQ(p.k, p.field("last"))
	JLS(LabelRef("indexed"))
	Label("full")
	MOVL(U32(1), blocks.As32())
	JMP(LabelRef("commit"))

	Label("noValue")
	JHI(LabelRef("done"))
	p.searchIfLong()
	CMPL(run.As32(), U8(spec.Const("maxRun")))
	JEQ(LabelRef("zeros"))
	p.emptyRun(run, blocks)

	Label("rest")
	SHRXQ(p.k, p.old(), count)
	POPCNTQ(count, count)
	CMPQ(count, U8(57))
	JHI(LabelRef("longRest"))
	p.peek(p.bits)
	p.take(p.bits)

	Label("commit")
	p.record()
	p.commit(p.added)
	DECQ(blocks)
	MOVQ(blocks, p.field("emptyRun"))
	INCQ(p.done)
	CMPQ(p.done, nArgument)
	JLT(LabelRef("block"))
	p.finish()

	Label("longRest")
	p.takeMany()
	JMP(LabelRef("commit"))

	Label("zeros")
	p.pass(run)
	ADDQ(p.symbol("length"), p.pos)
	Label("far")
	CMPQ(p.k, U8(64))
	JHI(LabelRef("done")) // the run has passed the last zero
	p.takeMany()
	p.peek(p.index)
	CMPQ(p.k, p.field("last"))
	JLS(LabelRef("symbol"))
	JMP(LabelRef("full"))
	p.search()
}

func (p refiner) old() GPVirtual {
	old := GP64()
	MOVQ(p.mask(), old)
	ANDQ(p.field("band"), old)
	return old
}

// listZeros takes eight coefficients at a time. X0 holds 255s.
func (p refiner) listZeros() {
	zeros, end, group, list := GP64(), GP64(), GP64(), GP64()
	MOVQ(p.mask(), zeros)
	ANDNQ(p.field("band"), zeros, zeros)
	LEAQ(p.field("zeros"), p.zero)
	MOVQ(p.zero, end)
	places := param("places")
	for i := range 8 {
		MOVBLZX(zeros.As8(), group.As32())
		SHRQ(U8(8), zeros)
		MOVQ(Mem{Base: places, Index: group, Scale: 8}, list)
		if i > 0 {
			ADDQ(avx2.repeat(1, 8*i), list)
		}
		MOVQ(list, Mem{Base: end})
		POPCNTL(group.As32(), group.As32())
		ADDQ(group, end)
	}
	VMOVDQU(X0, Mem{Base: end})
}

// pass moves past a run of zeros and the one after it, whose place it returns. It sets the count.
func (p refiner) pass(run GPVirtual) (target GPVirtual) {
	target = GP64()
	MOVBLZX(Mem{Base: p.zero, Index: run, Scale: 1}, target.As32())
	LEAQ(Mem{Base: p.zero, Index: run, Scale: 1, Disp: 1}, p.zero)
	ADDQ(run, p.k)
	MOVQ(target, count)
	SUBQ(p.k, count)
	LEAQ(Mem{Base: target, Disp: 1}, p.k)
	return target
}

// take moves count corrections from the start of bits.
func (p refiner) take(bits GPVirtual) {
	taken := GP64()
	ROLQ(CL, bits)
	ADDQ(count, p.pos)
	BZHIQ(count, bits, taken)
	SHLXQ(count, p.corrections, p.corrections)
	ORQ(taken, p.corrections)
}

// takeMany takes corrections from the window in two halves, since a load may not hold them all.
func (p refiner) takeMany() {
	all := clone(count)
	SHRQ(U8(1), count)
	SUBQ(count, all)
	p.peek(p.bits)
	p.take(p.bits)
	MOVQ(all, count)
	p.peek(p.bits)
	p.take(p.bits)
}

// record writes the block's refinement.
func (p refiner) record() {
	change := GP64()
	IMUL3Q(U8(spec.Size("refinement")), p.done, change)
	ADDQ(param("changes"), change)
	MOVQ(p.old(), refinementField(change, "old"))
	MOVQ(p.corrections, refinementField(change, "corrections"))
	MOVQ(p.added, refinementField(change, "added"))
	MOVQ(p.positive, refinementField(change, "positive"))
}

func refinementField(change Register, name string) Mem {
	return Mem{Base: change, Disp: spec.Offset("refinement", name)}
}

// refine works out a byte for each coefficient: -1 to move it away from zero, which for
// zero itself is upwards, and 1 for the other way.
func refine() {
	function("refineAVX2", "func(coefs *int16, changes *uint64, n int, step int)", "applies n refinements to as many blocks.")
	coefs, change, n := param("coefs"), param("changes"), param("n")
	step := YMM()
	VMOVQ(param("step"), step.AsX())
	VPBROADCASTW(step.AsX(), step)
	bit := avx2.load(avx2.table(1, func(i int) int { return 1 << (i % 8) }))
	var spread [2]VecVirtual
	for half := range spread {
		spread[half] = avx2.load(avx2.table(1, func(i int) int { return 4*half + i/8 }))
	}

	Label("block")
	changed := GP64()
	MOVQ(refinementField(change, "corrections"), changed)
	ORQ(refinementField(change, "added"), changed)
	JEQ(LabelRef("next"))
	corrections := YMM()
	VMOVQ(correctionsByLane(change), corrections.AsX())
	VPBROADCASTQ(corrections.AsX(), corrections)
	old := avx2.apply(VPBROADCASTQ, refinementField(change, "old"))
	added := avx2.apply(VPBROADCASTQ, refinementField(change, "added"))
	positive := avx2.apply(VPBROADCASTQ, refinementField(change, "positive"))
	for half := range spread {
		expand := func(mask VecVirtual) VecVirtual { // to -1 for each bit that is set
			v := avx2.apply(VPSHUFB, spread[half], mask)
			VPAND(bit, v, v)
			return avx2.apply(VPCMPEQB, bit, v)
		}
		Comment("An old coefficient's correction is at the count of old ones after it in its lane")
		isOld := expand(old)
		sum := isOld
		for shift := 1; shift < 16; shift *= 2 {
			later := YMM()
			VPSRLDQ(U8(shift), sum, later)
			sum = avx2.apply(VPADDB, sum, later)
		}
		moves := avx2.apply(VPSHUFB, avx2.apply(VPSUBB, sum, isOld), expand(corrections))
		VPAND(isOld, moves, moves)
		up := expand(positive)
		VPADDB(up, moves, moves)
		VPADDB(avx2.apply(VPSUBB, expand(added), up), moves, moves)
		VPERMQ(U8(0b11_01_10_00), moves, moves)
		for i, widen := range []func(...Op){VPUNPCKLBW, VPUNPCKHBW} {
			at := Mem{Base: coefs, Disp: 64*half + 32*i}
			c, move, sign := avx2.load(at), YMM(), YMM()
			VPANDN(step, c, move)
			VPOR(step, c, sign)
			VPSIGNW(sign, move, move)
			VPSIGNW(avx2.apply(widen, moves, moves), move, move)
			VPSUBW(move, c, c)
			VMOVDQU(c, at)
		}
	}
	Label("next")
	ADDQ(U32(128), coefs)
	ADDQ(U8(spec.Size("refinement")), change)
	DECQ(n)
	JNE(LabelRef("block"))
	VZEROUPPER()
	RET()
}

// correctionsByLane returns 16 bits for each 16 coefficients, with their last correction lowest.
func correctionsByLane(change Register) GPVirtual {
	old, all, lanes := GP64(), GP64(), GP64()
	MOVQ(refinementField(change, "old"), old)
	MOVQ(refinementField(change, "corrections"), all)
	MOVQ(all, lanes)
	for lane := 2; lane >= 0; lane-- {
		later := clone(old)
		SHRQ(U8(16*(lane+1)), later)
		POPCNTQ(later, later)
		SHRXQ(later, all, later)
		SHLQ(U8(16), lanes)
		MOVW(later.As16(), lanes.As16())
	}
	return lanes
}
