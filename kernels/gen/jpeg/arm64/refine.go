package main

import (
	"github.com/fixpix/fixpix/kernels/gen/jpeg/spec"
	"github.com/fixpix/fixpix/kernels/gen/neon"
)

// A refiner parses a scan that refines AC coefficients, as on amd64. Beside an acParser's registers:
//
//	x6   the block's refinement    x23  the corrections
//	x7   places                    x24  the positive ones of those added
//	x21  the old coefficients      x25  the address of the next zero in the list
//	x22  1                         x26  the number of corrections to take
type refiner struct{ acParser }

func parseRefinements(file *neon.File) {
	p := refiner{newACParser(file.Func("parseRefinementsNEON", "func("+acArguments+", changes *uint64, places *uint8) (done int)",
		"parseRefinementsNEON parses up to n blocks of a refining AC scan. scan points at an acScan's short codes."))}
	p.load("x19", "emptyRun")
	p.Asm("mov x22, #1\n movi v0.16b, #255\n block:")
	p.load("x17", "band")
	p.load("x12", "first")
	p.Asm(`
		ldr x21, [x4, x11, lsl #3]
		mov x15, #0
		mov x23, #0
		mov x24, #0
		and x21, x21, x17
		cbnz x19, rest
		bic x17, x17, x21`)
	p.listZeros()
	p.peek("x9")

	p.lookUp()
	p.Asm("cmp x20, #1\n b.ne noValue")
	p.pass()
	p.symbol("x16", "length")
	p.symbol("x17", "total")
	p.Asm(`
		lsl x16, x10, x16
		lsl x9, x10, x17
		add x8, x8, x17
		lsl x17, x22, x20
		orr x15, x15, x17
		and x17, x17, x16, asr #63
		orr x24, x24, x17
		cmp x26, #%d
		b.hi far`, spec.MaxQuickCorrections())
	p.take("x9")
	p.Asm(`
	next:
		cmp x12, x13
		b.ls symbol
		mov x19, #1
		b commit
	noValue:
		b.hi done`)
	p.noValue()
	p.Asm(`
	rest:
		lsr x16, x21, x12
		fmov d1, x16
		cnt v1.8b, v1.8b
		addv b1, v1.8b
		fmov w26, s1
		cmp x26, #57
		b.hi longRest`)
	p.peek("x10")
	p.take("x10")
	p.commit()
	for _, field := range [][2]string{{"x21", "old"}, {"x23", "corrections"}, {"x15", "added"}, {"x24", "positive"}} {
		p.Asm("str %s, [x6, #%d]", field[0], spec.Offset("refinement", field[1]))
	}
	p.Asm(`
		add x6, x6, #%d
		sub x19, x19, #1
		stur x19, [x0, #%d]
		add x11, x11, #1
		cmp x11, x5
		b.lt block`, spec.Size("refinement"), spec.ScanOffset("emptyRun"))
	p.finish()

	p.Asm("longRest:")
	p.takeMany()
	p.Asm("b commit\n zeros:")
	p.pass()
	p.Asm(`
	far:
		cmp x12, #64
		b.hi done // the run has passed the last zero`)
	p.takeMany()
	p.peek("x9")
	p.Asm("b next")
	p.search()
}

// listZeros lists the bits of x17, eight at a time. One product sums their counts.
func (p refiner) listZeros() {
	p.Asm(`
		fmov d1, x17
		cnt v1.8b, v1.8b
		fmov x20, d1
		mov x26, #0x0101010101010101
		mul x20, x20, x26
		sub x25, x0, #%d
		and x16, x17, #255
		ldr x16, [x7, x16, lsl #3]
		str x16, [x25]
		mov x10, #0`, -spec.ScanOffset("zeros"))
	for i := 1; i < 8; i++ {
		p.Asm(`
			ubfx x16, x17, #%d, #8
			ldr x16, [x7, x16, lsl #3]
			add x10, x10, x26, lsl #3
			ubfx x14, x20, #%d, #8
			add x16, x16, x10
			str x16, [x25, x14]`, 8*i, 8*(i-1))
	}
	p.Asm("lsr x14, x20, #56\n str q0, [x25, x14]")
}

// pass moves past a run of zeros and the one after it, whose place it leaves in x20. It sets x26.
func (p refiner) pass() {
	p.Asm(`
		ldrb w20, [x25, x14]
		add x25, x25, x14
		add x12, x12, x14
		add x25, x25, #1
		sub x26, x20, x12
		add x12, x20, #1`)
}

