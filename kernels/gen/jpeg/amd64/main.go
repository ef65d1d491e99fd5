// Command amd64 generates the JPEG decoder's AVX2 and AVX-512 kernels.
package main

import (
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	unstuffAVX2()
	unstuffAVX512()
	streams()
	firstAC()
	parseRefinements()
	refine()
	for _, size := range []int{8, 4, 2} {
		idctAVX2(size)
	}
	idctAVX512()
	packBlocks()
	unpackBlocks()
	upsample(avx2)
	upsample(avx512)
	blendRows(avx2)
	convert(avx2, 3)
	convert(avx2, 4)
	convert(avx512, 3)
	convertCMYK(avx2)
	convertYCCK(avx2)
	Generate()
}

// A tier is a width of vector.
type tier struct {
	name  string
	bytes int
	vec   func() VecVirtual
	move  func(from, to Op)
}

var (
	avx2   = tier{"AVX2", 32, YMM, VMOVDQU}
	avx512 = tier{"AVX512", 64, ZMM, func(from, to Op) { VMOVDQU64(from, to) }}
)

// function starts a kernel. Stubs take pointers, and callers check the bounds.
func function(name, signature, doc string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	Doc(name + " " + doc)
}

func param(name string) Register { return Load(Param(name), GP64()) }

func (t tier) load(from Op) VecVirtual {
	v := t.vec()
	t.move(from, v)
	return v
}

// apply returns a new vector that holds the result of an instruction.
func (t tier) apply(instruction func(...Op), operands ...Op) VecVirtual {
	v := t.vec()
	instruction(append(operands, v)...)
	return v
}

var constants = map[string]Mem{}

// table returns a constant vector whose element i, of the given bytes, is at(i).
func (t tier) table(width int, at func(i int) int) Mem {
	var data []byte
	for i := range t.bytes / width {
		data = append(data, binary.LittleEndian.AppendUint64(nil, uint64(at(i)))[:width]...)
	}
	m, ok := constants[string(data)]
	if !ok {
		m = GLOBL(fmt.Sprintf("vector%d", len(constants)), RODATA|NOPTR)
		for i := 0; i < len(data); i += 8 {
			DATA(i, U64(binary.LittleEndian.Uint64(data[i:])))
		}
		constants[string(data)] = m
	}
	return m
}

// repeat returns a constant vector that cycles through the values.
func (t tier) repeat(width int, values ...int) Mem {
	return t.table(width, func(i int) int { return values[i%len(values)] })
}

// bitwise adapts an instruction that has only one form, for [tier.apply].
func bitwise(instruction func(a, b, result Op)) func(...Op) {
	return func(operands ...Op) { instruction(operands[0], operands[1], operands[2]) }
}

var and, or, xor = bitwise(VPAND), bitwise(VPOR), bitwise(VPXOR)
