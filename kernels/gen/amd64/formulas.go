package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/fixpix/fixpix/kernels/gen/formula"
)

// A doubleword is one value of a formula. A block is two vectors of single values, or one vector
// for each channel of pixels. These kernels wait for memory, so AVX2 serves both tiers. Their
// names have no suffix, since NEON's are the same and one hook calls either.
func formulas() {
	for _, k := range formula.Kernels() {
		compile(&k)
	}
}

// portable is AVX2, for a kernel that has the same name on arm64.
var portable = isa{"", 32, YMM}

var instructions = map[formula.Op]func(...Op){
	formula.OpAdd: VADDPS, formula.OpSub: VSUBPS, formula.OpMul: VMULPS, formula.OpDiv: VDIVPS, formula.OpMin: VMINPS, formula.OpMax: VMAXPS,
	formula.OpAnd: VANDPS, formula.OpOr: VORPS, formula.OpAddInt: VPADDD, formula.OpSubInt: VPSUBD,
	formula.OpMulInt: VPMULLD, formula.OpMinInt: VPMINSD, formula.OpMaxInt: VPMAXSD,
	formula.OpShiftLeft: VPSLLD, formula.OpShiftRight: VPSRLD, formula.OpShiftSigned: VPSRAD,
	formula.OpToFloat: VCVTDQ2PS, formula.OpTruncate: VCVTTPS2DQ,
	formula.OpLess:   func(ops ...Op) { VCMPPS(U8(1), ops[0], ops[1], ops[2]) },
	formula.OpEqual:  func(ops ...Op) { VCMPPS(U8(0), ops[0], ops[1], ops[2]) },
	formula.OpSelect: func(ops ...Op) { VBLENDVPS(ops[2], ops[1], ops[0], ops[3]) },
}

func compile(k *formula.Kernel) {
	portable.function(k.Name, k.Signature(), k.Doc)
	if k.Uses(formula.OpCycle) && k.Out.Size == 4 { // the others spend their time on encoding
		longer := label("longer")
		CMPQ(argMem("span"), U32(128))
		JNE(longer)
		compileLoop(k, false)
		place(longer)
	}
	compileLoop(k, k.Uses(formula.OpCycle))
}

// longFormula is the steps from which a formula leaves no registers for its arguments.
const longFormula = 64

// compileLoop keeps a cycle that does not turn in registers.
func compileLoop(k *formula.Kernel, turns bool) {
	dst, src, other, span, cycled := arg("dst"), arg("src"), arg("other"), arg("span"), zeroed()
	var table, scratch Mem
	if k.Uses(formula.OpLookUp) {
		table, scratch = at(arg("table")), alignedLocal(32)
	}
	made := make([]map[*formula.Value]Op, k.Block()/8) // for each eight elements
	for i := range made {
		made[i] = map[*formula.Value]Op{}
	}
	for _, v := range k.Steps() {
		var fixed Op
		switch v.Op {
		case formula.OpConstant:
			fixed = avx2.everywhere(uint32(v.N))
		case formula.OpArgument:
			fixed = avx2.splat(at(arg("args")).Offset(4 * v.N))
			if len(k.Steps()) > longFormula {
				local := AllocLocal(32)
				VMOVUPS(fixed, local)
				fixed = local
			}
		case formula.OpPattern:
			fixed = YMM()
			VBROADCASTF128(at(arg("args")), fixed)
		}
		for i := range made {
			made[i][v] = fixed
			if v.Op == formula.OpCycle && !turns {
				made[i][v] = avx2.load(at(other).Offset(64*v.N + 32*i))
			}
		}
	}
	advance := func(pointer GPVirtual, bytes int) {
		for line := 0; line < bytes; line += 64 {
			PREFETCHT0(at(pointer).Offset(floatPrefetchBytes + line))
		}
		ADDQ(U32(bytes), pointer)
	}

	n, top := arg("n"), label("block")
	place(top)
	sources := make([][]VecVirtual, len(made))
	for i := range sources {
		sources[i] = loadElements(k.In, at(src).Offset(8*i*k.In.Size))
	}
	for _, v := range k.Steps() {
		for i, known := range made {
			switch v.Op {
			case formula.OpConstant, formula.OpArgument, formula.OpPattern, formula.OpSourceByte:
			case formula.OpSource:
				known[v] = sources[i][v.N]
			case formula.OpOther:
				known[v] = at(other).Offset(32 * i)
			case formula.OpCycle:
				if turns {
					known[v] = plus(other, cycled).Offset(64*v.N + 32*i)
				}
			case formula.OpLookUp:
				if index := v.Operands[0]; index.Op == formula.OpSourceByte {
					known[v] = gatherDwords(table.Offset(4*v.N), at(src).Offset(32*i+index.N), true)
				} else {
					VMOVDQU(known[index], scratch)
					known[v] = gatherDwords(table.Offset(4*v.N), scratch, false)
				}
			default:
				known[v] = compute(v, known)
			}
		}
	}
	results := make([]VecVirtual, 0, 4)
	for _, v := range k.Results {
		for _, known := range made {
			results = append(results, inRegister(known[v]))
		}
	}
	advance(dst, storeElements(k.Out, results, dst, span))
	advance(src, k.Block()*k.In.Size*k.In.Channels)
	if k.Uses(formula.OpOther) {
		advance(other, 4*k.Block())
	}
	if turns {
		start := zeroed()
		SUBQ(I8(-128), cycled)
		CMPQ(cycled, span)
		CMOVQEQ(start, cycled)
	}
	SUBQ(U8(k.Block()), n)
	JGT(top)
	done()
}

