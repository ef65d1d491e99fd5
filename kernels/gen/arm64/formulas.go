package main

import (
	"slices"

	"github.com/fixpix/fixpix/kernels/gen/formula"
)

// A doubleword is one value of a formula, and a block is four vectors of single values or two of
// each channel of pixels. Structure loads and stores split and join the channels. Unlike the other
// kernels these have their registers dealt out, and they bear the same names as on amd64.
func formulas() {
	for _, f := range formula.Kernels() {
		portable(f.Name, f.Signature(), f.Doc, func(k *kernel) {
			c := compiler{kernel: k, Kernel: &f, fixed: map[[2]int]int{}}
			c.compile()
		})
	}
}

var mnemonics = map[formula.Op]string{
	formula.OpAdd: "fadd", formula.OpSub: "fsub", formula.OpMul: "fmul", formula.OpDiv: "fdiv", formula.OpEqual: "fcmeq",
	formula.OpAnd: "and", formula.OpOr: "orr", formula.OpAddInt: "add", formula.OpSubInt: "sub",
	formula.OpMulInt: "mul", formula.OpMinInt: "smin", formula.OpMaxInt: "smax",
	formula.OpShiftLeft: "shl", formula.OpShiftRight: "ushr", formula.OpShiftSigned: "sshr",
	formula.OpToFloat: "scvtf", formula.OpTruncate: "fcvtzs",
}

// A compiler keeps dst in x0, src in x1, other in x2, its place in a cycle in x6, and a table in x9.
type compiler struct {
	*kernel
	*formula.Kernel
	fixed map[[2]int]int // the vector of each constant and argument
	held  [32]int        // how many more times each vector will be read
	next  int            // vectors are dealt in turn, which leaves the scheduler the most freedom
	done  int            // the block's elements before this quarter
	queue int            // the first of the vectors that hold a block of pixels of bytes, as words
}

// take returns the first of n free vectors in a row, each to be read once.
func (c *compiler) take(n int) int {
	for range len(c.held) {
		first := c.next % len(c.held)
		c.next++
		if first+n <= len(c.held) && slices.Max(c.held[first:first+n]) == 0 {
			copy(c.held[first:], slices.Repeat([]int{1}, n))
			c.next = first + n
			return first
		}
	}
	panic(c.Name + " needs too many vectors")
}

func (c *compiler) compile() {
	steps, reads := c.Steps(), map[*formula.Value]int{}
	for _, v := range append(steps, &formula.Value{Operands: c.Results, Op: formula.OpSelect}) {
		for _, operand := range v.Operands {
			reads[operand]++
		}
		if _, ok := c.fixed[[2]int{int(v.Op), v.N}]; !ok && v.Op <= formula.OpPattern {
			c.fix(v)
		}
	}
	if c.In.Size == 1 && c.In.Channels > 1 {
		c.queue = c.take(c.In.Channels)
	}
	if c.Uses(formula.OpLookUp) {
		c.asm("mov x9, x6")
	}
	c.asm("mov x6, #0")
	c.repeat("block", "x3", c.Block(), func() {
		c.turnIfListed(c.Block(), map[bool]string{false: "value", true: "pixel"}[c.In.Channels > 1])
		c.asm("prfm pldl1keep, [x1, #768]")
		if c.Uses(formula.OpCycle) {
			c.asm("add x7, x2, x6\n add x6, x6, #128\n cmp x6, x4\n csel x6, xzr, x6, eq")
		}
		for c.done = 0; c.done < c.Block(); c.done += 4 {
			c.quarter(steps, reads)
		}
		c.advance()
	})
}

// advance moves past a block the pointers that take offsets. Structure loads and stores move their own.
func (c *compiler) advance() {
	if c.Out.Channels == 1 {
		c.asm("add x0, x0, #%d", c.Block()*c.Out.Size)
	}
	if c.In.Channels == 1 {
		c.asm("add x1, x1, #%d", c.Block()*c.In.Size)
	}
	if c.Uses(formula.OpOther) {
		c.asm("add x2, x2, #%d", c.Block()*4)
	}
}

