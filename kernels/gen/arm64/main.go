// Command arm64 generates the NEON kernels of packages kernels and pixel.
//
// Each is written in the order that reads best, with its registers chosen by hand.
// Package neon then reorders the instructions for in-order cores.
//
// A lane is a SIMD lane as Arm has it: one element of a vector.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/fixpix/fixpix/kernels/gen/neon"
)

var file neon.File

func main() {
	out, stubs := flag.String("out", "", "the assembly file to write"), flag.String("stubs", "", "the Go file to write")
	pkg := flag.String("pkg", "kernels", "the package: kernels or pixel")
	flag.Parse()

	families := []func(){
		rows, transpose, resize, warp, color, lookUp, rgb, noise, convolve, store, storeMoved, widenIDs, formulas, weigh,
		median, average,
	}
	if *pkg == "pixel" {
		families = []func(){pixel, unfilter, frame}
	}
	for _, family := range families {
		family()
	}
	if err := file.Write(*pkg, *out, *stubs); err != nil {
		log.Fatal(err)
	}
}

// A kernel is a function being written.
type kernel struct {
	fn     *neon.Func
	name   string
	labels int
}

// function writes a kernel, whose arguments arrive in x0, x1 and so on.
func function(name, signature, doc string, body func(k *kernel)) {
	portable(name+"NEON", signature, doc, body)
}

// portable is function for a kernel that has the same name on amd64, so that one hook calls either.
func portable(name, signature, doc string, body func(k *kernel)) {
	k := &kernel{fn: file.Func(name, signature, name+" "+doc).Reorder(), name: name}
	body(k)
	k.asm("ret")
}

// asm appends instructions and labels, one to a line.
func (k *kernel) asm(format string, args ...any) { k.fn.Asm(format, args...) }

// label returns a new label.
func (k *kernel) label(name string) string {
	k.labels++
	return fmt.Sprint(name, k.labels)
}

// repeat runs body while it takes step from the register count and leaves it positive.
// body runs at least once.
func (k *kernel) repeat(name, count string, step int, body func()) {
	top := k.label(name)
	k.asm("%s:", top)
	body()
	k.asm("subs %[1]s, %[1]s, #%[2]d\n b.gt %[3]s", count, step, top)
}

// cover runs body with the register at holding 0, step and so on, and at the end the
// register last, so that the final run overlaps the one before.
func (k *kernel) cover(name, at, last string, step int, body func()) {
	top := k.label(name)
	k.asm("mov %s, #0\n%s:", at, top)
	body()
	k.asm(`
		add x17, %[1]s, #%[3]d
		cmp x17, %[2]s
		csel x17, x17, %[2]s, lt
		cmp %[1]s, %[2]s
		mov %[1]s, x17
		b.ne %[4]s`, at, last, step, top)
}

// choose runs body for the one of cases that a register holds. The last stands for any other value.
func (k *kernel) choose(register string, cases []int, body func(value int)) {
	end := k.label("chosen")
	for _, value := range cases[:len(cases)-1] {
		next := k.label("otherwise")
		k.asm("cmp %s, #%d\n b.ne %s", register, value, next)
		body(value)
		k.asm("b %s\n%s:", end, next)
	}
	body(cases[len(cases)-1])
	k.asm("%s:", end)
}

// zeroByte is the TBL index that gives zero.
const zeroByte = 0xff

// setBytes sets byte i of a vector to at(i), by way of x17.
func (k *kernel) setBytes(vector int, at func(i int) int) {
	for i := 0; i < 16; i += 2 {
		op := "movk"
		if i%8 == 0 {
			op = "movz"
		}
		k.asm("%s x17, #0x%02x%02x, lsl #%d", op, at(i+1), at(i), i%8*8)
		if i%8 == 6 {
			k.asm("mov v%d.d[%d], x17", vector, i/8)
		}
	}
}

// list names n consecutive vectors, for a load, a store or TBL.
func list(first, n int, arrangement string) string {
	if n == 1 {
		return fmt.Sprintf("{v%d.%s}", first, arrangement)
	}
	return fmt.Sprintf("{v%d.%[3]s-v%[2]d.%[3]s}", first, first+n-1, arrangement)
}

// halves are the suffix of a widening or narrowing instruction, and the arrangements
// that go with it, for the lower and the upper half of a vector.
var halves = [2]struct{ suffix, bytes, words string }{{"", "8b", "4h"}, {"2", "16b", "8h"}}

// multiply returns the widening multiplication that starts a sum, or adds to one.
func multiply(sign string, starts bool) string {
	if starts {
		return sign + "mull"
	}
	return sign + "mlal"
}
