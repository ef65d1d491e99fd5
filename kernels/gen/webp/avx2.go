package main

import (
	"bytes"
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// avx2 is the target for amd64. Constants stay in memory.
type avx2 struct {
	vecs  []Op
	regs  []Register
	loops int
}

var constants = map[[16]byte]Mem{}

func inMemory(data [16]byte) Mem {
	m, ok := constants[data]
	if !ok {
		m = GLOBL(fmt.Sprintf("vector%d", len(constants)), RODATA|NOPTR)
		DATA(0, U64(binary.LittleEndian.Uint64(data[:])))
		DATA(8, U64(binary.LittleEndian.Uint64(data[8:])))
		constants[data] = m
	}
	return m
}

// repeated returns a constant whose elements, of so many bytes, are all v.
func repeated(width, v int) Mem {
	return inMemory([16]byte(bytes.Repeat(binary.LittleEndian.AppendUint16(nil, uint16(v))[:width], 16/width)))
}

func text(name, signature, doc string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	Doc(name + " " + doc)
}

func (t *avx2) function(name, signature, doc string, body func(args []reg)) {
	*t = avx2{}
	text(name, signature, doc)
	var args []reg
	for _, param := range parameters(signature) {
		args = append(args, t.newReg(Load(Param(param), GP64())))
	}
	body(args)
}

func (t *avx2) newReg(r Register) reg {
	t.regs = append(t.regs, r)
	return reg(len(t.regs) - 1)
}

func (t *avx2) newVec(o Op) vec {
	t.vecs = append(t.vecs, o)
	return vec(len(t.vecs) - 1)
}

// emit returns the result of an instruction.
func (t *avx2) emit(instruction func(...Op), operands ...Op) vec {
	result := XMM()
	instruction(append(operands, result)...)
	return t.newVec(result)
}

// register returns v, loaded if it is a constant.
func (t *avx2) register(v vec) Op {
	if !IsMem(t.vecs[v]) {
		return t.vecs[v]
	}
	loaded := XMM()
	VMOVDQU(t.vecs[v], loaded)
	return loaded
}

var moves = map[int]func(from, to Op){4: VMOVD, 8: VMOVQ, 16: VMOVDQU}

func (t *avx2) constant(data [16]byte) vec { return t.newVec(inMemory(data)) }

func (t *avx2) fromScalar(r reg) vec {
	v := XMM()
	VMOVQ(t.regs[r], v)
	return t.newVec(v)
}

func (t *avx2) load(bytes int, r reg, offset int) vec {
	v := XMM()
	moves[bytes](Mem{Base: t.regs[r], Disp: offset}, v)
	return t.newVec(v)
}

func (t *avx2) store(bytes int, r reg, offset int, v vec) {
	moves[bytes](t.register(v), Mem{Base: t.regs[r], Disp: offset})
}

func (t *avx2) storeHigh(r reg, v vec) { VMOVHPS(t.register(v), Mem{Base: t.regs[r]}) }
func (t *avx2) assign(dst, src vec)    { VMOVDQU(t.vecs[src], t.vecs[dst]) }

func (t *avx2) do(o op, a, b vec) vec { return t.emit(o.avx2, t.vecs[b], t.register(a)) }

func (t *avx2) shiftWords(v vec, by int) vec {
	if by < 0 {
		return t.emit(VPSRAW, U8(-by), t.vecs[v])
	}
	return t.emit(VPSLLW, U8(by), t.vecs[v])
}

// shiftBytes shifts words, with the bytes made unsigned, since there is no shift of bytes.
func (t *avx2) shiftBytes(v vec, by int) vec {
	v = t.emit(xor.avx2, repeated(1, 0x80), t.vecs[v])
	v = t.emit(VPSRLW, U8(by), t.vecs[v])
	v = t.emit(and.avx2, repeated(1, 0xff>>by), t.vecs[v])
	return t.emit(VPSUBB, repeated(1, 0x80>>by), t.vecs[v])
}

func (t *avx2) mulHigh(v vec, k int) vec { return t.emit(VPMULHW, repeated(2, k), t.vecs[v]) }

func (t *avx2) scale(v vec, k int) vec {
	high := t.shiftWords(v, 8)
	return t.emit(VPMULHUW, repeated(2, k), t.vecs[high])
}

func (t *avx2) sumHalves(v vec) vec { return t.emit(three(VPSADBW), repeated(1, 0), t.vecs[v]) }

func (t *avx2) choose(mask, yes, no vec) vec {
	v := XMM()
	VPBLENDVB(t.register(mask), t.vecs[yes], t.register(no), v)
	return t.newVec(v)
}

func (t *avx2) advance(r reg, by int) { ADDQ(I32(by), t.regs[r]) }
func (t *avx2) advanceBy(r, by reg)   { ADDQ(t.regs[by], t.regs[r]) }

func (t *avx2) clone(r reg) reg {
	other := GP64()
	MOVQ(t.regs[r], other)
	return t.newReg(other)
}

func (t *avx2) element(table, r reg, offset, shift int) reg {
	at := GP64()
	MOVBQZX(Mem{Base: t.regs[r], Disp: offset}, at)
	SHLQ(U8(shift), at)
	ADDQ(t.regs[table], at)
	return t.newReg(at)
}

func (t *avx2) label(name string) { Label(name) }

func (t *avx2) branchIfAtLeast(r reg, n int, label string) {
	CMPQ(t.regs[r], U8(n))
	JGE(LabelRef(label))
}

func (t *avx2) loop(count reg, step int, body func()) {
	t.loops++
	label := fmt.Sprintf("loop%d", t.loops)
	Label(label)
	body()
	SUBQ(U8(step), t.regs[count])
	JGT(LabelRef(label))
}

func (t *avx2) ret() { RET() }
