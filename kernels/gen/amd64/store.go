package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A row is cut into groups of pixels, and a group makes a few vectors of output. A
// table says which bytes make each, so one kernel serves every layout and channel
// order. It sweeps the row once for each of those vectors, with that entry in registers.
// RGB takes one sweep with all three entries. Its group is 16 pixels, which AVX2 does in halves.
func store() {
	for _, s := range both {
		storeRow(s, "storeFloat32", 4, 0, storeFloat32)
		storeRow(s, "storeFloat16", 2, 0, storeFloat16)
		storeRow(s, "storeBFloat16", 2, 0, storeBFloat16)
		storeRow(s, "storeBytes", 1, 0, storeBytes(false))
		storeRow(s, "storeDividedBytes", 1, 0, storeBytes(true))
	}
	for factors := 1; factors <= 3; factors++ {
		storeRow(avx2, fmt.Sprint("storeChain", factors), 4, factors, storeFloat32)
	}
	for channels := 2; channels <= 4; channels++ {
		moveChannels(channels)
	}
	widenIDs(2, VPMOVZXBW)
	widenIDs(4, VPMOVZXBD)
}

func widenIDs(size int, widen func(...Op)) {
	avx2.function(fmt.Sprint("widenIDs", size), "func(dst, src *byte, n int)", "widens n bytes, at least 16. The last 16 overlap those before.")
	dst, src, last, i, top := arg("dst"), arg("src"), arg("n"), zeroed(), label("ids")
	SUBQ(U8(16), last)
	place(top)
	CMPQ(i, last)
	CMOVQGT(last, i)
	to := at(dst).Idx(i, uint8(size))
	PREFETCHT0(to.Offset(prefetchBytes))
	for k := range size / 2 {
		v := YMM()
		widen(plus(src, i).Offset(8*k), v)
		VMOVDQU(v, to.Offset(32*k))
	}
	CMPQ(i, last)
	LEAQ(at(i).Offset(16), i)
	JLT(top)
	done()
}

// The layout of a table entry.
const (
	entryShuffle = 0
	entryScale   = 64
	entryOffset  = 128
	entryLoads   = 192 // the offsets in the group of the vector's load, or of its two lanes'
	entryGain    = 256 // a chain's factors, each as a vector of high parts and one of low parts
	entryFirst   = 320
	entrySecond  = 384
	entryBytes   = 448
)

// An encoder loads its constants, and returns what writes a vector of floats.
type encoder func(s isa) func(v VecVirtual, to Mem)

// storeRow scales and offsets its values, unless it is to do a chain of so many factors, which needs FMA.
func storeRow(s isa, name string, size, factors int, newEncoder encoder) {
	s.function(name, "func(dst, src *byte, table *uint32, entries, entryStep, srcStep, dstStep, lastSrc, lastDst, ahead int, quantizer *float32)",
		"converts a row. Groups lie srcStep and dstStep bytes apart, but for the last, which",
		"overlaps the one before. An entry's vector lies entryStep bytes after the previous one's.")
	k := storeKernel{isa: s, factors: factors, encode: newEncoder(s), stored: s.bytes / 4 * size, lead: prefetchBytes / size, table: arg("table"), entryStep: arg("entryStep"), ahead: arg("ahead")}
	if s.wide() {
		n, most := arg("srcStep"), copyOf(U32(64))
		CMPQ(n, most)
		CMOVQGT(most, n)
		k.group, k.lowBytes = firstBytes(n), mask(0x1111111111111111)
	}

	others, planes := label("others"), label("planes")
	CMPQ(argMem("entries"), U8(3))
	JNE(others)
	if !s.wide() {
		CMPQ(k.entryStep, U8(k.stored))
		JNE(planes)
		k.sweepInterleavedRGB()
		done()
		place(planes)
	}
	k.sweepRGB()
	done()

	place(others)
	repeat("entry", arg("entries"), func() {
		k.sweepOne()
		ADDQ(k.entryStep, argMem("dst"))
		ADDQ(U32(entryBytes), k.table)
	})
	done()
}

