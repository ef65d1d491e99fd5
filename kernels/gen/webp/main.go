// Command webp generates the WebP decoder's kernels for amd64 and arm64.
//
// Blocks of 4 to 16 pixels fill no more than 128 bits, which both architectures have. So each
// vector kernel is written once, for a machine, and only the scalar walk is written twice.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	neonPath := flag.String("neon", "", "the arm64 files to write, without .s and .go")
	build.ConstraintExpr("!purego")
	walkAMD64()
	kernels(machine{new(avx2)})
	build.Generate() // parses the flags

	arm := new(arm64)
	walkARM64(&arm.file)
	kernels(machine{arm})
	if err := arm.file.Write("webp", *neonPath+".s", *neonPath+".go"); err != nil {
		log.Fatal(err)
	}
}

func kernels(m machine) {
	inverseDCT(m)
	predictColumns(m)
	predictSubblocks(m)
	filterHorizontal(m)
	filterVertical(m)
	convertYUV(m, "RGB")
	convertYUV(m, "RGBA")
	convertARGB(m)
	addPredictions(m)
	addColours(m)
	addGreen(m)
}
