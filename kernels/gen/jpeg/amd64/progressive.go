package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/fixpix/fixpix/kernels/gen/jpeg/spec"
)

// An acParser holds what the parsers of both kinds of AC scan share. Each is one scalar
// stream, which waits for its look-ups. So a symbol's index comes from the bits that the
// symbol before left over, while the window is loaded anew for all else.
//
// A block's end commits the position. To give up on a block, a parser just returns.
type acParser struct {
	scan, window Register
	pos          GPVirtual
	index        GPVirtual // the bits left over, and then the symbol's place in the table
	bits         GPVirtual // left-aligned
	done         GPVirtual // blocks
}

// acArguments start the signatures of both parsers.
const acArguments = "scan *byte, window *byte, pos *int, end int, nonzero *uint64, n int"

var (
	endArgument = NewParamAddr("end", 24)
	nArgument   = NewParamAddr("n", 40)
)

func newACParser() acParser {
	p := acParser{param("scan"), param("window"), GP64(), GP64(), GP64(), GP64()}
	MOVQ(Mem{Base: param("pos")}, p.pos)
	XORL(p.done.As32(), p.done.As32())
	return p
}

func (p acParser) field(name string) Mem { return Mem{Base: p.scan, Disp: spec.ScanOffset(name)} }

// symbolField addresses a byte of the symbol that was looked up.
func (p acParser) symbolField(name string) Mem {
	return Mem{Base: p.scan, Index: p.index, Scale: uint8(spec.Size("symbol")), Disp: spec.Offset("symbol", name)}
}

func (p acParser) symbol(name string) GPVirtual {
	r := GP64()
	MOVBLZX(p.symbolField(name), r.As32())
	return r
}

// mask addresses the block's element of nonzero.
func (p acParser) mask() Mem { return Mem{Base: param("nonzero"), Index: p.done, Scale: 8} }

func clone(r Register) GPVirtual {
	c := GP64()
	MOVQ(r, c)
	return c
}

// peek loads at least 57 bits.
func (p acParser) peek(to Register) {
	at := clone(p.pos)
	SHRQ(U8(3), at)
	MOVBEQQ(Mem{Base: p.window, Index: at, Scale: 1}, to)
	MOVL(p.pos.As32(), at.As32())
	ANDL(U8(7), at.As32())
	SHLXQ(at, to, to)
}

// makeIndex starts on a symbol, given the bits left over.
func (p acParser) makeIndex() {
	Label("symbol")
	SHRQ(U8(64-spec.Const("symbolBits")), p.index)
}

// lookUp loads the symbol's bits. Its fields are then at hand, from the label "found" on.
func (p acParser) lookUp() {
	p.peek(p.bits)
	Label("found")
}

// searchIfLong goes to the search if the table lacks the code.
func (p acParser) searchIfLong() {
	CMPB(p.symbolField("length"), U8(0))
	JEQ(LabelRef("long"))
}

// search finds a long code, and goes back to "found".
func (p acParser) search() {
	Label("long")
	n, prefix := GP64(), clone(p.bits)
	SHRQ(U8(48), prefix)
	MOVL(U32(spec.Const("symbolBits")-1), n.As32())
	Label("longer")
	INCL(n.As32())
	CMPL(n.As32(), U8(16))
	JEQ(LabelRef("done"))
	CMPW(prefix.As16(), Mem{Base: p.scan, Index: n, Scale: 2, Disp: spec.TableOffset("limit")})
	JCC(LabelRef("longer"))
	MOVLQSX(Mem{Base: p.scan, Index: n, Scale: 4, Disp: spec.TableOffset("base")}, p.index)
	NOTL(n.As32())
	SHRXQ(n, p.bits, prefix)
	LEAQ(Mem{Base: p.index, Index: prefix, Scale: 1, Disp: spec.TableOffset("symbols") / spec.Size("symbol")}, p.index)
	JMP(LabelRef("found"))
}

// emptyRun takes an end-of-band symbol of a class, and sets blocks to its length.
func (p acParser) emptyRun(class, blocks GPVirtual) {
	length := p.symbol("length")
	ADDQ(class, length)
	ADDQ(length, p.pos)
	NEGL(length.As32())
	SHRXQ(length, p.bits, blocks)
	BZHIQ(class, blocks, blocks)
	BTSQ(class, blocks)
}

// commit ends a block that added some coefficients, unless it passed the end of the data.
func (p acParser) commit(added Register) {
	CMPQ(p.pos, endArgument)
	JGT(LabelRef("done"))
	MOVQ(p.pos, Mem{Base: param("pos")})
	ORQ(added, p.mask())
}

func (p acParser) finish() {
	Label("done")
	Store(p.done, ReturnIndex(0))
	RET()
}

func firstAC() {
	function("firstACAVX2", "func("+acArguments+", coefs *int16, stride int) (done int)",
		"decodes up to n blocks of a first AC scan, stride bytes apart. scan points at an acScan's short codes.")
	p := newACParser()
	block, k, added, low, blocks := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVQ(p.field("low"), low)

	Label("block")
	p.peek(p.index)
	Load(Param("stride"), block)
	IMULQ(p.done, block)
	ADDQ(param("coefs"), block)
	MOVQ(p.field("first"), k)
	XORL(added.As32(), added.As32())

	p.makeIndex()
	p.lookUp()
	size, run := p.symbol("size"), p.symbol("run")
	TESTL(size.As32(), size.As32())
	JEQ(LabelRef("noValue"))
	total, value := p.symbol("total"), p.symbol("length")
	SHLXQ(total, p.bits, p.index)
	ADDQ(total, p.pos)
	ADDQ(run, k)
	CMPQ(k, p.field("last"))
	JHI(LabelRef("done"))
	CMPQ(p.pos, endArgument)
	JGT(LabelRef("done"))

	Comment("A value that starts with 0 stands for itself less 2^size - 1")
	SHLXQ(value, p.bits, value)
	bias := clone(value)
	NOTQ(bias)
	SARQ(U8(63), bias)
	BZHIQ(size, bias, bias)
	NEGL(size.As32())
	SHRXQ(size, value, value)
	SUBL(bias.As32(), value.As32())
	SHLXL(low.As32(), value.As32(), value.As32())
	MOVW(value.As16(), Mem{Base: block, Index: k, Scale: 2})
	BTSQ(k, added)
	Label("next")
	INCQ(k)
	CMPQ(k, p.field("last"))
	JLS(LabelRef("symbol"))
	MOVL(U32(1), blocks.As32())
	JMP(LabelRef("commit"))

	Label("noValue")
	p.searchIfLong()
	CMPL(run.As32(), U8(spec.Const("maxRun")))
	JEQ(LabelRef("zeros"))
	p.emptyRun(run, blocks)
	Label("commit")
	p.commit(added)
	ADDQ(blocks, p.done)
	CMPQ(p.done, nArgument)
	JLT(LabelRef("block"))
	SUBQ(nArgument, p.done)
	MOVQ(p.done, p.field("emptyRun"))
	MOVQ(nArgument, p.done)
	p.finish()

	Label("zeros")
	ADDQ(run, k)
	ADDQ(p.symbol("length"), p.pos)
	p.peek(p.index)
	JMP(LabelRef("next"))
	p.search()
}
