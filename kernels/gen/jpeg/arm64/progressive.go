package main

import (
	"github.com/fixpix/fixpix/kernels/gen/jpeg/spec"
	"github.com/fixpix/fixpix/kernels/gen/neon"
)

// An acParser writes what the parsers of both kinds of AC scan share. They work as on amd64.
//
//	x0  the scan's short codes    x8   the position
//	x1  the window                x9   the bits left over, and then the symbol
//	x2  the committed position    x10  the bits, left-aligned
//	x3  the end of the data       x11  blocks done
//	x4  nonzero                   x12  k, the first coefficient not yet passed
//	x5  n                         x13  the band's last coefficient
//	x14 the symbol's run          x15  the coefficients added
//	x19 blocks of the empty run   x16, x17 and x20 are scratch
type acParser struct{ *neon.Func }

// acArguments start the signatures of both parsers.
const acArguments = "scan *byte, window *byte, pos *int, end int, nonzero *uint64, n int"

func newACParser(fn *neon.Func) acParser {
	p := acParser{fn}
	p.Asm("ldr x8, [x2]\n mov x11, #0")
	p.load("x13", "last")
	return p
}

func (p acParser) load(to, field string) { p.Asm("ldur %s, [x0, #%d]", to, spec.ScanOffset(field)) }

// symbol extracts a byte of the symbol that was looked up.
func (p acParser) symbol(to, field string) {
	p.Asm("ubfx %s, x9, #%d, #8", to, 8*spec.Offset("symbol", field))
}

// peek loads at least 57 bits.
func (p acParser) peek(to string) {
	p.Asm(`
		lsr x16, x8, #3
		ldr %[1]s, [x1, x16]
		and x16, x8, #7
		rev %[1]s, %[1]s
		lsl %[1]s, %[1]s, x16`, to)
}

// lookUp finds a symbol and its run, and leaves its size in x20.
func (p acParser) lookUp() {
	p.Asm(`
	symbol:
		lsr x9, x9, #%d
		ldr w9, [x0, x9, lsl #2]`, 64-spec.Const("symbolBits"))
	p.peek("x10")
	p.Asm("found:")
	p.symbol("x14", "run")
	p.symbol("x20", "size")
}

// search finds a long code, and goes back to "found".
func (p acParser) search() {
	p.Asm(`
	long:
		mov x20, #%d
		add x17, x0, #%d
	longer:
		add x20, x20, #1
		tbnz x20, #4, done
		ldrh w16, [x17, x20, lsl #1]
		cmp x16, x10, lsr #48
		b.ls longer
		add x16, x17, x20, lsl #2
		ldrsw x9, [x16, #%d]
		mvn x20, x20
		lsr x16, x10, x20
		add x9, x9, x16
		add x16, x17, x9, lsl #2
		ldr w9, [x16, #%d]
		b found`, spec.Const("symbolBits")-1, spec.TableOffset("limit"),
		spec.TableOffset("base")-spec.TableOffset("limit"), spec.TableOffset("symbols")-spec.TableOffset("limit"))
}

// noValue takes a symbol of size 0. It falls through at the end of a band, with x19 set.
func (p acParser) noValue() {
	p.symbol("x16", "length")
	p.Asm(`
		cbz x16, long
		add x8, x8, x16
		cmp x14, #%d
		b.eq zeros
		add x8, x8, x14
		lsl x10, x10, x16
		lsr x10, x10, #1
		orr x10, x10, #1 << 63
		mvn x16, x14
		lsr x19, x10, x16`, spec.Const("maxRun"))
}

// commit ends a block, unless it passed the end of the data.
func (p acParser) commit() {
	p.Asm(`
	commit:
		cmp x8, x3
		b.gt done
		str x8, [x2]
		ldr x16, [x4, x11, lsl #3]
		orr x16, x16, x15
		str x16, [x4, x11, lsl #3]`)
}

func (p acParser) finish() { p.Asm("done:\n mov x0, x11\n ret") }

func firstAC(file *neon.File) {
	p := newACParser(file.Func("firstACNEON", "func("+acArguments+", coefs *int16, stride int) (done int)",
		"firstACNEON decodes up to n blocks of a first AC scan, stride bytes apart. scan points at an acScan's short codes."))
	p.load("x21", "low")
	p.Asm("mov x22, #1\n block:")
	p.peek("x9")
	p.load("x12", "first")
	p.Asm("madd x23, x11, x7, x6\n mov x15, #0")

	p.lookUp()
	p.Asm("cbz x20, noValue")
	p.symbol("x16", "total")
	p.symbol("x17", "length")
	p.Asm(`
		lsl x9, x10, x16
		add x8, x8, x16
		add x12, x12, x14
		lsl x17, x10, x17
		cmp x12, x13
		ccmp x8, x3, #2, ls
		b.hi done

		// A value that starts with 0 is the negative of its complement
		neg x20, x20
		cmp x17, #0
		cinv x17, x17, ge
		lsr x17, x17, x20
		cneg x17, x17, ge
		lsl x16, x22, x12
		lsl x17, x17, x21
		orr x15, x15, x16
		strh w17, [x23, x12, lsl #1]
	next:
		add x12, x12, #1
		cmp x12, x13
		b.ls symbol
		mov x19, #1
		b commit
	noValue:`)
	p.noValue()
	p.commit()
	p.Asm(`
		add x11, x11, x19
		subs x19, x11, x5
		b.lt block
		stur x19, [x0, #%d]
		mov x11, x5`, spec.ScanOffset("emptyRun"))
	p.finish()

	p.Asm("zeros:\n add x12, x12, x14")
	p.peek("x9")
	p.Asm("b next")
	p.search()
}
