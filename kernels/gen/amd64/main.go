// Command amd64 writes the AVX2 and AVX-512 kernels, a family to a file.
//
// Operands are in Go's order, with the destination last. A lane is a SIMD lane as Intel
// has it: 16 bytes, which most shuffles cannot leave. Drawings put | between lanes.
package main

import (
	"flag"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	families := []func(){
		rows, transpose, pick, taps, resize, warp, project, sums, extremes, linear, blend, bitwise, lookUp, rgb, noise, convolve, store,
		formulas, weigh, median, average,
	}
	flag.Parse()
	if flag.Lookup("pkg").Value.String() == "pixel" {
		families = []func(){pixel, unfilter, frame}
	}
	for _, family := range families {
		family()
	}
	Generate()
}

// An isa is an instruction set, for code that differs only in the vectors' width.
type isa struct {
	name  string
	bytes int
	vec   func() VecVirtual
}

var (
	avx2   = isa{"AVX2", 32, YMM}
	avx512 = isa{"AVX512", 64, ZMM}
	both   = []isa{avx2, avx512}
)

func (s isa) wide() bool { return s.bytes == 64 }

// function starts a kernel.
func (s isa) function(name, signature string, doc ...string) {
	name += s.name
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	doc[0] = name + " " + doc[0]
	Doc(doc...)
	labels = 0
}

func done() {
	VZEROUPPER()
	RET()
}

func arg(name string) GPVirtual {
	r := GP64()
	Load(Param(name), r)
	return r
}

// argMem returns an argument where it lies, to spare a register.
func argMem(name string) Mem {
	b, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

// alignedLocal returns stack memory that starts a cache line.
func alignedLocal(bytes int) Mem {
	r := GP64()
	LEAQ(AllocLocal(bytes+64).Offset(63), r)
	ANDQ(I32(-64), r)
	return at(r)
}

func at(base Register) Mem { return Mem{Base: base} }

func plus(base, index Register) Mem { return Mem{Base: base, Index: index, Scale: 1} }

func copyOf(op Op) GPVirtual {
	r := GP64()
	MOVQ(op, r)
	return r
}

func zeroed() GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func (s isa) move(from, to Op) {
	if s.wide() {
		VMOVDQU64(from, to)
	} else {
		VMOVDQU(from, to)
	}
}

// load returns a new register with the value of a register or of memory.
func (s isa) load(from Op) VecVirtual {
	v := s.vec()
	s.move(from, v)
	return v
}

// splat returns a register with the doubleword at m everywhere.
func (s isa) splat(m Mem) VecVirtual {
	v := s.vec()
	VPBROADCASTD(m, v)
	return v
}

func (s isa) constant(dword uint32) VecVirtual { return s.splat(dwords(dword)) }

// zero returns a register of zeros.
func (s isa) zero() VecVirtual {
	v := s.vec()
	VXORPS(v, v, v)
	return v
}

// multiplyAdd adds to sum the products of pairs of words, and may overwrite a.
func (s isa) multiplyAdd(b Op, a, sum VecVirtual) {
	if s.wide() {
		VPDPWSSD(b, a, sum)
		return
	}
	VPMADDWD(b, a, a)
	VPADDD(a, sum, sum)
}

// mask returns a mask register with the given bits.
func mask(bits uint64) OpmaskVirtual {
	r, k := GP64(), K()
	MOVQ(U64(bits), r)
	KMOVQ(r, k)
	return k
}

// firstBytes returns the mask of the first n bytes, up to 64.
func firstBytes(n Register) OpmaskVirtual {
	r, k := GP64(), K()
	MOVQ(I32(-1), r)
	BZHIQ(n, r, r)
	KMOVQ(r, k)
	return k
}

var labels int

// label returns a name that is new in this function.
func label(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprint(name, labels))
}

func place(l LabelRef) { Label(string(l)) }

// alignLoop starts a cache line for the short loop that follows. One that straddles two loses a quarter of its speed on a
// shared core, and where it lies would otherwise depend on the rest of the program.
func alignLoop() { Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{U8(64)}}) }

// repeat runs body count times, at least once, and leaves count at zero.
func repeat(name string, count Op, body func()) {
	top := label(name)
	place(top)
	body()
	DECQ(count)
	JNZ(top)
}

// sweep runs body with an index that goes from 0 up to end in steps, at least once.
func sweep(name string, end Op, step int, body func(i GPVirtual)) {
	i, top := zeroed(), label(name)
	place(top)
	body(i)
	ADDQ(U32(step), i)
	CMPQ(i, end)
	JLT(top)
}

var tables = map[string]Mem{}

// dwords returns read-only memory with the values.
func dwords(values ...uint32) Mem {
	key := fmt.Sprint(values)
	if _, ok := tables[key]; !ok {
		tables[key] = GLOBL(fmt.Sprint("table", len(tables)), RODATA|NOPTR)
		for i, v := range values {
			DATA(4*i, U32(v))
		}
	}
	return tables[key]
}

// dwordsBy returns read-only memory with n values.
func dwordsBy(n int, value func(i int) int) Mem {
	values := make([]uint32, n)
	for i := range values {
		values[i] = uint32(value(i))
	}
	return dwords(values...)
}

// bytesBy returns read-only memory with n bytes, a multiple of four.
func bytesBy(n int, value func(i int) int) Mem {
	return dwordsBy(n/4, func(i int) (dword int) {
		for b := range 4 {
			dword |= value(4*i+b) & 0xff << (8 * b)
		}
		return dword
	})
}

// laneBytes returns a vector in memory whose lanes all have these bytes.
func (s isa) laneBytes(value func(i int) int) Mem {
	return bytesBy(s.bytes, func(i int) int { return value(i % 16) })
}

// nothing is the index with which VPSHUFB gives zero.
const nothing = 0x80

// packPixels returns the shuffle that closes up four pixels, one to a doubleword. For RGB:
//
//	before  a a a . b b b . c c c . d d d .
//	after   a a a b b b c c c d d d . . . .
func (s isa) packPixels(channels int) Mem {
	return s.laneBytes(func(i int) int { return min(i/channels, 3)*4 + i%channels })
}

// everywhere returns a vector in memory with one doubleword, for when registers run short.
func (s isa) everywhere(dword uint32) Mem {
	return dwordsBy(s.bytes/4, func(int) int { return int(dword) })
}

// mapBytes emits an overrunning loop that makes a vector of dst of each one of src.
func (s isa) mapBytes(change func(v VecVirtual, i GPVirtual) VecVirtual) {
	dst, src := arg("dst"), arg("src")
	alignLoop()
	sweep("vector", argMem("n"), s.bytes, func(i GPVirtual) {
		PREFETCHT0(plus(src, i).Offset(prefetchBytes))
		s.move(change(s.load(plus(src, i)), i), plus(dst, i))
	})
	done()
}

// deinterleaveHalves returns the permutation that puts the vectors a and b in order, after an instruction
// has given half of each lane to either. In quadwords, with AVX2:
//
//	before  a0 b0 | a1 b1
//	after   a0 a1 | b0 b1
func (s isa) deinterleaveHalves() VecVirtual {
	half := s.bytes / 8
	return s.load(dwordsBy(2*half, func(i int) int { return i%half/2*4 + i/half*2 + i%2 }))
}

// prefetchBytes is how far ahead a kernel asks for a stream: some rows, and a small part of L1.
const prefetchBytes = 6144

// floatPrefetchBytes is that for kernels that take float32 through L1 in two streams at once.
const floatPrefetchBytes = 1024
