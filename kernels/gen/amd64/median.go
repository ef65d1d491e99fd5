package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/fixpix/fixpix/kernels/gen/network"
)

// A byte or a doubleword is one value, whatever its channel. Package network deals out the vectors.
func median() {
	for _, k := range network.Kernels() {
		portable.function(k.Name, network.Signature, k.Doc)
		list := arg("rows")
		var rows []GPVirtual
		for i := range k.Rows {
			rows = append(rows, copyOf(at(list).Offset(8*i)))
		}
		rows = append(rows, arg("spills"))
		shifts := make([]GPVirtual, k.Rows[0].Planes) // in bytes, by pixels
		for i := 1; i < len(shifts) && k.Rows[0].Shifted; i++ {
			shifts[i] = GP64()
			IMUL3Q(U8(i), arg("pixel"), shifts[i])
		}
		n, top := arg("n"), label("vector")
		place(top)
		for _, in := range k.Compile(len(vectors), 32) {
			pixels, planes := k.Shift(in.Place)
			memory := at(rows[in.Place.Row]).Offset(32 * planes)
			if pixels > 0 {
				memory = memory.Idx(shifts[pixels], 1)
			}
			networkStep(in, k.Floats, memory)
		}
		for i, row := range k.Rows {
			if row.Image {
				PREFETCHT0(at(rows[i]).Offset(prefetchBytes))
			}
			ADDQ(U32(32*row.Step()), rows[i])
		}
		SUBQ(U8(32), n)
		JGT(top)
		done()
	}
}

var vectors = []VecPhysical{Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8, Y9, Y10, Y11, Y12, Y13, Y14, Y15}

func networkStep(in network.Instruction, floats bool, memory Mem) {
	to, least, most := vectors[in.To], VPMINUB, VPMAXUB
	if floats {
		least, most = VPMINSD, VPMAXSD
	}
	of := func(i int) Op { return vectors[in.Of[i]] }
	switch in.Op {
	case network.Load:
		VMOVDQU(memory, to)
	case network.Store:
		VMOVDQU(of(0), memory)
	case network.Min:
		least(of(0), of(1), to)
	case network.Max:
		most(of(0), of(1), to)
	case network.SignMask:
		VPSRAD(U8(31), of(0), to)
		VPSRLD(U8(1), to, to)
	case network.Xor:
		VPXOR(of(0), of(1), to)
	}
}
