package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/fixpix/fixpix/kernels/gen/neon"
)

// A turn of the walk reads one bool, and its time is the chain from one width to the next. The
// split is 1 + (width<<shift - 1) * prob >> 8. To shorten the chain, the width is multiplied
// while its shift is still being counted: (width*prob)<<shift - (prob - 256).
const (
	walkSignature = "func(d, nodes, start *uint64, blocks *uint8, n int, above, left *uint8, dst *int16) (union int)"
	walkDoc       = "is walkGo."
)

// The offsets of a boolDecoder's fields.
const (
	valueField = 8 * iota
	widthField
	spareField
	nextField
	sizeField
	dataField
)

const contexts = 10

func walkAMD64() {
	text("walkAsm", walkSignature, walkDoc)
	param := func(name string) Register { return Load(Param(name), GP64()) }
	d, nodes, block := param("d"), param("nodes"), param("blocks")
	field := func(offset int) Mem { return Mem{Base: d, Disp: offset} }
	value, width, spare, one := GP64(), GP64(), GP64(), GP64()
	MOVQ(field(valueField), value)
	MOVQ(field(widthField), width)
	MOVQ(field(spareField), spare)
	MOVQ(U64(1<<56), one)
	end, union, limit := AllocLocal(8), AllocLocal(8), GP64()
	LEAQ(Mem{Base: block, Index: param("n"), Scale: 4}, limit)
	MOVQ(limit, end)
	MOVQ(U32(0), union)
	// context returns the block's place in the border above (0) or to the left (1).
	context := func(side int) Mem {
		index := GP64()
		MOVBQZX(Mem{Base: block, Disp: side}, index)
		return Mem{Base: param([]string{"above", "left"}[side]), Index: index, Scale: 1}
	}

	Label("block")
	edge, left, values := GP64(), GP64(), GP64()
	MOVBQZX(context(0), edge)
	MOVBQZX(context(1), left)
	LEAQ(Mem{Base: edge, Index: edge, Scale: 4}, edge)
	LEAQ(Mem{Base: left, Index: edge, Scale: contexts / 5}, edge)
	MOVQ(Mem{Base: param("start"), Index: edge, Scale: 8}, edge)
	MOVWQZX(Mem{Base: block, Disp: 2}, values)
	LEAQ(Mem{Base: param("dst"), Index: values, Scale: 2}, values)

	Label("bool")
	shift, split, node := GP64(), GP64(), GP64()
	MOVQ(width, split)
	IMULQ(edge, split)
	LZCNTL(width.As32(), shift.As32())
	SUBL(U8(24), shift.As32())
	MOVWLZX(edge.As16(), node.As32())
	SUBQ(one, edge)
	SHLXQ(shift, split, split)
	SHLXQ(shift, width, width)
	SHLXQ(shift, value, value)
	SUBQ(edge, split)
	SUBQ(shift, spare)
	JS(LabelRef("refill"))

	Label("decide")
	top, rest := GP64(), GP64()
	MOVQ(U64(0xff<<56), top)
	ANDQ(split, top)
	SHRQ(U8(56), split)
	SUBQ(split, width)
	MOVQ(Mem{Base: nodes, Index: node, Scale: 1}, edge)
	MOVQ(value, rest)
	SUBQ(top, rest)
	CMOVQCS(split, width)
	CMOVQCC(Mem{Base: nodes, Index: node, Scale: 1, Disp: 8}, edge)
	CMOVQCC(rest, value)
	index, amount := GP64(), GP64()
	RORXQ(U8(16), edge, index)
	RORXQ(U8(24), edge, amount)
	MOVBLZX(index.As8(), index.As32())
	ADDW(amount.As16(), Mem{Base: values, Index: index, Scale: 2})
	TESTB(U8(1), edge.As8())
	JEQ(LabelRef("bool"))

	SHRL(U8(8), edge.As32())
	MOVB(edge.As8(), context(0))
	MOVB(edge.As8(), context(1))
	ORB(edge.As8(), union)
	ADDQ(U8(4), block)
	CMPQ(block, end)
	JCS(LabelRef("block"))
	MOVQ(value, field(valueField))
	MOVQ(width, field(widthField))
	MOVQ(spare, field(spareField))
	MOVQ(union, value)
	Store(value, ReturnIndex(0))
	RET()

	Label("refill")
	bits, held := GP64(), GP64()
	MOVQ(field(nextField), bits)
	ADDQ(U8(7), field(nextField))
	CMPQ(bits, field(sizeField))
	CMOVQGT(field(sizeField), bits)
	ADDQ(field(dataField), bits)
	MOVQ(Mem{Base: bits}, bits)
	BSWAPQ(bits)
	LEAQ(Mem{Base: spare, Disp: 8}, held)
	SHRXQ(held, bits, bits)
	ORQ(bits, value)
	ADDQ(U8(56), spare)
	JMP(LabelRef("decide"))
}

func walkARM64(file *neon.File) {
	fn := file.Func("walkAsm", walkSignature, "walkAsm "+walkDoc)
	fn.Asm(`
		// x8 is the value, x9 the width, x10 the spare bits, x11 the edge, and x12 the union.
		ldp x8, x9, [x0, #%[1]d]
		ldr x10, [x0, #%[2]d]
		mov x12, #0
		mov x22, #1 << 56
		mov x23, #%[5]d
	block:
		ldrb w19, [x3]
		ldrb w20, [x3, #1]
		ldrh w21, [x3, #2]
		ldrb w13, [x5, x19]
		ldrb w14, [x6, x20]
		add x21, x7, x21, lsl #1
		madd x13, x13, x23, x14
		ldr x11, [x2, x13, lsl #3]
	bool:
		mul x14, x9, x11
		clz w13, w9
		add x15, x1, w11, uxth
		sub w13, w13, #24
		sub x11, x11, x22
		ldp x16, x17, [x15]
		lsl x14, x14, x13
		lsl x9, x9, x13
		lsl x8, x8, x13
		sub x14, x14, x11
		subs x10, x10, x13
		b.mi refill
	decide:
		and x13, x14, #0xff << 56
		sub x9, x9, x14, lsr #56
		lsr x14, x14, #56
		subs x13, x8, x13
		csel x11, x16, x17, lo
		csel x9, x14, x9, lo
		csel x8, x8, x13, lo
		ubfx x13, x11, #16, #8
		ldrh w14, [x21, x13, lsl #1]
		add x14, x14, x11, lsr #24
		strh w14, [x21, x13, lsl #1]
		tbz x11, #0, bool

		ubfx x11, x11, #8, #8
		strb w11, [x5, x19]
		strb w11, [x6, x20]
		orr x12, x12, x11
		add x3, x3, #4
		subs x4, x4, #1
		b.gt block
		stp x8, x9, [x0, #%[1]d]
		str x10, [x0, #%[2]d]
		mov x0, x12
		ret
	refill:
		ldp x13, x15, [x0, #%[3]d]
		add x24, x13, #7
		str x24, [x0, #%[3]d]
		cmp x13, x15
		csel x13, x13, x15, lt
		ldr x15, [x0, #%[4]d]
		ldr x13, [x15, x13]
		add x15, x10, #8
		rev x13, x13
		lsr x13, x13, x15
		orr x8, x8, x13
		add x10, x10, #56
		b decide`, valueField, spareField, nextField, dataField, contexts)
}
