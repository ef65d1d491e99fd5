// Package rng draws random numbers without state. Every value is a function of
// a key and a position, so any draw can be repeated on any machine, in any order.
//
// A [Key] names one sample of one epoch, and gives each step of a pipeline a
// [Stream] of its own. [Seed] reproduces TensorFlow's stateless functions, and
// [Permutation] shuffles a data set without an array. All rest on [Philox].
package rng

import "math/bits"

// Philox returns the four words that Philox4x32-10 makes of a counter and a
// key (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as
// 1, 2, 3", 2011).
func Philox(counter [4]uint32, key [2]uint32) [4]uint32 {
	a, b, c, d := philoxWords(counter[0], counter[1], counter[2], counter[3], key[0], key[1])
	return [4]uint32{a, b, c, d}
}

// philoxWords takes no arrays, which Go would pass through memory.
func philoxWords(c0, c1, c2, c3, k0, k1 uint32) (_, _, _, _ uint32) {
	for range 10 {
		hi0, lo0 := bits.Mul32(0xD2511F53, c0)
		hi1, lo1 := bits.Mul32(0xCD9E8D57, c2)
		c0, c1, c2, c3 = hi1^c1^k0, lo1, hi0^c3^k1, lo0
		k0, k1 = k0+0x9E3779B9, k1+0xBB67AE85
	}
	return c0, c1, c2, c3
}

// halves returns the low and the high word of v.
func halves(v int64) [2]uint32 { return [2]uint32{uint32(v), uint32(v >> 32)} }