type storeKernel struct {
	isa
	encode                  func(v VecVirtual, to Mem)
	factors                 int
	stored                  int // bytes that a vector makes
	lead                    int // bytes of src that are prefetched: few enough that the stores do not evict them
	table, entryStep, ahead GPVirtual
	group, lowBytes         OpmaskVirtual
}

// sweep runs body for each group, with its offset in src, its place in dst, and a later place to prefetch.
func (k *storeKernel) sweep(body func(from GPVirtual, to, later Mem)) {
	from, to, top, last := zeroed(), arg("dst"), label("group"), label("last")
	convert := func() {
		later := GP64()
		LEAQ(plus(to, k.ahead), later)
		body(from, at(to), at(later))
	}
	CMPQ(from, argMem("lastSrc"))
	JGE(last)
	place(top)
	convert()
	ADDQ(argMem("dstStep"), to)
	ADDQ(argMem("srcStep"), from)
	CMPQ(from, argMem("lastSrc"))
	JLT(top)
	place(last)
	MOVQ(argMem("lastSrc"), from)
	MOVQ(argMem("lastDst"), to)
	ADDQ(argMem("dst"), to)
	convert()
}

func (k *storeKernel) sweepOne() {
	convert, loads := k.converter(0), k.loads(0, 64/k.bytes)
	k.sweep(func(from GPVirtual, to, later Mem) {
		PREFETCHT0(plus(loads[0], from).Offset(k.lead))
		PREFETCHT0(later)
		convert(k.fetch(loads, from, 0), to)
	})
}

// sweepRGB makes three entries' vectors from the same bytes.
func (k *storeKernel) sweepRGB() {
	converters, loads := k.rgbConverters(), k.loads(0, 64/k.bytes)
	ofEntry := func(m Mem, e int) Mem {
		if e == 0 {
			return m
		}
		return m.Idx(k.entryStep, uint8(e))
	}
	k.sweep(func(from GPVirtual, to, later Mem) {
		PREFETCHT0(plus(loads[0], from).Offset(k.lead))
		var halves []VecVirtual
		for half := range 64 / k.bytes {
			halves = append(halves, k.fetch(loads, from, 24*half))
		}
		for e, convert := range converters {
			PREFETCHT0(ofEntry(later, e))
			for half, pixels := range halves {
				convert(pixels, ofEntry(to, e).Offset(half*k.stored))
			}
		}
	})
}

// sweepInterleavedRGB is for AVX2, where such a vector's bytes lie within one lane's load.
func (k *storeKernel) sweepInterleavedRGB() {
	converters, loads := k.rgbConverters(), [][]GPVirtual{k.loads(0, 1), k.loads(1, 1), k.loads(2, 1)}
	k.sweep(func(from GPVirtual, to, later Mem) {
		PREFETCHT0(plus(loads[0][0], from).Offset(k.lead))
		for i := range 6 {
			if i*k.stored%64 == 0 {
				PREFETCHT0(later.Offset(i * k.stored))
			}
			converters[i%3](k.fetch(loads[i%3], from, i/3*24), to.Offset(i*k.stored))
		}
	})
}

// loads returns where an entry's first n loads lie in the first group.
func (k *storeKernel) loads(entry, n int) (loads []GPVirtual) {
	for i := range n {
		loads = append(loads, GP64())
		MOVL(at(k.table).Offset(entry*entryBytes+entryLoads+4*i), loads[i].As32())
		ADDQ(argMem("src"), loads[i])
	}
	return loads
}

func (k *storeKernel) fetch(loads []GPVirtual, from GPVirtual, skip int) VecVirtual {
	v := k.vec()
	if k.wide() {
		VMOVDQU8_Z(plus(loads[0], from), k.group, v)
		return v
	}
	VBROADCASTI128(plus(loads[0], from).Offset(skip), v)
	if len(loads) > 1 {
		VINSERTI128(U8(1), plus(loads[1], from).Offset(skip), v, v)
	}
	return v
}

// A converter picks an entry's bytes, and stores their elements.
type converter func(pixels VecVirtual, to Mem)

func (k *storeKernel) rgbConverters() []converter {
	return []converter{k.converter(0), k.converter(1), k.converter(2)}
}