func (c *compiler) fix(v *formula.Value) {
	vector := c.take(1)
	c.fixed[[2]int{int(v.Op), v.N}], c.held[vector] = vector, 1<<30
	switch v.Op {
	case formula.OpConstant:
		c.setDoublewords(vector, uint32(v.N))
	case formula.OpPattern:
		c.asm("ldr q%d, [x5]", vector)
	default:
		c.asm("add x7, x5, #%d\n ld1r {v%d.4s}, [x7]", 4*v.N, vector)
	}
}

// quarter does four elements.
func (c *compiler) quarter(steps []*formula.Value, reads map[*formula.Value]int) {
	source, known := c.load(), map[*formula.Value]int{}
	for _, v := range steps {
		switch v.Op {
		case formula.OpConstant, formula.OpArgument, formula.OpPattern:
			known[v] = c.fixed[[2]int{int(v.Op), v.N}]
			continue
		case formula.OpSourceByte:
			continue
		case formula.OpSource:
			known[v] = source + v.N
		default:
			known[v] = c.take(1)
			c.compute(v, known)
		}
		c.held[known[v]] = reads[v]
	}
	results := make([]int, len(c.Results))
	for i, v := range c.Results {
		results[i] = known[v]
	}
	c.store(results)
	for _, vector := range results {
		c.held[vector]--
	}
}

func (c *compiler) compute(v *formula.Value, known map[*formula.Value]int) {
	to, of, op := known[v], [3]int{}, mnemonics[v.Op]
	for i, operand := range v.Operands {
		if operand.Op != formula.OpSourceByte {
			of[i] = known[operand]
			c.held[of[i]]--
		}
	}
	on := func(arrangement, op string, a, b int) {
		c.asm("%s v%d.%[5]s, v%[3]d.%[5]s, v%[4]d.%[5]s", op, to, a, b, arrangement)
	}
	switch v.Op {
	case formula.OpOther:
		c.asm("ldr q%d, [x2, #%d]", to, 4*c.done)
	case formula.OpCycle:
		c.asm("ldr q%d, [x7, #%d]", to, 64*v.N+4*c.done)
	case formula.OpLookUp:
		c.lookUp(v, to, of[0])
	case formula.OpLess:
		on("4s", "fcmgt", of[1], of[0])
	case formula.OpMin: // FMIN and FMINNM treat NaN and -0 in other ways
		on("4s", "fcmgt", of[1], of[0])
		on("16b", "bsl", of[0], of[1])
	case formula.OpMax:
		on("4s", "fcmgt", of[0], of[1])
		on("16b", "bsl", of[0], of[1])
	case formula.OpSelect:
		on("16b", "orr", of[0], of[0])
		on("16b", "bsl", of[1], of[2])
	case formula.OpAnd, formula.OpOr:
		on("16b", op, of[0], of[1])
	case formula.OpShiftLeft, formula.OpShiftRight, formula.OpShiftSigned:
		c.asm("%s v%d.4s, v%d.4s, #%d", op, to, of[0], v.N)
	case formula.OpToFloat, formula.OpTruncate:
		c.asm("%s v%d.4s, v%d.4s", op, to, of[0])
	default:
		on("4s", op, of[0], of[1])
	}
}

