// Package trial sizes property tests.
package trial

import "testing"

// Count returns n, or a quarter of it under -short, which is for emulators and the race detector.
func Count(n int) int {
	if testing.Short() {
		return n / 4
	}
	return n
}