func (k *storeKernel) converter(entry int) converter {
	e := at(k.table).Offset(entry * entryBytes)
	shuffle, compute := k.load(e.Offset(entryShuffle)), k.line
	if k.factors > 0 {
		compute = k.chain
	}
	valueOf := compute(e)
	return func(pixels VecVirtual, to Mem) {
		v := k.vec()
		if k.wide() {
			VPERMB_Z(pixels, shuffle, k.lowBytes, v)
		} else {
			VPSHUFB(shuffle, pixels, v)
		}
		VCVTDQ2PS(v, v)
		k.encode(valueOf(v), to)
	}
}

// line returns what scales and offsets a vector, as an entry says.
func (k *storeKernel) line(entry Mem) func(v VecVirtual) VecVirtual {
	scale, offset := k.load(entry.Offset(entryScale)), k.load(entry.Offset(entryOffset))
	return func(v VecVirtual) VecVirtual {
		VMULPS(scale, v, v)
		VADDPS(offset, v, v)
		return v
	}
}

// chain is line for a chain. There are registers for only its first factor.
func (k *storeKernel) chain(entry Mem) func(v VecVirtual) VecVirtual {
	times := func(v VecVirtual, high, low Op) VecVirtual {
		product := k.vec()
		VMULPS(low, v, product)
		VFMADD231PS(high, v, product)
		return product
	}
	high, low := k.load(entry.Offset(entryFirst)), k.load(entry.Offset(entryFirst+32))
	return func(v VecVirtual) VecVirtual {
		if k.factors > 1 {
			v = times(v, entry.Offset(entryGain), entry.Offset(entryGain+32))
		}
		VADDPS(entry.Offset(entryOffset), v, v)
		v = times(v, high, low)
		if k.factors > 2 {
			v = times(v, entry.Offset(entrySecond), entry.Offset(entrySecond+32))
		}
		return v
	}
}

func storeFloat32(isa) func(VecVirtual, Mem) {
	return func(v VecVirtual, to Mem) { VMOVUPS(v, to) }
}

func storeFloat16(isa) func(VecVirtual, Mem) {
	return func(v VecVirtual, to Mem) { VCVTPS2PH(U8(0), v, to) }
}

// No NaN gets here, so rounding to even is integer arithmetic.
func storeBFloat16(s isa) func(VecVirtual, Mem) {
	almostHalf := s.constant(0x7fff)
	return func(v VecVirtual, to Mem) {
		odd := s.vec()
		VPSLLD(U8(15), v, odd)
		VPSRLD(U8(31), odd, odd)
		VPADDD(almostHalf, v, v)
		VPADDD(odd, v, v)
		VPSRLD(U8(16), v, v)
		if s.wide() {
			VPMOVDW(v, to)
			return
		}
		VPACKUSDW(v, v, v)
		VPERMQ(U8(0x08), v, v)
		VMOVDQU(v.AsX(), to)
	}
}

// Adding the float just below a half, with the value's sign, and truncating rounds
// half away from zero.
func storeBytes(divide bool) encoder {
	return func(s isa) func(VecVirtual, Mem) {
		q := at(arg("quantizer"))
		lo, hi, zeroPoint := s.splat(q.Offset(4)), s.splat(q.Offset(8)), s.splat(q.Offset(12))
		sign, almostHalf := s.everywhere(1<<31), s.everywhere(math.Float32bits(0.5)-1)
		return func(v VecVirtual, to Mem) {
			if divide {
				VDIVPS(s.splat(q), v, v)
			}
			half := s.vec()
			VMAXPS(lo, v, v)
			VMINPS(hi, v, v)
			VANDPS(sign, v, half)
			VORPS(almostHalf, half, half)
			VADDPS(half, v, v)
			VCVTTPS2DQ(v, v)
			VPADDD(zeroPoint, v, v)
			if s.wide() {
				VPMOVDB(v, to)
				return
			}
			VPSHUFB(s.packPixels(1), v, v)
			VEXTRACTI128(U8(1), v, half.AsX())
			VPUNPCKLDQ(half.AsX(), v.AsX(), v.AsX())
			VMOVQ(v.AsX(), to)
		}
	}
}