// lookUp goes by pairs through general registers, since NEON has no gather.
func (c *compiler) lookUp(v *formula.Value, to, indices int) {
	c.asm("mov x10, #%d\n add x10, x9, x10", 4*v.N)
	for half := range 2 {
		a, b := 11+2*half, 12+2*half
		if index := v.Operands[0]; index.Op == formula.OpSourceByte {
			at := 4*c.done + 8*half + index.N
			c.asm("ldrb w%d, [x1, #%d]\n ldrb w%d, [x1, #%d]", a, at, b, at+4)
		} else {
			c.asm("mov x%[1]d, v%[3]d.d[%[4]d]\n lsr x%[2]d, x%[1]d, #32", a, b, indices, half)
		}
		c.asm(`
			ldr w%[1]d, [x10, w%[1]d, uxtw #2]
			ldr w%[2]d, [x10, w%[2]d, uxtw #2]
			orr x%[1]d, x%[1]d, x%[2]d, lsl #32
			mov v%[3]d.d[%[4]d], x%[1]d`, a, b, to, half)
	}
}

// scalars names the low bytes of a vector, by a quarter of their number.
var scalars = map[int]string{1: "s", 2: "d", 4: "q"}

// load returns the first of the vectors that hold the channels of four elements.
func (c *compiler) load() int {
	if c.In.Size == 1 && c.In.Channels > 1 {
		return c.loadBytePixels()
	}
	v, in := c.take(c.In.Channels), c.In
	if in.Channels > 1 {
		c.asm("ld%d %s, [x1], #%d", in.Channels, list(v, in.Channels, "4s"), 16*in.Channels)
		return v
	}
	c.asm("ldr %s%d, [x1, #%d]", scalars[in.Size], v, c.done*in.Size)
	if in.Size == 1 {
		c.asm("uxtl v%[1]d.8h, v%[1]d.8b", v)
	}
	if in.Size <= 2 {
		c.asm("uxtl v%[1]d.4s, v%[1]d.4h", v)
	}
	return v
}

// loadBytePixels loads all eight of a block at its start, and widens the first four of the queue.
func (c *compiler) loadBytePixels() int {
	n := c.In.Channels
	if c.done == 0 {
		c.asm("ld%d %s, [x1], #%d", n, list(c.queue, n, "8b"), 8*n)
		for i := range n {
			c.asm("uxtl v%[1]d.8h, v%[1]d.8b", c.queue+i)
		}
	}
	v := c.take(n)
	for i := range n {
		c.asm("uxtl v%d.4s, v%d.4h", v+i, c.queue+i)
	}
	return v
}

// storeBytePixels shifts four results into the queue, and stores that at the block's end.
func (c *compiler) storeBytePixels(results []int) {
	n := len(results)
	for i, v := range results {
		c.asm("xtn v%[1]d.4h, v%[1]d.4s\n ext v%[2]d.16b, v%[2]d.16b, v%[1]d.16b, #8", v, c.queue+i)
	}
	if c.done > 0 {
		for i := range n {
			c.asm("xtn v%[1]d.8b, v%[1]d.8h", c.queue+i)
		}
		c.asm("st%d %s, [x0], #%d", n, list(c.queue, n, "8b"), 8*n)
	}
}

func (c *compiler) store(results []int) {
	switch out, v := c.Out, results[0]; {
	case out.Size == 1 && out.Channels > 1:
		c.storeBytePixels(results)
	case out.Planar:
		c.asm("mov x8, x0\n add x0, x0, #16")
		for _, v := range results {
			c.asm("st1 {v%d.4s}, [x8], x4", v)
		}
	case out.Channels > 1:
		first := c.take(out.Channels)
		for i, v := range results {
			c.asm("mov v%d.16b, v%d.16b", first+i, v)
			c.held[first+i]--
		}
		c.asm("st%d %s, [x0], #%d", out.Channels, list(first, out.Channels, "4s"), 16*out.Channels)
	default:
		if out.Size <= 2 {
			c.asm("%s v%[2]d.4h, v%[2]d.4s", map[bool]string{false: "xtn", true: "fcvtn"}[out.Float16], v)
		}
		if out.Size == 1 {
			c.asm("xtn v%[1]d.8b, v%[1]d.8h", v)
		}
		c.asm("str %s%d, [x0, #%d]", scalars[out.Size], v, c.done*out.Size)
	}
}
