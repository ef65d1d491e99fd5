package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/kernels/gen/neon"
)

// arm64 is the target for NEON. It writes a function with a placeholder for each vector, such as
// <12>, and then gives them registers.
type arm64 struct {
	file neon.File

	fn        *neon.Func
	lines     []string
	vecs      int
	regs      int
	table     reg // the constants' address
	constants [][16]byte
	inLoop    map[[16]byte]vec // the constants that were loaded before the loop, if in one
	loopStart int
	loops     [][2]int // the first and last line of each
}

func (v vec) String() string { return fmt.Sprintf("<%d>", int(v)) }

func (t *arm64) function(name, signature, doc string, body func(args []reg)) {
	var args []reg
	for i := range parameters(signature) {
		args = append(args, reg(i))
	}
	*t = arm64{file: t.file, table: reg(len(args)), regs: len(args) + 1}
	t.fn = t.file.Func(name, signature, name+" "+doc)
	body(args)
	t.allocate()
}

var placeholder = regexp.MustCompile(`<\d+>`)

// allocate gives each vector a register from its first line to its last, or to the end of a loop that it enters.
func (t *arm64) allocate() {
	first, last := map[string]int{}, map[string]int{}
	for i, line := range t.lines {
		for _, v := range placeholder.FindAllString(line, -1) {
			if _, ok := first[v]; !ok {
				first[v] = i
			}
			last[v] = i
			for _, loop := range t.loops {
				if first[v] < loop[0] && loop[0] <= i && i <= loop[1] {
					last[v] = loop[1]
				}
			}
		}
	}
	var holders [32]string
	for i, line := range t.lines {
		t.fn.Asm("%s", placeholder.ReplaceAllStringFunc(line, func(v string) string {
			r := slices.Index(holders[:], v)
			if r < 0 {
				r = slices.IndexFunc(holders[:], func(held string) bool { return held == "" || last[held] < i })
			}
			if r < 0 {
				log.Fatalf("no register is free for %q", line)
			}
			holders[r] = v
			return strconv.Itoa(r)
		}))
	}
}

func (t *arm64) asm(format string, args ...any) {
	t.lines = append(t.lines, strings.Split(fmt.Sprintf(format, args...), "\n")...)
}

func (t *arm64) newVec() vec {
	t.vecs++
	return vec(t.vecs)
}

func (t *arm64) newReg() reg {
	t.regs++
	return reg(t.regs - 1)
}

// emit returns the result of instructions that call it D, and their operands A, B and C.
func (t *arm64) emit(template string, operands ...vec) vec {
	result := t.newVec()
	template = strings.ReplaceAll(template, "D", "v"+result.String())
	for i, v := range operands {
		template = strings.ReplaceAll(template, "ABC"[i:i+1], "v"+v.String())
	}
	t.asm("%s", template)
	return result
}

func (t *arm64) constant(data [16]byte) vec {
	if v, ok := t.inLoop[data]; ok {
		return v
	}
	if !slices.Contains(t.constants, data) {
		t.constants = append(t.constants, data)
		for i := range 8 {
			t.fn.Words(int(binary.LittleEndian.Uint16(data[2*i:])))
		}
	}
	v := t.load(16, t.table, 16*slices.Index(t.constants, data))
	const mostHoisted = 20
	if t.inLoop != nil && len(t.inLoop) < mostHoisted {
		end := len(t.lines) - 1
		t.lines = slices.Insert(t.lines[:end], t.loopStart, t.lines[end])
		t.loopStart++
		t.inLoop[data] = v
	}
	return v
}

var widths = map[int]string{4: "s", 8: "d", 16: "q"}

func (t *arm64) fromScalar(r reg) vec {
	v := t.newVec()
	t.asm("fmov d%v, x%d", v, r)
	return v
}

func (t *arm64) load(bytes int, r reg, offset int) vec {
	v := t.newVec()
	t.asm("ldr %s%v, [x%d, #%d]", widths[bytes], v, r, offset)
	return v
}

func (t *arm64) store(bytes int, r reg, offset int, v vec) {
	t.asm("str %s%v, [x%d, #%d]", widths[bytes], v, r, offset)
}

func (t *arm64) storeHigh(r reg, v vec) { t.asm("st1 {v%v.d}[1], [x%d]", v, r) }
func (t *arm64) assign(dst, src vec)    { t.asm("mov v%v.16b, v%v.16b", dst, src) }
func (t *arm64) do(o op, a, b vec) vec  { return t.emit(o.neon, a, b) }

func (t *arm64) shiftWords(v vec, by int) vec {
	if by < 0 {
		return t.emit(fmt.Sprintf("sshr D.8h, A.8h, #%d", -by), v)
	}
	return t.emit(fmt.Sprintf("shl D.8h, A.8h, #%d", by), v)
}

func (t *arm64) shiftBytes(v vec, by int) vec {
	return t.emit(fmt.Sprintf("sshr D.16b, A.16b, #%d", by), v)
}

// doubledHigh returns signed words times k, over 32768.
func (t *arm64) doubledHigh(v vec, k int) vec {
	return t.emit(onWords("sqdmulh"), v, machine{t}.words(k))
}

func (t *arm64) mulHigh(v vec, k int) vec { return t.shiftWords(t.doubledHigh(v, k), -1) }
func (t *arm64) scale(v vec, k int) vec   { return t.doubledHigh(t.shiftWords(v, 7), k) }

func (t *arm64) sumHalves(v vec) vec {
	return t.emit("uaddlp D.8h, A.16b\n uaddlp D.4s, D.8h\n uaddlp D.2d, D.4s", v)
}

func (t *arm64) choose(mask, yes, no vec) vec {
	return t.emit("mov D.16b, A.16b\n bsl D.16b, B.16b, C.16b", mask, yes, no)
}

func (t *arm64) advance(r reg, by int) { t.asm("add x%d, x%[1]d, #%d", r, by) }
func (t *arm64) advanceBy(r, by reg)   { t.asm("add x%d, x%[1]d, x%d", r, by) }

func (t *arm64) clone(r reg) reg {
	other := t.newReg()
	t.asm("mov x%d, x%d", other, r)
	return other
}

func (t *arm64) element(table, r reg, offset, shift int) reg {
	at := t.newReg()
	t.asm("ldrb w%[1]d, [x%[2]d, #%[3]d]\n add x%[1]d, x%[4]d, x%[1]d, lsl #%[5]d", at, r, offset, table, shift)
	return at
}

func (t *arm64) label(name string) { t.asm("%s:", name) }

func (t *arm64) branchIfAtLeast(r reg, n int, label string) {
	t.asm("cmp x%d, #%d\n b.ge %s", r, n, label)
}

func (t *arm64) loop(count reg, step int, body func()) {
	label := fmt.Sprintf("loop%d", len(t.loops)+1)
	t.inLoop, t.loopStart = map[[16]byte]vec{}, len(t.lines)
	t.label(label)
	body()
	t.asm("subs x%d, x%[1]d, #%d\n b.gt %s", count, step, label)
	t.inLoop, t.loops = nil, append(t.loops, [2]int{t.loopStart, len(t.lines) - 1})
}

func (t *arm64) ret() { t.asm("ret") }
