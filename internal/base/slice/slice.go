// Package slice holds what package slices lacks.
package slice

import (
	"slices"
	"unsafe"
)

// Resize returns n elements, in the memory of s if that has room. Their values are whatever it held.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Cast returns the memory of s as whole elements of another type. Neither type may hold
// pointers, and s must be aligned for the new one.
func Cast[To, From any](s []From) []To {
	n := uintptr(len(s)) * unsafe.Sizeof(*new(From)) / unsafe.Sizeof(*new(To))
	if n == 0 { // a pointer to less than one element is not a valid one
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// Aligned returns n bytes of zeros that are aligned for any number.
func Aligned(n int) []byte { return Cast[byte](make([]int64, n/8+1))[:n] }

// Overlap reports whether two slices share memory.
func Overlap[T any](a, b []T) bool {
	size := unsafe.Sizeof(*new(T))
	return max(Address(a), Address(b)) < min(Address(a)+uintptr(len(a))*size, Address(b)+uintptr(len(b))*size)
}

// Address returns where s starts, to check its alignment.
func Address[T any](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }
