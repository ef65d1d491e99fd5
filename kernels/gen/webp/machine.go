package main

import (
	"encoding/binary"
	"fmt"
	"go/token"
	"go/types"
	"log"
)

type (
	vec int // a value of 128 bits
	reg int // a pointer or an integer
)

// A target writes the instructions of one architecture.
type target interface {
	// function writes a kernel. body gets its arguments.
	function(name, signature, doc string, body func(args []reg))

	constant(data [16]byte) vec
	fromScalar(r reg) vec                  // into the low 64 bits
	load(bytes int, r reg, offset int) vec // 4, 8 or 16 bytes; the rest are zero
	store(bytes int, r reg, offset int, v vec)
	storeHigh(r reg, v vec) // the high 8 bytes
	assign(dst, src vec)    // for a value that a loop carries

	do(o op, a, b vec) vec
	shiftWords(v vec, by int) vec // left, or if by is negative, right with the sign
	shiftBytes(v vec, by int) vec // right with the sign
	mulHigh(v vec, k int) vec     // signed words times k, over 65536
	scale(v vec, k int) vec       // words under 256 times k under 32768, over 256
	sumHalves(v vec) vec          // of the bytes in each 64 bits
	choose(mask, yes, no vec) vec // by bytes

	advance(r reg, by int)
	advanceBy(r, by reg)
	clone(r reg) reg
	element(table, r reg, offset, shift int) reg // table + the byte at r+offset << shift

	label(name string)
	branchIfAtLeast(r reg, n int, label string)
	loop(count reg, step int, body func()) // runs once, and again while count, less step each time, is positive
	ret()
}

// A machine is a target, with what can be built from its instructions.
type machine struct{ target }

func parameters(signature string) (names []string) {
	parsed, err := types.Eval(token.NewFileSet(), nil, token.NoPos, signature)
	if err != nil {
		log.Fatal(err)
	}
	for param := range parsed.Type.(*types.Signature).Params().Variables() {
		names = append(names, param.Name())
	}
	return names
}

// none, as an index of a shuffle, gives zero.
const none = 0x80

// table returns the constant whose byte i is at(i).
func (m machine) table(at func(i int) int) vec {
	var data [16]byte
	for i := range data {
		data[i] = byte(at(i))
	}
	return m.constant(data)
}

// bytes and words return a constant that cycles through the values.
func (m machine) bytes(values ...int) vec {
	return m.table(func(i int) int { return values[i%len(values)] })
}

func (m machine) words(values ...int) vec {
	var data [16]byte
	for i := range 8 {
		binary.LittleEndian.PutUint16(data[2*i:], uint16(values[i%len(values)]))
	}
	return m.constant(data)
}

// pick returns v's bytes at indices, over and over.
func (m machine) pick(v vec, indices ...int) vec { return m.do(shuffle, v, m.bytes(indices...)) }

// pickInPixels is pick within each four bytes.
func (m machine) pickInPixels(v vec, indices ...int) vec {
	return m.do(shuffle, v, m.table(func(i int) int { return indices[i%4] | i&^3 }))
}

// widen returns the low (0) or high (1) half of v's bytes as words.
func (m machine) widen(v vec, half int) vec { return m.do(zip[1][half], v, m.bytes(0)) }

// fold joins values with an op.
func (m machine) fold(o op, v vec, more ...vec) vec {
	for _, next := range more {
		v = m.do(o, v, next)
	}
	return v
}

// interleave zips each vector of the first half with its fellow in the second, by elements of
// so many bytes. Doing so log2(n) times transposes n vectors of n elements.
func (m machine) interleave(bytes, times int, v ...vec) []vec {
	for range times {
		var next []vec
		for i, a := range v[:len(v)/2] {
			b := v[len(v)/2+i]
			next = append(next, m.do(zip[bytes][0], a, b), m.do(zip[bytes][1], a, b))
		}
		v = next
	}
	return v
}

// addDifference returns a+b-c, clamped to bytes.
func (m machine) addDifference(a, b, c vec) vec {
	return m.do(subUnsigned, m.do(addUnsigned, a, m.do(subUnsigned, b, c)), m.do(subUnsigned, c, b))
}

// cases writes body(i) for each i under n, and runs the one that r names. Each returns.
func (m machine) cases(r reg, n int, body func(i int)) {
	var split func(from, to int)
	split = func(from, to int) {
		if to-from == 1 {
			body(from)
			m.ret()
			return
		}
		middle := (from + to) / 2
		label := fmt.Sprintf("case%d", middle)
		m.branchIfAtLeast(r, middle, label)
		split(from, middle)
		m.label(label)
		split(middle, to)
	}
	split(0, n)
}
