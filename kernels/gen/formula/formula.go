// Package formula describes the kernels that treat every value, or every pixel, alike. Each is
// written once, as operations on 32-bit lanes, and both the AVX2 and the NEON generator compile it.
// A formula repeats its Go reference operation for operation.
package formula

import "math"

// A Kernel reads elements from src, and writes as many to dst.
type Kernel struct {
	Name, Doc string
	In, Out   Layout
	Results   []*Value // one for each channel of Out
}

// Signature returns k's, in which n is a positive multiple of [Kernel.Block]. dst may be src or other.
func (k *Kernel) Signature() string {
	if k.Uses(OpLookUp) {
		return "func(dst, src, other *byte, n, span int, args *float32, table *int32)"
	}
	return "func(dst, src, other *byte, n, span int, args *float32)"
}

// Block returns the number of elements that k takes at a time.
func (k *Kernel) Block() int {
	if k.In.Channels > 1 || k.Uses(OpLookUp) && k.Out.Size == 4 { // twice as many would not fit AVX2's registers
		return 8
	}
	return 16
}

// A Layout says how elements lie in memory. Each channel gets vectors of its own, in which a
// lane is one element.
type Layout struct {
	Size     int  // bytes in a value. Narrow ones are extended with zeros, and must fit when stored
	Channels int  // more than one only for a Size of 4, or for 3 or 4 of a Size of 1
	Float16  bool // floats are rounded to the half type
	Planar   bool // channels lie span bytes apart
}

// An Op is what makes a [Value].
type Op uint8

// The first operations have no operands, and a number in [Value.N].
const (
	OpConstant   Op = iota // these bits
	OpArgument             // this one of args
	OpPattern              // the four of args, over and over along the row
	OpSource               // this channel of src
	OpOther                // the float in other at the same place
	OpCycle                // this half of 32 floats in other, which moves on with each block and starts again after span bytes
	OpSourceByte           // this byte of the element in src. It is read from memory, and only by OpLookUp

	OpAdd
	OpSub
	OpMul
	OpDiv
	OpMin  // a < b ? a : b, so a NaN in either gives b
	OpMax  // a > b ? a : b
	OpLess // a mask, as is the next
	OpEqual
	OpSelect // a ? b : c
	OpAnd
	OpOr
	OpAddInt
	OpSubInt
	OpMulInt
	OpMinInt
	OpMaxInt
	OpLookUp    // the entry of table at N+a, where a is not negative
	OpShiftLeft // by N, as are the next two
	OpShiftRight
	OpShiftSigned
	OpToFloat
	OpTruncate // of a float that fits an int32
)

// A Value is what one SIMD lane holds: a float32, an integer or a mask.
type Value struct {
	Op       Op
	N        int
	Operands []*Value
}

// Steps returns all that k computes, each value after its operands.
func (k *Kernel) Steps() (steps []*Value) {
	seen := map[*Value]bool{}
	var visit func(values []*Value)
	visit = func(values []*Value) {
		for _, v := range values {
			if !seen[v] {
				seen[v] = true
				visit(v.Operands)
				steps = append(steps, v)
			}
		}
	}
	visit(k.Results)
	return steps
}

// Uses reports whether any step of k is an op.
func (k *Kernel) Uses(op Op) bool {
	for _, v := range k.Steps() {
		if v.Op == op {
			return true
		}
	}
	return false
}

func leaf(op Op, n int) *Value           { return &Value{Op: op, N: n} }
func apply(op Op, of ...*Value) *Value   { return &Value{Op: op, Operands: of} }
func bits(pattern uint32) *Value         { return leaf(OpConstant, int(pattern)) }
func number(v float32) *Value            { return bits(math.Float32bits(v)) }
func whole(n int) *Value                 { return bits(uint32(n)) }
func argument(i int) *Value              { return leaf(OpArgument, i) }
func lesser(a, b *Value) *Value          { return apply(OpMin, a, b) }
func greater(a, b *Value) *Value         { return apply(OpMax, a, b) }
func choose(mask, yes, no *Value) *Value { return apply(OpSelect, mask, yes, no) }

func (v *Value) plus(w *Value) *Value      { return apply(OpAdd, v, w) }
func (v *Value) minus(w *Value) *Value     { return apply(OpSub, v, w) }
func (v *Value) times(w *Value) *Value     { return apply(OpMul, v, w) }
func (v *Value) over(w *Value) *Value      { return apply(OpDiv, v, w) }
func (v *Value) below(w *Value) *Value     { return apply(OpLess, v, w) }
func (v *Value) equals(w *Value) *Value    { return apply(OpEqual, v, w) }
func (v *Value) and(w *Value) *Value       { return apply(OpAnd, v, w) }
func (v *Value) or(w *Value) *Value        { return apply(OpOr, v, w) }
func (v *Value) plusInt(w *Value) *Value   { return apply(OpAddInt, v, w) }
func (v *Value) minusInt(w *Value) *Value  { return apply(OpSubInt, v, w) }
func (v *Value) abs() *Value               { return v.and(bits(1<<31 - 1)) }
func (v *Value) timesInt(w *Value) *Value  { return apply(OpMulInt, v, w) }
func (v *Value) lookUp(from int) *Value    { return &Value{Op: OpLookUp, N: from, Operands: []*Value{v}} }
func (v *Value) toFloat() *Value           { return apply(OpToFloat, v) }
func (v *Value) truncated() *Value         { return apply(OpTruncate, v) }
func (v *Value) shift(op Op, n int) *Value { return &Value{Op: op, N: n, Operands: []*Value{v}} }

// byteAt returns one of an integer's bytes, from the lowest.
func (v *Value) byteAt(i int) *Value {
	if i > 0 {
		v = v.shift(OpShiftRight, 8*i)
	}
	if i < 3 {
		v = v.and(bits(0xff))
	}
	return v
}

// scaled returns (v·factor + offset) >> shift, in integers.
func (v *Value) scaled(factor, offset, shift int) *Value {
	return v.timesInt(whole(factor)).plusInt(whole(offset)).shift(OpShiftSigned, shift)
}

// polynomial takes its coefficients highest power first.
func (v *Value) polynomial(coefficients ...float32) *Value {
	sum := number(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = v.times(sum).plus(number(c))
	}
	return sum
}
