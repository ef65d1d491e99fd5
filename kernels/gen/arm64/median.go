package main

import (
	"fmt"

	"github.com/fixpix/fixpix/kernels/gen/network"
)

// A byte or a doubleword is one value, whatever its channel. Package network deals out the vectors.
// These kernels read back what they spill, so they keep the order that they are written in.
func median() {
	const firstRow, firstShift = 4, 19 // the registers that point into rows, and that hold 0, 1, 2... pixels' bytes
	for _, net := range network.Kernels() {
		k := &kernel{fn: file.Func(net.Name, network.Signature, net.Name+" "+net.Doc)}
		for i := range net.Rows {
			k.asm("ldr x%d, [x0, #%d]", firstRow+i, 8*i)
		}
		k.asm("mov x%d, x3\n mov x%d, #0", firstRow+len(net.Rows), firstShift)
		for i := 1; i < net.Rows[0].Planes && net.Rows[0].Shifted; i++ {
			k.asm("add x%d, x%d, x2", firstShift+i, firstShift+i-1)
		}
		k.repeat("vector", "x1", 16, func() {
			for _, in := range net.Compile(32, 16) {
				pixels, planes := net.Shift(in.Place)
				offset := fmt.Sprint("#", 16*planes)
				if pixels > 0 {
					offset = fmt.Sprint("x", firstShift+pixels)
				}
				k.networkStep(in, net.Floats, fmt.Sprintf("[x%d, %s]", firstRow+in.Place.Row, offset))
			}
			for i, row := range net.Rows {
				k.asm("add x%[1]d, x%[1]d, #%d", firstRow+i, 16*row.Step())
			}
		})
		k.asm("ret")
	}
}

func (k *kernel) networkStep(in network.Instruction, floats bool, memory string) {
	sign, lanes := "u", "16b"
	if floats {
		sign, lanes = "s", "4s"
	}
	on := func(lanes, op string) {
		k.asm("%s v%d.%[5]s, v%[3]d.%[5]s, v%[4]d.%[5]s", op, in.To, in.Of[0], in.Of[1], lanes)
	}
	switch in.Op {
	case network.Load:
		k.asm("ldr q%d, %s", in.To, memory)
	case network.Store:
		k.asm("str q%d, %s", in.Of[0], memory)
	case network.Min:
		on(lanes, sign+"min")
	case network.Max:
		on(lanes, sign+"max")
	case network.SignMask:
		k.asm("sshr v%[1]d.4s, v%[2]d.4s, #31\n ushr v%[1]d.4s, v%[1]d.4s, #1", in.To, in.Of[0])
	case network.Xor:
		on("16b", "eor")
	}
}
