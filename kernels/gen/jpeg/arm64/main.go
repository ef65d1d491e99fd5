// Command arm64 generates the JPEG decoder's NEON kernels.
package main

import (
	"flag"
	"log"

	"github.com/fixpix/fixpix/kernels/gen/neon"
)

func main() {
	out, stubs := flag.String("out", "", "the assembly file to write"), flag.String("stubs", "", "the Go file to write")
	flag.Parse()

	var file neon.File
	unstuff(&file)
	streams(&file)
	firstAC(&file)
	parseRefinements(&file)
	refine(&file)
	for _, size := range []int{8, 4, 2} {
		idct(&file, size)
	}
	packBlocks(&file)
	unpackBlocks(&file)
	upsample(&file)
	blendRows(&file)
	convert(&file, 3)
	convert(&file, 4)
	convertCMYK(&file)
	convertYCCK(&file)
	if err := file.Write("jpeg", *out, *stubs); err != nil {
		log.Fatal(err)
	}
}

// loadInt sets an x register to a constant.
func loadInt(fn *neon.Func, register string, v uint64) {
	fn.Asm("movz %s, #%d", register, v&0xffff)
	for shift := 16; shift < 64; shift += 16 {
		if part := v >> shift & 0xffff; part != 0 {
			fn.Asm("movk %s, #%d, lsl #%d", register, part, shift)
		}
	}
}

// loadWords sets 16-bit element i of a vector to at(i), by way of x17.
func loadWords(fn *neon.Func, vector int, at func(i int) int) {
	for half := range 2 {
		var bits uint64
		for i := range 4 {
			bits |= uint64(uint16(at(4*half+i))) << (16 * i)
		}
		loadInt(fn, "x17", bits)
		fn.Asm("mov v%d.d[%d], x17", vector, half)
	}
}

// halves are the suffix of a widening or narrowing instruction, and the
// arrangements that go with it, for the lower and the upper half of a vector.
var halves = [2]struct{ suffix, bytes, words string }{{"", "8b", "4h"}, {"2", "16b", "8h"}}