// take moves x26 corrections from the start of bits.
func (p refiner) take(bits string) {
	p.Asm(`
		lsr x16, %[1]s, #1
		lsl %[1]s, %[1]s, x26
		mvn x17, x26
		add x8, x8, x26
		lsr x16, x16, x17
		lsl x23, x23, x26
		orr x23, x23, x16`, bits)
}

// takeMany takes corrections from the window in two halves, since a load may not hold them all.
func (p refiner) takeMany() {
	p.Asm("sub x20, x26, x26, lsr #1\n lsr x26, x26, #1")
	p.peek("x10")
	p.take("x10")
	p.Asm("mov x26, x20")
	p.peek("x10")
	p.take("x10")
}

// refine works out a byte for each coefficient: -1 to move it away from zero, which for
// zero itself is upwards, and 1 for the other way. It takes sixteen at a time, the last first.
//
//	v0  the step       v1  each byte's bit    v2  zeros     v3  1s    v4  7s
//	v5  corrections    v6  old                v7  added     v16 positive
//	v17 minus the count of old coefficients after these sixteen
//	v28 to v31 spread two bytes of a mask over a vector
func refine(file *neon.File) {
	fn := file.Func("refineNEON", "func(coefs *int16, changes *uint64, n int, step int)", "refineNEON applies n refinements to as many blocks.").Reorder()
	fn.Asm("dup v0.8h, w3\n movi v2.16b, #0\n movi v3.16b, #1\n movi v4.16b, #7")
	loadWords(fn, 1, func(i int) int { return 0x0201 << (i % 4 * 2) })
	for group := range 4 {
		loadWords(fn, 28+group, func(i int) int { return 0x0101 * (2*group + i/4) })
	}
	field := func(name string) int { return spec.Offset("refinement", name) }
	fn.Asm(`
	block:
		ldr x4, [x1, #%[1]d]
		ldr x5, [x1, #%[3]d]
		orr x4, x4, x5
		cbz x4, next
		ldr d5, [x1, #%[1]d]
		ldr d6, [x1, #%[2]d]
		ldr d7, [x1, #%[3]d]
		ldr d16, [x1, #%[4]d]
		movi v17.16b, #0`, field("corrections"), field("old"), field("added"), field("positive"))
	for group := 3; group >= 0; group-- {
		for i, mask := range []int{6, 7, 16} {
			fn.Asm("tbl v%[1]d.16b, {v%[2]d.16b}, v%[3]d.16b\n cmtst v%[1]d.16b, v%[1]d.16b, v1.16b", 18+i, mask, 28+group)
		}
		fn.Asm("// An old coefficient's correction is at the count of old ones after it")
		for shift, sum := 1, 18; shift < 16; shift, sum = 2*shift, 21 {
			fn.Asm("ext v22.16b, v%[1]d.16b, v2.16b, #%[2]d\n add v21.16b, v%[1]d.16b, v22.16b", sum, shift)
		}
		fn.Asm(`
			add v21.16b, v21.16b, v17.16b
			dup v17.16b, v21.b[0]
			sub v21.16b, v18.16b, v21.16b
			ushr v22.16b, v21.16b, #3
			and v21.16b, v21.16b, v4.16b
			tbl v22.16b, {v5.16b}, v22.16b
			ushl v21.16b, v3.16b, v21.16b
			and v22.16b, v22.16b, v18.16b
			cmtst v21.16b, v21.16b, v22.16b
			sub v19.16b, v20.16b, v19.16b
			add v21.16b, v21.16b, v20.16b
			add v21.16b, v21.16b, v19.16b
			ldp q23, q24, [x0, #%d]`, 32*group)
		for i, half := range halves {
			fn.Asm(`
				sxtl%[1]s v25.8h, v21.%[2]s
				cmlt v26.8h, v%[3]d.8h, #0
				bic v27.16b, v0.16b, v%[3]d.16b
				eor v25.16b, v25.16b, v26.16b
				sub v25.8h, v25.8h, v26.8h
				mls v%[3]d.8h, v25.8h, v27.8h`, half.suffix, half.bytes, 23+i)
		}
		fn.Asm("stp q23, q24, [x0, #%d]", 32*group)
	}
	fn.Asm(`
	next:
		add x0, x0, #128
		add x1, x1, #%d
		subs x2, x2, #1
		b.ne block
		ret`, spec.Size("refinement"))
}