func inRegister(op Op) VecVirtual {
	if v, ok := op.(VecVirtual); ok {
		return v
	}
	return avx2.load(op)
}

// compute emits one step. Its last operand goes first, and only that may be in memory.
func compute(v *formula.Value, known map[*formula.Value]Op) VecVirtual {
	ops := []Op{known[v.Operands[len(v.Operands)-1]]}
	for i := len(v.Operands) - 2; i >= 0; i-- {
		ops = append(ops, inRegister(known[v.Operands[i]]))
	}
	switch v.Op {
	case formula.OpShiftLeft, formula.OpShiftRight, formula.OpShiftSigned:
		ops = []Op{U8(v.N), ops[0]}
	case formula.OpSelect:
		ops[0] = inRegister(ops[0])
	}
	result := YMM()
	instructions[v.Op](append(ops, result)...)
	return result
}

// gatherDwords looks up eight indices in a table. They are doublewords in memory, or else bytes four apart.
// VPGATHERDD is no faster on AMD up to Zen 4, and far slower on the Intel cores whose microcode guards it.
func gatherDwords(table, indices Mem, bytes bool) VecVirtual {
	var gather func(first, lanes int) VecVirtual
	gather = func(first, lanes int) VecVirtual {
		found := YMM()
		if half := lanes / 2; half > 0 {
			lower, upper := gather(first, half), gather(first+half, half)
			VPBLENDD(U8((1<<half-1)<<(first+half)), upper, lower, found)
			return found
		}
		index := GP64()
		if bytes {
			MOVBLZX(indices.Offset(4*first), index.As32())
		} else {
			MOVL(indices.Offset(4*first), index.As32())
		}
		VPBROADCASTD(table.Idx(index, 4), found)
		return found
	}
	return gather(0, 8)
}

// loadApart returns a vector whose lanes lie so many bytes apart in memory.
func loadApart(from Mem, apart int) VecVirtual {
	v := YMM()
	VBROADCASTF128(from, v)
	VINSERTF128(U8(1), from.Offset(apart), v, v)
	return v
}

// loadElements returns each channel of eight elements.
func loadElements(l formula.Layout, from Mem) []VecVirtual {
	if l.Size == 1 && l.Channels > 1 {
		return loadBytePixels(l.Channels, from)
	}
	v := make([]VecVirtual, l.Channels)
	for c := range v {
		v[c] = YMM()
		switch {
		case l.Size == 1:
			VPMOVZXBD(from, v[c])
		case l.Size == 2:
			VPMOVZXWD(from, v[c])
		case l.Channels%2 == 1:
			VMOVUPS(from.Offset(32*c), v[c])
		default: // so that the upper lanes hold the last four pixels
			v[c] = loadApart(from.Offset(16*c), 16*l.Channels)
		}
	}
	switch l.Channels {
	case 2:
		even, odd := YMM(), YMM()
		VSHUFPS(U8(0x88), v[1], v[0], even)
		VSHUFPS(U8(0xdd), v[1], v[0], odd)
		return []VecVirtual{even, odd}
	case 3:
		v = rotateThirds(v)
		for c := range v {
			VPERMPS(v[c], avx2.load(dwordsBy(8, func(i int) int { return (3*i + c) % 8 })), v[c])
		}
	case 4:
		return transposeInLanes(v)
	}
	return v
}

// loadBytePixels puts four pixels in each lane. The upper one's load ends with the last pixel.
func loadBytePixels(channels int, from Mem) []VecVirtual {
	upper := 8*channels - 16
	pixels := loadApart(from, upper)
	return group{avx2, channels}.each(func(v VecVirtual, c int) {
		VPSHUFB(dwordsBy(8, func(i int) int { return 0x80808000 | (i*channels + c - i/4*upper) }), pixels, v)
	})
}

// storeBytePixels packs each lane's values by channel, and then puts them in order.
func storeBytePixels(v []VecVirtual, to Mem) {
	channels, pixels, rest := len(v), YMM(), YMM()
	VPACKUSDW(v[1], v[0], pixels)
	VPACKUSDW(v[channels-1], v[2], rest)
	VPACKUSWB(rest, pixels, pixels)
	VPSHUFB(avx2.laneBytes(func(i int) int { return i%channels*4 + i/channels%4 }), pixels, pixels)
	if channels == 4 {
		VMOVDQU(pixels, to)
		return
	}
	VMOVDQU(pixels.AsX(), to)
	VEXTRACTI128(U8(1), pixels, rest.AsX())
	VMOVQ(rest.AsX(), to.Offset(12))
	VPEXTRD(U8(2), rest.AsX(), to.Offset(20))
}

// rotateThirds takes three vectors of RGB to one of each channel, or back. At each position they
// hold each channel once, so blends are enough, but pixel i's channel c is at (3i + c) % 8:
//
//	R0 G0 B0 R1 G1 B1 R2 G2      R0 R3 R6 R1 R4 R7 R2 R5
//	B2 R3 G3 B3 R4 G4 B4 R5  to  G5 G0 G3 G6 G1 G4 G7 G2
//	G5 B5 R6 G6 B6 R7 G7 B7      B2 B5 B0 B3 B6 B1 B4 B7
func rotateThirds(from []VecVirtual) []VecVirtual {
	return group{avx2, 3}.each(func(v VecVirtual, j int) {
		thirds := [3]U8{0b01001001, 0b10010010, 0b00100100}
		VBLENDPS(thirds[(j+1)%3], from[1], from[0], v)
		VBLENDPS(thirds[(j+2)%3], from[2], v, v)
	})
}

// transposeInLanes transposes the square of doublewords in each lane of four vectors.
func transposeInLanes(rows []VecVirtual) []VecVirtual {
	for range 2 {
		rows = group{avx2, 4}.each(func(v VecVirtual, i int) {
			[]func(...Op){VPUNPCKLDQ, VPUNPCKHDQ}[i%2](rows[i/2+2], rows[i/2], v)
		})
	}
	return rows
}

// storeElements stores a block, and returns how far that moves dst on.
func storeElements(l formula.Layout, v []VecVirtual, dst, span GPVirtual) (bytes int) {
	switch {
	case l.Planar:
		plane := copyOf(dst)
		for _, channel := range v {
			VMOVUPS(channel, at(plane))
			ADDQ(span, plane)
		}
		return 32
	case l.Float16:
		VCVTPS2PH(U8(0), v[0], at(dst))
		VCVTPS2PH(U8(0), v[1], at(dst).Offset(16))
	case l.Size == 1 && l.Channels > 1:
		storeBytePixels(v, at(dst))
	case l.Size < 4:
		packed, upper := YMM(), XMM()
		VPACKUSDW(v[1], v[0], packed)
		VPERMQ(U8(0xd8), packed, packed)
		if l.Size == 2 {
			VMOVDQU(packed, at(dst))
			break
		}
		VEXTRACTI128(U8(1), packed, upper)
		VPACKUSWB(upper, packed.AsX(), upper)
		VMOVDQU(upper, at(dst))
	case l.Channels == 2:
		for i, weave := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
			pixels := YMM()
			weave(v[1], v[0], pixels)
			VMOVUPS(pixels.AsX(), at(dst).Offset(16*i))
			VEXTRACTF128(U8(1), pixels, at(dst).Offset(32+16*i))
		}
	case l.Channels == 4:
		for i, pixels := range transposeInLanes(v) {
			VMOVUPS(pixels.AsX(), at(dst).Offset(16*i))
			VEXTRACTF128(U8(1), pixels, at(dst).Offset(64+16*i))
		}
	default:
		if l.Channels == 3 { // 3 is its own inverse modulo 8
			v = rotateThirds(group{avx2, 3}.each(func(placed VecVirtual, c int) {
				VPERMPS(v[c], avx2.load(dwordsBy(8, func(i int) int { return 3 * (i + 8 - c) % 8 })), placed)
			}))
		}
		for i := range v {
			VMOVUPS(v[i], at(dst).Offset(32*i))
		}
	}
	return 8 * len(v) * l.Size
}
